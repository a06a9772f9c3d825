"""A student's own function on the table, in JupyterLab."""

from playwright.sync_api import expect

from poolbook.table import BREAK_SPOT
from tests.support.jupyterlab import wait_until

CELL_TEMPLATE = """import pathlib, time, poolbook as pb
def collide(position_a, position_b, velocity_a, velocity_b): {}
view = pb.play(opponent=None, physics=pb.CustomPhysics(resolve_collision=collide))"""
FRONT_BALL = 966, 355.5


def edit_and_run_cell(notebook, source):
    notebook.click_cell()
    notebook.page.keyboard.press("Control+a")
    notebook.page.keyboard.insert_text(source)
    notebook.page.keyboard.press("Control+Enter")


def test_a_student_plays_on_a_function_and_then_reads_why_its_edit_is_wrong(notebook_factory):
    notebook = notebook_factory([CELL_TEMPLATE.format("return velocity_b, velocity_a")])
    notebook.run_cell()
    table = notebook.get_table().wait_for_mode("aim").scroll_into_view()
    table.shoot_at_point(*FRONT_BALL, min_power=20)
    notebook.wait_until_true("view.game.history")
    impact = "view.game.history[0].shot.first_impact"
    assert notebook.evaluate_in_kernel(f"{impact}.velocities_after[0]") == (0, 0)

    edit_and_run_cell(notebook, CELL_TEMPLATE.format("return velocity_a, velocity_b"))
    notice = table.root.locator(".pb-notice")
    message = "function collide left the balls approaching each other"
    expect(notice).to_contain_text(message, timeout=30_000)
    table.wait_for_mode("aim").scroll_into_view()
    wait_until(lambda: table.has_balls_at([BREAK_SPOT, FRONT_BALL]))
    table.shoot_at_point(*FRONT_BALL, min_power=30)
    expect(notice).not_to_contain_text("In a trial for the aiming line")
    expect(notice).to_contain_text("That was for balls 0 and 1, at frame")
    expect(notice).to_be_in_viewport(ratio=1)
    assert notebook.evaluate_in_kernel("len(view.game.history)") == 0


def test_the_kernels_interrupt_stops_a_long_batch(notebook_factory):
    source = """import numpy as np, pathlib, poolbook as pb
def collide(position_a, position_b, velocity_a, velocity_b):
    pathlib.Path("started").touch()
    return velocity_b, velocity_a
pb.simulate_many(pb.Table.rack(), np.zeros(2_000_000), 65, pb.CustomPhysics(collide))"""
    notebook = notebook_factory([source])
    notebook.run_cell()
    wait_until((notebook.directory / "started").exists, timeout=90)
    notebook.execute_command("notebook:interrupt-kernel")
    expect(notebook.page.locator(".jp-OutputArea")).to_contain_text(
        "KeyboardInterrupt", timeout=30_000
    )
    assert notebook.evaluate_in_kernel("pb.simulate(pb.Table.rack(), 0, 65).first_contact") == 1


def test_the_kernels_interrupt_ends_a_blocking_call_that_the_table_made(notebook_factory):
    body = "pathlib.Path('started').touch(); time.sleep(600)"
    notebook = notebook_factory([CELL_TEMPLATE.format(body)])
    notebook.run_cell()
    wait_until((notebook.directory / "started").exists, timeout=90)
    notebook.execute_command("notebook:interrupt-kernel")
    notice = notebook.get_table().root.locator(".pb-notice")
    expect(notice).to_contain_text("the function collide was interrupted", timeout=30_000)
