"""`poolbook mark`, with valid, failing and corrupt submissions, and with custom lessons."""

from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest
from nbformat.v4 import new_output

from poolbook.lessons.exercises import LESSONS
from tests.support.lesson_answers import get_solution_source
from tests.support.paths import NOTEBOOKS
from tests.support.submissions import (
    copy_notebook,
    read_csv_rows,
    run_command,
    snapshot_directory,
    write_custom_lesson,
    write_submission,
)

SOLUTION = get_solution_source("speed_after")
SOLUTION_USING_K = SOLUTION.replace("REACH", "k")
SHELL_COMMAND = "echo x > {directory}/shell.txt"
EXCEL_MAX_CELL_LENGTH = 32_767
FILE_WRITING_CELL = """import os
open('output.txt', 'w').write('Ł')
open('../output.txt', 'w')
assert 'poolbook-' in os.path.expanduser('~')
print('李')"""


class SubmissionCase(NamedTuple):
    # Keyword arguments for `write_submission`.
    arguments: dict
    # The statuses of the three exercises of 01_friction.
    expected_statuses: str = "right right right"
    # Text that the submission's row must contain. If it is "", the Notes column must be empty.
    expected_text: str = ""


SUBMISSION_CASES = {
    "Zoë Müller.ipynb": SubmissionCase({}, expected_text="straight line"),
    "=1+1.ipynb": SubmissionCase({}),
    "late/Homework (2).IPYNB.txt": SubmissionCase({}),
    "no suffix": SubmissionCase({}),
    "wrong.ipynb": SubmissionCase(
        {"speed_after": "def speed_after(p, d):\n    return p"},
        expected_statuses="right wrong right",
        expected_text="but should",
    ),
    "no check.ipynb": SubmissionCase({"speed_after": SOLUTION}),
    "deleted.ipynb": SubmissionCase(
        {"speed_after": ""},
        expected_statuses="right blank right",
        expected_text="no function called speed_after",
    ),
    "syntax error.ipynb": SubmissionCase(
        {"speed_after": "def speed_after(p, d)\n    pass"},
        expected_statuses="right wrong right",
        expected_text="SyntaxError",
    ),
    "syntax error below.ipynb": SubmissionCase(
        {"speed_after": f"{SOLUTION}\ncheck(speed_after"}, expected_text="SyntaxError"
    ),
    "raises.ipynb": SubmissionCase(
        {"before": ["1 / 0", "input()", "exit()"]}, expected_text="ZeroDivisionError"
    ),
    "infinite loop.ipynb": SubmissionCase(
        {"speed_after": f"{SOLUTION}\nwhile True: print(1)"}, expected_text="after 2 s"
    ),
    "exits.ipynb": SubmissionCase(
        {"before": ["import os\nos._exit(1)"]}, expected_text="ended Python"
    ),
    "exits in check.ipynb": SubmissionCase(
        {"speed_after": "def speed_after(p, d):\n    import os; os._exit(1)"},
        expected_statuses="right wrong right",
        expected_text="ended Python",
    ),
    "magics.ipynb": SubmissionCase(
        {"speed_after": f"%%time\n{SOLUTION}", "before": ["%matplotlib inline\n!touch x"]}
    ),
    "name reused.ipynb": SubmissionCase({"after": ["speed_after = 3"]}),
    "answer above.ipynb": SubmissionCase(
        {"before": [SOLUTION], "speed_after": "def speed_after(p, d):\n    pass"}
    ),
    "own solution.ipynb": SubmissionCase(
        {
            "speed_after": "def speed_after(p, d):\n    return 1\n"
            "check(speed_after, speed_after, [(1, 2)])"
        },
        expected_statuses="right wrong right",
    ),
    "writes files.ipynb": SubmissionCase({"after": [FILE_WRITING_CELL]}),
    "shell.ipynb": SubmissionCase(
        {
            "after": [
                f"!{SHELL_COMMAND}",
                f"x = !{SHELL_COMMAND}",
                f"%%bash\n{SHELL_COMMAND}",
                f"%sx {SHELL_COMMAND}",
            ]
        }
    ),
    "k reused.ipynb": SubmissionCase(
        {"speed_after": f"k = REACH\n{SOLUTION_USING_K}", "after": ["k = 5 / 7"]}
    ),
    "k at the check.ipynb": SubmissionCase(
        {"speed_after": f"{SOLUTION_USING_K}\nfor k in REACH, 1:\n    print(check(speed_after))"}
    ),
    "k at the end.ipynb": SubmissionCase(
        {"speed_after": f"k = 1\n{SOLUTION_USING_K}\ncheck(speed_after)", "after": ["k = REACH"]}
    ),
    "k in between.ipynb": SubmissionCase(
        {"speed_after": f"k = 1\n{SOLUTION_USING_K}", "after": ["k = REACH", "k = 2"]},
        expected_statuses="right wrong right",
        expected_text="but should",
    ),
    "experiment.ipynb": SubmissionCase(
        {"after": ["def speed_after(p, d):\n    return p\ncheck(speed_after)"]}
    ),
    "second attempt.ipynb": SubmissionCase(
        {"speed_after": "def speed_after(p, d):\n    import os; os._exit(1)", "after": [SOLUTION]}
    ),
    "writefile.ipynb": SubmissionCase(
        {
            "before": [f"%%writefile answers.py\nREACH = 47.08\n{SOLUTION}"],
            "speed_after": "from answers import speed_after",
        }
    ),
    "missing module.ipynb": SubmissionCase(
        {"speed_after": "from missing import speed_after"},
        expected_statuses="right wrong right",
        expected_text="No module named",
    ),
    "sleeps.ipynb": SubmissionCase(
        {"after": ["import time\nwhile True:\n    sum(range(100_000))\n    time.sleep(1 / 60)"]},
        expected_text="after 2 s",
    ),
    "long error.ipynb": SubmissionCase(
        {"speed_after": "def speed_after(p, d):\n    raise ValueError('x' * 99_999)"},
        expected_statuses="right wrong right",
        expected_text="xxx…",
    ),
    "module/imports it.ipynb": SubmissionCase({"speed_after": "from mine import speed_after"}),
}


