"""Finding the cells that make a lesson unsafe to hand out.

These are cells in which an answer cannot be distinguished from code that students need. They do
not prevent marking against the lesson.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from ..lessons.exercises import CHECKS
from .function_shapes import find_cell_shapes, find_shapes
from .imported_modules import collect_imported_modules
from .lesson_analysis import CellRole, LessonAnalysis, LessonCell
from .statements import collect_bound_names, collect_import_sources, collect_used_names
from .stubs import find_solution_nodes, format_excerpt

# A `def` line of the function {name}, and then a `return` with a value; or a lambda assigned to
# {name}. It may be commented out, and `def` may be misspelled.
WRITTEN_ANSWER_TEMPLATE = (
    r"^[#> \t]*(?i:[def]{{2,4}}) +{name}\b(?:.*|(?s:.*?)^[#> \t]+)\breturn(?: +(?!\.\.\.)|[-(\[{{])"
    r"|^[#> \t]*{name} *= *lambda\b.*: *(?!\.\.\.)\S"
)


def find_answer_leaks(analysis: LessonAnalysis) -> list[str]:
    """Return an error message for each way in which the student version could reveal an answer."""
    answer_dependencies = _find_answer_dependencies(analysis)
    hidden_shapes = _find_hidden_shapes(analysis)
    messages = []
    for cell in analysis.cells:
        problems = list(_generate_check_problems(analysis, cell))
        match cell.role:
            case CellRole.EXERCISE:
                problems += _generate_exercise_problems(analysis, cell)
            case CellRole.ORDINARY:
                problems += _generate_written_answer_problems(analysis, cell)
                problems += _generate_helper_problems(analysis, cell, answer_dependencies)
                problems += _generate_copy_problems(analysis, cell, hidden_shapes)
            case _:
                problems += _generate_solution_problems(analysis, cell)
        location = f"cell {cell.number} of {analysis.lesson.path.name}"
        messages += [f"{location} {problem}" for problem in problems[:1]]
    return messages


def _find_answer_dependencies(analysis: LessonAnalysis) -> set[str]:
    """Return the names that the exercises' cells take from other cells, and from modules."""
    statements = [
        statement
        for statement in analysis.list_statements(CellRole.EXERCISE)
        if statement not in analysis.checks
    ]
    names = collect_used_names(statements) - collect_bound_names(statements)
    imports = [
        statement
        for statement in analysis.list_statements(CellRole.ORDINARY)
        if statement.is_import and statement.bound_names & names
    ]
    return names | collect_import_sources([*statements, *imports])


def _find_hidden_shapes(analysis: LessonAnalysis) -> dict[str, str]:
    """Map the shape of each answer and solution to its location, such as "key in cell 3"."""
    names = analysis.exercise_names | analysis.solution_names
    locations = {}
    for cell in analysis.cells:
        if cell.role is not CellRole.ORDINARY:
            for function in find_cell_shapes(cell.cell):
                if function.name in names:
                    locations[function.shape] = f"{function.name} in cell {cell.number}"
        for solution in cell.inline_solutions:
            for function in find_shapes(solution.source):
                if function.name:
                    locations[function.shape] = f"the solution in cell {cell.number}"
    return locations


def _generate_copy_problems(
    analysis: LessonAnalysis, cell: LessonCell, hidden_shapes: dict[str, str]
) -> Iterator[str]:
    """Describe a function with the shape of an answer or a solution, unless poolbook gives it."""
    given_digests = analysis.original.statement_digests if analysis.original else frozenset()
    if cell.cell.is_code and all(item.digest in given_digests for item in cell.statements):
        return
    functions = find_cell_shapes(cell.cell._replace(source=cell.visible_source))
    if analysis.original and cell.cell.is_code:  # A custom check may need a solution in a module.
        modules = collect_imported_modules(cell.cell.source, analysis.lesson.path.parent)
        for contents in modules.values():
            functions += find_shapes(contents.decode("utf-8-sig", errors="replace"))
    for function in functions:
        if location := hidden_shapes.get(function.shape):
            yield f'contains or imports a copy of {location}. Delete it, or tag the cell "solution"'


