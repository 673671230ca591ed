"""Copy the formula into a fixed-rate loop of floats, where a call would cost as much again."""

import ast
from typing import Any

from symgd.emit.kernels import Kernels
from symgd.emit.passes.printer import source
from symgd.emit.passes.syntax import (
    altered,
    assign,
    called,
    expression,
    fresh,
    load,
    names,
    pairs_in,
    parse,
    refuse,
    renamed,
    rewrite,
    store,
    variables,
)


def copy_in(descend: str, kernels: Kernels, compiled: bool) -> str:
    [function] = parse(descend)
    assert isinstance(function, ast.FunctionDef)
    taken = names(function) | variables(function)
    # The printed formula calls the parameters p0, p1, ... and the variables x0, x1, ...
    params = {f"p{k}": fresh(f"p{k}", taken) for k in range(len(kernels.formula.params))}
    point = [f"x{k}" for k in range(len(kernels.formula.variables))]
    taken |= {*params, *params.values(), *point}

    def copied(node: Any) -> Any:
        call: Any = node.value if isinstance(node, ast.Assign) else None
        if called(call) not in ("evaluate", "slope_at") or names(call) & names(node.targets):
            return node
        [target], value = node.targets, called(call) == "evaluate"
        new = dict(zip(point, getattr(call.args[0], "elts", ()), strict=False))
        if not new:  # The point is not in floats.
            return node
        new |= {old: load(name) for old, name in params.items()}
        code = kernels.in_loop("numba" if compiled else "floats", value, taken)
        for name in sorted(code.calls & variables(function)):
            refuse(node, f"the formula calls {name}, which a variable of the loop hides.")
        results = [*map(expression, code.results)]
        slopes = ast.Tuple(results[value:], ast.Load())
        pairs = pairs_in(target, ast.Tuple([results[0], slopes], ast.Load()) if value else slopes)
        body = renamed(parse("\n".join(code.lines)), new)
        body += [assign(goal, renamed(v, new)) for pair in pairs for goal, v in pairs_in(*pair)]
        if compiled or not code.raises:
            return body
        both = target if value else ast.Tuple([store("f"), target], ast.Store())
        again = assign(both, altered(call, func=load("evaluate")))
        handler = ast.ExceptHandler(expression("ArithmeticError, ValueError"), None, [again])
        return ast.Try(body, [handler], [], [])

    body = []
    for each in function.body:
        if isinstance(each, ast.For):
            body += parse(f"{', '.join(params.values())}, = params" * bool(params))
            each = rewrite(each, copied)
        body.append(each)
    return source([altered(function, body=body)])
