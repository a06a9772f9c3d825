"""Validators for user input.

Each validator returns the value as a plain Python type, or raises `TypeError` for a wrong type and
`InvalidInputError` for a wrong value. `name` is the parameter's name in the error message.
"""

import math
import os
import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InvalidInputError


def make_type_error(name: str, expected: str, value: object) -> TypeError:
    """Return a TypeError with the message "`name` must be `expected`, not `value`"."""
    return TypeError(f"{name} must be {expected}, not {reprlib.repr(value)}")


def validate_instance[T](name: str, value: object, expected_type: type[T], example: str) -> T:
    """Return `value` if it is an instance of `expected_type`. The error message shows `example`."""
    if not isinstance(value, expected_type):
        raise make_type_error(name, f"a {expected_type.__name__}, such as {example}", value)
    return value


def validate_real(name: str, value: object) -> float:
    """Return `value` as a float. NaN and infinity are accepted, and a bool is rejected."""
    # Testing for float and int first avoids the slower test against the abstract class.
    if isinstance(value, bool) or not isinstance(value, (float, int, Real)):
        raise make_type_error(name, "a number", value)
    try:
        return float(value)
    except OverflowError:
        return math.inf


def validate_finite(
    name: str, value: object, minimum: float = -math.inf, maximum: float = math.inf
) -> float:
    """Return `value` as a finite float from `minimum` to `maximum`, inclusive."""
    number = validate_real(name, value)
    if math.isfinite(number) and minimum <= number <= maximum:
        return number
    if maximum < math.inf:
        expected = f"from {minimum:g} to {maximum:g}"
    elif minimum > -math.inf:
        expected = f"a finite number of at least {minimum:g}"
    else:
        expected = "a finite number"
    raise InvalidInputError(f"{name} must be {expected}, not {number:.10g}")


def validate_array(name: str, values: ArrayLike) -> NDArray[Any]:
    """Return `values` as an array of integers or floats, without copying an existing array."""
    try:
        array = np.asarray(values)
    except ValueError:  # NumPy's error for a ragged sequence
        raise make_type_error(name, "an array whose rows have equal length", values) from None
    if array.dtype.kind not in "iuf":
        raise make_type_error(name, "a number or an array of numbers", values)
    return array


def _format_int_range(minimum: int, maximum: float) -> str:
    if maximum == math.inf:
        return f"an integer of at least {minimum}"
    return f"an integer from {minimum} to {maximum:,}"


def validate_int(name: str, value: object, minimum: int, maximum: float = math.inf) -> int:
    """Return `value` as an int from `minimum` to `maximum`, inclusive. A bool is rejected."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)):
        raise make_type_error(name, _format_int_range(minimum, maximum), value)
    integer = int(value)
    if not minimum <= integer <= maximum:
        expected = _format_int_range(minimum, maximum)
        raise InvalidInputError(f"{name} must be {expected}, not {reprlib.repr(integer)}")
    return integer


def validate_bool(name: str, value: object) -> bool:
    """Return `value` as a bool, if it equals True or False."""
    try:
        is_boolean = value in (True, False)
    except ValueError:  # an array has no single truth value
        is_boolean = False
    if not is_boolean:
        raise make_type_error(name, "True or False", value)
    return bool(value)


def validate_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return the member of `choices` that equals `value`, stripped and in lower case."""
    if isinstance(value, str) and (choice := value.strip().lower()) in choices:
        return choice
    expected = "one of " + ", ".join(map(repr, choices))
    if not isinstance(value, str):
        raise make_type_error(name, expected, value)
    raise InvalidInputError(f"{name} must be {expected}, not {reprlib.repr(value)}")


def validate_file_path(value: object, allowed_suffixes: Collection[str]) -> Path:
    """Return `value` as a Path whose suffix is one of `allowed_suffixes`.

    Checking the suffix prevents an export from overwriting a notebook or a saved match.
    """
    if not isinstance(value, (str, os.PathLike)):
        example = f"shot{next(iter(allowed_suffixes))}"
        raise make_type_error("a file", f"a path, such as {example!r}", value)
    path = Path(value).expanduser()
    if "\0" in str(path):
        raise InvalidInputError(f"the path must contain no null character, not {str(path)!r}")
    if path.suffix.lower() not in allowed_suffixes:
        raise InvalidInputError(
            f"the file name must end in {' or '.join(allowed_suffixes)}, not {path.name!r}"
        )
    return path


def validate_pair(name: str, value: Any, first_name: str, second_name: str) -> tuple[float, float]:
    """Return `value` as two finite floats, called `first_name` and `second_name` in an error."""
    try:
        first, second = value
    except TypeError, ValueError:  # not iterable, or not of length 2
        raise make_type_error(name, f"a pair ({first_name}, {second_name})", value) from None
    return (
        validate_finite(f"{first_name} of {name}", first),
        validate_finite(f"{second_name} of {name}", second),
    )


def validate_point(name: str, value: object) -> tuple[float, float]:
    """Return `value` as finite coordinates (x, y)."""
    return validate_pair(name, value, "x", "y")
