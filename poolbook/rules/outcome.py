"""The referee's input: the situation before a shot, and the shot's outcome."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..physics import Shot
from ..table import CUE, EIGHT, GROUPS
from .ruleset import Rules

# The 14 colors: every object ball except the 8.
GROUP_BALLS = GROUPS["red"] | GROUPS["yellow"]
# The number of object balls that must reach a cushion in a legal break that pots nothing.
MIN_BREAK_CUSHIONED_BALLS = 4
# The value of `Evidence.first_color_ball` and `Evidence.called_ball` when there is no such ball.
NO_BALL = 0

# A called shot: a ball number, and a pocket name from POCKETS.
type Call = tuple[int, str]


def get_ball_group(ball: int) -> str | None:
    """Return "red" or "yellow", or None if `ball` is the cue ball or the 8."""
    return next((group for group, balls in GROUPS.items() if ball in balls), None)


def get_other_group(group: str | None) -> str | None:
    """Return the opponent's group, which is None if `group` is None."""
    return {"red": "yellow", "yellow": "red", None: None}[group]


def get_targets(group: str | None, balls: frozenset[int]) -> frozenset[int]:
    """Return the legal first contacts for a player of `group`, with `balls` on the table.

    These are the balls of `group`, or of both groups if it is None. If none remains, the only
    target is the 8.
    """
    group_balls = GROUPS[group] if group else GROUP_BALLS
    return (balls & group_balls) or frozenset({EIGHT})


class Situation(NamedTuple):
    """The part of the position before a shot that can affect its verdict.

    Attributes
    ----------
    player : int
        The shooter, 0 or 1.
    group : str or None
        The shooter's group, or None while the table is open.
    balls : frozenset of int
        The object balls on the table.
    is_break : bool
        Whether the shot is a break.
    """

    player: int
    group: str | None
    balls: frozenset[int]
    is_break: bool

    def must_call(self, rules: Rules) -> bool:
        """Return whether `rules` count only a called pot on this shot."""
        return rules.call_shots and not self.is_break

    @property
    def claimable_group(self) -> str | None:
        """The group with no ball left on an open table, if any. Calling the 8 claims it."""
        if self.group:
            return None
        cleared_groups = (group for group, balls in GROUPS.items() if balls.isdisjoint(self.balls))
        return next(cleared_groups, None)

    @property
    def callable_balls(self) -> frozenset[int]:
        """The balls that the shooter may call."""
        targets = get_targets(self.group, self.balls)
        return targets | {EIGHT} if self.claimable_group else targets


class Outcome(NamedTuple):
    """The contacts and pots of one shot.

    Attributes
    ----------
    first_contact : int or None
        The first ball that the cue ball hit, or None if it hit no ball.
    pocketed : tuple of int
        The pocketed balls, in order.
    cushioned : tuple of int
        The balls that reached a cushion after the first contact.
    pockets : tuple of str
        The pocket of each ball in `pocketed`. It is empty if the pockets are unknown.
    tied : tuple of int
        The other balls that the cue ball touched at the instant of the first contact.
    """

    first_contact: int | None
    pocketed: tuple[int, ...]
    cushioned: tuple[int, ...]
    pockets: tuple[str, ...] = ()
    tied: tuple[int, ...] = ()

    @staticmethod
    def from_shot(shot: Shot) -> Outcome:
        """Return the outcome of a simulated `shot`."""
        tied = tuple([ball for ball in shot.first_touched if ball != shot.first_contact])
        return Outcome(shot.first_contact, shot.pocketed, shot.cushioned, shot.pockets, tied)

    def to_evidence(self, call: Call | None) -> Evidence:
        """Return the referee's input for this outcome and the shooter's `call`."""
        first_touched = (self.first_contact, *self.tied) if self.first_contact else ()
        pots = zip(self.pocketed, self.pockets, strict=False)
        return build_evidence(
            first_touched_mask=_pack_ball_mask(first_touched),
            pocketed_mask=_pack_ball_mask(self.pocketed),
            cushioned_mask=_pack_ball_mask(self.cushioned),
            pocket_order=self.pocketed,
            called_ball=call[0] if call else NO_BALL,
            is_call_made=call is not None and call in pots,
        )


def _pack_ball_mask(balls: Iterable[int]) -> int:
    mask = 0
    for ball in balls:
        mask |= 1 << ball
    return mask


class Evidence(NamedTuple):
    """The part of an outcome that can affect a verdict.

    It omits everything else, so that a batch of shots has few distinct values. A mask is a set of
    balls as an integer, with ball n in bit n.

    Attributes
    ----------
    first_touched_mask : int
        The balls that the cue ball touched at the instant of the first contact.
    pocketed_mask : int
        The pocketed balls.
    first_color_ball : int
        The first pocketed ball that is neither the cue ball nor the 8, or `NO_BALL`.
    has_cushion_contact : bool
        Whether any ball reached a cushion after the first contact.
    has_enough_break_cushions : bool
        Whether at least `MIN_BREAK_CUSHIONED_BALLS` object balls reached a cushion.
    called_ball : int
        The called ball, or `NO_BALL`.
    is_call_made : bool
        Whether the called ball entered the called pocket.
    """

    first_touched_mask: int
    pocketed_mask: int
    first_color_ball: int
    has_cushion_contact: bool
    has_enough_break_cushions: bool
    called_ball: int
    is_call_made: bool


def build_evidence(
    *,
    first_touched_mask: Any,
    pocketed_mask: Any,
    cushioned_mask: Any,
    pocket_order: Sequence[Any],
    called_ball: int,
    is_call_made: Any,
) -> Evidence:
    """Return the evidence for one shot from scalars, or for a batch from arrays.

    Single shots and batches share this function, so their verdicts cannot differ.
    ``pocket_order[i]`` is the i-th pocketed ball, which in a batch is -1 where there is none.
    """
    first_color_ball: Any = NO_BALL
    # Only the cue ball and the 8 can precede the first color, so it is among the first three.
    for ball in reversed(pocket_order[:3]):
        is_color = (ball > CUE) & (ball != EIGHT)
        # This is `ball if is_color else first_color_ball`, for both scalars and arrays.
        first_color_ball = is_color * ball + (1 - is_color) * first_color_ball
    cushioned_object_count = np.bitwise_count(cushioned_mask >> 1)  # bit 0 is the cue ball
    has_cushion_contact = cushioned_mask > 0
    has_enough_break_cushions = cushioned_object_count >= MIN_BREAK_CUSHIONED_BALLS
    return Evidence(
        first_touched_mask,
        pocketed_mask,
        first_color_ball,
        has_cushion_contact,
        has_enough_break_cushions,
        called_ball,
        is_call_made,
    )
