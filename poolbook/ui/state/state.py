"""The state of one table: its activity, its stroke and its pending task."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ...errors import InvalidInputError, UserFunctionError
from ...game import BaseGame, Game, Move, Player, Position, Turn, simulate_for_display
from ...physics import Shot
from ...players.aim_estimation import estimate_planning_aim_error
from ...players.hint import hint
from ...rules import Call, Rules
from ...table import CUE
from ..activities.base import Activity, Advice
from ..event_loop import Dispatcher
from ..internal_errors import TRACEBACK_INSTRUCTION, log_internal_error
from ..match_controller import MatchController
from .control_specs import ControlName, ControlSpec
from .messages import format_error_sentence
from .navigator import Navigator
from .shot_list import ShotList
from .status import ScoreHeading
from .stroke import Stroke
from .tasks import AnimationTask, BackgroundJob, DisplayedMove, Mode, Pace, PauseTask, PendingTask

# The initial value of each checkbox and toggle button.
DEFAULT_FLAGS = {
    ControlName.PANEL_TOGGLE: False,
    ControlName.OPPONENT_TOGGLE: False,
    ControlName.SOUND: True,
    ControlName.SLOW_REPLAY: False,
    ControlName.TRAILS: False,
    ControlName.ARROWS: False,
    ControlName.PREVIEW: False,
}

_loaded_engines: set[str] = set()  # the names of the physics models whose engines are loaded


class _GameSnapshot(NamedTuple):
    """The values that `TableState.on_game_change` compares to detect a change."""

    game: BaseGame
    history: tuple[Turn, ...]
    position: Position
    rules: Rules
    opponent: Player | None

    def is_same_rack(self, previous: _GameSnapshot) -> bool:
        return (
            self.game is previous.game
            and self.position.rack == previous.position.rack
            and self.position.physics == previous.position.physics
        )

    def has_one_new_shot(self, previous: _GameSnapshot) -> bool:
        return bool(self.history) and self.history[:-1] == previous.history


class TableState:
    """The state of one table. It changes only on the event loop, through `dispatch`.

    A control changes only the game, and `on_game_change` then updates this state. A shot from code
    therefore has the same effect as a shot from the page.

    Attributes
    ----------
    match : MatchController
        The controller of the match, which other tables may share.
    initial_record : Record
        The match when this table was opened.
    flags : dict
        The value of each checkbox and toggle button, by control name.
    task : PendingTask or None
        The pending task, or None while the player prepares `stroke`.
    feedback_message : str
        The response to the player's last action, or an error message.
    aiming_error_message : str
        Why a user's impact function failed on a stroke of this turn, or "" if it has not.
    advice : Advice or None
        The hint or solution that was last applied in this turn.
    stroke_generation : int
        Incremented when the stroke is reset, so that a shot sent for an earlier turn is dropped.
    playback_frame : int
        The frame that the current animation has reached.
    is_detached : bool
        Whether every page has removed this table, because its cell was rerun or cleared.
    """

    def __init__(self, match: MatchController, dispatch: Dispatcher) -> None:
        self.match = match
        self.dispatch = dispatch
        self.initial_record = match.game.record
        self.flags = dict(DEFAULT_FLAGS)
        self.stroke = Stroke()
        self.task: PendingTask | None = None
        self.feedback_message = ""
        self.aiming_error_message = ""
        self.stroke_generation = 0
        self.playback_frame = 0
        self.is_detached = False
        self.navigator = Navigator(self)
        self.activity: Activity = self.navigator.match_activity
        self.status = self.activity.get_status()
        self.shot_list = ShotList.from_activity(self.activity)
        self.advice: Advice | None = None
        self._last_snapshot = self._take_snapshot()
        match.add_view(self, partial(dispatch, self.on_game_change))

    def close(self) -> None:
        """Discard the pending task, and detach this table from its match controller."""
        self.task = None
        self.match.remove_view(self)

    # Transitions

    def set_activity(self, activity: Activity) -> None:
        """Display `activity`, and start its first task."""
        if activity.game is not self.activity.game:
            self._reset_stroke()
        self.activity = activity
        if activity.drill:
            self.navigator.selected_drill_activity = activity.live_activity
        activity.on_activate()
        self.advance_turn()

    def on_game_change(self) -> None:
        """Animate a new shot, or advance the turn after any other change to the displayed game."""
        previous = self._last_snapshot
        current = self._take_snapshot()
        if current == previous:  # Only a file message or a game that is not displayed changed.
            return
        self.activity = self.activity.live_activity
        self._last_snapshot = current
        is_same_rack = current.is_same_rack(previous)
        if not is_same_rack or current.history != previous.history:
            self._reset_stroke()
        if is_same_rack and current.has_one_new_shot(previous) and not self.is_detached:
            self.animate_turn(current.history[-1], "", self.activity.pace, self.advance_turn)
        else:
            self.advance_turn()

    def _take_snapshot(self) -> _GameSnapshot:
        game = self.activity.game
        return _GameSnapshot(game, game.history, game.position, game.rules, self.match.opponent)

    def advance_turn(self) -> None:
        """Update `status` and `shot_list`, and set the next player's task.

        No other method updates them, so they do not reveal a shot's outcome during its animation.
        """
        activity = self.activity
        physics = activity.game.physics
        self._last_snapshot = self._take_snapshot()
        self.advice = None
        self.aiming_error_message = ""
        self.status = activity.get_status()
        self.shot_list = ShotList.from_activity(activity)
        self.task = activity.get_next_task()
        if physics.name not in _loaded_engines:
            prompt = "Getting ready… The first time, this takes a few seconds."
            self.task = BackgroundJob(prompt, physics.load_engine, self._on_engine_loaded)
        self.update_stroke(dragged_ball=None)
        if CUE not in activity.game.table and self.task is None:
            self.update_stroke(dragged_ball=CUE, drag_position=activity.get_drag_origin(CUE))

    def _on_engine_loaded(self, _engine: object) -> None:
        _loaded_engines.add(self.activity.game.physics.name)
        self.advance_turn()

    def set_detached(self, is_detached: bool) -> None:
        """Set `is_detached`, which disables the opponent's moves on this table."""
        has_changed = is_detached != self.is_detached
        self.is_detached = is_detached
        if has_changed and self.mode in (Mode.THINK, Mode.PAUSED):
            self.advance_turn()

    def make_flag_spec(self, name: ControlName, **traits: object) -> ControlSpec:
        """Return the specification of the control that sets `flags[name]`."""

        def set_flag(value: bool) -> None:
            self.flags[name] = value

        return ControlSpec(set_flag, value=self.flags[name], **traits)

    # Tasks

    def replay_shot(self, shot_index: int, prompt: str, on_done: Callable[[], object]) -> None:
        """Animate the shot at `shot_index` of the history, and then call `on_done`."""
        pace = Pace.SLOW if self.flags[ControlName.SLOW_REPLAY] else Pace.REAL
        self.animate_turn(self.activity.game.history[shot_index], prompt, pace, on_done)

    def animate_turn(
        self,
        turn: Turn,
        prompt: str,
        pace: Pace,
        on_done: Callable[[], object],
        has_arrows: bool = False,
    ) -> None:
        """Animate the shot of `turn`, and then call `on_done`."""
        self.task = AnimationTask(prompt, DisplayedMove.from_turn(turn), pace, on_done, has_arrows)

    def finish_task(self, result: object = None) -> None:
        """End the pending task, and call its `on_done`. `result` is that of a background job."""
        task = self.task
        if task is None:
            return
        self._pause_play()  # The table stays paused if `on_done` raises an exception.
        if isinstance(task, BackgroundJob):
            task.on_done(result)
        else:
            task.on_done()

    def on_task_error(self, error: Exception) -> None:
        """Pause the table, and report the `error` that a background job raised."""
        self._pause_play()
        if isinstance(error, UserFunctionError):
            self.feedback_message = (
                f"In a trial shot of the computer's, {error}. Change it, and run the cell again."
            )
        else:
            self.report_error(error)

    def _pause_play(self) -> None:
        self.task = PauseTask("Click the table to play on.", self.advance_turn)

    def report_error(self, error: Exception) -> None:
        """Display the message of an `InvalidInputError`, or log any other `error` as a bug.

        Both set `feedback_message`, because a notebook does not display a callback's exception.
        """
        if isinstance(error, InvalidInputError):
            self.feedback_message = format_error_sentence(error)
        else:
            log_internal_error(error)
            error_type = type(error).__name__
            self.feedback_message = f"Internal error ({error_type}). {TRACEBACK_INSTRUCTION}"

    def check_aim(self) -> None:
        """Set `aiming_error_message` if a user's function fails on the shot that is to be drawn.

        The aiming aids then call no function until the next turn, so one that hangs does so once.
        """
        if self.is_aiming and self.aiming_position.physics.user_functions:
            try:
                _ = self.shot
            except UserFunctionError as error:
                self.aiming_error_message = f"In a trial for the aiming line, {error}."
            except KeyboardInterrupt:
                self.aiming_error_message = "A trial for the aiming line was interrupted."
                raise

    # Derived values for rendering

    @property
    def mode(self) -> Mode:
        """The mode of the pending task, or `Mode.AIM` if there is none."""
        return self.task.mode if self.task else Mode.AIM

    @property
    def displayed_move(self) -> DisplayedMove | None:
        """The move that the pending task displays in place of `stroke`."""
        if self.task is None or isinstance(self.task, BackgroundJob):
            return None
        return self.task.displayed_move

    @property
    def position(self) -> Position:
        """The position to draw."""
        displayed = self.displayed_move
        return displayed.before if displayed else self.activity.game.position

    @property
    def aiming_position(self) -> Position:
        """The position in which aiming aids are computed: `position`, less any failed function."""
        position = self.position
        if self.aiming_error_message:
            return copy.replace(position, physics=position.physics.drop_user_functions())
        return position

    @property
    def is_aiming(self) -> bool:
        """Whether a move is displayed, or the player is preparing `stroke` and drags no ball."""
        if self.task:
            return self.displayed_move is not None
        return self.stroke.dragged_ball is None

    @property
    def rules(self) -> Rules:
        """The rules of the displayed position, which differ from the game's for a past shot."""
        heading = self.status.heading
        return heading.rules if isinstance(heading, ScoreHeading) else self.activity.game.rules

    @property
    def shot(self) -> Shot:
        """The simulation of `displayed_move`, or else of `stroke`."""
        position = self.aiming_position
        if displayed := self.displayed_move:
            return displayed.shot or simulate_for_display(position, displayed.move, self.rules)
        return self.stroke.simulate_shot(position, self.rules)

    @property
    def call(self) -> Call | None:
        """The call of `displayed_move`, or else of `stroke`."""
        if displayed := self.displayed_move:
            return displayed.move.call
        return self.stroke.infer_call(self.aiming_position, self.rules)

    @property
    def is_preview_visible(self) -> bool:
        """Whether to draw the predicted path of every ball, in addition to the aiming line."""
        if self.mode is Mode.HISTORY or self.advice_text:
            return True
        return self.flags[ControlName.PREVIEW] and self.stroke.power > 0

    @property
    def has_arrows(self) -> bool:
        """Whether to draw the velocity of each moving ball."""
        is_requested = isinstance(self.task, AnimationTask) and self.task.has_arrows
        return is_requested or self.flags[ControlName.ARROWS]

    @property
    def advice_text(self) -> str:
        """The text of the last advice while the stroke still equals its move, and otherwise ""."""
        if self.advice and self.task is None and self.prepared_move == self.advice.move:
            return self.advice.text
        return ""

    @property
    def prompt(self) -> str:
        """The end of the status line: the task's prompt, the advice, or the player's goal."""
        if self.task:
            return self.task.prompt
        return self.advice_text or self.activity.get_prompt()

    # The stroke

    @property
    def prepared_move(self) -> Move | None:
        """The move that Shoot would play, or None if the stroke is incomplete."""
        return self.stroke.to_move(self.aiming_position, self.activity.game.rules)

    def update_stroke(self, **fields: Any) -> None:
        """Replace the given `fields` of `stroke`."""
        previous = self.stroke
        self.stroke = copy.replace(previous, **fields)
        has_drag_ended = previous.dragged_ball is not None and self.stroke.dragged_ball is None
        # These changes resolve the errors for zero power and for an invalid placement.
        if self.stroke.power > previous.power or has_drag_ended:
            self.feedback_message = ""

    def set_stroke_from_move(self, move: Move) -> None:
        """Set `stroke` so that Shoot plays `move`."""
        self.stroke = Stroke.from_move(move, self.aiming_position, self.activity.game.rules)

    def _reset_stroke(self) -> None:
        self.stroke = Stroke(self.stroke.angle)
        self.stroke_generation += 1

    # Advice

    def request_advice(
        self,
        compute_advice: Callable[[], Advice],
        on_done: Callable[[Advice], None] | None = None,
    ) -> None:
        """Run `compute_advice` as a background job. The default `on_done` is `apply_advice`."""
        prompt = "Looking for a shot…"
        self.task = BackgroundJob(prompt, compute_advice, on_done or self.apply_advice)

    def apply_advice(self, advice: Advice) -> None:
        """Set the cue ball and the stroke for `advice.move`, and display `advice.text`."""
        if advice.move.place:
            self.activity.place_ball(CUE, advice.move.place)
        self.advance_turn()
        self.set_stroke_from_move(advice.move)
        self.advice = Advice(self.prepared_move or advice.move, advice.text)

    def request_hint(self, game: Game, player: int) -> None:
        """Request a hint for `game`, for the aim error that `player` has shown in the match."""
        match_copy = self.match.game.copy()

        def compute_hint() -> Advice:
            aim_error = estimate_planning_aim_error(match_copy, player, match_copy.names[player])
            suggestion = hint(game, aim_error)
            return Advice(suggestion.move, f"Hint: {suggestion.advice} Press Shoot to play it.")

        self.request_advice(compute_hint)
