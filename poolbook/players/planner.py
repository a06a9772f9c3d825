"""The planner, which searches for shots that tolerate execution noise and leave an easy next shot.

It runs up to three stages, and stops after the first that reaches `config.early_stop_value`. Their
candidates are the direct pots, then a sweep of the direct hits, then a sweep of all angles. Each
stage simulates its candidates with errors, and keeps and mutates the best over several rounds.
"""

import copy
import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..game import Game, Move
from ..physics import MAX_POWER
from ..rules import Call
from ..table import CUE, POCKETS, FloatArray, Table
from .candidates import (
    find_cue_ball_placements,
    find_direct_pot_candidates,
    find_sweep_candidates,
    make_pot_candidates,
    mutate_candidates,
)
from .evaluation import evaluate_candidates, sample_errors
from .noise import ANGLE, POWER, SIDE_SPIN, TOP_SPIN
from .planner_config import PlannerConfig, SelectionRound
from .shot_analysis import is_ruled_out, predict_verdict

EXACT_SHOT_WEIGHT = 0.15  # the weight of the error-free shot in a candidate's value
HOUSE_RULE_POWER_SCALES = 1, 0.6, 0.3, 0.15, 0.075  # of the powers, in each search in turn


class ScoredMove(NamedTuple):
    """A move and its value, which approximates the probability of winning the rack."""

    value: float
    move: Move


def _generate_stages(
    game: Game, tables: list[Table], config: PlannerConfig, rng: np.random.Generator
) -> Iterator[list[FloatArray]]:
    """Yield, for each stage, one array of candidates per table. A break has only direct hits."""
    game_without_calls = game.as_if_called()
    shot_count = round(config.sweep_size * config.get_budget_scale(game.physics)) // len(tables)

    def sweep_tables(*, direct_hits_only: bool) -> list[FloatArray]:
        return [
            find_sweep_candidates(
                game_without_calls,
                table,
                config,
                rng,
                shot_count=shot_count,
                direct_hits_only=direct_hits_only,
            )
            for table in tables
        ]

    if game.position.is_break:
        yield sweep_tables(direct_hits_only=True)
        return
    pot_count = math.ceil(config.pot_count / len(tables))
    yield [
        find_direct_pot_candidates(game_without_calls, table, config, pot_count) for table in tables
    ]
    yield sweep_tables(direct_hits_only=True)
    yield sweep_tables(direct_hits_only=False)


def _compute_stroke_penalties(candidates: FloatArray, config: PlannerConfig) -> FloatArray:
    weighted_spins = np.abs(candidates[:, SIDE_SPIN]) * 2 + np.abs(candidates[:, TOP_SPIN])
    relative_powers = candidates[:, POWER] / MAX_POWER
    penalties: FloatArray = config.stroke_penalty * (relative_powers + weighted_spins)
    return penalties


def _make_move(game: Game, table: Table, candidate: FloatArray) -> Move:
    """Convert `candidate` to a move, with a call and a placement where `game` requires them."""
    angle, power, side, top, ball, pocket_index = candidate.tolist()
    call = None
    if ball != CUE and game.position.situation.must_call(game.rules):
        call = int(ball), POCKETS[int(pocket_index)]
    placement = table[CUE] if game.ball_in_hand else None
    return Move(angle, power, placement, (side, top), call)


