"""The playable table's logic, without a browser."""

import asyncio
import io
import json
import math
import sys
import threading
import time
import wave

import numpy as np
import pytest

import poolbook as pb
from poolbook.lessons.scenes import MIDGAME, POT_AND_SCRATCH
from poolbook.players.shot_analysis import PotType, classify_pot
from poolbook.rendering.svg import compute_sinking_point
from poolbook.storage.match_format import encode_match
from poolbook.ui.canvas import renderer
from poolbook.ui.canvas.animation import ShotAnimation
from poolbook.ui.canvas.audio import synthesize_audio
from poolbook.ui.canvas.manager import CanvasGroup
from poolbook.ui.canvas.spin_markers import SpinMarkers
from poolbook.ui.state.stroke import Stroke
from poolbook.ui.state.tasks import Pace
from poolbook.ui.widgets.controls import WIDGET_DEFINITIONS
from tests.support.positions import LAST_BALL
from tests.support.table_driver import (
    get_page_state,
    get_status_html,
    get_widget,
    is_visible,
    send_action,
    upload_file,
    use_control,
    wait_for_mode,
    wait_until,
)

from .helpers import (
    SHORT_MISS,
    choose_short_miss,
    run_on_thread,
)


def test_a_file_is_resumed_with_its_opponent_and_rules(play, path):
    play(file=path, opponent="Hard", rules="casual").game.shoot(0, 65)
    view = play(file=str(path))
    assert (len(view.game.history), view.game.rules.name) == (1, "casual")
    assert get_widget(view, "opponent_toggle").description == "Against Hard"
    use_control(view, "other_opponents", "A friend")
    pb.Game.load(path).save(path)
    assert "Player 2" in get_widget(play(file=path), "scoreboard").value


def test_opening_a_match_backs_up_the_replaced_match(play, path):
    view = play(file=path)
    data = encode_match(pb.Game(table=LAST_BALL))
    view.game.shoot(0, 65)
    upload_file(view, data)
    assert view.game.table == pb.Game.load(path).table == LAST_BALL
    assert len(pb.Game.load(path.with_name("match-2.json")).history) == 1
    assert "match-2.json" in get_widget(view, "status").value


def test_a_function_opponent_moves_and_undo_returns_to_the_human_shot(play, path):
    async def run_scenario():
        view = play(opponent=choose_short_miss, file=path)
        view.game.shoot(*SHORT_MISS)
        await wait_until(lambda: len(view.game.history) == 2 and view._state.mode == "aim")
        assert [turn.player for turn in view.game.history] == [0, 1]
        use_control(view, "undo")
        await asyncio.sleep(0.2)
        assert (view.game.history, view.aim.value, view.power.value) == ((), *SHORT_MISS)
        view.close()

    asyncio.run(run_scenario())
    assert "stands in for your player" in get_status_html(play(file=path))


def test_an_opponents_error_shows_as_text(play):
    def raise_key_error(game):
        raise KeyError("<script>")

    raise_key_error.__name__ = "<b>rival"

    async def run_scenario():
        view = play(opponent=raise_key_error)
        view.game.new_rack()
        await wait_until(lambda: "could not move" in get_widget(view, "status").value)
        page = get_widget(view, "status").value + get_widget(view, "scoreboard").value
        assert "&lt;script&gt;" in page
        assert "<b>rival" not in page.replace("<b>▸ &lt;b&gt;rival", "")

    asyncio.run(run_scenario())


@pytest.mark.parametrize("shared", ["game", "file"])
def test_the_table_left_by_rerunning_a_cell_stops_playing(play, path, shared):
    async def run_scenario():
        options = {"game": pb.Game()} if shared == "game" else {"file": path}
        old = play(opponent=choose_short_miss, **options)
        old.game.shoot(*SHORT_MISS)
        new = play(opponent=None, **options)
        await wait_until(lambda: old._state.mode in ("paused", "aim"))
        new.game.play(choose_short_miss(new.game))
        assert len(new.game.history) == len(old.game.history) == 2
        assert "Not saved" not in get_widget(new, "status").value

    asyncio.run(run_scenario())


