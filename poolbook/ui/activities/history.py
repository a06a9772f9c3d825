"""The activity that displays a past shot of a match or of practice, without changing the game."""

import math
from collections.abc import Sequence
from functools import partial

from ...game import BaseGame, simulate_for_display
from ...physics import Shot
from ...players.reviews import Note
from ..state.control_specs import ControlName, ControlSpec, ControlSpecs
from ..state.status import Status
from ..state.tasks import DisplayedMove, Mode, PauseTask, PendingTask, TimerTask
from .base import Activity


class HistoryActivity(Activity):
    """A read-only view of one past shot.

    Parameters
    ----------
    live_activity : Activity
        The activity whose game contains the shot.
    shot_index : int
        The shot's index in that game's history.
    frame : float
        The frame to display, limited to the shot's last frame. At 0 the stroke is displayed.
    mistakes : sequence of Note
        Every mistake that a review found.
    costliest_shots : sequence of int
        The history indices that the "Next costly shot" button cycles through.
    """

    shot_index: int

    def __init__(
        self,
        live_activity: Activity,
        shot_index: int,
        frame: float = 0,
        mistakes: Sequence[Note] = (),
        costliest_shots: Sequence[int] = (),
    ) -> None:
        super().__init__(live_activity.state)
        self._live_activity = live_activity
        self._frame = frame
        self._mistakes = mistakes
        self.shot_index = shot_index
        self.costliest_shots = costliest_shots
        self.mistake = next((note for note in mistakes if note.shot == shot_index), None)
        self.turn = live_activity.game.history[shot_index]
        self.tab = live_activity.tab
        self.drill = live_activity.drill

    @property
    def game(self) -> BaseGame:
        """The game that contains the shot."""
        return self._live_activity.game

    @property
    def live_activity(self) -> Activity:
        """The activity to which "Back to now" returns."""
        return self._live_activity

    def get_status(self, shot_index: int | None = None) -> Status:
        """Return the status of this activity's shot, with its rank if it is a reviewed mistake."""
        status = self._live_activity.get_status(self.shot_index)
        if not self.mistake:
            return status
        sentence = self._shot_number_text.capitalize()
        if self.shot_index in self.costliest_shots:
            rank = self.costliest_shots.index(self.shot_index) + 1
            sentence += f": costliest {rank} of {len(self.costliest_shots)}"
        sentence += "."
        if self.mistake.better:
            sentence += " The faint lines show a better shot."
        return status._replace(sentence=sentence)

    def format_shot_label(self, shot_index: int) -> str:
        """Return the live activity's label for the shot at `shot_index`."""
        return self._live_activity.format_shot_label(shot_index)

    @property
    def traced_shot(self) -> None:
        """None, because the trails of the game's last shot do not apply to a past position."""
        return None

    @property
    def comparison_shot(self) -> Shot | None:
        """The simulation of the better move that the review found for this shot."""
        better_move = self.mistake.better if self.mistake else None
        if better_move is None:
            return None
        position = self.turn.before.prepare_shot(better_move.place)
        return simulate_for_display(position, better_move, self.state.rules)

    @property
    def _displayed_move(self) -> DisplayedMove:
        frame = int(min(self._frame, self.turn.shot.frames))
        return DisplayedMove.from_turn(self.turn, frame)

    @property
    def _shot_number_text(self) -> str:
        return f"shot {self.shot_index + 1} of {len(self.game.history)}"

    def get_next_task(self) -> PendingTask:
        """Return a pause that displays the shot, and replays it after a click."""
        return PauseTask(
            self.mistake.text if self.mistake else self._format_move_prompt(),
            on_done=self._replay_shot,
            mode=Mode.SCRUB if self._frame else Mode.HISTORY,
            displayed_move=self._displayed_move,
        )

    def _format_move_prompt(self) -> str:
        move = self.turn.move
        stroke_text = f"{move.angle:.2f}° at power {move.power:.1f}"
        if any(move.spin):
            stroke_text += ", side {:g} and top {:g}".format(*move.spin)
        return f"Looking back at {self._shot_number_text}: {stroke_text}."

    def get_controls(self) -> ControlSpecs:
        """Return the controls that step through, scrub, replay, practice and exit the history."""
        state = self.state
        index = self.shot_index
        frame_count = self.turn.shot.frames
        if state.mode is Mode.PLAYBACK:
            frame = min(state.playback_frame, frame_count)
        else:
            frame = self._displayed_move.frame
        return {
            ControlName.HISTORY_CONTROLS: ControlSpec(),
            ControlName.PREVIOUS_SHOT: ControlSpec(
                partial(self._show_shot, index - 1), disabled=index == 0
            ),
            ControlName.NEXT_SHOT: ControlSpec(
                partial(self._show_shot, index + 1), disabled=index == len(self.game.history) - 1
            ),
            ControlName.FRAME: ControlSpec(
                partial(self._show_shot, index), max=frame_count, value=frame
            ),
            ControlName.REPLAY: ControlSpec(self._replay_shot),
            **self._get_continuation_controls(),
            ControlName.PRACTICE_SHOT: ControlSpec(
                partial(state.navigator.practice_past_shot, self)
            ),
            ControlName.EXIT_HISTORY: ControlSpec(partial(state.set_activity, self._live_activity)),
        }

    def _get_continuation_controls(self) -> ControlSpecs:
        """Return "Next costly shot" during a review, and otherwise "Play from here"."""
        shots = self.costliest_shots
        if not shots:
            return {ControlName.PLAY_FROM_HERE: ControlSpec(self.play_remaining_shots)}
        next_shot = shots[0]
        if self.shot_index in shots:
            next_shot = shots[(shots.index(self.shot_index) + 1) % len(shots)]
        show_next = partial(self._show_shot, next_shot)
        return {
            ControlName.NEXT_MISTAKE: ControlSpec(show_next, disabled=next_shot == self.shot_index)
        }

    def _show_shot(self, shot_index: int, frame: float = 0) -> None:
        activity = HistoryActivity(
            self._live_activity, shot_index, frame, self._mistakes, self.costliest_shots
        )
        self.state.set_activity(activity)

    def _replay_shot(self) -> None:
        show_last_frame = partial(self._show_shot, self.shot_index, math.inf)
        prompt = f"Replay of {self._shot_number_text}."
        self.state.replay_shot(self.shot_index, prompt, show_last_frame)

    def play_remaining_shots(self) -> None:
        """Line up and animate this shot and each later one, and then exit the history."""
        prompt = f"Playing {self._shot_number_text}."
        self.state.set_activity(self)
        self.state.task = TimerTask(
            prompt,
            DisplayedMove.from_turn(self.turn),
            on_done=partial(self.state.replay_shot, self.shot_index, prompt, self._play_next_shot),
        )

    def _play_next_shot(self) -> None:
        if self.shot_index + 1 < len(self.game.history):
            HistoryActivity(self._live_activity, self.shot_index + 1).play_remaining_shots()
        else:
            self.state.set_activity(self._live_activity)
