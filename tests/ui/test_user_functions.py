"""The table, on a user's physics and under a house rule."""

import asyncio

import pytest

import poolbook as pb
from poolbook.storage.match_format import encode_match
from poolbook.ui.canvas.primitives import TableCanvas
from tests.support.positions import LAST_BALL
from tests.support.table_driver import (
    get_status_html,
    get_widget,
    is_visible,
    send_action,
    upload_file,
    use_control,
    wait_until,
)
from tests.support.user_functions import (
    HEAVY_CUE_BALL,
    keep_velocities,
    limit_power,
    make_random_physics,
)

from .helpers import SHORT_MISS, play_null_shots, read_saved_angles

WRONG_PHYSICS = pb.CustomPhysics(keep_velocities)
WRONG_MESSAGE = "function keep_velocities left the balls approaching each other"


def is_download_offered(view):
    get_widget(view, "panel_toggle").value = True
    return is_visible(view, "download")


def test_the_table_shows_a_rulings_reason_as_text(play):
    view = play(opponent=None, house_rule=lambda *_: pb.Ruling("<b>Too hard</b>!", foul=True))
    send_action(view, "shoot", power=50)
    expected = "House rule: &lt;b&gt;Too hard&lt;/b&gt;! So Player 2 has ball in hand"
    assert expected in get_widget(view, "status").value
    assert "Foul" in get_widget(view, "banner").value


def test_a_new_rack_names_the_functions_that_it_uses(play):
    view = play(physics=HEAVY_CUE_BALL, house_rule=limit_power)
    expected = "This rack uses your collide_masses and your house rule limit_power."
    assert expected in get_status_html(view)
    assert "This rack uses" not in get_status_html(play())


def test_the_shot_list_says_that_a_ruling_with_no_foul_lost_the_rack(play):
    view = play(opponent=None, house_rule=lambda *_: pb.Ruling("Bad luck.", winner=1))
    send_action(view, "shoot", power=50)
    assert "Player 2 wins the rack" in get_widget(view, "banner").value
    assert any("rack lost" in label for label, _ in view._state.shot_list.options)


def test_the_rule_survives_undo_redo_and_the_menu(play):
    view = play(opponent=None, house_rule=limit_power)
    send_action(view, "shoot", power=30)
    for arguments in ["undo"], ["redo"], ["rules", "Casual"], ["physics", "Real cloth"]:
        use_control(view, *arguments)
    use_control(view, "new_rack")
    send_action(view, "shoot", angle=0, power=50)
    assert "Too hard." in get_status_html(view)


def test_play_refuses_a_house_rule_that_would_not_apply():
    with pytest.raises(pb.InvalidInputError, match=r"game\.house_rule is None"):
        pb.play(pb.Game(), house_rule=limit_power)
    with pytest.raises(pb.InvalidInputError, match="house_rule= applies to a match"):
        pb.play(LAST_BALL, house_rule=limit_power)


def test_a_match_with_a_function_offers_no_download(play):
    assert not is_download_offered(play(house_rule=limit_power))
    view = play(physics=HEAVY_CUE_BALL)
    assert not is_download_offered(view)
    use_control(view, "physics", "Arcade")
    assert is_download_offered(view)
    use_control(view, "physics", "Custom")
    assert view.game.physics == HEAVY_CUE_BALL


@pytest.mark.parametrize("rules", ["arcade", "pro"])
def test_a_wrong_function_is_explained_and_the_table_stays_usable(play, rules):
    game = pb.Game(rules, WRONG_PHYSICS, table=LAST_BALL, group="red")
    view = play(game, opponent=None)
    send_action(view, "update_stroke", angle=270)
    assert WRONG_MESSAGE in get_status_html(view)
    assert view._state.shot.first_impact.positions[0] == pytest.approx((693, 138))
    send_action(view, "shoot", power=31)
    assert "of the shot at 270°, power 31" in get_status_html(view)
    assert game.history == ()

    send_action(view, "shoot", angle=SHORT_MISS[0], power=SHORT_MISS[1])
    assert len(game.history) == 1
    assert WRONG_MESSAGE not in get_status_html(view)


def test_a_failed_function_is_not_called_again_while_aiming(play):
    calls = []
    view = play(opponent=None, physics=pb.CustomPhysics(lambda *_: calls.append(1)))
    for angle in 0.1, 0.2, 0.3:
        send_action(view, "update_stroke", angle=angle)
    assert len(calls) == 1


def test_a_failed_function_is_not_called_again_to_infer_the_call(play):
    calls = []
    physics = pb.CustomPhysics(lambda *_: calls.append(1))
    view = play(pb.Game("pro", physics, table=LAST_BALL, group="red"), opponent=None)
    send_action(view, "update_stroke", angle=270, power=20)
    assert view._state.prepared_move.call == (8, "bottom middle")
    assert len(calls) == 1


