"""The records of a league file and their JSON encoding."""

import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InvalidInputError
from ..game import Move
from ..storage.envelope import Document, normalize_number, wrap_decode_errors
from ..storage.serializers import decode_physics, decode_rules, encode_physics, encode_rules
from .conditions import Conditions, RackKey
from .tournament_result import RackResult, Tally

# The "format" key of a file joins the name and the version, as in "poolbook league 1".
FORMAT_NAME = "poolbook league"
FORMAT_VERSION = 1


class RackId(NamedTuple):
    """The identity of one rack in a league.

    Attributes
    ----------
    first, second : str
        The names of players 0 and 1, in entry order.
    rack_index : int
        The index of the rack among those of this pairing, from 0.
    """

    first: str
    second: str
    rack_index: int

    @property
    def names(self) -> tuple[str, str]:
        """The names of players 0 and 1."""
        return self.first, self.second

    @property
    def key(self) -> RackKey:
        """The key that seeds the rack. It hashes the names, so other entries do not affect it."""
        first_hash, second_hash = (zlib.crc32(name.encode(errors="replace")) for name in self.names)
        return first_hash, second_hash, first_hash + second_hash + self.rack_index


class RackRecord(NamedTuple):
    """The moves of one rack and its result, which is None if a forfeit ended the rack."""

    moves: tuple[Move, ...]
    result: RackResult | None


def _encode_move(move: Move) -> list[Any]:
    return [move.angle, move.power, move.place, move.spin, move.call]


def _decode_move(fields: list[Any]) -> Move:
    angle, power, place, spin, call = fields
    return Move(angle=angle, power=power, place=place, spin=spin, call=call)


def _encode_tally(tally: Tally) -> list[int]:
    return [tally.wins, tally.shots, tally.pots, tally.fouls, tally.first_visits, tally.clearances]


def _decode_tally(fields: list[int]) -> Tally:
    wins, shots, pots, fouls, first_visits, clearances = fields
    return Tally(
        wins=wins,
        shots=shots,
        pots=pots,
        fouls=fouls,
        first_visits=first_visits,
        clearances=clearances,
    )


def _encode_rack(rack_id: RackId, record: RackRecord) -> list[Any]:
    tallies = None if record.result is None else [_encode_tally(tally) for tally in record.result]
    moves = [_encode_move(move) for move in record.moves]
    return [rack_id.first, rack_id.second, rack_id.rack_index, tallies, moves]


def _decode_rack(fields: list[Any]) -> tuple[RackId, RackRecord]:
    first, second, rack_index, tallies, moves = fields
    result = None if tallies is None else RackResult(*map(_decode_tally, tallies))
    return RackId(first, second, rack_index), RackRecord(tuple(map(_decode_move, moves)), result)


def _decode_conditions(document: Document) -> Conditions:
    aim_error, power_error, spin_error = document["errors"]
    return Conditions.from_arguments(
        seed=document["seed"],
        aim_error=aim_error,
        power_error=power_error,
        spin_error=spin_error,
        rules=decode_rules(document["rules"]),
        physics=decode_physics(document["physics"]),
    )


def encode_league(
    entries: Sequence[str],
    conditions: Conditions,
    racks: Mapping[RackId, RackRecord],
    forfeits: Mapping[str, str],
) -> Document:
    """Return the JSON document of a league."""
    return {
        "format": f"{FORMAT_NAME} {FORMAT_VERSION}",
        "entries": list(entries),
        "forfeits": dict(forfeits),
        "seed": conditions.seed,
        "errors": [normalize_number(error) for error in conditions.errors],
        "rules": encode_rules(conditions.rules),
        "physics": encode_physics(conditions.physics),
        "racks": [_encode_rack(rack_id, racks[rack_id]) for rack_id in sorted(racks)],
    }


def _validate_version(document: object, path: Path) -> None:
    header = document.get("format") if isinstance(document, dict) else None
    header_match = re.fullmatch(rf"{FORMAT_NAME} ([1-9][0-9]{{0,8}})", str(header))
    if not header_match:
        raise InvalidInputError(
            f'{path} is not a league file: it has no "format": "{FORMAT_NAME} {FORMAT_VERSION}"'
        )
    version = int(header_match[1])
    if version > FORMAT_VERSION:
        raise InvalidInputError(
            f"{path} has league format version {version}, newer than this poolbook's "
            f"{FORMAT_VERSION}: upgrade poolbook to open it"
        )


def decode_league(
    document: Document, path: Path
) -> tuple[tuple[str, ...], Conditions, dict[RackId, RackRecord], dict[str, str]]:
    """Return the arguments of `encode_league` from a document that was read from `path`."""
    _validate_version(document, path)
    with wrap_decode_errors(str(path)):
        conditions = _decode_conditions(document)
        racks = dict(map(_decode_rack, document["racks"]))
        return tuple(document["entries"]), conditions, racks, dict(document["forfeits"])
