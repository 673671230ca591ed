"""Replace each name that stands for a group of variables by its members.

`kept` may stand for `m, v`. A group with no members vanishes, as `low` and `high` do without
bounds, from parameters, arguments, tuples, decorators and assignments.
"""

import ast
from collections.abc import Mapping, Sequence
from typing import Any

from symgd.emit.passes.syntax import (
    N,
    altered,
    load,
    names,
    reassigned,
    refuse,
    rewrite,
    store,
)

Groups = Mapping[str, list[str]]


def spread(tree: N, groups: Groups) -> N:
    """A group that is collected with `**` becomes keywords, whose defaults are $name.

    A default of `...` is none.
    """
    absent = {name for name, group in groups.items() if not group}

    def members(node: ast.expr) -> list[ast.expr]:
        match node.value if isinstance(node, ast.Starred) else node:
            case ast.Name(name, context) if name in groups:
                return [ast.Name(member, context) for member in groups[name]]
            case ast.Attribute(ast.Name(), name) if name in absent:
                return []
            case ast.Subscript(ast.Name(name), ast.Constant(str(key))) if name in groups:
                return members(load(key))
        return [node]

    def paired(node: Any) -> Any:
        """In `a, b = c, d`, a value goes where its variable does, and each member gets it."""
        match node:
            case ast.Assign([ast.Tuple(goals)], ast.Tuple(values)) if len(goals) == len(values):
                given = zip(goals, values, strict=True)
                return reassigned(node, [(m, value) for g, value in given for m in members(g)])
            case ast.Assign(_, ast.Name(name)) if name in groups and groups[name] != [name]:
                return []  # It only parted the members.
            case ast.Assign([ast.Name(name)], value) if name in groups and groups[name] != [name]:
                if not isinstance(value, ast.Call) or not groups[name]:
                    return []  # It only gathered the members.
                return altered(node, targets=[ast.Tuple([*map(store, groups[name])], ast.Store())])
        return node

    def listed(nodes: list[ast.expr]) -> list[ast.expr]:
        return [member for node in nodes for member in members(node)]

    def change(node: Any) -> Any:
        match node:
            case ast.Tuple(parts) | ast.List(parts):
                return altered(node, elts=listed(parts))
            case ast.Call(ast.Name("min" | "max"), args) if names(args) & absent:
                return node  # One number fewer would pass unnoticed, so it stays to be refused.
            case ast.Call(_, args, _):
                return altered(node, args=listed(args))
            case ast.keyword(None, ast.Name(name)) if name in groups:
                return [ast.keyword(member, load(member)) for member in groups[name]]
            case ast.keyword(name, value) if name in absent or not members(value):
                is_filler = isinstance(value, ast.Lambda | ast.Constant)
                return [] if is_filler or names(value) & absent else node
            case ast.Subscript(ast.Name(name), ast.Constant(str(key))) if name in groups:
                return load(key)
            case ast.arguments():
                return _parameters(node, groups)
            case ast.FunctionDef():
                return altered(node, decorator_list=listed(node.decorator_list))
            case ast.AugAssign(target) | ast.AnnAssign(target) if not members(target):
                return []
            case ast.Assign([ast.Tuple([])]):
                return []
        return node

    result: N = rewrite(rewrite(rewrite(tree, paired), change), _unwrapped)
    for name in sorted(names(result) & groups.keys() - {m for g in groups.values() for m in g}):
        refuse(tree, f"{name} stands for {list(groups[name])}, and cannot be used as one value.")
    return result


def _unwrapped(node: Any) -> Any:
    """`lambda point: evaluate(point)` as `evaluate`."""
    match node:
        case ast.Lambda(ast.arguments(args=[ast.arg(name)]), ast.Call(function, [only], [])):
            return function if getattr(only, "id", "") == name else node
    return node


def _parameters(args: ast.arguments, groups: Groups) -> ast.arguments:
    def members(each: ast.arg) -> list[ast.arg]:
        return [ast.arg(name) for name in groups[each.arg]] if each.arg in groups else [each]

    def pairs(given: list[ast.arg], defaults: Sequence[Any]) -> list[tuple[ast.arg, Any]]:
        padded = [None] * (len(given) - len(defaults)) + list(defaults)
        return [
            (m, value) for each, value in zip(given, padded, strict=True) for m in members(each)
        ]

    plain, keywords = pairs(args.args, args.defaults), pairs(args.kwonlyargs, args.kw_defaults)
    vararg, kwarg = args.vararg, args.kwarg
    if vararg and vararg.arg in groups:
        plain, vararg = plain + pairs([vararg], []), None
    if kwarg and kwarg.arg in groups:
        keywords, kwarg = [(m, load(f"${m.arg}")) for m in members(kwarg)] + keywords, None
    return ast.arguments(
        [],
        [each for each, _ in plain],
        vararg,
        [each for each, _ in keywords],
        [value for _, value in keywords],
        kwarg,
        [value for _, value in plain if value and getattr(value, "value", 0) is not ...],
    )
