"""`poolbook handout` writes student versions that run, and that contain no answers."""

import errno
import json
import os
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from poolbook.classroom import packaged_lessons
from poolbook.classroom.solution_scripts import make_script_name
from poolbook.lessons.exercises import LESSONS
from tests.support.lesson_answers import get_solution_source
from tests.support.paths import NOTEBOOKS
from tests.support.submissions import (
    copy_notebook,
    list_names,
    read_csv_rows,
    run_command,
    write_custom_lesson,
    write_files,
    write_submission,
)

IMPORT_CELL = "from poolbook.lessons import check"
SOLUTION_CELL = "def key(x):\n    return FACTOR * x\n\nCASES = [1, 2, 3]"
ANSWER_CELL = "def double(x):\n    return 'secret'"
RENAMED_SOLUTION = get_solution_source("speed_after").replace("speed_after", "scratch")
WRITTEN_MODULE_CELL = "%%writefile s.py\ndef key(x): return 1234 * x"
# An exercise cell that contains the teacher's answer. Nothing named "secret" may be distributed.
SOLVED_EXERCISE_CELL = '''%%time
import secret
SECRET = 2  # a secret comment
def secret_helper(x):
    return SECRET * x
@secret.decorator
def double(x):
    """Twice x."""
    return secret_helper(x)
%time secret_helper(3)
check(double, against=key,  # another secret
      cases=CASES)'''
# A solution's cell and a solved exercise's cell.
HIDDEN_CELLS = (
    "def key(x):\n    a = 2 * x\n    return a",
    "def f(x):\n    return x + x\ncheck(f, key, [1])",
)
# For each location of the solution: the cells before the exercise, and those tagged "solution".
SOLUTION_LOCATIONS = {
    "untagged": ([IMPORT_CELL, "FACTOR = 2", SOLUTION_CELL], []),
    "tagged": (
        [IMPORT_CELL, "FACTOR = 2", SOLUTION_CELL, ANSWER_CELL],
        [SOLUTION_CELL, ANSWER_CELL],
    ),
    "imported": ([IMPORT_CELL, "from solutions import CASES, key"], []),
}


