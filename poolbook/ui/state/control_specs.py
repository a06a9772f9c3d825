"""The names of a table's controls, and the specification of a control that is available."""

from collections.abc import Callable
from enum import StrEnum, auto
from typing import Any


class ControlName(StrEnum):
    """The name of a widget or an action.

    The value is the member's name in lower case. The page sends it as an action name, and the
    widget has the CSS class `pb-<value>`.
    """

    # The toolbar
    TAB = auto()
    PANEL_TOGGLE = auto()
    UNDO = auto()
    REDO = auto()
    HINT = auto()
    REVIEW = auto()
    NEXT_MISTAKE = auto()
    BACK_TO_REVIEW = auto()
    NEW_RACK = auto()
    OPPONENT_TOGGLE = auto()
    OTHER_OPPONENTS = auto()
    PLANNER_LEVELS = auto()
    SEARCH_LEVELS = auto()

    # Practice and drills
    RETRY = auto()
    ADD_BALL = auto()
    CLEAR_TABLE = auto()
    COPY_CODE = auto()
    CODE = auto()
    SHOW_SOLUTION = auto()
    DRILL = auto()
    NEXT_DRILL = auto()

    # A walkthrough
    PREVIOUS_STEP = auto()
    NEXT_STEP = auto()
    SLOW_MOTION = auto()
    TAKE_CUE = auto()
    STEP_LIST = auto()

    # The shot history
    PREVIOUS_SHOT = auto()
    NEXT_SHOT = auto()
    FRAME = auto()
    REPLAY = auto()
    PLAY_FROM_HERE = auto()
    PRACTICE_SHOT = auto()
    EXIT_HISTORY = auto()

    # The collapsible panel
    REPLAY_LAST = auto()
    CALLED_BALL = auto()
    CALLED_POCKET = auto()
    SAFETY = auto()
    SHOT_LIST = auto()
    RULES = auto()
    PHYSICS = auto()
    SOUND = auto()
    SLOW_REPLAY = auto()
    TRAILS = auto()
    ARROWS = auto()
    PREVIEW = auto()
    DOWNLOAD = auto()
    OPEN = auto()
    PREVIOUS_MATCH = auto()

    # Widgets that only display output
    SCOREBOARD = auto()
    TABLE_IMAGE = auto()
    BANNER = auto()
    STATUS = auto()
    KEYS = auto()

    # Widgets that the renderer and the input layer create
    CANVAS = auto()
    INPUT_LAYER = auto()
    AIM = auto()
    POWER = auto()

    # Containers
    ROOT = auto()
    GRID = auto()
    STAGE = auto()
    HISTORY_CONTROLS = auto()
    CALLS = auto()
    TOOLBAR = auto()
    ACTIONS = auto()
    OPPONENT_MENU = auto()
    PANEL = auto()
    OPTIONS = auto()

    # Actions of the page that have no widget
    COUNT_VIEWS = auto()
    UPDATE_STROKE = auto()
    SHOOT = auto()
    PLACE = auto()
    SKIP = auto()
    RESUME = auto()
    NEXT_POCKET = auto()


class ControlSpec:
    """The behavior and appearance of a control that is currently available.

    Attributes
    ----------
    callback : callable or None
        Called with the widget's new value, or with the page's arguments. It is None for a container
        or an output. A return value is sent to the page that requested the action.
    traits : dict
        The values of the widget's traits, by name. If `disabled` is true, the action is ignored.
    """

    def __init__(self, callback: Callable[..., object] | None = None, **traits: Any) -> None:
        self.callback = callback
        self.traits = traits


type ControlSpecs = dict[ControlName, ControlSpec]
