"""Whole arrays as they are typed: X@w, sum(Z, axis=1), norm(r), softmax(z), eye(n)."""

from collections.abc import Mapping, Sequence
from functools import partial

from symgd.formula.graph import ONE, TWO, ZERO, Array, Node, fold, node
from symgd.formula.products import factored
from symgd.formula.shapes import Shape
from symgd.formula.whole import Irregular, Wholes, transposed

_UNTYPED = ("positions", "einsum", "count")


def typed(
    arrays: Sequence[Array],
    shapes: Mapping[str, Shape],
    steps: Mapping[Node, str],
    as_read: bool = False,
) -> tuple[list[Node], dict[Node, str]] | None:
    """Each array as a whole, and the steps that are in them, unless indices are needed.

    Beside the operations of whole.py there are `norm`, `logsumexp` and `softmax`, with an axis,
    and `eye`, `diag` and `trace`.
    """
    plain, wholes = factored(each.node for each in arrays), Wholes(shapes, True, as_read)
    try:
        roots = [wholes.array(plain[each.node], each.axes) for each in arrays]
    except Irregular:
        return None
    ranks = {form.array: len(form.axes) for form in wholes.forms.values()}
    made = fold(roots, partial(_named, ranks))
    if any(e.op in _UNTYPED or (e.op == "transpose" and e.value) or _is_run(e) for e in made):
        return None
    forms = {wholes.forms.get(plain.get(step, step)): name for step, name in steps.items()}
    named = {made[form.array]: name for form, name in forms.items() if form and form.array in made}
    return [made[root] for root in roots], {e: name for e, name in named.items() if e.args}


def _is_run(each: Node) -> bool:
    """Whether it is a range or a slice that the reader has no spelling for."""
    return (
        each.op in ("arange", "take")
        and any(sign in each.value for sign in "*/")
        or (each.op == "arange" and "," in each.value)
    )


def _named(ranks: Mapping[Node, int], old: Node, args: list[Node]) -> Node:
    inner = args[0] if args else ONE
    if old.op == "float":
        return inner
    if old.op in ("sqrt", "log") and inner.op == "total":
        (term,) = inner.args
        if old.op == "log" and term.op == "exp":
            return node("logsumexp", *term.args, value=inner.value)
        if old.op == "sqrt" and term.op == "pow" and term.args[1] is TWO:
            return node("norm", term.args[0], value=inner.value)
    if old.op == "div" and inner.op == "exp":
        below = args[1].args[0] if args[1].op == "spread" else args[1]
        axis = None if ranks.get(old) == 1 else int(below is not args[1])
        if below is node("total", inner, value=axis):
            return node("softmax", *inner.args, value=below.value)
    if old.op == "where" and args[2] is ZERO and _is_on_diagonal(inner):
        if args[1] is ONE:
            return node("eye", value=inner.args[1].value)
        if ranks.get(old.args[1]) == 1:
            return node("diag", args[1])
    if old.op == "total" and inner.op == "diagonal":
        return node("trace", *inner.args)
    if old.op == "total" and old.value is None and inner.op == "mul":
        left, right = old.args[0].args
        is_matrix = 2 in (ranks.get(left), ranks.get(transposed(left)))
        if is_matrix and right.op == "transpose" and ranks.get(right.args[0]) == 2:
            return node("trace", node("matmul", inner.args[0], transposed(inner.args[1])))
    return node(old.op, *args, value=old.value)


def _is_on_diagonal(test: Node) -> bool:
    """Whether it is arange(n)[:, None] == arange(n)."""
    if test.op != "eq":
        return False
    down, across = test.args
    return across.op == "arange" and down is node("spread", across, value=":, None")
