"""An independent arcade engine for comparison, which shares no code with poolbook.

It integrates in small time steps, and bisects any step that ends in an overlap, whereas poolbook's
engine solves for event times. Vectors are complex numbers.
"""

import itertools
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

SPEED_RETENTION = 1 - 0.0208  # per frame, and also per collision
STOP_SPEED = 0.05  # px/frame


class Cushion(Enum):
    END = auto()
    LONG = auto()


class ReferenceShot(NamedTuple):
    centers: dict[int, complex]
    first_contact: int | None
    pocketed: tuple[int, ...]
    frame_count: int


def find_collision(centers):
    """Return a ball and the Cushion or ball number that it overlaps, or None."""
    for ball, center in centers.items():
        if not 19 <= center.real <= 1367:
            return ball, Cushion.END
        if not 19 <= center.imag <= 692:
            return ball, Cushion.LONG
    for ball_a, ball_b in itertools.combinations(centers, 2):
        if abs(centers[ball_a] - centers[ball_b]) < 38:
            return ball_a, ball_b
    return None


def advance_centers(centers, velocities, step):
    return {ball: center + velocities[ball] * step for ball, center in centers.items()}


def resolve_ball_collision(centers, velocities, ball_a, ball_b):
    """Exchange the velocity components along the line of centers."""
    normal = (centers[ball_b] - centers[ball_a]) / abs(centers[ball_b] - centers[ball_a])
    rotated_a, rotated_b = velocities[ball_a] / normal, velocities[ball_b] / normal
    velocities[ball_a] = complex(rotated_b.real, rotated_a.imag) * normal * SPEED_RETENTION
    velocities[ball_b] = complex(rotated_a.real, rotated_b.imag) * normal * SPEED_RETENTION


def simulate_shot(table, angle, power):
    centers = {ball: complex(*center) for ball, center in table.items()}
    velocities = dict.fromkeys(centers, 0j) | {0: power * np.exp(1j * np.radians(angle))}
    first_contact = None
    pocketed = []
    frame_count = 0
    while any(velocities.values()):
        frame_count += 1
        velocities = {ball: velocity * SPEED_RETENTION for ball, velocity in velocities.items()}
        remaining_time = 1.0
        while remaining_time > 0:
            step = min(remaining_time, 0.5 / max([0.5, *map(abs, velocities.values())]))
            while True:
                next_centers = advance_centers(centers, velocities, step)
                collision = find_collision(next_centers)
                if collision is None or step <= 1e-10:
                    break
                step /= 2
            if collision is None:
                centers = next_centers
                remaining_time -= step
                continue
            ball, target = collision
            x, y = centers[ball].real, centers[ball].imag
            if target is Cushion.END and 51 < y < 660:
                velocities[ball] = -velocities[ball].conjugate() * SPEED_RETENTION
            elif target is Cushion.LONG and (51 < x < 669 or 717 < x < 1335):
                velocities[ball] = velocities[ball].conjugate() * SPEED_RETENTION
            elif isinstance(target, Cushion):
                pocketed.append(ball)
                del centers[ball], velocities[ball]
            else:
                resolve_ball_collision(centers, velocities, ball, target)
                if first_contact is None:
                    first_contact = target
        velocities = {
            ball: velocity if abs(velocity) >= STOP_SPEED else 0j
            for ball, velocity in velocities.items()
        }
    return ReferenceShot(centers, first_contact, tuple(pocketed), frame_count)
