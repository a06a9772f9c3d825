"""Estimation of a player's aim error, from the angles between their shots and the direct pots.

Each shot is modeled as a mixture: an attempt at one of its direct pots with a Gaussian aim error,
or a safety. The angles come from geometry, for all shots at once, so nothing is simulated.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray

from ..game import Game, Turn
from ..physics import Model
from ..rules import get_targets
from ..table import BALL_COUNT, CUE, POCKETS, RADIUS, FloatArray
from .attempt_search import AIM_SIGMA, MAX_ORDINARY_AIM_CHANGE, PRIOR_EXPONENT
from .planner_config import CLUB_CONFIG, MASTER_CONFIG
from .pot_geometry import (
    FIRST_OBJECT_BALL,
    compute_pot_lines,
    compute_pot_probabilities,
    to_complex,
)

MIN_SAMPLE_COUNT = 10  # attempted pots; fewer give no estimate
MAX_SHOT_COUNT = 300  # a player's earlier shots are ignored
AIM_ERRORS = np.geomspace(0.05, 8, 64)  # the hypotheses, in degrees, with equal prior weights
# The standard deviation in px of the intended contact from the geometric one, which omits throw
# and the pockets' jaws. It is a large angle only for a nearby ball.
CONTACT_SIGMA = 0.8
SAFETY_DENSITY = 0.01  # per degree: the likelihood of any aim in a shot that attempts no direct pot
OBJECT_BALLS = list(range(FIRST_OBJECT_BALL, BALL_COUNT))


def _find_possible_pots(turn: Turn) -> FloatArray:
    """Return 1 for each (ball, pocket) that the rules and the call let `turn` attempt, else 0."""
    mask = np.zeros((BALL_COUNT, len(POCKETS)))
    situation = turn.before.situation
    if not situation.must_call(turn.rules):
        mask[list(get_targets(situation.group, situation.balls))] = not situation.is_break
    elif turn.move.call:
        ball, pocket = turn.move.call
        mask[ball, POCKETS.index(pocket)] = 1
    return mask[FIRST_OBJECT_BALL:]


def _compute_log_likelihoods(
    turns: Sequence[Turn], physics: Model
) -> tuple[FloatArray, NDArray[np.bool]]:
    """Compare the aim of each of `turns` with its direct pots.

    Returns
    -------
    log_likelihoods : ndarray of shape (len(turns), len(AIM_ERRORS))
        The log likelihood of each turn's aim under each hypothesis.
    is_attempt : ndarray of shape (len(turns),)
        Whether each turn's aim is within MAX_ORDINARY_AIM_CHANGE of a direct pot.
    """
    tables = to_complex(np.array([turn.before.table.array for turn in turns]))
    probabilities = compute_pot_probabilities(tables, OBJECT_BALLS, physics, AIM_SIGMA)
    probabilities *= np.array([_find_possible_pots(turn) for turn in turns])

    # The following arrays have one row for each possible pot of each turn.
    pot_indices = probabilities.nonzero()
    turn_indices = pot_indices[0]
    priors = probabilities[pot_indices] ** PRIOR_EXPONENT
    priors /= np.bincount(turn_indices, priors)[turn_indices]
    ghost_balls = compute_pot_lines(tables[:, OBJECT_BALLS], physics).ghost_ball[pot_indices]
    to_ghost_balls = ghost_balls - tables[turn_indices, CUE]
    directions = np.exp(1j * np.radians([turn.move.angle for turn in turns]))[turn_indices]
    deviations = np.abs(np.angle(to_ghost_balls * directions.conj(), deg=True))
    line_sigmas = np.degrees(CONTACT_SIGMA / np.maximum(np.abs(to_ghost_balls), RADIUS))
    sigmas = np.hypot(line_sigmas[:, None], AIM_ERRORS)
    densities = np.exp(-((deviations[:, None] / sigmas) ** 2) / 2) / (sigmas * math.sqrt(math.tau))

    likelihoods = np.full((len(turns), len(AIM_ERRORS)), SAFETY_DENSITY)
    np.add.at(likelihoods, turn_indices, priors[:, None] * densities)
    is_attempt = np.isin(range(len(turns)), turn_indices[deviations < MAX_ORDINARY_AIM_CHANGE])
    return np.log(likelihoods), is_attempt


class AimHistory:
    """The aim of one player, in `shot_range` of a game's history and before it.

    Player 0 is the same person for a whole match, but player 1 can be replaced, so for player 1
    only the turns played under `name` count.
    """

    def __init__(self, game: Game, player: int, name: str, shot_range: range) -> None:
        history = game.history

        def is_own_shot(index: int) -> bool:
            turn = history[index]
            return turn.player == player and (player == 0 or turn.names[player] == name)

        earlier_indices = filter(is_own_shot, reversed(range(shot_range.start)))
        self._shot_indices = sorted(
            [*islice(earlier_indices, MAX_SHOT_COUNT), *filter(is_own_shot, shot_range)]
        )
        turns = [history[index] for index in self._shot_indices]
        self._log_likelihoods = np.empty((len(turns), len(AIM_ERRORS)))
        self._is_attempt = np.empty(len(turns), dtype=bool)
        for physics, group in groupby(range(len(turns)), key=lambda row: turns[row].physics):
            rows = list(group)
            self._log_likelihoods[rows], self._is_attempt[rows] = _compute_log_likelihoods(
                [turns[row] for row in rows], physics
            )

    def estimate_error(self, shot_index: int) -> float | None:
        """Estimate the standard deviation of aim in degrees, from the shots before `shot_index`.

        The result is None with fewer than MIN_SAMPLE_COUNT attempted pots.
        """
        shot_count = bisect_left(self._shot_indices, shot_index)
        rows = slice(max(shot_count - MAX_SHOT_COUNT, 0), shot_count)
        if self._is_attempt[rows].sum() < MIN_SAMPLE_COUNT:
            return None
        log_likelihoods = self._log_likelihoods[rows].sum(axis=0)
        posterior = np.exp(log_likelihoods - log_likelihoods.max())
        return math.exp(np.average(np.log(AIM_ERRORS), weights=posterior))


def estimate_aim_error(game: Game, player: int, name: str) -> float | None:
    """Return `AimHistory.estimate_error` for the current position of `game`."""
    shot_count = len(game.history)
    return AimHistory(game, player, name, range(shot_count, shot_count)).estimate_error(shot_count)


def to_planning_aim_error(aim_error: float | None) -> float:
    """Return the aim error in degrees that hints and reviews assume, for an estimated `aim_error`.

    It is at least the master level's, and is the club level's if there is no estimate.
    """
    if aim_error is None:
        return CLUB_CONFIG.aim_error
    return round(max(aim_error, MASTER_CONFIG.aim_error), 2)


def estimate_planning_aim_error(game: Game, player: int, name: str) -> float:
    """Return the aim error in degrees that a hint assumes for a player in the current position."""
    return to_planning_aim_error(estimate_aim_error(game, player, name))
