"""Encoding and decoding of a whole match. docs/save-format.md specifies the format."""

import json
from typing import NamedTuple
from weakref import WeakKeyDictionary

from .. import validation
from ..game import DEFAULT_NAMES, Game, Names, Position, Record, Turn
from ..game.history import validate_names, validate_opponent_name
from ..rules import Rules, Verdict
from .envelope import (
    FORMAT,
    VERSION,
    Document,
    compute_checksum,
    encode_canonical_json,
    parse_document,
    validate_size,
    wrap_decode_errors,
)
from .migration import decode_version_1
from .serializers import (
    decode_position,
    decode_rules,
    decode_shot,
    decode_verdict,
    encode_move,
    encode_outcome,
    encode_position,
    encode_rules,
    encode_table,
    encode_verdict,
    validate_savable,
)


def _get_shot_defaults(
    previous_turn: Turn | None, start: Position | None
) -> tuple[Position, Rules, Names]:
    """Return the position, rules and names that apply to a shot whose entry omits them."""
    if previous_turn is None:
        return start or Position(), Rules(), DEFAULT_NAMES
    return previous_turn.next_position, previous_turn.rules, previous_turn.names


def _encode_turn(turn: Turn, previous_turn: Turn | None, start: Position | None) -> Document:
    """Return the entry for `turn` in "shots", without its "verdict" key."""
    position, rules, names = _get_shot_defaults(previous_turn, start)
    if position.ball_in_hand and turn.move.place and position.can_place(turn.move.place):
        position = position.place_cue_ball(turn.move.place)
    moved_balls = {
        ball: center for ball, center in turn.after.items() if center != turn.before.table[ball]
    }
    entry: Document = {"player": turn.player, "moved": encode_table(moved_balls)}
    entry |= encode_move(turn.move) | encode_outcome(turn.outcome)
    if position != turn.before:
        entry["position"] = encode_position(turn.before)
    if rules != turn.rules:
        entry["rules"] = encode_rules(turn.rules)
    if names != turn.names:
        entry["names"] = list(turn.names)
    return entry


class _VerdictUsage(NamedTuple):
    """The index of a distinct verdict in "verdicts", and of its first shot in "shots"."""

    verdict_index: int
    first_shot_index: int


class _EncodedShotCache:
    """The shots of one game as canonical JSON lines.

    The playable table saves after every shot. With this cache, each shot is encoded only once.
    """

    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.lines: list[str] = []
        self.verdicts: dict[Verdict, _VerdictUsage] = {}

    def update_from_record(self, record: Record) -> None:
        """Discard the cached shots that are not in `record`, and encode its new shots."""
        # A Turn object belongs to one history, so if it is at its index, all earlier turns are too.
        valid_count = min(len(self.turns), len(record.history))
        while valid_count and self.turns[valid_count - 1] is not record.history[valid_count - 1]:
            valid_count -= 1
        self._truncate_shots(valid_count)
        for turn in record.history[valid_count:]:
            self._append_turn(turn, record.start)

    def _truncate_shots(self, shot_count: int) -> None:
        del self.turns[shot_count:]
        del self.lines[shot_count:]
        self.verdicts = {
            verdict: usage
            for verdict, usage in self.verdicts.items()
            if usage.first_shot_index < shot_count
        }

    def _append_turn(self, turn: Turn, start: Position | None) -> None:
        previous_turn = self.turns[-1] if self.turns else None
        entry = _encode_turn(turn, previous_turn, start)
        new_usage = _VerdictUsage(len(self.verdicts), len(self.turns))
        entry["verdict"] = self.verdicts.setdefault(turn.verdict, new_usage).verdict_index
        self.lines.append(encode_canonical_json(entry))
        self.turns.append(turn)


_shot_caches: WeakKeyDictionary[Game, _EncodedShotCache] = WeakKeyDictionary()


def encode_match(game: Game) -> bytes:
    """Return `game` as JSON, with one line for each setting, verdict and shot."""
    record = game.record
    validate_savable(record)
    # The cache is removed while in use, because the event loop and another thread can save one
    # game concurrently. The second caller then builds its own.
    cache = _shot_caches.pop(game, None) or _EncodedShotCache()
    cache.update_from_record(record)
    header: Document = {
        "format": FORMAT,
        "version": VERSION,
        "start": None if record.start is None else encode_position(record.start),
        "position": encode_position(record.position),
        "rules": encode_rules(record.rules),
        "names": list(record.names),
        "opponent": record.opponent,
        # The seed is a string, because JavaScript would round a large integer.
        "seed": None if record.seed is None else str(record.seed),
    }
    verdicts = [encode_verdict(verdict) for verdict in cache.verdicts]
    header["checksum"] = compute_checksum(header | {"verdicts": verdicts}, cache.lines)
    members = [f'"{key}": {json.dumps(value)}' for key, value in header.items()]
    members.append(_format_array_member("verdicts", list(map(encode_canonical_json, verdicts))))
    members.append(_format_array_member("shots", cache.lines))
    _shot_caches[game] = cache
    data = ("{\n  " + ",\n  ".join(members) + "\n}\n").encode()
    validate_size(len(data))
    return data


def _format_array_member(key: str, lines: list[str]) -> str:
    return f'"{key}": [\n    ' + ",\n    ".join(lines) + "\n  ]"


def decode_match(data: bytes) -> Record:
    """Decode a match of any supported version, or raise InvalidInputError with the cause."""
    document = parse_document(data)
    if document["version"] == 1:
        return decode_version_1(document)
    with wrap_decode_errors("its top-level object"):
        start = None if document["start"] is None else decode_position(document["start"])
        # A dict rejects a negative index, which a list would accept.
        verdicts = dict(enumerate(map(decode_verdict, document["verdicts"])))
    turns: list[Turn] = []
    for shot_number, entry in enumerate(document["shots"], 1):
        with wrap_decode_errors(f"shot {shot_number}"):
            previous_turn = turns[-1] if turns else None
            turns.append(_decode_turn(entry, previous_turn, start, verdicts))
    with wrap_decode_errors("its last position"):
        return Record(
            start=start,
            history=tuple(turns),
            position=decode_position(document["position"]),
            rules=decode_rules(document["rules"]),
            names=validate_names(document["names"]),
            opponent=validate_opponent_name(document["opponent"]),
            seed=_decode_seed(document["seed"]),
        )


def _decode_turn(
    entry: Document,
    previous_turn: Turn | None,
    start: Position | None,
    verdicts: dict[int, Verdict],
) -> Turn:
    position, rules, names = _get_shot_defaults(previous_turn, start)
    if "position" in entry:
        position = decode_position(entry["position"])
    if "rules" in entry:
        rules = decode_rules(entry["rules"])
    if "names" in entry:
        names = validate_names(entry["names"])
    before, move, outcome, after = decode_shot(entry, position)
    return Turn(before, move, rules, names, outcome, after, verdicts[entry["verdict"]])


def _decode_seed(value: object) -> int | None:
    return None if value is None else validation.validate_int("seed", int(str(value)), 0)
