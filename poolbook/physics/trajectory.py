"""The segments that an engine records for one shot, and their evaluation at any frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..table import BALL_COUNT, FloatArray, Point, is_within_cushions

# The values of `Event.kind`. An engine uses the indices into this tuple.
EVENT_KINDS = ("strike", "contact", "cushion", "pocket", "stop", "roll")
STRIKE, CONTACT, CUSHION, POCKET, STOP, ROLL = range(len(EVENT_KINDS))

# A segment is one ball's motion from an event to its next, at constant acceleration. The fields are
# the values at its start. A contact starts two segments. Vectors are complex numbers, x + iy.
SEGMENT_DTYPE = np.dtype(
    (
        np.record,
        [
            ("time", "f8"),  # in the engine's time unit
            ("event_kind", "i8"),  # an index into EVENT_KINDS
            ("ball", "i8"),
            ("position", "c16"),
            ("velocity", "c16"),
            ("acceleration", "c16"),
            ("slip", "c16"),  # velocity minus roll velocity
            ("side_spin", "f8"),  # the speed of the ball's equator
        ],
    )
)
STRIKE_SEGMENT_INDEX = BALL_COUNT  # the strike follows one initial segment per ball

MAX_CHORD_ERROR = 0.2  # px between a path's polyline and the true curve
REVERSAL_TOLERANCE = 1e-9  # a product of velocities closer to 0 than this is rounding error

type SegmentArray = NDArray[Any]  # of SEGMENT_DTYPE
type TimedPoint = tuple[float, Point]  # (frame, center)


@dataclass(frozen=True)
class Event:
    """An instant at which the motion of one or two balls changes, as listed in `Shot.events`.

    Attributes
    ----------
    kind : {"strike", "contact", "cushion", "pocket", "stop", "roll"}
        A "contact" is a collision of two balls. A "roll" is the end of sliding, and occurs only
        under cloth physics.
    frame : float
        The exact time in frames since the strike, at 60 frames per second.
    balls : tuple of int
        The ball numbers: two in ascending order for a contact, and otherwise one.
    positions : tuple of (x, y)
        The center of each of `balls`, in px.
    velocities_before, velocities_after : tuple of (vx, vy)
        The velocity of each of `balls` just before and just after the event, in px/frame.
    """

    kind: str
    frame: float
    balls: tuple[int, ...]
    positions: tuple[Point, ...]
    velocities_before: tuple[Point, ...]
    velocities_after: tuple[Point, ...]

    @property
    def is_bank(self) -> bool:
        """Whether this is a bounce off a cushion, as opposed to a pocket's jaw or another event."""
        return self.kind == "cushion" and is_within_cushions(self.positions[0])

    def __repr__(self) -> str:
        balls = " and ".join(map(str, self.balls))
        return f"<Event at frame {self.frame:.2f}: {self.kind}, ball {balls}>"


