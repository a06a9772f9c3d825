"""Loading, saving and synchronizing the file of a game.

Invariant: a shot is removed from a file only if it was undone or a backup contains it.
"""

from enum import Enum, auto
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..errors import InvalidInputError
from ..game import FilePath, Game, Record
from . import atomic_file
from .envelope import MAX_BYTES, UnsupportedFormatError, has_match_header, parse_document
from .match_format import decode_match, encode_match
from .serializers import validate_savable


class FileSnapshot(NamedTuple):
    """The contents of a match file at one time, as bytes and as the decoded record."""

    data: bytes
    record: Record


class UnreadableMatchError(InvalidInputError):
    """A file exists, but is not a valid saved match."""


class FileChange(Enum):
    """How a file that another process changed differs from the match that a table had."""

    ADVANCED = auto()  # It has all of the table's shots.
    REWOUND = auto()  # It has only the first of them.
    REPLACED = auto()  # It is another match, or another branch of this one.


class SyncResult(NamedTuple):
    """The result of `sync_game`.

    Attributes
    ----------
    backup_path : Path or None
        The backup of the displaced match or unreadable file, if one was needed.
    newer_snapshot : FileSnapshot or None
        The file's contents, if they supersede the game. Pass them to `apply_snapshot`.
    change : FileChange or None
        How `newer_snapshot` differs from the game.
    read_error : UnreadableMatchError or None
        Why the file was unreadable. The file is unchanged if `backup_path` is None.
    """

    backup_path: Path | None = None
    newer_snapshot: FileSnapshot | None = None
    change: FileChange | None = None
    read_error: UnreadableMatchError | None = None


class _Backup(NamedTuple):
    """A backup of a match from whose file another process removed shots."""

    path: Path
    snapshot: FileSnapshot
    is_reusable: bool  # whether this game created it, and only ever for an Undo


# The contents of each file when a game last read or wrote it. They are stored outside the game, so
# that a copy of the game does not inherit them.
_last_snapshots: WeakKeyDictionary[Game, dict[Path, FileSnapshot]] = WeakKeyDictionary()

# The latest `_Backup` that each game made of each file.
_last_backups: WeakKeyDictionary[Game, dict[Path, _Backup]] = WeakKeyDictionary()


def get_last_snapshot(game: Game, path: Path) -> FileSnapshot | None:
    """Return the contents of `path` when `game` last read or wrote it, or None if it never did."""
    return _last_snapshots.get(game, {}).get(path)


def _set_last_snapshot(game: Game, path: Path, snapshot: FileSnapshot) -> None:
    _last_snapshots.setdefault(game, {})[path] = snapshot


def apply_snapshot(game: Game, path: Path, snapshot: FileSnapshot) -> None:
    """Replace the state of `game` with `snapshot`, which was read from `path`."""
    _set_last_snapshot(game, path, snapshot)
    game.restore(snapshot.record)


def read_snapshot(path: Path, cached: FileSnapshot | None = None) -> FileSnapshot | None:
    """Return the current contents of `path`, or None if it does not exist.

    If the bytes equal those of `cached`, return `cached` without decoding them.
    """
    if not path.exists():
        return None
    data = atomic_file.read_limited_bytes(path)
    if cached and data == cached.data:
        return cached
    try:
        return FileSnapshot(data, decode_match(data))
    except InvalidInputError as error:
        raise UnreadableMatchError(f"cannot read {path.name}: {error}") from None


def is_damaged_match(path: Path) -> bool:
    """Return whether the unreadable file at `path` was a match, and is not another document."""
    data = atomic_file.read_limited_bytes(path)
    if len(data) > MAX_BYTES:
        return False  # The file is not read to its end, so it may be intact.
    try:
        parse_document(data)
    except UnsupportedFormatError:
        return False
    except InvalidInputError:
        return path.suffix.lower() == ".json" or has_match_header(data)
    return True


def _encode_snapshot(game: Game, path: Path) -> FileSnapshot:
    """Return the contents that saving `game` would write to `path`."""
    try:
        return FileSnapshot(encode_match(game), game.record)
    except InvalidInputError as error:
        raise type(error)(f"cannot save {path.name}: {error}") from None


def load_game(file: FilePath) -> Game:
    """Return the game that is saved in `file`."""
    path = atomic_file.validate_path(file)
    path.stat()  # raise FileNotFoundError for a missing file
    game = Game()
    if on_disk := read_snapshot(path):
        apply_snapshot(game, path, on_disk)
    return game


def register_unsaved_file(game: Game, path: Path) -> None:
    """Associate a new `game` with a `path` that does not contain a match yet.

    `sync_game` writes the file only after the game has changed.
    """
    _set_last_snapshot(game, path, _encode_snapshot(game, path))


def inherit_snapshot(game: Game, replaced_game: Game, path: Path) -> None:
    """Let `game` overwrite what `replaced_game` last saved to `path`, with no second backup."""
    snapshot = get_last_snapshot(replaced_game, path)
    if snapshot and get_last_snapshot(game, path) is None:
        _set_last_snapshot(game, path, snapshot)


def has_unsaved_changes(game: Game, path: Path) -> bool:
    """Return whether `game` changed after it last read or wrote `path`, or its file is missing."""
    last_snapshot = get_last_snapshot(game, path)
    if last_snapshot is None or game.record != last_snapshot.record:
        return True
    return bool(game.history) and not path.exists()


