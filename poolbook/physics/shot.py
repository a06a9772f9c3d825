"""Simulation of one shot: its result, and on demand its events and per-frame data."""

import csv
import io
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

import numpy as np
from numpy.typing import ArrayLike

from .. import validation
from ..errors import InvalidInputError
from ..table import (
    BALL_COUNT,
    CUE,
    METERS_PER_PIXEL,
    POCKETS,
    FloatArray,
    Point,
    Table,
    make_read_only,
    unpack_ball_mask,
    validate_ball,
)
from .base import (
    FRAME_RATE,
    NO_SPIN,
    RESULT_DTYPE,
    RESULT_STRUCT,
    Model,
    ResultArray,
    validate_power,
)
from .registry import PhysicsChoice, validate_physics, validate_spin
from .trajectory import Event, TimedPoint, Trajectory

if TYPE_CHECKING:
    from ..rendering.figure import Plot


def validate_table(table: object, physics: Model) -> Table:
    """Return `table` if it is a Table that has a cue ball and is legal under `physics`."""
    table = validation.validate_instance("table", table, Table, "Table.rack() or game.table")
    if CUE not in table:
        raise InvalidInputError("the table has no cue ball (ball 0) to shoot")
    physics.validate_table(table)
    return table


def _validate_frames(frames: ArrayLike) -> FloatArray:
    array = np.array(validation.validate_array("frames", frames), float, ndmin=1)
    if array.ndim > 1 or np.isnan(array).any():
        raise validation.make_type_error("frames", "a number or a flat list of numbers", frames)
    return array


