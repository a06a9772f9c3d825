"""A break, a placement, a download and full screen in the supported browsers and front ends."""

import contextlib
import sys

import nbformat
import pytest

import poolbook as pb
from tests.support.jupyterlab import DEFAULT_VIEWPORT, IS_KERNEL_READY_JS, JupyterServer, wait_until
from tests.support.table_page import to_image_fractions

from .firefox import ESCAPE_KEY, FIREFOX_PATH, launch_firefox
from .prerequisites import BINDER_COMMAND, require_binder_environment, require_prerequisite

pytestmark = pytest.mark.thorough

CELL_SOURCE = "import poolbook as pb\n\nview = pb.play(opponent=None)"
RUN_BUTTON_SELECTOR = "[data-command='notebook:run-cell-and-select-next']"
PLACEMENT_POINT = 500, 200


class CrossBrowserDriver:
    """Operates the table with only the mouse and keyboard, in a Playwright or Firefox page."""

    def __init__(self, page):
        self.page = page

    def wait_for_element(self, selector, text=""):
        """Wait for an element that contains `text`, and return a JavaScript expression for it."""
        matches_js = f"[...document.querySelectorAll({selector!r})]"
        element_js = f"{matches_js}.find(element => element.textContent.includes({text!r}))"
        wait_until(lambda: self.page.evaluate(f"Boolean({element_js})"), timeout=60)
        return element_js

    def wait_for_mode(self, mode):
        return self.wait_for_element(f".pb-input[data-mode={mode}]")

    def click_element(self, selector, text="", x_fraction=0.5, y_fraction=0.5):
        self.page.mouse.click(*self.find_screen_point(selector, text, x_fraction, y_fraction))

    def find_screen_point(self, selector, text, x_fraction, y_fraction):
        """Return the point at these fractions of an element's size, from its top left."""
        element_js = self.wait_for_element(selector, text)
        self.page.evaluate(f"{element_js}.scrollIntoView({{block: 'nearest'}})")
        bounds = self.page.evaluate(f"{element_js}.getBoundingClientRect().toJSON()")
        return (
            bounds["x"] + x_fraction * bounds["width"],
            bounds["y"] + y_fraction * bounds["height"],
        )

    def click_point(self, x, y):
        x_fraction, y_fraction = to_image_fractions(x, y)
        self.click_element(".poolbook canvas", x_fraction=x_fraction, y_fraction=y_fraction)

    def run_first_cell(self):
        wait_until(lambda: self.page.evaluate(IS_KERNEL_READY_JS), timeout=90)
        self.click_element(RUN_BUTTON_SELECTOR)

    def shoot_at_point(self, x, y, power_fraction):
        input_js = self.wait_for_mode("aim")
        has_power_js = f"{input_js}.style.getPropertyValue('--power') >= {power_fraction}"
        self.click_point(x, y)
        self.page.keyboard.down("w")
        wait_until(lambda: self.page.evaluate(has_power_js))
        self.page.keyboard.up("w")
        self.click_point(x, y)
        self.wait_for_mode("playback")

    def download_match(self, download_directory):
        """Click Download match, and return the path of the downloaded file."""
        self.click_element(".poolbook button", "Menu")
        self.click_element(".pb-panel:not(.pb-hidden) button", "Download match")

        def list_downloads():
            self.page.evaluate("0")  # Playwright dispatches its events only during an API call
            return [path for path in download_directory.glob("*.json") if path.stat().st_size]

        [path] = wait_until(list_downloads)
        return path


def check_break_placement_and_download(driver, download_directory):
    driver.shoot_at_point(0, 0, power_fraction=0.3)  # a break into the corner gives ball in hand
    driver.wait_for_mode("place")
    driver.click_point(*PLACEMENT_POINT)
    driver.shoot_at_point(1036, 355.5, power_fraction=1)
    driver.wait_for_element(".pb-input[data-mode=aim], .pb-input[data-mode=place]")
    game = pb.Game.load(driver.download_match(download_directory))
    break_move, second_move = (turn.move for turn in game.history[-2:])
    assert break_move.angle == pytest.approx(225, abs=1)
    assert second_move.place == pytest.approx(PLACEMENT_POINT, abs=4)
    assert second_move.angle == pytest.approx(16.2, abs=1)
    assert second_move.power == 65


def check_full_screen(driver):
    page = driver.page
    driver.wait_for_mode("aim")
    driver.click_point(1036, 355.5)
    page.keyboard.press("f")
    driver.wait_for_element(":fullscreen .poolbook:popover-open")
    canvas_js = driver.wait_for_element(".poolbook canvas")
    wait_until(lambda: page.evaluate(f"{canvas_js}.clientWidth > 0.7 * innerWidth"))
    aim_box_js = driver.wait_for_element(".pb-aim-box")
    page.touchscreen.tap(*driver.find_screen_point(".poolbook canvas", "", 0.275, 0.9))
    wait_until(lambda: float(page.evaluate(f"{aim_box_js}.value")) == pytest.approx(270, abs=1))
    driver.shoot_at_point(1036, 355.5, power_fraction=0.1)
    driver.click_element(".poolbook button", "New rack")
    driver.wait_for_element(".pb-prompt", "Player 2: break")
    page.keyboard.press(ESCAPE_KEY)
    driver.wait_for_element(":root:not(:fullscreen) .poolbook:not([popover])")


def create_notebook(server, front_end):
    """Write a notebook that opens a table, and return its URL under the path `front_end`."""
    file_name = front_end.replace("/", "-") + ".ipynb"
    kernel_spec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(CELL_SOURCE)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel_spec})
    nbformat.write(notebook, server.working_directory / file_name)
    return f"http://127.0.0.1:{server.port}/{front_end}/{file_name}?token={server.token}"


@pytest.fixture(scope="module")
def binder_server(tmp_path_factory):
    require_binder_environment()
    command = [*BINDER_COMMAND, "--JupyterNotebookApp.expose_app_in_browser=True"]
    with contextlib.closing(JupyterServer(tmp_path_factory.mktemp("binder"), command)) as server:
        yield server


def test_the_table_works_in_firefox(tmp_path):
    require_prerequisite(FIREFOX_PATH, "firefox-esr or firefox on the PATH")
    command = [sys.executable, "-m", "poolbook.cli", "."]
    with (
        contextlib.closing(JupyterServer(tmp_path, command)) as server,
        launch_firefox(tmp_path / "profile", tmp_path) as page,
    ):
        page.goto(create_notebook(server, "lab/tree"))
        driver = CrossBrowserDriver(page)
        driver.run_first_cell()
        check_full_screen(driver)  # first, because it cannot start right after a download
        check_break_placement_and_download(driver, tmp_path)


@pytest.mark.parametrize("front_end", ["lab/tree", "notebooks", "voila/render"])
def test_the_table_works_in_binder_jupyterlab_notebook_7_and_voila(
    browser, binder_server, front_end, tmp_path
):
    with browser.new_context(viewport=DEFAULT_VIEWPORT) as context:
        page = context.new_page()
        page.on(
            "download", lambda download: download.save_as(tmp_path / download.suggested_filename)
        )
        page.goto(create_notebook(binder_server, front_end))
        driver = CrossBrowserDriver(page)
        if front_end != "voila/render":
            driver.run_first_cell()
        check_break_placement_and_download(driver, tmp_path)
