"""A background thread that polls running calls of user code, in order to time them out.

The thread does not run in the calling code, so polling adds almost nothing to a call's time.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

POLL_INTERVAL = 0.05  # seconds
THREAD_NAME = "poolbook-watchdog"

_callbacks: set[Callable[[], None]] = set()
_lock = threading.Lock()  # guards `_callbacks` and `_thread`
_thread: threading.Thread | None = None


def _poll_callbacks() -> None:
    """Call each callback at intervals, until there is none. One thread serves many short blocks."""
    global _thread
    while True:
        time.sleep(POLL_INTERVAL)
        with _lock:
            callbacks = tuple(_callbacks)
            if not callbacks:
                _thread = None
                return
        for callback in callbacks:
            callback()


@contextmanager
def poll_in_background(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` on another thread every `POLL_INTERVAL` seconds, during the `with` block.

    It may be called once more after the block has ended.
    """
    global _thread
    try:
        with _lock:
            _callbacks.add(callback)
            if _thread is None or not _thread.is_alive():  # a forked process inherits no thread
                _thread = threading.Thread(target=_poll_callbacks, name=THREAD_NAME, daemon=True)
                _thread.start()
        yield
    finally:
        with _lock:
            _callbacks.discard(callback)
