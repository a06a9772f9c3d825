"""A notebook's workspace: the files that are copied to the directory in which it runs.

A notebook runs among copies of the files around it, so no code is scanned for what it opens. The
copy is bounded, because a flat directory holds the attachments of a whole class, and copying all
of them for each student would take quadratic time.
"""

import shutil
from collections.abc import Mapping
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import DISK_FULL_ERRNOS
from .file_types import is_notebook, iterate_files

# The total size of the files that `limit_workspace` keeps, at most, in megabytes.
MAX_WORKSPACE_SIZE_MB = 50
# The number of files that `limit_workspace` keeps, at most.
MAX_WORKSPACE_FILE_COUNT = 1_000
# The number of files that `list_workspace_files` examines, at most. A lesson may be in $HOME.
MAX_SCANNED_FILE_COUNT = 20_000
# Documents and media, which code seldom reads. They are the first to be omitted.
ATTACHMENT_SUFFIXES = frozenset(
    {".doc", ".docx", ".odt", ".pages", ".pdf", ".pptx", ".html", ".zip"}
    | {".gif", ".heic", ".jpeg", ".jpg", ".png", ".mov", ".mp4"}
)

# The file to copy, or the contents to write, by POSIX path relative to the working directory.
type WorkspaceFiles = Mapping[str, Path | bytes]


class Workspace(NamedTuple):
    """The files to copy for a notebook.

    Attributes
    ----------
    files : dict of str to Path
        The files that are within the limits, by relative POSIX path.
    omitted : list of str
        The relative paths of the files that exceed the limits.
    """

    files: dict[str, Path]
    omitted: list[str]


def list_workspace_files(directory: Path) -> Workspace:
    """List the files below `directory`, except notebooks and subdirectories that contain any."""
    directory = directory.resolve()
    paths = {
        path.relative_to(directory): path
        for path in islice(iterate_files(directory), MAX_SCANNED_FILE_COUNT)
    }
    excluded_names = {relative.parts[0] for relative, path in paths.items() if is_notebook(path)}
    return limit_workspace(
        {
            relative.as_posix(): path
            for relative, path in paths.items()
            if relative.parts[0] not in excluded_names
        }
    )


def limit_workspace(files: Mapping[str, Path]) -> Workspace:
    """Keep the `files` that fit the limits: attachments last, and shallow and small first."""
    sizes = {name: path.stat().st_size for name, path in files.items()}

    def get_priority(name: str) -> tuple[bool, int, int]:
        is_attachment = PurePosixPath(name).suffix.lower() in ATTACHMENT_SUFFIXES
        return is_attachment, name.count("/"), sizes[name]

    workspace = Workspace(files={}, omitted=[])
    remaining_size = MAX_WORKSPACE_SIZE_MB * 1e6
    for name in sorted(files, key=get_priority):
        if sizes[name] <= remaining_size and len(workspace.files) < MAX_WORKSPACE_FILE_COUNT:
            workspace.files[name] = files[name]
            remaining_size -= sizes[name]
        else:
            workspace.omitted.append(name)
    return workspace


def write_workspace(files: WorkspaceFiles) -> None:
    """Copy `files` into the working directory, in order. Raise OSError only if the disk is full.

    A file that is locked, or whose name is invalid on this system, is skipped. Most notebooks do
    not use it, and one that does gets an error that names it.
    """
    for name, source in files.items():
        path = Path(name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, bytes):
                path.write_bytes(source)
            else:
                shutil.copyfile(source, path)
        except OSError as error:
            if error.errno in DISK_FULL_ERRNOS:
                raise
