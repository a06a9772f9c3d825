"""Confinement of table state to the thread of one event loop."""

import asyncio
import contextlib
from collections.abc import Callable

# Runs a state change on the event loop, and then renders the state. Any thread may call it.
type Dispatcher = Callable[[Callable[[], object]], None]


def find_running_loop() -> asyncio.AbstractEventLoop | None:
    """Return the event loop that is running on the current thread, or None."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class LoopBinding:
    """A reference to the event loop on which a match controller and all its views run."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None

    def bind_running_loop(self) -> None:
        """Bind to the current thread's event loop, unless the bound loop is still running."""
        if self._loop is None or not self._loop.is_running():
            self._loop = find_running_loop()

    def run_on_loop(self, callback: Callable[[], object]) -> None:
        """Run `callback` on the thread of the bound loop.

        The call is synchronous on that thread, and on any thread if the loop is not running.
        Otherwise `callback` is queued, and this method returns without waiting for it.
        """
        loop = self._loop
        if loop is not None and loop.is_running() and find_running_loop() is not loop:
            with contextlib.suppress(RuntimeError):  # The loop may have closed since the check.
                loop.call_soon_threadsafe(callback)
                return
        callback()
