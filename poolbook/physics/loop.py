"""The compiled event loop, which every model shares.

Each ball stores a prediction of its next event. The loop advances to the earliest event, resolves
it, and predicts again for the affected balls. A ball that is off the table has NaN coordinates, so
every comparison with it is false.

numba's sets are slow, so a set of balls is a bit mask in which bit n represents ball n: {0, 3} is
0b1001. `mask |= 1 << n` adds ball n, `count_trailing_zeros(mask)` is the lowest ball number, and
`mask &= mask - 1` removes that ball.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np

from ..table import BALL_COUNT, CUE, DIAMETER, HEIGHT, OVERLAP_TOLERANCE, WIDTH, FloatArray
from .base import RESULT_DTYPE, TABLE_INDEX, Engine, ResultArray
from .jit import (
    compile_function,
    count_trailing_zeros,
    jit_inline,
    make_readonly_array_type,
    make_record_array_type,
)
from .trajectory import CUSHION, POCKET, SEGMENT_DTYPE, STOP, STRIKE, SegmentArray

# NumPy records, whose fields are accessed as attributes.
type EngineState = Any  # see `make_state_dtype`
type Segment = Any  # of SEGMENT_DTYPE
type ShotResult = Any  # of RESULT_DTYPE

# An event's target is what the ball collides with: a ball number from 0 to 15, a model-specific
# boundary from 16 up, or NO_TARGET for an event that is not a collision, such as a stop.
NO_TARGET = -1
NO_BALL = -1  # in a result's `first_contact` and `pocket_order`
NO_POCKET = -1  # in a result's `pockets`
CLOSING_TOLERANCE = 1e-9  # an offset · velocity product below this is rounding error


def make_state_dtype(
    constant_fields: Sequence[str], ball_fields: Sequence[str], other_fields: Sequence[Any]
) -> np.dtype[Any]:
    """Return the type of the state record, including the fields that a model adds.

    Every model has the current `time`, and for each ball a center (`x`, `y`), a velocity (`vx`,
    `vy`), a `next_event_time` and a `next_event_target`. `constant_fields` come first, so that
    `Model.run_engine` can assign them as one slice.
    """
    fields: list[Any] = [(name, "f8") for name in (*constant_fields, "time")]
    for name in ("x", "y", "vx", "vy", "next_event_time", *ball_fields):
        fields.append((name, "f8", BALL_COUNT))
    fields.append(("next_event_target", "i8", BALL_COUNT))
    return np.dtype((np.record, [*fields, *other_fields]))


@jit_inline
def find_nearest_pocket(x: float, y: float) -> int:
    """Return the index in POCKETS of the pocket nearest to (x, y)."""
    return int(x > WIDTH / 4) + int(x > WIDTH * 3 / 4) + 3 * int(y > HEIGHT / 2)


@jit_inline
def reset_state(state: EngineState, centers: FloatArray, result: ShotResult) -> None:
    """Put every ball at rest at its row of `centers`, and clear the pocket arrays of `result`."""
    state.time = 0.0
    for ball in range(BALL_COUNT):
        state.x[ball], state.y[ball] = centers[ball, 0], centers[ball, 1]
        state.vx[ball] = state.vy[ball] = 0.0
        state.next_event_time[ball] = math.inf
        state.next_event_target[ball] = NO_TARGET
        result.pocket_order[ball] = NO_BALL
        result.pockets[ball] = NO_POCKET


@jit_inline
def find_earliest_event(state: EngineState) -> tuple[int, float]:
    """Return the ball with the earliest event, and its time. The lowest ball number wins a tie."""
    earliest_ball = CUE
    earliest_time = math.inf
    for ball in range(BALL_COUNT):
        if state.next_event_time[ball] < earliest_time:
            earliest_ball = ball
            earliest_time = state.next_event_time[ball]
    return earliest_ball, earliest_time


@jit_inline
def find_cue_ball_contacts(state: EngineState) -> int:
    """Return the mask of the balls that the cue ball is touching and moving toward."""
    mask = 0
    for ball in range(BALL_COUNT):
        dx, dy = state.x[ball] - state.x[CUE], state.y[ball] - state.y[CUE]
        is_touching = dx * dx + dy * dy < (DIAMETER + OVERLAP_TOLERANCE) ** 2
        is_closing = dx * state.vx[CUE] + dy * state.vy[CUE] > CLOSING_TOLERANCE
        mask |= int(is_touching & is_closing) << ball
    return mask


@jit_inline
def find_dependent_balls(state: EngineState, ball_count: int, ball_a: int, ball_b: int) -> int:
    """Return the mask of the balls whose predicted event is a contact with `ball_a` or `ball_b`."""
    mask = 0
    for ball in range(ball_count):
        target = state.next_event_target[ball]
        mask |= int((target == ball_a) | (target == ball_b)) << ball
    return mask


@jit_inline
def pocket_ball(state: EngineState, ball: int, result: ShotResult, order_index: int) -> None:
    """Record `ball` and its pocket in `result`, and remove the ball from the table."""
    result.pocket_order[order_index] = ball
    result.pockets[ball] = find_nearest_pocket(state.x[ball], state.y[ball])
    state.x[ball] = state.y[ball] = math.nan


@jit_inline
def write_segment(state: EngineState, ball: int, event_kind: int, segment: Segment) -> None:
    """Write the fields of `segment` that every model shares, from the current state of `ball`."""
    segment.time = state.time
    segment.event_kind = event_kind
    segment.ball = ball
    segment.position = complex(state.x[ball], state.y[ball])
    segment.velocity = complex(state.vx[ball], state.vy[ball])


def compile_engine(
    *,
    constant_fields: Sequence[str],
    ball_fields: Sequence[str],
    other_fields: Sequence[Any] = (),
    strike_cue_ball: Callable[[EngineState, FloatArray], None],
    predict_next_event: Callable[[EngineState, int, FloatArray], None],
    advance_balls: Callable[[EngineState, int, float], None],
    resolve_event: Callable[[EngineState, int, int, FloatArray], int],
    write_segment_extras: Callable[[EngineState, int, Segment], None],
) -> Engine:
    """Compile the event loop with one model's callbacks.

    Parameters
    ----------
    constant_fields : sequence of str
        The names of the state fields that hold the model's constants.
    ball_fields : sequence of str
        The names of the model's additional state fields, each with one float per ball.
    other_fields : sequence of tuple, optional
        Any further state fields, as in a NumPy structured type. They start as zero.
    strike_cue_ball : callable (state, strike)
        Sets the initial motion from one row of `strikes`.
    predict_next_event : callable (state, ball, timebase)
        Sets the ball's `next_event_time`, infinity if there is none, and `next_event_target`.
    advance_balls : callable (state, ball_count, duration)
        Moves every ball through an interval that contains no event.
    resolve_event : callable (state, ball, target, timebase)
        Applies the ball's predicted event, and returns the event kind.
    write_segment_extras : callable (state, ball, segment)
        Writes the model-specific fields of a segment.

    Returns
    -------
    Engine
        The compiled loop, and the type of its state record.
    """
    state_dtype = make_state_dtype(constant_fields, ball_fields, other_fields)

    def simulate_shots(
        tables: FloatArray,
        strikes: FloatArray,
        after: FloatArray,
        results: ResultArray,
        state_buffer: FloatArray,
        timebase: FloatArray,
        segments: SegmentArray,
    ) -> int:
        """Simulate each row of `strikes`. `Model.run_engine` documents the arguments."""
        # The caller supplies the buffer, because this function is compiled so as not to allocate.
        state: EngineState = state_buffer.view(state_dtype)[0]
        # With the constant 16 as its bound, LLVM unrolls a loop, which is slower.
        ball_count = tables.shape[1]
        is_recording = len(segments) > 0
        segment_count = 0
        for shot_index in range(len(strikes)):
            result = results[shot_index]
            reset_state(state, tables[int(strikes[shot_index, TABLE_INDEX])], result)
            strike_cue_ball(state, strikes[shot_index])
            if is_recording:
                for ball in range(BALL_COUNT):
                    write_segment(state, ball, STOP, segments[ball])
            segment_count = BALL_COUNT
            first_contact = NO_BALL
            first_touched_mask = cushioned_mask = pocketed_mask = 0
            pocketed_count = 0
            # The event that was resolved last. Unless it is a contact, ball_b equals ball_a.
            event_kind = STRIKE
            ball_a = ball_b = CUE
            while True:
                # 1. Record that event.
                event_mask = 1 << ball_a | 1 << ball_b
                unrecorded_mask = event_mask
                while unrecorded_mask and is_recording:
                    # On overflow, overwrite the last segment and keep counting.
                    segment = segments[min(segment_count, len(segments) - 1)]
                    event_ball = count_trailing_zeros(unrecorded_mask)
                    write_segment(state, event_ball, event_kind, segment)
                    write_segment_extras(state, event_ball, segment)
                    segment_count += 1
                    unrecorded_mask &= unrecorded_mask - 1
                if event_kind == CUSHION and first_contact != NO_BALL:
                    cushioned_mask |= 1 << ball_a
                elif event_kind == POCKET:
                    pocket_ball(state, ball_a, result, pocketed_count)
                    pocketed_mask |= 1 << ball_a
                    pocketed_count += 1

                # 2. Predict again for its balls, and for those predicted to collide with them.
                stale_mask = event_mask | find_dependent_balls(state, ball_count, ball_a, ball_b)
                while stale_mask:
                    predict_next_event(state, count_trailing_zeros(stale_mask), timebase)
                    stale_mask &= stale_mask - 1

                # 3. Advance to the earliest event. If there is none, every ball is at rest.
                ball_a, event_time = find_earliest_event(state)
                if event_time == math.inf:
                    break
                advance_balls(state, ball_count, event_time - state.time)
                state.time = event_time

                # 4. Resolve it.
                target = state.next_event_target[ball_a]
                ball_b = target if 0 <= target < BALL_COUNT else ball_a
                if ball_b != ball_a and first_contact == NO_BALL:
                    first_contact = max(ball_a, ball_b)  # the other is the cue ball, number 0
                    first_touched_mask = find_cue_ball_contacts(state) | 1 << first_contact
                event_kind = resolve_event(state, ball_a, target, timebase)

            result.first_contact = first_contact
            result.first_touched = first_touched_mask
            result.cushioned = cushioned_mask
            result.pocketed = pocketed_mask
            for ball in range(BALL_COUNT):
                after[shot_index, ball, 0] = state.x[ball]
                after[shot_index, ball, 1] = state.y[ball]
        return segment_count

    # numba names the cache file after __qualname__, so this gives each model a separate cache.
    simulate_shots.__qualname__ = predict_next_event.__module__
    signature = (
        make_readonly_array_type(3),  # tables
        make_readonly_array_type(2),  # strikes
        numba.float64[:, :, ::1],  # after
        make_record_array_type(RESULT_DTYPE),  # results
        numba.float64[::1],  # state_buffer
        make_readonly_array_type(2),  # timebase
        make_record_array_type(SEGMENT_DTYPE),  # segments
    )
    return Engine(compile_function(simulate_shots, signature, calls_python=True), state_dtype)
