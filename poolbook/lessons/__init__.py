"""Tools for writing a lesson notebook.

`check` tests a student's function, and `yours_or` uses that function once it passes. `Lab` redraws
a figure when a `slider` changes. `figure` creates a matplotlib figure in the lessons' style, whose
colors are `BLUE`, `ORANGE`, `GREEN` and `GRAY`. `draw_table` and `draw_shot` draw on any
matplotlib axes. `Grid` displays rows and columns, and `ShotGallery` titled animations of shots.
"""

from .drawing import draw_shot, draw_table
from .exercises import check, yours_or
from .gallery import ShotGallery
from .grid import Grid
from .lab import Lab, slider
from .style import BLUE, GRAY, GREEN, ORANGE, figure

__all__ = [
    "BLUE",
    "GRAY",
    "GREEN",
    "ORANGE",
    "Grid",
    "Lab",
    "ShotGallery",
    "check",
    "draw_shot",
    "draw_table",
    "figure",
    "slider",
    "yours_or",
]
