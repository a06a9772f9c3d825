"""Simulation of a batch of shots, from one table or many, with the results as arrays."""

import math
import reprlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import validation
from ..errors import InvalidInputError
from ..table import BALL_COUNT, CUE, FloatArray, Table, is_within_jaws, make_read_only
from .base import (
    ANGLE,
    MAX_POWER,
    NO_SPIN,
    POWER,
    RESULT_DTYPE,
    SIDE_SPIN,
    STRIKE_COLUMN_COUNT,
    TABLE_INDEX,
    Model,
    ResultArray,
    validate_power,
)
from .registry import PhysicsChoice, validate_physics, validate_spin
from .shot import Shot, make_shot, validate_table

MAX_SHOT_COUNT = 2_000_000  # per call; the results then take 0.7 GB


def _unpack_ball_masks(masks: NDArray[np.uint16]) -> NDArray[np.bool]:
    """Return `masks` as booleans, with an additional last axis indexed by ball number."""
    bits = np.unpackbits(masks.astype("<u2").ravel().view(np.uint8), bitorder="little")
    return make_read_only(bits).view(np.bool).reshape(*masks.shape, BALL_COUNT)


@dataclass(frozen=True, eq=False)
class Shots:
    """The results of a batch of shots, as `simulate_many` returns them.

    Every array is read-only. In a shape, ``...`` is the batch shape: the shape to which the
    arguments of `simulate_many` broadcast. An axis of length 16 is indexed by ball number, except
    in `pocket_order`.

    ``shots[i]`` is one `Shot` by its flat index, and ``shots[row, column]`` by its index in the
    batch shape. A slice, a boolean mask or a list of indices gives a smaller `Shots`. `len` and
    iteration cover every shot, in flat order.

    Attributes
    ----------
    before : Table or ndarray of float, shape (..., 16, 2)
        The initial table, or each shot's initial centers if the batch has many tables.
    physics : Physics or Cloth
        The physics model.
    after : ndarray of float, shape (..., 16, 2)
        The final centers in px, with NaN for balls that are off the table.
    results : structured ndarray, shape (...)
        The engine's raw output, which the properties decode.
    strikes : ndarray of float, shape (..., 5)
        The engine's input: each shot's table index, angle, power, side spin and top spin.

    Examples
    --------
    >>> table = pb.Table({0: (693, 300), 3: (693, 100)})
    >>> shots = pb.simulate_many(table, [0, 270], 10)
    >>> shots.first_contact.tolist()
    [-1, 3]
    >>> shots[1]
    <Shot at 270°, power 10: first contact 3, pocketed [3]>
    """

    before: Table | FloatArray
    physics: Model
    after: FloatArray
    results: ResultArray
    strikes: FloatArray

    @property
    def first_contact(self) -> NDArray[np.int8]:
        """The ball that the cue ball hit first, or -1 for none. Shape (...)."""
        return self.results["first_contact"]

    @property
    def pocket_order(self) -> NDArray[np.int8]:
        """The pocketed balls in chronological order, padded with -1. Shape (..., 16)."""
        return self.results["pocket_order"]

    @property
    def pockets(self) -> NDArray[np.int8]:
        """Each ball's pocket as an index into POCKETS, or -1 if not pocketed. Shape (..., 16)."""
        return self.results["pockets"]

    @cached_property
    def pocketed(self) -> NDArray[np.bool]:
        """Whether each ball was pocketed. Shape (..., 16)."""
        return _unpack_ball_masks(self.results["pocketed"])

    @cached_property
    def cushioned(self) -> NDArray[np.bool]:
        """Whether each ball hit a cushion after the first contact. Shape (..., 16)."""
        return _unpack_ball_masks(self.results["cushioned"])

    @cached_property
    def _flat_indices(self) -> NDArray[np.intp]:
        return np.arange(len(self)).reshape(self.results.shape)

    def _resolve_index(self, index: Any) -> Any:
        """Return the flat indices that `index` selects."""
        try:
            uses_batch_shape = isinstance(index, tuple) or np.asarray(index).dtype == bool
            return (self._flat_indices if uses_batch_shape else self._flat_indices.ravel())[index]
        except (IndexError, ValueError) as error:  # ValueError: a ragged list or a step of 0
            raise IndexError(f"{self!r} has no shot {reprlib.repr(index)}: {error}") from None

    def __getitem__(self, index: Any) -> Any:
        """Return one Shot for an integer index per axis or a flat index, and otherwise Shots."""
        # The leading axis of length 1 makes a zero-dimensional batch indexable.
        indices = np.unravel_index(self._resolve_index(index), (1, *self.results.shape))

        def select_rows(array: NDArray[Any]) -> NDArray[Any]:
            # A view would keep the whole batch in memory, so copy.
            return make_read_only(np.array(array[None][indices]))

        before = self.before if isinstance(self.before, Table) else select_rows(self.before)
        after = select_rows(self.after)
        results = select_rows(self.results)
        strikes = select_rows(self.strikes)
        if results.ndim > 0:
            return Shots(before, self.physics, after, results, strikes)
        _, angle, power, side, top = strikes.tolist()
        table = before if isinstance(before, Table) else Table.from_array_unchecked(before)
        return make_shot(table, angle, power, self.physics, (side, top), after[None], results)

    def __iter__(self) -> Iterator[Shot]:
        return map(self.__getitem__, range(len(self)))

    def __len__(self) -> int:
        return self.first_contact.size

    def __repr__(self) -> str:
        return f"<Shots: {' × '.join(map(str, self.first_contact.shape or (1,)))}>"


