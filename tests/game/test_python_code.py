"""Generated Python source evaluates to the position that it was generated from."""

import copy
from unittest import mock

import pytest

import poolbook as pb
from poolbook.game.python_code import format_game_code, format_shot_cell, format_table_code
from tests.support.positions import LAST_BALL, TWO_BALLS

CUSTOM_RULES = copy.replace(pb.Rules.preset("standard"), legal_break=False)
PHYSICS_MODELS = [pb.Physics(), pb.Cloth(), pb.Physics(friction=0.0123), pb.Cloth(rolling=1 / 300)]
# Its coordinates need every digit of a float.
RANDOM_TABLE = pb.Table.random(16, seed=0)


def evaluate_expression(code):
    return eval(code, {"pb": pb})


def execute_cell(code):
    """Execute `code`, and return its global variables."""
    namespace = {}
    exec(code, namespace)
    return namespace


@pytest.mark.parametrize("multiline", [False, True])
@pytest.mark.parametrize("table", [pb.Table({}), pb.Table.rack(), RANDOM_TABLE])
def test_table_code_evaluates_to_an_equal_table(table, multiline):
    code = format_table_code(table, multiline=multiline)
    assert evaluate_expression(code) == table
    assert code.count("\n") == (len(table) + 1 if multiline else 0)


def test_game_code_omits_default_arguments_and_uses_the_point_formatter():
    game = pb.Game(table=LAST_BALL, group="red")
    assert format_game_code(game, lambda point: f"({point[0]:g}, {point[1]:g})") == (
        "pb.Game(table=pb.Table({0: (693, 300), 8: (693, 100), 9: (200, 500)}), group='red')"
    )


@pytest.mark.parametrize("physics", PHYSICS_MODELS, ids=repr)
@pytest.mark.parametrize("rules", ["arcade", "casual", "standard", "pro", CUSTOM_RULES])
@pytest.mark.parametrize(
    "options",
    [{}, {"group": "yellow", "ball_in_hand": True}, {"ball_in_hand": True, "kitchen": True}],
)
def test_game_code_evaluates_to_the_same_position_rules_and_physics(options, rules, physics):
    game = pb.Game(rules, physics, table=RANDOM_TABLE, **options)
    actual = evaluate_expression(format_game_code(game))
    assert (actual.position, actual.rules, actual.physics) == (game.position, game.rules, physics)


def test_game_code_makes_the_shooter_player_0():
    game = pb.Game(table=LAST_BALL, group="red")
    game.shoot(0, 1)
    actual = evaluate_expression(format_game_code(game))
    assert (game.player, actual.player) == (1, 0)
    assert (actual.table, actual.targets, actual.ball_in_hand) == (game.table, game.targets, True)
    assert actual.groups == ("yellow", "red")


@pytest.mark.parametrize("physics", PHYSICS_MODELS, ids=repr)
def test_a_shot_cell_simulates_the_same_shot(physics):
    position = pb.Game(physics=physics, table=RANDOM_TABLE).position
    move = pb.Move(100 / 3, 200 / 7, spin=(0.1, -1 / 3) if physics.max_spin else (0, 0))
    namespace = execute_cell(format_shot_cell(position, move))
    assert namespace["table"] == RANDOM_TABLE
    assert namespace["shot"] == position.shot(move)


@pytest.mark.parametrize(
    ("table", "move"), [(TWO_BALLS, None), (TWO_BALLS.without(0), pb.Move(0, 10))]
)
def test_a_shot_cell_opens_practice_if_there_is_no_move_or_no_cue_ball(table, move):
    position = copy.replace(pb.Game(physics="cloth").position, table=table)
    with mock.patch.object(pb, "play") as play:
        execute_cell(format_shot_cell(position, move))
    play.assert_called_once_with(table, physics="cloth")


def test_a_lambda_becomes_a_placeholder_that_is_valid_syntax():
    game = pb.Game(physics=pb.CustomPhysics(lambda *_: None), house_rule=lambda *_: None)
    clone = eval(format_game_code(game), {"pb": pb, "your_function": game.house_rule})
    assert clone.house_rule is clone.physics.resolve_collision is game.house_rule
