"""The lessons that are installed with poolbook, as they were released.

In an editable install the packaged notebooks are also the teacher's working copies, so marking
never reads them. A lesson's exercises come from the registry, `lessons.exercises.LESSONS`, and its
fingerprints from `EDITION_DIRECTORY`. That has one file for each release that students may hold
copies of, and "current.json", which ``scripts/refresh_notebooks.py`` writes.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import InvalidInputError
from ..launch import get_notebook_directory
from ..lessons.exercises import LESSONS
from .fingerprints import Fingerprints
from .notebook import Notebook

# The file name of each packaged notebook without its suffix. The first has no exercise.
PACKAGED_NOTEBOOK_NAMES = ("00_play", *LESSONS)
# The directory of JSON files that map each lesson's name to its fingerprints in one edition.
EDITION_DIRECTORY = Path(__file__).with_name("editions")


class PackagedLesson(NamedTuple):
    """A lesson of the registry.

    Attributes
    ----------
    name : str
        The notebook's file name without its suffix.
    exercise_names : tuple of str
        The exercises, in order.
    editions : tuple of Fingerprints
        The fingerprints of each edition that has this lesson.
    """

    name: str
    exercise_names: tuple[str, ...]
    editions: tuple[Fingerprints, ...]

    @property
    def statement_digests(self) -> frozenset[str]:
        """The digest of every statement in any edition."""
        return frozenset().union(*(edition.statement_digests for edition in self.editions))


@cache
def read_packaged_lessons() -> tuple[PackagedLesson, ...]:
    """Return the lessons of the registry, in order."""
    editions = [json.loads(path.read_bytes()) for path in sorted(EDITION_DIRECTORY.glob("*.json"))]
    return tuple(
        PackagedLesson(
            name,
            exercise_names,
            tuple(Fingerprints.from_dict(edition[name]) for edition in editions if name in edition),
        )
        for name, exercise_names in LESSONS.items()
    )


def find_original_lesson(notebook: Notebook) -> PackagedLesson | None:
    """Return the packaged lesson of which `notebook` is a copy, possibly edited, or None."""
    fingerprints = Fingerprints.from_cells(notebook.cells)
    for lesson in read_packaged_lessons():
        if any(edition.is_copied_by(fingerprints) for edition in lesson.editions):
            return lesson
    return None


def get_packaged_path(name: str) -> Path:
    """Return the path of the notebook `name`, one of `PACKAGED_NOTEBOOK_NAMES`."""
    return get_notebook_directory() / f"{name}.ipynb"


def find_notebook(name: Path) -> Path:
    """Resolve a path, or the name of a packaged notebook. The ".ipynb" suffix is optional.

    Raises
    ------
    InvalidInputError
        If `name` matches no file.
    """
    for base_path in name, get_notebook_directory() / name:
        for path in base_path, Path(f"{base_path}.ipynb"):
            if path.is_file():
                return path
    raise InvalidInputError(
        f"there is no notebook named {name}; "
        f"the packaged notebooks are {', '.join(PACKAGED_NOTEBOOK_NAMES)}"
    )
