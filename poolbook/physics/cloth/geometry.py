"""The cloth model's pockets and cushions, and the static shapes that a ball can collide with."""

import math

import numpy as np

from ...table import CORNER_JAW, HEIGHT, MIDDLE, RADIUS, SIDE_JAW, WIDTH, Point
from ..base import Pocket
from ..geometry import make_cushions, make_pockets


def _make_corner_pocket() -> Pocket:
    """Return the bottom-left pocket. Its mouth ends one ball radius from each nose."""
    nose_x, _ = CORNER_JAW.nose
    inset = RADIUS / math.sqrt(2)
    mouth = (nose_x - inset, inset), (inset, nose_x - inset)
    return Pocket(CORNER_JAW.hole_center, CORNER_JAW.hole_radius, mouth)


def _make_side_pocket() -> Pocket:
    """Return the bottom-middle pocket. Its mouth ends one ball radius from each nose."""
    nose_x, _ = SIDE_JAW.nose
    left_x = nose_x + RADIUS
    mouth = (left_x, 0), (2 * MIDDLE - left_x, 0)
    return Pocket(SIDE_JAW.hole_center, SIDE_JAW.hole_radius, mouth)


POCKET_GEOMETRY = make_pockets(_make_corner_pocket(), _make_side_pocket())
# Each cushion has four vertices, of which the first two and the last two are facings.
CUSHION_GEOMETRY = make_cushions((CORNER_JAW.back, CORNER_JAW.nose), (SIDE_JAW.nose, SIDE_JAW.back))

# A shape is a line segment, stored as a row with these columns. The direction is a unit vector, and
# a ball collides when its center is CONTACT_DISTANCE from the segment. A hole has zero length.
START_X, START_Y, DIRECTION_X, DIRECTION_Y, LENGTH, CONTACT_DISTANCE = range(6)

RAIL_COUNT = 4
BOTTOM_RAIL, RIGHT_RAIL, TOP_RAIL, LEFT_RAIL = range(RAIL_COUNT)  # indices into SHAPES
SHAPES_PER_POCKET = 3  # two facings and a hole

type Shape = tuple[float, ...]


def _make_shape(start: Point, end: Point, contact_distance: float = RADIUS) -> Shape:
    length = math.dist(start, end)
    direction = np.subtract(end, start) / (length or 1)
    return *start, *direction, length, contact_distance


def _make_rail_shapes() -> list[Shape]:
    """Return the four rails, directed counter-clockwise around the table."""
    corners = (0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)
    return [
        _make_shape(corners[rail], corners[(rail + 1) % RAIL_COUNT]) for rail in range(RAIL_COUNT)
    ]


def _make_pocket_shapes(pocket: Pocket) -> list[Shape]:
    """Return the two facings that are nearest to `pocket`, and its hole."""
    facings = [facing for cushion in CUSHION_GEOMETRY for facing in (cushion[:2], cushion[2:])]
    facings.sort(key=lambda facing: math.dist(facing[0], pocket.center))
    hole = _make_shape(pocket.center, pocket.center, pocket.radius)
    return [*(_make_shape(start, end) for start, end in facings[:2]), hole]


# The rails, followed by each pocket's shapes in the order of POCKETS.
SHAPES = np.array(
    _make_rail_shapes()
    + [shape for pocket in POCKET_GEOMETRY for shape in _make_pocket_shapes(pocket)]
)
