"""The settings of a contest, and the reproducible set-up and play of one rack under them."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from .. import validation
from ..game import Game, Player
from ..physics import Model, PhysicsChoice, validate_physics
from ..players.noise import add_noise, validate_aim_error, validate_power_error
from ..rules import Rules, validate_rules
from ..rules.placement import jitter_rack

# A rack with no winner after this number of shots is a draw.
MAX_SHOTS = 300
# Maximum offset of a racked ball along each axis, in px. Without it, deterministic players would
# play identical racks.
RACK_JITTER = 0.2

# The default noise of `poolbook league`, which the search lesson's check also uses.
DEFAULT_NOISE: dict[str, Any] = {"aim_error": 0.15, "power_error": 0.03}
# The default time limit for a move in a league, in seconds. The same check enforces it.
DEFAULT_MOVE_TIMEOUT = 2

# Non-negative integers that identify a rack in its contest. If the last is odd, player 1 breaks.
type RackKey = tuple[int, ...]


class _RackSeeds(NamedTuple):
    """The independent seeds of one rack. Reordering the fields changes every seeded result."""

    shuffle: int
    jitter: int
    noise: int
    first_player: int
    second_player: int


@dataclass(frozen=True)
class Conditions:
    """The settings that all the racks of a contest share.

    Attributes
    ----------
    seed : int
        The contest's seed.
    errors : tuple of float
        Standard deviations of the noise in aim (degrees), power (a fraction) and spin (radii).
    rules : Rules
        The rule set.
    physics : Physics or Cloth
        The physics model.
    """

    seed: int
    errors: tuple[float, float, float]
    rules: Rules
    physics: Model

    @classmethod
    def from_arguments(
        cls,
        *,
        seed: int,
        aim_error: float,
        power_error: float,
        spin_error: float,
        rules: str | Rules,
        physics: PhysicsChoice,
    ) -> Self:
        """Validate the arguments that `tournament` and `league` have in common."""
        errors = (
            validate_aim_error(aim_error),
            validate_power_error(power_error),
            validation.validate_finite("spin_error, in radii,", spin_error, 0, 1),
        )
        seed = validation.validate_int("seed", seed, 0)
        return cls(seed, errors, validate_rules(rules), validate_physics(physics))

    def _derive_seeds(self, rack_key: RackKey) -> _RackSeeds:
        """Derive seeds from `seed` and `rack_key` alone, so that racks can run in any order."""
        sequence = np.random.SeedSequence([self.seed, *rack_key])
        return _RackSeeds(*sequence.generate_state(len(_RackSeeds._fields), np.uint64).tolist())

    def derive_player_seeds(self, rack_key: RackKey) -> tuple[int, int]:
        """Return the seeds of players 0 and 1 for the rack that `rack_key` identifies."""
        seeds = self._derive_seeds(rack_key)
        return seeds.first_player, seeds.second_player

    def make_game(self, rack_key: RackKey) -> Game:
        """Return the rack that `rack_key` identifies, before its break."""
        seeds = self._derive_seeds(rack_key)
        game = Game(self.rules, self.physics, seed=seeds.shuffle)
        if rack_key[-1] % 2 == 1:
            game.new_rack()  # player 1 breaks the second rack
        table = jitter_rack(game.table, RACK_JITTER, np.random.default_rng(seeds.jitter))
        position = copy.replace(game.position, table=table)
        game.restore(game.record._replace(position=position))
        return game

    def play_rack(self, game: Game, rack_key: RackKey, players: Sequence[Player]) -> None:
        """Play `game` until it has a winner or `MAX_SHOTS` shots, adding noise to each move.

        If a player raises or a move is illegal, the exception propagates, and `game` stays at the
        position before that move.
        """
        noise_rng = np.random.default_rng(self._derive_seeds(rack_key).noise)
        while game.winner is None and len(game.history) < MAX_SHOTS:
            move = players[game.player](game)
            if any(self.errors):
                move = add_noise(move, self.physics, noise_rng, *self.errors)
            game.play(move)
