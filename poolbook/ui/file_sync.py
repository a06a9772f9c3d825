"""Synchronization of a table's match with its file: timeouts, retries and messages."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..errors import InvalidInputError
from ..game import Game
from ..storage import match_file
from ..storage.atomic_file import LockTimeoutError
from ..storage.match_file import FileChange, FileSnapshot, SyncResult
from ..storage.serializers import UnsavableFunctionError
from .event_loop import find_running_loop
from .internal_errors import TRACEBACK_INSTRUCTION, log_internal_error
from .state.messages import format_error_sentence
from .undo_history import get_undo_history

# Seconds for which the event loop waits for a lock, which suffices for another table's save.
EVENT_LOOP_LOCK_TIMEOUT = 0.04


class _FileSignature(NamedTuple):
    """The file metadata that changes when a file is rewritten."""

    inode: int
    size: int
    modification_time_ns: int


class FileSynchronizer:
    """Saves a game to the file at `path`, and detects changes that other processes make to it.

    A failure must not stop play, so it only sets `error_message` and `is_retry_pending`.

    Attributes
    ----------
    path : Path
        The match file.
    error_message : str
        Why the file does not contain the game, or "" if it does.
    is_retry_pending : bool
        Whether the last synchronization failed.
    """

    def __init__(self, path: Path, add_message: Callable[[str], None]) -> None:
        self.path = path
        self.error_message = ""
        self.is_retry_pending = False
        self._add_message = add_message
        self._signature: _FileSignature | None = None

    def is_sync_needed(self) -> bool:
        """Return whether a retry is pending or the file has changed. The cost is one `stat`."""
        if self.is_retry_pending:
            return True
        signature = _get_file_signature(self.path)
        # A deleted file is not written again until the game changes.
        return signature != self._signature and bool(signature or self.error_message)

    def sync_game(self, game: Game, replaced_games: list[Game]) -> FileSnapshot | None:
        """Move `replaced_games` to backups, and save `game` or return the file's newer contents."""
        self._signature = _get_file_signature(self.path)
        is_unsaved = True
        try:
            is_unsaved = bool(replaced_games) or match_file.has_unsaved_changes(game, self.path)
            lock_timeout = self._select_lock_timeout(is_unsaved)
            self._back_up_replaced_games(game, replaced_games, lock_timeout)
            result = match_file.sync_game(game, self.path, lock_timeout)
        except Exception as error:
            self.is_retry_pending = True
            if is_unsaved or not isinstance(error, LockTimeoutError):
                self._report_error(error)
            return None
        self.is_retry_pending = False
        self.error_message = ""
        self._report_result(result)
        return result.newer_snapshot

    def _select_lock_timeout(self, is_unsaved: bool) -> float | None:
        """Return the seconds to wait for the lock, or None for the default of `lock_file`."""
        if not is_unsaved:
            return 0
        if find_running_loop() is None:
            return None  # No timer will retry the save, and no page is waiting for a reply.
        return 0 if self.is_retry_pending else EVENT_LOOP_LOCK_TIMEOUT

    def _back_up_replaced_games(
        self, game: Game, replaced_games: list[Game], lock_timeout: float | None
    ) -> None:
        for old_game in tuple(replaced_games):
            records = get_undo_history(old_game).find_longest_records(old_game.record)
            if any(record.find_function_name() for record in records):
                continue  # It cannot be saved, so Previous match goes on offering it.
            for record in records:
                self._report_backup(match_file.back_up_record(record, self.path, lock_timeout))
            match_file.inherit_snapshot(game, old_game, self.path)
            replaced_games.remove(old_game)

    def _report_backup(self, backup_path: Path) -> None:
        self._add_message(f"The match that this one replaced is kept as {backup_path.name}.")

    def _report_result(self, result: SyncResult) -> None:
        file_name = self.path.name
        backup_path = result.backup_path
        if result.read_error:
            sentence = format_error_sentence(result.read_error)
            if backup_path:
                self._add_message(f"{sentence} It is kept as {backup_path.name}.")
            else:
                self.error_message = f"{sentence} It is kept. Play, or use Open match."
        elif backup_path and result.change is FileChange.REWOUND:
            self._add_message(
                f"{file_name} now has fewer shots. The longer match is kept as {backup_path.name}."
            )
        elif backup_path:
            self._report_backup(backup_path)
        elif result.change is FileChange.ADVANCED:
            self._add_message(f"This table has caught up with {file_name}.")

    def _report_error(self, error: Exception) -> None:
        match error:
            case LockTimeoutError():
                message = f"Not saved yet: waiting for another program to unlock {self.path.name}."
            case OSError():
                cause = f"{error.strerror}: {error.filename}"
                message = f"Not saved ({cause}). Play goes on; Download match keeps a copy."
            case UnsavableFunctionError():
                message = f"Not saved ({error}). The file keeps the earlier shots."
            case InvalidInputError():
                message = f"Not saved ({error}). Run the cell with a new file name."
            case _:
                cause = f"internal error: {type(error).__name__}"
                message = f"Not saved ({cause}). {TRACEBACK_INSTRUCTION}"
                # A failed save is retried every second, so a repeated failure is logged only once.
                if message != self.error_message:
                    log_internal_error(error)
        self.error_message = message


def _get_file_signature(path: Path) -> _FileSignature | None:
    try:
        metadata = path.stat()
    except OSError:
        return None
    return _FileSignature(metadata.st_ino, metadata.st_size, metadata.st_mtime_ns)
