"""The pending tasks of a table. While one is pending, the player cannot change the stroke.

Each task has a `prompt` for the status line, a `mode`, and an `on_done` callback that
`TableState.finish_task` calls.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, ClassVar, NamedTuple

from ...game import Move, Position, Turn
from ...physics import Shot


class Mode(StrEnum):
    """What the table is doing. The page uses the value to select its key bindings and style."""

    AIM = auto()  # No task is pending, and the player prepares a stroke.
    BUSY = auto()  # A job loads an engine, or computes a hint, a solution or a review.
    THINK = auto()  # A job computes the opponent's move.
    LINE_UP = auto()  # The stick moves into position for a computed or recorded move.
    PLAYBACK = auto()  # A shot is animated.
    PAUSED = auto()  # The table waits for the `resume` action.
    HISTORY = auto()  # A past shot is displayed before its strike.
    SCRUB = auto()  # One frame of a past shot is displayed.
    QUESTION = auto()  # A walkthrough's step is displayed before its shot, with no aiming line.
    ANSWER = auto()  # A walkthrough's step is displayed at the end of its shot.


class Pace(StrEnum):
    """The playback speed of an animation."""

    FAST = auto()  # real time, except that the slow end of an arcade shot is shortened
    REAL = auto()
    SLOW = auto()


class DisplayedMove(NamedTuple):
    """A move that is displayed but cannot be edited, with its start position and frame number.

    `shot` is None if the move has not been played.
    """

    before: Position
    move: Move
    frame: int = 0
    shot: Shot | None = None

    @classmethod
    def from_turn(cls, turn: Turn, frame: int = 0) -> DisplayedMove:
        """Return the move of `turn`, with its shot as it was played."""
        return cls(turn.before, turn.move, frame, turn.shot)


@dataclass(frozen=True, eq=False)
class BackgroundJob[Result]:
    """A computation on a worker thread.

    Attributes
    ----------
    compute : callable
        Returns the result. It runs on the worker thread, so it must not access the table's state.
    on_done : callable
        Receives the result on the event loop.
    is_opponent_move : bool
        Whether `compute` calls the opponent. Such a job is interrupted when it is replaced.
    """

    prompt: str
    compute: Callable[[], Result]
    on_done: Callable[[Result], object]
    is_opponent_move: bool = False

    @property
    def mode(self) -> Mode:
        """The table's mode while this job runs."""
        return Mode.THINK if self.is_opponent_move else Mode.BUSY


@dataclass(frozen=True, eq=False)
class TimerTask:
    """A fixed delay, during which the page moves the stick into position for `displayed_move`."""

    mode: ClassVar[Mode] = Mode.LINE_UP
    prompt: str
    displayed_move: DisplayedMove
    on_done: Callable[[], object]


@dataclass(frozen=True, eq=False)
class AnimationTask:
    """The playback of `displayed_move`, which ends after the last frame or on a skip action."""

    mode: ClassVar[Mode] = Mode.PLAYBACK
    prompt: str
    displayed_move: DisplayedMove
    pace: Pace
    on_done: Callable[[], object]
    has_arrows: bool = False  # If true, velocity arrows are drawn even if their flag is off.


@dataclass(frozen=True, eq=False)
class PauseTask:
    """A pause until the player clicks the table. It may display a move, or one frame of it."""

    prompt: str
    on_done: Callable[[], object]
    mode: Mode = Mode.PAUSED
    displayed_move: DisplayedMove | None = None


type PendingTask = BackgroundJob[Any] | TimerTask | AnimationTask | PauseTask
