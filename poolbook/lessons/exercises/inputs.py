"""Random inputs for the exercises. Values are rounded, so that a student can retype a case."""

import math
from collections.abc import Iterable
from random import Random

import numpy as np

from ...table import BOTTOM, LEFT, RIGHT, TOP, FloatArray, Point, Table, sample_free_points

RANDOM_CASE_COUNT = 250  # the number of random cases that a typical exercise generates


def make_vectors(*points: Point) -> tuple[FloatArray, ...]:
    """Return each of `points` as a float array of shape (2,)."""
    return tuple(np.array(points, float))


def make_unit_vector(degrees: float) -> FloatArray:
    """Return the unit vector at an angle counterclockwise from the x axis."""
    radians = math.radians(degrees)
    return np.array([math.cos(radians), math.sin(radians)])


def sample_log_uniform(rng: Random, low: float, high: float) -> float:
    """Return a log-uniform random number from `low` to `high`, to 3 significant digits."""
    return float(f"{low * (high / low) ** rng.random():.3g}")


def sample_point(rng: Random) -> Point:
    """Return a random ball center inside the cushions, with integer coordinates in px."""
    return rng.randint(int(LEFT), int(RIGHT)), rng.randint(int(BOTTOM), int(TOP))


def sample_table(rng: Random, balls: Iterable[int]) -> Table:
    """Return a table with the ball numbers `balls` at random legal points."""
    return Table(sample_free_points(balls, lambda: sample_point(rng)))
