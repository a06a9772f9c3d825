"""Recognizing a copy of a function, whatever its name and the names of its variables.

A function's *shape* is the syntax tree of its body, without its docstring and with its own name,
its parameters and its local variables numbered. A lambda has the shape of the equivalent `def`.
"""

import ast
import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from .ipython_syntax import unwrap_magics
from .notebook import Cell
from .statements import parse_cell

# Captures the code in a fenced block of Markdown.
CODE_BLOCK_PATTERN = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)


class FunctionShape(NamedTuple):
    """A function's name, which is "" for an anonymous lambda, and its shape as text."""

    name: str
    shape: str


def find_cell_shapes(cell: Cell) -> list[FunctionShape]:
    """Return the functions in a code cell, or in the fenced blocks of a text cell."""
    sources = [cell.source] if cell.is_code else CODE_BLOCK_PATTERN.findall(cell.source)
    return [function for source in sources for function in find_shapes(source)]


def find_shapes(source: str) -> Iterator[FunctionShape]:
    """Yield each function in `source`, at any depth and inside magics, unless it is trivial.

    A lambda that is a value in a dict is omitted. It is probably one of a check's `mistakes`, and
    the teacher's trial answer may make the same mistake.
    """
    for statement in parse_cell(unwrap_magics(source)):
        if statement.parse_error:
            continue
        root = ast.parse(statement.source).body[0]
        nodes = list(ast.walk(root))
        dict_values = {
            value for node in nodes if isinstance(node, ast.Dict) for value in node.values
        }
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                name, body = node.name, node.body[1:] if ast.get_docstring(node) else node.body
            elif isinstance(node, ast.Lambda) and node not in dict_values:
                is_assigned = isinstance(root, ast.Assign | ast.AnnAssign) and root.value is node
                name = min(statement.bound_names, default="") if is_assigned else ""
                body = [ast.Return(node.body)]
            else:
                continue
            if shape := _compute_shape(name, node.args, body):
                yield FunctionShape(name, shape)


def _compute_shape(name: str, arguments: ast.arguments, body: list[ast.stmt]) -> str:
    """Return the shape, or "" if `body` reads no parameter or only returns one."""
    tree = ast.Module(copy.deepcopy(body), type_ignores=[])
    variables = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    parameter_names = [node.arg for node in ast.walk(arguments) if isinstance(node, ast.arg)]
    match body:
        case [ast.Return(ast.Name())]:
            return ""
    if not any(variable.id in parameter_names for variable in variables):
        return ""
    stored_names = [variable.id for variable in variables if isinstance(variable.ctx, ast.Store)]
    local_names = dict.fromkeys([*parameter_names, *stored_names])
    placeholders = {name: "<self>"} | {key: f"<{index}>" for index, key in enumerate(local_names)}
    for variable in variables:
        variable.id = placeholders.get(variable.id, variable.id)
    return ast.dump(tree)