def _has_only_checks(node: ast.AST) -> bool:
    """Return whether `node` only calls `check`, and then assigns, prints or tests the result."""
    match node:
        case ast.Call(func=ast.Name("check") | ast.Attribute(attr="check")):
            return True
        case (
            ast.Expr(value)
            | ast.Attribute(value)
            | ast.Assign([ast.Name()], value)
            | ast.Assert(value, None)
            | ast.Compare(value, _, [ast.Constant("right" | "wrong" | "blank")])
        ):
            return _has_only_checks(value)
        case ast.Call(ast.Name(), values, []) | ast.Tuple(values) | ast.List(values):
            return bool(values) and all(map(_has_only_checks, values))
    return False


def _generate_check_problems(analysis: LessonAnalysis, cell: LessonCell) -> Iterator[str]:
    """Describe the visible checks that contain more than a call."""
    for check in filter(analysis.checks.__contains__, cell.statements):
        if check.parse_error:
            yield f"has a check, but is not valid Python. {check.parse_error}"
            continue
        is_hidden_cell = cell.role is not CellRole.ORDINARY
        if is_hidden_cell and not _has_only_checks(ast.parse(check.source).body[0]):
            yield (
                f"calls check inside {format_excerpt(check)}, which may contain an answer. "
                "Move that statement to a separate cell"
            )
        nodes = (node for solution in find_solution_nodes(check) for node in ast.walk(solution))
        if any(isinstance(node, ast.Lambda) for node in nodes):
            yield "has a solution inside its check. Define it with `def` in a separate cell"


def _generate_exercise_problems(analysis: LessonAnalysis, cell: LessonCell) -> Iterator[str]:
    """Describe what cannot be removed from an exercise's cell."""
    if not any(
        statement.checked_names or analysis.is_answer(statement) for statement in cell.statements
    ):
        yield "is an exercise's cell, but has neither its `def` nor its check. Restore or delete it"
    for statement in cell.statements:
        if statement in analysis.required and statement not in analysis.check_dependencies:
            yield (
                f"is an exercise's cell, and other code needs its {format_excerpt(statement)}. "
                "If students are given that, move it to a separate cell. If it is part of your "
                'answer, delete the code that uses it, or tag that cell "solution"'
            )


def _generate_solution_problems(analysis: LessonAnalysis, cell: LessonCell) -> Iterator[str]:
    """Describe a syntax error in a solution cell that the student version needs."""
    if not analysis.required.isdisjoint(cell.statements):
        for statement in cell.statements:
            if statement.parse_error:
                yield f"has a solution, but is not valid Python. {statement.parse_error}"


def _generate_written_answer_problems(analysis: LessonAnalysis, cell: LessonCell) -> Iterator[str]:
    """Describe an answer in text, in a comment, or in a module that no custom check can need."""
    for name in _find_written_answers(cell.cell.source, analysis.exercise_names):
        yield f'contains an answer to {name}. Delete it, or tag the cell "solution"'
    if cell.cell.is_code:
        modules = collect_imported_modules(cell.cell.source, analysis.lesson.path.parent)
        packaged_names = CHECKS.keys() & analysis.exercise_names if analysis.original else set()
        for file_name, contents in modules.items():
            for name in _find_written_answers(contents.decode(errors="replace"), packaged_names):
                yield f"imports {file_name}, which contains an answer to {name}. Delete the import"


def _find_written_answers(text: str, exercise_names: Iterable[str]) -> list[str]:
    return [
        name
        for name in sorted(exercise_names)
        if re.search(WRITTEN_ANSWER_TEMPLATE.format(name=name), text, re.MULTILINE)
    ]


def _generate_helper_problems(
    analysis: LessonAnalysis, cell: LessonCell, answer_dependencies: set[str]
) -> Iterator[str]:
    """Describe code that was added to a packaged lesson, and that the teacher's answers use."""
    if analysis.original is None:
        return
    original_digests = analysis.original.statement_digests
    for statement in cell.statements:
        names = answer_dependencies & {*statement.bound_names, statement.written_module_name}
        is_added = statement.digest not in original_digests
        if names and is_added and not analysis.is_library_import(statement):
            yield (
                f"adds {min(names)} to the packaged lesson, and your answer uses it. Move it to "
                "the exercise's cell to omit it, or delete your answer to give it to students"
            )
