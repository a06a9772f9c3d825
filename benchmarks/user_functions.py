"""`CustomPhysics` and house rules: agreement with the default engine, and speed."""

import copy
import statistics
import time
from functools import partial

import numpy as np

import poolbook as pb
from poolbook.players.hint import hint
from tests.support.advice_measurements import sample_positions
from tests.support.layouts import make_random_table
from tests.support.players import SEED
from tests.support.user_functions import collide, limit_power, reflect_velocity

from .timing import limit_threads, measure_cpu_time, measure_duration, print_result

PHYSICS = pb.CustomPhysics(collide)
RACK = pb.Table.rack()


def benchmark_agreement(shot_count=10_000):
    """Compare the lesson's `collide` with the engine. Half of the shots are breaks."""
    rng = np.random.default_rng(SEED)
    half_count = shot_count // 2
    tables = [make_random_table(rng, range(rng.integers(2, 17))) for _ in range(half_count)]
    batches = {
        "random shots": (tables, rng.uniform(0, 360, half_count), rng.uniform(1, 65, half_count)),
        "breaks": (RACK, rng.uniform(-4, 4, half_count), rng.uniform(30, 65, half_count)),
    }
    for name, arguments in batches.items():
        expected = pb.simulate_many(*arguments)
        actual = pb.simulate_many(*arguments, PHYSICS)
        contact_count = (actual.first_contact != expected.first_contact).sum()
        pot_count = (actual.pockets != expected.pockets).any(axis=1).sum()
        max_distance = np.nanmax(np.linalg.norm(actual.after - expected.after, axis=-1))
        print(
            f"of {half_count:,} {name}, {contact_count} differ in the first contact and "
            f"{pot_count} in the pots; a ball ends at most {max_distance:.1e} px away"
        )


def benchmark_shots():
    models = {
        "arcade": pb.Physics(),
        "collide": PHYSICS,
        "both functions": pb.CustomPhysics(collide, reflect_velocity),
    }
    for name, physics in models.items():
        print_result(
            f"a break, {name}", measure_duration(partial(pb.simulate, RACK, 0, 65, physics))
        )
    start_time = time.perf_counter()
    pb.simulate(RACK, 0, 65, pb.CustomPhysics(lambda *vectors: collide(*vectors)))
    print_result("the first break of a new function", time.perf_counter() - start_time)


def replace_settings(game, physics, house_rule):
    """Return a copy of `game` whose next shots have `physics`, under `house_rule`."""
    clone = game.copy()
    position = copy.replace(game.position, physics=physics)
    clone.restore(game.record._replace(position=position, house_rule=house_rule))
    return clone


def benchmark_players(label, physics, house_rule, position_count=60):
    positions = pb.Game(), *sample_positions(position_count - 1, "arcade")
    games = [replace_settings(game, physics, house_rule) for game in positions]
    players = {level: pb.Computer(level, SEED) for level in ("novice", "club", "insane", "master")}
    players |= {"a hint": hint, "a hint for 0.6°": partial(hint, aim_error=0.6)}
    for name, player in players.items():
        durations = [measure_cpu_time(player, game) for game in games]
        print_result(
            f"{label}: {name}", statistics.median(durations), f"worst {max(durations):.2f} s"
        )

    game = pb.Game(physics=physics, house_rule=house_rule)
    while game.winner is None:
        game.play(players["novice"](game))
    print_result(
        f"{label}: a review of {len(game.history)} shots", measure_cpu_time(pb.review, game)
    )


def main():
    benchmark_agreement()
    with limit_threads(1):
        benchmark_shots()
        benchmark_players("collide", PHYSICS, None)
        benchmark_players("a limit on power", pb.Physics(), limit_power)


if __name__ == "__main__":
    main()
