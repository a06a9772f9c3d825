"""The import behavior of the lessons package, and the tracebacks in a student's kernel."""

import re
import subprocess
import sys

import nbformat
from nbclient import NotebookClient

ANSI_COLOR_PATTERN = r"\x1b\[[\d;]*m"


def test_importing_poolbook_does_not_import_the_lessons():
    code = "import poolbook, sys; print('poolbook.lessons' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_kernel_traceback_contains_the_unmodified_source_line():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell('x = int("a")')])
    [error] = NotebookClient(notebook, allow_errors=True).execute().cells[0].outputs
    assert 'x = int("a")' in re.sub(ANSI_COLOR_PATTERN, "", "".join(error.traceback))
