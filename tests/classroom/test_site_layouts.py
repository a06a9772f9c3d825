"""One seeded class, packed in each site's layout, has the same students, files and marks."""

import sys
from random import Random
from typing import NamedTuple

import nbformat
import pytest
from nbclient import NotebookClient

from poolbook.classroom.submissions import load_submissions
from tests.support.submissions import (
    make_archive_bytes,
    make_notebook_bytes,
    read_csv_rows,
    run_command,
    snapshot_directory,
    write_archive,
    write_files,
)

SETUP_CELL = "from poolbook.lessons import check\nimport kit"
CHECK_LINE = "check(scale, lambda x: 6 * x, [1, 2])"
LESSON_FILES = {"kit.py": "FACTOR = None", "factor.csv": "1"}
# This file replaces the lesson's file of the same name.
CLASS_FILES = {"factor.csv": "6"}
IMPORT_KEYWORD = "lazy import" if sys.version_info >= (3, 15) else "import"


class Technique(NamedTuple):
    """A way to obtain the factor. The student's value replaces "{}" in `files`."""

    preamble: str
    expression: str
    files: dict


TECHNIQUES = [
    Technique("", "kit.FACTOR", {"kit.py": "FACTOR = {}"}),
    Technique("import sys\nsys.path.append('lib')\nimport deep", "deep.K", {"lib/deep.py": "K={}"}),
    Technique(f"{IMPORT_KEYWORD} helper", "helper.K", {"helper.py": "K = {}"}),
    Technique("", "int(open('readings (1).csv').read())", {"readings (1).csv": "{}"}),
    Technique("", "int(open('factor' + '.csv').read())", {"factor.csv": "{}"}),
]


class Student(NamedTuple):
    name: str
    files: dict
    expected_mark: str

    @property
    def username(self):
        return self.name.replace(" ", "").lower()


def make_answer(preamble, expression):
    definition = f"def scale(x):\n    return x * {expression}"
    return make_notebook_bytes(SETUP_CELL, preamble, f"{definition}\n{CHECK_LINE}")


def generate_class(rng):
    """Return students who use each technique with a right and a wrong value, and special cases."""
    work = []
    for preamble, expression, templates in TECHNIQUES:
        for value in 6, rng.randrange(7, 99):
            files = {name: template.format(value).encode() for name, template in templates.items()}
            files["lab.ipynb"] = make_answer(preamble, expression)
            work.append((files, str(int(value == 6))))
    work += [
        ({"lab.ipynb": make_answer("", "int(open('factor.csv').read())")}, "1"),
        ({"lab.ipynb": make_answer("import helper", "helper.K")}, "0"),  # It lacks the module.
        ({"helper.py": b"K = 6"}, ""),
        ({"essay.pdf": b"%PDF"}, ""),
    ]
    rng.shuffle(work)
    return [Student(f"Student É{index}", *entry) for index, entry in enumerate(work)]


STUDENTS = generate_class(Random(0))
EARLIER_FILES = {"lab.ipynb": make_answer("", "0"), "helper.py": b"K = 6", "old.csv": b""}


def list_uploads(student):
    """Return the files for a site that accepts no directories, so that a student uploads a zip."""
    if any("/" in name for name in student.files):
        return {"work.zip": make_archive_bytes(student.files)}
    return student.files


def add_prefix(prefix, files):
    return {prefix + name: contents for name, contents in files.items()}


def pack_directories(student, _user_id):
    return add_prefix(f"{student.name}/", student.files)


def pack_archives(student, _user_id):
    return {f"{student.name}.zip": make_archive_bytes(add_prefix("work/", student.files))}


def pack_moodle(student, user_id):
    return add_prefix(f"{student.name}_{user_id}_assignsubmission_file/", student.files)


def pack_flat_moodle(student, user_id):
    return add_prefix(f"{student.name}_{user_id}_assignsubmission_file_", list_uploads(student))


def pack_canvas(student, user_id):
    prefix = f"{student.username}_{'LATE_' if user_id % 3 == 0 else ''}{user_id}"
    uploads = enumerate(list_uploads(student).items())
    return {f"{prefix}_9{user_id}{index}_{name}": contents for index, (name, contents) in uploads}


def pack_blackboard(student, _user_id):
    files = {}
    for day, uploads in (7, EARLIER_FILES), (8, list_uploads(student)):
        prefix = f"Lab_1_{student.username}_attempt_2027-01-0{day}-10-00-00"
        files[f"{prefix}.txt"] = f"Name: {student.name} ({student.username})\n".encode()
        files |= add_prefix(f"{prefix}_", uploads)
    return files


