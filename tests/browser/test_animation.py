"""A shot's animation in Chromium: alone, in an untrusted notebook, and in an HTML export."""

import io
import secrets

import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from nbconvert import HTMLExporter
from PIL import Image
from playwright.sync_api import expect

import poolbook as pb
from poolbook.rendering.animation import START_PAUSE_SECONDS, render_animation
from poolbook.rendering.svg import IMAGE_HEIGHT, IMAGE_WIDTH, to_image_point
from tests.support.jupyterlab import CHROMIUM_PATH, wait_until

# Returns the center of each ball, in image coordinates, at each of `seconds`.
MEASURE_CENTERS_JS = """(svg, [balls, seconds]) => {
    svg.pauseAnimations();
    const elements = balls.map(ball => svg.querySelector(`#pb-moving [href="#pb-b${ball}"]`));
    return seconds.map(time => {
        svg.setCurrentTime(time);
        return elements.map(element => {
            const {e, f} = svg.getScreenCTM().inverse().multiply(element.getScreenCTM());
            return [e, f];
        });
    });
}"""
SHOT_SELECTOR = "img.poolbook-shot"


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture(scope="module")
def shot():
    return pb.simulate(pb.Table({0: (200, 300), 3: (600, 310)}), 0, 12, "cloth")


@pytest.fixture
def stored_notebook(shot):
    """An unsigned notebook whose first animated output is checked."""
    data, _ = DisplayFormatter().format(shot)
    output = nbformat.v4.new_output("display_data", data)
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("shot", outputs=[output])])


def wait_for_motion(image):
    """Wait for more distinct screenshots of `image` than loading and the two pauses explain."""
    screenshots = set()

    def has_moved():
        screenshots.add(image.screenshot())
        return len(screenshots) >= 5

    wait_until(has_moved, timeout=60)


def is_cue_ball_at(image, center):
    """Return whether a screenshot of the `<img>` is white beside `center`, clear of its path."""
    screenshot = Image.open(io.BytesIO(image.screenshot())).convert("RGB")
    x, y = to_image_point(np.add(center, (-7, 8)))
    scale = screenshot.width / IMAGE_WIDTH
    pixel = x * scale, screenshot.height / 2 + (y - IMAGE_HEIGHT / 2) * scale
    return min(screenshot.getpixel(pixel)) > 180


def assert_shows_still(image, shot):
    assert is_cue_ball_at(image, shot.after[0])
    first_screenshot = image.screenshot()
    image.page.wait_for_timeout(1500 * START_PAUSE_SECONDS)
    assert image.screenshot() == first_screenshot


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
def test_every_ball_is_within_one_pixel_of_its_position_at_every_frame(page, physics):
    shot = pb.simulate(pb.Table.rack(), 0.3, 65, physics)
    balls = list(shot.paths)
    page.set_content(render_animation(shot))
    seconds = (START_PAUSE_SECONDS + shot.times).tolist()
    actual = page.locator("svg").evaluate(MEASURE_CENTERS_JS, [balls, seconds])
    expected = np.transpose(to_image_point(shot.positions[:, balls].T))
    assert len(balls) == 16
    assert np.nanmax(np.linalg.norm(actual - expected, axis=-1)) < 1


def test_a_stored_shot_moves_in_an_untrusted_notebook_without_a_kernel(
    page, server, stored_notebook
):
    name = secrets.token_hex(4)
    nbformat.write(stored_notebook, server.working_directory / f"{name}.ipynb")
    page.goto(f"http://127.0.0.1:{server.port}/lab/workspaces/{name}?token={server.token}")
    page.wait_for_function("window.jupyterapp?.commands.hasCommand('docmanager:open')")
    page.evaluate(
        """async path => {
            await jupyterapp.restored;
            const kernelPreference = {shouldStart: false, canStart: false};
            await jupyterapp.commands.execute('docmanager:open', {path, kernelPreference});
        }""",
        f"{name}.ipynb",
    )
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    image = page.locator(SHOT_SELECTOR).first
    wait_for_motion(image)
    assert image.evaluate("image => image.parentElement.querySelector('style')") is None
    assert not any(name in session["path"] for session in server.call_api("sessions"))
    page.set_viewport_size({"width": 500, "height": 700})
    wait_until(lambda: image.bounding_box()["width"] < 500)
    bounds = image.bounding_box()
    assert bounds["width"] / bounds["height"] > 1.68


def test_a_stored_shot_moves_in_an_html_export(browser, stored_notebook):
    html, _ = HTMLExporter().from_notebook_node(stored_notebook)
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.set_content(html)
        wait_for_motion(page.locator(SHOT_SELECTOR).first)


@pytest.mark.parametrize("width", [400, 1000])
def test_a_shot_is_a_still_of_its_result_in_print(page, shot, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(media="print")
    page.set_content(shot._repr_html_())
    assert_shows_still(page.locator(SHOT_SELECTOR), shot)


def test_a_shot_is_a_still_of_its_result_with_reduced_motion(browser, shot):
    # Playwright's emulation does not apply inside an image, unlike the browser's own setting.
    options = {"executable_path": CHROMIUM_PATH, "args": ["--force-prefers-reduced-motion"]}
    with browser.browser_type.launch(**options) as reduced_motion_browser:
        page = reduced_motion_browser.new_page(reduced_motion="null")
        page.set_content(shot._repr_html_())
        assert_shows_still(page.locator(SHOT_SELECTOR), shot)
