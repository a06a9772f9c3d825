"""A result file is tested before any work, and never replaces a teacher's edits."""

import errno
import os
import tempfile
from functools import partial
from pathlib import Path

import pytest

from poolbook import cli
from poolbook.classroom.result_files import prepare_result_path, write_result
from poolbook.csv_export import write_csv
from tests.support.file_system import POSIX_ONLY, drop_privileges, limit_file_size, list_names

write_marks = partial(write_csv, rows=[["Mark"], *[[3]] * 20])


@pytest.fixture
def path(tmp_path):
    (tmp_path / "marks.csv").write_text("edited")
    return tmp_path / "marks.csv"


def simulate_file_lock(monkeypatch, locked_path):
    """Make opening `locked_path` for writing fail, as on Windows while Excel has it open."""
    original_open = os.open

    def open_unless_locked(path, flags, *arguments, **options):
        if path == locked_path and flags & (os.O_WRONLY | os.O_RDWR):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return original_open(path, flags, *arguments, **options)

    monkeypatch.setattr(os, "open", open_unless_locked)


@POSIX_ONLY
@pytest.mark.parametrize("existing_names", [[], ["marks.csv"], [".marks.csv.lock", "marks.csv"]])
def test_a_read_only_directory_is_refused_before_any_work(existing_names):
    with drop_privileges() as directory:
        for name in existing_names:
            (directory / name).touch()
        directory.chmod(0o555)
        with pytest.raises(PermissionError) as raised:
            prepare_result_path(directory, "marks.csv")
        assert raised.value.filename == str(directory / "marks.csv")


@POSIX_ONLY
def test_a_read_only_directory_is_refused_if_the_result_links_to_another_directory():
    with drop_privileges() as directory:
        (directory / "class").mkdir()
        (directory / "class/marks.csv").symlink_to(directory / "marks.csv")
        (directory / "class").chmod(0o555)
        with pytest.raises(PermissionError):
            prepare_result_path(directory / "class", "marks.csv")


@pytest.mark.parametrize("command", ["mark", "league"])
def test_a_command_tests_its_result_file_before_it_reads_the_submissions(
    tmp_path, monkeypatch, command
):
    simulate_file_lock(monkeypatch, tmp_path / "marks.csv")
    simulate_file_lock(monkeypatch, tmp_path / "league.csv")
    with pytest.raises(SystemExit, match=r"(marks|league)\.csv: Permission denied"):
        cli.main([command, str(tmp_path)])


def test_a_full_disk_is_refused_before_any_work(path):
    with pytest.raises(OSError, match="too large"), limit_file_size(0):
        prepare_result_path(path.parent, path.name)


def test_preparing_a_path_changes_nothing(path):
    assert prepare_result_path(path.parent, path.name) == path
    prepare_result_path(path.parent, "league.csv")
    assert (path.read_text(), list_names(path.parent)) == ("edited", [path.name])


def test_an_edited_result_is_kept_once_without_the_system_temporary_directory(
    path, monkeypatch, capsys
):
    monkeypatch.setattr(tempfile, "tempdir", str(path.parent / "missing"))
    assert write_result(path, write_marks) == write_result(path, write_marks) == path
    assert list_names(path.parent) == ["marks-2.csv", "marks.csv"]
    assert path.with_stem("marks-2").read_text() == "edited"
    assert capsys.readouterr().out.count("The earlier marks.csv is kept as marks-2.csv") == 1


def test_a_result_that_excel_locks_during_the_work_is_written_to_a_numbered_file(
    path, monkeypatch, capsys
):
    simulate_file_lock(monkeypatch, path)
    assert "Mark" in write_result(path, write_marks).read_text("utf-8")
    assert (path.read_text(), list_names(path.parent)) == ("edited", ["marks-2.csv", path.name])
    assert "open in another program" in capsys.readouterr().out


def test_a_full_disk_is_reported_for_the_result_file_which_is_unchanged(path):
    with pytest.raises(OSError, match="too large") as raised, limit_file_size(20):
        write_result(path, write_marks)
    assert Path(raised.value.filename) == path
    assert (path.read_text(), list_names(path.parent)) == ("edited", [path.name])


def test_the_staging_directory_of_a_killed_run_is_removed(path):
    (path.parent / ".marks.csv.staging").mkdir()
    (path.parent / ".marks.csv.staging/marks.csv").write_text("partial")
    prepare_result_path(path.parent, path.name)
    assert list_names(path.parent) == [path.name]
