"""Validation that a described outcome or a batch of shots is consistent with a position."""

from collections.abc import Iterable

from .. import validation
from ..errors import InvalidInputError
from ..physics import Shots
from ..rules import Outcome
from ..table import CUE, POCKETS, Table, validate_ball
from .position import Position


def validate_outcome(
    table: Table,
    first_contact: int | None,
    pocketed: Iterable[int],
    cushioned: Iterable[int],
    pockets: Iterable[str],
) -> Outcome:
    """Return the arguments as an `Outcome`, if a shot on `table` could involve those balls."""
    if first_contact is not None:
        [first_contact] = _validate_balls("first_contact", [first_contact], table)
    if first_contact == CUE:
        raise InvalidInputError(
            "first_contact is the ball that the cue ball hit: 1 to 15, or None, not 0"
        )
    pocketed_balls = _validate_balls("pocketed", pocketed, table)
    if len(set(pocketed_balls)) < len(pocketed_balls):
        raise InvalidInputError(
            f"a ball can be pocketed only once, but pocketed is {list(pocketed_balls)}"
        )
    pocket_names = _validate_pockets(pockets, pocketed_balls)
    cushioned_balls = _validate_balls("cushioned", cushioned, table)
    return Outcome(first_contact, pocketed_balls, cushioned_balls, pocket_names)


def _validate_balls(parameter_name: str, value: object, table: Table) -> tuple[int, ...]:
    """Return `value` as a tuple of ball numbers, each of which is the cue ball or is on `table`."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise validation.make_type_error(
            parameter_name, "a list of ball numbers, such as [3, 0]", value
        )
    balls = tuple(map(validate_ball, value))
    for ball in balls:
        if ball != CUE and ball not in table:
            raise InvalidInputError(
                f"{parameter_name} names ball {ball}, but the table has {list(table)}"
            )
    return balls


def _validate_pockets(pockets: object, pocketed_balls: tuple[int, ...]) -> tuple[str, ...]:
    """Return `pockets` as a tuple that is empty or has one name for each of `pocketed_balls`."""
    if isinstance(pockets, str) or not isinstance(pockets, Iterable):
        raise validation.make_type_error(
            "pockets", 'a list of names, such as ["top left"]', pockets
        )
    names = tuple([validation.validate_choice("a pocket", name, POCKETS) for name in pockets])
    if names and len(names) != len(pocketed_balls):
        raise InvalidInputError(
            f"pockets needs one name for each ball of pocketed, {list(pocketed_balls)}, "
            f"but has {len(names)}"
        )
    return names


def validate_batch(position: Position, shots: Shots) -> None:
    """Raise InvalidInputError unless `shots` were simulated from `position`.

    With ball in hand, their cue ball may start at any legal point.
    """
    if shots.physics != position.physics:
        raise InvalidInputError(
            f"these shots were played with {shots.physics!r}, but the game has "
            f"{position.physics!r}: pass game.physics to simulate_many"
        )
    if shots.before is position.table:
        return
    if not isinstance(shots.before, Table):
        raise InvalidInputError("these shots were played on many tables: simulate from game.table")
    expected_table = position.table
    if position.ball_in_hand and shots.before.without(CUE) == position.table.without(CUE):
        expected_table = position.place_cue_ball(shots.before[CUE]).table
    if shots.before != expected_table:
        raise InvalidInputError(
            "these shots were played on another table: simulate from game.table"
        )
