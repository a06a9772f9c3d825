"""Wall time and peak memory of the commands `poolbook handout`, `mark` and `league`."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from poolbook.classroom.notebook import read_notebook
from poolbook.lessons.exercises import LESSONS
from tests.support.lesson_answers import get_solution_source
from tests.support.submissions import make_notebook_bytes, read_csv_rows, write_submission

from .timing import print_result

# The number of submissions in a typical class.
CLASS_SIZE = 30
# The size of the attachment that each student submits, in bytes.
ATTACHMENT_SIZE = 2_000_000
# The number of lines in a long cell, such as pasted data.
LONG_CELL_LINE_COUNT = 3_000
# Bodies of `my_player` that must forfeit.
BROKEN_PLAYER_BODIES = "while True: pass", "return 1 / 0", "raise SystemExit"
# The interval between memory samples, in seconds.
SAMPLE_INTERVAL = 0.25


def measure_command(label: str, *arguments: str | Path) -> float:
    """Print the command's wall time and its peak total PSS (Linux only), and return the time."""
    command = [sys.executable, "-m", "poolbook.cli", *arguments]
    peak_bytes = 0
    start_time = time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                process_tree = [process, *process.children(recursive=True)]
                total_bytes = sum(member.memory_full_info().pss for member in process_tree)
                peak_bytes = max(peak_bytes, total_bytes)
            time.sleep(SAMPLE_INTERVAL)
    assert process.returncode == 0
    duration = time.perf_counter() - start_time
    print_result(label, duration, f"{peak_bytes / 1e6:.0f} MB")
    return duration


def measure_marking(lesson: str, submission_count: int, attachment_size: int = 0) -> float:
    """Mark a flat directory, with an attachment for each student unless its size is 0."""
    label = f"mark {submission_count} submissions of {lesson}"
    if attachment_size:
        label += f", {attachment_size / 1e6:g} MB attached"
    with TemporaryDirectory() as directory:
        for index in range(submission_count):
            write_submission(Path(directory, f"{index}.ipynb"), lesson)
            if attachment_size:
                Path(directory, f"{index}.pdf").write_bytes(bytes(attachment_size))
        duration = measure_command(label, "mark", directory)
        marks = [int(row["Mark"]) for row in read_csv_rows(Path(directory, "marks.csv")).values()]
        assert marks == [len(LESSONS[lesson])] * submission_count
    return duration


def measure_scaling(attachment_size: int) -> None:
    """Print how many times as long 10 classes take as one. The target is at most 11."""
    class_duration = measure_marking("01_friction", CLASS_SIZE, attachment_size)
    cohort_duration = measure_marking("01_friction", 10 * CLASS_SIZE, attachment_size)
    print(f"  10 times the submissions take {cohort_duration / class_duration:.1f} times as long")


def measure_long_cell(line_count: int) -> None:
    """Time one read of a notebook, since `parse_cell` caches its result."""
    source = "\n".join(f"reading_{index} = {index} / {line_count}" for index in range(line_count))
    with TemporaryDirectory() as directory:
        path = Path(directory, "long.ipynb")
        path.write_bytes(make_notebook_bytes(source))
        start_time = time.perf_counter()
        assert len(read_notebook(path).statements) == line_count
        print_result(f"read a cell of {line_count:,} lines", time.perf_counter() - start_time)


def measure_league(submission_count: int) -> None:
    broken_count = len(BROKEN_PLAYER_BODIES)
    with TemporaryDirectory() as directory:
        for index in range(submission_count):
            if index < broken_count:
                source = f"def my_player(game):\n    {BROKEN_PLAYER_BODIES[index]}"
            else:
                # Replace the solution's power of 40, so that no two players are identical.
                source = get_solution_source("my_player").replace("40", str(25 + index))
            write_submission(Path(directory, f"{index}.ipynb"), "05_search", my_player=source)
        label = f"league of {submission_count} submissions, {broken_count} broken, 2 racks a pair"
        measure_command(label, "league", directory, "--racks=2")
        rows = read_csv_rows(Path(directory, "league.csv"), "Entry").values()
        assert sum(bool(row["Forfeit"]) for row in rows) == broken_count


def main() -> None:
    with TemporaryDirectory() as directory:
        measure_command("handout", "handout", directory)
    for lesson in LESSONS:
        measure_marking(lesson, CLASS_SIZE)
    measure_scaling(attachment_size=0)
    measure_scaling(ATTACHMENT_SIZE)
    measure_long_cell(LONG_CELL_LINE_COUNT)
    measure_long_cell(10 * LONG_CELL_LINE_COUNT)
    measure_league(CLASS_SIZE)
