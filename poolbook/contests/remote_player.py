"""A league entry whose moves are computed in a worker process."""

import contextlib
import pickle
from collections.abc import Iterator
from functools import partial

from ..errors import UserFunctionError
from ..game import Game, Move, Player
from ..workers.pickling import deep_copy_with, is_cached_function, serialize_object
from ..workers.pool import (
    RemoteError,
    Worker,
    WorkerPool,
    WorkerTerminatedError,
    WorkerTimeoutError,
)
from .seeding import make_seeded_player

# Seconds added to the timeout of a player's first move in a rack, for imports and compilation.
FIRST_MOVE_EXTRA_TIME = 3
# Seconds allowed for copying the player at the start of a rack.
START_RACK_TIMEOUT = 60


class Forfeit(Exception):
    """An entry failed, and forfeits the league.

    Attributes
    ----------
    entry_name : str
        The name of the entry that failed.
    reason : str
        The cause, on one line, as the league's result shows it.
    """

    def __init__(self, entry_name: str, reason: str) -> None:
        super().__init__(entry_name, reason)
        self.entry_name = entry_name
        self.reason = reason


class _PlayerHost:
    """The worker's instance, which holds the player and a replica of the current game."""

    def __init__(self, pickled_player: bytes) -> None:
        self._original_player: Player = pickle.loads(pickled_player)

    def start_rack(self, pickled_game: bytes, seed: int) -> None:
        """Copy the player, so that only its function caches persist from rack to rack."""
        try:
            player = deep_copy_with(
                self._original_player, lambda value: value if is_cached_function(value) else None
            )
        except Exception:  # for example, the player holds a lock, which cannot be pickled
            player = self._original_player
        self._game: Game = pickle.loads(pickled_game)
        self._player = make_seeded_player(player, seed)

    def choose_move(self, pickled_update: bytes) -> Move | UserFunctionError:
        """Apply the new turns and position to the replica, and return the player's next move.

        A failure of the league's physics is returned, because an exception would be a forfeit.
        """
        game = self._game
        new_turns, position = pickle.loads(pickled_update)
        game.restore(game.record._replace(history=game.history + new_turns, position=position))
        try:
            move = self._player(game)
        except UserFunctionError as error:
            if game.record.is_cause_of(error):
                return error
            raise
        # The player may return a subclass of Move, which the parent process cannot import.
        return Move(move.angle, move.power, move.place, move.spin, move.call)


class RemotePlayer:
    """A proxy for a player in a worker process, which is started on demand.

    Parameters
    ----------
    name : str
        The entry's name.
    pickled_player : bytes
        The player, from `serialize_object`.
    pool : WorkerPool
        The pool that starts the worker.
    move_timeout : float
        Time limit for one move, in seconds.
    """

    def __init__(
        self, name: str, pickled_player: bytes, pool: WorkerPool, move_timeout: float
    ) -> None:
        self._name = name
        self._pickled_player = pickled_player
        self._pool = pool
        self._move_timeout = move_timeout
        self._worker: Worker | None = None

    def start_rack(self, initial_game: Game, seed: int) -> Player:
        """Return a player, seeded with `seed`, for the rack that starts at `initial_game`.

        This method and the returned player raise `Forfeit` if the entry's code fails.
        """
        pickled_game = serialize_object(initial_game)  # its physics may have a notebook's functions
        with self._forfeit_on_error():
            if self._worker is None:
                self._worker = self._pool.start_worker()
                self._worker.create_instance(partial(_PlayerHost, self._pickled_player))
            worker = self._worker
            worker.call(_PlayerHost.start_rack, pickled_game, seed, timeout=START_RACK_TIMEOUT)
        sent_turn_count = 0
        is_first_move = True

        def request_move(game: Game) -> Move:
            nonlocal sent_turn_count, is_first_move
            # A replay of the moves could diverge, because a user's physics may be random.
            update = serialize_object((game.history[sent_turn_count:], game.position))
            timeout = self._move_timeout
            timeout_reason = f"It took over {timeout:g} s"
            if is_first_move:
                timeout += FIRST_MOVE_EXTRA_TIME
                timeout_reason += f", and the {FIRST_MOVE_EXTRA_TIME} s more that a first move gets"
            with self._forfeit_on_error(timeout_reason):
                move = worker.call(_PlayerHost.choose_move, update, timeout=timeout)
            if isinstance(move, UserFunctionError):
                raise move
            sent_turn_count = len(game.history)
            is_first_move = False
            return move

        return request_move

    @contextlib.contextmanager
    def _forfeit_on_error(self, timeout_reason: str | None = None) -> Iterator[None]:
        """Convert a worker's failure to `Forfeit`, with `timeout_reason` if it is a timeout."""
        try:
            yield
        except RemoteError as error:
            raise Forfeit(self._name, str(error)) from None
        except WorkerTerminatedError as error:
            if timeout_reason and isinstance(error, WorkerTimeoutError):
                raise Forfeit(self._name, timeout_reason) from None
            raise Forfeit(self._name, f"It {error}") from None

    def close(self) -> None:
        """Kill the worker, if there is one. The next `start_rack` starts a new worker."""
        if self._worker is not None:
            self._worker.close()
            self._worker = None
