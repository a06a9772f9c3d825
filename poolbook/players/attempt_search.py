"""The search around a played stroke, for the pot that it attempted and the stroke that makes it.

Every grid has one row for each power, of which row 0 is the played power, and one column for each
aim change.
"""

import copy
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..game import Game, Move
from ..game.corrections import NOISE_SIGMAS, Adjustment, StrokeParameter, compute_aim_change
from ..physics import MAX_POWER, Shots, simulate_many
from ..rules import Call
from ..table import CUE, POCKETS, FloatArray
from .pot_geometry import compute_pot_lines, compute_pot_probabilities, to_complex
from .shot_analysis import PotType, classify_pot

AIM_SIGMA = NOISE_SIGMAS[StrokeParameter.ANGLE]
POWER_SIGMA = NOISE_SIGMAS[StrokeParameter.POWER]

# The step between aim changes in degrees. It is doubled if the first ball hit is within
# NEAR_BALL_DISTANCE px, because the same error at the contact is then a larger angle.
AIM_STEP = 0.1
NEAR_BALL_DISTANCE = 250
# The grid that finds the pots, and the grid that corrects the stroke for one of them.
COARSE_STEPS = np.arange(-80, 81)
COARSE_POWERS = 14, 28, 52
FINE_STEPS = np.arange(-12, 13)
FINE_POWERS = np.geomspace(5, MAX_POWER, 16).round(1)

# The prior weight of a pot is its probability to this exponent: players choose easy pots.
PRIOR_EXPONENT = 3
INDIRECT_POT_WEIGHT = 0.03  # the prior weight of an indirect pot, relative to a direct one
# The scales of the heavy-tailed distributions of errors: aim steps, and the log of a power ratio.
TYPICAL_ERROR_STEPS = 30
TYPICAL_POWER_ERROR = 0.6
# An indirect pot that is less probable, or needs a larger aim change in degrees, is a fluke.
MIN_INDIRECT_POT_PROBABILITY = 0.25
MAX_INDIRECT_AIM_CHANGE = 3
MAX_INDIRECT_AIM_CHANGE_AT_OTHER_POWER = 0.5
# A pot that needs a larger aim change in degrees was attempted only if its ball was hit first and
# it has at least MIN_DISTANT_POT_PROBABILITY.
MAX_ORDINARY_AIM_CHANGE = 6
MIN_DISTANT_POT_PROBABILITY = 0.35

# A change to one parameter is preferred if it has this fraction of the best probability.
MIN_SINGLE_CHANGE_RATIO = 0.6
POWER_CHANGE_PENALTY = 0.15  # the probability is divided by 1 + this * |log(power ratio)|


class NearbyPot(NamedTuple):
    """A pot that is close to the played line.

    Attributes
    ----------
    weight : float
        Proportional to the probability that the player attempted it.
    pot : Call
        The ball and the pocket.
    aim_change : float
        The change in degrees from the played angle to one that makes it.
    is_direct : bool
        Whether that shot is no kick, combination, carom or bank.
    """

    weight: float
    pot: Call
    aim_change: float
    is_direct: bool


class StrokeCorrection(NamedTuple):
    """The changes that make a pot, and the parameter whose error mattered more."""

    adjustment: Adjustment
    main_parameter: StrokeParameter


