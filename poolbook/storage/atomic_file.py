"""Atomic file replacement, inter-process locking, and numbered backups."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from .. import validation
from ..errors import InvalidInputError
from .envelope import MAX_BYTES
from .protected_files import is_match_or_notebook

# The maximum wait for another process's lock, in seconds.
LOCK_TIMEOUT = 10
# The delays between attempts to rename, in seconds. On Windows, a virus scanner briefly locks a
# new file.
RENAME_RETRY_DELAYS = 0.02, 0.05, 0.1, 0.3, 0.5
# The number of characters of a file's name in the names of its lock and temporary file, which
# must stay within the file system's limit.
MAX_HIDDEN_NAME_LENGTH = 50
# The permission bits of a new file, before the umask is applied.
DEFAULT_FILE_MODE = 0o666
# A path in one of these, such as /dev/stdout, is a stream even if it is redirected to a file.
STREAM_DIRECTORIES = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


class LockTimeoutError(TimeoutError):
    """Another process held a file's lock until the timeout expired."""


def write_file(
    path: str | os.PathLike[str], data: bytes, *, always_back_up: bool = False
) -> Path | None:
    """Create or replace a file atomically, and keep a backup of a match or notebook in it.

    A failed or interrupted call leaves an existing file unchanged. Concurrent calls take effect one
    at a time. A file that already contains `data` is not rewritten.

    Parameters
    ----------
    path : str or path-like
        The destination, whose directory must exist. A symbolic link is followed, and an existing
        file keeps its permissions. A device or pipe is written to directly.
    data : bytes
        The new contents.
    always_back_up : bool, default False
        Whether to back up any different contents, and not only a match or a notebook.

    Returns
    -------
    Path or None
        The numbered backup, such as match-2.json, or None if none was needed.

    Raises
    ------
    OSError
        If the file or its directory is read-only, the disk is full, or another program has locked
        the file. The error's `filename` is the destination.
    """
    file_path = validate_path(path)
    # A resolved path does not identify a stream: /dev/stdout may become /proc/1/fd/pipe:[2].
    unresolved_path = Path(path).expanduser()
    if _is_stream(unresolved_path):
        with _attribute_errors_to(unresolved_path), unresolved_path.open("ab") as stream:
            stream.write(data)
        return None

    with lock_file(file_path):
        backup_path = None
        if file_path.exists():
            if _has_contents(file_path, data):
                return None
            _validate_replaceable(file_path)  # before the backup, which would be needless
            if always_back_up or is_match_or_notebook(file_path):
                backup_path = write_backup(file_path, file_path.read_bytes())
        write_atomically(file_path, data, mode_source=file_path)
        return backup_path


def validate_writable(path: Path) -> None:
    """Raise the OSError that `write_file` would raise for `path`, without changing the file."""
    file_path = validate_path(path)
    if _is_stream(path):
        return
    with lock_file(file_path):
        _validate_replaceable(file_path)
        # Permission bits do not reveal an access control list, a quota or a full disk.
        get_hidden_path(file_path, "tmp").write_bytes(b"\0")


def validate_path(path: object) -> Path:
    """Return `path` as an absolute path, with `~` and symbolic links resolved."""
    if not isinstance(path, (str, os.PathLike)):
        raise validation.make_type_error("a file", "a path, such as 'match.json'", path)
    if "\0" in os.fspath(path):
        raise InvalidInputError(f"the path must contain no null character, not {os.fspath(path)!r}")
    return Path(path).expanduser().resolve()


