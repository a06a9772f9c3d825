"""The exercises of the lesson "Why does the cue ball come back?"."""

import math
from collections.abc import Iterator
from functools import partial
from random import Random

from ...physics import FRAME_RATE, Cloth
from ...table import METERS_PER_PIXEL
from ..checking.exercise import Exercise
from ..checking.runner import Case
from .inputs import RANDOM_CASE_COUNT

GRAVITY = 9.81  # m/s²
# The deceleration of a sliding ball in px/frame². The notebook calls it SKID.
SLIDING_DECELERATION = Cloth().sliding * GRAVITY / METERS_PER_PIXEL / FRAME_RATE**2


def _generate_rolling_speed_cases(rng: Random) -> Iterator[Case]:
    yield from [(14, 0), (10, 10), (0, 7), (0, -7), (20, -15), (0, 0)]
    for _ in range(RANDOM_CASE_COUNT):
        yield rng.randint(-10, 65), rng.randint(-80, 80)


def _solve_rolling_speed(speed: float, spin: float, spin_gain: float = 2.5) -> float:
    """Return the speed after sliding, in which `spin` gains `spin_gain` per unit of speed lost."""
    return (spin_gain * speed + spin) / (spin_gain + 1)


ROLLING_SPEED = Exercise(
    _solve_rolling_speed,
    _generate_rolling_speed_cases,
    success_message="The cloth's grip is nowhere in it. It decides only how long the skid lasts.",
    advice="If friction takes x from the speed, it adds 2.5 * x to the spin. Make them equal.",
    mistakes={
        "That is right only with no spin. The spin adds its share.": (
            lambda speed, _spin: _solve_rolling_speed(speed, 0)
        ),
        "They do not meet halfway. The spin changes 2.5 times as fast.": (
            partial(_solve_rolling_speed, spin_gain=1)
        ),
        "It is the spin that changes faster, not the speed.": (
            partial(_solve_rolling_speed, spin_gain=0.4)
        ),
        "Forward spin is positive, and adds to the speed.": (
            lambda speed, spin: _solve_rolling_speed(speed, -spin)
        ),
        "That is the speed lost. Take it away from the speed.": (
            lambda speed, spin: speed - _solve_rolling_speed(speed, spin)
        ),
        "Keep the sign: a ball that comes back has a negative speed.": (
            lambda speed, spin: abs(_solve_rolling_speed(speed, spin))
        ),
        "With enough backspin the ball comes back, so its speed can be negative.": (
            lambda speed, spin: max(_solve_rolling_speed(speed, spin), 0)
        ),
    },
    tolerance=0.03,  # accepts 0.714 for 5/7 and 0.286 for 2/7
)


def _generate_stop_shot_top_cases(rng: Random) -> Iterator[Case]:
    yield from [(20, 162), (40, 900), (30, 0), (20, 413), (20, 415), (10, 900), (1, 1), (1, 2)]
    for _ in range(RANDOM_CASE_COUNT):
        yield rng.randint(5, 65), rng.randint(1, 1300)


def _solve_stop_shot_top(
    power: float, distance: float, scale: float = 1, min_top: float = -Cloth.max_spin
) -> float | None:
    """Return the tip offset in radii that leaves no spin after `distance` px, or None."""
    speed_ratio_squared = 1 - 2 * SLIDING_DECELERATION * distance / power**2
    if speed_ratio_squared < 0:
        return None
    top = scale * (math.sqrt(speed_ratio_squared) - 1)
    return top if top >= min_top else None


def _compute_negated_stop_shot_top(power: float, distance: float) -> float | None:
    top = _solve_stop_shot_top(power, distance)
    return None if top is None else abs(top)


STOP_SHOT_TOP = Exercise(
    _solve_stop_shot_top,
    _generate_stop_shot_top_cases,
    success_message=(
        "Try one in the lab above, with no cut. There the cue ball skids 200 px to the contact."
    ),
    advice="The spin starts at 2.5 * top * power, and gains 2.5 times the speed that is lost.",
    mistakes={
        "The tip cannot go lower than -0.5. Return None if it would have to.": (
            partial(_solve_stop_shot_top, min_top=-math.inf)
        ),
        "A stop shot starts with backspin, so its top is negative.": _compute_negated_stop_shot_top,
        "The spin gains 2.5 times the speed that is lost.": (
            partial(_solve_stop_shot_top, scale=0.4)
        ),
        "The spin starts at 2.5 * top * power, not top * power.": (
            partial(_solve_stop_shot_top, scale=2.5)
        ),
    },
)


def _generate_rolling_turn_cases(rng: Random) -> Iterator[Case]:
    yield from [(30,), (45,), (10,), (0,), (90,)]
    for _ in range(RANDOM_CASE_COUNT):
        yield (rng.randint(1, 899) / 10,)


def _solve_rolling_turn(cut_angle: float, spin_weight: float = 2 / 7) -> float:
    """Return the deflection of a rolling cue ball after a cut. Both angles are in degrees."""
    sine = math.sin(math.radians(cut_angle))
    cosine = math.cos(math.radians(cut_angle))
    velocity_weight = 1 - spin_weight
    lateral_speed = velocity_weight * sine * cosine
    forward_speed = velocity_weight * sine**2 + spin_weight
    return math.degrees(math.atan2(lateral_speed, forward_speed))


ROLLING_TURN = Exercise(
    _solve_rolling_turn,
    _generate_rolling_turn_cases,
    success_message=(
        f"A half-ball hit turns the cue ball by {_solve_rolling_turn(30):.1f}°, "
        "however hard you play it."
    ),
    advice="Find the velocity just after the contact, mix in the spin (1, 0), and take the angle.",
    mistakes={
        "That is a stunned ball. Mix in the spin, which still points along x.": (
            lambda cut_angle: 90 - cut_angle
        ),
        "The velocity and the spin do not count equally.": (
            partial(_solve_rolling_turn, spin_weight=1 / 2)
        ),
        "The velocity has the larger share, and the spin the smaller.": (
            partial(_solve_rolling_turn, spin_weight=5 / 7)
        ),
        "Give the size of the turn, with no minus sign.": (
            lambda cut_angle: -_solve_rolling_turn(cut_angle)
        ),
        "Your result is in radians. Convert it to degrees.": (
            lambda cut_angle: math.radians(_solve_rolling_turn(cut_angle))
        ),
        "sin and cos take radians. Convert the cut first.": (
            lambda cut_angle: abs(_solve_rolling_turn(math.degrees(cut_angle)))
        ),
        "That is the angle between the two balls. Measure from the cue ball's first line.": (
            lambda cut_angle: cut_angle + _solve_rolling_turn(cut_angle)
        ),
    },
    tolerance=0.05,  # accepts an answer that is rounded to 0.1°
)

# The checks of this lesson, by exercise name.
CHECKS = {
    "rolling_speed": ROLLING_SPEED,
    "stop_shot_top": STOP_SHOT_TOP,
    "rolling_turn": ROLLING_TURN,
}
