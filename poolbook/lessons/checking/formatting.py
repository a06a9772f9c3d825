"""Formatting of arguments and results for the feedback on an answer."""

import unicodedata
from collections.abc import Callable, Mapping, Set
from dataclasses import is_dataclass
from itertools import zip_longest
from typing import Any

from ...game import Game
from ...game.python_code import format_game_code, format_table_code
from ...rules import Verdict
from ...table import Table
from .comparison import SEQUENCE_TYPES, ResultType, get_compared_fields, to_builtin

# The limits above which a value is abbreviated.
MAX_ITEM_COUNT = 16
MAX_INTEGER_BITS = 400
MAX_REPR_LENGTH = 120
ELLIPSIS = "…"  # replaces the omitted part
# The number of characters that an excerpt of a long value has before its first difference.
EXCERPT_CONTEXT_LENGTH = 20

# The phrase for each result type in the feedback "Return ...".
RESULT_TYPE_DESCRIPTIONS = {
    ResultType.BOOLEAN: "True or False",
    ResultType.NUMBER: "one number",
    ResultType.VECTOR: "a pair of numbers",
    ResultType.VECTOR_PAIR: "two vectors",
}


def format_value(value: Any) -> str:
    """Return a short representation of `value`, with arrays as lists and 7 significant digits."""
    value = to_builtin(value)
    match value:
        case float():
            return f"{value + 0:.7g}"  # adding 0 converts -0.0 to 0.0
        case int() if value.bit_length() > MAX_INTEGER_BITS:
            return "a huge number"
        case list() if value:
            return f"[{_format_items(value)}]"
        case tuple() if value:
            return f"({_format_items(list(value))})"
        case set() | frozenset() if value:
            return f"{{{_format_items(list(value))}}}"
        case dict():
            return f"{{{_format_items(list(value.items()), _format_dict_item)}}}"
        case Table():
            return format_table_code(value, format_value)
        case Game() if not value.position.is_break:
            return format_game_code(value, format_value)
        case Verdict(foul=foul, potted=potted, winner=winner):
            return f"<a verdict with foul={foul}, potted={potted}, winner={winner}>"
    text = repr(value)
    return text if len(text) <= MAX_REPR_LENGTH else text[:MAX_REPR_LENGTH] + ELLIPSIS


def _format_dict_item(item: tuple[Any, Any]) -> str:
    key, value = item
    return f"{format_value(key)}: {format_value(value)}"


def _format_items(items: list[Any], format_item: Callable[[Any], str] = format_value) -> str:
    parts = [format_item(item) for item in items[:MAX_ITEM_COUNT]]
    if len(items) > MAX_ITEM_COUNT:
        parts.append(ELLIPSIS)
    return ", ".join(parts)


def format_differing_values(
    actual: Any, expected: Any, is_match: Callable[[Any, Any], bool]
) -> tuple[str, str]:
    """Return a text for each of two values that fail `is_match`. The texts are never equal.

    If `format_value` may hide the difference, each text also has the first part that differs.
    """
    actual_text = format_value(actual)
    expected_text = format_value(expected)
    is_abbreviated = ELLIPSIS in actual_text and ELLIPSIS in expected_text
    if not is_abbreviated and not _are_canonically_equivalent(actual_text, expected_text):
        return actual_text, expected_text
    actual_detail, expected_detail = _describe_difference(actual, expected, is_match)
    if actual_detail == expected_detail:
        expected_detail = "another object, which == does not find equal"
    return f"{actual_text} ({actual_detail})", f"{expected_text} ({expected_detail})"


def _are_canonically_equivalent(left: str, right: str) -> bool:
    """Return whether two texts are equal, apart from the encoding of their accents."""
    return unicodedata.normalize("NFC", left) == unicodedata.normalize("NFC", right)


def _get_parts(value: Any) -> dict[str, Any] | None:
    """Return the items or fields of `value` by their labels, or None if it has no such parts."""
    if isinstance(value, SEQUENCE_TYPES):
        return {f"[{index}]": item for index, item in enumerate(value)}
    if isinstance(value, Mapping):
        return {f"[{key!r}]": item for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return {f".{name}": item for name, item in get_compared_fields(value).items()}
    return None


def _describe_difference(
    left: Any, right: Any, is_match: Callable[[Any, Any], bool], path: str = ""
) -> tuple[str, str]:
    """Return a phrase for each value, about the first part in which it differs from the other.

    `path` locates the values in the whole result, as in "[3].angle".
    """
    left = to_builtin(left)
    right = to_builtin(right)
    location = f"at {path}: " if path else ""
    left_parts = _get_parts(left)
    right_parts = _get_parts(right)
    if left_parts is not None and right_parts is not None:
        if len(left_parts) != len(right_parts):
            return f"{location}length {len(left_parts)}", f"{location}length {len(right_parts)}"
        for label, part in left_parts.items():
            if label in right_parts and not is_match(part, right_parts[label]):
                return _describe_difference(part, right_parts[label], is_match, path + label)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        left, right = left.keys(), right.keys()
    if isinstance(left, Set) and isinstance(right, Set):
        for item in left:
            if item not in right and not any(is_match(item, other) for other in right):
                text = repr(item)[:MAX_REPR_LENGTH]
                return f"{location}with {text}", f"{location}without {text}"
        if len(left) != len(right):
            return f"{location}length {len(left)}", f"{location}length {len(right)}"
    left_text, right_text = _format_exactly(left, right)
    return location + left_text, location + right_text


def _format_exactly(left: Any, right: Any) -> tuple[str, str]:
    """Return the part of each `repr` around their first difference, or else each value's type."""
    # `repr` rejects an int of over 4,300 digits.
    left_text, right_text = (
        hex(value) if type(value) is int and value.bit_length() > MAX_INTEGER_BITS else repr(value)
        for value in (left, right)
    )
    if _are_canonically_equivalent(left_text, right_text):
        left_text, right_text = (
            text.encode("ascii", "backslashreplace").decode() for text in (left_text, right_text)
        )
    if left_text == right_text:
        return f"of type {type(left).__name__}", f"of type {type(right).__name__}"
    pairs = enumerate(zip_longest(left_text, right_text))
    difference_index = next(index for index, (first, second) in pairs if first != second)
    start = max(difference_index - EXCERPT_CONTEXT_LENGTH, 0)
    prefix = ELLIPSIS if start else ""
    excerpt = slice(start, start + MAX_REPR_LENGTH)
    return prefix + left_text[excerpt], prefix + right_text[excerpt]
