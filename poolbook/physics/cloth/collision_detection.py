"""Prediction of a ball's next collision, by conservative advancement.

The time at which two parabolas come within a diameter is the root of a quartic, whose closed form
is slow and loses roots. Instead, take the separating plane between the nearest points of the two
shapes. The gap across that plane is a quadratic in time, and the shapes cannot touch before its
first root. Advancing to that root and repeating converges like Newton's method, and never
overshoots a contact.
"""

import math

from ...table import (
    BALL_COUNT,
    BOTTOM,
    CORNER_JAW,
    DIAMETER,
    HEIGHT,
    LEFT,
    OVERLAP_TOLERANCE,
    RADIUS,
    RIGHT,
    SIDE_JAW,
    TOP,
    WIDTH,
    FloatArray,
)
from ..jit import count_trailing_zeros, jit_inline_fma
from ..loop import NO_TARGET, EngineState, find_nearest_pocket
from .geometry import (
    BOTTOM_RAIL,
    CONTACT_DISTANCE,
    DIRECTION_X,
    DIRECTION_Y,
    LEFT_RAIL,
    LENGTH,
    RAIL_COUNT,
    RIGHT_RAIL,
    SHAPES,
    SHAPES_PER_POCKET,
    START_X,
    START_Y,
    TOP_RAIL,
)
from .kinematics import DIVISION_EPSILON, Kinematics, advance_kinematics, get_kinematics

# px. Shapes collide only when they overlap by this much, so that a ball that moves parallel to a
# cushion, or tangentially to a ball that it touches, has no spurious collision.
CONTACT_TOLERANCE = 2e-7
# px from the nearer end of the table to the nose of each kind of jaw.
CORNER_NOSE_X = CORNER_JAW.nose[0]
SIDE_NOSE_X = SIDE_JAW.nose[0]
BALL_AT_ORIGIN = -1  # passed instead of an index into SHAPES


@jit_inline_fma
def compute_time_to_plane(gap: float, closing_speed: float, closing_acceleration: float) -> float:
    """Return the next t at which gap − speed·t − acceleration·t²/2 becomes negative, or infinity.

    Each branch uses the form of the quadratic formula that avoids cancellation.
    """
    discriminant = closing_speed * closing_speed + 2 * closing_acceleration * gap
    if discriminant < 0:
        return math.inf
    if closing_speed > 0:
        return 2 * gap / (closing_speed + math.sqrt(discriminant)) if gap >= 0 else math.inf
    if closing_acceleration > 0:
        return (math.sqrt(discriminant) - closing_speed) / closing_acceleration
    return math.inf


@jit_inline_fma
def compute_offset_from_shape(shape: int, x: float, y: float) -> tuple[float, float]:
    """Return the vector from the nearest point of SHAPES[shape] to (x, y)."""
    dx, dy = x - SHAPES[shape, START_X], y - SHAPES[shape, START_Y]
    direction_x, direction_y = SHAPES[shape, DIRECTION_X], SHAPES[shape, DIRECTION_Y]
    projection = min(max(dx * direction_x + dy * direction_y, 0.0), SHAPES[shape, LENGTH])
    return dx - projection * direction_x, dy - projection * direction_y


@jit_inline_fma
def compute_time_to_contact(shape: int, kinematics: Kinematics, time_limit: float) -> float:
    """Return the time until a ball touches `shape`, or infinity if not before `time_limit`.

    `shape` is an index into SHAPES, or BALL_AT_ORIGIN if `kinematics` is relative to another ball.
    """
    x, y, vx, vy, ax, ay = kinematics
    is_ball = shape == BALL_AT_ORIGIN
    min_distance = (DIAMETER if is_ball else SHAPES[shape, CONTACT_DISTANCE]) - CONTACT_TOLERANCE
    time = 0.0
    while True:
        dx, dy = (x, y) if is_ball else compute_offset_from_shape(shape, x, y)
        # The gap, speed and acceleration are all scaled by the distance, which avoids a division.
        distance_squared = dx * dx + dy * dy
        gap = max(distance_squared - min_distance * math.sqrt(distance_squared), 0.0)
        step = compute_time_to_plane(gap, -(vx * dx + vy * dy), -(ax * dx + ay * dy))
        time += step
        if not time < time_limit:  # also true for NaN
            return math.inf
        step_x, step_y = (vx + ax * (step / 2)) * step, (vy + ay * (step / 2)) * step
        # Over so short a step, the plane approximates the shape to within the tolerance.
        if step_x * step_x + step_y * step_y < RADIUS * CONTACT_TOLERANCE:
            return time
        x, y = x + step_x, y + step_y
        vx, vy = vx + ax * step, vy + ay * step


