"""Checking an answer: the verdict, and the reasons for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from symgd.formula.graph import Formula, number, substitute, variable
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.arithmetic.intervals import Sample, decimal, intervals, middle
from symgd.teach.arithmetic.words import contrasted, place, simple
from symgd.teach.judging.mistakes import Diagnosis
from symgd.teach.judging.question import Answer, Question, question
from symgd.teach.working.given import read_answer, read_question
from symgd.teach.working.textbook import names_in

MOST_OPERATIONS = 5000
WORDS = {True: "correct", False: "wrong", None: "undecided"}


@dataclass(frozen=True)
class Verdict:
    """On one partial derivative or, with `parts`, on several."""

    wrt: str
    correct: bool | None  # None is undecided
    reason: str
    proved: bool = False  # correct by algebra, and not by sampling
    counterexample: dict[str, float | Fraction] | None = None  # a Fraction where no float will do
    mistakes: list[str] = field(default_factory=list)  # likeliest first
    explanations: list[str] = field(default_factory=list)  # one for each mistake
    parts: list["Verdict"] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.correct is True

    @property
    def verdict(self) -> str:
        return WORDS[self.correct]

    @property
    def feedback(self) -> str:
        if self.parts and not self.correct:
            faulty = [part for part in self.parts if not part.correct]
            return " ".join(f"For {part.wrt}: {part.feedback}" for part in faulty[:5])
        return " ".join([self.reason, *self.explanations[:1]])

    def __repr__(self) -> str:
        return f"{self.verdict.capitalize()}. {self.feedback}"


def check(
    formula: Any,
    answer: Any,
    wrt: Any = None,
    *,
    variables: Any = None,
    params: Mapping[str, float] | None = None,
    hint: bool = False,
) -> Verdict:
    """Is `answer` the derivative of `formula`, wherever that is real and differentiable?

    The answer is text, a sympy expression, a list of them, or a function that computes the
    gradient, which is then called. Without `wrt` it has a part for each variable.
    With `hint`, the feedback points at the mistake and keeps the solution back.
    """
    return judged(*read_question(formula, wrt, variables, params, MOST_OPERATIONS), answer, hint)


def judged(formula: Formula, wrt: Sequence[str], answer: Any, hint: bool = False) -> Verdict:
    names = tuple(dict.fromkeys([*formula.variables, *wrt, *formula.params]))
    answers: Sequence[Answer]
    if callable(answer) and not hasattr(answer, "free_symbols"):
        from symgd.teach.judging.code import Code

        fixed = {variable(n): number(Fraction(repr(x))) for n, x in formula.params.items()}
        root = substitute(formula.root, fixed)
        names = tuple(name for name in names if name not in formula.params)
        questions = [question(root, x, names) for x in wrt]
        answers = Code(answer, formula.variables, questions).answers()
    else:
        graphs = read_answer(answer, formula, wrt, MOST_OPERATIONS)
        names = tuple(dict.fromkeys([*names, *names_in(graphs)]))
        questions = [question(formula.root, x, names) for x in wrt]
        answers = [Answer(graph) for graph in graphs]
    parts = [_verdict(*pair, hint) for pair in zip(questions, answers, strict=True)]
    return parts[0] if len(parts) == 1 else _joined(parts)


def _verdict(asked: Question, answer: Answer, hint: bool) -> Verdict:
    found = asked.judge(answer)
    if found.witness:
        findings = Diagnosis(asked, answer, found.witness, found.bits).findings()
        return Verdict(
            asked.wrt,
            False,
            _counterexample(asked, answer, found.witness, found.bits, hint),
            counterexample={name: _plain(x) for name, x in found.witness.point.items()},
            mistakes=[finding.name for finding in findings],
            explanations=[finding.sentence(hint) for finding in findings],
        )
    if found.proved:
        return Verdict(asked.wrt, True, "Proved by algebra.", proved=True)
    if found.correct:
        how = "in high precision" if answer.written else "to within rounding"
        reason = f"It agrees {how} at {found.agreed} points: this rests on sampling, not proof."
        return Verdict(asked.wrt, True, reason)
    return Verdict(asked.wrt, None, f"It cannot be judged: {found.doubt}.")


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


def _joined(parts: list[Verdict]) -> Verdict:
    wrong = [part for part in parts if part.correct is False]
    doubtful = [part for part in parts if part.correct is None]
    lead = (wrong or doubtful or [part for part in parts if not part.proved] or parts)[0]
    named: dict[str, str] = {}
    for rank in range(max(len(part.mistakes) for part in parts)):
        for part in (part for part in wrong if rank < len(part.mistakes)):
            named.setdefault(part.mistakes[rank], part.explanations[rank])
    return Verdict(
        ", ".join(part.wrt for part in parts),
        lead.correct,
        lead.reason,
        all(part.proved for part in parts),
        lead.counterexample,
        list(named),
        list(named.values()),
        parts,
    )
