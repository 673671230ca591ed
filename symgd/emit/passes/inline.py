"""Replace calls by the bodies of their functions, with names kept wherever that is safe."""

import ast
from collections.abc import Callable
from typing import Any

from symgd.emit.passes.syntax import (
    altered,
    assign,
    called,
    declares,
    fresh,
    in_place_of,
    load,
    names,
    pairs_in,
    parameters,
    reassigned,
    refuse,
    renamed,
    rewrite,
    statements,
    store,
    variables,
    without_docstring,
)

Lookup = Callable[[str], ast.FunctionDef | None]
# What lowered code may call, so that no variable must hide it.
_RESERVED = {"abs", "len", "math", "max", "min", "norm", "np", "range"}


def inline(function: ast.FunctionDef, lookup: Lookup) -> ast.FunctionDef:
    """`lookup` gives the function of each name that is to be inlined.

    One that only returns an expression may be called anywhere. Any other must be called as a
    statement, or as all that one assigns or returns, and may return only as its last act.
    """
    mine = variables(function)
    taken = names(function) | mine | _RESERVED
    for part in filter(None, map(lookup, {*map(called, ast.walk(function))})):
        shared = names(without_docstring(part.body)) - variables(part)
        for name in sorted(shared & mine):
            refuse(part, f"{part.name} uses the global {name}, which its caller hides.")
        taken |= shared

    def in_expression(node: Any) -> Any:
        part = lookup(called(node))
        match part and without_docstring(part.body):
            case [ast.Return(ast.expr() as value)] if part:
                given = _arguments(node, part)
                for name in sorted(variables(value) & {*given, *names([*given.values()])}):
                    refuse(part, f"the {name} inside {part.name} hides another. Rename it.")
                return renamed(value, given)
        return node

    def in_statement(node: Any) -> Any:
        match node:
            case ast.Assign([_]) | ast.Expr() | ast.Return() if part := lookup(called(node.value)):
                return in_place_of(node, _spliced(node, part, taken))
            case ast.AnnAssign(target, _, ast.expr() as value) if lookup(called(value)):
                spliced = in_place_of(node, in_statement(assign(target, value)))
                return [*spliced, altered(node, value=None)]
        return node

    def in_unpacking(node: Any) -> Any:
        """This comes first, since only a statement can bring the types of the parameters along."""
        unpacks = isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)
        return in_statement(node) if unpacks else node

    result = function
    for change in in_unpacking, in_expression, in_statement:
        result = rewrite(result, change)
    for part in filter(None, map(lookup, map(called, ast.walk(result)))):
        refuse(part, f"{part.name} is called inside an expression, so it must be one `return`.")
    return result


def _arguments(call: Any, part: ast.FunctionDef) -> dict[str, ast.expr]:
    wanted = [each.arg for each in parameters(part)]
    given = dict(zip(wanted, call.args, strict=False)) | {k.arg: k.value for k in call.keywords}
    if len(call.args) + len(call.keywords) != len(wanted) or given.keys() != set(wanted):
        refuse(part, f"{part.name} takes {', '.join(wanted)}, unlike {ast.unparse(call)}.")
    return given


def _parts(node: ast.expr | None) -> list[ast.expr]:
    return [] if node is None else node.elts if isinstance(node, ast.Tuple) else [node]


def _is_brief(value: ast.expr) -> bool:
    """Is it a lambda that reads its one parameter once, and so can stand where it is called?"""
    if not isinstance(value, ast.Lambda):
        return False
    given = [each.arg for each in ast.walk(value) if isinstance(each, ast.arg)]
    return len(given) == 1 == sum(getattr(each, "id", "") in given for each in ast.walk(value))


def _applied(node: Any) -> Any:
    match node:
        case ast.Call(ast.Lambda(ast.arguments(args=[each]), value) as function, [given], []):
            return renamed(value, {each.arg: given}) if _is_brief(function) else node
        case ast.AnnAssign(ast.Lambda()):
            return []
    return node


def _spliced(site: Any, part: ast.FunctionDef, taken: set[str]) -> list[ast.stmt]:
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
        and not any(
            goal.id in names(value) and (name != goal.id or isinstance(value, ast.Lambda))
            for name, value in given.items()
        )
    }
    simple = {n for n, value in given.items() if isinstance(value, ast.Name | ast.Constant)}
    simple |= {n for n, value in given.items() if _is_brief(value)}
    new = {name: given[name] for name in simple - written}
    for name in sorted((written | given.keys()) - new.keys() - shared):
        free = name if name == "_" else fresh(name, taken | (variables(part) - {name}))
        taken.add(free)
        new[name] = load(free)
    for name in (e.arg for each in body for e in ast.walk(each) if isinstance(e, ast.arg)):
        if name in {*new, *names([*new.values()])}:
            refuse(part, f"the {name} inside {part.name} hides another. Rename it.")
    opening: list[ast.stmt] = []
    declared: list[ast.stmt] = []
    for each in parameters(part):
        own = new.get(each.arg, load(each.arg))
        if isinstance(own, ast.Name) and each.annotation:
            declared.append(ast.AnnAssign(store(own.id), each.annotation, None, 1))
        if isinstance(own, ast.Name) and ast.unparse(given[each.arg]) != own.id:
            opening.append(assign(store(own.id), given[each.arg]))
    body = rewrite(renamed(body, new), _applied)
    return opening + (body if isinstance(site, ast.Return) else _handed(body, target)) + declared


def _handed(body: list[Any], target: ast.expr | None) -> list[ast.stmt]:
    """The body, with the `return` at each of its ends made an assignment to `target`."""
    declared = [each for each in body if declares(each)]
    match body := [each for each in body if not declares(each)]:
        case [*rest, ast.Try() as last]:
            handlers = [altered(each, body=_handed(each.body, target)) for each in last.handlers]
            body = [*rest, altered(last, body=_handed(last.body, target), handlers=handlers)]
        case [*rest, ast.Return(ast.Call() as value) as last] if not target:
            body = rest + in_place_of(last, [ast.Expr(value)])
        case [*rest, ast.Return(value) as last]:
            body = rest + reassigned(last, pairs_in(target, value) if target and value else [])
    for early in (each for each in statements(body) if isinstance(each, ast.Return)):
        refuse(early, "a function that is copied into its caller may return only at its end.")
    return body + declared
