"""`write_file` writes all or nothing, keeps matches and notebooks, and leaves no other file."""

import errno
import json
import os
import signal
import stat
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

import poolbook as pb
from poolbook.storage import atomic_file, envelope, protected_files
from poolbook.storage.atomic_file import write_file
from tests.support.file_system import POSIX_ONLY, drop_privileges, limit_file_size, list_names
from tests.support.paths import FIXTURES

MATCH = (FIXTURES / "match-v2.json").read_bytes()
LEAGUE = (FIXTURES / "league-v1.json").read_bytes()
NOTEBOOK = b'{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'
PROTECTED_CONTENTS = {
    "match": MATCH,
    "version 1 match": (FIXTURES / "match-v1.json").read_bytes(),
    "match with sorted keys": json.dumps(json.loads(MATCH), sort_keys=True).encode(),
    "truncated match": MATCH[:60],
    **{
        f"match in {encoding}": MATCH.decode().encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")
    },
    "notebook": NOTEBOOK,
    "truncated notebook": NOTEBOOK[:12],
    "format 3 notebook": b'\n{"metadata": {}, "worksheets": [{',
    "notebook with merge markers": b"<<<<<<< HEAD\n" + NOTEBOOK,
}
UNPROTECTED_CONTENTS = {
    "empty": b"",
    "league": LEAGUE,
    "league that quotes a notebook": json.dumps({"forfeits": {"a": NOTEBOOK.decode()}}).encode(),
    "page that quotes a match": b"<pre>" + MATCH,
    "binary": bytes(range(256)),
}
# Each public method that writes a file, with a suffix that it accepts.
EXPORTS = {
    "League.save": (".json", lambda path: load_league().save(path)),
    "League.to_csv": (".csv", lambda path: load_league().to_csv(path)),
    "Shot.save": (".svg", lambda path: simulate_shot().save(path)),
    "Shot.to_csv": (".csv", lambda path: simulate_shot().to_csv(path)),
}


def load_league():
    return pb.League.load(FIXTURES / "league-v1.json")


def simulate_shot():
    return pb.simulate(pb.Table({0: (693, 300)}), 0, 1)


def parametrize_by_name(argument_names, cases):
    return pytest.mark.parametrize(argument_names, cases.values(), ids=cases)


def make_command(code, *arguments):
    imports = "import os, sys; from poolbook.storage.atomic_file import write_file"
    return [sys.executable, "-c", f"{imports}; {code}", *arguments]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.txt"


@parametrize_by_name(("suffix", "export"), EXPORTS)
@pytest.mark.parametrize("contents", [MATCH, NOTEBOOK], ids=["match", "notebook"])
def test_an_export_keeps_a_match_or_a_notebook(tmp_path, suffix, export, contents):
    path = tmp_path / f"match{suffix}"
    path.write_bytes(contents)
    assert export(path) == tmp_path / f"match-2{suffix}"
    assert (tmp_path / f"match-2{suffix}").read_bytes() == contents != path.read_bytes()
    assert export(path) is None
    assert list_names(tmp_path) == [f"match-2{suffix}", path.name]


@parametrize_by_name(("suffix", "export"), EXPORTS)
def test_an_export_to_a_full_disk_leaves_the_earlier_file_whole(tmp_path, suffix, export):
    path = tmp_path / f"earlier{suffix}"
    export(path)
    path.write_bytes(b"earlier contents")
    with pytest.raises(OSError, match="too large") as raised, limit_file_size(50):
        export(path)
    assert raised.value.filename == str(path)
    assert (path.read_bytes(), list_names(tmp_path)) == (b"earlier contents", [path.name])


@parametrize_by_name("contents", PROTECTED_CONTENTS)
def test_a_match_or_a_notebook_is_recognized_by_its_contents(path, contents):
    path.write_bytes(contents)
    assert write_file(path, b"new").read_bytes() == contents
    assert path.read_bytes() == b"new"


