"""Copy the formula into a fixed-rate loop of floats, where a call would cost as much again."""

import ast
from typing import Any

from symgd.emit.kernels import Kernels
from symgd.emit.passes.printer import source
from symgd.emit.passes.syntax import altered, called, expression, names, parse, rewrite


def copy_in(descend: str, kernels: Kernels, compiled: bool) -> str:
    [function] = parse(descend)
    assert isinstance(function, ast.FunctionDef)
    params = [f"p{place}" for place in range(len(kernels.formula.params))]
    slopes = [f"g{place}" for place in range(len(kernels.formula.variables))]

    def copied(node: Any) -> Any:
        if not (isinstance(node, ast.Assign) and called(node.value) in ("evaluate", "slope_at")):
            return node
        value = called(node.value) == "evaluate"
        code = kernels.in_loop("numba" if compiled else "floats", value, names(function))
        results = map("{} = {}".format, ["f"] * value + slopes, code.results)
        body = parse("\n".join([*code.lines, *results]))
        if compiled or not code.raises:
            return body
        [again] = parse(f"f, ({', '.join(slopes)},) = evaluate(_)")
        again = altered(again, value=altered(node.value, func=expression("evaluate")))
        return ast.Try(
            body,
            [ast.ExceptHandler(expression("ArithmeticError, ValueError"), None, [again])],
            [],
            [],
        )

    body = []
    for each in function.body:
        if isinstance(each, ast.For):
            body += parse(f"{', '.join(params)}, = params" * bool(params))
            each = rewrite(each, copied)
        body.append(each)
    return source([altered(function, body=body)])