def read_limited_bytes(path: Path) -> bytes:
    """Read at most `MAX_BYTES` + 1 bytes, which is enough to detect an oversized file."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def get_hidden_path(path: Path, suffix: str) -> Path:
    """Return a hidden sibling of `path`, which only the holder of the lock for `path` may use."""
    return path.with_name(f".{path.name[:MAX_HIDDEN_NAME_LENGTH]}.{suffix}")


def _is_stream(path: Path) -> bool:
    """Return whether `path` is a device, a pipe or a file descriptor, none of which is renamed."""
    if not path.exists() or path.is_dir():
        return False
    return path.parent in STREAM_DIRECTORIES or not path.is_file()


def _has_contents(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _validate_replaceable(path: Path) -> None:
    """Raise OSError if `path` is a directory, is read-only, or is open in Excel on Windows.

    On POSIX, a rename alone would replace a read-only file.
    """
    with suppress(FileNotFoundError):
        os.close(os.open(path, os.O_WRONLY))


@contextmanager
def _attribute_errors_to(path: Path) -> Iterator[None]:
    """Re-raise the error of any system call with `path` as its file name."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def lock_file(path: Path, timeout: float | None = None) -> Iterator[None]:
    """Hold the inter-process lock for `path`, and re-raise any OSError with `path` as its file.

    Raise `LockTimeoutError` after `timeout` seconds, or by default after `LOCK_TIMEOUT`. The lock
    file and the temporary file are removed on exit, even if a killed process left them.
    """
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    try:
        with _attribute_errors_to(path):
            path.parent.stat()  # raise for a missing directory, which FileLock would create
            with FileLock(
                get_hidden_path(path, "lock"), LOCK_TIMEOUT if timeout is None else timeout
            ):
                try:
                    yield
                finally:
                    _remove_hidden_files(path)
    except Timeout:
        raise LockTimeoutError(errno.EBUSY, "Another program is still saving", str(path)) from None


def _remove_hidden_files(path: Path) -> None:
    """Remove the temporary file and the lock file of `path`, whose lock the caller must hold."""
    with suppress(OSError):
        get_hidden_path(path, "tmp").unlink()
    # On Windows, FileLock removes its file. On POSIX it does not, but a waiting process detects
    # that the holder has unlinked the file, and creates another.
    if os.name == "posix":
        with suppress(OSError):
            get_hidden_path(path, "lock").unlink()


def write_atomically(path: Path, data: bytes, mode_source: Path) -> None:
    """Write `data` to a temporary file, and rename that to `path`.

    If `mode_source` exists, neither file ever has wider permissions than it has. The caller must
    hold the lock for `mode_source`.
    """
    _validate_replaceable(path)
    temp_path = get_hidden_path(mode_source, "tmp")
    temp_path.unlink(missing_ok=True)  # a killed process may have left it
    mode = stat.S_IMODE(mode_source.stat().st_mode) if mode_source.exists() else None
    opener = partial(os.open, mode=DEFAULT_FILE_MODE if mode is None else mode)
    with open(temp_path, "xb", opener=opener) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if mode is not None:
        temp_path.chmod(mode)  # restore any bits that the umask cleared
    _rename_with_retries(temp_path, path)


def _rename_with_retries(source_path: Path, target_path: Path) -> None:
    for delay in RENAME_RETRY_DELAYS:
        try:
            source_path.replace(target_path)
            return
        except PermissionError:
            time.sleep(delay)
    source_path.replace(target_path)


def find_backup_path(path: Path, data: bytes) -> Path:
    """Return the first of match-2.json, match-3.json, ... that is unused or contains `data`."""
    for number in count(2):
        backup_path = path.with_stem(f"{path.stem}-{number}")
        if not os.path.lexists(backup_path) or is_backup_of(backup_path, data):
            break
    return backup_path


def is_backup_of(backup_path: Path, data: bytes) -> bool:
    """Return whether `backup_path` is readable, contains `data`, and is not a symbolic link.

    A link to the original file would change with it.
    """
    with suppress(PermissionError):
        return not backup_path.is_symlink() and _has_contents(backup_path, data)
    return False


def write_backup(path: Path, data: bytes) -> Path:
    """Write `data` to `find_backup_path`, unless it is already there, and return that path.

    The caller must hold the lock for `path`.
    """
    backup_path = find_backup_path(path, data)
    if not backup_path.exists():
        write_atomically(backup_path, data, mode_source=path)
    return backup_path
