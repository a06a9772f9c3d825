"""Practice for one player with no fouls: free play with any balls, or attempts at one drill."""

import copy

from ..errors import InvalidInputError
from ..physics import PhysicsChoice, Shot, validate_physics
from ..rules import (
    PRESETS,
    Call,
    Outcome,
    Rules,
    Verdict,
    format_balls,
    get_other_group,
    get_targets,
)
from ..table import CUE, Table
from .drill import Drill
from .game import BaseGame, Game
from .history import Record, Turn
from .move import Move
from .position import Position
from .python_code import format_shot_cell


def _make_practice_position(table: Table, physics: PhysicsChoice) -> Position:
    model = validate_physics(physics)
    model.validate_table(table)
    return Position(table, is_break=False, ball_in_hand=CUE not in table, physics=model)


def _format_outcome(outcome: Outcome, rules: Rules) -> str:
    """Return the sentence that describes a practice shot."""
    is_scratch = CUE in outcome.pocketed
    if outcome.first_contact is None:
        scratch_clause = ", and went down" if is_scratch else ""
        return f"The cue ball hit nothing{scratch_clause}."
    scratch_clause = ", and the cue ball went down" if is_scratch else ""
    if potted := format_balls(rules, outcome.pocketed):
        return f"Potted {potted}{scratch_clause}."
    first_contact = format_balls(rules, [outcome.first_contact])
    return f"Hit {first_contact}, and potted nothing{scratch_clause}."


