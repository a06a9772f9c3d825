"""The status line and the banner."""

import asyncio

import pytest

import poolbook as pb
from poolbook.ui import scheduler
from tests.support.table_driver import (
    get_page_state,
    get_status_html,
    get_widget,
    is_visible,
    send_action,
    use_control,
    wait_for_mode,
)

from .helpers import SHORT_MISS

# The 3 is in line with the bottom middle pocket.
TABLE = pb.Table({0: (693, 300), 3: (693, 100), 4: (900, 600), 8: (300, 200), 9: (200, 500)})


@pytest.mark.parametrize(
    ("stroke", "expected_banner"),
    [
        (SHORT_MISS, '<p class="pb-foul">Foul<small>Player 2 to play, ball in hand</small></p>'),
        ((270, 4), '<p class="pb-turn-change">Player 2 to play<small></small></p>'),
        ((270, 10), ""),
    ],
)
def test_a_banner_announces_a_foul_or_a_change_of_turn(play, stroke, expected_banner):
    view = play(pb.Game(table=TABLE, group="red"), opponent=None)
    view.game.shoot(*stroke)
    assert get_widget(view, "banner").value == expected_banner
    assert is_visible(view, "hint") and not is_visible(view, "review")


def test_a_banner_addresses_the_person_after_the_computers_foul(play):
    game = pb.Game(table=TABLE, group="red")
    game.shoot(*SHORT_MISS)
    game.play(pb.Move(*SHORT_MISS, place=(100, 100)))
    assert "Foul<small>Your turn, ball in hand" in get_widget(play(game), "banner").value


def test_a_foul_stays_announced_while_the_computer_lines_up(play, monkeypatch):
    monkeypatch.setattr(scheduler, "LINE_UP_DURATION", 60)

    async def run_scenario():
        view = play(pb.Game(table=TABLE, group="red"))
        await wait_for_mode(view, "aim")
        view.game.shoot(*SHORT_MISS)
        await wait_for_mode(view, "line_up")
        assert "Foul<small>Novice to play" in get_widget(view, "banner").value

    asyncio.run(run_scenario())


def test_a_banner_shows_a_name_as_text(play):
    game = pb.Game(table=TABLE, group="red")
    game.names = "Left", "<b>Right"
    game.shoot(*SHORT_MISS)
    assert "&lt;b&gt;Right to play" in get_widget(play(game, opponent=None), "banner").value


def test_a_response_replaces_the_last_verdict_until_the_player_acts_on_it(play):
    view = play(pb.Game(table=TABLE, group="red"), opponent=None)
    view.game.shoot(270, 4)
    send_action(view, "shoot")
    assert "No power yet" in get_status_html(view)
    assert "Nothing potted" not in get_status_html(view)
    send_action(view, "update_stroke", power=5)
    assert "No power yet" not in get_status_html(view)
    assert "Nothing potted" in get_status_html(view)


def test_a_hint_says_how_to_play_it_and_the_page_knows_its_power_for_one_turn(play):
    view = play(pb.Game(table=TABLE, group="red"), opponent=None)
    use_control(view, "hint")
    assert "Press Shoot to play it." in get_status_html(view)
    assert get_page_state(view)["advisedPower"] == view.power.value > 0
    send_action(view, "shoot")
    assert get_page_state(view)["advisedPower"] is None
