"""The search of the easy, medium, hard and insane levels."""

import math
from itertools import product

import numpy as np
import pytest

import poolbook as pb
from poolbook.players.search import compute_score
from poolbook.table import get_placement_error
from tests.support.positions import LAST_BALL

BREAK_SPOT = (356, 355.5)


@pytest.mark.thorough
def test_pot_rates_increase_with_the_level_and_meet_their_minimums():
    min_rates = {"easy": 0.40, "medium": 0.50, "hard": 0.67, "insane": 0.90}
    rates = [
        np.mean(pb.tournament(level, level, 40, progress=False).pot_rates) for level in min_rates
    ]
    assert rates == sorted(rates)
    assert all(rate >= min_rate for rate, min_rate in zip(rates, min_rates.values(), strict=True))


def get_best_try(tries):
    return max(tries, key=lambda attempt: attempt.score)


@pytest.mark.parametrize(
    ("level", "try_count"), [("easy", 30), ("medium", 50), ("hard", 100), ("insane", 700)]
)
def test_a_level_plays_the_best_of_a_fixed_number_of_tries(level, try_count):
    tries = pb.Computer(level, 5).practice(pb.Game())
    best = get_best_try(tries)
    assert len(tries) == try_count
    assert pb.Computer(level, 5)(pb.Game()) == pb.Move(best.angle, best.power)
    for index, attempt in enumerate(tries):
        assert 1 <= attempt.power <= 65
        is_restart = index % 10 == 0
        if not is_restart:
            assert abs(attempt.power - get_best_try(tries[:index]).power) <= 15


def test_compute_score_gives_the_documented_points():
    full_game = pb.Game("casual", table=pb.Table.rack(), group="red")
    last_ball_game = pb.Game(table=LAST_BALL, group="red")
    final_table = pb.Table({0: (100, 100), 1: (680, 100)})  # 580 px apart, which scores 0.1
    assert compute_score(full_game.judge(1), final_table) == 5000.1
    assert compute_score(full_game.judge(1, [1, 2, 9]), final_table) == 9000.1
    assert compute_score(full_game.judge(9), final_table) == -2999.9
    assert compute_score(last_ball_game.judge(8, [8]), final_table) == 57000.1
    assert compute_score(last_ball_game.judge(8, [0]), final_table) == -52999.9


@pytest.mark.parametrize("seed", range(20))
def test_ball_in_hand_is_placed_at_the_legal_point_nearest_the_break_spot(seed):
    rng = np.random.default_rng(seed)
    balls = {8: (900, 300), 1: (356 + seed, 355.5)}
    for ball in range(9, 16):
        center = tuple(rng.normal(BREAK_SPOT, 40))
        if not get_placement_error(center, balls):
            balls[ball] = center
    placement = pb.Computer("easy")(pb.Game(table=pb.Table(balls), ball_in_hand=True)).place
    grid = product(range(286, 427, 2), repeat=2)
    min_distance = min(
        math.dist(point, BREAK_SPOT) for point in grid if not get_placement_error(point, balls)
    )
    assert not get_placement_error(placement, balls)
    assert math.dist(placement, BREAK_SPOT) <= min_distance + 1e-6
