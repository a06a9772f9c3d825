"""The impulses of a collision, per unit mass.

The restitution determines the normal impulse. The friction impulse opposes the slip between the two
surfaces, and is limited to the impulse that would stop that slip.

In the formulas, n is the unit normal toward the object that is hit, and t is n rotated 90°
counter-clockwise. v is a ball's velocity, p its roll velocity and w its side spin.
"""

import math

from ...table import METERS_PER_PIXEL
from ..base import FRAME_RATE
from ..jit import jit_inline_fma
from ..loop import EngineState
from .kinematics import (
    DIVISION_EPSILON,
    compute_roll_velocity,
    compute_side_spin,
    get_kinematics,
    set_motion,
)
from .model import SPIN_FACTOR

# px/frame, about 1 mm/s. Spin can press a ball against another ball or a cushion, and without this
# minimum there would be infinitely many ever smaller bounces (inelastic collapse).
MIN_SEPARATION_SPEED = 0.01

# The friction impulse that stops a slip of unit speed.
BALL_STICKING_FACTOR = 1 / 7
CUSHION_STICKING_FACTOR = 2 / 7

# A cushion's nose is at 63.5% of a ball's height, at an angle θ above its center, so the cushion's
# impulse points slightly downward.
SIN_THETA = 0.27
COS_THETA = math.sqrt(1 - SIN_THETA**2)


@jit_inline_fma
def compute_ball_friction(slip_speed: float) -> float:
    """Return the friction coefficient between two balls at `slip_speed`, in px/frame.

    This is Alciatore's fit (TP A-14), in which friction decreases as the slip speed increases.
    """
    return 0.009951 + 0.108 * math.exp(-1.088 * METERS_PER_PIXEL * FRAME_RATE * slip_speed)


@jit_inline_fma
def resolve_ball_collision(state: EngineState, ball_a: int, ball_b: int) -> None:
    """Apply the collision of ball A with ball B, with restitution e and friction coefficient μ.

    J        = (1 + e) · (vA − vB)·n / 2                      normal impulse
    s        = ((vA − vB)·t + wA + wB, −(pA + pB)·n)          slip: tangential and vertical
    (jt, jz) = −s · min(μ·J / |s|, 1/7)                       friction impulse

    vA += jt·t − J·n, and vB changes by the opposite. For both, w += 2.5·jt and p −= 2.5·jz·n.
    """
    x_a, y_a, vx_a, vy_a, _, _ = get_kinematics(state, ball_a)
    x_b, y_b, vx_b, vy_b, _, _ = get_kinematics(state, ball_b)
    dx, dy = x_b - x_a, y_b - y_a
    distance = math.sqrt(dx * dx + dy * dy)
    nx, ny = dx / distance, dy / distance
    px_a, py_a = compute_roll_velocity(state, ball_a)
    px_b, py_b = compute_roll_velocity(state, ball_b)
    w_a, w_b = compute_side_spin(state, ball_a), compute_side_spin(state, ball_b)

    dvx, dvy = vx_a - vx_b, vy_a - vy_b
    closing_speed = dvx * nx + dvy * ny
    normal_impulse = (1 + state.ball_restitution) * max(closing_speed, 0.0) / 2

    tangential_slip = dvy * nx - dvx * ny + w_a + w_b
    vertical_slip = -((px_a + px_b) * nx + (py_a + py_b) * ny)
    slip_speed = math.sqrt(tangential_slip * tangential_slip + vertical_slip * vertical_slip)
    max_friction_impulse = state.throw * compute_ball_friction(slip_speed) * normal_impulse
    friction_factor = min(
        max_friction_impulse / (slip_speed + DIVISION_EPSILON), BALL_STICKING_FACTOR
    )
    jt, jz = -tangential_slip * friction_factor, -vertical_slip * friction_factor

    normal_impulse = max(normal_impulse, (closing_speed + MIN_SEPARATION_SPEED) / 2)
    jx, jy = -jt * ny - normal_impulse * nx, jt * nx - normal_impulse * ny
    dpx, dpy = SPIN_FACTOR * jz * nx, SPIN_FACTOR * jz * ny
    set_motion(state, ball_a, vx_a + jx, vy_a + jy, px_a - dpx, py_a - dpy, w_a + SPIN_FACTOR * jt)
    set_motion(state, ball_b, vx_b - jx, vy_b - jy, px_b - dpx, py_b - dpy, w_b + SPIN_FACTOR * jt)


@jit_inline_fma
def resolve_cushion_collision(state: EngineState, ball: int, nx: float, ny: float) -> None:
    """Apply the collision of `ball` with a cushion whose nose is at an angle θ above its center.

    J        = (1 + e) · (v·n) · cos θ                              normal impulse
    s        = (v·t + w·cos θ + (p·t)·sin θ, −(v·n)·sin θ − p·n)    slip: tangential and upward
    (jt, ju) = −s · min(μ·J / |s|, 2/7)                             friction impulse

    v += jt·t − (J·cos θ + ju·sin θ)·n,  w += 2.5·jt·cos θ,  p += 2.5·(jt·sin θ·t − ju·n)
    """
    vx, vy = state.vx[ball], state.vy[ball]
    px, py = compute_roll_velocity(state, ball)
    w = compute_side_spin(state, ball)
    # Rotate into normal and tangential components.
    vn, vt = vx * nx + vy * ny, vy * nx - vx * ny
    pn, pt = px * nx + py * ny, py * nx - px * ny

    normal_impulse = (1 + state.cushion_restitution) * max(vn, 0.0) * COS_THETA
    tangential_slip = vt + w * COS_THETA + pt * SIN_THETA
    upward_slip = -vn * SIN_THETA - pn
    slip_speed = math.sqrt(tangential_slip * tangential_slip + upward_slip * upward_slip)
    max_friction_impulse = state.cushion_friction * normal_impulse
    friction_factor = min(
        max_friction_impulse / (slip_speed + DIVISION_EPSILON), CUSHION_STICKING_FACTOR
    )
    jt, ju = -tangential_slip * friction_factor, -upward_slip * friction_factor

    vn = min(vn - normal_impulse * COS_THETA - ju * SIN_THETA, -MIN_SEPARATION_SPEED)
    vt += jt
    pn -= SPIN_FACTOR * ju
    pt += SPIN_FACTOR * jt * SIN_THETA
    w += SPIN_FACTOR * jt * COS_THETA

    # Rotate back into x and y components.
    vx, vy = vn * nx - vt * ny, vn * ny + vt * nx
    px, py = pn * nx - pt * ny, pn * ny + pt * nx
    set_motion(state, ball, vx, vy, px, py, w)
