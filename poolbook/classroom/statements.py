"""Static analysis of notebook code: its top-level statements and their dependencies.

The unit of execution is the top-level statement, not the cell, so that a statement that fails or
hangs does not affect the rest of its cell.

`parse_cell` translates IPython syntax to Python, parses it, and records for each statement the
global names that it uses, binds and mutates. If a cell has a syntax error, the longest prefix that
parses is kept, and the remainder becomes one statement with `parse_error` set.

`find_required_statements` computes a backward slice. It starts with a set of names, selects every
statement that binds or mutates one of them, adds the names that those statements use, and repeats
until no name is added. It ignores statement order, so it may select more than is necessary.
It does not detect mutation through an argument, as in ``fill(cases)``.
"""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from symtable import SymbolTable, symtable
from typing import NamedTuple

from .digests import compute_syntax_digest, compute_text_digest
from .ipython_syntax import PARSE_ERRORS, translate_cell

# The first line of a cell magic that runs the rest of its cell as ordinary code.
WRAPPER_MAGIC_PATTERN = re.compile(r"\A\s*%%(time|capture|prun)\b.*")
# An unindented line that is not a comment.
TOP_LEVEL_LINE_PATTERN = re.compile(r"[^\s#]")
# Captures the first argument of a line that calls `check`, in code that does not parse.
CHECK_LINE_PATTERN = re.compile(r"^[ \t]*check\((\w+)", re.MULTILINE)
# Captures the module that a translated ``%%writefile`` or ``%%file`` cell writes.
WRITTEN_MODULE_PATTERN = re.compile(r"run_cell_magic\('(?:write)?file', '[^']*?(\w+)\.py")
# The number of prefixes of an invalid cell that are parsed, at most.
MAX_PREFIX_COUNT = 50


class Statement(NamedTuple):
    """A top-level statement of a code cell.

    Attributes
    ----------
    source : str
        The code as normalized by `ast.unparse`, so that copies that differ only in formatting and
        comments are equal. If `parse_error` is set, it is the unparsed text.
    original_source : str
        The code with its author's formatting and inner comments. Magics are translated to Python.
    digest : str
        A hash that, like `source`, ignores formatting. It is the same in every Python version.
    used_names : frozenset of str
        The global names that it reads or mutates. Reads in its function bodies are included.
    bound_names : frozenset of str
        The global names that it assigns, defines or imports.
    mutated_names : frozenset of str
        The names of objects that it may modify in place: `a` in ``a[0] = 1`` or ``a.append(1)``.
    checked_names : tuple of str
        The names of the functions that it passes to `check`.
    parse_error : str
        The parser's error message, or "" if the statement is valid Python.
    """

    source: str
    original_source: str = ""
    digest: str = ""
    used_names: frozenset[str] = frozenset()
    bound_names: frozenset[str] = frozenset()
    mutated_names: frozenset[str] = frozenset()
    checked_names: tuple[str, ...] = ()
    parse_error: str = ""

    @property
    def is_function_definition(self) -> bool:
        """Whether it is a valid `def` statement, with or without decorators."""
        return not self.parse_error and re.match(r"(@.*\n)*def ", self.source) is not None

    @property
    def is_import(self) -> bool:
        """Whether it is a valid `import` or ``from ... import`` statement."""
        return not self.parse_error and re.match(r"(lazy )?(import|from) ", self.source) is not None

    @property
    def has_deferred_code(self) -> bool:
        """Whether it defines a function, class or lambda, which resolves names when called."""
        return re.search(r"^(def|class) |\blambda\b", self.source, re.MULTILINE) is not None

    @property
    def written_module_name(self) -> str:
        """The name of the module that it writes with ``%%writefile``, or ""."""
        match = WRITTEN_MODULE_PATTERN.search(self.source)
        return match[1] if match else ""

    @property
    def is_check_call(self) -> bool:
        """Whether the whole statement is a call of `check`."""
        is_valid_check = bool(self.checked_names) and not self.parse_error
        return is_valid_check and self.source.startswith("check(")