@parametrize_by_name("contents", UNPROTECTED_CONTENTS)
def test_any_other_file_is_replaced_without_a_backup(path, contents):
    path.write_bytes(contents)
    assert write_file(path, b"new") is None
    assert (path.read_bytes(), list_names(path.parent)) == (b"new", [path.name])


def test_a_notebook_is_recognized_at_any_offset_from_a_chunk_boundary(path, monkeypatch):
    monkeypatch.setattr(protected_files, "CHUNK_SIZE", 16)
    for metadata_size in range(40):
        path.write_text(json.dumps({"metadata": "x" * metadata_size, "nbformat": 4}))
        assert protected_files.is_match_or_notebook(path)


def test_a_large_file_is_replaced_without_loading_it(path):
    path.write_bytes(b"{" + b" " * 20_000_000)
    tracemalloc.start()
    try:
        write_file(path, b"new")
        _, peak_size = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_size < 8_000_000


def test_a_notebook_over_the_limit_for_a_match_is_backed_up_whole_and_once(path):
    contents = NOTEBOOK + b" " * envelope.MAX_BYTES
    for _ in range(2):
        path.write_bytes(contents)
        assert write_file(path, b"new") == path.with_stem("result-2")
    assert path.with_stem("result-2").stat().st_size == len(contents)


def test_nothing_is_replaced_if_the_backup_does_not_fit(path):
    path.write_bytes(MATCH)
    with pytest.raises(OSError, match="too large"), limit_file_size(50):
        write_file(path, b"new")
    assert (path.read_bytes(), list_names(path.parent)) == (MATCH, [path.name])


def test_identical_contents_are_neither_rewritten_nor_backed_up(path):
    path.write_bytes(NOTEBOOK)
    with mock.patch("os.fsync") as fsync:
        assert write_file(path, NOTEBOOK, always_back_up=True) is None
    fsync.assert_not_called()


@POSIX_ONLY
def test_a_backup_skips_a_name_that_a_link_or_a_directory_uses(path):
    path.write_bytes(MATCH)
    path.with_stem("result-2").symlink_to("missing")
    path.with_stem("result-3").symlink_to(path)
    path.with_stem("result-4").mkdir()
    assert write_file(path, b"new") == path.with_stem("result-5")


@POSIX_ONLY
def test_a_symbolic_link_is_followed_and_kept(path, tmp_path):
    link_path = tmp_path / "link.txt"
    link_path.symlink_to(path)
    write_file(link_path, MATCH)
    assert write_file(link_path, b"new") == path.with_stem("result-2")
    assert (link_path.is_symlink(), path.read_bytes()) == (True, b"new")


@POSIX_ONLY
def test_a_symbolic_link_loop_is_an_error(path):
    path.symlink_to(path)
    with pytest.raises(OSError, match="symbolic links"):
        write_file(path, b"new")
    assert path.is_symlink()


@POSIX_ONLY
@pytest.mark.parametrize("mode", [0o600, 0o666, 0o755], ids=oct)
def test_the_file_and_its_backup_keep_the_permissions(path, mode):
    path.write_bytes(MATCH)
    path.chmod(mode)
    backup_path = write_file(path, b"new")
    assert {stat.S_IMODE(file.stat().st_mode) for file in (path, backup_path)} == {mode}


@POSIX_ONLY
def test_a_new_file_has_the_default_permissions(path, tmp_path):
    write_file(path, b"new")
    (tmp_path / "reference").touch()
    assert path.stat().st_mode == (tmp_path / "reference").stat().st_mode


@POSIX_ONLY
@pytest.mark.parametrize("read_only_name", ["match.json", "."])
def test_a_read_only_file_or_directory_is_unchanged(read_only_name):
    with drop_privileges() as directory:
        path = directory / "match.json"
        path.write_bytes(MATCH)
        (directory / read_only_name).chmod(0o555)
        with pytest.raises(PermissionError) as raised:
            write_file(path, b"new")
        assert raised.value.filename == str(path)
        assert (path.read_bytes(), list_names(directory)) == (MATCH, [path.name])


