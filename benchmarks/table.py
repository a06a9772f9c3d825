"""The playable table in JupyterLab and Chromium, directly and with 75 ms added each way.

`python -m benchmarks.table --help` shows how to run a subset.
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from inspect import getsource
from itertools import product
from pathlib import Path

import psutil

from poolbook.physics import FRAME_RATE, MAX_POWER, MODELS
from poolbook.table import BREAK_SPOT
from poolbook.ui.canvas.animation import ShotAnimation
from tests.support.jupyterlab import JupyterServer, NotebookPage, launch_chromium, wait_until
from tests.support.latency_proxy import start_latency_proxy
from tests.support.players import make_level_factory, play_racks
from tests.support.table_page import compute_aim_point
from tests.support.user_functions import collide

from .timing import print_result

CELL_TEMPLATE = "import numpy as np, poolbook as pb\n{}view = pb.play(opponent=None, {})"
# The notebook's cell, by the name of its physics.
CELLS = {name: CELL_TEMPLATE.format("", f"physics={name!r}, file='match.json'") for name in MODELS}
CELLS["custom"] = CELL_TEMPLATE.format(getsource(collide), "physics=pb.CustomPhysics(collide)")
CASES = "durations", "aim", "break", "slowed", "full-screen"
CONNECTIONS = {"direct": "direct", "delayed": "150 ms round trip"}  # labels by name
BREAK_TARGETS = (966, 350), (966, 354)
CPU_SLOWDOWN = 6  # the browser's CPU throttling rate in the "slowed" case
FULL_SCREEN_VIEWPORT = {"width": 1920, "height": 1080}

# Records these values in window.metrics, all in ms:
# drawTimes: each redraw of the visible canvas, which starts by clearing it.
# frameTimes: each animation frame that displayed a redraw.
# pointerLatencies: the delay from each pointermove event to the next animation frame.
# lastMoveTime, lastReleaseTime: the latest pointermove and pointerup events.
INSTRUMENTATION_JS = """root => {
    const metrics = {
        drawTimes: [], frameTimes: [], pointerLatencies: [], lastMoveTime: 0, lastReleaseTime: 0,
    };
    window.metrics = metrics;
    const context = root.querySelector('canvas').getContext('2d');
    const {clearRect} = context;
    context.clearRect = (...args) => {
        metrics.drawTimes.push(performance.now());
        clearRect.apply(context, args);
    };
    root.addEventListener('pointerup', ({timeStamp}) => {
        metrics.lastReleaseTime = timeStamp;
    });
    root.addEventListener('pointermove', ({timeStamp}) => {
        metrics.lastMoveTime = timeStamp;
        requestAnimationFrame(() => metrics.pointerLatencies.push(performance.now() - timeStamp));
    });
    function recordFrame(previousDrawCount) {
        const drawCount = metrics.drawTimes.length;
        if (drawCount > previousDrawCount) metrics.frameTimes.push(performance.now());
        requestAnimationFrame(() => recordFrame(drawCount));
    }
    recordFrame(0);
}"""

# Sets metrics.powerRampDuration to the ms from the next keydown event to full power.
TIME_POWER_RAMP_JS = """inputElement => {
    inputElement.addEventListener('keydown', async ({timeStamp}) => {
        while (inputElement.style.getPropertyValue('--power') < 1) {
            await new Promise(requestAnimationFrame);
        }
        metrics.powerRampDuration = performance.now() - timeStamp;
    }, {once: true});
}"""


def measure_startup(notebook):
    """Run the notebook's cell, print how long the table takes to open, and return the table."""
    table = notebook.get_table()
    notebook.click_cell()
    start_time = time.perf_counter()
    notebook.page.keyboard.press("Control+Enter")
    table.input_element.wait_for()
    wait_until(lambda: table.has_balls_at([BREAK_SPOT]))
    print_result("from running the cell to a drawn table", time.perf_counter() - start_time)
    table.wait_for_mode("aim")
    print_result("… to a table that takes a shot", time.perf_counter() - start_time)
    return table.scroll_into_view()


def measure_aim_latency(table):
    """Print the delays from a mouse move to the stick's update and to the guide line's."""
    page = table.page
    guide_latencies = []
    for final_angle in range(100, 260, 32):
        for step in range(45):
            table.move_mouse(*compute_aim_point(BREAK_SPOT, step * 1.8 - 45))
        table.move_mouse(*compute_aim_point(BREAK_SPOT, final_angle))
        guide_point = compute_aim_point(BREAK_SPOT, table.get_stick_angle(), distance=100)
        page.wait_for_timeout(600)
        assert table.get_pixel(*guide_point).alpha > 0
        guide_latencies.append(page.evaluate("metrics.drawTimes.at(-1) - metrics.lastMoveTime"))

    stick_latencies = sorted(page.evaluate("metrics.pointerLatencies"))
    percentile_99 = stick_latencies[int(len(stick_latencies) * 0.99)]
    print_result(
        "pointer to stick",
        statistics.median(stick_latencies) / 1000,
        f"99th percentile {percentile_99:.0f} ms, worst {max(stick_latencies):.0f} ms",
    )
    print_result(
        "guide line after a burst of moves",
        statistics.median(guide_latencies) / 1000,
        f"worst {max(guide_latencies):.0f} ms",
    )


