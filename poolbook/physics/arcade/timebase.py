"""The timebase on which every arcade ball has constant velocity, and its conversion to frames."""

import math
from functools import lru_cache

import numpy as np

from ...table import FloatArray, make_read_only
from ..base import MAX_POWER
from ..trajectory import SegmentArray, Trajectory

DECAY_ROW, TIME_ROW = range(2)  # the rows of the array that `compute_timebase` returns

# px/frame. Playback speeds up once every ball is slower than this, because with the default
# constants a ball takes four more seconds to stop from this speed.
SPEEDUP_THRESHOLD = 8


@lru_cache(maxsize=32)
def compute_timebase(
    friction: float, stop_speed: float, max_speed: float = MAX_POWER
) -> FloatArray:
    """Return two rows indexed by frame n: the decay kⁿ, and the time k + k² + … + kⁿ.

    Here k = 1 − `friction`. A ball struck with power p moves p·kⁿ in frame n, so the distance that
    it has rolled is p multiplied by the time. The rows cover a roll from `max_speed` to rest.
    """
    k = 1 - friction
    last_frame = math.ceil(math.log(stop_speed / max_speed, k)) + 2
    decay = k ** np.arange(last_frame + 1.0)
    times = np.concatenate([[0], decay[1:].cumsum()])
    return make_read_only(np.array([decay, times]))


class ArcadeTrajectory(Trajectory):
    """A trajectory whose segments are on `timebase`, an array from `compute_timebase`."""

    def __init__(self, segments: SegmentArray, timebase: FloatArray) -> None:
        super().__init__(segments)
        self._decay, self._frame_times = timebase
        self._frame_numbers = np.arange(len(self._frame_times), dtype=float)

    def _convert_frames_to_times(self, frames: FloatArray) -> FloatArray:
        return np.asarray(np.interp(frames, self._frame_numbers, self._frame_times))

    def _convert_times_to_frames(self, times: FloatArray) -> FloatArray:
        return np.asarray(np.interp(times, self._frame_times, self._frame_numbers))

    def _compute_time_per_frame(self, times: FloatArray) -> FloatArray:
        decay: FloatArray = self._decay[self._frame_times.searchsorted(times)]
        return decay

    def compute_fast_playback_frames(self) -> FloatArray:
        """Return the frames to display at 60 per second, with the slow ending sped up.

        Once every ball is below SPEEDUP_THRESHOLD, the displayed speeds decrease linearly instead
        of exponentially, with no discontinuity.
        """
        frames = super().compute_fast_playback_frames()
        speeds = np.nan_to_num(np.linalg.norm(self.compute_velocities(frames), axis=-1))
        start_frame = int(np.flatnonzero(speeds.max(axis=1) > SPEEDUP_THRESHOLD).max(initial=0))
        k = self._decay[1]
        remaining_time = self._decay[start_frame] * k / (1 - k)  # the sum of the infinite series
        step_count = math.ceil(2 * k / (1 - k))  # linear deceleration halves the mean speed
        progress = 1 - np.linspace(1, 0, step_count + 1) ** 2
        times = self._frame_times[start_frame] + remaining_time * progress
        fast_frames = self._convert_times_to_frames(times)
        return np.concatenate(
            [frames[:start_frame], fast_frames[fast_frames < frames[-1]], frames[-1:]]
        )
