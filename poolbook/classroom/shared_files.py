"""Reporting on the files in a shared directory, whose owners are unknown.

Such a file may be the teacher's, a student's module, or all that a student submitted. The code of
the notebooks is consulted only to word the report. It never decides which files are copied.
"""

import contextlib
import filecmp
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from .class_layout import DATA_SUFFIXES
from .notebook import Notebook
from .workspace import ATTACHMENT_SUFFIXES, WorkspaceFiles

# What a browser, a file manager or `archives` appends to the stem of a file whose name is taken.
COPY_LABEL_PATTERN = re.compile(
    r"( ?\((\d+|again[ \d]*)\)|-Copy\d+| - Copy| copy( \d+)?)(?=\.\w+$)"
)
# A character that ends a student's name in a file name such as "ann_report.pdf".
SEPARATOR_PATTERN = re.compile(r"[\W_]")


def _remove_copy_label(name: str) -> str:
    return COPY_LABEL_PATTERN.sub("", name)


def _is_module_of(notebook: Notebook, name: str) -> bool:
    """Return whether `notebook` imports the Python file `name`, or names it, as ``%run`` does."""
    path = PurePosixPath(name)
    return path.suffix == ".py" and (path.stem in notebook.imported_names or name in notebook.code)


def find_unclaimed_files(
    files: Mapping[str, Path], notebook_stems: Collection[str], notebooks: Collection[Notebook]
) -> list[str]:
    """Return the files that may be a student's whole submission.

    Parameters
    ----------
    files : mapping of str to Path
        The files in a shared directory, by relative path.
    notebook_stems : collection of str
        The stems of the notebooks in that directory. "ann.ipynb" claims "ann_report.pdf". If
        there are none, students have directories, so the data files are the class's.
    notebooks : collection of Notebook
        All the notebooks. Each claims the modules that it imports and the files that it names.
        The modules among `files` claim the data files that they name.
    """
    module_sources = [_read_source(path) for name, path in files.items() if name.endswith(".py")]
    code = "\n".join([*(notebook.code for notebook in notebooks), *module_sources])
    unclaimed_names = []
    for name in files:
        prefixes = {name[: match.start()] for match in SEPARATOR_PATTERN.finditer(name)}
        original_name = _remove_copy_label(name)
        is_data = PurePosixPath(name).suffix.lower() in DATA_SUFFIXES
        is_claimed = (
            "/" in name
            or _has_owner(name, prefixes, notebook_stems)
            or (is_data and (not notebook_stems or _is_named_in(code, original_name)))
            or any(name in notebook.code for notebook in notebooks)
            or any(_is_module_of(notebook, original_name) for notebook in notebooks)
        )
        if not is_claimed:
            unclaimed_names.append(name)
    return unclaimed_names


def _read_source(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text("utf-8", errors="replace")
    return ""


def _is_named_in(code: str, file_name: str) -> bool:
    """Return whether `code` contains `file_name`, or its stem as a whole string literal."""
    stem = PurePosixPath(file_name).stem
    return any(text in code for text in (file_name, f'"{stem}"', f"'{stem}'"))


def _has_owner(name: str, prefixes: set[str], notebook_stems: Collection[str]) -> bool:
    """Return whether `name` extends a notebook's stem by more than a label such as " (1)".

    A script with exactly a notebook's stem may be another student's export of the same lesson.
    """
    if PurePosixPath(name).suffix == ".py" and PurePosixPath(name).stem in notebook_stems:
        return False
    if name != _remove_copy_label(name):
        return PurePosixPath(name).stem in notebook_stems
    return not prefixes.isdisjoint(notebook_stems)


def find_conflicting_files(files: Mapping[str, Path]) -> dict[str, list[str]]:
    """Return the groups such as "helpers.py" and "helpers(1).py" that differ, by original name."""
    groups = defaultdict(list)
    for name in sorted(files):
        if PurePosixPath(name).suffix.lower() not in ATTACHMENT_SUFFIXES:
            groups[_remove_copy_label(name)].append(name)
    return {
        original_name: names
        for original_name, names in groups.items()
        if not all(filecmp.cmp(files[names[0]], files[name], shallow=False) for name in names[1:])
    }


def describe_unknown_owners(
    notebook: Notebook,
    files: Mapping[str, Path],
    conflicts: Mapping[str, list[str]],
    lesson_files: WorkspaceFiles,
) -> list[str]:
    """Return a note for each file of unknown owner that may have affected the mark of `notebook`.

    Parameters
    ----------
    notebook : Notebook
        The submission.
    files : mapping of str to Path
        The files in its workspace that were beside another student's notebook.
    conflicts : mapping of str to list of str
        The result of `find_conflicting_files` for the directories of those files.
    lesson_files : WorkspaceFiles
        The teacher's files. An unchanged copy of one is not reported. A changed copy is, if the
        notebook names it or uses one of the teacher's modules, which may open it.
    """
    module_names = [name for name in files if _is_module_of(notebook, name)]
    uses_lesson_module = any(_is_module_of(notebook, name) for name in lesson_files)
    replacing_names = [
        name
        for name, path in files.items()
        if lesson_files.get(name, path) != path
        and (uses_lesson_module or PurePosixPath(name).stem in notebook.code)
    ]
    used_names = dict.fromkeys([*module_names, *replacing_names])
    notes = []
    for original_name, names in conflicts.items():
        # An imported module may use any of the files.
        is_named = PurePosixPath(original_name).stem in notebook.code
        if module_names or is_named or original_name in used_names:
            notes.append(
                f"The owners of {', '.join(names)} are unknown, so it may have run with another "
                "student's file."
            )
    for name in used_names:
        if name not in conflicts and not _is_unchanged_copy(files[name], lesson_files.get(name)):
            notes.append(
                f"It ran with {name}, whose owner is unknown: it is beside other notebooks."
            )
    if notes:
        notes.append("Give each student a directory to be sure.")
    return notes


def _is_unchanged_copy(path: Path, original: Path | bytes | None) -> bool:
    if isinstance(original, Path):
        return original != path and filecmp.cmp(original, path, shallow=False)
    return path.read_bytes() == original
