"""Selecting the statements of a notebook to run, and the points at which to check its answers.

The packaged lessons spend nearly all their time on figures and tournaments, which affect no mark.
`plan_steps` therefore selects:

1. every statement that is in no edition of a packaged lesson, since a user wrote it;
2. every statement that checks an exercise;
3. the statements that those and the exercises depend on (see `statements`).

The selected statements keep their order. Steps that check the answers are inserted after each
cell and at the end, so an answer is marked even if the notebook has no `check` call for it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from .notebook import Notebook
from .packaged_lessons import read_packaged_lessons
from .shell import MarkingKernel, StepResult
from .solution_scripts import SolutionScript, match_scripts
from .statements import Statement, collect_used_names, find_required_statements, parse_cell

# A call of either function that evaluates an answer.
CHECK_CALL_PATTERN = re.compile(r"\b(check|yours_or)\(")


@dataclass(frozen=True)
class LessonCode:
    """The code that a lesson gives to students. `in` tests for a statement's source.

    Attributes
    ----------
    lesson_name : str
        The lesson's file name without its suffix.
    statement_digests : frozenset of str
        The `Statement.digest` of each statement in the student version. These statements are not
        the student's work, so they define no answer.
    scripts : sequence of SolutionScript
        The scripts that the student version runs.
    """

    lesson_name: str = ""
    statement_digests: frozenset[str] = frozenset()
    scripts: Sequence[SolutionScript] = ()

    def __contains__(self, source: str) -> bool:
        return all(statement.digest in self.statement_digests for statement in parse_cell(source))


class ExecutionStep(NamedTuple):
    """One call to a `MarkingKernel`, which runs a statement or checks an answer.

    Attributes
    ----------
    method : callable
        The unbound kernel method.
    arguments : tuple
        Its arguments after `self`.
    cell_number : int
        The cell that the step belongs to, counted from 1 as in JupyterLab's status bar.
    statement : Statement or None
        The statement that it runs, or None for an inserted step.
    checked_names : tuple of str
        The exercises that it checks, if it does nothing else. A failure of the step then counts
        as a wrong answer to each.
    """

    method: Callable[..., StepResult]
    arguments: tuple[object, ...]
    cell_number: int
    statement: Statement | None = None
    checked_names: tuple[str, ...] = ()

    @property
    def may_run_check(self) -> bool:
        """Whether it is an inserted step, or a statement that calls `check` or `yours_or`."""
        return self.statement is None or bool(CHECK_CALL_PATTERN.search(self.statement.source))


def plan_steps(
    notebook: Notebook, exercise_names: Sequence[str], lesson_code: LessonCode | None = None
) -> list[ExecutionStep]:
    """Return the steps that run `notebook` and check its answers.

    Parameters
    ----------
    notebook : Notebook
        A submission or a lesson.
    exercise_names : sequence of str
        The functions to check: after a cell that defines one, at a `check` call, and at the end.
    lesson_code : LessonCode, optional
        The code of the lesson that `notebook` is a submission to.
    """
    lesson = lesson_code or LessonCode()

    def make_statement_step(statement: Statement, cell_number: int) -> ExecutionStep:
        arguments = (statement.source, statement.digest in lesson.statement_digests)
        checked_names = statement.checked_names if statement.is_check_call else ()
        return ExecutionStep(
            MarkingKernel.run_statement, arguments, cell_number, statement, checked_names
        )

    def make_check_steps(
        method: Callable[..., StepResult], cell_number: int
    ) -> list[ExecutionStep]:
        return [
            ExecutionStep(method, (name,), cell_number, checked_names=(name,))
            for name in exercise_names
        ]

    selected = _select_statements(notebook, set(exercise_names))
    steps = []
    if script_sources := match_scripts(notebook.cells, lesson.lesson_name, lesson.scripts):
        steps.append(ExecutionStep(MarkingKernel.write_scripts, (script_sources,), cell_number=1))
    for cell_number, cell in enumerate(notebook.cells, 1):
        statements = [statement for statement in cell.statements if statement in selected]
        if statements:
            steps += [make_statement_step(statement, cell_number) for statement in statements]
            steps += make_check_steps(MarkingKernel.check_new_answer, cell_number)
    return steps + make_check_steps(MarkingKernel.check_latest_answer, len(notebook.cells))


def _select_statements(notebook: Notebook, exercise_names: set[str]) -> set[Statement]:
    """Return the statements of `notebook` that must run, as the module docstring defines them."""
    packaged_digests = _collect_packaged_digests()
    always_run = {
        statement
        for statement in notebook.statements
        if statement.digest not in packaged_digests
        or exercise_names.intersection(statement.checked_names)
    }
    required_names = exercise_names | collect_used_names(always_run)
    if "%run" in notebook.code:  # The script is not analyzed, and may use any global name.
        required_names |= notebook.bound_names
    dependencies = find_required_statements(
        notebook.statements, required_names, notebook.module_names
    )
    return always_run | dependencies


@cache
def _collect_packaged_digests() -> set[str]:
    """Return the digest of every statement in any edition of a packaged lesson."""
    return {digest for lesson in read_packaged_lessons() for digest in lesson.statement_digests}
