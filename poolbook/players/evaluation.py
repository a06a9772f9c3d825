"""The value of a shot, which approximates the probability of winning the rack after it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..game import Game
from ..physics import Model, Shots
from ..rules import Verdict, get_other_group, get_targets
from ..table import CUE, EIGHT, FloatArray, Table
from .candidates import BALL, POCKET, STROKE, simulate_strokes
from .noise import apply_errors
from .planner_config import PlannerConfig
from .pot_geometry import ComplexArray, compute_pot_probabilities, compute_total_windows, to_complex


class ValueRange(NamedTuple):
    """The value of a legal shot if the next player has no pot, and if they have an easy table."""

    no_pot: float
    easy_table: float


# The value of a shot to its player, by verdict.
WIN_VALUE = 1.0
LOSS_VALUE = -0.5
FOUL_VALUE = 0.05
KEPT_TURN_VALUES = ValueRange(no_pot=0.42, easy_table=1.0)
PASSED_TURN_VALUES = ValueRange(no_pot=0.35, easy_table=0.1)

# The next pot is estimated from geometry, which omits throw and the pockets' jaws. To compensate,
# the aim error is multiplied by this factor.
LOOKAHEAD_ERROR_FACTOR = 1.4
# The weights of the best and second-best pots in a table's score.
BEST_POT_WEIGHT = 0.85
SECOND_POT_WEIGHT = 0.15
MAX_RUN_END_PROBABILITY = 0.25  # the probability that a ball with no pocket window ends a run
WINDOW_DECAY = 0.06  # radians of total window that reduce that probability by a factor of e
MAX_CHUNK_SIZE = 400  # the maximum number of tables scored at once, which limits memory use


def sample_errors(config: PlannerConfig, count: int, rng: np.random.Generator) -> FloatArray:
    """Return `count` rows of errors for `apply_errors`. Row 0 is all zeros."""
    sigmas = config.aim_error, config.power_error, config.spin_error, config.spin_error
    errors = rng.normal(0, sigmas, (count, len(sigmas)))
    errors[0] = 0
    return errors


def _estimate_runout_probabilities(
    tables: ComplexArray, targets: list[int], physics: Model
) -> FloatArray:
    """Return, for each target and then the 8, the probability that it does not end the run."""
    balls = targets if EIGHT in targets else [*targets, EIGHT]
    obstruction = np.exp(-compute_total_windows(tables, balls, physics) / WINDOW_DECAY)
    probabilities: FloatArray = 1 - MAX_RUN_END_PROBABILITY * np.nan_to_num(obstruction)
    return probabilities


def _score_tables(
    tables: ComplexArray,
    targets: list[int],
    runout_probabilities: FloatArray,
    physics: Model,
    config: PlannerConfig,
) -> FloatArray:
    """Return how easy each table is for a player who must pot `targets`, from 0 to 1."""
    aim_error = LOOKAHEAD_ERROR_FACTOR * config.aim_error
    chunks = np.array_split(tables, len(tables) // MAX_CHUNK_SIZE + 1)
    pot_probabilities = np.concatenate(
        [
            compute_pot_probabilities(chunk, targets, physics, aim_error).max(axis=-1)
            for chunk in chunks
        ]
    )
    # If an obstructed ball can be potted next, the division cancels most of its runout penalty.
    best_pot = (pot_probabilities**3 / runout_probabilities[:, : len(targets)] ** 0.7).max(axis=1)
    # A second available pot makes it easier to gain position for the shot after the next.
    remaining_counts = np.isfinite(tables[:, targets]).sum(axis=1)
    second_pot = np.sort(pot_probabilities)[range(len(tables)), -np.minimum(remaining_counts, 2)]
    pot_scores = BEST_POT_WEIGHT * best_pot + SECOND_POT_WEIGHT * second_pot
    scores: FloatArray = pot_scores * runout_probabilities.prod(axis=1)
    return scores


def _evaluate_final_tables(
    shots: Shots,
    mask: NDArray[np.bool],
    next_targets: list[int],
    config: PlannerConfig,
    *,
    keeps_turn: bool,
) -> FloatArray | float:
    """Return the values of the legal `shots` in `mask`, after which `next_targets` are played."""
    values = KEPT_TURN_VALUES if keeps_turn else PASSED_TURN_VALUES
    if not config.use_lookahead:
        return (values.no_pot + values.easy_table) / 2
    tables = to_complex(shots.after[mask])
    if keeps_turn:
        # Errors hardly affect the remaining object balls, so one table per candidate is enough.
        candidate_indices, _ = mask.nonzero()
        _, first_rows, inverse = np.unique(
            candidate_indices, return_index=True, return_inverse=True
        )
        runout_probabilities = _estimate_runout_probabilities(
            tables[first_rows], next_targets, shots.physics
        )[inverse]
    else:
        runout_probabilities = np.ones((1, 1))
    scores = _score_tables(tables, next_targets, runout_probabilities, shots.physics, config)
    return values.no_pot + (values.easy_table - values.no_pot) * scores


def _get_verdict_value(verdict: Verdict) -> float:
    """Return the value of a foul, a win or a loss. The caller overwrites that of any other shot."""
    if verdict.winner is None:
        return FOUL_VALUE
    return LOSS_VALUE if verdict.foul else WIN_VALUE


def evaluate_candidates(
    game: Game, table: Table, candidates: FloatArray, errors: FloatArray, config: PlannerConfig
) -> FloatArray:
    """Simulate each candidate on `table` with each row of `errors`, and evaluate the results.

    Returns
    -------
    ndarray of shape (len(candidates), len(errors))
        The value of each shot, from its verdict and from where the balls stop.
    """
    strokes = apply_errors(candidates[:, None, STROKE], errors, game.physics)
    shots = simulate_strokes(table, strokes, game.physics)
    verdicts = game.as_if_called().judge_many(shots)

    must_call = game.position.situation.must_call(game.rules)
    actual_pockets = shots.pockets[range(len(candidates)), :, candidates[:, BALL].astype(int)]
    is_pot_credited = actual_pockets == candidates[:, POCKET, None]
    if not must_call and not config.direct_pots_only:
        is_pot_credited[:] = True

    values = verdicts.map(_get_verdict_value)
    values[(values == WIN_VALUE) & ~is_pot_credited] = LOSS_VALUE if must_call else FOUL_VALUE

    is_turn_kept = verdicts.map(lambda verdict: verdict.next_player == game.player)
    is_turn_kept &= is_pot_credited
    needs_lookahead = verdicts.map(lambda verdict: not verdict.foul and verdict.winner is None)
    groups = verdicts.map(lambda verdict: verdict.group or "")  # "" denotes an open table
    object_balls = frozenset(table) - {CUE}
    # Evaluate together the shots after which the same player has the same targets.
    for group in np.unique(groups[needs_lookahead]).tolist():
        shooter_group = group or None
        for keeps_turn in True, False:
            mask = needs_lookahead & (groups == group) & (is_turn_kept == keeps_turn)
            next_group = shooter_group if keeps_turn else get_other_group(shooter_group)
            targets = sorted(get_targets(next_group, object_balls))
            is_group_cleared = shots.pocketed[..., targets].all(axis=-1)
            cases = (mask & ~is_group_cleared, targets), (mask & is_group_cleared, [EIGHT])
            for case_mask, next_targets in cases:
                if case_mask.any():
                    values[case_mask] = _evaluate_final_tables(
                        shots, case_mask, next_targets, config, keeps_turn=keeps_turn
                    )
    return values
