"""The commands' input and output paths: zip archives, invalid paths and locked result files."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from poolbook.classroom import archives, submission_runner
from poolbook.classroom.result_files import write_result
from poolbook.storage import atomic_file
from tests.support.submissions import (
    list_names,
    make_notebook_bytes,
    read_csv_rows,
    run_command,
    snapshot_directory,
    write_archive,
    write_files,
    write_submission,
)

# Seconds to wait for another process, at most.
WAIT_TIMEOUT = 300


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_every_notebook_in_an_archive_is_marked_with_a_non_unicode_console(tmp_path):
    solved = write_submission(tmp_path / "a.ipynb").read_bytes()
    failing = write_submission(tmp_path / "a.ipynb", before=["1 / 0"], speed_after="").read_bytes()
    members = [
        ("Łucja/a.ipynb", failing),
        ("b.ipynb", solved),
        ("b.ipynb", failing),
        ("__MACOSX/._b.ipynb", b""),
    ]
    archive_path = write_archive(tmp_path / "class.zip", members)
    command = [sys.executable, "-m", "poolbook.cli", "mark", archive_path]
    stdout = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u0141ucja/a.ipynb" in stdout
    marks = {name: row["Mark"] for name, row in read_csv_rows(tmp_path / "marks.csv").items()}
    assert marks == {"Łucja/a.ipynb": "2", "b.ipynb": "3", "b (again).ipynb": "2"}
    assert list_names(tmp_path) == ["a.ipynb", "class.zip", "feedback", "marks.csv"]


@pytest.mark.parametrize(
    ("members", "error_pattern"),
    [
        ([("../a.ipynb", "{}")], "path outside its root directory"),
        ([("/a.ipynb", "{}")], "path outside its root directory"),
        ([("a/..\\..\\a.ipynb", "{}")], "path outside its root directory"),
        ([("a.ipynb", " " * 2000)], "extracts to 2,000 bytes; the limit is 1e-06 GB"),
        ([(name, "") for name in "abc"], "has 3 files; the limit is 2"),
        ([("a.pdf", "")], "no notebooks in"),
    ],
)
def test_an_invalid_or_oversized_archive_is_rejected(tmp_path, monkeypatch, members, error_pattern):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_FILE_COUNT", 2)
    monkeypatch.setattr(archives, "MAX_EXTRACTED_SIZE_GB", 1e-6)
    with pytest.raises(SystemExit, match=error_pattern):
        run_command("mark", write_archive(tmp_path / "class.zip", members))
    assert len(snapshot_directory(tmp_path)) == 1


def test_a_result_is_written_to_a_numbered_file_if_its_path_is_locked(tmp_path, monkeypatch):
    original_write = atomic_file.write_atomically

    def write_unless_locked(path, data, mode_source):
        if path.name == "marks.csv":
            raise PermissionError
        original_write(path, data, mode_source)

    monkeypatch.setattr(atomic_file, "write_atomically", write_unless_locked)
    path = write_result(tmp_path / "marks.csv", lambda target_path: target_path.write_text("new"))
    assert (path.name, path.read_text()) == ("marks-2.csv", "new")


@pytest.mark.parametrize(
    ("arguments", "error_pattern"),
    [
        (["mark", "missing"], "missing does not exist; expected a directory"),
        (["mark", "."], "no notebooks in .*; class.zip: File is not a zip file"),
        (["mark", "class.zip"], "class.zip is not a directory, and cannot be extracted"),
        (["mark", ".", "--lesson", "mine"], "no notebook named mine"),
        (["league", "."], "no notebooks in"),
        (["handout", "class.zip"], "class.zip: .*exists"),
        (["handout", "out", "class.zip"], "class.zip is not a notebook"),
        (["handout", "out", "07_spun"], "no notebook named 07_spun; .*07_spin"),
    ],
)
def test_the_error_for_an_invalid_path_names_it(tmp_path, monkeypatch, arguments, error_pattern):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.zip").write_bytes(b"PK\xff")
    with pytest.raises(SystemExit, match=error_pattern):
        run_command(*arguments)
    assert len(snapshot_directory(tmp_path)) == 1


@pytest.mark.parametrize("command", ["mark", "league"])
def test_a_full_temporary_directory_ends_the_command_with_one_line(tmp_path, monkeypatch, command):
    write_files(tmp_path, {"a.ipynb": make_notebook_bytes("check(my_player)")})
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=1000))
    with pytest.raises(SystemExit, match=r"\A.*the temporary directory is full.*\Z"):
        run_command(command, tmp_path)
    assert list_names(tmp_path) == ["a.ipynb"]


def test_a_full_disk_during_extraction_is_not_blamed_on_the_archive(tmp_path, monkeypatch):
    def raise_disk_full(*_arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_archive(tmp_path / "a.zip", {"a.ipynb": ""})
    monkeypatch.setattr(shutil, "copyfileobj", raise_disk_full)
    with pytest.raises(SystemExit, match="the temporary directory is full"):
        run_command("mark", tmp_path)


def test_a_kernel_that_does_not_start_is_a_note_on_one_row(tmp_path, monkeypatch):
    original_execute_steps = submission_runner.execute_steps

    def execute_with_failing_kernel(steps, kernel_factory, *arguments):
        if any(step.statement and step.statement.source == "failing = 1" for step in steps):
            kernel_factory = partial(int, "invalid")
        return original_execute_steps(steps, kernel_factory, *arguments)

    monkeypatch.setattr(submission_runner, "execute_steps", execute_with_failing_kernel)
    write_submission(tmp_path / "a.ipynb", before=["failing = 1"])
    write_submission(tmp_path / "b.ipynb")
    run_command("mark", tmp_path)
    rows = read_csv_rows(tmp_path / "marks.csv")
    assert [row["Mark"] for row in rows.values()] == ["", "3"]
    assert "kernel did not start: ValueError" in rows["a.ipynb"]["Notes"]


@pytest.fixture
def temporary_directory():
    """A directory with a shorter path than `tmp_path`, since a socket's has at most 104 bytes."""
    with tempfile.TemporaryDirectory() as directory:
        yield Path(directory)


def test_a_killed_command_leaves_no_extracted_files(tmp_path, temporary_directory):
    def wait_until(condition):
        deadline = time.monotonic() + WAIT_TIMEOUT
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    started_path = tmp_path / "started"
    source = f"open({str(started_path)!r}, 'w').close()\nimport time\ntime.sleep(999)"
    notebook = write_submission(tmp_path / "a.ipynb", before=[source]).read_bytes()
    archive_path = write_archive(tmp_path / "class.zip", {"a.ipynb": notebook})
    command = [sys.executable, "-m", "poolbook.cli", "mark", archive_path, "--seconds=999"]
    environment = os.environ | {"TMPDIR": str(temporary_directory)}
    with subprocess.Popen(command, env=environment) as process:
        try:
            wait_until(started_path.exists)
            assert list(temporary_directory.rglob("*.ipynb"))
        finally:
            process.kill()
    wait_until(lambda: not list_names(temporary_directory))
