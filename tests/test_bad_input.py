"""Typical invalid calls of the public API, with the exception and message that each must give."""

import numpy as np
import pytest

import poolbook as pb
from tests.support.positions import LAST_BALL, get_game_state

# Each table maps an expression to a substring of its error message.
INVALID_VALUES = {
    "pb.roll(0)": "above 0 and at most 65",
    "pb.roll(66)": "at most 65, not 66",
    "pb.roll(np.nan)": "at most 65, not nan",
    "pb.roll(10**400)": "at most 65",
    "pb.power_for(4000)": "at most 3057.68",
    "pb.power_for(-5)": "at least 0",
    "pb.Physics(friction=0)": "never stop",
    "pb.Physics(friction=1e-12)": "never stop",
    "pb.Physics(friction=2.08)": "to 0.999",
    "pb.Physics(friction=-1)": "to 0.999",
    "pb.Physics(collision_loss=-0.1)": "from 0 to 1",
    "pb.Physics(stop_speed=0)": "stop_speed must be from",
    "pb.Table({0: (100, 100), 1: (137, 100)})": "overlap ball 0",
    "pb.Table({16: (100, 100)})": "from 0 to 15",
    "pb.Table({0: (0, 0)})": "within x 19 to 1367",
    "pb.Table({0: (np.nan, 100)})": "finite",
    "pb.simulate(pb.Table({1: (99, 99)}), 0, 10)": "no cue ball",
    "pb.simulate(rack, np.inf, 10)": "angle must be a finite",
    "pb.simulate(rack, 10, 90)": "at most 65",
    "pb.simulate(rack, 0, 10).path(16)": "from 0 to 15",
    "pb.simulate_many(rack, [0, 1, 2], [10, 20])": "angles[:, None]",
    "pb.simulate_many(rack, 0, range(66))": "above 0",
    "pb.simulate_many(rack, [0, np.nan], 9)": "angle must be a finite",
    "pb.simulate_many(rack, np.zeros((10**5, 1)), np.ones(10**5))": "at most 2,000,000",
    "pb.simulate_many(rack, range(10**10), 9)": "at most 2,000,000",
    "pb.Game('snooker')": "'arcade', 'casual', 'standard'",
    "pb.Game(group='red')": "pass table=",
    "pb.Game(table=rack, group='blue')": "'red', 'yellow'",
    "pb.Game(table=rack.without(8))": "ball 8",
    "pb.Game(table=rack.without(0))": "ball_in_hand=True",
    "pb.Game(table=pb.Table({0: (99, 99), 8: (200, 99)}))": "a red or a yellow",
    "game.shoot(0, 0)": "above 0",
    "game.place(100, 100)": "only with ball in hand",
    "game.play(pb.Move(0, 30, (100, 100)))": "only with ball in hand",
    "game.undo()": "no shot",
    "game.judge(0)": "1 to 15",
    "game.judge(1, [3, 3])": "only once",
    "game.judge_many(pb.simulate_many(LAST_BALL, [0], 9))": "game.table",
    "in_hand_game.judge(3)": "the table has [8, 9]",
    "in_hand_game.place(693, 110)": "overlap ball 8",
    "in_hand_game.play(pb.Move(0, 9, (5, 5)))": "within x 19",
    "in_hand_game.shoot(0, 9)": "place(x, y)",
    "finished_game.shoot(0, 9)": "new_rack()",
    "finished_game.judge(9)": "rack is over",
    "pb.Move(0, 9, call=(3, 'left'))": "'top left'",
    "game.shoot(0, 9, spin=(0, 0.2))": 'physics="cloth"',
    "pro_game.shoot(0, 9, spin=(0.4, 0.4))": "at most 0.5 radii",
    "pro_game.shoot(0, 9, call=(9, 'top left'))": "must be one of [8], not 9",
    "pro_game.judge(8, [8], call=(8, 'top left'))": "pockets=['top left']",
    "pro_game.judge(8, [8, 9], pockets=['top left'])": "one name for each",
    "game.new_rack(physics='felt')": "'arcade', 'cloth'",
    "pb.Game('pro', seed=-1)": "seed must be an integer",
    "pb.Game(table=rack, kitchen=True)": "ball_in_hand=True",
    "pb.league({'a': 'easy'})": "at least two",
    "pb.league({'a': 'easy', 'b': 'expert'})": "the entry 'b' must be one of",
    "pb.league({'a': 'easy', 'b': 'easy'}, seconds_per_move=0)": "seconds_per_move must be from",
    "pb.league(dict.fromkeys(map(str, range(9999)), 'easy'))": "at most 100,000 racks",
    "pb.Computer('expert')": "'hard', 'insane', 'master', not 'expert'",
    "pb.Computer('master')(finished_game)": "rack is over",
    "pb.Computer('master').practice(game)": "'insane'",
    "pb.tournament('easy', 'pro')": "second player must be one of",
    "pb.tournament('easy', 'easy', racks=0)": "from 1 to",
    "pb.tournament('easy', 'easy', power_error=3)": "a fraction",
    "pb.shot_map(in_hand_game)": "game.place",
    "pb.shot_map(finished_game)": "rack is over",
    "pb.play(opponent='pro')": "'master'",
    "pb.play(game, rules='standard')": "leave out rules=",
    "pb.Table.random(10**5000)": "from 2 to 16",
    "pb.simulate(rack, 0, 10).to_csv('a\\0.csv')": "no null character",
}
WRONG_TYPES = {
    "pb.roll('65')": "must be a number",
    "pb.roll(True)": "must be a number",
    "pb.roll([10, 20])": "must be a number",
    "pb.roll(65, 0.03)": "Physics(friction=0.03)",
    "pb.Table({'cue': (100, 100)})": "from 0 to 15",
    "pb.Table({0: 100})": "a pair (x, y)",
    "pb.Table([(100, 100)])": "a dict such as",
    "pb.simulate({0: (100, 100)}, 0, 10)": "must be a Table",
    "pb.simulate(game, 0, 10)": "game.table",
    "pb.simulate(pb.Table.rack, 0, 10)": "Table.rack()",
    "pb.simulate(rack, 0, 10).positions_at('3')": "frames must be",
    "pb.simulate_many(rack, ['0'], 9)": "array of numbers",
    "pb.Rules(legal_break='no')": "True or False",
    "pb.Rules('standard')": "Rules.preset",
    "pb.Game(rack)": "table=",
    "game.play((0, 30))": "Move(angle=0, power=30)",
    "game.judge(1, 3)": "a list of ball numbers",
    "game.judge_many([1, 2])": "simulate_many",
    "game.save(None)": "a path",
    "pb.Move(0, 9, place=5)": "a pair",
    "pb.Move(0, 9, spin=0.3)": "a pair (side, top)",
    "pb.Move(0, 9, call='top left')": "a ball and a pocket",
    "pb.Move(0, 9, call=('top left', 3))": "called ball must be an integer",
    "pro_game.judge(8, [8], pockets='top left')": "a list of names",
    "setattr(game, 'opponent', 2)": "opponent must be a str",
    "setattr(game, 'names', 'me')": "two strings",
    "pb.league(['easy', 'hard'])": "a dict such as",
    "pb.league({'a': 'easy', 2: 'hard'})": "name must be a str",
    "pb.Computer('easy', seed=1.5)": "an integer",
    "pb.Computer('easy')(rack)": "must be a Game",
    "pb.tournament(pb.Computer, 'easy')": "level's name or a function",
    "pb.tournament('easy', 'easy', executor=4)": "ThreadPoolExecutor()",
    "pb.shot_map(rack)": "must be a Game",
    "pb.play('hard')": "opponent=",
    "pb.play(physics={'friction': 0.1})": "must be a Physics",
    "pb.Rules(legal_break=np.ones(2))": "True or False",
}