@jit_inline_fma
def can_collide(relative_kinematics: Kinematics, duration: float) -> bool:
    """Return False if the path certainly stays a diameter from the origin for `duration`.

    This is the broad phase. The path is a quadratic Bézier curve, which extends from its chord at
    most halfway to its control point, the intersection of its end tangents. There is no collision
    if the chord and that extent are both beyond a separating plane, whose normal points to the
    nearest point of the chord.
    """
    x, y, vx, vy, ax, ay = relative_kinematics
    half_duration = duration / 2
    chord_x, chord_y = (vx + ax * half_duration) * duration, (vy + ay * half_duration) * duration
    projection = -(x * chord_x + y * chord_y) / (
        DIVISION_EPSILON + chord_x * chord_x + chord_y * chord_y
    )
    fraction = min(max(projection, 0.0), 1.0)
    nx, ny = x + fraction * chord_x, y + fraction * chord_y
    # These distances along the normal n are scaled by |n|, which avoids a square root.
    chord_distance = nx * nx + ny * ny
    control_distance = (x + vx * half_duration) * nx + (y + vy * half_duration) * ny
    clearance = min(chord_distance, (chord_distance + control_distance) / 2)
    return clearance * abs(clearance) <= (DIAMETER - 2 * CONTACT_TOLERANCE) ** 2 * chord_distance


@jit_inline_fma
def find_nearest_pocket_shapes(x: float, y: float) -> int:
    """Return a mask over SHAPES of the two facings and the hole of the pocket nearest to (x, y)."""
    return 0b111 << (RAIL_COUNT + SHAPES_PER_POCKET * find_nearest_pocket(x, y))


@jit_inline_fma
def compute_coordinate_bounds(
    start: float, velocity: float, acceleration: float, duration: float
) -> tuple[float, float]:
    """Return bounds on one coordinate of a path, from its end points and Bézier control point."""
    control = start + velocity * duration / 2
    end = start + (velocity + acceleration * duration / 2) * duration
    return min(start, control, end), max(start, control, end)


@jit_inline_fma
def find_reachable_rails(kinematics: Kinematics, duration: float) -> int:
    """Return a mask over SHAPES of the rails that the path's bounding box crosses."""
    x, y, vx, vy, ax, ay = kinematics
    min_x, max_x = compute_coordinate_bounds(x, vx, ax, duration)
    min_y, max_y = compute_coordinate_bounds(y, vy, ay, duration)
    margin = 2 * CONTACT_TOLERANCE
    mask = int(min_y < BOTTOM - margin) << BOTTOM_RAIL | int(max_x > RIGHT + margin) << RIGHT_RAIL
    mask |= int(max_y > TOP + margin) << TOP_RAIL | int(min_x < LEFT - margin) << LEFT_RAIL
    return mask