def measure_break(notebook, table, label, target_point, cpu_slowdown=1):
    """Break at full power toward `target_point`, print the playback timings, and undo the shot."""
    page = notebook.page
    cdp_session = notebook.context.new_cdp_session(page)
    table.input_element.focus()
    page.keyboard.press("Escape")  # undoing a shot locks the aim
    table.move_mouse(*target_point)
    table.input_element.evaluate(TIME_POWER_RAMP_JS)
    table.increase_power(MAX_POWER)
    page.wait_for_timeout(500)
    page.evaluate("metrics.drawTimes = []; metrics.frameTimes = []")
    cdp_session.send("Emulation.setCPUThrottlingRate", {"rate": cpu_slowdown})
    table.click_point(*target_point)
    page.mouse.move(0, 0)  # otherwise the next turn's guide line would be counted as a frame
    time.sleep(1.5)
    frame_count = notebook.evaluate_in_kernel(
        "len(view.game.history[-1].shot.fast_playback_frames)"
    )
    time.sleep(frame_count / FRAME_RATE)  # polling would use the browser's CPU time
    cdp_session.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    print_break_metrics(label, page.evaluate("metrics"), frame_count)
    notebook.execute_in_kernel("view.game.undo()")
    table.wait_for_mode("aim")


def print_break_metrics(label, metrics, frame_count):
    click_time = metrics["lastReleaseTime"]
    first_draw_time = min(draw_time for draw_time in metrics["drawTimes"] if draw_time > click_time)
    frame_times = [
        frame_time for frame_time in metrics["frameTimes"] if frame_time > first_draw_time
    ]
    duration = (frame_times[-1] - frame_times[0]) / 1000
    relative_error = duration / (frame_count / FRAME_RATE) - 1
    ramp_frame_count = metrics["powerRampDuration"] / 1000 * FRAME_RATE
    print(
        f"{label}: meter full in {ramp_frame_count:.0f} frames; "
        f"balls move {first_draw_time - click_time:.0f} ms after the click; "
        f"{(len(frame_times) - 1) / duration:.1f} fps; "
        f"{duration:.2f} s for {frame_count} frames ({relative_error:+.1%})"
    )


def compute_median_duration(shots, timebase):
    """Return the median playback duration of `shots` in seconds, including pocket animations."""
    return (
        statistics.median(ShotAnimation(shot, timebase).tick_count for shot in shots) / FRAME_RATE
    )


def measure_shot_durations(rack_count=20):
    """Print the median playback duration of the shots of three computer levels."""
    for level in "novice", "club", "medium":
        games = play_racks(
            make_level_factory(level), make_level_factory(level), rack_count, "arcade"
        )
        shots = [turn.shot for game in games for turn in game.history]
        print_result(
            f"the median of {len(shots)} shots by {level}",
            compute_median_duration(shots, "fast"),
            f"{compute_median_duration(shots, 'real'):.2f} s in real time",
        )


def enter_full_screen(table):
    """Show `table` in full screen at FULL_SCREEN_VIEWPORT, and return the canvas's width in px."""
    table.page.set_viewport_size(FULL_SCREEN_VIEWPORT)
    table.get_button("Full screen").click()
    table.page.wait_for_timeout(1000)
    return table.root.locator("canvas").evaluate("canvas => canvas.width")


def measure_table(browser, server, port, physics, cases):
    """Open a table with the physics model `physics` through `port`, and print each of `cases`."""
    notebook = NotebookPage(browser, server, [CELLS[physics]], port)
    with contextlib.closing(notebook):
        time.sleep(2)
        table = measure_startup(notebook)
        table.root.evaluate(INSTRUMENTATION_JS)
        if "aim" in cases:
            measure_aim_latency(table)
        if "break" in cases:
            for target_point in BREAK_TARGETS:
                measure_break(notebook, table, "break", target_point)
        if "slowed" in cases:
            label = f"break, CPU slowed {CPU_SLOWDOWN} times"
            measure_break(notebook, table, label, (966, 358), CPU_SLOWDOWN)
        if "full-screen" in cases:
            label = f"break, full screen, {enter_full_screen(table)} px wide"
            for target_point in BREAK_TARGETS:
                measure_break(notebook, table, label, target_point)


def main(cases=CASES, physics_names=tuple(CELLS), connections=tuple(CONNECTIONS)):
    if "durations" in cases:
        measure_shot_durations()
    with (
        tempfile.TemporaryDirectory() as home_directory,
        launch_chromium() as browser,
        contextlib.closing(JupyterServer(Path(home_directory))) as server,
        start_latency_proxy(server.port) as proxy_port,
    ):
        process = psutil.Process(server.process.pid)
        if hasattr(process, "cpu_affinity"):  # as on Binder, server and kernel share one core
            process.cpu_affinity(process.cpu_affinity()[:1])
        ports = {"direct": server.port, "delayed": proxy_port}
        for connection, physics in product(connections, physics_names):
            print(f"{physics}, {CONNECTIONS[connection]}")
            measure_table(browser, server, ports[connection], physics, cases)


def parse_arguments():
    """Return the keyword arguments of `main` from the command line. Each defaults to all values."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.table")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--physics", dest="physics_names", nargs="+", choices=CELLS, default=CELLS)
    parser.add_argument("--connections", nargs="+", choices=CONNECTIONS, default=CONNECTIONS)
    return vars(parser.parse_args())


if __name__ == "__main__":
    main(**parse_arguments())
