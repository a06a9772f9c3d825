"""The interface of an activity. No other code branches on an activity's class."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from ...errors import InvalidInputError
from ...game import BaseGame, Game, Move
from ...game.drill import Drill
from ...physics import MODELS, Event, Model, Shot
from ...rules import PRESETS, Call, Rules
from ...rules.placement import generate_cue_ball_points
from ...table import CUE, EIGHT, Point, get_placement_error
from ..state.control_specs import ControlName, ControlSpec, ControlSpecs
from ..state.status import Status
from ..state.tasks import Pace, PendingTask

if TYPE_CHECKING:
    from ..state.state import TableState

# The label of a physics model whose label is not its capitalized name.
_PHYSICS_LABEL_OVERRIDES = {"cloth": "Real cloth"}
# The built-in physics models, by the label of their button.
PHYSICS_BY_LABEL = {
    _PHYSICS_LABEL_OVERRIDES.get(name, name.capitalize()): model for name, model in MODELS.items()
}


class Tab(StrEnum):
    """A tab of the toolbar. The value is its label."""

    WALKTHROUGH = "Walkthrough"
    MATCH = "Match"
    PRACTICE = "Practice"
    DRILLS = "Drills"


class Advice(NamedTuple):
    """A suggested move, and the text that explains it."""

    move: Move
    text: str


class Activity(ABC):
    """One use of the table. It supplies the game, the status, the controls and the next task.

    Attributes
    ----------
    tab : Tab
        The tab that is selected during this activity.
    pace : Pace
        The playback speed of a new shot.
    has_shot_list : bool
        Whether the menu lists the past shots of `game`.
    drill : Drill or None
        The drill whose goal is drawn.
    shot_index : int or None
        The history index of the displayed shot, or None if the current position is displayed.
    """

    tab = Tab.MATCH
    pace = Pace.REAL
    has_shot_list = True
    drill: Drill | None = None
    shot_index: int | None = None

    def __init__(self, state: TableState) -> None:
        self.state = state

    @property
    @abstractmethod
    def game(self) -> BaseGame:
        """The game that this activity displays."""

    @property
    def live_activity(self) -> Activity:
        """The activity that displays the current position of `game`."""
        return self

    @abstractmethod
    def get_status(self, shot_index: int | None = None) -> Status:
        """Return the status of the current position, or of the past shot at `shot_index`."""

    @abstractmethod
    def format_shot_label(self, shot_index: int) -> str:
        """Return the label of the shot at `shot_index` in the shot list."""

    @abstractmethod
    def get_controls(self) -> ControlSpecs:
        """Return the available controls that are specific to this activity."""

    def on_activate(self) -> None:  # noqa: B027
        """Handle the selection of this activity, or any user action during it."""

    def get_next_task(self) -> PendingTask | None:
        """Return the next task, or None if a person is to shoot."""
        return None

    def get_prompt(self) -> str:
        """Return the instruction for the person who is to shoot."""
        return ""

    def play_move(self, move: Move) -> None:
        """Play the `move` that a person has prepared."""
        self.game.play(move)

    @property
    def traced_shot(self) -> Shot | None:
        """The shot that led to the current position, if its trails are to be drawn."""
        history = self.game.history
        if not (self.state.flags[ControlName.TRAILS] and history):
            return None
        return history[-1].shot if history[-1].before.rack == self.game.position.rack else None

    @property
    def comparison_shot(self) -> Shot | None:
        """A shot whose paths are drawn with low opacity, for comparison."""
        return None

    def is_foul_impact(self, first_impact: Event) -> bool:
        """Return whether the aiming line marks the cue ball's `first_impact` as a foul."""
        return first_impact.kind == "pocket"

    # Ball placement

    @property
    def movable_balls(self) -> dict[int, Point]:
        """The center of each ball that the player may drag."""
        table = self.game.table
        return {CUE: table[CUE]} if self.game.position.ball_in_hand and CUE in table else {}

    def get_placement_error(self, ball: int, point: Point) -> str | None:
        """Return the message for the player if `ball` cannot be placed at `point`, or None."""
        if self.game.position.is_outside_kitchen(point):
            return "The cue ball must go behind the dashed line."
        if get_placement_error(point, self.game.table.without(ball)):
            return "There is no room for it there: try a clear spot."
        return None

    def get_drag_origin(self, ball: int) -> Point:
        """Return the center of `ball` before the drag, or a free point if it is off the table."""
        free_points = (
            point
            for point in generate_cue_ball_points(self.game.table)
            if not self.get_placement_error(ball, point)
        )
        return self.movable_balls.get(ball) or next(free_points)

    def place_ball(self, ball: int, point: Point) -> None:
        """Move `ball` to `point`, or raise `InvalidInputError` if that is not allowed."""
        if point == self.game.table.get(ball):
            return
        if message := self.get_placement_error(ball, point):
            raise InvalidInputError(message)
        self._apply_placement(ball, point)

    def _apply_placement(self, ball: int, point: Point) -> None:
        self.game.place(*point)


def is_foul_in_game(game: Game, call: Call | None, first_impact: Event) -> bool:
    """Return whether the cue ball's `first_impact` is neither a cushion nor a legal target ball."""
    if first_impact.kind != "contact":
        return first_impact.kind != "cushion"
    called_ball, _ = call or (None, None)
    target_balls = (EIGHT,) if called_ball == EIGHT else game.targets
    _, object_ball = first_impact.balls
    return object_ball not in target_balls


def make_rules_spec(
    on_select: Callable[[Rules], object], current: Rules, initial: Rules
) -> ControlSpec:
    """Return the rules selector. It has a "Custom" option if `current` or `initial` is custom."""
    # Custom rule sets share one name, so the current one replaces the initial one.
    rules_by_name = {rules.name: rules for rules in (*PRESETS.values(), initial, current)}
    options = tuple((name.title(), rules) for name, rules in rules_by_name.items())
    return ControlSpec(on_select, options=options, value=current)


def make_physics_spec(
    on_select: Callable[[Model], object], current: Model, initial: Model
) -> ControlSpec:
    """Return the physics selector. It has a "Custom" option if `current` or `initial` is custom."""
    options = list(PHYSICS_BY_LABEL.items())
    for model in current, initial:
        if model not in PHYSICS_BY_LABEL.values():
            options.append(("Custom", model))
            break
    return ControlSpec(on_select, options=tuple(options), value=current)
