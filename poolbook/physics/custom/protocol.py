"""What the compiled side of a call to a user's function shares with the Python side."""

from enum import IntEnum, auto

from ..base import MAX_POWER

# The fields of the arcade engine's state that describe the call. A vector is a complex number,
# x + iy, in px or px/frame. A callback is the address of a Python function, or 0 for none.
STATE_FIELDS = (
    ("resolve_collision", "i8"),  # callback: sets `new_velocities` from `arguments`
    ("resolve_cushion", "i8"),  # callback: likewise
    ("raise_problem", "i8"),  # callback: raises the error for `problem`
    ("angle", "f8"),  # of the shot
    ("power", "f8"),
    ("frame", "i8"),  # that of the latest impact, from 1
    ("impact_count", "i8"),  # so far in the shot
    ("impact_mask", "i8"),  # the impact's two balls, or its one ball at a cushion
    ("arguments", "c16", 4),
    ("new_velocities", "c16", 2),
    ("max_speed", "f8"),  # of `new_velocities`
    ("closing_speed", "f8"),  # likewise
    ("problem", "i8"),  # a Problem, or 0 for none
)

# px/frame. A slower impact is left to the engine, and is elastic. Balls that lose energy would
# otherwise collide infinitely often in a finite time, which is known as inelastic collapse.
MIN_IMPACT_SPEED = 1e-3
MAX_SPEED = 10 * MAX_POWER  # px/frame
# Friction does not reduce a speed on the engine's timebase, so this bounds a whole shot's gain.
MAX_ENGINE_SPEED = 1000 * MAX_POWER
MAX_IMPACT_COUNT = 20_000  # per shot


class Problem(IntEnum):
    """Why the engine cannot continue a shot."""

    NOT_FINITE = auto()
    TOO_FAST = auto()
    ENDLESS_GAIN = auto()
    STILL_APPROACHING = auto()
    TOO_MANY_IMPACTS = auto()
