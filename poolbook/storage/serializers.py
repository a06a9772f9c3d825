"""Encoders and decoders between the parts of a match and JSON values.

Every encoder and decoder lists its keys explicitly, so that renaming a field cannot change the file
format. A decoder can raise any exception that `wrap_decode_errors` converts.
"""

import math
from collections.abc import Mapping

from .. import validation
from ..errors import InvalidInputError
from ..game import Move, Position, Record
from ..game.outcome_validation import validate_outcome
from ..physics import MODELS, NO_SPIN, Cloth, Model, Physics
from ..rules import Foul, Outcome, Rules, Verdict, get_other_group
from ..table import CUE, EIGHT, GROUPS, Point, Table, validate_ball
from ..user_function import get_function_name
from .envelope import Document, normalize_number


def encode_point(point: Point) -> list[float]:
    """Return `point` as [x, y]."""
    return [normalize_number(point[0]), normalize_number(point[1])]


def encode_table(balls: Mapping[int, Point]) -> Document:
    """Return the center of each ball, keyed by its number as a string."""
    return {str(ball): encode_point(center) for ball, center in balls.items()}


class UnsavableFunctionError(InvalidInputError):
    """A game or a league holds a user's function, which no file format can store."""


def _make_unsavable_error(function_name: str) -> UnsavableFunctionError:
    return UnsavableFunctionError(
        f"play that uses the function {function_name} cannot be saved, "
        "because a file cannot hold a function"
    )


def validate_savable(record: Record) -> None:
    """Raise `UnsavableFunctionError` if any part of `record` depends on a user's function."""
    if function_name := record.find_function_name():
        raise _make_unsavable_error(function_name)


def encode_physics(physics: Model) -> Document:
    """Return the name and the constants of `physics`."""
    if physics.user_functions:
        raise _make_unsavable_error(get_function_name(physics.user_functions[0]))
    match physics:
        case Physics():
            constants = {
                "friction": physics.friction,
                "collision_loss": physics.collision_loss,
                "stop_speed": physics.stop_speed,
            }
        case Cloth():
            constants = {
                "sliding": physics.sliding,
                "rolling": physics.rolling,
                "spin_decay": physics.spin_decay,
                "ball_restitution": physics.ball_restitution,
                "throw": physics.throw,
                "cushion_restitution": physics.cushion_restitution,
                "cushion_friction": physics.cushion_friction,
            }
        case _:
            raise InvalidInputError(
                f"the file format has no entry for the physics model {physics!r}"
            )
    normalized_constants = {key: normalize_number(value) for key, value in constants.items()}
    return {"name": physics.name} | normalized_constants


def encode_rules(rules: Rules) -> Document:
    """Return every flag of `rules`."""
    return {
        "groups_on_any_pot": rules.groups_on_any_pot,
        "wrong_color_is_foul": rules.wrong_color_is_foul,
        "scratch_on_eight_loses": rules.scratch_on_eight_loses,
        "cushion_after_contact": rules.cushion_after_contact,
        "legal_break": rules.legal_break,
        "respot_eight_on_break": rules.respot_eight_on_break,
        "kitchen_after_break_foul": rules.kitchen_after_break_foul,
        "numbered": rules.numbered,
        "call_shots": rules.call_shots,
        "open_break": rules.open_break,
    }


def _encode_all_position_fields(position: Position) -> Document:
    return {
        "table": encode_table(position.table),
        "player": position.player,
        "groups": list(position.groups),
        "is_break": position.is_break,
        "ball_in_hand": position.ball_in_hand,
        "kitchen": position.kitchen,
        "winner": position.winner,
        "score": list(position.score),
        "rack": position.rack,
        "physics": encode_physics(position.physics),
    }


_DEFAULT_POSITION = Position()
_DEFAULT_POSITION_ENTRY = _encode_all_position_fields(_DEFAULT_POSITION)


def encode_position(position: Position) -> Document:
    """Return the fields of `position` that differ from those of `Position()`."""
    entry = _encode_all_position_fields(position)
    return {key: value for key, value in entry.items() if value != _DEFAULT_POSITION_ENTRY[key]}


