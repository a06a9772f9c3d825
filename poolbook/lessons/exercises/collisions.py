"""The exercises of the lesson "Why do balls part at 90°?"."""

import math
from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np

from ...table import DIAMETER, FloatArray
from ..checking.exercise import Exercise
from ..checking.runner import Case
from .inputs import (
    RANDOM_CASE_COUNT,
    make_unit_vector,
    make_vectors,
    sample_log_uniform,
    sample_point,
    sample_table,
)

type VelocityPair = tuple[FloatArray, FloatArray]

# The distance in px between the centers in a collision case. It is slightly below the diameter, so
# that a student's contact test is true regardless of rounding.
CONTACT_DISTANCE = DIAMETER - 1e-9


def _normalize_vector(vector: FloatArray) -> FloatArray:
    return vector / math.hypot(*vector)


def _generate_unit_normal_cases(rng: Random) -> Iterator[Case]:
    for ball in (130, 140), (62, 100), (100, 300), (40, 75):
        yield make_vectors((100, 100), ball)
    for _ in range(RANDOM_CASE_COUNT):
        yield make_vectors(*sample_table(rng, range(2)).values())


def _solve_unit_normal(cue: FloatArray, ball: FloatArray) -> FloatArray:
    return _normalize_vector(ball - cue)


UNIT_NORMAL = Exercise(
    _solve_unit_normal,
    _generate_unit_normal_cases,
    success_message="That is the direction in which a resting ball leaves.",
    advice="Subtract one center from the other, then divide by the length of the result.",
    mistakes={
        "Your normal is not unit length. Divide it by its own length.": (
            lambda cue, ball: ball - cue
        ),
        "Your normal is unit length only for touching balls. Divide it by its own length.": (
            lambda cue, ball: (ball - cue) / DIAMETER
        ),
        "Your normal points backward. It should point from the cue ball to the other.": (
            lambda cue, ball: _normalize_vector(cue - ball)
        ),
    },
)


def _generate_aim_angle_cases(rng: Random) -> Iterator[Case]:
    yield make_vectors((800, 300), (1200, 600), (1351, 676))
    yield make_vectors((693, 600), (693, 300), (693, 19))
    yield make_vectors((900, 35), (300, 35), (35, 35))
    for _ in range(4 * RANDOM_CASE_COUNT):
        cue, ball, pocket = make_vectors(*sample_table(rng, range(3)).values())
        if (ball - cue) @ _normalize_vector(pocket - ball) > DIAMETER:  # the cut is under 90°
            yield cue, ball, pocket


def _solve_aim_angle(
    cue: FloatArray, ball: FloatArray, pocket: FloatArray, ghost_offset: float = DIAMETER
) -> float:
    """Return the angle in degrees from `cue` to a ghost ball `ghost_offset` px behind `ball`."""
    ghost = ball - ghost_offset * _normalize_vector(pocket - ball)
    x, y = ghost - cue
    return math.degrees(math.atan2(y, x))


AIM_ANGLE = Exercise(
    _solve_aim_angle,
    _generate_aim_angle_cases,
    success_message="You can now aim any pot that has a clear path.",
    advice="Step one diameter back from the ball, away from the pocket, and aim there.",
    mistakes={
        "You aim at the object ball. Aim at the ghost ball.": (
            partial(_solve_aim_angle, ghost_offset=0)
        ),
        "Your ghost ball is a radius from the object ball. Centers touch a diameter apart.": (
            partial(_solve_aim_angle, ghost_offset=DIAMETER / 2)
        ),
        "Your ghost ball is on the pocket's side of the object ball.": (
            partial(_solve_aim_angle, ghost_offset=-DIAMETER)
        ),
        "You aim the opposite way. The shot runs from the cue ball to the ghost ball.": (
            lambda *case: _solve_aim_angle(*case) + 180
        ),
        "Your angle is in radians. Convert it to degrees.": (
            lambda *case: math.radians(_solve_aim_angle(*case))
        ),
        "You swapped x and y. arctan2 takes y first.": lambda *case: 90 - _solve_aim_angle(*case),
        "arctan cannot tell left from right. Use arctan2(y, x).": (
            lambda *case: math.remainder(_solve_aim_angle(*case), 180)
        ),
    },
    tolerance=0.01,
    period=360,
)


