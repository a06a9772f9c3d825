"""Every control of the table works on a saved match of each format version."""

import copy

import pytest

import poolbook as pb
from poolbook.storage.match_format import decode_match
from poolbook.ui.state.actions import get_controls
from poolbook.ui.state.control_specs import ControlName
from tests.support.paths import ROOT
from tests.support.table_driver import get_status_html, send_action, upload_file, use_control

from .helpers import play_null_shots

pytestmark = pytest.mark.parametrize(
    "fixture_path", sorted(ROOT.glob("tests/fixtures/match-*.json")), ids=lambda path: path.stem
)


def run_control(view, name, *arguments):
    """Send the action of a control that must be enabled, and check that it reports no error."""
    assert not get_controls(view._state)[ControlName(name)].traits.get("disabled"), name
    send_action(view, name, *arguments)
    assert "Internal error" not in get_status_html(view)


def test_each_saved_shot_can_be_replayed_scrubbed_and_practiced(play, path, fixture_path):
    fixture_path.copy(path)
    view = play(file=path, opponent=None)
    for flag in "trails", "arrows", "preview", "slow_replay":
        run_control(view, flag, True)
    run_control(view, "replay_last")
    for shot_index, turn in enumerate(view.game.history):
        run_control(view, "shot_list", shot_index)
        run_control(view, "frame", 3)
        run_control(view, "replay")
        assert view._state.position == turn.before
        run_control(view, "practice_shot")
        run_control(view, "shoot")
        assert view.practice.history[-1].move.angle == pytest.approx(turn.move.angle)
        run_control(view, "retry")
        run_control(view, "copy_code")
        assert view.practice.table == turn.before.table
        use_control(view, "tab", "Match")
    assert pb.Game.load(path).history == pb.Game.load(fixture_path).history


def test_a_saved_match_can_be_undone_redone_continued_and_downloaded(play, path, fixture_path):
    view = play(file=path, opponent=None)
    upload_file(view, fixture_path.read_bytes())
    view._state.match.select_opponent("human")
    history = pb.Game.load(fixture_path).history
    undo_count = 0
    while view.game.history:
        run_control(view, "undo")
        undo_count += 1
    for _ in range(undo_count):
        run_control(view, "redo")
    assert view.game.history == history
    run_control(view, "hint")
    run_control(view, "shoot")
    run_control(view, "new_rack")
    download = get_controls(view._state)[ControlName.DOWNLOAD].callback()["text"].encode()
    assert decode_match(download).history[:-1] == history
    assert download == path.read_bytes()


def test_each_saved_rack_can_be_reviewed(play, fixture_path):
    game = pb.Game.load(fixture_path)
    won_game = game.at(1)
    won_game.restore(won_game.record._replace(position=game.history[0].next_position))
    # Finish the last rack: an 8 that is potted before the shooter's group loses it.
    play_null_shots(game, 1)
    table = game.table.without(0).with_ball(8, (693, 60))
    game.restore(game.record._replace(position=copy.replace(game.position, table=table)))
    game.play(pb.Move(270, 20, place=(693, 120)))
    for finished_game in won_game, game:
        view = play(finished_game, opponent=None)
        run_control(view, "review")
        mistakes = pb.review(finished_game).mistakes
        assert (view._state.activity.shot_index is not None) == bool(mistakes)
    for _ in view._state.activity.costliest_shots:
        mistake = view._state.activity.mistake
        run_control(view, "practice_shot")
        if mistake.better:
            run_control(view, "show_solution")
        run_control(view, "back_to_review")
        send_action(view, "next_mistake")
