"""Detecting a full temporary directory, which must stop a command and not lower a mark."""

import errno
import shutil
import tempfile
from pathlib import Path

from ..workers.pool import MAX_WORKERS
from .workspace import WorkspaceFiles

# The free space that a worker needs in addition to its workspace, in bytes.
RESERVED_SIZE = 1_000_000


def make_disk_full_error() -> OSError:
    """Return an error that names the temporary directory and the remedy."""
    message = "the temporary directory is full. Free some space, or set TMPDIR to another directory"
    return OSError(errno.ENOSPC, message, tempfile.gettempdir())


def require_free_space(directory: Path, files: WorkspaceFiles) -> None:
    """Raise OSError unless `directory` has space for every worker to copy `files` at once."""
    workspace_size = sum(map(_get_size, files.values()))
    if shutil.disk_usage(directory).free < MAX_WORKERS * (workspace_size + RESERVED_SIZE):
        raise make_disk_full_error()


def _get_size(source: Path | bytes) -> int:
    if isinstance(source, bytes):
        return len(source)
    return source.stat().st_size if source.exists() else 0
