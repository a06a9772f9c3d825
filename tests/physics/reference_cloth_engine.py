"""An independent cloth engine for comparison, which shares no code with poolbook.

It integrates in small time steps, and bisects any step that ends in an overlap. It uses angular
velocities and cross products in three dimensions, whereas poolbook's engine solves for event times
and uses roll velocities, normals and tangents. Vectors in the table's plane are complex numbers.
"""

import cmath
import itertools
import math
from typing import NamedTuple

import numpy as np

RADIUS = 19  # px
GRAVITY = 9.81 / 0.00150395 / 3600  # px/frame²
METERS_PER_SECOND = 0.00150395 * 60  # in 1 px/frame
UP = np.array([0.0, 0.0, 1.0])
SLIP_TOLERANCE = 1e-6  # px/frame; a ball with less slip is rolling


def mirror_edge(*points):
    """Yield an edge in the bottom-left quarter of the table, and its three mirror images."""
    for is_right, is_top in itertools.product((False, True), repeat=2):
        yield [
            complex(
                1386 - point.real if is_right else point.real,
                711 - point.imag if is_top else point.imag,
            )
            for point in points
        ]


CORNER_NOSE = 76 / math.sqrt(2)
CORNER_BACK = CORNER_NOSE + cmath.rect(50, math.radians(-142))
EDGES = [
    *mirror_edge(CORNER_NOSE, 650),
    *mirror_edge(CORNER_NOSE * 1j, 355.5j),
    *mirror_edge(CORNER_NOSE, CORNER_BACK),
    *mirror_edge(CORNER_NOSE * 1j, CORNER_BACK.conjugate() * 1j),
    *mirror_edge(650, 650 + cmath.rect(50, math.radians(104 - 180))),
]
# Each pocket's (center, radius).
HOLES = {
    "bottom left": (-16.26 - 16.26j, 36),
    "bottom middle": (693 - 30j, 27),
    "bottom right": (1402.26 - 16.26j, 36),
    "top left": (-16.26 + 727.26j, 36),
    "top middle": (693 + 741j, 27),
    "top right": (1402.26 + 727.26j, 36),
}


class BallCollision(NamedTuple):
    ball_a: int
    ball_b: int


class CushionCollision(NamedTuple):
    ball: int
    contact_point: complex


class HoleCollision(NamedTuple):
    ball: int
    pocket: str


def to_3d(vector):
    return np.array([vector.real, vector.imag, 0.0])


class Ball:
    """A ball's state. Its angular velocity is `horizontal_spin` (complex) and `vertical_spin`."""

    def __init__(self, center, velocity=0j, horizontal_spin=0j, vertical_spin=0.0):
        self.center = center
        self.velocity = velocity
        self.horizontal_spin = horizontal_spin
        self.vertical_spin = vertical_spin

    @property
    def slip(self):
        return self.velocity + 1j * RADIUS * self.horizontal_spin

    @property
    def is_sliding(self):
        return abs(self.slip) > SLIP_TOLERANCE

    def integrate_motion(self, step, cloth):
        """Return a new Ball with the state after `step` frames."""
        velocity = self.velocity
        horizontal_spin = self.horizontal_spin
        if self.is_sliding:
            impulse = min(cloth.sliding * GRAVITY * step / abs(self.slip), 2 / 7) * self.slip
            velocity -= impulse
            horizontal_spin += 2.5j * impulse / RADIUS
        elif velocity:
            velocity *= max(1 - cloth.rolling * GRAVITY * step / abs(velocity), 0)
            horizontal_spin = 1j * velocity / RADIUS
        spin_magnitude = max(abs(self.vertical_spin) - cloth.spin_decay / 3600 * step, 0)
        vertical_spin = math.copysign(spin_magnitude, self.vertical_spin)
        center = self.center + (self.velocity + velocity) / 2 * step
        return Ball(center, velocity, horizontal_spin, vertical_spin)

    def compute_surface_velocity(self, normal):
        angular_velocity = to_3d(self.horizontal_spin) + self.vertical_spin * UP
        return to_3d(self.velocity) + np.cross(angular_velocity, RADIUS * normal)

    def apply_impulse(self, normal, impulse):
        spin_change = np.cross(RADIUS * normal, impulse) / (0.4 * RADIUS**2)
        self.velocity += complex(*impulse[:2])  # the slate absorbs the vertical component
        self.horizontal_spin += complex(*spin_change[:2])
        self.vertical_spin += spin_change[2]


