"""The computer players."""

import copy
import random

import numpy as np

from .. import validation
from ..game import Game, Move, Player, validate_game
from ..user_function import get_function_name
from .noise import add_noise, validate_aim_error, validate_power_error
from .planner import plan_move
from .planner_config import CLUB_CONFIG, MASTER_CONFIG, NOVICE_CONFIG
from .search import Try, generate_tries, make_straight_break, search_move
from .shot_analysis import is_direct_pot, is_ruled_out, predict_verdict

# The levels that use `search.py`, with the number of shots that they simulate per move.
TRIES = {"easy": 30, "medium": 50, "hard": 100, "insane": 700}
# The levels that use `planner.py`.
PLANNER_CONFIGS = {"novice": NOVICE_CONFIG, "club": CLUB_CONFIG, "master": MASTER_CONFIG}
# The levels that by default play with the aim and power errors that their planner assumes.
NOISY_LEVELS = "novice", "club"
# The text of the opponent menu.
LEVEL_DESCRIPTIONS = {
    "novice": "tries the easy pots",
    "easy": "guesses, mostly wrong",
    "club": "plays for position",
    "medium": "guesses, lands flukes",
    "hard": "finds wild pots",
    "insane": "pots from anywhere",
    "master": "clears the table",
}
LEVELS = tuple(LEVEL_DESCRIPTIONS)  # in ascending order of strength
DEFAULT_LEVEL = "novice"  # the opponent in a new match

MAX_BREAK_SAMPLE_COUNT = 20  # noise samples tried for a legal break, before omitting the noise
MAX_FLUKE_RESAMPLE_COUNT = 2  # times that noise which causes an indirect pot is resampled


