"""The table stays drawn and playable after reloads, hidden tabs, slow devices and kernel loss."""

import pytest
from playwright.sync_api import expect

import poolbook as pb
from tests.support.jupyterlab import wait_until
from tests.support.table_page import GET_PIXEL_JS, OPAQUE

from .scenarios import ON_THE_EIGHT_GAME

pytestmark = pytest.mark.thorough

# A headless page is always visible. This function simulates a hidden one: document.hidden is true,
# animation frames never fire, and timers are delayed by at least 4 s.
SET_HIDDEN_JS = """isHidden => {
    window.originals ??= {setTimeout, requestAnimationFrame};
    const stubs = {
        setTimeout: (callback, delay) =>
            originals.setTimeout.call(window, callback, Math.max(delay || 0, 4000)),
        requestAnimationFrame: () => 0,
    };
    Object.assign(window, isHidden ? stubs : originals);
    Object.defineProperty(document, 'hidden', {value: isHidden, configurable: true});
    document.dispatchEvent(new Event('visibilitychange'));
}"""
# After a reload, jupyterlab_widgets polls for an output's model for 2 s. If restoring the models
# blocks the page past that timeout, it reports "model not found" for a model that it has. This
# function renders those outputs again, which fails again if the kernel has closed the model.
RERENDER_FAILED_OUTPUTS_JS = """() => {
    for (const {outputArea} of jupyterapp.shell.currentWidget.content.widgets) {
        outputArea.widgets.forEach(({widgets: [_prompt, renderer]}, index) => {
            if (renderer?.node.textContent.endsWith('model not found')) {
                renderer.renderModel(outputArea.model.get(index));
            }
        });
    }
}"""
LOW_FRICTION_GAME = (
    "pb.Game(physics=pb.Physics(0.01), table=pb.Table({0: (99, 300), 1: (99, 99), 8: (900, 600)}))"
)


def get_ball_centers(notebook, setup_code=""):
    return notebook.evaluate_in_kernel("list(view.game.table.values())", setup_code)


def reload_and_wait_for_tables(notebook, table_count):
    def are_tables_rendered():
        notebook.page.evaluate(RERENDER_FAILED_OUTPUTS_JS)
        return notebook.page.locator(".poolbook").count() == table_count

    notebook.reload_page()
    wait_until(are_tables_rendered)


def save_and_reload(notebook):
    notebook.save_notebook()
    reload_and_wait_for_tables(notebook, 1)


def rerun_cell(notebook):
    # The reference in old_view prevents the new view from reusing the same id.
    old_id = notebook.evaluate_in_kernel("id(view)", setup_code="old_view = view")
    notebook.run_cell(0)
    notebook.wait_until_true(f"id(view) != {old_id}")


def open_second_table(notebook):
    notebook.run_cell(1)
    notebook.get_table(1).wait_for_mode("aim")
    notebook.execute_in_kernel("second_view.game.shoot(0, 65)")
    notebook.get_table(1).wait_for_mode("playback")
    notebook.execute_in_kernel("second_view.close()")


def open_second_view(notebook):
    notebook.execute_command("notebook:create-output-view")
    expect(notebook.page.locator(".poolbook")).to_have_count(2)
    return notebook.get_table(1)


def scroll_notebook_and_restore_position(notebook):
    notebook.get_table().move_mouse(693, 355)
    for _ in range(10):
        notebook.page.mouse.wheel(0, 800)
        notebook.page.wait_for_timeout(50)
    scroll_panel = notebook.page.locator(".jp-WindowedPanel-outer").first
    wait_until(lambda: scroll_panel.evaluate("panel => panel.scrollTop") > 4000)
    notebook.page.wait_for_timeout(500)
    for _ in range(15):
        notebook.page.mouse.wheel(0, -800)
        notebook.page.wait_for_timeout(50)


def switch_jupyter_tab(notebook):
    notebook.execute_command("launcher:create")
    expect(notebook.get_table().root).to_be_hidden()
    notebook.page.wait_for_timeout(500)
    notebook.execute_command("application:close")


def switch_browser_tab(notebook):
    notebook.page.evaluate(SET_HIDDEN_JS, True)
    notebook.page.wait_for_timeout(500)
    notebook.page.evaluate(SET_HIDDEN_JS, False)


