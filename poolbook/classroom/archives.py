"""Listing the files of a directory or a zip archive, including those in nested zip archives.

A file in a nested archive is named as if the archive were a directory: ``ann.zip/lab.ipynb``.
Members are extracted to numbered files, so their names need not be valid or distinct on this file
system, and the source directory is never modified.
"""

import shutil
import unicodedata
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from ..errors import DISK_FULL_ERRNOS, InvalidInputError
from .disk_space import make_disk_full_error
from .file_types import (
    is_archive,
    is_notebook,
    is_system_name,
    is_virtual_environment,
    iterate_files,
)

# The number of files in all archives together, at most.
MAX_ARCHIVE_FILE_COUNT = 20_000
# The uncompressed size of all archives together, at most, in gigabytes.
MAX_EXTRACTED_SIZE_GB = 2
# The number of archives that may enclose a file, at most.
MAX_ARCHIVE_DEPTH = 4
# The bit of `ZipInfo.flag_bits` that declares a name to be UTF-8.
UTF8_NAME_FLAG = 0x800


class FileListing(NamedTuple):
    """The submitted files, by relative name in Unicode normal form C.

    Attributes
    ----------
    files : dict of PurePosixPath to Path
        The location of each file's contents. An archive that contains a notebook is replaced by
        its members. Any other archive is listed as one file, since a notebook may open it.
    archive_errors : dict of PurePosixPath to str
        For each nested archive that cannot be extracted, the cause.
    """

    files: dict[PurePosixPath, Path]
    archive_errors: dict[PurePosixPath, str]


class _InvalidArchiveError(Exception):
    """An archive is corrupt or encrypted, or has a path outside its root directory."""


def list_submitted_files(source_path: Path, output_directory: Path) -> FileListing:
    """List the files in `source_path`, and extract every archive to `output_directory`.

    Raises
    ------
    InvalidInputError
        If `source_path` is an invalid archive, or the archives exceed a limit.
    OSError
        If the file system of `output_directory` is full.
    """
    extractor = _Extractor(source_path, output_directory)
    if source_path.is_dir():
        directory = source_path.resolve()
        files: dict[PurePosixPath, Path] = {}
        for path in iterate_files(directory):
            _add_file(files, path.relative_to(directory).as_posix(), path)
        return _expand_nested_archives(files, extractor, depth=1)
    try:
        extractor.count_members(source_path)
        files = extractor.extract_archive(source_path)
    except _InvalidArchiveError as error:
        raise InvalidInputError(
            f"{source_path} is not a directory, and cannot be extracted as a zip archive: "
            f"{error}. Pass the directory or the archive that contains the submissions"
        ) from None
    return _expand_nested_archives(files, extractor, depth=2)


def list_subdirectories(
    source_path: Path, parent_names: Collection[PurePosixPath]
) -> set[PurePosixPath]:
    """Return the subdirectories of `parent_names` in `source_path`, even those with no files.

    System directories and virtual environments are omitted, and nested archives are not searched.
    """
    names: set[PurePosixPath] = set()
    if source_path.is_dir():
        for parent_name in parent_names:
            for path in (source_path / parent_name).glob("*/"):
                if not is_virtual_environment(path):
                    names.add(parent_name / path.name)
    else:
        with zipfile.ZipFile(source_path) as archive:
            for member in archive.infolist():
                with suppress(_InvalidArchiveError):  # Some programs write an entry for "/".
                    name = PurePosixPath(_decode_member_name(member).as_posix())
                    names.update([name, *name.parents] if member.is_dir() else name.parents)
    names = {PurePosixPath(unicodedata.normalize("NFC", str(name))) for name in names if name.name}
    return {name for name in names if name.parent in parent_names and not is_system_name(name.name)}


