"""Rendering one student's feedback as a self-contained HTML page, for a screen or a printer.

The page has no script and loads nothing. All text from a submission is escaped.
"""

from functools import cache
from html import escape
from importlib.resources import files

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..lessons.checking.exercise import Feedback
from .mark_report import MarkedSubmission

# Identifies a file as a feedback page.
GENERATOR_TAG = '<meta name="generator" content="poolbook mark">'
# The label of each status. The symbol distinguishes them in black and white.
STATUS_LABELS = {"right": "✓ Correct", "wrong": "✗ Not correct", "blank": "○ Not started"}
# The number of characters of one piece of code or message that a page shows, at most.
MAX_TEXT_LENGTH = 10_000


def render_feedback_page(result: MarkedSubmission) -> str:
    """Return the page for `result`. It omits `MarkedSubmission.teacher_notes`."""
    title = f"{result.submission.student_name}: {result.lesson_name or 'no mark'}"
    sections = [_render_header(result), _render_notes(result)]
    for name, feedback in result.feedback.items():
        sections.append(_render_exercise(name, feedback, result.answer_sources[name]))
    body = "\n".join(sections)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
{GENERATOR_TAG}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>
{_read_style_sheet()}</style>
</head>
<body>
{body}
</body>
</html>
"""


@cache
def _read_style_sheet() -> str:
    return files(__package__).joinpath("feedback_page.css").read_text("utf-8")


def _render_header(result: MarkedSubmission) -> str:
    submission = result.submission
    subtitle = f"Feedback on {result.lesson_name}" if result.lesson_name else "Feedback"
    if result.feedback:
        mark = f"<strong>{result.mark}</strong> out of {len(result.feedback)}"
    else:
        mark = "No mark"
    if submission.is_superseded:
        mark += "<br>superseded"
    return f"""<header>
<div>
<p>{escape(subtitle)}</p>
<h1 dir="auto">{escape(submission.student_name)}</h1>
<p class="file">{escape(submission.file_name)}</p>
</div>
<p class="mark">{mark}</p>
</header>"""


def _render_notes(result: MarkedSubmission) -> str:
    notes = list(result.notes)
    if not result.feedback:
        notes.append("Nothing was marked. Ask your teacher what to do next.")
    if not notes:
        return ""
    items = "".join(f"<li>{escape(_truncate_text(note))}</li>" for note in notes)
    return f'<section class="notes"><h2>About your submission</h2><ul>{items}</ul></section>'


def _render_exercise(name: str, feedback: Feedback, source: str) -> str:
    parts = [
        f"<h2><code>{escape(name)}</code> <span>{STATUS_LABELS[feedback.status]}</span></h2>",
        f'<p class="message">{escape(_truncate_text(feedback.message))}</p>',
    ]
    if source:
        # The formatter escapes the code.
        code = highlight(_truncate_text(source), PythonLexer(), HtmlFormatter(nowrap=True))
        parts.append(f"<h3>Your code</h3><pre>{code}</pre>")
    if feedback.output:
        parts.append(f"<h3>It printed</h3><pre>{escape(_truncate_text(feedback.output))}</pre>")
    return f'<section class="exercise {feedback.status}">{"".join(parts)}</section>'


def _truncate_text(text: str) -> str:
    return text if len(text) <= MAX_TEXT_LENGTH else f"{text[:MAX_TEXT_LENGTH]}…"
