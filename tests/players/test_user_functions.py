"""Opponents, hints and reviews, on a user's physics and under a house rule."""

import pytest

import poolbook as pb
from poolbook.players.advisor import is_hinted_move
from poolbook.players.computer import LEVELS
from poolbook.players.hint import hint
from tests.support.layouts import assert_legal_position
from tests.support.user_functions import HEAVY_CUE_BALL, collide, limit_power, make_random_physics

TABLE = pb.Table({0: (693, 300), 3: (693, 100), 4: (1100, 560), 8: (900, 200), 9: (200, 500)})
PLAYER_NAMES = *LEVELS, "hint", "hint for a person"


def make_player(name):
    if name in LEVELS:
        return pb.Computer(name, seed=0)
    return lambda game: hint(game, None if name == "hint" else 0.6).move


def make_power_limit(max_power):
    def rule_on_power(game, shot, verdict):
        return pb.Ruling("Too hard.", foul=True) if shot.power > max_power else None

    return rule_on_power


@pytest.mark.parametrize("name", PLAYER_NAMES)
@pytest.mark.parametrize(("rules", "max_power"), [("arcade", 18), ("pro", 40)])
def test_a_player_keeps_to_a_limit_on_power_from_the_break_on(name, rules, max_power):
    game = pb.Game(rules, seed=0, house_rule=make_power_limit(max_power))
    player = make_player(name)
    while game.winner is None and len(game.history) < 6:
        game.play(player(game))
    assert [turn.move.power for turn in game.history if turn.ruling] == []
    assert game.history[0].outcome.first_contact is not None


@pytest.mark.parametrize("name", PLAYER_NAMES)
@pytest.mark.parametrize("changes", [{"foul": True}, {"winner": 1}])
def test_a_player_passes_over_the_easiest_pot_if_it_is_forbidden(name, changes):
    def forbid_the_three(game, shot, verdict):
        return pb.Ruling("Not the 3.", **changes) if shot.first_contact == 3 else None

    game = pb.Game(table=TABLE, group="red", house_rule=forbid_the_three)
    game.play(make_player(name)(game))
    assert game.history[0].ruling is None


@pytest.mark.parametrize("name", ["novice", "easy", "hint for a person"])
@pytest.mark.parametrize("table", [None, TABLE])
def test_a_player_still_moves_if_every_shot_is_a_foul(name, table):
    game = pb.Game(table=table, house_rule=make_power_limit(0))
    assert game.play(make_player(name)(game)).foul
    assert hint(game, 0.6).advice.startswith("No legal shot is in sight.")


def test_a_ruling_that_is_no_foul_does_not_change_the_choice():
    ruled_game = pb.Game(table=TABLE, group="red", house_rule=lambda *_: pb.Ruling("Noted."))
    for name in "club", "easy", "hint":
        expected = make_player(name)(pb.Game(table=TABLE, group="red"))
        assert make_player(name)(ruled_game) == expected


def test_a_review_quotes_the_house_rule_and_advises_a_shot_that_keeps_it():
    game = pb.Game(table=TABLE, group="red", house_rule=limit_power)
    game.shoot(270, 41)
    [note] = pb.review(game).mistakes
    assert note.kind == "foul"
    assert note.text.startswith("House rule: Too hard. Player 1 could have potted")
    assert note.cost > 0.5
    assert game.at(0).play(note.better).potted == 1


def test_a_review_gives_a_house_rule_the_history():
    def forbid_a_second_hard_shot(game, shot, verdict):
        return limit_power(game, shot, verdict) if game.history else None

    game = pb.Game(table=TABLE, group="red", house_rule=forbid_a_second_hard_shot)
    game.shoot(270, 12)
    game.shoot(hint(game.copy()).move.angle, 41)
    assert game.history[1].verdict.foul is pb.Foul.HOUSE_RULE
    assert pb.review(game).notes[1].kind != "good"


def test_a_review_says_that_a_ruling_lost_the_rack():
    def lose_by_power(game, shot, verdict):
        return pb.Ruling("Far too hard", winner=1) if shot.power > 40 else None

    game = pb.Game(table=TABLE, group="red", house_rule=lose_by_power)
    game.shoot(270, 41)
    [note] = pb.review(game).mistakes
    assert note.text.startswith("House rule: Far too hard. That lost the rack. Player 1 could")


@pytest.mark.parametrize("name", PLAYER_NAMES)
def test_a_player_aims_for_the_users_physics(name):
    def deflect_left(position_a, position_b, velocity_a, velocity_b):
        new_velocity_a, (x, y) = collide(position_a, position_b, velocity_a, velocity_b)
        is_full_hit = not velocity_b.any()
        return new_velocity_a, (x - 0.3 * y, y + 0.3 * x) if is_full_hit else (x, y)

    table = pb.Table({0: (693, 250), 3: (693, 150), 8: (1100, 600)})
    game = pb.Game(physics=pb.CustomPhysics(deflect_left), table=table, group="red")
    assert not game.copy().shoot(270, 12).potted
    player = make_player(name)
    if name in LEVELS:
        player = pb.Computer(name, seed=0, aim_error=0, power_error=0)
    verdict = game.play(player(game))
    assert verdict.foul is None
    assert verdict.potted or name in ("easy", "medium")


def test_a_rack_on_a_heavy_cue_ball_can_be_played_and_reviewed():
    game = pb.Game("pro", HEAVY_CUE_BALL, seed=0, house_rule=limit_power)
    player = pb.Computer("club", seed=0)
    for _ in range(5):
        game.play(player(game))
        assert_legal_position(game)
    game.play(hint(game, 0.6).move)
    review = pb.review(game)
    assert review.notes[-1].kind == "good"
    for note in review.mistakes:
        assert game.at(note.shot).play(note.better).foul is None


@pytest.mark.parametrize("name", ["hint", "master"])
def test_a_search_calls_a_users_function_few_enough_times_to_be_quick(name):
    call_count = 0

    def count_calls(*arguments):
        nonlocal call_count
        call_count += 1
        return collide(*arguments)

    make_player(name)(pb.Game(physics=pb.CustomPhysics(count_calls)))
    assert 1_000 < call_count < 12_000


def test_a_rack_on_random_physics_gets_hints_and_a_review():
    game = pb.Game("casual", make_random_physics())
    player = pb.Computer("novice", seed=0)
    while game.winner is None and len(game.history) < 14:
        assert hint(game, 1.3).advice
        game.play(player(game))
    review = pb.review(game)
    assert len(review.notes) == len(game.history)
    assert any(note.pot for note in review.notes)


def test_a_try_that_loses_anyway_does_not_stop_the_search():
    def alternate_shots(game, shot, verdict):
        return pb.Ruling("One shot each.", next_player=1 - game.player)

    table = pb.Table({0: (693, 560), 8: (693, 600), 3: (200, 100), 9: (1200, 100)})
    game = pb.Game(table=table, group="red", house_rule=alternate_shots)
    assert any(attempt.verdict.winner == 1 for attempt in pb.Computer("insane", 0).practice(game))


def test_a_hint_that_a_house_rule_softened_is_recognized_by_the_review():
    game = pb.Game(table=TABLE, group="red", house_rule=make_power_limit(5.5))
    move = hint(game, 0.6).move
    assert move.power <= 5.5
    assert is_hinted_move(game, move)


def test_a_stroke_at_full_power_is_known_to_be_no_hint_without_a_search(monkeypatch):
    monkeypatch.delattr("poolbook.players.advisor._select_move")
    assert not is_hinted_move(pb.Game(table=TABLE, group="red"), pb.Move(270, 65))
