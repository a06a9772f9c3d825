"""Recognizing copies of a lesson by their content, since students rename files and change titles.

A notebook's fingerprints are its cell IDs, cell texts, statements and global names. The similarity
of a submission is the number of fingerprints that it has in common with the lesson's student
version. Unrelated notebooks have a few in common, such as ``import numpy as np``, so the
similarity is 0 unless at least one of these holds:

- the submission contains one of the lesson's `check` statements;
- it contains over a third of the lesson's cells;
- it defines over half of the lesson's exercises.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Self

from .digests import compute_text_digest
from .notebook import Cell
from .statements import collect_bound_names


class Fingerprints(NamedTuple):
    """What marking needs to know about the content of a notebook.

    Attributes
    ----------
    cells : tuple of (str, str)
        The ID and the text digest of each cell. Either is "" if the cell has none.
    statement_digests : frozenset of str
        The `Statement.digest` of every statement.
    check_digests : frozenset of str
        The digests of the statements that call `check`.
    global_names : frozenset of str
        The names that the statements bind.
    """

    cells: tuple[tuple[str, str], ...]
    statement_digests: frozenset[str]
    check_digests: frozenset[str]
    global_names: frozenset[str]

    @classmethod
    def from_cells(cls, cells: Sequence[Cell]) -> Self:
        """Compute the fingerprints of a notebook's `cells`."""
        statements = [statement for cell in cells for statement in cell.statements]
        checks = [statement for statement in statements if statement.checked_names]
        return cls(
            cells=tuple((cell.id, _compute_cell_digest(cell)) for cell in cells),
            statement_digests=frozenset(statement.digest for statement in statements),
            check_digests=frozenset(statement.digest for statement in checks),
            global_names=frozenset(collect_bound_names(statements)),
        )

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Convert the result of `to_dict`."""
        return cls(
            cells=tuple(zip(data["cell_ids"], data["cell_digests"], strict=True)),
            statement_digests=frozenset(data["statement_digests"]),
            check_digests=frozenset(data["check_digests"]),
            global_names=frozenset(data["global_names"]),
        )

    def to_dict(self) -> dict[str, list[str]]:
        """Return the fingerprints in a deterministic form that JSON can represent."""
        return {
            "cell_ids": [cell_id for cell_id, _ in self.cells],
            "cell_digests": [digest for _, digest in self.cells],
            "statement_digests": sorted(self.statement_digests),
            "check_digests": sorted(self.check_digests),
            "global_names": sorted(self.global_names),
        }

    @property
    def cell_keys(self) -> set[str]:
        """The IDs and text digests of all cells."""
        return {key for cell in self.cells for key in cell if key}

    def is_copied_by(self, other: Fingerprints) -> bool:
        """Return whether `other` contains over a third of these cells, by ID or by text."""
        other_keys = other.cell_keys
        copied_cell_count = sum(not other_keys.isdisjoint(cell) for cell in self.cells)
        return copied_cell_count > len(self.cells) / 3

    def compute_similarity(self, submission: Fingerprints, exercise_names: Collection[str]) -> int:
        """Count the fingerprints in common with `submission`, or return 0 if it is unrelated."""
        defined_exercise_count = len(submission.global_names.intersection(exercise_names))
        is_related = (
            not self.check_digests.isdisjoint(submission.check_digests)
            or self.is_copied_by(submission)
            or defined_exercise_count > len(exercise_names) / 2
        )
        if not is_related:
            return 0
        return (
            len(self.cell_keys & submission.cell_keys)
            + len(self.statement_digests & submission.statement_digests)
            + len(self.global_names & submission.global_names)
        )


def _compute_cell_digest(cell: Cell) -> str:
    """Return the digest of the cell's text without headings, which students often change."""
    words = re.sub(r"^#.*", "", cell.source, flags=re.MULTILINE).split()
    return compute_text_digest(" ".join(words)) if words else ""
