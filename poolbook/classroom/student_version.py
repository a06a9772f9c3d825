"""Building the student version of a lesson: a copy with no solutions, answers or outputs.

`lesson_analysis` gives each cell a role, and finds the hidden statements that are required.

- An exercise cell is rewritten as its stubs and its checks.
- A solution cell is removed. Its `check` call stays if students need it.
- The required statements of either, typically the solution that `check` compares with, move to a
  script that a ``%run`` line loads.
- Any other cell is copied without its outputs, and with a blank `STUDENT_NAME`.
"""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InvalidInputError
from .answer_leaks import find_answer_leaks
from .imported_modules import collect_imported_modules
from .lesson_analysis import CellRole, LessonAnalysis, LessonCell
from .notebook import NOTEBOOK_DECODE_ERRORS, Cell, Notebook
from .solution_scripts import SolutionScript, format_run_line, make_script_name
from .statements import Statement
from .stubs import format_excerpt, join_statements, make_stub, remove_comments

# The title of a collapsed HTML section that probably contains an answer.
COLLAPSED_ANSWER_PATTERN = re.compile(r"<summary>.*(answer|solution)", re.IGNORECASE)
# The variable in which students type their names.
NAME_VARIABLE = "STUDENT_NAME"
# The number of characters of a cell's ID that the ID of its setup cell keeps. nbformat allows 64.
MAX_ID_PREFIX_LENGTH = 58
# The number of removed statements that the message for one cell lists, at most.
MAX_LISTED_STATEMENTS = 10


class StudentVersion(NamedTuple):
    """A lesson without its answers, and the files to distribute with it.

    Attributes
    ----------
    lesson : Notebook
        The teacher's notebook.
    notebook : Notebook
        The edited cells. Its `path` is that of the lesson.
    json_text : str
        The contents of the notebook file to write.
    scripts : list of SolutionScript
        The scripts that the edited cells run.
    support_files : dict of str to bytes
        Those scripts, and the local modules that they or the cells import, by relative path.
    change_messages : list of str
        Messages that tell the teacher what was removed, moved or kept.
    leak_messages : list of str
        The reasons why this version must not be handed out, if any.
    """

    lesson: Notebook
    notebook: Notebook
    json_text: str
    scripts: list[SolutionScript]
    support_files: dict[str, bytes]
    change_messages: list[str]
    leak_messages: list[str]


def build_student_version(path: Path) -> StudentVersion:
    """Build the student version of the lesson at `path`. No file is written.

    Raises
    ------
    InvalidInputError
        If the file is not a valid notebook, or its answers cannot be separated from the rest.
    OSError
        If the file cannot be read.
    """
    try:
        document = json.loads(path.read_text("utf-8-sig"))
        lesson = Notebook(path, tuple(map(Cell.from_dict, document["cells"])))
        _clear_outputs(document)
    except NOTEBOOK_DECODE_ERRORS:
        raise InvalidInputError(f"{path} is not a notebook, or is corrupt") from None

    analysis = LessonAnalysis(lesson)
    editor = _CellEditor(analysis)
    cell_dicts = []
    for cell, cell_dict in zip(analysis.cells, document["cells"], strict=True):
        cell_dicts += editor.edit_cell(cell, cell_dict)
    change_messages = editor.change_messages
    if editor.removed_cell_count:
        change_messages.append(
            f"Dropped {editor.removed_cell_count} cell(s) tagged solution or answer."
        )

    notebook = Notebook(path, tuple(map(Cell.from_dict, cell_dicts)))
    json_text = json.dumps(document | {"cells": cell_dicts}, indent=1, ensure_ascii=False) + "\n"
    code = "\n".join([notebook.code, *(script.source for script in editor.scripts)])
    script_files = {script.file_name: script.source.encode() for script in editor.scripts}
    return StudentVersion(
        lesson=lesson,
        notebook=notebook,
        json_text=json_text,
        scripts=editor.scripts,
        support_files=collect_imported_modules(code, path.parent) | script_files,
        change_messages=change_messages,
        leak_messages=find_answer_leaks(analysis),
    )


def _clear_outputs(document: Any) -> None:
    """Remove outputs, widget state and execution metadata from an nbformat document, in place."""
    document["metadata"].pop("widgets", None)
    for cell_dict in document["cells"]:
        metadata = cell_dict.setdefault("metadata", {})
        metadata.pop("execution", None)
        metadata.pop("collapsed", None)
        metadata.get("jupyter", {}).pop("outputs_hidden", None)
        if "outputs" in cell_dict:
            cell_dict.update(outputs=[], execution_count=None)


