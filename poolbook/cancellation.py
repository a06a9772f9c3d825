"""Cancellation of user code that may never return, by means of `sys.monitoring`.

Code can run forever only by looping or by calling functions. Once it is cancelled, every backward
jump and every function call in it raises `ExecutionCancelled`. A retry loop therefore ends even if
it catches BaseException, while `finally` blocks and `with` statements still release their locks.

Library code is never interrupted, since it may hold a lock.
"""

import os
import site
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Self

# Path prefixes of library code: the standard library, installed packages and poolbook.
LIBRARY_PREFIXES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    site.getusersitepackages(),
    f"{Path(__file__).parent}{os.sep}",
)
# Python reserves 0, 1, 2 and 5 for debuggers, coverage, profilers and optimizers.
MONITORING_TOOL_ID = 4
EVENTS = sys.monitoring.events


class ExecutionCancelled(BaseException):
    """Raised in user code by a `CancellationScope`.

    It derives from BaseException, so that `except Exception` in user code does not catch it.
    """


class CancellationScope:
    """A context manager in whose block the user code on the current thread can be cancelled.

    With neither argument, the code runs at full speed until `cancel` is called.

    Parameters
    ----------
    should_cancel : callable, optional
        Called at each loop iteration and function call of user code. A true result cancels it.
    max_line_count : int, optional
        The number of executed lines of user code after which it is cancelled.

    Attributes
    ----------
    is_cancelled : bool
        Whether the code was cancelled, even if it then caught the exception and returned.
    """

    def __init__(
        self, should_cancel: Callable[[], bool] | None = None, max_line_count: int | None = None
    ) -> None:
        self.is_cancelled = False
        self._should_cancel = should_cancel
        self._max_line_count = max_line_count
        self._line_count = 0
        self._line_count_at_checkpoint = 0

    def __enter__(self) -> Self:
        self._enclosing_scope = _thread_state.scope
        _thread_state.scope = self
        with _scopes_lock:
            _active_scopes.add(self)
            _update_monitored_events()
        return self

    def __exit__(self, *_exception_info: object) -> None:
        _thread_state.scope = self._enclosing_scope
        with _scopes_lock:
            _active_scopes.discard(self)
            _update_monitored_events()

    def cancel(self) -> None:
        """Cancel the user code, from any thread. After the `with` block, nothing is interrupted."""
        with _scopes_lock:
            self.is_cancelled = True
            _update_monitored_events()

    def _get_required_events(self) -> int:
        if self._max_line_count is not None:
            return EVENTS.JUMP | EVENTS.PY_START | EVENTS.LINE
        if self.is_cancelled or self._should_cancel:
            return EVENTS.JUMP | EVENTS.PY_START
        return EVENTS.NO_EVENTS

    def _raise_if_cancelled(self) -> None:
        if self._max_line_count is not None:
            if self._line_count == self._line_count_at_checkpoint:
                self._line_count += 1  # a loop within one line has no LINE events
            self._line_count_at_checkpoint = self._line_count
            if self._line_count > self._max_line_count:
                self.is_cancelled = True
        if self.is_cancelled or (self._should_cancel and self._should_cancel()):
            self.is_cancelled = True
            raise ExecutionCancelled


def cancel_when(should_cancel: Callable[[], bool]) -> CancellationScope:
    """Return a scope that cancels the user code on this thread once `should_cancel()` is true."""
    return CancellationScope(should_cancel)


class _ThreadState(threading.local):
    scope: CancellationScope | None = None  # the innermost


_thread_state = _ThreadState()
_active_scopes: set[CancellationScope] = set()  # of all threads
_retaining_block_count = 0  # the open `retain_monitoring_events` blocks, of all threads
_scopes_lock = threading.RLock()


def _update_monitored_events() -> None:
    """Enable only the events that an active scope requires. Events apply to all threads."""
    enabled_events = sys.monitoring.get_events(MONITORING_TOOL_ID)
    events = enabled_events if _retaining_block_count else EVENTS.NO_EVENTS
    for scope in _active_scopes:
        events |= scope._get_required_events()
    if events != enabled_events:
        sys.monitoring.set_events(MONITORING_TOOL_ID, events)


@contextmanager
def retain_monitoring_events() -> Iterator[None]:
    """Keep the events that a scope enables until the `with` block ends.

    Each change of events makes Python instrument the whole call stack again, which takes longer
    than a short function. Use this around many consecutive scopes.
    """
    global _retaining_block_count
    with _scopes_lock:
        _retaining_block_count += 1
    try:
        yield
    finally:
        with _scopes_lock:
            _retaining_block_count -= 1
            _update_monitored_events()


@cache
def is_library_file(source_path: object) -> bool:
    """Return whether a module's `__file__` is that of a library, and not of user code."""
    return str(source_path).startswith(LIBRARY_PREFIXES)


# Each callback identifies library code by its globals, since the code of a generated method, such
# as a dataclass's `__init__`, has no file name. DISABLE turns off one event at one instruction.


def _on_line(_code: CodeType, _line_number: int) -> object:
    if is_library_file(sys._getframe(1).f_globals.get("__file__")):
        return sys.monitoring.DISABLE
    if scope := _thread_state.scope:
        scope._line_count += 1
    return None


def _on_call_or_jump(_code: CodeType, offset: int, destination_offset: int = 0) -> object:
    is_forward_jump = destination_offset > offset
    if is_forward_jump or is_library_file(sys._getframe(1).f_globals.get("__file__")):
        return sys.monitoring.DISABLE
    if scope := _thread_state.scope:
        scope._raise_if_cancelled()
    return None


if sys.monitoring.get_tool(MONITORING_TOOL_ID) != __name__:  # this module may be reloaded
    sys.monitoring.use_tool_id(MONITORING_TOOL_ID, __name__)
sys.monitoring.register_callback(MONITORING_TOOL_ID, EVENTS.LINE, _on_line)
sys.monitoring.register_callback(MONITORING_TOOL_ID, EVENTS.JUMP, _on_call_or_jump)
sys.monitoring.register_callback(MONITORING_TOOL_ID, EVENTS.PY_START, _on_call_or_jump)
