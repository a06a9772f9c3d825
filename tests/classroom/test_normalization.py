"""Finding students and their files without running anything: names, archives and ownership."""

import json
import shutil
import unicodedata
import zipfile
from pathlib import Path

import nbformat
import pytest

from poolbook.classroom import archives, workspace
from poolbook.classroom.submissions import load_submissions
from poolbook.errors import InvalidInputError
from tests.support.submissions import (
    make_archive_bytes,
    make_notebook_bytes,
    write_archive,
    write_files,
)

NOTEBOOK = make_notebook_bytes("check(double)")
OTHER_LESSON = make_notebook_bytes("check(triple)")
IMPORTING_NOTEBOOK = make_notebook_bytes("import helpers", "check(double)")
BLACKBOARD_TIME = "attempt_2027-01-08-10-00-00"


@pytest.fixture
def load_class(tmp_path):
    """A function that writes a zip archive, and returns its submissions by file name."""

    def load_members(members):
        submissions, _ = load_submissions(write_archive(tmp_path / "class.zip", members), tmp_path)
        return {submission.file_name: submission for submission in submissions}

    return load_members


@pytest.mark.parametrize(
    "expected_names",
    [
        {"a.ipynb": "a", "b/lab.ipynb": "b", "c/week 1/lab.ipynb": "c"},
        {"top/a.ipynb": "a", "top/b.ipynb": "b"},
        {"a/lab.ipynb": "a"},
        {"a/lab.ipynb": "a", "a/lab-Copy1.ipynb": "a", "b/lab.ipynb": "b"},
        {"a.ipynb": "a", **{f"late/{name}.ipynb": f"late/{name}" for name in "bcd"}},
        {"a.ipynb": "a", **{f"week 2/{name}.ipynb": f"week 2/{name}" for name in "bc"}},
        {"a/lab.ipynb": "a", **{f"Late/{name}.ipynb": f"Late/{name}" for name in "bc"}},
        {"a.ipynb": "a", "b/lab.ipynb": "b", "b/lab-Copy1.ipynb": "b"},
        {"a/draft.ipynb": "a", "a/final.ipynb": "a", "b/lab.ipynb": "b"},
        {f"{stem}.ipynb": stem for stem in ("lab_1_101_a", "lab_1_102_b")},
        {f"{stem}.ipynb": stem for stem in ("lab_1_101_work", "lab_1_102_work")},
        {f"{stem}.ipynb": stem for stem in ("cs_101_5001_a", "cs_101_5002_b")},
        {"a_101_9001_lab.ipynb": "a", "a_101_9002_lab-1.ipynb": "a"},
        {f"{group}/{name}/lab.ipynb": f"{group}/{name}" for group in "12" for name in "ab"},
        {". Solo_12_assignsubmission_file/lab.ipynb": "Solo"},
        {"Student A_12_assignsubmission_file_/x_1_2_lab.ipynb": "Student A"},
        {"lab_1_2_a.ipynb": "lab_1_2_a", "lab_1_2_b.ipynb": "lab_1_2_b"},
        {f"Lab_1_{name}_{BLACKBOARD_TIME}_lab.ipynb": name for name in ("student_a", "b")},
        {f"lab_1_{number}_a.ipynb": f"lab_1_{number}_a" for number in (101, 102, 103)},
        {"top/a/Version 2/lab.ipynb": "a", "top/b/lab.ipynb": "b", "top/c/lab.ipynb": "c"},
        {"Submitted files/Student A/Lab/Versión 1/lab.ipynb": "Student A"},
    ],
)
def test_a_student_is_named_by_the_site_the_directory_or_the_file(load_class, expected_names):
    submissions = load_class(dict.fromkeys(expected_names, NOTEBOOK))
    assert {name: item.student_name for name, item in submissions.items()} == expected_names


