"""Calling a student's function with limits on its run time and its output.

These limits alone decide whether a call is too slow, in a notebook and in marking. Marking
multiplies the timeouts by `set_timeout_factor`, and kills a call only if it cannot be cancelled.
"""

import copy
import dis
import inspect
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from ...cancellation import CancellationScope, ExecutionCancelled
from ...errors import InvalidInputError
from ...workers.delegated_timeout import delegate_timeout
from ...workers.stopwatch import watch_elapsed_time
from .formatting import format_value

type Function = Callable[..., Any]
type Case = tuple[Any, ...]  # the positional arguments of one call

# A call is cancelled when it exceeds any of these limits.
MAX_EXECUTED_LINES = 2_000_000  # lines of the user's code; library code is not counted
MAX_WRITE_COUNT = 100_000  # writes to stdout, or to stderr
CALL_TIMEOUT = 20  # seconds of elapsed time, as `workers.stopwatch` defines it

# The captured output of a call is truncated to these limits.
MAX_OUTPUT_LINES = 8
MAX_OUTPUT_LENGTH = 1000  # characters

NEVER_FINISHED = "was stopped, as it never finished. Can every loop in it end?"

_timeout_factor = 1.0


def set_timeout_factor(factor: float) -> None:
    """Multiply the timeout of every later call of an `Answer` in this process by `factor`."""
    global _timeout_factor
    _timeout_factor = factor


class WrongAnswerError(Exception):
    """A student's function failed a check. The message is the feedback for the student.

    Attributes
    ----------
    output : str
        The truncated stdout of the failing call.
    """

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


class CallFailedError(WrongAnswerError):
    """A call of a student's function raised an exception or exceeded a limit.

    Attributes
    ----------
    failure : str
        The message without the call: a verb phrase, such as "raised KeyError: 3".
    """

    def __init__(self, call: str, failure: str, output: str) -> None:
        super().__init__(f"{call} {failure}", output)
        self.failure = failure


class _BoundedOutput(io.StringIO):
    """A text stream that stores only the first `MAX_OUTPUT_LENGTH` characters."""

    def __init__(self, scope: CancellationScope) -> None:
        super().__init__()
        self._scope = scope
        self._write_count = 0

    def write(self, text: str) -> int:
        """Store as much of `text` as fits, and cancel the call after `MAX_WRITE_COUNT` writes."""
        self._write_count += 1
        if self._write_count > MAX_WRITE_COUNT:
            self._scope.cancel()
            raise ExecutionCancelled
        remaining_length = max(MAX_OUTPUT_LENGTH - self.tell(), 0)
        super().write(text[:remaining_length])
        return len(text)

    def get_excerpt(self) -> str:
        """Return the first `MAX_OUTPUT_LINES` lines, and an ellipsis if the output is truncated."""
        lines = self.getvalue().splitlines()
        excerpt = lines[:MAX_OUTPUT_LINES]
        if len(lines) > MAX_OUTPUT_LINES or self.tell() >= MAX_OUTPUT_LENGTH:
            excerpt.append("…")
        return "\n".join(excerpt)


def _unwrap_callable(value: Any) -> Any:
    """Return the callable inside any decorators, `partial` objects and `np.vectorize` objects."""
    value = inspect.unwrap(value)
    if isinstance(value, partial):
        return _unwrap_callable(value.func)
    if isinstance(value, np.vectorize):
        return _unwrap_callable(value.pyfunc)
    return value


def _find_python_function(value: object) -> FunctionType | None:
    """Return the Python function that a call of `value` runs, or None if there is none."""
    if not callable(value) or isinstance(value, type):
        return None
    target = _unwrap_callable(value)
    if inspect.ismethod(target):
        target = inspect.unwrap(target.__func__)
    elif callable(target) and not inspect.isfunction(target):
        target = inspect.unwrap(type(target).__call__)
    return target if inspect.isfunction(target) else None


def is_student_function(value: object) -> bool:
    """Return whether `check` accepts `value` as an answer.

    That is a Python function, a bound method, or an object whose class defines `__call__` in
    Python. It may be wrapped by `functools.partial`, or by a decorator such as `lru_cache`,
    `np.vectorize` or `numba.njit`. A class and a built-in function are not accepted.
    """
    return _find_python_function(value) is not None


def get_function_name(function: Function, exercise_names: Iterable[str] = ()) -> str:
    """Return the name by which a student knows `function`, which may have no `__name__`.

    That is the one of `exercise_names` that is its own name, or else one that the notebook binds
    to it, as in ``my_player = Player(depth=2)``. The default is its own name or its class's.
    """
    target = function if hasattr(function, "__name__") else _unwrap_callable(function)
    own_name = str(getattr(target, "__name__", type(target).__name__))
    candidate_names = list(exercise_names)
    if own_name in candidate_names:
        return own_name
    notebook_globals = vars(sys.modules["__main__"])
    bound_names = (name for name in candidate_names if notebook_globals.get(name) is function)
    return next(bound_names, own_name)