def _validate_shot_count(shot_count: int) -> None:
    if shot_count > MAX_SHOT_COUNT:
        raise InvalidInputError(
            f"one call simulates at most {MAX_SHOT_COUNT:,} shots, not {shot_count:,}: "
            "split the batch"
        )


def _get_thread_count() -> int:
    from .jit import THREAD_COUNT  # deferred, because `import poolbook` must not import numba

    return THREAD_COUNT


def _run_chunks_in_parallel(run_chunk: Callable[[slice], None], chunks: list[slice]) -> None:
    """Call `run_chunk` on each of `chunks`, on the calling thread and on worker threads.

    The threads consume one shared iterator. Submitting a future per chunk would keep the calling
    thread inside the executor's locks, where a KeyboardInterrupt can cause a deadlock.
    """
    pending_chunks = iter(chunks)

    def run_pending_chunks() -> None:
        for chunk in pending_chunks:
            run_chunk(chunk)

    worker_count = min(len(chunks), _get_thread_count()) - 1 if len(chunks) > 1 else 0
    if worker_count == 0:
        run_pending_chunks()
        return
    executor = ThreadPoolExecutor(worker_count)
    try:
        futures = [executor.submit(run_pending_chunks) for _ in range(worker_count)]
        run_pending_chunks()
        for future in futures:
            future.result()
    finally:
        chunks.clear()  # exhausts the iterator, so that the workers stop after an interrupt
        executor.shutdown(wait=False)


