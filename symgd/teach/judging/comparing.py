"""The verdict on the readings of one formula, as one derivative."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from symgd.formula.graph import ZERO, Node
from symgd.read.names import level
from symgd.teach.arithmetic.evaluate import NoValue, Undefined
from symgd.teach.arithmetic.intervals import (
    BITS,
    Interval,
    Sample,
    apart,
    decimal,
    holds_zero,
    intervals,
    middle,
    size,
    width,
)
from symgd.teach.arithmetic.words import contrasted, place, simple
from symgd.teach.judging.mistakes import NAMES, Diagnosis, WrongAnswers
from symgd.teach.judging.question import Answer, Judgement, Question
from symgd.teach.judging.slips import Finding
from symgd.teach.judging.verdict import Verdict
from symgd.teach.working.values import Value

FEWEST_DIGITS = 3  # of a rounded value
ROUNDED = "It is the value at that point, to the digits given."
_CONVERSIONS = "10 100 1e3 1e4 1e6 12 24 60 3600 3.6"  # from one unit to another
_DECIMAL = (
    r"([-+]?)(\d{0,99})(?:[.,](\d{1,999}))?(?:(?:[eE]|[*×xX·]10\^?)[({]?([-+]?\d{1,3})[)}]?)?"
)


def as_formula(
    asked: Question, answer: Answer, found: Judgement, wrong: WrongAnswers, hint: bool
) -> Verdict:
    if found.witness:
        findings = Diagnosis(asked, answer, found.witness, found.bits, wrong).findings()
        reason = _counterexample(asked, answer, found.witness, found.bits, hint)
        point = {name: _plain(x) for name, x in found.witness.point.items()}
        return replace(mistaken(asked.wrt, reason, findings, hint), counterexample=point)
    if found.proved:
        return Verdict(asked.wrt, True, "Proved by algebra.", proved=True)
    if found.correct:
        how = "in high precision" if answer.written else "to within rounding"
        reason = f"It agrees {how} at {found.agreed} points: this rests on sampling, not proof."
        return Verdict(asked.wrt, True, reason)
    return Verdict(asked.wrt, None, f"It cannot be judged: {found.doubt}.")


def mistaken(wrt: str, reason: str, findings: Sequence[Finding], hint: bool) -> Verdict:
    sentences = [finding.sentence(hint) for finding in findings]
    return Verdict(wrt, False, reason, mistakes=[f.name for f in findings], explanations=sentences)


def as_value(
    asked: Question,
    truth: Value,
    graph: Node,
    typed: str,
    wrong: WrongAnswers,
    hint: bool,
    measured: bool,
) -> Verdict:
    """For a number. A decimal may be rounded or cut off, to three digits or more."""
    if truth.midpoint or isinstance(truth.interval, Undefined):
        reason = "Look again at that point." if hint else "There is no derivative at that point."
        return Verdict(asked.wrt, False, reason)
    sample, right = asked.ground.plain[0], truth.interval
    yours = sample.value(graph, 4 * BITS)
    if isinstance(yours, Undefined):
        return Verdict(asked.wrt, False, "Yours is not a real number.")
    if isinstance(right, NoValue) or isinstance(yours, NoValue):
        return Verdict(
            asked.wrt,
            None,
            f"It cannot be judged: {right if isinstance(right, NoValue) else yours}",
        )
    if not apart(yours, right):
        if max(width(yours), width(right)) > max(size(right), 0) - 30:
            return Verdict(asked.wrt, None, "It cannot be judged: too many digits cancel.")
        return Verdict(asked.wrt, True, "It is the value at that point.")
    near, digits = with_rounding(typed)
    findings: dict[str, Finding] = {}
    if near and not apart(near, right):
        if digits >= FEWEST_DIGITS:
            return Verdict(asked.wrt, True, ROUNDED)
        says = f"Nearly: give the exact value, or at least {FEWEST_DIGITS} digits."
        findings["rounded-constant"] = Finding("rounded-constant", says)
    elif measured and any(not apart(each, right) for each in _in_other_units(near or yours)):
        return Verdict(asked.wrt, None, "It cannot be judged: it may be right, in other units.")
    nearly = bool(findings)  # Then a slip that gives these digits explains nothing.
    if not nearly and not apart(intervals(BITS).apply("neg", near or yours), right):
        findings["sign"] = Finding("sign", "The sign is wrong.")
    for finding, other in () if nearly else wrong(False):
        value = sample.value(other)
        if other is not ZERO and isinstance(value, tuple) and not apart(value, near or yours):
            findings.setdefault(finding.name, finding)
    if holds_zero(yours) and not findings:
        says = "Differentiate first, and only then put in the point."
        findings["not-differentiated"] = Finding("not-differentiated", says)
    shown, exact = contrasted(yours, right)
    reason = f"Yours is {shown}, " + (
        "which is not the value." if hint else f"the value is {exact}."
    )
    ranked = sorted(findings.values(), key=lambda f: (f.name != "sign", NAMES.index(f.name)))
    return mistaken(asked.wrt, reason, ranked, hint)


def _in_other_units(value: Interval) -> Iterator[Interval]:
    apply, leaf = intervals(BITS).apply, intervals(BITS).leaf
    degree = apply("div", leaf("pi"), leaf(Fraction(180)))
    for factor in (degree, *(leaf(Fraction(each)) for each in _CONVERSIONS.split())):
        yield from (apply(op, value, factor) for op in ("mul", "div"))


def with_rounding(typed: str) -> tuple[Interval | None, int]:
    """The numbers that are rounded or cut off to this one, if any are, and its count of digits."""
    found = re.fullmatch(_DECIMAL, level(typed).replace(" ", "").replace("−", "-"))
    if not found:
        return None, 0
    sign, whole, places, exponent = found.groups("")
    if not places and len(whole) < FEWEST_DIGITS:
        return None, 0
    unit = Fraction(10) ** (int(exponent or 0) - len(places))
    value = int(sign + whole + places) * unit
    beyond = unit - unit / 10**20 if places else unit / 2  # 11.9 is not 12 cut off.
    ends = (value - beyond, value + unit / 2) if sign == "-" else (value - unit / 2, value + beyond)
    low, high = map(intervals(BITS).leaf, ends)
    return (low[0], high[1]), len((whole + places).lstrip("0"))


def _plain(x: Fraction) -> float | Fraction:
    return float(x) if abs(x) < 1e308 and Fraction(repr(float(x))) == x else x


def _counterexample(asked: Question, answer: Answer, at: Sample, bits: int, hint: bool) -> str:
    yours, truth = answer.value(at, bits), asked.slope_at(at, bits)
    assert truth is not None
    start = f"At {place(at.point)} yours is"
    if isinstance(yours, NoValue):
        end = "but the derivative exists" if hint else f"the derivative is {simple(truth)}"
        return f"{start} not a real number, {end}."
    shown, right = contrasted(yours, truth)
    if hint:
        return f"{start} {simple(yours)}, which is not the derivative."
    if shown == right:
        gap = middle(intervals(bits).apply("sub", yours, truth))
        return f"{start} off by {decimal(gap, 3)} from the derivative, which is {right}."
    return f"{start} {shown}, the derivative is {right}."