def _rank_candidates(
    game: Game,
    tables: list[Table],
    candidates_by_table: list[FloatArray],
    config: PlannerConfig,
    rng: np.random.Generator,
) -> list[ScoredMove]:
    """Run the selection rounds, and return the moves of the last round, best first."""
    candidates = np.concatenate(candidates_by_table)
    table_indices = np.repeat(range(len(tables)), list(map(len, candidates_by_table)))
    values = np.zeros(len(candidates))

    def make_move(index: np.intp) -> Move:
        return _make_move(game, tables[table_indices[index]], candidates[index])

    def rank_allowed_indices() -> Iterator[np.intp]:
        """Lazily yield the indices of the candidates that no house rule rules out, best first."""
        for index in np.argsort(-values, kind="stable"):
            if not (game.house_rule and is_ruled_out(game, make_move(index))):
                yield index

    error_free_round = SelectionRound(survivor_count=len(candidates), sample_count=1)
    for selection in error_free_round, *config.rounds:
        if selection is error_free_round:
            survivors = np.arange(len(candidates))
        else:
            best_indices = islice(rank_allowed_indices(), selection.survivor_count)
            survivors = np.fromiter(best_indices, np.intp)
        parents = np.repeat(survivors, selection.mutation_count)
        mutants = mutate_candidates(candidates[parents], game.physics, rng)
        candidates = np.concatenate([candidates[survivors], mutants])
        # The angle control has steps of 0.01 degrees. The modulo adds a rounding error of its own.
        candidates[:, ANGLE] = (candidates[:, ANGLE].round(2) % 360).round(2)
        table_indices = table_indices[np.concatenate([survivors, parents])]

        # All candidates use the same errors, which reduces the variance of their comparison.
        errors = sample_errors(config, selection.sample_count, rng)
        values = np.zeros(len(candidates))
        for table_index in np.unique(table_indices):
            mask = table_indices == table_index
            samples = evaluate_candidates(
                game, tables[table_index], candidates[mask], errors, config
            )
            exact_values = samples[:, 0]
            mean_values = samples.mean(axis=1)
            values[mask] = EXACT_SHOT_WEIGHT * exact_values + (1 - EXACT_SHOT_WEIGHT) * mean_values
        values -= _compute_stroke_penalties(candidates, config)

    return [ScoredMove(float(values[index]), make_move(index)) for index in rank_allowed_indices()]


def rank_moves_for_pot(
    game: Game, pot: Call, config: PlannerConfig, rng: np.random.Generator
) -> list[ScoredMove]:
    """Return the best moves for one direct `pot` from the cue ball's position, best first."""
    ball, pocket = pot
    power_spins = config.make_power_spin_grid(game.physics)
    candidates = make_pot_candidates(
        game.table, ball, POCKETS.index(pocket), power_spins, game.physics
    )
    return _rank_candidates(game, [game.table], [candidates], config, rng)


def _make_break_config(config: PlannerConfig) -> PlannerConfig:
    """Reduce the budgets of `config`, since a break takes much longer to simulate."""
    rounds = tuple(
        copy.replace(selection, survivor_count=selection.survivor_count // 2)
        for selection in config.rounds
    )
    return copy.replace(config, sweep_size=config.sweep_size // 3, rounds=rounds)


def rank_moves_by_stage(
    game: Game, config: PlannerConfig, rng: np.random.Generator
) -> Iterator[list[ScoredMove]]:
    """Lazily yield the best moves of each stage, best first. A stage's list may be empty.

    While a house rule leaves no legal move, the stages are repeated with softer strokes. If it
    leaves no move at all, they are repeated without that rule.
    """
    if game.house_rule:
        moves: list[Move] = []
        for scale in HOUSE_RULE_POWER_SCALES:
            for ranked_moves in _run_stages(game, config.scale_powers(scale), rng):
                moves += [move for _, move in ranked_moves]
                yield ranked_moves
            if not all(predict_verdict(game, move).foul for move in moves):
                return
        if moves:
            return
        game = game.copy()
        game.restore(game.record._replace(house_rule=None))
    yield from _run_stages(game, config, rng)


def _run_stages(
    game: Game, config: PlannerConfig, rng: np.random.Generator
) -> Iterator[list[ScoredMove]]:
    if game.position.is_break:
        config = _make_break_config(config)
    if game.ball_in_hand:
        placements = find_cue_ball_placements(game, config, rng)
        tables = [game.table.with_ball(CUE, placement) for placement in placements]
    else:
        tables = [game.table]
    for candidates_by_table in _generate_stages(game, tables, config, rng):
        yield _rank_candidates(game, tables, candidates_by_table, config, rng)


def plan_move(game: Game, config: PlannerConfig, rng: np.random.Generator) -> Move:
    """Return the best move found for the current player of `game`."""
    stage_winners: list[ScoredMove] = []
    for ranked_moves in rank_moves_by_stage(game, config, rng):
        stage_winners += ranked_moves[:1]
        if any(winner.value >= config.early_stop_value for winner in stage_winners):
            break
    return max(stage_winners, key=lambda winner: winner.value).move
