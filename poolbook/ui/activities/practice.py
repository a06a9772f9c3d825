"""The practice and drill activities. Their games belong to one table, and are never saved."""

import copy
from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING

from ...game import Move, Position, Record
from ...game.drill import Drill
from ...game.practice import Practice
from ...physics import Shot
from ...rules import Rules
from ...rules.messages import SECOND_PERSON_NAME
from ...table import BALL_COUNT, CUE, HEIGHT, WIDTH, Point, Table
from ..state import messages
from ..state.control_specs import ControlName, ControlSpec, ControlSpecs
from ..state.status import Banner, Status, TitleHeading
from ..state.tasks import Mode, PauseTask, PendingTask
from ..undo_history import PracticeUndoStack
from .base import Activity, Advice, Tab, make_physics_spec
from .history import HistoryActivity

if TYPE_CHECKING:
    from ..state.state import TableState


class BasePracticeActivity(Activity):
    """The base of practice and drills, in both of which a shot can be retried."""

    def __init__(self, state: TableState, practice: Practice) -> None:
        super().__init__(state)
        self._practice = practice
        self._was_aim_locked = False  # at the last shot
        practice.watch(self._on_practice_change)

    def _on_practice_change(self) -> None:
        """Pass the practice's new record from the thread that changed it to the event loop."""
        record = self._practice.record

        def apply_change() -> None:
            self._track_change(record)
            self.state.on_game_change()

        self.state.dispatch(apply_change)

    @abstractmethod
    def _track_change(self, record: Record) -> None:
        """Update this activity for a new `record`, before the table state is updated."""

    @property
    def game(self) -> Practice:
        """The practice."""
        return self._practice

    @property
    def comparison_shot(self) -> Shot | None:
        """The attempt that was last undone."""
        return self.game.previous_attempt

    def format_shot_label(self, shot_index: int) -> str:
        """Return the outcome of the shot at `shot_index`, in the second person."""
        return f"{SECOND_PERSON_NAME} {messages.format_shot_summary(self.game.history[shot_index])}"

    def play_move(self, move: Move) -> None:
        """Play `move`, and store the aim lock so that Retry can restore it."""
        self._was_aim_locked = self.state.stroke.is_aim_locked
        self.game.play(move)

    def get_controls(self) -> ControlSpecs:
        """Return the Retry button."""
        can_retry = self.game.retry_table is not None
        return {ControlName.RETRY: ControlSpec(self._retry_shot, disabled=not can_retry)}

    def _retry_shot(self) -> None:
        move = self.game.history[-1].move
        self.game.undo()
        self.state.set_stroke_from_move(move)
        self.state.update_stroke(is_aim_locked=self._was_aim_locked)

    @property
    def _was_last_change_a_shot(self) -> bool:
        """False after Retry, although the table then equals the result of an older shot."""
        attempt = self.game.previous_attempt
        was_retried = attempt is not None and attempt.before == self.game.table
        return self.game.is_unchanged_since_shot and not was_retried

    def _format_outcome(self, shot_index: int | None) -> str:
        """Return the outcome of the shot at `shot_index`, or of a shot that was just played."""
        if shot_index is None and not self._was_last_change_a_shot:
            return ""
        turn = self.game.history[-1 if shot_index is None else shot_index]
        if self.drill:
            return self.drill.fault(turn.shot) or "That does it."
        return turn.verdict.reason


