"""The call to a game's house rule, and the validation of its result."""

import copy
import reprlib

from ..errors import InvalidInputError, UserFunctionError
from ..physics import Shot
from ..rules.ruling import Ruling, apply_ruling
from ..user_function import (
    CallGuard,
    FailedCallError,
    UserFunction,
    get_function_name,
    validate_function,
)
from .history import Turn


def validate_house_rule(house_rule: object) -> UserFunction | None:
    """Return `house_rule` if it is None or a function of a game, a shot and a verdict."""
    if house_rule is None:
        return None
    return validate_function("house_rule", house_rule, ("game", "shot", "verdict"))


def apply_house_rule(house_rule: UserFunction, game: object, shot: Shot, turn: Turn) -> Turn:
    """Return `turn` with the ruling of `house_rule`, which gets `game` as its first argument."""

    def make_error(problem: str) -> UserFunctionError:
        return UserFunctionError(
            f"the house rule {get_function_name(house_rule)} {problem}. That was for the shot of "
            f"player {turn.player} at {shot.angle:g}°, power {shot.power:g}",
            id(house_rule),
        )

    guard = CallGuard()
    try:
        with guard.enforce_timeout():
            ruling = guard.call_function(house_rule, game, shot, turn.verdict)
    except FailedCallError as failure:
        raise make_error(str(failure)) from failure.__cause__
    if ruling is None:
        return turn
    if not isinstance(ruling, Ruling):
        raise make_error(f"must return a pb.Ruling or None, not {reprlib.repr(ruling)}")
    try:
        verdict = apply_ruling(ruling, turn.rules, turn.before.situation, turn.evidence)
    except InvalidInputError as error:
        raise make_error(f"made a ruling that cannot stand: {error}") from None
    return copy.replace(turn, verdict=verdict, ruling=ruling)
