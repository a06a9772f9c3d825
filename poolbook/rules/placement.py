"""Ball placement outside a shot: shuffled racks, the re-spotted 8, and ball in hand."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from ..table import (
    BREAK_SPOT,
    CUE,
    DIAMETER,
    EIGHT,
    GROUPS,
    HEAD_STRING,
    RACK,
    Point,
    Table,
    get_placement_error,
)
from .outcome import GROUP_BALLS

# The maximum offset of a shuffled ball from its point in RACK, in px on each axis. It is small
# because RACK is known to spread well on the break, and most equally irregular racks do not.
MAX_RACK_JITTER = 0.5
# The balls in the two back corners of RACK.
BACK_CORNER_BALLS = 6, 15
# The distance in px between the centers of a placed cue ball and a ball that it touches. The
# margin prevents an overlap from rounding.
CONTACT_DISTANCE = DIAMETER + 1e-9


def make_shuffled_rack(rng: np.random.Generator) -> Table:
    """Return a random rack with the 8 in the middle and one ball of each group in a back corner."""
    corner_balls = rng.permutation([rng.choice(sorted(balls)) for balls in GROUPS.values()])
    remaining_balls = rng.permutation(sorted(GROUP_BALLS.difference(corner_balls)))
    shuffled_balls = EIGHT, *corner_balls, *remaining_balls
    rack_keys = EIGHT, *BACK_CORNER_BALLS, *sorted(GROUP_BALLS.difference(BACK_CORNER_BALLS))
    centers = {ball: RACK[key] for ball, key in zip(shuffled_balls, rack_keys, strict=True)}
    return jitter_rack({CUE: BREAK_SPOT, **centers}, MAX_RACK_JITTER, rng)


def jitter_rack(balls: Mapping[int, Point], max_offset: float, rng: np.random.Generator) -> Table:
    """Return `balls` with each object ball moved randomly by up to `max_offset` px on each axis."""
    centers = dict(balls)
    for ball in balls:
        if ball != CUE:
            original_center = centers.pop(ball)
            centers[ball] = _sample_nearby_point(original_center, max_offset, centers, rng)
    return Table(centers)


def _sample_nearby_point(
    center: Point, max_offset: float, obstacles: Mapping[int, Point], rng: np.random.Generator
) -> Point:
    """Return a random point near `center`, rounded to 0.01 px, that overlaps no obstacle."""
    while True:
        x, y = np.round(center + rng.uniform(-max_offset, max_offset, 2), 2).tolist()
        if not get_placement_error((x, y), obstacles):
            return x, y


def find_respot_point(table: Table) -> Point:
    """Return the point at which the 8 is re-spotted on `table`.

    It is the 8's point in the rack, or else the nearest free point behind that on the table's long
    axis. If there is none, it is the nearest free point in front.
    """
    rack_x, rack_y = RACK[EIGHT]
    candidate_xs = [rack_x]
    for ball_x, ball_y in table.values():
        if abs(ball_y - rack_y) < DIAMETER:
            contact_offset = math.sqrt(DIAMETER**2 - (ball_y - rack_y) ** 2)
            candidate_xs += [ball_x - contact_offset, ball_x + contact_offset]
    free_xs = (x for x in candidate_xs if not get_placement_error((x, rack_y), table))
    return min(free_xs, key=lambda x: (x < rack_x, abs(x - rack_x))), rack_y


def generate_cue_ball_points(balls: Table) -> Iterator[Point]:
    """Yield the break spot, then the candidates for the free point nearest to it, nearest first.

    If the break spot is occupied, the nearest free point touches one of `balls`: on the side that
    faces the break spot, where it also touches a second ball, or on the head string. The caller
    must test each point, because it may overlap another ball.
    """
    yield BREAK_SPOT
    break_spot = complex(*BREAK_SPOT)
    centers = [complex(*center) for center in balls.values()]
    points = [_find_facing_point(center, break_spot) for center in centers]
    for center_a, center_b in combinations(centers, 2):
        points += _find_double_contact_points(center_a, center_b)
    for center in centers:
        points += _find_head_string_points(center)
    for point in sorted(points, key=lambda point: abs(point - break_spot)):
        yield point.real, point.imag


def _find_facing_point(center: complex, target: complex) -> complex:
    """Return the point nearest to `target` at which a ball touches the ball at `center`."""
    direction = -1 if target == center else target - center
    return center + CONTACT_DISTANCE * direction / abs(direction)


def _find_double_contact_points(center_a: complex, center_b: complex) -> list[complex]:
    """Return the points at which a ball touches the balls at both centers."""
    half_gap = (center_b - center_a) / 2
    if abs(half_gap) > CONTACT_DISTANCE:
        return []
    midpoint = center_a + half_gap
    offset = 1j * half_gap / abs(half_gap) * math.sqrt(CONTACT_DISTANCE**2 - abs(half_gap) ** 2)
    return [midpoint + offset, midpoint - offset]


def _find_head_string_points(center: complex) -> list[complex]:
    """Return the points on the head string at which a ball touches the ball at `center`."""
    squared_offset = CONTACT_DISTANCE**2 - (center.real - HEAD_STRING) ** 2
    if squared_offset < 0:
        return []
    return [complex(HEAD_STRING, center.imag + sign * squared_offset**0.5) for sign in (-1, 1)]