class PracticeActivity(BasePracticeActivity):
    """Free practice, in which any ball can be moved, added or removed.

    Attributes
    ----------
    source_activity : HistoryActivity or None
        The past shot that is being practiced.
    """

    tab = Tab.PRACTICE

    def __init__(self, state: TableState, practice: Practice) -> None:
        super().__init__(state, practice)
        self.source_activity: HistoryActivity | None = None
        self._undo_stack = PracticeUndoStack(practice.record)
        self._initial_physics = practice.physics
        self._copied_code = ""
        self._hint_group: str | None = None  # the group whose balls a hint targets

    def load_position(
        self, position: Position, rules: Rules, source_activity: HistoryActivity | None = None
    ) -> None:
        """Continue from the balls and physics of `position`, and keep the shot history."""
        self._hint_group = position.groups[position.player]
        self.source_activity = source_activity
        self.game.clear_previous_attempt()
        new_practice = Practice(position.table, position.physics, rules.numbered)
        self.game.restore(new_practice.record._replace(history=self.game.history))

    def get_status(self, shot_index: int | None = None) -> Status:
        """Return the shot's outcome, or else the review's note on the practiced shot."""
        sentence = self._format_outcome(shot_index)
        if not sentence and self.source_activity and self.source_activity.mistake:
            sentence = self.source_activity.mistake.text
        return Status(TitleHeading("Practice", "no referee, and no score"), sentence)

    def get_prompt(self) -> str:
        """Return the instruction for shooting, or for placing the dragged ball."""
        if self.state.stroke.dragged_ball is None:
            return "Shoot, or drag any ball to move it."
        if self.state.stroke.dragged_ball == CUE:
            return "Put the cue ball anywhere free."
        return "Put the ball anywhere free, or on the rail to remove it."

    @property
    def comparison_shot(self) -> Shot | None:
        """The review's better shot while its position is attempted, or else the last attempt."""
        source = self.source_activity
        if source and (better_shot := source.comparison_shot):
            # The better shot may place the cue ball elsewhere.
            reviewed_tables = source.turn.before.table, better_shot.before
            if self.game.table in reviewed_tables or self.game.retry_table in reviewed_tables:
                return better_shot
        return super().comparison_shot

    @property
    def traced_shot(self) -> Shot | None:
        """The last shot, if trails are enabled or there is a shot to compare it with."""
        if self._was_last_change_a_shot and (
            self.comparison_shot or self.state.flags[ControlName.TRAILS]
        ):
            return self.game.history[-1].shot
        return None

    # Controls

    def get_controls(self) -> ControlSpecs:
        """Return Retry, and either the editing controls or those for a reviewed shot."""
        if self.source_activity and self.source_activity.costliest_shots:
            return super().get_controls() | self._get_review_controls(self.source_activity)
        return super().get_controls() | self._get_editing_controls()

    def _get_editing_controls(self) -> ControlSpecs:
        game = self.game
        undo_stack = self._undo_stack
        is_task_pending = self.state.mode is not Mode.AIM
        dragged_ball = self.state.stroke.dragged_ball
        absent_balls = [ball for ball in range(CUE + 1, BALL_COUNT) if ball not in game.table]
        ball_options = [
            (messages.format_ball_option(ball, game.rules), ball) for ball in absent_balls
        ]
        controls = {
            ControlName.HINT: ControlSpec(self._request_hint, disabled=is_task_pending),
            ControlName.NEW_RACK: ControlSpec(game.new_rack, button_style=""),
            ControlName.ADD_BALL: ControlSpec(
                self._start_adding_ball,
                options=(("a ball…", CUE), *ball_options),  # CUE is the placeholder's value.
                value=dragged_ball if dragged_ball in absent_balls else CUE,
                disabled=is_task_pending,
            ),
            ControlName.CLEAR_TABLE: ControlSpec(self._remove_object_balls),
            ControlName.COPY_CODE: ControlSpec(self._copy_code),
            ControlName.UNDO: ControlSpec(
                lambda: game.restore(undo_stack.undo_step()), disabled=not undo_stack.can_undo
            ),
            ControlName.REDO: ControlSpec(
                lambda: game.restore(undo_stack.redo_step()), disabled=not undo_stack.can_redo
            ),
            ControlName.PHYSICS: make_physics_spec(
                lambda physics: game.set_table(game.table, physics),
                game.physics,
                self._initial_physics,
            ),
        }
        if self._copied_code:
            controls[ControlName.CODE] = ControlSpec(value=self._copied_code)
        return controls

    def _get_review_controls(self, source: HistoryActivity) -> ControlSpecs:
        state = self.state
        history = source.game.history
        is_still_in_history = (
            source.shot_index < len(history) and history[source.shot_index] == source.turn
        )
        controls = {
            ControlName.BACK_TO_REVIEW: ControlSpec(
                partial(state.set_activity, source), disabled=not is_still_in_history
            )
        }
        if source.mistake and source.mistake.better:
            controls[ControlName.SHOW_SOLUTION] = ControlSpec(
                partial(self._show_better_move, source.turn.before, source.mistake.better),
                disabled=state.mode is Mode.BUSY,
            )
        return controls

    def _show_better_move(self, position: Position, move: Move) -> None:
        self.game.set_table(position.table, position.physics)
        advice = Advice(move, "This is the better shot. Press Shoot to watch it.")
        self.state.request_advice(lambda: advice)

    def _request_hint(self) -> None:
        self.state.request_hint(self.game.to_game(self._hint_group), player=0)

    def _track_change(self, record: Record) -> None:
        self._copied_code = ""
        self._undo_stack.track_change(record)

    def _remove_object_balls(self) -> None:
        table = self.game.table
        self.game.set_table(Table({CUE: table[CUE]} if CUE in table else {}))

    def _copy_code(self) -> dict[str, str]:
        move = self.state.stroke.to_move(self.game.position, self.game.rules)
        self._copied_code = self.game.to_python(move)
        is_last_shot = move is None and self.game.is_unchanged_since_shot
        subject = "the last shot" if is_last_shot else "this position"
        self.state.feedback_message = (
            f"Copied {subject}: paste it into a cell. It is also below the buttons."
        )
        return {"clipboardText": self._copied_code}

    # Ball placement

    @property
    def movable_balls(self) -> dict[int, Point]:
        """The center of every ball, or of none until the cue ball is placed."""
        return dict(self.game.table) if CUE in self.game.table else {}

    def _start_adding_ball(self, ball: int) -> None:
        """Start dragging `ball`. The placeholder value CUE cancels the drag."""
        is_placeholder = ball == CUE
        if not is_placeholder and CUE not in self.game.table:
            # Only one ball can be dragged at a time, so place the cue ball first.
            self.game.place(*self.get_drag_origin(CUE))
        if CUE in self.game.table:
            self.state.update_stroke(
                dragged_ball=None if is_placeholder else ball,
                drag_position=self.get_drag_origin(ball),
            )

    def place_ball(self, ball: int, point: Point) -> None:
        """Move `ball` to `point`, or remove an object ball if `point` is off the cloth."""
        x, y = point
        if ball != CUE and not (0 <= x <= WIDTH and 0 <= y <= HEIGHT):
            self.game.set_table(self.game.table.without(ball))
        else:
            super().place_ball(ball, point)

    def _apply_placement(self, ball: int, point: Point) -> None:
        self.game.place(*point, ball)


