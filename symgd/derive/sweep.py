"""Reverse-mode differentiation: one pass from the result to the leaves, chaining the rules.

The slope of f with respect to a node travels with a guard, the condition under which that node
matters at all. The guard is applied last, so a branch that is not taken cannot leak a NaN.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from symgd.derive.algebra import add, mul, scale, split, total, where
from symgd.derive.ranges import Ranges
from symgd.derive.rules import Link, links
from symgd.formula.graph import COMPARISONS, ONE, ZERO, Node, node, walk
from symgd.formula.products import Factor, factors, product

INFINITY = node("div", ONE, ZERO)


class Flow(NamedTuple):
    slope: Node
    guard: Node | None = None
    finite: Node | None = None  # unless this holds, the slope is infinite and a later 0 must win
    fading: bool = False  # it came through a function that levels off, and may have reached 0


def partials(root: Node, leaves: Sequence[Node]) -> list[Node]:
    """The derivative of `root` with respect to each of the leaves."""
    found = sweep(root, set(leaves).__contains__)
    return [found.get(leaf, ZERO) for leaf in leaves]


def sweep(
    root: Node, wanted: Callable[[Node], bool], rules: Callable[[Node, Ranges], list[Link]] = links
) -> dict[Node, Node]:
    """The derivative for each wanted leaf that has one. That of an element has its indices."""
    varying: dict[Node, None] = {}
    for each in walk([root]):
        if wanted(each) or (each.op not in COMPARISONS and any(a in varying for a in each.args)):
            varying[each] = None
    ranges = Ranges()
    flows: defaultdict[Node, list[Flow]] = defaultdict(list, {root: [Flow(ONE)]})
    found = {}
    for each in reversed(varying):
        if each not in flows:
            continue
        flow = _merge(flows.pop(each)[::-1])
        if wanted(each):
            found[each] = where(flow.guard, flow.slope)
            continue
        inside = (*each.indices, each.args[1]) if each.op == "sum" else each.indices
        for link in reversed(rules(each, ranges)):
            if link.operand in varying and link.slope is not ZERO:
                onward = _chain(flow, link, each)
                gone = [index for index in inside if index not in link.operand.indices]
                flows[link.operand].append(_summed(onward, gone, ranges) if gone else onward)
    return dict(reversed(found.items()))


def _both(guard: Node | None, condition: Node | None) -> Node | None:
    return node("and", guard, condition) if guard and condition else guard or condition


def _chain(flow: Flow, link: Link, source: Node) -> Flow:
    """Multiply two slopes, guarding against 0 times infinity where that can arise."""
    guard, finite = _both(flow.guard, link.guard), flow.finite
    if finite:  # sqrt(x^3) has slope 0 at 0.
        guard = _both(guard, _unless_zero(link.slope, finite))
    if link.steep:
        away = node("ne", link.operand, ZERO)
        if not _mentions(flow.slope, source):  # So has x*sqrt(x), but not cos(sqrt(x)).
            guard = _both(guard, _unless_zero(flow.slope, away))
        if not any(arg.op == "number" for arg in _summands(link.operand)):
            finite = _both(finite, away)
    if flow.fading and link.overflows:  # So has 1/cosh(x) at 800.
        guard = _both(guard, _unless_zero(flow.slope, node("lt", node("abs", source), INFINITY)))
    fading = link.fades or (flow.fading and not link.overflows)
    return Flow(mul(flow.slope, link.slope), guard, finite, fading)


def _unless_zero(slope: Node, finite: Node) -> Node | None:
    """False only where this slope is 0 and the other infinite, so second derivatives stay whole."""
    return None if slope.op == "number" else node("or", finite, node("ne", slope, ZERO))


def _summands(each: Node) -> tuple[Node, ...]:
    return each.args if each.op in ("add", "sub") else ()


def _mentions(slope: Node, source: Node) -> bool:
    """Is `source` part of `slope`? A slope too large to search is taken to hold it."""
    pending = [slope]
    for count, each in enumerate(pending):
        if each is source or count > 30:
            return True
        pending += each.args
    return False


def _summed(flow: Flow, indices: list[Node], ranges: Ranges) -> Flow:
    """Sum a flow over the indices that its operand does not vary with."""
    slope, guard, _, fading = flow
    for index in reversed(indices):
        if guard and index in guard.indices:
            slope = _guarded(slope, guard, ranges)
            while guard and index in guard.indices:
                guard = guard.args[0] if guard.op == "and" else None
        slope = total(slope, index)
    return Flow(slope, guard, None, fading)


def _guarded(slope: Node, guard: Node, ranges: Ranges) -> Node:
    """Factors that vary with other indices stay outside, so that a matrix product remains one."""
    factor, rest = split(slope)
    parts = factors(rest)
    others = [part for part in parts if not set(part.node.indices) <= set(guard.indices)]
    if not others or any(part.divides or ranges[part.node].restricted for part in others):
        return scale(factor, where(guard, rest))
    own = product([part for part in parts if part not in others] or [Factor(ONE)])
    return scale(factor, product([Factor(where(guard, own)), *others]))


def _merge(flows: list[Flow]) -> Flow:
    """Add up the flows that reach one node."""
    if len(flows) == 1:
        return flows[0]
    sums: dict[Node | None, Node] = {}
    for slope, guard, *_ in flows:
        sums[guard] = add(sums.get(guard, ZERO), slope)
    for guard in list(sums):  # The two sides of one `where` join again.
        if guard and guard in sums:
            common, last = guard.args if guard.op == "and" else (None, guard)
            if last.op == "not" and (other := _both(common, last.args[0])) in sums:
                joined = where(last.args[0], sums.pop(other), sums.pop(guard))
                sums[common] = add(sums.get(common, ZERO), joined)
    finite = reduce(_both, dict.fromkeys(flow.finite for flow in flows))
    fading = any(flow.fading for flow in flows)
    if len(sums) == 1:
        [(guard, slope)] = sums.items()
        return Flow(slope, guard, finite, fading)
    slope = reduce(add, (where(guard, slope) for guard, slope in sums.items()))
    guards = [guard for guard in sums if guard]
    either = reduce(lambda a, b: node("or", a, b), guards) if None not in sums else None
    return Flow(slope, either, finite, fading)
