"""Corrections to a failed stroke, for drills and reviews.

Each correction is verified by simulation, after it is rounded for display. Advice that is derived
from geometry alone is sometimes the opposite of what works.
"""

import copy
import math
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..physics import MAX_POWER, Model, Shots, simulate_many
from ..rules.messages import join_phrases
from ..table import FloatArray, Table
from .move import Move


class StrokeParameter(IntEnum):
    """One parameter of a stroke. The value is its column in an array of strokes."""

    ANGLE = 0
    POWER = 1
    SIDE_SPIN = 2
    TOP_SPIN = 3


# The standard deviation of a typical person's error in each parameter.
NOISE_SIGMAS = {
    StrokeParameter.ANGLE: 0.6,  # degrees
    StrokeParameter.POWER: 0.1,  # a fraction of the power
    StrokeParameter.SIDE_SPIN: 0.06,  # ball radii
    StrokeParameter.TOP_SPIN: 0.06,  # ball radii
}
# The largest change of angle in a correction, in degrees to either side.
MAX_AIM_CHANGE = 5
# The lowest power that a sweep tests, in px/frame.
MIN_SWEEP_POWER = 2
# The number of values that a sweep tests for each parameter.
ANGLE_SAMPLE_COUNT = 251
POWER_SAMPLE_COUNT = 120
SPIN_SAMPLE_COUNT = 51
# The rounding error allowed when a spin is compared with `max_spin`, in ball radii.
SPIN_TOLERANCE = 1e-9
# The size of a change that halves a correction's score, in standard deviations.
HALF_SCORE_CHANGE = 12

# The numbers of decimals with which an aim change or a power is displayed, in order of preference.
# A spin has one more.
DISPLAY_DECIMALS = 1, 2, 3

# Returns a value for each shot of a batch, from 0 for failure to 1 for full success.
type GoalFunction = Callable[[Shots], NDArray[Any]]


class Correction(NamedTuple):
    """A move that meets a goal after a change to one parameter.

    Attributes
    ----------
    score : float
        From 0 to 1. It is higher for a move that tolerates more error, and for a smaller change.
    parameter : StrokeParameter
        The changed parameter.
    move : Move
        The corrected move.
    """

    score: float
    parameter: StrokeParameter
    move: Move


def _sweep_parameter(
    move: Move, parameter: StrokeParameter, physics: Model
) -> tuple[FloatArray, FloatArray]:
    """Return (n, 4) strokes that vary `parameter`, and each change in standard deviations."""
    stroke = np.array([move.angle, move.power, *move.spin])
    if parameter == StrokeParameter.ANGLE:
        offsets = np.linspace(-MAX_AIM_CHANGE, MAX_AIM_CHANGE, ANGLE_SAMPLE_COUNT)
        values = move.angle + offsets
        changes = values - move.angle
    elif parameter == StrokeParameter.POWER:
        values = np.geomspace(MIN_SWEEP_POWER, MAX_POWER, POWER_SAMPLE_COUNT).round(1)
        changes = np.log(values / move.power)
    else:
        values = np.linspace(-physics.max_spin, physics.max_spin, SPIN_SAMPLE_COUNT).round(2)
        changes = values - stroke[parameter]
    strokes = np.tile(stroke, (len(values), 1))
    strokes[:, parameter] = values
    tip_offsets = np.hypot(
        strokes[:, StrokeParameter.SIDE_SPIN], strokes[:, StrokeParameter.TOP_SPIN]
    )
    is_legal = tip_offsets <= physics.max_spin + SPIN_TOLERANCE
    return strokes[is_legal], changes[is_legal] / NOISE_SIGMAS[parameter]


def find_corrections(
    table: Table, physics: Model, move: Move, parameter: StrokeParameter, goal: GoalFunction
) -> Iterator[Correction]:
    """Yield each sampled change of `parameter` that makes `move` meet `goal`, best score first."""
    strokes, changes = _sweep_parameter(move, parameter, physics)
    shots = simulate_many(
        table,
        strokes[:, StrokeParameter.ANGLE],
        strokes[:, StrokeParameter.POWER],
        physics,
        spins=strokes[:, StrokeParameter.SIDE_SPIN :],
    )
    goal_values = goal(shots)
    [passing_indices] = goal_values.nonzero()
    # A Gaussian-weighted mean over nearby strokes gives the expected goal value under noise.
    weights = np.exp(-((changes[passing_indices, None] - changes) ** 2) / 2)
    expected_values = weights @ goal_values / weights.sum(axis=1)
    scores = expected_values / (1 + (changes[passing_indices] / HALF_SCORE_CHANGE) ** 2)
    for index in np.argsort(-scores, kind="stable"):
        corrected_move = _replace_stroke(move, strokes[passing_indices[index]])
        yield Correction(float(scores[index]), parameter, corrected_move)


