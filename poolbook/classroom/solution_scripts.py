"""The scripts to which a handout moves a lesson's solutions, and the lines that run them.

Students seldom submit these scripts, so marking supplies them. The name in a submission's ``%run``
line may not be the script's present name: the teacher may have renamed the lesson or an exercise,
and poolbook 0.2 named a script after its cell's number, which any inserted cell changes.
`match_scripts` therefore identifies a script by the ID of the cell that runs it. In a notebook
without cell IDs, numbered scripts are identified by their order.
"""

import re
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from .notebook import Cell

# Captures the file name in a line that `format_run_line` wrote.
RUN_LINE_PATTERN = re.compile(r"^%run -i (\w+\.py)[ \t\r]*$", re.MULTILINE)
# Captures the lesson's identifier and the cell number in a file name that poolbook 0.2 wrote.
NUMBERED_NAME_PATTERN = re.compile(r"(\w+)_(\d{1,9})\.py")


class SolutionScript(NamedTuple):
    """A script with the statements that a handout removes from view.

    Attributes
    ----------
    file_name : str
        The name of the file, next to the notebook.
    source : str
        Its Python source.
    cell_id : str
        The ID of the cell that runs it in the student version, or "".
    is_from_tagged_cell : bool
        Whether it replaces a cell tagged "solution" or "answer". poolbook 0.2 wrote only those.
    """

    file_name: str
    source: str
    cell_id: str
    is_from_tagged_cell: bool


def make_script_name(lesson_name: str, exercise_name: str, used_names: Collection[str]) -> str:
    """Return a file name such as "mine_double_solution.py", which no cell's position affects."""
    stem = _make_identifier(f"{lesson_name}_{exercise_name}_solution")
    folded_names = {name.casefold() for name in used_names}  # Windows ignores case.
    candidates = (f"{stem}{number if number > 1 else ''}.py" for number in count(1))
    return next(name for name in candidates if name.casefold() not in folded_names)


def format_run_line(file_name: str) -> str:
    """Return the line that runs the script `file_name` in the notebook's namespace."""
    return f"%run -i {file_name}"


def match_scripts(
    cells: Sequence[Cell], lesson_name: str, scripts: Sequence[SolutionScript]
) -> dict[str, str]:
    """Map the file name in each ``%run`` line of `cells` to the source of the script it means."""
    scripts_by_cell_id = {script.cell_id: script for script in scripts if script.cell_id}
    sources_by_cell_id = {}
    cell_numbers = {}
    for cell in cells:
        file_names = RUN_LINE_PATTERN.findall(cell.source) if cell.is_code else []
        if file_names and cell.id in scripts_by_cell_id:
            sources_by_cell_id[file_names[0]] = scripts_by_cell_id[cell.id].source
        for file_name in file_names:
            match = NUMBERED_NAME_PATTERN.fullmatch(file_name)
            if match and match[1] == _make_identifier(lesson_name):
                cell_numbers[file_name] = int(match[2])

    numbered_names = sorted(cell_numbers, key=cell_numbers.__getitem__)
    tagged_sources = [script.source for script in scripts if script.is_from_tagged_cell]
    return dict(zip(numbered_names, tagged_sources, strict=False)) | sources_by_cell_id


def _make_identifier(text: str) -> str:
    return re.sub(r"\W", "_", text)