def _validate_tables(value: Any, model: Model) -> FloatArray:
    """Return one table or many as a validated, read-only (..., 16, 2) array."""
    if isinstance(value, Table):
        return validate_table(value, model).array
    if not isinstance(value, np.ndarray | list | tuple):
        expected = "a Table, or tables as a (..., 16, 2) array"
        raise validation.make_type_error("table", expected, value)
    if not isinstance(value, np.ndarray):
        value = [table.array if isinstance(table, Table) else table for table in value]
    tables = validation.validate_array("tables", value)
    if tables.shape[-2:] != (BALL_COUNT, 2):
        raise InvalidInputError(f"tables must have the shape (..., 16, 2), not {tables.shape}")
    _validate_shot_count(tables.size // (2 * BALL_COUNT))
    # The caller could modify a writable array later. None copies only if conversion requires it.
    copy_mode = True if tables.flags.writeable else None
    tables = make_read_only(np.array(tables, float, order="C", copy=copy_mode))
    _validate_placements(tables, model)
    return tables


def _validate_placements(tables: FloatArray, model: Model) -> None:
    """Raise InvalidInputError, with the index, for the first illegal table of `tables`.

    A compiled prefilter flags tables, and `Table` then validates those and supplies the message.
    """
    from .batch_validation import flag_invalid_tables  # deferred, because the import compiles it

    flat_tables = tables.reshape(-1, BALL_COUNT, 2)
    is_out_of_bounds = np.empty(flat_tables.shape[:2], bool)
    needs_validation = np.empty(len(flat_tables), bool)
    flag_invalid_tables(flat_tables, is_out_of_bounds, needs_validation)
    ball_indices = np.flatnonzero(is_out_of_bounds)
    if len(ball_indices) > 0:
        is_in_jaws = is_within_jaws(flat_tables.reshape(-1, 2)[ball_indices])
        needs_validation[ball_indices[~is_in_jaws] // BALL_COUNT] = True
        # One table suffices to test whether the model accepts balls in the jaws.
        needs_validation[ball_indices[0] // BALL_COUNT] = True
    for flat_index in np.flatnonzero(needs_validation):
        try:
            model.validate_table(Table(flat_tables[flat_index]))
        except InvalidInputError as error:
            if tables.ndim == 2:
                raise
            index = ", ".join(map(str, np.unravel_index(flat_index, tables.shape[:-2])))
            raise InvalidInputError(f"in tables[{index}], {error}") from None


def _compute_batch_shape(
    tables: FloatArray, angles: NDArray[Any], powers: NDArray[Any], spins: NDArray[Any]
) -> tuple[int, ...]:
    """Return the shape to which the arguments broadcast, or raise InvalidInputError."""
    try:
        return np.broadcast(tables[..., CUE, 0], angles, powers, spins[..., 0]).shape
    except ValueError:  # NumPy's error for incompatible shapes
        descriptions = [f"angles of shape {angles.shape}", f"powers of shape {powers.shape}"]
        if spins.ndim > 1:
            descriptions.append(f"spins of shape {spins.shape}")
        if tables.ndim > 2:
            descriptions.append(f"tables of shape {tables.shape}")
        raise InvalidInputError(
            f"{' and '.join(descriptions)} do not broadcast: make their lengths equal, "
            "or pass angles[:, None] for every combination"
        ) from None


def _validate_angles_and_powers(angles: NDArray[Any], powers: NDArray[Any]) -> None:
    """Pass the first invalid angle or power to the scalar validator, which raises the error."""
    invalid_angles = angles[~np.isfinite(angles)]
    if invalid_angles.size > 0:
        validation.validate_finite("angle", invalid_angles[0])
    invalid_powers = powers[~((powers > 0) & (powers <= MAX_POWER))]
    if invalid_powers.size > 0:
        validate_power(invalid_powers[0])


def _make_strikes(
    tables: FloatArray, angles: ArrayLike, powers: ArrayLike, spins: ArrayLike, model: Model
) -> FloatArray:
    """Validate the arguments, and return the engine's input with the shape (*batch_shape, 5)."""
    # Check the lengths first, because converting a huge range to an array would exhaust memory.
    _validate_shot_count(max(map(length_hint, (angles, powers, spins))))
    angle_array = validation.validate_array("angles", angles)
    power_array = validation.validate_array("powers", powers)
    spin_array = validation.validate_array("spins", spins)
    if spin_array.shape[-1:] != (2,):
        raise InvalidInputError(
            f"spins must be pairs (side, top), of shape (..., 2), not {spin_array.shape}"
        )
    batch_shape = _compute_batch_shape(tables, angle_array, power_array, spin_array)
    _validate_shot_count(math.prod(batch_shape))
    _validate_angles_and_powers(angle_array, power_array)

    strikes = np.zeros((*batch_shape, STRIKE_COLUMN_COUNT))
    strikes[..., ANGLE] = angle_array
    strikes[..., POWER] = power_array
    if spins is not NO_SPIN and spin_array.size > 0:
        flat_spins = spin_array.reshape(-1, 2)
        # Validating the largest offset suffices, and argmax treats NaN as the largest.
        validate_spin(flat_spins[np.hypot(*flat_spins.T).argmax()], model)
        strikes[..., SIDE_SPIN:] = spin_array
    cue_ball_x = tables[..., CUE, 0]
    if cue_ball_x.ndim > 0 or np.isnan(cue_ball_x):
        strikes[..., TABLE_INDEX] = np.arange(cue_ball_x.size).reshape(cue_ball_x.shape)
        strikes[..., POWER] *= ~np.isnan(cue_ball_x)  # power 0 for a table with no cue ball
    return strikes


def _run_batch(
    model: Model, tables: FloatArray, strikes: FloatArray
) -> tuple[FloatArray, ResultArray]:
    """Simulate `strikes` in chunks, and return `after` and `results` in the batch shape."""
    batch_shape = strikes.shape[:-1]
    flat_tables = tables.reshape(-1, BALL_COUNT, 2)
    flat_strikes = strikes.reshape(-1, STRIKE_COLUMN_COUNT)
    shot_count = len(flat_strikes)
    after = np.empty((shot_count, BALL_COUNT, 2))
    results = np.empty(shot_count, RESULT_DTYPE)
    chunk_size = model.shots_per_chunk
    chunks = [slice(start, start + chunk_size) for start in range(0, shot_count, chunk_size)]

    def run_chunk(chunk: slice) -> None:
        model.run_engine(flat_tables, flat_strikes[chunk], after[chunk], results[chunk])

    model.load_engine()  # compile on the calling thread, which can be interrupted
    if model.user_functions:  # they hold the GIL, and need not be thread-safe
        for chunk in chunks:
            run_chunk(chunk)
    else:
        _run_chunks_in_parallel(run_chunk, chunks)
    return (
        make_read_only(after).reshape(*batch_shape, BALL_COUNT, 2),
        make_read_only(results).reshape(batch_shape),
    )


def simulate_many(
    table: Table | Sequence[Table] | ArrayLike,
    angles: ArrayLike,
    powers: ArrayLike,
    physics: PhysicsChoice = None,
    *,
    spins: ArrayLike = NO_SPIN,
) -> Shots:
    """Simulate a batch of up to 2,000,000 shots.

    Tables, angles, powers and spins broadcast against each other as in NumPy, ignoring the last two
    axes of the tables and the last axis of `spins`. A large batch runs on every core (the
    environment variable NUMBA_NUM_THREADS limits that), and can be interrupted.

    Parameters
    ----------
    table : Table, list of Table, or array_like of shape (..., 16, 2)
        The initial balls. An array has the format of `Shots.after`. A single `Table` must have a
        cue ball; in a list or an array, a table with no cue ball is left unchanged.
    angles : float or array_like
        The cue ball's directions in degrees, counter-clockwise: 0 is right and 90 is up.
    powers : float or array_like
        The cue ball's initial speeds in px/frame, each above 0 and at most 65.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model. The default is "arcade".
    spins : array_like of shape (..., 2), default (0, 0)
        The cue tip's offsets (side, top) in ball radii, each of length at most 0.5. Positive is
        right and up. Only cloth physics accepts a nonzero spin.

    Returns
    -------
    Shots
        The results, as arrays whose leading axes have the broadcast shape.

    Raises
    ------
    InvalidInputError
        If a value is out of range, a table is illegal, the shapes do not broadcast, or the batch
        has more than 2,000,000 shots.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    simulate : Simulate one shot.
    Game.judge_many : Apply the rules to a batch.

    Examples
    --------
    Every combination of two angles and three powers:

    >>> table = pb.Table({0: (693, 300), 3: (693, 100)})
    >>> shots = pb.simulate_many(table, np.array([260, 270])[:, None], [2, 10, 20])
    >>> shots.after.shape
    (2, 3, 16, 2)
    >>> shots.pocketed[..., 3]
    array([[False, False, False],
           [False,  True,  True]])
    """
    model = validate_physics(physics)
    tables = _validate_tables(table, model)
    strikes = make_read_only(_make_strikes(tables, angles, powers, spins, model))
    after, results = _run_batch(model, tables, strikes)
    before: Table | FloatArray
    if isinstance(table, Table):
        before = table
    elif tables.ndim == 2:
        before = Table.from_array_unchecked(tables)
    else:
        before = np.broadcast_to(tables, after.shape)
    return Shots(before, model, after, results, strikes)
