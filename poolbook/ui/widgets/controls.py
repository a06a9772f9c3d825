"""The table's widgets: their definitions, their layout, and updating them from control specs."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

from ipywidgets import (
    HTML,
    Box,
    Button,
    Checkbox,
    DOMWidget,
    Dropdown,
    Image,
    IntSlider,
    Layout,
    Select,
    Style,
    Textarea,
    ToggleButton,
    ToggleButtons,
    Widget,
)

from ..event_loop import Dispatcher
from ..state.control_specs import ControlName, ControlSpecs


class WidgetDefinition(NamedTuple):
    """The constant properties of a control's widget."""

    widget_class: type[DOMWidget]
    label: str = ""
    tooltip: str | None = None


# The widget of each control. It is visible only while the state has a spec of the same name.
WIDGET_DEFINITIONS = {
    ControlName.TAB: WidgetDefinition(ToggleButtons),
    ControlName.PANEL_TOGGLE: WidgetDefinition(
        ToggleButton, "Menu", "Past shots, rules, physics, settings and files"
    ),
    ControlName.HINT: WidgetDefinition(Button, "Hint", "Set up a good shot"),
    ControlName.REVIEW: WidgetDefinition(Button, "Review", "See the costliest shots of this rack"),
    ControlName.NEXT_MISTAKE: WidgetDefinition(
        Button, "Next costly shot", "The review's next mistake"
    ),
    ControlName.BACK_TO_REVIEW: WidgetDefinition(Button, "Back to review", "Go on with the review"),
    ControlName.NEW_RACK: WidgetDefinition(Button, "New rack", "Rack up again"),
    ControlName.OPPONENT_TOGGLE: WidgetDefinition(ToggleButton, "Against", "Choose an opponent"),
    ControlName.OTHER_OPPONENTS: WidgetDefinition(ToggleButtons, "At this screen"),
    ControlName.PLANNER_LEVELS: WidgetDefinition(ToggleButtons, "Plays like a person"),
    ControlName.SEARCH_LEVELS: WidgetDefinition(ToggleButtons, "Guesses, flukes and all"),
    ControlName.CALLED_BALL: WidgetDefinition(Dropdown, "Call", "The ball to pot"),
    ControlName.CALLED_POCKET: WidgetDefinition(
        Dropdown, "into", "Its pocket. Click one on the table, or press C."
    ),
    ControlName.SAFETY: WidgetDefinition(Checkbox, "Safety", "Call nothing (X)"),
    ControlName.RETRY: WidgetDefinition(
        Button, "Retry", "Take the last shot back, and keep its stroke (R)"
    ),
    ControlName.ADD_BALL: WidgetDefinition(Dropdown, "Add", "A ball to put on the table"),
    ControlName.CLEAR_TABLE: WidgetDefinition(
        Button, "Clear", "Take off every ball but the cue ball"
    ),
    ControlName.COPY_CODE: WidgetDefinition(
        Button, "Copy as Python", "This position and shot, for a notebook"
    ),
    ControlName.CODE: WidgetDefinition(Textarea),
    ControlName.SHOW_SOLUTION: WidgetDefinition(Button, "Show me", "Set up a shot that works"),
    ControlName.DRILL: WidgetDefinition(Dropdown, "Drill", "In teaching order"),
    ControlName.NEXT_DRILL: WidgetDefinition(Button, "Next", "The next drill"),
    ControlName.PREVIOUS_STEP: WidgetDefinition(Button, "◀ Back", "Go back (PageUp)"),
    ControlName.NEXT_STEP: WidgetDefinition(Button, "Next ▶", "Play the shot, or go on (Space)"),
    ControlName.SLOW_MOTION: WidgetDefinition(
        Button, "Slow replay", "Play the shot slowly, with velocity arrows"
    ),
    ControlName.TAKE_CUE: WidgetDefinition(Button, "Take the cue", "Shoot from this position"),
    ControlName.STEP_LIST: WidgetDefinition(Select, "Go to a step"),
    ControlName.PREVIOUS_SHOT: WidgetDefinition(Button, "◀ Earlier", "The shot before (←)"),
    ControlName.NEXT_SHOT: WidgetDefinition(Button, "Later ▶", "The shot after (→)"),
    ControlName.FRAME: WidgetDefinition(IntSlider, "Frame", "Scrub through the shot"),
    ControlName.REPLAY: WidgetDefinition(Button, "Replay", "Watch this shot (Space)"),
    ControlName.PLAY_FROM_HERE: WidgetDefinition(
        Button, "Play from here", "Watch this shot and all that follow"
    ),
    ControlName.PRACTICE_SHOT: WidgetDefinition(
        Button, "Practice this shot", "Try it again. The match stays as it is."
    ),
    ControlName.EXIT_HISTORY: WidgetDefinition(Button, "Back to now", "Stop looking back (Esc)"),
    ControlName.SHOT_LIST: WidgetDefinition(Select, "Look back at a shot"),
    ControlName.UNDO: WidgetDefinition(
        Button, "Undo", "Take back a shot, a new rack or an arrangement"
    ),
    ControlName.REDO: WidgetDefinition(Button, "Redo", "Redo: bring back what Undo took"),
    ControlName.REPLAY_LAST: WidgetDefinition(Button, "Replay last", "Watch the last shot again"),
    ControlName.RULES: WidgetDefinition(ToggleButtons, "Rules", "They apply from the next shot"),
    ControlName.PHYSICS: WidgetDefinition(ToggleButtons, "Physics", "Real cloth has spin"),
    ControlName.SOUND: WidgetDefinition(Checkbox, "Sound"),
    ControlName.SLOW_REPLAY: WidgetDefinition(Checkbox, "Slow replay"),
    ControlName.TRAILS: WidgetDefinition(Checkbox, "Trails"),
    ControlName.ARROWS: WidgetDefinition(Checkbox, "Velocity arrows"),
    ControlName.PREVIEW: WidgetDefinition(Checkbox, "Path preview"),
    ControlName.DOWNLOAD: WidgetDefinition(
        Button, "Download match", "Keep a copy on this computer"
    ),
    ControlName.OPEN: WidgetDefinition(
        Button, "Open match", "Go on with a match that was downloaded"
    ),
    ControlName.PREVIOUS_MATCH: WidgetDefinition(
        Button, "Previous match", "Go back to the match that this one replaced"
    ),
    ControlName.SCOREBOARD: WidgetDefinition(HTML),
    ControlName.TABLE_IMAGE: WidgetDefinition(Image),
    ControlName.BANNER: WidgetDefinition(HTML),
    ControlName.STATUS: WidgetDefinition(HTML),
    ControlName.KEYS: WidgetDefinition(HTML),
}

