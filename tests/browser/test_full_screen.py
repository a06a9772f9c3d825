"""Full screen in Chromium, and the layout at each size. test_hosts.py covers Firefox."""

import pytest
from playwright.sync_api import expect

from tests.support.jupyterlab import DEFAULT_VIEWPORT, wait_until
from tests.support.table_page import IMAGE_WIDTH

from .scenarios import ON_THE_EIGHT_GAME

pytestmark = pytest.mark.thorough

# A match that has the spin selector and the call controls.
MOST_CONTROLS_GAME = "pb.Game('pro', 'cloth')"
# Returns the labels of the visible buttons that a press would miss, because they are covered or
# outside the viewport.
FIND_UNREACHABLE_BUTTONS_JS = """root => [...root.querySelectorAll('button')]
    .filter(button => button.checkVisibility({visibilityProperty: true}))
    .filter(button => {
        const {x, y, width, height} = button.getBoundingClientRect();
        return !button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    })
    .map(button => button.textContent)"""


@pytest.fixture(scope="module")
def port(server):
    """The server's own port. Latency does not affect the layout."""
    return server.port


def resize_page(table, width, height):
    table.page.set_viewport_size({"width": width, "height": height})
    table.page.wait_for_timeout(500)


def enter_without_browser_support(table):
    """Enter full screen as on an iPhone. The browser's own full screen cannot be resized."""
    table.page.evaluate("document.documentElement.requestFullscreen = undefined")
    table.get_button("Full screen").tap()
    table.page.evaluate("delete document.documentElement.requestFullscreen")


def is_below(lower_element, upper_element):
    upper_bounds = upper_element.bounding_box()
    return lower_element.bounding_box()["y"] >= upper_bounds["y"] + upper_bounds["height"] - 1


def test_the_button_enters_and_leaves_and_the_mouse_plays(notebook, table_factory):
    table = table_factory(ON_THE_EIGHT_GAME)
    notebook_bounds = table.root.bounding_box()
    table.get_button("Full screen").dblclick()
    notebook.page.wait_for_function("document.fullscreenElement")
    wait_until(lambda: table.root.bounding_box() == {"x": 0, "y": 0} | DEFAULT_VIEWPORT)
    wait_until(lambda: table.has_balls_at([(693, 300), (693, 100)]))
    table.shoot_at_point(693, 200, 10)
    expect(table.banner).to_contain_text("Player 1 wins")
    table.get_button("Full screen").click()
    notebook.page.wait_for_function("!document.fullscreenElement")
    wait_until(lambda: table.root.bounding_box() == notebook_bounds)


def test_keys_enter_play_and_leave(notebook, table_factory):
    table = table_factory()
    keyboard = notebook.page.keyboard
    table.input_element.focus()
    keyboard.press("f")
    notebook.page.wait_for_function("document.fullscreenElement")
    keyboard.press("ArrowLeft")
    table.increase_power(3)
    keyboard.press(" ")
    notebook.wait_until_true("[turn.move.angle for turn in view.game.history] == [1]")
    keyboard.press("Escape")
    wait_until(lambda: not table.is_full_screen())
    notebook.page.wait_for_function("!document.fullscreenElement")
    assert table.has_focus()


def test_the_table_returns_when_the_browser_leaves_or_the_table_closes(notebook, table_factory):
    table = table_factory()
    for leave in (
        lambda: notebook.page.evaluate("document.exitFullscreen()"),
        lambda: notebook.execute_in_kernel("view.close()"),
    ):
        table.get_button("Full screen").click()
        notebook.page.wait_for_function("document.fullscreenElement")
        leave()
        notebook.page.wait_for_function("!document.querySelector(':popover-open, :fullscreen')")


def test_a_lost_kernel_returns_the_table_to_the_notebook(notebook_factory):
    notebook = notebook_factory()
    notebook.run_cell()
    table = notebook.get_table().wait_for_mode("aim")
    table.get_button("Full screen").click()
    notebook.page.wait_for_function("document.fullscreenElement")
    notebook.restart_kernel()
    assert not table.wait_for_mode("disconnected").is_full_screen()


def test_full_screen_can_be_entered_beside_a_phones_open_sidebar(table_factory):
    table = table_factory()
    resize_page(table, 390, 844)
    assert table.root.bounding_box()["width"] < 180
    enter_without_browser_support(table)
    table.get_button("Shoot").tap()
    expect(table.status).to_contain_text("No power yet")


