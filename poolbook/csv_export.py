"""CSV output that spreadsheet programs read without altering or evaluating its text."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from .storage import atomic_file

# A spreadsheet evaluates text that starts with one of these as a formula.
FORMULA_PREFIXES = ("=", "+", "-", "@")
# In characters. Excel's limit is 32,767 UTF-16 code units, and a character may take two.
MAX_CELL_LENGTH = 16_000


def _sanitize_cell(cell: object) -> object:
    """Truncate a string to `MAX_CELL_LENGTH`, and escape a formula with a leading apostrophe."""
    if not isinstance(cell, str):
        return cell
    text = cell if len(cell) <= MAX_CELL_LENGTH else f"{cell[:MAX_CELL_LENGTH]}…"
    return f"'{text}" if text.lstrip().startswith(FORMULA_PREFIXES) else text


def _format_csv(rows: Iterable[Iterable[object]], line_terminator: str) -> str:
    buffer = io.StringIO(newline="")
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC, lineterminator=line_terminator)
    writer.writerows(map(_sanitize_cell, row) for row in rows)
    return buffer.getvalue()


def write_csv(
    path: str | os.PathLike[str] | TextIO, rows: Iterable[Iterable[object]]
) -> Path | None:
    """Write `rows` to `path` as UTF-8 CSV, with long strings truncated and formulas escaped.

    Every string is quoted, so that it stays in one cell in locales that separate by semicolons.
    The result is that of `write_file`: the backup of a match or notebook that `path` contained.
    If `path` is an open text file, it keeps its own encoding and is left open.
    """
    if hasattr(path, "write"):
        path.write(_format_csv(rows, "\n"))  # a text file translates newlines
        return None
    # Without the byte order mark, Excel decodes non-ASCII characters incorrectly.
    data = _format_csv(rows, "\r\n").encode("utf-8-sig", errors="replace")
    return atomic_file.write_file(path, data)
