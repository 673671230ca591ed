"""One derivative, and whether an answer equals it wherever it exists."""

from collections.abc import Iterator
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from symgd.formula.graph import ONE, ZERO, Node, fold, variable, walk
from symgd.teach.arithmetic.evaluate import Inexact, NoValue, Undefined, bit_length
from symgd.teach.arithmetic.intervals import (
    BITS,
    TOO_LARGE,
    Interval,
    Sample,
    apart,
    holds_zero,
    intervals,
    size,
    width,
)
from symgd.teach.judging import points
from symgd.teach.judging.ground import Ground
from symgd.teach.judging.prove import Prover
from symgd.teach.working.textbook import derivatives

_MOST_WORK = 400_000  # operations in intervals, for one answer
_PLAIN_TO_SEE = -20  # a difference of 2 to this power, relative to the values


class Outcome(Enum):
    OUTSIDE = auto()  # the formula has no derivative here, or none that can be worked out
    AGREES = auto()
    BLURRED = auto()  # the answer could not be worked out to enough digits
    DIFFERS = auto()
    UNDEFINED = auto()


class Answer:
    """An answer that is a formula."""

    written = True  # its graph is the answer itself, and no stand-in

    def __init__(self, graph: Node) -> None:
        self.graph = graph

    def value(self, sample: Sample, bits: int) -> Interval | NoValue:
        return sample.value(self.graph, bits)

    def is_sharp(self, value: Interval, truth: Interval, bits: int) -> bool:
        """Do these overlapping values agree to enough digits to count?"""
        scale = 0 if holds_zero(truth) and bits > BITS else size(truth)
        return max(width(value), width(truth)) <= scale - bits / 3


class Judgement(NamedTuple):
    correct: bool | None
    bits: int
    proved: bool = False
    agreed: int = 0  # at how many points
    witness: Sample | None = None  # where it is wrong
    doubt: str = ""  # why it is undecided