def compute_impulse(normal, relative_velocity, normal_impulse, get_friction, sticking_factor):
    """Return the total impulse. `get_friction` maps a slip speed to a friction coefficient."""
    slip = relative_velocity - (relative_velocity @ normal) * normal
    slip_speed = np.linalg.norm(slip)
    sliding_factor = get_friction(slip_speed) * normal_impulse / (slip_speed or 1)
    return -normal_impulse * normal - slip * min(sliding_factor, sticking_factor)


def resolve_ball_collision(ball_a, ball_b, cloth):
    def compute_friction(slip_speed):
        return cloth.throw * (0.009951 + 0.108 * math.exp(-1.088 * slip_speed * METERS_PER_SECOND))

    offset = ball_b.center - ball_a.center
    normal = to_3d(offset / abs(offset))
    velocity = ball_a.compute_surface_velocity(normal) - ball_b.compute_surface_velocity(-normal)
    normal_impulse = (1 + cloth.ball_restitution) * (velocity @ normal) / 2
    impulse = compute_impulse(normal, velocity, normal_impulse, compute_friction, 1 / 7)
    ball_a.apply_impulse(normal, impulse)
    ball_b.apply_impulse(-normal, -impulse)


def resolve_cushion_collision(ball, contact_point, cloth):
    direction = cmath.phase(contact_point - ball.center)
    normal = to_3d(cmath.rect(math.sqrt(1 - 0.27**2), direction)) + 0.27 * UP
    velocity = ball.compute_surface_velocity(normal)
    normal_impulse = (1 + cloth.cushion_restitution) * (velocity @ normal)
    impulse = compute_impulse(
        normal, velocity, normal_impulse, lambda _: cloth.cushion_friction, 2 / 7
    )
    ball.apply_impulse(normal, impulse)


def find_collision(balls):
    """Return the first overlap of a ball with a cushion, a hole or another ball, or None."""
    for number, ball in balls.items():
        center = ball.center
        if RADIUS <= center.real <= 1386 - RADIUS and RADIUS <= center.imag <= 711 - RADIUS:
            continue
        for start, end in EDGES:
            fraction = min(max(((center - start) / (end - start)).real, 0), 1)
            nearest_point = start + (end - start) * fraction
            if abs(center - nearest_point) < RADIUS:
                return CushionCollision(number, nearest_point)
        for pocket, (hole_center, hole_radius) in HOLES.items():
            if abs(center - hole_center) < hole_radius:
                return HoleCollision(number, pocket)
    for number_a, number_b in itertools.combinations(balls, 2):
        if abs(balls[number_a].center - balls[number_b].center) < 2 * RADIUS:
            return BallCollision(number_a, number_b)
    return None


def strike_cue_ball(ball, angle, power, spin):
    direction = cmath.rect(1, math.radians(angle))
    side, top = spin
    depth = math.sqrt(1 - side**2 - top**2)
    tip_normal = -depth * to_3d(direction) + side * to_3d(-1j * direction) + top * UP
    ball.apply_impulse(tip_normal, power * to_3d(direction))


def choose_time_step(balls, cloth):
    """Return a step of at most 0.25 frames, 2 px, and a fraction of any remaining slide."""
    return min(
        0.25,
        2 / max(0.1, *(abs(ball.velocity) for ball in balls)),
        *(abs(ball.slip) / (8 * cloth.sliding) for ball in balls if ball.is_sliding),
    )


def simulate_shot(table, angle, power, spin, cloth):
    """Return the final centers by ball number, and a (ball, pocket) pair per pocketed ball."""
    balls = {number: Ball(complex(*center)) for number, center in table.items()}
    strike_cue_ball(balls[0], angle, power, spin)
    pocketed = []
    while any(ball.velocity or ball.is_sliding for ball in balls.values()):
        step = choose_time_step(balls.values(), cloth)
        while True:
            next_balls = {
                number: ball.integrate_motion(step, cloth) for number, ball in balls.items()
            }
            collision = find_collision(next_balls)
            if collision is None or step < 1e-9:
                break
            step /= 2
        match collision:
            case None:
                balls = next_balls
            case HoleCollision(number, pocket):
                pocketed.append((number, pocket))
                del balls[number]
            case BallCollision(number_a, number_b):
                resolve_ball_collision(balls[number_a], balls[number_b], cloth)
            case CushionCollision(number, contact_point):
                resolve_cushion_collision(balls[number], contact_point, cloth)
    return {number: ball.center for number, ball in balls.items()}, pocketed