@dataclass(frozen=True)
class Shot:
    """One shot, simulated until every ball is at rest, as `simulate` returns it.

    A shot is immutable, and is animated in a notebook. Its `events`, `paths` and per-frame
    arrays (`positions`, `velocities`, `spins`) are computed on first access. There are 60 frames
    per second, and frame 0 is the strike.

    Attributes
    ----------
    before : Table
        The balls before the shot.
    angle : float
        The cue ball's direction in degrees, counter-clockwise: 0 is right and 90 is up.
    power : float
        The cue ball's initial speed in px/frame.
    physics : Physics or Cloth
        The physics model.
    spin : tuple of float
        The cue tip's offset (side, top) in ball radii.
    after : Table
        The balls at rest after the shot, without those that were pocketed.
    first_contact : int or None
        The ball that the cue ball hit first, or None if it hit no ball.
    first_touched : tuple of int
        That ball, and any other that the cue ball hit at the same instant.
    pocketed : tuple of int
        The pocketed balls in chronological order. Ball 0 among them is a scratch.
    pockets : tuple of str
        The pocket name, from POCKETS, for each ball of `pocketed`.
    cushioned : tuple of int
        The balls that hit a cushion after the first contact, in ascending order.
    numbered : bool
        Whether the animation in a notebook shows ball numbers. It is ignored in comparisons.
    """

    before: Table
    angle: float
    power: float
    physics: Model
    spin: Point
    after: Table
    first_contact: int | None
    first_touched: tuple[int, ...]
    pocketed: tuple[int, ...]
    pockets: tuple[str, ...]
    cushioned: tuple[int, ...]
    numbered: bool = field(default=False, compare=False)

    @cached_property
    def _trajectory(self) -> Trajectory:
        """The trajectory, from a second simulation, because few callers need it."""
        tables, strikes, after, results = _make_engine_arrays(
            self.before, self.angle, self.power, self.spin
        )
        trajectory = self.physics.record_trajectory(tables, strikes, after, results)
        if self.physics.user_functions and Table.from_array_unchecked(after[0]) != self.after:
            raise InvalidInputError(
                f"{self.physics!r} now gives another result for {self!r}, so its motion is "
                "unknown: a batch keeps only results. Use simulate, which keeps the motion too"
            )
        return trajectory

    @cached_property
    def frames(self) -> int:
        """The number of frames until every ball is at rest, at least 1."""
        return self._trajectory.count_frames()

    @property
    def fast_playback_frames(self) -> FloatArray:
        """The frames to display at 60 per second, with an arcade shot's slow end sped up."""
        return self._trajectory.compute_fast_playback_frames()

    @property
    def events(self) -> tuple[Event, ...]:
        """Every `Event` in chronological order, starting with the strike."""
        if CUE not in self.before:  # a batch leaves such a table unchanged
            return ()
        return self._trajectory.events

    @property
    def first_impact(self) -> Event:
        """The cue ball's first contact, cushion or pocket event, or its stop if it has none.

        Raises
        ------
        InvalidInputError
            If the shot is from a batch, and its table has no cue ball.
        """
        if CUE not in self.before:
            raise InvalidInputError(
                "the shot has no first_impact, because its table has no cue ball (ball 0)"
            )
        kinds = "contact", "cushion", "pocket", "stop"
        return next(event for event in self.events if event.kind in kinds)

    @property
    def _all_frames(self) -> FloatArray:
        return np.arange(self.frames + 1.0)

    @cached_property
    def times(self) -> FloatArray:
        """The time of every frame, in seconds from the strike. Shape (frames + 1,)."""
        return make_read_only(self._all_frames / FRAME_RATE)

    @cached_property
    def positions(self) -> FloatArray:
        """The centers in px, NaN for a ball off the table. Shape (frames + 1, 16, 2)."""
        return make_read_only(self._trajectory.compute_positions(self._all_frames))

    @cached_property
    def velocities(self) -> FloatArray:
        """The exact velocities in px/frame, NaN off the table. Shape (frames + 1, 16, 2)."""
        return make_read_only(self._trajectory.compute_velocities(self._all_frames))

    @cached_property
    def spins(self) -> FloatArray:
        """The angular velocities about x, y and z (up) in rad/s. Shape (frames + 1, 16, 3).

        Under cloth physics they are NaN for a ball off the table. Under arcade physics all are 0.
        """
        return make_read_only(self._trajectory.compute_spins(self._all_frames))

    def positions_at(self, frames: ArrayLike) -> FloatArray:
        """Return every ball's center at each of `frames`.

        Parameters
        ----------
        frames : float or 1-D array_like
            Frame numbers in any order, which may be fractional. A frame before the strike gives
            the initial centers, and a frame after the end gives the final ones.

        Returns
        -------
        ndarray of float, shape (len(frames), 16, 2)
            The centers in px, with NaN for a ball that is off the table.

        Raises
        ------
        TypeError
            If `frames` is not numeric, has more than one dimension, or contains NaN.
        """
        return make_read_only(self._trajectory.compute_positions(_validate_frames(frames)))

    def velocities_at(self, frames: ArrayLike) -> FloatArray:
        """Return every ball's exact velocity at each of `frames`.

        Parameters
        ----------
        frames : float or 1-D array_like
            Frame numbers in any order, which may be fractional.

        Returns
        -------
        ndarray of float, shape (len(frames), 16, 2)
            The velocities in px/frame, with NaN for a ball that is off the table.

        Raises
        ------
        TypeError
            If `frames` is not numeric, has more than one dimension, or contains NaN.
        """
        return make_read_only(self._trajectory.compute_velocities(_validate_frames(frames)))

    def spins_at(self, frames: ArrayLike) -> FloatArray:
        """Return every ball's angular velocity at each of `frames`.

        Parameters
        ----------
        frames : float or 1-D array_like
            Frame numbers in any order, which may be fractional.

        Returns
        -------
        ndarray of float, shape (len(frames), 16, 3)
            The components about x, y and z (up) in rad/s, as in `spins`.

        Raises
        ------
        TypeError
            If `frames` is not numeric, has more than one dimension, or contains NaN.
        """
        return make_read_only(self._trajectory.compute_spins(_validate_frames(frames)))

    @cached_property
    def _timed_paths(self) -> dict[int, list[TimedPoint]]:
        return self._trajectory.compute_timed_paths() if CUE in self.before else {}

    def path(self, ball: int, start: float = 0, end: float = math.inf) -> tuple[Point, ...]:
        """Return the vertices of a polyline that follows one ball's center.

        Parameters
        ----------
        ball : int
            The ball number, from 0 to 15.
        start, end : float, optional
            Return only the vertices between these frames, inclusive. The default is the whole shot.

        Returns
        -------
        tuple of (x, y)
            The center in px at each of the ball's events, and enough points to follow a curve to
            within 0.2 px. Empty if the ball never moved.

        Raises
        ------
        InvalidInputError
            If `ball` is out of range.
        """
        timed_path = self._timed_paths.get(validate_ball(ball), ())
        return tuple([point for frame, point in timed_path if start <= frame <= end])

    @property
    def paths(self) -> dict[int, tuple[Point, ...]]:
        """The `path` of each ball that moved, by ball number."""
        return {ball: self.path(ball) for ball in sorted(self._timed_paths)}

    def to_csv(self, path: str | os.PathLike[str] | TextIO, units: str = "si") -> Path | None:
        """Write every ball's position, velocity and spin at every frame to a CSV file.

        There is one row per frame and ball, and the header gives the units. After a ball is
        pocketed, its cells are empty.

        Parameters
        ----------
        path : str, path-like or text file
            The file to write, which must end in .csv. An existing file is replaced atomically.
            An open text file, such as an `io.StringIO`, is written at its position and left open.
        units : {"si", "px"}, default "si"
            Meters and m/s, or px and px/frame. Spin is in rad/s in both.

        Returns
        -------
        pathlib.Path or None
            If the file contained a saved match or a notebook, the numbered backup of that, such as
            shot-2.csv. Otherwise None.

        Raises
        ------
        InvalidInputError
            If `path` has another suffix, or `units` is unknown.
        OSError
            If the file cannot be written. An existing file is then unchanged.
        """
        from ..storage import atomic_file

        unit_system = UNIT_SYSTEMS[validation.validate_choice("units", units, UNIT_SYSTEMS)]
        if hasattr(path, "write"):
            path.write(_format_csv(self, unit_system, "\n"))  # a text file translates newlines
            return None
        file_path = validation.validate_file_path(path, [".csv"])
        return atomic_file.write_file(file_path, _format_csv(self, unit_system, "\r\n").encode())

    def plot(self, masses: Mapping[int, float] | None = None) -> Plot:
        """Plot each ball's speed, and the total kinetic energy and momentum, against time.

        Parameters
        ----------
        masses : dict of int to float, optional
            Masses in kg by ball number, for a `CustomPhysics` with unequal masses, such as
            ``{0: 0.51}``. Every other ball has 0.17 kg.

        Returns
        -------
        matplotlib.figure.Figure
            The plots in SI units. The figure displays itself in a notebook.
        """
        from ..rendering.shot_plot import plot_shot

        return plot_shot(self, masses)

    def save(self, path: str | os.PathLike[str], numbered: bool = True) -> Path | None:
        """Write an image of the paths and final positions, or an animation of the shot.

        Parameters
        ----------
        path : str or path-like
            The file to write: .png or .svg for an image, or .gif for an animation. An existing
            file is replaced atomically.
        numbered : bool, default True
            Whether to draw the ball numbers.

        Returns
        -------
        pathlib.Path or None
            If the file contained a saved match or a notebook, the numbered backup of that, such as
            shot-2.png. Otherwise None.

        Raises
        ------
        InvalidInputError
            If `path` has another suffix.
        OSError
            If the file cannot be written. An existing file is then unchanged.
        """
        from ..rendering.export import ENCODERS_BY_SUFFIX
        from ..storage import atomic_file

        file_path = validation.validate_file_path(path, ENCODERS_BY_SUFFIX)
        encode_shot = ENCODERS_BY_SUFFIX[file_path.suffix.lower()]
        data = encode_shot(self, validation.validate_bool("numbered", numbered))
        return atomic_file.write_file(file_path, data)

    def __repr__(self) -> str:
        side, top = self.spin
        spin_text = f", spin ({side:g}, {top:g})" if side or top else ""
        return (
            f"<Shot at {self.angle:g}°, power {self.power:g}{spin_text}: "
            f"first contact {self.first_contact}, pocketed {list(self.pocketed)}>"
        )

    def _repr_html_(self) -> str:
        from ..rendering.animation import render_animation, render_image_tag

        return render_image_tag(render_animation(self, self.numbered), repr(self).strip("<>"))

    def _repr_svg_(self) -> str:
        from ..rendering.svg import render_position

        return render_position(self.after, self.paths, self.numbered, physics=self.physics)


