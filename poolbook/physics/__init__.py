"""The physics models, and the simulation of single shots and batches."""

from .arcade.model import Physics
from .base import FRAME_RATE, MAX_POWER, NO_SPIN, Model, Roll, validate_power
from .batch import Shots, simulate_many
from .cloth.model import Cloth
from .registry import (
    DEFAULT_PHYSICS,
    MODELS,
    PhysicsChoice,
    compile_all,
    power_for,
    roll,
    validate_physics,
    validate_spin,
)
from .shot import Shot, simulate, simulate_with_trajectory
from .trajectory import Event

__all__ = [
    "DEFAULT_PHYSICS",
    "FRAME_RATE",
    "MAX_POWER",
    "MODELS",
    "NO_SPIN",
    "Cloth",
    "Event",
    "Model",
    "Physics",
    "PhysicsChoice",
    "Roll",
    "Shot",
    "Shots",
    "compile_all",
    "power_for",
    "roll",
    "simulate",
    "simulate_many",
    "simulate_with_trajectory",
    "validate_physics",
    "validate_power",
    "validate_spin",
]
