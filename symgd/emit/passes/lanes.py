"""For compiled code, derive from a fixed-rate loop of floats one that moves many runs in step.

One run waits on each of its own results, while a processor can work on several runs at once. A run
stops short of the iteration that would end it, and `descend` then takes it from there.
"""

import ast
from typing import Any

from symgd.emit.passes.printer import text
from symgd.emit.passes.syntax import (
    altered,
    fresh,
    load,
    names,
    parse,
    renamed,
    rewrite,
    variables,
    without_docstring,
)

LANES = 32
# Its own names begin with _, and the `global` marks where an iteration goes.
OUTLINE = """
def coast():
    "For each start, a state that is short of the end of its run, and the iterations to there."
    _ahead, _table = [], np.empty({size})  # It holds each number of the state, for every lane.
    for _first in range(0, len(_starts), {lanes}):
        _rows = range(_first, min(_first + {lanes}, len(_starts)))
        _table[:] = -1.0
        for _lane, _row in enumerate(_rows):
            {own}
            {state} = begin({start}{inputs})
            nit = 0
            {cells} = nit, {numbers}
        for _done in range(last - 1):
            _going = 0
            for _lane in range({lanes}):
                if _table[_lane] == _done:
                    _row, nit = _first + _lane, _done
                    {own}
                    _, {numbers} = {cells}
                    global iteration
                    {cells} = nit, {numbers}
                    _going += 1
            if _going < 3:
                break
        for _lane in range(len(_rows)):
            _, {numbers} = {cells}
            _ahead.append((({state}), int(_table[_lane])))
    return _ahead
"""


def lanes(descend: ast.FunctionDef) -> ast.FunctionDef:
    """`coast` takes the starts for `state` and `nit`, and rows of params for `params`."""
    body: list[Any] = without_docstring(descend.body)
    [loop] = (each for each in body if isinstance(each, ast.For))
    [state], head = body[0].targets, body[1 : body.index(loop)]
    numbers = [each.id for each in ast.walk(state) if isinstance(each, ast.Name)]
    given = [each.arg for each in descend.args.args[2:]]
    has_params = "params" in given
    [outline] = parse(
        OUTLINE.format(
            lanes=LANES,
            size=LANES * (1 + len(numbers)),
            own="params = _each[_row % len(_each)]" * has_params,
            state=ast.unparse(state),
            start=f"({''.join(f'_starts[_row, {k}], ' for k in range(len(state.elts[0].elts)))})",
            inputs=", params" * has_params,
            numbers=", ".join(numbers),
            cells=", ".join(f"_table[_lane + {LANES * k}]" for k in range(1 + len(numbers))),
        ),
        getattr(descend, "file", ""),
    )
    taken = names(descend) | variables(descend)
    own = {n: load(fresh(n[1:], taken)) for n in names(outline) if n[1:] and n.startswith("_")}
    given = [text(own[n]) if n in own else n for n in ["_starts", *given]]
    given = [text(own["_each"]) if name == "params" else name for name in given]

    def short(node: Any) -> Any:
        is_exit = isinstance(node, ast.If) and (
            "ended" in names(node.body) or isinstance(node.body[-1], ast.Break)
        )
        return altered(node, body=[ast.Continue()]) if is_exit else node

    iteration = [*map(short, [*head, *parse("nit += 1"), *loop.body])]
    outline = rewrite(renamed(outline, own), lambda n: iteration if type(n) is ast.Global else n)
    arguments = altered(descend.args, args=[*map(ast.arg, given)])
    return altered(descend, name="coast", args=arguments, body=outline.body)