def read_code_cells(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_a_student_version_has_no_solution_answer_or_output(tmp_path):
    run_command("handout", tmp_path / "week 1")
    for lesson_path in NOTEBOOKS.glob("0*.ipynb"):
        student_path = tmp_path / "week 1" / lesson_path.name
        text = student_path.read_text("utf-8")
        notebook = nbformat.reads(text, 4)
        nbformat.validate(notebook)
        assert "Show a solution" not in text and "Show the answer" not in text
        assert "outputs_hidden" not in text
        assert not any(
            cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells
        )
        assert read_code_cells(student_path) == read_code_cells(lesson_path)


def test_packaged_lessons_can_be_selected_by_name(tmp_path):
    run_command("handout", tmp_path, "07_spin", "01_friction.ipynb")
    assert {path.stem for path in tmp_path.iterdir()} == {"01_friction", "07_spin"}


def test_the_student_version_of_a_solved_lesson_equals_the_lesson_and_is_marked_blank(tmp_path):
    output_directory = tmp_path / "out"
    preamble = "import math\nk = 2.5\ndef helper(): pass"
    for lesson, names in LESSONS.items():
        answers = {
            name: f"{preamble}\n{get_solution_source(name)}\ncheck({name})" for name in names
        }
        path = write_submission(tmp_path / f"{lesson}.ipynb", lesson, **answers)
        copy_notebook(
            path, path, f"def helper(): pass\ndef {names[0]}(", f"%time k\ndef {names[0]}("
        )
        stdout = run_command("handout", output_directory, path)
        assert f"`k = 2.5`, `def helper(): pass`, the body of {names[1]}" in stdout
        actual_cells = read_code_cells(output_directory / path.name)
        expected_cells = read_code_cells(NOTEBOOKS / path.name)
        for actual, expected in zip(actual_cells, expected_cells, strict=True):
            # The solutions have no docstring, so their stubs have `pass` instead.
            lines_without_docstring = [line for line in expected.splitlines() if '"""' not in line]
            lines_without_pass = actual.replace("\n    pass", "").splitlines()
            assert actual == expected or lines_without_pass == lines_without_docstring
    run_command("mark", output_directory)
    rows = read_csv_rows(output_directory / "marks.csv", "Lesson")
    for lesson, names in LESSONS.items():
        assert {rows[lesson][name] for name in names} == {"blank"}
        assert not rows[lesson]["Notes"]


@pytest.mark.parametrize("location", SOLUTION_LOCATIONS)
def test_the_student_version_of_a_custom_lesson_is_blank_and_checks_answers(tmp_path, location):
    setup_cells, solution_cells = SOLUTION_LOCATIONS[location]
    cells = "GIVEN = 5", *setup_cells, SOLVED_EXERCISE_CELL, "print(GIVEN)"
    lesson_path = write_custom_lesson(
        tmp_path / "mine.ipynb", *cells, solution_sources=solution_cells
    )
    (tmp_path / "solutions.py").write_text(f"from constants import FACTOR\n{SOLUTION_CELL}")
    (tmp_path / "constants.py").write_text("FACTOR = 2")
    (tmp_path / "secret.py").write_text("decorator = lambda function: function")
    output_directory = tmp_path / "out"
    student_path = output_directory / "mine.ipynb"
    stdout = run_command("handout", output_directory, lesson_path)
    assert "the body of double" in stdout and "GIVEN = 5" in read_code_cells(student_path)
    for path in output_directory.iterdir():
        assert "secret" not in f"{path.name} {path.read_text()}".lower()
    assert "def key" not in student_path.read_text()
    assert '"""Twice x."""' in read_code_cells(student_path)[-2]

    # The assertion fails unless the distributed files define `key` and `CASES` for the student.
    answer = "return x + x\nassert (lambda f: f(3) == key(3) == 6)(double) and CASES"
    copy_notebook(student_path, output_directory / "solved.ipynb", "# Your code here.", answer)
    for path in lesson_path, student_path:
        run_command("mark", output_directory, "--lesson", path)
        row = read_csv_rows(output_directory / "marks.csv")["solved.ipynb"]
        assert (row["double"], row["Notes"]) == ("right", "")
    assert read_csv_rows(output_directory / "marks-2.csv")["mine.ipynb"]["double"] == "blank"


def test_a_check_in_a_solution_cell_defines_an_exercise_and_no_private_data_is_copied(tmp_path):
    solution_cell = "def key(x):\n    return 3 * x\ncheck(triple, key, [1, 2])"
    lesson_path = write_custom_lesson(
        tmp_path / "mine.ipynb",
        f"{IMPORT_CELL}\nimport math  # to round answers",
        "def triple(x):\n    return x * 3",
        solution_cell,
        title="<details><summary>Show the answer</summary>6</details>",
        solution_sources=[solution_cell],
    )
    notebook = nbformat.read(lesson_path, 4)
    notebook.metadata.widgets = {"state": "an answer"}
    nbformat.write(notebook, lesson_path)
    (tmp_path / "answers.py").write_text("PRIVATE = 1")
    output_directory = tmp_path / "out"
    assert "Students get cell 1" in run_command("handout", output_directory, lesson_path)
    file_names = {path.name for path in output_directory.iterdir()}
    assert file_names == {"mine.ipynb", "mine_triple_solution.py"}
    assert not re.search(r"x \* 3|widgets", (output_directory / "mine.ipynb").read_text())
    run_command("mark", output_directory, "--lesson", lesson_path)
    assert read_csv_rows(output_directory / "marks.csv")["mine.ipynb"]["triple"] == "blank"


def test_an_existing_file_is_not_overwritten(tmp_path):
    (tmp_path / "01_friction.ipynb").write_text("my work")
    assert "may hold answers" in run_command("handout", tmp_path)
    assert (tmp_path / "01_friction.ipynb").read_text() == "my work"
    assert (tmp_path / "02_collisions.ipynb").exists()


@pytest.mark.parametrize(
    ("cell", "error_pattern"),
    [
        ("double = lambda x: 2 * x", "cell 3 of own.ipynb .* has no `def double` for students"),
        ("def double(x):\n    return 2 * x\nabs = double", "solution as a separate function"),
        ("def double(x)\n    return 2 * x", "cell 2 of own.ipynb is not valid Python"),
        ("if True:\n    def double(x): return 2 * x", "cell 3 of own.ipynb .* no `def double`"),
    ],
)
def test_a_lesson_whose_answer_cannot_be_removed_is_rejected(tmp_path, cell, error_pattern):
    path = write_custom_lesson(tmp_path / "own.ipynb", cell, "check(double, abs, [1])")
    with pytest.raises(SystemExit, match=error_pattern):
        run_command("handout", tmp_path / "out", "01_friction", path)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("cell_fields", "error_pattern"),
    [
        ({"source": "\ud83c"}, r"own.ipynb contains the invalid Unicode character '\\ud83c'"),
        ({"metadata": {"jupyter": None}}, "own.ipynb is not a notebook, or is corrupt"),
    ],
)
def test_a_lesson_with_a_malformed_cell_is_rejected(tmp_path, cell_fields, error_pattern):
    cell = {"cell_type": "markdown", "source": "", "metadata": {}} | cell_fields
    path = tmp_path / "own.ipynb"
    path.write_text(json.dumps({"cells": [cell], "metadata": {}}))
    with pytest.raises(SystemExit, match=error_pattern):
        run_command("handout", tmp_path / "out", "01_friction", path)
    assert not (tmp_path / "out").exists()


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A copy of notebooks/ that stands for the teacher's clone, with a scratch notebook in it."""
    directory = shutil.copytree(NOTEBOOKS, tmp_path / "notebooks")
    write_custom_lesson(directory / "Untitled.ipynb", "secret = 1\ncheck(secret)")
    write_submission(directory / "01_friction-Copy1.ipynb")
    monkeypatch.setattr(packaged_lessons, "get_notebook_directory", lambda: directory)
    return directory


