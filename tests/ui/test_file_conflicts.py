"""A table's file is rewound, damaged or locked by another program, and no shot is lost."""

import asyncio
import subprocess
import sys
import threading
import time

import pytest

import poolbook as pb
from poolbook.storage import atomic_file
from poolbook.storage.envelope import MAX_BYTES
from poolbook.storage.match_format import encode_match
from poolbook.ui import match_controller
from poolbook.ui.file_sync import EVENT_LOOP_LOCK_TIMEOUT
from tests.support.positions import LAST_BALL
from tests.support.table_driver import (
    get_page_state,
    get_status_html,
    send_action,
    upload_file,
    use_control,
    wait_until,
)

from .helpers import get_angles, make_foreign_lock, play_null_shots, read_saved_angles

SAVED_MATCH = encode_match(play_null_shots(pb.Game(), 1, 2))
# The contents of an unreadable file, by the cause that Open match reports for it.
DAMAGED_FILES = {
    "it is empty": b"",
    "it is cut short or damaged": SAVED_MATCH[:300],
    "it was edited after it was saved": SAVED_MATCH.replace(b"Player 1", b"Player 3"),
    "it is not a saved poolbook match": b"{",
}


def poll_file(view):
    view._state.match.refresh_from_file()


def undo_remotely(path):
    game = pb.Game.load(path)
    game.undo()
    game.save(path)


def shoot_remotely(path, angle):
    play_null_shots(pb.Game.load(path), angle).save(path)


# A file that is rewound


def test_an_older_copy_of_the_file_leaves_the_longer_match_in_a_named_backup(play, path):
    view = play(file=path, opponent=None)
    download = encode_match(play_null_shots(view.game, *range(12)))
    play_null_shots(view.game, *range(12, 26))
    path.write_bytes(download)
    poll_file(view)
    assert read_saved_angles(path) == {"match.json": [*range(12)], "match-2.json": [*range(26)]}
    assert view._state.match.file_messages == [
        "match.json now has fewer shots. The longer match is kept as match-2.json."
    ]
    use_control(view, "redo")
    assert len(view.game.history) == 26


@pytest.mark.parametrize("is_each_change_polled", [True, False])
def test_undos_in_another_kernel_share_one_backup(play, path, is_each_change_polled):
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1, 2, 3)
    for angle in range(10, 20):
        undone_angles = get_angles(view.game)
        undo_remotely(path)
        if is_each_change_polled:
            poll_file(view)
        shoot_remotely(path, angle)
        poll_file(view)
        expected = {"match.json": [1, 2, angle], "match-2.json": undone_angles}
        assert read_saved_angles(path) == expected
    for _ in range(3):
        undo_remotely(path)
        poll_file(view)
    assert read_saved_angles(path) == {"match.json": [], "match-2.json": [1, 2, 19]}


@pytest.mark.parametrize("has_earlier_undo", [False, True])
def test_a_later_undo_does_not_reuse_the_backup_for_an_older_copy(play, path, has_earlier_undo):
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1, 2, 3, 4, 5, 6)
    if has_earlier_undo:
        undo_remotely(path)
        poll_file(view)
    path.write_bytes(SAVED_MATCH)
    poll_file(view)
    play_null_shots(view.game, 7)
    undo_remotely(path)
    poll_file(view)
    assert read_saved_angles(path) == {
        "match.json": [1, 2],
        "match-2.json": [1, 2, 3, 4, 5, 6],
        "match-3.json": [1, 2, 7],
    }


def test_a_later_undo_does_not_reuse_the_backup_of_a_match_with_another_start(play, path):
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1)
    path.write_bytes(encode_match(pb.Game(table=LAST_BALL)))
    poll_file(view)
    play_null_shots(view.game, 7)
    undo_remotely(path)
    poll_file(view)
    assert read_saved_angles(path) == {"match.json": [], "match-2.json": [1], "match-3.json": [7]}


@pytest.mark.parametrize("owner_action", ["copied", "continued"])
def test_a_numbered_file_that_the_user_wrote_is_not_reused(play, path, owner_action):
    backup_path = path.with_name("match-2.json")
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1, 2)
    if owner_action == "copied":
        path.copy(backup_path)
    undo_remotely(path)
    poll_file(view)
    if owner_action == "continued":
        shoot_remotely(backup_path, 9)
    expected = backup_path.read_bytes()
    play_null_shots(view.game, 3)
    undo_remotely(path)
    poll_file(view)
    assert (backup_path.read_bytes(), read_saved_angles(path)["match-3.json"]) == (expected, [1, 3])


# A damaged file


@pytest.mark.parametrize("cause", DAMAGED_FILES)
def test_damage_to_a_live_file_is_reported_with_its_cause_and_repaired(play, path, cause):
    view = play(file=path, opponent=None)
    play_null_shots(view.game, 1)
    path.write_bytes(DAMAGED_FILES[cause])
    poll_file(view)
    [message] = view._state.match.file_messages
    assert message.startswith(f"Cannot read match.json: {cause}")
    assert message.endswith("It is kept as match-2.json.")
    assert path.with_name("match-2.json").read_bytes() == DAMAGED_FILES[cause]
    assert get_angles(pb.Game.load(path)) == [1]


