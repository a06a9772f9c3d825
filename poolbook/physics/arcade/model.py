"""The arcade model's constants and pocket geometry."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ... import validation
from ...errors import InvalidInputError
from ...table import BOTTOM, LEFT, MIDDLE, RADIUS, FloatArray, Table
from ..base import FRAME_RATE, MAX_POWER, Engine, Model, Pocket, Roll
from ..geometry import make_cushions, make_pockets
from ..trajectory import SegmentArray
from .timebase import ArcadeTrajectory, compute_timebase

# A pocket is a gap in the rectangle that bounds a ball's center.
CORNER_GAP = 32.0  # px from each corner of that rectangle
SIDE_GAP = 24.0  # px on either side of MIDDLE

# A hole is only drawn. It lies outside that rectangle, so a ball at rest is never over it.
POCKET_GEOMETRY = make_pockets(
    corner=Pocket(
        center=(-13, -13),
        radius=35,
        mouth=((LEFT + CORNER_GAP, BOTTOM), (LEFT, BOTTOM + CORNER_GAP)),
    ),
    side=Pocket(
        center=(MIDDLE, -17),
        radius=30.5,
        mouth=((MIDDLE - SIDE_GAP, BOTTOM), (MIDDLE + SIDE_GAP, BOTTOM)),
    ),
)

# The cushion outlines are used only for drawing. A gap applies to a ball's center, so the jaws are
# drawn wider than the gap, to clear the ball's sides.
_CORNER_NOSE_X = LEFT + CORNER_GAP
_SIDE_NOSE_X = MIDDLE - SIDE_GAP - RADIUS / 2
CUSHION_GEOMETRY = make_cushions(
    corner_jaw=((_CORNER_NOSE_X - 21, -17), (_CORNER_NOSE_X, 0)),
    side_jaw=((_SIDE_NOSE_X, 0), (_SIDE_NOSE_X + 4, -17)),
)

MIN_FRICTION = 1e-4  # fraction of speed per frame; MAX_FRAME_COUNT can impose a higher minimum
MAX_FRICTION = 0.999
# The (minimum, maximum) of each constant. The minimum friction is checked separately.
PARAMETER_RANGES = {
    "friction": (0, MAX_FRICTION),
    "collision_loss": (0, 1),
    "stop_speed": (1e-6, MAX_POWER),
}
MAX_FRAME_COUNT = 10 * 60 * FRAME_RATE  # a full-power shot must end within ten minutes
FRAMES_PER_CHUNK = 1_000_000  # bounds the simulated frames, and so the duration, of an engine call
MIN_FRAMES_PER_SHOT = 250  # in sizing a chunk, a shorter shot counts as this long


@dataclass(frozen=True)
class Physics(Model):
    """The arcade physics model, which is the default: straight paths and no spin.

    In each frame (1/60 s), a ball loses a fixed fraction of its speed and then moves. Colliding
    balls exchange their velocities along the line of centers, and a cushion reflects a velocity.
    Pass an instance as `physics` to use custom constants; "arcade" is ``Physics()``.

    Parameters
    ----------
    friction : float, default 0.0208
        The fraction of speed lost per frame, at most 0.999. It must be at least 0.0001, and enough
        to stop a full-power shot within ten minutes: 0.0002 with the default `stop_speed`.
    collision_loss : float, default 0.0208
        The fraction of speed lost in each collision with a ball or a cushion, from 0 to 1.
    stop_speed : float, default 0.05
        A ball stops at the end of the first frame in which its speed is below this, in px/frame,
        from 0.000001 to 65.

    Attributes
    ----------
    name : str
        "arcade".
    max_spin : float
        The maximum offset of the cue tip: 0, because this model has no spin.
    pockets : tuple of Pocket
        Each pocket's `center`, `radius` and `mouth` in px, in the order of POCKETS.
    cushions : tuple of polylines
        Each cushion's outline in px.

    Raises
    ------
    InvalidInputError
        If a constant is out of range.

    See Also
    --------
    Cloth : The model with sliding, spin and pocket jaws.
    CustomPhysics : This model with your own functions for impacts.

    Examples
    --------
    >>> pb.roll(65, pb.Physics(friction=0.5))
    <Roll of 11 frames, 0.18 s, 64.97 px>
    """

    friction: float = 0.0208
    collision_loss: float = 0.0208
    stop_speed: float = 0.05

    name = "arcade"
    max_spin = 0.0
    pockets = POCKET_GEOMETRY
    cushions = CUSHION_GEOMETRY

    def __post_init__(self) -> None:
        for name, (minimum, maximum) in PARAMETER_RANGES.items():
            value = validation.validate_finite(name, getattr(self, name), minimum, maximum)
            object.__setattr__(self, name, value)
        min_friction = max(1 - (self.stop_speed / MAX_POWER) ** (1 / MAX_FRAME_COUNT), MIN_FRICTION)
        if self.friction < min_friction:
            raise InvalidInputError(
                f"friction must be from {math.ceil(min_friction * 1e6) / 1e6:g} to {MAX_FRICTION}, "
                f"not {self.friction:g}: with less, a ball would never stop within ten minutes"
            )

    def compute_roll(self, power: float) -> Roll:
        """Compute the result of `poolbook.roll`, without validation.

        Parameters
        ----------
        power : float
            The initial speed in px/frame, above 0 and at most 65.

        Returns
        -------
        Roll
            The duration and distance of the roll.
        """
        decay, times = self._timebase
        frame_count = 1 + int(np.argmax(power * decay[1:] < self.stop_speed))
        return Roll(frame_count, power * float(times[frame_count]))

    def compute_min_power(self, distance: float) -> float:
        """Compute the result of `poolbook.power_for` to within rounding, without validation.

        Parameters
        ----------
        distance : float
            The distance in px, above 0 and at most the range at full power.

        Returns
        -------
        float
            The initial speed in px/frame.
        """
        decay, times = self._timebase
        # For each n, the power must cover `distance` in n frames, and not stop in frame n - 1.
        powers_to_cover = distance / times[1:]
        powers_to_keep_moving = np.concatenate([[math.ulp(0)], self.stop_speed / decay[1:-1]])
        return float(np.maximum(powers_to_cover, powers_to_keep_moving).min())

    def validate_table(self, table: Table) -> None:
        """Reject a table that has a ball in a pocket's jaws.

        Parameters
        ----------
        table : Table
            The table to validate.

        Raises
        ------
        InvalidInputError
            If `table.in_jaws` is not empty.
        """
        if table.in_jaws:
            raise InvalidInputError(
                f"ball {table.in_jaws[0]} lies in a pocket's jaws, and arcade physics has no jaws"
            )

    @staticmethod
    @cache
    def load_engine() -> Engine:
        """Compile the arcade engine on the first call, or load it from numba's cache.

        Returns
        -------
        Engine
            The compiled event loop.
        """
        from .engine import ENGINE  # deferred, because the import compiles it

        return ENGINE

    @property
    def shots_per_chunk(self) -> int:
        """The maximum shot count per engine call, since compiled code cannot be interrupted."""
        return FRAMES_PER_CHUNK // max(self._timebase.shape[1], MIN_FRAMES_PER_SHOT)

    @property
    def _timebase(self) -> FloatArray:
        return compute_timebase(self.friction, self.stop_speed)

    @property
    def _engine_constants(self) -> tuple[float, ...]:
        return 1 - self.collision_loss, self.stop_speed, 1 / math.log(1 - self.friction)

    def _make_trajectory(self, segments: SegmentArray) -> ArcadeTrajectory:
        return ArcadeTrajectory(segments, self._timebase)
