"""A player's decision for one shot."""

from dataclasses import dataclass

from .. import validation
from ..physics import NO_SPIN, validate_power, validate_spin
from ..rules import Call
from ..table import BALL_COUNT, POCKETS, Point


@dataclass(frozen=True)
class Move:
    """An immutable description of a shot to play.

    A player function takes a `Game` and returns a `Move`, and `Game.play` plays it. To change one
    field and keep the others, use ``copy.replace(move, power=20)``.

    Parameters
    ----------
    angle : float
        The direction in degrees, counterclockwise: 0 is right and 90 is up. Any finite value is
        valid.
    power : float
        The cue ball's initial speed in px/frame, above 0 and at most 65.
    place : (float, float), optional
        The point (x, y) in px at which to place the cue ball before the shot. It is required if the
        cue ball is off the table, and must be None without ball in hand. ``game.legal_spot()`` is
        valid in both cases.
    spin : (float, float), default (0, 0)
        The tip's offset (side, top) from the ball's center, in ball radii. Positive side is to the
        right. Positive top is follow, and negative top is draw. It needs cloth physics, and its
        length must be at most 0.5.
    call : (int, str), optional
        The called ball, from 1 to 15, and a pocket from `POCKETS`, such as ``(3, "top left")``. It
        is ignored on the break, and without `Rules.call_shots`. Where a call is needed, a move
        without one is a safety.

    Raises
    ------
    InvalidInputError
        If a number is not finite, or `power` or `call` is out of range. The limits on `place` and
        `spin` depend on the game, so `Game.play` validates them.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    Game : Has an example of a player function that searches for its move.

    Examples
    --------
    A minimal player function, which aims at the center of its first target:

    >>> import math
    >>> def aim_at_first_target(game):
    ...     place = game.legal_spot()  # None unless the cue ball is in hand
    ...     cue_x, cue_y = place or game.table[0]
    ...     target_x, target_y = game.table[game.targets[0]]
    ...     angle = math.degrees(math.atan2(target_y - cue_y, target_x - cue_x))
    ...     return pb.Move(angle, 40, place=place)
    >>> aim_at_first_target(pb.Game())
    Move(angle=0.0, power=40.0, place=None)

    A break with draw and right side spin, on cloth:

    >>> verdict = pb.Game(physics="cloth").play(pb.Move(0, 60, spin=(0.1, -0.3)))
    """

    angle: float
    power: float
    place: Point | None = None
    spin: Point = NO_SPIN
    call: Call | None = None

    def __post_init__(self) -> None:
        # The dataclass is frozen, so the normalized values are written to its `__dict__`.
        vars(self).update(
            angle=validation.validate_finite("angle", self.angle),
            power=validate_power(self.power),
            place=None if self.place is None else validation.validate_point("place", self.place),
            spin=validate_spin(self.spin),
            call=validate_call(self.call),
        )

    def __repr__(self) -> str:
        arguments = f"angle={self.angle}, power={self.power}, place={self.place}"
        if any(self.spin):
            arguments += f", spin={self.spin}"
        if self.call:
            arguments += f", call={self.call}"
        return f"Move({arguments})"


def validate_call(call: object) -> Call | None:
    """Return `call` as (ball, lowercase pocket name), or None if it is None."""
    if call is None:
        return None
    if not isinstance(call, (tuple, list)) or len(call) != 2:
        raise validation.make_type_error(
            "call", 'a ball and a pocket, such as (3, "top left")', call
        )
    ball, pocket = call
    return (
        validation.validate_int("the called ball", ball, 1, BALL_COUNT - 1),
        validation.validate_choice("the called pocket", pocket, POCKETS),
    )


def validate_move(move: object) -> Move:
    """Return `move`, or raise TypeError if it is not a `Move`."""
    return validation.validate_instance("a move", move, Move, "Move(angle=0, power=30)")