@pytest.mark.parametrize("second_opponent", [None, "easy", choose_short_miss])
def test_tables_that_share_a_game_each_keep_their_own_opponent(play, second_opponent):
    view = play(opponent="hard")
    play(view.game, opponent=second_opponent).game.shoot(*SHORT_MISS)
    assert "Hard" in get_widget(view, "scoreboard").value
    assert get_widget(view, "opponent_toggle").description == "Against Hard"
    assert not view._state.feedback_message


def test_a_rejected_play_call_does_not_set_the_games_opponent(play, path):
    play(file=path, opponent="hard").game.save(path)
    game = pb.Game()
    with pytest.raises(ValueError, match="leave out rules="):
        play(game, file=path, rules="casual")
    assert game.opponent is None


def test_a_click_from_another_thread_runs_on_the_tables_loop(play):
    async def run_scenario():
        view = play(opponent=None)
        threads = []
        await wait_until(lambda: view._state.mode == "aim")
        view.game.watch(lambda: threads.append(threading.current_thread()))
        await asyncio.to_thread(send_action, view, "shoot", power=1)
        await wait_until(lambda: threads)
        assert threads == [threading.current_thread()]

    asyncio.run(run_scenario())


def test_a_widget_change_from_another_thread_is_applied_during_a_render(play):
    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        use_control(view, "panel_toggle", True)

        def enable_trails_on_thread(_change):
            run_on_thread(setattr, get_widget(view, "trails"), "value", True)

        get_widget(view, "opponent_toggle").observe(enable_trails_on_thread, "description")
        use_control(view, "search_levels", "Easy")
        await wait_until(lambda: view._state.flags["trails"])

    asyncio.run(run_scenario())


def test_a_tab_stays_selected_if_a_render_occurs_between_its_value_change_and_click(play):
    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        tab = get_widget(view, "tab")
        run_on_thread(setattr, tab, "value", "Practice")
        send_action(view, "update_stroke")
        run_on_thread(tab._handle_custom_msg, {"event": "click"}, [])
        await asyncio.sleep(0)
        assert (bool(view.practice), tab.value) == (True, "Practice")

    asyncio.run(run_scenario())


def test_the_stick_hides_for_half_a_second_and_mute_is_silent(play, monkeypatch):
    view = play(opponent=None)
    sounds = []
    monkeypatch.setattr(renderer.time, "monotonic", lambda: 0)
    view._renderer.table_canvas.canvas.send = lambda message, buffers: sounds.extend(
        buffers if "sound" in message else []
    )
    view.game.shoot(*SHORT_MISS)
    for audible in (True, False):
        use_control(view, "sound", audible)
        view._state.replay_shot(0, "", view._state.advance_turn)
        assert (max(view._renderer.stream_animation(Pace.REAL)), len(sounds)) == (0.5, 1)


def test_no_verdict_is_displayed_until_the_balls_stop(play):
    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        for name in "Player 1", "Player 2":
            view.game.play(pb.Move(*SHORT_MISS, place=view.game.legal_spot()))
            assert "Foul" not in get_status_html(view) + get_widget(view, "banner").value
            await wait_for_mode(view, "aim")
            assert f"{name} — Foul" in get_status_html(view)

    asyncio.run(run_scenario())


def test_the_menu_changes_the_rules_and_keeps_the_position(play):
    view = play(pb.Game(pb.Rules(legal_break=True), table=LAST_BALL, group="red"))
    use_control(view, "rules", "Standard")
    assert (view.game.rules.name, view.game.table) == ("standard", LAST_BALL)
    assert "solids, 7 down" in get_widget(view, "scoreboard").value
    use_control(view, "rules", "Custom")
    assert view.game.rules.legal_break


def test_the_displayed_sliders_are_the_views_attributes_and_limit_their_values(play):
    view = play()
    assert (get_widget(view, "aim"), get_widget(view, "power")) == (view.aim, view.power)
    assert is_visible(view, "aim") and is_visible(view, "power")
    view.aim.value, view.power.value = -30, 99
    assert (get_page_state(view)["angle"], get_page_state(view)["power"]) == (330, 65)
    send_action(view, "update_stroke", angle=12.5)
    assert (view.aim.value, view.power.value) == (12.5, 65)
    with pytest.raises(ValueError, match="power"):
        view.power.value = float("nan")