def make_games():
    """Return the games that the expressions use, by variable name."""
    finished_game = pb.Game(table=LAST_BALL, group="red")
    finished_game.shoot(270, 20)
    return {
        "game": pb.Game(),
        "in_hand_game": pb.Game(table=LAST_BALL, group="red", ball_in_hand=True),
        "pro_game": pb.Game("pro", "cloth", table=LAST_BALL, group="red"),
        "finished_game": finished_game,
    }


def assert_rejected(expression, error_type, expected_message):
    """Assert that `expression` raises `error_type` with `expected_message`, and changes no game."""
    games = make_games()
    namespace = {"pb": pb, "np": np, "rack": pb.Table.rack(), "LAST_BALL": LAST_BALL, **games}
    initial_states = [get_game_state(game) for game in games.values()]
    with pytest.raises(error_type) as error:
        eval(expression, namespace)
    assert expected_message in str(error.value)
    assert [get_game_state(game) for game in games.values()] == initial_states


@pytest.mark.parametrize("expression", INVALID_VALUES)
def test_an_invalid_value_raises_invalid_input_error_and_changes_nothing(expression):
    assert_rejected(expression, pb.InvalidInputError, INVALID_VALUES[expression])


@pytest.mark.parametrize("expression", WRONG_TYPES)
def test_a_wrong_type_raises_type_error_and_changes_nothing(expression):
    assert_rejected(expression, TypeError, WRONG_TYPES[expression])
