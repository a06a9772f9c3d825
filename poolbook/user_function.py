"""Calls to the functions that a user puts into a game: impact functions and house rules."""

import inspect
import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from . import validation
from .cancellation import CancellationScope, is_library_file
from .watchdog import POLL_INTERVAL, poll_in_background

CALL_TIMEOUT = 2  # seconds
MAX_ERROR_LENGTH = 200  # characters of an exception's message that are quoted

type UserFunction = Callable[..., Any]


class FailedCallError(Exception):
    """A call that failed. The message is a predicate, such as "did not return within 2 s".

    The code that made the call adds the function's name and the circumstances.
    """


def get_function_name(function: object) -> str:
    """Return the name of a function, or the class name of another callable."""
    return str(getattr(function, "__name__", type(function).__name__))


def format_function_code(function: object) -> str:
    """Return the name of `function` for generated code. A lambda gets a placeholder."""
    name = get_function_name(function)
    return name if name.isidentifier() else "your_function"


def validate_function(
    name: str, function: Any, parameter_names: Sequence[str], optional_keyword: str | None = None
) -> UserFunction:
    """Return `function` if it takes one positional argument for each of `parameter_names`.

    If it has a parameter named `optional_keyword`, that must accept a keyword argument too.
    """
    expected = f"a function of ({', '.join(parameter_names)})"
    try:
        signature = inspect.signature(function)
    except TypeError, ValueError:  # ValueError: a built-in function with no signature
        raise validation.make_type_error(name, expected, function) from None
    keywords = {name: None for name in signature.parameters if name == optional_keyword}
    try:
        signature.bind(*parameter_names, **keywords)
    except TypeError:
        if optional_keyword:
            expected += f", and optionally of {optional_keyword} after those"
        raise TypeError(
            f"{name} must be {expected}, not {get_function_name(function)}{signature}"
        ) from None
    validated: UserFunction = function
    return validated


class CallGuard:
    """Makes calls to user functions on one thread, and cancels one that exceeds `CALL_TIMEOUT`.

    The time is a count of the watchdog's polls, so it does not advance in a suspended process.
    """

    def __init__(self) -> None:
        self._scope = CancellationScope()
        self._poll_count = 0  # since the latest call started
        self._is_call_running = False
        self._cancellation_reason = f"did not return within {CALL_TIMEOUT} s"

    @contextmanager
    def enforce_timeout(self) -> Iterator[None]:
        """Apply the timeout to each `call_function` in the `with` block."""
        with poll_in_background(self._check_timeout), self._scope, self._accept_interrupts():
            yield

    @contextmanager
    def _accept_interrupts(self) -> Iterator[None]:
        """Let an interrupt fail a call, if the process would ignore that interrupt.

        A kernel ignores interrupts between cells, which is when the playable table runs. The
        timeout cannot end a library call such as `time.sleep`.
        """
        is_main_thread = threading.current_thread() is threading.main_thread()
        if not (is_main_thread and signal.getsignal(signal.SIGINT) is signal.SIG_IGN):
            yield
            return
        signal.signal(signal.SIGINT, self._on_interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)

    def _on_interrupt(self, _signal_number: int, _frame: object) -> None:
        if self._is_call_running:
            self._cancellation_reason = "was interrupted"
            self._scope.cancel()
            raise FailedCallError(self._cancellation_reason)

    def _check_timeout(self) -> None:
        self._poll_count += 1
        if self._is_call_running and self._poll_count * POLL_INTERVAL > CALL_TIMEOUT:
            self._scope.cancel()

    def call_function(self, function: UserFunction, *arguments: object, **keywords: object) -> Any:
        """Return the result of `function`, or raise `FailedCallError` from its exception."""
        self._poll_count = 0
        self._is_call_running = True
        try:
            result = function(*arguments, **keywords)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # includes ExecutionCancelled and SystemExit
            raise FailedCallError(self._format_failure(error)) from error
        finally:
            self._is_call_running = False
        if self._scope.is_cancelled:  # it was in library code, or caught the cancellation
            raise FailedCallError(self._format_failure(None))
        return result

    def _format_failure(self, error: BaseException | None) -> str:
        if error is None or self._scope.is_cancelled:
            return self._cancellation_reason
        user_line_numbers = [
            line_number
            for frame, line_number in traceback.walk_tb(error.__traceback__)
            if not is_library_file(frame.f_globals.get("__file__"))
        ]
        location = f" in line {user_line_numbers[-1]}" if user_line_numbers else ""
        message = " ".join(str(error).split())[:MAX_ERROR_LENGTH].rstrip(".")
        return f"raised {type(error).__name__}{location}" + (f": {message}" if message else "")