def test_the_table_and_its_controls_fill_each_screen(table_factory, subtests):
    table = table_factory(MOST_CONTROLS_GAME)
    enter_without_browser_support(table)
    min_table_widths = {(1920, 1080): 1500, (1366, 768): 1000, (1024, 768): 970}
    min_table_widths |= {size: 0.95 * size[0] for size in [(390, 844), (360, 640)]}
    sideways_sizes = [(844, 390), (915, 412), (750, 342), (667, 375)]
    min_table_widths |= {size: 0.7 * size[0] for size in sideways_sizes}
    power_track = table.root.locator(".pb-power .noUi-base")
    for size, min_table_width in min_table_widths.items():
        resize_page(table, *size)
        for tab in "Practice", "Match":
            table.get_button(tab).tap()
            table.get_button("Clear").wait_for(state="visible" if tab == "Practice" else "hidden")
            with subtests.test(size=size, tab=tab):
                assert table.canvas.bounding_box()["width"] >= min_table_width
                assert power_track.bounding_box()["width"] >= (150 if size == (1024, 768) else 200)
                assert table.root.evaluate(FIND_UNREACHABLE_BUTTONS_JS) == []


def test_the_open_menu_is_whole_at_each_width(table_factory):
    table = table_factory(MOST_CONTROLS_GAME).open_panel()
    enter_without_browser_support(table)
    for width in 700, 934, 1160:
        resize_page(table, width, 768)
        expect(table.root.locator(".pb-panel")).to_be_in_viewport(ratio=0.99)
        assert table.root.locator(".pb-power .noUi-base").bounding_box()["width"] > 50


def test_text_scales_with_the_screen(table_factory):
    table = table_factory()
    enter_without_browser_support(table)
    elements = table.root.locator(".pb-prompt"), table.get_button("Hint"), table.get_text_box("Aim")
    small_heights = [element.bounding_box()["height"] for element in elements]
    resize_page(table, 1920, 1080)
    for element, small_height in zip(elements, small_heights, strict=True):
        assert element.bounding_box()["height"] == pytest.approx(1.4 * small_height, rel=0.1)


def test_a_thumb_aims_to_a_fifth_of_a_degree_and_shoots(notebook, table_factory):
    table = table_factory()
    enter_without_browser_support(table)
    resize_page(table, 390, 844)
    wheel = table.root.locator(".pb-aim-wheel")
    bounds = wheel.bounding_box()
    wheel.tap(position={"x": 10, "y": 10})
    assert table.get_stick_angle() == pytest.approx(0.1)
    x, y = bounds["x"] + 200, bounds["y"] + 10
    table.drag_touch_on_screen((x, y), (x - 50, y), (x - 5, y))
    assert table.get_stick_angle() == pytest.approx(0.3)
    table.root.locator(".pb-power .noUi-base").tap()
    table.get_button("Shoot").tap()
    notebook.wait_until_true("[turn.move.angle for turn in view.game.history] == [0.3]")


@pytest.mark.parametrize("size", [(1280, 800), (390, 844)])
def test_the_menu_leaves_the_table_and_its_messages_in_view(notebook, table_factory, size):
    table = table_factory()
    notebook.page.evaluate("jupyterapp.shell.collapseLeft()")
    resize_page(table, *size)
    notebook.execute_in_kernel("view.game.shoot(90, 0.5)")
    table.scroll_into_view().open_panel()
    table.root.get_by_role("option", name="1. Player 1").click()
    expect(table.wait_for_mode("history").canvas).to_be_in_viewport(ratio=1)
    table.get_button("Replay").click(trial=True)  # fails if the menu covers it
    if not table.get_button("Open match").is_visible():
        table.open_panel()
    table.get_button("Open match").scroll_into_view_if_needed()
    upload = {"name": "notes.json", "mimeType": "application/json", "buffer": b"{"}
    table.root.locator("input[type=file]").set_input_files(upload)
    notice = table.root.locator(".pb-notice", has_text="Cannot open notes.json")
    expect(notice).to_be_in_viewport(ratio=1)
    assert is_below(notice, table.canvas)
    notebook.page.evaluate("jupyterapp.shell.expandLeft()")


def test_a_banner_covers_no_cloth(notebook, table_factory):
    table = table_factory("pb.DRILLS['Straight pot']", "")
    notebook.execute_in_kernel("view.practice.play(game.solution)")
    expect(table.banner).to_contain_text("Passed")
    notebook.page.wait_for_timeout(400)  # the banner grows as it appears
    assert is_below(table.canvas, table.banner)


@pytest.mark.parametrize(("cue_center", "angle"), [((700, 692), 270), ((19, 300), 0)])
def test_the_whole_stick_is_in_view_beside_a_rail(notebook, table_factory, cue_center, angle):
    table = table_factory(f"pb.Table({{0: {cue_center}}})", "")
    table.get_button("Full screen").click()
    notebook.execute_in_kernel(f"view.aim.value = {angle}; view.power.value = 30")
    expect(table.get_text_box("Power")).to_have_value("30.0")
    stick = table.root.locator(".pb-stick")
    expect(stick).to_be_in_viewport(ratio=0.99)
    bounds = stick.bounding_box()
    scale = table.canvas.bounding_box()["width"] / IMAGE_WIDTH
    assert max(bounds["width"], bounds["height"]) > 80 * scale
