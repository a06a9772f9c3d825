"""Geometric estimates of which direct pots are possible, and how probable. Nothing is simulated.

Points are complex numbers in this module, so a direction is one value and a rotation is a product.
An argument named `tables` has shape (n, 16): the ball centers of n tables, NaN for a potted ball.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..physics import Model
from ..table import CUE, DIAMETER, HEIGHT, RADIUS, WIDTH, FloatArray, is_within_cushions

type ComplexArray = NDArray[np.complex64]

FIRST_OBJECT_BALL = CUE + 1
LENGTH_EPSILON = 1e-6  # px; added to a length to avoid division by zero
MIN_POT_PROBABILITY = 0.01  # a lower estimate is treated as 0


class PocketPosts(NamedTuple):
    """The two points that bound each pocket's opening, as seen from the table's center.

    Attributes
    ----------
    right, left : ndarray of shape (6,)
        The posts of each pocket.
    clearance : float
        Minimum distance from a post to the center of a passing ball, in px.
    """

    right: ComplexArray
    left: ComplexArray
    clearance: float


class PotLines(NamedTuple):
    """The straight path from each ball to each pocket. Every field has shape (..., 6).

    Attributes
    ----------
    direction : ndarray
        Unit vector from the ball through the middle of the window.
    window : ndarray
        Angular width of the pocket's opening in radians, or 0 if a jaw occludes it.
    ghost_ball : ndarray
        Center of the cue ball at the contact.
    end : ndarray
        End of the object ball's path, inside the pocket.
    """

    direction: ComplexArray
    window: FloatArray
    ghost_ball: ComplexArray
    end: ComplexArray


def to_complex(points: FloatArray) -> ComplexArray:
    """Convert `points` of shape (..., 2) to complex numbers of shape (...)."""
    return (points[..., 0] + 1j * points[..., 1]).astype(np.complex64)


def _normalize_vectors(vectors: ComplexArray) -> ComplexArray:
    return vectors * (1 / (np.abs(vectors) + np.float32(LENGTH_EPSILON)))


@lru_cache(maxsize=8)
def _compute_pocket_posts(physics: Model) -> PocketPosts:
    mouths = to_complex(np.array([pocket.mouth for pocket in physics.pockets]))
    from_center = mouths - complex(WIDTH, HEIGHT) / 2
    is_counterclockwise = (from_center[:, 1] / from_center[:, 0]).imag > 0
    right, left = np.where(is_counterclockwise, mouths.T, mouths.T[::-1])
    # A mouth beyond the cushions lies between jaws, whose noses are one radius further apart on
    # each side than the ends of the mouth.
    clearance = 0 if is_within_cushions(physics.pockets[0].mouth[0]) else RADIUS
    outward = clearance * _normalize_vectors(left - right)
    return PocketPosts(right - outward, left + outward, clearance)


def _compute_occluded_angle(to_post: ComplexArray, clearance: float) -> NDArray[Any]:
    """Return the angle in radians by which a path must miss a post at the offset `to_post`."""
    angle: NDArray[Any] = np.arcsin(np.minimum(clearance / (np.abs(to_post) + LENGTH_EPSILON), 1))
    return angle


def compute_pot_lines(centers: ComplexArray, physics: Model) -> PotLines:
    """Return the path to each pocket from each ball center in `centers`, ignoring other balls."""
    posts = _compute_pocket_posts(physics)
    centers = centers[..., None]
    to_right = posts.right - centers
    to_left = posts.left - centers
    opening_angle = np.angle(to_left * to_right.conj())
    # For a ball that is already past the posts, the angle exceeds pi and wraps around.
    opening_angle[opening_angle < -np.pi / 2] += 2 * np.pi
    occluded_right = _compute_occluded_angle(to_right, posts.clearance)
    occluded_left = _compute_occluded_angle(to_left, posts.clearance)
    window = np.maximum(opening_angle - occluded_right - occluded_left, 0)
    rotation = occluded_right + window / 2
    direction = _normalize_vectors(to_right) * (np.cos(rotation) + 1j * np.sin(rotation))
    end = centers + direction * (np.abs(to_right + to_left) / 2 + RADIUS)
    return PotLines(direction, window, centers - DIAMETER * direction, end)


def _compute_target_lines(tables: ComplexArray, targets: list[int], physics: Model) -> PotLines:
    """Return the lines of `targets` on each of `tables`, with shape (n, len(targets), 6)."""
    # A shot moves few balls, so most centers are the same on all tables. Each distinct one is
    # computed once. As int64 they sort faster than as complex64.
    keys, inverse = np.unique(tables[:, targets].view(np.int64), return_inverse=True)
    lines = compute_pot_lines(keys.view(np.complex64), physics)
    return PotLines._make(field.take(inverse, axis=0) for field in lines)


def _get_obstacles(
    tables: ComplexArray, targets: list[int], pot_indices: tuple[NDArray[np.intp], ...]
) -> ComplexArray:
    """Return the object balls of each (table, target, pocket) index, with NaN for the target."""
    table_indices, target_indices, _ = pot_indices
    obstacles = tables[table_indices, FIRST_OBJECT_BALL:]
    target_columns = np.take(targets, target_indices) - FIRST_OBJECT_BALL
    obstacles[np.arange(len(table_indices)), target_columns] = np.nan
    return obstacles


def _is_path_clear(
    start: ComplexArray, end: ComplexArray, obstacles: ComplexArray
) -> NDArray[np.bool]:
    """Return whether a ball on each path from `start` to `end` misses its row of `obstacles`."""
    # The real part is the distance along the path, and the imaginary part is the distance from it.
    relative = (obstacles - start[:, None]) * _normalize_vectors(end - start).conj()[:, None]
    is_alongside = (relative.real > 1) & (relative.real < np.abs(end - start)[:, None])
    is_blocked: NDArray[np.bool] = (is_alongside & (np.abs(relative.imag) < DIAMETER)).any(axis=1)
    return ~is_blocked


def compute_pot_probabilities(
    tables: ComplexArray, targets: list[int], physics: Model, aim_error: float
) -> FloatArray:
    """Estimate the probability of each direct pot, for an `aim_error` in degrees.

    Returns
    -------
    ndarray of shape (n, len(targets), 6)
        The probability for each table, target and pocket. It is 0 for an obstructed pot.
    """
    lines = _compute_target_lines(tables, targets, physics)
    to_ghost_ball = lines.ghost_ball - tables[:, CUE, None, None]
    cut_cosine = (_normalize_vectors(to_ghost_ball) * lines.direction.conj()).real
    # The contact amplifies an aim error by distance / diameter, and by more on a thin cut.
    direction_error = math.radians(aim_error) * (np.abs(to_ghost_ball) + DIAMETER) / DIAMETER
    # tanh(0.4 * x) approximates the probability that a standard normal lies within x / 2 of 0.
    within_window = np.tanh(0.4 * lines.window * cut_cosine / direction_error)
    thin_cut_factor = np.clip(3 * cut_cosine, 0, 1)
    estimates = within_window * thin_cut_factor
    # The comparison is false for the NaN of a potted ball.
    probabilities: FloatArray = np.where(estimates > MIN_POT_PROBABILITY, estimates, 0.0)

    pot_indices = probabilities.nonzero()
    obstacles = _get_obstacles(tables, targets, pot_indices)
    cue_balls = tables[pot_indices[0], CUE]
    ghost_balls = lines.ghost_ball[pot_indices]
    is_cue_path_clear = _is_path_clear(cue_balls, ghost_balls, obstacles)
    is_target_path_clear = _is_path_clear(ghost_balls, lines.end[pot_indices], obstacles)
    probabilities[pot_indices] *= is_cue_path_clear & is_target_path_clear
    return probabilities


def compute_total_windows(tables: ComplexArray, targets: list[int], physics: Model) -> FloatArray:
    """Sum the unobstructed pocket windows of each target, ignoring the cue ball's position.

    A ball with a small total is difficult to pot from any cue ball position.

    Returns
    -------
    ndarray of shape (n, len(targets))
        The total in radians, or NaN for a potted ball.
    """
    lines = _compute_target_lines(tables, targets, physics)
    # The cue ball needs a clear approach of two diameters to the ghost ball.
    approach_start = lines.ghost_ball - 2 * DIAMETER * lines.direction
    is_within_width = abs(approach_start.real - WIDTH / 2) < WIDTH / 2
    is_within_height = abs(approach_start.imag - HEIGHT / 2) < HEIGHT / 2
    windows = lines.window * (is_within_width & is_within_height)
    pot_indices = (windows > 0).nonzero()
    obstacles = _get_obstacles(tables, targets, pot_indices)
    windows[pot_indices] *= _is_path_clear(
        approach_start[pot_indices], lines.end[pot_indices], obstacles
    )
    totals: FloatArray = windows.sum(axis=-1)
    return totals


def find_direct_hit_angles(centers: ComplexArray, targets: list[int], step: float) -> FloatArray:
    """Return the angles, `step` degrees apart, at which the first ball in line is a target."""
    angles = np.arange(0, 360, step)
    offsets = centers[FIRST_OBJECT_BALL:] - centers[CUE]
    relative = offsets * np.exp(-1j * np.radians(angles))[:, None]
    is_in_line = (relative.real > 0) & (np.abs(relative.imag) < DIAMETER)
    contact_distances = relative.real - np.sqrt(np.abs(DIAMETER**2 - relative.imag**2))
    first_balls = np.where(is_in_line, contact_distances, np.inf).argmin(axis=1) + FIRST_OBJECT_BALL
    direct_angles: FloatArray = angles[is_in_line.any(axis=1) & np.isin(first_balls, targets)]
    return direct_angles
