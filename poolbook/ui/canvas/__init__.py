"""The renderer, which draws the table state on a canvas."""
