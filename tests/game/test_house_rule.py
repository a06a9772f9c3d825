"""House rules: what a `Ruling` changes, what the referee derives, and what is refused."""

import copy
import pickle

import numpy as np
import pytest

import poolbook as pb
from poolbook import Foul
from poolbook.game.python_code import format_game_code
from poolbook.rendering.captions import format_verdict
from tests.support.layouts import assert_legal_position, choose_random_move, make_random_rules
from tests.support.positions import LAST_BALL, get_game_state
from tests.support.user_functions import limit_power

TABLE = pb.Table({0: (693, 300), 3: (693, 100), 4: (1200, 500), 8: (900, 500), 9: (200, 500)})
EIGHT_IN_LINE = pb.Table({0: (693, 300), 8: (693, 100), 4: (1200, 500), 9: (200, 500)})
# Strokes on those tables.
POT, MISS, NO_CONTACT, SCRATCH = (270, 20), (270, 4), (0, 1), (90, 20)


def play_ruling(stroke, table=TABLE, rules="arcade", **changes):
    """Return a game in which the one shot got a ruling with `changes`."""
    group = "red" if table else None
    ruling = pb.Ruling("Because.", **changes)
    game = pb.Game(rules, table=table, group=group, house_rule=lambda *_: ruling)
    verdict = game.shoot(*stroke)
    assert verdict is game.history[-1].verdict
    assert (verdict.reason, game.history[-1].ruling) == ("Because.", ruling)
    assert_legal_position(game)
    return game


@pytest.mark.parametrize(
    ("stroke", "table", "changes", "expected", "effect"),
    [
        (POT, TABLE, {}, {"next_player": 0, "potted": 1}, "the turn goes on"),
        (POT, TABLE, {"next_player": 1}, {"next_player": 1, "potted": 1}, "the turn passes"),
        (MISS, TABLE, {"next_player": 0}, {"next_player": 0}, "the turn goes on"),
        (NO_CONTACT, TABLE, {"foul": False}, {"next_player": 1}, "the turn passes"),
        (
            *(POT, TABLE, {"foul": True}),
            {"foul": Foul.HOUSE_RULE, "next_player": 1, "ball_in_hand": True},
            "Player 2 has ball in hand",
        ),
        (
            *(NO_CONTACT, TABLE, {"foul": True}),
            {"foul": Foul.NO_CONTACT, "next_player": 1, "ball_in_hand": True},
            "Player 2 has ball in hand",
        ),
        (
            *(SCRATCH, TABLE, {"foul": False, "next_player": 0}),
            {"next_player": 0, "ball_in_hand": True},
            "Player 1 has ball in hand",
        ),
        (
            *(SCRATCH, LAST_BALL, {"foul": False}),
            {"next_player": 1, "ball_in_hand": True},
            "Player 2 has ball in hand",
        ),
        (
            *(SCRATCH, LAST_BALL, {"next_player": 1}),
            {"foul": Foul.SCRATCH, "next_player": 1, "ball_in_hand": True},
            "Player 2 has ball in hand",
        ),
        (
            POT,
            LAST_BALL,
            {"foul": True},
            {"foul": Foul.HOUSE_RULE, "winner": 1},
            "the rack is lost",
        ),
        (POT, LAST_BALL, {"winner": 1}, {"winner": 1}, "the rack is lost"),
        (POT, EIGHT_IN_LINE, {"winner": 0}, {"winner": 0, "potted": 1}, "the rack is won"),
        (POT, EIGHT_IN_LINE, {"foul": False}, {"winner": 0, "potted": 1}, "the rack is won"),
        (SCRATCH, TABLE, {"winner": 1}, {"foul": Foul.SCRATCH, "winner": 1}, "the rack is lost"),
        (MISS, TABLE, {"winner": 0}, {"winner": 0}, "the rack is won"),
    ],
)
def test_the_referee_derives_the_rest_of_the_verdict(stroke, table, changes, expected, effect):
    game = play_ruling(stroke, table, **changes)
    [turn] = game.history
    assert turn.verdict == pb.Verdict(
        **{"group": "red", "next_player": None, "reason": "Because."} | expected
    )
    assert format_verdict(turn) == f"Player 1 — House rule: Because. So {effect}."
    assert game.score == (turn.verdict.winner == 0, turn.verdict.winner == 1)


