"""A table whose cell is run again frees its widgets, unless a page or the user still needs them."""

import asyncio
import gc
import itertools
import weakref
from unittest import mock

import ipywidgets
import pytest
from ipywidgets.widgets.widget import _instances

import poolbook as pb
from poolbook.ui import match_controller
from poolbook.ui.cell_run import CellRun
from tests.support.positions import TWO_BALLS
from tests.support.table_driver import (
    get_status_html,
    get_widget,
    send_action,
    use_control,
    wait_until,
)

from .helpers import get_angles, make_foreign_lock, play_null_shots, read_saved_angles


def change_view_count(view, change):
    """Send the messages of a page that adds or removes the output of `view`."""
    send_action(view, "count_views", change)
    [output] = view._outputs.values()
    output.box.set_state({"_view_count": output.box._view_count + change})


@pytest.fixture
def start_cell(monkeypatch):
    """A function that simulates the start of a new execution of the cell with a given id."""
    execution_counts = itertools.count(1)
    monkeypatch.setattr("poolbook.ui.fallback.display", mock.Mock())

    def start_execution(cell_id):
        cell_run = CellRun(cell_id, next(execution_counts))
        monkeypatch.setattr("poolbook.ui.view.get_current_cell_run", lambda: cell_run)

    return start_execution


@pytest.fixture
def run_cell(start_cell, play, request):
    """A function that opens a table in a cell whose id is unique to the test and to `cell`."""

    def open_table(*arguments, cell="first", **options):
        start_cell(f"{request.node.name} {cell}")
        return play(*arguments, **{"opponent": None} | options)

    return open_table


@pytest.mark.parametrize("has_file", [False, True])
@pytest.mark.parametrize("removal", ["before the rerun", "never reported", "never rendered"])
def test_reruns_leave_no_widget_timer_or_view(start_cell, path, removal, has_file):
    async def run_scenario():
        loop = asyncio.get_running_loop()
        game = pb.Game()
        view = None
        view_references = []
        resource_counts = set()
        for _ in range(4):
            start_cell("rerun")
            if view and removal == "before the rerun":
                change_view_count(view, -1)
            view = pb.play(game, file=path if has_file else None)
            if removal != "never rendered":
                change_view_count(view, 1)
            await wait_until(lambda view=view: view._state.mode == "aim")
            view_references.append(weakref.ref(view))
            timer_count = sum(not timer.cancelled() for timer in loop._scheduled)
            resource_counts.add((len(_instances), len(game._observers), timer_count))
        gc.collect()
        assert [reference() for reference in view_references] == [None, None, None, view]
        assert len(resource_counts) == 1
        view.close()

    asyncio.run(run_scenario())


def test_a_table_that_no_page_shows_keeps_its_widgets_until_its_own_cell_is_rerun(run_cell):
    view = run_cell()
    slider = view.aim
    change_view_count(view, 1)
    change_view_count(view, -1)
    run_cell(cell="second")
    change_view_count(view, 1)
    send_action(view, "shoot", power=1)
    assert (view.aim, len(view.game.history)) == (slider, 1)


def test_the_output_of_an_earlier_run_shows_the_cells_current_table(run_cell):
    [saved_output] = run_cell()._outputs.values()
    view = run_cell()
    assert saved_output.box.children == (get_widget(view, "root"), saved_output.hide_rule)
    assert None not in (saved_output.box.comm, saved_output.hide_rule.comm)


@pytest.mark.parametrize("rerun_order", [("first", "second"), ("second", "first")])
def test_a_table_in_two_cells_is_freed_once_both_are_rerun(
    run_cell, start_cell, request, rerun_order
):
    view = run_cell()
    slider = view.aim
    start_cell(f"{request.node.name} second")
    view._ipython_display_()
    is_freed_after_each_run = []
    for cell in rerun_order:
        run_cell(cell=cell)
        is_freed_after_each_run.append(slider.comm is None)
    assert is_freed_after_each_run == [False, True]


def test_a_restored_table_is_freed_again_only_by_a_rerun_of_its_own_cell(run_cell):
    view = run_cell()
    run_cell()
    slider = view.aim
    run_cell(cell="second")
    assert slider.comm is not None
    run_cell()
    assert slider.comm is None


def test_a_freed_table_saves_shots_from_code_and_can_be_displayed_again(run_cell, start_cell, path):
    view = run_cell(file=path)
    old_slider = view.aim
    old_slider.value = 30
    run_cell()
    assert old_slider.comm is None
    play_null_shots(view.game, 1, 2)
    assert read_saved_angles(path) == {"match.json": [1, 2]}
    start_cell("another")
    view._ipython_display_()
    assert ("Foul" in get_status_html(view), view.aim.value) == (True, 30)
    use_control(view, "undo")
    send_action(view, "shoot", angle=3, power=1)
    assert read_saved_angles(path) == {"match.json": [1, 3]}


def test_a_freed_table_keeps_its_practice_and_can_be_closed(run_cell):
    view = run_cell(TWO_BALLS)
    run_cell()
    widget_count = len(_instances)
    view.practice.shoot(270, 20)
    view.close()
    assert (get_angles(view.practice), view.power.value) == ([270], 0)
    assert len(_instances) == widget_count


def test_a_freed_table_stops_saving_when_it_is_closed(run_cell, path):
    view = run_cell(file=path)
    run_cell()
    play_null_shots(view.game, 1)
    view.close()
    play_null_shots(view.game, 2)
    assert read_saved_angles(path) == {"match.json": [1]}


def test_a_freed_table_is_restored_when_a_page_renders_its_container(run_cell):
    view = run_cell()
    tab = ipywidgets.Tab([view.widget])
    [container] = tab.children
    [output] = view._outputs.values()
    assert output.box.children == (output.hide_rule,)
    run_cell()
    assert container.children == ()
    container.set_state({"_view_count": 1})
    [root] = container.children
    run_cell()
    assert (container.children, root.comm is None) == ((root,), False)
    send_action(view, "shoot", power=1)
    assert (len(view.game.history), view.widget) == (1, container)


def test_an_unsaved_shot_of_a_collected_table_is_saved_when_its_file_is_unlocked(
    start_cell, path, monkeypatch
):
    monkeypatch.setattr(match_controller, "FILE_POLL_INTERVAL", 0.01)

    async def run_scenario():
        start_cell("collected")
        with make_foreign_lock(path):
            view = pb.play(file=path, opponent=None)
            await wait_until(lambda view=view: view._state.mode == "aim")
            play_null_shots(view.game, 1)
            reference = weakref.ref(view)
            start_cell("collected")
            view = pb.play()
            await asyncio.sleep(0.5)  # The first chunk of the shot's animation has a timer.
            gc.collect()
            assert reference() is None
        await wait_until(lambda: match_controller.find_controller(path) is None)
        assert read_saved_angles(path) == {"match.json": [1]}
        view.close()

    asyncio.run(run_scenario())
