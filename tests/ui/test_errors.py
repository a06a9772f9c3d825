"""The table displays invalid input as advice, and logs every other exception as a bug."""

import asyncio
import subprocess
import sys
import traceback
from unittest import mock

import pytest

import poolbook as pb
from poolbook.errors import InvalidInputError
from poolbook.ui.internal_errors import TRACEBACK_INSTRUCTION
from tests.support.table_driver import (
    get_status_html,
    get_widget,
    send_action,
    upload_file,
    use_control,
    wait_for_mode,
    wait_until,
)

from .helpers import play_null_shots, read_saved_angles

BUG_MESSAGE = "operands could not be broadcast together"


def raise_value_error(*_):
    raise ValueError(BUG_MESSAGE)


def check_bug_is_reported(view, logged_errors):
    [error] = logged_errors
    logged_errors.clear()
    assert "raise_value_error" in "".join(traceback.format_exception(error))
    assert "internal error" in get_status_html(view).lower()
    assert TRACEBACK_INSTRUCTION in get_status_html(view)
    assert BUG_MESSAGE not in get_status_html(view).lower()


def test_invalid_input_is_displayed_and_not_logged(play, logged_errors):
    view = play(opponent=None)
    send_action(view, "shoot", power=0)
    assert "No power yet: set some first." in get_status_html(view)
    assert logged_errors == []


def test_a_value_error_in_a_callback_is_logged(play, monkeypatch, logged_errors):
    view = play(opponent=None)
    monkeypatch.setattr(pb.Game, "new_rack", raise_value_error)
    use_control(view, "new_rack")
    check_bug_is_reported(view, logged_errors)


def test_a_value_error_while_rendering_is_logged(play, monkeypatch, logged_errors):
    view = play(opponent=None)
    monkeypatch.setattr(view._renderer, "render_state", raise_value_error)
    send_action(view, "update_stroke", angle=10)
    check_bug_is_reported(view, logged_errors)


def test_a_value_error_while_decoding_an_upload_is_logged(play, monkeypatch, logged_errors):
    view = play(opponent=None)
    monkeypatch.setattr("poolbook.ui.match_controller.decode_match", raise_value_error)
    upload_file(view, b"{}")
    check_bug_is_reported(view, logged_errors)


def test_a_value_error_in_a_built_in_opponent_is_logged(play, monkeypatch, logged_errors):
    async def run_scenario():
        view = play(opponent="easy")
        monkeypatch.setattr(pb.Computer, "__call__", raise_value_error)
        view.game.new_rack()
        await wait_for_mode(view, "paused")
        check_bug_is_reported(view, logged_errors)

    asyncio.run(run_scenario())


def test_a_value_error_in_a_custom_opponent_is_displayed_and_not_logged(play, logged_errors):
    async def run_scenario():
        view = play(opponent=raise_value_error)
        view.game.new_rack()
        await wait_until(lambda: "could not move" in get_status_html(view))
        assert f"ValueError: {BUG_MESSAGE}." in get_status_html(view)
        assert logged_errors == []

    asyncio.run(run_scenario())


def test_a_value_error_in_a_save_is_logged_once_and_the_save_is_retried(play, path, logged_errors):
    view = play(file=path, opponent=None)
    with mock.patch("poolbook.storage.match_file.sync_game", raise_value_error):
        play_null_shots(view.game, 1)
        view._state.match.refresh_from_file()
    assert "Not saved" in get_status_html(view)
    check_bug_is_reported(view, logged_errors)
    view._state.match.refresh_from_file()
    assert "Not saved" not in get_status_html(view)
    assert read_saved_angles(path) == {"match.json": [1]}


def test_invalid_input_in_a_save_is_displayed_and_not_logged(play, path, logged_errors):
    view = play(file=path, opponent=None)
    error = InvalidInputError("the match is too large")
    with mock.patch("poolbook.storage.match_file.sync_game", side_effect=error):
        play_null_shots(view.game, 1)
    assert "Not saved (the match is too large). Run the cell" in get_status_html(view)
    assert logged_errors == []


@pytest.mark.parametrize("version", [None, -1], ids=["current", "outdated"])
def test_an_unknown_action_is_logged_and_acknowledged(play, logged_errors, version):
    view = play(opponent=None)
    with mock.patch.object(get_widget(view, "input_layer"), "send") as send:
        send_action(view, "shoto", version=version)
    assert "'shoto'" in str(logged_errors.pop())
    assert "Internal error" in get_status_html(view)
    [reply] = send.call_args.args
    assert (reply["pageId"], reply["ackTime"]) == (1, 0)


def test_a_known_action_that_is_unavailable_is_ignored(play, logged_errors):
    view = play(opponent=None)
    status_html = get_status_html(view)
    for action in "retry", "skip", "next_shot", "undo":
        send_action(view, action)
    assert get_status_html(view) == status_html
    assert logged_errors == []


def test_the_traceback_is_written_to_stderr_and_is_available_to_the_tb_magic():
    script = """
from IPython.core.interactiveshell import InteractiveShell
from poolbook.ui.internal_errors import log_internal_error

def divide_by_zero():
    return 1 / 0

shell = InteractiveShell.instance()
try:
    divide_by_zero()
except ZeroDivisionError as error:
    log_internal_error(error)
shell.run_cell("%tb")
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    for output in result.stderr, result.stdout:
        assert b"divide_by_zero" in output
        assert b"ZeroDivisionError" in output


def test_invalid_input_in_a_built_in_opponent_is_attributed_to_it(play, monkeypatch, logged_errors):
    async def run_scenario():
        view = play(opponent="easy")
        error = InvalidInputError("there is no legal shot")
        monkeypatch.setattr(pb.Computer, "__call__", mock.Mock(side_effect=error))
        view.game.new_rack()
        await wait_until(lambda: "no legal shot" in get_status_html(view))
        assert "Easy could not move." in get_status_html(view)
        assert logged_errors == []

    asyncio.run(run_scenario())
