"""HTML fragments for notebook output."""

from collections.abc import Iterable
from html import escape


def render_html_table(rows: Iterable[Iterable[str]], caption: str = "") -> str:
    """Return a `<table>` with the first row as its header. Only the cells are escaped."""
    body = "".join(_render_row(row, "th" if index == 0 else "td") for index, row in enumerate(rows))
    return f"<table><caption>{caption}</caption>{body}</table>"


def _render_row(cells: Iterable[str], cell_tag: str) -> str:
    content = "".join(f"<{cell_tag}>{escape(cell)}</{cell_tag}>" for cell in cells)
    return f"<tr>{content}</tr>"
