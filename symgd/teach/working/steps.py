"""A derivative worked out one rule at a time. A node `d` stands for one that is still to do."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from symgd.derive import algebra
from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import ZERO, Node, fold, node, walk
from symgd.teach.arithmetic.words import length
from symgd.teach.working.textbook import Rule, derivatives, over, rule, terms, total

_LONGEST = 3000
_BY_LOGARITHMS = "logarithmic differentiation: {} = {}, and u' = u (log u)'"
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
    rule: str = ""  # what gave it from the line before, with {} for each of the parts
    parts: tuple[Node, ...] = ()


def worked(root: Node, x: str, given: Mapping[Node, Node]) -> list[Line]:
    """Lines that all equal the derivative. `given` has those of x and of any named steps."""
    if length(root) > _LONGEST:
        raise SymgdError("The formula is too long to work out line by line. Leave out --steps.")
    nodes = walk([root, *(_logarithm(each) for each in walk([root]) if each.op == "pow")])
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
        if _is_tower(each, slopes):
            return Rule(_BY_LOGARITHMS, node("mul", each, pending(_logarithm(each))))
        found, moving = rule(each, d), [arg for arg in each.args if arg in slopes]
        hidden = each.op in ("pow", *FUNCTIONS) and moving[0] in given and moving[0].value != x
        return found._replace(inner=moving[0]) if hidden and len(moving) == 1 else found

    lines = [Line(pending(root))]
    while waiting := [each for each in walk([lines[-1].expression]) if each.op == "d"]:
        rules = {each: rule_for(each.args[0]) for each in waiting}
        first = rules[waiting[0]]
        done = {
            e: r.result for e, r in rules.items() if (r.name, r.inner) == (first.name, first.inner)
        }
        name = first.name
        parts: tuple[Node, ...] = (first.inner,) if first.inner else ()
        if len(alike := [r for r in rules.values() if r.name == name and r.inner]) > 4 and parts:
            done = {each: found.result for each, found in rules.items() if found in alike}
            name, parts = f"{name}, and chain rule", ()
        elif parts:
            name += ", and chain rule with inner function {}"
        elif name == _BY_LOGARITHMS:
            tower = waiting[0].args[0]
            done, parts = {waiting[0]: first.result}, (node("log", tower), _logarithm(tower))
        lines.append(Line(_replaced(lines[-1].expression, done), name, parts))
    flat = fold((line.expression for line in lines), _unbracketed)
    return [line._replace(expression=flat[line.expression]) for line in lines]


def _is_tower(each: Node, slopes: Mapping[Node, Node]) -> bool:
    return each.op == "pow" and all(arg in slopes for arg in each.args)


def _logarithm(power: Node) -> Node:
    return node("mul", power.args[1], node("log", power.args[0]))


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
