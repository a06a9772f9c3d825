"""Generation of mutants: copies of a function's source with one small change each."""

import ast
from itertools import combinations

# The operators and the function names that a mutation exchanges, in either direction.
OPERATOR_PAIRS = [
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.Mult, ast.Pow),
    (ast.MatMult, ast.Mult),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
    (ast.USub, ast.UAdd),
    (ast.Invert, ast.UAdd),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
    *combinations((ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq), 2),
]
NAME_PAIRS = [("min", "max"), ("any", "all"), ("ceil", "floor"), ("mean", "sum"), ("sin", "cos")]


def find_counterparts(item, pairs):
    """Return the other member of each pair that contains `item`."""
    return [
        second if item == first else first for first, second in pairs if item in (first, second)
    ]


def parse_expression(source):
    return ast.parse(source, mode="eval").body


def generate_node_replacements(node):
    """Yield the AST nodes that a mutation can substitute for `node`."""
    for operator_type in find_counterparts(type(node), OPERATOR_PAIRS):
        yield operator_type()
    match node:
        case ast.Constant(int(value) | float(value)):
            yield from map(ast.Constant, {value + 1, value - 1, value * 2, value * 1.1} - {value})
        case ast.Name(name, ast.Load()) if name.isupper():
            for factor in 0.5, 1.02:
                yield parse_expression(f"{name} * {factor}")
        case ast.Name(name) | ast.Attribute(_, name):
            for new_name in find_counterparts(name, NAME_PAIRS):
                yield parse_expression(ast.unparse(node).removesuffix(name) + new_name)
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]) | ast.IfExp(_, left, right):
            yield from (left, right)


def generate_field_replacements(value, early_returns):
    """Yield the mutations of the AST field `value`, which may be a list of nodes.

    Each of `early_returns` is inserted after each statement in a list.
    """
    if not isinstance(value, list):
        yield from generate_node_replacements(value)
        return
    for index, child in enumerate(value):
        preceding = value[:index]
        following = value[index + 1 :]
        for replacement in generate_node_replacements(child):
            yield [*preceding, replacement, *following]
        if isinstance(child, ast.stmt):
            for early_return in early_returns:
                yield [*preceding, child, early_return, *following]


def list_mutants(source):
    """Return the distinct mutants of the function definition `source`.

    Each has one operator, name, operand or constant changed, or an early return inserted.
    """
    module = ast.parse(source)
    last_statement = module.body[0].body[-1]
    mutants = []
    for parent in list(ast.walk(module)):
        early_returns = [] if parent is module else [ast.Return(ast.Constant(None)), last_statement]
        for field, original in ast.iter_fields(parent):
            for replacement in list(generate_field_replacements(original, early_returns)):
                setattr(parent, field, replacement)
                mutants.append(ast.unparse(module))
            setattr(parent, field, original)
    return list(dict.fromkeys(mutants))
