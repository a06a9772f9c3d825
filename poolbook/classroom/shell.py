"""An IPython shell that replaces a notebook's kernel. Each instance runs in a worker process.

Both kernels here run one statement per call, and replace `poolbook.lessons.check`:

- `AnswerKeyKernel` runs the teacher's lesson. Its `check` pickles the exercise's cases and expected
  results, with copies of the classes that they use. The pickles form the `AnswerKey`.
- `MarkingKernel` runs a submission. Its `check` evaluates the answer against the answer key, and
  ignores any solution or cases that the submission passes. No name or file in a submission can
  therefore change what is expected.

After each statement, `MarkingKernel` records any function that was bound to an exercise's name.
An answer can thus be checked even if the submission never calls `check`, or later reuses the name.
"""

import asyncio
import contextlib
import functools
import importlib
import pickle
import random
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from tqdm import tqdm
from traitlets.config import Config

from .. import lessons
from ..errors import InvalidInputError
from ..lessons import exercises
from ..lessons.checking.exercise import Check, Exercise, Feedback, evaluate_answer
from ..lessons.checking.runner import Answer, Function, get_function_name, is_student_function
from ..lessons.exercises import check, get_exercise
from ..workers.fork_server import format_error
from ..workers.pickling import deep_copy_with, register_modules_by_value, serialize_object
from .recorded_exercise import RecordedExercise
from .solution_monitor import CodeSignature, SolutionMonitor, get_code_signature
from .workspace import WorkspaceFiles, write_workspace

# Cell magics that run their cell in a subprocess. They are skipped.
SUBPROCESS_MAGICS = "bash", "cmd", "perl", "powershell", "python", "python3", "script", "sh"


class AnswerKey(NamedTuple):
    """The checks of a lesson, pickled so that they depend on none of the lesson's files.

    Attributes
    ----------
    checks : mapping of str to sequence of bytes
        For each exercise name, the pickled checks. An answer must pass all of them.
    classes : mapping of (str, str) to bytes
        The lesson's pickled classes that occur in the checks, by module name and global name.
    solution_signatures : mapping of str to sequence of CodeSignature
        For each exercise name, the functions that the lesson passes as `against`.
    module_contents : frozenset of bytes
        The contents of the lesson's Python files, which may define those functions.
    """

    checks: Mapping[str, Sequence[bytes]]
    classes: Mapping[tuple[str, str], bytes]
    solution_signatures: Mapping[str, Sequence[CodeSignature]] = {}
    module_contents: frozenset[bytes] = frozenset()


def make_permissive_key(exercise_name: str) -> AnswerKey:
    """Return an answer key for one exercise that accepts any function that is not blank."""
    return AnswerKey(checks={exercise_name: [serialize_object(_accept_answer)]}, classes={})


def _accept_answer(_answer: Answer) -> str:
    return "It is there."


class StepResult(NamedTuple):
    """The result of one call to a `MarkingKernel`.

    Attributes
    ----------
    error : str
        The formatted exception that the statement raised, or "".
    feedback : sequence of (str, Feedback)
        The exercise name and feedback of each check made during the call, in order.
    """

    error: str = ""
    feedback: Sequence[tuple[str, Feedback]] = ()


class _HeadlessShell(InteractiveShell):
    """An IPython shell that ignores shell commands, GUI requests and `exit`.

    A submission's ``!pip install`` must not modify the teacher's machine.
    """

    def _ignore_call(self, *_args: Any, **_kwargs: Any) -> Any:
        return None

    system = getoutput = enable_gui = ask_exit = showtraceback = _ignore_call

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name not in SUBPROCESS_MAGICS:
            super().run_cell_magic(magic_name, line, cell)  # type: ignore[no-untyped-call]


