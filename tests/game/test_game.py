"""A match: turns, undo, copies, observers and representations."""

import copy
import dataclasses
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import poolbook as pb
from tests.support.positions import LAST_BALL, get_game_state


def test_a_win_scores_and_breaks_alternate():
    game = pb.Game(table=LAST_BALL, group="Red")
    game.shoot(270, 20)
    assert (game.winner, game.score) == (0, (1, 0))
    for breaker in (1, 0, 1):
        game.new_rack()
        assert game.player == breaker
        assert (game.winner, game.groups, game.score) == (None, (None, None), (1, 0))


def test_the_player_who_pots_is_assigned_that_group():
    game = pb.Game(table=pb.Table({0: (100, 300), 3: (693, 100), 8: (900, 500), 9: (200, 500)}))
    game.shoot(0, 1)
    game.play(pb.Move(270, 20, place=(693, 300)))
    assert (game.groups, game.player) == (("yellow", "red"), 1)


def test_ball_in_hand_must_be_placed_and_can_be_moved_until_the_shot():
    game = pb.Game()
    game.shoot(90, 1)
    with pytest.raises(pb.InvalidInputError, match="in hand"):
        game.shoot(0, 30)
    game.place(100, 100)
    game.place(110, 100)
    assert (game.table[0], game.ball_in_hand) == ((110, 100), True)
    game.place(928, 355.5)  # in contact with ball 1
    game.shoot(0, 5)
    assert not game.ball_in_hand
    assert game.history[-1].move == pb.Move(0, 5, (928, 355.5))


def test_undo_restores_every_state_of_a_match():
    game = pb.Game("standard")
    player = pb.Computer("hard", 3)
    states = []
    while sum(game.score) < 2:
        if game.winner is not None:
            game.new_rack()
        move = player(game)
        if move.place:
            game.place(*move.place)
        states.append(get_game_state(game))
        game.play(move)
    for expected in reversed(states):
        game.undo()
        assert get_game_state(game) == expected


def test_new_rules_apply_from_the_next_shot():
    game = pb.Game(table=LAST_BALL, group="yellow")
    soft_stroke = (157.9, 12)
    assert game.shoot(*soft_stroke).foul is None
    game.undo()
    game.rules = "standard"
    assert game.shoot(*soft_stroke).foul is pb.Foul.NO_CUSHION


def copy_by_pickling(game):
    return pickle.loads(pickle.dumps(game))


@pytest.mark.parametrize("copy_game", [pb.Game.copy, copy.copy, copy.deepcopy, copy_by_pickling])
def test_a_copy_is_independent(copy_game):
    game = pb.Game()
    game.shoot(0, 65)
    expected = get_game_state(game)
    clone = copy_game(game)
    assert get_game_state(clone) == expected
    clone.undo()
    assert get_game_state(game) == expected


def test_an_observer_is_notified_of_play_but_not_of_names_or_the_opponent():
    game = pb.Game()
    shot_counts = []
    unwatch = game.watch(lambda: shot_counts.append(len(game.history)))
    game.names = "Ada", "Grace"
    game.opponent = "easy"
    game.copy().shoot(0, 65)
    assert shot_counts == []
    game.shoot(90, 1)
    game.place(100, 100)
    game.undo()
    game.rules = "casual"
    game.new_rack()
    unwatch()
    game.shoot(0, 65)
    assert shot_counts == [1, 1, 0, 0, 0]


def test_numpy_scalars_and_arrays_are_accepted_as_arguments():
    table = pb.Table({np.int8(0): np.array([356, 355.5]), np.int64(8): (np.float32(900), 400)})
    game = pb.Game(table=table, group=np.str_("red"), ball_in_hand=np.True_)
    game.place(np.int32(100), np.float16(100))
    assert game.judge(np.int8(8), np.array([8])).winner == 0
    game.shoot(np.float32(10), np.uint8(30))
    assert type(game.history[0].move.power) is float


def test_results_are_immutable():
    shot = pb.simulate(LAST_BALL, 0, 30)
    shots = pb.simulate_many(LAST_BALL, [0], 30)
    arrays = shot.positions, shot.after.array, shots.after, shots.pocketed, shots.first_contact
    for array in arrays:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    for result, name in ((shot, "after"), (pb.roll(3), "frames"), (pb.Game().judge(1), "foul")):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(result, name, None)
    with pytest.raises(TypeError):
        LAST_BALL[0] = (50, 50)


def test_reprs_are_short_and_those_of_values_evaluate_to_equal_values():
    game = pb.Game()
    shots = pb.simulate_many(game.table, range(360), 65)
    verdicts = game.judge_many(shots)
    verdict = game.shoot(0, 65)
    turn = game.history[0]
    event = turn.shot.events[1]
    for result in (game, game.table, shots, verdicts, verdict, turn, turn.shot, event):
        assert len(repr(result)) < 130
    for value in (LAST_BALL, pb.Table.rack(), pb.Rules(), pb.Rules(legal_break=True), turn.move):
        assert eval(repr(value), vars(pb)) == value


def test_tables_shots_and_games_have_an_svg_representation():
    shot = pb.simulate(LAST_BALL, 270, 20)
    cases = (LAST_BALL, 3, 0), (shot, 2, 2), (pb.Game("casual"), 16, 0)
    for result, ball_count, path_count in cases:
        svg = result._repr_svg_()
        assert len(ElementTree.fromstring(svg).findall("{*}g/{*}polyline")) == path_count
        assert svg.count("url(#pb-shade)") == ball_count


def test_importing_poolbook_loads_no_compiler_plotting_or_widget_library():
    slow_imports = {"numba", "matplotlib", "ipywidgets", "ipycanvas", "anywidget", "tqdm"}
    code = f"import sys, poolbook; poolbook.roll(65); print({slow_imports} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


@pytest.mark.parametrize(("method", "argument"), [("watch", 3), ("restore", None)])
def test_an_argument_of_the_wrong_type_leaves_the_game_usable(method, argument):
    game = pb.Game(table=LAST_BALL, group="red")
    with pytest.raises(TypeError, match=f"must be a .*, not {argument}"):
        getattr(game, method)(argument)
    assert game.shoot(270, 20).winner == 0
