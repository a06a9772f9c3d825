"""Plots of a shot's speeds, energy and momentum against time, in SI units."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from .. import validation
from ..physics import FRAME_RATE, Shot
from ..table import BALL_COUNT, CUE, EIGHT, METERS_PER_PIXEL, RADIUS, FloatArray, validate_ball
from .figure import Plot
from .svg import get_ball_color

BALL_MASS = 0.17  # kg
INERTIA_PER_MASS = 2 / 5 * (RADIUS * METERS_PER_PIXEL) ** 2  # m², for a solid sphere

# The limits on the frames and the events at which the curves are sampled.
MAX_SAMPLED_FRAME_COUNT = 2000
MAX_SAMPLED_EVENT_COUNT = 1000
EVENT_OFFSET = 1e-9  # frames between an event and the sample on either side of it
MAX_MARKER_COUNT = 24  # a shot with more impacts is plotted without event markers
MARKER_COLORS = {"contact": "#d55e00", "cushion": "#009e73", "pocket": "#111111"}  # by Event.kind
MAX_SINGLE_COLUMN_ENTRIES = 8  # a legend with more entries has two columns


def plot_shot(shot: Shot, masses: Mapping[int, float] | None = None) -> Plot:
    """Plot each moving ball's speed, the kinetic energy and the total momentum against time."""
    mass_column = _make_mass_column({} if masses is None else masses)
    frames = _get_sample_frames(shot)
    times = np.array(frames) / FRAME_RATE
    velocities = shot.velocities_at(frames) * METERS_PER_PIXEL * FRAME_RATE
    figure = Plot(figsize=(8, 6.6), dpi=100, layout="constrained")
    speed_axes, energy_axes, momentum_axes = figure.subplots(3, sharex=True)
    _plot_speeds(speed_axes, times, velocities, list(shot.paths))
    _plot_energy(energy_axes, times, velocities, shot.spins_at(frames), mass_column)
    _plot_momentum(momentum_axes, times, velocities, mass_column)
    for axes in speed_axes, energy_axes, momentum_axes:
        _draw_event_markers(axes, shot, add_labels=axes is momentum_axes)
        axes.spines[["top", "right"]].set_visible(False)
        _add_legend(axes)
    figure.align_ylabels()
    return figure


def _make_mass_column(masses: Mapping[int, float]) -> FloatArray:
    """Validate `masses`, and return every ball's mass in kg, with the shape (16, 1)."""
    if not isinstance(masses, Mapping):
        raise validation.make_type_error("masses", "a dict such as {0: 0.51}", masses)
    column = np.full((BALL_COUNT, 1), BALL_MASS)
    for ball, mass in masses.items():
        name = f"the mass of ball {ball}"
        column[validate_ball(ball)] = validation.validate_finite(name, mass, minimum=0)
    return column


def _get_sample_frames(shot: Shot) -> list[float]:
    """Return whole frames, plus both sides of each event so that a discontinuity is vertical."""
    sample_count = min(shot.frames, MAX_SAMPLED_FRAME_COUNT) + 1
    frames: list[float] = np.linspace(0, shot.frames, sample_count).round().tolist()
    for event in shot.events[:MAX_SAMPLED_EVENT_COUNT]:
        if event.frame > 0:
            frames += [event.frame - EVENT_OFFSET, event.frame + EVENT_OFFSET]
    return sorted(frames)


def _plot_speeds(axes: Axes, times: FloatArray, velocities: FloatArray, balls: list[int]) -> None:
    for ball in balls:
        axes.plot(
            times,
            np.hypot(*velocities[:, ball].T),
            "--" if ball > EIGHT else "-",
            color="#9aa0a6" if ball == CUE else get_ball_color(ball, numbered=True),
            linewidth=2.5 if ball == CUE else 1.4,
            label="cue" if ball == CUE else str(ball),
        )
    axes.set(ylabel="speed (m/s)", ylim=(0, None))


def _plot_energy(
    axes: Axes, times: FloatArray, velocities: FloatArray, spins: FloatArray, masses: FloatArray
) -> None:
    translational = np.nansum(masses / 2 * velocities**2, axis=(1, 2))
    rotational = np.nansum(masses * INERTIA_PER_MASS / 2 * spins**2, axis=(1, 2))
    axes.plot(times, translational + rotational, color="#111111", linewidth=2, label="total")
    if rotational.any():
        axes.plot(times, translational, color="#0072b2", label="of motion")
        axes.plot(times, rotational, color="#e69f00", label="of spin")
    axes.set(ylabel="kinetic energy (J)", ylim=(0, None))


def _plot_momentum(
    axes: Axes, times: FloatArray, velocities: FloatArray, masses: FloatArray
) -> None:
    momentum_x, momentum_y = np.nansum(masses * velocities, axis=1).T
    axes.axhline(0, color="#888", linewidth=0.6)
    axes.plot(times, momentum_x, color="#0072b2", label="total, along x")
    axes.plot(times, momentum_y, color="#cc79a7", label="total, along y")
    axes.set(ylabel="momentum (kg·m/s)", xlabel="time (s)", xlim=(-times[-1] / 100, times[-1]))


def _draw_event_markers(axes: Axes, shot: Shot, *, add_labels: bool) -> None:
    """Draw a vertical line at each impact of `shot`, unless there are over MAX_MARKER_COUNT."""
    impacts = [event for event in shot.events if event.kind in MARKER_COLORS]
    if len(impacts) > MAX_MARKER_COUNT:
        return
    for kind in sorted({event.kind for event in impacts}):
        axes.vlines(
            [event.frame / FRAME_RATE for event in impacts if event.kind == kind],
            ymin=0,
            ymax=1,
            colors=MARKER_COLORS[kind],
            linestyles="dotted",
            label=kind if add_labels else "",
            linewidth=1,
            transform=axes.get_xaxis_transform(),
        )


def _add_legend(axes: Axes) -> None:
    handles, _ = axes.get_legend_handles_labels()
    if handles:
        column_count = 2 if len(handles) > MAX_SINGLE_COLUMN_ENTRIES else 1
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=column_count)
