"""The lessons' animations and interactive widgets in a browser."""

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from poolbook.table import HEIGHT, WIDTH
from tests.support.jupyterlab import NotebookPage, wait_until
from tests.support.lesson_page import open_stored_lesson
from tests.support.paths import NOTEBOOKS, ROOT

CLOTH_RGBA = [46, 139, 87, 255]
# Returns the [red, green, blue, alpha] of one canvas pixel that shows only the cloth.
GET_CLOTH_PIXEL_JS = """canvas => {
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    context.drawImage(canvas, 100, 100, 1, 1, 0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data];
}"""


@pytest.fixture(scope="module")
def lesson(browser, server):
    """A notebook that runs the game of the game loop lesson, in a narrow viewport."""
    cells = nbformat.read(ROOT / "notebooks/06_game_loop.ipynb", as_version=4).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    start_index = next(
        index for index, source in enumerate(sources) if source.endswith("start(world)")
    )
    viewport = {"width": 700, "height": 700}
    notebook = NotebookPage(browser, server, ["start(world)"], viewport=viewport)
    notebook.execute_in_kernel("\n".join(sources[: start_index + 1]))
    notebook.run_cell(0)
    wait_until_painted(notebook)
    yield notebook
    notebook.close()


def get_canvas(notebook):
    return notebook.page.locator(".jp-OutputArea canvas")


def wait_until_painted(notebook):
    wait_until(lambda: get_canvas(notebook).evaluate(GET_CLOTH_PIXEL_JS) == CLOTH_RGBA)


def click_point(notebook, x, y, **click_options):
    """Click the canvas at a point in table px."""
    bounds = get_canvas(notebook).bounding_box()
    screen_x = bounds["x"] + x / WIDTH * bounds["width"]
    screen_y = bounds["y"] + (HEIGHT - y) / HEIGHT * bounds["height"]
    notebook.page.mouse.click(screen_x, screen_y, **click_options)


def save_widget_outputs(notebook):
    """Press Ctrl+S, and wait until the notebook's file contains a widget output."""
    notebook.page.keyboard.press("Control+s")
    wait_until(lambda: "widget-view" in notebook.path.read_text())


def test_the_whole_table_fits_a_narrow_viewport(lesson):
    canvas_bounds = get_canvas(lesson).bounding_box()
    output_bounds = lesson.page.locator(".jp-OutputArea-output").first.bounding_box()
    canvas_right = canvas_bounds["x"] + canvas_bounds["width"]
    output_right = output_bounds["x"] + output_bounds["width"]
    assert canvas_right <= output_right < 700
    aspect_ratio = canvas_bounds["width"] / canvas_bounds["height"]
    assert aspect_ratio == pytest.approx(1386 / 711, rel=0.01)


def test_only_a_left_click_shoots_and_the_cue_ball_cannot_be_placed_in_a_pocket(lesson):
    caption = lesson.page.locator(".widget-label:visible")
    click_point(lesson, 356, 600, button="right")
    lesson.page.keyboard.press("Escape")
    click_point(lesson, 8, 8)
    expect(caption).to_contain_text("Scratch!")
    assert lesson.evaluate_in_kernel("world.shots") == 1
    click_point(lesson, 693, 25)
    click_point(lesson, 500, 200)
    expect(caption).to_have_text("Your shot.")
    cue_center = lesson.evaluate_in_kernel("world.cue.position.tolist()")
    assert cue_center == pytest.approx([500, 200], abs=5)
    assert lesson.evaluate_in_kernel("world.shots") == 1


def test_the_game_is_repainted_after_a_reload(lesson):
    save_widget_outputs(lesson)
    lesson.reload_page()
    wait_until_painted(lesson)
    shot_count = lesson.evaluate_in_kernel("world.shots")
    click_point(lesson, 600, 200)
    lesson.wait_until_true(f"world.shots == {shot_count + 1}")