def test_a_foul_on_the_break_gives_ball_in_hand_in_the_kitchen():
    game = play_ruling((0, 65), None, "standard", foul=True)
    assert (game.player, game.kitchen) == (1, True)


@pytest.mark.parametrize(
    ("changes", "is_break", "player"),
    [({}, True, 1), ({"next_player": 0}, True, 0), ({"foul": False}, False, 1)],
)
def test_a_weak_break_is_racked_again_unless_it_is_forgiven(changes, is_break, player):
    game = play_ruling((0, 15), None, "pro" if is_break else "standard", **changes)
    assert (game.position.is_break, game.player) == (is_break, player)
    assert game.kitchen == is_break


def test_a_foul_assigns_no_group_where_only_a_legal_pot_does():
    game = pb.Game("standard", table=TABLE, house_rule=lambda *_: pb.Ruling("No.", foul=True))
    assert game.shoot(*POT).group is None


def test_a_ruling_that_ends_the_rack_keeps_the_group_that_the_shot_assigned():
    game = pb.Game(table=TABLE, house_rule=lambda *_: pb.Ruling("Won.", winner=0))
    assert game.shoot(*POT).group == "red"


def test_a_forgiven_weak_break_leaves_the_balls_of_a_shuffled_rack_where_they_stopped():
    game = play_ruling((0, 15), None, "pro", foul=False)
    assert game.at(0).judge_many(pb.simulate_many(game.at(0).table, [0], 15))[0].rerack
    assert game.table == game.history[0].after
    assert not game.ball_in_hand


@pytest.mark.parametrize(("pocket", "potted_count"), [("bottom middle", 1), ("top left", 0)])
def test_a_ruling_counts_a_pot_only_if_it_was_called(pocket, potted_count):
    game = pb.Game("pro", table=TABLE, group="red", house_rule=lambda *_: pb.Ruling("Noted."))
    assert game.shoot(*POT, call=(3, pocket)).potted == potted_count


def test_the_rule_gets_a_copy_of_the_game_before_the_shot():
    calls = []

    def record_call(game, shot, verdict):
        calls.append((game.table, len(game.history), shot, verdict))
        game.shoot(0, 1)  # neither changes the real game nor calls this rule

    game = pb.Game(table=TABLE, group="red", ball_in_hand=True, house_rule=record_call)
    verdict = game.play(pb.Move(*POT, place=TABLE[0]))
    assert calls == [(TABLE, 0, pb.simulate(TABLE, *POT), verdict)]
    assert [turn.ruling for turn in game.history] == [None]


def test_judge_and_judge_many_give_the_referees_own_verdicts():
    game = pb.Game(table=TABLE, group="red", house_rule=lambda *_: 1 / 0)
    assert game.judge(3, [3]).potted == 1
    assert game.judge_many(pb.simulate_many(TABLE, [270], 20))[0].potted == 1


def test_the_rule_survives_copies_undo_and_new_racks():
    game = pb.Game(house_rule=limit_power)
    game.shoot(0, 30)
    games = [game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game))]
    games += [game.at(0), game.as_if_called(), game.copy(), game.copy(), game.copy()]
    games[-3].undo()
    games[-2].new_rack("cloth")
    games[-1].rules = "casual"
    for clone in games:
        assert clone.house_rule is limit_power
        assert clone.play(pb.Move(0, 41, clone.legal_spot())).reason == "Too hard."
    assert format_game_code(game).endswith(", house_rule=limit_power)")


def loop_forever(game, shot, verdict):
    while True:
        pass


