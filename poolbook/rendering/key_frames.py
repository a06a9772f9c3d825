"""Reduction of a shot to a polyline per ball, and key frames of the distance along it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..physics import Shot
from ..table import FloatArray
from .svg import SINKING_FRAME_COUNT, compute_sinking_point, to_image_point

# In px. With the rounding of the output, these sum to less than 1 px.
PATH_TOLERANCE = 0.2
DISTANCE_TOLERANCE = 0.45
VERTEX_DECIMALS = 1
# These bound the time and the output size for any shot. Beyond them, the tolerances do not hold.
MAX_SAMPLED_FRAME_COUNT = 20_000
MAX_SELECTED_SAMPLE_COUNT = 4_000

type ComplexArray = NDArray[np.complex128]  # points as x + iy
type BoolArray = NDArray[np.bool_]


class Track(NamedTuple):
    """The motion of one ball, whose distance along `vertices` is linear between key `frames`."""

    vertices: ComplexArray  # in image coordinates
    frames: FloatArray
    distances: FloatArray  # in px, one per key frame


def select_samples(
    parameters: FloatArray, values: NDArray[Any], is_required: BoolArray, tolerance: float
) -> BoolArray:
    """Return a mask of samples whose linear interpolation is within `tolerance` of all `values`.

    This is the Douglas-Peucker algorithm, which splits every interval in one pass. `parameters`
    must be sorted, and `is_required` must include the first and last samples.
    """
    is_selected = is_required.copy()
    while True:
        indices = np.flatnonzero(is_selected)
        errors = np.abs(np.interp(parameters, parameters[indices], values[indices]) - values)
        errors[indices] = 0
        interval_sizes = np.diff(indices, append=len(errors))
        max_errors = np.maximum.reduceat(errors, indices).repeat(interval_sizes)
        new_indices = np.flatnonzero((errors == max_errors) & (errors > tolerance))
        if not 0 < len(new_indices) <= MAX_SELECTED_SAMPLE_COUNT - len(indices):
            return is_selected
        is_selected[new_indices] = True


def count_animated_frames(shot: Shot) -> int:
    """Return the number of frames until every ball of `shot` is at rest or has finished sinking."""
    return shot.frames + (SINKING_FRAME_COUNT if shot.pocketed else 0)


def _sample_centers(shot: Shot) -> tuple[FloatArray, ComplexArray]:
    """Return every frame and event time, and the image coordinates (16, frames) of the balls.

    A potted ball continues to the center of its pocket.
    """
    frame_count = count_animated_frames(shot)
    regular_frames = np.linspace(0, frame_count, min(frame_count, MAX_SAMPLED_FRAME_COUNT) + 1)
    frames = np.union1d(regular_frames, [event.frame for event in shot.events])
    centers = shot.positions_at(frames).copy()
    for event in shot.events:
        if event.kind == "pocket":
            [ball] = event.balls
            start, end = frames.searchsorted([event.frame, event.frame + SINKING_FRAME_COUNT])
            for index in range(start, end):
                depth = (frames[index] - event.frame) / SINKING_FRAME_COUNT
                centers[index, ball] = compute_sinking_point(shot, event, depth)
            centers[end:, ball] = compute_sinking_point(shot, event, 1)
    # The conversion is a translation and a reflection in the x axis.
    return frames, complex(*to_image_point((0, 0))) + centers.view(complex)[..., 0].T.conj()


def _compute_arc_lengths(points: ComplexArray) -> FloatArray:
    return np.abs(np.diff(points, prepend=points[0])).cumsum()


def compute_tracks(shot: Shot) -> dict[int, Track]:
    """Return the track of each ball that moves visibly in `shot`, by ball number."""
    frames, centers = _sample_centers(shot)
    is_moving = np.abs(np.diff(centers)) > 0  # False for NaN
    is_moving[np.abs(centers - centers[:, :1]).max(axis=1) <= PATH_TOLERANCE] = False
    if not is_moving.any():
        return {}
    # The samples of all balls are concatenated, so that each NumPy call processes the whole shot.
    is_sampled = np.pad(is_moving, [(0, 0), (0, 1)]) | np.pad(is_moving, [(0, 0), (1, 0)])
    balls, frame_indices = is_sampled.nonzero()
    points, sample_frames = centers[is_sampled], frames[frame_indices]
    is_first = np.diff(balls, prepend=-1) != 0
    is_endpoint = is_first | np.roll(is_first, -1)

    arc_lengths = _compute_arc_lengths(points)
    is_vertex = select_samples(arc_lengths, points, is_endpoint, PATH_TOLERANCE)
    vertices = points[is_vertex].round(VERTEX_DECIMALS)
    distances = np.interp(arc_lengths, arc_lengths[is_vertex], _compute_arc_lengths(vertices))
    sorted_times = sample_frames + balls * (frames[-1] + 1)
    is_key = select_samples(sorted_times, distances, is_endpoint, DISTANCE_TOLERANCE)

    tracks = {}
    for ball in balls[is_first].tolist():
        is_ball = balls == ball
        key_distances = distances[is_key & is_ball]
        tracks[ball] = Track(
            vertices[is_ball[is_vertex]],
            sample_frames[is_key & is_ball],
            key_distances - key_distances[0],
        )
    return tracks
