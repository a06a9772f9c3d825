"""The default model: no spin, and friction that removes a fixed fraction of speed per frame."""
