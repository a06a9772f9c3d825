"""Dividing the submitted files into students' directories and shared directories.

A *shared directory* holds the work of several students. It is one of:

- the root, or a wrapper: the only subdirectory of the root, as in a zip with one top directory;
- a directory above a student whom a site names;
- a directory such as ``section A``, which holds several copies of one lesson;
- a directory with a name such as ``late``.

Any other subdirectory of a shared directory is a student's, unless it has a name such as ``data``.
A notebook can use the files in each directory above it, but not those in a sibling directory that
holds a submission. One student's directory is therefore never visible to another.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from .file_types import is_result_name
from .notebook import Notebook
from .sites import SiteAttempt

ROOT = PurePosixPath()
# The number of copies of one lesson from which a directory is taken to hold several students.
MIN_SHARED_COPY_COUNT = 3
# The names of subdirectories that hold any students' work, and are never one student's.
GROUP_DIRECTORY_NAMES = frozenset({"late", "late submissions", "late work", "resubmissions"})
# What JupyterLab's Duplicate command appends to the stem of a notebook.
DUPLICATE_LABEL_PATTERN = re.compile(r"(-Copy\d+)+$")
# The names of subdirectories that hold a class's modules or data, and never a student's work.
RESOURCE_DIRECTORY_NAMES = frozenset(
    {"assets", "data", "datasets", "figures", "files", "helpers", "images", "img", "input"}
    | {"inputs", "lib", "libs", "modules", "resources", "scripts", "shared", "src", "utils"}
)
# Files that are data for a notebook, and not a student's work in another format.
DATA_SUFFIXES = frozenset(
    {".csv", ".dat", ".h5", ".json", ".npy", ".npz", ".parquet", ".pkl", ".toml", ".tsv", ".xlsx"}
)


class ClassLayout:
    """The directory tree of a class, after each site's renaming is undone.

    Parameters
    ----------
    notebooks : mapping of PurePosixPath to Notebook
        The notebooks, by name.
    other_files : mapping of PurePosixPath to Path
        The remaining files, by name.
    attempts : collection of SiteAttempt
        The attempts that a site's naming identifies.

    Attributes
    ----------
    shared_directories : set of PurePosixPath
        The directories that hold the work of several students.
    local_files : dict of PurePosixPath to dict of str to Path
        For each directory with a submission in or below it, the files that a notebook there can
        use, by relative path. Subdirectories that hold a submission are excluded.
    directories_without_notebooks : dict of PurePosixPath to list of PurePosixPath
        For each directory that may be a student's but has no notebook, the names of its files.
    """

    def __init__(
        self,
        notebooks: Mapping[PurePosixPath, Notebook],
        other_files: Mapping[PurePosixPath, Path],
        attempts: Collection[SiteAttempt],
    ) -> None:
        self._notebooks = notebooks
        self._notebook_names: dict[PurePosixPath, list[PurePosixPath]] = defaultdict(list)
        for name in notebooks:
            for directory in name.parents:
                self._notebook_names[directory].append(name)
        self._subdirectories: dict[PurePosixPath, set[PurePosixPath]] = defaultdict(set)
        for name in (*notebooks, *other_files):
            for directory in name.parents[:-1]:
                self._subdirectories[directory.parent].add(directory)
        self._submission_directories = {ROOT, *self._notebook_names}
        for attempt in attempts:
            self._submission_directories.update([attempt.directory, *attempt.directory.parents])

        self._site_directories = {attempt.student_directory for attempt in attempts}
        self._top_directory = self._find_top_directory()
        self.shared_directories = {self._top_directory, *self._top_directory.parents}
        for directory in self._site_directories:
            self.shared_directories.update(directory.parents)
        for directory in sorted(self._submission_directories - self._site_directories):
            if directory.parent in self.shared_directories and self._has_many_students(directory):
                self.shared_directories.add(directory)

        self.local_files: dict[PurePosixPath, dict[str, Path]] = defaultdict(dict)
        self.directories_without_notebooks: dict[PurePosixPath, list[PurePosixPath]] = {}
        self._assign_files(other_files)

    def get_label(self, name: PurePosixPath) -> str:
        """Return the student's directory that contains `name`, or else `name` without suffixes."""
        for directory in reversed(name.parents):
            if directory not in self.shared_directories:
                label = directory
                break
        else:
            label = name.with_name(name.stem)
        if self._top_directory in label.parents:
            label = label.relative_to(self._top_directory)
        return re.sub(r"(\.ipynb|\.zip)+(?=/|$)", "", label.as_posix(), flags=re.IGNORECASE)

    def list_notebooks_in(self, directory: PurePosixPath) -> list[PurePosixPath]:
        """Return the names of the notebooks whose parent is `directory`."""
        return [name for name in self._notebook_names[directory] if name.parent == directory]

    def may_have_two_authors(self, directory: PurePosixPath) -> bool:
        """Return whether `directory` directly holds copies of a lesson that may be two students'.

        They are one student's if it is an archive, if they have one `STUDENT_NAME`, or if their
        file names differ only by `DUPLICATE_LABEL_PATTERN`.
        """
        names = self.list_notebooks_in(directory)
        student_names = {self._notebooks[name].student_name.casefold() for name in names}
        has_one_name = len(student_names) == 1 and all(student_names)
        if has_one_name or directory.suffix.lower() == ".zip":
            return False
        originals = {DUPLICATE_LABEL_PATTERN.sub("", name.stem): name for name in names}
        return self._count_copies(originals.values()) > 1

    def _find_top_directory(self) -> PurePosixPath:
        """Return the innermost wrapper directory, or the root if there is none."""
        directory = ROOT
        while not self.list_notebooks_in(directory):
            children = [
                child
                for child in self._subdirectories[directory]
                if child.name.lower() not in RESOURCE_DIRECTORY_NAMES
                or child in self._submission_directories
            ]
            if len(children) != 1 or children[0] in self._site_directories:
                break
            copy_count = self._count_copies(self._notebook_names[children[0]])
            if self.list_notebooks_in(children[0]) and copy_count < 2:
                break  # It is the directory of the only student.
            directory = children[0]
        return directory

    def _count_copies(self, notebook_names: Iterable[PurePosixPath]) -> int:
        """Return the largest number of the notebooks `notebook_names` that check one exercise."""
        notebooks = [self._notebooks[name] for name in notebook_names]
        counts = Counter(name for notebook in notebooks for name in notebook.checked_names or [""])
        return max(counts.values(), default=0)

    def _has_many_students(self, directory: PurePosixPath) -> bool:
        """Return whether `directory` is a group's, by its name or by its copies of a lesson."""
        if directory.name.lower() in GROUP_DIRECTORY_NAMES:
            return True
        # Two copies are a draft and a final version only where each student has a directory.
        if self.may_have_two_authors(directory) and self.list_notebooks_in(directory.parent):
            return True
        copy_count = self._count_copies(self._notebook_names[directory])
        if names := self.list_notebooks_in(directory):
            student_names = {self._notebooks[name].student_name.casefold() for name in names} - {""}
            return copy_count >= MIN_SHARED_COPY_COUNT or min(copy_count, len(student_names)) > 1
        return copy_count > 1 and len(self._subdirectories[directory]) > 1

    def _assign_files(self, files: Mapping[PurePosixPath, Path]) -> None:
        """Fill `local_files` and `directories_without_notebooks`."""
        names_by_entry = defaultdict(list)
        for name in files:
            # The outermost file or directory that holds no submission.
            entry = next(
                entry
                for entry in (name, *name.parents)
                if entry.parent in self._submission_directories
            )
            names_by_entry[entry].append(name)

        for entry, names in names_by_entry.items():
            if entry.parent in self.shared_directories:
                if is_result_name(entry.name):
                    continue
                if self._is_student_archive(entry):
                    self.directories_without_notebooks[entry] = names
                    continue
                if entry not in files and not _is_resource_directory(entry, names):
                    self.directories_without_notebooks[entry] = names
                    if not self._may_be_shared(entry, names):
                        continue
            for name in names:
                relative_path = name.relative_to(entry.parent).as_posix()
                self.local_files[entry.parent][relative_path] = files[name]

    def _is_student_archive(self, name: PurePosixPath) -> bool:
        """Return whether `name` is a zip archive beside others that students submitted."""
        if name.suffix.lower() != ".zip" or name.stem.lower() in RESOURCE_DIRECTORY_NAMES:
            return False
        siblings = self._subdirectories[name.parent] & self._submission_directories
        return any(sibling.suffix.lower() == ".zip" for sibling in siblings)

    def _may_be_shared(self, directory: PurePosixPath, names: list[PurePosixPath]) -> bool:
        """Return whether `directory` has only data, or no student beside it has a directory."""
        siblings = self._subdirectories[directory.parent]
        has_only_data = all(name.suffix.lower() in DATA_SUFFIXES for name in names)
        return has_only_data or siblings.isdisjoint(self._submission_directories)


def _is_resource_directory(directory: PurePosixPath, names: list[PurePosixPath]) -> bool:
    """Return whether `directory`, which holds `names`, is a package or has a conventional name."""
    return directory.name.lower() in RESOURCE_DIRECTORY_NAMES or directory / "__init__.py" in names
