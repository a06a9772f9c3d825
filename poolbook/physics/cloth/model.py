"""The cloth model's constants, and the closed-form motion of a single ball."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ... import validation
from ...table import METERS_PER_PIXEL, RADIUS, FloatArray, Table
from ..base import FRAME_RATE, Engine, Model, Roll
from ..trajectory import SegmentArray, Trajectory
from .geometry import CUSHION_GEOMETRY, POCKET_GEOMETRY

GRAVITY = 9.81 / METERS_PER_PIXEL / FRAME_RATE**2  # px/frame²
# m·R² / I for a solid sphere. A tangential impulse changes the surface speed that is due to spin
# this many times as much as it changes the ball's velocity.
SPIN_FACTOR = 2.5
SHOTS_PER_CHUNK = 500  # bounds the duration of an engine call

# The (minimum, maximum) of each constant.
PARAMETER_RANGES = {
    "sliding": (0.01, 1),
    "rolling": (0.002, 1),
    "spin_decay": (0, 1000),
    "ball_restitution": (0, 1),
    "throw": (0, 10),
    "cushion_restitution": (0, 1),
    "cushion_friction": (0, 1),
}


class ClothTrajectory(Trajectory):
    """A trajectory with spin. `spin_deceleration` is at the ball's equator, in px/frame²."""

    def __init__(self, segments: SegmentArray, spin_deceleration: float) -> None:
        super().__init__(segments)
        self._spin_deceleration = spin_deceleration

    def compute_spins(self, frames: FloatArray) -> FloatArray:
        """Return the angular velocities in rad/s, with the shape (len(frames), 16, 3)."""
        indices, elapsed = self._locate_segments(frames)
        slips = self._segments["slip"]
        # While a ball slides, its roll velocity changes opposite to its velocity. While it rolls,
        # the two are equal.
        roll_accelerations = np.where(slips, -SPIN_FACTOR, 1) * self._segments["acceleration"]
        start_roll_velocities = self._segments["velocity"] - slips + self._nan_if_off_table
        roll_velocities = start_roll_velocities[indices] + roll_accelerations[indices] * elapsed

        start_side_spins = self._segments["side_spin"]
        signs = (np.sign(start_side_spins) + self._nan_if_off_table.real)[indices]
        magnitudes = (abs(start_side_spins)[indices] - self._spin_deceleration * elapsed).clip(0)

        surface_speeds: FloatArray = np.dstack(
            [-roll_velocities.imag, roll_velocities.real, signs * magnitudes]
        )
        return surface_speeds * (FRAME_RATE / RADIUS)


@dataclass(frozen=True)
class Cloth(Model):
    """The realistic physics model: balls slide, roll and spin, and pockets have jaws.

    A struck ball slides along a parabola until it rolls, and then decelerates in a straight line.
    The cue is level, so there is no swerve, massé or jump. Pass an instance as `physics` to use
    custom constants; "cloth" is ``Cloth()``.

    Parameters
    ----------
    sliding : float, default 0.2
        The coefficient of sliding friction between a ball and the cloth, from 0.01 to 1.
    rolling : float, default 0.01
        The coefficient of rolling resistance, from 0.002 to 1.
    spin_decay : float, default 10.9
        The deceleration of side spin in rad/s², from 0 to 1000.
    ball_restitution : float, default 0.95
        The coefficient of restitution between two balls, from 0 to 1.
    throw : float, default 1.0
        A multiplier of the friction between two balls, from 0 (frictionless) to 10.
    cushion_restitution : float, default 0.85
        The coefficient of restitution between a ball and a cushion, from 0 to 1.
    cushion_friction : float, default 0.2
        The coefficient of friction between a ball and a cushion, from 0 to 1.

    Attributes
    ----------
    name : str
        "cloth".
    max_spin : float
        The maximum offset of the cue tip from the cue ball's center: 0.5 ball radii.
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
    Physics : The default model, which has no spin.

    Examples
    --------
    A draw shot on a slow cloth:

    >>> table = pb.Table({0: (300, 300), 3: (400, 300)})
    >>> shot = pb.simulate(table, 0, 10, pb.Cloth(rolling=0.02), spin=(0, -0.5))
    >>> [event.kind for event in shot.events if 0 in event.balls]
    ['strike', 'contact', 'roll', 'stop']
    >>> shot.after[0][0] < shot.first_impact.positions[0][0]
    True
    """

    sliding: float = 0.2
    rolling: float = 0.01
    spin_decay: float = 10.9
    ball_restitution: float = 0.95
    throw: float = 1.0
    cushion_restitution: float = 0.85
    cushion_friction: float = 0.2

    name = "cloth"
    max_spin = 0.5
    pockets = POCKET_GEOMETRY
    cushions = CUSHION_GEOMETRY

    def __post_init__(self) -> None:
        for name, (minimum, maximum) in PARAMETER_RANGES.items():
            value = validation.validate_finite(name, getattr(self, name), minimum, maximum)
            object.__setattr__(self, name, value)

    def compute_roll(self, power: float) -> Roll:
        """Compute the result of `poolbook.roll`, without validation.

        The ball slides until it has 5/7 of its initial speed, and then rolls to rest.

        Parameters
        ----------
        power : float
            The initial speed in px/frame, above 0 and at most 65.

        Returns
        -------
        Roll
            The duration and distance of the roll.
        """
        duration = power * (2 / 7 / self.sliding + 5 / 7 / self.rolling) / GRAVITY
        return Roll(max(math.ceil(duration), 1), (power * self._sqrt_unit_distance) ** 2)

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
        return math.sqrt(distance) / self._sqrt_unit_distance

    @property
    def _sqrt_unit_distance(self) -> float:
        """The square root of the distance at power 1. Sliding removes 1 − (5/7)² = 24/49 of v²."""
        return math.sqrt((24 / 49 / self.sliding + 25 / 49 / self.rolling) / (2 * GRAVITY))

    @property
    def _spin_deceleration(self) -> float:
        """`spin_decay` at the ball's equator, in px/frame²."""
        return self.spin_decay * RADIUS / FRAME_RATE**2

    def validate_table(self, table: Table) -> None:
        """Accept any table, since this model supports every center that `Table` allows.

        Parameters
        ----------
        table : Table
            The table to validate.
        """

    @staticmethod
    @cache
    def load_engine() -> Engine:
        """Compile the cloth engine on the first call, or load it from numba's cache.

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
        return SHOTS_PER_CHUNK

    @property
    def _engine_constants(self) -> tuple[float, ...]:
        return (
            self.sliding * GRAVITY,
            self.rolling * GRAVITY,
            self._spin_deceleration,
            self.ball_restitution,
            self.throw,
            self.cushion_restitution,
            self.cushion_friction,
        )

    def _make_trajectory(self, segments: SegmentArray) -> ClothTrajectory:
        return ClothTrajectory(segments, self._spin_deceleration)