class Question:
    """The derivative of `formula` by `wrt` or, where no rule alone gives it, the given `truth`."""

    def __init__(
        self,
        formula: Node,
        wrt: str,
        ground: Ground,
        truth: Node | None = None,
        moving: tuple[tuple[str, Node], ...] = (),  # other letters that vary, with their slopes
    ) -> None:
        self.formula, self.wrt, self.ground, self.names = formula, wrt, ground, ground.names
        self.nodes = walk([formula])
        self.seeds = {variable(name): slope for name, slope in ((wrt, ONE), *moving)}
        self.slopes = {} if truth else derivatives(self.nodes, dict(self.seeds))
        self.truth = truth or self.slopes.get(formula, ZERO)

    def on_kink(self, sample: Sample, bits: int) -> bool:
        values = (sample.value(kink, bits) for kink in self.ground.kinks)
        return any(not isinstance(value, Undefined) and _near_zero(value) for value in values)

    def slope_at(self, sample: Sample, bits: int = BITS) -> Interval | None:
        """The derivative, if the formula is real and differentiable here."""
        if isinstance(sample.value(self.ground.region, bits), NoValue):
            return None
        if not sample.generic and self.on_kink(sample, bits):
            return None
        slope = sample.value(self.truth, bits)
        return None if isinstance(slope, NoValue) else slope

    def compare(self, answer: Answer, sample: Sample, bits: int) -> Outcome:
        slope = self.slope_at(sample, bits)
        if slope is None:
            return Outcome.OUTSIDE
        value = answer.value(sample, bits)
        if isinstance(value, NoValue):
            return Outcome.UNDEFINED if isinstance(value, Undefined) else Outcome.BLURRED
        if apart(value, slope):
            return Outcome.DIFFERS
        return Outcome.AGREES if answer.is_sharp(value, slope, bits) else Outcome.BLURRED

    @cached_property
    def inside(self) -> list[Sample]:
        """A few generic points at which there is a derivative."""
        for bits in (BITS, 16 * BITS):
            found = list(islice((s for s in self.ground.plain if self.slope_at(s, bits)), 3))
            if not found:
                edges = self.ground.survey(self.truth, self.truth)
                for sample in islice(edges, _MOST_WORK * BITS // bits // len(self.nodes)):
                    if self.slope_at(sample, bits):
                        near = chain([sample] * sample.generic, self.ground.around(sample))
                        if found := list(islice((s for s in near if self.slope_at(s, bits)), 3)):
                            break
            if found:
                return found
        return []

    @cached_property
    def _typical(self) -> float:
        """The size of the derivative at ordinary points, in bits."""
        return min(map(size, filter(None, map(self.slope_at, self.inside))), default=0)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(self.ground.held(self.ground.region), self.ground.held(self.truth))

    def _spread(self, nodes: list[Node]) -> float:
        """In bits, how far from 1 the farthest of them is at an ordinary point."""
        values = [self.inside[0].value(each) for each in nodes]
        sizes = [abs(size(v)) for v in values if isinstance(v, tuple) and not holds_zero(v)]
        return max(sizes + [bit_length(e.value) for e in nodes if e.op == "number"], default=0)

    def judge(self, answer: Answer) -> Judgement:
        if not self.inside:
            doubt = "no point was found at which the formula is real and has a derivative"
            return Judgement(None, BITS, doubt=doubt)
        first = self.inside[0]
        varies = fold([self.formula, self.truth, answer.graph], _varies)
        nodes, constants = list(varies), [each for each in varies if not varies[each]]
        powers = (first.value(each) for each in constants if each.op in ("pow", "exp"))
        if any(isinstance(power, Inexact) and power.args == (TOO_LARGE,) for power in powers):
            return Judgement(None, BITS, doubt="it holds a number that is too large to work out")
        # Enough bits for the smallest term to show beside the largest, if that is affordable.
        finest = 16 * BITS if len(nodes) < 300 else 4 * BITS
        needed = 128 + 2 * self._spread(nodes)
        enough = (
            bits for bits in (BITS, 4 * BITS) if bits >= needed and self.slope_at(first, bits)
        )
        bits = next(enough, finest)
        value, slope = answer.value(first, bits), self.slope_at(first, bits)
        promising = slope and not isinstance(value, NoValue) and not apart(value, slope)
        if promising and answer.written and self._prover.proves(self.ground.held(answer.graph)):
            return Judgement(True, bits, proved=True)
        found = self._sampled(answer, bits, finest, _MOST_WORK * BITS // bits // len(nodes) + 8)
        if found.correct and self._spread(constants) + 64 > bits:
            return Judgement(None, bits, doubt="its constants need too many digits")
        return found

    def _sampled(self, answer: Answer, usual: int, finest: int, most: int) -> Judgement:
        """A difference too faint to see is kept, while a plainer one is looked for."""
        agreed = blurred = 0
        faint = None
        sums = [each for each in walk([self.truth, answer.graph]) if each.op in ("add", "sub")]
        for count, sample in enumerate(self._samples(answer)):
            if count > most:
                return faint or Judgement(None, usual, doubt="it has too many parts to compare")
            outcome = self.compare(answer, sample, bits := usual)
            if sample.generic and answer.written and not faint and usual < finest:
                lost = (
                    outcome is Outcome.AGREES and usual / 2 < _swamped(sums, sample, usual) < finest
                )
                if lost or outcome is Outcome.BLURRED:
                    outcome = self.compare(answer, sample, bits := finest)
            if outcome is Outcome.UNDEFINED and not sample.generic:
                sample = self._gap_around(answer, sample, bits) or sample
            if outcome is Outcome.DIFFERS or (outcome is Outcome.UNDEFINED and sample.generic):
                if faint and not self._is_plain(answer, sample, bits):
                    continue
                witness = self._simplest(answer, sample, bits, outcome)
                faint = Judgement(False, bits, witness=witness)
                if self._is_plain(answer, witness, bits):
                    break
            agreed += outcome is Outcome.AGREES
            blurred += outcome is Outcome.BLURRED and sample.generic
        if not faint and (agreed < 3 or blurred > agreed):
            return Judgement(None, usual, doubt="it could not be worked out to enough digits")
        return faint or Judgement(True, usual, agreed=agreed)

    def _samples(self, answer: Answer) -> Iterator[Sample]:
        yield from self.inside
        yield from self.ground.round[:11]
        yield from (sample for sample in self.ground.plain if sample not in self.inside)
        yield from self.ground.survey(self.truth, answer.graph)
        if not answer.written:  # Its own branches cannot be seen, so more points stand in.
            for seed in range(2, 5):
                yield from self.ground.placed(points.plain_points(self.names, seed))

    def _gap_around(self, answer: Answer, sample: Sample, bits: int) -> Sample | None:
        """A gap at one point, such as that of x/x, is forgiven. One over a stretch is not."""
        *_, near = self.ground.around(sample)
        return near if self.compare(answer, near, bits) is Outcome.UNDEFINED else None

    def _is_plain(self, answer: Answer, sample: Sample, bits: int) -> bool:
        """Does a difference show in the first digits?"""
        value, slope = answer.value(sample, bits), self.slope_at(sample, bits)
        if isinstance(value, NoValue) or slope is None:
            return True
        gap = size(intervals(bits).apply("sub", value, slope))
        return gap - max(size(value), size(slope), self._typical) > _PLAIN_TO_SEE

    def _simplest(self, answer: Answer, found: Sample, bits: int, outcome: Outcome) -> Sample:
        """A point with few digits at which the answer is wrong in the same way."""

        def shows(sample: Sample, plainly: bool) -> bool:
            same = self.compare(answer, sample, bits) is outcome
            return same and (not plainly or self._is_plain(answer, sample, bits))

        for sample in self.ground.round:
            if shows(sample, plainly=True):
                return sample
        plain = self._is_plain(answer, found, bits)
        for sample in () if plain else self.ground.round:
            if shows(sample, plainly=False):
                return sample
        for name in self.names[:12]:
            tries = (Sample({**found.point, name: x}) for x in _roundings(found.point[name]))
            found = next(
                (sample for sample in self.ground.placed(tries) if shows(sample, plain)), found
            )
        return found


def _swamped(sums: list[Node], sample: Sample, bits: int) -> float:
    """By how many bits, at most, one term of a sum outweighs the other."""
    gaps = [0.0]
    for each in sums:
        a, b = (sample.value(term, bits) for term in each.args)
        if not (isinstance(a, NoValue) or isinstance(b, NoValue) or holds_zero(a) or holds_zero(b)):
            gaps.append(abs(size(a) - size(b)))
    return max(gaps)


def _varies(each: Node, args: list[bool]) -> bool:
    return each.op == "variable" or any(args)


def _near_zero(value: Interval | NoValue) -> bool:
    return isinstance(value, NoValue) or holds_zero(value)


def _roundings(x: Fraction) -> Iterator[Fraction]:
    """Simple numbers, then numbers ever nearer to x."""
    yield from map(Fraction, (1, 2, -1, 0, 10, 100, -10, -100))
    lead = len(str(abs(x.numerator))) - len(str(x.denominator)) + 1
    for digits in range(45):
        unit = Fraction(10) ** (lead - digits)
        nearest = round(x / unit)
        yield from (k * unit for k in (nearest, nearest + 1, nearest - 1))


question = lru_cache(256)(Question)
