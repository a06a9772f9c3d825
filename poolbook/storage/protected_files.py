"""Recognition, by content, of the files that are never replaced without a backup."""

import codecs
import re
from pathlib import Path

from .envelope import FORMAT

# The number of bytes that are searched at a time, and the number that the next search repeats.
CHUNK_SIZE = 2**20
CHUNK_OVERLAP = 1024
# A JSON object starts with a brace, or with a marker if a merge conflict includes its first line.
JSON_OBJECT_PREFIXES = (b"{", b"<<<<<<<")
# A member of a saved match, or of a notebook in format 3 or 4. The text of a JSON string cannot
# match, because its quotation marks are escaped.
PROTECTED_MEMBER_PATTERN = re.compile(
    rf'"(?:format"\s*:\s*"{FORMAT}"|nbformat"\s*:\s*\d|(?:cells|worksheets)"\s*:\s*\[)'.encode()
)
BYTE_ORDER_MARKS = codecs.BOM_UTF8 + codecs.BOM_UTF16


def is_match_or_notebook(path: Path) -> bool:
    """Return whether the regular file at `path` is a saved match or a notebook, whatever its name.

    The file is searched and not parsed. A truncated or reformatted file is therefore recognized,
    and memory use does not depend on the file's size.
    """
    with path.open("rb") as file:
        chunk = _strip_null_bytes(file.read(CHUNK_SIZE))
        if not chunk.lstrip(BYTE_ORDER_MARKS).lstrip().startswith(JSON_OBJECT_PREFIXES):
            return False
        while not PROTECTED_MEMBER_PATTERN.search(chunk):
            next_chunk = file.read(CHUNK_SIZE)
            if not next_chunk:
                return False
            chunk = chunk[-CHUNK_OVERLAP:] + _strip_null_bytes(next_chunk)
    return True


def _strip_null_bytes(data: bytes) -> bytes:
    """Return `data` without null bytes, which reduces ASCII text in UTF-16 or UTF-32 to ASCII."""
    return data.replace(b"\0", b"")
