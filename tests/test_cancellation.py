"""`cancel_when` interrupts any loop in user code, and never interrupts library code."""

import sys
import textwrap
import threading
from itertools import count

import pytest

import poolbook as pb
from poolbook.cancellation import (
    MONITORING_TOOL_ID,
    CancellationScope,
    ExecutionCancelled,
    cancel_when,
    retain_monitoring_events,
)

NOTEBOOK_SOURCE = """
def raise_value_error():
    return float("x")

def loop_without_except():
    for _ in range(10_000):
        pass

def loop_with_except_exception():
    for _ in range(10_000):
        try:
            raise_value_error()
        except Exception:
            continue

def loop_with_bare_except():
    for _ in range(10_000):
        try:
            value = float("x")
        except:
            continue

def loop_with_nested_bare_except():
    for _ in range(100):
        try:
            for _ in range(100):
                try:
                    raise_value_error()
                except:
                    pass
        except:
            pass

def loop_that_keeps_the_exception():
    errors = []
    for _ in range(10_000):
        try:
            raise_value_error()
        except BaseException as error:
            errors.append(error)

def loop_with_suppress():
    import contextlib
    for _ in range(10_000):
        with contextlib.suppress(BaseException):
            for _ in range(3): raise_value_error()

def retry_by_recursion(depth=0):
    try:
        raise_value_error()
    except BaseException:
        if depth < 200:
            retry_by_recursion(depth + 1)
"""


@pytest.mark.parametrize(
    "function_name",
    [
        "loop_without_except",
        "loop_with_except_exception",
        "loop_with_bare_except",
        "loop_with_nested_bare_except",
        "loop_that_keeps_the_exception",
        "loop_with_suppress",
        "retry_by_recursion",
    ],
)
def test_a_loop_can_be_cancelled_at_any_point(function_name):
    namespace = {}
    exec(NOTEBOOK_SOURCE, namespace)
    for line_limit in range(30):
        line_counter = count()
        with (
            pytest.raises(ExecutionCancelled),
            cancel_when(lambda limit=line_limit, counter=line_counter: next(counter) > limit),
        ):
            namespace[function_name]()
        assert next(line_counter) < line_limit + 20


@pytest.mark.skipif(
    sys.version_info < (3, 14, 8),
    reason="on CPython 3.14.6, an exception at this loop's jump bypasses `finally` and `with`",
)
def test_another_thread_cancels_only_the_code_in_the_scope_which_then_releases_its_lock():
    scope = CancellationScope()
    lock = threading.Lock()
    has_started = threading.Event()
    events = []

    def retry_while_locked():
        try:
            with scope, lock:
                try:
                    while True:
                        try:
                            has_started.set()
                        except BaseException:
                            continue
                finally:
                    events.append("cleaned up")
        except ExecutionCancelled:
            events.append("cancelled")

    thread = threading.Thread(target=retry_while_locked, daemon=True)
    thread.start()
    has_started.wait()
    scope.cancel()
    for _ in range(600):  # this loop is user code too
        thread.join(0.1)
    assert events == ["cleaned up", "cancelled"]
    assert not lock.locked()


def test_library_code_is_not_interrupted_even_in_a_generated_dataclass_method():
    with cancel_when(lambda: True):
        move = pb.Move(0, 10)
        text = textwrap.dedent(" a")
    assert move.power == 10
    assert text == "a"


def test_the_previous_trace_function_is_restored_after_a_cancellation():
    def ignore_trace_event(*_arguments):
        return None

    original_trace_function = sys.gettrace()
    sys.settrace(ignore_trace_event)
    try:
        with pytest.raises(ExecutionCancelled), cancel_when(lambda: True):
            ignore_trace_event()
        assert sys.gettrace() is ignore_trace_event
    finally:
        sys.settrace(original_trace_function)


def test_retained_events_stay_enabled_until_the_block_ends():
    with retain_monitoring_events():
        with CancellationScope(max_line_count=100):
            pass
        assert sys.monitoring.get_events(MONITORING_TOOL_ID) & sys.monitoring.events.LINE
    assert sys.monitoring.get_events(MONITORING_TOOL_ID) == 0
