"""Diagrams of a collision between two balls, and of the effect of spin on the cue ball."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.patches import Circle

from ..physics import FRAME_RATE, Event, Shot
from ..rendering.figure import Plot
from ..table import CUE, DIAMETER, RADIUS, Point
from .drawing import draw_arrow, draw_ball, draw_ghost, draw_shot, set_viewport
from .stepper import generate_frame_distances
from .style import BLUE, GRAY, GREEN, ORANGE, figure

OBJECT_BALL = 1  # the number of the ball that the diagrams draw as the object ball
VELOCITY_ARROW_SCALE = 2.4  # px of arrow length per px/frame
DIRECTION_ARROW_LENGTH = 60  # px
# `stepper_figure` draws at most this many ghost balls, within this many px of the object ball's x.
MAX_GHOST_COUNT = 80
MAX_GHOST_DISTANCE = 260
POSITION_TOLERANCE = 1e-6  # px
SLIP_TOLERANCE = 1e-6  # px/frame; a ball with a lower slip speed is rolling


def collision_figure(contact: Event, title: str) -> Plot:
    """Plot the velocities at a collision, beside the kinetic energy before and after it.

    Parameters
    ----------
    contact : Event
        A "contact" event between the cue ball and a resting ball, such as `Shot.first_impact`.
    title : str
        The title of the figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure. Its first axes has the velocities, with the cue ball at the origin, and its
        second has the energy as a percentage of that before the collision.
    """
    plot, (velocity_axes, energy_axes) = figure(2, height=3.9)
    velocity_axes.get_gridspec().set_width_ratios([2, 1])
    _draw_velocities(velocity_axes, contact)
    _draw_energy_bars(energy_axes, contact)
    plot.suptitle(title)
    plot.legend(loc="outside lower center", ncols=4, frameon=False)
    return plot


def _draw_velocities(axes: Any, contact: Event) -> None:
    cue_center, ball_center = np.subtract(contact.positions, contact.positions[0])
    arrows_before = np.array(contact.velocities_before) * VELOCITY_ARROW_SCALE
    arrows_after = np.array(contact.velocities_after) * VELOCITY_ARROW_SCALE
    draw_ball(axes, CUE, cue_center)
    draw_ball(axes, OBJECT_BALL, ball_center)
    axes.axline(cue_center, ball_center, color=GRAY, lw=0.8, ls=":", label="line of centers")
    draw_arrow(axes, cue_center - arrows_before[0], arrows_before[0], GRAY, "cue ball before")
    draw_arrow(axes, cue_center, arrows_after[0], BLUE, "cue ball after")
    draw_arrow(axes, ball_center, arrows_after[1], ORANGE, "object ball after")
    set_viewport(axes, (-165, 195), (-125, 125))


def _draw_energy_bars(axes: Any, contact: Event) -> None:
    energy_before = np.square(contact.velocities_before).sum()
    percentages = 100 * np.square(contact.velocities_after).sum(axis=1) / energy_before
    cue_percentage, ball_percentage = percentages
    axes.bar("before", 100, color=GRAY)
    axes.bar("after", cue_percentage, color=BLUE)
    upper_bar = axes.bar("after", ball_percentage, bottom=cue_percentage, color=ORANGE)
    axes.bar_label(upper_bar, [f"{percentages.sum():.1f}% in all"])
    axes.set(ylabel="kinetic energy (% of before)", ylim=(0, 110))
    axes.grid(False, axis="x")


def stepper_figure(power: float, ball: Point, overlap_x: float | None) -> Plot:
    """Plot the cue ball after each frame, and the error of fixed-step collision detection.

    The cue ball starts at (0, 0) and rolls along the x axis.

    Parameters
    ----------
    power : float
        The cue ball's initial speed in px/frame, at least the stop speed of 0.05.
    ball : tuple of float
        The center (x, y) of the object ball in px.
    overlap_x : float or None
        The cue ball's x in px at the first detected overlap, as from `first_overlap`, or None if
        no overlap was detected.

    Returns
    -------
    matplotlib.figure.Figure
        The figure. The title of its axes states the outcome.
    """
    plot, axes = figure(height=3.5)
    ball_x, ball_y = ball
    frame_xs = list(generate_frame_distances(power))
    end_x = math.inf if overlap_x is None else overlap_x - POSITION_TOLERANCE
    ghost_xs = [x for x in frame_xs if x < end_x and abs(x - ball_x) < MAX_GHOST_DISTANCE]
    for x in ghost_xs[:MAX_GHOST_COUNT]:
        draw_ghost(axes, (x, 0), GRAY)
    axes.plot([], [], "o", mfc="none", mec=GRAY, ms=10, label="the cue ball, frame by frame")
    draw_ball(axes, OBJECT_BALL, ball)

    contact_x = ball_x - math.sqrt(max(DIAMETER**2 - ball_y**2, 0))
    if abs(ball_y) >= DIAMETER:
        title = "A true miss"
    elif max(frame_xs) <= contact_x:
        title = "The cue ball stops short"
    else:
        exact_angle = _draw_departure_arrow(axes, ball, contact_x, GREEN, "true direction")
        if overlap_x is None:
            title = "No frame sees an overlap: the cue ball passes through"
        else:
            draw_ball(axes, CUE, (overlap_x, 0))
            angle = _draw_departure_arrow(axes, ball, overlap_x, ORANGE, "the stepper's direction")
            title = f"The stepper's direction is off by {abs(angle - exact_angle):.1f}°"
    set_viewport(axes, (ball_x - 230, ball_x + 170), (-45, 100))
    axes.set_title(title)
    axes.legend(loc="upper left", frameon=False)
    return plot


def _draw_departure_arrow(axes: Any, ball: Point, cue_x: float, color: str, label: str) -> float:
    """Draw the direction of `ball` after a hit from (cue_x, 0), and return it in degrees."""
    ball_x, ball_y = ball
    angle = math.atan2(ball_y, ball_x - cue_x)
    vector = DIRECTION_ARROW_LENGTH * math.cos(angle), DIRECTION_ARROW_LENGTH * math.sin(angle)
    draw_arrow(axes, ball, vector, color, label)
    return math.degrees(angle)


def tip_figure(shot: Shot) -> Plot:
    """Plot the tip's contact point on the cue ball, beside the shot.

    The parts of the cue ball's path on which it slides are orange.

    Parameters
    ----------
    shot : Shot
        A shot that was simulated with cloth physics.

    Returns
    -------
    matplotlib.figure.Figure
        The figure. Its first axes has the cue ball, in radii, and its second the table, in px.
    """
    plot, (tip_axes, table_axes) = figure(2, height=3.7)
    tip_axes.get_gridspec().set_width_ratios([1, 4])
    _draw_tip_offset(tip_axes, shot)
    draw_shot(table_axes, shot)
    _draw_sliding_segments(table_axes, shot)
    return plot


def _draw_tip_offset(axes: Any, shot: Shot) -> None:
    side, top = shot.spin
    axes.add_patch(Circle((0, 0), 1, fc="white", ec="black"))
    axes.add_patch(Circle((0, 0), shot.physics.max_spin, fill=False, ec=GRAY, ls=":"))
    axes.add_patch(Circle((side, top), 0.13, color=BLUE))
    axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal")
    axes.set_title(f"The tip\nside {side:+.2f}\ntop {top:+.2f}", fontsize=11)
    axes.axis("off")


def _draw_sliding_segments(axes: Any, shot: Shot) -> None:
    # A ball that rolls without slipping has the velocity RADIUS * (spin_y, -spin_x).
    spin_x, spin_y, _ = shot.spins[:, CUE].T
    rolling_velocities = np.column_stack([spin_y, -spin_x]) * (RADIUS / FRAME_RATE)
    slip_speeds = np.linalg.norm(shot.velocities[:, CUE] - rolling_velocities, axis=1)
    is_sliding = slip_speeds > SLIP_TOLERANCE
    points = np.where(is_sliding[:, None], shot.positions[:, CUE], np.nan)  # NaN breaks the line
    axes.plot(*points.T, color="orange", lw=2.5)


def paths_figure(shots: Mapping[str, Shot]) -> Plot:
    """Plot the cue ball's path in several shots, each up to its first cushion contact.

    Parameters
    ----------
    shots : mapping of str to Shot
        One or more shots, by legend label. In each, the cue ball must travel along the x axis and
        first hit the same ball at the same point.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with axes in px whose origin is the cue ball's center at the contact.
    """
    plot, axes = figure(height=4.2)
    contact = next(iter(shots.values())).first_impact
    cue_center, ball_center = np.array(contact.positions)
    ball_offset = ball_center - cue_center
    for label, shot in shots.items():
        path = shot.path(CUE, end=_find_first_cushion_frame(shot))
        axes.plot(*(path - cue_center).T, lw=2, label=label)
    draw_ball(axes, CUE, (0, 0))
    draw_ball(axes, OBJECT_BALL, ball_offset)
    axes.plot([-250, 0], [0, 0], color=GRAY, lw=1, ls="--", label="the cue ball's first line")
    draw_arrow(axes, ball_offset, 3 * ball_offset, GRAY, "the other ball")
    set_viewport(axes, (-250, 420), (-290, 100))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return plot


def _find_first_cushion_frame(shot: Shot) -> float:
    """Return the frame of the cue ball's first cushion contact, or infinity if it has none."""
    for event in shot.events:
        if event.kind == "cushion" and CUE in event.balls:
            return event.frame
    return math.inf
