"""Decoding of format version 1, which has no verdicts, no names, and only arcade physics."""

from .. import validation
from ..game import DEFAULT_NAMES, Names, Position, Record, Turn
from ..physics import Model
from ..rules import judge_shot
from .envelope import Document, wrap_decode_errors
from .serializers import (
    decode_physics,
    decode_position,
    decode_rules,
    decode_shot,
    decode_table,
    encode_position,
)


def decode_version_1(document: Document) -> Record:
    """Return the match in a version 1 `document`. Each shot is judged as it is decoded."""
    with wrap_decode_errors("its top-level object"):
        rules = decode_rules(document["rules"])
        physics = decode_physics(document["physics"] | {"name": "arcade"})
        start = _decode_start(document["start"], physics)
        # Version 1 saved `game.opponent` without validation, so the value can have any type.
        opponent = document["opponent"] if isinstance(document["opponent"], str) else None
    names = _derive_names(opponent)

    turns: list[Turn] = []
    position = start or Position(physics=physics)
    for shot_number, entry in enumerate(document["shots"], 1):
        with wrap_decode_errors(f"shot {shot_number}"):
            position = _advance_to_rack(position, entry["rack"])
            before, move, outcome, after = decode_shot(entry, position)
            shot_rules = decode_rules(entry["rules"]) if "rules" in entry else rules
            verdict = judge_shot(shot_rules, before.situation, outcome.to_evidence(None))
            turns.append(Turn(before, move, shot_rules, names, outcome, after, verdict))
            position = turns[-1].next_position

    with wrap_decode_errors("its last position"):
        position = _advance_to_rack(position, document["rack"])
        if document["cue_ball"] is not None:
            cue_ball_point = validation.validate_point("cue_ball", document["cue_ball"])
            position = position.place_cue_ball(cue_ball_point)
        # The round trip applies the validation of `decode_position`.
        position = decode_position(encode_position(position))
    return Record(start, tuple(turns), position, rules, names, opponent, seed=None)


def _decode_start(entry: Document | None, physics: Model) -> Position | None:
    if entry is None:
        return None
    table = decode_table(entry["table"])
    ball_in_hand = validation.validate_bool("ball_in_hand", entry["ball_in_hand"])
    return Position.from_table(table, entry["group"], physics, ball_in_hand)


def _derive_names(opponent: str | None) -> Names:
    """Return the player names that version 1 displayed for every shot against `opponent`."""
    if opponent is None or opponent == "human":
        return DEFAULT_NAMES
    return "You", opponent.title()


def _advance_to_rack(position: Position, rack_number: object) -> Position:
    """Return `position`, or the break of a later rack if the 1-based `rack_number` names one."""
    rack_index = validation.validate_int("rack", rack_number, position.rack + 1) - 1
    return position.start_rack(rack_index) if rack_index > position.rack else position
