"""The scheduler runs each type of pending task, with and without an event loop."""

import asyncio
import threading
from functools import partial

import pytest

import poolbook as pb
from poolbook.ui.scheduler import JOB_THREAD_NAME
from poolbook.ui.state.tasks import (
    AnimationTask,
    BackgroundJob,
    DisplayedMove,
    Pace,
    PauseTask,
    TimerTask,
)
from tests.support.table_driver import get_page_state, send_action, wait_for_mode, wait_until

from .helpers import SHORT_MISS

MOVE = DisplayedMove(pb.Game().position, pb.Move(*SHORT_MISS))


def start_task(view, task):
    view._dispatch(partial(setattr, view._state, "task", task))


def get_thread_name():
    return threading.current_thread().name


@pytest.mark.parametrize(("is_opponent_move", "mode"), [(False, "busy"), (True, "think")])
def test_a_job_computes_on_a_worker_and_finishes_on_the_event_loop(play, is_opponent_move, mode):
    thread_names = []

    def on_done(job_thread_name):
        thread_names.extend([job_thread_name, get_thread_name()])

    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        start_task(view, BackgroundJob("…", get_thread_name, on_done, is_opponent_move))
        assert get_page_state(view)["mode"] == mode
        await wait_until(lambda: thread_names)

    asyncio.run(run_scenario())
    assert thread_names == [JOB_THREAD_NAME, get_thread_name()]


@pytest.mark.parametrize(
    ("make_task", "mode"),
    [
        (partial(TimerTask, "…", MOVE), "line_up"),
        (partial(AnimationTask, "…", MOVE, Pace.REAL), "playback"),
    ],
)
def test_a_timer_or_animation_ignores_resume_and_finishes_without_input(play, make_task, mode):
    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        finished = asyncio.Event()
        start_task(view, make_task(finished.set))
        send_action(view, "resume")
        assert get_page_state(view)["mode"] == mode
        assert get_page_state(view)["angle"] == MOVE.move.angle
        await wait_until(finished.is_set)

    asyncio.run(run_scenario())


def test_a_click_wait_finishes_only_on_resume(play):
    async def run_scenario():
        view = play(opponent=None)
        await wait_for_mode(view, "aim")
        finished = asyncio.Event()
        start_task(view, PauseTask("…", finished.set))
        send_action(view, "skip")
        await asyncio.sleep(0.01)
        assert not finished.is_set()
        send_action(view, "resume")
        assert finished.is_set()

    asyncio.run(run_scenario())


def test_without_an_event_loop_only_animations_and_non_opponent_jobs_finish(play):
    view = play(opponent=None)
    results = []
    for task in (
        BackgroundJob("…", get_thread_name, results.append),
        BackgroundJob("…", get_thread_name, results.append, is_opponent_move=True),
        TimerTask("…", MOVE, partial(results.append, "timer")),
        AnimationTask("…", MOVE, Pace.REAL, partial(results.append, "animation")),
        PauseTask("…", partial(results.append, "click")),
    ):
        start_task(view, task)
    assert results == [get_thread_name(), "animation"]
