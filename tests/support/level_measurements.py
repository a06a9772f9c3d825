"""Seeded measurements of how the levels and hints play. Benchmarks use larger counts than tests."""

import numpy as np

import poolbook as pb
from poolbook.contests.tournament_result import RackResult, Standings
from poolbook.physics import MAX_POWER
from poolbook.players.hint import hint
from poolbook.players.shot_analysis import is_direct_pot
from tests.support.players import (
    SEED,
    choose_scripted_move,
    find_easiest_direct_pot,
    make_level_factory,
    make_noisy_factory,
    play_level_racks,
    play_racks,
)

# The standard deviations that the master level assumes.
MASTER_AIM_ERROR = 0.15  # degrees
MASTER_POWER_ERROR = 0.03  # a fraction of the power
MASTER_SPIN_ERROR = 0.02  # ball radii

# The errors at which the scripted player is about as strong as each level.
SCRIPTED_AIM_ERRORS = {"novice": 1.0, "club": 0.4}
SCRIPTED_POWER_ERROR = 0.1

MIN_EASY_POT_RATE = 0.9


def make_standings(names, games):
    return Standings(names, tuple(map(RackResult.from_game, games)))


def play_against_scripted(level, rack_count, physics, rules="arcade"):
    """Return the standings, and whether each of the level's pots after the break was direct."""
    scripted_factory = make_noisy_factory(
        choose_scripted_move, SCRIPTED_AIM_ERRORS[level], SCRIPTED_POWER_ERROR
    )
    games = list(
        play_racks(scripted_factory, make_level_factory(level), rack_count, physics, rules)
    )
    direct_flags = [
        is_direct_pot(turn.shot)
        for game in games
        for turn in game.history
        if turn.player == 1 and turn.verdict.potted and not turn.before.is_break
    ]
    return make_standings(("scripted", level), games), direct_flags


def measure_pot_rate(game, move, rng):
    """Return the fraction of 200 executions of `move` that pot, with the master level's errors."""
    angle_errors, power_errors = rng.normal(0, (MASTER_AIM_ERROR, MASTER_POWER_ERROR), (200, 2)).T
    powers = np.minimum(move.power * (1 + power_errors), MAX_POWER)
    shots = pb.simulate_many(game.table, move.angle + angle_errors, powers, game.physics)
    return game.judge_many(shots).map(lambda verdict: verdict.potted > 0).mean()


def measure_hint_directness(position_count, physics):
    """Return whether each hint is a direct pot, in positions that have an easy direct pot."""
    rng = np.random.default_rng(SEED)
    direct_flags = []
    for finished_game in play_level_racks("club", "novice", position_count, physics):
        for turn in finished_game.history[1::3]:
            group = turn.before.groups[turn.player]
            game = pb.Game(physics=physics, table=turn.before.table, group=group)
            move = find_easiest_direct_pot(game)
            if move and measure_pot_rate(game, move, rng) >= MIN_EASY_POT_RATE:
                direct_flags.append(is_direct_pot(game.position.shot(hint(game).move)))
            if len(direct_flags) == position_count:
                return direct_flags
    return direct_flags
