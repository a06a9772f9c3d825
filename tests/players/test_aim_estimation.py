"""The estimate of a player's aim error, and the shots that it depends on."""

from statistics import NormalDist

import pytest

import poolbook as pb
from poolbook.players.aim_estimation import (
    MAX_SHOT_COUNT,
    MIN_SAMPLE_COUNT,
    AimHistory,
    estimate_aim_error,
)
from tests.support.advice_measurements import measure_estimated_aim_error
from tests.support.short_racks import ONE_RED, make_played_game

LONG_POT = ONE_RED.with_ball(0, (693, 600))
POT_ANGLE = 270  # degrees; the straight pot of LONG_POT


def make_pot_angles(aim_error, count):
    """Return `count` evenly spaced quantiles of the aim at the pot, with `aim_error` degrees."""
    distribution = NormalDist(POT_ANGLE, aim_error)
    return [distribution.inv_cdf((index + 0.5) / count) for index in range(count)]


def make_match(angles):
    """Return a game in which player 0 played each of `angles` from the same position."""
    games = [make_played_game(pb.Move(angle, 12), table=LONG_POT) for angle in angles]
    match = games[-1]
    match.restore(match.record._replace(history=tuple(game.history[0] for game in games)))
    return match


def estimate_from_angles(angles):
    return estimate_aim_error(make_match(angles), 0, "Player 1")


@pytest.mark.parametrize("aim_error", [0.6, 1.3, 2.5])
@pytest.mark.parametrize("safety_count", [0, 50])
def test_the_estimate_is_the_standard_deviation_of_the_attempted_pots(aim_error, safety_count):
    angles = make_pot_angles(aim_error, 100) + [POT_ANGLE + 20] * safety_count
    assert estimate_from_angles(angles) == pytest.approx(aim_error, rel=0.12)


def test_an_estimate_needs_enough_attempted_pots():
    safety_angles = [POT_ANGLE + 20] * 20
    assert estimate_from_angles(make_pot_angles(1, MIN_SAMPLE_COUNT - 1) + safety_angles) is None
    assert estimate_from_angles(make_pot_angles(1, MIN_SAMPLE_COUNT)) is not None


@pytest.mark.parametrize("shot_index", [100, 250, 100 + MAX_SHOT_COUNT])
def test_a_review_uses_the_same_recent_shots_as_a_hint(shot_index):
    angles = make_pot_angles(2, 100) + make_pot_angles(0.5, MAX_SHOT_COUNT)
    history = AimHistory(make_match(angles), 0, "Player 1", range(50, len(angles)))
    expected_error = estimate_from_angles(angles[:shot_index][-MAX_SHOT_COUNT:])
    assert history.estimate_error(shot_index) == pytest.approx(expected_error)


def test_a_note_does_not_depend_on_later_shots():
    game = make_match([POT_ANGLE + 3, *make_pot_angles(2.5, MIN_SAMPLE_COUNT)])
    review = pb.review(game)
    assert review.aim_errors[0] > 1.5
    assert review.notes[0].cost > 0
    assert review.notes[0] == pb.review(game.at(1)).notes[0]


@pytest.mark.thorough
@pytest.mark.parametrize(("physics", "aim_error"), [("arcade", 0.6), ("cloth", 1.3)])
def test_the_estimated_aim_error_of_a_scripted_player_is_near_the_true_one(physics, aim_error):
    assert measure_estimated_aim_error(aim_error, physics) == pytest.approx(aim_error, rel=0.15)
