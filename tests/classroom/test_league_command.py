"""`poolbook league`, with valid players, players that have side effects, and broken players."""

import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

import poolbook as pb
from poolbook.classroom.contest import play_league
from poolbook.errors import InvalidInputError
from poolbook.workers import pool
from tests.support.lesson_answers import get_solution_source
from tests.support.paths import NOTEBOOKS
from tests.support.submissions import (
    make_notebook_bytes,
    read_csv_rows,
    run_command,
    snapshot_directory,
    write_archive,
    write_submission,
)

SOLUTION_SOURCE = get_solution_source("my_player")


def make_player_source(first_line, setup=""):
    """Return a `my_player` that runs `first_line`, and then calls the lesson's `sweeper`."""
    return f"{setup}\ndef my_player(game):\n    {first_line}\n    return sweeper(game)"


VALID_PLAYERS = {
    "Zoë": SOLUTION_SOURCE,
    "late/alias": "my_player = sweeper",
    "module/imports it": "from mine import my_player",
    "stateful": make_player_source(
        "return pb.Move(rng.uniform(0, 360), 60, game.legal_spot())",
        "rng = np.random.default_rng(1)",
    ),
    "cached": make_player_source(
        "assert get_one.cache_info().currsize == get_one()",
        "import functools\n@functools.cache\ndef get_one(): return 1\nget_one()",
    ),
}
# These must not forfeit, or affect any other player's racks.
SIDE_EFFECT_PLAYERS = {
    "a writes a file": make_player_source("open('notes.txt', 'w').write('mine')"),
    "b deletes files": make_player_source(
        "[os.remove(name) for name in os.listdir()]", "import os"
    ),
    "c configures numpy": make_player_source("np.seterr(all='raise')"),
    "d patches poolbook": make_player_source(
        "search.FOUL = 99_000", "from poolbook.players import search"
    ),
    "e unpicklable": make_player_source("next(counter)", "counter = (n for n in range(10**9))"),
    "f simulates a batch": make_player_source(
        "pb.simulate_many([pb.Table.rack()] * 2, 0, 9, 'cloth')"
    ),
}
# For each entry name: its source, and text that its forfeit reason must contain.
BROKEN_PLAYERS = {
    "infinite loop": (make_player_source("while True: pass"), "It took over 2 s"),
    "memory leak": (
        make_player_source("BUFFERS.append(b'x' * 500_000_000)", "BUFFERS = []"),
        "GB of memory",
    ),
    "syntax error": ("def my_player(game)\n    pass", "SyntaxError"),
    "starts a subprocess": (
        make_player_source(
            "Popen([sys.executable, '-c', 'import time; time.sleep(987)']); os._exit(1)",
            "import os, sys\nfrom subprocess import Popen",
        ),
        "It ended Python",
    ),
}


class LeagueRun(NamedTuple):
    directory: Path
    stdout: str
    initial_snapshot: dict


def write_player_submissions(directory, sources):
    for name, source in sources.items():
        write_submission(directory / f"{name}.ipynb", "05_search", my_player=source)
    (directory / "module/mine.py").write_text(
        "import poolbook\nEASY = poolbook.Computer('easy', seed=0)\n"
        "def my_player(game):\n    open(__file__ + '.log', 'w')\n    return EASY(game)"
    )


@pytest.fixture(scope="module")
def league_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("class")
    broken_sources = {name: source for name, (source, _) in BROKEN_PLAYERS.items()}
    write_player_submissions(directory, VALID_PLAYERS | SIDE_EFFECT_PLAYERS | broken_sources)
    shutil.copy(NOTEBOOKS / "05_search.ipynb", directory / "blank.ipynb")
    write_submission(directory / "other lesson.ipynb")
    (directory / "script only.py").write_text(SOLUTION_SOURCE)
    (directory / "notes.txt").write_text("the teacher's")
    initial_snapshot = snapshot_directory(directory)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        patch.setattr(pool, "MAX_MEMORY_GB", 1.2)
        stdout = run_command("league", ".", "--racks", 2, "--with", "easy")
    return LeagueRun(directory, stdout, initial_snapshot)


def test_each_submission_plays_under_its_file_name_or_has_a_forfeit_reason(league_run):
    rows = read_csv_rows(league_run.directory / "league.csv", "Entry")
    reasons = {name: row["Forfeit"] for name, row in rows.items() if row["Forfeit"]}
    assert next(iter(rows)) == "Zoë" and "Zoë" in league_run.stdout
    assert rows.keys() - reasons.keys() == {*VALID_PLAYERS, *SIDE_EFFECT_PLAYERS, "easy"}
    for name, (_, expected_text) in BROKEN_PLAYERS.items():
        assert expected_text in reasons[name]
    assert reasons["blank"] == "Its my_player is blank."
    assert reasons["other lesson"] == "It has no my_player."
    assert reasons["script only"] == "No notebook was submitted, only script only.py."