def _expand_nested_archives(
    files: dict[PurePosixPath, Path], extractor: _Extractor, depth: int
) -> FileListing:
    """Replace each archive in `files` that contains a notebook by its members, recursively."""
    archive_names = [name for name, path in files.items() if is_archive(path)]
    if not archive_names:
        return FileListing(files, archive_errors={})
    if depth > MAX_ARCHIVE_DEPTH:
        raise InvalidInputError(
            f"archive {archive_names[0]} is nested {depth} deep; the limit is {MAX_ARCHIVE_DEPTH}"
        )

    errors = {}
    # Count every archive at this depth before extracting any, so that a refusal is quick.
    for name in archive_names:
        try:
            extractor.count_members(files[name])
        except _InvalidArchiveError as error:
            errors[name] = str(error)
    members: dict[PurePosixPath, Path] = {}
    for name in archive_names:
        try:
            if name not in errors:
                extracted_files = extractor.extract_archive(files[name])
                members |= {name / member: path for member, path in extracted_files.items()}
        except _InvalidArchiveError as error:
            errors[name] = str(error)

    nested = _expand_nested_archives(members, extractor, depth + 1)
    notebook_names = [name for name, path in nested.files.items() if is_notebook(path)]
    enclosing_names = {
        parent for name in [*notebook_names, *nested.archive_errors] for parent in name.parents
    }
    expanded_names = enclosing_names.intersection(archive_names)
    listed_files = {name: path for name, path in files.items() if name not in expanded_names}
    for name, path in nested.files.items():
        if not expanded_names.isdisjoint(name.parents):
            listed_files[name] = path
    return FileListing(listed_files, errors | nested.archive_errors)


class _Extractor:
    """Extracts archives to one directory, and enforces the limits on their total."""

    def __init__(self, source_path: Path, output_directory: Path) -> None:
        self._source_path = source_path
        self._output_directory = output_directory
        self._file_numbers = count()
        self._file_count = 0
        self._extracted_size = 0

    def count_members(self, archive_path: Path) -> None:
        """Add an archive's members to the totals. Raise InvalidInputError past a limit."""
        with self._open_archive(archive_path) as archive:
            members = _list_file_members(archive)
        self._file_count += len(members)
        self._extracted_size += sum(member.file_size for member in members)
        if self._file_count > MAX_ARCHIVE_FILE_COUNT:
            raise InvalidInputError(
                f"{self._source_path} has {self._file_count:,} files; "
                f"the limit is {MAX_ARCHIVE_FILE_COUNT:,} for all its zip archives together"
            )
        if self._extracted_size > MAX_EXTRACTED_SIZE_GB * 1e9:
            raise InvalidInputError(
                f"{self._source_path} extracts to {self._extracted_size:,} bytes; "
                f"the limit is {MAX_EXTRACTED_SIZE_GB:g} GB for all its zip archives together"
            )

    def extract_archive(self, archive_path: Path) -> dict[PurePosixPath, Path]:
        """Extract the members that are not system files, and return their paths by name."""
        files: dict[PurePosixPath, Path] = {}
        with self._open_archive(archive_path) as archive:
            for member in _list_file_members(archive):
                name = _decode_member_name(member)
                if any(map(is_system_name, name.parts)):
                    continue
                # `is_archive` and `is_notebook` read the suffix, and any other may be invalid here.
                suffix = name.suffix if name.suffix.lower() in (".ipynb", ".zip") else ""
                path = self._output_directory / f"{next(self._file_numbers)}{suffix}"
                with archive.open(member) as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
                _add_file(files, name.as_posix(), path)
        return files

    @contextmanager
    def _open_archive(self, archive_path: Path) -> Iterator[zipfile.ZipFile]:
        """Open an archive, and convert errors other than a full disk to `_InvalidArchiveError`."""
        try:
            with zipfile.ZipFile(archive_path) as archive:
                yield archive
        except Exception as error:
            # The exception type depends on the kind of corruption and on the compression method.
            if isinstance(error, OSError) and error.errno in DISK_FULL_ERRNOS:
                raise make_disk_full_error() from None
            raise _InvalidArchiveError(str(error)) from None


def _list_file_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]


def _decode_member_name(member: zipfile.ZipInfo) -> PureWindowsPath:
    """Return a member's name. `PureWindowsPath` splits at both kinds of slash."""
    text = member.filename
    if not member.flag_bits & UTF8_NAME_FLAG:
        # Without the flag, `zipfile` decodes code page 437, but macOS writes UTF-8.
        with suppress(UnicodeError):
            text = text.encode("cp437").decode("utf-8")
    name = PureWindowsPath(text)
    if name.anchor or ".." in name.parts or not name.parts:
        raise _InvalidArchiveError(f"it has a path outside its root directory: {text}")
    return name


def _add_file(files: dict[PurePosixPath, Path], text: str, path: Path) -> None:
    """Add `path` under an unused name. macOS decomposes accents, and archives repeat names."""
    name = PurePosixPath(unicodedata.normalize("NFC", text))
    original_stem = name.stem
    for copy_number in count(1):
        if name not in files:
            break
        label = "again" if copy_number == 1 else f"again {copy_number}"
        name = name.with_stem(f"{original_stem} ({label})")
    files[name] = path
