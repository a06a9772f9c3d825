"""A table inside other widgets, and the tables that a rerun cell leaves in the kernel."""

import pytest
from playwright.sync_api import expect

from tests.support.jupyterlab import wait_until

SETUP_CODE = """
import asyncio, gc, weakref
import ipywidgets
import poolbook as pb
from ipywidgets.widgets.widget import _instances

def count_resources():
    gc.collect()
    timer_count = sum(not timer.cancelled() for timer in asyncio.get_running_loop()._scheduled)
    return len(_instances), timer_count
"""
COMPOSED_CELL = """view = pb.play(opponent=None)
ipywidgets.HBox([view.widget, ipywidgets.Button(description="Beside")])"""


@pytest.fixture
def open_notebook(notebook_factory):
    def open_with_setup(*cells):
        notebook = notebook_factory(list(cells))
        notebook.execute_in_kernel(SETUP_CODE)
        return notebook

    return open_with_setup


def run_cell_and_wait(notebook, index=0):
    """Run a cell that displays a table, and wait for the page to replace the cell's outputs."""
    notebook.page.evaluate(
        """async index => {
            jupyterapp.shell.currentWidget.content.activeCellIndex = index;
            await jupyterapp.commands.execute('notebook:run-cell');
        }""",
        index,
    )
    output = notebook.page.locator(".jp-CodeCell").nth(index)
    output.locator(".pb-input[data-mode=aim]").wait_for(state="attached")


def check_table_is_playable(notebook, table, view_name="view"):
    table.wait_for_mode("aim").scroll_into_view()
    centers = notebook.evaluate_in_kernel(f"list({view_name}.game.table.values())")
    wait_until(lambda: table.has_balls_at(centers))
    table.shoot_at_point(966, 355, 2)
    notebook.wait_until_true(f"len({view_name}.game.history) == 1")


def test_a_table_in_a_box_is_displayed_once_and_freed_when_its_cell_is_rerun(open_notebook):
    notebook = open_notebook(COMPOSED_CELL)
    page = notebook.page
    run_cell_and_wait(notebook)
    notebook.execute_in_kernel("old_view = view; old_slider = view.aim; old_box = view.widget")
    run_cell_and_wait(notebook)
    notebook.wait_until_true("old_slider.comm is None")
    expect(page.locator(".poolbook")).to_have_count(1)
    expect(page.get_by_text("No table here?")).to_be_hidden()
    table = notebook.get_table()
    check_table_is_playable(notebook, table)
    table_bounds = table.root.bounding_box()
    button_bounds = page.get_by_role("button", name="Beside").bounding_box()
    assert table_bounds["width"] > 600
    assert button_bounds["x"] >= table_bounds["x"] + table_bounds["width"]

    notebook.execute_in_kernel("view.widget.children = [old_box]")
    notebook.wait_until_true("old_box.children")
    check_table_is_playable(notebook, table, "old_view")


@pytest.mark.thorough
@pytest.mark.parametrize("source", ["view = pb.play(file='match.json')", "pb.play()"])
def test_rerunning_a_cell_leaves_no_widgets_or_timers(open_notebook, source):
    notebook = open_notebook(source)
    run_cell_and_wait(notebook)
    widget_count, timer_count = notebook.evaluate_in_kernel("count_resources()")
    for _ in range(5):
        run_cell_and_wait(notebook)
    expect(notebook.page.locator(".poolbook")).to_have_count(1)
    notebook.wait_until_true(f"count_resources() == {widget_count, timer_count}")


@pytest.mark.thorough
def test_a_freed_table_and_one_in_an_unselected_tab_are_playable(open_notebook):
    notebook = open_notebook(
        "view = pb.play(opponent=None)",
        "old_view",
        "ipywidgets.Tab([ipywidgets.Label(), pb.play(game).widget], titles=['Text', 'Table'])",
    )
    notebook.execute_in_kernel("game = pb.Game()")
    run_cell_and_wait(notebook, 2)
    run_cell_and_wait(notebook, 0)
    notebook.execute_in_kernel("old_view = view; old_slider = view.aim")
    run_cell_and_wait(notebook, 0)
    notebook.wait_until_true("old_slider.comm is None")
    run_cell_and_wait(notebook, 1)
    check_table_is_playable(notebook, notebook.get_table(1), "old_view")

    notebook.scroll_to_cell(2)
    notebook.page.locator(".widget-tab .lm-TabBar-tab", has_text="Table").click()
    notebook.get_table(2).scroll_into_view().shoot_at_point(966, 355, 2)
    notebook.wait_until_true("game.history")