@pytest.mark.parametrize("cause", DAMAGED_FILES)
def test_a_table_opens_on_a_damaged_file_and_keeps_it(play, path, cause):
    path.write_bytes(DAMAGED_FILES[cause])
    play(file=path)
    view = play(file=path, rules="pro")
    assert f"Cannot read match.json: {cause}" in get_status_html(view)
    assert (view.game.rules.name, get_page_state(view)["savedFileName"]) == ("pro", None)
    assert [file.read_bytes() for file in path.parent.glob("*.json")] == [DAMAGED_FILES[cause]]
    upload_file(view, SAVED_MATCH)
    assert path.with_name("match-2.json").read_bytes() == DAMAGED_FILES[cause]
    assert (get_angles(pb.Game.load(path)), view._state.match.save_error_message) == ([1, 2], "")


def test_a_damaged_match_with_another_suffix_is_recognized_by_its_header(play, tmp_path):
    file_path = tmp_path / "match.save"
    file_path.write_bytes(SAVED_MATCH[:300])
    assert "Cannot read match.save: it is cut short" in get_status_html(play(file=file_path))


@pytest.mark.parametrize("is_deleted", [False, True], ids=["repaired", "deleted"])
def test_the_damage_message_disappears_with_the_damage(play, path, is_deleted):
    path.write_bytes(b"")
    view = play(file=path)
    path.unlink()
    if not is_deleted:
        path.write_bytes(SAVED_MATCH)
    poll_file(view)
    assert "Cannot read" not in get_status_html(view)
    assert get_angles(view.game) == ([] if is_deleted else [1, 2])
    assert read_saved_angles(path) == ({} if is_deleted else {"match.json": [1, 2]})


@pytest.mark.parametrize(
    ("file_name", "data"),
    [
        ("lesson.ipynb", b'{"cells": []}'),
        ("lesson.txt", b"notes"),
        ("lesson.json", b'{"format": "poolbook league 1"}'),
        ("lesson.json", SAVED_MATCH.replace(b'"version": ', b'"version": 9')),
        ("lesson.json", b'"' + b"0" * MAX_BYTES + b'"'),
    ],
    ids=["notebook", "text", "league", "newer version", "oversized"],
)
def test_no_table_opens_on_an_intact_file_of_another_format(play, tmp_path, file_name, data):
    file_path = tmp_path / file_name
    file_path.write_bytes(data)
    with pytest.raises(ValueError, match=r'The file is unchanged.* file="new-lesson\.json"'):
        play(file=file_path)
    assert file_path.read_bytes() == data


# A locked file


@pytest.fixture
def lock_timeouts(monkeypatch):
    """The timeout of each attempt to lock a file. Files are polled at a short interval."""
    timeouts = []
    original_lock_class = atomic_file.FileLock

    def make_lock(lock_path, timeout):
        timeouts.append(timeout)
        return original_lock_class(lock_path, timeout)

    monkeypatch.setattr(atomic_file, "FileLock", make_lock)
    monkeypatch.setattr(match_controller, "FILE_POLL_INTERVAL", 0.01)
    return timeouts


@pytest.mark.parametrize("is_closed", [False, True], ids=["open", "closed"])
def test_the_event_loop_does_not_wait_for_a_lock_and_saves_when_it_is_free(
    play, path, lock_timeouts, is_closed
):
    async def run_scenario():
        view = play(file=path, opponent=None)
        with make_foreign_lock(path):
            lock_timeouts.clear()
            play_null_shots(view.game, 1, 2)
            send_action(view, "update_stroke", angle=10)
            assert "Not saved yet: waiting for another program" in get_status_html(view)
            if is_closed:
                view.close()
            await wait_until(lambda: len(lock_timeouts) > 10)
            assert sum(lock_timeouts) == EVENT_LOOP_LOCK_TIMEOUT
        await wait_until(path.exists)
        assert read_saved_angles(path) == {"match.json": [1, 2]}
        assert view._state.match.save_error_message == ""
        await wait_until(lambda: (match_controller.find_controller(path) is None) == is_closed)

    asyncio.run(run_scenario())


def test_a_lock_is_neither_awaited_nor_reported_if_nothing_is_unsaved(play, path, lock_timeouts):
    game = play_null_shots(pb.Game(), 1)
    game.opponent = "human"
    game.save(path)
    with make_foreign_lock(path):
        lock_timeouts.clear()
        view = play(file=path)
        path.write_bytes(encode_match(play_null_shots(game, 2)))
        poll_file(view)
        assert (set(lock_timeouts), view._state.match.save_error_message) == ({0}, "")
    poll_file(view)
    assert get_angles(view.game) == [1, 2]


def test_without_an_event_loop_a_shot_waits_for_the_lock(play, path):
    view = play(file=path, opponent=None)
    is_locked = threading.Event()

    def hold_lock():
        with make_foreign_lock(path):
            is_locked.set()
            time.sleep(5 * EVENT_LOOP_LOCK_TIMEOUT)

    holder = threading.Thread(target=hold_lock)
    holder.start()
    is_locked.wait()
    play_null_shots(view.game, 1)
    assert read_saved_angles(path) == {"match.json": [1]}
    holder.join()


EXITING_SCRIPT = """
import asyncio, sys, poolbook as pb

async def play_shot():
    view = pb.play(file=sys.argv[1], opponent=None)
    view.game.shoot(1, 0.01)
    view.close()

asyncio.run(play_shot())
input("closed\\n")
"""


def test_a_save_that_is_pending_at_exit_is_completed(path):
    command = [sys.executable, "-c", EXITING_SCRIPT, path]
    lock = make_foreign_lock(path)
    lock.acquire()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as script:
        assert (script.stdout.readline().strip(), path.exists()) == (b"closed", False)
        lock.release()
        script.communicate(b"\n")
    assert read_saved_angles(path) == {"match.json": [1]}
