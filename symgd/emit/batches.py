"""The gradient from a batch of rows. Sums are weighted up, so that it is unbiased."""

from symgd.derive.algebra import add, mul
from symgd.derive.derivatives import Derivatives
from symgd.emit.heads import ALL_ROWS
from symgd.errors import SymgdError
from symgd.formula.graph import ELEMENTS, ONE, REDUCTIONS, ROW, ROWS, ZERO, Node, fold, node, walk
from symgd.formula.positions import linear, named

PICKS = "picks'"  # the rows of a batch, as a column that picks from what is not data
_EVERY = node("size", value=ALL_ROWS)
_WEIGHT, _PICK = node("div", _EVERY, ROWS), node("label", ROW, value=PICKS)


def estimate(derived: Derivatives) -> dict[Node, Node]:
    """In the form of `gradient`. ROW then runs through the batch, and ROWS is its size."""
    order = walk([derived.value])
    over_rows = [each for each in order if each.op in REDUCTIONS and _is_rows(each.args[1])]
    if not {*over_rows}.isdisjoint(walk(each.args[0] for each in order if each.op == "sum")):
        raise SymgdError(
            "--batch-size cannot estimate a sum over the rows inside another sum. "
            "Give that inner value with --param."
        )
    weighed = fold([*derived.gradient, *derived.gradient.values()], _weighed)
    found: dict[Node, Node] = {}
    for leaf, slope in derived.gradient.items():
        share = weighed[slope]
        share = mul(_WEIGHT, share) if any(map(_is_rows, leaf.indices)) else share
        found[weighed[leaf]] = add(found.get(weighed[leaf], ZERO), share)
    _refuse_misuse(found)
    return found


def _is_rows(index: Node) -> bool:
    """Whether it counts the rows, from 0 or from any other number."""
    if index.op != "index" or index.indices[1:] or index.args[2] is not ONE:
        return False
    return linear(node("sub", *index.args[1::-1])) == named("rows")


def _is_own_row(position: Node) -> bool:
    """As i is for i in range(m), and i - 1 for i from 1 to m."""
    if position.op in ELEMENTS or len(position.indices) != 1 or not _is_rows(*position.indices):
        return False
    return linear(position, lambda index: named("#") + linear(index.args[0])) == named("#")


def _weighed(old: Node, args: list[Node]) -> Node:
    if old is ROWS:
        return _EVERY
    if _is_rows(old):
        return ROW
    if old.op in ELEMENTS:
        own = ROW if old.op in ("cell", "label") else _PICK
        args = [own if _is_own_row(was) else now for was, now in zip(old.args, args, strict=True)]
        if own is ROW and not _is_own_row(old.args[0]):
            raise SymgdError(
                "--batch-size shuffles the rows, so a column can only take its own row."
            )
    new = node(old.op, *args, value=old.value)
    return mul(_WEIGHT, new) if old.op == "sum" and args[1] is ROW else new


def _refuse_misuse(slopes: dict[Node, Node]) -> None:
    for each in walk([*slopes, *slopes.values()]):
        if ROW in each.args and each.op not in ("cell", "label", *REDUCTIONS):
            raise SymgdError("--batch-size shuffles the rows, so their index is of no other use.")