@pytest.mark.parametrize(
    ("house_rule", "message"),
    [
        (lambda *_: pb.Ruling("Play on.", next_player=0), "cannot stand: the 8 is down"),
        (lambda *_: pb.Ruling("Win.", foul=True, winner=0), "cannot win the rack with a foul"),
        (lambda *_: False, "must return a pb.Ruling or None, not False"),
        (lambda game, shot, verdict: verdict, "must return a pb.Ruling or None, not <Verdict"),
        (lambda game, shot, verdict: shot.speed, r"raised AttributeError in line \d+: .*'speed'"),
        (lambda *_: pb.Ruling("Two.", winner=2), "winner must be an integer from 0 to 1, not 2"),
        (loop_forever, "the house rule loop_forever did not return within 0.2 s"),
    ],
)
def test_a_failed_rule_is_explained_and_leaves_the_game_unchanged(monkeypatch, house_rule, message):
    monkeypatch.setattr("poolbook.user_function.CALL_TIMEOUT", 0.2)
    game = pb.Game(table=LAST_BALL, group="red", house_rule=house_rule)
    state = get_game_state(game)
    with pytest.raises(pb.InvalidInputError, match=f"{message}.* player 0 at 270°, power 20"):
        game.shoot(*POT)
    assert get_game_state(game) == state


def test_the_exception_of_a_rule_is_the_cause_of_the_error():
    with pytest.raises(pb.InvalidInputError) as error_info:
        pb.Game(house_rule=lambda *_: 1 / 0).shoot(0, 65)
    assert isinstance(error_info.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("create", "message"),
    [
        (lambda: pb.Ruling(" \n"), "reason must have from 1 to 200 characters, not 0"),
        (lambda: pb.Ruling("x" * 201), "not 201"),
        (lambda: pb.Ruling(True), "reason must be a str"),
        (lambda: pb.Ruling("x", foul=Foul.SCRATCH), "foul must be True or False"),
        (lambda: pb.Ruling("x", winner=True), "winner must be an integer"),
        (lambda: pb.Ruling("x", next_player=-1), "next_player must be an integer from 0 to 1"),
        (lambda: pb.Ruling("x", next_player=0, winner=0), "pass only one"),
        (lambda: pb.Game(house_rule=lambda shot: None), r"function of \(game, shot, verdict\)"),
        (lambda: pb.Game(house_rule=pb.Ruling("x")), "house_rule must be a function"),
        (lambda: pb.Game(limit_power), "take one as house_rule="),
    ],
)
def test_an_invalid_ruling_or_rule_is_refused_at_once(create, message):
    with pytest.raises((TypeError, pb.InvalidInputError), match=message):
        create()


def test_a_ruling_normalizes_its_values():
    assert repr(pb.Ruling(" Too\n hard ", np.True_, np.int64(1))) == repr(
        pb.Ruling("Too hard", True, 1)
    )


def test_a_rule_that_returns_none_changes_no_turn():
    rng = np.random.default_rng(0)
    for seed in range(15):
        rules = make_random_rules(rng)
        game = pb.Game(rules, seed=seed)
        ruled_game = pb.Game(rules, seed=seed, house_rule=lambda *_: None)
        while game.winner is None:
            move = choose_random_move(rng, game)
            assert ruled_game.play(move) == game.play(move)
        assert get_game_state(ruled_game) == get_game_state(game)


@pytest.mark.parametrize("rack_count", [60, pytest.param(1500, marks=pytest.mark.thorough)])
def test_racks_under_random_rulings_always_have_a_legal_position(rack_count):
    rng = np.random.default_rng(0)

    def rule_randomly(game, shot, verdict):
        player_name = rng.choice(["next_player", "winner"], p=[0.98, 0.02])
        changes = {"foul": rng.choice([None, True, False]), player_name: rng.choice([None, 0, 1])}
        return pb.Ruling("Random.", **changes)

    refusal_count = 0
    for seed in range(rack_count):
        game = pb.Game(make_random_rules(rng), seed=seed, house_rule=rule_randomly)
        while game.winner is None:
            try:
                game.play(choose_random_move(rng, game))
            except pb.InvalidInputError as error:
                assert "cannot stand" in str(error)
                refusal_count += 1
            assert_legal_position(game)
        assert sum(game.score) == 1
    assert refusal_count > 0
