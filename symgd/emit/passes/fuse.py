"""For compiled code, make each run of assignments to vectors one loop that works in place.

Statements keep their order: anything else, such as a scalar that reads a vector, ends the run.
"""

import ast
from typing import Any

from symgd.emit.passes.syntax import (
    altered,
    assign,
    called,
    declares,
    expression,
    in_place_of,
    load,
    names,
    pairs_in,
    parameters,
    refuse,
    store,
)
from symgd.emit.passes.vectors import Kinds, Types, untyped


def fuse(function: ast.FunctionDef, types: Types) -> ast.FunctionDef:
    """Fuse inside the function's `for` loop. Each vector that it updates gets its own array."""
    kinds = Kinds(function, types)
    index = kinds.fresh("k")
    [loop] = (each for each in function.body if isinstance(each, ast.For))
    before = function.body[: function.body.index(loop)]
    given = names([s for s in before if not declares(s)], ast.Store)
    given |= {each.arg for each in parameters(function)}
    model = min(name for name in given if kinds.known[name] == "vector" and name in names(loop))
    updated: set[str] = set()
    unfused: list[ast.stmt] = []

    def element(node: ast.expr, at: ast.stmt) -> Any:
        return kinds.element(node, lambda v: ast.Subscript(load(v.id), load(index), v.ctx), at)

    def one_by_one(each: Any) -> list[Any]:
        """`a, b = c, d` in turn, through new variables if a value reads what is set before it."""
        pairs = pairs_in(each.targets[0], each.value) if isinstance(each, ast.Assign) else []
        if not pairs[1:] or each.targets[1:] or "vector" not in (kinds.of(v) for _, v in pairs):
            return [each]
        for place, (goal, value) in enumerate(list(pairs)):
            if names(goal) & names([later for _, later in pairs[place + 1 :]]):
                kinds.known[name := kinds.fresh("held")] = kinds.of(value)
                pairs[place] = store(name), value
                pairs.append((goal, load(name)))
        return in_place_of(each, [assign(*pair) for pair in pairs])

    def fused(body: list[Any]) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        run = None
        for each in (new for old in body if not declares(old) for new in one_by_one(untyped(old))):
            match each:
                case ast.Assign([ast.Name() as goal], value) if _fuses(value, kinds):
                    *scalars, last = kinds.hoisted(goal, value, each)
                    if scalars or not run:
                        run = ast.For(store(index), expression(f"range(len({model}))"), [], [])
                        result += [*scalars, run]
                    new = assign(element(goal, each), element(last.value, each))
                    run.body += in_place_of(each, [new])
                    updated.add(goal.id)
                case _:
                    blocks = [field for field in ("body", "orelse") if field in vars(each)]
                    result.append(altered(each, **{f: fused(getattr(each, f)) for f in blocks}))
                    unfused.append(altered(each, **{field: [] for field in blocks}))
                    run = None
        return result

    body = fused(loop.body)
    for each in unfused:
        for name in sorted(updated & _aliased(each, kinds)):
            refuse(each, f"{name} is updated in place, so assign it alone, and do not store it.")
    arrays = [
        assign(
            store(name),
            expression(f"{name}.copy()" if name in given else f"np.zeros_like({model})"),
        )
        for name in sorted(updated)
    ]
    after = function.body[len(before) + 1 :]
    return altered(function, body=[*before, *arrays, altered(loop, body=body), *after])


def _fuses(value: ast.expr, kinds: Kinds) -> bool:
    """A mask does not, since the arrays that are updated in place hold floats."""
    logic = isinstance(getattr(value, "op", 0), ast.BitAnd | ast.BitOr | ast.Invert)
    return kinds.is_elementwise(value) and not (logic or isinstance(value, ast.Compare))


def _aliased(node: Any, kinds: Kinds) -> set[str]:
    """The variables that it rebinds, or whose very arrays it may hand on."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.expr) and kinds.of(node) and not isinstance(node, ast.IfExp):
        return set()  # Arithmetic gives a new array,
    if called(node) in kinds.types or called(node).endswith(".copy"):
        return set()  # and so does the formula.
    return set().union(*(_aliased(each, kinds) for each in ast.iter_child_nodes(node)))
