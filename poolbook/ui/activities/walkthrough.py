"""The activities of a walkthrough: presenting one step, and playing freely from its position."""

import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ...game import BaseGame, Game, Move, Turn
from ...physics import NO_SPIN, Event, Model, Shot
from ...rendering.captions import format_setup, format_verdict
from ...rules import Rules
from ...walkthrough import Walkthrough
from ..state import messages
from ..state.control_specs import ControlName, ControlSpec, ControlSpecs
from ..state.status import QuestionHeading, Status
from ..state.stroke import Stroke
from ..state.tasks import DisplayedMove, Mode, Pace, PauseTask, PendingTask
from .base import Activity, Tab, is_foul_in_game, make_physics_spec, make_rules_spec

if TYPE_CHECKING:
    from ..state.state import TableState

MAX_STEP_LABEL_LENGTH = 60  # characters of a question in the list of steps


class StepActivity(Activity):
    """One step of a walkthrough: first its question, and after its shot, its answer.

    Parameters
    ----------
    step_index : int
        The index of the step in `walkthrough.steps`.
    rules : Rules, optional
        Replaces the step's rules.
    physics : Model, optional
        Replaces the step's physics.
    """

    tab = Tab.WALKTHROUGH
    has_shot_list = False

    def __init__(
        self,
        state: TableState,
        walkthrough: Walkthrough,
        step_index: int = 0,
        rules: Rules | None = None,
        physics: Model | None = None,
    ) -> None:
        super().__init__(state)
        self._walkthrough = walkthrough
        self._step_index = step_index
        self._step = walkthrough.steps[step_index]
        self._original_game = self._step.make_game()
        self._rules = rules or self._original_game.rules
        self._physics = physics or self._original_game.physics
        self._physics.validate_table(self._original_game.table)
        self._game = self.make_game()
        self._is_shot_played = False

    def make_game(self) -> BaseGame:
        """Return a new game at the step's position, with the selected rules and physics."""
        game = self._step.make_game()
        # The `rules` setter would shuffle the rack of a break, which must remain the same shot.
        position = copy.replace(game.position, physics=self._physics)
        history = game.history if game.record.house_rule else ()  # only a house rule reads it
        game.restore(game.record._replace(history=history, position=position, rules=self._rules))
        return game

    @property
    def game(self) -> BaseGame:
        """The game before the step's shot. The shot is played on a copy."""
        return self._game

    @property
    def _has_referee(self) -> bool:
        return isinstance(self._game, Game)

    def _format_answer(self) -> str:
        """Return the step's answer. It may be false for other settings, so then name those."""
        changes = []
        if self._rules != self._original_game.rules:
            changes.append(f"under {self._rules.name} rules")
        if self._physics != self._original_game.physics:
            changes.append(f"on {self._physics.name} physics")
        if self._move.spin != self._step.move.spin:
            changes.append("which has no spin")
        return f"That was the same shot {', '.join(changes)}." if changes else self._step.answer

    @cached_property
    def _move(self) -> Move:
        """The step's move, without spin if the physics has none, and with any required call."""
        move = self._step.move
        if not self._physics.max_spin:
            move = copy.replace(move, spin=NO_SPIN)
        if self._rules.call_shots and not self._original_game.rules.call_shots:
            position = self._game.position.prepare_shot(move.place)
            call = Stroke(move.angle, move.power, *move.spin).infer_call(position, self._rules)
            move = copy.replace(move, call=call)
        return move

    @cached_property
    def _turn(self) -> Turn:
        game = self.make_game()
        game.play(self._move)
        return game.history[-1]

    def on_activate(self) -> None:
        """Make this step the one to which the Walkthrough tab returns."""
        self.state.navigator.step_activity = self

    def make_heading(self, game: BaseGame, move: Move | None = None) -> QuestionHeading:
        """Return the question, and a caption with the step's number and the set-up of `game`."""
        step_number = f"{self._step_index + 1} of {len(self._walkthrough.steps)}"
        return QuestionHeading(self._step.question, f"{step_number} · {format_setup(game, move)}")

    def get_status(self, shot_index: int | None = None) -> Status:
        """Return the question, and once the shot has been played, the referee's verdict."""
        heading = self.make_heading(self._game, self._move)
        if self._is_shot_played and self._has_referee:
            return Status(heading, format_verdict(self._turn))
        return Status(heading)

    def format_shot_label(self, shot_index: int) -> str:
        """Return the outcome of the step's shot."""
        return messages.format_shot_summary(self._turn)

    @property
    def traced_shot(self) -> Shot | None:
        """The step's shot, once it has started."""
        return None if self.state.mode is Mode.QUESTION else self._turn.shot

    def get_next_task(self) -> PendingTask:
        """Return a pause that displays the lined-up stick, or the end of the shot."""
        if not self._is_shot_played:
            before = self._game.position.prepare_shot(self._move.place)
            prompt = "Predict, then press Next."
            return PauseTask(
                prompt, self._go_forward, Mode.QUESTION, DisplayedMove(before, self._move)
            )
        turn = self._turn
        last_frame = DisplayedMove.from_turn(turn, turn.shot.frames)
        return PauseTask(self._format_answer(), self._go_forward, Mode.ANSWER, last_frame)

    def get_controls(self) -> ControlSpecs:
        """Return the controls that move between steps, replay the shot or change its settings."""
        state = self.state
        original = self._original_game
        is_at_start = self._step_index == 0 and state.mode is Mode.QUESTION
        is_at_end = self._is_last_step and state.mode is Mode.ANSWER
        options = tuple(
            (_format_step_label(index, step.question), index)
            for index, step in enumerate(self._walkthrough.steps)
        )
        controls = {
            ControlName.PREVIOUS_STEP: ControlSpec(
                self._go_back, description="◀ Back", disabled=is_at_start
            ),
            # Finishing the task plays the shot, skips to its end, or shows the next step.
            ControlName.NEXT_STEP: ControlSpec(
                state.finish_task, disabled=is_at_end or state.mode is Mode.BUSY
            ),
            ControlName.SLOW_MOTION: ControlSpec(
                partial(self._animate_shot, Pace.SLOW), disabled=state.mode is Mode.BUSY
            ),
            ControlName.TAKE_CUE: ControlSpec(self.take_cue),
            ControlName.STEP_LIST: ControlSpec(
                self._show_step, options=options, value=self._step_index
            ),
            ControlName.PHYSICS: make_physics_spec(
                partial(self._show_step, self._step_index, self._rules),
                self._physics,
                original.physics,
            ),
        }
        if self._has_referee:
            controls[ControlName.RULES] = make_rules_spec(
                partial(self._show_step, self._step_index, physics=self._physics),
                self._rules,
                original.rules,
            )
        return controls

    @property
    def _is_last_step(self) -> bool:
        return self._step_index == len(self._walkthrough.steps) - 1

    def _show_step(
        self, step_index: int, rules: Rules | None = None, physics: Model | None = None
    ) -> None:
        activity = StepActivity(self.state, self._walkthrough, step_index, rules, physics)
        self.state.set_activity(activity)

    def _go_forward(self) -> None:
        if not self._is_shot_played:
            self._animate_shot(Pace.FAST)
        elif self._is_last_step:
            self.state.advance_turn()
        else:
            self._show_step(self._step_index + 1)

    def _go_back(self) -> None:
        if self.state.mode is Mode.QUESTION:
            self._show_step(self._step_index - 1)
        else:
            self._show_step(self._step_index, self._rules, self._physics)

    def _animate_shot(self, pace: Pace) -> None:
        has_arrows = pace is Pace.SLOW
        self.state.animate_turn(self._turn, "", pace, self._reveal_answer, has_arrows)

    def _reveal_answer(self) -> None:
        self._is_shot_played = True
        self.state.advance_turn()

    def take_cue(self) -> None:
        """Let a person shoot from the step's position."""
        activity = FreePlayActivity(self)
        if self._move.place:
            activity.game.place(*self._move.place)
        activity.game.watch(partial(self.state.dispatch, self.state.on_game_change))
        self.state.set_activity(activity)


