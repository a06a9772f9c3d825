"""The exercises of the lesson "Can a ball pass through another?"."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

import numpy as np

from ...physics import DEFAULT_PHYSICS
from ...table import DIAMETER, RADIUS, FloatArray, Point
from ..checking.exercise import Exercise
from ..checking.runner import Case
from ..stepper import SPEED_RETENTION, first_overlap, generate_frame_distances
from .friction import DISTANCE_PER_SPEED, format_rounding_hint
from .inputs import RANDOM_CASE_COUNT, make_unit_vector, make_vectors, sample_log_uniform


def _generate_step_until_overlap_cases(rng: Random) -> Iterator[Case]:
    yield from [(10, (200, 0)), (30, (400, 20)), (65, (275, 30)), (20, (300, 60)), (3, (600, 0))]
    yield from [(40, (50, -10)), (10, (-60, 0))]
    for _ in range(RANDOM_CASE_COUNT):
        power = rng.randint(2, 65)
        yield power, (rng.randint(40, min(60 * power, 900)), rng.randint(-45, 45))
    # An overlap in the last frame, and a miss by less than one step.
    stopping_distance = max(generate_frame_distances(5))
    for clearance in -0.02, 0.02:
        yield 5, (round(stopping_distance + DIAMETER + clearance, 2), 0)
    # An overlap in a roll that lasts one frame.
    yield 1.01 * DEFAULT_PHYSICS.stop_speed, (DIAMETER + 0.02, 0)


def _find_overlap_moving_before_slowing(power: float, ball: Point) -> float | None:
    for distance in generate_frame_distances(power):
        x = distance / SPEED_RETENTION
        if math.dist((x, 0), ball) < DIAMETER:
            return x
    return None


def _find_overlap_ignoring_y(power: float, ball: Point) -> float | None:
    ball_x, _ = ball
    return first_overlap(power, (ball_x, 0))


def _find_bounding_box_overlap(power: float, ball: Point) -> float | None:
    _, ball_y = ball
    return _find_overlap_ignoring_y(power, ball) if abs(ball_y) < DIAMETER else None


def _find_overlap_in_first_frame(power: float, ball: Point) -> float | None:
    overlap_x = first_overlap(power, ball)
    return overlap_x if overlap_x == power * SPEED_RETENTION else None


def _find_overlap_before_last_frame(power: float, ball: Point) -> float | None:
    overlap_x = first_overlap(power, ball)
    return None if overlap_x == max(generate_frame_distances(power)) else overlap_x


STEP_UNTIL_OVERLAP = Exercise(
    first_overlap,
    _generate_step_until_overlap_cases,
    success_message="Most small pool games find their collisions this way. Now see where it fails.",
    advice="Each frame: slow, move, then test the distance. Return None once the ball has stopped.",
    mistakes={
        "You move and then slow. Slow the ball first.": _find_overlap_moving_before_slowing,
        "Balls overlap when their centers are less than a diameter apart, not a radius.": (
            partial(first_overlap, contact_distance=RADIUS)
        ),
        "You compare only x. Use the distance between the centers.": _find_overlap_ignoring_y,
        "You test a square, and balls are round. Use the distance between the centers.": (
            _find_bounding_box_overlap
        ),
        "You give up after the first frame. Return None only once the loop is over.": (
            _find_overlap_in_first_frame
        ),
        # Two errors have identical results: testing the overlap before the move, and testing the
        # speed between slowing and moving. The hint must be true of both.
        "Very nearly: you miss an overlap in the last frame, in which the speed drops below "
        "STOP_SPEED. That frame also needs its move, and then an overlap test after the move.": (
            _find_overlap_before_last_frame
        ),
    },
)


def _generate_time_to_contact_cases(rng: Random) -> Iterator[Case]:
    for displacement in (100, 0), (200, 15), (100, 50), (-100, 10), (0, 100):
        yield make_vectors(displacement, (10, 0))
    for _ in range(RANDOM_CASE_COUNT):
        heading = rng.randrange(360)
        distance = sample_log_uniform(rng, 40, 900)
        grazing_angle = math.degrees(math.asin(DIAMETER / distance))
        bearing = heading + rng.uniform(-1.5, 1.5) * grazing_angle
        sign = rng.choice([1, 1, 1, -1])  # the balls separate in a quarter of the cases
        velocity = sign * sample_log_uniform(rng, 0.01, 65) * make_unit_vector(heading)
        yield np.round(distance * make_unit_vector(bearing)), np.round(velocity, 3)
    # An exact graze is excluded, because its result depends on floating-point rounding.
    for lateral_offset in DIAMETER - 0.01, DIAMETER + 0.01:
        yield make_vectors((100, lateral_offset), (10, 0))
    yield make_vectors((40, 0), (0.001, 0))
    yield make_vectors((100, 0), (0, 0))


def _solve_contact_quadratic(
    displacement: FloatArray,
    velocity: FloatArray,
    root_sign: int = -1,
    contact_distance: float = DIAMETER,
) -> float | None:
    """Return a root t of |displacement - velocity * t| = contact_distance, or None if none exists.

    `root_sign` is -1 for the smaller root, 1 for the larger root, and 0 for their mean.
    """
    projection = float(displacement @ velocity)
    speed_squared = float(velocity @ velocity)
    constant_term = displacement @ displacement - contact_distance**2
    discriminant = projection**2 - speed_squared * constant_term
    if discriminant < 0 or speed_squared == 0:
        return None
    return (projection + root_sign * math.sqrt(discriminant)) / speed_squared


def _solve_time_to_contact(
    displacement: FloatArray,
    velocity: FloatArray,
    root_sign: int = -1,
    contact_distance: float = DIAMETER,
) -> float | None:
    if displacement @ velocity <= 0:
        return None
    return _solve_contact_quadratic(displacement, velocity, root_sign, contact_distance)


TIME_TO_CONTACT = Exercise(
    _solve_time_to_contact,
    _generate_time_to_contact_cases,
    success_message="No step is taken, so there is nothing to jump over.",
    advice="Solve the quadratic. Return None if it has no root, or if the balls are not closing.",
    mistakes={
        "That contact is in the past. Balls that are moving apart never meet.": (
            _solve_contact_quadratic
        ),
        "You took the larger root, when the ball would come out of the far side.": (
            partial(_solve_time_to_contact, root_sign=1)
        ),
        "Centers touch a diameter apart, not a radius.": (
            partial(_solve_time_to_contact, contact_distance=RADIUS)
        ),
        "That is the moment of closest approach. The balls touch before it.": (
            partial(_solve_time_to_contact, root_sign=0)
        ),
    },
)


def _generate_frame_of_arrival_cases(rng: Random) -> Iterator[Case]:
    yield from [(65, 572), (30, 1386), (14, 610), (10, 1000), (65, 1), (10, 470), (10, 471)]
    for _ in range(RANDOM_CASE_COUNT):
        power = rng.randint(1, 65)
        yield power, rng.randint(1, 55 * power)


def _solve_frame_of_arrival(
    power: float,
    distance: float,
    round_frames: Callable[[float], float] = math.ceil,
    distance_per_speed: float = DISTANCE_PER_SPEED,
) -> float | None:
    remaining_speed_fraction = 1 - distance / power / distance_per_speed
    if remaining_speed_fraction <= 0:
        return None
    return round_frames(math.log(remaining_speed_fraction, SPEED_RETENTION))


FRAME_OF_ARRIVAL = Exercise(
    _solve_frame_of_arrival,
    _generate_frame_of_arrival_cases,
    success_message="With the quadratic and this logarithm, you have the heart of the engine.",
    advice="Set the clock's formula equal to distance / power, and solve for n.",
    mistakes={
        "Round up: a moment after frame 9 ends is in frame 10.": (
            partial(_solve_frame_of_arrival, round_frames=math.floor)
        ),
        "You round to the nearest frame. Round up: 9.1 is in frame 10.": (
            partial(_solve_frame_of_arrival, round_frames=round)
        ),
        "Frames are whole. Round up.": partial(_solve_frame_of_arrival, round_frames=float),
        "That is the clock's reading. Turn it into frames with a logarithm.": (
            lambda power, distance: distance / power
        ),
        "That is the frame if the ball never slowed.": (
            lambda power, distance: math.ceil(distance / power)
        ),
        "Your clock starts at 1, but the ball slows first, so it starts at k.": partial(
            _solve_frame_of_arrival, distance_per_speed=DISTANCE_PER_SPEED / SPEED_RETENTION
        ),
        **{
            format_rounding_hint(rounded_value): partial(
                _solve_frame_of_arrival, distance_per_speed=rounded_value
            )
            for rounded_value in (round(DISTANCE_PER_SPEED, decimals) for decimals in (2, 1, 0))
        },
    },
)

# The checks of this lesson, by exercise name.
CHECKS = {
    "step_until_overlap": STEP_UNTIL_OVERLAP,
    "time_to_contact": TIME_TO_CONTACT,
    "frame_of_arrival": FRAME_OF_ARRIVAL,
}
