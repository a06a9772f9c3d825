"""Functions that draw balls, arrows and tables on matplotlib axes, in table coordinates (px)."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from .. import validation
from ..physics import Model, PhysicsChoice, Shot, validate_physics
from ..rendering.figure import Plot
from ..rendering.svg import BLACK, RED, STAR_COLOR, STAR_VERTICES, WHITE, get_ball_color
from ..table import EIGHT, HEIGHT, RADIUS, RAIL, WIDTH, FloatArray, Point
from .style import figure

# The colors of the table.
CLOTH_COLOR = "#1b835a"
RAIL_COLOR = "#6e3d1b"
# The color of a red ball's path. A thin line in the ball's color has too little contrast on green.
RED_PATH_COLOR = "#ffa79e"


def draw_ball(axes: Any, ball: int, center: ArrayLike) -> None:
    """Draw the ball with the number `ball` at `center`."""
    x, y = np.asarray(center)
    color = get_ball_color(ball, False)
    axes.add_patch(Circle((x, y), RADIUS, fc=color, ec=BLACK, lw=0.6, zorder=3))
    if ball > EIGHT:
        axes.fill(*np.add(STAR_VERTICES, (x, y)).T, color=STAR_COLOR, lw=0, zorder=3)


def draw_ghost(axes: Any, spot: ArrayLike, color: str) -> None:
    """Draw a ghost ball: a dashed circle of one ball radius.

    Parameters
    ----------
    axes : matplotlib.axes.Axes
        The axes to draw on, whose units are px, such as ``shot_figure(shots).axes[0]``.
    spot : array_like
        The center (x, y) in px.
    color : str
        A matplotlib color.
    """
    x, y = np.asarray(spot)
    axes.add_patch(Circle((x, y), RADIUS, fill=False, ec=color, ls="--", zorder=2))


def draw_arrow(axes: Any, start: ArrayLike, vector: ArrayLike, color: str, label: str) -> None:
    """Draw an arrow from `start` to `start + vector`, and add `label` to the legend."""
    options = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches", "width": 0.03}
    axes.quiver(*np.asarray(start), *np.asarray(vector), color=color, zorder=4, **options)
    axes.plot([], [], color=color, lw=2.5, label=label)


def set_viewport(axes: Any, x_limits: tuple[float, float], y_limits: tuple[float, float]) -> None:
    """Set the axis limits in px, with equal x and y scales and no grid."""
    axes.set(xlim=x_limits, ylim=y_limits, aspect="equal", xlabel="x (px)", ylabel="y (px)")
    axes.grid(False)


def _compute_cloth_polygon(physics: Model) -> FloatArray:
    """Return the (n, 2) vertices of all cushions and jaws, in counterclockwise order."""
    table_center = np.array([WIDTH, HEIGHT]) / 2
    # Each cushion is a polyline of complex numbers, relative to the center of the table.
    polylines = [(np.array(cushion) - table_center) @ (1, 1j) for cushion in physics.cushions]
    polylines.sort(key=lambda polyline: np.angle(polyline.mean()))
    vertices = np.concatenate(
        [
            polyline if np.angle(polyline[-1] / polyline[0]) > 0 else polyline[::-1]
            for polyline in polylines
        ]
    )
    polygon: FloatArray = np.column_stack([vertices.real, vertices.imag]) + table_center
    return polygon


def draw_table(axes: Any, balls: Mapping[int, Point], physics: PhysicsChoice = None) -> None:
    """Draw balls at rest, on a table, on matplotlib axes.

    The axes get table coordinates in px, with equal scales, so a later plot on them lines up with
    the balls. The cloth has the `zorder` 1 and the balls 3, so a line is drawn between them.

    Parameters
    ----------
    axes : matplotlib.axes.Axes
        The axes to draw on. Their limits, aspect ratio, labels and background color are replaced.
    balls : Table or mapping of int to tuple of float
        The center (x, y) of each ball in px, by ball number. It may be empty.
    physics : {"arcade", "cloth"} or Physics or Cloth, optional
        The physics whose cushions and pockets are drawn. The default is "arcade".

    Raises
    ------
    InvalidInputError
        If `physics` is an unknown name.

    See Also
    --------
    draw_shot : Draw a table with the paths of a shot.

    Examples
    --------
    >>> from poolbook.lessons import draw_table, figure
    >>> plot, axes = figure()
    >>> draw_table(axes, pb.Table.rack(), "cloth")
    >>> lines = axes.plot([356, 928], [355, 355], color="white")
    >>> axes.get_xlabel()
    'x (px)'
    """
    validation.validate_instance("axes", axes, Axes, "the second result of plt.subplots()")
    if not isinstance(balls, Mapping):
        raise validation.make_type_error("balls", "a Table, such as shot.after", balls)
    model = validate_physics(physics)
    axes.set_facecolor(RAIL_COLOR)
    axes.fill(*_compute_cloth_polygon(model).T, color=CLOTH_COLOR, lw=0)
    for pocket in model.pockets:
        axes.add_patch(Circle(pocket.center, pocket.radius + 2, color=BLACK, lw=0))
    for ball, center in balls.items():
        draw_ball(axes, ball, center)
    set_viewport(axes, (-RAIL, WIDTH + RAIL), (-RAIL, HEIGHT + RAIL))


def draw_shot(axes: Any, shot: Shot) -> None:
    """Draw the table after a shot, with the path of each ball that moved, on matplotlib axes.

    A dashed circle marks the start of a path, and a cross marks the point at which a ball was
    pocketed. The axes get table coordinates in px, as in `draw_table`.

    Parameters
    ----------
    axes : matplotlib.axes.Axes
        The axes to draw on. Their limits, aspect ratio, labels and background color are replaced.
    shot : Shot
        The shot, on either physics.

    Raises
    ------
    TypeError
        If `shot` is not a `Shot`.

    See Also
    --------
    draw_table : Draw balls at rest.

    Examples
    --------
    >>> from poolbook.lessons import draw_shot, figure
    >>> shot = pb.simulate(pb.Table({0: (300, 200), 1: (600, 320)}), 18, 16)
    >>> plot, (table_axes, x_axes) = figure(columns=2)
    >>> draw_shot(table_axes, shot)
    >>> label = table_axes.annotate("cue ball", shot.after[0], color="white")
    >>> lines = x_axes.plot(shot.times, shot.positions[:, 0, 0])
    """
    validation.validate_instance("shot", shot, Shot, "pb.simulate(table, 0, 30)")
    draw_table(axes, shot.after, shot.physics)
    for ball, path in shot.paths.items():
        ball_color = get_ball_color(ball, False)
        path_color = RED_PATH_COLOR if ball_color == RED else ball_color
        draw_ghost(axes, path[0], path_color)
        axes.plot(*zip(*path, strict=True), color=path_color, lw=1.3)
        if ball in shot.pocketed:
            axes.plot(*path[-1], "X", color=ball_color, mec=WHITE, mew=0.7, ms=10, zorder=5)


def make_panel_figure[Item](
    draw_panel: Callable[[Any, Item], None], items: Mapping[str, Item]
) -> Plot:
    """Return a row of table-shaped panels, drawn by `draw_panel(axes, item)` and titled by key."""
    if len(items) == 1:
        plot, _ = figure(height=3.3, width=5.6)
    else:
        plot, _ = figure(len(items), height=2.8, width=8)
    for axes, (title, item) in zip(plot.axes, items.items(), strict=True):
        draw_panel(axes, item)
        axes.set_title(title, fontsize=11)
        axes.label_outer()
    return plot


def shot_figure(shots: Mapping[str, Shot]) -> Plot:
    """Plot shots side by side, each on a table with axes in px.

    A dashed circle marks the start of each ball that moved, a line marks its path, and a cross
    marks the point at which it was pocketed.

    Parameters
    ----------
    shots : mapping of str to Shot
        One or more shots, by panel title.

    Returns
    -------
    matplotlib.figure.Figure
        The figure. Its `axes` list has one entry per shot.

    Examples
    --------
    >>> from poolbook.lessons.drawing import shot_figure
    >>> table = pb.Table({0: (300, 200)})
    >>> plot = shot_figure({f"Power {power}": pb.simulate(table, 45, power) for power in (10, 30)})
    >>> [axes.get_title() for axes in plot.axes]
    ['Power 10', 'Power 30']
    """
    return make_panel_figure(draw_shot, shots)


def table_figure(balls: Mapping[int, Point], title: str) -> Plot:
    """Plot balls at rest on the arcade table, with axes in px.

    Parameters
    ----------
    balls : Table or mapping of int to tuple of float
        The center (x, y) of each ball in px, by ball number.
    title : str
        The title of the plot.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with one axes.
    """
    return make_panel_figure(draw_table, {title: balls})
