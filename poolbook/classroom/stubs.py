"""Rewriting single statements for a student version: blank functions, and checks."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .statements import Statement, parse_cell

# The line that replaces the body of an exercise's function.
STUB_COMMENT = "# Your code here."
# The number of characters of a statement that a message quotes, at most.
MAX_EXCERPT_LENGTH = 50


def make_stub(definition: Statement) -> Statement:
    """Return a function definition with only the signature and docstring of `definition`."""
    node: Any = ast.parse(definition.original_source).body[0]
    return_annotation = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    signature = f"def {node.name}({ast.unparse(node.args)}){return_annotation}:"
    if ast.get_docstring(node):
        docstring_source = ast.get_source_segment(definition.original_source, node.body[0]) or ""
        body_lines = [docstring_source, STUB_COMMENT]
    else:
        body_lines = [STUB_COMMENT, "pass"]
    stub_source = "\n    ".join([signature, *body_lines])
    # The parser's source segment would omit a trailing STUB_COMMENT.
    return parse_cell(stub_source)[0]._replace(original_source=stub_source)


def remove_comments(statement: Statement) -> Statement:
    """Return `statement` in its normalized form if it may contain a comment, or else unchanged."""
    has_comment = "#" in statement.original_source
    return statement._replace(original_source=statement.source) if has_comment else statement


def find_solution_nodes(check: Statement) -> list[ast.expr]:
    """Return the `against` arguments of the `check` calls in a statement, or in its magic."""
    if not check.checked_names or check.parse_error:
        return []
    tree = ast.parse(check.source)
    nodes = list(_generate_solution_nodes(tree))
    if "get_ipython" in check.used_names:
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                for statement in parse_cell(node.value):
                    nodes += find_solution_nodes(statement)
    return nodes


def _generate_solution_nodes(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("check") | ast.Attribute(attr="check")):
                yield from node.args[1:2]
                yield from (keyword.value for keyword in node.keywords if keyword.arg == "against")


def extract_inline_solutions(
    check: Statement, reserve_name: Callable[[str], str]
) -> tuple[Statement, list[Statement]]:
    """Replace each ``against=lambda ...`` in `check` with a name.

    Parameters
    ----------
    check : Statement
        The statement to rewrite.
    reserve_name : callable
        A function from a preferred global name to a similar one that is not in use.

    Returns
    -------
    check : Statement
        The rewritten statement, or the original if it has no such argument.
    assignments : list of Statement
        The statements that bind those names.
    """
    if not check.checked_names or check.parse_error:
        return check, []
    tree = ast.parse(check.source)
    solution_nodes = set(_generate_solution_nodes(tree))
    assignments: list[Statement] = []

    class LambdaExtractor(ast.NodeTransformer):
        def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
            if node not in solution_nodes:
                return node
            name = reserve_name(f"{check.checked_names[0]}_solution")
            assignments.extend(parse_cell(f"{name} = {ast.unparse(node)}"))
            return ast.Name(name)

    rewritten_source = ast.unparse(LambdaExtractor().visit(tree))
    return (parse_cell(rewritten_source)[0] if assignments else check), assignments


def join_statements(statements: Iterable[Statement]) -> str:
    """Concatenate the original sources, with two blank lines around each function definition."""
    sources = []
    for statement in statements:
        padding = "\n\n" if statement.is_function_definition else ""
        sources.append(padding + statement.original_source + padding)
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(sources)).strip("\n")


def format_excerpt(statement: Statement) -> str:
    """Return the start of `statement` in backticks, for a message."""
    first_line = statement.original_source.partition("\n")[0]
    return f"`{first_line[:MAX_EXCERPT_LENGTH]}`"
