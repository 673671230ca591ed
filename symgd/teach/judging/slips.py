"""The wrong answers to a question that each known mistake would give."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from symgd.derive.algebra import add
from symgd.formula.graph import ONE, ZERO, Node, node, variable
from symgd.teach.arithmetic.words import brief
from symgd.teach.judging.faults import faults
from symgd.teach.judging.question import Question
from symgd.teach.working.textbook import (
    Rule,
    Slope,
    chained,
    derivative,
    derivatives,
    names_in,
    rule,
    terms,
    total,
)
from symgd.teach.working.tidy import Tidier

MOST_SITES = 80


class Finding(NamedTuple):
    name: str
    says: str
    site: Node | None = None  # the part of the formula that `says` is about
    tells: str = ""  # more, which gives the solution away

    def sentence(self, hint: bool) -> str:
        parts = (self.site, *self.site.args) if self.site else ()
        texts = zip(("whole", "u", "v"), parts, strict=False)
        said = self.says.format(**{key: brief(p) for key, p in texts if f"{{{key}}}" in self.says})
        return said if hint or not self.tells else f"{said} {self.tells}"


def by_rules(question: Question, rare: bool) -> list[tuple[Finding, Node]]:
    """What each common fault in a rule gives, or each rare one."""
    f, truth, x = question.formula, question.truth, variable(question.wrt)

    def d(operand: Node) -> Node:
        return question.slopes.get(operand, ZERO)

    made = []
    repeats: defaultdict[tuple[str, str], dict[Node, None]] = defaultdict(dict)
    sites = [each for each in question.nodes if each.args and d(each) is not ZERO]
    for site in sites[: -MOST_SITES - 1 : -1]:
        # The derivative is linear in that of each part, so one weight serves all its faults.
        above = question.nodes[question.nodes.index(site) + 1 :]
        weight = derivatives(above, {site: ONE}).get(f, ZERO)
        for fault in (fault for fault in faults(site, d, x) if fault.rare == rare):
            error = chained(node("sub", fault.result, d(site)), weight)
            wrong = fault.result if site is f else node("add", truth, error)
            made.append((Finding(fault.name, fault.says, site), wrong))
            repeats[fault.name, fault.says][site] = None
    for (name, says), places in repeats.items():
        habitual = name.endswith(("-rule", "integrated")) and not rare
        if habitual and len(places) > 1 and len(sites) < MOST_SITES:

            def habit(each: Node, d: Slope, says: str = says) -> Rule:
                kin = (fault.result for fault in faults(each, d, x) if fault.says == says)
                return Rule("", next(kin, None) or rule(each, d).result)

            finding = Finding(name, says + " The same happened elsewhere.", next(iter(places)))
            made.append((finding, derivatives(question.nodes, dict(question.seeds), habit)[f]))
    return made


def of_the_whole(question: Question) -> Iterator[tuple[Finding, Node]]:
    f, truth, wrt = question.formula, question.truth, question.wrt
    yield Finding("not-differentiated", "That is the formula itself."), f
    twice = derivative(truth, variable(wrt))
    if twice is not ZERO:
        yield Finding("differentiated-twice", "That is the second derivative."), twice
    others = {y: derivative(f, variable(y)) for y in names_in([f])[:12] if y != wrt}
    for y, slope in others.items():
        says = f"That is the derivative with respect to {y}, not {wrt}."
        yield Finding("wrong-variable", says), slope
        says = f"{y} was differentiated too. With respect to {wrt}, it is a constant."
        yield Finding("wrong-variable", says), add(truth, slope)
    if len(others) > 1:
        says = f"All the variables were differentiated. All but {wrt} are constants here."
        yield Finding("wrong-variable", says), total((1, s) for s in [truth, *others.values()])
    for each in question.nodes:
        if each.op == "constant":
            says = f"{each.value} is a constant, and was differentiated like a variable."
            yield Finding("constant-term", says), add(truth, derivative(f, each))
    yield Finding("missing-term", "The derivative of {whole} is missing.", f), ZERO


@lru_cache(256)
def parts_of(question: Question) -> list[Node]:
    """The derivative's terms as the rules give them, then multiplied out, and then in pairs."""
    given, spread = terms(question.truth)[:MOST_SITES], []
    if len(question.nodes) < 200:
        tidier = Tidier(question.formula)
        spread = terms(tidier.spell(tidier.expanded_if_small(tidier.form(question.truth))))
    singles = [[term] for each in (given, spread) if len(each) > 1 for term in each]
    pairs = combinations(given, 2) if 2 < len(given) < 8 else ()
    return list(dict.fromkeys(total(part) for part in (*singles, *pairs)))
