"""Reading notebook files, including truncated ones.

A submission may be truncated by a failed upload, so `read_notebook` does not parse the file as one
JSON document. It finds the start of the "cells" array and decodes one element at a time. At the
first error it returns the cells decoded so far, with a message in `Notebook.read_error`.
"""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from .file_types import MAX_NOTEBOOK_SIZE_MB
from .statements import Statement, collect_bound_names, parse_cell

# The exceptions caused by text that is not UTF-8 or JSON, or by JSON of the wrong structure.
NOTEBOOK_DECODE_ERRORS = ValueError, LookupError, TypeError, AttributeError, RecursionError
# The text that opens a notebook's array of cells, and not a list of that name in its metadata.
CELL_ARRAY_PATTERN = re.compile(r'"cells"\s*:\s*\[(?=\s*(\{|<{7}|\Z))')
# The text between two elements of that array.
CELL_SEPARATOR_PATTERN = re.compile(r"[\s,]*")
# The key under which notebook format 3 stores its cells.
FORMAT_3_PATTERN = re.compile(r'"worksheets"\s*:\s*\[')
# The line that opens a merge conflict. Git writes it in the JSON, and nbdime in a cell's source.
MERGE_MARKER_PATTERN = re.compile(r"^<{7} ", re.MULTILINE)
# A line that imports modules. It captures the module after `from`, or else all after `import`.
IMPORT_PATTERN = re.compile(r"^\s*(?:lazy )?(?:from (\S+)|import (.+))", re.MULTILINE)
# The global name to which a student assigns their name, and the number of characters that is kept.
STUDENT_NAME_VARIABLE = "STUDENT_NAME"
MAX_STUDENT_NAME_LENGTH = 80


class Cell(NamedTuple):
    """A notebook cell, without its outputs.

    Attributes
    ----------
    cell_type : str
        "code", "markdown" or "raw".
    source : str
        The text of the cell.
    id : str
        The nbformat cell ID, or "" if the cell has none.
    tags : frozenset of str
        The tags in the cell's metadata.
    """

    cell_type: str
    source: str
    id: str
    tags: frozenset[str]

    @classmethod
    def from_dict(cls, cell_dict: Any) -> Self:
        """Convert an nbformat cell. Raise one of `NOTEBOOK_DECODE_ERRORS` if it is malformed."""
        return cls(
            cell_type=cell_dict["cell_type"],
            source="".join(cell_dict["source"]),
            id=str(cell_dict.get("id", "")),
            tags=frozenset(cell_dict.get("metadata", {}).get("tags", ())),
        )

    @property
    def is_code(self) -> bool:
        """Whether it is a code cell."""
        return self.cell_type == "code"

    @property
    def statements(self) -> tuple[Statement, ...]:
        """The top-level statements. Only a code cell has any."""
        return parse_cell(self.source) if self.is_code else ()


@dataclass(frozen=True)
class Notebook:
    """The readable cells of a notebook file.

    Attributes
    ----------
    path : Path
        The file that was read.
    cells : tuple of Cell
        The cells that could be decoded, in order.
    read_error : str
        A note for the teacher on why cells are missing or invalid, or "".
    """

    path: Path
    cells: tuple[Cell, ...] = ()
    read_error: str = ""

    @cached_property
    def statements(self) -> list[Statement]:
        """The statements of all code cells, in order."""
        return [statement for cell in self.cells for statement in cell.statements]

    @cached_property
    def checked_names(self) -> tuple[str, ...]:
        """The distinct names passed to `check`, in order. In a lesson, these are the exercises."""
        names = (name for statement in self.statements for name in statement.checked_names)
        return tuple(dict.fromkeys(names))

    @cached_property
    def bound_names(self) -> set[str]:
        """The global names that any statement binds."""
        return collect_bound_names(self.statements)

    @cached_property
    def module_names(self) -> set[str]:
        """The global names that a top-level ``import module`` statement binds."""
        return collect_bound_names(
            statement for statement in self.statements if statement.source.startswith("import ")
        )

    @cached_property
    def imported_names(self) -> set[str]:
        """The identifiers in the module paths and aliases of all import statements."""
        sources = "\n".join(statement.source for statement in self.statements)
        module_lists = map("".join, IMPORT_PATTERN.findall(sources))
        return set(re.findall(r"\w+", " ".join(module_lists)))

    @cached_property
    def student_name(self) -> str:
        """The last non-blank string literal assigned to `STUDENT_NAME`, on one line, or ""."""
        for statement in reversed(self.statements):
            if STUDENT_NAME_VARIABLE in statement.bound_names and not statement.parse_error:
                match ast.parse(statement.source).body:
                    case [ast.Assign(value=ast.Constant(str(text)))] if text.strip():
                        return " ".join(text.split())[:MAX_STUDENT_NAME_LENGTH]
        return ""

    @cached_property
    def code(self) -> str:
        """The concatenated source of the code cells."""
        return "\n".join(cell.source for cell in self.cells if cell.is_code)

    def shares_exercise(self, other: Notebook) -> bool:
        """Return whether both notebooks check one name, as two copies of a lesson do."""
        return not set(self.checked_names).isdisjoint(other.checked_names)


def read_notebook(path: Path) -> Notebook:
    """Read as many cells as possible. A failure sets `Notebook.read_error` and is not raised."""
    try:
        if path.stat().st_size > MAX_NOTEBOOK_SIZE_MB * 1e6:
            return Notebook(path, read_error=f"The file is over {MAX_NOTEBOOK_SIZE_MB} MB.")
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        return Notebook(path, read_error=f"The file cannot be read: {error.strerror}.")

    if FORMAT_3_PATTERN.search(text):
        read_error = (
            "The file is in notebook format 3, and format 4 is required. "
            "Open it in JupyterLab and save it to convert it."
        )
        return Notebook(path, read_error=read_error)

    cells = []
    try:
        for cell in _decode_cells(text):
            cells.append(cell)
    except NOTEBOOK_DECODE_ERRORS:
        return Notebook(path, tuple(cells), _describe_decode_error(text, len(cells)))
    for cell_number, cell in enumerate(cells, 1):
        if cell.is_code and MERGE_MARKER_PATTERN.search(cell.source):
            read_error = f"Cell {cell_number} has the markers of an unresolved merge conflict."
            return Notebook(path, tuple(cells), read_error)
    return Notebook(path, tuple(cells))


def _describe_decode_error(text: str, decoded_cell_count: int) -> str:
    if MERGE_MARKER_PATTERN.search(text):
        return (
            "The file has the markers of an unresolved merge conflict, "
            f"so only its first {decoded_cell_count} cell(s) were read."
        )
    if decoded_cell_count:
        return f"The file is cut short or damaged after cell {decoded_cell_count}."
    return "The file is empty, or is not a notebook."


def _decode_cells(text: str) -> Iterator[Cell]:
    """Yield the cells of a notebook's JSON `text`, until the array ends or decoding raises."""
    array_start = CELL_ARRAY_PATTERN.search(text)
    if array_start is None:
        raise json.JSONDecodeError('expected a "cells" array', text, 0)
    decoder = json.JSONDecoder()
    offset = array_start.end()
    while separator := CELL_SEPARATOR_PATTERN.match(text, offset):
        if text.startswith("]", separator.end()):
            return
        cell_dict, offset = decoder.raw_decode(text, separator.end())
        yield Cell.from_dict(cell_dict)
