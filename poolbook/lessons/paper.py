"""Rendering of ipycanvas drawing calls to a static figure, which is visible without a kernel."""

from collections.abc import Callable, Mapping
from typing import Any

from matplotlib.patches import Circle, Rectangle

from ..rendering.figure import Plot
from .drawing import make_panel_figure


class StaticCanvas:
    """The subset of `ipycanvas.Canvas` that the game loop lesson uses, drawn with matplotlib.

    `stills` passes an instance to its `draw` function. Coordinates are in canvas px, with the
    origin at the top left and y pointing down. Reading any other attribute of `ipycanvas.Canvas`
    raises AttributeError.

    Attributes
    ----------
    fill_style : str
        The matplotlib color of filled shapes, initially "black".
    stroke_style : str
        The matplotlib color of lines and outlines, initially "black".
    """

    def __init__(self, axes: Any) -> None:
        self._axes = axes
        self.fill_style = "black"
        self.stroke_style = "black"

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"a still figure cannot draw with {name}, though the live canvas may: "
            "skip the stills, and run the game's cell to see your change"
        )

    def clear(self) -> None:
        """Do nothing, because each panel is drawn once and starts empty."""

    def fill_rect(self, x: float, y: float, width: float, height: float) -> None:
        """Fill a rectangle with `fill_style`.

        Parameters
        ----------
        x, y : float
            The top left corner in px.
        width, height : float
            The size in px.
        """
        self._axes.add_patch(Rectangle((x, y), width, height, color=self.fill_style, lw=0))

    def fill_circle(self, x: float, y: float, radius: float) -> None:
        """Fill a circle with `fill_style`.

        Parameters
        ----------
        x, y : float
            The center in px.
        radius : float
            The radius in px.
        """
        self._axes.add_patch(Circle((x, y), radius, color=self.fill_style, lw=0))

    def stroke_circle(self, x: float, y: float, radius: float) -> None:
        """Draw the outline of a circle in `stroke_style`.

        Parameters
        ----------
        x, y : float
            The center in px.
        radius : float
            The radius in px.
        """
        self._axes.add_patch(Circle((x, y), radius, ec=self.stroke_style, fill=False))

    def stroke_line(self, x1: float, y1: float, x2: float, y2: float) -> None:
        """Draw a line segment in `stroke_style`.

        Parameters
        ----------
        x1, y1 : float
            The start point in px.
        x2, y2 : float
            The end point in px.
        """
        self._axes.plot([x1, x2], [y1, y2], color=self.stroke_style, lw=1)


def stills[World](
    draw: Callable[[StaticCanvas, World], None],
    size: tuple[float, float],
    worlds: Mapping[str, World],
) -> Plot:
    """Render a game's drawing function to a static figure, with one panel per game state.

    Parameters
    ----------
    draw : callable
        A function ``draw(canvas, world)``. The canvas supports `clear`, `fill_rect`,
        `fill_circle`, `stroke_circle`, `stroke_line`, `fill_style` and `stroke_style`.
    size : tuple of float
        The canvas's (width, height) in px.
    worlds : mapping of str to object
        One or more game states to pass to `draw`, by panel title.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with the origin of each panel at its top left.

    Examples
    --------
    >>> from poolbook.lessons.paper import stills
    >>> def draw_ball(canvas, x):
    ...     canvas.fill_circle(x, 50, 10)
    >>> plot = stills(draw_ball, (200, 100), {"before": 20, "after": 180})
    >>> len(plot.axes)
    2
    """
    width, height = size

    def draw_panel(axes: Any, world: World) -> None:
        draw(StaticCanvas(axes), world)
        axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        axes.set(xlabel="canvas x (px)", ylabel="canvas y (px)")

    return make_panel_figure(draw_panel, worlds)