def find_function_names(text: str) -> frozenset[str]:
    """Return the names that follow `def` in `text`, which need not be valid Python."""
    return frozenset(re.findall(r"^[ \t]*def +(\w+)", text, re.MULTILINE))


@lru_cache(maxsize=2000)  # Submissions of one lesson have most of their cells in common.
def parse_cell(cell_source: str) -> tuple[Statement, ...]:
    """Split a code cell into statements. Invalid code becomes one final statement."""
    with warnings.catch_warnings(action="ignore"):
        lines = translate_cell(WRAPPER_MAGIC_PATTERN.sub("", cell_source)).split("\n")
        nodes, line_count, error = _parse_longest_prefix(lines)
        statements = []
        segments = _extract_segments(nodes, lines[:line_count])
        for node, segment in zip(nodes, segments, strict=True):
            try:
                statements.append(_analyze_statement(node, segment))
            except PARSE_ERRORS as analysis_error:  # For example, a duplicate parameter name.
                line_count, error = node.lineno - 1, analysis_error
                break
    if error:
        statements.append(_make_invalid_statement("\n".join(lines[line_count:]), error))
    return tuple(statements)


def _parse_longest_prefix(lines: list[str]) -> tuple[list[ast.stmt], int, Exception | None]:
    """Parse the lines before the first invalid top-level block.

    Returns
    -------
    nodes : list of ast.stmt
        The statements of that prefix.
    line_count : int
        Its length.
    error : Exception or None
        The error from parsing all `lines`, if any.
    """
    first_error = None
    line_count = len(lines)
    for _ in range(MAX_PREFIX_COUNT):
        try:
            return ast.parse("\n".join(lines[:line_count])).body, line_count, first_error
        except PARSE_ERRORS as error:
            first_error = first_error or error
            error_line_number = getattr(error, "lineno", None) or line_count
        # Cut before the block that contains the error.
        line_count = max(min(error_line_number, line_count) - 1, 0)
        while line_count > 0 and not TOP_LEVEL_LINE_PATTERN.match(lines[line_count]):
            line_count -= 1
    return [], 0, first_error


def _extract_segments(nodes: list[ast.stmt], lines: list[str]) -> Iterator[str]:
    """Yield the text of each node. `ast.get_source_segment` would split `lines` for each one."""
    encoded_lines = [f"{line}\n".encode() for line in lines]  # Column offsets count UTF-8 bytes.
    line_offsets = [0, *accumulate(map(len, encoded_lines))]
    encoded_source = b"".join(encoded_lines)
    for node in nodes:
        start = line_offsets[node.lineno - 1] + node.col_offset
        end = line_offsets[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        yield encoded_source[start:end].decode()


def _make_invalid_statement(text: str, error: Exception) -> Statement:
    """Build the `Statement` for `text`, which does not parse, with the names that it shows."""
    return Statement(
        source=text,
        original_source=text,
        digest=compute_text_digest(text),
        bound_names=find_function_names(text),
        checked_names=tuple(CHECK_LINE_PATTERN.findall(text)),
        parse_error=f"{type(error).__name__}: {error}".replace("<unknown>, ", ""),
    )


def _analyze_statement(node: ast.stmt, segment: str) -> Statement:
    """Build the `Statement` for the top-level `node`, whose original text is `segment`."""
    source = ast.unparse(node)
    # IPython allows top-level `await`, but symtable rejects it.
    scope = symtable(re.sub(r"\b(await|async) ", "", source), "cell", "exec")
    used_names = _find_global_reads(scope)
    bound_names = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_local()}
    mutated_names = set(_find_mutated_names(node))
    checked_names = list(_find_checked_names(node))
    if "get_ipython" in used_names:
        # A translated magic has its code in a string literal. Treat every identifier as used.
        used_names.update(re.findall(r"\w+", source.replace("\\n", " ")))
        checked_names += re.findall(r"\bcheck\((\w+)", source)

    # The source segment of a definition excludes its decorators.
    decorators = getattr(node, "decorator_list", [])
    decorator_lines = "".join(f"@{ast.unparse(decorator)}\n" for decorator in decorators)
    return Statement(
        source=source,
        original_source=decorator_lines + segment,
        digest=compute_syntax_digest(node),
        used_names=frozenset(used_names | mutated_names),
        bound_names=frozenset(bound_names),
        mutated_names=frozenset(mutated_names),
        checked_names=tuple(checked_names),
    )


