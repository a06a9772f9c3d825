"""Normalizing a directory or a zip archive into submissions, each with its student and its files.

`archives` lists the files, `sites` undoes each site's renaming, and `class_layout` finds the
students' directories. This module then makes one `Submission` for each notebook, and one for each
student who sent no notebook.
"""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import InvalidInputError
from .archives import FileListing, list_subdirectories, list_submitted_files
from .class_layout import RESOURCE_DIRECTORY_NAMES, ClassLayout
from .file_types import is_notebook, is_result_name
from .notebook import Notebook, read_notebook
from .shared_files import describe_unknown_owners, find_conflicting_files, find_unclaimed_files
from .sites import SiteAttempt, SiteFile, find_replaced_notebooks, find_site_files, is_receipt
from .workspace import (
    MAX_WORKSPACE_FILE_COUNT,
    MAX_WORKSPACE_SIZE_MB,
    Workspace,
    WorkspaceFiles,
    limit_workspace,
)

# The number of file names that one message lists, at most.
MAX_LISTED_NAMES = 10


@dataclass(frozen=True)
class Submission:
    """A notebook with its files, or what a student sent instead of a notebook.

    Attributes
    ----------
    file_name : str
        The path relative to the directory or archive of submissions. It is unique.
    label : str
        The name of the student's directory, or else of the file.
    attempt : SiteAttempt or None
        The attempt that it belongs to, if a site named it.
    is_superseded : bool
        Whether the student made a later attempt, or uploaded a later copy of this lesson.
    notebook : Notebook or None
        The notebook, or None if the student sent none.
    file_notes : sequence of str
        Sentences on what was submitted. They name no file of another student.
    workspace : Workspace
        The class's shared files, overridden by the student's own.
    unowned_files : mapping of str to Path
        The files of `workspace` that were beside another student's notebook.
    conflicts : mapping of str to list of str
        The groups of those files that are different versions of one name.
    """

    file_name: str
    label: str
    attempt: SiteAttempt | None
    is_superseded: bool
    notebook: Notebook | None = None
    file_notes: Sequence[str] = ()
    workspace: Workspace = field(default_factory=lambda: Workspace({}, []))
    unowned_files: Mapping[str, Path] = field(default_factory=dict)
    conflicts: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def declared_name(self) -> str:
        """The name that the site gives, or else the notebook's `STUDENT_NAME`, or else ""."""
        if self.attempt:
            return self.attempt.student_name
        return self.notebook.student_name if self.notebook else ""

    @property
    def student_name(self) -> str:
        """The value of the Student column."""
        return self.declared_name or self.label

    def list_notes(self) -> list[str]:
        """Return the notes that are known without running the notebook. A student may read them."""
        notes = ["This attempt is superseded by a later one."] if self.is_superseded else []
        notes += self.file_notes
        if self.notebook and self.notebook.read_error:
            notes.append(self.notebook.read_error)
        return notes

    def describe_workspace(self, lesson_files: WorkspaceFiles, has_failure: bool) -> list[str]:
        """Return notes for the teacher alone, since they may name other students' files.

        Omitted files are reported only if `has_failure`, since otherwise none was needed.
        """
        if self.notebook is None:
            return []
        notes = describe_unknown_owners(
            self.notebook, self.unowned_files, self.conflicts, lesson_files
        )
        if self.workspace.omitted and has_failure:
            notes.append(
                f"These files were over the limit of {MAX_WORKSPACE_SIZE_MB} MB or "
                f"{MAX_WORKSPACE_FILE_COUNT:,} files, and were not copied: "
                f"{format_name_list(self.workspace.omitted)}."
            )
        return notes


class ClassSubmissions(NamedTuple):
    """The result of `load_submissions`.

    Attributes
    ----------
    submissions : list of Submission
        The submissions, sorted by file name without regard to case.
    private_paths : set of Path
        The source archive and the students' own files. A lesson that is stored beside them
        must not pass them on as its files.
    """

    submissions: list[Submission]
    private_paths: set[Path]


def format_name_list(names: Sequence[str]) -> str:
    """Join the first `MAX_LISTED_NAMES` of `names`, and append the number that are omitted."""
    text = ", ".join(names[:MAX_LISTED_NAMES])
    if len(names) > MAX_LISTED_NAMES:
        text += f" and {len(names) - MAX_LISTED_NAMES} more"
    return text


def validate_source_path(source_path: Path) -> None:
    """Raise InvalidInputError if the directory or archive `source_path` does not exist."""
    if not source_path.exists():
        raise InvalidInputError(
            f"{source_path} does not exist; expected a directory or a zip archive of submissions"
        )


