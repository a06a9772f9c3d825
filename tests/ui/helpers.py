"""Shots, players and threads that several of the table's test modules use."""

import threading

from filelock import FileLock

import poolbook as pb
from poolbook.storage.atomic_file import get_hidden_path

SHORT_MISS = 90, 0.06  # the angle and power of a foul that lasts a few frames


def choose_short_miss(game):
    """Return a foul for a player who has ball in hand."""
    return pb.Move(*SHORT_MISS, place=(100, 100))


def play_null_shots(game, *angles):
    """Play a shot at each of `angles`, too weak to hit a ball. Its angle identifies the shot."""
    for angle in angles:
        game.play(pb.Move(angle, 0.01, game.legal_spot()))
    return game


def get_angles(game):
    return [turn.move.angle for turn in game.history]


def read_saved_angles(path):
    """Return the shot angles of each match file in the directory of `path`, by file name."""
    return {file.name: get_angles(pb.Game.load(file)) for file in path.parent.glob("*.json")}


def make_foreign_lock(path):
    """Return a lock on the match file `path` that excludes a table, as another process's does."""
    return FileLock(get_hidden_path(path, "lock"), timeout=0)


def run_on_thread(function, *arguments):
    """Call `function` on a new thread, and block the caller's event loop until it returns."""
    thread = threading.Thread(target=function, args=arguments)
    thread.start()
    thread.join()
