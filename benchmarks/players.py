"""The strength of each level. To run some parts: python -m benchmarks.players breaks hints"""

import argparse
import copy
import statistics
import time
from collections import defaultdict
from itertools import pairwise, product

import numpy as np

import poolbook as pb
from poolbook.physics import MODELS
from poolbook.players.computer import LEVELS, NOISY_LEVELS, TRIES
from poolbook.players.planner import plan_move
from poolbook.players.planner_config import CENTER_OFFSETS, MASTER_CONFIG
from poolbook.rules import PRESETS
from tests.support.level_measurements import (
    MASTER_AIM_ERROR,
    MASTER_POWER_ERROR,
    MASTER_SPIN_ERROR,
    make_standings,
    measure_hint_directness,
    play_against_scripted,
)
from tests.support.players import SEED, make_noisy_factory, play_level_racks, play_racks

from .timing import limit_threads

DEFAULT_RACK_COUNT = 200
MASTER_ERRORS = MASTER_AIM_ERROR, MASTER_POWER_ERROR, MASTER_SPIN_ERROR


def print_standings(standings):
    for player, name in enumerate(standings.names):
        low, high = standings.intervals[player]
        wins = f"{standings.wins[player]} of {standings.racks} ({low:.1%} to {high:.1%})"
        rates = (f"{label.lower()} {pair[player]:.1%}" for label, pair in standings.rates.items())
        print(f"  {name}: won {wins}; {', '.join(rates)}", flush=True)


def compare_levels(levels, rack_count, physics):
    print_standings(make_standings(levels, play_level_racks(*levels, rack_count, physics)))


def is_break_legal(level, rules, physics, seed):
    game = pb.Game(rules, physics, seed=seed)
    return game.play(pb.Computer(level, seed)(game)).foul is None


def benchmark_breaks(rack_count, physics):
    for level in LEVELS:
        break_count = rack_count // 10 if level == "master" else rack_count
        rates = []
        for rules in PRESETS:
            flags = [is_break_legal(level, rules, physics, seed) for seed in range(break_count)]
            rates.append(f"{rules} {np.mean(flags):.1%}")
        print(f"  {level}, legal of {break_count} breaks: {', '.join(rates)}", flush=True)


def benchmark_search_levels(rack_count, physics):
    for level in TRIES:
        compare_levels((level, level), rack_count, physics)


def benchmark_adjacent_levels(rack_count, physics):
    for levels in pairwise(LEVELS[:-1]):
        compare_levels(levels, rack_count, physics)


def benchmark_noisy_levels(rack_count, physics):
    for level in NOISY_LEVELS:
        standings, direct_flags = play_against_scripted(level, rack_count, physics)
        print_standings(standings)
        pots = f"{level}'s {len(direct_flags)} pots after the break"
        print(f"  {np.mean(direct_flags):.1%} of {pots} were direct")


def benchmark_hints(position_count, physics):
    direct_flags = measure_hint_directness(position_count, physics)
    positions = f"{len(direct_flags)} positions with a direct pot that succeeds 90% of the time"
    print(f"  direct in {sum(direct_flags)} of {positions}")


def make_master_factory(errors, config=MASTER_CONFIG, durations=None):
    """Return a player factory for the planner with `config`, and with `errors` added.

    Each move's CPU time is appended to `durations["breaks"]` or `durations["other moves"]`.
    """

    def make_player(rng):
        def plan_timed_move(game):
            start = time.process_time()
            move = plan_move(game, config, rng)
            if durations is not None:
                move_type = "breaks" if game.position.is_break else "other moves"
                durations[move_type].append(time.process_time() - start)
            return move

        return make_noisy_factory(plan_timed_move, *errors)(rng)

    return make_player


def time_master_racks(rack_count, physics, errors):
    durations = defaultdict(list)
    factory = make_master_factory(errors, durations=durations)
    with limit_threads(1):
        games = play_racks(factory, factory, rack_count, physics)
        print_standings(make_standings(("master", "master"), games))
    for move_type, seconds in durations.items():
        summary = f"median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s"
        print(f"  {len(seconds)} {move_type}, on one core: {summary}")


def benchmark_exact_master(rack_count, physics):
    time_master_racks(rack_count, physics, errors=(0, 0))


def benchmark_noisy_master(rack_count, physics):
    time_master_racks(rack_count, physics, MASTER_ERRORS)


def benchmark_master_vs_insane(rack_count, physics):
    standings = pb.tournament(
        "master",
        "insane",
        rack_count,
        SEED,
        aim_error=MASTER_AIM_ERROR,
        power_error=MASTER_POWER_ERROR,
        physics=physics,
        progress=False,
    )
    print_standings(standings)


def benchmark_spin(rack_count, physics):
    if not MODELS[physics].max_spin:
        return
    # Keeping the number of offsets makes `get_budget_scale` allot more powers and angles instead.
    offsets = CENTER_OFFSETS * len(MASTER_CONFIG.spin_offsets)
    with_spin = make_master_factory(MASTER_ERRORS)
    no_spin = make_master_factory(MASTER_ERRORS, copy.replace(MASTER_CONFIG, spin_offsets=offsets))
    games = play_racks(with_spin, no_spin, rack_count, physics)
    print_standings(make_standings(("master", "without spin"), games))


PARTS = {
    "breaks": benchmark_breaks,
    "search_levels": benchmark_search_levels,
    "adjacent_levels": benchmark_adjacent_levels,
    "noisy_levels": benchmark_noisy_levels,
    "hints": benchmark_hints,
    "exact_master": benchmark_exact_master,
    "noisy_master": benchmark_noisy_master,
    "master_vs_insane": benchmark_master_vs_insane,
    "spin": benchmark_spin,
}


def main(part_names=PARTS, rack_count=DEFAULT_RACK_COUNT, physics_names=MODELS):
    for part_name, physics in product(part_names, physics_names):
        print(f"{part_name.replace('_', ' ')}, {physics} physics", flush=True)
        PARTS[part_name](rack_count, physics)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.players")
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--racks", type=int, default=DEFAULT_RACK_COUNT)
    parser.add_argument("--physics", nargs="+", choices=MODELS, default=MODELS)
    arguments = parser.parse_args()
    main(arguments.parts, arguments.racks, arguments.physics)
