"""An exercise whose expected results were computed in advance, among the teacher's own files.

A solution may import a module or open a file each time it is called. In a submission's worker that
would be the student's version of the file, so the solution never runs there.
"""

import contextlib
import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import Self

from ..lessons.checking.exercise import Exercise
from ..lessons.checking.runner import Answer, Case, Function


@dataclass(frozen=True)
class RecordedExercise:
    """A check that gives the same feedback as an `Exercise`, without calling its solution.

    Attributes
    ----------
    template : Exercise
        The exercise, with placeholders for its solution and mistakes.
    expected_results : list
        The solution's result for each case.
    mistaken_results : mapping of str to list
        For each hint, the result of its mistaken implementation for each case.
    """

    template: Exercise
    expected_results: list[object]
    mistaken_results: Mapping[str, list[object]]

    @classmethod
    def from_exercise(cls, exercise: Exercise) -> Self:
        """Call the solution and the mistakes on every case. A mistake that raises is omitted."""
        cases = list(exercise.generate_cases(Random(0)))
        mistaken_results = {}
        for hint, implementation in exercise.mistakes.items():
            with contextlib.suppress(Exception):
                mistaken_results[hint] = _compute_results(implementation, cases)
        template = replace(exercise, solution=_make_replay(()), mistakes={})
        return cls(template, _compute_results(exercise.solution, cases), mistaken_results)

    def __call__(self, answer: Answer) -> str:
        """Return the success message, or raise `WrongAnswerError` for the first failing case."""
        mistakes = {hint: _make_replay(results) for hint, results in self.mistaken_results.items()}
        solution = _make_replay(self.expected_results)
        return replace(self.template, solution=solution, mistakes=mistakes)(answer)


def _compute_results(function: Function, cases: list[Case]) -> list[object]:
    return [function(*copy.deepcopy(case)) for case in cases]


def _make_replay(results: Iterable[object]) -> Function:
    """Return a function that returns `results` in turn. `Exercise` passes it each case once."""
    iterator = iter(results)
    return lambda *_case: next(iterator)
