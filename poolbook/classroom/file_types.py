"""Classifying files as notebooks, archives, results or system files, and listing a directory."""

import contextlib
import re
import zipfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path

# The size limit for a notebook, in megabytes.
MAX_NOTEBOOK_SIZE_MB = 50
# Files and directories that operating systems and Python create.
SYSTEM_NAMES = "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"
# The lowercase names of the subdirectories that `venv` and `pip` create in a virtual environment.
VIRTUAL_ENVIRONMENT_NAMES = "bin", "etc", "include", "lib", "lib64", "scripts", "share"
# The number of leading bytes that are matched against `JSON_OBJECT_PATTERN`.
HEADER_SIZE = 200
# The start of a JSON object, after an optional byte order mark.
JSON_OBJECT_PATTERN = re.compile(rb"(\xef\xbb\xbf)?\s*\{")
# A JSON key that identifies a notebook.
NOTEBOOK_KEY_PATTERN = re.compile(rb'"(cell_type|nbformat)"\s*:')
# The files and directories that `poolbook mark` and `poolbook league` write, and their backups.
RESULT_NAME_PATTERN = re.compile(r"(marks|league)(-\d+)?\.(csv|png|json)|(?i:feedback)(-\d+)?")


def is_result_name(name: str) -> bool:
    """Return whether `name` is that of a result, such as "marks-2.csv" or "feedback"."""
    return RESULT_NAME_PATTERN.fullmatch(name) is not None


def is_system_name(name: str) -> bool:
    """Return whether a file or directory called `name` is hidden, or is a program's metadata.

    A name that starts with ". " is not hidden: Moodle writes it for a student with only one name.
    """
    return name in SYSTEM_NAMES or (name.startswith(".") and not name.startswith(". "))


def is_notebook(path: Path) -> bool:
    """Test the suffix, and then the contents, because browsers and students rename files."""
    if path.suffix.lower() == ".ipynb":
        return True
    with contextlib.suppress(OSError), path.open("rb") as file:
        header = file.read(HEADER_SIZE)
        if JSON_OBJECT_PATTERN.match(header):
            contents = header + file.read(MAX_NOTEBOOK_SIZE_MB * 1_000_000)
            return NOTEBOOK_KEY_PATTERN.search(contents) is not None
    return False


def is_archive(path: Path) -> bool:
    """Return whether `path` is named as a zip archive, or is one that is named as a notebook.

    The contents alone do not decide, because .docx, .xlsx and .npz files are zip archives too.
    """
    suffix = path.suffix.lower()
    return suffix == ".zip" or (suffix == ".ipynb" and zipfile.is_zipfile(path))


def iterate_files(directory: Path) -> Iterator[Path]:
    """Yield the regular files below `directory`, breadth first and sorted by name.

    System files, virtual environments, symbolic links to directories and unreadable
    subdirectories are skipped.
    """
    pending_directories = deque([directory])
    while pending_directories:
        with contextlib.suppress(PermissionError):
            for path in sorted(pending_directories.popleft().iterdir()):
                if is_system_name(path.name):
                    continue
                if path.info.is_file():
                    yield path
                elif path.info.is_dir(follow_symlinks=False) and not is_virtual_environment(path):
                    pending_directories.append(path)


def is_virtual_environment(directory: Path) -> bool:
    """Return whether `directory` is a virtual environment without a notebook, or is part of one.

    ``python -m venv .`` makes a student's own directory a virtual environment.
    """
    if (directory / "pyvenv.cfg").exists():
        return not any(directory.glob("*.ipynb"))
    has_reserved_name = directory.name.lower() in VIRTUAL_ENVIRONMENT_NAMES
    return has_reserved_name and (directory.parent / "pyvenv.cfg").exists()