def load_submissions(
    source_path: Path, temporary_directory: Path, lesson_paths: Sequence[Path] = ()
) -> ClassSubmissions:
    """Find the submissions, and the files that each runs among.

    Parameters
    ----------
    source_path : Path
        A directory, which is searched recursively, or a zip archive. It is not modified.
    temporary_directory : Path
        The directory below which archives are extracted. The caller deletes it.
    lesson_paths : sequence of Path, optional
        The teacher's lessons, which are not submissions.

    Raises
    ------
    InvalidInputError
        If `source_path` does not exist or has no notebooks, or is an invalid archive, or its
        archives exceed a limit.
    OSError
        If `temporary_directory` is full.
    """
    validate_source_path(source_path)
    output_directory = Path(tempfile.mkdtemp(dir=temporary_directory))
    listing = list_submitted_files(source_path, output_directory)
    files = _exclude_teacher_files(listing.files, {path.resolve() for path in lesson_paths})
    builder = _SubmissionBuilder(FileListing(files, listing.archive_errors))
    submissions = sorted(
        [
            *builder.build_submissions(),
            *builder.build_for_empty_directories(source_path, listing.files),
        ],
        key=lambda submission: submission.file_name.casefold(),
    )
    if not any(submission.notebook for submission in submissions):
        causes = [f"; {name}: {error}" for name, error in listing.archive_errors.items()]
        raise InvalidInputError(f"there are no notebooks in {source_path}{''.join(causes[:1])}")
    private_paths = {source_path.resolve(), *files.values()} - builder.list_shared_paths()
    return ClassSubmissions(submissions, private_paths)


def _exclude_teacher_files(
    files: dict[PurePosixPath, Path], lesson_paths: set[Path]
) -> dict[PurePosixPath, Path]:
    """Remove the feedback pages, the lessons, and any subdirectory whose notebooks are lessons."""
    excluded_names = {name for name, path in files.items() if path in lesson_paths}
    for directory in {name.parent for name in excluded_names}:
        paths = [path for name, path in files.items() if directory in name.parents]
        if not any(is_notebook(path) and path not in lesson_paths for path in paths):
            excluded_names.add(directory)
    for directory in {parent for name in files for parent in name.parents}:
        is_beside_results = len(directory.parts) == 1 or directory.parent / "marks.csv" in files
        if is_beside_results and is_result_name(directory.name):
            excluded_names.add(directory)
    return {
        name: path
        for name, path in files.items()
        if excluded_names.isdisjoint([name, *name.parents])
    }


class _DirectoryFiles(NamedTuple):
    """What all notebooks in or below one directory have in common."""

    workspace: Workspace
    notebook_names: list[PurePosixPath]
    conflicts: dict[str, list[str]]
    is_owner_unknown: bool