def test_a_rename_that_stays_blocked_is_reported_for_the_destination(path, monkeypatch):
    path.write_bytes(b"old")
    monkeypatch.setattr(atomic_file, "RENAME_RETRY_DELAYS", [0])
    error = PermissionError(errno.EACCES, "Access is denied", ".result.txt.tmp", None, str(path))
    with mock.patch("os.replace", side_effect=error), pytest.raises(PermissionError) as raised:
        write_file(path, b"new")
    assert (raised.value.filename, raised.value.filename2) == (str(path), None)
    assert (path.read_bytes(), list_names(path.parent)) == (b"old", [path.name])


@pytest.mark.parametrize(
    ("name", "error_type"), [("missing/a.csv", FileNotFoundError), (".", IsADirectoryError)]
)
def test_an_invalid_destination_is_named_in_the_error(tmp_path, name, error_type):
    with pytest.raises(error_type) as raised:
        write_file(tmp_path / name, b"new")
    assert (Path(raised.value.filename), list_names(tmp_path)) == (tmp_path / name, [])


def test_a_null_character_in_the_path_is_rejected():
    with pytest.raises(pb.InvalidInputError, match="null character"):
        load_league().to_csv("a\0.csv")


@POSIX_ONLY
def test_a_name_of_the_maximum_length_is_written(tmp_path):
    path = tmp_path / ("🎱" * 63)
    write_file(path, b"new")
    assert list_names(tmp_path) == [path.name]


@POSIX_ONLY
def test_a_named_pipe_is_written_to_and_not_replaced(path):
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(path, b"new")
        assert reader.read() == b"new"
    assert path.is_fifo()


@POSIX_ONLY
def test_standard_output_is_written_to_even_if_it_is_redirected_to_a_file(path):
    path.write_bytes(b"before ")
    code = "write_file('/dev/stdout', b'data '); write_file('/dev/stderr', b'pipe'); print('after')"
    with path.open("ab") as output_file:
        process = subprocess.run(make_command(code), stdout=output_file, stderr=subprocess.PIPE)
    assert (path.read_bytes(), process.stderr) == (b"before data after\n", b"pipe")


def test_an_interrupt_leaves_only_the_earlier_file(path):
    path.write_bytes(b"old")
    with mock.patch("os.fsync", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        write_file(path, b"new")
    assert (path.read_bytes(), list_names(path.parent)) == (b"old", [path.name])


@POSIX_ONLY
def test_the_next_write_removes_what_a_killed_process_left(path):
    path.write_bytes(b"old")
    code = "os.fsync = lambda _: os.kill(os.getpid(), 9); write_file(sys.argv[1], b'new')"
    assert subprocess.run(make_command(code, path)).returncode == -signal.SIGKILL
    assert (path.read_bytes(), len(list_names(path.parent))) == (b"old", 3)
    write_file(path, b"old")
    assert list_names(path.parent) == [path.name]


def test_concurrent_writers_keep_every_notebook_whole(path):
    notebooks = [NOTEBOOK + b" " * 1000 * index for index in range(24)]
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(write_file, [path] * len(notebooks), notebooks))
    assert sorted(file.read_bytes() for file in path.parent.iterdir()) == notebooks


def test_an_export_waits_for_the_lock_of_a_match(path, monkeypatch):
    monkeypatch.setattr(atomic_file, "LOCK_TIMEOUT", 0.01)
    with atomic_file.lock_file(path), ThreadPoolExecutor(1) as executor:
        error = executor.submit(write_file, path, b"new").exception()
    assert (isinstance(error, TimeoutError), error.filename) == (True, str(path))
    assert list_names(path.parent) == []
