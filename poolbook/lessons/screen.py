"""A live canvas for the game loop lesson. It scales to the page, and works after a page reload."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from anywidget import AnyWidget
from ipycanvas import Canvas
from ipywidgets import HTML, GridBox, Label, Layout, VBox

from .. import validation
from ..ui.canvas.manager import CanvasGroup
from ..ui.fallback import KERNEL_STOPPED_HTML, RUN_ALL_MESSAGE, FallbackOutput


class _PointerOverlay(AnyWidget):
    """A transparent element over the canvas that sends pointer events to the kernel.

    ipycanvas's own events do not distinguish a right-click from a left-click. A message has the
    event's `kind`, and its `x` and `y` as fractions of the element's size.
    """

    _esm = """
    export default {
      render({ model, el }) {
        for (const [eventType, kind] of [["click", "click"], ["pointermove", "move"]]) {
          el.addEventListener(eventType, ({ offsetX, offsetY }) =>
            model.send({ kind, x: offsetX / el.clientWidth, y: offsetY / el.clientHeight }));
        }
      },
    };
    """


class Screen:
    """A canvas with a caption and pointer events, for a game loop in a notebook.

    To display a screen, make it the last expression of a cell. Coordinates are in canvas px, with
    the origin at the top left and y pointing down, at whatever size the page displays the canvas.

    Parameters
    ----------
    width, height : int
        The size of the canvas in px. A narrower page scales the canvas down.

    Attributes
    ----------
    caption : ipywidgets.Label
        The label under the canvas. Assign its text to ``caption.value``.
    showings : int
        The number of times that a page has loaded the canvas. A newly loaded canvas is blank, so
        redraw it whenever this number changes.

    Examples
    --------
    >>> from poolbook.lessons.screen import Screen
    >>> screen = Screen(400, 200)
    >>> def draw_ball(x, y):
    ...     with screen.frame() as canvas:
    ...         canvas.clear()
    ...         canvas.fill_circle(x, y, 10)
    ...     screen.caption.value = f"The ball is at ({x:.0f}, {y:.0f})."
    >>> screen.on("click", draw_ball)
    >>> draw_ball(200, 100)
    >>> screen.caption.value
    'The ball is at (200, 100).'
    """

    def __init__(self, width: int, height: int) -> None:
        self._canvas_group = CanvasGroup()
        self._canvas = self._canvas_group.create_canvas(width, height, on_screen=True)
        self._canvas.layout = Layout(grid_area="1 / 1", width="100%", height="auto")
        self._overlay = _PointerOverlay(layout=Layout(grid_area="1 / 1"))
        self._canvas.on_client_ready(self._on_client_ready)
        self.caption = Label()
        self.showings = 0
        layout = Layout(max_width=f"{width}px", grid_template_columns="minmax(0, 1fr)")
        layers = GridBox([self._canvas, self._overlay], layout=layout)
        self._output = FallbackOutput(VBox([layers, self.caption, HTML(KERNEL_STOPPED_HTML)]))

    def _on_client_ready(self) -> None:
        self.showings += 1

    def on(self, kind: str, handler: Callable[[float, float], object]) -> None:
        """Register a handler for a pointer event. Earlier handlers stay registered.

        Parameters
        ----------
        kind : {"click", "move"}
            The event: a click of the primary button, or a movement of the pointer.
        handler : callable
            A function ``handler(x, y)`` that receives the pointer's position in canvas px.

        Raises
        ------
        InvalidInputError
            If `kind` is another string.
        """
        kind = validation.validate_choice("kind", kind, ("click", "move"))

        def on_message(_widget: object, event: dict[str, Any], _buffers: object) -> None:
            if event["kind"] == kind:
                handler(event["x"] * self._canvas.width, event["y"] * self._canvas.height)

        self._overlay.on_msg(on_message)

    @contextmanager
    def frame(self) -> Iterator[Canvas]:
        """Batch the drawing calls of a `with` block into one message, which prevents flicker.

        Yields
        ------
        ipycanvas.Canvas
            The canvas. It keeps the previous frame until you call its `clear` method.
        """
        with self._canvas_group.batch_commands():
            yield self._canvas

    def _ipython_display_(self) -> None:
        self._output.display_with_fallback(f"<p><b>No game here?</b> {RUN_ALL_MESSAGE}</p>")
