"""`League.watch` plays a recorded rack on the table."""

import asyncio

import pytest

import poolbook as pb
from tests.support.table_driver import (
    get_widget,
    is_visible,
    send_action,
)

NAME = '=1+1 <b>Zoë $\\x$, "jr"'


@pytest.fixture(scope="module")
def result():
    def crash_after_third_shot(game):
        return 1 / 0 if len(game.history) > 2 else pb.Move(0, 60, game.legal_spot())

    entries = {NAME: "easy", "top": "insane", "crashes_later": crash_after_third_shot}
    return pb.league(entries, 1, progress=False)


@pytest.mark.parametrize("opponent_name", ["top", "crashes_later"])
def test_a_recorded_rack_is_replayed_to_its_last_shot(result, opponent_name, monkeypatch):
    monkeypatch.setattr("poolbook.ui.scheduler.LINE_UP_DURATION", 0)
    recorded_game = result.game(NAME, opponent_name)

    async def run_scenario():
        view = result.watch(NAME, opponent_name)
        assert (view._state.position, is_visible(view, "hint")) == (
            recorded_game.history[0].before,
            False,
        )
        async with asyncio.timeout(60):
            while view._state.mode != "paused":
                send_action(view, "skip")
                await asyncio.sleep(0.01)
        assert view.game.history == recorded_game.history
        assert opponent_name in get_widget(view, "scoreboard").value
        view.close()

    asyncio.run(run_scenario())
