"""What an answer would be with one more pair of brackets."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, node, substitute, walk
from symgd.teach.working.textbook import terms

Factors = list[tuple[str, Node]]  # each with "mul" or "div"
Terms = list[tuple[int, Factors]]


def regrouped(root: Node, bare: bool) -> Iterator[Node]:
    """`bare` says that a function was typed without brackets, so its argument may go on too."""
    nodes = walk([root])
    inner = {e.args[0] for e in nodes if e.op in ("add", "sub")}
    inner |= {
        a
        for e in nodes
        if e.op in ("mul", "div", "neg")
        for a in e.args
        if a.op not in ("add", "sub")
    }
    inner |= {
        e.args[1] for e in nodes if e.op in ("add", "sub") and e.args[1].op not in ("add", "sub")
    }
    for each in reversed(nodes):
        if each.op in ("add", "sub", "mul", "div", "neg") and each not in inner:
            for other in _groupings([_factored(*term) for term in terms(each)], bare):
                yield other if each is root else substitute(root, {each: other})


def _factored(sign: int, term: Node) -> tuple[int, Factors]:
    factors = []
    while term.op in ("mul", "div", "neg"):
        if term.op == "neg":
            sign = -sign
        else:
            factors.append((term.op, term.args[1]))
        term = term.args[0]
    return sign, [("mul", term), *reversed(factors)]


def _product(factors: Factors) -> Node:
    return reduce(lambda left, f: node(f[0], left, f[1]), factors[1:], factors[0][1])


def _sum(parts: Terms) -> Node:
    (sign, first), *rest = parts
    start = _product(first) if sign > 0 else node("neg", _product(first))
    return reduce(lambda a, t: node("add" if t[0] > 0 else "sub", a, _product(t[1])), rest, start)


def _groupings(parts: Terms, bare: bool) -> Iterator[Node]:
    """A bracket opens before one factor and closes after another."""
    places = [(i, a) for i, (_, factors) in enumerate(parts) for a in range(len(factors))]
    for i, a in places:
        sign, factors = parts[i]
        op, opened = factors[a]
        if op == "div" and 0 < i < len(parts) - 1:  # Both the top and the bottom lack them.
            top, bottom = [*parts[:i], (sign, factors[:a])], [(1, factors[a:]), *parts[i + 1 :]]
            yield node("div", _sum(top), _sum(bottom))
    for (i, a), (j, b) in combinations(places, 2):
        sign, factors = parts[i]
        op, first = factors[a]
        tail, before, after = parts[j][1][b + 1 :], parts[:i], parts[j + 1 :]

        def inside(start: Node, lead: int = 1) -> Node:
            head = [("mul", start), *factors[a + 1 : b + 1 if i == j else None]]  # noqa: B023
            rest = [*parts[i + 1 : j], (parts[j][0], parts[j][1][: b + 1])] if i < j else []  # noqa: B023
            return _sum([(lead, head), *rest])

        groups = [(sign, inside(first))] if i < j or op == "div" else []
        if i < j and sign < 0 and not a:
            groups.append((1, inside(first, -1)))
        if first.op in ("pow", "exp") or (bare and first.op in FUNCTIONS):
            groups.append((sign, node(first.op, *first.args[:-1], inside(first.args[-1]))))
        if i < j and (last := parts[j][1][b][1]).op == "pow":
            based = [*parts[j][1][:b], (parts[j][1][b][0], last.args[0])]
            base = _sum([(1, factors[a:]), *parts[i + 1 : j], (parts[j][0], based)])
            groups.append((sign, node("pow", base, last.args[1])))
        for lead, group in groups:
            yield _sum([*before, (lead, [*factors[:a], (op, group), *tail]), *after])
