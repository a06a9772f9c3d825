"""Table state changes only on the event loop, and no shot from another thread is lost."""

import asyncio
import threading

import pytest

import poolbook as pb
from poolbook.storage import match_file
from poolbook.ui.activities.practice import DrillActivity, PracticeActivity
from poolbook.ui.match_controller import MatchController
from poolbook.ui.state.state import TableState
from poolbook.ui.view import TableView
from tests.support.positions import TWO_BALLS
from tests.support.table_driver import (
    get_widget,
    send_action,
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
    run_on_thread,
)


@pytest.fixture
def writer_threads(monkeypatch):
    """The threads that have assigned an attribute of table state, or have saved a match."""
    threads = set()
    original_sync_game = match_file.sync_game

    def record_assignment(instance, name, value):
        threads.add(threading.current_thread())
        object.__setattr__(instance, name, value)

    def record_save(*arguments):
        threads.add(threading.current_thread())
        return original_sync_game(*arguments)

    for cls in TableView, TableState, MatchController, PracticeActivity, DrillActivity:
        monkeypatch.setattr(cls, "__setattr__", record_assignment)
    monkeypatch.setattr(match_file, "sync_game", record_save)
    return threads


def test_a_shot_on_the_event_loop_is_saved_before_it_returns(play, path):
    async def run_scenario():
        play_null_shots(play(file=path, opponent=None).game, 1)
        assert read_saved_angles(path) == {"match.json": [1]}

    asyncio.run(run_scenario())


def test_a_shot_from_another_thread_is_saved_on_the_event_loop(play, path, writer_threads):
    async def run_scenario():
        view = play(file=path, opponent=None)
        run_on_thread(play_null_shots, view.game, 1, 2)
        assert not path.exists()
        await asyncio.sleep(0)
        assert read_saved_angles(path) == {"match.json": [1, 2]}

    asyncio.run(run_scenario())
    assert writer_threads == {threading.current_thread()}


def test_close_on_the_event_loop_saves_a_queued_shot(play, path, writer_threads):
    async def run_scenario():
        view = play(file=path, opponent=None)
        run_on_thread(play_null_shots, view.game, 1)
        view.close()
        assert read_saved_angles(path) == {"match.json": [1]}

    asyncio.run(run_scenario())
    assert writer_threads == {threading.current_thread()}


def test_a_shot_and_close_from_another_thread_run_on_the_event_loop(play, path, writer_threads):
    async def run_scenario():
        view = play(file=path, opponent=None)
        run_on_thread(play_null_shots, view.game, 1)
        run_on_thread(view.close)
        return view

    assert repr(asyncio.run(run_scenario())).startswith("<Closed table")
    assert read_saved_angles(path) == {"match.json": [1]}
    assert writer_threads == {threading.current_thread()}


def test_a_new_table_on_the_file_includes_a_queued_shot(play, path):
    async def run_scenario():
        run_on_thread(play_null_shots, play(file=path, opponent=None).game, 1)
        assert get_angles(play(file=path).game) == [1]

    asyncio.run(run_scenario())


@pytest.mark.parametrize("had_loop", [False, True])
def test_without_a_running_loop_a_save_and_close_are_synchronous(play, path, had_loop):
    async def open_table():
        return play(file=path, opponent=None)

    view = asyncio.run(open_table()) if had_loop else play(file=path, opponent=None)
    run_on_thread(play_null_shots, view.game, 1)
    assert read_saved_angles(path) == {"match.json": [1]}
    run_on_thread(view.close)
    assert repr(view).startswith("<Closed table")


def test_redo_restores_a_shot_that_another_thread_played_and_undid(play):
    async def run_scenario():
        view = play(opponent=None)
        run_on_thread(play_null_shots, view.game, 1)
        run_on_thread(view.game.undo)
        await asyncio.sleep(0)
        use_control(view, "redo")
        assert get_angles(view.game) == [1]

    asyncio.run(run_scenario())


def test_background_jobs_change_no_table_state(play, writer_threads):
    async def run_scenario():
        view = play(opponent=choose_short_miss)
        view.game.shoot(*SHORT_MISS)
        await wait_until(lambda: len(view.game.history) == 2)
        view = play(pb.DRILLS["Straight pot"])
        await wait_for_mode(view, "aim")
        use_control(view, "show_solution")
        await wait_until(lambda: view._state.advice_text)
        send_action(view, "shoot")
        send_action(view, "skip")
        assert "find a shot of your own" in view._state.prompt

    asyncio.run(run_scenario())
    assert writer_threads == {threading.current_thread()}


def test_each_drill_attempt_from_another_thread_is_counted_once(play, writer_threads):
    async def run_scenario():
        view = play(pb.DRILLS["Straight pot"])
        await wait_for_mode(view, "aim")
        run_on_thread(view.practice.shoot, *SHORT_MISS)
        run_on_thread(view.practice.undo)
        run_on_thread(view.practice.shoot, *SHORT_MISS)
        await wait_for_mode(view, "paused")
        assert "2 tries" in get_widget(view, "scoreboard").value

    asyncio.run(run_scenario())
    assert writer_threads == {threading.current_thread()}


def test_placements_and_slider_values_from_another_thread_apply_in_order(play, writer_threads):
    async def run_scenario():
        view = play(TWO_BALLS)
        await wait_for_mode(view, "aim")
        for x in 100, 200:
            run_on_thread(view.practice.place, x, 100)
        for power in 30, 0:
            run_on_thread(setattr, view.power, "value", power)
        await asyncio.sleep(0)
        assert view._state.stroke.power == view.power.value == 0
        use_control(view, "undo")
        assert view.practice.table[0] == (100, 100)

    asyncio.run(run_scenario())
    assert writer_threads == {threading.current_thread()}


def test_a_new_table_rebinds_its_file_after_the_first_loop_has_stopped(play, path, writer_threads):
    async def open_table():
        play(file=path, opponent=None)

    async def run_scenario():
        run_on_thread(play_null_shots, play(file=path).game, 1)
        await asyncio.sleep(0)
        assert read_saved_angles(path) == {"match.json": [1]}

    asyncio.run(open_table())
    asyncio.run(run_scenario())
    assert writer_threads == {threading.current_thread()}


def test_queued_changes_of_a_replaced_game_do_not_enable_redo(play):
    async def run_scenario():
        view = play(opponent=None)
        run_on_thread(play_null_shots, view.game, 1)
        run_on_thread(view.game.undo)
        controller = view._state.match
        controller.replace_game(pb.Game())
        controller.publish_changes()
        assert controller.find_redo_record() is None

    asyncio.run(run_scenario())


def test_a_stroke_update_does_not_rewrite_the_record_that_another_thread_may_be_changing(play):
    view = play(opponent="easy")
    record = view.game.record
    send_action(view, "update_stroke", angle=10)
    assert view.game.record is record