class UnitSystem(NamedTuple):
    """The units of a CSV export. Each scale converts from px or px/frame to the named unit."""

    length_unit: str
    length_scale: float
    speed_unit: str
    speed_scale: float


# The values of the `units` parameter of `Shot.to_csv`.
UNIT_SYSTEMS = {
    "si": UnitSystem("m", METERS_PER_PIXEL, "m/s", METERS_PER_PIXEL * FRAME_RATE),
    "px": UnitSystem("px", 1.0, "px/frame", 1.0),
}


def _format_csv(shot: Shot, units: UnitSystem, line_terminator: str) -> str:
    header = [
        *("frame", "time (s)", "ball"),
        *(f"{axis} ({units.length_unit})" for axis in "xy"),
        *(f"v{axis} ({units.speed_unit})" for axis in "xy"),
        *(f"spin {axis} (rad/s)" for axis in "xyz"),
    ]
    balls = list(shot.before)
    columns = shot.positions * units.length_scale, shot.velocities * units.speed_scale, shot.spins
    # Rounding turns an error such as 4e-14 into 0, and adding 0.0 turns -0.0 into 0.0.
    samples = np.dstack(columns)[:, balls].round(12) + 0.0
    empty_cells = [None] * samples.shape[-1]
    buffer = io.StringIO(newline="")
    writer = csv.writer(buffer, lineterminator=line_terminator)
    writer.writerow(header)
    for frame, time in enumerate(shot.times.round(9).tolist()):
        for ball, values in zip(balls, samples[frame].tolist(), strict=True):
            is_pocketed = math.isnan(values[0])
            writer.writerow([frame, time, ball, *(empty_cells if is_pocketed else values)])
    return buffer.getvalue()


