"""The interface of a physics model. Code outside this package uses a model only through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from struct import Struct
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import validation
from ..errors import InvalidInputError
from ..table import BALL_COUNT, FloatArray, Point, Table, make_read_only
from ..user_function import UserFunction
from .trajectory import SEGMENT_DTYPE, SegmentArray, Trajectory

FRAME_RATE = 60  # frames per second
MAX_POWER = 65.0  # px/frame, the cue ball's maximum initial speed
NO_SPIN = (0.0, 0.0)  # the tip offset (side, top) of a center hit

# An engine's input is a `strikes` array, with one row per shot and these columns. TABLE_INDEX is an
# index into its `tables` argument.
STRIKE_COLUMN_COUNT = 5
TABLE_INDEX, ANGLE, POWER, SIDE_SPIN, TOP_SPIN = range(STRIKE_COLUMN_COUNT)

# An engine's output for each shot is the final centers, and one record of this type.
# In a mask, bit n represents ball n.
RESULT_DTYPE = np.dtype(
    (
        np.record,
        [
            ("pocket_order", "i1", BALL_COUNT),  # the pocketed balls in order, padded with -1
            ("pockets", "i1", BALL_COUNT),  # for each ball, an index into POCKETS, or -1
            ("pocketed", "u2"),  # mask of the pocketed balls
            ("cushioned", "u2"),  # mask of the balls that hit a cushion after the first contact
            ("first_touched", "u2"),  # mask of the balls hit at the instant of the first contact
            ("first_contact", "i1"),  # the ball of that mask whose contact came first, or -1
        ],
    )
)
RESULT_STRUCT = Struct("=16s16sHHHb")  # unpacks one such record five times as fast as NumPy
type ResultArray = NDArray[Any]  # of RESULT_DTYPE

FLOAT_SIZE = 8  # bytes
NO_SEGMENTS = np.empty(0, SEGMENT_DTYPE)  # an empty buffer disables trajectory recording
NO_TIMEBASE = make_read_only(np.empty((2, 0)))  # for an engine whose time unit is the frame
INITIAL_SEGMENT_CAPACITY = 256  # a shot with more segments is simulated again with a larger buffer


def validate_power(power: object) -> float:
    """Return `power` as a float above 0 and at most MAX_POWER."""
    value = validation.validate_real("power", power)
    if not 0 < value <= MAX_POWER:
        raise InvalidInputError(
            f"power must be above 0 and at most {MAX_POWER:g}, not {value:.10g}"
        )
    return value


class Pocket(NamedTuple):
    """The geometry of one pocket, in px.

    Attributes
    ----------
    center : tuple of float
        The center of the hole as it is drawn, toward which a pocketed ball is animated.
    radius : float
        The radius of that hole.
    mouth : tuple of two points
        A ball enters the pocket if its center passes between these points.
    """

    center: Point
    radius: float
    mouth: tuple[Point, Point]


@dataclass(frozen=True)
class Roll:
    """The duration and distance of a single ball's roll, as `roll` returns them.

    Attributes
    ----------
    frames : int
        The number of frames until the ball stops, at 60 frames per second.
    distance : float
        The distance rolled, in px.
    """

    frames: int
    distance: float

    @property
    def seconds(self) -> float:
        """The time until the ball stops, in seconds."""
        return self.frames / FRAME_RATE

    def __repr__(self) -> str:
        return f"<Roll of {self.frames} frames, {self.seconds:.2f} s, {self.distance:.2f} px>"


class Engine(NamedTuple):
    """The event loop, compiled for one model.

    Attributes
    ----------
    simulate_shots : callable
        The compiled function. See `loop.compile_engine`.
    state_dtype : numpy.dtype
        The type of its state record, whose first fields are the model's constants.
    """

    simulate_shots: Callable[..., int]
    state_dtype: np.dtype[Any]


class Model(ABC):
    """A physics model: a set of constants, with its table geometry and its engine.

    Attributes
    ----------
    name : str
        The value of a `physics` argument that selects this model with default constants.
    max_spin : float
        The maximum offset of the cue tip from the cue ball's center, in ball radii.
    pockets : tuple of Pocket
        The pockets, in the order of POCKETS.
    cushions : tuple of polylines
        Each cushion's outline in px, from the back of one pocket to the back of the next.
    """

    name: ClassVar[str]
    max_spin: ClassVar[float]
    pockets: ClassVar[tuple[Pocket, ...]]
    cushions: ClassVar[tuple[tuple[Point, ...], ...]]

    @abstractmethod
    def compute_roll(self, power: float) -> Roll:
        """Return the roll of a single ball after a center hit at `power`, with no cushions."""

    @abstractmethod
    def compute_min_power(self, distance: float) -> float:
        """Return the minimum power that rolls `distance`, which must be in range at full power."""

    @abstractmethod
    def validate_table(self, table: Table) -> None:
        """Raise InvalidInputError if a ball of `table` is outside this model's playing area."""

    @staticmethod
    @abstractmethod
    def load_engine() -> Engine:
        """Return the engine. The first call compiles it, or loads it from numba's cache."""

    @property
    @abstractmethod
    def shots_per_chunk(self) -> int:
        """The maximum shot count per engine call, since compiled code cannot be interrupted."""

    @property
    def user_functions(self) -> tuple[UserFunction, ...]:
        """The user's functions that the engine calls.

        A model that has any is slower, cannot be saved, and may give another result on each run.
        """
        return ()

    def drop_user_functions(self) -> Model:
        """Return a model with the same constants, and no `user_functions`.

        Returns
        -------
        Model
            A model whose shots are the same as this one's up to their first impact.
        """
        return self

    @property
    @abstractmethod
    def _engine_constants(self) -> tuple[float, ...]:
        """The values of the engine's CONSTANT_FIELDS, in the same order."""

    @property
    def _timebase(self) -> FloatArray:
        """The lookup table from frames to engine time, for an engine with its own time unit."""
        return NO_TIMEBASE

    @abstractmethod
    def _make_trajectory(self, segments: SegmentArray) -> Trajectory:
        """Wrap the `segments` that the engine recorded in this model's Trajectory subclass."""

    def run_engine(
        self,
        tables: FloatArray,
        strikes: FloatArray,
        after: FloatArray,
        results: ResultArray,
        segments: SegmentArray = NO_SEGMENTS,
    ) -> int:
        """Simulate each row of `strikes`, without validation.

        This is the low-level call behind `simulate` and `simulate_many`. Every array must be
        C-contiguous.

        Parameters
        ----------
        tables : ndarray of float, shape (table_count, 16, 2)
            The initial centers in px.
        strikes : ndarray of float, shape (shot_count, 5)
            Each shot's table index, angle, power, side spin and top spin.
        after : ndarray of float, shape (shot_count, 16, 2)
            Output: the final centers in px.
        results : ndarray of RESULT_DTYPE, shape (shot_count,)
            Output: each shot's contacts and pocketed balls.
        segments : ndarray of SEGMENT_DTYPE, optional
            Output: the last shot's trajectory. By default none is recorded.

        Returns
        -------
        int
            If `segments` is passed, the trajectory's segment count, which may exceed its length.
        """
        constants = self._engine_constants
        # The engine views this as its state record. A plain array is faster to create and to pass.
        state_buffer = np.zeros(self.load_engine().state_dtype.itemsize // FLOAT_SIZE)
        state_buffer[: len(constants)] = constants
        return self._simulate_shots(tables, strikes, after, results, state_buffer, segments)

    def _simulate_shots(
        self,
        tables: FloatArray,
        strikes: FloatArray,
        after: FloatArray,
        results: ResultArray,
        state_buffer: FloatArray,
        segments: SegmentArray,
    ) -> int:
        return self.load_engine().simulate_shots(
            tables, strikes, after, results, state_buffer, self._timebase, segments
        )

    def record_trajectory(
        self, tables: FloatArray, strikes: FloatArray, after: FloatArray, results: ResultArray
    ) -> Trajectory:
        """Simulate one shot as `run_engine` does, and record its trajectory.

        Parameters
        ----------
        tables, strikes, after, results : ndarray
            As for `run_engine`, with one row each.

        Returns
        -------
        Trajectory
            The motion of every ball.
        """
        capacity = INITIAL_SEGMENT_CAPACITY
        while True:
            segments = np.zeros(capacity, SEGMENT_DTYPE)
            segment_count = self.run_engine(tables, strikes, after, results, segments)
            if segment_count <= capacity:
                return self._make_trajectory(segments[:segment_count])
            capacity = segment_count
