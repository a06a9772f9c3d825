"""A round robin among named entries, each of which runs in a worker process and may fail."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from itertools import combinations

from .. import validation
from ..errors import InvalidInputError, UserFunctionError
from ..game import Game, Player
from ..game.python_code import format_game_code
from ..physics import Model, PhysicsChoice
from ..players.computer import validate_player
from ..rules import Rules
from ..workers.fork_server import format_error
from ..workers.pickling import serialize_object
from ..workers.pool import WorkerPool
from .conditions import DEFAULT_MOVE_TIMEOUT, Conditions
from .league_format import RackId, RackRecord
from .league_result import League
from .progress import track_progress
from .remote_player import Forfeit, RemotePlayer
from .tournament_result import RackResult

# Racks over all pairings. The result holds every move of each in memory.
MAX_TOTAL_RACKS = 100_000
# The range of `seconds_per_move`, in seconds.
MIN_MOVE_TIMEOUT = 0.01
MAX_MOVE_TIMEOUT = 3600
# Entries that play all their remaining opponents in one round. See `_schedule_rounds`.
SCHEDULE_BLOCK_SIZE = 6

# The names of two entries that play each other, in entry order.
type Pairing = tuple[str, str]


def league(
    entries: Mapping[str, str | Player],
    racks: int = 4,
    seconds_per_move: float = DEFAULT_MOVE_TIMEOUT,
    seed: int = 0,
    *,
    aim_error: float = 0,
    power_error: float = 0,
    spin_error: float = 0,
    rules: str | Rules = "arcade",
    physics: PhysicsChoice = None,
    progress: bool = True,
) -> League:
    """Play a round robin, in which every entry plays `racks` racks against every other.

    Breaks alternate. A win scores 1 point, and a rack with no winner after 300 shots scores half
    a point for each entry.

    Each entry runs in its own process, in an empty temporary directory, with its output discarded.
    That guards against accidents, but is not a sandbox. An entry forfeits the league if it cannot
    be pickled, raises, exits, moves illegally, uses over 2 GB of memory or exceeds
    `seconds_per_move`. It is then ranked last, and its racks count for no entry.

    Parameters
    ----------
    entries : mapping of str to str or callable
        At least two players, by name. A player is the name of a `Computer` level, such as "hard",
        or a function that takes a `Game` and returns a `Move`.
    racks : int, default 4
        Racks for each pair of entries, from 1 up. The limit over all pairs is 100,000.
    seconds_per_move : float, default 2
        Time limit for one move in seconds, from 0.01 to 3600. The CPU time of all the entry's
        threads counts, as does sleeping, but waiting for a CPU core does not. An entry's first move
        in each rack gets 3 s more.
    seed : int, default 0
        From 0 up. The same seed gives the same racks on any number of cores. It also seeds each
        `Computer`, and `random` and `np.random` while a player's function runs.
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
    progress : bool, default True
        Whether to show a progress bar.

    Returns
    -------
    League
        The ranking, the reason for each forfeit, and the moves of every rack.

    Raises
    ------
    InvalidInputError
        If an argument is out of range, or there are fewer than two entries. An entry that fails
        raises nothing: see `League.forfeits`.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    tournament : Compare two players, with confidence intervals.

    Examples
    --------
    >>> def full_power(game):
    ...     return pb.Move(37 * len(game.history), 65, game.legal_spot())
    >>> entries = {"mine": full_power, "broken": lambda game: 1 / 0, "computer": "hard"}
    >>> result = pb.league(entries, racks=2, progress=False)
    >>> result.ranking
    ['computer', 'mine', 'broken']
    >>> print(result.forfeits["broken"])
    ZeroDivisionError: division by zero (shot ... of rack 1 against mine).
    The position was:
    pb.Game(...)
    """
    players = _validate_entries(entries)
    names = tuple(players)
    racks_per_pairing = _validate_rack_count(racks, len(names))
    move_timeout = validation.validate_finite(
        "seconds_per_move", seconds_per_move, MIN_MOVE_TIMEOUT, MAX_MOVE_TIMEOUT
    )
    conditions = Conditions.from_arguments(
        seed=seed,
        aim_error=aim_error,
        power_error=power_error,
        spin_error=spin_error,
        rules=rules,
        physics=physics,
    )

    _validate_picklable(conditions.physics)

    with WorkerPool(_select_preloaded_modules(players.values())) as pool:
        runner = _LeagueRunner(conditions, racks_per_pairing, move_timeout, pool)
        for name, player in players.items():
            runner.add_entry(name, player)
        futures: list[Future[None]] = []
        for pairings in _schedule_rounds(names):
            futures += runner.submit_round(pairings)
        for future in track_progress(
            futures, title="league", total=len(futures), unit="pairing", enabled=progress
        ):
            future.result()
    # Sort by entry order, since the order of insertion depends on thread timing.
    forfeits = {name: runner.forfeits[name] for name in names if name in runner.forfeits}
    return League(names, conditions, runner.rack_records, forfeits)


def _validate_entries(entries: Mapping[str, str | Player]) -> dict[str, Player]:
    if not isinstance(entries, Mapping):
        raise validation.make_type_error(
            "entries", 'a dict such as {"mine": my_player, "b": "hard"}', entries
        )
    for name in entries:
        validation.validate_instance("an entry's name", name, str, '"mine"')
    players = {name: validate_player(f"the entry {name!r}", entries[name]) for name in entries}
    if len(players) < 2:
        raise InvalidInputError(f"a league needs at least two entries, not {len(players)}")
    return players


def _validate_picklable(physics: Model) -> None:
    try:
        serialize_object(physics)
    except Exception as error:  # pickling runs user code, which may raise any type
        raise InvalidInputError(
            f"{physics!r} uses something that cannot be sent to another process: {error}"
        ) from error


def _validate_rack_count(racks: int, entry_count: int) -> int:
    racks = validation.validate_int("racks", racks, 1)
    total_racks = racks * math.comb(entry_count, 2)
    if total_racks > MAX_TOTAL_RACKS:
        raise InvalidInputError(
            f"a league has at most {MAX_TOTAL_RACKS:,} racks in total, but {entry_count:,} entries "
            f"with racks={racks} need {total_racks:,}"
        )
    return racks


def _select_preloaded_modules(players: Collection[Player]) -> list[str]:
    """Return the names of the poolbook modules that the workers of `players` need.

    Other modules are excluded, since importing one could change state that all workers inherit.
    """
    module_names = {RemotePlayer.__module__, *(type(player).__module__ for player in players)}
    return [name for name in module_names if name.startswith("poolbook.")]


def _schedule_rounds(names: Sequence[str]) -> Iterator[list[Pairing]]:
    """Yield the pairings of each round, in the order in which to submit them.

    In a round, a block of `SCHEDULE_BLOCK_SIZE` entries plays all later entries, so few workers
    are started or alive at once. Pairings are sorted by the sum of their indices. Pairings with
    equal sums have no entry in common, so they can run concurrently.
    """
    for block_start in range(0, len(names), SCHEDULE_BLOCK_SIZE):
        block_end = block_start + SCHEDULE_BLOCK_SIZE
        index_pairs = [
            (first, second)
            for first, second in combinations(range(block_start, len(names)), 2)
            if first < block_end
        ]
        yield [(names[first], names[second]) for first, second in sorted(index_pairs, key=sum)]


class _LeagueRunner:
    """Plays pairings on the threads of a `WorkerPool`, and collects the racks and forfeits.

    The games stay in this process, so the entry and the position are known after any failure.
    """

    def __init__(
        self, conditions: Conditions, racks_per_pairing: int, move_timeout: float, pool: WorkerPool
    ) -> None:
        self._conditions = conditions
        self._racks_per_pairing = racks_per_pairing
        self._move_timeout = move_timeout
        self._pool = pool
        self._remote_players: dict[str, RemotePlayer] = {}
        self._last_futures: dict[str, Future[None]] = {}  # each entry's last submitted pairing
        self.rack_records: dict[RackId, RackRecord] = {}
        self.forfeits: dict[str, str] = {}  # the reason, by entry name

    def add_entry(self, name: str, player: Player) -> None:
        """Register `player` as `name`, or record a forfeit if it cannot be pickled."""
        try:
            pickled_player = serialize_object(player)
        except Exception as error:  # pickling runs user code, which may raise any type
            self.forfeits[name] = (
                f"It uses something that cannot be sent to another process: {error}."
            )
            return
        self._remote_players[name] = RemotePlayer(
            name, pickled_player, self._pool, self._move_timeout
        )

    def submit_round(self, pairings: Sequence[Pairing]) -> list[Future[None]]:
        """Submit `pairings`, and return their futures.

        Each entry plays its pairings in submission order, so the result is independent of the
        number of threads.
        """
        last_pairings = {name: pairing for pairing in pairings for name in pairing}
        futures = []
        for pairing in pairings:
            dependencies = [
                self._last_futures[name] for name in pairing if name in self._last_futures
            ]
            names_to_close = [name for name in pairing if last_pairings[name] == pairing]
            future = self._pool.executor.submit(
                self._play_pairing, pairing, dependencies, names_to_close
            )
            self._last_futures |= dict.fromkeys(pairing, future)
            futures.append(future)
        return futures

    def _play_pairing(
        self, pairing: Pairing, dependencies: list[Future[None]], names_to_close: list[str]
    ) -> None:
        """Wait for `dependencies`, play the racks, and close the workers no longer needed."""
        wait(dependencies)
        for rack_index in range(self._racks_per_pairing):
            if any(name in self.forfeits for name in pairing):
                break
            self._record_rack(RackId(*pairing, rack_index))
        for name in self._remote_players.keys() & pairing:
            if name in names_to_close or name in self.forfeits:
                self._remote_players[name].close()

    def _record_rack(self, rack_id: RackId) -> None:
        """Play one rack, and record its moves with its result or its forfeit."""
        game = self._conditions.make_game(rack_id.key)
        try:
            self._play_rack(rack_id, game)
        except Forfeit as forfeit:
            self.forfeits[forfeit.entry_name] = _format_forfeit(forfeit, rack_id, game)
            result = None
        else:
            result = RackResult.from_game(game)
        self.rack_records[rack_id] = RackRecord(tuple(turn.move for turn in game.history), result)

    def _play_rack(self, rack_id: RackId, game: Game) -> None:
        """Play `game` to its end, or raise `Forfeit` if an entry fails or moves illegally."""
        seeds = self._conditions.derive_player_seeds(rack_id.key)
        players = [
            self._remote_players[name].start_rack(game, seed)
            for name, seed in zip(rack_id.names, seeds, strict=True)
        ]
        try:
            self._conditions.play_rack(game, rack_id.key, players)
        except UserFunctionError:
            raise  # The physics failed, and not an entry.
        except InvalidInputError as error:
            # This is an illegal move. Any other exception is a bug in poolbook, and propagates.
            raise Forfeit(rack_id.names[game.player], format_error(error)) from None


def _format_forfeit(forfeit: Forfeit, rack_id: RackId, game: Game) -> str:
    """Return a one-line summary of `forfeit`, followed by code that recreates the position."""
    opponent = rack_id.second if forfeit.entry_name == rack_id.first else rack_id.first
    return (
        f"{forfeit.reason} (shot {len(game.history) + 1} of rack {rack_id.rack_index + 1} "
        f"against {opponent}).\nThe position was:\n{format_game_code(game)}"
    )
