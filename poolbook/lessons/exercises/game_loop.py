"""The exercises of the lesson "Build a game loop"."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from random import Random

import numpy as np

from ...rendering.svg import IMAGE_WIDTH
from ...table import DIAMETER, HEIGHT, RADIUS, RAIL, WIDTH, FloatArray, Point
from ..checking.exercise import Exercise
from ..checking.runner import Case
from .inputs import RANDOM_CASE_COUNT, make_unit_vector, make_vectors, sample_point, sample_table

# The corners of the table and the midpoints of its long sides, in px.
POCKET_POINTS = list(product((0, WIDTH / 2, WIDTH), (0, HEIGHT)))
# The minimum distance in px from those points to a random case of `can_place`, so that an answer
# passes whether or not it tests for pockets.
MIN_POCKET_DISTANCE = 70


def _generate_picture_to_cloth_cases(rng: Random) -> Iterator[Case]:
    yield from [(100, 50, 750), (0, 0, 1500), (300, 120, 500), (1800, 900, 2000)]
    for _ in range(RANDOM_CASE_COUNT):
        display_width = rng.randint(300, 2500)
        yield rng.randint(0, display_width), rng.randint(0, display_width // 2), display_width


def _solve_picture_to_cloth(
    x: float, y: float, display_width: float, rail_width: float = RAIL
) -> Point:
    scale = IMAGE_WIDTH / display_width
    return x * scale - rail_width, HEIGHT - (y * scale - rail_width)


def _convert_point_without_y_flip(x: float, y: float, display_width: float) -> Point:
    table_x, table_y = _solve_picture_to_cloth(x, y, display_width)
    return table_x, HEIGHT - table_y


def _convert_point_with_inverse_scale(x: float, y: float, display_width: float) -> Point:
    return _solve_picture_to_cloth(x, y, IMAGE_WIDTH**2 / display_width)


def _convert_point_with_scaled_rail(x: float, y: float, display_width: float) -> Point:
    return _solve_picture_to_cloth(x, y, display_width, RAIL * IMAGE_WIDTH / display_width)


PICTURE_TO_CLOTH = Exercise(
    _solve_picture_to_cloth,
    _generate_picture_to_cloth_cases,
    success_message="poolbook's own table does this with every move of the pointer.",
    advice="Scale up to the full picture, take off the rail, then flip y.",
    mistakes={
        "Your y is upside down. On the screen it points down, and on the cloth up.": (
            _convert_point_without_y_flip
        ),
        "You left out the rail.": partial(_solve_picture_to_cloth, rail_width=0),
        "You left out the scale.": (
            lambda x, y, _display_width: _solve_picture_to_cloth(x, y, IMAGE_WIDTH)
        ),
        "Your scale is upside down. Clicks on a small picture must be scaled up.": (
            _convert_point_with_inverse_scale
        ),
        "Scale first, and take the rail off afterward: it is measured in cloth pixels.": (
            _convert_point_with_scaled_rail
        ),
    },
)


def _generate_can_place_cases(rng: Random) -> Iterator[Case]:
    """Yield points near each cushion and near each ball, but not near a pocket."""
    fixed_centers = list(make_vectors((600, 300), (900, 500), (300, 550)))
    points: list[Point] = [(300, 300), (1300, 600), (-50, 300), (630, 330), (-90, 800)]
    for inset in 10, RADIUS - 0.5, RADIUS, RADIUS + 0.5:
        points += [(inset, 300), (WIDTH - inset, 300), (300, inset), (300, HEIGHT - inset)]
    for x, y in fixed_centers:
        points += [(x + offset, y) for offset in (0, 30, DIAMETER - 0.5, DIAMETER, -DIAMETER - 0.5)]
    for point in make_vectors(*points):
        yield point, fixed_centers
    for point in make_vectors(*points[:3]):
        yield point, []
    for _ in range(RANDOM_CASE_COUNT):
        ball_count = rng.randint(1, 4)
        centers = list(make_vectors(*sample_table(rng, range(ball_count)).values()))
        point = rng.choice(centers) + np.array([rng.randint(-45, 45), rng.randint(-45, 45)])
        if all(math.dist(point, pocket) > MIN_POCKET_DISTANCE for pocket in POCKET_POINTS):
            yield point, centers


def _is_inside_cushions(point: FloatArray, margin: float = RADIUS) -> bool:
    x, y = point
    return bool(margin <= x <= WIDTH - margin and margin <= y <= HEIGHT - margin)


def _solve_can_place(
    point: FloatArray,
    centers: list[FloatArray],
    margin: float = RADIUS,
    min_distance: float = DIAMETER,
) -> bool:
    """Return whether `point` is `margin` px from each cushion and `min_distance` from each ball."""
    return _is_inside_cushions(point, margin) and all(
        math.dist(point, center) >= min_distance for center in centers
    )


def _can_place_with_bounding_boxes(point: FloatArray, centers: list[FloatArray]) -> bool:
    return _is_inside_cushions(point) and all(
        abs(point - center).max() >= DIAMETER for center in centers
    )


def _format_can_place_advice(point: FloatArray, centers: list[FloatArray]) -> str:
    if not _is_inside_cushions(point):
        return "Part of that ball is beyond a cushion."
    if not centers:
        return "That ball is inside the cushions."
    distance = min(math.dist(point, center) for center in centers)
    return (
        "That ball is inside the cushions, "
        f"and the nearest center is {distance:.4g} px from its own."
    )


CAN_PLACE = Exercise(
    _solve_can_place,
    _generate_can_place_cases,
    success_message="Plug it in below, and the ring will turn black over an illegal spot.",
    advice=_format_can_place_advice,
    mistakes={
        "Test every ball, not only the first.": (
            lambda point, centers: _solve_can_place(point, centers[:1])
        ),
        "Test every ball, not only the last.": (
            lambda point, centers: _solve_can_place(point, centers[-1:])
        ),
        "The cue ball may not overlap another ball.": partial(_solve_can_place, min_distance=0),
        "Centers must be a diameter apart, not a radius.": (
            partial(_solve_can_place, min_distance=RADIUS)
        ),
        "Touching a ball is legal.": partial(_solve_can_place, min_distance=DIAMETER + 1e-9),
        "Touching a cushion is legal.": partial(_solve_can_place, margin=RADIUS + 1e-9),
        "The cue ball must be on the cloth.": partial(_solve_can_place, margin=-math.inf),
        "The whole ball must be inside the cushions, not just its center.": (
            partial(_solve_can_place, margin=0)
        ),
        "Balls are round: use the distance between their centers.": _can_place_with_bounding_boxes,
    },
)


def _generate_clear_run_cases(rng: Random) -> Iterator[Case]:
    layouts: list[list[Point]] = [
        [(400, 100)],
        [(400, 130)],
        [(400, 300)],
        [(30, 100), (600, 110)],
        [(700, 100), (300, 90), (500, 100)],
        [(300, 100), (290, 137)],  # the cue ball first hits the ball whose center is farther away
        [(138.01, 100)],
        [(100.9, 137.995)],
        [(99.1, 137.995)],
        [],
    ]
    for layout in layouts:
        yield *make_vectors((100, 100), (1, 0)), list(make_vectors(*layout))
    for _ in range(RANDOM_CASE_COUNT):
        cue = np.array(sample_point(rng), float)
        heading = rng.randrange(360)
        direction = make_unit_vector(heading)
        normal = make_unit_vector(heading + 90)
        distances = rng.sample([-300, -60, 45, 90, 200, 250, 500], rng.randint(1, 4))
        centers = [
            np.round(cue + distance * direction + rng.uniform(-55, 55) * normal)
            for distance in distances
        ]
        yield cue, direction, centers


def _solve_clear_run(
    cue: FloatArray,
    direction: FloatArray,
    centers: list[FloatArray],
    select_distance: Callable[[list[float]], float] = min,
    contact_distance: float = DIAMETER,
    min_projection: float = 0,
    compute_half_chord: Callable[[float], float] = math.sqrt,
) -> float | None:
    """Return the distance in px from `cue` along `direction` to the first contact, or None.

    This is a ray-circle intersection. The mistaken versions override the optional parameters.
    """
    distances = []
    for center in centers:
        displacement = center - cue
        projection = float(displacement @ direction)
        lateral_offset_squared = float(displacement @ displacement) - projection**2
        half_chord_squared = contact_distance**2 - lateral_offset_squared
        if projection > min_projection and half_chord_squared > 0:
            distances.append(projection - compute_half_chord(half_chord_squared))
    return select_distance(distances) if distances else None


CLEAR_RUN = Exercise(
    _solve_clear_run,
    _generate_clear_run_cases,
    success_message="Plug it in below, and a ghost ball will show where you will hit.",
    advice="For each ball, find how far along the line it is and how far aside, then step back.",
    mistakes={
        "Skip the balls that are behind the cue ball.": (
            partial(_solve_clear_run, min_projection=-math.inf)
        ),
        "Of several balls on the line, take the nearest, not the first in the list.": (
            partial(_solve_clear_run, select_distance=lambda distances: distances[0])
        ),
        "Of several balls on the line, take the nearest, not the last in the list.": (
            partial(_solve_clear_run, select_distance=lambda distances: distances[-1])
        ),
        "Of several balls on the line, take the nearest, not the farthest.": (
            partial(_solve_clear_run, select_distance=max)
        ),
        "Centers touch a diameter apart, not a radius.": (
            partial(_solve_clear_run, contact_distance=RADIUS)
        ),
        "You stop level with the ball's center. The cue ball touches it sooner.": (
            partial(_solve_clear_run, compute_half_chord=lambda _: 0)
        ),
        "You step back a whole diameter, which is right only for a full hit.": (
            partial(_solve_clear_run, compute_half_chord=lambda _: DIAMETER)
        ),
    },
)

# The checks of this lesson, by exercise name.
CHECKS = {"picture_to_cloth": PICTURE_TO_CLOTH, "can_place": CAN_PLACE, "clear_run": CLEAR_RUN}
