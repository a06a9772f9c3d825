"""The four rules of a review: the attempted pot, "choice", agreement with hints, and names."""

import copy
import re
from itertools import islice
from pathlib import Path

import pytest

import poolbook as pb
from poolbook.physics import MODELS
from poolbook.players.aim_estimation import estimate_planning_aim_error
from poolbook.players.hint import format_odds, hint
from tests.support.advice_measurements import (
    assert_note_is_correct,
    find_displayed_move,
    generate_reviewed_hints,
    generate_reviewed_misses,
)
from tests.support.positions import LAST_BALL
from tests.support.short_racks import ONE_RED, make_played_game

MATCH_FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("match-*.json"))
STRAIGHT_POT = pb.Table({0: (1000, 325), 1: (1200, 525), 8: (300, 300), 9: (200, 500)})
NEAR_POT = pb.Table(
    {0: (538, 332), 1: (422, 577), 2: (633, 356), 8: (266, 439), 9: (136, 395), 10: (1366, 63)}
)
TWO_EQUAL_POTS = pb.Table(
    {0: (693, 355), 3: (693, 150), 4: (693, 560), 8: (300, 560), 9: (200, 500)}
)
# From an aim of 118.64, the easy pot of the 4 needs a change of 49 degrees, or a fluke.
CROWDED_TABLE = pb.Table(
    {0: (1113.9, 291.3), 1: (701.6, 242.6), 2: (979.3, 537.7), 4: (1296.7, 681.2)}
    | {6: (1347.8, 630.1), 8: (837, 154.2), 9: (761.2, 641.7), 10: (872.3, 590.2)}
    | {11: (848.1, 49.7), 12: (1346.9, 84.5), 13: (995, 663.7), 14: (722.6, 194.3)}
    | {15: (974, 234.5)}
)
MAX_ADVICE_LENGTH = 95  # characters


@pytest.mark.parametrize("rules", ["arcade", "pro"])
@pytest.mark.parametrize(("angle", "power", "kind"), [(47, 10, "aim"), (46.3, 5, "pace")])
def test_errors_in_aim_and_power_are_both_reported(rules, angle, power, kind):
    pot = 1, "top right"
    game = make_played_game(pb.Move(angle, power, call=pot), table=STRAIGHT_POT, rules=rules)
    [note] = pb.review(game).notes
    assert (note.kind, note.pot) == (kind, pot)
    assert "too far left and hit it too softly" in note.text
    assert game.at(0).play(find_displayed_move(game, note)).potted == 1


@pytest.mark.parametrize("physics", MODELS)
def test_missing_the_hinted_pot_is_a_mistake(physics):
    game = make_played_game(pb.Move(15, 25), table=NEAR_POT, physics=physics)
    assert hint(game.at(0), 0.6).odds > 0.8
    [note] = pb.review(game).notes
    assert (note.kind, note.pot) == ("aim", (2, "top right"))


def test_a_choice_is_the_hint_with_the_same_odds():
    game = make_played_game(pb.Move(200, 10), table=NEAR_POT)
    suggestion = hint(game.at(0), 0.6)
    [note] = pb.review(game).notes
    assert (note.kind, note.better) == ("choice", suggestion.move)
    assert format_odds(suggestion.odds) in note.text


def test_a_pot_that_only_a_fluke_makes_from_the_played_line_was_not_attempted():
    game = make_played_game(pb.Move(118.64, 27.5), table=CROWDED_TABLE)
    [note] = pb.review(game).notes
    assert (note.kind, note.pot) == ("choice", None)


def test_a_miss_5_degrees_from_the_hint_attempted_the_hinted_pot():
    table = pb.Table(
        {0: (1283.89, 678.54), 3: (60.49, 670.49), 5: (299.52, 608.66), 8: (931.46, 64.65)}
        | {1: (608.01, 460.41), 14: (583.85, 590.87)}
    )
    [note] = pb.review(make_played_game(pb.Move(176.28, 25.86), table=table)).notes
    assert (note.kind, note.pot) == ("aim", (3, "top left"))


