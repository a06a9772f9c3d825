"""A walkthrough and a shot on the table."""

import asyncio

import numpy as np
import pytest

import poolbook as pb
from poolbook.ui.canvas.primitives import TableCanvas
from poolbook.ui.state.tasks import Pace
from tests.support.table_driver import (
    get_page_state,
    get_status_html,
    get_widget,
    is_visible,
    send_action,
    use_control,
    wait_for_mode,
)

from .helpers import SHORT_MISS, get_angles, play_null_shots

TWO_BALLS = pb.Table({0: (400, 300), 3: (700, 300)})
# The 3 is in line with the bottom middle pocket.
RACK_TABLE = pb.Table({0: (693, 300), 3: (693, 100), 4: (900, 600), 8: (300, 200), 9: (200, 500)})


@pytest.fixture(scope="module")
def walkthrough():
    draw = pb.Move(0, 20, spin=(0, -0.4))
    return pb.Walkthrough(
        "Three steps",
        [
            pb.WalkthroughStep("<b>Draw?", TWO_BALLS, draw, "<i>It returns.", physics="cloth"),
            pb.WalkthroughStep(
                "Whose turn?",
                pb.Game(table=RACK_TABLE, group="yellow"),
                pb.Move(270, 10),
                "Theirs.",
            ),
            pb.WalkthroughStep("A break?", pb.Game(), pb.Move(0, 65), "It scatters."),
        ],
    )


def test_next_plays_the_shot_then_goes_on_and_stops_at_the_end(play, walkthrough):
    view = play(walkthrough)
    for step in walkthrough.steps:
        page_state = get_page_state(view)
        assert (page_state["mode"], page_state["power"]) == ("question", step.move.power)
        assert step.answer not in get_status_html(view)
        assert "—" not in get_status_html(view)
        send_action(view, "next_step")
        assert step.answer in get_status_html(view)
        assert ("Player 1 —" in get_status_html(view)) == isinstance(step.start, pb.Game)
        send_action(view, "resume")
    assert get_page_state(view)["mode"] == "answer"
    assert get_widget(view, "next_step").disabled


def test_a_teachers_text_is_escaped(play, walkthrough):
    view = play(walkthrough)
    send_action(view, "next_step")
    assert "&lt;b&gt;Draw?" in get_widget(view, "scoreboard").value
    assert "&lt;i&gt;It returns." in get_widget(view, "status").value


def test_a_long_question_without_spaces_is_truncated_in_the_list_of_steps(play):
    questions = "球" * 61, "One.\nTwo?"
    steps = [pb.WalkthroughStep(question, TWO_BALLS, pb.Move(0, 5)) for question in questions]
    view = play(pb.Walkthrough("Labels", steps))
    use_control(view, "step_list", 1)
    options = get_widget(view, "step_list").options
    assert [label for label, _ in options] == [f"1. {'球' * 59}…", "2. One. Two?"]


def test_a_game_with_history_is_presented_from_its_current_position(play):
    game = pb.Game(table=RACK_TABLE, group="red")
    game.names = "Computer", "You"
    game.shoot(*SHORT_MISS)
    step = pb.WalkthroughStep("Where?", game, pb.Move(270, 10, place=(693, 250)))
    view = play(pb.Walkthrough("After a foul", [step]))
    assert "You to shoot, on yellows" in get_widget(view, "scoreboard").value
    use_control(view, "take_cue")
    assert "Foul" not in get_status_html(view)
    assert get_widget(view, "retry").disabled


def test_a_question_has_no_line_even_with_path_preview(play, walkthrough, monkeypatch):
    view = play(walkthrough)
    calls = []
    for name in "draw_aiming_line", "draw_rebound_lines", "draw_paths":
        monkeypatch.setattr(TableCanvas, name, lambda *_, name=name, **__: calls.append(name))
    use_control(view, "preview", True)
    use_control(view, "trails", True)
    assert calls == []
    use_control(view, "take_cue")
    assert "draw_aiming_line" in calls


def test_back_hides_the_answer_and_then_shows_the_previous_question(play, walkthrough):
    view = play(walkthrough)
    use_control(view, "step_list", 1)
    send_action(view, "next_step")
    for expected_caption in "2 of 3", "1 of 3", "1 of 3":
        send_action(view, "previous_step")
        assert expected_caption in get_widget(view, "scoreboard").value
        assert get_page_state(view)["mode"] == "question"


def test_a_slow_replay_has_arrows_and_no_answer_shows_before_it_ends(play, walkthrough):
    async def run_scenario():
        view = play(walkthrough)
        await wait_for_mode(view, "question")
        use_control(view, "slow_motion")
        assert (view._state.task.pace, view._state.has_arrows) == (Pace.SLOW, True)
        assert "It returns." not in get_status_html(view)
        send_action(view, "next_step")
        assert "It returns." in get_status_html(view)
        assert not view._state.has_arrows

    asyncio.run(run_scenario())


def test_other_physics_plays_the_same_stroke_and_withholds_the_written_answer(play, walkthrough):
    view = play(walkthrough)
    assert not is_visible(view, "shot_list")
    for label, expected_spin in ("Arcade", (0, 0)), ("Real cloth", (0, -0.4)):
        use_control(view, "physics", label)
        send_action(view, "next_step")
        shot = view._state.shot
        assert (shot.before, shot.power, shot.spin) == (TWO_BALLS, 20, expected_spin)
        assert ("It returns." in get_status_html(view)) == (label == "Real cloth")
        is_change_named = "on arcade physics, which has no spin." in get_status_html(view)
        assert is_change_named == (label == "Arcade")
        assert ("struck low" in get_widget(view, "scoreboard").value) == (label == "Real cloth")
    assert not is_visible(view, "rules")