@pytest.mark.parametrize("is_mid_shot", [False, True], ids=["at rest", "mid-shot"])
@pytest.mark.parametrize(
    "disruption",
    [
        save_and_reload,
        rerun_cell,
        open_second_table,
        open_second_view,
        scroll_notebook_and_restore_position,
        switch_jupyter_tab,
        switch_browser_tab,
    ],
)
def test_the_table_is_drawn_and_playable_after_a_disruption(
    notebook, table_factory, disruption, is_mid_shot
):
    # A reload can take 30 s on a busy machine, so low friction makes the playback outlast it.
    friction = 0.0005 if disruption is save_and_reload else 0.0208
    table_source = "pb.Table({0: (300, 300), 1: (400, 300), 8: (900, 600)})"
    table = table_factory(f"pb.Game(physics=pb.Physics({friction}), table={table_source})")
    if is_mid_shot:
        notebook.execute_in_kernel("view.game.shoot(0, 20)")
        table.wait_for_mode("playback")
    table = disruption(notebook) or table
    if is_mid_shot and disruption is save_and_reload:
        wait_until(lambda: table.wait_for_mode("playback").has_balls_at([(900, 600)]))
        table.get_button("Skip").click()
    table.wait_for_mode("aim").scroll_into_view()
    wait_until(lambda: table.has_balls_at(get_ball_centers(notebook)))
    table.shoot_at_point(1300, 350, 2)
    expected_shot_count = 2 if is_mid_shot else 1
    notebook.wait_until_true(f"len(view.game.history) == {expected_shot_count}")
    if disruption is open_second_view:
        notebook.page.locator(".lm-TabBar-tab", has_text="Output View").click(button="middle")


def test_no_frame_of_a_shot_is_blank(notebook, table_factory):
    table = table_factory("pb.Game(table=pb.Table({0: (300, 300), 1: (400, 300), 8: (900, 600)}))")
    notebook.execute_in_kernel("view.game.shoot(0, 20)")
    alphas = table.wait_for_mode("playback").record_playback_alphas(900, 600)
    assert len(alphas) > 20
    assert set(alphas) == {OPAQUE}


def test_frames_do_not_accumulate_in_a_hidden_tab(notebook, table_factory):
    table = table_factory(LOW_FRICTION_GAME)
    notebook.page.evaluate(SET_HIDDEN_JS, True)
    try:
        notebook.execute_in_kernel("view.game.shoot(0, 12)")
        # True once the cue ball is drawn beyond x = 600. One call samples every point.
        has_advanced_js = f"""root => {list(range(600, 1360, 12))}.some(
            x => ({GET_PIXEL_JS})(root, x, 300)[3] === {OPAQUE})"""
        wait_until(lambda: table.root.evaluate(has_advanced_js))
        assert table.get_mode() == "playback"
    finally:
        notebook.page.evaluate(SET_HIDDEN_JS, False)


def test_with_a_throttled_cpu_playback_ends_before_the_status_changes(notebook, table_factory):
    table = table_factory()
    cdp_session = notebook.context.new_cdp_session(notebook.page)
    wait_until(lambda: table.has_balls_at(pb.Table.rack().values()))
    cdp_session.send("Emulation.setCPUThrottlingRate", {"rate": 12})
    try:
        centers = get_ball_centers(notebook, setup_code="view.game.shoot(0, 65)")
        expect(table.status).to_contain_text("Player 1 —")
        assert table.has_balls_at(centers)
    finally:
        cdp_session.send("Emulation.setCPUThrottlingRate", {"rate": 1})


def test_frames_queued_while_the_page_was_blocked_are_dropped(notebook, table_factory):
    table = table_factory()
    wait_until(lambda: table.has_balls_at(pb.Table.rack().values()))
    # Block the page for 5 s, and the kernel for 0.8 s in the middle of the shot.
    notebook.page.evaluate(
        "setTimeout(() => { for (const end = Date.now() + 5000; Date.now() < end; ); })"
    )
    block_kernel_code = (
        "import asyncio, time; asyncio.get_running_loop().call_later(1, time.sleep, 0.8)"
    )
    notebook.execute_in_kernel(f"view.game.shoot(0, 65); {block_kernel_code}")
    centers = get_ball_centers(notebook)
    table.root.locator(".pb-sentence", has_text="Player 1 —").wait_for()
    assert table.has_balls_at(centers)


def test_a_second_tab_shows_the_match_and_neither_freezes_nor_downloads(notebook, table_factory):
    table = table_factory(LOW_FRICTION_GAME)
    notebook.save_notebook()
    second_table = notebook.open_second_tab()
    second_page = second_table.page
    second_table.wait_for_mode("aim").scroll_into_view().shoot_at_point(1300, 300, 12)
    table.wait_for_mode("playback")
    second_page.evaluate(SET_HIDDEN_JS, True)
    wait_until(lambda: table.get_pixel(99, 300).alpha == 0)
    assert table.get_mode() == "playback"
    second_page.evaluate(SET_HIDDEN_JS, False)
    downloads = []
    second_page.on("download", downloads.append)
    table.open_panel()
    with notebook.page.expect_download():
        table.get_button("Download match").click()
    notebook.wait_for_messages()
    second_page.close()
    assert not downloads


