"""Tabular output for a notebook."""

from collections.abc import Iterable, Sequence

from ..errors import InvalidInputError


class Grid:
    """Rows and columns that a notebook displays as a table.

    The output is Markdown, so a code host such as GitHub also renders it.

    Parameters
    ----------
    headings : sequence of str
        The heading of each column.
    rows : iterable of sequence
        The rows, each with one cell per heading. A cell is converted with `str`, and may contain
        Markdown.

    Attributes
    ----------
    headings : list of str
        The heading of each column.
    rows : list of list of str
        The text of each cell.

    Raises
    ------
    InvalidInputError
        If the length of a row differs from that of `headings`.

    Examples
    --------
    >>> from poolbook.lessons import Grid
    >>> grid = Grid(["Power", "Frames"], [(power, pb.roll(power).frames) for power in (30, 65)])
    >>> grid.rows[1]
    ['65', '342']
    """

    def __init__(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.headings = list(headings)
        self.rows = [[str(cell) for cell in row] for row in rows]
        for index, row in enumerate(self.rows):
            if len(row) != len(self.headings):
                raise InvalidInputError(
                    f"each row needs {len(self.headings)} cells, one per heading, "
                    f"but rows[{index}] has {len(row)}: {row}"
                )

    def _repr_markdown_(self) -> str:
        alignment_row = [":--"] * len(self.headings)
        return "\n".join(map(_format_markdown_row, [self.headings, alignment_row, *self.rows]))

    def __repr__(self) -> str:
        return f"<Grid of {len(self.rows)} rows: {', '.join(self.headings)}>"


def _format_markdown_row(cells: Iterable[str]) -> str:
    escaped_cells = [cell.replace("|", r"\|") for cell in cells]
    return f"| {' | '.join(escaped_cells)} |"