class Practice(BaseGame):
    """A practice session, in which no shot is a foul and calls are ignored.

    ``play(table).practice`` and ``play(drill).practice`` are practice sessions. Of `rules`, only
    `Rules.numbered` matters. After a scratch, the cue ball is in hand.

    Parameters
    ----------
    start : Table or Drill
        The balls for free play, or the drill to attempt.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model for free play. The default is "arcade". A drill has its own.
    numbered : bool, default True
        Whether the balls are shown as solids and stripes, instead of reds and yellows.

    Attributes
    ----------
    drill : Drill or None
        The drill, or None in free play.
    """

    def __init__(
        self, start: Table | Drill, physics: PhysicsChoice = None, numbered: bool = True
    ) -> None:
        self.drill = start if isinstance(start, Drill) else None
        self._last_undone_turn: Turn | None = None
        if isinstance(start, Drill):
            position = _make_practice_position(start.table, start.physics)
        else:
            position = _make_practice_position(start, physics)
        super().__init__(Record(None, (), position, Rules(numbered=numbered)))

    @property
    def is_unchanged_since_shot(self) -> bool:
        """Whether a shot has been played, and no ball has been edited since."""
        return bool(self.history) and self.history[-1].after == self.table

    @property
    def is_over(self) -> bool:
        """Whether this is a drill, and its one shot has been played."""
        return bool(self.drill and self.history)

    @property
    def retry_table(self) -> Table | None:
        """The table before the last shot, or None if there is none or a ball was edited since.

        Placing the cue ball after a scratch is not an edit.
        """
        if not self.history:
            return None
        last_turn = self.history[-1]
        table = self.table if CUE in last_turn.after else self.table.without(CUE)
        return last_turn.before.table if table == last_turn.after else None

    @property
    def previous_attempt(self) -> Shot | None:
        """The last undone shot, if it started from the current table or from `retry_table`."""
        undone_turn = self._last_undone_turn
        if undone_turn and undone_turn.before.table in (self.table, self.retry_table):
            return undone_turn.shot
        return None

    def clear_previous_attempt(self) -> None:
        """Make `previous_attempt` None until another shot is undone."""
        self._last_undone_turn = None

    def play(self, move: Move) -> Verdict:
        """Play a `Move`.

        Parameters
        ----------
        move : Move
            The move. Its `place` is allowed only with ball in hand.

        Returns
        -------
        Verdict
            A description of the shot. Its `foul` is always None.

        Raises
        ------
        InvalidInputError
            If `is_over` is True, the cue ball is off the table and ``move.place`` is None, or the
            move's `place` or `spin` is not legal.
        """
        if self.is_over:
            raise InvalidInputError("a drill is one shot: call undo() to try again")
        return super().play(move)

    def _judge_outcome(self, outcome: Outcome, call: Call | None) -> Verdict:
        return Verdict(
            ball_in_hand=CUE in outcome.pocketed,
            potted=len(set(outcome.pocketed) - {CUE}),
            reason=_format_outcome(outcome, self.rules),
        )

    def undo(self) -> None:
        """Restore the table before the last shot, and keep the current physics.

        Raises
        ------
        InvalidInputError
            If `history` is empty.
        """
        if not self.history:
            raise InvalidInputError("there is no shot to undo")
        self._last_undone_turn = self.history[-1]
        position = _make_practice_position(self._last_undone_turn.before.table, self.physics)
        self._update_record(history=self.history[:-1], position=position)

    def set_table(self, table: Table, physics: PhysicsChoice = None) -> None:
        """Replace the balls, and keep the history.

        Parameters
        ----------
        table : Table
            The new balls. If it has no cue ball, the cue ball is in hand.
        physics : {"arcade", "cloth"}, Physics or Cloth, optional
            The new physics model. By default it is unchanged.

        Raises
        ------
        InvalidInputError
            If this is a drill, or a ball is at a point that the physics model does not allow.
        """
        if self.drill:
            raise InvalidInputError(
                "a drill's balls stay where they are: practice on drill.table instead"
            )
        self._update_record(position=_make_practice_position(table, physics or self.physics))

    def place(self, x: float, y: float, ball: int = CUE) -> None:
        """Move a ball, or add it to the table.

        Parameters
        ----------
        x, y : float
            The center in px from the bottom-left corner: x from 19 to 1367, and y from 19 to 692.
        ball : int, default 0
            The ball's number, from 0 to 15. The default is the cue ball.

        Raises
        ------
        InvalidInputError
            If this is a drill, or the ball would be off the table or overlap another.
        """
        self.set_table(self.table.with_ball(ball, (x, y)))

    def new_rack(self) -> None:
        """Replace the balls with `Table.rack()`.

        Raises
        ------
        InvalidInputError
            If this is a drill.
        """
        self.set_table(Table.rack())

    def to_game(self, group: str | None) -> Game:
        """Return a `Game` with the current balls, in which a player function can plan a shot.

        Parameters
        ----------
        group : {"red", "yellow"} or None
            The shooter's group. The table is open if it is None, or if neither a ball of that group
            nor the 8 is on the table.

        Returns
        -------
        Game
            A game with the "casual" rules. Unlike other games, it may have no 8.

        Raises
        ------
        InvalidInputError
            If there is no object ball on the table.
        """
        if not self.table.without(CUE):
            raise InvalidInputError("there is no ball to pot: add one first")
        balls = frozenset(self.table)
        if group and not get_targets(group, balls).issubset(balls):
            group = None
        game = Game(copy.replace(PRESETS["casual"], numbered=self.rules.numbered))
        position = copy.replace(self.position, groups=(group, get_other_group(group)))
        game.restore(game.record._replace(position=position))
        return game

    def to_python(self, move: Move | None) -> str:
        """Return the source of a notebook cell that reproduces the balls and a shot.

        Parameters
        ----------
        move : Move or None
            The move to simulate from the current table. With None, the cell simulates the last shot
            if `is_unchanged_since_shot` is True, and otherwise opens the table for practice.

        Returns
        -------
        str
            Python source code.
        """
        if move is None and self.is_unchanged_since_shot:
            last_turn = self.history[-1]
            return format_shot_cell(last_turn.before, last_turn.move)
        return format_shot_cell(self.position, move)

    def __repr__(self) -> str:
        return f"<Practice on {self.drill or self.table!r}>"
