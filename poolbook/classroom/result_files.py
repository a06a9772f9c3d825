"""Writing result files such as marks.csv, without losing a teacher's edits to an earlier one."""

import shutil
from collections.abc import Callable
from pathlib import Path

from ..storage import atomic_file
from .submissions import validate_source_path

# The permission bits of the directory in which a result is encoded.
STAGING_DIRECTORY_MODE = 0o700


def prepare_result_path(source_path: Path, file_name: str) -> Path:
    """Return the path for a result file, and test that it is writable before any slow work.

    Parameters
    ----------
    source_path : Path
        The submissions. The result is placed inside a directory, or next to an archive.
    file_name : str
        The name of the result file.

    Raises
    ------
    InvalidInputError
        If `source_path` does not exist.
    OSError
        If the result file or its directory is read-only, the disk is full, or Excel has the file
        open.
    """
    validate_source_path(source_path)
    output_directory = source_path if source_path.is_dir() else source_path.parent
    path = output_directory / file_name
    atomic_file.validate_writable(path)
    _capture_contents(path, Path.touch)  # `path` may be a symbolic link to another directory
    return path


def write_result(path: Path, write_contents: Callable[[Path], object]) -> Path:
    """Write a result file. An existing file with different contents is first backed up.

    Parameters
    ----------
    path : Path
        The destination.
    write_contents : callable
        Writes the result to the temporary path that it is passed, which has the name of `path`.

    Returns
    -------
    Path
        `path`, or a numbered path such as marks-2.csv if `path` is locked.
    """
    contents = _capture_contents(path, write_contents)
    try:
        if backup_path := atomic_file.write_file(path, contents, always_back_up=True):
            print(f"The earlier {path.name} is kept as {backup_path.name}")
    except PermissionError:  # Excel may have opened the file since `prepare_result_path`.
        with atomic_file.lock_file(path):
            numbered_path = atomic_file.write_backup(path, contents)
        print(f"{path.name} is read-only or open in another program, and is unchanged")
        path = numbered_path
    print(f"Wrote {path}")
    return path


def _capture_contents(path: Path, write_contents: Callable[[Path], object]) -> bytes:
    """Return the bytes that `write_contents` writes in a hidden directory next to `path`.

    The system's temporary directory is not used, because it may be full.
    """
    staging_directory = atomic_file.get_hidden_path(path, "staging")
    with atomic_file.lock_file(path):
        shutil.rmtree(staging_directory, ignore_errors=True)  # a killed process may have left it
        staging_directory.mkdir(STAGING_DIRECTORY_MODE, exist_ok=True)
        try:
            staging_path = staging_directory / path.name
            write_contents(staging_path)
            return staging_path.read_bytes()
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)
