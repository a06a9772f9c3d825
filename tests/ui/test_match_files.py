"""No sequence of saving, opening and playing loses a shot."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import poolbook as pb
from poolbook.storage import atomic_file
from poolbook.storage.match_format import encode_match
from tests.support.positions import LAST_BALL

from .helpers import (
    get_angles,
    play_null_shots,
    read_saved_angles,
)

POSIX_ONLY = pytest.mark.skipif(os.name != "posix", reason="needs file modes and signals")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "class").mkdir()
    return tmp_path / "class/match.json"


@pytest.fixture
def play():
    with contextlib.ExitStack() as tables:

        def open_table(*arguments, **options):
            view = pb.play(*arguments, **{"opponent": None} | options)
            tables.callback(view.close)
            return view

        yield open_table


def open_uploaded_game(view, game):
    data = encode_match(game)
    view._state.match.open_upload("mine.json", len(data), data)


def get_file_message(view):
    return " ".join(view._state.match.file_messages)


def simulate_full_disk():
    return mock.patch("os.fsync", side_effect=OSError(28, "No space left on device"))


def test_saving_over_another_match_backs_it_up(path):
    play_null_shots(pb.Game(), 1, 2).save(path)
    assert pb.Game().save(path) == path.with_name("match-2.json")
    assert read_saved_angles(path) == {"match.json": [], "match-2.json": [1, 2]}


def test_a_custom_position_without_shots_is_backed_up(path):
    pb.Game(table=LAST_BALL).save(path)
    assert pb.Game.load(pb.Game().save(path)).table == LAST_BALL


def test_saving_a_stale_copy_backs_up_the_newer_shots(path):
    game = play_null_shots(pb.Game(), 1)
    stale = game.copy()
    play_null_shots(game, 2).save(path)
    play_null_shots(stale.copy(), 3).save(path)
    assert read_saved_angles(path) == {"match.json": [1, 3], "match-2.json": [1, 2]}


def test_undoing_or_continuing_creates_no_backup(path):
    game = play_null_shots(pb.Game(), 1, 2)
    game.save(path)
    game.undo()
    path.write_text(json.dumps(json.loads(path.read_text()), indent=8))
    play_null_shots(game, 3).save(path)
    play_null_shots(game.copy(), 4).save(path)
    assert read_saved_angles(path) == {"match.json": [1, 3, 4]}


def test_if_the_backup_fails_nothing_is_replaced(path):
    play_null_shots(pb.Game(), 1).save(path)
    failing_once = [OSError(28, "No space left on device"), None]
    with mock.patch("os.fsync", side_effect=failing_once), pytest.raises(OSError, match="No space"):
        play_null_shots(pb.Game(), 2).save(path)
    assert read_saved_angles(path) == {"match.json": [1]}
    assert not list(path.parent.glob("*.tmp"))


def test_a_rename_that_a_virus_scanner_blocks_is_retried(path, monkeypatch):
    pending_errors = [PermissionError(13, "Access is denied")] * 2
    original_replace = Path.replace

    def replace_after_errors(temp_path, target):
        if pending_errors:
            raise pending_errors.pop()
        original_replace(temp_path, target)

    monkeypatch.setattr(Path, "replace", replace_after_errors)
    play_null_shots(pb.Game(), 1).save(path)
    assert read_saved_angles(path) == {"match.json": [1]}


def test_a_save_raises_timeout_error_if_another_process_holds_the_lock(path, monkeypatch):
    monkeypatch.setattr(atomic_file, "LOCK_TIMEOUT", 0.01)
    lock_script = "from poolbook.storage.atomic_file import *\n"
    lock_script += f"with lock_file(Path({str(path)!r})): input('held\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", lock_script], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(TimeoutError, match="still saving"):
            pb.Game().save(path)
        holder.communicate(b"\n")


CONCURRENT_SAVE_SCRIPT = """
import sys, poolbook as pb
for line in sys.stdin:
    game = pb.Game.load(sys.argv[1])
    game.play(pb.Move(float(line), 0.01, game.legal_spot()))
    input("ready\\n")
    game.save(sys.argv[1])
    print("saved", flush=True)