def test_a_missed_difficult_pot_is_a_choice_if_another_was_much_easier():
    table = pb.Table({0: (409, 541), 1: (905, 61), 2: (556, 565), 8: (758, 79), 9: (1023, 490)})
    [note] = pb.review(make_played_game(pb.Move(316, 30), table=table)).notes
    assert (note.kind, note.pot) == ("choice", (1, "bottom right"))


def test_a_fluke_near_the_line_of_the_hinted_pot_is_not_a_choice():
    table = pb.Table({0: (401, 539), 1: (405, 454), 2: (723, 625), 8: (773, 606), 9: (1272, 501)})
    [note] = pb.review(make_played_game(pb.Move(248.8, 50), table=table)).notes
    assert note.kind == "good"


def test_a_combination_off_the_played_line_was_not_attempted_if_a_pot_was_much_easier():
    table = pb.Table(
        {0: (794.5, 392), 1: (990.1, 513.2), 2: (1257.4, 645.4), 3: (1234.5, 86.5)}
        | {4: (1336.9, 589.4), 8: (873.1, 189.2), 9: (1008.4, 619.5), 10: (1298.6, 129.2)}
    )
    [note] = pb.review(make_played_game(pb.Move(31.79, 32.3), table=table)).notes
    assert (note.kind, note.pot) == ("choice", None)


def test_a_pot_7_degrees_from_the_played_line_was_not_attempted_if_another_was_much_easier():
    table = pb.Table(
        {0: (1141.1, 242.6), 1: (966.3, 243.2), 2: (1310.8, 675), 3: (630.3, 267.8)}
        | {8: (840.4, 198.1), 9: (721.6, 302.1), 10: (604.8, 157.2), 11: (897.1, 48.7)}
    )
    [note] = pb.review(make_played_game(pb.Move(177.17, 33.2), table=table)).notes
    assert (note.kind, note.pot) == ("choice", None)


def test_a_bank_on_the_played_line_was_attempted_even_if_a_pot_was_much_easier():
    table = pb.Table(
        {0: (1029, 409.5), 1: (1021.4, 505.2), 2: (1298.3, 668.6), 8: (951.8, 207.7)}
        | {9: (1333, 97.9)}
    )
    move = pb.Move(84.33, 11.9, spin=(0, -0.29))
    [note] = pb.review(make_played_game(move, table=table, physics="cloth")).notes
    assert (note.kind, note.pot) == ("pace", (1, "bottom middle"))


def test_a_kick_near_the_played_line_is_found_although_its_best_angle_is_too_distant():
    table = pb.Table(
        {0: (1109.7, 564.8), 1: (1291.6, 679.6), 2: (488.9, 398.5), 8: (847.6, 160.3)}
        | {9: (763.9, 644.7), 10: (904.2, 610.8), 11: (882.6, 19.8), 12: (1329.5, 127.9)}
        | {13: (948.6, 628.5), 14: (784, 165.1), 15: (1299.1, 490.5)}
    )
    [note] = pb.review(make_played_game(pb.Move(47.77, 51), table=table)).notes
    assert (note.kind, note.pot) == ("aim", (1, "top right"))


def test_a_pot_with_a_foul_that_a_change_of_aim_avoids_keeps_its_power_and_spin():
    table = pb.Table(
        {0: (1131.8, 461.5), 7: (1135, 254.6), 8: (1173.9, 317.8), 11: (1081.4, 254.2)}
    )
    move = pb.Move(261.41, 21.1, spin=(0.37, -0.32))
    game = make_played_game(move, table=table, physics="cloth")
    [note] = pb.review(game).notes
    assert (note.kind, note.pot) == ("foul", (7, "bottom right"))
    assert (note.better.power, note.better.spin) == (move.power, move.spin)
    assert game.at(0).play(find_displayed_move(game, note)).potted == 1


def test_a_hint_for_another_aim_error_is_good():
    table = pb.Table({0: (1131, 435), 1: (704, 219), 2: (447, 84), 8: (154, 69), 9: (280, 539)})
    game = pb.Game(table=table, group="red")
    game.play(hint(game, 3).move)
    assert pb.review(game).notes[0].kind == "good"


