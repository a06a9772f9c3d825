"""Deciding which statements of a lesson students see, which are hidden, and which are removed.

Each cell has one `CellRole`. Only their use distinguishes an answer's helper from code that the
lesson needs, so the statements of solution and exercise cells are removed unless they are required:

1. The visible statements are those of ordinary cells, the `check` calls, and a stub (signature and
   docstring) of each exercise's function.
2. A statement is required if a check depends on it, or if it provides a name that the visible
   statements use but do not bind. The definition of an answer is never required.
3. An untagged solution cell may also hold code that students are meant to use, so all of it is
   required, except for trial calls of the solution.
4. A ``%%writefile`` cell is required if a check's solution is imported from its module.
"""

import ast
import builtins
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, count
from typing import NamedTuple

from ..errors import InvalidInputError
from .imported_modules import collect_imported_modules
from .ipython_syntax import unwrap_line_magics, unwrap_magics
from .notebook import Cell, Notebook
from .packaged_lessons import find_original_lesson
from .statements import (
    Statement,
    collect_bound_names,
    collect_import_sources,
    collect_used_names,
    find_function_names,
    find_required_statements,
    parse_cell,
)
from .stubs import (
    extract_inline_solutions,
    find_solution_nodes,
    format_excerpt,
    join_statements,
    make_stub,
)

# The cell tags that make a solution cell, in lowercase.
SOLUTION_TAGS = {"solution", "answer"}


class CellRole(Enum):
    """How a handout treats a cell. A cell has the first role that applies."""

    TAGGED_SOLUTION = auto()  # It is tagged "solution" or "answer".
    EXERCISE = auto()  # It binds an exercise's name, so it may hold the teacher's answer.
    UNTAGGED_SOLUTION = auto()  # It defines a function that `check` receives as `against`.
    ORDINARY = auto()


class LessonCell(NamedTuple):
    """A cell of a lesson, with its role.

    Attributes
    ----------
    number : int
        Its position, counted from 1 as in JupyterLab's status bar.
    cell : Cell
        The cell as the teacher wrote it.
    role : CellRole
        How a handout treats it.
    statements : list of Statement
        Its statements, with a name in place of each ``against=lambda ...``.
    inline_solutions : list of Statement
        The assignments that bind those names.
    """

    number: int
    cell: Cell
    role: CellRole
    statements: list[Statement]
    inline_solutions: list[Statement]

    @property
    def visible_source(self) -> str:
        """The source of an ordinary cell without its inline solutions."""
        return join_statements(self.statements) if self.inline_solutions else self.cell.source


def has_solution_tag(cell: Cell) -> bool:
    """Return whether `cell` is tagged "solution" or "answer", in any letter case."""
    return not SOLUTION_TAGS.isdisjoint(_normalize_tags(cell))