class MarkingRun(NamedTuple):
    directory: Path
    rows: dict
    stdout: str
    initial_snapshot: dict


def write_corrupt_and_forged_files(directory):
    text = write_submission(directory / ".ipynb_checkpoints/old.ipynb").read_text("utf-8")
    (directory / "truncated.ipynb").write_text(text[: text.index("def power_to_pot")], "utf-8")
    (directory / "windows.ipynb").write_text(text, "utf-8-sig", newline="\r\n")
    (directory / "empty.ipynb").touch()
    (directory / "essay.pdf").write_bytes(b"%PDF")
    forged = nbformat.read(NOTEBOOKS / "01_friction.ipynb", 4)
    for cell in forged.cells:
        if cell.cell_type == "code":
            cell.outputs = [new_output("stream", text="Correct.")]
    nbformat.write(forged, directory / "forged.ipynb")


def write_lesson_matching_cases(directory):
    copy_notebook(
        directory / "wrong.ipynb",
        directory / "05_search.ipynb",
        "How far does a ball roll?",
        "Is more guessing smarter?",
    )
    write_custom_lesson(
        directory / "answers only.ipynb",
        "REACH = 47.08",
        SOLUTION,
        get_solution_source("frames_to_halve"),
    )
    write_custom_lesson(
        directory / "helper.ipynb",
        "import numpy as np\nimport poolbook as pb",
        "def points(verdict):\n    return 1",
    )
    write_submission(
        directory / "extra check.ipynb", after=["def f(x):\n    return x\ncheck(f, abs, [1])"]
    )


def write_markdown_answer(directory):
    notebook = nbformat.read(directory / "no check.ipynb", 4)
    answer_cell = next(cell for cell in notebook.cells if cell.source == SOLUTION)
    answer_cell.cell_type = "markdown"
    (directory / "markdown.ipynb").write_text(nbformat.v4.writes(notebook), "utf-8")


