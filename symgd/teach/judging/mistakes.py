"""Naming a mistake: make each one on purpose, and see which gives the student's answer."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, islice
from typing import Any

from symgd.derive.algebra import sub
from symgd.formula.graph import ONE, ZERO, Node, node, number, substitute, variable, walk
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.arithmetic.intervals import Interval, Sample, apart, holds_zero, intervals, middle
from symgd.teach.arithmetic.words import brief, simple
from symgd.teach.judging.question import Answer, Outcome, Question
from symgd.teach.judging.slips import MOST_SITES, Finding, parts_of
from symgd.teach.working.textbook import (
    derivative,
    derivatives,
    names_in,
    total,
)

# Where several fit, the earlier is likelier.
NAMES = (
    "rounded-constant",
    "wrong-order",
    "unit-vector",
    "transposed",
    "implicit-rule",
    "parametric-rule",
    "inverted",
    "quotient-rule",
    "chain-rule",
    "wrong-variable",
    "product-rule",
    "integrated",
    "power-rule",
    "exponential-rule",
    "sign",
    "missing-term",
    "constant-term",
    "not-differentiated",
    "constant-factor",
    "wrong-function",
    "differentiated-twice",
    "absolute-value",
    "missing-case",
    "domain",
    "unknown-name",
)
_CASES = ("where", "max", "min", "relu", "abs")

WrongAnswers = Callable[[bool], list[tuple[Finding, Node]]]  # the rare ones, or the common


class Diagnosis:
    """The mistakes that fit one wrong answer."""

    def __init__(
        self, question: Question, answer: Answer, witness: Sample, bits: int, wrong: WrongAnswers
    ) -> None:
        self.wrong_answers = wrong
        self.question, self.answer, self.witness, self.bits = question, answer, witness, bits
        self.apply = intervals(bits).apply
        own = {*names_in([question.ground.region]), question.wrt}
        self._strangers = [name for name in names_in([answer.graph]) if name not in own][:3]
        samples = list(question.inside)
        if not all(map(self._differs, samples)):
            near = (s for s in question.ground.around(witness) if question.slope_at(s, bits))
            samples += islice((s for s in near if self._differs(s)), 2)
        samples.sort(key=lambda s: not self._differs(s))
        self.values = [
            (sample, value)
            for sample in (*samples, witness)
            if not isinstance(value := answer.value(sample, bits), NoValue)
        ]

    def _differs(self, sample: Sample) -> bool:
        return self.question.compare(self.answer, sample, self.bits) is Outcome.DIFFERS

    def findings(self) -> list[Finding]:
        """One for each name, likeliest first."""
        comparable = bool(self.values) and self._differs(self.values[0][0])
        found = self._by_rule(rare=False) if comparable else {}
        if not found and (partly := self._in_part()):
            return [partly]
        overall = self._multiple() if comparable else None
        if comparable:
            common = bool(found)
            for finding in self._by_shape(overall, searching=not common):
                found.setdefault(finding.name, finding)
            if not common and found.keys() <= {"constant-factor", "constant-term"}:
                found |= self._by_rule(rare=True)
        if not found and self._strangers:
            return [
                Finding("unknown-name", f"The formula has nothing called {self._strangers[0]}.")
            ]
        ranked = sorted(found.values(), key=lambda finding: NAMES.index(finding.name))
        if overall:  # What is true of the whole answer is never crowded out.
            place = [finding.name for finding in ranked].index(overall.name)
            leads = overall.name == "sign" and ranked[0].name not in ("quotient-rule", "chain-rule")
            ranked.insert(0 if leads else min(place, 2), ranked.pop(place))
        return ranked

    def _by_rule(self, rare: bool) -> dict[str, Finding]:
        found: dict[str, Finding] = {}
        for finding, wrong in self.wrong_answers(rare):
            if finding.name not in found and self._gives(wrong):
                found[finding.name] = finding
        return found

    def _gives(self, wrong: Node) -> bool:
        """Is this the student's answer, wherever both have values?"""
        matched = 0
        for sample, value in self.values:
            other = sample.value(wrong, self.bits)
            if isinstance(other, NoValue):
                if not matched:
                    return False
            elif apart(value, other):
                return False
            else:
                matched += 1
        first = self.values[0][0]
        truth = self.question.slope_at(first, self.bits)
        own: Any = first.value(wrong, self.bits)
        return matched > 1 and truth is not None and apart(own, truth)

    def _ratio(self, part: Node) -> Interval | None:
        """The k for which the answer is the derivative with k*part in the place of part."""
        ratios = []
        for sample, value in self.values:
            truth, share = (
                sample.value(self.question.truth, self.bits),
                sample.value(part, self.bits),
            )
            if isinstance(truth, NoValue) or isinstance(share, NoValue):
                continue
            excess = self.apply("sub", value, truth)
            if not holds_zero(share):
                ratios.append(self.apply("div", self.apply("add", excess, share), share))
            elif not holds_zero(excess):
                return None
        steady = len(ratios) > 1 and not any(apart(a, b) for a, b in combinations(ratios, 2))
        return ratios[0] if steady and not holds_zero(ratios[0]) else None

    def _multiple(self) -> Finding | None:
        ratio = self._ratio(self.question.truth)
        if not ratio:
            return None
        if not apart(ratio, intervals(self.bits).leaf(Fraction(-1))):
            return Finding("sign", "The sign is wrong.")
        tells = f"Yours is {simple(ratio, 9)} times the derivative."
        return Finding("constant-factor", "A constant factor is wrong.", tells=tells)

    def _by_shape(self, overall: Finding | None, searching: bool) -> Iterator[Finding]:
        """Mistakes that show in the answer, and need no faulty rule."""
        question = self.question
        if self.answer.written:
            yield from self._by_spelling()
        if overall:
            yield overall
        if overall or not searching:
            return
        for each in question.nodes[:-MOST_SITES:-1]:
            for term in each.args if each.op in ("add", "sub") else ():
                if term in question.slopes and self._ratio(self._share(each, term)):
                    says = "A constant factor is wrong in the derivative of {whole}."
                    yield Finding("constant-factor", says, term)
                    return
        yield from self._in_terms()

    def _by_spelling(self) -> Iterator[Finding]:
        question, graph = self.question, self.answer.graph
        if self._is_rounded():
            says = "Nearly: a constant was rounded. Keep constants exact, like 1/3 or sqrt(2)."
            yield Finding("rounded-constant", says)
        x = variable(question.wrt)
        if question.slopes and self._same(derivative(graph, x), question.formula):
            yield Finding("integrated", "That is an integral of the formula, not its derivative.")
        for name in self._strangers:
            if self._same(substitute(graph, {variable(name): x}), question.truth):
                yield Finding("wrong-variable", f"It has {name} where it should have {x.value}.")
            elif self._same(substitute(graph, {variable(name): ZERO}), question.truth):
                yield Finding("constant-term", f"A derivative takes no + {name}.")

    def _share(self, whole: Node, term: Node) -> Node:
        """What one term of a sum adds to the derivative."""
        above = self.question.nodes[self.question.nodes.index(whole) + 1 :]
        known = derivatives(above, {whole: self.question.slopes[term]})
        return known.get(self.question.formula, ZERO)

    def _in_terms(self) -> Iterator[Finding]:
        """A slip in one term of the derivative, such as one half of a product rule."""
        truth = self.question.truth
        for part in parts_of(self.question):
            if self._gives(node("sub", truth, part)):
                yield Finding(
                    "missing-term",
                    "Part of the derivative is missing.",
                    tells=f"It is {brief(part)}.",
                )
                return
            if ratio := self._ratio(part):
                if apart(ratio, intervals(self.bits).leaf(Fraction(-1))):
                    yield Finding("constant-factor", "One term has a wrong constant factor.")
                else:
                    yield Finding("sign", "One term has the wrong sign.")
                return
        if truth is not ZERO and self._ratio(ONE) and names_in([self.answer.graph]):
            yield Finding("constant-term", "It is off by an added constant.")

    def _same(self, a: Node, b: Node) -> bool:
        """Are they equal at the generic points where both have values?"""
        pairs = (
            (s.value(a, self.bits), s.value(b, self.bits)) for s, _ in self.values if s.generic
        )
        matched = 0
        for p, q in pairs:
            if not isinstance(p, NoValue) and not isinstance(q, NoValue):
                if apart(p, q):
                    return False
                matched += 1
        return matched > 0

    def _is_rounded(self) -> bool:
        """Could changes below the last digits of its decimals make the answer right?"""
        graph, nudged = self.answer.graph, []
        for each in walk([graph]):
            if each.op == "number" and each.value.denominator > 1:
                places = next((k for k in range(400) if each.value * 10**k % 1 == 0), 0)
                if places > 1 and abs(each.value) * 10**places >= 10:
                    unit = Fraction(99, 10 ** (places + 2))
                    nudged.append(substitute(graph, {each: number(each.value + unit)}))
        if not 0 < len(nudged) < 20:
            return False
        reach = total((1, node("abs", node("sub", each, graph))) for each in nudged)
        room = sub(reach, node("abs", node("sub", graph, self.question.truth)))
        rooms = [sample.value(room, self.bits) for sample, _ in self.values]
        return all(not isinstance(r, NoValue) and middle(r) >= 0 for r in rooms)

    def _in_part(self) -> Finding | None:
        """For an answer that is right in some regions only."""
        question = self.question
        samples = [*question.inside, *question.ground.plain[:8]]
        value = self.answer.value(self.witness, self.bits)
        truth = question.slope_at(self.witness, self.bits)
        if isinstance(value, NoValue):
            finding = Finding("domain", "is not real everywhere that the formula is")
        elif truth and not apart(self.apply("neg", value), truth):
            says = "has the wrong sign in others. Look for a lost absolute value"
            finding = Finding("absolute-value", says)
        elif any(each.op in _CASES for each in question.nodes):
            finding = Finding("missing-case", "the formula has more than one case")
        else:
            return None
        if all(question.compare(self.answer, s, self.bits) is not Outcome.AGREES for s in samples):
            return None
        return finding._replace(says=f"It is right in places, but {finding.says}.")
