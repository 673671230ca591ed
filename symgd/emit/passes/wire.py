"""Point the loop's calls at the chosen method and rules, which take its variables by name."""

import ast
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from symgd.emit.passes.fold import fold
from symgd.emit.passes.syntax import (
    assign,
    called,
    in_place_of,
    load,
    names,
    parameters,
    refuse,
    rewrite,
    store,
    variables,
)


class Wiring(NamedTuple):
    # For each slot, the functions that fill it. Where there may be several, each has its results.
    parts: Mapping[str, Sequence[tuple[ast.FunctionDef, ast.expr | None]]] = {}
    # For each slot that is a test, the clauses: an ending, and the functions that must all agree.
    tests: Mapping[str, Mapping[str, Sequence[ast.FunctionDef]]] = {}


def wire(tree: Any, wiring: Wiring) -> Any:
    def change(node: Any) -> Any:
        match node:
            case ast.Assign(_, ast.Call() as call) | ast.Expr(ast.Call() as call) if (
                called(call) in wiring.parts
            ):
                parts = wiring.parts[called(call)]
                return in_place_of(node, [_statement(node, *part, tree) for part in parts])
            case ast.If(test):
                for slot in sorted(wiring.tests.keys() & set(map(called, ast.walk(test)))):
                    return [_clause(node, slot, *clause) for clause in wiring.tests[slot].items()]
        return node

    return rewrite(tree, change)


def _call(part: ast.FunctionDef, keywords: Sequence[ast.keyword] = ()) -> ast.expr:
    given = {each.arg: each.value for each in keywords}
    return ast.Call(load(part.name), [given.get(p.arg, load(p.arg)) for p in parameters(part)], [])


def _statement(site: Any, part: ast.FunctionDef, results: Any, caller: Any) -> ast.stmt:
    wanted, keywords = [each.arg for each in parameters(part)], site.value.keywords
    if (offered := {each.arg for each in keywords} - {None}) and "locals" not in names(site):
        for name in sorted(variables(caller).intersection(wanted) - offered):  # It may be stale.
            refuse(part, f"{called(site.value)} cannot take the loop's {name}.")
    if site.value.args and isinstance(results, ast.Tuple):  # It returns what it was given to keep.
        results = ast.Tuple([*map(store, wanted[: len(results.elts)])], ast.Store())
    call = _call(part, keywords)
    return (
        assign(results or site.targets[0], call) if isinstance(site, ast.Assign) else ast.Expr(call)
    )


def _clause(site: ast.If, slot: str, ending: str, parts: Sequence[ast.FunctionDef]) -> ast.stmt:
    test = ast.BoolOp(ast.And(), [*map(_call, parts)])
    clause: ast.stmt = rewrite(site, lambda node: test if called(node) == slot else node)
    return fold(clause, {"RULE": ending})


def returned(part: ast.FunctionDef) -> ast.Tuple:
    """The variables that a part returns, as a target to assign them to."""
    match part.body[-1]:
        case ast.Return(ast.Tuple(kept)) if all(isinstance(each, ast.Name) for each in kept):
            return ast.Tuple([store(ast.unparse(each)) for each in kept], ast.Store())
    refuse(part.body[-1], "end by returning a tuple of named variables.")
