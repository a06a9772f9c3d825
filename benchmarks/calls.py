"""The duration of every public call, on small and large inputs."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import poolbook as pb
from poolbook.physics import MODELS

from .timing import limit_threads, measure_duration, print_result


def measure_in_new_process(statement, **environment):
    """Return the seconds that `statement` takes in a new Python process."""
    code = (
        f"import time; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment)
    return float(output)


def measure_peak_memory(function):
    """Return the peak memory that a call of `function` allocates, formatted in MB."""
    tracemalloc.start()
    function()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak_bytes / 1e6:.3g} MB"


def format_file_size(path):
    return f"file {path.stat().st_size / 1e6:.3g} MB"


def play_match(shot_count):
    """Return a game in which the easy level has played `shot_count` shots."""
    game = pb.Game()
    player = pb.Computer("easy", 0)
    for _ in range(shot_count):
        if game.winner is not None:
            game.new_rack()
        game.play(player(game))
    return game


def make_mid_rack_games():
    """Return up to 60 games that start from positions with 7 to 9 balls."""
    positions = [turn.before for turn in play_match(600).history]
    mid_rack_positions = [position for position in positions if 7 <= len(position.table) <= 9]
    return [
        pb.Game(
            table=position.table,
            group=position.groups[position.player],
            ball_in_hand=position.ball_in_hand,
        )
        for position in mid_rack_positions[:60]
    ]


def benchmark_startup():
    durations = [measure_in_new_process("import poolbook") for _ in range(5)]
    print_result("import poolbook", statistics.median(durations))
    for physics in MODELS:
        code = f"import poolbook as pb; pb.simulate(pb.Table.rack(), 0, 65, {physics!r}).positions"
        durations = [measure_in_new_process(code) for _ in range(5)]
        print_result(f"… and a first shot, {physics}", statistics.median(durations))
        with tempfile.TemporaryDirectory() as empty_directory:
            duration = measure_in_new_process(code, NUMBA_CACHE_DIR=empty_directory)
        print_result("… compiling the engine first", duration)


def benchmark_model_independent_calls(game):
    rack = pb.Table.rack()
    centers = dict(rack)
    calls = {
        "Table, 16 balls": lambda: pb.Table(centers),
        "Table, 16 balls, from an array": lambda: pb.Table(rack.array),
        "Table.random, 8 balls": pb.Table.random,
        "Game": pb.Game,
        "Game.judge": lambda: game.judge(8, [8]),
        "play and close, kernel side": lambda: pb.play().close(),
    }
    for name, call in calls.items():
        print_result(name, measure_duration(call))


def benchmark_model_dependent_calls(game):
    physics = game.physics
    simulate_break = partial(pb.simulate, pb.Table.rack(), 0.3, 65, physics)
    shots = pb.simulate_many(game.table, np.arange(360), 40, physics)

    def read_break_attribute(name):
        return getattr(simulate_break(), name)

    def shoot_and_undo():
        game.shoot(10, 40)
        game.undo()

    def render_shot_map(mapped_game):
        return pb.shot_map(mapped_game)._repr_png_()

    calls = {
        "roll": lambda: pb.roll(65, physics),
        "power_for": lambda: pb.power_for(1386, physics),
        **{
            f"simulate, break, reading .{name}": partial(read_break_attribute, name)
            for name in ("after", "events", "positions", "velocities", "spins")
        },
        "simulate, break, as an SVG": lambda: simulate_break()._repr_svg_(),
        "simulate, break, .plot() drawn as a PNG": lambda: simulate_break().plot()._repr_png_(),
        "shots[i]": lambda: shots[100],
        "Game.shoot and undo": shoot_and_undo,
        "shot_map, break, drawn as a PNG": lambda: render_shot_map(pb.Game(physics=physics)),
        "shot_map, 8 balls, drawn as a PNG": lambda: render_shot_map(game),
    }
    for name, call in calls.items():
        print_result(name, measure_duration(call))


def benchmark_exports(physics):
    rack = pb.Table.rack()

    def export_break(method, path):
        method(pb.simulate(rack, 0.3, 65, physics), path)

    def animate_break():
        return pb.simulate(rack, 0.3, 65, physics)._repr_html_()

    html_size = f"{len(animate_break()) / 1e3:.3g} kB"
    print_result("simulate, break, as an animation", measure_duration(animate_break), html_size)
    with tempfile.TemporaryDirectory() as directory:
        for suffix in (".csv", ".svg", ".png", ".gif"):
            path = Path(directory, f"break{suffix}")
            method = pb.Shot.to_csv if suffix == ".csv" else pb.Shot.save
            duration = measure_duration(partial(export_break, method, path))
            print_result(f"{method.__name__}({path.name!r})", duration, format_file_size(path))


def benchmark_multi_table_batches(physics):
    rng = np.random.default_rng(6)
    distinct_tables = np.array([pb.Table.random(8, rng).array for _ in range(10)])
    for row_count in (1, 10_000):
        shot_count = 10 * row_count
        angles = rng.uniform(0, 360, (row_count, 10))
        powers = rng.uniform(1, 65, (row_count, 10))
        tables = np.tile(distinct_tables, (row_count, 1, 1, 1))
        simulate_batch = partial(pb.simulate_many, tables, angles, powers, physics)
        writable_duration = measure_duration(simulate_batch) / shot_count
        tables.flags.writeable = False  # like `Shots.after`, so that simulate_many does not copy it
        read_only_duration = measure_duration(simulate_batch) / shot_count
        print_result(
            f"simulate_many, {shot_count:,} tables of 8 balls, per shot",
            read_only_duration,
            f"{writable_duration * 1e6:.3g} µs if they are writable",
        )


def benchmark_single_table_batches(game):
    rng = np.random.default_rng(5)
    for shot_count in (10, 10_000, 100_000, 1_000_000):
        angles = rng.uniform(0, 360, shot_count)
        powers = rng.uniform(1, 65, shot_count)
        simulate_batch = partial(pb.simulate_many, game.table, angles, powers, game.physics)
        one_core_duration = measure_duration(simulate_batch)
        print_result(
            f"simulate_many, 8 balls, {shot_count:,} shots, per shot",
            one_core_duration / shot_count,
            measure_peak_memory(simulate_batch),
        )
        judge_batch = partial(game.judge_many, simulate_batch())
        print_result(
            "  judge_many, per shot",
            measure_duration(judge_batch) / shot_count,
            measure_peak_memory(judge_batch),
        )
    with limit_threads(2):
        two_core_duration = measure_duration(simulate_batch)  # the largest batch
    print_result(
        "  simulate_many on two cores, per shot",
        two_core_duration / shot_count,
        f"{one_core_duration / two_core_duration:.2f} ×",
    )


def benchmark_computer_moves(games):
    for level in ("easy", "medium", "hard", "insane", "master"):
        player = pb.Computer(level, 0)
        durations = []
        for game in games:
            start_time = time.perf_counter()
            player(game)
            durations.append(time.perf_counter() - start_time)
        note = f"worst {max(durations) * 1e3:.3g} ms"
        print_result(f"{level} move, mid-rack", statistics.median(durations), note)


def benchmark_tournaments():
    for rack_count in (10, 100):
        run_tournament = partial(pb.tournament, "easy", "medium", rack_count, progress=False)
        print_result(
            f"tournament, easy v medium, {rack_count} racks",
            measure_duration(run_tournament),
            measure_peak_memory(run_tournament),
        )


def benchmark_match_files():
    def modify_and_save(game, path):
        game.new_rack()
        game.save(path)

    with tempfile.TemporaryDirectory() as directory:
        for shot_count in (100, 1000, 10_000):
            game = play_match(shot_count)
            path = Path(directory, f"{shot_count}.json")
            game.save(path)
            file_size = format_file_size(path)
            duration = measure_duration(partial(modify_and_save, game, path))
            print_result(f"Game.save again, {shot_count:,} shots", duration, file_size)
            load_game = partial(pb.Game.load, path)
            print_result(
                f"Game.load, {shot_count:,} shots",
                measure_duration(load_game),
                measure_peak_memory(load_game),
            )


def main():
    benchmark_startup()
    games = make_mid_rack_games()
    base_game = next(game for game in games if len(game.table) == 8 and not game.ball_in_hand)
    with limit_threads(1):
        benchmark_model_independent_calls(base_game)
        benchmark_computer_moves(games)
        benchmark_tournaments()
        for physics in MODELS:
            print(f"\n### {physics}")
            game = pb.Game(physics=physics, table=base_game.table, group=base_game.groups[0])
            benchmark_model_dependent_calls(game)
            benchmark_exports(physics)
            benchmark_single_table_batches(game)
            benchmark_multi_table_batches(physics)
    print()
    benchmark_match_files()
