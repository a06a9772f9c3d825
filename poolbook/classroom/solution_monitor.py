"""Detecting an answer that is the teacher's solution, or that calls it.

A student's own checks need the solution, so a handout includes it in a script or module, and it is
in the submission's workspace too. `SolutionMonitor` records which functions from the lesson's
unmodified files, or from any edition of its solution scripts, are called.
Code from any other file is examined once, and then runs at full speed.
"""

import dis
import inspect
import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple, Self

# The `sys.monitoring` tool ID. Python assigns no purpose to 3 and 4, and `cancellation` uses 4.
TOOL_ID = 3
# The instructions for operators and constants, which are the same in a cell and in a script.
OPERATION_NAMES = "BINARY_OP", "COMPARE_OP", "LOAD_CONST", "LOAD_SMALL_INT", "UNARY_NEGATIVE"


class CodeSignature(NamedTuple):
    """What identifies a function whether it was compiled in a cell or in a script."""

    qualified_name: str
    local_names: tuple[str, ...]
    referenced_names: tuple[str, ...]
    operations: tuple[tuple[str, object], ...]  # Two lambdas may differ in nothing else.

    @classmethod
    @cache
    def from_code(cls, code: CodeType) -> Self:
        """Return the signature of a code object."""
        operations = tuple(
            (instruction.opname, instruction.argval)
            for instruction in dis.get_instructions(code)
            if instruction.opname in OPERATION_NAMES
            and not isinstance(instruction.argval, CodeType)
        )
        return cls(code.co_qualname, code.co_varnames, code.co_names, operations)


def get_code_signature(function: object) -> CodeSignature | None:
    """Return the signature of a possibly decorated `function`, or None if it has no Python code."""
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    return CodeSignature.from_code(code) if code else None


class SolutionMonitor:
    """Records calls of the functions in a lesson's modules. A process can have only one instance.

    Parameters
    ----------
    module_contents : collection of bytes
        The contents of the lesson's Python files. If it is empty, nothing is monitored.

    Attributes
    ----------
    called_signatures : set of CodeSignature
        The functions from those files that have been called since the set was last cleared.
    """

    def __init__(self, module_contents: Collection[bytes]) -> None:
        self.called_signatures: set[CodeSignature] = set()
        self._module_contents = module_contents
        self._working_directory = Path.cwd()
        self._script_paths: set[Path] = set()
        self._is_lesson_file_cache: dict[str, bool] = {}
        if module_contents:
            event = sys.monitoring.events.PY_START
            sys.monitoring.use_tool_id(TOOL_ID, __name__)
            sys.monitoring.register_callback(TOOL_ID, event, self._record_call)
            sys.monitoring.set_events(TOOL_ID, event)

    def add_solution_scripts(self, file_names: Collection[str]) -> None:
        """Monitor `file_names` whatever they contain, since a student may hold an older edition."""
        self._script_paths |= {self._working_directory / file_name for file_name in file_names}

    def _record_call(self, code: CodeType, _instruction_offset: int) -> object:
        if not self._is_lesson_file(code.co_filename):
            return sys.monitoring.DISABLE
        self.called_signatures.add(CodeSignature.from_code(code))
        return None

    def _is_lesson_file(self, file_name: str) -> bool:
        if file_name not in self._is_lesson_file_cache:
            path = self._working_directory / file_name
            self._is_lesson_file_cache[file_name] = path in self._script_paths or (
                path.is_relative_to(self._working_directory)
                and path.is_file()
                and path.read_bytes() in self._module_contents
            )
        return self._is_lesson_file_cache[file_name]
