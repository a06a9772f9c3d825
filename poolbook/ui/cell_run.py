"""Identification of the notebook cell that the kernel is running."""

from typing import NamedTuple

from IPython.core.getipython import get_ipython


class CellRun(NamedTuple):
    """One execution of a cell.

    Attributes
    ----------
    cell_id : str or None
        The cell's id in its notebook. It is None in a widget's callback, a console or a script.
    execution_count : int or None
        The shell's execution count, or None outside IPython.
    """

    cell_id: str | None
    execution_count: int | None

    def is_rerun_of(self, earlier: CellRun) -> bool:
        """Return whether this execution replaces the outputs of `earlier`."""
        return self.cell_id is not None and self.cell_id == earlier.cell_id and self != earlier


def get_current_cell_run() -> CellRun:
    """Return the execution that is in progress."""
    shell = get_ipython()
    if shell is None:
        return CellRun(None, None)
    request = getattr(shell, "parent_header", {})  # Only a kernel's shell has this attribute.
    return CellRun(request.get("metadata", {}).get("cellId"), shell.execution_count)
