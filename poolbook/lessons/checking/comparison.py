"""Approximate comparison and classification of the results of two functions."""

import cmath
import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum, auto
from numbers import Integral, Real
from typing import Any, cast

import numpy as np

RELATIVE_TOLERANCE = 1e-6  # the relative error allowed between numbers, unless both are integers
SEQUENCE_TYPES = (list, tuple, deque)  # those whose instances are equal if their items are


class ResultType(Enum):
    """The types of result that feedback can name."""

    BOOLEAN = auto()
    NUMBER = auto()
    VECTOR = auto()
    VECTOR_PAIR = auto()


def to_builtin(value: Any) -> Any:
    """Convert a NumPy array or scalar to built-in types, and return any other value unchanged."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _to_comparable(value: Any) -> Any:
    """Apply `to_builtin`, and convert a `Decimal`, which is not a `Real`, to a float if it fits."""
    value = to_builtin(value)
    if not isinstance(value, Decimal):
        return value
    if value.is_nan():
        return math.nan  # `float` rejects a signaling NaN
    overflows = value.is_finite() and math.isinf(value)
    return value if overflows else float(value)


def is_close(left: Any, right: Any, tolerance: float, period: float | None = None) -> bool:
    """Return whether two results are approximately equal, comparing containers recursively.

    A list, a tuple and an array with equal items are equal, as are 2 and 2.0, and two NaNs.
    True and 1 are not equal. The tolerance also applies to the items of sets and the keys of
    dicts. A `Decimal` or a `Fraction` is compared like a float.

    Parameters
    ----------
    left, right : object
        The results.
    tolerance : float
        The maximum absolute difference between two numbers. A relative difference of up to
        `RELATIVE_TOLERANCE` is also accepted, unless both numbers are integers.
    period : float, optional
        The modulus of the difference between two numbers, such as 360 for angles in degrees.
    """
    left = _to_comparable(left)
    right = _to_comparable(right)

    def are_close(left_item: Any, right_item: Any) -> bool:
        return is_close(left_item, right_item, tolerance, period)

    def are_items_close(left_items: Iterable[Any], right_items: Iterable[Any]) -> bool:
        return all(map(are_close, left_items, right_items, strict=True))

    if isinstance(left, bool) or isinstance(right, bool):
        return left is right
    if isinstance(left, Real) and isinstance(right, Real):
        return _is_number_close(left, right, tolerance, period)
    if isinstance(left, float | int | complex) and isinstance(right, float | int | complex):
        return _is_complex_close(left, right, tolerance)
    if isinstance(left, SEQUENCE_TYPES) and isinstance(right, SEQUENCE_TYPES):
        return len(left) == len(right) and are_items_close(left, right)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        if left.keys() == right.keys():
            return are_items_close(left.values(), map(right.get, left))
        return _can_pair_items(left.items(), right.items(), are_close)
    if isinstance(left, Set) and isinstance(right, Set):
        return left == right or _can_pair_items(left, right, are_close)
    if is_dataclass(left) and not isinstance(left, type) and type(left) is type(right):
        return are_items_close(
            get_compared_fields(left).values(), get_compared_fields(right).values()
        )
    return to_builtin(left == right) is True  # `==` may return an array


def _get_sort_key(value: Any) -> tuple[Any, ...]:
    """Return a key that sorts values of any types, with close values near each other."""
    value = _to_comparable(value)
    if isinstance(value, Real) and value == value:
        return 0, value
    if isinstance(value, tuple):
        return 1, [_get_sort_key(item) for item in value]
    return 2, repr(value)


def _can_pair_items(
    left: Collection[Any], right: Collection[Any], are_close: Callable[[Any, Any], bool]
) -> bool:
    """Return whether the items of `left` and `right` can be paired so that each pair is close.

    Both are sorted, and each item takes the first close one that is still unpaired.
    """
    if len(left) != len(right):
        return False
    unpaired = deque(sorted(right, key=_get_sort_key))
    for item in sorted(left, key=_get_sort_key):
        close_indices = (index for index, other in enumerate(unpaired) if are_close(item, other))
        partner_index = next(close_indices, None)
        if partner_index is None:
            return False
        del unpaired[partner_index]
    return True


def _is_complex_close(left: complex, right: complex, tolerance: float) -> bool:
    try:
        return cmath.isclose(left, right, rel_tol=RELATIVE_TOLERANCE, abs_tol=tolerance)
    except OverflowError:  # an int exceeds the range of a float
        return False


def _is_number_close(left: Real, right: Real, tolerance: float, period: float | None) -> bool:
    are_both_nan = left != left and right != right  # math.isnan overflows on a large int
    if left == right or are_both_nan:
        return True
    try:
        difference = abs(math.remainder(cast(float, left - right), period or math.inf))
    except OverflowError, ValueError:  # an operand is infinite, or exceeds the range of a float
        return False
    if difference <= tolerance:
        return True
    are_both_integers = isinstance(left, Integral) and isinstance(right, Integral)
    return not are_both_integers and math.isclose(left, right, rel_tol=RELATIVE_TOLERANCE)


def get_compared_fields(instance: Any) -> dict[str, Any]:
    """Return the values of the fields that `==` compares in a dataclass instance, by name."""
    return {
        field.name: getattr(instance, field.name) for field in fields(instance) if field.compare
    }


def classify_result(value: Any) -> ResultType | None:
    """Return the `ResultType` of `value`, or None if it has none."""
    match _to_comparable(value):
        case bool():
            return ResultType.BOOLEAN
        case Real():
            return ResultType.NUMBER
        case [first, second] if (
            classify_result(first) is classify_result(second) is ResultType.NUMBER
        ):
            return ResultType.VECTOR
        case [first, second] if (
            classify_result(first) is classify_result(second) is ResultType.VECTOR
        ):
            return ResultType.VECTOR_PAIR
    return None
