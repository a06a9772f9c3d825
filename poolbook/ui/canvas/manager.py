"""Canvases with a dedicated manager. No other Python module uses ipycanvas's private API.

By default ipycanvas sends the commands of all canvases through one global manager. With that
manager, a page that is reloaded during an animation stays blank, and closing a table during an
animation leaves the next table blank.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ipycanvas import Canvas
from ipycanvas.canvas import _CanvasManager
from ipycanvas.utils import commands_to_buffer
from ipywidgets import Layout


class Frame(NamedTuple):
    """An ipycanvas message that has not been sent. Its first buffer holds the commands."""

    metadata: dict[str, Any]
    buffers: list[memoryview]


class CanvasGroup:
    """A set of canvases whose drawing commands are sent to the page in batches."""

    def __init__(self) -> None:
        self._manager = _CanvasManager(caching=True)
        self._layout = Layout(width="100%", height="auto")
        self._canvases: list[Canvas] = []

    def create_canvas(self, width: int, height: int, on_screen: bool = False) -> Canvas:
        """Return a canvas of `width` × `height` px. If `on_screen`, it reports each page load."""
        canvas = Canvas(
            width=width,
            height=height,
            layout=self._layout,
            _canvas_manager=self._manager,
            _send_client_ready_event=on_screen,
        )
        self._canvases.append(canvas)
        return canvas

    @contextmanager
    def batch_commands(self) -> Iterator[None]:
        """Send all drawing commands of the `with` block as one message."""
        # Each batch must select its canvas, since a reloaded page has lost the last selection.
        self._manager._current_canvas = None
        try:
            yield
        finally:
            self._manager.flush()

    def record_frame(self, draw: Callable[[], object]) -> Frame:
        """Call `draw`, and return its drawing commands instead of sending them."""
        manager = self._manager
        manager._current_canvas = None
        try:
            draw()
            metadata, command_buffer = commands_to_buffer(manager._commands_cache)
            return Frame(metadata, [command_buffer, *manager._buffers_cache])
        finally:
            manager._commands_cache, manager._buffers_cache = [], []

    def close(self) -> None:
        """Close the canvases, their layout and their manager."""
        for widget in (*self._canvases, self._layout, self._manager):
            widget.close()