def solve_in_place(path, template):
    """Solve every exercise of a lesson. `template` has the fields `definition` and `name`."""
    notebook = nbformat.read(path, 4)
    exercise_cells = [cell for cell in notebook.cells if cell.metadata.get("tags") == ["exercise"]]
    for cell, name in zip(exercise_cells, LESSONS[path.stem], strict=True):
        stub = cell.source.partition("    # Your code here.")[0]
        body = get_solution_source(name).partition("\n")[2]
        cell.source = template.format(definition=f"{stub}    secret_helper()\n{body}", name=name)
    nbformat.write(notebook, path)


def test_a_solved_clone_hands_out_exactly_the_pristine_lessons(workspace, tmp_path):
    run_command("handout", tmp_path / "pristine")
    template = (
        "import math, secret_module\nSECRET = 2  # secret\ndef secret_helper(): return SECRET\n"
        "{definition}\nprint('secret', {name})\ncheck({name})  # secret"
    )
    (workspace / "secret_module.py").write_text("")
    for lesson in LESSONS:
        path = workspace / f"{lesson}.ipynb"
        solve_in_place(path, template)
        copy_notebook(path, path, 'STUDENT_NAME = ""', "STUDENT_NAME = 'Secret Teacher'")
    run_command("handout", tmp_path / "out")

    paths = sorted((tmp_path / "out").iterdir())
    assert [path.stem for path in paths] == ["00_play", *LESSONS]
    for path in paths:
        assert nbformat.read(path, 4) == nbformat.read(tmp_path / "pristine" / path.name, 4)