def test_only_a_new_match_shot_uses_fast_playback(play):
    async def count_ticks(view, shoot):
        await wait_for_mode(view, "aim")
        shoot()
        return ShotAnimation(view._state.shot, view._state.task.pace).tick_count

    async def run_scenario():
        table = pb.Table({0: (100, 300), 8: (900, 600), 9: (1000, 600)})
        match = play(pb.Game(table=table), opponent=None)
        practice = play(table)
        real_time_ticks = pb.simulate(table, 0, 8).frames
        assert 85 < await count_ticks(match, lambda: match.game.shoot(0, 8)) <= 94
        assert (
            await count_ticks(match, lambda: use_control(match, "replay_last"))
            == real_time_ticks
            > 230
        )
        assert await count_ticks(practice, lambda: practice.practice.shoot(0, 8)) == real_time_ticks

    asyncio.run(run_scenario())


def test_fast_playback_has_continuous_speed_and_ends_at_the_last_frame():
    shot = pb.simulate(pb.Table({0: (20, 300)}), 0, 25)
    steps = np.diff(shot.positions_at(shot.fast_playback_frames)[:, 0, 0])
    assert shot.fast_playback_frames[-1] == shot.frames
    assert 0 < steps.min() < 1
    assert (np.diff(steps) < 0).all()
    assert (steps[1:] / steps[:-1])[:100].min() > 0.97


def test_a_sound_starts_at_its_impact_and_its_volume_increases_with_speed():
    def measure_contact_peak(power):
        shot = pb.simulate(pb.Table({0: (100, 300), 1: (500, 300)}), 0, power)
        with wave.open(io.BytesIO(synthesize_audio(ShotAnimation(shot, "real")))) as sound:
            samples = abs(np.frombuffer(sound.readframes(10**7), np.int16))
        start = round(shot.events[1].frame / 60 * 22_050)
        assert samples[start - 100 : start].max() < samples[start : start + 100].max() / 10
        return samples[start : start + 100].max()

    assert measure_contact_peak(9) < measure_contact_peak(20) < measure_contact_peak(60)


def test_a_potted_ball_sinks_toward_its_pocket(play):
    canvas = play()._renderer.table_canvas
    drawn = []
    canvas.draw_balls = lambda balls: drawn.extend(ball for ball in balls if ball.depth)
    animation = ShotAnimation(pb.simulate(pb.Table({0: (693, 100)}), 270, 10), "real")
    for tick in range(animation.tick_count + 1):
        animation.draw_tick(canvas, tick, show_trails=True, show_arrows=True)
    depths = [ball.depth for ball in drawn]
    heights = [ball.center[1] for ball in drawn]
    assert len(drawn) == 14
    assert depths == sorted(depths)
    assert 19 > heights[0] > heights[-1] > -18


def test_two_potted_balls_each_sink_where_they_dropped():
    shot = pb.simulate(MIDGAME, POT_AND_SCRATCH.angle, POT_AND_SCRATCH.power)
    drops = [event for event in shot.events if event.kind == "pocket"]
    assert len(set(shot.pockets)) == 2
    assert all(
        math.dist(compute_sinking_point(shot, drop, 1), drop.positions[0]) < 60 for drop in drops
    )


def test_each_batch_is_one_message_that_names_its_canvas_on_a_private_manager():
    group = CanvasGroup()
    sent = []
    canvas = group.create_canvas(10, 10)
    group._manager.send = lambda _, buffers: sent.append(json.loads(bytes(buffers[0])))
    for _ in range(2):
        with group.batch_commands():
            canvas.fill_rect(0, 0, 1)
            canvas.sleep(16)
    assert [len(commands) for commands in sent] == [3, 3]
    assert sent[1][0][1] == [f"IPY_MODEL_{canvas.model_id}"]
    group.close()


