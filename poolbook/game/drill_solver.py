"""A grid search for a move that passes a drill and tolerates errors in aim and power."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..physics import MAX_POWER, Model, Shot, Shots, simulate, simulate_many
from ..table import FloatArray, Table
from .corrections import MIN_SWEEP_POWER
from .move import Move

# The grid: one column for each angle in degrees, and one row for each power in px/frame.
ANGLES = np.arange(3600) / 10
POWERS = np.geomspace(MIN_SWEEP_POWER, MAX_POWER, 24).round(1)
# The spins (side, top) to search, as fractions of the model's `max_spin`, simplest first.
SPIN_FRACTIONS = [
    *[(0, 0), (0, 0.8), (0, -0.8), (0, -0.4), (0.8, 0), (-0.8, 0)],
    *[(0.6, 0.6), (0.6, -0.6), (-0.6, 0.6), (-0.6, -0.6)],
]
# The maximum number of shots to simulate individually for each spin.
MAX_CANDIDATE_COUNT = 2000
# The number of grid angles on each side of a shot that contribute to its robustness.
NEIGHBOR_COUNT = 12
# Added to the robustness, so that a passing shot with no passing neighbor scores above 0.
BASE_SCORE = 0.01
# A score is multiplied by 1 - power / POWER_PENALTY_SCALE, because a hard shot passes by luck more
# often, and is less instructive.
POWER_PENALTY_SCALE = 200
# No further spin is searched once a shot scores above this.
EARLY_STOP_SCORE = 0.7


def find_solution(
    table: Table,
    physics: Model,
    prefilter: Callable[[Shots], NDArray[np.bool]],
    is_passing: Callable[[Shot], bool],
) -> Move | None:
    """Return the passing move with the highest score, or None if the grid has none.

    Parameters
    ----------
    table : Table
        The balls.
    physics : Model
        The physics model.
    prefilter : callable
        Returns a mask of the shots in a batch that may pass.
    is_passing : callable
        The exact test, which is applied to the best of those shots.
    """
    best_move = None
    best_score = 0.0
    max_spin = physics.max_spin
    # If `max_spin` is 0, all the spins are equal, and `dict.fromkeys` keeps only the first.
    spins = dict.fromkeys((side * max_spin, top * max_spin) for side, top in SPIN_FRACTIONS)
    power_factors = 1 - POWERS[:, None] / POWER_PENALTY_SCALE
    for spin in spins:
        mask = prefilter(simulate_many(table, ANGLES, POWERS[:, None], physics, spins=spin))
        scores = (mask * (BASE_SCORE + _compute_robustness(mask)) * power_factors).ravel()
        for index in np.argsort(-scores, kind="stable")[:MAX_CANDIDATE_COUNT]:
            if scores[index] <= best_score:
                break
            power_index, angle_index = divmod(index, len(ANGLES))
            angle = ANGLES[angle_index]
            power = POWERS[power_index]
            if is_passing(simulate(table, angle, power, physics, spin=spin)):
                best_move = Move(angle, power, spin=spin)
                best_score = scores[index]
        if best_score > EARLY_STOP_SCORE:
            break
    return best_move


def _compute_robustness(mask: NDArray[np.bool]) -> FloatArray:
    """Return the distance-weighted fraction of each grid cell's neighbors that are in `mask`."""
    offsets = [offset for offset in range(-NEIGHBOR_COUNT, NEIGHBOR_COUNT + 1) if offset != 0]
    weights = [1 / abs(offset) for offset in offsets]
    shifted_masks = [np.roll(mask, offset, axis=1) for offset in offsets]
    at_same_power = np.average(shifted_masks, axis=0, weights=weights)
    at_lower_power = np.vstack([at_same_power[:1], at_same_power[:-1]])
    at_higher_power = np.vstack([at_same_power[1:], at_same_power[-1:]])
    robustness: FloatArray = (at_lower_power + 4 * at_same_power + at_higher_power) / 6
    return robustness