def _get_instructions(function: Function) -> list[tuple[str, object]]:
    """Return the name and argument of each bytecode instruction of `function`, except NOPs."""
    return [
        (instruction.opname, instruction.argval)
        for instruction in dis.get_instructions(function)
        if instruction.opname != "NOP"
    ]


def _get_error_name(error: BaseException) -> str:
    """Return the type name for feedback. Students see `InvalidInputError` as its built-in base."""
    return "ValueError" if isinstance(error, InvalidInputError) else type(error).__name__


class Answer:
    """A callable wrapper of a student's function.

    A call passes a deep copy of its arguments, and captures the output. It raises
    `WrongAnswerError` if the function has the wrong signature, raises, or exceeds a limit.

    Parameters
    ----------
    function : callable
        A callable that `is_student_function` accepts.
    name : str
        The name of the function in feedback.

    Attributes
    ----------
    last_output : str
        The truncated stdout of the most recent call.
    first_output : str
        The truncated stdout of the first call that printed anything.
    has_timed_out : bool
        Whether the most recent call exceeded its timeout.
    """

    def __init__(self, function: Function, name: str) -> None:
        self._function = function
        self._signature = inspect.signature(function)
        self.__name__ = name
        self.last_output = ""
        self.first_output = ""
        self.has_timed_out = False

    @property
    def is_blank(self) -> bool:
        """Whether the body contains only a docstring, comments, `pass` or `...`."""
        # Code after an early `return` has no bytecode, but its names remain in the code object.
        function = _find_python_function(self._function)
        if function is None:
            return False
        code = function.__code__
        if code.co_names or code.co_nlocals > len(inspect.signature(function).parameters):
            return False
        return _get_instructions(function) == _get_instructions(lambda: None)

    def format_call(self, case: Case) -> str:
        """Return the call with the arguments `case` as text, such as "speed_after(65, 1386)"."""
        return f"{self.__name__}({', '.join(map(format_value, case))})"

    def __call__(self, *case: object) -> Any:
        """Return the function's result for the arguments `case`, within the default limits."""
        return self._call_with_limits(case, CALL_TIMEOUT, MAX_EXECUTED_LINES, timeout_advice=None)

    def call_with_timeout(self, case: Case, timeout: float, timeout_advice: str) -> Any:
        """Return the function's result for the arguments `case`, in an exercise about speed.

        The function runs at full speed: its lines are neither counted nor limited.

        Parameters
        ----------
        case : tuple
            The arguments.
        timeout : float
            The limit on the elapsed time in seconds, which replaces `CALL_TIMEOUT`.
        timeout_advice : str
            The feedback that follows "took over 2 s."
        """
        return self._call_with_limits(case, timeout, None, timeout_advice)

    def _call_with_limits(
        self, case: Case, timeout: float, max_line_count: int | None, timeout_advice: str | None
    ) -> Any:
        try:
            self._signature.bind(*case)
        except TypeError:
            raise WrongAnswerError(
                f"{self.__name__} must take {len(case)} argument(s). Keep its def line."
            ) from None
        arguments = copy.deepcopy(case)  # the function may mutate its arguments
        timeout *= _timeout_factor
        scope = CancellationScope(max_line_count=max_line_count)
        failure = None
        with delegate_timeout(timeout), watch_elapsed_time(timeout, scope.cancel) as stopwatch:
            try:
                with self._capture_output(scope), scope:
                    result = self._function(*arguments)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                failure = f"raised {_get_error_name(error)}: {error}"
            self.has_timed_out = stopwatch.read_elapsed_time() > timeout
        # A limit takes precedence, since the function may have caught `ExecutionCancelled`.
        if self.has_timed_out and timeout_advice:
            failure = f"took over {timeout:g} s. {timeout_advice}"
        elif self.has_timed_out or scope.is_cancelled:
            failure = NEVER_FINISHED
        if failure:
            raise CallFailedError(self.format_call(case), failure, self.last_output)
        return result

    @contextmanager
    def _capture_output(self, scope: CancellationScope) -> Iterator[None]:
        """Record stdout in `last_output`, and discard stderr, which has NumPy's warnings."""
        stdout = _BoundedOutput(scope)
        try:
            with redirect_stdout(stdout), redirect_stderr(_BoundedOutput(scope)):
                yield
        finally:
            self.last_output = stdout.get_excerpt()
            self.first_output = self.first_output or self.last_output