def test_other_rules_judge_the_same_shot(play, walkthrough):
    view = play(walkthrough)
    use_control(view, "step_list", 2)
    use_control(view, "rules", "Pro")
    send_action(view, "next_step")
    assert view._state.shot.before == pb.Table.rack()
    step = pb.WalkthroughStep("In?", pb.Game(table=RACK_TABLE, group="red"), pb.Move(270, 10))
    view = play(pb.Walkthrough("A pot", [step]))
    use_control(view, "rules", "Pro")
    send_action(view, "next_step")
    assert "Potted a solid as called" in get_status_html(view)


def test_selected_settings_survive_each_other_and_back_but_not_the_next_step(play, walkthrough):
    view = play(walkthrough)
    use_control(view, "step_list", 1)
    for name, label in ("rules", "Casual"), ("physics", "Real cloth"), ("rules", "Standard"):
        use_control(view, name, label)
    send_action(view, "next_step")
    send_action(view, "previous_step")
    assert "standard rules · cloth physics" in get_widget(view, "scoreboard").value
    send_action(view, "next_step")
    send_action(view, "next_step")
    assert "open table · arcade rules · arcade physics" in get_widget(view, "scoreboard").value


def test_arcade_physics_is_refused_for_a_ball_in_the_jaws(play):
    shots = pb.simulate_many(pb.Table({0: (693, 100)}), 270, np.arange(0.5, 4, 0.02), "cloth")
    table = next(shot.after for shot in shots if shot.after.in_jaws)
    step = pb.WalkthroughStep("Out?", table, pb.Move(90, 5), "It rolls out.", physics="cloth")
    view = play(pb.Walkthrough("Jaws", [step]))
    use_control(view, "physics", "Arcade")
    assert "arcade physics has no jaws" in get_status_html(view)
    send_action(view, "next_step")
    assert "It rolls out." in get_status_html(view)


def test_the_call_of_a_step_is_not_replaced_by_an_inferred_call(play):
    game = pb.Game("pro", table=RACK_TABLE, group="red")
    step = pb.WalkthroughStep("In?", game, pb.Move(270, 10, call=(3, "top left")))
    view = play(pb.Walkthrough("A wrong call", [step]))
    send_action(view, "next_step")
    assert "but not as called" in get_status_html(view)


def test_free_play_pauses_when_the_rack_is_over_and_then_restarts(play):
    table = pb.Table({0: (693, 300), 8: (693, 100), 9: (200, 500)})
    step = pb.WalkthroughStep("A win?", pb.Game(table=table, group="red"), pb.Move(270, 10))
    view = play(pb.Walkthrough("The 8", [step]))
    use_control(view, "take_cue")
    send_action(view, "shoot", angle=270, power=10)
    assert "the rack is won" in get_status_html(view)
    assert "Press Retry" in get_status_html(view)
    send_action(view, "resume")
    assert (get_page_state(view)["mode"], view._state.position.table) == ("aim", table)


def test_a_student_takes_the_cue_and_nothing_else_changes(play, walkthrough, tmp_path):
    path = tmp_path / "match.json"
    play_null_shots(pb.Game(), 10, 20).save(path)
    view = play(walkthrough, file=path, opponent=None)
    saved_bytes = path.read_bytes()
    use_control(view, "step_list", 1)
    send_action(view, "next_step")
    use_control(view, "take_cue")
    angle, power = SHORT_MISS
    send_action(view, "shoot", angle=angle, power=power)
    assert "the cue ball hit nothing" in get_status_html(view)
    use_control(view, "retry")
    assert view._state.position.table == RACK_TABLE
    use_control(view, "tab", "Match")
    use_control(view, "tab", "Walkthrough")
    use_control(view, "take_cue")
    send_action(view, "previous_step")
    assert "Theirs." in get_status_html(view)
    assert (get_angles(view.game), path.read_bytes()) == ([10, 20], saved_bytes)
    assert walkthrough.steps[1].make_game().table == RACK_TABLE


def test_a_student_gets_the_cue_ball_where_the_step_placed_it(play):
    game = pb.Game(table=RACK_TABLE, group="red", ball_in_hand=True)
    step = pb.WalkthroughStep("Where?", game, pb.Move(270, 10, place=(693, 250)))
    view = play(pb.Walkthrough("Ball in hand", [step]))
    assert get_page_state(view)["cueBall"] == (693, 250)
    use_control(view, "take_cue")
    assert get_page_state(view)["movableBalls"] == {"0": (693, 250)}


def test_settings_for_a_whole_walkthrough_are_refused(walkthrough):
    with pytest.raises(ValueError, match="its own rules and physics"):
        pb.play(walkthrough, physics="cloth")


def test_a_shot_opens_practice_with_its_stroke(play):
    shot = pb.simulate(TWO_BALLS, 1.234, 20.05, "cloth", spin=(0.1, -0.4))
    view = play(shot)
    send_action(view, "shoot")
    assert view.practice.history[-1].shot == shot
