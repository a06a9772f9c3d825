"""Execution of a table's pending task: a background job, a timer or an animation."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, assert_never

from ..cancellation import ExecutionCancelled, cancel_when
from .canvas.renderer import Renderer
from .event_loop import Dispatcher, find_running_loop
from .state.state import TableState
from .state.tasks import AnimationTask, BackgroundJob, PauseTask, PendingTask, TimerTask

# Seconds for the stick to rotate and draw back. It must match the animation in the style sheet.
LINE_UP_DURATION = 1.15
JOB_THREAD_NAME = "poolbook"  # the name of each thread that runs a background job


class Scheduler:
    """Starts the state's pending task, and discards the result of a task that was replaced."""

    def __init__(self, state: TableState, renderer: Renderer, dispatch: Dispatcher) -> None:
        self._state = state
        self._renderer = renderer
        self._dispatch = dispatch
        self._scheduled_task: PendingTask | None = None
        self._cancel_event: threading.Event | None = None  # of the latest background job

    def schedule_task(self) -> None:
        """Start the state's pending task if it is new, and cancel the previous one."""
        task = self._state.task
        if task is self._scheduled_task:
            return
        self.cancel_task()
        self._scheduled_task = task
        if task is None:
            return
        if loop := find_running_loop():
            self._start_task(task, loop)
        else:
            self._run_task_without_loop(task)

    def cancel_task(self) -> None:
        """Interrupt the opponent's function, if a background job is running it."""
        if self._cancel_event:
            self._cancel_event.set()
            self._cancel_event = None

    def _start_task(self, task: PendingTask, loop: asyncio.AbstractEventLoop) -> None:
        match task:
            case BackgroundJob():
                self._cancel_event = threading.Event()
                threading.Thread(
                    target=self._run_job_on_thread,
                    args=(task, self._cancel_event, loop),
                    name=JOB_THREAD_NAME,
                    daemon=True,
                ).start()
            case TimerTask():
                finish = self._state.finish_task
                loop.call_later(LINE_UP_DURATION, self._dispatch_if_current, task, finish)
            case AnimationTask():
                self._advance_animation(task, self._renderer.stream_animation(task.pace), loop)
            case PauseTask():
                pass  # The `resume` action finishes a `PauseTask`.
            case _:
                assert_never(task)

    def _run_task_without_loop(self, task: PendingTask) -> None:
        """Skip an animation, or run a job synchronously. The opponent does not move."""
        match task:
            case AnimationTask():
                self._state.finish_task()
            case BackgroundJob(is_opponent_move=False):
                self._dispatch_if_current(task, self._run_job(task))

    def _advance_animation(
        self, task: AnimationTask, delays: Iterator[float], loop: asyncio.AbstractEventLoop
    ) -> None:
        """Send one chunk of frames, and schedule the next after the delay that `delays` yields."""
        delay = next(delays, None)
        if delay is None:
            loop.call_later(0, self._dispatch_if_current, task, self._state.finish_task)
        else:
            advance = partial(self._advance_animation, task, delays, loop)
            loop.call_later(delay, self._dispatch_if_current, task, advance)

    def _run_job(self, job: BackgroundJob[Any]) -> Callable[[], None]:
        """Run `job`, and return a callback that applies its result or error to the state."""
        try:
            return partial(self._state.finish_task, job.compute())
        except Exception as error:
            return partial(self._state.on_task_error, error)

    def _run_job_on_thread(
        self,
        job: BackgroundJob[Any],
        cancel_event: threading.Event,
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        try:
            with contextlib.ExitStack() as stack:
                if job.is_opponent_move:
                    stack.enter_context(cancel_when(cancel_event.is_set))
                apply_outcome = self._run_job(job)
        except ExecutionCancelled:
            return
        # If the loop has closed, the outcome is discarded: this thread must not change the state.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(self._dispatch_if_current, job, apply_outcome)

    def _dispatch_if_current(self, task: PendingTask, action: Callable[[], object]) -> None:
        def run_if_current() -> None:
            if self._state.task is task:
                action()

        self._dispatch(run_if_current)
