"""Static checks of the lesson notebooks' cell tags and variable names."""

import ast
import builtins
import re
import symtable
from itertools import pairwise

import nbformat
import pytest

from poolbook.classroom.student_version import build_student_version
from poolbook.lessons.exercises import CHECKS, LESSONS
from tests.support.lesson_answers import get_code_sources, get_solution_source, get_tags, read_cells
from tests.support.paths import NOTEBOOKS

pytestmark = pytest.mark.parametrize("stem", LESSONS)

MAX_NOTEBOOK_BYTES = 500_000
# Names that a student is likely to assign, in addition to the notebooks' own variables.
COMMON_VARIABLE_NAMES = {"length", "heading", "contact", "margin", "scene", "roll"}
# Globals that the game loop lesson reassigns intentionally.
REASSIGNED_GLOBALS = {"is_free", "first_hit"}


def is_collapsed(cell):
    return bool(re.fullmatch(r"<details>.*</details>", cell.source, re.S))


def test_a_cell_is_tagged_for_removal_from_a_handout_if_and_only_if_it_is_collapsed(stem):
    for cell in read_cells(stem):
        assert is_collapsed(cell) == (get_tags(cell) in (["solution"], ["answer"])), cell.source
        assert cell.cell_type == "markdown" or not is_collapsed(cell)


def find_next_markdown_index(cells, start):
    return next(index for index in range(start, len(cells)) if cells[index].cell_type == "markdown")


def test_the_outputs_and_the_answer_of_each_prediction_are_collapsed(stem):
    cells = read_cells(stem)
    for prompt_index, prompt in enumerate(cells):
        if "**Predict.**" in prompt.source:
            answer_index = find_next_markdown_index(cells, prompt_index + 1)
            code_cells = [cell for cell in cells[prompt_index:answer_index] if cell.get("outputs")]
            assert get_tags(cells[answer_index]) == ["answer"], prompt.source
            assert {cell.metadata.jupyter.outputs_hidden for cell in code_cells} == {True}


def test_each_prediction_prompt_is_followed_by_a_raw_cell_for_the_prediction(stem):
    """A raw cell is editable with one click, and neither the kernel nor marking executes it."""
    for cell, next_cell in pairwise(read_cells(stem)):
        is_prediction_cell = (next_cell.cell_type, next_cell.source) == ("raw", "My prediction: ")
        assert is_prediction_cell == ("**Predict.**" in cell.source), cell.source


def test_plotting_code_is_collapsed_to_a_comment(stem):
    """JupyterLab displays the first line of a collapsed source."""
    for cell in read_cells(stem):
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            assert re.match(r"# .+\.\n", cell.source), cell.source
            assert "exercise" not in get_tags(cell)
        else:
            assert not re.search(r"\b(figure|Lab)\(", cell.source), cell.source


def test_the_stored_notebook_is_within_the_size_limit(stem):
    assert (NOTEBOOKS / f"{stem}.ipynb").stat().st_size <= MAX_NOTEBOOK_BYTES


def test_the_handout_keeps_prediction_cells_and_collapsed_sources(stem):
    def select_cells(cells):
        return [
            cell
            for cell in cells
            if cell.cell_type == "raw" or cell.metadata.get("jupyter", {}).get("source_hidden")
        ]

    handout = nbformat.reads(build_student_version(NOTEBOOKS / f"{stem}.ipynb").json_text, 4)
    expected_ids = [cell.id for cell in select_cells(read_cells(stem))]
    assert [cell.id for cell in select_cells(handout.cells)] == expected_ids != []


def collect_variable_names(sources):
    """Return the assigned names and the parameter names in `sources`, except constants."""
    names = set()
    for source in sources:
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Name(name, ast.Store()) | ast.arg(name):
                    names.add(name)
    return {name for name in names if not name.isupper()}


def collect_referenced_globals(scope):
    """Return the global names that the symbol table `scope` or any nested scope reads."""
    names = {
        symbol.get_name()
        for symbol in scope.get_symbols()
        if symbol.is_global() and symbol.is_referenced()
    }
    return names.union(*map(collect_referenced_globals, scope.get_children()))


def test_no_cell_depends_on_a_variable_that_a_student_might_reassign(stem):
    """Cells share only uppercase constants, and functions whose names no variable has."""
    all_sources = [source for lesson in LESSONS for source in get_code_sources(lesson)]
    all_sources += map(get_solution_source, CHECKS)
    unsafe_names = collect_variable_names(all_sources) | COMMON_VARIABLE_NAMES
    unsafe_names -= {*dir(builtins), *REASSIGNED_GLOBALS}
    for source in [*get_code_sources(stem), *map(get_solution_source, LESSONS[stem])]:
        cell_scope = symtable.symtable(source, "cell", "exec")
        local_names = {
            symbol.get_name() for symbol in cell_scope.get_symbols() if symbol.is_local()
        }
        assert not (collect_referenced_globals(cell_scope) - local_names) & unsafe_names, source
        # A slider or a later cell can call a function after its cell's variables are reassigned.
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                definition_scope = symtable.symtable(ast.unparse(node), "function", "exec")
                assert not collect_referenced_globals(definition_scope) & unsafe_names, node.name


def test_the_first_code_cell_is_for_the_student_name(stem):
    assert re.fullmatch(r'# .+\nSTUDENT_NAME = ""', get_code_sources(stem)[0])