def encode_move(move: Move) -> Document:
    """Return the angle and power of `move`, and its other fields if they are set."""
    entry: Document = {"angle": normalize_number(move.angle), "power": normalize_number(move.power)}
    if move.place is not None:
        entry["place"] = encode_point(move.place)
    if any(move.spin):
        entry["spin"] = encode_point(move.spin)
    if move.call is not None:
        entry["call"] = list(move.call)
    return entry


def encode_outcome(outcome: Outcome) -> Document:
    """Return the non-empty fields of `outcome`."""
    entry = {
        "first_contact": outcome.first_contact,
        "pocketed": list(outcome.pocketed),
        "cushioned": list(outcome.cushioned),
        "pockets": list(outcome.pockets),
        "tied": list(outcome.tied),
    }
    return {key: value for key, value in entry.items() if value}


def encode_verdict(verdict: Verdict) -> Document:
    """Return every field of `verdict`."""
    return {
        "foul": None if verdict.foul is None else verdict.foul.value,
        "group": verdict.group,
        "winner": verdict.winner,
        "next_player": verdict.next_player,
        "ball_in_hand": verdict.ball_in_hand,
        "kitchen": verdict.kitchen,
        "respot": verdict.respot,
        "rerack": verdict.rerack,
        "potted": verdict.potted,
        "reason": verdict.reason,
    }


def _merge_defaults(entry: Document, defaults: Document) -> Document:
    """Return `entry` with its missing keys taken from `defaults`, which has every valid key."""
    if unknown_keys := entry.keys() - defaults.keys():
        raise InvalidInputError(
            f"the key {min(unknown_keys)!r} is unknown; the valid keys are {', '.join(defaults)}"
        )
    return defaults | entry


def decode_table(entry: Document) -> Table:
    """Return the table that `encode_table` encoded."""
    return Table({int(ball): center for ball, center in entry.items()})


def decode_physics(entry: Document) -> Model:
    """Return the physics model that `encode_physics` encoded. A missing constant is the default."""
    default_model = MODELS[validation.validate_choice("physics", entry["name"], MODELS)]
    constants = _merge_defaults(entry, encode_physics(default_model))
    if isinstance(default_model, Physics):
        return Physics(
            friction=constants["friction"],
            collision_loss=constants["collision_loss"],
            stop_speed=constants["stop_speed"],
        )
    return Cloth(
        sliding=constants["sliding"],
        rolling=constants["rolling"],
        spin_decay=constants["spin_decay"],
        ball_restitution=constants["ball_restitution"],
        throw=constants["throw"],
        cushion_restitution=constants["cushion_restitution"],
        cushion_friction=constants["cushion_friction"],
    )


def decode_rules(entry: Document) -> Rules:
    """Return the rules that `encode_rules` encoded. A missing flag has its default."""
    flags = _merge_defaults(entry, encode_rules(Rules()))
    return Rules(
        groups_on_any_pot=flags["groups_on_any_pot"],
        wrong_color_is_foul=flags["wrong_color_is_foul"],
        scratch_on_eight_loses=flags["scratch_on_eight_loses"],
        cushion_after_contact=flags["cushion_after_contact"],
        legal_break=flags["legal_break"],
        respot_eight_on_break=flags["respot_eight_on_break"],
        kitchen_after_break_foul=flags["kitchen_after_break_foul"],
        numbered=flags["numbered"],
        call_shots=flags["call_shots"],
        open_break=flags["open_break"],
    )


def _decode_optional_player(value: object) -> int | None:
    return None if value is None else validation.validate_int("a player", value, 0, 1)


def _decode_optional_group(value: object) -> str | None:
    return None if value is None else validation.validate_choice("a group", value, GROUPS)


def _decode_flag(entry: Document, key: str, default: bool = False) -> bool:
    return validation.validate_bool(key, entry.get(key, default))


def _decode_score(entry: list[object]) -> tuple[int, int]:
    wins_0, wins_1 = (validation.validate_int("score", wins, 0) for wins in entry)
    return wins_0, wins_1