def _is_backup_needed(game: Game, path: Path, on_disk: FileSnapshot) -> bool:
    """Return whether `on_disk` has shots or a start position that `game` neither has nor undid."""
    last_snapshot = get_last_snapshot(game, path)
    if on_disk is last_snapshot or on_disk.record.is_blank:
        return False
    if game.record.is_continuation_of(on_disk.record):
        return False
    return last_snapshot is None or not last_snapshot.record.is_continuation_of(on_disk.record)


def _overwrite_file(game: Game, path: Path, on_disk: FileSnapshot | None) -> Path | None:
    """Write `game` to `path`, and return the path of the backup of `on_disk` if one was needed.

    No other function overwrites a match file. The caller must hold the lock for `path`.
    """
    local = _encode_snapshot(game, path)
    backup_path = None
    if on_disk and _is_backup_needed(game, path, on_disk):
        backup_path = atomic_file.write_backup(path, on_disk.data)
    if on_disk is None or on_disk.data != local.data:
        atomic_file.write_atomically(path, local.data, mode_source=path)
    _set_last_snapshot(game, path, local)
    return backup_path


def save_game(game: Game, file: FilePath) -> Path | None:
    """Write `game` to `file`, and return the path of the old contents' backup, if any."""
    validate_savable(game.record)
    path = atomic_file.validate_path(file)
    with atomic_file.lock_file(path):
        try:
            on_disk = read_snapshot(path, get_last_snapshot(game, path))
        except InvalidInputError as error:
            raise InvalidInputError(
                f"{error}. The file was not changed; choose another file name"
            ) from None
        return _overwrite_file(game, path, on_disk)


def back_up_record(record: Record, path: Path, lock_timeout: float | None) -> Path:
    """Write `record` to a numbered backup of `path`, and return the backup's path."""
    game = Game()
    game.restore(record)
    with atomic_file.lock_file(path, lock_timeout):
        return atomic_file.write_backup(path, _encode_snapshot(game, path).data)


def sync_game(game: Game, path: Path, lock_timeout: float | None) -> SyncResult:
    """Reconcile the `game` of a playable table with the file at `path`.

    The match that was changed last is stored at `path`. A match that it displaces is backed up.
    `lock_timeout` is the `timeout` of `atomic_file.lock_file`.
    """
    last_snapshot = get_last_snapshot(game, path)
    with atomic_file.lock_file(path, lock_timeout):
        try:
            on_disk = read_snapshot(path, last_snapshot)
        except UnreadableMatchError as error:
            return SyncResult(_replace_unreadable_file(game, path), read_error=error)

        if last_snapshot and not on_disk:
            # A game with no shots needs no file until it changes.
            if not game.history and game.record == last_snapshot.record:
                return SyncResult()
        elif last_snapshot and on_disk and on_disk.record != last_snapshot.record:
            has_local_play = game.record.play_state != last_snapshot.record.play_state
            if not has_local_play:
                return _accept_newer_file(game, path, last_snapshot, on_disk)
        return SyncResult(_overwrite_file(game, path, on_disk))


def _replace_unreadable_file(game: Game, path: Path) -> Path | None:
    """Back up and overwrite `path`, and return the backup's path, unless `game` is blank."""
    if game.record.is_blank:
        return None
    backup_path = atomic_file.write_backup(path, path.read_bytes())
    _overwrite_file(game, path, None)
    return backup_path


def _accept_newer_file(
    game: Game, path: Path, local: FileSnapshot, on_disk: FileSnapshot
) -> SyncResult:
    """Return `on_disk` as the newer match, after backing up `local` if it has other shots."""
    if local.record.is_blank or on_disk.record.is_continuation_of(local.record):
        return SyncResult(None, on_disk, FileChange.ADVANCED)
    backups = _last_backups.setdefault(game, {})
    is_undo = _is_single_undo(local.record, on_disk.record)
    backups[path] = _update_backup(path, backups.get(path), local, is_undo)
    is_rewound = local.record.is_continuation_of(on_disk.record)
    change = FileChange.REWOUND if is_rewound else FileChange.REPLACED
    return SyncResult(backups[path].path, on_disk, change)


def _is_single_undo(earlier: Record, later: Record) -> bool:
    """Return whether `later` lacks only what one Undo removes: a shot, and player 1's replies."""
    turn_pairs = zip(earlier.history, later.history, strict=False)
    shared_count = len(list(takewhile(lambda pair: pair[0] == pair[1], turn_pairs)))
    replies = earlier.history[shared_count + 1 :]
    return earlier.start == later.start and all(turn.player == 1 for turn in replies)


def _update_backup(
    path: Path, last_backup: _Backup | None, snapshot: FileSnapshot, is_undo: bool
) -> _Backup:
    """Return a backup of `path` that has every shot of `snapshot`. The caller must hold the lock.

    An Undo in another process is indistinguishable from an older copy of the file, so each needs a
    backup. Those of Undo share one file, which drops only shots that were undone and played over.
    """
    if last_backup and atomic_file.is_backup_of(last_backup.path, last_backup.snapshot.data):
        if last_backup.snapshot.record.is_continuation_of(snapshot.record):
            return last_backup._replace(is_reusable=last_backup.is_reusable and is_undo)
        if last_backup.is_reusable:
            atomic_file.write_atomically(last_backup.path, snapshot.data, mode_source=path)
            return _Backup(last_backup.path, snapshot, is_reusable=is_undo)
    is_new_file = not atomic_file.find_backup_path(path, snapshot.data).exists()
    backup_path = atomic_file.write_backup(path, snapshot.data)
    return _Backup(backup_path, snapshot, is_reusable=is_undo and is_new_file)
