"""Drop the assignments whose values nothing reads."""

import ast
from typing import Any

from symgd.emit.passes.fold import without_body
from symgd.emit.passes.syntax import names, pairs_in, reassigned, rewrite


def prune(function: ast.FunctionDef) -> ast.FunctionDef:
    """What is assigned is taken to have no effects. A call that has some stands alone."""
    read = names(function, ast.Load)

    def is_read(target: ast.expr) -> bool:
        return bool(names(target) & read) or not isinstance(target, ast.Name | ast.Tuple)

    def change(node: Any) -> Any:
        match node:
            case ast.Assign([target], value):
                return reassigned(node, (p for p in pairs_in(target, value) if is_read(p[0])))
            case ast.AugAssign(target) if not is_read(target):
                return []
            case ast.If(_, []):
                return without_body(node)
        return node

    pruned: ast.FunctionDef = rewrite(function, change)
    return pruned if names(pruned, ast.Load) == read else prune(pruned)
