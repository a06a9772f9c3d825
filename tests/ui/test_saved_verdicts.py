"""The table displays the verdicts of saved matches."""

import copy
import shutil

import pytest

import poolbook as pb
from tests.support.paths import FIXTURES
from tests.support.table_driver import get_status_html, get_widget, use_control

from .helpers import play_null_shots


def test_a_saved_sentence_in_the_current_wording_is_displayed_with_names(play, path):
    play_null_shots(play(file=path, opponent="hard").game, 1)
    view = play(pb.Game.load(path))
    assert "You — Foul: the cue ball hit nothing, so Hard has ball in hand." in get_status_html(
        view
    )


def test_a_saved_sentence_in_a_different_wording_is_displayed_as_saved(play, path):
    sentence = "A miss, so the opponent has ball in hand."
    game = play_null_shots(play(opponent="hard").game, 1).copy()
    [turn] = game.history
    turn = copy.replace(turn, verdict=copy.replace(turn.verdict, reason=sentence))
    game.restore(copy.replace(game.record, history=(turn,)))
    game.save(path)
    assert f"You — {sentence}<" in get_status_html(play(file=path))


@pytest.mark.parametrize(
    ("file_name", "opponent_name"), [("match-v1.json", "Hard"), ("match-v2.json", "Zoë")]
)
def test_each_shot_of_a_fixture_is_displayed_with_names(play, path, file_name, opponent_name):
    shutil.copyfile(FIXTURES / file_name, path)
    view = play(file=path)
    assert view.game.history[-1].names == ("You", opponent_name)
    for shot_index, turn in enumerate(view.game.history):
        use_control(view, "shot_list", shot_index)
        shooter = turn.names[turn.player]
        status_html = get_status_html(view)
        assert (
            f">{shooter} — {turn.message.format_sentence(shooter, turn.names[1 - turn.player])}<"
            in status_html
        )
        assert "the opponent" not in status_html
        assert "the shooter" not in status_html
        assert all(name in get_widget(view, "scoreboard").value for name in turn.names)
