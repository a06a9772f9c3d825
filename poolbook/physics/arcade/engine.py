"""The arcade model's callbacks for the event loop in ../loop.py.

In every frame, every ball's speed is multiplied by the same factor k. So on a timebase whose value
after n frames is k + k² + … + kⁿ, every ball moves at *constant* velocity. The time to a cushion is
then a division, and the time to another ball is the root of a quadratic.

Times and velocities in this module are on that timebase. timebase.py converts them to frames.
"""

import math

from ...table import BALL_COUNT, BOTTOM, CUE, DIAMETER, LEFT, MIDDLE, RIGHT, TOP, FloatArray
from ..base import ANGLE, POWER
from ..custom import protocol
from ..custom.impacts import apply_collision_function, apply_cushion_function
from ..jit import jit_inline
from ..loop import NO_TARGET, EngineState, Segment, compile_engine
from ..trajectory import CONTACT, CUSHION, POCKET, STOP
from .model import CORNER_GAP, SIDE_GAP
from .timebase import DECAY_ROW, TIME_ROW

CONSTANT_FIELDS = (
    "speed_retention",  # the fraction of speed that remains after a collision
    "stop_speed",  # px/frame
    "inverse_log_decay",  # 1 / ln k
)
BALL_FIELDS = ("time_to_contact",)  # scratch space for `predict_next_event`

# The event targets other than balls.
END_CUSHION = BALL_COUNT  # the left or right cushion
LONG_CUSHION = BALL_COUNT + 1  # the bottom or top cushion

# In floating point, sin(180°) is 1e-16. Without a minimum closing speed, a ball that moves parallel
# to a cushion, or tangentially to a ball that it touches, would have a spurious collision.
MIN_CLOSING_SPEED = 1e-10
# Likewise, a path that intersects a ball by no more than rounding error is a miss. In px².
HIT_RADIUS_SQUARED = DIAMETER**2 * (1 - 1e-12)


@jit_inline
def compute_time_to_ball(dx: float, dy: float, dvx: float, dvy: float) -> float:
    """Return the time until contact with a ball at offset d with relative velocity dv, or infinity.

    |d + dv·t|² = DIAMETER² is a quadratic in t. Its first root is computed with the square root in
    the denominator, which avoids cancellation when the balls nearly touch.
    """
    closing_rate = -(dx * dvx + dy * dvy)  # closing speed × distance
    speed_squared = dvx * dvx + dvy * dvy
    cross_squared = (dx * dvy - dy * dvx) ** 2  # (distance of closest approach × speed)²
    separation = max(dx * dx + dy * dy - DIAMETER**2, 0.0)  # px²; 0 when touching
    discriminant = speed_squared * DIAMETER**2 - cross_squared
    time = separation / (closing_rate + math.sqrt(abs(discriminant)))
    is_approaching = closing_rate > MIN_CLOSING_SPEED * DIAMETER
    is_hit = cross_squared < speed_squared * HIT_RADIUS_SQUARED
    return time if is_approaching & is_hit else math.inf


@jit_inline
def compute_time_to_cushion(
    coordinate: float, velocity: float, minimum: float, maximum: float
) -> float:
    """Return the time until `coordinate` reaches `minimum` or `maximum`, or infinity."""
    if abs(velocity) < MIN_CLOSING_SPEED:
        return math.inf
    bound = maximum if velocity > 0 else minimum
    return max((bound - coordinate) / velocity, 0.0)


@jit_inline
def compute_stop_time(state: EngineState, speed: float, timebase: FloatArray) -> float:
    """Return the end time of the first remaining frame n in which speed · kⁿ < `stop_speed`."""
    if speed == 0:
        return math.inf
    last_frame = timebase.shape[1] - 1
    # The logarithm gives a slight underestimate. A linear search from there corrects its rounding.
    estimate = math.log(state.stop_speed / speed) * state.inverse_log_decay
    frame = int(min(max(estimate, 1), last_frame))
    while frame < last_frame and (
        speed * timebase[DECAY_ROW, frame] >= state.stop_speed
        or timebase[TIME_ROW, frame] < state.time
    ):
        frame += 1
    return float(timebase[TIME_ROW, frame])


@jit_inline
def strike_cue_ball(state: EngineState, strike: FloatArray) -> None:
    """Set the cue ball's velocity from the angle and power of `strike`."""
    radians = math.radians(strike[ANGLE] % 360)
    power = strike[POWER]
    state.vx[CUE], state.vy[CUE] = power * math.cos(radians), power * math.sin(radians)
    state.angle, state.power = strike[ANGLE], power  # these four serve CustomPhysics
    state.frame, state.impact_count = 1, 0