@jit_inline_fma
def find_boundary_collision(kinematics: Kinematics, time_limit: float) -> tuple[float, int]:
    """Return the time until a ball first touches one of SHAPES, and the event target.

    The target is BALL_COUNT plus the shape's index. If there is no collision before `time_limit`,
    the result is (`time_limit`, NO_TARGET).

    A rail is itself a plane, so one step is exact. A pocket's shapes are tested only if the ball is
    already beyond a rail's line, or crosses that line in the pocket's mouth.
    """
    x, y, vx, vy, ax, ay = kinematics
    time_to_event = time_limit
    target = NO_TARGET
    pocket_shape_mask = 0
    rail_mask = find_reachable_rails(kinematics, time_limit)
    while rail_mask:
        rail = count_trailing_zeros(rail_mask)
        rail_mask &= rail_mask - 1
        nx, ny = SHAPES[rail, DIRECTION_Y], -SHAPES[rail, DIRECTION_X]  # the outward normal
        gap = (SHAPES[rail, START_X] - x) * nx + (SHAPES[rail, START_Y] - y) * ny - RADIUS
        if gap < -OVERLAP_TOLERANCE:
            pocket_shape_mask |= find_nearest_pocket_shapes(x, y)
        else:
            gap = max(gap + CONTACT_TOLERANCE, 0.0)
        time = compute_time_to_plane(gap, vx * nx + vy * ny, ax * nx + ay * ny)
        if time < time_to_event:
            hit_x, hit_y, _, _, _, _ = advance_kinematics(kinematics, time)
            # The hit point, mirrored into the bottom-left quarter of the table.
            mirrored_x, mirrored_y = min(hit_x, WIDTH - hit_x), min(hit_y, HEIGHT - hit_y)
            if max(mirrored_x, mirrored_y) < CORNER_NOSE_X or mirrored_x > SIDE_NOSE_X:
                pocket_shape_mask |= find_nearest_pocket_shapes(hit_x, hit_y)
            else:
                time_to_event = time
                target = BALL_COUNT + rail
    while pocket_shape_mask:
        shape = count_trailing_zeros(pocket_shape_mask)
        pocket_shape_mask &= pocket_shape_mask - 1
        time = compute_time_to_contact(shape, kinematics, time_to_event)
        if time < time_to_event:
            time_to_event = time
            target = BALL_COUNT + shape
    return time_to_event, target


@jit_inline_fma
def get_relative_kinematics(reference: Kinematics, kinematics: Kinematics) -> Kinematics:
    """Return `kinematics` minus `reference`."""
    x, y, vx, vy, ax, ay = kinematics
    x0, y0, vx0, vy0, ax0, ay0 = reference
    return x - x0, y - y0, vx - vx0, vy - vy0, ax - ax0, ay - ay0


@jit_inline_fma
def predict_next_event(state: EngineState, ball: int, _timebase: FloatArray) -> None:
    """Store the time and target of the next event of `ball`. With NO_TARGET, its phase ends."""
    kinematics = get_kinematics(state, ball)
    phase_end_time = state.phase_end_time[ball]
    now = state.time
    if phase_end_time < math.inf:
        time_to_event, target = find_boundary_collision(kinematics, phase_end_time - now)
    else:
        time_to_event = math.inf
        target = NO_TARGET

    # Broad phase. This loop has no branches, so the compiler vectorizes it.
    candidate_mask = 0
    for other_ball in range(BALL_COUNT):
        relative_kinematics = get_relative_kinematics(get_kinematics(state, other_ball), kinematics)
        time_limit = min(time_to_event, state.phase_end_time[other_ball] - now)
        candidate_mask |= can_collide(relative_kinematics, time_limit) << other_ball
    candidate_mask &= ~(1 << ball)

    # Narrow phase.
    while candidate_mask:
        other_ball = count_trailing_zeros(candidate_mask)
        candidate_mask &= candidate_mask - 1
        relative_kinematics = get_relative_kinematics(get_kinematics(state, other_ball), kinematics)
        time_limit = min(time_to_event, state.phase_end_time[other_ball] - now)
        time = compute_time_to_contact(BALL_AT_ORIGIN, relative_kinematics, time_limit)
        if time < time_to_event:
            time_to_event = time
            target = other_ball

    event_time = phase_end_time if target == NO_TARGET else min(now + time_to_event, phase_end_time)
    state.next_event_time[ball] = event_time
    state.next_event_target[ball] = target
