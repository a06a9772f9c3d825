"""The evaluation that hints and reviews share: the best move, and the value of any other."""

import copy
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..game import Game, Move
from ..physics import MAX_POWER, Model
from ..rules import Call
from ..table import POCKETS
from .candidates import NO_POT, simulate_strokes
from .evaluation import FOUL_VALUE, LOSS_VALUE, evaluate_candidates, sample_errors
from .noise import POWER, apply_errors, to_stroke_array, validate_aim_error
from .planner import HOUSE_RULE_POWER_SCALES, ScoredMove, rank_moves_by_stage
from .planner_config import (
    CLUB_CONFIG,
    MASTER_CONFIG,
    VERTICAL_OFFSETS,
    PlannerConfig,
    SelectionRound,
)
from .shot_analysis import find_scoring_pot, is_direct_pot, predict_penalty, predict_verdict

# Full power is the most common power of a human stroke. No hint uses it, so that `is_hinted_move`
# can reject such a stroke without a search.
MAX_HINT_POWER = MAX_POWER - 0.1
# The master level without side spin, and with a higher penalty for power, draw and follow.
HINT_CONFIG = copy.replace(
    MASTER_CONFIG,
    max_power=MAX_HINT_POWER,
    spin_offsets=VERTICAL_OFFSETS,
    stroke_penalty=0.04,
    sweep_size=4000,
    rounds=(
        SelectionRound(survivor_count=100, sample_count=8),
        SelectionRound(survivor_count=20, sample_count=30),
        SelectionRound(survivor_count=8, sample_count=60),
    ),
)
# The planner runs with the nearest of these aim errors, in degrees. A position therefore has few
# possible hints, and `is_hinted_move` can recognize each without knowing its `aim_error`.
PLANNING_AIM_ERRORS = 0.15, 0.3, 0.6, 1.2, 2.4
MIN_AIM_ERROR = 1e-3  # degrees; `compute_pot_probabilities` divides by the aim error
MIN_DIRECT_POT_PROBABILITY = 0.75  # a direct pot this probable takes precedence over other shots
MIN_BREAK_POWER = 50  # px/frame; a softer break is often weak, and leaves the balls in a cluster
POT_BONUS = 0.3  # the value of a potted ball, since the planner evaluates only the final table
# The number of simulations with execution noise: to compare moves, and for displayed odds.
SAMPLE_COUNT = 100
ODDS_SAMPLE_COUNT = 2000
# The same, for physics with a user's function.
SLOW_SAMPLE_COUNT = 24
SLOW_ODDS_SAMPLE_COUNT = 200


class MoveEvaluation(NamedTuple):
    """The results of a move with and without the player's execution noise.

    Attributes
    ----------
    move : Move
        The evaluated move.
    pot : Call or None
        The pot that the move makes without noise.
    pot_probability : float
        The probability of `pot` with noise, or 0 if `pot` is None.
    exact_value, expected_value : float
        The value without noise and the mean value with noise, both including POT_BONUS.
    """

    move: Move
    pot: Call | None
    pot_probability: float
    exact_value: float
    expected_value: float

    @property
    def baseline_value(self) -> float:
        """The value from which an execution error is measured, slightly above the mean."""
        return 0.75 * self.expected_value + 0.25 * self.exact_value


class Advisor:
    """Evaluates moves in the position of `game`, for a player with `aim_error` as in `hint`."""

    def __init__(self, game: Game, aim_error: float | None) -> None:
        self.game = game
        self.config = _make_config(aim_error, game.physics)
        self._planning_aim_error = None
        if aim_error is not None:
            self._planning_aim_error = min(
                PLANNING_AIM_ERRORS, key=lambda error: abs(math.log(error / self.config.aim_error))
            )

    @cached_property
    def best_move(self) -> Move:
        """The move that a hint suggests. It is a foul only if the planner finds no legal move."""
        config = _make_config(self._planning_aim_error, self.game.physics)
        return _select_move(self.game, config)

    @cached_property
    def best(self) -> MoveEvaluation:
        """The evaluation of `best_move`."""
        return self.evaluate_move(self.best_move)

    def evaluate_move(self, move: Move) -> MoveEvaluation:
        """Simulate `move` with and without execution noise."""
        game = self.game
        if penalty := predict_penalty(game, move):
            value = FOUL_VALUE if penalty.winner is None else LOSS_VALUE
            return MoveEvaluation(move, None, 0, value, value)
        pot = None if game.position.is_break else find_scoring_pot(game, move)
        pot_columns = NO_POT
        if intended_pot := pot or move.call:
            ball, pocket = intended_pot
            pot_columns = ball, POCKETS.index(pocket)
        candidates = np.array([[*to_stroke_array(move), *pot_columns]])
        table = game.position.prepare_shot(move.place).table
        config = copy.replace(self.config, direct_pots_only=False)
        sample_count = _get_sample_count(game.physics)
        errors = sample_errors(config, sample_count, np.random.default_rng(0))
        [values] = evaluate_candidates(game, table, candidates, errors, config)
        exact_value = float(values[0])
        expected_value = float(values.mean())
        probability = 0.0
        if pot:
            probability = _estimate_success_probability(game, move, pot, config, sample_count)
            exact_value += POT_BONUS
            expected_value += POT_BONUS * probability
        return MoveEvaluation(move, pot, probability, exact_value, expected_value)

    def estimate_odds(self, move: Move, pot: Call | None) -> float:
        """Return the probability that `move` is legal and makes `pot`, if any."""
        is_slow = bool(self.game.physics.user_functions)
        sample_count = SLOW_ODDS_SAMPLE_COUNT if is_slow else ODDS_SAMPLE_COUNT
        return _estimate_success_probability(self.game, move, pot, self.config, sample_count)