def _find_global_reads(scope: SymbolTable) -> set[str]:
    """Return the global names that are read in `scope` or in a scope nested in it."""
    names = {
        symbol.get_name()
        for symbol in scope.get_symbols()
        if symbol.is_referenced() and symbol.is_global()
    }
    return names.union(*map(_find_global_reads, scope.get_children()))


def _find_mutated_names(statement_node: ast.stmt) -> Iterator[str]:
    """Yield the name of each object that the statement may modify in place."""
    for node in _walk_outside_functions(statement_node):
        match node:
            case (
                ast.Subscript(value=ast.Name(name), ctx=ast.Store())  # name[key] = value
                | ast.Attribute(value=ast.Name(name), ctx=ast.Store())  # name.attribute = value
                | ast.Expr(ast.Call(func=ast.Attribute(value=ast.Name(name))))  # name.method()
                | ast.AugAssign(target=ast.Name(name))  # name += value
            ):
                yield name


def _find_checked_names(statement_node: ast.stmt) -> Iterator[str]:
    """Yield the `function` argument of each `check` call in the statement, if it is a name."""
    for node in _walk_outside_functions(statement_node):
        match node:
            case ast.Call(func=ast.Name("check") | ast.Attribute(attr="check")):
                keywords = sorted(node.keywords, key=lambda keyword: keyword.arg != "function")
                arguments = [*node.args, *(keyword.value for keyword in keywords)]
                if not arguments or not isinstance(arguments[0], ast.Name):
                    continue
                function_name = arguments[0].id
                later_names = [
                    argument.id for argument in arguments[1:] if isinstance(argument, ast.Name)
                ]
                # `check(solution, solution, cases)` tests a solution. It defines no exercise.
                if function_name not in later_names:
                    yield function_name


def _walk_outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    """Yield `node` and its descendants, except function definitions and lambdas."""
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _walk_outside_functions(child)


def collect_used_names(statements: Iterable[Statement]) -> set[str]:
    """Return the union of the `used_names` of `statements`."""
    return {name for statement in statements for name in statement.used_names}


def collect_bound_names(statements: Iterable[Statement]) -> set[str]:
    """Return the union of the `bound_names` of `statements`."""
    return {name for statement in statements for name in statement.bound_names}


def collect_import_sources(statements: Iterable[Statement]) -> set[str]:
    """Return the original names in the imports of `statements`: a and b in ``from a import b``."""
    names = set()
    for statement in statements:
        for node in () if statement.parse_error else ast.walk(ast.parse(statement.source)):
            match node:
                case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                    names.add(name)
    return names


def find_required_statements(
    statements: Sequence[Statement], names: Iterable[str], immutable_names: Collection[str]
) -> set[Statement]:
    """Return the statements that bind or mutate `names`, and their transitive dependencies.

    Parameters
    ----------
    statements : sequence of Statement
        The statements to select from.
    names : iterable of str
        The global names whose values are required.
    immutable_names : collection of str
        Names whose mutations are ignored. These are mainly modules: ``plt.show()`` has the syntax
        of a mutating method call, but other users of `plt` do not depend on it.
    """
    writers_by_name = defaultdict(list)
    for statement in statements:
        mutated_names = {name for name in statement.mutated_names if name not in immutable_names}
        for name in statement.bound_names | mutated_names:
            writers_by_name[name].append(statement)

    required: set[Statement] = set()
    pending_names = list(names)
    while pending_names:
        for statement in writers_by_name.pop(pending_names.pop(), ()):
            if statement not in required:
                required.add(statement)
                pending_names += statement.used_names
    return required