def test_a_shot_meant_for_an_earlier_turn_is_dropped_and_a_new_rack_has_no_power(play):
    view = play(opponent=None)
    send_action(view, "update_stroke", power=30)
    version = get_page_state(view)["version"]
    use_control(view, "new_rack")
    send_action(view, "shoot", version=version, power=30)
    assert (view.game.history, view.power.value) == ((), 0)


def test_an_outdated_page_message_does_not_overwrite_a_value_set_in_code(play):
    view = play(opponent=None)
    version = get_page_state(view)["version"]
    view.aim.value, view.power.value = 30, 20
    for control in ("update_stroke", "shoot"):
        send_action(view, control, version=version, angle=10)
    assert (view.aim.value, get_page_state(view)["aimLocked"], view.game.history) == (30, True, ())


def test_a_rejected_placement_keeps_the_ball_in_hand_and_drops_the_queued_shot(play):
    view = play(pb.Game(table=LAST_BALL, group="yellow", ball_in_hand=True), opponent=None)
    send_action(view, "place", 0, 300, 300, dragged_ball=None)
    version = get_page_state(view)["version"]
    send_action(view, "place", 0, *LAST_BALL[8], power=20)
    assert (get_page_state(view)["draggedBall"], "no room" in get_status_html(view)) == (0, True)
    send_action(view, "shoot", version=version, dragged_ball=None)
    assert (view.game.history, view.game.table[0]) == ((), (300, 300))


def test_previous_match_restores_the_replaced_match(play):
    view = play(opponent=None)
    view.game.shoot(0, 65)
    use_control(view, "panel_toggle", True)
    assert not is_visible(view, "previous_match")
    upload_file(view, encode_match(pb.Game(table=LAST_BALL)))
    use_control(view, "previous_match")
    assert len(view.game.history) == 1


def test_a_file_message_stays_until_a_person_shoots(play):
    view = play(opponent=None)
    upload_file(view, encode_match(pb.Game()))
    use_control(view, "new_rack")
    assert "Opened mine.json" in get_status_html(view)
    send_action(view, "shoot", power=65)
    assert "Opened" not in get_status_html(view)


def test_an_error_from_open_match_persists_after_the_current_animation(play):
    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        view.game.shoot(*SHORT_MISS)
        upload_file(view, b"{")
        await wait_for_mode(view, "aim")
        send_action(view, "update_stroke", drag_position=(400, 400))
        assert "Cannot open mine.json" in get_status_html(view)

    asyncio.run(run_scenario())


def test_a_new_match_is_reported_as_saved_only_after_a_change_such_as_its_opponent(play, path):
    view = play(file=path)
    assert not get_page_state(view)["savedFileName"]
    use_control(view, "planner_levels", "Club")
    assert (get_page_state(view)["savedFileName"], pb.Game.load(path).opponent) == (
        "match.json",
        "club",
    )


def test_an_idle_table_reloads_its_changed_file(play, path):
    async def run_scenario():
        view = play(file=path, opponent=None)
        view.game.shoot(*SHORT_MISS)
        remote_game = pb.Game.load(path)
        remote_game.play(choose_short_miss(remote_game))
        path.write_bytes(encode_match(remote_game))
        await wait_until(
            lambda: len(view.game.history) == 2 and "caught up" in get_status_html(view)
        )

    asyncio.run(run_scenario())


def test_the_shot_list_includes_a_replayed_shot_but_not_a_new_one_during_playback(play):
    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        use_control(view, "panel_toggle", True)
        view.game.shoot(0, 65)
        assert len(get_widget(view, "shot_list").options) == 1
        send_action(view, "skip")
        use_control(view, "replay_last")
        assert (view._state.mode, len(get_widget(view, "shot_list").options)) == ("playback", 2)

    asyncio.run(run_scenario())


def test_a_change_of_physics_starts_a_rack_that_undo_reverts(play):
    view = play(opponent=None)
    use_control(view, "physics", "Real cloth")
    assert (view.game.physics.name, view.game.player) == ("cloth", 0)
    send_action(view, "shoot", power=65, top=-0.3)
    assert (view.game.history[0].move.spin, view._state.stroke.top) == ((0, -0.3), 0)
    position_in_progress = view.game.position
    use_control(view, "physics", "Arcade")
    assert (view.game.position.is_break, "Undo brings" in get_status_html(view)) == (True, True)
    use_control(view, "undo")
    assert (view.game.position, get_widget(view, "physics").label) == (
        position_in_progress,
        "Real cloth",
    )


