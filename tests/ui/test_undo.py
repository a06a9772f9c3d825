"""Every action can be undone, and stale messages and tasks do not change the table."""

import asyncio
import threading
from unittest import mock

import pytest

import poolbook as pb
from poolbook.storage.match_format import encode_match
from poolbook.ui.scheduler import JOB_THREAD_NAME
from poolbook.ui.state.tasks import BackgroundJob, PauseTask
from tests.support.positions import LAST_BALL, TWO_BALLS
from tests.support.table_driver import (
    get_page_state,
    get_status_html,
    get_widget,
    send_action,
    upload_file,
    use_control,
    wait_for_mode,
    wait_until,
)

from .helpers import (
    SHORT_MISS,
    choose_short_miss,
    get_angles,
    play_null_shots,
    read_saved_angles,
)


@pytest.mark.parametrize("shot_count", [0, 1])
def test_undo_reverts_one_new_rack_at_a_time_even_on_the_computers_turn(play, shot_count):
    view = play(opponent="easy")
    records = []
    play_null_shots(view.game, *range(shot_count))
    for _ in range(2):
        records.append(view.game.record)
        use_control(view, "new_rack")
    for record in reversed(records):
        use_control(view, "undo")
        assert view.game.record == record


def test_undo_and_redo_keep_the_rules_and_set_up_their_break(play):
    view = play(opponent=None)
    view.game.shoot(0, 65)
    use_control(view, "rules", "Pro")
    use_control(view, "undo")
    assert (view.game.rules.name, view.game.kitchen) == ("pro", True)
    use_control(view, "rules", "Casual")
    use_control(view, "redo")
    assert (view.game.rules.name, len(view.game.history)) == ("casual", 1)


def test_redo_does_not_restore_shots_of_a_different_match(play, path):
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1)
    pb.Game(table=LAST_BALL, group="red").save(path)
    use_control(view, "panel_toggle", True)
    assert (view.game.table, get_widget(view, "redo").disabled) == (LAST_BALL, True)


def test_open_match_reports_the_backup_file_once(play, path):
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1)
    upload_file(view, encode_match(pb.Game(table=LAST_BALL)))
    assert get_status_html(view).count("match-2.json") == 1


def test_a_table_reloads_its_file_before_an_action_and_pauses_its_opponent(play, path):
    view = play(file=path, opponent="easy")
    play_null_shots(view.game, 1, 2)
    play_null_shots(pb.Game.load(path), 3).save(path)
    view._state.match.refresh_from_file()
    assert (view._state.mode, "another table" in get_status_html(view)) == ("paused", True)
    play_null_shots(pb.Game.load(path), 4).save(path)
    use_control(view, "new_rack")
    assert read_saved_angles(path) == {"match.json": [1, 2, 3, 4]}


def test_the_list_reaches_every_shot_of_a_long_match(play):
    view = play(play_null_shots(pb.Game(), *range(450)), opponent=None)
    use_control(view, "panel_toggle", True)
    for _ in range(4):
        use_control(view, "shot_list", get_widget(view, "shot_list").options[-1][1])
    assert (view._state.activity.shot_index, get_widget(view, "replay_last").disabled) == (0, True)


def test_a_practice_position_persists_across_tabs_and_a_new_one_clears_redo(play):
    view = play(opponent=None)
    view.game.shoot(0, 65)
    use_control(view, "tab", "Practice")
    use_control(view, "panel_toggle", True)
    assert get_widget(view, "undo").disabled
    send_action(view, "place", 0, 100, 100)
    use_control(view, "undo")
    send_action(view, "place", 0, 200, 100)
    for tab in ("Match", "Practice"):
        use_control(view, "tab", tab)
    assert (view.practice.table[0], get_widget(view, "redo").disabled) == ((200, 100), True)


def test_retry_on_arcade_drops_the_spin_of_a_shot_on_cloth(play):
    view = play(TWO_BALLS, physics="cloth")
    send_action(view, "shoot", angle=90, power=2, top=0.4)
    use_control(view, "physics", "Arcade")
    use_control(view, "retry")
    assert (get_page_state(view)["power"], get_page_state(view)["top"]) == (2, 0)


def test_a_late_click_neither_retries_a_drill_nor_moves_a_ball(play):
    view = play(pb.DRILLS["Cut"])
    version = get_page_state(view)["version"]
    send_action(view, "shoot", power=3)
    send_action(view, "resume", version=version)
    assert view.practice.is_over
    view = play(TWO_BALLS)
    send_action(view, "place", 3, 100, 100, version=-1)
    assert view.practice.table == TWO_BALLS


def test_a_hint_and_a_placement_error_are_cleared_when_they_no_longer_apply(play):
    view = play(TWO_BALLS)
    use_control(view, "hint")
    assert "Hint:" in get_status_html(view)
    send_action(view, "update_stroke", angle=10)
    assert "Hint:" not in get_status_html(view)
    send_action(view, "place", 3, *TWO_BALLS[0])
    assert "no room" in get_status_html(view)
    send_action(view, "update_stroke", dragged_ball=None)
    assert "no room" not in get_status_html(view)


