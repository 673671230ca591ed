"""Make a fixed-rate loop of floats run many starts at once, with an array for each float.

A test becomes a mask. A run that ends is noted, as it stands, and then carried along with the rest.
"""

import ast
from collections.abc import Mapping
from functools import reduce
from typing import Any

from symgd.emit.passes.printer import text
from symgd.emit.passes.syntax import (
    altered,
    assign,
    called,
    expression,
    in_place_of,
    load,
    names,
    parse,
    rewrite,
    variables,
    without_docstring,
)

# What each function of floats is for arrays.
ON_ARRAYS = {
    **{f"math.{name}": f"np.{name}" for name in ("copysign", "cos", "isfinite", "sqrt", "tanh")},
    **{name: name for name in ("abs", "range")},
    **{name: f"{name}_abreast" for name in ("begin", "evaluate", "slope_at")},
    "math.hypot": "lengths",
    "float": "np.float64",
}
PAIRWISE: Mapping[str, str] = {"max": "np.maximum", "min": "np.minimum"}


class OneByOneError(Exception):
    """A method or a rule holds code, such as a branch, that runs cannot take together."""


def abreast(function: ast.FunctionDef) -> ast.FunctionDef:
    """`begin` or `descend`, after `floats`. The loop also takes `ends`, to note its runs in."""
    body = without_docstring(function.body)
    about = f"`{function.name}`, with an array of many runs for each number."
    loops = [each for each in body if isinstance(each, ast.For)] * (function.name == "descend")
    if "ends" in variables(function):
        raise OneByOneError("ends is taken")
    for loop in loops:
        place = body.index(loop)
        noted = ", ".join(sorted(names(loop, ast.Store) & names(body[place + 1 :]) - {"ended"}))
        body = [
            *(_step(each, noted, False) for each in body[:place]),
            altered(loop, body=[_step(each, noted, True) for each in loop.body]),
            *parse(f'ends.note(True, "", {noted})\n{noted}, = ends.noted'),
            *(_step(each) for each in body[place + 1 :]),
        ]
        given = [*function.args.args, ast.arg("ends")]
        function = altered(function, args=altered(function.args, args=given))
    body = [ast.Expr(ast.Constant(about)), *(body if loops else map(_step, body))]
    return altered(function, name=f"{function.name}_abreast", body=body)


def _step(node: ast.stmt, noted: str = "", in_loop: bool = False) -> ast.stmt:
    def masked(tree: Any) -> Any:
        return rewrite(tree, _on_arrays)

    match node:
        case ast.Assign() | ast.Return():
            new: ast.stmt = masked(node)
        case ast.AugAssign(ast.Name(name) as goal, op, value):  # Another name may share its array.
            new = assign(goal, ast.BinOp(load(name), op, masked(value)))
        case ast.If(test, [ast.Break()], []):
            new = ast.Expr(_call("ends.give_up", masked(test)))
        case ast.If(test, [ast.Assign() as ending, *rest], []) if "ended" in names(ending):
            why = getattr(ending.value, "elts", [ending.value])[-1]
            note = _call("ends.note", masked(test), why, *map(load, noted.split(", ")))
            new = ast.If(note, rest, []) if in_loop else ast.Expr(note)
        case _:
            raise OneByOneError(type(node).__name__)
    return in_place_of(node, [new])[0]


def _on_arrays(node: Any) -> Any:
    match node:
        case ast.IfExp(test, then, otherwise):
            return _call("np.where", test, then, otherwise)
        case ast.UnaryOp(ast.Not(), operand):
            return _call("np.logical_not", operand)
        case ast.Compare(left, ops, others) if ops[1:]:
            pairs = zip([left, *others], ops, others, strict=False)
            return _joined(ast.BitAnd(), [ast.Compare(a, [op], [b]) for a, op, b in pairs])
        case ast.BoolOp(op, parts):
            if not all(map(_is_mask, parts)):
                raise OneByOneError(text(node))
            if isinstance(op, ast.Or):
                return _joined(ast.BitOr(), parts)
            rest = altered(expression("lambda: 0"), body=_joined(ast.BitAnd(), parts[1:]))
            return _call("both", parts[0], rest) if parts[1:] else parts[0]
        case ast.Call(_, [_, _, *_] as args, []) if called(node) in PAIRWISE:
            return reduce(lambda a, b: _call(PAIRWISE[called(node)], a, b), args)
        case ast.Call():
            if called(node) not in ON_ARRAYS:
                raise OneByOneError(text(node))
            return altered(node, func=expression(ON_ARRAYS[called(node)]))
    return node


def _is_mask(node: ast.expr) -> bool:
    logic = isinstance(getattr(node, "op", None), ast.BitAnd | ast.BitOr)
    return logic or isinstance(node, ast.Compare) or called(node) in ("both", "np.logical_not")


def _joined(op: ast.operator, parts: list[Any]) -> Any:
    return reduce(lambda a, b: ast.BinOp(a, op, b), parts)


def _call(name: str, *args: ast.expr) -> ast.expr:
    return ast.Call(expression(name), [*args], [])
