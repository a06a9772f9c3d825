"""A step and a walkthrough are immutable, and are validated when they are made."""

import copy
import pickle

import pytest

import poolbook as pb
from poolbook.game.practice import Practice

TABLE = pb.Table({0: (693, 300), 3: (693, 100), 8: (1000, 400), 9: (300, 500)})
POT = pb.Move(270, 20)


def make_step(**overrides):
    return pb.WalkthroughStep(
        **{"question": "Does it drop?", "start": TABLE, "move": POT} | overrides
    )


def make_finished_game():
    game = pb.Game(table=TABLE.without(3).with_ball(8, (693, 100)), group="red")
    game.play(POT)
    return game


def test_a_table_gives_practice_with_the_physics_of_the_step():
    practice = make_step(physics="cloth").make_game()
    assert isinstance(practice, Practice)
    assert (practice.table, practice.physics) == (TABLE, pb.Cloth())


def test_a_step_neither_changes_nor_follows_its_game():
    game = pb.Game(table=TABLE, group="red")
    record = game.record
    notifications = []
    game.watch(lambda: notifications.append(game.record))
    step = make_step(start=game)
    step.make_game().play(POT)
    step.start.play(POT)
    assert (game.record, notifications) == (record, [])
    game.names = "Red", "Yellow"
    game.play(POT)
    assert step.make_game().record == record


def test_a_game_supplies_the_physics():
    game = pb.Game(physics="cloth")
    assert make_step(start=game).physics == make_step(start=game, physics="cloth").physics
    assert make_step(start=game).physics == pb.Cloth()


@pytest.mark.parametrize("name", ["question", "start", "move", "answer", "physics"])
def test_a_step_is_immutable(name):
    with pytest.raises(AttributeError):
        setattr(make_step(), name, None)


def test_a_walkthrough_is_immutable_and_copies_its_steps():
    steps = [make_step()]
    walkthrough = pb.Walkthrough("Pots", steps)
    steps.append(make_step())
    assert walkthrough.steps == (steps[0],)
    with pytest.raises(AttributeError):
        walkthrough.title = "Other"
    assert copy.replace(walkthrough, steps=iter(steps)).steps == tuple(steps)


def test_a_walkthrough_can_be_pickled():
    walkthrough = pb.Walkthrough("Pots", [make_step(start=pb.Game())])
    assert pickle.loads(pickle.dumps(walkthrough)).steps[0].start.record == pb.Game().record


def test_indentation_and_blank_lines_are_removed():
    assert make_step(question="\n    One.\r\n\n    Two?\n    ").question == "One.\nTwo?"


def test_text_at_its_limits_is_accepted():
    step = make_step(question="q" * 200, answer="a" * 300)
    assert (len(step.question), len(step.answer)) == (200, 300)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"question": " \n"}, "question must not be empty"),
        ({"question": "q" * 201}, "question must have at most 200 characters .* not 201"),
        ({"question": "q\n" * 4}, "question must have at most 3 lines .* not 4"),
        ({"answer": "a" * 301}, "answer must have at most 300 characters"),
        ({"answer": "a\n" * 5}, "answer must have at most 4 lines"),
        ({"answer": "\alpha"}, r"answer must be printable text, but contains '\\x07'"),
        ({"answer": "\ud800"}, "answer must be printable text"),
        ({"move": pb.Move(0, 20, spin=(0, -0.4))}, "arcade physics has no spin"),
        ({"move": pb.Move(0, 20, place=(100, 100))}, "only with ball in hand. For spin"),
        ({"start": TABLE.without(0)}, "start has no cue ball"),
        ({"start": TABLE.without(0), "move": pb.Move(0, 20, place=TABLE[3])}, "overlap"),
        ({"start": pb.Game(), "physics": "cloth"}, "pass physics= to Game"),
        ({"physics": "ice"}, "physics must be one of"),
        (
            {
                "start": pb.Game("pro", table=TABLE, group="red"),
                "move": pb.Move(0, 9, call=(9, "top left")),
            },
            "the called ball must be one of",
        ),
    ],
)
def test_an_invalid_step_is_refused_with_the_cause(overrides, message):
    with pytest.raises(pb.InvalidInputError, match=message):
        make_step(**overrides)


def test_a_finished_rack_is_refused():
    with pytest.raises(pb.InvalidInputError, match="the rack is over"):
        make_step(start=make_finished_game())


@pytest.mark.parametrize("name", ["question", "start", "move", "answer", "physics"])
def test_a_wrong_type_names_its_parameter(name):
    with pytest.raises(TypeError, match=f"^{name} must be"):
        make_step(**{name: 3})


def test_an_invalid_walkthrough_is_refused_with_the_cause():
    step = make_step()
    for title, steps, error_type, message in [
        ("", [step], pb.InvalidInputError, "title must not be empty"),
        ("One\nTwo", [step], pb.InvalidInputError, "title must have one line"),
        ("t" * 81, [step], pb.InvalidInputError, "title must have at most 80"),
        ("Pots", [], pb.InvalidInputError, "at least one"),
        ("Pots", step, TypeError, "steps must be a list"),
        ("Pots", [step, POT], TypeError, r"steps\[1\] must be a WalkthroughStep"),
    ]:
        with pytest.raises(error_type, match=message):
            pb.Walkthrough(title, steps)
