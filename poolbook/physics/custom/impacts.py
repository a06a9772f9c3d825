"""The compiled side of a call to a user's function: its arguments, and the tests of its result.

The arcade engine calls this module only if its state has a callback. calls.py is the Python side.
"""

import math

from ...table import DIAMETER, HEIGHT, WIDTH, FloatArray
from ..arcade.timebase import DECAY_ROW, TIME_ROW
from ..jit import call_python, jit_inline, jit_separately
from ..loop import EngineState
from .protocol import MAX_ENGINE_SPEED, MAX_IMPACT_COUNT, MAX_SPEED, MIN_IMPACT_SPEED, Problem

# The distance in px between the centers that a function gets. It is slightly below the diameter,
# so that the function's own test for contact is true regardless of rounding.
CONTACT_DISTANCE = DIAMETER - 1e-11


@jit_inline
def find_decay(state: EngineState, timebase: FloatArray) -> float:
    """Update `state.frame`, and return the factor from the engine's velocities to px/frame."""
    while timebase[TIME_ROW, state.frame] < state.time:
        state.frame += 1
    return float(timebase[DECAY_ROW, state.frame])


@jit_inline
def get_velocity(state: EngineState, ball: int) -> complex:
    """Return the velocity of `ball` on the engine's timebase."""
    return complex(state.vx[ball], state.vy[ball])


@jit_inline
def set_velocity(state: EngineState, ball: int, velocity: complex) -> None:
    """Set the velocity of `ball` on the engine's timebase."""
    state.vx[ball], state.vy[ball] = velocity.real, velocity.imag


@jit_separately
def call_function(
    state: EngineState, callback: int, direction: complex, relative_velocity: complex, decay: float
) -> bool:
    """Call `callback` and validate its `new_velocities`. Return False if the impact is too slow.

    `direction` is the unit vector from the first ball to what it hits, and `relative_velocity` is
    that ball's velocity relative to what it hits.
    """
    state.impact_count += 1
    if state.impact_count > MAX_IMPACT_COUNT:
        state.problem = Problem.TOO_MANY_IMPACTS
        call_python(state.raise_problem)
    if (relative_velocity * direction.conjugate()).real < MIN_IMPACT_SPEED:
        return False

    state.new_velocities[1] = 0j  # a cushion stays at rest
    call_python(callback)
    velocity_a, velocity_b = state.new_velocities[0], state.new_velocities[1]
    speed_a, speed_b = abs(velocity_a), abs(velocity_b)
    state.max_speed = max(speed_a, speed_b)
    state.closing_speed = ((velocity_a - velocity_b) * direction.conjugate()).real
    if not math.isfinite(speed_a + speed_b):
        state.problem = Problem.NOT_FINITE
    elif state.max_speed > MAX_SPEED:
        state.problem = Problem.TOO_FAST
    elif state.max_speed > MAX_ENGINE_SPEED * decay:
        state.problem = Problem.ENDLESS_GAIN
    elif state.closing_speed >= MIN_IMPACT_SPEED:
        state.problem = Problem.STILL_APPROACHING
    if state.problem:
        call_python(state.raise_problem)
    return True


@jit_separately
def apply_collision_function(
    state: EngineState, ball: int, other_ball: int, timebase: FloatArray
) -> bool:
    """Resolve a contact with the user's function. Return False if the engine must resolve it."""
    ball_a, ball_b = min(ball, other_ball), max(ball, other_ball)
    decay = find_decay(state, timebase)
    center_a = complex(state.x[ball_a], state.y[ball_a])
    offset = complex(state.x[ball_b], state.y[ball_b]) - center_a
    direction = offset * (1 / abs(offset))
    velocity_a = get_velocity(state, ball_a) * decay
    velocity_b = get_velocity(state, ball_b) * decay
    state.impact_mask = 1 << ball_a | 1 << ball_b
    state.arguments[0], state.arguments[1] = center_a, center_a + CONTACT_DISTANCE * direction
    state.arguments[2], state.arguments[3] = velocity_a, velocity_b
    if not call_function(state, state.resolve_collision, direction, velocity_a - velocity_b, decay):
        return False
    set_velocity(state, ball_a, state.new_velocities[0] * (1 / decay))
    set_velocity(state, ball_b, state.new_velocities[1] * (1 / decay))
    return True


@jit_separately
def apply_cushion_function(
    state: EngineState, ball: int, is_end_cushion: bool, timebase: FloatArray
) -> bool:
    """Resolve a bounce with the user's function. Return False if the engine must resolve it."""
    decay = find_decay(state, timebase)
    if is_end_cushion:
        normal = complex(1 if state.x[ball] < WIDTH / 2 else -1, 0)
    else:
        normal = complex(0, 1 if state.y[ball] < HEIGHT / 2 else -1)
    velocity = get_velocity(state, ball) * decay
    state.impact_mask = 1 << ball
    state.arguments[0], state.arguments[1] = velocity, normal
    if not call_function(state, state.resolve_cushion, -normal, velocity, decay):
        return False
    set_velocity(state, ball, state.new_velocities[0] * (1 / decay))
    return True