@jit_inline
def predict_next_event(state: EngineState, ball: int, timebase: FloatArray) -> None:
    """Store the time and target of the next event of `ball`. With NO_TARGET, it is a stop."""
    x, y = state.x[ball], state.y[ball]
    vx, vy = state.vx[ball], state.vy[ball]
    stop_time = compute_stop_time(state, math.sqrt(vx * vx + vy * vy), timebase)
    # This loop has no branches, so the compiler vectorizes it.
    for other_ball in range(BALL_COUNT):
        dx, dy = state.x[other_ball] - x, state.y[other_ball] - y
        dvx, dvy = state.vx[other_ball] - vx, state.vy[other_ball] - vy
        state.time_to_contact[other_ball] = compute_time_to_ball(dx, dy, dvx, dvy)

    time_to_event = stop_time - state.time
    target = NO_TARGET
    time_to_end_cushion = compute_time_to_cushion(x, vx, LEFT, RIGHT)
    time_to_long_cushion = compute_time_to_cushion(y, vy, BOTTOM, TOP)
    if time_to_end_cushion < time_to_event:
        time_to_event = time_to_end_cushion
        target = END_CUSHION
    if time_to_long_cushion < time_to_event:
        time_to_event = time_to_long_cushion
        target = LONG_CUSHION
    for other_ball in range(BALL_COUNT):
        if state.time_to_contact[other_ball] < time_to_event:
            time_to_event = state.time_to_contact[other_ball]
            target = other_ball
    event_time = stop_time if target == NO_TARGET else min(state.time + time_to_event, stop_time)
    state.next_event_time[ball] = event_time
    state.next_event_target[ball] = target


@jit_inline
def advance_balls(state: EngineState, ball_count: int, duration: float) -> None:
    """Move every ball at constant velocity for `duration`."""
    for ball in range(ball_count):
        state.x[ball] += state.vx[ball] * duration
        state.y[ball] += state.vy[ball] * duration


@jit_inline
def exchange_velocities(state: EngineState, ball_a: int, ball_b: int) -> None:
    """Exchange the velocities of two touching balls along their line of centers."""
    dx, dy = state.x[ball_b] - state.x[ball_a], state.y[ball_b] - state.y[ball_a]
    dvx, dvy = state.vx[ball_a] - state.vx[ball_b], state.vy[ball_a] - state.vy[ball_b]
    # The projection of dv onto the line of centers is fraction · d.
    fraction = (dvx * dx + dvy * dy) / (dx * dx + dy * dy)
    state.vx[ball_a] -= fraction * dx
    state.vy[ball_a] -= fraction * dy
    state.vx[ball_b] += fraction * dx
    state.vy[ball_b] += fraction * dy


@jit_inline
def reflect_velocity(state: EngineState, ball: int, cushion: int) -> None:
    """Reverse the part of the velocity of `ball` that points into `cushion`."""
    state.vx[ball] *= -1 if cushion == END_CUSHION else 1
    state.vy[ball] *= -1 if cushion == LONG_CUSHION else 1


@jit_inline
def apply_collision_loss(state: EngineState, ball: int) -> None:
    """Scale the velocity of `ball` by `speed_retention`."""
    state.vx[ball] *= state.speed_retention
    state.vy[ball] *= state.speed_retention


@jit_inline
def clamp_center(state: EngineState, ball: int) -> None:
    """Clamp the center of `ball`, so that rounding error cannot leave it outside the cushions."""
    state.x[ball] = min(max(state.x[ball], LEFT), RIGHT)
    state.y[ball] = min(max(state.y[ball], BOTTOM), TOP)


@jit_inline
def is_in_pocket_gap(x: float, y: float, cushion: int) -> bool:
    """Return whether a ball that reaches `cushion` with its center at (x, y) is pocketed."""
    if cushion == END_CUSHION:
        return min(y - BOTTOM, TOP - y) <= CORNER_GAP
    return min(x - LEFT, RIGHT - x) <= CORNER_GAP or abs(x - MIDDLE) <= SIDE_GAP


@jit_inline
def resolve_event(state: EngineState, ball: int, target: int, timebase: FloatArray) -> int:
    """Apply the predicted event of `ball` with `target`, and return the event kind.

    A function of a `CustomPhysics` replaces the elastic impact, and the loss applies after either.
    """
    clamp_center(state, ball)
    if 0 <= target < BALL_COUNT:
        clamp_center(state, target)
        if not (
            state.resolve_collision and apply_collision_function(state, ball, target, timebase)
        ):
            exchange_velocities(state, ball, target)
        apply_collision_loss(state, ball)
        apply_collision_loss(state, target)
        return CONTACT
    if target == NO_TARGET or is_in_pocket_gap(state.x[ball], state.y[ball], target):
        state.vx[ball] = state.vy[ball] = 0.0
        return STOP if target == NO_TARGET else POCKET
    is_end = target == END_CUSHION
    if not (state.resolve_cushion and apply_cushion_function(state, ball, is_end, timebase)):
        reflect_velocity(state, ball, target)
    apply_collision_loss(state, ball)
    return CUSHION


@jit_inline
def write_segment_extras(state: EngineState, ball: int, segment: Segment) -> None:
    """Write nothing: position and velocity fully determine an arcade segment."""


ENGINE = compile_engine(
    constant_fields=CONSTANT_FIELDS,
    ball_fields=BALL_FIELDS,
    other_fields=protocol.STATE_FIELDS,
    strike_cue_ball=strike_cue_ball,
    predict_next_event=predict_next_event,
    advance_balls=advance_balls,
    resolve_event=resolve_event,
    write_segment_extras=write_segment_extras,
)
