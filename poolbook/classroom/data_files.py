"""Finding the files next to a lesson that its code names, which a handout does not copy.

Such a file may be the teacher's private data, so the result is only reported.
"""

import contextlib
import re
from pathlib import Path

# Captures a string literal on one line, or the argument of a magic that reads a file.
PATH_PATTERN = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|%(?:run|load)(?: +-\w+)* +(\S+)""")
# A replacement field of an f-string, or a run of wildcards.
WILDCARD_PATTERN = re.compile(r"(\{[^{}]*\}|\*)+")
# What a path with wildcards must have, so that it matches no unrelated file: a suffix or a parent.
SPECIFIC_GLOB_PATTERN = re.compile(r"\.\w+$|\w/")


def find_named_files(code: str, directory: Path) -> list[str]:
    """Return the sorted POSIX paths, relative to `directory`, that `code` names and that exist."""
    names: set[str] = set()
    for literal in set(map("".join, PATH_PATTERN.findall(code))):
        pattern = WILDCARD_PATTERN.sub("*", literal)
        has_wildcard = any(character in pattern for character in "*?[")
        if re.search(SPECIFIC_GLOB_PATTERN if has_wildcard else r"\w", pattern):
            # Most literals are not paths, and `glob` rejects an absolute or an invalid one.
            with contextlib.suppress(OSError, ValueError, NotImplementedError):
                paths = directory.glob(pattern)
                names.update(path.relative_to(directory).as_posix() for path in paths)
    return sorted(name for name in names if not name.endswith(".ipynb"))