def _generate_collide_cases(rng: Random) -> Iterator[Case]:
    yield make_vectors((0, 0), (30.4, 22.8), (10, 0), (0, 0))
    for velocity_a in (6, 2), (-5, 0), (0, 0):
        for velocity_b in (-4, 1), (-8, 0), (9, 0), (6, -3), (0, 0):
            yield make_vectors((100, 50), (138, 50), velocity_a, velocity_b)
    for _ in range(RANDOM_CASE_COUNT):
        center_a = np.array(sample_point(rng), float)
        max_component = sample_log_uniform(rng, 0.2, 45)
        center_b = center_a + CONTACT_DISTANCE * make_unit_vector(rng.randrange(360))
        components = [rng.uniform(-max_component, max_component) for _ in range(4)]
        velocities = np.round(components, 2).reshape(2, 2)
        yield center_a, center_b, *velocities


def _apply_impulse(
    velocity_a: FloatArray, velocity_b: FloatArray, impulse: FloatArray
) -> VelocityPair:
    """Return the velocities after ball a transfers `impulse`, per unit mass, to ball b."""
    return velocity_a - impulse, velocity_b + impulse


def _solve_collide(
    center_a: FloatArray, center_b: FloatArray, velocity_a: FloatArray, velocity_b: FloatArray
) -> VelocityPair:
    normal = _normalize_vector(center_b - center_a)
    closing_speed = max(float((velocity_a - velocity_b) @ normal), 0)
    return _apply_impulse(velocity_a, velocity_b, closing_speed * normal)


def _collide_without_normalizing(
    center_a: FloatArray, center_b: FloatArray, velocity_a: FloatArray, velocity_b: FloatArray
) -> VelocityPair:
    normal = center_b - center_a
    closing_speed = max(float((velocity_a - velocity_b) @ normal), 0)
    return _apply_impulse(velocity_a, velocity_b, closing_speed * normal)


def _collide_ignoring_velocity_b(
    center_a: FloatArray, center_b: FloatArray, velocity_a: FloatArray, velocity_b: FloatArray
) -> VelocityPair:
    normal = _normalize_vector(center_b - center_a)
    return _apply_impulse(velocity_a, velocity_b, max(float(velocity_a @ normal), 0) * normal)


def _collide_without_closing_test(
    center_a: FloatArray, center_b: FloatArray, velocity_a: FloatArray, velocity_b: FloatArray
) -> VelocityPair:
    normal = _normalize_vector(center_b - center_a)
    closing_speed = (velocity_a - velocity_b) @ normal
    return _apply_impulse(velocity_a, velocity_b, closing_speed * normal)


def _collide_if_ball_a_is_faster(
    center_a: FloatArray, center_b: FloatArray, velocity_a: FloatArray, velocity_b: FloatArray
) -> VelocityPair:
    if velocity_a @ velocity_a > velocity_b @ velocity_b:
        return _collide_without_closing_test(center_a, center_b, velocity_a, velocity_b)
    return velocity_a, velocity_b


def _collide_with_negated_impulse(
    center_a: FloatArray, center_b: FloatArray, velocity_a: FloatArray, velocity_b: FloatArray
) -> VelocityPair:
    normal = _normalize_vector(center_b - center_a)
    closing_speed = max(float((velocity_a - velocity_b) @ normal), 0)
    return _apply_impulse(velocity_a, velocity_b, -closing_speed * normal)


COLLIDE = Exercise(
    _solve_collide,
    _generate_collide_cases,
    success_message="This is the collision that the engine applies, before its small loss.",
    advice="If they are closing along the normal, move that much velocity from one to the other.",
    mistakes={
        "Your normal is not unit length.": _collide_without_normalizing,
        "You treat the second ball as resting. Use the difference of the two velocities.": (
            _collide_ignoring_velocity_b
        ),
        "Balls that are already moving apart must keep their velocities.": (
            _collide_without_closing_test
        ),
        "A slower ball can run into a faster one. Test the closing speed along the normal.": (
            _collide_if_ball_a_is_faster
        ),
        "Your balls collide when they are parting, and not when they are closing.": (
            lambda center_a, center_b, *velocities: _solve_collide(center_b, center_a, *velocities)
        ),
        "You swap the whole velocities. Swap only the parts along the normal.": (
            lambda _center_a, _center_b, velocity_a, velocity_b: (velocity_b, velocity_a)
        ),
        "Your signs are reversed. The first ball loses what the second gains.": (
            _collide_with_negated_impulse
        ),
    },
)

# The checks of this lesson, by exercise name.
CHECKS = {"unit_normal": UNIT_NORMAL, "aim_angle": AIM_ANGLE, "collide": COLLIDE}