@pytest.mark.parametrize("lesson", LESSONS)
@pytest.mark.parametrize("typo", [("):\n", ")\n"), ("def ", "df "), ("check(", "check((")])
def test_a_solved_exercise_with_a_syntax_error_is_refused(workspace, tmp_path, lesson, typo):
    path = workspace / f"{lesson}.ipynb"
    solve_in_place(path, "{definition}\ncheck({name})")
    notebook = nbformat.read(path, 4)
    index = [cell.metadata.get("tags") for cell in notebook.cells].index(["exercise"])
    notebook.cells[index].source = notebook.cells[index].source.replace(*typo, 1)
    nbformat.write(notebook, path)
    with pytest.raises(SystemExit, match=f"cell {index + 1} of {path.name} is not valid Python"):
        run_command("handout", tmp_path / "out", lesson)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("cell", "error_pattern"),
    [
        (new_code_cell("def secret_helper(): pass"), "adds secret_helper to the packaged lesson"),
        (new_code_cell("from mine import *"), "imports mine.py, which contains an answer"),
        (new_code_cell("# def speed_after(p, d):\n#     return p"), "contains an answer"),
        (new_code_cell("# def speed_after(p, d):\n#     return(p)"), "contains an answer"),
        (new_code_cell("# speed_after = lambda p, d: p"), "contains an answer"),
        (new_code_cell("df speed_after(p, d):\n    return p"), "contains an answer"),
        (new_markdown_cell("```\ndef speed_after(p, d):\n    return p\n```"), "contains an answer"),
        (new_code_cell("import renamed"), ".* a copy of speed_after"),
        (new_code_cell(RENAMED_SOLUTION), ".* a copy of speed_after"),
        (
            new_markdown_cell(f"```python\n{RENAMED_SOLUTION}\n```"),
            ".* a copy of speed_after",
        ),
    ],
)
def test_an_answer_outside_its_exercise_cell_is_refused(workspace, tmp_path, cell, error_pattern):
    path = workspace / "01_friction.ipynb"
    solve_in_place(path, "{definition}\ncheck({name})")
    (workspace / "renamed.py").write_text(RENAMED_SOLUTION)
    (workspace / "mine.py").write_text(get_solution_source("speed_after"))
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(3, cell)
    nbformat.write(notebook, path)
    with pytest.raises(SystemExit, match=f"cell 4 of 01_friction.ipynb {error_pattern}"):
        run_command("handout", tmp_path / "out", "01_friction")


def test_given_code_in_an_exercise_cell_of_an_earlier_edition_moves_to_its_own_cell(tmp_path):
    given = "ANGLES = np.arange(0, 360, 0.1)"
    path = copy_notebook(NOTEBOOKS / "04_rules.ipynb", tmp_path / "rules.ipynb", given, "")
    copy_notebook(path, path, "def find_dispute", f"{given}\nsecret = 1\ndef find_dispute")
    run_command("handout", tmp_path / "out", path)
    nbformat.validate(nbformat.read(tmp_path / "out/rules.ipynb", 4))
    cells = [source for source in read_code_cells(tmp_path / "out/rules.ipynb") if source]
    assert cells == read_code_cells(NOTEBOOKS / "04_rules.ipynb")


