"""The game state between two shots, and its transitions."""

import copy
from dataclasses import dataclass

import numpy as np

from .. import validation
from ..errors import InvalidInputError
from ..physics import DEFAULT_PHYSICS, Model, Shot, simulate
from ..rules import GROUP_BALLS, Rules, Situation, Verdict, get_other_group
from ..rules.placement import find_respot_point, generate_cue_ball_points, make_shuffled_rack
from ..table import CUE, EIGHT, GROUPS, HEAD_STRING, Point, Table, get_placement_error
from .move import Move

# The table before every break, unless `Rules.open_break` is set.
FIXED_RACK = Table.rack()


@dataclass(frozen=True)
class Position:
    """The immutable state of a game between two shots.

    `Game.position` and `Turn.before` are positions. No method changes a position or its game.

    Attributes
    ----------
    table : Table
        The balls on the table. After a foul, the cue ball is absent until it is placed.
    player : int
        The player to shoot, 0 or 1. Once the rack is over, it is the player who shot last.
    groups : (str or None, str or None)
        The groups of players 0 and 1: "red" or "yellow", or None while the table is open.
    is_break : bool
        Whether the next shot is a break.
    ball_in_hand : bool
        Whether the shooter may place the cue ball.
    kitchen : bool
        Whether ball in hand is limited to behind the head string: x <= 356 px.
    winner : int or None
        The player who won this rack, or None while it is in play.
    score : (int, int)
        The numbers of racks won by players 0 and 1.
    rack : int
        The index of this rack in the match, from 0.
    physics : Physics or Cloth
        The physics model.
    """

    table: Table = FIXED_RACK
    player: int = 0
    groups: tuple[str | None, str | None] = (None, None)
    is_break: bool = True
    ball_in_hand: bool = False
    kitchen: bool = False
    winner: int | None = None
    score: tuple[int, int] = (0, 0)
    rack: int = 0
    physics: Model = DEFAULT_PHYSICS

    @staticmethod
    def from_table(
        table: Table, group: str | None, physics: Model, ball_in_hand: bool, kitchen: bool = False
    ) -> Position:
        """Return a position in the middle of a rack, with player 0 to shoot.

        Parameters
        ----------
        table : Table
            The balls.
        group : {"red", "yellow"} or None
            The group of player 0, or None for an open table.
        physics : Physics or Cloth
            The physics model.
        ball_in_hand : bool
            Whether player 0 has ball in hand. If True, the cue ball is removed from `table`.
        kitchen : bool, default False
            Whether ball in hand is limited to behind the head string.

        Returns
        -------
        Position
            The position, with a score of (0, 0).

        Raises
        ------
        InvalidInputError
            If `table` has no 8, has no cue ball without `ball_in_hand`, has neither a red nor a
            yellow while `group` is None, or has a ball at a point that `physics` does not allow.
        """
        table = validation.validate_instance(
            "table", table, Table, "Table({0: (356, 355.5), 8: (900, 400)})"
        )
        if group is not None:
            group = validation.validate_choice("group", group, GROUPS)
        if EIGHT not in table:
            raise InvalidInputError("a game needs ball 8 on the table")
        if group is None and GROUP_BALLS.isdisjoint(table):
            raise InvalidInputError(
                "an open table needs a red or a yellow: add one, or pass group='red'"
            )
        if ball_in_hand:
            table = table.without(CUE)
        elif CUE not in table:
            raise InvalidInputError(
                "the table has no cue ball: add ball 0, or pass ball_in_hand=True"
            )
        physics.validate_table(table)
        return Position(
            table=table,
            groups=(group, get_other_group(group)),
            is_break=False,
            ball_in_hand=ball_in_hand,
            kitchen=kitchen,
            physics=physics,
        )

    @property
    def situation(self) -> Situation:
        """The part of this position that the referee uses."""
        object_balls = frozenset(self.table) - {CUE}
        return Situation(self.player, self.groups[self.player], object_balls, self.is_break)

    def validate_in_play(self) -> None:
        """Validate that the rack is not over.

        Raises
        ------
        InvalidInputError
            If `winner` is not None.
        """
        if self.winner is not None:
            raise InvalidInputError(f"the rack is over (player {self.winner} won): call new_rack()")

    def is_outside_kitchen(self, point: Point) -> bool:
        """Return whether `point` violates the kitchen limit of this position.

        Parameters
        ----------
        point : (float, float)
            The cue ball's center (x, y) in px.

        Returns
        -------
        bool
            True if `kitchen` is True and x is greater than 356.
        """
        return self.kitchen and point[0] > HEAD_STRING

    def can_place(self, point: Point) -> bool:
        """Return whether `point` is legal for a cue ball in hand.

        Parameters
        ----------
        point : (float, float)
            The cue ball's center (x, y) in px.

        Returns
        -------
        bool
            True if the ball would be within the cushions and any kitchen limit, and would overlap
            no object ball. `ball_in_hand` is not tested.
        """
        if self.is_outside_kitchen(point):
            return False
        return not get_placement_error(point, self.table.without(CUE))

    def legal_spot(self) -> Point:
        """Return the legal point for a cue ball in hand that is nearest to the break spot.

        Returns
        -------
        (float, float)
            The center (x, y) in px. Unlike `Game.legal_spot`, it is never None.
        """
        return next(filter(self.can_place, generate_cue_ball_points(self.table.without(CUE))))

    def place_cue_ball(self, point: Point) -> Position:
        """Return this position with the cue ball placed at `point`.

        Parameters
        ----------
        point : (float, float)
            The cue ball's center (x, y) in px.

        Returns
        -------
        Position
            The new position, in which `ball_in_hand` is still True.

        Raises
        ------
        InvalidInputError
            If the rack is over, the cue ball is not in hand, or ``can_place(point)`` is False.
        """
        self.validate_in_play()
        if not self.ball_in_hand:
            raise InvalidInputError(
                "the cue ball can be placed only with ball in hand, after a foul"
            )
        x, y = point
        if self.is_outside_kitchen(point):
            raise InvalidInputError(
                f"the cue ball must go behind the head string: x at most {HEAD_STRING:g}, not {x:g}"
            )
        if placement_error := get_placement_error(point, self.table.without(CUE)):
            raise InvalidInputError(f"the cue ball cannot go at ({x:g}, {y:g}): {placement_error}")
        return copy.replace(self, table=self.table.with_ball(CUE, point))

    def prepare_shot(self, place: Point | None) -> Position:
        """Return the position at the start of a shot.

        Parameters
        ----------
        place : (float, float) or None
            The point in px at which to place the cue ball, or None to leave it where it is.

        Returns
        -------
        Position
            A position with the cue ball on the table.

        Raises
        ------
        InvalidInputError
            If the rack is over, `place` is not legal, or it is None and the cue ball is off the
            table.
        """
        self.validate_in_play()
        if place is None and CUE not in self.table:
            raise InvalidInputError(
                "the cue ball is in hand: call place(x, y) first, or give the Move a place=(x, y)"
            )
        return self if place is None else self.place_cue_ball(place)

    def shot(self, move: Move) -> Shot:
        """Simulate a move from this position, without judging it.

        Parameters
        ----------
        move : Move
            The move. If ``move.place`` is set, the cue ball is placed there first.

        Returns
        -------
        Shot
            The simulated shot.

        Raises
        ------
        InvalidInputError
            If `prepare_shot` rejects ``move.place``, or `physics` does not allow ``move.spin``.
        """
        table = self.prepare_shot(move.place).table
        return simulate(table, move.angle, move.power, self.physics, spin=move.spin)

    def apply_verdict(self, table: Table, verdict: Verdict) -> Position:
        """Return the position that follows a shot from this one.

        Parameters
        ----------
        table : Table
            The balls where they stopped.
        verdict : Verdict
            The verdict on the shot.

        Returns
        -------
        Position
            The next position. After a weak break, it has the fixed rack.
        """
        next_player = self.player if verdict.next_player is None else verdict.next_player
        if verdict.rerack:
            return copy.replace(self.start_rack(self.rack), player=next_player)
        if verdict.ball_in_hand:
            table = table.without(CUE)
        if verdict.respot:
            table = table.with_ball(EIGHT, find_respot_point(table))
        other_group = get_other_group(verdict.group)
        groups = (verdict.group, other_group) if self.player == 0 else (other_group, verdict.group)
        wins_0, wins_1 = self.score
        if verdict.winner == 0:
            wins_0 += 1
        elif verdict.winner == 1:
            wins_1 += 1
        return Position(
            table=table,
            player=next_player,
            groups=groups,
            is_break=False,
            ball_in_hand=verdict.ball_in_hand,
            kitchen=verdict.kitchen,
            winner=verdict.winner,
            score=(wins_0, wins_1),
            rack=self.rack,
            physics=self.physics,
        )

    def start_rack(self, rack: int) -> Position:
        """Return the position before the break of a rack.

        Parameters
        ----------
        rack : int
            The index of the rack, from 0. Player 0 breaks the even racks, and player 1 the odd.

        Returns
        -------
        Position
            A position with the fixed rack, and with the current score and physics.
        """
        return Position(player=rack % 2, score=self.score, rack=rack, physics=self.physics)

    def set_up_break(self, rules: Rules, seed: int | None, shot_count: int = 0) -> Position:
        """Return this break position with `Rules.open_break` applied.

        Parameters
        ----------
        rules : Rules
            The rules.
        seed : int or None
            The game's seed, or None for a shuffle that is not reproducible.
        shot_count : int, default 0
            After a weak break, the number of shots in the match. It is combined with `seed`, so
            that the new rack is shuffled differently.

        Returns
        -------
        Position
            With `Rules.open_break`, a shuffled rack and ball in hand in the kitchen. Otherwise this
            position.
        """
        if not rules.open_break:
            return self
        rng = np.random.default_rng(None if seed is None else [self.rack, shot_count, seed])
        return copy.replace(self, table=make_shuffled_rack(rng), ball_in_hand=True, kitchen=True)