class AttemptSearch:
    """Simulates other aims and powers for `move`, which was played in the position of `game`."""

    def __init__(self, game: Game, move: Move) -> None:
        self._game = game
        self._move = move
        self._table = game.position.prepare_shot(move.place).table
        self._first_contact = game.position.shot(move).first_contact
        is_ball_near = self._first_contact and (
            math.dist(self._table[CUE], self._table[self._first_contact]) < NEAR_BALL_DISTANCE
        )
        self._aim_step = 2 * AIM_STEP if is_ball_near else AIM_STEP

    @cached_property
    def nearby_pots(self) -> list[NearbyPot]:
        """Every pot that the coarse grid makes, in descending order of weight, which may be 0."""
        aim_changes = np.round(self._aim_step * COARSE_STEPS, 1).astype(float)
        powers = np.array([self._move.power, *COARSE_POWERS])
        shots = self._simulate_grid(aim_changes, powers)
        verdicts = self._game.as_if_called().judge_many(shots)
        is_scoring = verdicts.map(lambda verdict: verdict.potted > 0)
        power_errors = np.log(powers[:, None] / self._move.power) / TYPICAL_POWER_ERROR
        aim_likelihoods = (1 + (COARSE_STEPS / TYPICAL_ERROR_STEPS) ** 2) ** -2
        likelihoods = aim_likelihoods / (1 + power_errors**2)
        is_played_power = power_errors == 0
        is_near_line = np.abs(aim_changes) <= np.where(
            is_played_power, MAX_INDIRECT_AIM_CHANGE, MAX_INDIRECT_AIM_CHANGE_AT_OTHER_POWER
        )
        nearby_pots = []
        for ball in self._game.targets:
            pocket_indices = np.where(is_scoring, shots.pockets[..., ball], -1)
            is_clean = (shots.first_contact == ball) & ~shots.cushioned[..., ball]
            for pocket_index in np.unique(pocket_indices[pocket_indices >= 0]):
                pot = ball, POCKETS[pocket_index]
                is_potted = pocket_indices == pocket_index
                probabilities = self._convolve_aim_error(is_potted)
                weights = is_potted * probabilities**PRIOR_EXPONENT * likelihoods
                is_no_fluke = is_near_line & (probabilities >= MIN_INDIRECT_POT_PROBABILITY)
                # One pot can have several routes, and the best can have a prior weight of 0, so
                # test the best shot of each of these subsets.
                subsets = True, is_clean, is_played_power, is_no_fluke
                for index in {(weights * subset).argmax() for subset in subsets}:
                    if not weights.flat[index]:
                        continue
                    row, column = divmod(int(index), len(aim_changes))
                    aim_change = float(aim_changes[column])
                    probability = probabilities[row, column]
                    is_direct = bool(shots.first_contact[row, column] == ball)
                    is_direct = is_direct and not self._classify_pot(aim_change, powers[row], ball)
                    if is_direct:
                        prior = self._get_direct_weight(ball, aim_change, probability)
                    else:
                        prior = INDIRECT_POT_WEIGHT * is_no_fluke[row, column]
                    weight = float(prior * weights[row, column])
                    nearby_pots.append(NearbyPot(weight, pot, aim_change, is_direct))
        return sorted(nearby_pots, reverse=True)

    def infer_pot(self) -> Call | None:
        """Return the pot that the move most probably attempted, or None if none is plausible."""
        return next((nearby.pot for nearby in self.nearby_pots if nearby.weight), None)

    def is_nearby(self, pot: Call, potting_move: Move) -> bool:
        """Return whether the move is near the line of `potting_move`, or of `pot` made directly."""
        aim_change = compute_aim_change(self._move, potting_move)
        if potting_move.place == self._move.place and abs(aim_change) <= MAX_ORDINARY_AIM_CHANGE:
            return True
        return any(nearby.pot == pot and nearby.is_direct for nearby in self.nearby_pots)

    def find_correction(self, pot: Call) -> StrokeCorrection | None:
        """Search aim and power together for `pot`. Return None if no stroke makes it."""
        center = self._estimate_aim_change(pot)
        if center is None:
            return None
        aim_changes = (center + self._aim_step * FINE_STEPS).round(1)
        powers = np.array([self._move.power, *FINE_POWERS])
        shots = self._simulate_grid(aim_changes, powers)
        ball, pocket = pot
        is_potted = self._game.judge_many(shots, call=pot).map(lambda verdict: verdict.potted > 0)
        is_potted &= shots.pockets[..., ball] == POCKETS.index(pocket)
        if not is_potted.any():
            return None

        power_changes = np.log(powers / self._move.power)
        power_kernel = np.exp(-(((power_changes[:, None] - power_changes) / POWER_SIGMA) ** 2) / 2)
        power_kernel /= power_kernel.sum(axis=1, keepdims=True)
        scores = is_potted * (power_kernel @ self._convolve_aim_error(is_potted))
        scores /= 1 + POWER_CHANGE_PENALTY * np.abs(power_changes[:, None])
        single_change_scores = scores * ((power_changes == 0)[:, None] | (aim_changes == 0))
        if single_change_scores.max() >= MIN_SINGLE_CHANGE_RATIO * scores.max():
            scores = single_change_scores
        row, column = np.unravel_index(scores.argmax(), scores.shape)

        # Compare the smallest change that each parameter needs once the other is correct.
        aim_error = np.abs(aim_changes[is_potted[row]]).min() / AIM_SIGMA
        power_error = np.abs(power_changes[is_potted[:, column]]).min() / POWER_SIGMA
        is_power_changed = bool(power_changes[row])
        is_power_main = is_power_changed and power_error >= aim_error
        power = float(powers[row]) if is_power_changed else None
        return StrokeCorrection(
            Adjustment(float(aim_changes[column]), power),
            StrokeParameter.POWER if is_power_main else StrokeParameter.ANGLE,
        )

    def _estimate_aim_change(self, pot: Call) -> float | None:
        """Return the approximate change in degrees that makes `pot`, or None if none is known.

        A called pot can be outside the coarse grid, so its direct line takes precedence over a
        nearby route of weight 0.
        """
        nearby = next((nearby for nearby in self.nearby_pots if nearby.pot == pot), None)
        if nearby and nearby.weight:
            return nearby.aim_change
        ball, pocket = pot
        pocket_index = POCKETS.index(pocket)
        centers = to_complex(self._table.array)
        physics = self._game.physics
        if compute_pot_probabilities(centers[None], [ball], physics, AIM_SIGMA)[0, 0, pocket_index]:
            ghost_ball = compute_pot_lines(centers[ball], physics).ghost_ball[pocket_index]
            angle = float(np.angle(ghost_ball - centers[CUE], deg=True))
            return round(math.remainder(angle - self._move.angle, 360), 1)
        return nearby.aim_change if nearby else None

    def _simulate_grid(self, aim_changes: FloatArray, powers: FloatArray) -> Shots:
        angles = self._move.angle + aim_changes
        physics = self._game.physics
        return simulate_many(self._table, angles, powers[:, None], physics, spins=self._move.spin)

    def _classify_pot(self, aim_change: float, power: float, ball: int) -> set[PotType]:
        # A batch's own shot would have no events if the physics has a random function.
        move = copy.replace(self._move, angle=self._move.angle + aim_change, power=power)
        return classify_pot(self._game.position.shot(move), ball)

    def _convolve_aim_error(self, is_potted: NDArray[np.bool]) -> FloatArray:
        """Return the probability of a pot at each cell of a grid, under a typical aim error."""
        angles = self._aim_step * np.arange(is_potted.shape[1])
        densities = np.exp(-(((angles[:, None] - angles) / AIM_SIGMA) ** 2) / 2)
        kernel = densities * self._aim_step / (AIM_SIGMA * math.sqrt(math.tau))
        probabilities: FloatArray = is_potted @ kernel
        return probabilities

    def _get_direct_weight(self, ball: int, aim_change: float, probability: float) -> float:
        """Return the prior weight of a direct pot of `ball`: 1, or 0 if it is too distant."""
        if abs(aim_change) <= MAX_ORDINARY_AIM_CHANGE:
            return 1
        return float(ball == self._first_contact and probability >= MIN_DISTANT_POT_PROBABILITY)
