"""Dots that rotate with each ball, which make sliding, rolling and draw visible."""

import math

import numpy as np
from numpy.typing import NDArray

from ...physics import FRAME_RATE, Shot
from ...table import BALL_COUNT, CUE, RADIUS, FloatArray

MARKER_ANGULAR_RADIUS = 0.22  # radians, measured from the ball's center
MARKER_VERTEX_COUNT = 8  # Each marker is a regular polygon.
MIN_VISIBLE_HEIGHT = 2  # px above the ball's center that a marker must reach to be drawn

# The cross-product matrix of each axis. Summing these is faster than calling np.cross.
_AXIS_SKEW_MATRICES = np.cross(np.eye(3), np.eye(3)[:, None, :])


def _make_rotation_matrices(rotation_vectors: FloatArray) -> FloatArray:
    """Return a matrix for each vector, whose length is its angle (Rodrigues's formula)."""
    angle = np.linalg.norm(rotation_vectors, axis=-1)[..., None, None]
    skew = np.tensordot(rotation_vectors, _AXIS_SKEW_MATRICES, 1) / np.maximum(angle, 1e-12)
    matrices: FloatArray = np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * (skew @ skew)
    return matrices


def _make_marker_vertices() -> FloatArray:
    """Return a marker at each end of each axis of a unit sphere: (6, MARKER_VERTEX_COUNT, 3)."""
    azimuths = np.linspace(0, 2 * np.pi, MARKER_VERTEX_COUNT, endpoint=False)
    x = MARKER_ANGULAR_RADIUS * np.cos(azimuths)
    y = MARKER_ANGULAR_RADIUS * np.sin(azimuths)
    z = np.full(MARKER_VERTEX_COUNT, np.cos(MARKER_ANGULAR_RADIUS))
    top_marker = np.stack([x, y, z], -1)
    return np.array([np.roll(top_marker, axis, -1) * sign for axis in range(3) for sign in (1, -1)])


def _make_initial_orientations() -> FloatArray:
    """Return a fixed pseudorandom orientation per ball. The cue ball has three visible markers."""
    orientations = _make_rotation_matrices(np.random.default_rng(8).normal(0, 2, (BALL_COUNT, 3)))
    orientations[CUE] = _make_rotation_matrices(np.array([0.675, -0.675, 0]))
    return orientations


_MARKER_VERTICES = _make_marker_vertices()
_INITIAL_ORIENTATIONS = _make_initial_orientations()


class SpinMarkers:
    """The spin markers of all balls.

    Attributes
    ----------
    orientations : ndarray of shape (16, 3, 3)
        The rotation matrix of each ball.
    """

    def __init__(self) -> None:
        self.orientations = _INITIAL_ORIENTATIONS

    def rotate_balls(self, shot: Shot, start_frame: float, end_frame: float) -> None:
        """Apply each ball's rotation in `shot` between two frames, which may be in either order."""
        frames = np.linspace(start_frame, end_frame, math.ceil(abs(end_frame - start_frame)) + 1)
        spins = np.nan_to_num(shot.spins_at((frames[:-1] + frames[1:]) / 2))
        rotation_vectors = spins * np.diff(frames)[:, None, None] / FRAME_RATE
        for rotation in _make_rotation_matrices(rotation_vectors):
            self.orientations = rotation @ self.orientations

    def compute_polygons(
        self, balls: NDArray[np.intp], label_radii: FloatArray
    ) -> tuple[NDArray[np.intp], FloatArray]:
        """Return the markers that are visible from above.

        Parameters
        ----------
        balls : ndarray of shape (n,)
            The ball numbers.
        label_radii : ndarray of shape (n,)
            The radius in px of each ball's number label, which hides the markers under it.

        Returns
        -------
        ball_indices : ndarray of shape (m,)
            For each visible marker, the index of its ball in `balls`.
        polygons : ndarray of shape (m, MARKER_VERTEX_COUNT, 2)
            The vertices of each visible marker, in px from the center of its ball.
        """
        rotations = self.orientations[balls].transpose(0, 2, 1)
        vertices = RADIUS * _MARKER_VERTICES.reshape(-1, 3) @ rotations
        vertices = vertices.reshape(len(balls), *_MARKER_VERTICES.shape)
        heights = vertices[..., 2]
        radii = np.hypot(vertices[..., 0], vertices[..., 1])
        is_visible = (heights.max(-1) > MIN_VISIBLE_HEIGHT) & (radii.max(-1) > label_radii[:, None])
        # Clip vertices on the lower hemisphere to the ball's edge, and those under the label to
        # the label's edge.
        clipped_radii = np.where(heights < 0, RADIUS, np.maximum(radii, label_radii[:, None, None]))
        polygons = vertices[..., :2] * (clipped_radii / np.maximum(radii, 1e-9))[..., None]
        return is_visible.nonzero()[0], polygons[is_visible]
