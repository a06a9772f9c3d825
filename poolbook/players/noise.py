"""Gaussian execution noise: the difference between the intended stroke and the one played."""

import copy

import numpy as np

from .. import validation
from ..game import Move
from ..game.corrections import StrokeParameter
from ..physics import MAX_POWER, Model
from ..table import FloatArray

# The columns of an array of strokes, or of their errors.
ANGLE, POWER, SIDE_SPIN, TOP_SPIN = map(int, StrokeParameter)
SPIN = slice(SIDE_SPIN, TOP_SPIN + 1)

MIN_NOISY_POWER = 0.01  # px/frame; keeps the power positive after a large negative error
SPIN_EPSILON = 1e-9  # ball radii; the rounding tolerance for the length of a spin vector


def validate_aim_error(error: object) -> float:
    """Return `error` as a standard deviation of the angle, from 0 to 180 degrees."""
    return validation.validate_finite("aim_error, in degrees,", error, 0, 180)


def validate_power_error(error: object) -> float:
    """Return `error` as a relative standard deviation of the power, from 0 to 1."""
    return validation.validate_finite("power_error, a fraction,", error, 0, 1)


def to_stroke_array(move: Move) -> FloatArray:
    """Return `move` as the array (angle, power, side spin, top spin)."""
    return np.array([move.angle, move.power, *move.spin])


def apply_errors(strokes: FloatArray, errors: FloatArray, physics: Model) -> FloatArray:
    """Return `strokes` perturbed by `errors`, and clamped to the valid power and spin.

    Parameters
    ----------
    strokes : ndarray of shape (..., 4)
        Rows of (angle, power, side spin, top spin).
    errors : ndarray of shape (..., 4)
        Broadcast against `strokes`. The power error is relative, and the others are absolute.
    physics : Model
        Supplies the maximum spin.
    """
    perturbed = strokes + errors
    powers = strokes[..., POWER] * (1 + errors[..., POWER])
    perturbed[..., POWER] = np.clip(powers, MIN_NOISY_POWER, MAX_POWER)
    spin_lengths = np.hypot(perturbed[..., SIDE_SPIN], perturbed[..., TOP_SPIN])
    spin_scales = np.minimum(physics.max_spin / spin_lengths.clip(SPIN_EPSILON), 1)
    perturbed[..., SPIN] *= spin_scales[..., None]
    return perturbed


def add_noise(
    move: Move,
    physics: Model,
    rng: np.random.Generator,
    aim_error: float,
    power_error: float,
    spin_error: float = 0,
) -> Move:
    """Return `move` with Gaussian errors in its angle, power and spin.

    The standard deviations are in degrees (`aim_error`), a fraction of the power (`power_error`)
    and ball radii (`spin_error`).
    """
    errors = np.zeros(len(StrokeParameter))
    errors[:SIDE_SPIN] = rng.normal(0, (aim_error, power_error))
    if spin_error:
        errors[SPIN] = rng.normal(0, spin_error, 2)
    angle, power, side, top = apply_errors(to_stroke_array(move), errors, physics).tolist()
    # A spin over `physics.max_spin` is not clamped, so that `Game.play` still rejects the move.
    is_spin_valid = np.hypot(*move.spin) <= physics.max_spin + SPIN_EPSILON
    spin = (side, top) if is_spin_valid else move.spin
    return copy.replace(move, angle=angle, power=power, spin=spin)