def _replace_stroke(move: Move, stroke: FloatArray) -> Move:
    angle, power, side, top = stroke.tolist()
    # Rounding removes the floating-point error that the modulo adds.
    return copy.replace(move, angle=round(angle % 360, 9), power=power, spin=(side, top))


def compute_aim_change(move: Move, corrected_move: Move) -> float:
    """Return the angle from `move` to `corrected_move`, from -180 to 180. Positive is left."""
    return (corrected_move.angle - move.angle + 180) % 360 - 180


class Adjustment(NamedTuple):
    """The changes to a stroke, exactly as they are displayed.

    Attributes
    ----------
    aim_change : float
        The change of angle in degrees. Positive is left.
    power, side, top : float or None
        The new power and spin, or None for a value that is unchanged.
    """

    aim_change: float = 0
    power: float | None = None
    side: float | None = None
    top: float | None = None

    def apply_to(self, move: Move) -> Move:
        """Return `move` with these changes."""
        old_side, old_top = move.spin
        stroke = (
            move.angle + self.aim_change,
            move.power if self.power is None else self.power,
            old_side if self.side is None else self.side,
            old_top if self.top is None else self.top,
        )
        return _replace_stroke(move, np.array(stroke))

    def format_advice(self, move: Move) -> str:
        """Return the changes to `move` as "aim 0.9° farther left and hit it harder (power 20)"."""
        old_side, old_top = move.spin
        phrases = []
        if self.aim_change:
            direction = "left" if self.aim_change > 0 else "right"
            phrases.append(f"aim {abs(self.aim_change):g}° farther {direction}")
        if self.power is not None:
            direction = "harder" if self.power > move.power else "softer"
            phrases.append(f"hit it {direction} (power {self.power:g})")
        if self.top is not None:
            direction = "higher" if self.top > old_top else "lower"
            phrases.append(f"strike {direction} (top {self.top:g})")
        if self.side is not None:
            direction = "right" if self.side > old_side else "left"
            phrases.append(f"strike more to the {direction} (side {self.side:g})")
        return join_phrases(phrases)

    def format_errors(self, move: Move) -> str:
        """Return the errors of `move` in the past tense, as "aimed 0.9° too far right"."""
        old_side, old_top = move.spin
        phrases = []
        if self.aim_change:
            direction = "right" if self.aim_change > 0 else "left"
            phrases.append(f"aimed {abs(self.aim_change):g}° too far {direction}")
        if self.power is not None:
            error = "softly" if self.power > move.power else "hard"
            powers = f"power {self.power:g} works, not {round(move.power, 1):g}"
            phrases.append(f"hit it too {error} ({powers})")
        if self.top is not None:
            error = "low" if self.top > old_top else "high"
            phrases.append(f"struck too {error} (top {self.top:g} works)")
        if self.side is not None:
            direction = "left" if self.side > old_side else "right"
            phrases.append(f"struck too far {direction} (side {self.side:g} works)")
        return join_phrases(phrases)


def find_adjustment(
    move: Move, target_move: Move, physics: Model, is_passing: Callable[[Move], bool]
) -> Adjustment | None:
    """Return the changes from `move` to `target_move`, with the fewest decimals that pass.

    `is_passing` receives `move` with the rounded changes applied. The result is None if it is false
    for all of DISPLAY_DECIMALS.
    """

    def round_if_changed(old_value: float, new_value: float, decimals: int) -> float | None:
        rounded_value = round(new_value, decimals) + 0.0  # + 0.0 turns -0.0 into 0.0
        return None if rounded_value == round(old_value, decimals) else rounded_value

    for decimals in DISPLAY_DECIMALS:
        adjustment = Adjustment(
            round(compute_aim_change(move, target_move), decimals),
            round_if_changed(move.power, max(target_move.power, 10**-decimals), decimals),
            round_if_changed(move.spin[0], target_move.spin[0], decimals + 1),
            round_if_changed(move.spin[1], target_move.spin[1], decimals + 1),
        )
        adjusted_move = adjustment.apply_to(move)
        is_spin_legal = math.hypot(*adjusted_move.spin) <= physics.max_spin + SPIN_TOLERANCE
        if is_spin_legal and is_passing(adjusted_move):
            return adjustment
    return None