def _make_engine_arrays(
    table: Table, angle: float, power: float, spin: Point
) -> tuple[FloatArray, FloatArray, FloatArray, ResultArray]:
    """Return `tables`, `strikes`, `after` and `results` for a one-shot `Model.run_engine` call."""
    strikes = np.array([(0, angle, power, *spin)], float)
    return table.array[None], strikes, np.empty((1, BALL_COUNT, 2)), np.empty(1, RESULT_DTYPE)


def make_shot(
    table: Table,
    angle: float,
    power: float,
    physics: Model,
    spin: Point,
    after: FloatArray,
    results: ResultArray,
    numbered: bool = False,
) -> Shot:
    """Return a Shot from an engine's output arrays `after` and `results`, of one row each."""
    pocket_order, pocket_indices, pocketed_mask, cushioned_mask, touched_mask, first_contact = (
        RESULT_STRUCT.unpack(results.tobytes())
    )
    pocketed = tuple(pocket_order[: pocketed_mask.bit_count()])
    shot = Shot.__new__(Shot)  # a frozen dataclass's __init__ is slower than most simulations
    vars(shot).update(
        before=table,
        angle=angle,
        power=power,
        physics=physics,
        spin=spin,
        after=Table.from_array_unchecked(after[0]),
        first_contact=first_contact if first_contact >= 0 else None,
        first_touched=unpack_ball_mask(touched_mask),
        pocketed=pocketed,
        pockets=tuple([POCKETS[pocket_indices[ball]] for ball in pocketed]),
        cushioned=unpack_ball_mask(cushioned_mask),
        numbered=numbered,
    )
    return shot


def simulate(
    table: Table,
    angle: float,
    power: float,
    physics: PhysicsChoice = None,
    *,
    spin: Point = NO_SPIN,
) -> Shot:
    """Strike the cue ball, and simulate until every ball is at rest.

    No rules are applied. The first call with each model compiles its engine, which takes several
    seconds unless it is cached on disk.

    Parameters
    ----------
    table : Table
        The initial balls, including the cue ball (ball 0).
    angle : float
        The cue ball's direction in degrees, counter-clockwise: 0 is right and 90 is up.
    power : float
        The cue ball's initial speed in px/frame, above 0 and at most 65.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model. The default is "arcade".
    spin : tuple of float, default (0, 0)
        The cue tip's offset (side, top) from the ball's center, in ball radii, of length at most
        0.5. Positive `side` is right. Positive `top` gives follow, and negative gives draw. Only
        cloth physics accepts a nonzero spin.

    Returns
    -------
    Shot
        The final table, the contacts and pocketed balls, and the motion of every ball.

    Raises
    ------
    InvalidInputError
        If a value is out of range, `table` has no cue ball, or arcade physics is combined with
        spin or with a ball in a pocket's jaws.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    simulate_many : Simulate a batch of shots.
    Game.shoot : Play a shot under the rules.

    Examples
    --------
    >>> table = pb.Table({0: (693, 300), 3: (693, 200)})
    >>> shot = pb.simulate(table, angle=270, power=20)
    >>> shot.pocketed, shot.pockets
    ((3,), ('bottom middle',))

    With draw on cloth, the cue ball comes back from the contact at y = 238:

    >>> shot = pb.simulate(table, 270, 10, "cloth", spin=(0, -0.5))
    >>> round(shot.after[0][1])
    282
    """
    model = validate_physics(physics)
    table = validate_table(table, model)
    spin = validate_spin(spin, model)
    angle = validation.validate_finite("angle", angle)
    power = validate_power(power)
    if model.user_functions:  # a later run for the trajectory might differ from this one
        return _record_shot(table, angle, power, model, spin, numbered=False)
    tables, strikes, after, results = _make_engine_arrays(table, angle, power, spin)
    model.run_engine(tables, strikes, after, results)
    return make_shot(table, angle, power, model, spin, after, results)


def simulate_with_trajectory(
    table: Table, angle: float, power: float, physics: Model, spin: Point, numbered: bool
) -> Shot:
    """Simulate a shot that will be displayed, recording its result and trajectory in one run.

    Unlike `simulate`, this does not validate `angle` or `power`. The latest results are cached,
    unless `physics` has a user's function, which may be random or read a global variable.
    """
    record_shot = _record_shot if physics.user_functions else _record_cached_shot
    return record_shot(table, angle, power, physics, spin, numbered)


def _record_shot(
    table: Table, angle: float, power: float, physics: Model, spin: Point, numbered: bool
) -> Shot:
    tables, strikes, after, results = _make_engine_arrays(
        validate_table(table, physics), angle, power, validate_spin(spin, physics)
    )
    trajectory = physics.record_trajectory(tables, strikes, after, results)
    shot = make_shot(table, angle, power, physics, spin, after, results, numbered)
    vars(shot)["_trajectory"] = trajectory  # fills the cached property
    return shot


_record_cached_shot = lru_cache(maxsize=8)(_record_shot)
