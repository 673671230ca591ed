"""Replace calls by the bodies of their functions, with names kept wherever that is safe."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

from symgd.emit.passes.syntax import (
    altered,
    assign,
    called,
    declares,
    in_place_of,
    load,
    names,
    pairs_in,
    parameters,
    reassigned,
    refuse,
    rewrite,
    statements,
    store,
    without_docstring,
)

Lookup = Callable[[str], ast.FunctionDef | None]
_SITES = ast.Assign | ast.Expr | ast.Return


def inline(function: ast.FunctionDef, lookup: Lookup) -> ast.FunctionDef:
    """`lookup` gives the function of each name that is to be inlined.

    One that only returns an expression may be called anywhere. Any other must be called as a
    statement, or as all that one assigns or returns, and may return only as its last act.
    """
    mine = names(function, ast.Store) | {each.arg for each in parameters(function)}
    taken = names(function) | mine

    def in_expression(node: Any) -> Any:
        part = lookup(called(node)) if isinstance(node, ast.Call) else None
        match part and without_docstring(part.body):
            case [ast.Return(ast.expr() as value)] if part:
                return _renamed(value, _arguments(node, part))
        return node

    def in_statement(node: Any) -> Any:
        if isinstance(node, _SITES) and (part := lookup(called(node.value))):
            return in_place_of(node, _spliced(node, part, taken, mine))
        return node

    result: ast.FunctionDef = rewrite(rewrite(function, in_expression), in_statement)
    for each in ast.walk(result):
        if isinstance(each, ast.Call) and lookup(called(each)):
            refuse(function, f"give the result of {called(each)} a name before using it.")
    return result


def _arguments(call: Any, part: ast.FunctionDef) -> dict[str, ast.expr]:
    wanted = [each.arg for each in parameters(part)]
    given = dict(zip(wanted, call.args, strict=False)) | {k.arg: k.value for k in call.keywords}
    if len(call.args) + len(call.keywords) != len(wanted) or given.keys() != set(wanted):
        refuse(part, f"{part.name} takes {', '.join(wanted)}, unlike {ast.unparse(call)}.")
    return given


def _renamed(tree: Any, new: Mapping[str, ast.expr]) -> Any:
    def change(node: Any) -> Any:
        if not (isinstance(node, ast.Name) and node.id in new):
            return node
        return (
            altered(value, ctx=node.ctx) if isinstance(value := new[node.id], ast.Name) else value
        )

    return rewrite(tree, change)


def _parts(node: ast.expr | None) -> list[ast.expr]:
    return [] if node is None else node.elts if isinstance(node, ast.Tuple) else [node]


def _spliced(site: Any, part: ast.FunctionDef, taken: set[str], mine: set[str]) -> list[ast.stmt]:
    body, given = without_docstring(part.body), _arguments(site.value, part)
    target = site.targets[0] if isinstance(site, ast.Assign) else None
    written = names(rewrite(body, lambda each: [] if declares(each) else each), ast.Store)
    # A variable that is returned to its own name is the caller's variable all along.
    ends = [_parts(each.value) for each in statements(body) if isinstance(each, ast.Return)]
    shared = {
        goal.id
        for place, goal in enumerate(_parts(target))
        if isinstance(goal, ast.Name)
        and all(ast.unparse(end[place : place + 1]) == goal.id for end in ends)  # type: ignore[arg-type]
        and not any(goal.id in names(value) for name, value in given.items() if name != goal.id)
    }
    for name in sorted((names(body, ast.Load) - written - given.keys()) & mine):
        refuse(part, f"{part.name} uses the global {name}, which a variable of its caller hides.")
    simple = {n for n, value in given.items() if isinstance(value, ast.Name | ast.Constant)}
    new = {name: given[name] for name in simple - written}
    for name in sorted((written | given.keys()) - new.keys() - shared):
        fresh = name
        while name != "_" and (fresh in taken or (fresh != name and fresh in names(body))):
            fresh += "_"
        taken.add(fresh)
        new[name] = load(fresh)
    opening: list[ast.stmt] = []
    declared: list[ast.stmt] = []
    for each in parameters(part):
        own = new.get(each.arg, load(each.arg))
        if isinstance(own, ast.Name) and each.annotation:
            declared.append(ast.AnnAssign(store(own.id), each.annotation, None, 1))
        if isinstance(own, ast.Name) and ast.unparse(given[each.arg]) != own.id:
            opening.append(assign(store(own.id), given[each.arg]))
    body = _renamed(body, new)
    return opening + (body if isinstance(site, ast.Return) else _handed(body, target)) + declared


def _handed(body: list[Any], target: ast.expr | None) -> list[ast.stmt]:
    """The body, with the `return` at each of its ends made an assignment to `target`."""
    declared = [each for each in body if declares(each)]
    match body := [each for each in body if not declares(each)]:
        case [*rest, ast.Try() as last]:
            handlers = [altered(each, body=_handed(each.body, target)) for each in last.handlers]
            body = [*rest, altered(last, body=_handed(last.body, target), handlers=handlers)]
        case [*rest, ast.Return(value) as last]:
            body = rest + reassigned(last, pairs_in(target, value) if target and value else [])
    for early in (each for each in statements(body) if isinstance(each, ast.Return)):
        refuse(early, "a function that is copied into its caller may return only at its end.")
    return body + declared