def test_a_turn_whose_recorded_result_is_not_reproduced_gets_no_advice():
    game = make_played_game(pb.Move(270, 12))
    turn = copy.replace(game.history[0], move=pb.Move(277, 12))
    game.restore(game.record._replace(history=(turn,)))
    [note] = pb.review(game).notes
    assert (note.kind, note.text) == ("good", "Player 1 potted a red.")


def test_a_called_pot_is_not_a_choice_however_far_the_aim_is_from_it():
    call = 3, "bottom middle"
    game = make_played_game(pb.Move(300, 12, call=call), rules="pro")
    [note] = pb.review(game).notes
    assert (note.kind, note.pot) == ("aim", call)
    assert game.at(0).play(find_displayed_move(game, note)).potted == 1


@pytest.mark.parametrize("physics", MODELS)
@pytest.mark.parametrize(
    ("angle", "call"), [(300, (3, "bottom middle")), (120, (4, "top middle"))], ids=["3", "4"]
)
def test_a_called_pot_far_from_the_aim_is_not_compared_with_an_equal_one(angle, call, physics):
    move = pb.Move(angle, 20, call=call)
    game = make_played_game(move, table=TWO_EQUAL_POTS, rules="pro", physics=physics)
    [note] = pb.review(game).notes
    assert (note.kind, note.pot) == ("aim", call)
    assert (note.better.power, note.better.spin) == (move.power, move.spin)
    assert game.at(0).play(find_displayed_move(game, note)).potted == 1


@pytest.mark.parametrize("physics", MODELS)
def test_a_beginners_miss_names_the_intended_pot(physics):
    misses = list(islice(generate_reviewed_misses(physics, seed=1), 30))
    assert sum(miss.is_pot_named for miss in misses) >= 27
    assert not any(miss.is_false_choice for miss in misses)


@pytest.mark.parametrize("physics", MODELS)
def test_a_hint_is_short_and_is_good_when_played_exactly(physics):
    for _, suggestion, note in islice(generate_reviewed_hints(physics, seed=1), 25):
        assert note.kind == "good"
        assert len(suggestion.advice) <= MAX_ADVICE_LENGTH


def test_a_hinted_stroke_with_the_wrong_call_is_a_mistake():
    game = pb.Game("pro", table=ONE_RED, group="red")
    game.play(copy.replace(hint(game, 0.6).move, call=(3, "top left")))
    assert pb.review(game).notes[0].kind == "call"


@pytest.mark.parametrize("name", ["You", "Novice"])
@pytest.mark.parametrize(
    "move", [pb.Move(270, 12), pb.Move(277, 12), pb.Move(270, 5), pb.Move(90, 2)]
)
def test_a_sentence_names_its_player(name, move):
    game = pb.Game(table=ONE_RED, group="red")
    game.names = name, "Club"
    game.play(move)
    [note] = pb.review(game).notes
    assert name in note.text
    assert bool(re.search(r"\byour?\b", note.text, re.IGNORECASE)) == (name == "You")


def test_a_miscalled_8_lost_the_rack_and_needed_another_call():
    move = pb.Move(270, 12, call=(8, "top left"))
    game = make_played_game(move, table=LAST_BALL, rules="pro")
    [note] = pb.review(game).notes
    assert note.text == (
        "Foul: the 8 went down in a pocket that was not called, which lost the rack. "
        "Player 1 called the 8 in the top left, but potted it in the bottom middle. "
        "With that call, the same shot would have won."
    )
    assert note.better == copy.replace(move, call=(8, "bottom middle"))
    assert game.at(0).play(note.better).winner == 0


@pytest.mark.parametrize("path", MATCH_FIXTURES, ids=lambda path: path.name)
def test_reviews_and_hints_work_on_every_saved_match(path):
    game = pb.Game.load(path)
    for rack in {turn.before.rack for turn in game.history}:
        review = pb.review(game, rack)
        assert "Shots" in review._repr_html_()
        for note in review.notes:
            assert_note_is_correct(game, note)
    for shot_index in range(len(game.history) + 1):
        position = game.at(shot_index)
        if position.winner is None:
            name = position.names[position.player]
            aim_error = estimate_planning_aim_error(position, position.player, name)
            assert position.play(hint(position, aim_error).move).foul is None
