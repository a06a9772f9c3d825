"""The stroke that the player is preparing, and the shot and call that result from it."""

import cmath
import copy
import math
from dataclasses import dataclass
from functools import cached_property

from ...game import Move, Position, simulate_for_display
from ...physics import MAX_POWER, NO_SPIN, Shot
from ...players.shot_analysis import PotType, classify_pot
from ...rules import Call, Rules
from ...table import BREAK_SPOT, CUE, POCKETS, Point

PREVIEW_POWER = 25.0  # px/frame; the power that the aiming line assumes while the stroke has none


@dataclass(frozen=True)
class Stroke:
    """The player's input for the next shot.

    Attributes
    ----------
    angle : float
        The aim in degrees, counterclockwise from the positive x axis.
    power : float
        The cue ball's initial speed in px/frame, or 0 if it is not set yet.
    side, top : float
        The offset of the cue tip from the ball's center, as in `Move.spin`.
    is_aim_locked : bool
        Whether the aim is fixed. Otherwise it follows the pointer.
    dragged_ball : int or None
        The ball that the player is placing.
    drag_position : tuple of float
        The center of `dragged_ball` in px.
    called_ball, called_pocket : int or str, optional
        The parts of the call that the player selected. A missing part is inferred from the shot.
    is_safety : bool
        Whether the player calls nothing.
    """

    angle: float = 0
    power: float = 0
    side: float = 0
    top: float = 0
    is_aim_locked: bool = False
    dragged_ball: int | None = None
    drag_position: Point = BREAK_SPOT
    called_ball: int | None = None
    called_pocket: str | None = None
    is_safety: bool = False

    @classmethod
    def from_move(cls, move: Move, position: Position, rules: Rules) -> Stroke:
        """Return the stroke that plays `move`, with its aim locked."""
        side, top = move.spin if position.physics.max_spin else NO_SPIN
        stroke = cls(move.angle % 360, move.power, side, top, is_aim_locked=True)
        if not position.situation.must_call(rules):
            return stroke
        if stroke.infer_call(position, rules) == move.call:
            return stroke
        if move.call is None:
            return copy.replace(stroke, is_safety=True)
        ball, pocket = move.call
        return copy.replace(stroke, called_ball=ball, called_pocket=pocket)

    def to_move(self, position: Position, rules: Rules) -> Move | None:
        """Return the move that Shoot would play, or None if `power` is 0 or a ball is dragged."""
        if not self.power or self.dragged_ball is not None:
            return None
        call = self.infer_call(position, rules)
        return Move(self.angle, self.power, None, (self.side, self.top), call)

    @cached_property
    def _shots(self) -> dict[tuple[Position, Rules], Shot]:
        return {}

    def simulate_shot(self, position: Position, rules: Rules) -> Shot:
        """Simulate this stroke. If `power` is 0, use enough power to reach a first impact.

        The result is cached, so that the line and the call agree even on random physics.
        """
        if cached_shot := self._shots.get((position, rules)):
            return cached_shot
        powers = [self.power] if self.power else [PREVIEW_POWER, MAX_POWER]
        for power in powers:
            move = Move(self.angle, power, spin=(self.side, self.top))
            shot = simulate_for_display(position, move, rules)
            if shot.first_impact.kind != "stop":
                break
        self._shots[position, rules] = shot
        return shot

    def infer_call(self, position: Position, rules: Rules) -> Call | None:
        """Return the call: by default, the first ball hit and the pocket that it moves toward."""
        if self.is_safety or self.dragged_ball is not None:
            return None
        if not position.situation.must_call(rules):
            return None
        shot = self.simulate_shot(position, rules)
        callable_balls = position.situation.callable_balls
        if self.called_ball is not None and self.called_ball in callable_balls:
            ball = self.called_ball
        elif shot.first_contact is not None and shot.first_contact in callable_balls:
            ball = shot.first_contact
        else:
            table = position.table
            aim = cmath.rect(1, math.radians(self.angle))
            ball = min(
                callable_balls,
                key=lambda candidate: _compute_angular_offset(table[CUE], aim, table[candidate]),
            )
        return ball, self.called_pocket or _infer_pocket(shot, ball)


def _infer_pocket(shot: Shot, ball: int) -> str:
    """Return the pocket in which `ball` drops, or else the one nearest to its initial direction.

    A bank or a carom may be accidental, so the pocket in which it ends is not used.
    """
    if ball in shot.pocketed and classify_pot(shot, ball).isdisjoint({PotType.BANK, PotType.CAROM}):
        return shot.pockets[shot.pocketed.index(ball)]
    center = shot.before[ball]
    velocities = (
        event.velocities_after[event.balls.index(ball)]
        for event in shot.events
        if ball in event.balls
    )
    direction = complex(*next(velocities, (0, 0)))
    if not direction:
        direction = complex(*center) - complex(*shot.before[CUE])
    pockets = dict(zip(POCKETS, shot.physics.pockets, strict=True))
    return min(
        pockets, key=lambda name: _compute_angular_offset(center, direction, pockets[name].center)
    )


def _compute_angular_offset(origin: Point, direction: complex, target: Point) -> float:
    """Return the angle in radians between `direction` and the vector from `origin` to `target`."""
    return abs(cmath.phase((complex(*target) - complex(*origin)) / direction))