def test_only_result_files_are_written_and_no_subprocess_remains(league_run):
    directory = league_run.directory
    snapshot = snapshot_directory(directory)
    assert snapshot.pop(directory / "league.png").startswith(b"\x89PNG")
    del snapshot[directory / "league.csv"], snapshot[directory / "league.json"]
    assert snapshot == league_run.initial_snapshot
    commands = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
    assert not any("import time; time.sleep(987)" in command for command in commands)


def test_racks_between_valid_players_are_independent_of_the_other_entries(league_run, tmp_path):
    write_player_submissions(tmp_path / "class", VALID_PLAYERS)
    archive_path = shutil.make_archive(tmp_path / "class", "zip", tmp_path / "class")
    assert zipfile.is_zipfile(archive_path)
    valid_league = play_league(archive_path, racks=2, levels=["easy"], progress=False)
    full_league = pb.League.load(league_run.directory / "league.json")
    assert len(valid_league.played) == 30 and valid_league.conditions.errors == (0.15, 0.03, 0)
    assert valid_league.played == {rack: full_league.played[rack] for rack in valid_league.played}
    assert not list(tmp_path.rglob("league.*"))


def test_the_printed_code_replays_a_rack_of_the_league(league_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(league_run.stdout[league_run.stdout.index("import poolbook") :], namespace)
    namespace["view"].close()
    rows = read_csv_rows(league_run.directory / "league.csv", "Entry")
    assert set(namespace["view"].game.names) == set(list(rows)[:2])
    league = namespace["league"]
    games = [league.game("Zoë", row.name, rack) for row in league.rows[1:] for rack in (1, 2)]
    assert sum(game.names[game.winner] == "Zoë" for game in games) == int(rows["Zoë"]["Won"])


def test_only_a_students_last_attempt_enters_under_the_students_name(tmp_path):
    def make_player_notebook(power):
        source = f"def my_player(game):\n    return pb.Move(0, {power}, game.legal_spot())"
        return make_notebook_bytes("import poolbook as pb\nfrom settings import POWER", source)

    files = {
        "Student A/Pool/Version 9/lab.ipynb": make_player_notebook(10),
        "Student A/Pool/Version 10/lab.ipynb": make_player_notebook("POWER"),
        "Student A/Pool/Version 10/settings.py": "POWER = 55",
        "Student A/Pool/Version 10/scratch.ipynb": make_notebook_bytes("1"),
        "Student B/Pool/Version 1/essay.pdf": "%PDF",
        "typed.ipynb": make_notebook_bytes("STUDENT_NAME = 'Student C'"),
    }
    archive_path = write_archive(tmp_path / "class.zip", files)
    result = play_league(archive_path, racks=1, levels=["easy"], power_error=0, progress=False)
    assert result.entries == ("Student A", "easy", "Student B", "Student C")
    assert result.forfeits["Student B"] == "No notebook was submitted, only essay.pdf."
    turns = result.game("Student A", "easy").history
    assert {turn.move.power for turn in turns if turn.names[turn.player] == "Student A"} == {55}


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), 3601])
def test_an_out_of_range_statement_timeout_is_rejected(tmp_path, seconds):
    with pytest.raises(InvalidInputError, match=r"seconds must be from 0\.1 to 3600"):
        play_league(tmp_path, seconds)


def test_a_statement_timeout_of_the_wrong_type_is_rejected(tmp_path):
    with pytest.raises(TypeError, match="seconds"):
        play_league(tmp_path, "10")


@pytest.mark.thorough
def test_the_version_that_last_passed_its_check_plays(tmp_path):
    def write_versions(name, exercise_cell, last_cell):
        path = tmp_path / f"{name}.ipynb"
        write_submission(path, "05_search", my_player=exercise_cell, after=[last_cell])

    solution_using_k = "k = 40\n" + SOLUTION_SOURCE.replace("40", "k")
    failing_source = make_player_source("1 / 0")
    last_cells = {"experiment": failing_source, "k reused": "k = None", "club": "print(1)"}
    for name, last_cell in last_cells.items():
        write_versions(name, solution_using_k, last_cell)
    write_versions("improved", failing_source, SOLUTION_SOURCE)
    # The second version also passes, although the notebook does not call `check` on it.
    write_versions(
        "newer", f"{SOLUTION_SOURCE}\ncheck(my_player)", SOLUTION_SOURCE.replace("40", "41")
    )
    result = play_league(tmp_path, racks=1, levels=["club"], power_error=0, progress=False)
    assert not result.forfeits
    assert set(result.ranking) == {*last_cells, "club.ipynb", "improved", "newer"}
    turns = result.game("newer", "club").history + result.game("newer", "improved").history
    assert {turn.move.power for turn in turns if turn.names[turn.player] == "newer"} == {41}
