"""League results, forfeits, reproducibility and export."""

import codecs
import copy
import csv
import random
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pytest

import poolbook as pb
from poolbook.contests.league_format import RackId, RackRecord
from poolbook.contests.tournament_result import RackResult, Tally
from poolbook.workers import pool

run_league = partial(pb.league, progress=False)

NOTEBOOK_SOURCE = """
import functools, os, random, sys
from random import uniform
import poolbook as pb

@functools.cache
def count_recursively(depth):
    return count_recursively(depth - 1) + 1 if depth else 0

def choose_random_move(game):
    print("thinking 李")
    angle = uniform(0, 180) + random.uniform(0, 180)
    return pb.Move(angle, count_recursively(65), game.legal_spot())

def loop_forever(game):
    while True:
        pass

def hang_in_native_code(game):
    return 9 ** 9 ** 9

def raise_after_four_shots(game):
    return choose_random_move(game) if len(game.history) < 4 else 1 / 0

def raise_system_exit(game):
    sys.exit("bye")

def exit_process(game):
    os._exit(1)

def choose_illegal_move(game):
    return pb.Move(0, 9, place=(1, 1))
"""
# The start of the forfeit reason of each faulty player in NOTEBOOK_SOURCE.
EXPECTED_REASONS = {
    "loop_forever": "It took over 1.5 s",
    "hang_in_native_code": "It took over 1.5 s",
    "raise_after_four_shots": "ZeroDivisionError: division by zero",
    "raise_system_exit": "SystemExit: bye",
    "exit_process": "It ended Python",
    "choose_illegal_move": "ValueError: the cue ball can",
}
# An entry name that needs escaping in a spreadsheet, in HTML, in mathtext and in CSV.
MARKUP_NAME = '=1+1 <b>Zoë $\\x$, "jr"'


@pytest.fixture(scope="module")
def notebook_globals():
    namespace = {"__name__": "__main__"}
    exec(NOTEBOOK_SOURCE, namespace)
    return namespace


@pytest.fixture(scope="module")
def league(notebook_globals):
    """The result of a league of three working entries and all the faulty ones."""
    entries = {MARKUP_NAME: notebook_globals["choose_random_move"], "top": "insane", "low": "easy"}
    entries |= {name: notebook_globals[name] for name in EXPECTED_REASONS}
    return run_league(entries, racks=2, seconds_per_move=1.5)


def test_working_entries_are_ranked_ahead_of_forfeited_entries(league):
    assert league.ranking[0] == "top"
    assert set(league.ranking[:3]) == {"top", "low", MARKUP_NAME}
    assert league.ranking[3:] == list(EXPECTED_REASONS)
    assert [row.won + row.drawn + row.lost for row in league.rows] == [4, 4, 4]
    assert sum(row.points for row in league.rows) == 6


@pytest.mark.parametrize("name", EXPECTED_REASONS)
def test_a_forfeit_has_its_reason_and_code_that_recreates_the_position(league, name):
    reason = league.forfeits[name]
    assert reason.startswith(EXPECTED_REASONS[name])
    assert eval(reason.splitlines()[-1]).table == league.game(name, MARKUP_NAME).table


def raise_internal_error(*_arguments):
    raise ValueError("operands could not be broadcast together")


def test_a_bug_in_the_referee_propagates_instead_of_causing_a_forfeit(monkeypatch):
    monkeypatch.setattr(pb.Game, "play", raise_internal_error)
    with pytest.raises(ValueError, match="could not be broadcast") as exception_info:
        run_league({"a": "easy", "b": "easy"}, racks=1)
    assert exception_info.type is ValueError


def test_a_bug_during_a_replay_is_not_reported_as_a_different_result(league, monkeypatch):
    monkeypatch.setattr(pb.Game, "play", raise_internal_error)
    with pytest.raises(ValueError, match="could not be broadcast"):
        league.game("top", "low")


def test_every_rack_can_be_replayed(league):
    games = [
        league.game("top", opponent, rack) for opponent in (MARKUP_NAME, "low") for rack in (1, 2)
    ]
    assert sum(game.names[game.winner] == "top" for game in games) == league.rows[0].won
    assert {game.history[0].player for game in games[:2]} == {0, 1}
    with pytest.raises(pb.InvalidInputError, match="played 2 rack"):
        league.game("top", "low", 3)
    with pytest.raises(pb.InvalidInputError, match="not one of the entries"):
        league.game("top", "Low")


def test_names_are_literal_text_in_the_html_the_plot_and_the_csv(league, tmp_path):
    html = league._repr_html_()
    assert "&lt;b&gt;Zoë" in html
    assert "<b>Zoë" not in html
    assert MARKUP_NAME in str(league)

    bar_widths = [bar.get_width() for bar in league.plot().axes[0].patches]
    assert bar_widths == [row.points for row in league.rows]

    path = tmp_path / "league.csv"
    league.to_csv(path)
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["Entry"]: row for row in csv.DictReader(file)}
    assert len(rows) == 9
    assert rows["top"]["Place"] == "1"
    assert f"'{MARKUP_NAME}" in rows
    assert rows["raise_system_exit"]["Forfeit"] == league.forfeits["raise_system_exit"]


