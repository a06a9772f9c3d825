"""A lesson against which submissions are marked, and its answer key.

The lesson alone defines the exercises, their cases and their solutions. The answer key of a
packaged lesson comes from the registry. That of a teacher's notebook is built by running the
notebook once in an `AnswerKeyKernel`.
"""

import threading
from functools import partial
from pathlib import Path

from ..errors import InvalidInputError
from ..lessons.exercises import CHECKS
from ..workers.pickling import serialize_object
from ..workers.pool import WorkerPool
from .execution_plan import LessonCode, plan_steps
from .executor import ExecutionLog, execute_steps
from .fingerprints import Fingerprints
from .imported_modules import collect_imported_modules
from .notebook import Notebook
from .packaged_lessons import PackagedLesson, read_packaged_lessons
from .shell import AnswerKey, AnswerKeyKernel
from .statements import find_function_names
from .student_version import StudentVersion, build_student_version
from .workspace import WorkspaceFiles, list_workspace_files

# The timeout for pickling a lesson's classes and returning its answer key, in seconds.
ANSWER_KEY_TIMEOUT = 60


class Lesson:
    """A packaged lesson or a teacher's notebook, against which submissions are marked.

    Parameters
    ----------
    source : Path or PackagedLesson
        The teacher's notebook file, or a lesson of the registry.

    Attributes
    ----------
    name : str
        The notebook's file name without its suffix.
    exercise_names : tuple of str
        The functions that the lesson checks, in order.
    provided_code : LessonCode
        The code that the student version provides, for `plan_steps`.
    support_files : dict of str to Path or bytes
        The lesson's modules, scripts and data files, for a submission's workspace.

    Raises
    ------
    InvalidInputError
        If no student version can be built from the file.
    """

    def __init__(self, source: Path | PackagedLesson) -> None:
        self._answer_key: AnswerKey | None = None
        self._answer_key_lock = threading.Lock()
        self.support_files: dict[str, Path | bytes] = {}
        if isinstance(source, PackagedLesson):
            self._load_packaged_lesson(source)
        else:
            self._load_notebook(source)

    def _load_packaged_lesson(self, lesson: PackagedLesson) -> None:
        self.name = lesson.name
        self.exercise_names = lesson.exercise_names
        self.provided_code = LessonCode(lesson.name, lesson.statement_digests)
        self._editions = lesson.editions
        self._teacher_notebook: Notebook | None = None

    def _load_notebook(self, path: Path) -> None:
        version = build_student_version(path)
        fingerprints = Fingerprints.from_cells(version.notebook.cells)
        # A handout may rewrite a check, and a copy of the teacher's notebook has the original.
        original_checks = Fingerprints.from_cells(version.lesson.cells).check_digests
        check_digests = fingerprints.check_digests | original_checks
        self.name = path.stem
        self.exercise_names = version.notebook.checked_names
        self.provided_code = LessonCode(path.stem, fingerprints.statement_digests, version.scripts)
        self._editions = (fingerprints._replace(check_digests=check_digests),)
        self._teacher_notebook = version.lesson
        self._teacher_files: WorkspaceFiles = {
            **list_workspace_files(path.parent).files,
            **collect_imported_modules(version.lesson.code, path.parent),
        }
        self.support_files = _select_student_files(self._teacher_files, version)

    def compute_similarity(self, submission: Notebook) -> int:
        """Count the fingerprints in common with `submission`, or return 0 if it is unrelated."""
        fingerprints = Fingerprints.from_cells(submission.cells)
        return max(
            edition.compute_similarity(fingerprints, self.exercise_names)
            for edition in self._editions
        )

    def get_answer_key(self, pool: WorkerPool, timeout: float) -> AnswerKey:
        """Return the answer key, which the first call builds. This method is thread-safe.

        Parameters
        ----------
        pool : WorkerPool
            The source of the worker that runs a teacher's notebook.
        timeout : float
            Seconds allowed for each statement.

        Raises
        ------
        InvalidInputError
            If a check fails or is never reached, or a statement terminates the worker.
        """
        with self._answer_key_lock:
            if self._answer_key is None:
                self._answer_key = self._build_answer_key(pool, timeout)
            return self._answer_key

    def _build_answer_key(self, pool: WorkerPool, timeout: float) -> AnswerKey:
        notebook = self._teacher_notebook
        if notebook is None:
            checks = {name: [serialize_object(CHECKS[name])] for name in self.exercise_names}
            return AnswerKey(checks, classes={})

        # The lesson's own answers are not marked, so the inserted checks are omitted.
        steps = [step for step in plan_steps(notebook, self.exercise_names) if step.statement]
        kernel_factory = partial(AnswerKeyKernel, self._teacher_files, self.exercise_names)
        with execute_steps(steps, kernel_factory, pool, timeout) as (log, worker):
            answer_key = worker.call(AnswerKeyKernel.build_answer_key, timeout=ANSWER_KEY_TIMEOUT)
        self._validate_answer_key(answer_key, log, notebook.path.name)
        module_contents = frozenset(_read_modules(self.support_files).values())
        return answer_key._replace(module_contents=module_contents)

    def _validate_answer_key(
        self, answer_key: AnswerKey, log: ExecutionLog, file_name: str
    ) -> None:
        """Raise InvalidInputError if `answer_key` may be incomplete. Other failures are allowed."""
        unreached_names = [name for name in self.exercise_names if not answer_key.checks[name]]
        # Identical statements are reported once.
        failure_messages = {failure.statement: failure.message for failure in log.list_failures()}
        has_failed_check = any(
            name in self.exercise_names
            for statement in failure_messages
            for name in statement.checked_names
        )
        if unreached_names or has_failed_check or log.has_terminated_worker:
            causes = list(failure_messages.values()) or [
                f"check({name}) was never called." for name in unreached_names
            ]
            raise InvalidInputError("\n".join([f"the lesson {file_name} does not run:", *causes]))


def load_packaged_lessons() -> list[Lesson]:
    """Return the lessons of the registry, in order. No notebook is read."""
    return [Lesson(lesson) for lesson in read_packaged_lessons()]


def _select_student_files(
    teacher_files: WorkspaceFiles, version: StudentVersion
) -> dict[str, Path | bytes]:
    """Return the files for a submission's workspace, without the teacher's private modules.

    A module is private if the handout omits it, and it either defines an exercise's function or is
    imported by the teacher's notebook, which means by code that the handout removes.
    """
    lesson = version.lesson
    private_names = set(collect_imported_modules(lesson.code, lesson.path.parent))
    for name, contents in _read_modules(teacher_files).items():
        function_names = find_function_names(contents.decode("utf-8-sig", errors="replace"))
        if function_names.intersection(version.notebook.checked_names):
            private_names.add(name)
    shared_files = {name: file for name, file in teacher_files.items() if name not in private_names}
    return shared_files | version.support_files


def _read_modules(files: WorkspaceFiles) -> dict[str, bytes]:
    """Return the contents of the Python files among `files`, by relative path."""
    return {
        name: file if isinstance(file, bytes) else file.read_bytes()
        for name, file in files.items()
        if name.endswith(".py")
    }
