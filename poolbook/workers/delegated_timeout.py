"""Sections of a worker's call in which the worker enforces a timeout of its own.

`Worker.call` does not count such a section against the call's timeout. It kills the worker only if
the section outlasts its own timeout, which means that the worker could not interrupt it.

A check has thousands of short sections. The worker therefore sends no message: it overwrites a
small file, which the parent process reads each time that it polls.
"""

import contextlib
import itertools
import struct
from collections.abc import Iterator
from io import FileIO
from pathlib import Path
from typing import NamedTuple

FILE_NAME = "section"
RECORD_FORMAT = struct.Struct("qd")


class Section(NamedTuple):
    """A section's serial number, and its timeout in seconds."""

    serial_number: int
    timeout: float


NO_SECTION = Section(serial_number=0, timeout=0)

# The state of a worker. Any other process has no file.
_section_file: FileIO | None = None
_current_section = NO_SECTION
_serial_numbers = itertools.count(1)


def create_section_file(directory: Path) -> None:
    """Create the file of the worker that will own `directory`. The parent process calls this."""
    (directory / FILE_NAME).write_bytes(RECORD_FORMAT.pack(*NO_SECTION))


def read_section(directory: Path) -> Section:
    """Return the current section of the worker that owns `directory`, or `NO_SECTION`."""
    try:
        return Section(*RECORD_FORMAT.unpack((directory / FILE_NAME).read_bytes()))
    except OSError, struct.error:  # user code has deleted or overwritten the file
        return NO_SECTION


def open_section_file(directory: Path) -> None:
    """Make `delegate_timeout` report to the parent process. A worker calls this as it starts."""
    global _section_file
    _section_file = FileIO(directory / FILE_NAME, "r+")


def _write_section(section: Section) -> None:
    global _current_section
    _current_section = section
    if _section_file:
        _section_file.seek(0)
        _section_file.write(RECORD_FORMAT.pack(*section))


@contextlib.contextmanager
def delegate_timeout(timeout: float) -> Iterator[None]:
    """Declare that this process ends the `with` block itself after `timeout` seconds.

    Outside a worker, this has no effect.
    """
    if _current_section != NO_SECTION:  # a nested block is part of the enclosing section
        yield
        return
    try:
        _write_section(Section(next(_serial_numbers), timeout))
        yield
    finally:
        _write_section(NO_SECTION)
