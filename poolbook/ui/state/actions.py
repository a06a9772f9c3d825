"""The controls that are available in a table state, and the dispatch of an action to them."""

from functools import partial

from ...errors import InvalidInputError
from .control_specs import ControlName, ControlSpec, ControlSpecs
from .state import TableState
from .tasks import AnimationTask, PauseTask

# The flags whose controls are available in every activity.
COMMON_FLAGS = (
    ControlName.PANEL_TOGGLE,
    ControlName.SOUND,
    ControlName.SLOW_REPLAY,
    ControlName.TRAILS,
    ControlName.ARROWS,
    ControlName.PREVIEW,
)


def dispatch_action(state: TableState, name: ControlName, *arguments: object) -> object:
    """Call the callback of the control `name` with `arguments`, and return its result.

    The action is ignored if the control is unavailable or disabled, because the state may have
    changed while the page's message was in transit.
    """
    state.match.refresh_from_file()
    state.activity.on_activate()
    spec = get_controls(state).get(name)
    if spec is None or spec.callback is None or spec.traits.get("disabled"):
        return None
    if name is ControlName.PANEL_TOGGLE:  # The page may close the menu after another action.
        return spec.callback(*arguments)
    state.flags[ControlName.OPPONENT_TOGGLE] = False
    if name is not ControlName.SKIP:
        state.feedback_message = ""
    return spec.callback(*arguments)


def get_controls(state: TableState) -> ControlSpecs:
    """Return the specification of each control that is available in `state`."""
    activity = state.activity
    navigator = state.navigator
    controls = {name: state.make_flag_spec(name) for name in COMMON_FLAGS}
    tab_options = tuple((tab.value, tab) for tab in navigator.activities_by_tab)
    controls[ControlName.TAB] = ControlSpec(
        navigator.select_tab, options=tab_options, value=activity.tab
    )
    if activity.has_shot_list:
        controls |= _get_shot_list_controls(state)
    if state.flags[ControlName.PANEL_TOGGLE]:
        controls[ControlName.PANEL] = ControlSpec()
    match state.task:
        case None:
            controls[ControlName.SHOOT] = ControlSpec(partial(_play_stroke, state))
            controls[ControlName.PLACE] = ControlSpec(partial(_place_ball, state))
        case AnimationTask():
            controls[ControlName.SKIP] = ControlSpec(state.finish_task)
        case PauseTask():
            controls[ControlName.RESUME] = ControlSpec(state.finish_task)
    return controls | navigator.match_activity.get_file_controls() | activity.get_controls()


def _get_shot_list_controls(state: TableState) -> ControlSpecs:
    activity = state.activity
    is_in_history = activity.shot_index is not None
    return {
        ControlName.SHOT_LIST: ControlSpec(
            state.navigator.select_shot,
            options=state.shot_list.options,
            value=activity.shot_index if is_in_history else state.shot_list.current_index,
        ),
        ControlName.REPLAY_LAST: ControlSpec(
            partial(state.replay_shot, -1, "Replay of the last shot.", state.advance_turn),
            disabled=is_in_history or not activity.game.history,
        ),
    }


def _play_stroke(state: TableState) -> None:
    move = state.prepared_move
    if move is None:
        raise InvalidInputError("No power yet: set some first.")
    state.match.file_messages.clear()
    state.activity.play_move(move)


def _place_ball(state: TableState, ball: int, x: float, y: float) -> None:
    """Place `ball` at (x, y). If that raises an error, `ball` remains the dragged ball."""
    state.update_stroke(dragged_ball=ball, drag_position=(x, y))
    state.activity.place_ball(ball, (x, y))
    state.update_stroke(dragged_ball=None)
