"""The lessons' run time on one core, file size, scrolling frame rate, and memory use on Binder.

Needs Linux, Chromium on PATH and the "bench" extra. To measure only the scrolling:

python -c "from benchmarks.classroom import report_scrolling; report_scrolling()"
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
import psutil
from nbclient import NotebookClient
from numpy.typing import NDArray
from playwright.sync_api import Locator, Page, expect

from poolbook.launch import COMPILE_SCRIPT
from poolbook.lessons.exercises import LESSONS
from tests.support.jupyterlab import DEFAULT_VIEWPORT, JupyterServer, launch_chromium
from tests.support.lesson_page import open_stored_lesson
from tests.support.players import make_level_factory, play_racks

NOTEBOOK_DIRECTORY = Path(__file__).resolve().parents[1] / "notebooks"
BINDER_PYTHON = [NOTEBOOK_DIRECTORY.parent / "binder/start", sys.executable]
TIMEOUT_MS = 120_000
SLIDER_MOVE_COUNT = 100
CPU_SLOWDOWN = 4
MIN_SCROLL_FRAME_RATE = 50
SCROLL_SPEED = 1000  # CSS px/s
SCROLL_RUN_COUNT = 3

# Scrolls the element from its top to its bottom, and returns the timestamp in ms of each frame.
SCROLL_JS = """async (element, speed) => {
    element.scrollTop = 0;
    await new Promise(resolve => setTimeout(resolve, 1000));
    const timestamps = [await new Promise(requestAnimationFrame)];
    while (element.scrollTop + element.clientHeight < element.scrollHeight - 1) {
        timestamps.push(await new Promise(requestAnimationFrame));
        element.scrollTop = (timestamps.at(-1) - timestamps[0]) * speed / 1000;
    }
    return timestamps;
}"""


@contextmanager
def limit_to_one_core() -> Iterator[None]:
    """Restrict this process to one CPU core. Child processes started in the block inherit it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def measure_run_time(path: Path) -> float:
    """Return the seconds from starting a kernel to the end of the notebook's last cell."""
    client = NotebookClient(nbformat.read(path, as_version=4), kernel_name="python3")
    with TemporaryDirectory() as working_directory, limit_to_one_core():
        start = time.perf_counter()
        client.execute(cwd=working_directory)
        return time.perf_counter() - start


@contextmanager
def start_jupyterlab() -> Iterator[tuple[psutil.Process, str]]:
    """Serve copies of the notebooks on one core.

    Yield the server's process, and a URL template with `{}` for a notebook's name.
    """
    # With windowing, cells outside the viewport would not be in the DOM.
    settings = {"notebook-extension/tracker": {"windowingMode": "none"}}
    with TemporaryDirectory() as home_directory:
        working_directory = Path(home_directory, "work")
        shutil.copytree(
            NOTEBOOK_DIRECTORY, working_directory, ignore=shutil.ignore_patterns("*.json")
        )
        [game] = play_racks(make_level_factory("novice"), make_level_factory("novice"), 1, "cloth")
        game.save(working_directory / "match.json")
        command = [*BINDER_PYTHON, "-m", "jupyterlab"]
        with limit_to_one_core():
            server = JupyterServer(Path(home_directory), command, settings)
        try:
            base_url = f"http://127.0.0.1:{server.port}/lab/tree"
            url_template = f"{base_url}/{{}}.ipynb?reset&token={server.token}"
            yield psutil.Process(server.process.pid), url_template
        finally:
            server.close()


def run_all_cells(page: Page, url: str) -> Locator:
    """Open a notebook, run it from the menu, and return its panel once the last cell is done."""
    page.goto(url)
    page.get_by_text("| Idle").wait_for()
    for menu, item in ("Edit", "Clear Outputs of All Cells"), ("Run", "Run All Cells"):
        page.get_by_role("menuitem", name=menu, exact=True).click()
        page.locator(".lm-Menu").get_by_text(item, exact=True).click()
    notebook = page.locator(".jp-NotebookPanel:visible")
    last_prompt = notebook.locator(".jp-CodeCell .jp-InputPrompt").last
    last_prompt.filter(has_not_text="*").filter(has_not_text="[ ]").wait_for()
    return notebook