def test_undo_reverts_one_step_and_redo_restores_it_until_a_new_shot(play):
    view = play(pb.Game(table=LAST_BALL, group="red"), opponent=None)
    send_action(view, "shoot", angle=270, power=20)
    use_control(view, "new_rack")
    for control, shots, rack, score in (
        ("undo", 1, 0, (1, 0)),
        ("undo", 0, 0, (0, 0)),
        ("redo", 1, 0, (1, 0)),
        ("redo", 1, 1, (1, 0)),
        ("undo", 1, 0, (1, 0)),
        ("undo", 0, 0, (0, 0)),
    ):
        use_control(view, control)
        game = view.game
        assert (len(game.history), game.position.rack, game.score) == (shots, rack, score)
    send_action(view, "shoot", angle=90, power=1)
    assert get_widget(view, "redo").disabled


def test_viewing_scrubbing_and_practicing_a_past_shot_do_not_change_the_match(play, path):
    view = play(pb.Game("standard", table=LAST_BALL, group="red"), opponent="easy", file=path)
    send_action(view, "shoot", angle=270, power=20)
    use_control(view, "new_rack")
    record = view.game.record
    saved = path.read_bytes()
    use_control(view, "shot_list", "1. You potted the 8 in the bottom middle · rack won")
    assert view._state.position == view.game.at(0).position == record.history[0].before
    use_control(view, "frame", 5)
    assert (view._state.mode, view._state.displayed_move.frame) == ("scrub", 5)
    use_control(view, "replay")
    use_control(view, "practice_shot")
    assert (view.practice.table, view.aim.value, view.power.value) == (LAST_BALL, 270, 20)
    send_action(view, "shoot", angle=200)
    assert (view.game.record, path.read_bytes()) == (record, saved)


def test_a_copy_at_an_earlier_shot_replays_to_the_same_position():
    game = pb.Game("standard")
    for _ in range(6):
        game.play(pb.Computer("easy", seed=1)(game))
    earlier = game.at(2)
    assert (earlier.history, len(game.history)) == (game.history[:2], 6)
    for turn in game.history[2:]:
        earlier.play(turn.move)
    assert earlier.position == game.at(6).position == game.position
    with pytest.raises(ValueError, match="shot"):
        game.at(7)


def test_the_main_controls_are_initially_visible_and_opening_a_menu_changes_nothing(play):
    view = play(opponent=None)
    record = view.game.record
    panels = {"scoreboard", "table_image", "banner", "status"}
    visible_controls = {name for name in WIDGET_DEFINITIONS if is_visible(view, name)} - panels
    assert visible_controls == {
        "tab",
        "undo",
        "redo",
        "hint",
        "new_rack",
        "opponent_toggle",
        "panel_toggle",
    }
    for name, value in (
        ("opponent_toggle", True),
        ("tab", "Practice"),
        ("tab", "Drills"),
        ("tab", "Match"),
    ):
        use_control(view, name, value)
    assert view.game.record == record


def test_the_aiming_line_ends_where_a_low_power_shot_stops(play):
    view = play(pb.Table({0: (800, 125), 1: (1200, 525)}), physics="cloth")
    send_action(view, "update_stroke", angle=45, power=5)
    assert view._state.shot.first_impact.kind == "stop"


