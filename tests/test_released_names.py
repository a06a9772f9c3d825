"""Every released name, member and parameter list still exists."""

import inspect
import tomllib
from importlib import import_module
from pkgutil import resolve_name

import pytest

import poolbook as pb
from poolbook.lessons import check
from poolbook.lessons.paper import stills
from poolbook.lessons.screen import Screen
from poolbook.players.hint import hint
from tests.support.paths import FIXTURES

RELEASED = tomllib.loads((FIXTURES / "released-names.toml").read_text("utf-8"))


def make_blank_answer(name):
    def answer(*arguments): ...

    answer.__name__ = name
    return answer


def get_static_canvas():
    canvases = []
    stills(lambda canvas, _: canvases.append(canvas), (10, 10), {"title": None})
    return canvases[0]


@pytest.fixture(scope="module")
def instances():
    """An instance of each released type, obtained as a user obtains it."""
    game = pb.Game()
    tries = pb.Computer("easy", seed=0).practice(game)
    shots = pb.simulate_many(game.table, [0, 1], 30)
    verdicts = game.judge_many(shots)
    verdict = game.shoot(0, 20)
    turn = game.history[0]
    review = pb.review(game)
    league = pb.League.load(FIXTURES / "league-v1.json")
    view = pb.play(pb.Table.rack())
    yield {
        "Cloth": pb.Cloth(),
        "Computer": pb.Computer(),
        "Drill": pb.DRILLS["Cut"],
        "Event": turn.shot.events[0],
        "Feedback": check(make_blank_answer("speed_after")),
        "Foul": pb.Foul,
        "Game": game,
        "Hint": hint(game, 1),
        "League": league,
        "Move": turn.move,
        "Note": review.notes[0],
        "Paper": get_static_canvas(),
        "Physics": pb.Physics(),
        "Position": game.position,
        "Practice": view.practice,
        "Review": review,
        "Roll": pb.roll(10),
        "Row": league.rows[0],
        "Rules": game.rules,
        "Screen": Screen(10, 10),
        "Shot": turn.shot,
        "Shots": shots,
        "Standings": pb.tournament("easy", "easy", 1, progress=False),
        "Table": game.table,
        "TableView": view,
        "Try": tries[0],
        "Turn": turn,
        "Verdict": verdict,
        "Verdicts": verdicts,
    }
    view.close()


@pytest.mark.parametrize(("module_name", "names"), RELEASED["exports"].items())
def test_a_module_exports_its_released_names(module_name, names):
    module = import_module(module_name)
    assert [name for name in names if not hasattr(module, name)] == []


@pytest.mark.parametrize(("type_name", "members"), RELEASED["members"].items())
def test_an_instance_has_its_released_members(instances, type_name, members):
    assert [member for member in members if not hasattr(instances[type_name], member)] == []


@pytest.mark.parametrize(("qualified_name", "expected"), RELEASED["parameters"].items())
def test_a_callable_keeps_its_released_parameters(qualified_name, expected):
    module_name, _, name = qualified_name.rpartition(".")
    actual = list(inspect.signature(resolve_name(f"{module_name}:{name}")).parameters)
    pairs = zip(actual[: len(expected)], expected, strict=True)
    assert ["_" if released == "_" else parameter for parameter, released in pairs] == expected


@pytest.mark.parametrize("name", RELEASED["data"]["exercises"])
def test_check_finds_a_released_exercise_by_name(name):
    assert check(make_blank_answer(name)).status == "blank"