def test_the_aiming_aids_end_at_the_first_impact_once_a_function_has_failed(play, monkeypatch):
    view = play(LAST_BALL, physics=WRONG_PHYSICS)
    drawn_names = []
    for name in "draw_aiming_line", "draw_rebound_lines", "draw_paths":
        monkeypatch.setattr(TableCanvas, name, lambda *_, name=name, **__: drawn_names.append(name))
    send_action(view, "update_stroke", angle=270)
    assert set(drawn_names) == {"draw_aiming_line"}


def test_an_interrupted_function_is_not_called_again_while_aiming(play):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    view = play(LAST_BALL, physics=pb.CustomPhysics(raise_interrupt))
    with pytest.raises(KeyboardInterrupt):
        send_action(view, "update_stroke", angle=270)
    send_action(view, "update_stroke", angle=271)
    assert "A trial for the aiming line was interrupted." in get_status_html(view)


def test_the_aiming_aids_use_the_function(play):
    view = play(opponent=None, physics=HEAVY_CUE_BALL)
    [(cue_ball_speed, _), _] = view._state.shot.first_impact.velocities_after
    assert cue_ball_speed > 5


def test_a_failure_in_the_opponents_search_names_the_function_and_not_the_opponent(play):
    async def run_test():
        view = play(physics=WRONG_PHYSICS)
        view.game.shoot(*SHORT_MISS)
        await wait_until(lambda: view._state.mode == "paused")
        assert WRONG_MESSAGE in get_status_html(view)
        assert "In a trial shot of the computer's" in get_status_html(view)
        assert "could not move" not in get_status_html(view)

    asyncio.run(run_test())


def test_a_failed_hint_is_explained(play):
    view = play(opponent=None, house_rule=lambda game, shot, verdict: shot.speed)
    use_control(view, "hint")
    assert "the house rule <lambda> raised AttributeError" in get_status_html(view)


def test_the_animation_and_the_history_show_a_random_shot_as_it_was_played(play):
    async def run_test():
        view = play(opponent=None, physics=make_random_physics())
        await wait_until(lambda: view._state.mode == "aim")
        view.game.shoot(0, 65)
        [turn] = view.game.history
        assert (view._state.mode, view._state.shot.after) == ("playback", turn.after)
        send_action(view, "skip")
        use_control(view, "shot_list", 0)
        assert (view._state.mode, view._state.shot.after) == ("history", turn.after)

    asyncio.run(run_test())


def test_a_file_keeps_its_shots_when_code_gives_the_match_a_function(play, path):
    view = play(opponent=None, file=path)
    play_null_shots(view.game, 1).new_rack(HEAVY_CUE_BALL)
    play_null_shots(view.game, 2)
    assert "cannot hold a function). The file keeps the earlier shots." in get_status_html(view)
    assert read_saved_angles(path) == {"match.json": [1]}

    upload_file(view, encode_match(play_null_shots(pb.Game(), 3)))
    assert read_saved_angles(path) == {"match.json": [3], "match-2.json": [1]}
    use_control(view, "previous_match")
    assert view.game.physics == HEAVY_CUE_BALL
    upload_file(view, encode_match(pb.Game()))
    assert "Not saved" not in get_status_html(view)


def test_a_walkthrough_uses_the_functions_of_its_steps(play, tmp_path):
    game = pb.Game(physics=HEAVY_CUE_BALL, house_rule=limit_power)
    walkthrough = pb.Walkthrough("Ours", [pb.WalkthroughStep("Legal?", game, pb.Move(0, 50))])
    view = play(walkthrough)
    assert "a house rule · custom physics" in get_widget(view, "scoreboard").value
    use_control(view, "next_step")
    assert "House rule: Too hard." in get_status_html(view)
    assert view._state.shot.after == pb.simulate(game.table, 0, 50, HEAVY_CUE_BALL).after

    walkthrough.save(tmp_path / "sheet.html", include_answers=True)
    assert "House rule: Too hard." in (tmp_path / "sheet.html").read_text("utf-8")


def test_a_walkthrough_gives_a_house_rule_the_history_of_its_step(play):
    def count_shots(game, shot, verdict):
        return pb.Ruling(f"{len(game.history)} shots before.")

    game = play_null_shots(pb.Game(house_rule=count_shots), 1, 2)
    step = pb.WalkthroughStep("How many?", game, pb.Move(0, 1, game.legal_spot()))
    view = play(pb.Walkthrough("Ours", [step]))
    use_control(view, "next_step")
    assert "2 shots before." in get_status_html(view)


def test_opening_a_file_says_that_it_has_no_functions_and_keeps_the_match_that_has(play):
    view = play(house_rule=limit_power)
    upload_file(view, encode_match(pb.Game()))
    assert "It does not use your functions." in get_status_html(view)
    use_control(view, "previous_match")
    assert view.game.house_rule is limit_power


def test_one_change_of_aim_is_simulated_once_even_if_it_needs_a_call(play):
    calls = []

    def count_calls(position_a, position_b, velocity_a, velocity_b):
        calls.append(1)
        return (0, 0), velocity_a

    view = play(pb.Game("pro", pb.CustomPhysics(count_calls), table=LAST_BALL, group="red"))
    calls.clear()
    send_action(view, "update_stroke", angle=270, power=20)
    assert len(calls) == 1