# The children of each container. The style sheets select a widget by its name, as in .pb-toolbar.
CONTAINERS = {
    ControlName.ROOT: (ControlName.GRID,),
    ControlName.GRID: (
        ControlName.SCOREBOARD,
        ControlName.BANNER,
        ControlName.STAGE,
        ControlName.INPUT_LAYER,
        ControlName.STATUS,
        ControlName.AIM,
        ControlName.POWER,
        ControlName.HISTORY_CONTROLS,
        ControlName.TOOLBAR,
        ControlName.CODE,
        ControlName.PANEL,
    ),
    ControlName.STAGE: (ControlName.TABLE_IMAGE, ControlName.CANVAS),
    ControlName.HISTORY_CONTROLS: (
        ControlName.PREVIOUS_SHOT,
        ControlName.NEXT_SHOT,
        ControlName.FRAME,
        ControlName.REPLAY,
    ),
    ControlName.CALLS: (ControlName.CALLED_BALL, ControlName.CALLED_POCKET, ControlName.SAFETY),
    ControlName.TOOLBAR: (ControlName.TAB, ControlName.ACTIONS, ControlName.PANEL_TOGGLE),
    ControlName.ACTIONS: (
        ControlName.UNDO,
        ControlName.REDO,
        ControlName.PREVIOUS_STEP,
        ControlName.NEXT_STEP,
        ControlName.SLOW_MOTION,
        ControlName.TAKE_CUE,
        ControlName.HINT,
        ControlName.REVIEW,
        ControlName.SHOW_SOLUTION,
        ControlName.RETRY,
        ControlName.BACK_TO_REVIEW,
        ControlName.NEW_RACK,
        ControlName.OPPONENT_TOGGLE,
        ControlName.OPPONENT_MENU,
        ControlName.ADD_BALL,
        ControlName.CLEAR_TABLE,
        ControlName.DRILL,
        ControlName.NEXT_DRILL,
        ControlName.NEXT_MISTAKE,
        ControlName.PLAY_FROM_HERE,
        ControlName.PRACTICE_SHOT,
        ControlName.EXIT_HISTORY,
    ),
    ControlName.OPPONENT_MENU: (
        ControlName.PLANNER_LEVELS,
        ControlName.SEARCH_LEVELS,
        ControlName.OTHER_OPPONENTS,
    ),
    ControlName.PANEL: (
        ControlName.CALLS,
        ControlName.STEP_LIST,
        ControlName.SHOT_LIST,
        ControlName.REPLAY_LAST,
        ControlName.COPY_CODE,
        ControlName.RULES,
        ControlName.PHYSICS,
        ControlName.OPTIONS,
        ControlName.DOWNLOAD,
        ControlName.OPEN,
        ControlName.PREVIOUS_MATCH,
        ControlName.KEYS,
    ),
    ControlName.OPTIONS: (
        ControlName.SOUND,
        ControlName.SLOW_REPLAY,
        ControlName.TRAILS,
        ControlName.ARROWS,
        ControlName.PREVIEW,
    ),
}

