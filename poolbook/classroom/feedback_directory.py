"""Naming and writing the feedback pages, so that the directory matches the latest marks.csv.

An earlier page that differs, or that no longer has a row, is moved to a numbered directory such as
feedback-2, as an earlier marks.csv is kept as marks-2.csv. Other files are left where they are.
"""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from ..errors import InvalidInputError
from ..storage import atomic_file
from .feedback_page import GENERATOR_TAG
from .mark_report import MarkedSubmission

# The UTF-8 bytes of a student's or lesson's name in a page's name, at most. A file name may have
# 255 bytes, and a whole path on Windows 260 characters.
MAX_NAME_PART_SIZE = 60


def prepare_feedback_directory(output_directory: Path) -> Path:
    """Return the directory for the pages, and test that it is writable before any slow work.

    Raises
    ------
    InvalidInputError
        If a file has the directory's name.
    OSError
        If the directory exists and is read-only.
    """
    directory = output_directory / "feedback"
    if directory.is_dir():
        atomic_file.validate_writable(directory / "page.html")
    elif os.path.lexists(directory):
        raise InvalidInputError(
            f"{directory} is not a directory; rename it, because the feedback pages go there"
        )
    return directory


def make_page_names(results: Sequence[MarkedSubmission]) -> list[str]:
    """Return a file name for each result that is valid and distinct on every file system."""
    names: dict[str, str] = {}
    for result in results:
        # The second part also prevents a name that Windows reserves, such as "CON".
        parts = result.submission.student_name, result.lesson_name or "no mark"
        stem = " - ".join(map(_sanitize_name_part, parts))
        if result.submission.is_superseded:
            stem += " (superseded)"
        name = f"{stem}.html"
        for number in count(2):
            if name.casefold() not in names:
                break
            name = f"{stem} ({number}).html"
        names[name.casefold()] = name
    return list(names.values())


def _sanitize_name_part(text: str) -> str:
    """Keep letters, accents, digits and harmless punctuation, within `MAX_NAME_PART_SIZE`."""
    characters = [
        character if unicodedata.category(character)[0] in "LMN" or character in "_'()-" else " "
        for character in unicodedata.normalize("NFC", text)
    ]
    words = " ".join("".join(characters).split()).lstrip("-' ")
    return words.encode()[:MAX_NAME_PART_SIZE].decode(errors="ignore").strip() or "unnamed"


def write_feedback_pages(directory: Path, pages: Mapping[str, str]) -> None:
    """Make `pages`, which maps file names to HTML, the only feedback pages in `directory`."""
    contents = {name: page.encode(errors="replace") for name, page in pages.items()}
    directory.mkdir(exist_ok=True)
    if outdated_paths := _find_outdated_pages(directory, contents):
        backup_directory = _make_backup_directory(directory)
        for path in outdated_paths:
            path.rename(backup_directory / path.name)
        print(f"{len(outdated_paths)} earlier page(s) are kept in {backup_directory.name}")
    for name, data in contents.items():
        atomic_file.write_file(directory / name, data)
    print(f"Wrote {len(pages)} page(s) in {directory}")


def _find_outdated_pages(directory: Path, contents: Mapping[str, bytes]) -> list[Path]:
    """Return the files that are not in `contents`, but are pages or have the name of one."""
    folded_names = {name.casefold() for name in contents}
    outdated_paths = []
    for path in directory.glob("*.html"):
        data = path.read_bytes()
        is_page = path.name.casefold() in folded_names or GENERATOR_TAG.encode() in data
        if is_page and data != contents.get(path.name):
            outdated_paths.append(path)
    return outdated_paths


def _make_backup_directory(directory: Path) -> Path:
    """Create and return the first unused directory of feedback-2, feedback-3, and so on."""
    candidates = (directory.with_name(f"{directory.name}-{number}") for number in count(2))
    backup_directory = next(path for path in candidates if not os.path.lexists(path))
    backup_directory.mkdir()
    return backup_directory