class LessonAnalysis:
    """The roles of a lesson's cells, and the statements that its student version needs.

    Attributes
    ----------
    lesson : Notebook
        The teacher's notebook.
    original : PackagedLesson or None
        The packaged lesson of which it is a copy.
    exercise_names : set of str
        The functions that students must write.
    solution_names : set of str
        The names by which the lesson refers to the functions that `check` receives as `against`.
    cells : list of LessonCell
        The cells, in order.
    checks : set of Statement
        The `check` statements that students see.
    given : set of Statement
        The statements in exercise cells that are known to be no part of an answer.
    check_dependencies : set of Statement
        The hidden statements that the checks need.
    required : set of Statement
        All hidden statements that the student version needs.

    Raises
    ------
    InvalidInputError
        If an exercise has no valid definition, or a check depends on an answer.
    """

    def __init__(self, lesson: Notebook) -> None:
        self.lesson = lesson
        self.original = find_original_lesson(lesson)
        self.exercise_names = self._find_exercise_names()
        self.solution_names = _find_solution_names(lesson) - self.exercise_names
        self._reserved_names = set(lesson.bound_names)
        self.cells = [
            self._analyze_cell(cell, number) for number, cell in enumerate(lesson.cells, 1)
        ]
        self._validate_exercise_cells()
        self.checks = self._select_checks()

        visible = [*self.list_statements(CellRole.ORDINARY), *self.checks, *self._generate_stubs()]
        self.given = self._select_given_statements(visible)
        visible += self.given
        custom_checks = filter(find_solution_nodes, self.checks)
        self.check_dependencies = self._find_dependencies(collect_used_names(custom_checks))
        self._validate_check_dependencies()

        moved = list(filter(self._is_movable, self.list_statements(CellRole.UNTAGGED_SOLUTION)))
        moved += [
            statement
            for statement in self.list_statements(CellRole.TAGGED_SOLUTION)
            if statement.written_module_name in self.solution_names
        ]
        unbound_names = collect_used_names([*visible, *moved]) - collect_bound_names(visible)
        self.required = {*self.check_dependencies, *moved, *self._find_dependencies(unbound_names)}

    def list_statements(self, *roles: CellRole) -> list[Statement]:
        """Return the statements of the cells that have one of `roles`, in order."""
        cells = [cell for cell in self.cells if cell.role in roles]
        return [statement for cell in cells for statement in cell.statements]

    def is_answer(self, statement: Statement) -> bool:
        """Return whether `statement` binds an exercise's name, other than through `yours_or`."""
        binds_exercise = not self.exercise_names.isdisjoint(statement.bound_names)
        return binds_exercise and (
            statement.has_deferred_code or "yours_or" not in statement.used_names
        )

    def is_answer_definition(self, statement: Statement) -> bool:
        """Return whether `statement` is the `def` of an exercise's function."""
        return self.is_answer(statement) and statement.is_function_definition

    def is_library_import(self, statement: Statement) -> bool:
        """Return whether `statement` is an import, and loads no module next to the lesson."""
        return statement.is_import and not collect_imported_modules(
            statement.source, self.lesson.path.parent
        )

    def _find_exercise_names(self) -> set[str]:
        untagged_cells = tuple(cell for cell in self.lesson.cells if not has_solution_tag(cell))
        untagged_notebook = Notebook(self.lesson.path, untagged_cells)
        # An exercise may be checked only in a solution cell, or its check may have been deleted.
        known_names = {*self.lesson.checked_names}
        if self.original:
            known_names.update(self.original.exercise_names)
        defined_names = find_function_names(untagged_notebook.code)
        return {*untagged_notebook.checked_names, *(defined_names & known_names)}

    def _analyze_cell(self, cell: Cell, number: int) -> LessonCell:
        role = self._get_role(cell)
        statements = []
        inline_solutions = []
        for statement in _parse_statements(cell, role):
            rewritten, assignments = extract_inline_solutions(statement, self._reserve_name)
            statements.append(rewritten)
            inline_solutions += assignments
        return LessonCell(number, cell, role, statements, inline_solutions)

    def _reserve_name(self, preferred_name: str) -> str:
        """Return `preferred_name`, with a number appended if the lesson already uses it."""
        candidates = chain([preferred_name], (f"{preferred_name}_{number}" for number in count(2)))
        name = next(name for name in candidates if name not in self._reserved_names)
        self._reserved_names.add(name)
        return name

    def _get_role(self, cell: Cell) -> CellRole:
        if has_solution_tag(cell):
            return CellRole.TAGGED_SOLUTION
        if not cell.is_code:
            return CellRole.ORDINARY
        source = unwrap_magics(cell.source)
        statements = parse_cell(source)
        if any(map(self.is_answer, statements)) or self._is_packaged_exercise_cell(cell):
            return CellRole.EXERCISE
        lambda_names = collect_bound_names(
            statement
            for statement in statements
            if statement.has_deferred_code and not statement.source.startswith(("class ", "@"))
        )
        if self.solution_names & (find_function_names(source) | lambda_names):
            return CellRole.UNTAGGED_SOLUTION
        return CellRole.ORDINARY

    def _is_packaged_exercise_cell(self, cell: Cell) -> bool:
        """Return whether `cell` was an exercise's cell in the original, whatever it holds now."""
        editions = self.original.editions if self.original else ()
        return "exercise" in _normalize_tags(cell) and any(
            cell.id in edition.cell_keys for edition in editions
        )

    def _validate_exercise_cells(self) -> None:
        """Reject an exercise cell that does not parse, and an exercise that has no `def`."""
        file_name = self.lesson.path.name
        for cell in self.cells:
            for statement in cell.statements:
                if statement.parse_error and cell.role is CellRole.EXERCISE:
                    raise InvalidInputError(
                        f"cell {cell.number} of {file_name} is not valid Python, so its answer "
                        f"cannot be removed. {statement.parse_error}"
                    )
        undefined_names = self.exercise_names - collect_bound_names(self._generate_stubs())
        for cell in self.cells:
            for statement in cell.statements:
                if names := undefined_names.intersection(statement.checked_names):
                    raise InvalidInputError(
                        f"cell {cell.number} of {file_name} checks {min(names)}, but the lesson "
                        f"has no `def {min(names)}` for students to complete. Add one, without "
                        'indentation, in a cell that is not tagged "solution" or "answer"'
                    )

    def _generate_stubs(self) -> Iterator[Statement]:
        statements = self.list_statements(CellRole.EXERCISE)
        return map(make_stub, filter(self.is_answer_definition, statements))

    def _select_checks(self) -> set[Statement]:
        """Return the checks in untagged cells, and others whose exercise has no such check."""
        untagged_statements = self.list_statements(*set(CellRole) - {CellRole.TAGGED_SOLUTION})
        checks = {statement for statement in untagged_statements if statement.checked_names}
        unchecked_names = self.exercise_names.difference(*(check.checked_names for check in checks))
        return checks | {
            statement
            for statement in self.list_statements(CellRole.TAGGED_SOLUTION)
            if unchecked_names.intersection(statement.checked_names)
        }

    def _select_given_statements(self, visible: list[Statement]) -> set[Statement]:
        """Find the library imports that `visible` needs, and the original's own statements."""
        bound_names = collect_bound_names(visible) | self.exercise_names
        unbound_names = collect_used_names(visible) - bound_names
        original_digests = self.original.statement_digests if self.original else frozenset()
        return {
            statement
            for statement in self.list_statements(CellRole.EXERCISE)
            if (statement.digest in original_digests and statement.bound_names - bound_names)
            or (statement.bound_names & unbound_names and self.is_library_import(statement))
        }

    def _find_dependencies(self, names: set[str]) -> set[Statement]:
        """Return the hidden statements that `names` depend on, excluding answers."""
        hidden = self.list_statements(*set(CellRole) - {CellRole.ORDINARY})
        hidden += [solution for cell in self.cells for solution in cell.inline_solutions]
        candidates = [
            statement
            for statement in hidden
            if not (self.is_answer(statement) or statement.checked_names or statement in self.given)
        ]
        return find_required_statements(
            candidates,
            names - self.exercise_names,
            immutable_names=self.lesson.module_names | self.exercise_names,
        )

    def _validate_check_dependencies(self) -> None:
        """Reject a check that depends on an answer, as in ``solution = answer``."""
        for cell in self.cells:
            for statement in cell.statements:
                used_exercises = statement.used_names & self.exercise_names
                is_dependency = statement in self.check_dependencies
                if is_dependency and used_exercises and not statement.has_deferred_code:
                    raise InvalidInputError(
                        f"a check depends on {format_excerpt(statement)} in cell {cell.number} of "
                        f"{self.lesson.path.name}, but {min(used_exercises)} is blank in the "
                        "student version. Define the solution as a separate function"
                    )

    def _is_movable(self, statement: Statement) -> bool:
        """Return whether `statement` is neither a check nor a trial call of a solution."""
        is_trial_call = (
            not statement.bound_names
            and not statement.mutated_names
            and "get_ipython" not in statement.used_names
            and not statement.used_names.isdisjoint(self.solution_names | self.exercise_names)
        )
        return not (is_trial_call or statement.checked_names)