def test_a_called_8_on_an_open_table_is_not_drawn_as_a_foul(play):
    table = pb.Table({0: (693, 300), 8: (693, 100), 9: (200, 500)})
    view = play(pb.Game("pro", table=table), opponent=None)
    send_action(view, "update_stroke", angle=270, power=20)
    assert not view._state.activity.is_foul_impact(view._state.shot.first_impact)
    send_action(view, "shoot")
    assert view.game.winner == 0


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
def test_the_inferred_call_is_correct_for_direct_pots_and_combinations(physics):
    angles = np.arange(0, 360, 0.15)
    checked_count = 0
    tables = [pb.Table({0: (346, 633), 8: (496, 665), 9: (700, 100)})]
    for table in tables + [pb.Table.random(16, seed) for seed in range(5)]:
        game = pb.Game("pro", physics, table=table, group="red")
        for angle in angles:
            shot = pb.simulate(table, angle, 20, physics)
            for ball, pocket in zip(shot.pocketed, shot.pockets, strict=True):
                if ball in game.targets and classify_pot(shot, ball) <= {PotType.COMBINATION}:
                    chosen = None if ball == shot.first_contact else ball
                    call = Stroke(angle, 20, called_ball=chosen).infer_call(
                        game.position, game.rules
                    )
                    assert call == (ball, pocket)
                    checked_count += 1
    assert checked_count > 20


@pytest.mark.parametrize(("top", "expected_sign"), [(-0.5, -1), (0.5, 1)])
def test_the_aiming_line_shows_draw_and_follow(play, top, expected_sign):
    view = play(pb.Table({0: (500, 300), 1: (600, 300)}), physics="cloth")
    lines = []
    view._renderer.table_canvas._draw_polyline = lines.append
    send_action(view, "update_stroke", angle=0, power=25, top=top)
    assert expected_sign * (lines[0][-1, 0] - 562) > 200


def test_spin_markers_rotate_forward_as_a_ball_rolls_and_backward_under_draw():
    def measure_roll_ratio(top):
        shot = pb.simulate(pb.Table({0: (100, 300)}), 0, 5, "cloth", spin=(0, top))
        markers = SpinMarkers()
        markers.orientations = np.tile(np.eye(3), (16, 1, 1))
        markers.rotate_balls(shot, 0, 1.5)
        return (
            np.arcsin(markers.orientations[0, 0, 2]) * 19 / (shot.positions_at(1.5)[0, 0, 0] - 100)
        )

    assert measure_roll_ratio(0.4) == pytest.approx(1, abs=0.01)
    assert measure_roll_ratio(-0.4) < -0.5


def test_the_call_is_inferred_from_the_aim_unless_the_player_selects_one(play):
    table = pb.Table({0: (693, 300), 3: (693, 100), 4: (200, 600), 8: (900, 600), 9: (99, 99)})
    view = play(pb.Game("pro", table=table, group="red"), opponent=None)

    def shoot_and_get_call():
        send_action(view, "shoot")
        call = view.game.history[-1].move.call
        use_control(view, "undo")
        return call

    send_action(view, "update_stroke", angle=270, power=15)
    assert "calling the 3 in the bottom middle" in get_status_html(view)
    assert shoot_and_get_call() == (3, "bottom middle")
    send_action(view, "next_pocket")
    assert shoot_and_get_call() == (3, "bottom right")
    use_control(view, "called_ball", 4)
    assert shoot_and_get_call() == (4, "bottom right")
    send_action(view, "safety")
    assert shoot_and_get_call() is None


@pytest.mark.parametrize("trigger", ["close", "undo", "another opponent", "cell rerun"])
def test_an_opponent_that_loops_forever_is_stopped(play, trigger):
    threads = []

    def loop_forever(game):
        threads.append(threading.current_thread())
        while True:
            time.sleep(0.001)

    async def run_scenario():
        view = play(opponent=loop_forever)
        send_action(view, "count_views", 1)
        view.game.shoot(*SHORT_MISS)
        await wait_until(lambda: threads)
        {
            "close": view.close,
            "undo": lambda: use_control(view, "undo"),
            "another opponent": lambda: use_control(view, "other_opponents", "A friend"),
            "cell rerun": lambda: send_action(view, "count_views", -1),
        }[trigger]()
        await wait_until(lambda: not threads[0].is_alive())
        assert len(threads) == 1

    asyncio.run(run_scenario())


def test_an_opponent_that_calls_exit_does_not_stop_the_kernel(play):
    async def run_scenario():
        view = play(opponent=lambda game: sys.exit(3))
        view.game.new_rack()
        await wait_until(lambda: "SystemExit: 3" in get_status_html(view))

    asyncio.run(run_scenario())