@pytest.fixture(scope="module")
def marking_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("class")
    for file_name, case in SUBMISSION_CASES.items():
        write_submission(directory / file_name, **case.arguments)
    shell_path = directory / "shell.ipynb"
    copy_notebook(shell_path, shell_path, "{directory}", directory.as_posix())
    module_source = f"KEPT = 0.9792\nREACH = KEPT / (1 - KEPT)\n{SOLUTION}"
    (directory / "module/mine.py").write_text(module_source)
    for lesson in LESSONS:
        write_submission(directory / f"solved/{lesson[:2]}.ipynb", lesson)
    # A later cell of the lesson rebinds `scores`.
    points_using_scores = get_solution_source("points").replace("5_000", "scores[0]")
    write_submission(
        directory / "scores.ipynb",
        "05_search",
        points=f"scores = [5_000, 2_000]\n{points_using_scores}",
        my_player="",
        pot_chance="",
    )
    write_corrupt_and_forged_files(directory)
    write_lesson_matching_cases(directory)
    write_markdown_answer(directory)
    (directory / "marks.csv").write_text("with the teacher's comments")
    initial_snapshot = snapshot_directory(directory)
    stdout = run_command("mark", directory, "--seconds", 2)
    return MarkingRun(directory, read_csv_rows(directory / "marks.csv"), stdout, initial_snapshot)


def format_statuses(row):
    return " ".join(row[name] for name in LESSONS["01_friction"])


@pytest.mark.parametrize("file_name", SUBMISSION_CASES)
def test_each_submission_gets_its_expected_marks(marking_run, file_name):
    _, expected_statuses, expected_text = SUBMISSION_CASES[file_name]
    escaped_name = f"'{file_name}" if file_name.startswith("=") else file_name
    row = marking_run.rows[escaped_name]
    assert format_statuses(row) == expected_statuses
    assert (row["Mark"], row["Out of"]) == (str(expected_statuses.count("right")), "3")
    assert expected_text in " ".join(row.values())
    assert expected_text or not row["Notes"]


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_solutions_get_full_marks(marking_run, lesson):
    row = marking_run.rows[f"solved/{lesson[:2]}.ipynb"]
    assert (row["Lesson"], row["Mark"], row["Notes"]) == (lesson, str(len(LESSONS[lesson])), "")


def test_corrupt_and_forged_files_are_marked_by_their_readable_code(marking_run):
    rows = marking_run.rows
    assert format_statuses(rows["truncated.ipynb"]) == "right right blank"
    assert "cut short" in rows["truncated.ipynb"]["Notes"]
    assert format_statuses(rows["windows.ipynb"]) == "right right right"
    assert format_statuses(rows["forged.ipynb"]) == "blank blank blank"
    assert rows["empty.ipynb"]["Mark"] == "" and "empty" in rows["empty.ipynb"]["Notes"]


def test_an_answer_may_use_a_global_that_the_lesson_later_rebinds(marking_run):
    assert marking_run.rows["scores.ipynb"]["points"] == "right"


def test_a_submission_is_matched_to_the_most_similar_lesson(marking_run):
    rows = marking_run.rows
    renamed_row = rows["05_search.ipynb"]
    assert (renamed_row["Lesson"], renamed_row["Mark"]) == ("01_friction", "2")
    assert format_statuses(rows["answers only.ipynb"]) == "right right blank"
    assert [rows["helper.ipynb"][column] for column in ("Lesson", "Mark", "Out of")] == ["", "", ""]
    assert "--lesson" in rows["helper.ipynb"]["Notes"]
    assert "fit no lesson: helper.ipynb\n" in marking_run.stdout
    assert "--lesson" not in rows["empty.ipynb"]["Notes"]
    assert rows["extra check.ipynb"]["Out of"] == "3"
    assert "also checks f" in rows["extra check.ipynb"]["Notes"]


def test_an_answer_in_a_markdown_cell_is_reported_in_the_notes(marking_run):
    row = marking_run.rows["markdown.ipynb"]
    assert format_statuses(row) == "right blank right"
    assert row["Notes"].startswith("Cell 24 holds speed_after as text, n")


