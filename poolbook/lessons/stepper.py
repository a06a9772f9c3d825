"""Fixed-step collision detection: the reference solution of the `step_until_overlap` exercise."""

import math
from collections.abc import Iterator

from ..physics import DEFAULT_PHYSICS
from ..table import DIAMETER, Point

# The fraction of its speed that a ball retains per frame. The notebooks call it KEPT.
SPEED_RETENTION = 1 - DEFAULT_PHYSICS.friction


def generate_frame_distances(power: float) -> Iterator[float]:
    """Yield the total distance in px after each frame, for a ball struck at `power` px/frame."""
    speed = power
    distance = 0.0
    while speed >= DEFAULT_PHYSICS.stop_speed:
        speed *= SPEED_RETENTION
        distance += speed
        yield distance


def first_overlap(power: float, ball: Point, contact_distance: float = DIAMETER) -> float | None:
    """Return the cue ball's x after the first frame that ends with it overlapping `ball`.

    The cue ball starts at (0, 0) and rolls along the x axis under the default arcade physics.
    Overlap is tested only at the end of a frame, so a fast cue ball can pass through `ball`.

    Parameters
    ----------
    power : float
        The cue ball's initial speed in px/frame.
    ball : tuple of float
        The center (x, y) of the object ball in px.
    contact_distance : float, default 38
        The balls overlap if their centers are less than this many px apart.

    Returns
    -------
    float or None
        The x coordinate in px, or None if no frame ends with an overlap.

    Examples
    --------
    >>> from poolbook.lessons.stepper import first_overlap
    >>> round(first_overlap(10, (200, 0)))
    168
    >>> print(first_overlap(65, (275, 30)))
    None
    """
    for x in generate_frame_distances(power):
        if math.dist((x, 0), ball) < contact_distance:
            return x
    return None