class _SubmissionBuilder:
    """Builds the submissions of a `FileListing`. Names are normalized unless called original."""

    def __init__(self, listing: FileListing) -> None:
        original_notebooks = {
            name: read_notebook(path)
            for name, path in listing.files.items()
            if name not in listing.archive_errors and is_notebook(path)
        }
        site_files = find_site_files(listing.files, original_notebooks)
        self._attempts = {file.attempt.directory: file.attempt for file in site_files.values()}
        self._last_sequence_numbers: dict[PurePosixPath, int] = {}
        for attempt in sorted(self._attempts.values(), key=lambda item: item.sequence_number):
            self._last_sequence_numbers[attempt.directory.parent] = attempt.sequence_number

        self._original_names = _normalize_names(listing.files, site_files)
        self._notebooks: dict[PurePosixPath, Notebook] = {}
        self._archive_notes: dict[PurePosixPath, str] = {}
        other_files = {}
        for name, original_name in self._original_names.items():
            if original_name in original_notebooks:
                self._notebooks[name] = original_notebooks[original_name]
            else:
                other_files[name] = listing.files[original_name]
            if error := listing.archive_errors.get(original_name):
                self._archive_notes[name] = f"{name.name} cannot be extracted: {error}."
        for original_name, file in sorted(
            site_files.items(), key=lambda item: item[1].upload_number
        ):
            # An import cannot name "helper-1.py", so the latest upload replaces "helper.py".
            is_alias_free = file.alias not in other_files or original_name.suffix == ".py"
            if file.alias and is_alias_free and original_name not in original_notebooks:
                other_files[file.alias] = listing.files[original_name]
        self._layout = ClassLayout(self._notebooks, other_files, self._attempts.values())
        self._replaced_names = find_replaced_notebooks(site_files, original_notebooks)
        self._directory_files: dict[PurePosixPath, _DirectoryFiles] = {}

    def build_submissions(self) -> Iterator[Submission]:
        """Yield a submission for each notebook, and for each student without one."""
        yield from map(self._build_notebook_submission, self._notebooks)
        yield from map(self._build_placeholder, self._list_groups_without_notebooks())

    def build_for_empty_directories(
        self, source_path: Path, file_names: Collection[PurePosixPath]
    ) -> Iterator[Submission]:
        """Yield a submission for each student's directory that contains none of `file_names`."""
        directories = list_subdirectories(source_path, self._layout.shared_directories)
        for directory in directories - {parent for name in file_names for parent in name.parents}:
            is_resource = directory.name.lower() in RESOURCE_DIRECTORY_NAMES
            if not (is_resource or is_result_name(directory.name)):
                yield Submission(
                    file_name=directory.as_posix(),
                    label=self._layout.get_label(directory / "file"),
                    attempt=None,
                    is_superseded=False,
                    file_notes=["No notebook was found: the directory is empty or was not read."],
                )

    def list_shared_paths(self) -> set[Path]:
        """Return the files that every notebook below some shared directory can use."""
        layout = self._layout
        return {
            path
            for directory in layout.shared_directories
            for path in layout.local_files[directory].values()
        }

    def _list_groups_without_notebooks(self) -> Iterator[list[PurePosixPath]]:
        """Yield the names of the files of each student or attempt that has no notebook."""
        yield from self._layout.directories_without_notebooks.values()

        names_by_attempt = defaultdict(list)
        for name in self._original_names:
            if attempt := self._find_attempt(name):
                names_by_attempt[attempt].append(name)
        for names in names_by_attempt.values():
            if self._notebooks.keys().isdisjoint(names):
                yield names

        for directory in self._layout.shared_directories:
            stems = {name.stem for name in self._layout.list_notebooks_in(directory)}
            local_names = self._layout.local_files[directory]
            unclaimed_names = find_unclaimed_files(local_names, stems, self._notebooks.values())
            names_by_stem = defaultdict(list)
            for name in map(directory.joinpath, unclaimed_names):
                names_by_stem[name.stem].append(name)
            yield from names_by_stem.values()

    def _find_attempt(self, name: PurePosixPath) -> SiteAttempt | None:
        return next(filter(None, map(self._attempts.get, (name, *name.parents))), None)

    def _is_superseded(self, attempt: SiteAttempt | None) -> bool:
        if attempt is None:
            return False
        return attempt.sequence_number < self._last_sequence_numbers[attempt.directory.parent]

    def _build_placeholder(self, names: list[PurePosixPath]) -> Submission:
        """Return the submission of a student who sent the files `names`, and no notebook."""
        names = [name for name in names if not is_receipt(name)] or names
        attempt = self._find_attempt(names[0])
        file_names = format_name_list([name.name for name in names])
        notes = [f"No notebook was submitted, only {file_names}."]
        notes += filter(None, map(self._archive_notes.get, names))
        return Submission(
            file_name=self._original_names[names[0]].as_posix(),
            label=self._layout.get_label(names[0]),
            attempt=attempt,
            is_superseded=self._is_superseded(attempt),
            file_notes=notes,
        )

    def _build_notebook_submission(self, name: PurePosixPath) -> Submission:
        """Return the notebook `name` with the files of each directory above it, outermost first."""
        attempt = self._find_attempt(name)
        own_directories = [
            directory
            for directory in name.parents
            if directory not in self._layout.shared_directories
        ]
        workspace = Workspace(files={}, omitted=[])
        unowned_files: dict[str, Path] = {}
        conflicts: dict[str, list[str]] = {}
        for directory in reversed(name.parents):
            directory_files = self._get_directory_files(directory)
            workspace.files.update(directory_files.workspace.files)
            workspace.omitted.extend(directory_files.workspace.omitted)
            if attempt and directory in own_directories:
                continue
            if any(other_name != name for other_name in directory_files.notebook_names):
                conflicts |= directory_files.conflicts
                if directory_files.is_owner_unknown:
                    unowned_files |= directory_files.workspace.files
        if len(own_directories) > 1:  # The notebook may open "../data.csv".
            parent_files = self._get_directory_files(own_directories[1]).workspace.files
            workspace.files.update({f"../{key}": path for key, path in parent_files.items()})

        original_name = self._original_names[name]
        return Submission(
            file_name=original_name.as_posix(),
            label=self._layout.get_label(name),
            attempt=attempt,
            is_superseded=self._is_superseded(attempt) or original_name in self._replaced_names,
            notebook=self._notebooks[name],
            file_notes=[
                note
                for archive_name, note in self._archive_notes.items()
                if archive_name.parent in own_directories
            ],
            workspace=workspace,
            unowned_files={
                key: path for key, path in unowned_files.items() if workspace.files[key] == path
            },
            conflicts=conflicts,
        )

    def _get_directory_files(self, directory: PurePosixPath) -> _DirectoryFiles:
        """Return the bounded files of `directory`. The cache keeps a flat class linear in time."""
        if directory not in self._directory_files:
            files = self._layout.local_files[directory]
            self._directory_files[directory] = _DirectoryFiles(
                limit_workspace(files),
                self._layout.list_notebooks_in(directory),
                find_conflicting_files(files),
                is_owner_unknown=directory in self._layout.shared_directories
                or self._layout.may_have_two_authors(directory),
            )
        return self._directory_files[directory]


def _normalize_names(
    files: Mapping[PurePosixPath, Path], site_files: Mapping[PurePosixPath, SiteFile]
) -> dict[PurePosixPath, PurePosixPath]:
    """Return the original name of each file, by its unique name in the normalized layout."""
    original_names: dict[PurePosixPath, PurePosixPath] = {}
    for original_name in sorted(files):
        name = site_files[original_name].name if original_name in site_files else original_name
        while name in original_names:
            name = name.with_stem(f"{name.stem} (again)")
        original_names[name] = original_name
    return original_names