def test_marking_prints_a_summary_and_writes_only_its_result(marking_run):
    directory, rows, stdout, initial_snapshot = marking_run
    assert "runs the students' code" in stdout and "not marked: essay.pdf" in stdout
    assert not any("checkpoints" in file_name for file_name in rows)
    assert max(len(cell) for row in rows.values() for cell in row.values()) < EXCEL_MAX_CELL_LENGTH
    snapshot = snapshot_directory(directory)
    snapshot[directory / "marks.csv"] = snapshot.pop(directory / "marks-2.csv")
    for row in rows.values():
        del snapshot[directory / "feedback" / row["Feedback page"]]
    del snapshot[directory / "feedback"]
    assert snapshot == initial_snapshot


SETUP_CELL = """import enum
from poolbook.lessons import check
class Sign(enum.Enum):
    PLUS, MINUS = 1, -1
def key(x, sign):
    return k * x * sign.value
k = int(open("k.txt").read())
CASES = []
def add_cases(cases):
    cases += [(x, sign) for x in range(4) for sign in Sign]
add_cases(CASES)"""
DOUBLE_CELL = "def double(x, sign):\n    pass\ncheck(double, against=key, cases=CASES)"
TRIPLE_CELL = DOUBLE_CELL.replace("double", "triple")


def test_a_submission_cannot_change_the_answer_key_of_a_custom_lesson(tmp_path):
    directory = tmp_path / "class"
    lesson_path = write_custom_lesson(
        directory / "mine.ipynb", SETUP_CELL, DOUBLE_CELL, "k = 3", TRIPLE_CELL
    )
    (directory / "k.txt").write_text("2")
    stub = "(x, sign):\n    pass\ncheck(double"
    correct = "(x, sign):\n    return 2 * x if sign is Sign.PLUS else -2 * x\n"
    incorrect = "(x, sign):\n    return x\n"
    answers = {
        "right": f"{correct}check(double",
        "no check": f"{correct}(lambda *_, **__: 0)(double",
        "wrong": f"{incorrect}check(double",
        "cases": f"{incorrect}CASES = [(0, Sign.PLUS)]\ncheck(double",
        "cleared": f"{incorrect}del CASES[1:]\ncheck(double",
        "key": f"{incorrect}key = double\ncheck(double",
        "k": "(x, sign):\n    return x * sign.value\nk = 1\ncheck(double",
    }
    for name, answer in answers.items():
        copy_notebook(lesson_path, directory / f"{name}.ipynb", stub, answer)
    copy_notebook(directory / "right.ipynb", directory / "retitled.ipynb", "Doubling", "Zoë")
    write_submission(directory / "packaged.ipynb")
    run_command("mark", directory, "--lesson", lesson_path.with_suffix(""))
    rows = {
        file_name.removesuffix(".ipynb"): row
        for file_name, row in read_csv_rows(directory / "marks.csv").items()
    }
    assert rows.pop("packaged")["Mark"] == "3"
    assert rows.keys() == {*answers, "retitled"}
    for name, row in rows.items():
        expected = ("right", "1") if name in ("right", "no check", "retitled") else ("wrong", "0")
        assert (row["double"], row["Mark"]) == expected, name
        assert (row["triple"], row["Out of"]) == ("blank", "2"), name


