"""Clipped frames equal whole ones, and the canvas has the screen's resolution."""

import pytest

import poolbook as pb
from tests.support.jupyterlab import wait_until

pytestmark = pytest.mark.thorough

# Repeats every drawing call except `clip` on a reference canvas. After each clipped frame, it
# appends the number of pixels that differ to window.errorCounts.
COMPARE_WITH_UNCLIPPED_JS = """canvas => {
    const context = canvas.getContext('2d');
    const {width, height} = canvas;
    const reference = new OffscreenCanvas(width, height).getContext('2d');
    const methods = ['clearRect', 'drawImage', 'beginPath', 'moveTo', 'lineTo', 'arc', 'closePath',
                     'fill', 'stroke'];
    const styles = ['fillStyle', 'strokeStyle', 'globalAlpha', 'lineWidth', 'lineCap', 'lineJoin'];
    for (const name of methods) {
        const method = context[name];
        context[name] = (...args) => {
            for (const style of styles) reference[style] = context[style];
            reference.setLineDash(context.getLineDash());
            reference.setTransform(context.getTransform());
            reference[name](...args);
            method.apply(context, args);
        };
    }
    window.errorCounts = [];
    const {clip} = context;
    context.clip = () => {
        clip.call(context);
        setTimeout(() => {
            const actual = context.getImageData(0, 0, width, height).data;
            const expected = reference.getImageData(0, 0, width, height).data;
            let errorCount = 0;
            for (let index = 0; index < actual.length; index += 4) {
                // Antialiasing differs slightly where a clip crosses a shape.
                const alphaError = Math.abs(actual[index + 3] - expected[index + 3]);
                const opacity = expected[index + 3] / 255;
                const redError = Math.abs(actual[index] - expected[index]) * opacity;
                if (Math.max(alphaError, redError) > 64) errorCount += 1;
            }
            errorCounts.push(errorCount);
        });
    };
}"""
GET_SIZE_ERROR_JS = """canvas => {
    const {width, height} = canvas.getBoundingClientRect();
    return Math.max(
        Math.abs(canvas.width - width * devicePixelRatio),
        Math.abs(canvas.height - height * devicePixelRatio),
    );
}"""


def wait_for_screen_resolution(table):
    wait_until(lambda: table.root.locator("canvas").evaluate(GET_SIZE_ERROR_JS) <= 1)


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
def test_clipped_frames_equal_unclipped_ones(notebook, table_factory, physics):
    table = table_factory(f"pb.Game(physics={physics!r})")
    wait_for_screen_resolution(table)
    table.root.locator("canvas").evaluate(COMPARE_WITH_UNCLIPPED_JS)
    notebook.execute_in_kernel("view.game.shoot(0.4, 65)")
    table.wait_for_mode("playback")
    wait_until(lambda: table.get_mode() != "playback")
    error_counts = notebook.page.evaluate("errorCounts")
    assert len(error_counts) > 5
    assert set(error_counts) == {0}


def test_a_resize_during_a_shot_redraws_the_balls_at_rest(notebook, table_factory):
    table_source = "pb.Table({0: (99, 300), 1: (99, 99), 8: (900, 600)})"
    table = table_factory(f"pb.Game(physics=pb.Physics(0.0005), table={table_source})")
    canvas = table.root.locator("canvas")
    notebook.execute_in_kernel("view.game.shoot(0, 5)")
    table.wait_for_mode("playback")
    wait_until(lambda: table.get_pixel(99, 300).alpha == 0)
    # Only a frame whose clip includes the 8 can restore it after this.
    canvas.evaluate("canvas => canvas.getContext('2d').clearRect(0, 0, 1500, 250)")
    notebook.wait_for_messages()
    assert not table.has_balls_at([(900, 600)])
    notebook.page.set_viewport_size({"width": 1500, "height": 900})
    wait_until(lambda: table.has_balls_at([(900, 600)]))
    wait_for_screen_resolution(table)
    assert table.get_mode() == "playback"


def test_the_canvas_has_the_resolution_of_a_high_density_screen(notebook_factory):
    notebook = notebook_factory(device_scale_factor=2)
    notebook.run_cell()
    table = notebook.get_table().wait_for_mode("aim")
    for width in 1366, 901:
        notebook.page.set_viewport_size({"width": width, "height": 768})
        wait_for_screen_resolution(table)
        wait_until(lambda: table.has_balls_at([pb.Table.rack()[8]]))