def is_hinted_move(game: Game, move: Move) -> bool:
    """Return whether `move` has the stroke and the result of a hint, for any `aim_error`."""
    stroke = to_stroke_array(move)
    scales = HOUSE_RULE_POWER_SCALES if game.house_rule else (1,)
    for aim_error in *PLANNING_AIM_ERRORS, None:
        config = _make_config(aim_error, game.physics)
        # A hint's power and spin are on this grid, so most moves need no search.
        grid = np.vstack(
            [config.scale_powers(scale).make_power_spin_grid(game.physics) for scale in scales]
        )
        if not np.isclose(grid, stroke[POWER:]).all(axis=1).any():
            continue
        hinted_move = _select_move(game, config)
        if hinted_move.place == move.place and np.allclose(to_stroke_array(hinted_move), stroke):
            return predict_verdict(game, move).potted == predict_verdict(game, hinted_move).potted
    return False


def _get_sample_count(physics: Model) -> int:
    return SLOW_SAMPLE_COUNT if physics.user_functions else SAMPLE_COUNT


def _make_config(aim_error: float | None, physics: Model) -> PlannerConfig:
    """Return the planner's parameters for a player with `aim_error`, or HINT_CONFIG for None.

    A human player is modeled on the club level, which has errors in power and spin and attempts
    only direct pots.
    """
    if aim_error is None:
        return HINT_CONFIG.limit_budgets(physics)
    config = copy.replace(
        CLUB_CONFIG,
        aim_error=max(validate_aim_error(aim_error), MIN_AIM_ERROR),
        min_power=6,
        max_power=MAX_HINT_POWER,
        power_count=8,
        stroke_penalty=0.1,
        early_stop_value=0.4,
    )
    return config.limit_budgets(physics)


def _select_move(game: Game, config: PlannerConfig) -> Move:
    """Return the first reliable direct pot in the planner's ranking, or else its best legal move.

    If no ranked move is legal, the result is the best foul.
    """
    if game.position.is_break:
        config = copy.replace(config, min_power=MIN_BREAK_POWER)
    legal_moves: list[ScoredMove] = []
    fouls: list[ScoredMove] = []
    for ranked_moves in rank_moves_by_stage(game, config, np.random.default_rng(0)):
        for scored_move in ranked_moves:
            verdict = predict_verdict(game, scored_move.move)
            if verdict.potted and _is_reliable_direct_pot(game, scored_move.move, config):
                return scored_move.move
            (fouls if verdict.foul else legal_moves).append(scored_move)
        has_good_move = any(value >= config.early_stop_value for value, _ in legal_moves)
        if config.direct_pots_only and has_good_move:
            break
    return max(legal_moves or fouls, key=lambda scored_move: scored_move.value).move


def _is_reliable_direct_pot(game: Game, move: Move, config: PlannerConfig) -> bool:
    if not is_direct_pot(game.position.shot(move)):
        return False
    pot = find_scoring_pot(game, move)
    sample_count = _get_sample_count(game.physics)
    probability = _estimate_success_probability(game, move, pot, config, sample_count)
    return probability >= MIN_DIRECT_POT_PROBABILITY


def _estimate_success_probability(
    game: Game, move: Move, pot: Call | None, config: PlannerConfig, sample_count: int
) -> float:
    """Return the fraction of noisy executions of `move` that are legal and make `pot`, if any."""
    # The planner selected the move for its results with other errors, so reusing those would bias
    # the estimate upward. Row 0 is dropped because it is all zeros.
    errors = sample_errors(config, sample_count + 1, np.random.default_rng(sample_count))[1:]
    strokes = apply_errors(to_stroke_array(move), errors, game.physics)
    shots = simulate_strokes(game.position.prepare_shot(move.place).table, strokes, game.physics)
    is_success = game.judge_many(shots, call=move.call).map(lambda verdict: not verdict.foul)
    if pot:
        ball, pocket = pot
        is_success &= shots.pockets[:, ball] == POCKETS.index(pocket)
    return float(is_success.mean())