class _CellEditor:
    """Rewrites the cells of one lesson, in order.

    Attributes
    ----------
    scripts : list of SolutionScript
        The scripts extracted so far.
    change_messages : list of str
        The messages for the teacher so far.
    removed_cell_count : int
        The number of solution cells of which nothing remains.
    """

    def __init__(self, analysis: LessonAnalysis) -> None:
        self.scripts: list[SolutionScript] = []
        self.change_messages: list[str] = []
        self.removed_cell_count = 0
        self._analysis = analysis

    def edit_cell(self, cell: LessonCell, cell_dict: dict[str, Any]) -> list[dict[str, Any]]:
        """Return the nbformat cells that replace `cell`, whose nbformat form is `cell_dict`."""
        if cell.role in (CellRole.TAGGED_SOLUTION, CellRole.UNTAGGED_SOLUTION):
            lines = self._extract_script(cell, cell.cell.id)
            lines += [check.original_source for check in self._select_checks(cell)]
            if not lines:
                self.removed_cell_count += 1
                return []
            return [_replace_source(cell_dict, "\n".join(lines))]

        setup_id = f"{cell.cell.id[:MAX_ID_PREFIX_LENGTH]}-setup" if cell.cell.id else ""
        if cell.role is CellRole.EXERCISE:
            setup_lines = self._extract_given_code(cell) + self._extract_script(cell, setup_id)
            source = self._edit_exercise_cell(cell)
        else:
            setup_lines = self._extract_script(cell, setup_id)
            source = self._edit_ordinary_cell(cell)
        edited_cell = _replace_source(cell_dict, source)
        if not setup_lines:
            return [edited_cell]
        setup_cell = _replace_source(cell_dict, "\n".join(setup_lines))
        setup_cell["metadata"] = {}
        if setup_id:
            setup_cell["id"] = setup_id
        return [setup_cell, edited_cell]

    def _select_checks(self, cell: LessonCell) -> list[Statement]:
        checks = filter(self._analysis.checks.__contains__, cell.statements)
        return list(map(remove_comments, checks))

    def _extract_given_code(self, cell: LessonCell) -> list[str]:
        """Return the source of the statements in an exercise's cell that students are given."""
        given = list(filter(self._analysis.given.__contains__, cell.statements))
        self.change_messages += [
            f"Moved {format_excerpt(statement)} from cell {cell.number} to a separate cell."
            for statement in given
        ]
        return [remove_comments(statement).original_source for statement in given]

    def _extract_script(self, cell: LessonCell, cell_id: str) -> list[str]:
        """Move the cell's required statements to a script. Return the line that runs it, if any."""
        hidden = [] if cell.role is CellRole.ORDINARY else cell.statements
        statements = [
            statement
            for statement in (*hidden, *cell.inline_solutions)
            if statement in self._analysis.required and not statement.parse_error
        ]
        if not statements:
            return []
        file_name = make_script_name(
            self._analysis.lesson.path.stem,
            self._find_next_exercise_name(cell),
            used_names=[script.file_name for script in self.scripts],
        )
        source = join_statements(statements) + "\n"
        is_tagged = cell.role is CellRole.TAGGED_SOLUTION
        self.scripts.append(SolutionScript(file_name, source, cell_id, is_tagged))
        self.change_messages.append(
            f"Moved what the lesson needs of cell {cell.number} to {file_name}."
        )
        return [format_run_line(file_name)]

    def _find_next_exercise_name(self, cell: LessonCell) -> str:
        """Return the first exercise that is checked in `cell` or after it, or else "last"."""
        for later_cell in self._analysis.cells[cell.number - 1 :]:
            for check in self._select_checks(later_cell):
                return check.checked_names[0]
        return "last"

    def _edit_exercise_cell(self, cell: LessonCell) -> str:
        """Return the stubs and the checks of `cell`, and report what is removed."""
        analysis = self._analysis
        kept = []
        removed_descriptions = []
        for statement in cell.statements:
            if analysis.is_answer_definition(statement):
                stub = make_stub(statement)
                kept.append(stub)
                if stub.source != statement.source:
                    removed_descriptions.append(f"the body of {min(statement.bound_names)}")
            elif statement in analysis.checks:
                kept.append(remove_comments(statement))
            elif statement not in analysis.required and statement not in analysis.given:
                removed_descriptions.append(format_excerpt(statement))

        source = join_statements(dict.fromkeys(kept))
        if unlisted_descriptions := removed_descriptions[MAX_LISTED_STATEMENTS:]:
            removed_descriptions[MAX_LISTED_STATEMENTS:] = [f"{len(unlisted_descriptions)} more"]
        if _find_comments(cell.cell.source) - _find_comments(source):
            removed_descriptions.append("comments")
        if removed_descriptions:
            self.change_messages.append(
                f"From cell {cell.number}, dropped {', '.join(removed_descriptions)}."
            )
        return source

    def _edit_ordinary_cell(self, cell: LessonCell) -> str:
        """Return the source of `cell` without inline solutions, and with a blank name."""
        source = cell.visible_source
        other_digests = set()
        for statement in cell.statements:
            if statement.source.startswith((f"{NAME_VARIABLE} =", f"{NAME_VARIABLE}:")):
                source = source.replace(statement.original_source.strip(), f'{NAME_VARIABLE} = ""')
            else:
                other_digests.add(statement.digest)

        original = self._analysis.original
        if original and other_digests - original.statement_digests:
            self.change_messages.append(
                f"Students get cell {cell.number}, whose code is not in the packaged lesson."
            )
        elif COLLAPSED_ANSWER_PATTERN.search(source):
            self.change_messages.append(
                f"Students get cell {cell.number}, which is not tagged as an answer."
            )
        return source


def _replace_source(cell_dict: dict[str, Any], source: str) -> dict[str, Any]:
    return cell_dict | {"source": source.splitlines(keepends=True)}


def _find_comments(source: str) -> set[str]:
    return set(re.findall(r"#.*\S", source))