class DrillActivity(BasePracticeActivity):
    """One drill, with the number of attempts at it and whether any of them passed."""

    tab = Tab.DRILLS
    drill: Drill

    def __init__(self, state: TableState, title: str, drill: Drill) -> None:
        super().__init__(state, Practice(drill))
        self.title = title
        self.drill = drill
        self.is_passed = False
        self._attempt_count = 0
        self._shown_solution: Move | None = None

    def _is_counted_attempt(self, record: Record) -> bool:
        """Return whether `record` ends in a shot other than the unmodified "Show me" solution."""
        return bool(record.history) and record.history[-1].move != self._shown_solution

    def _is_passing_attempt(self, record: Record) -> bool:
        return self._is_counted_attempt(record) and self.drill.passed(record.history[-1].shot)

    def _track_change(self, record: Record) -> None:
        if self._is_counted_attempt(record):
            self._attempt_count += 1
            self.is_passed |= self._is_passing_attempt(record)

    def get_status(self, shot_index: int | None = None) -> Status:
        """Return the attempt count, the outcome or a tip, and a banner after a pass."""
        drills = self.state.navigator.drill_activities
        count = self._attempt_count
        heading = TitleHeading(
            self.title,
            f"drill {drills.index(self) + 1} of {len(drills)}",
            f"{count} {'try' if count == 1 else 'tries'}",
        )
        banner = None
        if shot_index is None and self._is_passing_attempt(self.game.record):
            banner = self._make_pass_banner()
        return Status(heading, self._format_outcome(shot_index) or self._format_tip(), banner)

    def _make_pass_banner(self) -> Banner:
        drills = self.state.navigator.drill_activities
        count = self._attempt_count
        detail = "at the first try" if count == 1 else f"on try {count}"
        if all(activity.is_passed for activity in drills):
            return Banner(f"All {len(drills)} drills passed", f"this one {detail}")
        return Banner("Passed", detail)

    def _format_tip(self) -> str:
        attempt = self.game.previous_attempt
        fault = self.drill.fault(attempt) if attempt else None
        return f"Last try: {fault}" if fault else self.drill.tip

    def get_prompt(self) -> str:
        """Return the drill's goal."""
        return self.drill.goal

    def get_next_task(self) -> PendingTask | None:
        """Return a pause after the drill's one shot. A click then retries the drill."""
        if not self.game.is_over:
            return None
        if not self._is_counted_attempt(self.game.record):
            prompt = "Now press Retry, and find a shot of your own."
        elif self._is_passing_attempt(self.game.record):
            prompt = "Press Next for another drill, or Retry."
        else:
            prompt = "Press Retry, or the table, to try again."
        return PauseTask(prompt, self._retry_shot)

    @property
    def traced_shot(self) -> Shot | None:
        """The drill's one shot, once it has been played."""
        return self.game.history[-1].shot if self.game.is_over else None

    def get_controls(self) -> ControlSpecs:
        """Return Retry, "Show me", the drill menu and Next."""
        state = self.state
        drills = state.navigator.drill_activities
        next_drill = drills[(drills.index(self) + 1) % len(drills)]
        options = tuple(
            (f"✓ {activity.title}" if activity.is_passed else activity.title, activity)
            for activity in drills
        )
        return super().get_controls() | {
            ControlName.SHOW_SOLUTION: ControlSpec(
                self._request_solution, disabled=state.mode is Mode.BUSY
            ),
            ControlName.DRILL: ControlSpec(state.set_activity, options=options, value=self),
            ControlName.NEXT_DRILL: ControlSpec(
                partial(state.set_activity, next_drill),
                button_style="success" if state.status.banner else "",
            ),
        }

    def _request_solution(self) -> None:
        if self.game.is_over:
            self.game.undo()
        self.state.request_advice(partial(_compute_solution, self.drill), self._show_solution)

    def _show_solution(self, advice: Advice) -> None:
        self._shown_solution = advice.move
        self.state.apply_advice(advice)


def _compute_solution(drill: Drill) -> Advice:
    # A stroke's angle is in [0, 360), and the move that it plays must equal this one.
    move = copy.replace(drill.solution, angle=drill.solution.angle % 360)
    return Advice(move, "This passes. Press Shoot to watch it, or change it and see.")
