"""The parts common to every version of the match format: JSON, the size limit and the checksum."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from .. import validation
from ..errors import InvalidInputError

# The "format" and "version" values of a saved match.
FORMAT = "poolbook match"
VERSION = 2
# The maximum size of a saved match, in bytes.
MAX_BYTES = 10_000_000
# A saved match has FORMAT within this many bytes of its start.
HEADER_LENGTH = 100
# Below this magnitude, a float with no fractional part is written as an integer.
INTEGER_NOTATION_LIMIT = 1e15

# A JSON object.
type Document = dict[str, Any]

_CANONICAL_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


class UnsupportedFormatError(InvalidInputError):
    """A JSON document is intact, but is not a match, or has a newer format version."""


def validate_size(size: int) -> None:
    """Raise InvalidInputError if `size`, in bytes, exceeds `MAX_BYTES`."""
    if size > MAX_BYTES:
        # `size` is a lower bound, because reading stops at the first byte over the limit.
        raise InvalidInputError(
            f"it has at least {size:,} bytes, which is over the limit of "
            f"{MAX_BYTES // 10**6} MB for a saved match"
        )


def normalize_number(number: float | str) -> float:
    """Return `number` in canonical form, so that 356.0 becomes 356.

    The checksum then does not depend on the notation that an editor or JavaScript used.
    """
    value = float(number)
    return int(value) if value.is_integer() and abs(value) < INTEGER_NOTATION_LIMIT else value


def encode_canonical_json(value: object) -> str:
    """Return `value` as ASCII JSON with sorted keys and no whitespace."""
    return _CANONICAL_ENCODER.encode(value)


def compute_checksum(document: Document, canonical_shots: Iterable[str]) -> str:
    """Return the SHA-256 hex digest of a match, given each shot as canonical JSON."""
    header = {key: value for key, value in document.items() if key not in ("checksum", "shots")}
    lines = [encode_canonical_json(header), *canonical_shots]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


@contextmanager
def wrap_decode_errors(location: str) -> Iterator[None]:
    """Convert any error that malformed JSON data causes to an InvalidInputError with `location`."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InvalidInputError(f"{location} is damaged or edited: {cause}") from None


def parse_document(data: bytes) -> Document:
    """Parse a saved match, and validate its size, format, version and checksum."""
    validate_size(len(data))
    document = _parse_json(data)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UnsupportedFormatError(f'it is not a saved poolbook match (no "format": "{FORMAT}")')
    _validate_version(document)
    _validate_checksum(document)
    return document


def has_match_header(data: bytes) -> bool:
    """Return whether `data` starts as a saved match does, whether or not the rest is valid."""
    return FORMAT.encode() in data[:HEADER_LENGTH]


def _parse_json(data: bytes) -> object:
    if not data.strip():
        raise InvalidInputError("it is empty")
    try:
        return json.loads(data, parse_float=normalize_number, parse_int=normalize_number)
    except (ValueError, RecursionError) as error:  # includes JSONDecodeError and UnicodeDecodeError
        if not has_match_header(data):
            raise InvalidInputError("it is not a saved poolbook match (not valid JSON)") from None
        raise InvalidInputError(f"it is cut short or damaged (not valid JSON: {error})") from None


def _validate_version(document: Document) -> None:
    with wrap_decode_errors("its top-level object"):
        version = validation.validate_int("version", document["version"], 1)
    if version > VERSION:
        raise UnsupportedFormatError(
            f"it has format version {version}, newer than this poolbook's {VERSION}: "
            "upgrade poolbook to open it"
        )


def _validate_checksum(document: Document) -> None:
    with wrap_decode_errors("its top-level object"):
        expected = document["checksum"]
        actual = compute_checksum(document, map(encode_canonical_json, document["shots"]))
    if actual != expected:
        raise InvalidInputError("it was edited after it was saved: its checksum does not match")
