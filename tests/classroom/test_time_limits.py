"""A check's own time limits govern marking, on a quiet machine and on a loaded one."""

import contextlib
import os
import subprocess
import sys
from functools import partial

import pytest

from poolbook.classroom.execution_plan import plan_steps
from poolbook.classroom.executor import STATEMENT_TIMEOUT, execute_steps
from poolbook.classroom.notebook import read_notebook
from poolbook.classroom.shell import AnswerKey, MarkingKernel
from poolbook.lessons.exercises import CHECKS
from poolbook.workers.pickling import serialize_object
from poolbook.workers.pool import WorkerPool
from tests.support.lesson_answers import compile_answer, get_solution_source
from tests.support.submissions import write_custom_lesson

# The timeout of the exercises here in a notebook, in seconds. Marking allows 0.45 s.
NOTEBOOK_TIMEOUT = 0.15
LOAD_PROCESS_COUNT = 4
SOLUTION_PLAYER = compile_answer("my_player", get_solution_source("my_player"))
SETUP_CELL = """
import os, time
from concurrent.futures import ThreadPoolExecutor

def work(seconds):
    end_time = time.thread_time() + seconds
    while time.thread_time() < end_time:
        pass
"""
# The body and the expected status of each answer.
ANSWERS = {
    "work_briefly": ("work(0.2)", "right"),
    "work_on_threads": ("list(ThreadPoolExecutor(2).map(work, [0.1, 0.1]))", "right"),
    "sleep_briefly": ("time.sleep(0.2)", "right"),
    "work_too_long": ("work(0.6)", "wrong"),
    "sleep_forever": ("while True: time.sleep(0.05)", "wrong"),
}


def check_speed(answer):
    answer.call_with_timeout((), NOTEBOOK_TIMEOUT, "Be quicker.")
    return "That is quick."


@pytest.fixture(scope="module")
def worker_pool():
    with WorkerPool([__name__]) as worker_pool:
        yield worker_pool


@pytest.fixture
def mark_cells(worker_pool, tmp_path):
    def mark_cells(cells, checks, timeout=STATEMENT_TIMEOUT):
        """Run a notebook of `cells` against `checks`, and return the `ExecutionLog`."""
        notebook = read_notebook(write_custom_lesson(tmp_path / "submission.ipynb", *cells))
        pickled_checks = {name: [serialize_object(check)] for name, check in checks.items()}
        kernel_factory = partial(MarkingKernel, {}, AnswerKey(pickled_checks, classes={}))
        steps = plan_steps(notebook, list(checks))
        with execute_steps(steps, kernel_factory, worker_pool, timeout) as (log, _):
            return log

    return mark_cells


@contextlib.contextmanager
def load_core(core):
    """Keep `core` busy with `LOAD_PROCESS_COUNT` processes, which end with this process."""
    script = f"import os\nwhile os.getppid() == {os.getpid()}: pass"
    with contextlib.ExitStack() as stack:
        for _ in range(LOAD_PROCESS_COUNT):
            # Linux shares a core among sessions first, and the workers have their own.
            process = subprocess.Popen([sys.executable, "-S", "-c", script], start_new_session=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            os.sched_setaffinity(process.pid, [core])
        yield


def mark_answers(mark_cells, *setup_cells):
    cells = [f"def {name}():\n    {body}" for name, (body, _) in ANSWERS.items()]
    log = mark_cells([SETUP_CELL, *setup_cells, *cells], dict.fromkeys(ANSWERS, check_speed))
    assert not log.errors
    return [(attempt.exercise_name, attempt.feedback.status) for attempt in log.attempts]


def test_marking_allows_three_times_the_timeout_and_does_not_repeat_a_check_that_timed_out(
    mark_cells,
):
    assert mark_answers(mark_cells) == [(name, status) for name, (_, status) in ANSWERS.items()]


@pytest.mark.skipif(sys.platform != "linux", reason="it needs CPU affinity")
def test_marks_are_the_same_on_a_loaded_machine(mark_cells):
    core = min(os.sched_getaffinity(0))
    with load_core(core):
        statuses = mark_answers(mark_cells, f"os.sched_setaffinity(0, [{core}])")
    assert statuses == [(name, status) for name, (_, status) in ANSWERS.items()]


def test_a_player_is_limited_for_each_move_and_not_for_all_racks(mark_cells):
    """With this timeout, a move may take 0.3 s and the check's own work 3 s."""
    cell = f"""
import time
from {__name__} import SOLUTION_PLAYER

def my_player(game, delays=[0.1] * 40):
    time.sleep(delays.pop() if delays else 0)
    return SOLUTION_PLAYER(game)
"""
    log = mark_cells([cell], {"my_player": CHECKS["my_player"]}, timeout=0.5)
    assert [attempt.feedback.status for attempt in log.attempts] == ["right"], log.attempts


@pytest.mark.parametrize("hang", ["while True: pass", "return 9 ** 9 ** exponent"])
def test_a_hang_is_stopped_at_the_checks_timeout_and_a_later_fix_counts(mark_cells, hang):
    cells = [
        f"def helper(exponent=9):\n    {hang}",
        "def answer():\n    helper()",
        "def helper():\n    return 1",
    ]
    first_attempt, last_attempt = mark_cells(cells, {"answer": check_speed}).attempts
    assert "0.45 s" in first_attempt.feedback.message
    assert last_attempt.feedback.status == "right"
