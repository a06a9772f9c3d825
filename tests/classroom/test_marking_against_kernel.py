"""Randomly generated submissions get the same marks from `poolbook mark` as in a real kernel.

An exercise is right if it was right after the cell that defined it, at a check, or at the end.
"""

import json
import re
from pathlib import Path
from random import Random
from typing import NamedTuple

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from poolbook.lessons.exercises import LESSONS
from tests.support.lesson_answers import (
    CORRECT_ANSWERS,
    WRONG_ANSWERS,
    get_solution_source,
    replace_body,
)
from tests.support.submissions import read_csv_rows, run_command

pytestmark = pytest.mark.thorough

SUBMISSIONS_PER_LESSON = 5
# The number of each lesson's submissions that also run in a real kernel.
KERNEL_RUNS_PER_LESSON = 1
# The statuses in ascending order.
STATUSES = ["blank", "wrong", "right"]

# The first cell in the real kernel. It records statuses with an IPython hook and the real `check`.
RECORDER_SOURCE = """
import json, poolbook.lessons as _lessons
_statuses, _last_checked, _original_check = {}, {}, _lessons.check

def _check_and_record(function):
    feedback = _original_check(function)
    _statuses.setdefault(function.__name__, []).append(feedback.status)
    return feedback

def _check_answers(_=None, include_unchanged=False):
    for name in EXERCISE_NAMES:
        function = globals().get(name)
        if callable(function) and (include_unchanged or function is not _last_checked.get(name)):
            _last_checked[name] = function
            _check_and_record(function)

_lessons.check = _check_and_record
get_ipython().events.register("post_run_cell", _check_answers)
"""
# The last cell in the real kernel.
REPORT_SOURCE = "_check_answers(include_unchanged=True)\nprint(json.dumps(_statuses))"


class GeneratedSubmission(NamedTuple):
    path: Path
    expected_statuses: dict


def add_global_dependency(source):
    """Make the function in `source` fail unless the global `k` is 1."""
    signature, body = source.split("\n", 1)
    return f"k = 1\n{signature}\n    assert k == 1\n{body}"


def generate_answer(name, rng):
    """Return the exercise cell (None to keep the stub), cells to append and the expected status."""
    solution = get_solution_source(name)
    correct = rng.choice([solution, *(replace_body(name, body) for body in CORRECT_ANSWERS[name])])
    old_text, new_text, *_ = WRONG_ANSWERS[name][0]
    mutated = solution.replace(old_text, new_text)
    constant = replace_body(name, "return 'no'")
    dependent = add_global_dependency(correct)
    check_call = rng.choice([f"\ncheck({name})", f"\nprint(check({name}))", ""])
    return rng.choice(
        [
            (None, [], "blank"),
            (None, [correct], "right"),
            (mutated + check_call, [], "wrong"),
            (constant + check_call, [f"{name} = 3"], "wrong"),
            (constant + check_call, [correct + check_call], "right"),
            (correct + check_call, [], "right"),
            (correct + check_call, [constant + check_call], "right"),
            (correct + check_call, [f"{name} = 3"], "right"),
            (f"%%time\n{correct}{check_call}", [], "right"),
            (dependent + check_call, ["k = 5 / 7"], "right"),
            (f"{dependent}\ncheck({name})\nk = 2", [], "right"),
            (f"{dependent}\nk = 2{check_call}", ["k = 3"], "wrong"),
        ]
    )


def generate_submission(student_version_path, exercise_names, rng):
    """Return a notebook with random answers and edits, and the expected status of each exercise."""
    notebook = nbformat.read(student_version_path, 4)
    cells = notebook.cells
    expected_statuses = {}
    appended_cells = []
    for name in exercise_names:
        cell = next(cell for cell in cells if f"def {name}(" in cell.source)
        source, appended_sources, expected_statuses[name] = generate_answer(name, rng)
        preamble = cell.source.partition(f"def {name}(")[0]
        if source is not None:
            cell.source = re.sub(r"\A(%%time\n)?", rf"\1{preamble}", source)
        if rng.random() < 0.3:  # Duplicate the cell.
            cells.insert(cells.index(cell), new_code_cell(cell.source))
        if rng.random() < 0.3 and not preamble:  # Move the cell to the end.
            appended_cells.append(cells.pop(cells.index(cell)))
        appended_cells += map(new_code_cell, appended_sources)
    cells.insert(1, new_code_cell("import math"))
    cells += [*appended_cells, new_code_cell("k = 0")]
    unrelated_sources = ["scores = distance = 4", "def points_of(x): return x", "print(1)"]
    for _ in range(3):
        source = rng.choice(unrelated_sources)
        cells.insert(rng.randrange(3, len(cells)), new_code_cell(source))
    cells[0].source = rng.choice(["# My name", "# Is more guessing smarter?", cells[0].source])
    return notebook, expected_statuses


@pytest.fixture(scope="module")
def submissions_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("class")


@pytest.fixture(scope="module")
def submissions(tmp_path_factory, submissions_directory):
    """The generated submissions, keyed by lesson name and index."""
    handout_directory = tmp_path_factory.mktemp("handouts")
    run_command("handout", handout_directory)
    submissions = {}
    for lesson, names in LESSONS.items():
        for index in range(SUBMISSIONS_PER_LESSON):
            rng = Random(f"{lesson} {index}")
            notebook, statuses = generate_submission(
                handout_directory / f"{lesson}.ipynb", names, rng
            )
            path = submissions_directory / f"{len(submissions)}.ipynb"
            nbformat.write(notebook, path)
            submissions[lesson, index] = GeneratedSubmission(path, statuses)
    return submissions


@pytest.fixture(scope="module")
def mark_rows(submissions, submissions_directory):
    run_command("mark", submissions_directory)
    return read_csv_rows(submissions_directory / "marks.csv")


def test_each_submission_gets_its_expected_marks(submissions, mark_rows):
    covered_statuses = set()
    for (lesson, _), (path, expected) in submissions.items():
        row = mark_rows[path.name]
        assert (row["Lesson"], {name: row[name] for name in expected}) == (lesson, expected), row
        assert (row["Mark"], row["Out of"]) == (str([*expected.values()].count("right")), "3")
        covered_statuses.update(expected.values())
    assert covered_statuses == set(STATUSES)


@pytest.mark.parametrize("index", range(KERNEL_RUNS_PER_LESSON))
@pytest.mark.parametrize("lesson", LESSONS)
def test_marks_equal_those_of_a_real_kernel(submissions, mark_rows, lesson, index, tmp_path):
    path = submissions[lesson, index].path
    names = LESSONS[lesson]
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(0, new_code_cell(f"EXERCISE_NAMES = {names}\n{RECORDER_SOURCE}"))
    notebook.cells.append(new_code_cell(REPORT_SOURCE))
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=tmp_path)
    kernel_statuses = json.loads(notebook.cells[-1].outputs[-1].text)
    for name in names:
        assert mark_rows[path.name][name] == max(kernel_statuses[name], key=STATUSES.index)
