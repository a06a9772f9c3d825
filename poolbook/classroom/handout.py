"""The ``poolbook handout`` command, which writes the student versions of lessons."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InvalidInputError
from ..storage.atomic_file import write_file
from .data_files import find_named_files
from .packaged_lessons import PACKAGED_NOTEBOOK_NAMES, find_notebook, get_packaged_path
from .student_version import StudentVersion, build_student_version
from .submissions import format_name_list


def write_handouts(folder: Path, notebooks: Sequence[Path] = ()) -> None:
    """Write student versions and their support files. An existing file is never overwritten.

    Parameters
    ----------
    folder : Path
        The output directory. It is created if necessary.
    notebooks : sequence of Path, optional
        Paths of lessons, or names of packaged ones. The default is the lessons of the registry
        and 00_play, whatever other notebooks their directory holds.

    Raises
    ------
    InvalidInputError
        If a notebook is missing or invalid, or its answers cannot be removed.
    OSError
        If a file cannot be read or written.
    """
    if notebooks:
        lesson_paths = [find_notebook(name) for name in notebooks]
    else:
        lesson_paths = [find_notebook(get_packaged_path(name)) for name in PACKAGED_NOTEBOOK_NAMES]
    # Build and encode every version first, so that nothing is written if one lesson is invalid.
    versions = [build_student_version(path) for path in lesson_paths]
    if leak_messages := [message for version in versions for message in version.leak_messages]:
        raise InvalidInputError("\n".join(leak_messages))
    encoded_notebooks = [_encode_notebook(version) for version in versions]
    for version, encoded_notebook in zip(versions, encoded_notebooks, strict=True):
        if _write_if_absent(folder / version.notebook.path.name, encoded_notebook):
            for message in version.change_messages:
                print(f"  {message}")
            for relative_path, contents in version.support_files.items():
                _write_if_absent(folder / relative_path, contents)
            _report_missing_files(version, folder)


def _report_missing_files(version: StudentVersion, output_directory: Path) -> None:
    """Print the files next to the lesson that `version` names, and `output_directory` lacks."""
    sources = [contents.decode(errors="replace") for contents in version.support_files.values()]
    lesson_path = version.lesson.path
    names = find_named_files("\n".join([version.notebook.code, *sources]), lesson_path.parent)
    if missing_names := [name for name in names if not (output_directory / name).exists()]:
        print(
            f"Not copied: {format_name_list(missing_names)}, which the code of {lesson_path.name} "
            f"names. Copy what students need to {output_directory}."
        )


def _encode_notebook(version: StudentVersion) -> bytes:
    try:
        return version.json_text.encode()
    except UnicodeEncodeError as error:  # A JSON escape can represent an unpaired surrogate.
        raise InvalidInputError(
            f"{version.notebook.path} contains the invalid Unicode character "
            f"{error.object[error.start]!a}"
        ) from None


def _write_if_absent(path: Path, contents: bytes) -> bool:
    """Write `path` unless it exists. Return whether the file now has these `contents`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        write_file(path, contents)
        print(f"Wrote {path}")
        return True
    if path.is_file() and path.read_bytes() == contents:
        print(f"Kept {path}, which was already there.")
        return True
    print(f"Kept {path}, which differs and may hold answers. Hand out to a new directory.")
    return False
