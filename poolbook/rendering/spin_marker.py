"""A dot that rotates with the cue ball in an animation, and shows sliding, rolling and draw."""

import math

import numpy as np
from numpy.typing import NDArray


def compute_marker_offsets(rotations: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the marker's (x, y) from the ball's center in radii, with the shape (n + 1, 2).

    The marker is the upper one of two opposite points on the ball, and starts at the top.
    `rotations` has the ball's rotation vector in radians for each of n frames.
    """
    angles = np.linalg.norm(rotations, axis=1)
    axes = rotations / np.maximum(angles, 1e-12)[:, None]
    x, y, z = 0.0, 0.0, 1.0
    offsets = [(x, y)]
    # Rodrigues's formula, in scalars to avoid several NumPy calls per frame.
    for (axis_x, axis_y, axis_z), angle in zip(axes.tolist(), angles.tolist(), strict=True):
        cos, sin = math.cos(angle), math.sin(angle)
        axial = (axis_x * x + axis_y * y + axis_z * z) * (1 - cos)
        x, y, z = (
            x * cos + (axis_y * z - axis_z * y) * sin + axis_x * axial,
            y * cos + (axis_z * x - axis_x * z) * sin + axis_y * axial,
            z * cos + (axis_x * y - axis_y * x) * sin + axis_z * axial,
        )
        offsets.append((x, y) if z >= 0 else (-x, -y))
    return np.array(offsets)