def _normalize_tags(cell: Cell) -> set[str]:
    return {str(tag).strip().casefold() for tag in cell.tags}


def _parse_statements(cell: Cell, role: CellRole) -> tuple[Statement, ...]:
    """Return the statements of `cell`. Those of a hidden cell are taken out of their magics."""
    if role is CellRole.ORDINARY or not cell.is_code:
        return cell.statements
    # A solution's ``%%writefile`` stays, because the check may import that module.
    unwrap = unwrap_magics if role is CellRole.EXERCISE else unwrap_line_magics
    return parse_cell(unwrap(cell.source))


def _find_solution_names(lesson: Notebook) -> set[str]:
    """Return the names in the lesson's `against` arguments, and the names they are aliases of."""
    names: set[str] = set()
    for statement in lesson.statements:
        for node in find_solution_nodes(statement):
            functions = (
                _find_wrapped_functions(node.body) if isinstance(node, ast.Lambda) else [node]
            )
            names.update(*map(_generate_identifiers, functions))
    assignments = [statement for statement in lesson.statements if not statement.has_deferred_code]
    # Only bindings are followed: ``cases.append(...)`` makes no alias.
    aliases = find_required_statements(assignments, names, immutable_names=lesson.bound_names)
    return names | collect_used_names(aliases) | collect_import_sources(aliases)


def _find_wrapped_functions(expression: ast.expr) -> list[ast.expr]:
    """Return the functions whose result `expression` only converts, as in ``round(f(x)[0])``."""
    match expression:
        case ast.Call(func=ast.Name(name), args=[argument, *_]) if hasattr(builtins, name):
            return [expression.func, *_find_wrapped_functions(argument)]
        case ast.Call(func=function):
            return [function]
        case ast.Subscript(value=value) | ast.Attribute(value=value):
            return _find_wrapped_functions(value)
    return []


def _generate_identifiers(expression: ast.expr) -> Iterator[str]:
    for node in ast.walk(expression):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name):
                yield name