class FreePlayActivity(Activity):
    """Play by a person from the position of `step_activity`, with its rules and physics."""

    tab = Tab.WALKTHROUGH
    pace = Pace.FAST

    def __init__(self, step_activity: StepActivity) -> None:
        super().__init__(step_activity.state)
        self._step_activity = step_activity
        self._game = step_activity.make_game()

    @property
    def game(self) -> BaseGame:
        """A game of this activity's own."""
        return self._game

    def get_status(self, shot_index: int | None = None) -> Status:
        """Return the step's question, and the result of the last shot or of `shot_index`."""
        heading = self._step_activity.make_heading(self._game)
        if not self._game.history:
            return Status(heading)
        turn = self._game.history[-1 if shot_index is None else shot_index]
        has_referee = isinstance(self._game, Game)
        return Status(heading, format_verdict(turn) if has_referee else turn.verdict.reason)

    def format_shot_label(self, shot_index: int) -> str:
        """Return the outcome of the shot at `shot_index`."""
        return messages.format_shot_summary(self._game.history[shot_index]).capitalize()

    def get_prompt(self) -> str:
        """Return the instruction for shooting, or for placing the cue ball."""
        if self.state.stroke.dragged_ball is not None:
            return "Put the cue ball down."
        if call := self.state.call:
            return "Your shot: calling the {} in the {}.".format(*call)
        return "Your shot: aim, add power and shoot."

    def is_foul_impact(self, first_impact: Event) -> bool:
        """Return whether `first_impact` is a foul, by the referee's rules if there is one."""
        if isinstance(self._game, Game):
            return is_foul_in_game(self._game, self.state.call, first_impact)
        return super().is_foul_impact(first_impact)

    def get_next_task(self) -> PendingTask | None:
        """Return a pause if the rack is over. A click then restores the step's position."""
        if self._game.position.winner is None:
            return None
        return PauseTask("Press Retry, or go back to the step.", self._step_activity.take_cue)

    def get_controls(self) -> ControlSpecs:
        """Return Retry, and the button that returns to the step."""
        return {
            ControlName.PREVIOUS_STEP: ControlSpec(
                partial(self.state.set_activity, self._step_activity),
                description="◀ Back to the step",
                disabled=False,
            ),
            ControlName.RETRY: ControlSpec(
                self._step_activity.take_cue, disabled=not self._game.history
            ),
        }


def _format_step_label(step_index: int, question: str) -> str:
    """Return the step's number, and `question` truncated to one line of the list of steps."""
    text = " ".join(question.split())
    if len(text) > MAX_STEP_LABEL_LENGTH:
        text = f"{text[: MAX_STEP_LABEL_LENGTH - 1].rstrip()}…"
    return f"{step_index + 1}. {text}"