def decode_position(entry: Document) -> Position:
    """Return the position that `encode_position` encoded, and validate that it is reachable."""
    default = _DEFAULT_POSITION
    first_group = _decode_optional_group(entry.get("groups", default.groups)[0])
    position = Position(
        table=decode_table(entry["table"]) if "table" in entry else default.table,
        player=validation.validate_int("player", entry.get("player", default.player), 0, 1),
        groups=(first_group, get_other_group(first_group)),
        is_break=_decode_flag(entry, "is_break", default.is_break),
        ball_in_hand=_decode_flag(entry, "ball_in_hand", default.ball_in_hand),
        kitchen=_decode_flag(entry, "kitchen", default.kitchen),
        winner=_decode_optional_player(entry.get("winner", default.winner)),
        score=_decode_score(entry.get("score", default.score)),
        rack=validation.validate_int("rack", entry.get("rack", default.rack), 0),
        physics=decode_physics(entry["physics"]) if "physics" in entry else default.physics,
    )
    _validate_reachable(position)
    return position


def _validate_reachable(position: Position) -> None:
    if position.kitchen and not position.ball_in_hand:
        raise InvalidInputError('a position has "kitchen" without "ball_in_hand"')
    if position.winner is not None:
        if position.ball_in_hand:
            raise InvalidInputError('a position has both "winner" and "ball_in_hand"')
    elif EIGHT not in position.table:
        raise InvalidInputError('a position has neither ball 8 nor "winner"')
    elif CUE not in position.table and not position.ball_in_hand:
        raise InvalidInputError('a position has neither ball 0 nor "ball_in_hand"')


def decode_verdict(entry: Document) -> Verdict:
    """Return the verdict that `encode_verdict` encoded."""
    return Verdict(
        foul=None if entry["foul"] is None else Foul(entry["foul"]),
        group=_decode_optional_group(entry["group"]),
        winner=_decode_optional_player(entry["winner"]),
        next_player=_decode_optional_player(entry["next_player"]),
        ball_in_hand=_decode_flag(entry, "ball_in_hand"),
        kitchen=_decode_flag(entry, "kitchen"),
        respot=_decode_flag(entry, "respot"),
        rerack=_decode_flag(entry, "rerack"),
        potted=validation.validate_int("potted", entry["potted"], 0),
        reason=validation.validate_instance("reason", entry["reason"], str, '"Nothing potted."'),
    )


def _decode_move(entry: Document) -> Move:
    return Move(
        angle=entry["angle"],
        power=entry["power"],
        place=entry.get("place"),
        spin=entry.get("spin", NO_SPIN),
        call=entry.get("call"),
    )


def _decode_outcome(entry: Document, before: Position) -> Outcome:
    outcome = validate_outcome(
        before.table,
        first_contact=entry.get("first_contact"),
        pocketed=entry.get("pocketed", ()),
        cushioned=entry.get("cushioned", ()),
        pockets=entry.get("pockets", ()),
    )
    return outcome._replace(tied=tuple(map(validate_ball, entry.get("tied", ()))))


def _decode_final_table(entry: Document, before: Position, outcome: Outcome) -> Table:
    centers = before.table.array.copy()
    for ball, center in entry["moved"].items():
        centers[validate_ball(int(ball))] = validation.validate_point("a ball", center)
    for ball in outcome.pocketed:
        centers[ball] = math.nan
    return Table.from_array_unchecked(centers)


def decode_shot(entry: Document, position: Position) -> tuple[Position, Move, Outcome, Table]:
    """Return the start position, move, outcome and final table of a shot from `position`.

    The shot is not simulated again, because another machine might round it differently.
    """
    if entry["player"] != position.player:
        raise InvalidInputError(
            f'"player" is {entry["player"]!r}, but it was the turn of player {position.player}'
        )
    move = _decode_move(entry)
    before = position.prepare_shot(move.place)
    outcome = _decode_outcome(entry, before)
    return before, move, outcome, _decode_final_table(entry, before, outcome)
