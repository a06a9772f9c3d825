"""The animation of a shot. A tick is one displayed image, and a frame is a time in the shot."""

import math
from collections.abc import Iterator

import numpy as np

from ...physics import Shot
from ...rendering.svg import compute_sinking_point, simplify_path
from ...table import FloatArray, Point
from ..state.tasks import Pace
from .primitives import BallSprite, TableCanvas

SINK_TICK_COUNT = 14  # the duration of a ball's fall into a pocket
FRAMES_PER_TICK = {Pace.REAL: 1, Pace.SLOW: 0.2}  # frames per tick, for each constant `Pace`


class ShotAnimation:
    """Maps ticks to the frames of `shot` at the given `pace`, and draws them.

    Attributes
    ----------
    tick_count : int
        The number of the last tick, at which every ball has stopped or has finished sinking.
    """

    def __init__(self, shot: Shot, pace: Pace) -> None:
        self.shot = shot
        if pace == Pace.FAST:
            self._frames = shot.fast_playback_frames
        else:
            self._frames = np.append(np.arange(0, shot.frames, FRAMES_PER_TICK[pace]), shot.frames)
        self._pocket_events = [
            (self.get_tick(event.frame), event) for event in shot.events if event.kind == "pocket"
        ]
        sink_end_ticks = [math.ceil(tick) + SINK_TICK_COUNT for tick, _ in self._pocket_events]
        self.tick_count = max([len(self._frames) - 1, *sink_end_ticks])
        self._trails: dict[int, list[Point]] = {}
        self._trail_end_frame = math.inf  # the frame up to which `_trails` is computed
        self._orientation_frame = 0.0  # the frame up to which the spin markers are rotated

    def get_frame(self, tick: int) -> float:
        """Return the shot's frame at `tick`, or its last frame if `tick` is later."""
        return float(self._frames[min(tick, len(self._frames) - 1)])

    def get_tick(self, frame: float) -> float:
        """Return the fractional tick at which `frame` is displayed."""
        return float(np.interp(frame, self._frames, np.arange(len(self._frames))))

    def find_changed_centers(self, tick: int) -> FloatArray:
        """Return points whose bounding box contains every ball that changes from `tick - 1`.

        A ball changes if it moves, spins or sinks. The shape is (n, 2), and n may be 0.
        """
        frames = np.array([self.get_frame(tick - 1), self.get_frame(tick)])
        positions = self.shot.positions_at(frames)
        is_spinning = self.shot.spins_at(frames).any(axis=(0, 2))
        centers = positions[:, (positions[0] != positions[1]).any(axis=-1) | is_spinning]
        sinking_centers = [
            ball.center for t in (tick - 1, tick) for ball in self._get_sinking_balls(t)
        ]
        centers = np.concatenate([*centers, np.reshape(sinking_centers, (-1, 2))])
        return centers[~np.isnan(centers[:, 0])]  # A potted ball's position is NaN.

    def draw_tick(
        self, canvas: TableCanvas, tick: int, show_trails: bool, show_arrows: bool
    ) -> None:
        """Draw the balls at `tick`, optionally with their trails and velocity arrows."""
        frame = self.get_frame(tick)
        [positions] = self.shot.positions_at(frame)
        centers = {
            ball: (x, y) for ball, (x, y) in enumerate(positions.tolist()) if not math.isnan(x)
        }
        if show_trails:
            canvas.draw_paths(self._extend_trails(frame, centers))
        canvas.draw_balls(self._get_sinking_balls(tick))
        canvas.draw_balls(BallSprite(ball, center) for ball, center in centers.items())
        if self.shot.physics.max_spin:
            canvas.spin_markers.rotate_balls(self.shot, self._orientation_frame, frame)
            self._orientation_frame = frame
            canvas.draw_spin_markers(centers)
        if show_arrows:
            velocities = self.shot.velocities_at(frame)[0].tolist()
            canvas.draw_arrows((center, velocities[ball]) for ball, center in centers.items())

    def _get_sinking_balls(self, tick: int) -> Iterator[BallSprite]:
        for pocket_tick, event in self._pocket_events:
            depth = (tick - pocket_tick) / SINK_TICK_COUNT
            if 0 < depth < 1:
                center = compute_sinking_point(self.shot, event, depth)
                yield BallSprite(event.balls[0], center, depth)

    def _extend_trails(self, frame: float, centers: dict[int, Point]) -> dict[int, list[Point]]:
        """Return each ball's path up to `frame`. An earlier `frame` restarts the cached trails."""
        if frame < self._trail_end_frame:
            self._trails = {ball: [] for ball in self.shot.before}
            self._trail_end_frame = 0
        for ball, trail in self._trails.items():
            new_points = self.shot.path(ball, self._trail_end_frame, frame)
            trail[-1:] = simplify_path([*trail[-1:], *new_points])
        self._trail_end_frame = frame
        return {
            ball: [*trail, centers.get(ball, trail[-1])]
            for ball, trail in self._trails.items()
            if trail
        }