@pytest.mark.parametrize(
    ("cells", "tag"),
    [
        (["def key(x):\n    return 1234 * x\nprint(key(1234))", "check(f, key, [1])"], "folded"),
        (["def key(x):\n    return 1234 * x", "check(f, key, [1])"], "Solution"),
        (["def f(x):\n    return 1234 * x", "check(f, abs, [1])"], " ANSWER"),
        (["key = lambda x: 1234 * x", "check(f, cases=[1], against=key)"], "other"),
        (["def g(x):\n    return 1234 * x", "key = g", "%time check(f, key, [1])"], "other"),
        (["def g(x, k):\n    return 1234 * x", "check(f, lambda x: g(x, 1), [1])"], "other"),
        (["def g(x):\n    return [1234]", "check(f, lambda x: round(g(x)[0]), [1])"], "other"),
        (["check(f, lambda x: 1234 * x, [1])"], "other"),
        (["def key(x):\n    return 1234 * x\ndef f(x): pass\ncheck(f, key, [1])"], "other"),
        (["%%writefile s.py\ndef key(x): return 1234", "import s\ncheck(f, s.key, [1])"], "other"),
        ([WRITTEN_MODULE_CELL, "import s as t\ncheck(f, t.key, [1])"], "other"),
        ([WRITTEN_MODULE_CELL, "from s import key as k", "check(f, k, [1])"], "other"),
        ([WRITTEN_MODULE_CELL, "from s import key as k", "check(f, k, [1])"], "solution"),
        (["%time def key(x): return 1234 * x", "check(f, key, [1])"], "other"),
        (["%time def key(x): return 1234 * x", "check(f, key, [1])"], "solution"),
        (["%timeit -n 1 -r1 key = lambda x: 1234 * x", "check(f, key, [1])"], "other"),
        (["%time def f(x): return 1234 * x", "check(f, abs, [1])"], "other"),
    ],
)
def test_a_solution_is_not_visible_wherever_it_is_defined(tmp_path, cells, tag):
    path = write_custom_lesson(tmp_path / "own.ipynb", IMPORT_CELL, "def f(x): pass", *cells)
    notebook = nbformat.read(path, 4)
    notebook.cells[3].metadata.tags = [tag]
    nbformat.write(notebook, path)
    run_command("handout", tmp_path / "out", path)
    student_path = tmp_path / "out/own.ipynb"
    nbformat.validate(nbformat.read(student_path, 4))
    code = "\n".join(read_code_cells(student_path))
    assert "1234" not in code and "check(f" in code
    is_needed = "abs" not in code
    scripts = [script.read_text() for script in (tmp_path / "out").glob("*.py")]
    assert any("1234" in script for script in scripts) == is_needed
    assert not any("print" in script for script in scripts)


@pytest.mark.parametrize(
    ("cells", "error_pattern"),
    [
        (["K = 2\ndef f(x): return K * x\ncheck(f, abs, [1])", "print(K)"], "needs its `K = 2`"),
        (["def key(x)\n    return x", "def f(x): pass\ncheck(f, key, [1])"], "not valid Python"),
        (["def f(x)\n    return x\ncheck(f, abs, [1])"], "not valid Python"),
        (["def f(x): pass\nif True:\n    y = 2\n    check(f, abs, [y])"], "calls check inside"),
        (["def f(x): pass\ncheck(f, cache(lambda x: x), [1])"], "solution inside its check"),
        (["def f(x): pass\nprint(check(f, abs, [1]), 2 * 1)"], "calls check inside"),
        (["def f(x): pass\nprint(check(f, abs, [1]), end='2 * x')"], "calls check inside"),
        (["def f(x): pass\n%time print(check(f, abs, [1]), '2 * x')"], "calls check inside"),
        (["def f(x): pass\nassert check(f, abs, [1]), '2 * x'"], "calls check inside"),
        (["def g(y):\n    'Doc.'\n    b = 2 * y\n    return b", *HIDDEN_CELLS], "key in cell 4"),
        (["%%writefile m.py\ndef g(y): return y + y", *HIDDEN_CELLS], "copy of f in cell 5"),
        (["%time print(map(lambda y: y + y, [1]))", *HIDDEN_CELLS], "copy of f in cell 5"),
        (["g = lambda y: 3 * y", "def f(x): pass\ncheck(f, lambda x: 3 * x, [1])"], "a copy of"),
    ],
)
def test_a_cell_that_cannot_be_made_safe_is_refused_with_its_number(tmp_path, cells, error_pattern):
    path = write_custom_lesson(tmp_path / "own.ipynb", IMPORT_CELL, *cells)
    with pytest.raises(SystemExit, match=f"cell 3 of own.ipynb .*{error_pattern}"):
        run_command("handout", tmp_path / "out", path)
    assert not (tmp_path / "out").exists()


def test_an_answer_is_removed_if_its_check_passes_the_solution_first(tmp_path):
    cell = "def f(x):\n    return 1234\ncheck(against=abs, function=f, cases=[1])"
    path = write_custom_lesson(tmp_path / "own.ipynb", IMPORT_CELL, cell)
    run_command("handout", tmp_path / "out", path)
    assert "1234" not in "".join(read_code_cells(tmp_path / "out/own.ipynb"))


