"""The planner's parameters, and their values for the novice, club and master levels."""

import copy
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..physics import MAX_POWER, NO_SPIN, Model
from ..table import FloatArray, Point

# Sets of cue tip offsets (side, top), as fractions of `Model.max_spin`.
CENTER_OFFSETS = (NO_SPIN,)
VERTICAL_OFFSETS = (*CENTER_OFFSETS, (0, 0.7), (0, -0.4), (0, -0.9))
ALL_OFFSETS = (
    *VERTICAL_OFFSETS,
    *((side, top) for side in (-0.65, 0.65) for top in (-0.65, 0, 0.65)),
)

# A user's impact function makes a shot about 30 times slower. These limits on such a search keep a
# hint within half a second.
MAX_SLOW_POWER_COUNT = 4
MAX_SLOW_POT_COUNT = 3
MAX_SLOW_PLACEMENT_COUNT = 2
SLOW_SWEEP_DIVISOR = 30
MIN_SLOW_SWEEP_SIZE = 120
SLOW_ROUND_DIVISOR = 3  # of both the survivors and the samples of a round


@dataclass(frozen=True, kw_only=True)
class SelectionRound:
    """One round of selecting, mutating and evaluating candidate shots.

    Attributes
    ----------
    survivor_count : int
        Number of best candidates kept from the previous round.
    sample_count : int
        Number of simulations of each candidate, with different errors.
    mutation_count : int
        Number of mutated copies added for each survivor.
    """

    survivor_count: int
    sample_count: int
    mutation_count: int = 0


@dataclass(frozen=True, kw_only=True)
class PlannerConfig:
    """The parameters of the planner.

    Attributes
    ----------
    aim_error, power_error, spin_error : float
        Standard deviations of the execution noise that the planner assumes, in degrees, a fraction
        of the power, and ball radii.
    min_power, max_power : float
        Lowest and highest powers to try, in px/frame.
    power_count : int
        Number of powers to try, before scaling by `get_budget_scale`.
    spin_offsets : tuple of (float, float)
        Cue tip offsets to try, as fractions of `Model.max_spin`.
    stroke_penalty : float
        Value subtracted from a candidate for full power, or for one radius of follow or draw. Side
        spin costs twice as much.
    pot_count : int
        Number of direct pots to try, in order of estimated probability.
    placement_count : int
        Number of cue ball placements to try with ball in hand.
    sweep_size : int
        Number of shots in a sweep of angles, before scaling by `get_budget_scale`.
    early_stop_value : float
        The search stops after the first stage that finds a move with at least this value.
    rounds : tuple of SelectionRound
        The selection rounds of each stage.
    use_lookahead : bool
        Whether a shot's value depends on where the balls stop.
    direct_pots_only : bool
        Whether only the intended direct pot counts as a success.
    """

    aim_error: float
    power_error: float
    spin_error: float
    min_power: float
    max_power: float = MAX_POWER
    power_count: int
    spin_offsets: tuple[Point, ...]
    stroke_penalty: float
    pot_count: int
    placement_count: int
    sweep_size: int
    early_stop_value: float
    rounds: tuple[SelectionRound, ...]
    use_lookahead: bool
    direct_pots_only: bool

    def limit_budgets(self, physics: Model) -> PlannerConfig:
        """Return this configuration, with a smaller search if `physics` has a user's function."""
        if not physics.user_functions:
            return self
        rounds = tuple(
            copy.replace(
                selection,
                survivor_count=selection.survivor_count // SLOW_ROUND_DIVISOR,
                sample_count=selection.sample_count // SLOW_ROUND_DIVISOR,
            )
            for selection in self.rounds
        )
        return copy.replace(
            self,
            power_count=min(self.power_count, MAX_SLOW_POWER_COUNT),
            pot_count=min(self.pot_count, MAX_SLOW_POT_COUNT),
            placement_count=min(self.placement_count, MAX_SLOW_PLACEMENT_COUNT),
            sweep_size=max(self.sweep_size // SLOW_SWEEP_DIVISOR, MIN_SLOW_SWEEP_SIZE),
            rounds=rounds,
        )

    def scale_powers(self, scale: float) -> PlannerConfig:
        """Return this configuration, with `min_power` and `max_power` multiplied by `scale`."""
        return copy.replace(
            self, min_power=scale * self.min_power, max_power=scale * self.max_power
        )

    def get_spins(self, physics: Model) -> FloatArray:
        """Return the distinct (side, top) spins to try under `physics`, in ball radii."""
        spins = physics.max_spin * np.array(self.spin_offsets) + 0.0  # + 0.0 turns -0.0 into 0.0
        return np.unique(spins, axis=0).round(2)

    def get_budget_scale(self, physics: Model) -> float:
        """Return the factor for `power_count` and `sweep_size`.

        It exceeds 1 if `physics` has no spin, since the time saved allows more powers and angles.
        """
        return math.sqrt(len(self.spin_offsets) / len(self.get_spins(physics)))

    def make_power_spin_grid(self, physics: Model) -> FloatArray:
        """Return every (power, side, top) to try, rounded to the steps of the table's sliders."""
        return _compute_power_spin_grid(self, physics).copy()


@lru_cache(maxsize=32)
def _compute_power_spin_grid(config: PlannerConfig, physics: Model) -> FloatArray:
    power_count = round(config.power_count * config.get_budget_scale(physics))
    powers = np.geomspace(config.min_power, config.max_power, power_count).round(1)
    return np.array([(power, *spin) for spin in config.get_spins(physics) for power in powers])


NOVICE_CONFIG = PlannerConfig(
    aim_error=1.3,
    power_error=0.15,
    spin_error=0,
    min_power=9,
    power_count=9,
    spin_offsets=CENTER_OFFSETS,
    stroke_penalty=0.1,
    pot_count=2,
    placement_count=1,
    sweep_size=400,
    early_stop_value=0.1,
    rounds=(SelectionRound(survivor_count=20, sample_count=30),),
    use_lookahead=False,
    direct_pots_only=True,
)

CLUB_CONFIG = PlannerConfig(
    aim_error=0.6,
    power_error=0.1,
    spin_error=0.04,
    min_power=9,
    power_count=6,
    spin_offsets=VERTICAL_OFFSETS,
    stroke_penalty=0.05,
    pot_count=3,
    placement_count=2,
    sweep_size=800,
    early_stop_value=0.3,
    rounds=(
        SelectionRound(survivor_count=60, sample_count=12),
        SelectionRound(survivor_count=8, sample_count=60),
    ),
    use_lookahead=True,
    direct_pots_only=True,
)

MASTER_CONFIG = PlannerConfig(
    aim_error=0.15,
    power_error=0.03,
    spin_error=0.02,
    min_power=6,
    power_count=11,
    spin_offsets=ALL_OFFSETS,
    stroke_penalty=0.002,
    pot_count=6,
    placement_count=4,
    sweep_size=9000,
    early_stop_value=0.8,
    rounds=(
        SelectionRound(survivor_count=200, sample_count=6),
        SelectionRound(survivor_count=20, sample_count=8, mutation_count=10),
        SelectionRound(survivor_count=25, sample_count=30),
        SelectionRound(survivor_count=6, sample_count=100),
    ),
    use_lookahead=True,
    direct_pots_only=False,
)