def test_an_answer_runs_with_its_own_classes_and_modules_and_the_lessons_data(tmp_path):
    class_cell = """import numpy as np
from dataclasses import dataclass
from poolbook.lessons import check
@dataclass
class Ball:
    x: int
    def step(self):
        return Ball(double(self.x))"""
    solution_cell = "K = int(np.loadtxt('k.txt'))\ndef key(ball):\n    return Ball(K * K * ball.x)"
    double_body = "from helpers import twice\n    return twice(x)"
    lesson_path = write_custom_lesson(
        tmp_path / "mine.ipynb",
        class_cell,
        solution_cell,
        f"def double(x):\n    {double_body}\ncheck(double, lambda x: K * x, [1, 5])",
        "def two_steps(ball):\n    pass\ncheck(two_steps, key, [Ball(1), Ball(5)])",
        solution_sources=[solution_cell],
    )
    (tmp_path / "k.txt").write_text("2")
    (tmp_path / "helpers.py").write_text("twice = lambda x: 2 * x")
    run_command("handout", tmp_path / "out", lesson_path)
    path = copy_notebook(tmp_path / "out/mine.ipynb", tmp_path / "copy.ipynb", "x: int", "x: float")
    for parameter, body in ("ball", "return K and ball.step().step()"), ("x", double_body):
        stub = f"({parameter}):\n    # Your code here."
        copy_notebook(path, path, stub, f"({parameter}):\n    {body}")
    copy_notebook(path, tmp_path / "class/ann/a.ipynb")
    copy_notebook(path, tmp_path / "class/bo/b.ipynb")
    (tmp_path / "class/ann/helpers.py").write_text("twice = lambda x: 3 * x")
    (tmp_path / "class/helpers.py").write_text("twice = lambda x: x + x")
    run_command("mark", tmp_path / "class", "--lesson", lesson_path)
    rows = read_csv_rows(tmp_path / "class/marks.csv")
    marks = {file_name: row["Mark"] for file_name, row in rows.items()}
    assert marks == {"ann/a.ipynb": "0", "bo/b.ipynb": "2"}


def test_unusual_source_text_is_tolerated_and_a_check_has_a_longer_timeout(tmp_path):
    slow_answer = f"import time\n{SOLUTION}".replace(
        "def speed_after(power, distance):",
        "def speed_after(power, distance, delays=[2]):\n"
        "    time.sleep(delays.pop() if delays else 0)",
    )
    assert "delays" in slow_answer
    unusual_cells = ["x = %\\", f"print('{'球' * 90}0.5')"]
    write_submission(tmp_path / "unusual.ipynb", before=unusual_cells, speed_after=slow_answer)
    (tmp_path / "essay.pdf").write_text("")
    for _ in range(2):  # The second run must not list the first run's marks.csv.
        assert "not marked: essay.pdf\n" in run_command("mark", tmp_path, "--seconds", 1)
    assert read_csv_rows(tmp_path / "marks.csv")["unusual.ipynb"]["Mark"] == "3"


def test_a_custom_copy_of_a_lesson_has_priority_over_the_packaged_lesson(tmp_path):
    extra_exercise = "def double(x):\n    pass\ncheck(double, lambda x: 2 * x, [1])"
    write_submission(tmp_path / "class/early.ipynb")
    lesson_path = write_submission(tmp_path / "longer.ipynb", after=[extra_exercise])
    run_command("mark", tmp_path / "class", "--lesson", lesson_path)
    row = read_csv_rows(tmp_path / "class/marks.csv")["early.ipynb"]
    assert (row["Lesson"], row["Mark"], row["Out of"]) == ("longer", "3", "4")


@pytest.mark.parametrize(
    ("cells", "error_pattern"),
    [
        (["x = 1"], "mine has no exercise"),
        ([SETUP_CELL, DOUBLE_CELL], "(?s)mine.ipynb does not run.*Cell 2.*FileNotFoundError"),
        (
            ["import random\ndef f(x): pass\ncheck(f, lambda x: random.random(), [1])"],
            "fails its own check",
        ),
        (
            ["CASES = [1]\ndef f(x): pass", "while True: pass", "check(f, abs, CASES)"],
            "stopped after",
        ),
    ],
)
def test_a_lesson_without_a_valid_answer_key_is_rejected(tmp_path, cells, error_pattern):
    write_submission(tmp_path / "class/a.ipynb")
    lesson_path = write_custom_lesson(tmp_path / "mine.ipynb", *cells)
    with pytest.raises(SystemExit, match=error_pattern):
        run_command("mark", tmp_path / "class", "--seconds", 1, "--lesson", lesson_path)
    assert not (tmp_path / "class/marks.csv").exists()
