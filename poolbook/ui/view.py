"""The object that `play()` returns. It connects the state, the widgets and the renderer."""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakSet

import ipywidgets

from ..game import Game
from ..game.practice import Practice
from .canvas.renderer import Renderer
from .cell_run import CellRun, get_current_cell_run
from .fallback import RUN_ALL_MESSAGE, FallbackOutput
from .match_controller import MatchController
from .scheduler import Scheduler
from .state.actions import dispatch_action, get_controls
from .state.control_specs import ControlName
from .state.navigator import Navigator
from .state.state import TableState
from .widgets.controls import WidgetTree
from .widgets.input_layer import InputLayer
from .widgets.panels import render_panels

# The layout of a box around the table, which gives the table all the available width.
BOX_LAYOUT = {"width": "100%", "min_width": "0", "margin": "0", "overflow": "visible"}

# The views whose widgets exist. Those widgets keep them alive, through ipywidgets' registry.
_views_with_widgets: WeakSet[TableView] = WeakSet()


class TableView:
    """A playable table, as returned by `play`.

    Changes to `game`, `practice`, `aim` and `power` appear on the table. A shot from a cell is
    saved before `shoot` returns. A shot or a `close` from another thread takes effect on the
    table, and in its file, as soon as no cell is running.

    When its cell is run again and no page shows it, a table frees its widgets. It creates new
    ones if it is displayed again, or if `aim`, `power` or `widget` is read.
    """

    def __init__(
        self, controller: MatchController, open_activity: Callable[[Navigator], None]
    ) -> None:
        self._is_closed = False
        self._is_superseded = False  # whether each cell that displayed it has been run again
        self._cell_run: CellRun | None = None  # the one that last displayed it
        self._outputs: dict[CellRun, FallbackOutput] = {}  # by the run that displayed each
        self._container: ipywidgets.Box | None = None  # the value of `widget`
        self._loop_binding = controller.loop_binding
        self._loop_binding.bind_running_loop()
        self._state = TableState(controller, self._dispatch)
        self._create_widgets()
        self._dispatch(partial(open_activity, self._state.navigator))
        self._ipython_display_()

    @property
    def game(self) -> Game:
        """The match. Practice and drills do not change it."""
        return self._state.match.game

    @property
    def practice(self) -> Practice | None:
        """The practice or drill on the table, or None while the Match tab is selected."""
        game = self._state.activity.game
        return game if isinstance(game, Practice) else None

    @property
    def aim(self) -> ipywidgets.FloatSlider:
        """The aim slider. Its `value` is in degrees, modulo 360: 0 is right, and 90 is up."""
        self._restore_widgets()
        return self._input_layer.widgets[ControlName.AIM]

    @property
    def power(self) -> ipywidgets.FloatSlider:
        """The power slider. Its `value` is in px/frame, and is clamped to the range 0 to 65."""
        self._restore_widgets()
        return self._input_layer.widgets[ControlName.POWER]

    @property
    def widget(self) -> ipywidgets.Box:
        """The table as one ipywidget, for `ipywidgets.HBox` and other containers.

        Reading it in the cell that called `play` removes the table that `play` displayed there, so
        that the cell shows the table only where this widget is displayed.
        """
        self._restore_widgets()
        if output := self._outputs.get(get_current_cell_run()):
            # The output remains, so that a saved notebook still shows the fallback.
            output.box.children = [output.hide_rule]
        if self._container is None:
            self._container = _create_box()
            self._fill_box(self._container)
        return self._container

    def close(self) -> None:
        """Remove the table from the notebook, and stop its opponent.

        Any unsaved shot is saved first, or as soon as its file can be written. `game` remains
        usable, but later changes to it are not saved by this table. Closing a closed table has no
        effect.
        """
        self._loop_binding.run_on_loop(self._close_on_loop)

    def _close_on_loop(self) -> None:
        if self._is_closed:
            return
        self._restore_widgets()  # `aim` and `power` remain readable on a closed table
        self._is_closed = True
        self._state.close()
        self._close_widgets()
        if self._container:
            _close_widget(self._container)

    # The widgets' lifetime

    @property
    def _has_widgets(self) -> bool:
        return self in _views_with_widgets

    def _create_widgets(self) -> None:
        self._renderer = Renderer(self._state, self._dispatch)
        canvas = self._renderer.table_canvas.canvas
        self._input_layer = InputLayer(self._state, canvas, self._dispatch)
        self._widget_tree = WidgetTree(
            {ControlName.CANVAS: canvas, **self._input_layer.widgets},
            partial(dispatch_action, self._state),
            self._dispatch,
        )
        self._scheduler = Scheduler(self._state, self._renderer, self._dispatch)
        _views_with_widgets.add(self)
        if self._container:
            self._container.children = [self._widget_tree.widgets[ControlName.ROOT]]

    def _close_widgets(self) -> None:
        _views_with_widgets.remove(self)
        if self._container:
            self._container.children = []
        for output in self._outputs.values():
            _close_widget(output.box)
            _close_widget(output.hide_rule)
        self._outputs.clear()
        self._scheduler.cancel_task()
        self._widget_tree.close()
        self._renderer.table_canvas.close()

    def _fill_box(self, box: ipywidgets.Box, *other_children: ipywidgets.Widget) -> None:
        box.children = [self._widget_tree.widgets[ControlName.ROOT], *other_children]
        box.observe(self._on_view_count_change, "_view_count")

    @staticmethod
    def _take_output(cell_run: CellRun) -> FallbackOutput:
        """Return the output that an earlier run of the same cell displayed, or else a new one.

        A page that reloads an older save of the notebook then shows the cell's current table, and
        hides the saved fallback.
        """
        for view in _views_with_widgets:
            for earlier_run in view._outputs:
                if cell_run.is_rerun_of(earlier_run):
                    output = view._outputs.pop(earlier_run)
                    output.box.unobserve(view._on_view_count_change, "_view_count")
                    return output
        return FallbackOutput(_create_box())

    def _on_view_count_change(self, change: Any) -> None:
        # After a decrease, the dispatch itself frees the widgets of a superseded table.
        self._dispatch(self._restore_widgets if change.new > change.old else lambda: None)

    def _is_replaced_by(self, cell_run: CellRun) -> bool:
        """Return whether `cell_run` replaces every output that displays this table."""
        earlier_runs = self._outputs or [self._cell_run]
        return all(run and cell_run.is_rerun_of(run) for run in earlier_runs)

    def _mark_superseded(self) -> None:
        self._is_superseded = True

    @property
    def _is_in_page(self) -> bool:
        boxes = *(output.box for output in self._outputs.values()), self._container
        return any(box and box._view_count > 0 for box in boxes)

    def _free_widgets(self) -> None:
        """Close the widgets. Only the user's references then keep this view alive."""
        state = self._state
        state.set_detached(True)
        state.task = None
        self._close_widgets()
        state.match.suspend_view(state)
        # A user's reference may be an entry of IPython's output cache, which lasts indefinitely.
        del self._renderer, self._input_layer, self._widget_tree, self._scheduler

    def _restore_widgets(self) -> None:
        """Create new widgets if `_free_widgets` has closed them."""
        if self._has_widgets or self._is_closed:
            return
        state = self._state
        self._is_superseded = False
        self._loop_binding.bind_running_loop()
        self._create_widgets()
        state.match.add_view(state, partial(self._dispatch, state.on_game_change))
        self._dispatch(self._resume_state)

    def _resume_state(self) -> None:
        self._state.on_game_change()
        self._state.set_detached(False)
        self._state.advance_turn()

    # Dispatch and display

    def _dispatch(self, action: Callable[[], object]) -> None:
        """Run `action` on the event loop, and then render. Every state change uses this method."""
        self._loop_binding.run_on_loop(partial(self._run_and_render, action))

    def _run_and_render(self, action: Callable[[], object]) -> None:
        self._run_step(action)
        if self._has_widgets and self._is_superseded and not self._is_in_page:
            self._run_step(self._free_widgets)
        if not self._has_widgets:
            return
        # Scheduling precedes rendering, so that nothing delays the first frames of a shot.
        self._run_step(self._scheduler.schedule_task)
        if not self._state.is_detached:
            self._run_step(self._state.check_aim)
            self._run_step(self._renderer.render_state)
            self._run_step(self._input_layer.send_state)
            self._run_step(self._update_widgets)

    def _run_step(self, step: Callable[[], object]) -> None:
        """Run `step` unless the table is closed, and report any exception that it raises."""
        if self._is_closed:
            return
        try:
            step()
        except Exception as error:
            self._state.report_error(error)

    def _update_widgets(self) -> None:
        self._widget_tree.apply_specs(get_controls(self._state) | render_panels(self._state))

    def _ipython_display_(self) -> None:
        cell_run = get_current_cell_run()
        if self._is_closed:
            print(self)
        # Display once per cell, or a cell that ends in play() would display its table twice.
        elif cell_run.execution_count is not None and cell_run != self._cell_run:
            self._cell_run = cell_run
            self._is_superseded = False
            self._restore_widgets()
            other_views = set(_views_with_widgets) - {self}
            replaced_views = [view for view in other_views if view._is_replaced_by(cell_run)]
            output = self._outputs[cell_run] = self._take_output(cell_run)
            self._fill_box(output.box, output.hide_rule)
            output.display_with_fallback(f"<p><b>No table here?</b> {RUN_ALL_MESSAGE}</p>")
            for view in replaced_views:
                view._dispatch(view._mark_superseded)

    def __repr__(self) -> str:
        return f"<{'Closed table' if self._is_closed else 'Table'} of {self.game!r}>"


def _create_box() -> ipywidgets.Box:
    """Return an empty box for a table, whose `_view_count` is its number of views in pages."""
    return ipywidgets.Box(layout=BOX_LAYOUT, _view_count=0)


def _close_widget(widget: ipywidgets.DOMWidget) -> None:
    """Close `widget` with its layout and style, which are widgets too."""
    for component in widget, widget.layout, getattr(widget, "style", None):
        if component is not None:
            component.close()