@pytest.mark.parametrize(
    ("file_name", "source", "expected_name"),
    [
        ("a/lab.ipynb", 'STUDENT_NAME = " Student\\n B "  # Type it here', "Student B"),
        ("a/lab.ipynb", 'STUDENT_NAME = "Student B"\nSTUDENT_NAME = ""', "Student B"),
        ("a/lab.ipynb", 'STUDENT_NAME = ""', "a"),
        ("a/lab.ipynb", "STUDENT_NAME = Student B", "a"),
        ("a/lab.ipynb", "STUDENT_NAME = input()", "a"),
        ("a/lab.ipynb", f"STUDENT_NAME = '{'x' * 999}'", "x" * 80),
        ("studenta_1_2_lab.ipynb", 'STUDENT_NAME = "Student B"', "studenta"),
    ],
)
def test_a_typed_name_is_used_if_no_site_gives_one(load_class, file_name, source, expected_name):
    submissions = load_class({file_name: make_notebook_bytes(source)})
    assert submissions[file_name].student_name == expected_name


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("name", ["Zoë Müller", "Łucja Żak", "José Núñez", "李明", "Иван"])
def test_names_in_a_macos_archive_are_decoded_and_composed(tmp_path, name, form):
    encoded_name = unicodedata.normalize(form, name).encode()
    placeholder = b"x" * len(encoded_name)  # An ASCII name leaves the UTF-8 flag unset.
    contents = make_archive_bytes({f"{placeholder.decode()}/lab.ipynb": NOTEBOOK})
    (tmp_path / "class.zip").write_bytes(contents.replace(placeholder, encoded_name))
    (submission,), _ = load_submissions(tmp_path / "class.zip", tmp_path)
    assert submission.student_name == name


def test_renamed_and_zipped_notebooks_are_found(load_class):
    metadata_first = {"metadata": {"cells": [1], "text": "x" * 999}} | {
        "cells": json.loads(NOTEBOOK)["cells"]
    }
    archive = make_archive_bytes({"lab.ipynb": NOTEBOOK})
    submissions = load_class(
        {
            "a.json": json.dumps(metadata_first),
            "b.ipynb.zip": archive,
            "c.ipynb": archive,
            "d.zip": make_archive_bytes({"inner.ZIP": archive}),
            "data/grid.json": '{"cells": [[0, 1]]}',
        }
    )
    checked_names = {
        item.student_name: item.notebook.checked_names for item in submissions.values()
    }
    assert checked_names == dict.fromkeys("abcd", ("double",))


def test_a_student_without_a_notebook_has_a_row_that_says_what_was_sent(load_class):
    submissions = load_class(
        {
            "a.ipynb": IMPORTING_NOTEBOOK,
            "a_report.pdf": "",
            "helpers.py": "open('readings.csv')",
            "readings.csv": "",
            "a.csv": "",
            "h.xlsx": "",
            "data/notes.txt": "",
            "b.py": "",
            "b.pdf": "",
            "c.ipynb.pdf": "",
            "d/answers.py": "",
            "e.zip": b"PK",
            "f.zip": make_archive_bytes({"../lab.ipynb": NOTEBOOK}),
            "g/lab.ipynb": NOTEBOOK,
            "g/data.zip": b"PK",
        }
    )
    notes = {item.student_name: " ".join(item.list_notes()) for item in submissions.values()}
    assert sorted(notes) == list("abcdefgh")
    assert notes["h"] == "No notebook was submitted, only h.xlsx."
    assert notes["a"] == ""
    assert notes["b"] == "No notebook was submitted, only b.pdf, b.py."
    assert notes["d"] == "No notebook was submitted, only answers.py."
    assert "e.zip cannot be extracted" in notes["e"]
    assert "outside its root directory" in notes["f"]
    assert notes["g"].startswith("data.zip cannot be extracted")


