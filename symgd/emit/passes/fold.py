"""Put the choices in as constants, and keep only the branches that they lead to."""

import ast
from collections.abc import Mapping
from typing import Any

from symgd.emit.passes.syntax import N, altered, in_place_of, rewrite

_LEAVING = ast.Return | ast.Raise | ast.Break | ast.Continue


def fold(tree: N, constants: Mapping[str, Any]) -> N:
    """A constant is a plain value, or an expression."""

    def change(node: Any) -> Any:
        match node:
            case ast.Name(name, ast.Load()) if name in constants:
                value = constants[name]
                return value if isinstance(value, ast.AST) else ast.Constant(value)
            case ast.UnaryOp(ast.Not(), ast.Constant(value)):
                return ast.Constant(not value)
            case ast.BoolOp():
                return _decided(node)
            case ast.IfExp(ast.Constant(value), then, otherwise):
                return then if value else otherwise
            case ast.If(ast.Constant(value), then, otherwise):
                return in_place_of(node, then) if value else otherwise
            case ast.If(_, []):
                return without_body(node)
            case ast.If(test, [ast.If(also, _, []) as inner], []):
                both = altered(inner, test=ast.BoolOp(ast.And(), [test, also]))
                return in_place_of(node, [both])
            case ast.FormattedValue(ast.Constant(value), -1, None):
                return ast.Constant(str(value))
            case ast.stmt(body=list(body)):  # type: ignore[misc]
                ends = [place for place, each in enumerate(body) if isinstance(each, _LEAVING)]
                return altered(node, body=body[: ends[0] + 1]) if ends else node
        return node

    folded: N = rewrite(tree, change)
    return folded


def without_body(node: ast.If) -> list[ast.If]:
    """What is left of an `if` whose first branch has become empty."""
    test = ast.UnaryOp(ast.Not(), node.test)
    return [altered(node, test=test, body=node.orelse, orelse=[])] if node.orelse else []


def _decided(node: ast.BoolOp) -> ast.expr:
    """Without its True and False. The rest are taken to be tests, which have no effects."""
    decisive = isinstance(node.op, ast.Or)
    rest = []
    for each in node.values:
        if not (isinstance(each, ast.Constant) and isinstance(each.value, bool)):
            rest.append(each)
        elif each.value is decisive:
            return each
    return (
        altered(node, values=rest) if rest[1:] else rest[0] if rest else ast.Constant(not decisive)
    )
