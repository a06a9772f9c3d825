"""The arcade model with a user's Python functions for impacts."""
