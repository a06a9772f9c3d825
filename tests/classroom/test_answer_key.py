"""A custom lesson's answer key is independent of students' files, and earns them no mark."""

import json

import pytest

from tests.support.submissions import (
    copy_notebook,
    read_csv_rows,
    run_command,
    write_custom_lesson,
)

KIT_SOURCE = """from dataclasses import dataclass
FACTOR = 2
@dataclass
class Ball:
    x: int
CASES = [Ball(1), Ball(5)]
"""
SOLUTIONS_SOURCE = """import functools
@functools.cache
def reference(x):
    return 3 * x
def triple(x):
    return 3 * x
"""
SETUP_CELL = "import kit\nfrom poolbook.lessons import check\nfrom solutions import reference"
# The solution reads a module and a data file each time it is called.
FIRST_SOLUTION_CELL = """def key(ball):
    import kit
    return kit.Ball(kit.FACTOR * ball.x + int(open("offset.txt").read()))
MISTAKES = {"Unchanged.": lambda ball: ball}"""
SECOND_SOLUTION_CELL = "NUMBERS = [1, 2]"
DOUBLE_CELL = """def double(ball):
    from private import twice
    return twice(ball)
check(double, key, kit.CASES, mistakes=MISTAKES)"""
TRIPLE_CELL = "def triple(x):\n    pass\ncheck(triple, reference, NUMBERS)"
CORRECT_DOUBLE = "assert isinstance(ball, kit.Ball); return kit.Ball(2 * ball.x)"
# For each student: the bodies of `double` and `triple`, and the files that they submit.
SUBMISSIONS = {
    "correct": (CORRECT_DOUBLE, "return 3 * x", {}),
    "finished_kit": (
        "return kit.twice(ball)",
        "pass",
        {"kit.py": f"{KIT_SOURCE}def twice(ball): return Ball(2 * ball.x)"},
    ),
    "edited_kit": ("return ball", "pass", {"kit.py": f"{KIT_SOURCE}FACTOR = 1\nCASES = [Ball(0)]"}),
    "edited_data": ("return kit.Ball(2 * ball.x + 1)", "pass", {"offset.txt": "1"}),
    "edited_solutions": ("pass", "return x", {"solutions.py": "def reference(x): return x"}),
    "calls_solutions": ("return key(ball)", "return reference(x)", {}),
    "imports_solutions": (
        "from private import twice; return twice(ball)",
        "import solutions; return solutions.triple(x)",
        {},
    ),
}


def renumber_scripts(path, keep_cell_ids):
    """Give a submission the ``%run`` lines that poolbook 0.2 wrote, for other cell positions."""
    copy_notebook(path, path, "mine_double_solution.py", "mine_9.py")
    copy_notebook(path, path, "mine_triple_solution.py", "mine_11.py")
    document = json.loads(path.read_bytes())
    if not keep_cell_ids:
        for cell in document["cells"]:
            del cell["id"]
    path.write_text(json.dumps(document))


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    directory = tmp_path_factory.mktemp("teacher")
    (directory / "kit.py").write_text(KIT_SOURCE)
    (directory / "solutions.py").write_text(SOLUTIONS_SOURCE)
    (directory / "private.py").write_text("import kit\ntwice = lambda ball: kit.Ball(2 * ball.x)")
    (directory / "offset.txt").write_text("0")
    lesson_path = write_custom_lesson(
        directory / "mine.ipynb",
        *(SETUP_CELL, FIRST_SOLUTION_CELL, DOUBLE_CELL, SECOND_SOLUTION_CELL, TRIPLE_CELL),
        solution_sources=[FIRST_SOLUTION_CELL, SECOND_SOLUTION_CELL],
    )
    run_command("handout", directory / "out", lesson_path)
    class_directory = directory / "class"
    for student, (double_body, triple_body, files) in SUBMISSIONS.items():
        path = copy_notebook(directory / "out/mine.ipynb", class_directory / student / "a.ipynb")
        for parameter, body in ("ball", double_body), ("x", triple_body):
            stub = f"({parameter}):\n    # Your code here."
            copy_notebook(path, path, stub, f"({parameter}):\n    {body}")
        for file_name, text in files.items():
            (path.parent / file_name).write_text(text)
    for student, keep_cell_ids in ("numbered", True), ("numbered_without_ids", False):
        path = copy_notebook(
            class_directory / "correct/a.ipynb", class_directory / student / "a.ipynb"
        )
        renumber_scripts(path, keep_cell_ids)
    path = class_directory / "renamed_script/a.ipynb"
    copy_notebook(class_directory / "correct/a.ipynb", path, "mine_double", "draft_double")
    path = class_directory / "calls_older_script/a.ipynb"
    copy_notebook(class_directory / "calls_solutions/a.ipynb", path)
    script = (directory / "out/mine_double_solution.py").read_text()
    (path.parent / "mine_double_solution.py").write_text(f"{script}OLDER_CASES = []\n")
    run_command("mark", class_directory, "--lesson", lesson_path)
    rows = read_csv_rows(class_directory / "marks.csv")
    return {file_name.partition("/")[0]: row for file_name, row in rows.items()}


