"""The cloth model's callbacks for the event loop in ../loop.py.

Between events, every ball has constant acceleration. Units are px and frames.
"""

import math

from ...table import BALL_COUNT, CUE, FloatArray
from ..base import ANGLE, POWER, SIDE_SPIN, TOP_SPIN
from ..jit import jit_inline_fma
from ..loop import NO_TARGET, EngineState, Segment, compile_engine
from ..trajectory import CONTACT, CUSHION, POCKET, ROLL, STOP
from .collision_detection import compute_offset_from_shape, predict_next_event
from .collision_response import resolve_ball_collision, resolve_cushion_collision
from .geometry import LENGTH, SHAPES
from .kinematics import (
    advance_kinematics,
    compute_side_spin,
    compute_slip,
    get_kinematics,
    set_motion,
    start_rolling,
    stop_ball,
)
from .model import SPIN_FACTOR

CONSTANT_FIELDS = (
    "sliding_deceleration",  # px/frame²
    "rolling_deceleration",  # px/frame²
    "spin_deceleration",  # px/frame², at the ball's equator
    "ball_restitution",
    "throw",
    "cushion_restitution",
    "cushion_friction",
)
BALL_FIELDS = (
    "ax",  # px/frame²
    "ay",
    "is_sliding",  # 1 or 0
    "phase_end_time",  # when sliding or rolling ends; infinity at rest
    "side_spin",  # px/frame, the value at side_spin_time
    "side_spin_time",
)


@jit_inline_fma
def strike_cue_ball(state: EngineState, strike: FloatArray) -> None:
    """Reset the fields in BALL_FIELDS, and set the cue ball's velocity and spin from `strike`."""
    for ball in range(BALL_COUNT):
        state.side_spin[ball] = state.side_spin_time[ball] = 0.0
        stop_ball(state, ball)
    radians = math.radians(strike[ANGLE] % 360)
    power = strike[POWER]
    top_spin = strike[TOP_SPIN]
    vx, vy = power * math.cos(radians), power * math.sin(radians)
    px, py = SPIN_FACTOR * top_spin * vx, SPIN_FACTOR * top_spin * vy
    set_motion(state, CUE, vx, vy, px, py, SPIN_FACTOR * strike[SIDE_SPIN] * power)


@jit_inline_fma
def advance_balls(state: EngineState, ball_count: int, duration: float) -> None:
    """Move every ball at constant acceleration for `duration`."""
    for ball in range(ball_count):
        x, y, vx, vy, _, _ = advance_kinematics(get_kinematics(state, ball), duration)
        state.x[ball], state.y[ball] = x, y
        state.vx[ball], state.vy[ball] = vx, vy


@jit_inline_fma
def resolve_event(state: EngineState, ball: int, target: int, timebase: FloatArray) -> int:
    """Apply the predicted event of `ball` with `target`, and return the event kind."""
    if target == NO_TARGET:
        if state.is_sliding[ball]:
            start_rolling(state, ball)
            return ROLL
        stop_ball(state, ball)
        return STOP
    if target < BALL_COUNT:
        resolve_ball_collision(state, ball, target)
        return CONTACT
    shape = target - BALL_COUNT
    if SHAPES[shape, LENGTH] == 0:  # only a hole has zero length
        stop_ball(state, ball)
        return POCKET
    dx, dy = compute_offset_from_shape(shape, state.x[ball], state.y[ball])
    distance = math.sqrt(dx * dx + dy * dy)
    resolve_cushion_collision(state, ball, -dx / distance, -dy / distance)
    return CUSHION


@jit_inline_fma
def write_segment_extras(state: EngineState, ball: int, segment: Segment) -> None:
    """Write the acceleration, slip and side spin of `ball` to `segment`."""
    segment.acceleration = complex(state.ax[ball], state.ay[ball])
    segment.slip = complex(*compute_slip(state, ball))
    segment.side_spin = compute_side_spin(state, ball)


ENGINE = compile_engine(
    constant_fields=CONSTANT_FIELDS,
    ball_fields=BALL_FIELDS,
    strike_cue_ball=strike_cue_ball,
    predict_next_event=predict_next_event,
    advance_balls=advance_balls,
    resolve_event=resolve_event,
    write_segment_extras=write_segment_extras,
)
