"""Seeding of players, so that a rack is reproducible in any thread or process."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

import numpy as np

from ..game import Game, Move, Player, validate_move
from ..players.computer import Computer

# A lock serializes a contest's use of the global generators. Each contest has its own lock, so
# that a player that hangs blocks no other contest.
_contest_locks: WeakValueDictionary[object, threading.RLock] = WeakValueDictionary()
_registry_lock = threading.Lock()


@contextmanager
def _seed_global_rngs(seed: int, contest_id: object) -> Iterator[None]:
    """Seed `random` and `np.random` for the `with` block, then restore their states."""
    with _registry_lock:
        contest_lock = _contest_locks.setdefault(contest_id, threading.RLock())
    with contest_lock:
        python_state = random.getstate()
        numpy_state = np.random.get_state()  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002


def make_seeded_player(player: Player, seed: int, contest_id: object = None) -> Player:
    """Return `player` for one rack, with its random numbers determined by `seed`.

    A `Computer` is copied with a new seed. Any other player is called with a copy of the game and
    with the global generators seeded, one call at a time among players with equal `contest_id`.
    """
    if type(player) is Computer:
        return player.copy_with_seed(seed + (player.seed or 0))
    seed_rng = random.Random(seed)

    def choose_move(game: Game) -> Move:
        with _seed_global_rngs(seed_rng.getrandbits(32), contest_id):
            return validate_move(player(game.copy()))

    return choose_move