class MarkingKernel:
    """Runs a submission's statements, and checks its answers against an answer key.

    The constructor changes process-wide state, so a process can have only one instance.

    Parameters
    ----------
    files : WorkspaceFiles
        Files to write to the working directory, by relative path.
    answer_key : AnswerKey
        The exercises and their checks.
    """

    def __init__(self, files: WorkspaceFiles, answer_key: AnswerKey) -> None:
        # tqdm's default lock is a semaphore, which leaks if the process is killed.
        tqdm.set_lock(threading.RLock())
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        self._async_runner = asyncio.Runner()
        self._shell = _HeadlessShell.instance(
            config=Config(HistoryManager={"enabled": False}),
            ipython_dir=tempfile.mkdtemp(),
            ast_node_interactivity="none",
        )
        self._namespace: dict[str, Any] = self._shell.user_ns
        lessons.check = exercises.check = self._namespace["check"] = self._intercept_check

        self._checks = {
            name: [pickle.loads(pickled_check) for pickled_check in pickled_checks]
            for name, pickled_checks in answer_key.checks.items()
        }
        self._lesson_classes = {
            name: pickle.loads(pickled_class) for name, pickled_class in answer_key.classes.items()
        }
        # The answer key is already loaded, so no module in `files` can take part in it.
        write_workspace(files)
        self._solution_signatures = answer_key.solution_signatures
        self._solution_monitor = SolutionMonitor(answer_key.module_contents)
        # The answers that have called their exercise's solution, by exercise name.
        self._delegating_answers: dict[str, Function] = {}
        # The latest answer for each exercise name.
        self._answers: dict[str, Function] = {}
        # Exercises whose answer was defined in the current cell.
        self._newly_defined_names: set[str] = set()
        # Exercises that have passed since their answer was last defined.
        self._passed_names: set[str] = set()
        # The checks made since the latest statement started.
        self._recent_feedback: list[tuple[str, Feedback]] = []

    def write_scripts(self, sources: Mapping[str, str]) -> StepResult:
        """Write each script in `sources` (file name to source) unless its file exists."""
        self._solution_monitor.add_solution_scripts(sources)
        write_workspace(
            {name: source.encode() for name, source in sources.items() if not Path(name).exists()}
        )
        return StepResult()

    def run_statement(self, source: str, is_lesson_code: bool) -> StepResult:
        """Run one statement, and record the answers that it defines.

        Parameters
        ----------
        source : str
            Python source, with magics already translated.
        is_lesson_code : bool
            Whether the student version contains this statement. If so, it is not the student's
            work, and a function that it binds does not count as an answer unless it is blank.
        """
        self._recent_feedback = []
        previous_values = {name: self._namespace.get(name) for name in self._checks}
        importlib.invalidate_caches()  # The previous statement may have written a module.
        result = self._async_runner.run(self._shell.run_cell_async(source, transformed_cell=source))
        for name, previous_value in previous_values.items():
            value: Any = self._namespace.get(name)
            if value is not previous_value and is_student_function(value):
                self._record_answer(name, value, is_lesson_code)
        error = result.error_before_exec or result.error_in_exec
        return StepResult(format_error(error) if error else "", self._recent_feedback)

    def _record_answer(self, name: str, function: Function, is_lesson_code: bool) -> None:
        """Store `function` as the answer. Blank functions and lesson code never replace one."""
        if Answer(function, name).is_blank:
            self._answers.setdefault(name, function)
        elif not is_lesson_code:
            self._answers[name] = function
            self._newly_defined_names.add(name)
            self._passed_names.discard(name)

    def check_new_answer(self, name: str) -> StepResult:
        """Call `check_latest_answer` if the cell that just ended defined an answer for `name`."""
        if name not in self._newly_defined_names:
            return StepResult()
        self._newly_defined_names.remove(name)
        return self.check_latest_answer(name)

    def check_latest_answer(self, name: str) -> StepResult:
        """Check the answer for `name`, unless it has passed or no code ran since its last check."""
        is_feedback_current = name in dict(self._recent_feedback)
        if name not in self._answers or name in self._passed_names or is_feedback_current:
            return StepResult()
        feedback = self._check_answer(name, self.restore_answer(name))
        return StepResult(feedback=[(name, feedback)])

    def restore_answer(self, name: str) -> Function:
        """Bind the global `name` to its latest answer, which may be recursive, and return that."""
        self._namespace[name] = self._answers[name]
        return self._answers[name]

    def _get_exercise_name(self, function: Function) -> str:
        """Return the exercise name that is bound to `function`, or else its `__name__`."""
        for name in self._checks:
            if self._namespace.get(name) is function:
                return name
        return get_function_name(function)

    def _intercept_check(self, function: Function, *args: Any, **kwargs: Any) -> Feedback:
        """Replace `check`. For an exercise, use the answer key and ignore `args` and `kwargs`."""
        name = self._get_exercise_name(function)
        if name in self._checks and is_student_function(function):
            return self._check_answer(name, function)
        return check(function, *args, **kwargs)

    def _check_answer(self, name: str, function: Function) -> Feedback:
        """Run the checks of exercise `name` until one fails, and record the last feedback."""
        adapted = self._wrap_with_class_translation(function) if self._lesson_classes else function
        answer = Answer(adapted, name)
        self._solution_monitor.called_signatures.clear()
        for exercise in self._checks[name]:
            feedback = evaluate_answer(answer, exercise)
            if feedback.status != "right":
                break
        if self._has_called_solution(name):
            self._delegating_answers[name] = function  # A cached solution runs only once.
        if self._delegating_answers.get(name) is function:
            feedback = Feedback("wrong", f"{name} uses the lesson's own solution. Write your own.")
        if feedback.status == "right":
            self._passed_names.add(name)
        # Feedback on a blank stub is not recorded if another function is the answer.
        if feedback.status != "blank" or function is self._answers.get(name):
            self._recent_feedback.append((name, feedback))
        return feedback

    def _has_called_solution(self, name: str) -> bool:
        """Return whether the latest check ran a solution to `name` from the lesson's files."""
        return any(
            signature.qualified_name == name or signature in self._solution_signatures.get(name, ())
            for signature in self._solution_monitor.called_signatures
        )

    def _find_submission_class(self, module_name: str, name: str) -> object:
        """Return the global `name` of the submission's notebook or module, or None."""
        if module_name == "__main__":
            return self._namespace.get(name)
        with contextlib.suppress(Exception):  # The student's version of the module may be invalid.
            return getattr(importlib.import_module(module_name), name)
        return None

    def _wrap_with_class_translation(self, function: Function) -> Function:
        """Wrap `function` to convert between the lesson's classes and the submission's.

        The cases and the solution use the classes in the answer key, but the answer uses the
        submission's classes of the same names. Arguments and results are converted by deep copy.
        """
        to_submission_class = {}
        to_lesson_class = {}
        for (module_name, name), lesson_class in self._lesson_classes.items():
            submission_class = self._find_submission_class(module_name, name) or lesson_class
            to_submission_class[id(lesson_class)] = submission_class
            to_lesson_class[id(submission_class)] = lesson_class

        @functools.wraps(function)
        def call_with_translation(*case: object) -> object:
            arguments = deep_copy_with(case, lambda value: to_submission_class.get(id(value)))
            result = function(*arguments)
            return deep_copy_with(result, lambda value: to_lesson_class.get(id(value)))

        return call_with_translation


