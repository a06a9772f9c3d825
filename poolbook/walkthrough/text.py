"""The limits on the text of a walkthrough, which must fit a projector's screen."""

import unicodedata
from typing import NamedTuple

from .. import validation
from ..errors import InvalidInputError


class TextLimits(NamedTuple):
    """The size limits of one text field."""

    max_length: int
    max_line_count: int
    is_required: bool


TITLE_LIMITS = TextLimits(max_length=80, max_line_count=1, is_required=True)
QUESTION_LIMITS = TextLimits(max_length=200, max_line_count=3, is_required=True)
ANSWER_LIMITS = TextLimits(max_length=300, max_line_count=4, is_required=False)

# The Unicode categories that have no glyph: control characters and unpaired surrogates.
UNPRINTABLE_CATEGORIES = {"Cc", "Cs"}


def validate_text(name: str, value: object, limits: TextLimits) -> str:
    """Return `value` within `limits`, without blank lines or whitespace around a line."""
    if not isinstance(value, str):
        raise validation.make_type_error(name, "a string", value)
    lines = [line.strip() for line in value.replace("\t", " ").splitlines() if line.strip()]
    for character in "".join(lines):
        if unicodedata.category(character) in UNPRINTABLE_CATEGORIES:
            raise InvalidInputError(f"{name} must be printable text, but contains {character!r}")
    text = "\n".join(lines)
    if limits.is_required and not text:
        raise InvalidInputError(f"{name} must not be empty")
    if len(text) > limits.max_length:
        raise InvalidInputError(
            f"{name} must have at most {limits.max_length} characters to fit a projector, "
            f"not {len(text)}"
        )
    if len(lines) > limits.max_line_count:
        expected = f"at most {limits.max_line_count} lines"
        if limits.max_line_count == 1:
            expected = "one line"
        raise InvalidInputError(f"{name} must have {expected} to fit a projector, not {len(lines)}")
    return text
