"""The style of the lesson figures. It is applied per figure, so `rcParams` is not modified."""

from typing import Any

from ..rendering.figure import Plot

# Plot colors that are distinguishable with the common types of color blindness.
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
GRAY = "#6f6f6f"

GRID_COLOR = "#e8e8e8"  # the color of the grid lines


def figure(columns: int = 1, height: float = 3.3, width: float = 8) -> tuple[Plot, Any]:
    """Create a matplotlib figure with one row of axes, in the style of the lessons.

    The figure is not registered with pyplot, so it is safe to create in a `Lab`. To display it,
    make it the last expression of a cell.

    Parameters
    ----------
    columns : int, default 1
        The number of axes, at least 1.
    height : float, default 3.3
        The height of the figure in inches, at 100 px per inch.
    width : float, default 8
        The width of the figure in inches.

    Returns
    -------
    plot : matplotlib.figure.Figure
        The figure.
    axes : matplotlib.axes.Axes or numpy.ndarray
        The axes if `columns` is 1, and otherwise an array of them, as from `pyplot.subplots`.

    Examples
    --------
    >>> from poolbook.lessons import figure
    >>> plot, axes = figure()
    >>> powers = [10, 20, 40]
    >>> lines = axes.plot(powers, [pb.roll(power).distance for power in powers])
    >>> plot, (left_axes, right_axes) = figure(columns=2)
    """
    plot = Plot(figsize=(width, height), dpi=100, layout="constrained")
    subplots = plot.subplots(1, columns)
    for axes in plot.axes:
        axes.set_prop_cycle(color=[BLUE, ORANGE, GREEN, GRAY])
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color=GRID_COLOR)
        axes.set_axisbelow(True)
    return plot, subplots
