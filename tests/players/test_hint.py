"""Hints: the selected move, the advice text and the odds."""

import pytest

import poolbook as pb
from poolbook.physics import MODELS
from poolbook.players.hint import format_odds, format_stroke, hint
from poolbook.players.shot_analysis import is_direct_pot
from tests.support.advice_measurements import measure_odds_calibration
from tests.support.level_measurements import measure_hint_directness
from tests.support.positions import LAST_BALL


@pytest.mark.parametrize("physics", MODELS)
def test_a_hint_is_a_direct_pot_when_an_easy_one_exists(physics):
    assert sum(measure_hint_directness(10, physics)) >= 9


@pytest.mark.parametrize("physics", MODELS)
def test_a_hint_is_deterministic_rounded_and_described_correctly(physics):
    game = pb.Game("pro", physics, table=LAST_BALL, group="red", ball_in_hand=True)
    suggestion = hint(game)
    move = suggestion.move
    assert suggestion == hint(game)
    assert move.angle == round(move.angle, 2)
    assert move.power == round(move.power, 1)
    assert move.spin == tuple(round(offset, 2) for offset in move.spin)
    assert game.play(move).winner == 0
    _, pocket = move.call
    assert suggestion.advice.startswith(f"Pot the 8 in the {pocket} to win, ")
    assert suggestion.advice.endswith(". 99% chance.")


def test_a_hint_uses_draw_when_the_next_pot_requires_it():
    # The pot is straight, and a row of yellows blocks the 8 from that whole end of the table.
    yellows = {9 + index: (560, 692 - 60 * index) for index in range(7)}
    table = pb.Table({0: (330, 381), 1: (200, 511), 8: (1250, 120), **yellows})
    game = pb.Game(physics="cloth", table=table, group="red")
    suggestion = hint(game)
    assert suggestion.advice.startswith("Pot a red in the top left, ")
    assert " with draw." in suggestion.advice
    assert suggestion.move.spin[1] < 0
    game.play(suggestion.move)
    assert game.play(hint(game).move).winner == 0


def test_a_hint_is_a_safety_when_no_pot_is_possible():
    # With a friction of 0.25, no ball can reach a pocket.
    table = pb.Table({0: (400, 355), 1: (480, 355), 8: (900, 300), 9: (560, 355)})
    game = pb.Game(physics=pb.Physics(0.25), table=table, group="red")
    suggestion = hint(game)
    assert "Play safe: hit a red" in suggestion.advice
    assert game.play(suggestion.move).foul is None


def test_a_hint_names_the_type_of_an_indirect_pot():
    table = pb.Table({0: (1000, 400), 9: (1100, 500), 8: (1335, 660)})
    game = pb.Game(table=table, group="red")
    suggestion = hint(game)
    assert "A kick: pot the 8 in the top right" in suggestion.advice
    assert not is_direct_pot(game.position.shot(suggestion.move))


def test_a_hint_describes_only_the_pot_that_its_odds_measure():
    suggestion = hint(pb.Game(physics="cloth", table=pb.Table.random(16, 246), group="red"))
    assert "two" not in suggestion.advice
    assert format_odds(suggestion.odds) in suggestion.advice
    assert "A combination: pot a red in the bottom left" in suggestion.advice
    assert suggestion.move.spin[0] == 0


def test_a_stroke_without_spin_is_described_by_its_power():
    assert format_stroke(pb.Move(0, 20)) == "at medium pace"


@pytest.mark.parametrize("physics", MODELS)
def test_the_odds_match_the_actual_success_rate(physics):
    for sample_count, predicted, actual in measure_odds_calibration(5, physics, 1.3, 400):
        assert actual == pytest.approx(predicted, abs=0.03 + 1 / sample_count**0.5)


def test_hint_rejects_an_argument_that_is_not_a_game():
    with pytest.raises(TypeError, match="game must be"):
        hint(pb.Game().position)
