"""The ``poolbook mark`` command, which writes a row and a feedback page for each submission.

Each submission is matched to the most similar lesson, and run in its own worker process against
that lesson's answer key. An exercise earns one mark if any check of its answer passed.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from ..csv_export import write_csv
from ..errors import InvalidInputError
from ..lessons.checking.exercise import Feedback
from ..workers.pool import WorkerPool
from .answer_key import Lesson, load_packaged_lessons
from .disk_space import require_free_space
from .execution_plan import plan_steps
from .executor import STATEMENT_TIMEOUT, ExecutionLog, map_with_progress
from .feedback_directory import make_page_names, prepare_feedback_directory, write_feedback_pages
from .feedback_page import render_feedback_page
from .file_types import is_result_name
from .mark_report import LESSON_OPTION_ADVICE, MarkedSubmission, generate_csv_rows, print_summary
from .notebook import Notebook
from .packaged_lessons import find_notebook
from .result_files import prepare_result_path, write_result
from .statements import Statement, find_function_names
from .submission_runner import KernelStartError, run_submission
from .submissions import Submission, load_submissions
from .workspace import WorkspaceFiles

# The number of failed statements that one submission's notes describe, at most.
MAX_REPORTED_FAILURES = 5
# A call of `check`, which may contain the solution, and all that follows it in unparsed code.
CHECK_CALL_PATTERN = re.compile(r"^.*\bcheck\((?s:.*)", re.MULTILINE)


def mark_submissions(
    pool: WorkerPool, folder: Path, seconds: float = STATEMENT_TIMEOUT, lesson: Sequence[Path] = ()
) -> None:
    """Run and mark every submission, write marks.csv and feedback/, and print a summary.

    Parameters
    ----------
    pool : WorkerPool
        The result of `start_kernel_pool`. The caller closes it.
    folder : Path
        A directory or a zip archive of submissions. The results are written inside the directory,
        or next to the archive.
    seconds : float, default 10
        The timeout for each statement, in seconds of CPU time plus sleep. The timeouts of checks
        are proportional to it. At the default they are 3 times those in a notebook: 60 seconds
        for a call of a student's function, and 6 for a move. Below 3.4, marking is the stricter.
    lesson : sequence of Path, optional
        The teacher's own lessons, which are used in addition to the packaged ones.

    Raises
    ------
    InvalidInputError
        If `folder` is invalid or has no notebooks, or a lesson is missing, has no exercise or
        does not run.
    OSError
        If a result cannot be written, or the temporary directory is full.
    """
    csv_path = prepare_result_path(folder, "marks.csv")
    feedback_directory = prepare_feedback_directory(csv_path.parent)
    custom_lesson_paths = [find_notebook(name) for name in lesson]
    submissions, private_paths = load_submissions(
        folder, pool.temporary_directory, custom_lesson_paths
    )
    lessons = _load_lessons(custom_lesson_paths, pool, seconds)
    lesson_files = {each: _select_lesson_files(each, private_paths) for each in lessons}
    count = sum(submission.notebook is not None for submission in submissions)
    print(f"Marking {count} notebook(s). This runs the students' code on this computer.")
    mark_submission = partial(_mark_submission, lesson_files, pool, seconds)
    results = map_with_progress(mark_submission, submissions, pool, "marking")
    page_names = make_page_names(results)
    write_result(csv_path, partial(write_csv, rows=generate_csv_rows(results, page_names)))
    pages = dict(zip(page_names, map(render_feedback_page, results), strict=True))
    write_feedback_pages(feedback_directory, pages)
    print_summary(results)


def _load_lessons(custom_paths: list[Path], pool: WorkerPool, timeout: float) -> list[Lesson]:
    """Return the custom lessons, and then the packaged ones. The first wins a tie in similarity."""
    custom_lessons = [Lesson(path) for path in custom_paths]
    for lesson in custom_lessons:
        if not lesson.exercise_names:
            raise InvalidInputError(
                f"the lesson {lesson.name} has no exercise: it never calls check()"
            )
        require_free_space(pool.temporary_directory, lesson.support_files)
        lesson.get_answer_key(pool, timeout)  # Reject an invalid lesson before marking starts.
    return custom_lessons + load_packaged_lessons()


def _select_lesson_files(lesson: Lesson, private_paths: set[Path]) -> WorkspaceFiles:
    """Return the files of `lesson`, without any students' files or results that are beside it."""
    return {
        name: source
        for name, source in lesson.support_files.items()
        if source not in private_paths and not is_result_name(name.partition("/")[0])
    }


