"""Translating IPython's magics and shell commands to Python, in linear time."""

import re
import tokenize
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager

# The exceptions that IPython's transformer and Python's parser raise for invalid source.
PARSE_ERRORS = SyntaxError, ValueError, LookupError, RuntimeError, MemoryError
# The first line of a cell that starts with any cell magic.
CELL_MAGIC_PATTERN = re.compile(r"\A\s*%%.*")
# A line magic that runs the rest of its line as Python, with its options. Captures the indentation.
WRAPPER_LINE_MAGIC_PATTERN = re.compile(
    r"^([ \t]*)%(?:time|timeit|prun)(?: +-[\w-]+(?: \d+)?)* +", re.MULTILINE
)


class _LineTransformer(TransformerManager):
    """Transforms each logical line separately.

    The base class tokenizes the whole cell again after each magic, which takes quadratic time.
    """

    def do_token_transforms(self, lines: list[str]) -> list[str]:
        transformed_lines = []
        for logical_line in _split_logical_lines(lines):
            try:
                transformed_lines += super().do_token_transforms(logical_line)  # type: ignore[no-untyped-call]
            except PARSE_ERRORS:
                transformed_lines += logical_line  # Python's parser reports it, with its number.
        return transformed_lines


def translate_cell(cell_source: str) -> str:
    """Return `cell_source` with IPython syntax replaced by Python, and with LF line endings."""
    transformer = _LineTransformer()  # type: ignore[no-untyped-call]
    return transformer.transform_cell(re.sub(r"\r\n?", "\n", cell_source))


def unwrap_line_magics(cell_source: str) -> str:
    """Return `cell_source` with each line such as ``%time statement`` replaced by its statement."""
    return WRAPPER_LINE_MAGIC_PATTERN.sub(r"\1", cell_source)


def unwrap_magics(cell_source: str) -> str:
    """Apply `unwrap_line_magics`, and also remove a cell magic such as ``%%writefile``."""
    return unwrap_line_magics(CELL_MAGIC_PATTERN.sub("", cell_source))


def _split_logical_lines(lines: list[str]) -> Iterator[list[str]]:
    """Group the physical `lines` that a bracket, a string or a backslash joins."""
    start = 0
    while start < len(lines):
        line_count = _count_joined_lines(lines, start)
        yield lines[start : start + line_count]
        start += line_count


def _count_joined_lines(lines: list[str], start: int) -> int:
    """Return the length of the logical line at index `start`, or 1 if it cannot be tokenized."""
    if lines[start].lstrip()[:1] in ("", "#"):
        return 1
    remaining_lines = (lines[index] for index in range(start, len(lines)))
    tokens = tokenize.generate_tokens(remaining_lines.__next__)
    try:
        return next((token.start[0] for token in tokens if token.type == tokenize.NEWLINE), 1)
    except (tokenize.TokenError, *PARSE_ERRORS):
        return 1
