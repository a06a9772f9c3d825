"""The exercises of the lesson "How far does a ball roll?"."""

import math
from collections.abc import Iterator
from random import Random

from ..checking.exercise import Exercise
from ..checking.runner import Case
from ..stepper import SPEED_RETENTION
from .inputs import RANDOM_CASE_COUNT, sample_log_uniform

# The distance in px that a ball rolls per px/frame of speed lost. The notebooks call it REACH.
DISTANCE_PER_SPEED = SPEED_RETENTION / (1 - SPEED_RETENTION)


def format_rounding_hint(rounded_value: float) -> str:
    """Return the hint for a correct formula with `rounded_value` in place of DISTANCE_PER_SPEED."""
    return (
        f"Your formula is right, but {rounded_value:g} is rounded, which changes some results. "
        "Write KEPT / (1 - KEPT) in its place."
    )


def _generate_frames_to_halve_cases(rng: Random) -> Iterator[Case]:
    yield from [(0.1,), (0.0208,), (0.3,), (0.6,), (0.9,)]
    for _ in range(RANDOM_CASE_COUNT):
        friction = sample_log_uniform(rng, 0.002, 0.95)
        if friction != 0.5:  # at 0.5 the result depends on floating-point rounding
            yield (friction,)


def _compute_half_life(friction: float) -> float:
    """Return the fractional number of frames in which the speed halves."""
    return math.log(0.5, 1 - friction)


def _solve_frames_to_halve(friction: float) -> int:
    return math.floor(_compute_half_life(friction)) + 1


def _count_frames_with_linear_decay(friction: float) -> int:
    speed = 1.0
    frame_count = 0
    while speed >= 0.5:
        speed -= friction
        frame_count += 1
    return frame_count


FRAMES_TO_HALVE = Exercise(
    _solve_frames_to_halve,
    _generate_frames_to_halve_cases,
    success_message=(
        f"On this cloth any speed halves in {_solve_frames_to_halve(1 - SPEED_RETENTION)} frames."
    ),
    advice="Start from any speed, multiply it by 1 - friction until it is below half, and count.",
    mistakes={
        "You take the same amount off every frame. Take a share of the speed that is left.": (
            _count_frames_with_linear_decay
        ),
        "You are one frame short. Count the frame in which the speed drops below half.": (
            lambda friction: _solve_frames_to_halve(friction) - 1
        ),
        "You count one frame too many.": lambda friction: _solve_frames_to_halve(friction) + 1,
        "Frames are whole. Find the first whole number past this one.": _compute_half_life,
        "You round to the nearest frame. Take the first frame that is past the halfway speed.": (
            lambda friction: round(_compute_half_life(friction))
        ),
        "You keep the share that is lost. Multiply by 1 - friction.": (
            lambda friction: _solve_frames_to_halve(1 - friction)
        ),
    },
)


def _generate_speed_after_cases(rng: Random) -> Iterator[Case]:
    yield from [(65, 1386), (30, 610), (20, 0), (10, 1386), (65, 1)]
    yield from [(10, 470), (10, 472), (65, 3057)]  # within 2 px of the stopping distance
    for _ in range(RANDOM_CASE_COUNT):
        yield rng.randint(1, 65), rng.randint(0, 3057)


def _solve_speed_after(power: float, distance: float) -> float:
    return max(power - distance / DISTANCE_PER_SPEED, 0)


SPEED_AFTER = Exercise(
    _solve_speed_after,
    _generate_speed_after_cases,
    success_message="Speed falls in a curve against time, but in a straight line against distance.",
    advice="Rearrange distance = (power - speed) * REACH.",
    mistakes={
        "A speed cannot be negative. A ball that stops short has speed 0.": (
            lambda power, distance: power - distance / DISTANCE_PER_SPEED
        ),
        "That is a ball that moves first and slows afterward. Ours slows first: use REACH.": (
            lambda power, distance: max(power - distance * (1 - SPEED_RETENTION), 0)
        ),
        "You multiply the distance by REACH. Divide, to turn it into the speed lost.": (
            lambda power, distance: max(power - distance * DISTANCE_PER_SPEED, 0)
        ),
        "That is the speed lost. Take it away from the power.": (
            lambda _power, distance: distance / DISTANCE_PER_SPEED
        ),
        "KEPT applies once a frame, not once a pixel.": (
            lambda power, distance: power * SPEED_RETENTION**distance
        ),
        # With one decimal or more, the rounding error is within the tolerance.
        format_rounding_hint(round(DISTANCE_PER_SPEED)): (
            lambda power, distance: max(power - distance / round(DISTANCE_PER_SPEED), 0)
        ),
    },
    tolerance=0.06,  # accepts an answer that accounts for the stop speed
)


def _generate_power_to_pot_cases(rng: Random) -> Iterator[Case]:
    yield from [(300, 900), (1000, 300), (0, 600), (600, 0)]
    for _ in range(RANDOM_CASE_COUNT):
        yield rng.randint(0, 1300), rng.randint(0, 1300)


def _solve_power_to_pot(to_ball: float, to_pocket: float) -> float:
    """Return the power for the distances in px from cue ball to ball, and from ball to pocket."""
    return (to_ball + to_pocket / SPEED_RETENTION) / DISTANCE_PER_SPEED


POWER_TO_POT = Exercise(
    _solve_power_to_pot,
    _generate_power_to_pot_cases,
    success_message="Two balls in a row roll almost as far as one ball alone.",
    advice="Work backward: the speed that the object ball needs, the speed at contact, the power.",
    mistakes={
        "You left out the loss in the collision.": (
            lambda to_ball, to_pocket: (to_ball + to_pocket) / DISTANCE_PER_SPEED
        ),
        "The loss calls for more speed, not less. Divide by KEPT.": (
            lambda to_ball, to_pocket: (to_ball + to_pocket * SPEED_RETENTION) / DISTANCE_PER_SPEED
        ),
        "The collision taxes only the speed left at contact, not the whole power.": (
            lambda to_ball, to_pocket: (to_ball + to_pocket) / SPEED_RETENTION / DISTANCE_PER_SPEED
        ),
        "The cue ball also loses speed on its way to the object ball.": (
            lambda _to_ball, to_pocket: _solve_power_to_pot(0, to_pocket)
        ),
    },
    tolerance=0.11,  # accepts an answer that accounts for the stop speed of each ball
)

# The checks of this lesson, by exercise name.
CHECKS = {
    "frames_to_halve": FRAMES_TO_HALVE,
    "speed_after": SPEED_AFTER,
    "power_to_pot": POWER_TO_POT,
}