@pytest.mark.parametrize("is_archive", [False, True])
def test_a_student_whose_directory_has_no_visible_file_has_a_row(tmp_path, is_archive):
    files = {"top/a/lab.ipynb": NOTEBOOK, "top/b/lab.ipynb": NOTEBOOK, "top/c/.hidden": ""}
    source_path = write_files(tmp_path / "class", files)
    for name in "d", "data", "feedback", ".git", "a/empty":
        (source_path / "top" / name).mkdir()
    if is_archive:
        source_path = Path(shutil.make_archive(source_path, "zip", source_path))
    submissions, _ = load_submissions(source_path, tmp_path)
    assert [submission.student_name for submission in submissions] == list("abcd")
    assert "directory is empty" in submissions[-1].list_notes()[0]


def test_a_students_directory_may_be_a_virtual_environment(tmp_path):
    files = {
        **dict.fromkeys(["a/lab.ipynb", "b/lab.ipynb", "b/Lib/example.ipynb"], NOTEBOOK),
        **dict.fromkeys(["b/pyvenv.cfg", "venv/pyvenv.cfg", "venv/bin/python"], ""),
    }
    submissions, _ = load_submissions(write_files(tmp_path / "class", files), tmp_path)
    assert [submission.file_name for submission in submissions] == ["a/lab.ipynb", "b/lab.ipynb"]


def test_two_named_students_in_one_subdirectory_have_no_known_module(load_class):
    files = {
        f"late/{name}.ipynb": make_notebook_bytes(f"STUDENT_NAME = {name!r}", "import helpers")
        for name in "bc"
    }
    submissions = load_class({"a.ipynb": NOTEBOOK, "late/helpers.py": "", **files})
    assert "owner is unknown" in submissions["late/b.ipynb"].describe_workspace({}, False)[0]


@pytest.mark.parametrize("extra_files", [{}, {"data (1).csv": "3"}])
def test_a_file_of_unknown_owner_that_replaces_a_lessons_is_reported(load_class, extra_files):
    notebooks = {
        "opens.ipynb": make_notebook_bytes("open('data.csv')"),
        "imports.ipynb": IMPORTING_NOTEBOOK,
        "neither.ipynb": NOTEBOOK,
    }
    lesson_files = {"data.csv": b"2", "helpers.py": b"open('data.csv')"}
    reported_names = {
        name
        for name, submission in load_class({**notebooks, "data.csv": "1", **extra_files}).items()
        if "data.csv" in " ".join(submission.describe_workspace(lesson_files, has_failure=False))
    }
    assert reported_names == {"opens.ipynb", "imports.ipynb"}


def test_a_workspace_has_shared_and_own_files_and_no_other_students(load_class):
    submissions = load_class(
        {
            "a/code/lab.ipynb": NOTEBOOK,
            "a/code/marks.csv": "own",
            "a/code/images.zip": make_archive_bytes({"1.png": ""}),
            "a/input.txt": "",
            "b/lab.ipynb": NOTEBOOK,
            "b/other.ipynb": OTHER_LESSON,
            "b/backup/lab.ipynb": OTHER_LESSON,
            "b/backup/old.py": "",
            "c/private.py": "",
            "lib/shared.py": "",
            "marks.csv": "result",
            "feedback/b.html": "",
            "feedback-2/lab.ipynb": NOTEBOOK,
        }
    )
    assert {item.student_name for item in submissions.values()} == set("abc")
    assert set(submissions["b/lab.ipynb"].workspace.files) == {"lib/shared.py"}
    files = submissions["a/code/lab.ipynb"].workspace.files
    assert set(files) == {"lib/shared.py", "marks.csv", "images.zip", "input.txt", "../input.txt"}
    assert files["marks.csv"].read_text() == "own"


def test_a_module_that_canvas_numbered_also_has_its_original_name(load_class):
    submissions = load_class({"a_1_20_lab-1.ipynb": NOTEBOOK, "a_1_21_helpers-1.py": ""})
    assert set(submissions["a_1_20_lab-1.ipynb"].workspace.files) == {"helpers.py", "helpers-1.py"}