def pack_teams(student, _user_id):
    earlier_files = add_prefix(f"{student.name}/Lab/Version 9/", EARLIER_FILES)
    return earlier_files | add_prefix(f"{student.name}/Lab/Version 10/", student.files)


LAYOUTS = {
    "directories": pack_directories,
    "archives": pack_archives,
    "moodle": pack_moodle,
    "flat moodle": pack_flat_moodle,
    "canvas": pack_canvas,
    "blackboard": pack_blackboard,
    "teams": pack_teams,
}
CONTAINERS = "directory", "zip", "zip with a top directory", "zip in a directory"
QUICK_CASES = [("canvas", "directory"), ("teams", "zip with a top directory")]
MARKING_CASES = [
    pytest.param(*case, marks=[] if case in QUICK_CASES else [pytest.mark.thorough])
    for case in [(layout, container) for layout in LAYOUTS for container in CONTAINERS[:3]]
]


def write_class(directory, layout, container):
    """Write the class below `directory`, and return the path to pass to `poolbook mark`."""
    files = dict(CLASS_FILES)
    for user_id, student in enumerate(STUDENTS, 101):
        files |= LAYOUTS[layout](student, user_id)
    match container:
        case "directory":
            return write_files(directory / "class", files)
        case "zip":
            return write_archive(directory / "class.zip", files)
        case "zip with a top directory":
            return write_archive(directory / "class.zip", add_prefix("Week 1/", files))
        case "zip in a directory":
            return write_files(directory / "class", {"export.zip": make_archive_bytes(files)})


def get_expected_name(student, layout):
    return student.username if layout == "canvas" else student.name


def read_workspace(submission):
    """Return the contents of the files in a submission's working directory, except a receipt."""
    if submission.notebook is None:
        return None
    return {"lab.ipynb": submission.notebook.path.read_bytes()} | {
        name: path.read_bytes()
        for name, path in submission.workspace.files.items()
        if not name.startswith("../") and not name.endswith(".txt")
    }


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_each_student_only_their_own_and_shared_files(
    tmp_path, layout, container
):
    submissions, _ = load_submissions(write_class(tmp_path, layout, container), tmp_path)
    current = [submission for submission in submissions if not submission.is_superseded]
    assert len(current) == len(STUDENTS)
    assert len(submissions) == len(STUDENTS) * (2 if layout in ("blackboard", "teams") else 1)
    assert {submission.student_name: read_workspace(submission) for submission in current} == {
        get_expected_name(student, layout): (
            {"factor.csv": b"6"} | student.files if student.expected_mark else None
        )
        for student in STUDENTS
    }


@pytest.mark.parametrize(("layout", "container"), MARKING_CASES)
def test_each_layout_gives_the_same_marks(tmp_path, layout, container):
    lesson = make_notebook_bytes(SETUP_CELL, f"def scale(x):\n    pass\n{CHECK_LINE}")
    write_files(tmp_path / "lesson", LESSON_FILES | {"lab.ipynb": lesson})
    source_path = write_class(tmp_path, layout, container)
    initial_snapshot = snapshot_directory(tmp_path)
    run_command("mark", source_path, "--lesson", tmp_path / "lesson/lab.ipynb")

    output_directory = source_path if container == "directory" else tmp_path
    rows = read_csv_rows(output_directory / "marks.csv").values()
    current_rows = [row for row in rows if "superseded" not in row["Notes"]]
    assert sorted((row["Student"], row["Mark"]) for row in current_rows) == sorted(
        (get_expected_name(student, layout), student.expected_mark) for student in STUDENTS
    )
    assert not any(row["Notes"] for row in current_rows if row["Mark"] == "1")
    snapshot = snapshot_directory(tmp_path)
    assert initial_snapshot.items() <= snapshot.items()
    assert len(snapshot) - len(initial_snapshot) == len(["marks.csv", "feedback", *rows])


@pytest.mark.parametrize(
    "student",
    [
        pytest.param(student, id=student.name, marks=[pytest.mark.thorough] if index else [])
        for index, student in enumerate(student for student in STUDENTS if student.expected_mark)
    ],
)
def test_the_expected_mark_is_that_of_run_all_in_a_real_kernel(tmp_path, student):
    write_files(tmp_path, LESSON_FILES | CLASS_FILES | student.files)
    notebook = nbformat.read(tmp_path / "lab.ipynb", 4)
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=tmp_path)
    feedback_text = notebook.cells[-1].outputs[-1].data["text/plain"]
    assert feedback_text.startswith("Correct." if student.expected_mark == "1" else "Not yet.")