@pytest.mark.parametrize(
    "student", ["correct", "numbered", "numbered_without_ids", "renamed_script"]
)
def test_a_submission_finds_its_scripts_under_any_earlier_name(rows, student):
    assert (rows[student]["Mark"], rows[student]["Notes"]) == ("2", "")


def test_a_students_module_replaces_the_lessons_in_their_answer(rows):
    assert rows["finished_kit"]["double"] == "right"


def test_a_students_file_changes_no_solution_case_or_hint(rows):
    assert rows["edited_kit"]["double"] == "wrong"
    assert rows["edited_kit"]["double message"].startswith("Unchanged.")
    assert rows["edited_data"]["double"] == "wrong"
    assert rows["edited_solutions"]["triple"] == "wrong"


def test_the_teachers_solutions_earn_no_mark(rows):
    assert rows["calls_solutions"]["Mark"] == rows["imports_solutions"]["Mark"] == "0"
    assert "lesson's own solution" in rows["calls_solutions"]["double message"]
    assert "lesson's own solution" in rows["calls_older_script"]["double message"]
    assert "No module named 'private'" in rows["imports_solutions"]["double message"]


def test_the_handout_of_untagged_and_inline_solutions_runs_and_accepts_any_callable(tmp_path):
    lesson_path = write_custom_lesson(
        tmp_path / "mine.ipynb",
        "import numpy as np\nfrom poolbook.lessons import check\ndef key(x): return 2 * x",
        "CASES = [1, 2]\ndef double(x): return x + x\ncheck(double, key, CASES)",
        "def triple(x): pass\ncheck(triple, lambda x: 3 * x, CASES)",
    )
    run_command("handout", tmp_path / "out", lesson_path)
    path = copy_notebook(tmp_path / "out/mine.ipynb", tmp_path / "class/a.ipynb")
    # Each answer has the same code as its solution.
    copy_notebook(path, path, "def double(x):", "@np.vectorize\ndef double(x):\n    return 2 * x")
    copy_notebook(path, path, "check(triple", "triple = lambda x: 3 * x\ncheck(triple")
    run_command("mark", tmp_path / "class", "--lesson", lesson_path)
    row = read_csv_rows(tmp_path / "class/marks.csv")["a.ipynb"]
    assert (row["Mark"], row["Notes"]) == ("2", "")


def test_a_lambda_in_a_lessons_module_is_not_mistaken_for_an_inline_solution(tmp_path):
    (tmp_path / "kit.py").write_text("square = lambda x: x * x")
    cells = "import kit\nfrom poolbook.lessons import check", "def cube(x): pass"
    lesson_path = write_custom_lesson(
        tmp_path / "mine.ipynb", *cells, "check(cube, lambda x: x**3, [2, 3])"
    )
    run_command("handout", tmp_path / "out", lesson_path)
    for student, expression in ("own", "x * kit.square(x)"), ("delegating", "cube_solution(x)"):
        path = tmp_path / "class" / f"{student}.ipynb"
        copy_notebook(tmp_path / "out/mine.ipynb", path, "pass", f"return {expression}")
    run_command("mark", tmp_path / "class", "--lesson", lesson_path)
    rows = read_csv_rows(tmp_path / "class/marks.csv", key_column="Student")
    assert rows["own"]["cube"] == "right"
    assert "lesson's own solution" in rows["delegating"]["cube message"]
