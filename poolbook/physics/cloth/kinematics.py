"""The motion of a ball between events, in px and frames.

A ball has a velocity v, a roll velocity p (the velocity at which it would not slip) and a side spin
w (the speed of its equator). A moving ball is in one of two phases: sliding while v and p differ,
and then rolling.
"""

import math

from ..jit import jit_inline_fma
from ..loop import EngineState
from .model import SPIN_FACTOR

type Kinematics = tuple[float, float, float, float, float, float]  # x, y, vx, vy, ax, ay

# Friction changes v, and changes p SPIN_FACTOR times as fast in the opposite direction. So it
# reduces the slip v − p this many times as fast as it changes v.
SLIP_FACTOR = 1 + SPIN_FACTOR
SPEED_TOLERANCE = 1e-9  # px/frame; a speed or slip below this is rounding error
DIVISION_EPSILON = 1e-300  # added to a divisor, so that 0 / 0 evaluates to 0


@jit_inline_fma
def get_kinematics(state: EngineState, ball: int) -> Kinematics:
    """Return the center, velocity and acceleration of `ball`, which define a parabola."""
    x, y = state.x[ball], state.y[ball]
    return x, y, state.vx[ball], state.vy[ball], state.ax[ball], state.ay[ball]


@jit_inline_fma
def advance_kinematics(kinematics: Kinematics, duration: float) -> Kinematics:
    """Return `kinematics` after `duration` at constant acceleration."""
    x, y, vx, vy, ax, ay = kinematics
    half_duration = duration / 2
    end_x = x + (vx + ax * half_duration) * duration
    end_y = y + (vy + ay * half_duration) * duration
    return end_x, end_y, vx + ax * duration, vy + ay * duration, ax, ay


@jit_inline_fma
def compute_slip(state: EngineState, ball: int) -> tuple[float, float]:
    """Return the slip v − p of `ball`, which decreases linearly to 0 at its `phase_end_time`."""
    if state.is_sliding[ball]:
        scale = SLIP_FACTOR * (state.phase_end_time[ball] - state.time)
    else:
        scale = 0.0
    return -state.ax[ball] * scale, -state.ay[ball] * scale


@jit_inline_fma
def compute_roll_velocity(state: EngineState, ball: int) -> tuple[float, float]:
    """Return the roll velocity p of `ball`."""
    slip_x, slip_y = compute_slip(state, ball)
    return state.vx[ball] - slip_x, state.vy[ball] - slip_y


@jit_inline_fma
def compute_side_spin(state: EngineState, ball: int) -> float:
    """Return the current side spin w of `ball`, whose magnitude decreases linearly to 0."""
    decrease = state.spin_deceleration * (state.time - state.side_spin_time[ball])
    return math.copysign(max(abs(state.side_spin[ball]) - decrease, 0.0), state.side_spin[ball])


@jit_inline_fma
def start_rolling(state: EngineState, ball: int) -> None:
    """Start the rolling phase, in which `ball` decelerates to rest along a straight line."""
    vx, vy = state.vx[ball], state.vy[ball]
    speed = math.sqrt(vx * vx + vy * vy)
    scale = state.rolling_deceleration / max(speed, SPEED_TOLERANCE)
    state.ax[ball], state.ay[ball] = -scale * vx, -scale * vy
    state.is_sliding[ball] = False
    state.phase_end_time[ball] = state.time + speed / state.rolling_deceleration


@jit_inline_fma
def set_motion(
    state: EngineState, ball: int, vx: float, vy: float, px: float, py: float, w: float
) -> None:
    """Set v, p and w of `ball`, and start its sliding phase, or its rolling phase if v equals p.

    Friction opposes the slip, so the slip's direction is constant and the path is a parabola.
    """
    state.side_spin_time[ball] = state.time
    state.side_spin[ball] = w
    state.vx[ball], state.vy[ball] = vx, vy
    slip_x, slip_y = vx - px, vy - py
    slip_speed = math.sqrt(slip_x * slip_x + slip_y * slip_y)
    if slip_speed < SPEED_TOLERANCE:
        start_rolling(state, ball)
        return
    scale = state.sliding_deceleration / slip_speed
    state.ax[ball], state.ay[ball] = -scale * slip_x, -scale * slip_y
    state.is_sliding[ball] = True
    state.phase_end_time[ball] = state.time + slip_speed / (
        SLIP_FACTOR * state.sliding_deceleration
    )


@jit_inline_fma
def stop_ball(state: EngineState, ball: int) -> None:
    """Set the velocity and acceleration of `ball` to 0. Its side spin continues to decay."""
    state.vx[ball] = state.vy[ball] = state.ax[ball] = state.ay[ball] = 0.0
    state.phase_end_time[ball] = math.inf
    state.is_sliding[ball] = False