class Trajectory:
    """The motion of every ball during one shot.

    A model whose engine does not measure time in frames overrides `_convert_frames_to_times`,
    `_convert_times_to_frames` and `_compute_time_per_frame`.

    Parameters
    ----------
    segments : ndarray of SEGMENT_DTYPE
        One initial segment per ball, followed by the shot's segments in chronological order.
    """

    def __init__(self, segments: SegmentArray) -> None:
        self._segments = segments
        self._start_times = segments["time"].copy()
        self._start_positions = np.where(
            segments["event_kind"] == POCKET, complex(np.nan, np.nan), segments["position"]
        )
        # Per segment, NaN if the ball is off the table and otherwise 0. Adding it masks a value.
        self._nan_if_off_table = 0 * self._start_positions

    def _convert_frames_to_times(self, frames: FloatArray) -> FloatArray:
        return frames

    def _convert_times_to_frames(self, times: FloatArray) -> FloatArray:
        return times

    def _compute_time_per_frame(self, times: FloatArray) -> FloatArray:
        """Return the factor that converts an engine velocity to px/frame, at each of `times`."""
        return np.ones(len(times))

    def count_frames(self) -> int:
        """Return the number of frames until every ball is at rest, at least 1."""
        (end_frame,) = self._convert_times_to_frames(self._start_times[-1:])
        return max(math.ceil(end_frame), 1)

    def compute_fast_playback_frames(self) -> FloatArray:
        """Return the frames to display at 60 per second. A subclass may speed up a slow ending."""
        return np.arange(self.count_frames() + 1.0)

    def _iterate_segments(self, *field_names: str) -> Iterator[Any]:
        """Return (start frame, *fields) for each segment, starting with the strike."""
        columns = [self._convert_times_to_frames(self._start_times)]
        columns += [self._segments[name] for name in field_names]
        return zip(*(column[STRIKE_SEGMENT_INDEX:].tolist() for column in columns), strict=True)

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """Every event in chronological order, with velocities in px/frame."""
        # The strike's velocity needs no conversion. Every later event belongs to frame 1 or above,
        # even if its time is 0.
        later_times = self._start_times[STRIKE_SEGMENT_INDEX + 1 :].clip(math.ulp(0))
        scales = [1, *self._compute_time_per_frame(later_times).tolist()]
        rows = self._iterate_segments("event_kind", "ball", "position", "velocity", "acceleration")
        events = []
        # For each ball, the start frame, velocity and acceleration of its previous segment.
        previous_segments = [(0.0, 0j, 0j)] * BALL_COUNT
        # For each ball of the current event, its number, center, and velocities before and after.
        participants: list[tuple[int, Point, Point, Point]] = []
        for scale, row in zip(scales, rows, strict=True):
            frame, kind, ball, position, velocity, acceleration = row
            previous_frame, previous_velocity, previous_acceleration = previous_segments[ball]
            previous_segments[ball] = frame, velocity, acceleration
            if previous_acceleration and kind in (ROLL, STOP):
                incoming = velocity  # friction changes velocity continuously
            else:
                incoming = previous_velocity + previous_acceleration * (frame - previous_frame)
            velocity_before = _to_point(incoming * scale)
            velocity_after = _to_point(velocity * scale)
            participants.append((ball, _to_point(position), velocity_before, velocity_after))
            if kind != CONTACT or len(participants) == 2:
                events.append(Event(EVENT_KINDS[kind], frame, *zip(*participants, strict=True)))
                participants.clear()
        return tuple(events)

    @cached_property
    def _active_segments(self) -> NDArray[np.intp]:
        """Element [i, ball] is the index of the ball's active segment when segment i starts."""
        indices = np.arange(len(self._segments))
        started_segments = np.zeros((len(indices), BALL_COUNT), np.intp)
        started_segments[indices, self._segments["ball"]] = indices
        return np.maximum.accumulate(started_segments)

    def _locate_segments(self, frames: FloatArray) -> tuple[NDArray[np.intp], FloatArray]:
        """Return, per frame and ball, the active segment's index and the time since its start."""
        times = np.minimum(self._convert_frames_to_times(frames), self._start_times[-1] + 1)
        # Frame 0 includes only the strike, even if a touching ball is hit at time 0.
        latest_indices = np.where(
            times > 0, self._start_times.searchsorted(times, "right") - 1, STRIKE_SEGMENT_INDEX
        )
        indices = self._active_segments.take(latest_indices, axis=0)
        return indices, np.maximum(times, 0)[:, None] - self._start_times.take(indices)

    def compute_positions(self, frames: FloatArray) -> FloatArray:
        """Return the centers in px, with the shape (len(frames), 16, 2)."""
        indices, elapsed = self._locate_segments(frames)
        half_velocity_changes = (self._segments["acceleration"] / 2).take(indices) * elapsed
        displacements = (self._segments["velocity"].take(indices) + half_velocity_changes) * elapsed
        return _to_xy_array(self._start_positions.take(indices) + displacements)

    def compute_velocities(self, frames: FloatArray) -> FloatArray:
        """Return the velocities in px/frame, with the shape (len(frames), 16, 2)."""
        indices, elapsed = self._locate_segments(frames)
        scales = self._compute_time_per_frame(self._convert_frames_to_times(frames))
        start_velocities = self._segments["velocity"] + self._nan_if_off_table
        velocity_changes = self._segments["acceleration"].take(indices) * elapsed
        velocities = _to_xy_array(start_velocities.take(indices) + velocity_changes)
        return velocities * scales[:, None, None]

    def compute_spins(self, frames: FloatArray) -> FloatArray:
        """Return the angular velocities in rad/s, with the shape (len(frames), 16, 3)."""
        return np.zeros((len(frames), BALL_COUNT, 3))

    def compute_timed_paths(self) -> dict[int, list[TimedPoint]]:
        """Return, for each ball that moved, the (frame, center) vertices of its path's polyline."""
        paths: dict[int, list[TimedPoint]] = {}
        previous_segments: dict[int, tuple[float, complex, complex, complex]] = {}
        rows = self._iterate_segments("ball", "position", "velocity", "acceleration")
        for frame, ball, position, velocity, acceleration in rows:
            path = paths.setdefault(ball, [])
            if path:
                path += _subdivide_segment(*previous_segments[ball], frame)
            path.append((frame, _to_point(position)))
            previous_segments[ball] = frame, position, velocity, acceleration
        return paths


def _to_point(vector: complex) -> Point:
    return vector.real, vector.imag


def _to_xy_array(vectors: NDArray[np.complex128]) -> FloatArray:
    return vectors.view(float).reshape(*vectors.shape, 2)


def _subdivide_segment(
    start_frame: float,
    position: complex,
    velocity: complex,
    acceleration: complex,
    end_frame: float,
) -> list[TimedPoint]:
    """Return interior points of a segment that curves or reverses, and none for a straight one."""
    duration = end_frame - start_frame
    speed = abs(velocity)
    # The tangential (real) and normal (imaginary) acceleration, each multiplied by `speed`.
    components = acceleration * velocity.conjugate()
    is_reversing = speed**2 + components.real * duration < -REVERSAL_TOLERANCE
    # A parabola deviates from its chord by at most acceleration · duration² / 8.
    if not is_reversing and abs(components.imag) * duration**2 / 8 <= MAX_CHORD_ERROR * speed:
        return []
    chord_count = math.ceil(duration * math.sqrt(abs(acceleration) / (8 * MAX_CHORD_ERROR)))
    times = [duration * index / chord_count for index in range(1, chord_count)]
    return [
        (start_frame + time, _to_point(position + (velocity + acceleration * time / 2) * time))
        for time in times
    ]
