"""The kernel's side of the page's message protocol, and the aim and power sliders."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ipycanvas import Canvas
from ipywidgets import FloatSlider
from traitlets import Float, validate

from ... import validation
from ...physics import MAX_POWER
from ...table import BREAK_SPOT, CUE, POCKETS
from ..event_loop import Dispatcher
from ..state.actions import dispatch_action
from ..state.control_specs import ControlName
from ..state.state import TableState
from ..state.stroke import Stroke
from ..state.tasks import Mode
from .input_widget import InputWidget

# The `Stroke` fields that the page edits, by their key in a message.
STROKE_FIELDS = {
    "angle": "angle",
    "power": "power",
    "side": "side",
    "top": "top",
    "aimLocked": "is_aim_locked",
    "draggedBall": "dragged_ball",
    "dragPosition": "drag_position",
}
# The actions that are dropped if the page sent them with an outdated version.
VERSIONED_ACTIONS = {ControlName.SHOOT, ControlName.PLACE, ControlName.RESUME}
FULL_TURN = 360  # degrees


class StrokeSlider(FloatSlider):  # type: ignore[misc]
    """A slider whose value is sent as part of the stroke, instead of as a synchronized trait.

    A synchronized value would lag behind the pointer, and the page would echo it after rounding.
    """

    value = Float()

    @validate("value")
    def _validate_value(self, proposal: Any) -> float:
        value = validation.validate_finite(self.description.lower(), proposal["value"])
        is_angle = self.max == FULL_TURN
        return float(value % FULL_TURN if is_angle else min(max(value, 0), self.max))


class _VersionedState(NamedTuple):
    """The values for which a change by the kernel increments the version."""

    stroke_generation: int
    mode: Mode
    stroke: dict[str, Any]  # with the keys of STROKE_FIELDS


class InputLayer:
    """Receives actions from the page, and sends the table state to it.

    The page edits its own copy of the stroke, and sends that with every action. When the kernel
    changes the stroke or the mode, it increments the version. It then ignores the stroke of any
    message with an older version, and drops that message if its action is in `VERSIONED_ACTIONS`.
    """

    def __init__(self, state: TableState, canvas: Canvas, dispatch: Dispatcher) -> None:
        self._state = state
        self._dispatch = dispatch
        self._view_count = 0  # the number of rendered copies of this table, in all pages
        self._version = 0
        self._state_in_page: _VersionedState | None = None
        self._last_sent_state: dict[str, Any] = {}
        self._pending_reply: dict[str, Any] = {}
        aim = StrokeSlider(description="Aim", max=FULL_TURN, step=0.01, readout=False)
        power = StrokeSlider(description="Power", max=MAX_POWER, step=0.1, readout=False)
        model_ids = {"canvas": canvas.model_id, "angle": aim.model_id, "power": power.model_id}
        input_widget = InputWidget(models=model_ids)
        self.widgets: dict[ControlName, Any] = {
            ControlName.AIM: aim,
            ControlName.POWER: power,
            ControlName.INPUT_LAYER: input_widget,
        }
        input_widget.on_msg(self._on_message)
        aim.observe(partial(self._on_slider_change, "angle"), "value")
        power.observe(partial(self._on_slider_change, "power"), "value")

    def _on_slider_change(self, field: str, change: Any) -> None:
        """Copy a slider value that was set from code to the stroke. An angle locks the aim."""
        state = self._state

        def update_if_different() -> None:
            # The values are equal if `send_state` set the slider.
            if change.new != getattr(state.stroke, field):
                is_aim_locked = state.stroke.is_aim_locked or field == "angle"
                fields = {field: change.new, "is_aim_locked": is_aim_locked}
                self._dispatch(partial(state.update_stroke, **fields))

        state.match.loop_binding.run_on_loop(update_if_different)

    def _on_message(
        self, _widget: object, message: dict[str, Any], buffers: Sequence[memoryview]
    ) -> None:
        self._dispatch(partial(self._handle_message, message, buffers))

    def _handle_message(self, message: dict[str, Any], buffers: Sequence[memoryview]) -> None:
        result = None
        try:
            result = self._run_action(message, buffers)
        finally:
            # Every message is acknowledged, or the page would report an unresponsive kernel.
            self._pending_reply = {
                "pageId": message["pageId"],
                "ackTime": message["sentTime"],
                "result": result,
            }

    def _run_action(self, message: dict[str, Any], buffers: Sequence[memoryview]) -> object:
        state = self._state
        # An unknown action is a bug in the page's script. It raises ValueError, which is logged.
        action = ControlName(message["action"])
        arguments = message["arguments"]
        if action is ControlName.COUNT_VIEWS:
            [count_change] = arguments
            self._view_count += count_change
            state.set_detached(self._view_count == 0)
            return None
        if message["version"] != self._version:
            if action in VERSIONED_ACTIONS:
                return None
        elif state.mode is Mode.AIM:
            self._apply_page_stroke(message["stroke"])
        return dispatch_action(state, action, *arguments, *map(bytes, buffers))

    def _apply_page_stroke(self, page_stroke: dict[str, Any]) -> None:
        fields = {field: page_stroke[key] for key, field in STROKE_FIELDS.items()}
        fields["drag_position"] = tuple(fields["drag_position"])
        self._state.update_stroke(**fields)
        self._state_in_page = self._get_versioned_state()

    def _get_versioned_state(self) -> _VersionedState:
        state = self._state
        stroke = state.stroke
        if displayed := state.displayed_move:
            move = displayed.move
            stroke = Stroke(move.angle % FULL_TURN, move.power, *move.spin)
        page_stroke = {key: getattr(stroke, field) for key, field in STROKE_FIELDS.items()}
        return _VersionedState(state.stroke_generation, state.mode, page_stroke)

    def send_state(self) -> None:
        """Update the sliders, and send the state if it has changed or a reply is pending."""
        self.widgets[ControlName.AIM].value = self._state.stroke.angle
        self.widgets[ControlName.POWER].value = self._state.stroke.power
        versioned_state = self._get_versioned_state()
        if versioned_state != self._state_in_page:
            self._version += 1
            self._state_in_page = versioned_state
        page_state = self._encode_state(versioned_state.stroke)
        if self._pending_reply or page_state != self._last_sent_state:
            self.widgets[ControlName.INPUT_LAYER].send({"state": page_state, **self._pending_reply})
            self._last_sent_state = page_state
            self._pending_reply = {}

    def _encode_state(self, page_stroke: dict[str, Any]) -> dict[str, Any]:
        state = self._state
        activity = state.activity
        position = state.position
        dragged_ball = page_stroke["draggedBall"]
        callable_pockets = {}
        if state.mode is Mode.AIM and position.situation.must_call(state.rules):
            centers = [pocket.center for pocket in position.physics.pockets]
            callable_pockets = dict(zip(POCKETS, centers, strict=True))
        return page_stroke | {
            "version": self._version,
            "mode": state.mode,
            "cueBall": position.table.get(CUE, BREAK_SPOT),
            "movableBalls": {str(ball): center for ball, center in activity.movable_balls.items()},
            "dragOrigin": None if dragged_ball is None else activity.get_drag_origin(dragged_ball),
            "pockets": callable_pockets,
            "maxSpin": position.physics.max_spin,
            "advisedPower": state.advice.move.power if state.advice else None,
            "menuOpen": state.flags[ControlName.OPPONENT_TOGGLE],
            "soundEnabled": state.flags[ControlName.SOUND],
            "savedFileName": state.match.saved_file_name,
        }
