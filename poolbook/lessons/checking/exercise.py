"""The comparison of an answer with a solution and with known mistakes, and its feedback."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from random import Random
from typing import Any, Literal

from ...cancellation import retain_monitoring_events
from ...errors import InvalidInputError
from .comparison import classify_result, is_close
from .formatting import RESULT_TYPE_DESCRIPTIONS, format_differing_values, format_value
from .runner import Answer, Case, Function, WrongAnswerError

# A check returns a success message, or raises WrongAnswerError. It is an `Exercise` if each case
# has one correct result, and otherwise a function.
type Check = Callable[[Answer], str]

# The heading and the border color of the feedback, by status.
STATUS_HEADINGS = {"blank": "Not started.", "wrong": "Not yet.", "right": "Correct."}
STATUS_COLORS = {"blank": "#9e9e9e", "wrong": "#d55e00", "right": "#009e73"}


@dataclass(frozen=True)
class Feedback:
    """The result of `check`. A notebook displays it as a message with a colored border.

    Attributes
    ----------
    status : {"right", "wrong", "blank"}
        Whether the function passed, failed, or has an empty body.
    message : str
        The explanation for the student. For a wrong result it includes the first failing call.
    output : str
        What the function printed, truncated to 8 lines and 1,000 characters. It is from the call
        in `message` if the status is "wrong", and otherwise from the first call that printed.
    is_timeout : bool
        Whether the status is "wrong" because a call exceeded its time limit.
    """

    status: Literal["blank", "wrong", "right"]
    message: str
    output: str = ""
    is_timeout: bool = False

    def __repr__(self) -> str:
        text = f"{STATUS_HEADINGS[self.status]} {self.message}"
        if self.output:
            text += f"\nIt printed:\n{self.output}"
        return text

    def _repr_html_(self) -> str:
        html = f"<b>{STATUS_HEADINGS[self.status]}</b> {escape(self.message)}"
        if self.output:
            html += f"<br>It printed:<pre>{escape(self.output)}</pre>"
        style = f"border-left: 4px solid {STATUS_COLORS[self.status]}; padding: 4px 10px"
        return f'<div style="{style}">{html}</div>'


@retain_monitoring_events()
def evaluate_answer(answer: Answer, exercise: Check) -> Feedback:
    """Run the check `exercise` on `answer`, unless it is blank, and return the feedback."""
    if answer.is_blank:
        return Feedback("blank", f"Write the body of {answer.__name__}, then run this cell again.")
    try:
        message = exercise(answer)
    except WrongAnswerError as error:
        return Feedback("wrong", str(error), error.output, answer.has_timed_out)
    return Feedback("right", message, answer.first_output)


@dataclass(frozen=True)
class Exercise:
    """A check that an answer returns the same result as a solution for every case.

    Attributes
    ----------
    solution : callable
        The reference implementation.
    generate_cases : callable
        A function from a seeded `Random` to the cases. The feedback reports the first failing
        case, so simple cases should come first.
    success_message : str
        The feedback for a correct answer.
    advice : str or callable
        The feedback for a wrong answer that matches none of `mistakes`, so it must be valid for
        any error. A function receives the arguments of the failing case, and returns the text.
    mistakes : mapping of str to callable
        For each hint, an implementation with the error that the hint describes.
    tolerance : float
        The maximum absolute difference between an actual and an expected number.
    period : float or None
        The modulus of that difference, such as 360 for an angle in degrees.
    """

    solution: Function
    generate_cases: Callable[[Random], Iterable[Case]]
    success_message: str
    advice: str | Function = ""
    mistakes: Mapping[str, Function] = field(default_factory=dict)
    tolerance: float = 1e-4
    period: float | None = None

    def is_match(self, left: Any, right: Any) -> bool:
        """Return whether two results are equal within `tolerance`, modulo `period`."""
        return is_close(left, right, self.tolerance, self.period)

    def __call__(self, answer: Answer) -> str:
        """Return `success_message`, or raise `WrongAnswerError` for the first failing case."""
        cases = list(self.generate_cases(Random(0)))
        expected_results = list(_generate_reference_results(self.solution, cases))
        actual_results = []
        outputs = []
        for case in cases:
            actual_results.append(answer(*case))
            outputs.append(answer.last_output)

        for case, actual, expected, output in zip(
            cases, actual_results, expected_results, outputs, strict=True
        ):
            if self.is_match(actual, expected):
                continue
            actual_text, expected_text = format_differing_values(actual, expected, self.is_match)
            mismatch = (
                f"{answer.format_call(case)} gave {actual_text}, but should give {expected_text}."
            )
            if hint := self._find_hint(cases, actual_results):
                raise WrongAnswerError(f"{hint} {mismatch}", output)
            advice = self._format_advice(case, actual, expected, actual_results)
            raise WrongAnswerError(f"{mismatch} {advice}".strip(), output)
        return self.success_message

    def _is_constant(self, results: Sequence[Any]) -> bool:
        return all(self.is_match(result, results[0]) for result in results)

    def _find_hint(self, cases: list[Case], actual_results: Sequence[Any]) -> str | None:
        """Return the hint of the first mistake that matches `actual_results` on every case.

        Constant results get no hint, because they are not evidence of a specific mistake.
        """
        for hint, implementation in self.mistakes.items():
            mistaken_results = _generate_reference_results(implementation, cases)
            if all(map(self.is_match, actual_results, mistaken_results, strict=True)):
                return None if self._is_constant(actual_results) else hint
        return None

    def _format_advice(
        self, case: Case, actual: Any, expected: Any, actual_results: Sequence[Any]
    ) -> str:
        """Return the feedback for a failing `case` that no known mistake explains."""
        expected_type = classify_result(expected)
        if actual is not None and expected_type and classify_result(actual) is not expected_type:
            return f"Return {RESULT_TYPE_DESCRIPTIONS[expected_type]}."
        advice = self.advice if isinstance(self.advice, str) else self.advice(*case)
        case_count = len(actual_results)
        if case_count == 1 or not self._is_constant(actual_results):
            return advice
        if actual is None:
            advice = f"A function gives None unless it returns something else. {advice}"
        return (
            f"It gave {format_value(actual)} for all {case_count} inputs that were tried. {advice}"
        )


def _generate_reference_results(function: Function, cases: list[Case]) -> Iterator[Any]:
    """Yield the result of a solution or a mistaken implementation for a copy of each case."""
    for case in cases:
        try:
            yield function(*copy.deepcopy(case))
        except Exception as error:
            raise InvalidInputError(
                f"the error is in the exercise, not the answer: on the case {format_value(case)}, "
                f"the solution or a function in mistakes raised {type(error).__name__}: {error}"
            ) from error
