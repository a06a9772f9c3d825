"""Reviews: their notes and their HTML report."""

import pytest

import poolbook as pb
from poolbook.physics import MODELS
from poolbook.players.review_report import KEY_ENTRIES, compute_lead
from tests.support.advice_measurements import (
    assert_note_is_correct,
    measure_mistake_detection,
    measure_review_advice,
)
from tests.support.players import choose_scripted_move, make_noisy_factory, play_racks
from tests.support.positions import LAST_BALL
from tests.support.short_racks import ONE_RED, make_played_game


@pytest.mark.parametrize("physics", MODELS)
def test_a_miss_pots_with_the_advice_applied_and_every_better_move_is_legal(physics):
    assert all(measure_review_advice(25, physics, seed=1))


@pytest.mark.thorough
@pytest.mark.parametrize("physics", MODELS)
def test_injected_mistakes_are_detected_with_few_false_positives(physics):
    detections, unmodified_kinds = measure_mistake_detection(6, physics)
    assert sum(injected == reported for injected, reported in detections) >= 5
    assert unmodified_kinds.count("good") >= 0.95 * len(unmodified_kinds)


@pytest.mark.parametrize(
    ("move", "kind", "expected_prefix"),
    [
        (pb.Move(277, 12), "aim", "Player 1 went for a red in the bottom middle, but aimed"),
        (pb.Move(270, 5), "pace", "Player 1 went for a red in the bottom middle, but hit it too s"),
        (pb.Move(90, 2), "choice", "Foul: the cue ball hit nothing. Player 1 could have gone"),
    ],
)
def test_a_mistake_is_classified_and_its_better_move_pots(move, kind, expected_prefix):
    game = make_played_game(move)
    [note] = pb.review(game).worst()
    assert (note.shot, note.kind) == (0, kind)
    assert note.text.startswith(expected_prefix)
    assert game.at(0).play(note.better).potted == 1


def test_a_pot_with_a_difficult_next_shot_is_a_position_mistake():
    factory = make_noisy_factory(
        choose_scripted_move, 0.3, 0.05
    )  # the scripted player ignores the next shot
    position_mistakes = [
        (game, note)
        for game in play_racks(factory, factory, 2, "cloth")
        for note in pb.review(game).notes
        if note.kind == "position"
    ]
    assert position_mistakes
    for game, note in position_mistakes:
        assert_note_is_correct(game, note)


def test_a_foul_with_no_possible_pot_gets_a_legal_safety():
    table = pb.Table({0: (400, 355), 1: (480, 355), 8: (900, 300), 9: (560, 355)})
    game = make_played_game(pb.Move(180, 1), table=table, physics=pb.Physics(0.25))
    [note] = pb.review(game).notes
    assert note.text.startswith("Foul: the cue ball hit nothing. Player 1 could have played safe")
    assert note.kind == "foul"
    assert game.at(0).play(note.better).foul is None


@pytest.fixture
def two_rack_game():
    """A game with one shot in each of racks 0 and 1, and none in the current rack 2."""
    game = pb.Game()
    for _ in range(2):
        game.shoot(90, 1)
        game.new_rack()
    return game


def test_a_review_covers_one_rack_and_defaults_to_the_last_with_shots(two_rack_game):
    review = pb.review(two_rack_game)
    assert (review.notes[0].shot, review.notes[0].kind) == (1, "good")
    assert review.aim_errors == (None, None)
    assert pb.review(two_rack_game, 0).notes[0].shot == 0


def test_review_rejects_a_game_or_rack_without_shots(two_rack_game):
    with pytest.raises(ValueError, match="no shot has been played"):
        pb.review(pb.Game())
    with pytest.raises(ValueError, match=r"rack 2 has no shots.*\[0, 1\]"):
        pb.review(two_rack_game, 2)


def test_review_rejects_an_argument_that_is_not_a_game(two_rack_game):
    with pytest.raises(TypeError, match="game must be"):
        pb.review(two_rack_game.table)


def test_the_report_escapes_names_and_draws_each_mistake_with_its_better_move():
    game = pb.Game(table=ONE_RED, group="red")
    game.names = "<b>$a$", "李"
    game.shoot(277, 12)
    html = pb.review(game)._repr_html_()
    assert "<b>$a$" not in html
    assert "&lt;b&gt;$a$" in html
    assert html.count("<img") == 3 + len(KEY_ENTRIES)
    assert "where it stops" in html


def test_a_called_8_that_wins_is_good():
    game = pb.Game("pro", table=LAST_BALL)
    game.shoot(270, 12, call=(8, "bottom middle"))
    assert pb.review(game).notes[0].kind == "good"


def test_a_pot_with_the_wrong_call_is_reported():
    [note] = pb.review(make_played_game(pb.Move(270, 12, call=(3, "top left")), rules="pro")).notes
    assert (note.kind, note.better.call) == ("call", (3, "bottom middle"))
    assert note.text.startswith(
        "Player 1 called the 3 in the top left, but potted it in the bottom"
    )


def test_the_better_move_for_a_called_miss_keeps_the_call():
    call = 3, "bottom middle"
    [note] = pb.review(make_played_game(pb.Move(277, 12, call=call), rules="pro")).notes
    assert (note.kind, note.better.call) == ("aim", call)


def test_a_pot_with_a_scratch_is_a_foul_and_not_a_miss():
    table = ONE_RED.with_ball(0, (693, 400)).with_ball(3, (693, 200))
    [note] = pb.review(
        make_played_game(pb.Move(270, 15, spin=(0, 0.3)), table=table, physics="cloth")
    ).notes
    assert note.kind == "foul"
    assert note.text.startswith("Foul: the cue ball went down")


def test_a_note_has_no_better_move_when_no_shot_is_legal():
    [note] = pb.review(make_played_game(pb.Move(90, 1), physics=pb.Physics(0.999))).notes
    assert note.better is None
    assert "no legal shot" in note.text


def test_the_lead_includes_half_a_ball_for_the_turn():
    game = make_played_game(pb.Move(277, 12))
    assert compute_lead(game.at(0).position) == 0.5
    assert compute_lead(game.position) == -0.5


def test_the_lead_is_the_difference_in_remaining_balls():
    table = ONE_RED.with_ball(10, (99, 99)).with_ball(11, (199, 99))
    assert compute_lead(pb.Game(table=table, group="red").position) == 2.5