@pytest.mark.parametrize(
    ("files", "lesson_files", "expected_text"),
    [
        ({"helpers.py": "1", "helpers(1).py": "2"}, {}, "helpers(1).py, helpers.py are unknown"),
        ({"helpers.py": "1"}, {}, "helpers.py, whose owner is unknown"),
        ({"helpers.py": "1"}, {"helpers.py": b"2"}, "helpers.py, whose owner is unknown"),
        ({"helpers.py": "1", "helpers (1).py": "1"}, {"helpers.py": b"1"}, ""),
    ],
)
def test_a_module_of_unknown_owner_is_reported(load_class, files, lesson_files, expected_text):
    notebooks = {"a.ipynb": IMPORTING_NOTEBOOK, "b.ipynb": IMPORTING_NOTEBOOK, "c.ipynb": NOTEBOOK}
    notes = {
        name: " ".join(submission.describe_workspace(lesson_files, has_failure=False))
        for name, submission in load_class(notebooks | files).items()
    }
    assert notes.keys() == notebooks.keys()
    assert expected_text in notes["a.ipynb"] and bool(notes["b.ipynb"]) == bool(expected_text)
    assert notes["c.ipynb"] == ""


def test_a_workspace_is_bounded_and_omits_attachments_first(load_class, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_WORKSPACE_SIZE_MB", 1e-3)
    files = {"readings.csv": "x" * 700}
    for index in range(5):
        files |= {f"{index}.ipynb": NOTEBOOK, f"{index}.pdf": "x" * 200}
    submission = load_class(files)["4.ipynb"]
    assert set(submission.workspace.files) == {"readings.csv", "0.pdf"}
    assert "not copied: 1.pdf, 2.pdf" in submission.describe_workspace({}, has_failure=True)[0]
    assert submission.describe_workspace({}, has_failure=False) == []


def test_a_lessons_workspace_omits_notebooks_and_their_directories(tmp_path):
    names = "kit.py", "data/a.csv", "lab.ipynb", "class/a/lab.ipynb", "class/b.py", ".git/HEAD"
    write_files(tmp_path, dict.fromkeys(names, ""))
    assert set(workspace.list_workspace_files(tmp_path).files) == {"kit.py", "data/a.csv"}


def test_a_file_that_cannot_be_copied_does_not_prevent_the_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace.write_workspace({"a": b"", "a/b": b"", "c": tmp_path / "deleted", "d/e": b"1"})
    assert (tmp_path / "d/e").read_bytes() == b"1"


@pytest.mark.parametrize(
    ("members", "error_pattern"),
    [
        (dict.fromkeys("abc", ""), "has 8 files; the limit is 7"),
        ({"a.ipynb": " " * 600_000}, r"extracts to 1,20\d,\d+ bytes; the limit is 0.001 GB"),
    ],
)
def test_nested_archives_are_counted_together_before_extraction(
    load_class, tmp_path, monkeypatch, members, error_pattern
):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_FILE_COUNT", 7)
    monkeypatch.setattr(archives, "MAX_EXTRACTED_SIZE_GB", 1e-3)
    with pytest.raises(InvalidInputError, match=error_pattern):
        load_class(dict.fromkeys(["a.zip", "b.zip"], make_archive_bytes(members)))
    assert all(zipfile.is_zipfile(path) for path in tmp_path.glob("*/*"))


def test_archives_are_nested_at_most_to_the_depth_limit(load_class):
    members = {"lab.ipynb": NOTEBOOK}
    for _ in range(3):
        members = {"a.zip": make_archive_bytes(members)}
    assert list(load_class(members)) == ["a.zip/a.zip/a.zip/lab.ipynb"]
    with pytest.raises(InvalidInputError, match="is nested 5 deep; the limit is 4"):
        load_class({"a.zip": make_archive_bytes(members)})


def test_format_3_and_merge_conflicts_are_named_in_the_notes(load_class):
    text = make_notebook_bytes("first = 1", "second = 2").decode()
    submissions = load_class(
        {
            "old.ipynb": nbformat.writes(nbformat.reads(text, 4), version=3),
            "git.ipynb": text.replace('    "second', '<<<<<<< HEAD\n    "second'),
            "nbdime.ipynb": make_notebook_bytes("<<<<<<< local\nx = 1\n=======\n>>>>>>> remote"),
        }
    )
    assert "notebook format 3" in submissions["old.ipynb"].list_notes()[0]
    assert "merge conflict, so only its first 1 cell" in submissions["git.ipynb"].list_notes()[0]
    assert "Cell 1 has the markers" in submissions["nbdime.ipynb"].list_notes()[0]


def test_an_attempt_without_a_notebook_lists_its_files_and_not_its_receipt(load_class):
    later_prefix = "Lab_a_attempt_2027-01-09-10-00-00"
    earlier, later = load_class(
        {
            f"Lab_a_{BLACKBOARD_TIME}_lab.ipynb": NOTEBOOK,
            f"{later_prefix}.txt": "Name: Student A (a)",
            f"{later_prefix}_report.pdf": "",
        }
    ).values()
    assert (earlier.is_superseded, later.is_superseded) == (True, False)
    assert later.file_name == f"{later_prefix}_report.pdf"
    assert later.list_notes() == ["No notebook was submitted, only report.pdf."]


def test_a_script_with_the_stem_of_a_notebook_in_a_flat_class_has_a_row(load_class):
    submissions = load_class({"lab.ipynb": NOTEBOOK, "lab (1).ipynb": NOTEBOOK, "lab.py": ""})
    assert submissions["lab.py"].list_notes() == ["No notebook was submitted, only lab.py."]


def test_a_data_file_has_no_row_if_code_names_it_or_students_have_directories(load_class):
    notebook = make_notebook_bytes("open('x.csv'), open('y' + '.csv')")
    data_files = dict.fromkeys(["x.csv", "x (1).csv", "y.csv"], "")
    assert list(load_class({"a.ipynb": notebook, **data_files})) == ["a.ipynb"]
    assert list(load_class({"a/lab.ipynb": NOTEBOOK, "b/lab.ipynb": NOTEBOOK, **data_files})) == [
        "a/lab.ipynb",
        "b/lab.ipynb",
    ]


@pytest.mark.parametrize(("student_name", "is_reported"), [("", True), ("Student B", False)])
def test_a_module_beside_two_unnamed_copies_of_a_lesson_is_reported(
    load_class, student_name, is_reported
):
    notebook = make_notebook_bytes(f"STUDENT_NAME = {student_name!r}", "import helpers")
    files = {"b/1.ipynb": notebook, "b/2.ipynb": notebook, "b/helpers.py": ""}
    submission = load_class({"a/lab.ipynb": NOTEBOOK, **files})["b/1.ipynb"]
    assert bool(submission.describe_workspace({}, has_failure=False)) == is_reported


@pytest.mark.parametrize("other_files", [{}, {"b_102_5_lab.ipynb": NOTEBOOK}])
def test_a_later_canvas_upload_supersedes_only_the_same_lesson(load_class, other_files):
    submissions = load_class(
        {
            "a_101_97_other.ipynb": OTHER_LESSON,
            "a_101_98_lab.ipynb": NOTEBOOK,
            "a_101_99_helpers.py": "earlier",
            "a_LATE_101_100_lab-1.ipynb": NOTEBOOK,
            "a_LATE_101_101_helpers-1.py": "later",
            "a_LATE_101_102_report.pdf": "",
            **other_files,
        }
    )
    superseded_names = [name for name, item in submissions.items() if item.is_superseded]
    assert superseded_names == ["a_101_98_lab.ipynb"]
    files = submissions["a_LATE_101_100_lab-1.ipynb"].workspace.files
    assert files["helpers.py"].read_text() == "later"
