"""A check of the coverage of tournaments' confidence intervals, for a test and a benchmark."""

from functools import partial

import numpy as np

import poolbook as pb


def choose_first_pot(power, game):
    """Return the move at `power` with the first angle that pots the most balls."""
    placement = game.legal_spot()
    table = game.table.with_ball(0, placement) if placement else game.table
    angles = np.arange(0, 360, 3)
    verdicts = game.judge_many(pb.simulate_many(table, angles, power))
    pot_counts = verdicts.map(lambda verdict: verdict.potted)
    return pb.Move(angles[pot_counts.argmax()], power, placement)


def assert_intervals_cover_win_rate(tournament_count, rack_count):
    """Assert that at least 90% of the 95% intervals contain the win rate over all tournaments."""
    players = (partial(choose_first_pot, 40), partial(choose_first_pot, 50))
    results = [
        pb.tournament(*players, rack_count, seed, progress=False)
        for seed in range(tournament_count)
    ]
    win_rate = sum(result.wins[0] for result in results) / (tournament_count * rack_count)
    intervals = [result.intervals[0] for result in results]
    covering_count = sum(low <= win_rate <= high for low, high in intervals)
    print(f"{covering_count} of {tournament_count} intervals contain the win rate, {win_rate:.1%}")
    assert 0.1 < win_rate < 0.9
    assert covering_count >= 0.9 * tournament_count