"""


def test_two_processes_that_save_at_once_both_keep_their_shot(path):
    pb.Game().save(path)
    command = [sys.executable, "-c", CONCURRENT_SAVE_SCRIPT, path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, **pipes) as first, subprocess.Popen(command, **pipes) as second:
        for round_index in range(25):
            for lines in ((2 * round_index, 2 * round_index + 1), ("go", "go")):
                for process, line in zip((first, second), lines, strict=True):
                    print(line, file=process.stdin)
                assert first.stdout.readline() == second.stdout.readline() != ""
    assert set().union(*read_saved_angles(path).values()) == set(range(50))


@POSIX_ONLY
def test_a_private_match_stays_private_even_if_a_save_is_killed(path):
    play_null_shots(pb.Game(), 1).save(path)
    path.chmod(0o600)
    kill_on_fsync = "import os, sys, poolbook as pb; os.fsync = lambda _: os.kill(os.getpid(), 9)"
    for _ in range(2):
        killed = subprocess.run(
            [sys.executable, "-c", f"{kill_on_fsync}; pb.Game().save(sys.argv[1])", path]
        )
        assert killed.returncode == -signal.SIGKILL
    [temp_path] = path.parent.glob("*.tmp")
    assert temp_path.stat().st_mode & 0o777 == 0o600
    backup_path = pb.Game().save(path)
    assert not temp_path.exists()
    assert {file.stat().st_mode & 0o777 for file in (path, backup_path)} == {0o600}


def test_every_table_on_a_file_shows_the_one_match(play, path):
    first, second = play(file=path), play(file=str(path.parent / "../class/match.json"))
    play_null_shots(second.game, 1)
    play_null_shots(first.game, 2)
    assert first.game is second.game
    assert read_saved_angles(path) == {"match.json": [1, 2]}
    open_uploaded_game(second, play_null_shots(pb.Game(), 3))
    assert get_angles(first.game) == [3]


def test_opening_a_match_after_a_failed_save_keeps_every_shot(play, path):
    view = play(file=path)
    play_null_shots(view.game, 1)
    moved_directory = path.parent.rename(path.parent.with_name("away"))
    play_null_shots(view.game, 2)
    assert view._state.match.save_error_message.startswith("Not saved (")
    assert f"{path}). Play goes on" in view._state.match.save_error_message
    moved_directory.rename(path.parent)
    open_uploaded_game(view, play_null_shots(pb.Game(), 3))
    saved = read_saved_angles(path)
    assert (saved["match.json"], saved["match-2.json"]) == ([3], [1, 2])
    assert ("match-2.json" in get_file_message(view), view._state.match.save_error_message) == (
        True,
        "",
    )


def test_without_a_file_the_replaced_match_can_be_restored(play):
    view = play()
    play_null_shots(view.game, 1)
    open_uploaded_game(view, play_null_shots(pb.Game(), 2))
    for expected in ([1], [2]):
        view._state.match.restore_replaced_game()
        assert get_angles(view.game) == expected


def test_unsaved_shots_are_retained_after_their_table_closes(play, path):
    view = play(file=path)
    with simulate_full_disk():
        play_null_shots(view.game, 1)
        view.close()
    assert get_angles(play(file=path).game) == [1]
    assert read_saved_angles(path) == {"match.json": [1]}


def test_a_table_continues_saving_after_its_file_is_reformatted(play, path):
    view = play(file=path)
    play_null_shots(view.game, 1)
    path.write_text(json.dumps(json.loads(path.read_text()), indent=8))
    play_null_shots(view.game, 2)
    assert read_saved_angles(path) == {"match.json": [1, 2]}
    assert get_file_message(view) == view._state.match.save_error_message == ""


def test_a_table_loads_shots_that_another_process_saved(play, path):
    view = play(file=path)
    game = play_null_shots(view.game, 1)
    play_null_shots(pb.Game.load(path), 2).save(path)
    view._state.match.refresh_from_file()
    assert (view.game, get_angles(game), "caught up" in get_file_message(view)) == (
        game,
        [1, 2],
        True,
    )
    play_null_shots(game, 3)
    assert read_saved_angles(path) == {"match.json": [1, 2, 3]}


def test_a_table_whose_file_is_replaced_backs_up_its_match(play, path):
    view = play(file=path)
    play_null_shots(view.game, 1)
    path.write_bytes(encode_match(play_null_shots(pb.Game(), 2)))
    assert get_angles(play(file=path).game) == get_angles(view.game) == [2]
    assert read_saved_angles(path) == {"match.json": [2], "match-2.json": [1]}


@pytest.mark.parametrize(
    "disk_content",
    [encode_match(play_null_shots(pb.Game(), 1, 9)), b"my notes"],
    ids=["ahead", "text"],
)
def test_the_match_last_played_keeps_the_file_name_and_other_content_is_backed_up(
    play, path, disk_content
):
    view = play(file=path)
    play_null_shots(view.game, 1)
    path.write_bytes(disk_content)
    play_null_shots(view.game, 2, 3)
    assert path.with_name("match-2.json").read_bytes() == disk_content
    assert get_angles(play(file=path).game) == get_angles(pb.Game.load(path)) == [1, 2, 3]
    assert "kept as match-2.json" in get_file_message(view)
    assert len(list(path.parent.glob("*.json"))) == 2


def test_deleting_the_file_starts_a_new_match(play, path):
    play_null_shots(play(file=path).game, 1)
    path.unlink()
    assert play(file=path).game.history == ()


@pytest.mark.parametrize("table_open", [False, True])
def test_a_game_that_is_passed_in_stays_the_tables_game(play, path, table_open):
    play_null_shots(pb.Game(), 1, 2).save(path)
    if table_open:
        play(file=path)
    undone = pb.Game.load(path)
    undone.undo()
    undone.rules = "casual"
    for game, expected in (
        (undone, [1]),
        (play_null_shots(undone.copy(), 3), [1, 3]),
        (pb.Game(), [1, 3]),
    ):
        view = play(game, file=path)
        assert (view.game, game.rules.name) == (game, "casual")
        assert read_saved_angles(path) == {"match.json": expected}
        view.close()
    assert "has casual rules" in get_file_message(view)


def test_a_different_match_is_rejected_and_nothing_changes(play, path):
    play_null_shots(pb.Game(), 1).save(path)
    for game in (play_null_shots(pb.Game(), 2), pb.Game(table=LAST_BALL)):
        with pytest.raises(ValueError, match=r"match\.json holds a different match"):
            play(game, file=path)
    assert read_saved_angles(path) == {"match.json": [1]}


def test_the_saved_rules_and_physics_override_the_arguments_with_a_message(play, path):
    play(file=path, rules="standard").game.rules = "casual"
    view = play(file=path, rules="standard", physics=pb.Physics(0.1))
    assert (view.game.rules.name, view.game.physics) == ("casual", pb.Physics())
    assert "has casual rules" in get_file_message(view)
    assert "has its own physics" in get_file_message(view)


def test_an_unplayed_table_writes_no_file_that_would_override_later_settings(play, path):
    play(file=path, opponent="hard")
    assert not path.exists()
    view = play(file=path, rules="standard", physics="cloth")
    assert (view.game.rules.name, view.game.physics.name) == ("standard", "cloth")
    play_null_shots(pb.Game(), 1).save(path)
    view._state.match.refresh_from_file()
    assert (get_angles(view.game), read_saved_angles(path)) == ([1], {"match.json": [1]})


def test_past_shots_keep_the_names_of_those_who_played_them(play, path):
    view = play(pb.Game(table=LAST_BALL, group="yellow"), file=path, opponent="hard")
    view.game.shoot(270, 20)
    view._state.match.select_opponent("human")
    [turn] = pb.Game.load(path).history
    assert turn.names[turn.verdict.winner] == "Hard"


class MatchFileStateMachine(RuleBasedStateMachine):
    """Each shot has a unique angle, which identifies it in the saved files."""

    game_slots = st.sampled_from([0, 1])
    table_slots = st.sampled_from([0, 1])

    def __init__(self):
        super().__init__()
        self.path = Path(tempfile.mkdtemp(), "match.json")
        self.games = [pb.Game(), pb.Game()]
        self.tables = [pb.play(file=self.path, opponent=None) for _ in range(2)]
        self.detached_tables = []  # tables whose cell was rerun
        self.outage = contextlib.ExitStack()
        self.is_disk_full = False
        self.shot_count = 0
        self.expected_angles = set()
        self.undone_angles = set()

    def get_game(self, slot):
        return self.games[slot] if slot < 2 else self.tables[slot - 2].game

    @rule(slot=st.integers(0, 3))
    def play_shot(self, slot):
        self.shot_count += 1
        game = self.get_game(slot)
        if any(table.game is game for table in self.tables):
            self.expected_angles.add(self.shot_count)
        play_null_shots(game, self.shot_count)

    @rule(slot=st.integers(0, 3))
    def undo_shot(self, slot):
        if (game := self.get_game(slot)).history:
            self.undone_angles.add(get_angles(game)[-1])
            game.undo()

    @rule(source=st.integers(0, 3), slot=game_slots)
    def copy_game(self, source, slot):
        self.games[slot] = self.get_game(source).copy()

    @rule(slot=st.integers(0, 3))
    def save_game(self, slot):
        with contextlib.suppress(OSError) if self.is_disk_full else contextlib.nullcontext():
            self.get_game(slot).save(self.path)
            self.expected_angles.update(get_angles(self.get_game(slot)))

    @precondition(lambda self: self.path.exists())
    @rule(slot=game_slots)
    def load_game(self, slot):
        self.games[slot] = pb.Game.load(self.path)

    @rule(table=table_slots, slot=game_slots)
    def open_match(self, table, slot):
        self.expected_angles.update(get_angles(self.games[slot]))
        open_uploaded_game(self.tables[table], self.games[slot])

    @rule(table=table_slots, slot=st.none() | game_slots, close=st.booleans())
    def rerun_cell(self, table, slot, close):
        game = None if slot is None else self.games[slot]
        try:
            view = pb.play(game, file=self.path, opponent=None)
        except ValueError as error:
            assert "holds a different match" in str(error)
            return
        assert game in (None, view.game)
        self.expected_angles.update(get_angles(view.game))
        if close:
            self.tables[table].close()
        else:
            self.detached_tables.append(self.tables[table])
        self.tables[table] = view

    @precondition(lambda self: not self.is_disk_full)
    @rule()
    def start_disk_failure(self):
        self.is_disk_full = True
        self.outage.enter_context(simulate_full_disk())

    @precondition(lambda self: self.is_disk_full)
    @rule()
    def end_disk_failure(self):
        self.is_disk_full = False
        self.outage.close()
        self.poll_files()

    @rule()
    def poll_files(self):
        for table in self.tables + self.detached_tables:
            table._state.match.refresh_from_file()

    @invariant()
    def check_no_shot_is_lost(self):
        saved = set().union(*read_saved_angles(self.path).values())
        assert self.is_disk_full or self.expected_angles - self.undone_angles <= saved

    @invariant()
    def check_tables_share_one_game(self):
        path_game_pairs = {
            (view._state.match.path, view.game) for view in self.tables + self.detached_tables
        }
        assert len(path_game_pairs) == len(dict(path_game_pairs))

    def teardown(self):
        try:
            self.end_disk_failure()
            self.check_no_shot_is_lost()
        finally:
            for table in self.tables + self.detached_tables:
                table.close()
            shutil.rmtree(self.path.parent)


TestMatchFileStateMachine = MatchFileStateMachine.TestCase
TestMatchFileStateMachine.settings = settings(max_examples=60, stateful_step_count=40)