# The widgets that are hidden while the state has no spec for them.
OPTIONAL_WIDGETS = {
    *WIDGET_DEFINITIONS,
    ControlName.PANEL,
    ControlName.HISTORY_CONTROLS,
    ControlName.CALLS,
    ControlName.OPPONENT_MENU,
}
# The controls that also dispatch their action when the selected option is clicked again.
RESELECTABLE_CONTROLS = {ControlName.TAB, *CONTAINERS[ControlName.OPPONENT_MENU]}
HIDDEN_CLASS = "pb-hidden"  # the CSS class of a hidden widget

# True while `apply_specs` sets widget values, which must not dispatch actions. It is a context
# variable because a user's change can arrive on another thread at the same time.
_is_applying_specs = ContextVar("is_applying_specs", default=False)


class WidgetTree:
    """The widgets of one table.

    Parameters
    ----------
    external_widgets : mapping
        The widgets in `CONTAINERS` that other objects create, by name.
    on_action : callable
        Called with a control's name, and its new value if it has one, when the user operates it.
    dispatch : Dispatcher
        Runs each call of `on_action` on the event loop.
    """

    def __init__(
        self,
        external_widgets: Mapping[ControlName, DOMWidget],
        on_action: Callable[..., object],
        dispatch: Dispatcher,
    ) -> None:
        self._on_action = on_action
        self._dispatch = dispatch
        # Each layout and style is a widget with its own comm, so the instances are shared.
        self._shared_layout = Layout()
        self._shared_styles: dict[type, Style] = {}
        self.widgets = dict(external_widgets)
        root = self._build_subtree(ControlName.ROOT)
        root.add_class("poolbook")

    def _build_subtree(self, name: ControlName) -> DOMWidget:
        if name in CONTAINERS:
            children = [self._build_subtree(child) for child in CONTAINERS[name]]
            self.widgets[name] = Box(children, layout=self._shared_layout)
        elif name in WIDGET_DEFINITIONS:
            self.widgets[name] = self._create_widget(WIDGET_DEFINITIONS[name])
            self._connect_widget(name, self.widgets[name])
        return self.widgets[name].add_class(f"pb-{name}")

    def _create_widget(self, definition: WidgetDefinition) -> DOMWidget:
        widget_class = definition.widget_class
        traits: dict[str, object] = {"layout": self._shared_layout, "tooltip": definition.tooltip}
        if definition.label:
            traits["description"] = definition.label
        if widget_class in self._shared_styles:
            traits["style"] = self._shared_styles[widget_class]
        if widget_class is Image:
            traits["format"] = "svg+xml"
        widget = widget_class(**traits)
        if widget.has_trait("style"):
            self._shared_styles[widget_class] = widget.style
        return widget

    def _connect_widget(self, name: ControlName, widget: DOMWidget) -> None:
        run_action = partial(self._on_action, name)

        def on_value_change(change: Any) -> None:
            if not _is_applying_specs.get():
                self._dispatch(partial(run_action, change.new))

        def on_option_click(*_: object) -> None:
            # The value is read on the event loop, after any change from this click is handled.
            self._dispatch(lambda: run_action(widget.value))

        if isinstance(widget, Button):
            widget.on_click(lambda _: self._dispatch(run_action))
        else:
            widget.observe(on_value_change, "value")
        if name in RESELECTABLE_CONTROLS:
            widget.on_msg(on_option_click)

    def apply_specs(self, specs: ControlSpecs) -> None:
        """Set the traits in `specs`, and hide each optional widget that has no spec."""
        with _is_applying_specs.set(True):
            self._update_subtree(ControlName.ROOT, specs)

    def _update_subtree(self, name: ControlName, specs: ControlSpecs) -> None:
        widget = self.widgets[name]
        spec = specs.get(name)
        if spec is None and name in OPTIONAL_WIDGETS:
            widget.add_class(HIDDEN_CLASS)
            return
        traits = spec.traits if spec else {}
        with widget.hold_sync():
            if HIDDEN_CLASS in widget._dom_classes:
                widget.remove_class(HIDDEN_CLASS)
            for trait, value in traits.items():
                if getattr(widget, trait) != value:
                    setattr(widget, trait, value)
        for child in CONTAINERS.get(name, ()):
            self._update_subtree(child, specs)

    def close(self) -> None:
        """Close every widget, with its layout and style."""
        for widget in reversed(self.widgets.values()):
            for component in widget, widget.layout, getattr(widget, "style", None):
                if component is not None:
                    Widget.close(component)
