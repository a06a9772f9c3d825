"""File system conditions for tests: a full disk, and a user whom permissions restrict."""

import io
import os
import secrets  # noqa: F401  filelock imports it lazily, and "nobody" may be unable to read it
import tempfile
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pytest

POSIX_ONLY = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file semantics")
# The conventional ID of the user "nobody".
UNPRIVILEGED_USER_ID = 65534


def list_names(directory):
    """Return the sorted names in `directory`, including hidden ones."""
    return sorted(path.name for path in directory.iterdir())


@contextmanager
def limit_file_size(byte_count):
    """Make a write beyond `byte_count` bytes of any file fail partway, as on a full disk."""
    resource = pytest.importorskip("resource")
    original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, original_limits[1]))
    try:
        with redirect_stdout(io.StringIO()):  # pytest captures the output in a file
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)


@contextmanager
def drop_privileges():
    """Yield a temporary directory, as a user other than root, who ignores permission bits."""
    original_user_id = os.geteuid()
    os.seteuid(original_user_id or UNPRIVILEGED_USER_ID)
    try:
        with tempfile.TemporaryDirectory() as directory:
            yield Path(directory).resolve()
    finally:
        os.seteuid(original_user_id)
