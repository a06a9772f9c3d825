"""Marking knows the packaged lessons from the registry and from generated fingerprints."""

import json
import shutil
from pathlib import Path

import pytest

from poolbook.classroom import packaged_lessons
from poolbook.classroom.answer_key import load_packaged_lessons
from poolbook.classroom.execution_plan import plan_steps
from poolbook.classroom.notebook import Cell, Notebook
from poolbook.lessons.exercises import LESSONS
from scripts.refresh_notebooks import CURRENT_EDITION_PATH, format_edition
from tests.support.paths import FIXTURES, NOTEBOOKS
from tests.support.submissions import (
    read_csv_rows,
    run_command,
    write_custom_lesson,
    write_submission,
)

RELEASED_LESSONS = json.loads((FIXTURES / "lessons-0.1.json").read_text("utf-8"))


def test_the_stored_fingerprints_are_those_of_the_notebooks():
    """After editing a lesson, run scripts/refresh_notebooks.py."""
    assert json.loads(CURRENT_EDITION_PATH.read_bytes()) == json.loads(format_edition(NOTEBOOKS))


@pytest.mark.parametrize("name", RELEASED_LESSONS)
def test_a_copy_of_the_first_release_is_matched_and_its_figures_are_skipped(name):
    sources = RELEASED_LESSONS[name]["cells"]
    notebook = Notebook(
        Path("copy"), tuple(Cell("code", text, "", frozenset()) for text in sources)
    )
    lesson = max(load_packaged_lessons(), key=lambda lesson: lesson.compute_similarity(notebook))
    assert (lesson.name, lesson.exercise_names) == (name, LESSONS[name])
    steps = plan_steps(notebook, lesson.exercise_names, lesson.provided_code)
    planned_sources = [step.statement.source for step in steps if step.statement]
    assert len(planned_sources) < len(notebook.statements) / 2
    assert all(f"check({exercise})" in planned_sources for exercise in LESSONS[name])


def test_marking_reads_nothing_in_the_notebook_directory(tmp_path, monkeypatch):
    workspace = shutil.copytree(NOTEBOOKS, tmp_path / "notebooks")
    write_submission(workspace / "01_friction.ipynb", speed_after="def speed_after(p, d)")
    write_submission(workspace / "01_friction-Copy1.ipynb")
    write_custom_lesson(workspace / "Untitled.ipynb", "check(undefined)")
    monkeypatch.setattr(packaged_lessons, "get_notebook_directory", lambda: workspace)
    write_submission(tmp_path / "class/a.ipynb")
    run_command("mark", tmp_path / "class")
    row = read_csv_rows(tmp_path / "class/marks.csv")["a.ipynb"]
    assert (row["Lesson"], row["Mark"], row["Out of"]) == ("01_friction", "3", "3")
