"""Builds a model's six pockets and six cushions by mirroring the table's bottom-left quarter."""

from collections.abc import Callable

from ..table import HEIGHT, WIDTH, Point
from .base import Pocket

type Polyline = tuple[Point, ...]


def _mirror_x(point: Point) -> Point:
    x, y = point
    return WIDTH - x, y


def _mirror_y(point: Point) -> Point:
    x, y = point
    return x, HEIGHT - y


def _mirror_pocket(pocket: Pocket, mirror_point: Callable[[Point], Point]) -> Pocket:
    mouth_start, mouth_end = pocket.mouth
    mouth = mirror_point(mouth_start), mirror_point(mouth_end)
    return Pocket(mirror_point(pocket.center), pocket.radius, mouth)


def make_pockets(corner: Pocket, side: Pocket) -> tuple[Pocket, ...]:
    """Return all pockets in the order of POCKETS, from the bottom-left and bottom-middle ones."""
    bottom_pockets = corner, side, _mirror_pocket(corner, _mirror_x)
    top_pockets = [_mirror_pocket(pocket, _mirror_y) for pocket in bottom_pockets]
    return *bottom_pockets, *top_pockets


def make_cushions(corner_jaw: Polyline, side_jaw: Polyline) -> tuple[Polyline, ...]:
    """Return all cushions, from the two ends of the bottom-left one, each ordered left to right."""
    bottom_left = corner_jaw + side_jaw
    bottom_cushions = bottom_left, tuple(map(_mirror_x, bottom_left))
    top_cushions = [tuple(map(_mirror_y, cushion)) for cushion in bottom_cushions]
    transposed_jaw = tuple((y, x) for x, y in corner_jaw)
    left_cushion = *transposed_jaw, *map(_mirror_y, reversed(transposed_jaw))
    right_cushion = tuple(map(_mirror_x, left_cushion))
    return *bottom_cushions, *top_cushions, left_cushion, right_cushion
