"""Builders for submissions and custom lessons, and helpers that run the `poolbook` command."""

import contextlib
import csv
import io
import zipfile

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from poolbook.cli import main
from poolbook.lessons.exercises import LESSONS

from .lesson_answers import get_solution_source
from .paths import NOTEBOOKS


def write_notebook(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def write_submission(path, lesson="01_friction", before=(), after=(), **answers):
    """Write a copy of a packaged lesson with every exercise solved, and return `path`.

    `answers` maps an exercise name to source that replaces its solution and its check. `before`
    has code cells to insert after the first code cell, and `after` has code cells to append.
    """
    notebook = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", 4)
    for cell in notebook.cells:
        for name in LESSONS[lesson]:
            if cell.cell_type == "code" and f"def {name}(" in cell.source:
                preamble = cell.source.partition(f"def {name}(")[0]
                solution = f"{get_solution_source(name)}\n\ncheck({name})"
                cell.source = preamble + answers.get(name, solution)
                break
    insertion_index = [cell.cell_type for cell in notebook.cells].index("code") + 1
    notebook.cells[insertion_index:insertion_index] = map(new_code_cell, before)
    notebook.cells += map(new_code_cell, after)
    return write_notebook(path, notebook)


def write_custom_lesson(path, *code_sources, title="# Doubling", solution_sources=()):
    """Write a title cell and code cells. Those in `solution_sources` are tagged "solution"."""
    cells = [new_markdown_cell(title), *map(new_code_cell, code_sources)]
    for cell in cells:
        cell.metadata.tags = ["solution"] if cell.source in solution_sources else []
    return write_notebook(path, new_notebook(cells=cells))


def copy_notebook(source_path, target_path, old="", new=""):
    """Copy a notebook, replacing the text `old` with `new` in every cell. Return `target_path`."""
    notebook = nbformat.read(source_path, 4)
    assert any(old in cell.source for cell in notebook.cells), old
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    return write_notebook(target_path, notebook)


def make_notebook_bytes(*code_sources):
    """Return a notebook file that has one code cell for each of `code_sources`."""
    cells = [new_code_cell(source, id=f"cell-{index}") for index, source in enumerate(code_sources)]
    return nbformat.writes(new_notebook(cells=cells)).encode()


def make_archive_bytes(members):
    """Return a zip archive of `members`, which is a dict or a list of (name, contents) pairs."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, contents)
    return buffer.getvalue()


def write_archive(path, members):
    """Write the result of `make_archive_bytes`, and return `path`."""
    path.write_bytes(make_archive_bytes(members))
    return path


def write_files(directory, files):
    """Write `files`, which maps relative paths to text or bytes, and return `directory`."""
    for name, contents in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return directory


def run_command(*arguments):
    """Run the `poolbook` command in this process, and return its standard output."""
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        main([str(argument) for argument in arguments])
    return stdout.getvalue()


def list_names(directory):
    """Return the sorted names of the entries in `directory`."""
    return sorted(path.name for path in directory.iterdir())


def snapshot_directory(directory):
    """Map each path below `directory` to its contents, or to None if it is not a file."""
    return {path: path.read_bytes() if path.is_file() else None for path in directory.rglob("*")}


def read_csv_rows(path, key_column="File"):
    """Return the rows of a CSV file as dicts, keyed by their value in `key_column`."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key_column]: row for row in csv.DictReader(file)}
