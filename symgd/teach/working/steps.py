"""A derivative worked out one rule at a time. A node `d` stands for one that is still to do."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from symgd.derive import algebra
from symgd.errors import SymgdError
from symgd.formula.graph import ZERO, Node, fold, node, walk
from symgd.teach.arithmetic.words import length
from symgd.teach.working.textbook import Rule, derivatives, over, rule, terms, total

_LONGEST = 3000
_REBUILD: dict[str, Callable[..., Node]] = {
    "add": algebra.add,
    "sub": algebra.sub,
    "mul": algebra.mul,
    "neg": algebra.neg,
    "div": over,
    "where": algebra.where,
}


class Line(NamedTuple):
    expression: Node
    rule: str = ""  # what gave it from the line before
    inner: Node | None = None  # the inner function, where that was the chain rule


def worked(root: Node, x: str, given: Mapping[Node, Node]) -> list[Line]:
    """Lines that all equal the derivative. `given` has those of x and of any named steps."""
    if length(root) > _LONGEST:
        raise SymgdError("The formula is too long to work out line by line. Leave out --steps.")
    nodes = walk([root])
    slopes = derivatives(nodes, {e: given[e] for e in nodes if given.get(e, ZERO) is not ZERO})

    def pending(operand: Node) -> Node:
        return node("d", operand, value=x)

    def d(operand: Node) -> Node:
        return pending(operand) if operand in slopes and operand.args else slopes.get(operand, ZERO)

    def rule_for(each: Node) -> Rule:
        if each not in slopes:
            return Rule("the derivative of a constant is 0", ZERO)
        if not each.args:
            return Rule(f"the derivative of {x} is 1" if each.value == x else "from above", d(each))
        if each.op in ("add", "sub"):
            parts = [(sign, d(term)) for sign, term in terms(each)]
            dropped = any(slope is ZERO for _, slope in parts)
            return Rule("sum rule" + "; a constant gives 0" * dropped, total(parts))
        return rule(each, d)

    lines = [Line(pending(root))]
    while waiting := [each for each in walk([lines[-1].expression]) if each.op == "d"]:
        rules = {each: rule_for(each.args[0]) for each in waiting}
        first = rules[waiting[0]]
        done = {
            e: r.result for e, r in rules.items() if (r.name, r.inner) == (first.name, first.inner)
        }
        name, inner = first.name, first.inner
        if len(alike := [r for r in rules.values() if r.name == name and r.inner]) > 4 and inner:
            done = {each: found.result for each, found in rules.items() if found in alike}
            name, inner = f"{name}, and chain rule", None
        lines.append(Line(_replaced(lines[-1].expression, done), name, inner))
    flat = fold((line.expression for line in lines), _unbracketed)
    return [line._replace(expression=flat[line.expression]) for line in lines]


def _replaced(root: Node, done: Mapping[Node, Node]) -> Node:
    def rebuild(old: Node, args: list[Node]) -> Node:
        if old in done or tuple(args) == old.args:
            return done.get(old, old)
        return _REBUILD[old.op](*args)

    return fold([root], rebuild)[root]


def _unbracketed(each: Node, args: list[Node]) -> Node:
    """a*(b*c) as a*b*c, and a*(b/c) as a*b/c."""
    if each.op != "mul":
        return node(each.op, *args, value=each.value)
    product, right = args
    later = []
    while right.op in ("mul", "div"):
        later.append((right.op, right.args[1]))
        right = right.args[0]
    for op, factor in [("mul", right), *reversed(later)]:
        product = node(op, product, factor)
    return product