def test_every_table_on_a_file_shows_its_match_even_after_an_unsaved_reload(notebook_factory):
    cell_source = "import poolbook as pb; view = pb.play(opponent=None, file='match.json')"
    notebook = notebook_factory([cell_source, cell_source])
    notebook.execute_in_kernel(f"import poolbook as pb; {ON_THE_EIGHT_GAME}.save('match.json')")
    for index in (0, 1):
        notebook.run_cell(index)
        notebook.get_table(index).wait_for_mode("aim")
    notebook.save_notebook()
    rerun_cell(notebook)
    notebook.get_table().wait_for_mode("aim").scroll_into_view().shoot_at_point(693, 100, 20)
    expect(notebook.page.locator(".pb-racks")).to_have_text(["1 – 0"] * 2)

    notebook.page.on("dialog", lambda dialog: dialog.accept())
    reload_and_wait_for_tables(notebook, 2)
    expect(notebook.page.locator(".pb-racks")).to_have_text(["1 – 0"] * 2)
    expect(notebook.page.get_by_text("No table here?").filter(visible=True)).to_have_count(0)
    notebook.get_table().get_button("New rack").click()
    notebook.get_table().wait_for_mode("aim").scroll_into_view().shoot_at_point(966, 355, 30)
    notebook.wait_until_true("len(pb.Game.load('match.json').history) == 2")


@pytest.mark.parametrize("loss_type", ["restart", "cull"])
def test_a_table_that_lost_its_kernel_shows_recovery_instructions(
    notebook_factory, server, loss_type
):
    notebook = notebook_factory()
    fallback_message = notebook.page.get_by_text("No table here?")
    notebook.run_cell()
    table = notebook.get_table().wait_for_mode("aim").scroll_into_view()
    expect(fallback_message).to_be_hidden()
    table.shoot_at_point(966, 355, 1)
    notebook.wait_until_true("view.game.history")
    notebook.save_notebook()
    if loss_type == "restart":
        notebook.restart_kernel()
    else:
        server.call_api(f"kernels/{notebook.kernel_id}", "DELETE")
    alert = table.root.get_by_role("alert")
    expect(alert).to_contain_text(
        "Choose Kernel ▸ Restart Kernel and Run All Cells "
        "to play on: your match is saved in match.json"
    )
    expect(table.get_button("Shoot")).to_be_disabled()

    notebook.page.reload()  # the saved outputs now refer to widgets that no longer exist
    expect(fallback_message).to_be_visible()
    notebook.wait_for_kernel()
    notebook.run_cell()
    expect(table.root.locator(".pb-sentence")).to_be_visible()  # describes the last shot
    expect(fallback_message).to_be_hidden()


def test_a_busy_kernel_is_reported_until_it_replies(notebook, table_factory):
    table = table_factory()
    notebook.kernel.execute("import time; time.sleep(7)", silent=True)
    table.move_mouse(356, 655)
    expect(table.root.get_by_role("alert")).to_contain_text("not answering")
    expect(table.root.locator(".pb-connection-alert")).to_be_hidden()


def test_fifty_closed_tables_leak_no_widgets_tasks_or_threads(notebook_factory):
    notebook = notebook_factory()
    notebook.run_cell()
    notebook.get_table().wait_for_mode("aim")
    notebook.execute_in_kernel(
        "import asyncio, threading; from ipywidgets.widgets.widget import _instances"
    )
    # ZeroMQ starts one thread when it first sends a sound buffer, so its threads are excluded.
    thread_count = "sum('zmq' not in type(thread).__module__ for thread in threading.enumerate())"
    resource_counts = f"len(_instances), len(asyncio.all_tasks()), {thread_count}"
    initial_counts = notebook.evaluate_in_kernel(resource_counts)
    for method_call in ["new_rack()", "shoot(0, 65)"] * 25:
        notebook.execute_in_kernel(f"extra_view = pb.play(); extra_view.game.{method_call}")
        notebook.execute_in_kernel("extra_view.close()")
    wait_until(lambda: notebook.evaluate_in_kernel(resource_counts) == initial_counts, timeout=10)


@pytest.mark.parametrize("key", ["Control+Enter", "Shift+Enter"])
def test_running_the_cell_again_keeps_the_table_in_view(notebook_factory, key):
    notebook = notebook_factory()
    page = notebook.page
    for _ in range(3):
        notebook.click_cell()
        page.keyboard.press(key)
        notebook.wait_for_messages()
        table = notebook.get_table().wait_for_mode("aim")
        notebook.wait_for_messages()
        expect(table.input_element).to_be_in_viewport(ratio=0.99)
        expect(table.get_button("New rack")).to_be_in_viewport()