class AnswerKeyKernel(MarkingKernel):
    """Runs a lesson, and pickles each exercise at the time of its `check` call.

    Parameters
    ----------
    files : WorkspaceFiles
        Files to write to the working directory, by relative path.
    exercise_names : sequence of str
        The exercises to record.
    """

    def __init__(self, files: WorkspaceFiles, exercise_names: Sequence[str]) -> None:
        self._working_directory = Path.cwd()
        self._pickled_checks: dict[str, list[bytes]] = {name: [] for name in exercise_names}
        self._recorded_signatures: dict[str, list[CodeSignature]] = {}
        # The classes that occur in the recorded checks.
        self._used_classes: set[type] = set()
        super().__init__(files, AnswerKey(self._pickled_checks, classes={}))

    def _intercept_check(self, function: Function, *args: Any, **kwargs: Any) -> Feedback:
        """Replace `check`. Record the exercise that the arguments define, and evaluate nothing."""
        name = self._get_exercise_name(function)
        if name in self._pickled_checks:
            exercise = get_exercise(name, *args, **kwargs)
            if isinstance(exercise, Exercise) and exercise is not exercises.CHECKS.get(name):
                exercise = self._record_exercise(name, exercise)
            self._pickled_checks[name].append(serialize_object(exercise))
        return Feedback("blank", "This is the teacher's copy.")

    def _record_exercise(self, name: str, exercise: Exercise) -> Check:
        """Validate a custom exercise, and return a check that has its results but not its code."""
        # `Answer` requires a Python function, and the solution may be any callable.
        solution_answer = Answer(lambda *case: exercise.solution(*case), "against")
        feedback = evaluate_answer(solution_answer, exercise)
        if feedback.status != "right":
            raise InvalidInputError(f"the solution fails its own check. {feedback.message}")
        if signature := get_code_signature(exercise.solution):
            self._recorded_signatures.setdefault(name, []).append(signature)
        recorded_exercise = RecordedExercise.from_exercise(exercise)
        # A submission's workspace may lack the lesson's modules, or have other versions of them.
        register_modules_by_value(self._working_directory)
        deep_copy_with(recorded_exercise, self._record_class)
        return recorded_exercise

    def _record_class(self, value: object) -> None:
        if isinstance(value, type):
            self._used_classes.add(value)

    def build_answer_key(self) -> AnswerKey:
        """Return the checks recorded so far, with the lesson's classes that occur in them."""
        pickled_classes = {}
        for used_class in self._used_classes:
            module_name = used_class.__module__
            for name, value in self._get_lesson_globals(module_name).items():
                if value is used_class:
                    pickled_classes[module_name, name] = serialize_object(used_class)
        return AnswerKey(self._pickled_checks, pickled_classes, self._recorded_signatures)

    def _get_lesson_globals(self, module_name: str) -> Mapping[str, object]:
        """Return the globals of the lesson's notebook or module, or nothing for a library."""
        if module_name == "__main__":
            return self._namespace
        module_globals = getattr(sys.modules.get(module_name), "__dict__", {})
        source_path = Path(module_globals.get("__file__") or "")
        return module_globals if source_path.is_relative_to(self._working_directory) else {}