def test_a_job_continues_after_an_unrelated_error_and_is_discarded_once_replaced(play):
    async def run_scenario():
        view = play(opponent=None)
        release = threading.Event()
        results = []
        await wait_for_mode(view, "aim")
        state = view._state
        job = BackgroundJob("…", release.wait, results.append)
        view._dispatch(lambda: setattr(state, "task", job))
        upload_file(view, b"{")
        assert state.mode == "busy"
        pause = PauseTask("…", lambda: results.append("resumed"))
        view._dispatch(lambda: setattr(state, "task", pause))
        release.set()
        await wait_until(
            lambda: JOB_THREAD_NAME not in [thread.name for thread in threading.enumerate()]
        )
        await asyncio.sleep(0.01)
        assert results == []

    asyncio.run(run_scenario())


def test_a_computer_that_has_lined_up_does_not_shoot_once_another_view_is_active(play, monkeypatch):
    monkeypatch.setattr("poolbook.ui.scheduler.LINE_UP_DURATION", 0.3)

    async def run_scenario():
        old = play(opponent=choose_short_miss)
        old.game.shoot(*SHORT_MISS)
        await wait_for_mode(old, "line_up")
        play(old.game, opponent=None)
        await wait_for_mode(old, "paused", "aim")
        assert get_angles(old.game) == [90]

    asyncio.run(run_scenario())


def test_redo_restores_a_shot_that_was_undone_while_its_unsaved_match_had_no_table(play, path):
    view = play(file=path, opponent=None)
    with mock.patch("poolbook.storage.match_file.sync_game", side_effect=PermissionError):
        play_null_shots(view.game, 1, 2)
        view.close()
    view.game.undo()
    reopened_view = play(file=path)
    use_control(reopened_view, "redo")
    assert read_saved_angles(path) == {"match.json": [1, 2]}


def use_controls(view, *names):
    for name in names:
        use_control(view, name)


@pytest.mark.parametrize("new_rack_count", [1, 2])
def test_undoing_a_new_rack_restores_the_redo_of_a_win(play, new_rack_count):
    view = play(pb.Game(table=LAST_BALL, group="red"), opponent=None)
    view.game.shoot(270, 20)
    use_controls(view, "undo", *["new_rack"] * new_rack_count, *["undo"] * new_rack_count, "redo")
    assert (view.game.winner, view.game.score) == (0, (1, 0))


def test_the_computers_break_of_a_new_rack_does_not_discard_the_redo_of_a_win(play):
    view = play(pb.Game(table=LAST_BALL, group="red"), opponent="easy")
    view.game.shoot(270, 20)
    use_controls(view, "undo", "new_rack")
    assert view.game.player == 1
    play_null_shots(view.game, 1)
    use_controls(view, "undo", "redo")
    assert view.game.score == (1, 0)


def test_a_persons_shot_in_a_new_rack_replaces_the_earlier_redo(play):
    view = play(opponent=None)
    play_null_shots(view.game, 1)
    use_controls(view, "undo", "new_rack")
    play_null_shots(view.game, 2)
    use_controls(view, "undo", "undo", "redo", "redo")
    assert (get_angles(view.game), get_widget(view, "redo").disabled) == ([2], True)


def test_redo_includes_the_computers_reply_to_a_shot_that_was_redone(play):
    view = play(opponent="easy")
    play_null_shots(view.game, 1)
    use_controls(view, "undo", "redo")
    play_null_shots(view.game, 2)
    use_controls(view, "undo", "redo")
    assert get_angles(view.game) == [1, 2]


def test_redo_survives_a_new_table_and_opening_another_match(play):
    first_view = play(opponent=None)
    play_null_shots(first_view.game, 1)
    use_control(first_view, "undo")
    view = play(first_view.game)
    upload_file(view, encode_match(pb.Game(table=LAST_BALL)))
    use_controls(view, "previous_match", "redo")
    assert get_angles(view.game) == [1]


def test_the_backup_of_a_replaced_match_includes_its_undone_shots(play, path):
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1, 2)
    use_control(view, "undo")
    upload_file(view, encode_match(pb.Game(table=LAST_BALL)))
    assert read_saved_angles(path) == {"match.json": [], "match-2.json": [1, 2]}


def test_in_practice_only_a_shot_discards_the_redo_of_a_shot(play):
    view = play(TWO_BALLS)
    view.practice.shoot(270, 20)
    use_controls(view, "undo", "new_rack", "clear_table", "undo", "undo", "redo")
    assert get_angles(view.practice) == [270]
    use_controls(view, "undo", "new_rack")
    view.practice.shoot(0, 5)
    use_controls(view, "undo", "undo", "redo", "redo")
    assert get_angles(view.practice) == [0]
