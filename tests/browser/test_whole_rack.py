"""End-to-end tests of a first session, in the released notebook 00_play."""

import contextlib
import math
import sys
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from tests.support.jupyterlab import JupyterServer, wait_until

from .scenarios import ON_THE_EIGHT_GAME


def test_a_session_with_a_break_a_foul_a_placement_a_restart_and_a_win(notebook_factory):
    notebook = notebook_factory()
    page = notebook.page
    notebook.run_cell()
    table = notebook.get_table().wait_for_mode("aim")
    # The default opponent is unseeded, so its moves would differ between runs.
    notebook.execute_in_kernel("view._state.match.set_opponent(pb.Computer('medium', seed=1))")
    page.wait_for_timeout(300)
    table_bounds = table.root.bounding_box()
    pane_bounds = page.locator(".jp-WindowedPanel-outer").bounding_box()
    table_bottom = table_bounds["y"] + table_bounds["height"]
    pane_bottom = pane_bounds["y"] + pane_bounds["height"]
    assert pane_bounds["y"] <= table_bounds["y"] < table_bottom <= pane_bottom

    table.click_point(966, 355)
    notebook.wait_for_messages()
    table.click_point(966, 355)
    expect(table.status).to_contain_text("No power yet")
    assert notebook.evaluate_in_kernel("len(view.game.history)") == 0
    table.shoot_at_point(966, 355, 65)
    table.wait_for_mode("playback")
    expect(table.root.locator(".pb-stick")).to_be_hidden()
    notebook.wait_until_true("view.game.history")
    assert notebook.evaluate_in_kernel("view.game.history[0].move.power") == 65
    assert notebook.evaluate_in_kernel("view.game.history[0].shot.first_contact") == 1

    # A break that hits no ball is a foul, so the computer plays with ball in hand.
    notebook.execute_in_kernel("view.game.undo()")
    table.wait_for_mode("aim").shoot_at_point(356, 600, 2)
    expect(table.status).to_contain_text("Foul: the cue ball hit nothing")
    table.root.locator("[data-mode=line_up] .pb-stick").wait_for(state="visible")
    table.wait_for_mode("playback")
    assert notebook.evaluate_in_kernel("view.game.history[1].player") == 1
    assert notebook.evaluate_in_kernel("view.game.history[1].move.place") == (356, 355.5)

    # With a human opponent, the same foul lets the mouse place the cue ball.
    table.select_opponent("A friend")
    table.get_button("New rack").click()
    expect(table.status).to_contain_text("Player 2: break")
    table.shoot_at_point(356, 600, 2)
    table.wait_for_mode("place").click_point(1036, 355)
    expect(table.status).to_contain_text("no room for it")
    table.wait_for_mode("place").click_point(500, 200)
    notebook.wait_until_true("0 in view.game.table")
    assert math.dist(notebook.evaluate_in_kernel("view.game.table[0]"), (500, 200)) < 2

    # The match is restored from its file after a kernel restart.
    state_before = notebook.evaluate_in_kernel("dict(view.game.table), len(view.game.history)")
    notebook.restart_kernel()
    notebook.wait_for_kernel()
    notebook.run_cell()
    expect(table.status).to_contain_text("Player 1: shoot")
    assert (
        notebook.evaluate_in_kernel("dict(view.game.table), len(view.game.history)") == state_before
    )

    notebook.execute_in_kernel(f"{ON_THE_EIGHT_GAME}.save('late.json')")
    table.open_panel()
    with page.expect_file_chooser() as chooser:
        table.get_button("Open match").click()
    chooser.value.set_files(notebook.directory / "late.json")
    expect(table.status).to_contain_text("pot the 8 to win")
    table.scroll_into_view().shoot_at_point(693, 100, 20)
    expect(table.root.locator(".pb-banner")).to_contain_text("Player 1 wins the rack")
    expect(table.root.locator(".pb-racks")).to_have_text("1 – 0")


def test_the_command_opens_the_first_notebook_and_requires_a_token(browser, tmp_path):
    command = [sys.executable, "-m", "poolbook.cli"]
    with contextlib.closing(JupyterServer(tmp_path, command)) as server:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"http://127.0.0.1:{server.port}/api/contents")
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.port}/?token={server.token}")
        expect(page.get_by_role("heading", name="Play 8-ball")).to_be_visible(timeout=90_000)
        page.close()


def test_the_table_is_drawn_with_a_status_message_while_the_engine_compiles(
    notebook_factory, tmp_path
):
    cell_source = f"%env NUMBA_CACHE_DIR={tmp_path}\nimport poolbook as pb; pb.play()"
    notebook = notebook_factory([cell_source])
    notebook.run_cell()
    table = notebook.get_table()
    expect(table.status).to_contain_text("The first time, this takes")
    wait_until(lambda: table.has_balls_at([(356, 355.5), (1036, 355.5)]))
    assert table.get_mode() == "busy"
    table.wait_for_mode("aim")
    expect(notebook.page.locator(".poolbook")).to_have_count(1)
