"""Parsing a cell into statements, and the amount of work that a long cell takes."""

import ast
import sys
from pathlib import Path

import pytest

from poolbook.classroom.execution_plan import plan_steps
from poolbook.classroom.notebook import Cell, Notebook
from poolbook.classroom.statements import parse_cell

# For each kind of long cell, the template of a line. Each line depends on the previous one.
LINE_TEMPLATES = {
    "assignments": "x{next} = x{index} + 1",
    "magics": "x{next} = %time x{index}",
    "shell commands": "!echo don't {index}",
    "syntax errors": "x{next} = = x{index}",
    "open brackets": "x{next} = (x{index}]",
}


def test_a_digest_ignores_formatting_and_is_the_same_in_every_python_version():
    sources = "from a import b\nx = f'{b[\"k\"]!r:>3}'", 'from a import (b,)\nx=f"{b["k"]!r:>3}" #'
    expected_digests = ["8ae9cfedb1b38c7e", "16f7055cbcd2b6e1"]
    for source in sources:
        assert [statement.digest for statement in parse_cell(source)] == expected_digests
    values = "0", "0.0", "False", "None", "''", "()", "[]"
    assert len({parse_cell(f"x = {value}")[0].digest for value in values}) == len(values)


@pytest.mark.parametrize(
    ("source", "expected_sources", "has_error"),
    [
        ("é = 'ü'; y = [\r\n1]\r\n", ["é = 'ü'", "y = [\n1]"], False),
        ("x = (7\n% 2)\ny = '''\n!a\n'''", ["x = (7\n% 2)", "y = '''\n!a\n'''"], False),
        ("if x:\n    !a\ny = 1", ["if x:\n    get_ipython().system('a')", "y = 1"], False),
        ("x = [\n1,\n]\ny = (\nz = 1", ["x = [\n1,\n]"], True),
        ("x = 1\n@f\ndef g():\ncheck(g)", ["x = 1"], True),
        ("x = 1\ndef f(a, a): pass", ["x = 1"], True),
        ("x = 1\ny = %\\", ["x = 1"], True),
        ("x = 1\ny = '\0'", ["x = 1"], True),
        ("x = 1\ny = '\ud83c'", ["x = 1"], True),
        ("x = 1\n" * 99 + "def f(x)\n    pass", ["x = 1"] * 99, True),
    ],
)
def test_the_statements_before_a_syntax_error_are_kept(source, expected_sources, has_error):
    statements = parse_cell(source)
    valid = [statement.original_source for statement in statements if not statement.parse_error]
    assert (valid, len(statements) - len(valid)) == (expected_sources, has_error)


def count_planning_work(template, line_count, monkeypatch):
    """Return the number of function calls made, plus the number of characters parsed."""
    lines = [template.format(index=index, next=index + 1) for index in range(line_count)]
    source = "\n".join([*lines, f"def f(): return x{line_count}"])
    notebook = Notebook(Path("long"), (Cell("code", source, "", frozenset()),))
    work = 0
    original_parse = ast.parse

    def count_characters(text):
        nonlocal work
        work += len(text)
        return original_parse(text)

    def count_call(*_arguments):
        nonlocal work
        work += 1

    with monkeypatch.context() as patch:
        patch.setattr(ast, "parse", count_characters)
        sys.setprofile(count_call)
        try:
            plan_steps(notebook, ["f"])
        finally:
            sys.setprofile(None)
    return work


@pytest.mark.parametrize("kind", LINE_TEMPLATES)
def test_parsing_and_planning_are_linear_in_the_length_of_a_cell(kind, monkeypatch):
    _, short_work, long_work = (
        count_planning_work(LINE_TEMPLATES[kind], line_count, monkeypatch)
        for line_count in (1, 150, 600)  # The first call loads the packaged lessons.
    )
    assert long_work < 4.4 * short_work
