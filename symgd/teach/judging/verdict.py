"""The verdict on an answer, and the reasons for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

WORDS = {True: "correct", False: "wrong", None: "undecided"}


@dataclass(frozen=True)
class Verdict:
    """On one derivative or, with `parts`, on several."""

    wrt: str
    correct: bool | None  # None is undecided
    reason: str
    proved: bool = False  # correct by algebra, and not by sampling
    counterexample: dict[str, float | Fraction] | None = None  # a Fraction where no float will do
    mistakes: list[str] = field(default_factory=list)  # likeliest first
    explanations: list[str] = field(default_factory=list)  # one for each mistake
    parts: list["Verdict"] = field(default_factory=list)
    label: str = ""  # what was asked for, such as d^2f/dx^2
    answer: str = ""  # as it was read
    notes: list[str] = field(default_factory=list)  # on how it was written
    solve: Callable[[], str | None] | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.correct is True

    @property
    def verdict(self) -> str:
        return WORDS[self.correct]

    @property
    def derivative(self) -> str | None:
        """The right answer, beside a wrong one that was not checked with `hint`."""
        return self.solve() if self.solve else None

    @property
    def feedback(self) -> str:
        if not self.parts:
            return " ".join([self.reason, *self.explanations[:1], *self.notes])
        apart = len({part.wrt for part in self.parts if " " not in part.wrt}) == len(self.parts)
        told = [part for part in self.parts if not part.correct or part.notes][:5]
        said = [f"For {part.wrt if apart else part.label}: {part.feedback}" for part in told]
        return " ".join([*(said or [self.reason]), *self.notes])

    def __repr__(self) -> str:
        return f"{self.verdict.capitalize()}. {self.feedback}"


def joined(parts: list[Verdict]) -> Verdict:
    """One verdict on them all."""
    if len(parts) == 1:
        return parts[0]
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
