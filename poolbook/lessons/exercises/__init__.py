"""The built-in exercises, in one module per lesson, and `check`, which tests an answer."""

from collections.abc import Iterable, Mapping
from itertools import islice

from ... import validation
from ...errors import InvalidInputError
from ..checking.exercise import Check, Exercise, Feedback, evaluate_answer
from ..checking.runner import Answer, Case, Function, get_function_name, is_student_function
from . import collisions, friction, game_loop, rules, search, spin, tunneling

_CHECKS_BY_LESSON: dict[str, Mapping[str, Check]] = {
    "01_friction": friction.CHECKS,
    "02_collisions": collisions.CHECKS,
    "03_tunneling": tunneling.CHECKS,
    "04_rules": rules.CHECKS,
    "05_search": search.CHECKS,
    "06_game_loop": game_loop.CHECKS,
    "07_spin": spin.CHECKS,
}
# The exercise names of each lesson in order, by the stem of the notebook's file name.
LESSONS = {stem: tuple(checks) for stem, checks in _CHECKS_BY_LESSON.items()}
# The check of each built-in exercise, by exercise name.
CHECKS = {
    name: exercise for checks in _CHECKS_BY_LESSON.values() for name, exercise in checks.items()
}

MAX_CASE_COUNT = 10_000  # the limit on the `cases` of a custom exercise
DEFAULT_TOLERANCE = 1e-12  # the absolute tolerance of a custom exercise


def check(
    function: Function,
    against: Function | None = None,
    cases: Iterable[object] | None = None,
    *,
    mistakes: Mapping[str, Function] | None = None,
    tolerance: float | None = None,
) -> Feedback:
    """Test a student's function on a built-in exercise, or against your own solution.

    With only `function`, the exercise is the built-in one that has the function's name. To define
    a custom exercise, pass both `against` and `cases`.

    Each call receives a deep copy of its arguments. An exception in `function` is reported in the
    feedback, as is a call that exceeds 20 seconds or 2,000,000 executed lines. Results may be
    numbers, strings, sets, dicts, moves or tables. A list, a tuple and an array with equal items
    are equal, but True and 1 are not.

    Parameters
    ----------
    function : callable
        The student's function, method or callable object. It may be decorated.
    against : callable, optional
        The solution. `function` passes if it returns the same result for every case.
    cases : iterable, optional
        From 1 to 10,000 cases. Each is a tuple of positional arguments, or a single argument that
        is not a tuple. The feedback reports the first failing case, so put simple ones first.
    mistakes : mapping of str to callable, optional
        For each hint, an implementation with the error that the hint describes. The hint is shown
        if `function` matches that implementation on every case, and its result is not constant.
    tolerance : float, optional
        The maximum absolute error of a number in a result, at least 0. The default is 1e-12. A
        relative error of 1e-6 is always accepted, except between two integers.

    Returns
    -------
    Feedback
        The result, with a `status` of "right", "wrong" or "blank" (the function's body is empty),
        and a `message`. A notebook displays it if it is the last expression of a cell.

    Raises
    ------
    TypeError
        If `function` is not a Python function, an argument has the wrong type, or a custom exercise
        lacks `against` or `cases`.
    InvalidInputError
        If no built-in exercise has the function's name, `tolerance` or the number of cases is out
        of range, or `against` or a function in `mistakes` raises an exception.

    Examples
    --------
    A built-in exercise:

    >>> from poolbook.lessons import check
    >>> def rolling_speed(speed, spin):
    ...     return (5 * speed + 2 * spin) / 7
    >>> check(rolling_speed).status
    'right'

    A custom exercise, with a hint for one mistake:

    >>> def mirror(y, cushion):
    ...     return cushion - y
    >>> check(
    ...     mirror,
    ...     against=lambda y, cushion: 2 * cushion - y,
    ...     cases=[(100, 692), (300, 19)],
    ...     mistakes={"That is the distance to the cushion.": lambda y, cushion: cushion - y},
    ... )
    Not yet. That is the distance to the cushion. mirror(100, 692) gave 592, but should give 1284.
    """
    if not is_student_function(function):
        raise validation.make_type_error(
            "the first argument of check", "a function, with no () after it", function
        )
    name = get_function_name(function, CHECKS)
    exercise = get_exercise(name, against, cases, mistakes=mistakes, tolerance=tolerance)
    return evaluate_answer(Answer(function, name), exercise)


