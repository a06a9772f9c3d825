"""Impact functions and house rules, as a student would write them."""

import numpy as np

import poolbook as pb

MAX_LEGAL_POWER = 40


def collide(position_a, position_b, velocity_a, velocity_b):
    """The solution of the collision lesson."""
    gap = position_b - position_a
    normal = gap / np.linalg.norm(gap)
    closing = max((velocity_a - velocity_b) @ normal, 0)
    return velocity_a - closing * normal, velocity_b + closing * normal


def reflect_velocity(velocity, normal):
    return velocity - 2 * (velocity @ normal) * normal


def keep_velocities(position_a, position_b, velocity_a, velocity_b):
    return velocity_a, velocity_b


def make_collide(masses=(1,) * 16, restitution=1):
    """Return a collision function for the `masses` of balls 0 to 15."""

    def collide_masses(position_a, position_b, velocity_a, velocity_b, balls):
        mass_a, mass_b = (masses[ball] for ball in balls)
        normal = (position_b - position_a) / np.linalg.norm(position_b - position_a)
        reduced_mass = mass_a * mass_b / (mass_a + mass_b)
        impulse = (1 + restitution) * reduced_mass * ((velocity_a - velocity_b) @ normal) * normal
        return velocity_a - impulse / mass_a, velocity_b + impulse / mass_b

    return collide_masses


def make_random_physics(seed=0):
    """Return physics that gives another result each time that a shot is simulated."""
    rng = np.random.default_rng(seed)

    def collide_randomly(position_a, position_b, velocity_a, velocity_b):
        new_velocities = collide(position_a, position_b, velocity_a, velocity_b)
        return rng.uniform(0.5, 1) * np.array(new_velocities)

    return pb.CustomPhysics(collide_randomly)


def limit_power(game, shot, verdict):
    return pb.Ruling("Too hard.", foul=True) if shot.power > MAX_LEGAL_POWER else None


HEAVY_CUE_BALL = pb.CustomPhysics(make_collide((3, *(1,) * 15)))
