"""A compiled prefilter for many tables. In NumPy it would take as long as simulating the shots."""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from ..table import BALL_COUNT, BOTTOM, DIAMETER, LEFT, OVERLAP_TOLERANCE, RIGHT, TOP, FloatArray
from .jit import compile_function, make_readonly_array_type


def _flag_invalid_tables(
    tables: FloatArray, is_out_of_bounds: NDArray[np.bool], has_overlap: NDArray[np.bool]
) -> None:
    """Flag the balls that are outside the cushions, and the tables on which balls overlap.

    Parameters
    ----------
    tables : ndarray of float, shape (table_count, 16, 2)
        The centers in px.
    is_out_of_bounds : ndarray of bool, shape (table_count, 16)
        Output: whether each ball is on the table but not within the cushions.
    has_overlap : ndarray of bool, shape (table_count,)
        Output: whether any two balls overlap.
    """
    xs, ys = np.empty(BALL_COUNT), np.empty(BALL_COUNT)
    for table_index in range(len(tables)):
        for ball in range(BALL_COUNT):
            x, y = tables[table_index, ball, 0], tables[table_index, ball, 1]
            xs[ball], ys[ball] = x, y
            is_in_bounds = (x >= LEFT - OVERLAP_TOLERANCE) & (x <= RIGHT + OVERLAP_TOLERANCE)
            is_in_bounds &= (y >= BOTTOM - OVERLAP_TOLERANCE) & (y <= TOP + OVERLAP_TOLERANCE)
            is_off_table = math.isnan(x) & math.isnan(y)
            is_out_of_bounds[table_index, ball] = not (is_in_bounds | is_off_table)
        overlap_count = 0
        for ball_a in range(BALL_COUNT):
            for ball_b in range(BALL_COUNT):
                distance_squared = (xs[ball_b] - xs[ball_a]) ** 2 + (ys[ball_b] - ys[ball_a]) ** 2
                is_overlapping = distance_squared < (DIAMETER - OVERLAP_TOLERANCE) ** 2
                overlap_count += is_overlapping & (ball_b > ball_a)
        has_overlap[table_index] = overlap_count > 0


flag_invalid_tables = compile_function(
    _flag_invalid_tables, (make_readonly_array_type(3), numba.boolean[:, ::1], numba.boolean[::1])
)