def get_exercise(
    name: str,
    against: object = None,
    cases: object = None,
    *,
    mistakes: object = None,
    tolerance: object = None,
) -> Check:
    """Return the check that `check` runs on a function called `name`, given the same options."""
    if any(option is not None for option in (against, cases, mistakes, tolerance)):
        return _make_custom_exercise(against, cases, mistakes, tolerance)
    if name not in CHECKS:
        raise InvalidInputError(
            f"no built-in exercise is named {name!r}. Use the function name from the lesson (one "
            f"of {', '.join(map(repr, CHECKS))}), or define an exercise with against= and cases="
        )
    return CHECKS[name]


def _make_custom_exercise(
    against: object, cases: object, mistakes: object, tolerance: object
) -> Exercise:
    if not callable(against):
        raise validation.make_type_error(
            "against", "the function that solves the exercise", against
        )
    case_list = _validate_cases(cases)
    case_count = len(case_list)
    if mistakes is None:
        mistakes = {}
    if not isinstance(mistakes, Mapping) or not all(map(callable, mistakes.values())):
        raise validation.make_type_error("mistakes", "a dict from a hint to a function", mistakes)
    if tolerance is None:
        tolerance = DEFAULT_TOLERANCE
    return Exercise(
        against,
        lambda _rng: case_list,
        success_message=f"It agrees with the solution on {case_count:,} of {case_count:,} cases.",
        mistakes=mistakes,
        tolerance=validation.validate_finite("tolerance", tolerance, 0),
    )


def _validate_cases(cases: object) -> list[Case]:
    """Return `cases` as a list of argument tuples. An infinite iterable is rejected."""
    if not isinstance(cases, Iterable) or isinstance(cases, str):
        raise validation.make_type_error(
            "cases", "a list of arguments, such as [(1, 2), (3, 4)]", cases
        )
    case_list = [
        case if isinstance(case, tuple) else (case,) for case in islice(cases, MAX_CASE_COUNT + 1)
    ]
    if not 1 <= len(case_list) <= MAX_CASE_COUNT:
        actual_count = f"{len(case_list):,} or more" if case_list else "0"
        raise InvalidInputError(
            f"cases must have from 1 to {MAX_CASE_COUNT:,} items, not {actual_count}"
        )
    return case_list


def yours_or(function: Function, stand_in: Function) -> Function:
    """Return a student's function if it passes its check, and otherwise a fallback.

    Later cells can then run whether or not the exercise is solved. A correct function that prints
    is also replaced, because those cells call it many times. A printed line reports the choice.

    Parameters
    ----------
    function : callable
        The student's function. It must have the name of a built-in exercise.
    stand_in : callable
        The fallback, with the same parameters as `function`.

    Returns
    -------
    callable
        Either `function` or `stand_in`.

    Raises
    ------
    TypeError
        If `function` is not a Python function.
    InvalidInputError
        If no built-in exercise has the name of `function`.

    Examples
    --------
    >>> from poolbook.lessons import yours_or
    >>> from poolbook.lessons.stepper import first_overlap
    >>> def step_until_overlap(power, ball):
    ...     pass
    >>> stepper = yours_or(step_until_overlap, stand_in=first_overlap)
    Using a stand-in until your step_until_overlap passes its check.
    >>> stepper is first_overlap
    True
    """
    feedback = check(function)
    name = get_function_name(function, CHECKS)
    if feedback.status != "right":
        print(f"Using a stand-in until your {name} passes its check.")
        return stand_in
    if feedback.output:
        print(f"Using a stand-in until your {name} stops printing: it will be called very often.")
        return stand_in
    print(f"Using your {name}.")
    return function
