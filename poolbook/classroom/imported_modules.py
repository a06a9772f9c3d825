"""Finding the modules next to a lesson that its code imports, which a handout must include."""

import re
from pathlib import Path

# Captures the package of `from package import ...`, or all that follows `import`. A regular
# expression also finds imports in a magic's cell, and in a module that does not parse.
IMPORT_PATTERN = re.compile(
    r"(?:^|[;:])[ \t]*(?:lazy +)?(?:from +(\w+)[\w.]* +import\b|import +([^#;\n]*))", re.MULTILINE
)
# Captures the first identifier of each item in ``a.b as c, d``.
TOP_LEVEL_NAME_PATTERN = re.compile(r"(?:^|,)\s*(\w+)")


def collect_imported_modules(code: str, directory: Path) -> dict[str, bytes]:
    """Read the modules and packages in `directory` that `code` imports, transitively.

    Returns
    -------
    dict of str to bytes
        The contents of each file, by POSIX path relative to `directory`.
    """
    modules: dict[str, bytes] = {}
    visited_names: set[str] = set()
    pending_sources = [code]
    while pending_sources:
        for name in sorted(_find_imported_names(pending_sources.pop()) - visited_names):
            visited_names.add(name)
            for path in directory / f"{name}.py", *sorted((directory / name).rglob("*.py")):
                if path.is_file() and ".ipynb_checkpoints" not in path.parts:
                    contents = path.read_bytes()
                    modules[path.relative_to(directory).as_posix()] = contents
                    pending_sources.append(contents.decode("utf-8-sig", errors="replace"))
    return modules


def _find_imported_names(code: str) -> set[str]:
    """Return the names of the top-level modules that `code` imports."""
    return {
        name
        for package, module_list in IMPORT_PATTERN.findall(code)
        for name in TOP_LEVEL_NAME_PATTERN.findall(package or module_list)
    }
