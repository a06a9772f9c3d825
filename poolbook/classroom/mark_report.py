"""The result of marking a submission, and its presentation in marks.csv and on the console."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..lessons.checking.exercise import Feedback
from .submissions import Submission, format_name_list

# Advice for a submission that may belong to a lesson that was not loaded.
LESSON_OPTION_ADVICE = "If it is a lesson of your own, name that with --lesson."


@dataclass(frozen=True)
class MarkedSubmission:
    """One row of marks.csv, and the contents of one feedback page.

    Attributes
    ----------
    submission : Submission
        What was marked.
    lesson_name : str
        The matching lesson, or "" if there is none.
    feedback : mapping of str to Feedback
        The feedback for each of the lesson's exercises, by name. It is empty if there is no mark.
    answer_sources : mapping of str to str
        The student's code for each exercise, which may be "".
    notes : sequence of str
        Sentences for both the student and the teacher.
    teacher_notes : sequence of str
        Sentences that are kept off the feedback page. They may name other students' files.
    """

    submission: Submission
    lesson_name: str = ""
    feedback: Mapping[str, Feedback] = field(default_factory=dict)
    answer_sources: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    teacher_notes: Sequence[str] = ()

    @property
    def mark(self) -> int:
        """The number of exercises whose status is "right"."""
        return sum(feedback.status == "right" for feedback in self.feedback.values())


def generate_csv_rows(
    results: Sequence[MarkedSubmission], page_names: Sequence[str]
) -> Iterator[list[object]]:
    """Yield the header of marks.csv, and then a row for each result and its feedback page."""
    sorted_by_lesson = sorted(results, key=lambda result: result.lesson_name)
    exercise_names = dict.fromkeys(name for result in sorted_by_lesson for name in result.feedback)
    message_headers = [f"{name} message" for name in exercise_names]
    leading_headers = ["File", "Student", "Lesson", "Mark", "Out of"]
    yield [*leading_headers, *exercise_names, "Notes", *message_headers, "Feedback page"]
    for result, page_name in zip(results, page_names, strict=True):
        identity = result.submission.file_name, result.submission.student_name, result.lesson_name
        score = (result.mark, len(result.feedback)) if result.feedback else ("", "")
        feedback_by_column = [result.feedback.get(name) for name in exercise_names]
        statuses = [feedback.status if feedback else "" for feedback in feedback_by_column]
        messages = [feedback.message if feedback else "" for feedback in feedback_by_column]
        notes = " ".join([*result.notes, *result.teacher_notes])
        yield [*identity, *score, *statuses, notes, *messages, page_name]


def print_summary(results: Sequence[MarkedSubmission]) -> None:
    """Print the status counts for each exercise, and the rows that the teacher should review."""
    current_results = [result for result in results if not result.submission.is_superseded]
    _print_status_counts([result for result in current_results if result.feedback])
    print()
    unmatched_names = []
    names_without_notebook = []
    names_with_notes = []
    for result in current_results:
        submission = result.submission
        if submission.notebook is None:
            names_without_notebook.append(submission.file_name)
        elif not result.lesson_name and not submission.notebook.read_error:
            unmatched_names.append(submission.file_name)
        elif result.notes or result.teacher_notes:
            names_with_notes.append(submission.file_name)
    if unmatched_names:
        print(f"No mark, since they fit no lesson: {format_name_list(unmatched_names)}")
        print(LESSON_OPTION_ADVICE)
    if names_with_notes:
        print(f"See the Notes column for: {format_name_list(names_with_notes)}")
    if names_without_notebook:
        print(f"Not notebooks, so not marked: {format_name_list(names_without_notebook)}")
    if superseded_count := len(results) - len(current_results):
        print(f"{superseded_count} superseded attempt(s) have rows, but are not counted above.")


def _print_status_counts(results: Sequence[MarkedSubmission]) -> None:
    for lesson_name in sorted({result.lesson_name for result in results}):
        lesson_results = [result for result in results if result.lesson_name == lesson_name]
        print(f"\n{lesson_name}: {len(lesson_results)} handed in")
        for exercise_name in lesson_results[0].feedback:
            counts = Counter(result.feedback[exercise_name].status for result in lesson_results)
            columns = [f"{counts[status]:4} {status}" for status in ("right", "wrong", "blank")]
            print(f"  {exercise_name:22}", *columns)