def format_memory_usage(processes: list[psutil.Process]) -> str:
    """Format the total anonymous memory, and the file-backed memory that the OS can evict."""
    anonymous_bytes = 0
    file_bytes_by_path = {}
    for process in processes:
        for mapping in process.memory_maps():
            anonymous_bytes += mapping.anonymous
            # Processes share a file's pages, so each file is counted once, at its largest.
            file_bytes_by_path[mapping.path] = max(
                file_bytes_by_path.get(mapping.path, 0), mapping.rss - mapping.anonymous
            )
    file_bytes = sum(file_bytes_by_path.values())
    return f"{anonymous_bytes / 1e6:.0f} MB anonymous, and {file_bytes / 1e6:.0f} MB file-backed"


def measure_lesson_memory(page: Page, lesson: str) -> str:
    """Report server and kernel memory after a review, a break, `lesson` and slider moves."""
    with start_jupyterlab() as (server, url_template):
        table = run_all_cells(page, url_template.format("00_play"))
        # Breaks alternate, so the human player breaks the second new rack.
        for label in "Review", "Back to now", "New rack", "New rack":
            table.get_by_role("button", name=label, exact=True).click()
        shoot_button = table.get_by_role("button", name="Shoot")
        expect(shoot_button).to_be_enabled(timeout=TIMEOUT_MS)
        power_box = table.get_by_role("textbox", name="Power", exact=True)
        power_box.fill("65")
        power_box.press("Enter")
        shoot_button.click()
        table.get_by_role("button", name="Skip").wait_for()
        page.wait_for_timeout(15_000)  # time for the break and the computer's next shot

        notebook = run_all_cells(page, url_template.format(lesson))
        sliders = notebook.get_by_role("slider")
        if sliders.count():
            for _ in range(SLIDER_MOVE_COUNT):
                sliders.first.press("ArrowLeft")
                page.wait_for_timeout(200)
        memory = format_memory_usage([server, *server.children(recursive=True)])
        page.goto("about:blank")
        return memory


def measure_scrolling(page: Page) -> NDArray[np.float64]:
    """Scroll through the open notebook, and return the duration of each frame in ms."""
    scroller = page.locator(".jp-NotebookPanel:visible .jp-WindowedPanel-outer")
    return np.diff(scroller.evaluate(SCROLL_JS, SCROLL_SPEED))


def report_scrolling(lesson: str = "04_rules") -> None:
    """Print the frame rate of scrolling the stored, untrusted `lesson` with a slowed CPU.

    JupyterLab has its default settings. The first run includes the first rendering of each cell.
    """
    with (
        TemporaryDirectory() as home_directory,
        closing(JupyterServer(Path(home_directory))) as server,
        launch_chromium() as browser,
    ):
        page = browser.new_page(viewport=DEFAULT_VIEWPORT)
        open_stored_lesson(page, server, lesson)
        page.wait_for_timeout(5000)  # JupyterLab renders off-screen cells while it is idle
        session = page.context.new_cdp_session(page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWDOWN})
        for _ in range(SCROLL_RUN_COUNT):
            durations = measure_scrolling(page)
            print(
                f"Scrolling {lesson} with the CPU slowed {CPU_SLOWDOWN}×: "
                f"{1000 / durations.mean():.1f} fps (target {MIN_SCROLL_FRAME_RATE}), "
                f"slowest frame {durations.max():.0f} ms",
                flush=True,
            )


def main() -> None:
    for python_command in [sys.executable], BINDER_PYTHON:
        subprocess.run([*python_command, "-c", COMPILE_SCRIPT], check=True)

    for path in (NOTEBOOK_DIRECTORY / f"{lesson}.ipynb" for lesson in LESSONS):
        size_kb = path.stat().st_size / 1000
        duration = measure_run_time(path)
        print(f"{path.stem:14} {duration:5.1f} s on one core {size_kb:5.0f} kB", flush=True)

    report_scrolling()

    with launch_chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("dialog", lambda dialog: dialog.accept())  # confirms leaving without saving
        for lesson in LESSONS:
            print(f"00_play and {lesson}: {measure_lesson_memory(page, lesson)}", flush=True)
