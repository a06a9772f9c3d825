"""The duration of a 30-entry league, interval coverage, and the memory of a long tournament."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import poolbook as pb
from tests.support.interval_coverage import assert_intervals_cover_win_rate

from .calls import measure_peak_memory
from .timing import print_result


def make_student_player(angle_count, power):
    """Return a player like the search lesson's, which aims at the middle of a range of pots."""

    def choose_move(game):
        placement = game.legal_spot()
        if placement:
            game.place(*placement)
        angles = np.linspace(0, 360, angle_count, endpoint=False)
        shots = pb.simulate_many(game.table, angles, power, game.physics)
        scores = game.judge_many(shots).map(lambda verdict: verdict.potted - bool(verdict.foul))
        smoothed_scores = scores + np.roll(scores, 1) + np.roll(scores, -1)
        return pb.Move(angles[smoothed_scores.argmax()], power, placement)

    return choose_move


def loop_forever(game):
    while True:
        pass


def benchmark_league(student_count):
    entries = {
        f"entry {index}": make_student_player(360 * (1 + index % 10), 12 + 2 * index)
        for index in range(student_count)
    }
    entries |= {"loops": loop_forever, "crashes": lambda game: 1 / 0, "forgets": lambda game: None}
    start_time = time.perf_counter()
    result = pb.league(entries, racks=2, progress=False)
    print_result(
        f"league of {len(entries)}, three broken, 2 racks a pairing",
        time.perf_counter() - start_time,
        f"{len(result.played)} racks, {len(result.forfeits)} forfeits",
    )


def start_long_tournament():
    """Start 200,000 racks on an executor. The first player's invalid move ends the tournament."""
    with ThreadPoolExecutor(1) as executor, contextlib.suppress(pb.InvalidInputError):
        pb.tournament(lambda game: None, "easy", 200_000, executor=executor, progress=False)


def main():
    benchmark_league(student_count=27)
    assert_intervals_cover_win_rate(tournament_count=200, rack_count=40)
    peak_memory = measure_peak_memory(start_long_tournament)
    print(f"starting a tournament of 200,000 racks on an executor takes {peak_memory}")