def test_the_minimum_break_power_matches_the_first_lessons_answer_key(notebook_factory):
    notebook = notebook_factory()
    notebook.run_cell(0)
    table = notebook.get_table().wait_for_mode("aim")
    table.get_button("Practice").click()
    expect(table.get_button("Retry")).to_be_visible()
    for power, expected_contact in ("12.1", None), ("12.2", 1):
        table.get_text_box("Power").fill(power)
        table.get_button("Shoot").click()
        table.wait_for_mode("playback").wait_for_mode("aim")
        assert (
            notebook.evaluate_in_kernel("view.practice.history[-1].shot.first_contact")
            == expected_contact
        )
        table.get_button("Retry").click()
        expect(table.get_button("Retry")).to_be_disabled()
        assert notebook.evaluate_in_kernel("view.practice.table == pb.Table.rack()")


def test_a_lab_that_lost_its_kernel_shows_instructions_that_restore_it(notebook_factory):
    imports = "from poolbook.lessons import Lab, figure, slider"
    notebook = notebook_factory(
        [imports, "Lab(lambda n: figure(height=2)[0], n=slider('n', 0, 9, 3))"]
    )
    page = notebook.page
    fallback_message = page.get_by_text("No sliders here? Choose Run ▸ Run All Cells.")
    stopped_message = page.get_by_text("The kernel has stopped.")

    def click_menu_item(menu, item):
        page.get_by_role("menuitem", name=menu, exact=True).click()
        page.locator(".lm-Menu").get_by_text(item, exact=True).click()

    def run_all_cells():
        click_menu_item("Run", "Run All Cells")
        expect(page.get_by_role("slider")).to_be_visible()
        expect(fallback_message).to_be_hidden()
        expect(stopped_message).to_be_hidden()

    def shut_down_kernel():
        click_menu_item("Kernel", "Shut Down Kernel")
        expect(page.locator(".jp-Toolbar-kernelName")).to_have_text("No Kernel")
        expect(stopped_message).to_be_visible()

    run_all_cells()
    stale_slider = page.get_by_role("slider").element_handle()
    shut_down_kernel()
    expect(stopped_message).to_contain_text("Choose Kernel ▸ Restart Kernel and Run All Cells.")
    click_menu_item("Kernel", "Restart Kernel and Run All Cells…")
    wait_until(lambda: not stale_slider.evaluate("slider => slider.isConnected"))
    expect(page.get_by_role("slider")).to_be_visible()
    expect(stopped_message).to_be_hidden()
    click_menu_item("Kernel", "Restart Kernel…")
    page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(stopped_message).to_be_visible()
    notebook.wait_for_kernel()
    run_all_cells()
    save_widget_outputs(notebook)
    shut_down_kernel()
    notebook.reload_page()
    expect(fallback_message).to_be_visible()
    expect(page.get_by_alt_text("The figure")).to_be_visible()
    expect(page.get_by_text("Error displaying widget")).to_be_attached()
    expect(page.get_by_text("Error displaying widget")).to_be_hidden()
    run_all_cells()


def assert_is_animated(image):
    """Assert that the shot in `image` is at a readable size, and displays three distinct frames."""
    image.scroll_into_view_if_needed()
    assert image.bounding_box()["width"] >= 600
    screenshots = set()

    def count_distinct_screenshots():
        screenshots.add(image.screenshot())
        return len(screenshots)

    wait_until(lambda: count_distinct_screenshots() >= 3)


def test_a_stored_lesson_animates_untrusted_and_without_a_kernel(browser, server):
    with browser.new_page() as page:
        open_stored_lesson(page, server, "04_rules")
        model = "jupyterapp.shell.currentWidget.content.model"
        assert page.evaluate(f"[...{model}.cells].every(cell => !cell.trusted)")
        expect(page.locator(".jp-Toolbar-kernelName")).to_have_text("No Kernel")
        assert_is_animated(page.get_by_alt_text("pot on the break"))


def test_the_html_export_of_a_lesson_animates(browser):
    html, _ = HTMLExporter().from_filename(str(NOTEBOOKS / "04_rules.ipynb"))
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.set_content(html)
        assert_is_animated(page.get_by_alt_text("pot on the break"))