def _mark_submission(
    lesson_files: Mapping[Lesson, WorkspaceFiles],
    pool: WorkerPool,
    timeout: float,
    submission: Submission,
) -> MarkedSubmission:
    """Match `submission` to one of the lessons in `lesson_files`, and run it."""
    notebook = submission.notebook
    notes = submission.list_notes()
    if notebook is None:
        return MarkedSubmission(submission, notes=notes)
    lesson = max(lesson_files, key=lambda lesson: lesson.compute_similarity(notebook))
    if lesson.compute_similarity(notebook) == 0:
        if notebook.read_error:
            return MarkedSubmission(submission, notes=notes)
        notes.append("It fits no lesson.")
        return MarkedSubmission(submission, notes=notes, teacher_notes=[LESSON_OPTION_ADVICE])

    steps = plan_steps(notebook, lesson.exercise_names, lesson.provided_code)
    files = {**lesson_files[lesson], **submission.workspace.files}
    try:
        log = run_submission(steps, files, lesson.get_answer_key(pool, timeout), pool, timeout)
    except KernelStartError as error:
        return MarkedSubmission(submission, lesson.name, notes=notes, teacher_notes=[str(error)])

    feedback = {name: _select_feedback(log, name) for name in lesson.exercise_names}
    has_failure = bool(log.errors) or any(item.status == "wrong" for item in feedback.values())
    return MarkedSubmission(
        submission,
        lesson.name,
        feedback,
        answer_sources={name: _find_answer_source(log, name, lesson) for name in feedback},
        notes=[*notes, *_generate_notes(notebook, log, feedback)],
        teacher_notes=[
            *_describe_unknown_checks(notebook, lesson),
            *submission.describe_workspace(lesson_files[lesson], has_failure),
        ],
    )


def _select_feedback(log: ExecutionLog, exercise_name: str) -> Feedback:
    """Return the best attempt's feedback. A definition that failed is "wrong", not "blank"."""
    attempt = log.find_best_attempt(exercise_name)
    if attempt and attempt.feedback.status != "blank":
        return attempt.feedback
    if failure := log.find_definition_failure(exercise_name):
        return Feedback("wrong", failure.message)
    if attempt:
        return attempt.feedback
    return Feedback("blank", f"There is no function called {exercise_name}.")


def _find_answer_source(log: ExecutionLog, exercise_name: str, lesson: Lesson) -> str:
    """Return the student's statements in the cell that defined the marked answer, or ""."""
    attempt = log.find_best_attempt(exercise_name)
    is_blank = attempt is None or attempt.feedback.status == "blank"
    steps = log.steps[: attempt.step_index + 1] if attempt and not is_blank else log.steps

    def is_student_code(statement: Statement) -> bool:
        is_check = bool(statement.checked_names) and not statement.parse_error
        return not is_check and statement.source not in lesson.provided_code

    statements = [(step.cell_number, step.statement) for step in steps if step.statement]
    cell_numbers = [
        cell_number
        for cell_number, statement in statements
        if exercise_name in statement.bound_names and is_student_code(statement)
    ]
    sources = [
        CHECK_CALL_PATTERN.sub("", statement.source)
        if statement.parse_error
        else statement.original_source
        for cell_number, statement in statements
        if cell_number in cell_numbers[-1:] and is_student_code(statement)
    ]
    return "\n".join(sources).strip("\n")


def _generate_notes(
    notebook: Notebook, log: ExecutionLog, feedback: dict[str, Feedback]
) -> Iterator[str]:
    """Yield a sentence for each answer that is in a text cell, and each failed statement."""
    unsolved_names = {name for name in feedback if feedback[name].status != "right"}
    for cell_number, cell in enumerate(notebook.cells, 1):
        # A <details> element contains the lesson's own solution, not the student's answer.
        if not cell.is_code and "<details>" not in cell.source:
            for name in sorted(unsolved_names & find_function_names(cell.source)):
                yield (
                    f"Cell {cell_number} holds {name} as text, not as code, so that was not marked."
                )

    failures = log.list_failures()
    for failure in failures[:MAX_REPORTED_FAILURES]:
        yield failure.message
    if len(failures) > MAX_REPORTED_FAILURES:
        yield f"{len(failures) - MAX_REPORTED_FAILURES} more statement(s) failed."


def _describe_unknown_checks(notebook: Notebook, lesson: Lesson) -> Iterator[str]:
    """Yield a note if `notebook` checks a function that is not an exercise of `lesson`."""
    names = ", ".join(name for name in notebook.checked_names if name not in lesson.exercise_names)
    if names:
        yield f"It also checks {names}, which the mark leaves out: was an exercise renamed?"
        yield LESSON_OPTION_ADVICE