def test_a_league_depends_only_on_its_seed_and_leaks_no_process(
    notebook_globals, monkeypatch, capfd
):
    initial_children = set(psutil.Process().children(recursive=True))
    unpicklable_lock = threading.Lock()
    entries = {
        "a": notebook_globals["choose_random_move"],
        "b": "easy",
        "c": "hard",
        "d": lambda game: unpicklable_lock,
    }
    run_entries = partial(run_league, entries, racks=2, rules="pro", physics="cloth", aim_error=0.1)
    baseline = run_entries(seed=1)
    assert "cannot be sent to another process" in baseline.forfeits["d"]

    random.random()  # changes the state of the global generator
    monkeypatch.setattr(pool, "MAX_WORKERS", 1)
    assert run_entries(seed=1).played == baseline.played
    assert run_entries(seed=2).played != baseline.played
    assert set(psutil.Process().children(recursive=True)) <= initial_children
    assert capfd.readouterr() == ("", "")


def test_a_script_needs_no_main_guard(tmp_path):
    script_path = tmp_path / "contest.py"
    statement = "print(pb.league({'a': choose_random_move, 'b': 'insane'}, 2).ranking)"
    script_path.write_text(NOTEBOOK_SOURCE + statement, "utf-8")
    output = subprocess.check_output([sys.executable, script_path], text=True)
    assert output.endswith("['b', 'a']\n")


def test_a_league_in_which_all_but_one_entry_forfeit_has_a_result(notebook_globals):
    faulty_player = notebook_globals["raise_system_exit"]
    league = run_league({"a": faulty_player, "b": faulty_player}, racks=1)
    assert len(league.forfeits) == 1
    assert len(league.ranking) == 2
    assert "forfeits" in league._repr_html_()


def test_a_schedule_of_several_rounds_includes_every_pairing():
    league = run_league({str(index): "easy" for index in range(8)}, racks=1)
    assert [row.won + row.drawn + row.lost for row in league.rows] == [7] * 8
    assert len({record.moves for record in league.played.values()}) == 28


def test_only_the_first_move_has_an_extended_timeout():
    def choose_move_slowly(slow_move_count, game):
        move_count = sum(turn.player == game.player for turn in game.history)
        if move_count < slow_move_count:
            time.sleep(1.5)
        return pb.Computer("easy")(game)

    entries = {
        "once": partial(choose_move_slowly, 1),
        "twice": partial(choose_move_slowly, 2),
        "b": "easy",
    }
    league = run_league(entries, racks=1, seconds_per_move=0.7)
    assert list(league.forfeits) == ["twice"]
    assert league.forfeits["twice"].startswith("It took over 0.7 s (shot")


def test_a_draw_scores_half_a_point_and_pot_rate_breaks_a_tie(league):
    def make_record(wins, pots):
        """Return a rack of 10 shots for each player, in which only player 1 fouls, once."""
        tallies = [
            Tally(wins[player], 10, pots[player], fouls=player, first_visits=1, clearances=0)
            for player in (0, 1)
        ]
        return RackRecord((), RackResult(*tallies))

    played = {
        RackId("a", "b", 0): make_record(wins=(0, 0), pots=(1, 2)),
        RackId("a", "c", 0): make_record(wins=(1, 0), pots=(1, 9)),
        RackId("b", "c", 0): make_record(wins=(1, 0), pots=(2, 9)),
    }
    rows = copy.replace(league, entries=("a", "b", "c"), played=played, forfeits={}).rows
    assert [(row.name, row.points) for row in rows] == [("b", 1.5), ("a", 1.5), ("c", 0)]
    assert [row.foul_rate for row in rows] == [0.05, 0, 0.1]


def test_a_saved_league_replays_identically_and_an_altered_file_is_rejected(tmp_path):
    entries = {"李": "easy", "b": "hard"}
    original = run_league(entries, racks=2, rules="pro", physics=pb.Cloth(rolling=0.02))
    path = tmp_path / "league.json"
    original.save(path)
    loaded = pb.League.load(path)
    assert loaded.played == original.played
    assert loaded.conditions == original.conditions
    assert loaded.game("b", "李", 2).history == original.game("b", "李", 2).history

    path.write_text(path.read_text().replace('"seed": 0', '"seed": 1'))
    with pytest.raises(pb.InvalidInputError, match="differs from the recorded result"):
        pb.League.load(path).game("b", "李")

    truncated_text = path.read_text()[:99]
    for text, expected_message in [(truncated_text, "damaged"), ("[]", "not a league")]:
        path.write_text(text)
        with pytest.raises(pb.InvalidInputError, match=expected_message):
            pb.League.load(path)
