"""A series of racks between two players."""

import pickle
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from .. import validation
from ..errors import InvalidInputError
from ..game import Player
from ..game.python_code import format_game_code
from ..physics import PhysicsChoice
from ..players.computer import get_player_name, validate_player
from ..rules import Rules
from ..workers.pickling import serialize_object
from .conditions import Conditions
from .progress import track_progress
from .seeding import make_seeded_player
from .tournament_result import RackResult, Standings

# The upper limit of `racks`.
MAX_RACKS = 1_000_000
# Racks submitted to an executor ahead of their results. This is enough to saturate a cluster.
EXECUTOR_BUFFER_SIZE = 256


@dataclass(frozen=True)
class _RackRunner:
    """A picklable callable that plays the rack with a given index, and returns its result."""

    players: tuple[Player, Player]
    conditions: Conditions
    contest_id: UUID

    def __call__(self, rack_index: int) -> RackResult:
        rack_key = (rack_index,)
        game = self.conditions.make_game(rack_key)
        seeds = self.conditions.derive_player_seeds(rack_key)
        seeded_players = [
            make_seeded_player(player, seed, self.contest_id)
            for player, seed in zip(self.players, seeds, strict=True)
        ]
        try:
            self.conditions.play_rack(game, rack_key, seeded_players)
        except (Exception, SystemExit) as error:
            if game.record.is_cause_of(error):
                raise  # The physics failed, and not a player.
            player_name = get_player_name(self.players[game.player])
            is_user_message = isinstance(error, InvalidInputError)
            cause = str(error) if is_user_message else f"{type(error).__name__}: {error}"
            raise InvalidInputError(
                f"{player_name} (player {game.player}) failed on shot {len(game.history) + 1} "
                f"of rack {rack_index + 1}: {cause}\n"
                f"The position was:\n{format_game_code(game)}"
            ) from error
        return RackResult.from_game(game)

    def __reduce__(self) -> tuple[Any, ...]:
        # pickle stores a function by name, and another process cannot import a notebook's names.
        pickled_fields = serialize_object((self.players, self.conditions, self.contest_id))
        return _deserialize_rack_runner, (pickled_fields,)


def _deserialize_rack_runner(pickled_fields: bytes) -> _RackRunner:
    return _RackRunner(*pickle.loads(pickled_fields))


def _play_racks(
    play_rack: Callable[[int], RackResult], rack_count: int, executor: Executor | None
) -> Generator[RackResult]:
    """Yield the result of each rack in order. Closing the generator cancels the queued racks."""
    if executor is None:
        yield from map(play_rack, range(rack_count))
    else:
        # The base class's `map` needs only `submit`. An override, such as Dask's, may not accept
        # `buffersize`.
        yield from Executor.map(
            executor, play_rack, range(rack_count), buffersize=EXECUTOR_BUFFER_SIZE
        )


def tournament(
    first: str | Player,
    second: str | Player,
    racks: int = 100,
    seed: int = 0,
    *,
    aim_error: float = 0,
    power_error: float = 0,
    spin_error: float = 0,
    rules: str | Rules = "arcade",
    physics: PhysicsChoice = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Standings:
    """Play `racks` racks between two players, and return their wins and shot statistics.

    Breaks alternate, starting with `first`. A rack with no winner after 300 shots is a draw. Each
    racked ball is offset at random by up to 0.2 px along each axis, so that deterministic players
    do not repeat a rack.

    Parameters
    ----------
    first, second : str or callable
        Players 0 and 1. Each is the name of a `Computer` level, such as "hard", or a function that
        takes a `Game` and returns a `Move`. A function receives a copy of the game.
    racks : int, default 100
        The number of racks, from 1 to 1,000,000.
    seed : int, default 0
        From 0 up. The same seed gives the same result, with or without `executor`. It also seeds
        each `Computer`, and `random` and `np.random` while a player's function runs. It does not
        reset state that a player keeps between racks.
    aim_error : float, default 0
        Standard deviation of the noise added to every shot's angle, in degrees, from 0 to 180.
    power_error : float, default 0
        Standard deviation of the noise in every shot's power, as a fraction of it, from 0 to 1.
    spin_error : float, default 0
        Standard deviation of the noise added to every shot's spin, in ball radii, from 0 to 1.
    rules : {"arcade", "casual", "standard", "pro"} or Rules, default "arcade"
        The rule set.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model. The default is "arcade".
    executor : concurrent.futures.Executor, optional
        Plays racks in parallel. Functions defined in a notebook work in a process pool too. A
        thread pool calls such functions one at a time. By default, racks run in this thread.
    progress : bool, default True
        Whether to show a progress bar.

    Returns
    -------
    Standings
        Wins with their 95% intervals, and the rates of pots, fouls and clearances.

    Raises
    ------
    InvalidInputError
        If an argument is out of range. Also if a player raises or makes an illegal move, in which
        case the message ends with code that recreates the position.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    league : Rank several players, with a time limit for each move.

    Examples
    --------
    >>> def full_power(game):
    ...     return pb.Move(37 * len(game.history), 65, game.legal_spot())
    >>> standings = pb.tournament(full_power, "hard", racks=4, progress=False)
    >>> standings.names, standings.wins
    (('full_power', 'hard'), (0, 4))
    """
    first = validate_player("the first player", first)
    second = validate_player("the second player", second)
    rack_count = validation.validate_int("racks", racks, 1, MAX_RACKS)
    conditions = Conditions.from_arguments(
        seed=seed,
        aim_error=aim_error,
        power_error=power_error,
        spin_error=spin_error,
        rules=rules,
        physics=physics,
    )
    if executor is not None:
        validation.validate_instance("executor", executor, Executor, "ThreadPoolExecutor()")

    names = (get_player_name(first), get_player_name(second))
    runner = _RackRunner((first, second), conditions, contest_id=uuid4())
    with closing(_play_racks(runner, rack_count, executor)) as results:
        tracked_results = track_progress(
            results, title=" v ".join(names), total=rack_count, unit="rack", enabled=progress
        )
        return Standings(names, tuple(tracked_results))