class Computer:
    """A built-in player. Call it with a `Game` to get a `Move` for the current player.

    It plays any physics under any rules, places the cue ball with ball in hand, and calls its shot
    where the rules require it. A call does not modify the game. It raises `InvalidInputError` if
    the rack is over. It searches by the base rules, and passes over a shot that the game's house
    rule would make a foul or a loss.

    Parameters
    ----------
    level : str, default "medium"
        In ascending order of strength under arcade physics:

        - "novice" tries the easiest pot, and ignores the next shot.
        - "easy" plays the best of 30 simulated shots.
        - "club" plays direct pots and safeties, with follow and draw for position.
        - "medium", "hard" and "insane" play the best of 50, 100 and 700 simulated shots.
        - "master" uses any shot and any spin, and plans to clear the table.
    seed : int, optional
        A non-negative seed, which determines the whole sequence of moves. Without one, each move
        takes a seed from the standard `random` module.
    aim_error : float, optional
        Standard deviation of the noise added to each move's angle, from 0 to 180 degrees. The
        default is 1.3 for "novice", 0.6 for "club", and 0 for the other levels.
    power_error : float, optional
        Standard deviation of the noise added to each move's power, as a fraction from 0 to 1. The
        default is 0.15 for "novice", 0.1 for "club", and 0 for the other levels.

    Raises
    ------
    InvalidInputError
        If `level` is unknown, or a number is out of range.
    TypeError
        If an argument has the wrong type.

    Notes
    -----
    `aim_error` and `power_error` change how a shot is executed, not which shot is chosen. Noise
    that would make the break a foul is resampled.

    Examples
    --------
    >>> game = pb.Game(seed=0)
    >>> player = pb.Computer("easy", seed=1)
    >>> verdict = game.play(player(game))
    >>> print(verdict.foul)
    None
    >>> pb.Computer("master", aim_error=0.3)
    Computer('master', aim_error=0.3)
    """

    def __init__(
        self,
        level: str = "medium",
        seed: int | None = None,
        *,
        aim_error: float | None = None,
        power_error: float | None = None,
    ) -> None:
        self.level = validation.validate_choice("level", level, LEVELS)
        self.seed = None if seed is None else validation.validate_int("seed", seed, 0)
        self.aim_error, self.power_error = _get_default_errors(self.level)
        if aim_error is not None:
            self.aim_error = validate_aim_error(aim_error)
        if power_error is not None:
            self.power_error = validate_power_error(power_error)
        self._seeded_rng = None if seed is None else np.random.default_rng(self.seed)

    def __call__(self, game: Game) -> Move:
        """Choose a move for the current player, without modifying the game.

        Parameters
        ----------
        game : Game
            A game whose rack is not over.

        Returns
        -------
        Move
            The move, including execution noise. Pass it to `Game.play`.
        """
        game = validate_game(game)
        rng = self._get_rng()
        if self.level in TRIES:
            move = search_move(game, TRIES[self.level], rng)
        elif self.level in NOISY_LEVELS and game.position.is_break:
            move = make_straight_break(game, rng)
        else:
            move = plan_move(game, PLANNER_CONFIGS[self.level].limit_budgets(game.physics), rng)
        if self.aim_error or self.power_error:
            return self._add_execution_noise(game, move, rng)
        return move

    def _add_execution_noise(self, game: Game, intended: Move, rng: np.random.Generator) -> Move:
        """Return `intended` with noise, which is resampled after a break foul or a fluke."""

        def sample_move() -> Move:
            move = add_noise(intended, game.physics, rng, self.aim_error, self.power_error)
            # A player knows how hard they strike, and so keeps to a house rule's limit on power.
            return copy.replace(move, power=intended.power) if is_ruled_out(game, move) else move

        if game.position.is_break:
            # A foul on the break would decide too much of the rack before the opponent plays.
            for _ in range(MAX_BREAK_SAMPLE_COUNT):
                move = sample_move()
                if not predict_verdict(game, move).foul:
                    return move
            return intended
        move = sample_move()
        if self.level in NOISY_LEVELS:
            # These levels are opponents for beginners, and should seldom win by a fluke.
            for _ in range(MAX_FLUKE_RESAMPLE_COUNT):
                if not _is_fluke(game, move):
                    break
                move = sample_move()
        return move

    def practice(self, game: Game) -> list[Try]:
        """Return the shots that the search simulates to choose one move.

        The move is the try with the highest score. Like choosing a move, this advances the
        player's random generator, and does not modify the game.

        Parameters
        ----------
        game : Game
            A game whose rack is not over.

        Returns
        -------
        list of Try
            The 30, 50, 100 or 700 tries in order, each with `angle`, `power`, `score` and
            `verdict`.

        Raises
        ------
        InvalidInputError
            If `level` is not "easy", "medium", "hard" or "insane", or the rack is over.

        Examples
        --------
        >>> tries = pb.Computer("easy", seed=1).practice(pb.Game())
        >>> len(tries)
        30
        """
        level = validation.validate_choice("level, for practice(),", self.level, TRIES)
        return list(generate_tries(validate_game(game), TRIES[level], self._get_rng()))

    def copy_with_seed(self, seed: int | None) -> Computer:
        """Return a new player with the same `level`, `aim_error` and `power_error`.

        Parameters
        ----------
        seed : int or None
            The new player's non-negative seed, or None for an unseeded player.

        Returns
        -------
        Computer
            A player at the start of its sequence of moves.
        """
        return Computer(self.level, seed, aim_error=self.aim_error, power_error=self.power_error)

    def _get_rng(self) -> np.random.Generator:
        if self._seeded_rng is not None:
            return self._seeded_rng
        # A tournament seeds the `random` module, which makes an unseeded player reproducible.
        return np.random.default_rng(random.getrandbits(64))

    def __repr__(self) -> str:
        default_aim_error, default_power_error = _get_default_errors(self.level)
        arguments = [repr(self.level)]
        if self.seed is not None:
            arguments.append(f"seed={self.seed}")
        if self.aim_error != default_aim_error:
            arguments.append(f"aim_error={self.aim_error}")
        if self.power_error != default_power_error:
            arguments.append(f"power_error={self.power_error}")
        return f"Computer({', '.join(arguments)})"


def _get_default_errors(level: str) -> tuple[float, float]:
    """Return the default (aim_error, power_error) of `level`."""
    if level not in NOISY_LEVELS:
        return 0.0, 0.0
    config = PLANNER_CONFIGS[level]
    return config.aim_error, config.power_error


def _is_fluke(game: Game, move: Move) -> bool:
    """Return whether `move` scores with an indirect pot, which the noisy levels never intend."""
    return predict_verdict(game, move).potted > 0 and not is_direct_pot(game.position.shot(move))


def validate_player(name: str, player: str | Player) -> Player:
    """Return `player` if it is callable, or a `Computer` if it is a level's name.

    `name` is the parameter's name in error messages.
    """
    if isinstance(player, str):
        return Computer(validation.validate_choice(name, player, LEVELS))
    if not callable(player) or isinstance(player, type):
        raise validation.make_type_error(
            name, "a level's name or a function from a Game to a Move", player
        )
    return player


def get_player_name(player: Player) -> str:
    """Return a `Computer`'s level, a function's name, or another callable's class name."""
    if isinstance(player, Computer):
        return player.level
    return get_function_name(player)
