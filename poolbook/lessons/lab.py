"""An interactive figure that is redrawn when a slider changes."""

import base64
import gc
import io
import threading
import traceback
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
from matplotlib.figure import Figure

from ..errors import InvalidInputError
from ..ui.fallback import KERNEL_STOPPED_HTML, RUN_ALL_MESSAGE, FallbackOutput

# The number of redraws between calls of `gc.collect`. Figures contain reference cycles, and about
# 25 MB of them accumulate before an automatic garbage collection.
REDRAWS_PER_COLLECTION = 5


def slider(label: str, low: float, high: float, value: float, step: float = 1) -> Any:
    """Create a labeled slider for a `Lab`.

    Parameters
    ----------
    label : str
        The text to the left of the slider.
    low : float
        The minimum value.
    high : float
        The maximum value, at least `low`.
    value : float
        The initial value. It is clamped to the range from `low` to `high`.
    step : int or float, default 1
        The increment. With an int the slider's values are ints. With a float they are floats,
        displayed with as many decimals as `step` has.

    Returns
    -------
    ipywidgets.IntSlider or ipywidgets.FloatSlider
        The widget, whose `value` attribute is its current value.

    Examples
    --------
    >>> from poolbook.lessons import slider
    >>> slider("angle (degrees)", 10, 80, value=45).value
    45
    >>> slider("power (px/frame)", 0.5, 65, value=30, step=0.5).value
    30.0
    """
    options = {
        "description": label,
        "min": low,
        "max": high,
        "value": value,
        "step": step,
        "style": {"description_width": "150px"},
        "layout": {"width": "560px", "max_width": "95%"},
    }
    if isinstance(step, int):
        return ipywidgets.IntSlider(**options)
    decimal_count = len(f"{step:g}".partition(".")[2])
    return ipywidgets.FloatSlider(**options, readout_format=f".{decimal_count}f")


class Lab:
    """A figure under a set of sliders, redrawn whenever a slider changes.

    To display a lab, make it the last expression of a cell. The figure is also stored in the
    notebook as a static image, which is shown when there is no kernel.

    The constructor calls `draw` once, and propagates its exceptions. If a later call raises, the
    lab keeps the previous figure and displays the error above it: the message of an
    `InvalidInputError`, or the full traceback of any other exception.

    Parameters
    ----------
    draw : callable
        A function that takes the value of each slider as a keyword argument, and returns a
        matplotlib figure, such as one from `figure`.
    **sliders : ipywidgets.Widget
        The sliders from `slider`, each named after a parameter of `draw`.

    Attributes
    ----------
    sliders : dict of str to ipywidgets.Widget
        The sliders by name. Assigning to a slider's `value` redraws the figure.
    image : ipywidgets.Image
        The widget that displays the figure. Its `value` is the PNG data.
    error_output : ipywidgets.HTML
        The widget that displays the error of the last redraw. Its `value` is "" after a success.

    Raises
    ------
    TypeError
        If `draw` does not return a figure.

    Examples
    --------
    >>> from poolbook.lessons import Lab, slider
    >>> from poolbook.lessons.drawing import shot_figure
    >>> def draw_bank(angle):
    ...     shot = pb.simulate(pb.Table({0: (300, 200)}), angle, 30)
    ...     return shot_figure({"A bank": shot})
    >>> lab = Lab(draw_bank, angle=slider("angle (degrees)", 10, 80, value=45))
    >>> lab.sliders["angle"].value
    45
    """

    def __init__(self, draw: Callable[..., Figure], **sliders: Any) -> None:
        self._draw = draw
        self.sliders = sliders
        self._redraw_lock = threading.Lock()
        self._redraw_count = 0
        self.image = ipywidgets.Image(value=self._render_png(), layout={"align_self": "flex-start"})
        self.error_output = ipywidgets.HTML()
        children = [
            *sliders.values(),
            ipywidgets.HTML(KERNEL_STOPPED_HTML),
            self.error_output,
            self.image,
        ]
        self._output = FallbackOutput(ipywidgets.VBox(children))
        for widget in sliders.values():
            widget.observe(self._on_slider_change, "value")

    def _render_png(self) -> bytes:
        plot = self._draw(**{name: widget.value for name, widget in self.sliders.items()})
        if not isinstance(plot, Figure):
            raise TypeError(f"draw must return its figure, not {plot!r}")
        buffer = io.BytesIO()
        plot.savefig(buffer, format="png")
        return buffer.getvalue()

    def _on_slider_change(self, _change: object) -> None:
        with self._redraw_lock:
            try:
                self.image.value = self._render_png()
            except Exception as error:  # a notebook does not display a callback's exception
                self.error_output.value = _format_error_html(error)
            else:
                self.error_output.value = ""
            self._redraw_count += 1
            if self._redraw_count % REDRAWS_PER_COLLECTION == 0:
                gc.collect()

    def _ipython_display_(self) -> None:
        png_base64 = base64.b64encode(self.image.value).decode()
        image_html = f'<img alt="The figure" src="data:image/png;base64,{png_base64}">'
        notice_html = f"<p><b>No sliders here?</b> {RUN_ALL_MESSAGE}</p>"
        self._output.display_with_fallback(notice_html + image_html, **{"image/png": png_base64})


def _format_error_html(error: Exception) -> str:
    """Return the message of an `InvalidInputError`, or the traceback of any other exception."""
    if isinstance(error, InvalidInputError):
        detail = escape(str(error))
    else:
        detail = f"<pre>{escape(''.join(traceback.format_exception(error)))}</pre>"
    return f"<b>Cannot draw this:</b> {detail}"
