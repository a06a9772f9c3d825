"""Record docs/play.gif and docs/table.png in a browser: `python -m scripts.record_play`."""

import base64
import contextlib
import io
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from poolbook.physics import MAX_POWER
from poolbook.table import BREAK_SPOT
from tests.support.jupyterlab import JupyterServer, NotebookPage, launch_chromium
from tests.support.paths import ROOT
from tests.support.table_page import compute_aim_point

GIF_WIDTH = 720  # px
CROP_MARGIN = 4  # screen px around the table
MIN_FRAME_INTERVAL = 0.06  # seconds
LAST_FRAME_DURATION_MS = 1500
CELL_SOURCE = "import poolbook as pb; view = pb.play(physics='cloth', rules='standard')"
BREAK_ANGLE = 0.25  # degrees; at full power this break pots a ball
# The stroke that pots another ball after that break.
DRAW_SHOT_ANGLE = 5.77
DRAW_SHOT_POWER = 22


class Frame(NamedTuple):
    timestamp: float  # seconds
    png: bytes


def wait_for_shot_end(table):
    table.wait_for_mode("playback").wait_for_mode("aim")
    table.page.wait_for_timeout(500)


def play_shots(notebook, table):
    """Break, then pot a ball with draw, changing the spin in steps to show the guide line curve."""
    page = notebook.page
    table.input_element.focus()
    for angle in np.linspace(12, BREAK_ANGLE, 12):
        table.move_mouse(*compute_aim_point(BREAK_SPOT, angle, distance=600))
    notebook.execute_in_kernel(f"view.aim.value = {BREAK_ANGLE}")
    table.increase_power(MAX_POWER)
    page.keyboard.press(" ")
    wait_for_shot_end(table)

    notebook.execute_in_kernel(
        f"view.aim.value = {DRAW_SHOT_ANGLE}; view.power.value = {DRAW_SHOT_POWER}"
    )
    for key in "i" * 3 + "k" * 8:  # I raises the tip, and K lowers it
        page.wait_for_timeout(220)
        page.keyboard.press(key)
    page.wait_for_timeout(900)
    page.keyboard.press(" ")
    wait_for_shot_end(table)


def record_frames(notebook, table):
    """Run `play_shots`, and return the browser's frames, at least `MIN_FRAME_INTERVAL` apart."""
    frames = []
    cdp_session = notebook.context.new_cdp_session(notebook.page)

    def on_frame(event):
        cdp_session.send("Page.screencastFrameAck", {"sessionId": event["sessionId"]})
        timestamp = event["metadata"]["timestamp"]
        if not frames or timestamp - frames[-1].timestamp >= MIN_FRAME_INTERVAL:
            frames.append(Frame(timestamp, base64.b64decode(event["data"])))

    cdp_session.on("Page.screencastFrame", on_frame)
    cdp_session.send("Page.startScreencast", {"format": "png"})
    play_shots(notebook, table)
    cdp_session.send("Page.stopScreencast")
    return frames


def save_gif(frames, bounds, output_path):
    """Crop `frames` to the Playwright bounding box `bounds`, and save them as a looping GIF."""
    left = bounds["x"] - CROP_MARGIN
    top = bounds["y"] - CROP_MARGIN
    right = bounds["x"] + bounds["width"] + CROP_MARGIN
    bottom = bounds["y"] + bounds["height"] + CROP_MARGIN
    crop_box = left, top, right, bottom
    size = GIF_WIDTH, round(GIF_WIDTH * (bottom - top) / (right - left))
    images = [
        Image.open(io.BytesIO(frame.png)).convert("RGB").resize(size, box=crop_box)
        for frame in frames
    ]
    # With one palette and no dithering, static pixels are equal in all frames and compress away.
    palette = images[len(images) // 8].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first_image, *later_images = (
        image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images
    )
    durations_ms = [
        1000 * (next_frame.timestamp - frame.timestamp) for frame, next_frame in pairwise(frames)
    ]
    durations_ms.append(LAST_FRAME_DURATION_MS)
    first_image.save(
        output_path, save_all=True, append_images=later_images, duration=durations_ms, loop=0
    )


def save_hint_screenshot(notebook, table, output_path):
    """Undo the last shot, request a hint, and save a screenshot of the table."""
    notebook.execute_in_kernel("view.game.undo()")
    table.get_button("Hint").click()
    expect(table.status).to_contain_text("Hint:")
    notebook.page.mouse.move(0, 0)
    notebook.wait_for_messages()
    table.root.screenshot(path=output_path)


def main(output_directory=ROOT / "docs"):
    with (
        tempfile.TemporaryDirectory() as home_directory,
        launch_chromium() as browser,
        contextlib.closing(JupyterServer(Path(home_directory))) as server,
    ):
        notebook = NotebookPage(browser, server, [CELL_SOURCE])
        notebook.run_cell()
        table = notebook.get_table().wait_for_mode("aim").scroll_into_view()
        frames = record_frames(notebook, table)
        save_gif(frames, table.root.bounding_box(), output_directory / "play.gif")
        save_hint_screenshot(notebook, table, output_directory / "table.png")


if __name__ == "__main__":
    main()