def test_script_names_differ_in_more_than_letter_case():
    used_name = make_script_name("own", "area", used_names=[])
    assert make_script_name("own", "Area", [used_name]) == "own_Area_solution2.py"


def test_inserting_a_cell_changes_no_script_name(tmp_path):
    cells = (
        IMPORT_CELL,
        "FACTOR = 2",
        SOLUTION_CELL,
        "def double(x): pass\ncheck(double, key, CASES)",
    )
    for name, extra_cells in ("before", []), ("after", ["1"]):
        path = write_custom_lesson(tmp_path / "my lesson.ipynb", *extra_cells, *cells)
        run_command("handout", tmp_path / name, path)
        script_names = [script.name for script in (tmp_path / name).glob("*.py")]
        assert script_names == ["my_lesson_double_solution.py"]


def test_a_full_disk_leaves_no_partial_notebook(tmp_path, monkeypatch):
    def fail_to_flush(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail_to_flush)
        with pytest.raises(SystemExit, match=r"01_friction\.ipynb"):
            run_command("handout", tmp_path, "01_friction")
    assert list(tmp_path.iterdir()) == []
    assert "Wrote" in run_command("handout", tmp_path, "01_friction")


@pytest.mark.parametrize("is_separate_cell", [False, True])
@pytest.mark.parametrize("import_line", ["import mine as m", "from mine import g as m"])
def test_a_written_module_that_an_answer_to_a_packaged_lesson_uses_is_refused(
    tmp_path, import_line, is_separate_cell
):
    added_cells = ["%%writefile mine.py\ndef g(p, d): return p - d / 47"]
    answer = "def speed_after(p, d): return m\ncheck(speed_after)"
    if is_separate_cell:
        added_cells.append(import_line)
    else:
        answer = f"{import_line}\n{answer}"
    path = write_submission(tmp_path / "lesson.ipynb", before=added_cells, speed_after=answer)
    with pytest.raises(SystemExit, match=r"cell \d+ of lesson.ipynb adds mine to the packaged"):
        run_command("handout", tmp_path / "out", path)


@pytest.mark.parametrize(
    "cells",
    [
        ["def g(x): return x", "def f(x): return x\nprint(check(f, abs, [1]).message)"],
        [
            "def g(x, y): return y - x",
            "def f(x, y): return x - y\nresult = check(f, max, [(1, 2)])",
        ],
        ["def f(x): return -x", "check(f, abs, [1], mistakes={'Sign.': lambda x: -x})"],
        ["def f(x): return 2 * x", "print('Result:', check(f, lambda x: 2 * x, [1]))"],
        ["def f(x): pass\nassert check(f, abs, [1]).status == 'right'"],
    ],
)
def test_code_that_only_resembles_an_answer_is_handed_out(tmp_path, cells):
    path = write_custom_lesson(tmp_path / "own.ipynb", IMPORT_CELL, *cells)
    assert "Wrote" in run_command("handout", tmp_path / "out", path)


def test_a_data_file_that_the_student_version_names_is_reported_and_not_copied(tmp_path):
    names = "a.csv", "runs/1.npy", "b.txt", "setup.py", "private.csv", "unused.csv"
    write_files(tmp_path, dict.fromkeys(names, "") | {"kit.py": "open('b.txt')"})
    path = write_custom_lesson(
        tmp_path / "own.ipynb",
        "import kit\nopen('a.csv'), open(f\"runs/{1}.npy\"), f'{1}', '/', '', '.', '**', 'out.csv'",
        "%run -i setup.py",
        "def f(x): return open('private.csv')\ncheck(f, abs, [1])",
    )
    output_directory = tmp_path / "out"
    stdout = run_command("handout", output_directory, path)
    assert "Not copied: a.csv, b.txt, runs/1.npy, setup.py, which the code of own.ipynb" in stdout
    assert list_names(output_directory) == ["kit.py", "own.ipynb"]
    write_files(output_directory, dict.fromkeys(names, ""))
    assert "Not copied" not in run_command("handout", output_directory, path)
