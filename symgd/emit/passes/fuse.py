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
    parameters,
    refuse,
    statements,
    store,
)
from symgd.emit.passes.vectors import Kinds, Types, plain_assignment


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

    def element(node: ast.expr, at: ast.stmt) -> Any:
        return kinds.element(node, lambda v: ast.Subscript(load(v.id), load(index), v.ctx), at)

    def fused(body: list[Any]) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        run = None
        for each in (each for each in body if not declares(each)):
            match plain := plain_assignment(each):
                case ast.Assign([ast.Name() as target], value) if kinds.is_elementwise(value):
                    *scalars, last = kinds.hoisted(plain)
                    if scalars or not run:
                        run = ast.For(store(index), expression(f"range(len({model}))"), [], [])
                        result += [*scalars, run]
                    new = assign(element(target, each), element(last.value, each))
                    run.body += in_place_of(each, [new])
                    updated.add(target.id)
                case _:
                    blocks = {
                        f: fused(getattr(each, f)) for f in ("body", "orelse") if f in vars(each)
                    }
                    result.append(altered(each, **blocks))
                    run = None
        return result

    body = fused(loop.body)
    for each in statements(body):
        value = getattr(each, "value", None)
        kept = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        kept = value.args if called(value).endswith(".append") else kept  # type: ignore[union-attr]
        aliases = {part.id for part in kept if isinstance(part, ast.Name)}
        for name in sorted(updated & (aliases | names(getattr(each, "targets", []), ast.Store))):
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
