"""One step of a walkthrough: a question, and the shot that answers it."""

from .. import validation
from ..errors import InvalidInputError
from ..game import Game, Move
from ..game.practice import Practice
from ..physics import Model, PhysicsChoice, validate_physics
from ..table import CUE, Table
from .text import ANSWER_LIMITS, QUESTION_LIMITS, validate_text


class WalkthroughStep:
    """An immutable question about a position, and the shot that answers it.

    The parameters are also read-only attributes. The text is plain: HTML, Markdown and ``$`` have
    no special meaning. Blank lines and the whitespace around each line are removed.

    Parameters
    ----------
    question : str
        The text shown before the shot: at most 200 characters, in at most 3 lines.
    start : Game or Table
        The position before the shot. The verdict of a `Game` is shown with the answer, and the game
        is copied, so later changes do not affect the step. A `Table` has no referee, and its balls
        are numbered.
    move : Move
        The shot. If `start` has no cue ball on the table, it needs a `place`.
    answer : str, optional
        The text shown after the shot: at most 300 characters, in at most 4 lines.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model for a `Table`. The default is "arcade". A `Game` has its own.

    Raises
    ------
    InvalidInputError
        If `question` is empty, a text exceeds its limit, `physics` differs from that of a `Game`,
        the rack is over, or the `place`, `spin` or `call` of `move` is not legal. A shot that is a
        foul is valid.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    Walkthrough : A sequence of steps.

    Examples
    --------
    >>> table = pb.Table({0: (693, 300), 8: (900, 500), 1: (300, 500)})
    >>> game = pb.Game(table=table, group="red")
    >>> step = pb.WalkthroughStep("Is a miss a foul?", game, pb.Move(0, 5), "Yes.")
    >>> step.make_game().play(step.move).foul
    <Foul.NO_CONTACT: 'no contact'>
    """

    __slots__ = ("_answer", "_move", "_physics", "_question", "_start")

    def __init__(
        self,
        question: str,
        start: Game | Table,
        move: Move,
        answer: str = "",
        physics: PhysicsChoice = None,
    ) -> None:
        self._question = validate_text("question", question, QUESTION_LIMITS)
        if not isinstance(start, (Game, Table)):
            raise validation.make_type_error("start", "a Game or a Table", start)
        self._start = start.copy() if isinstance(start, Game) else start
        self._move = validation.validate_instance("move", move, Move, "Move(angle=0, power=30)")
        self._answer = validate_text("answer", answer, ANSWER_LIMITS)
        self._physics = _resolve_physics(start, physics)
        game = self.make_game()
        game.position.validate_in_play()
        if move.place is None and CUE not in game.table:
            raise InvalidInputError(
                "start has no cue ball: add ball 0, or give move a place=(x, y)"
            )
        if move.place is not None and not game.position.ball_in_hand:
            raise InvalidInputError(
                f"move has place={move.place}, which is legal only with ball in hand. "
                "For spin, write Move(angle, power, spin=(side, top))"
            )
        game.play(move)  # raises if `move` cannot be played from `start`

    @property
    def question(self) -> str:
        """The text shown before the shot."""
        return self._question

    @property
    def start(self) -> Game | Table:
        """The position before the shot. A `Game` is a new copy on each access."""
        return self._start.copy() if isinstance(self._start, Game) else self._start

    @property
    def move(self) -> Move:
        """The shot."""
        return self._move

    @property
    def answer(self) -> str:
        """The text shown after the shot. It may be empty."""
        return self._answer

    @property
    def physics(self) -> Model:
        """The `Physics` or `Cloth` that the shot is played with."""
        return self._physics

    def make_game(self) -> Game | Practice:
        """Return a new game at the start position, on which `move` can be played.

        Returns
        -------
        Game or Practice
            An independent copy of a `Game`, with its history, or a `Practice` for a `Table`.
        """
        start = self.start
        return start if isinstance(start, Game) else Practice(start, self._physics)

    def __repr__(self) -> str:
        return f"<WalkthroughStep: {self._question!r}>"


def _resolve_physics(start: Game | Table, physics: PhysicsChoice) -> Model:
    """Return the model of a step, or raise if `physics` contradicts that of the game `start`."""
    model = validate_physics(physics)
    if isinstance(start, Table):
        return model
    if physics is not None and model != start.physics:
        actual = "other constants" if model.name == start.physics.name else start.physics.name
        raise InvalidInputError(
            f"physics is {model.name}, but the game in start has {actual}: "
            "pass physics= to Game instead"
        )
    return start.physics
