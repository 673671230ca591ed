"""Naming a mistake: mend the answer in each usual way, or make each usual slip in the rules."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from symgd.derive.algebra import mul
from symgd.derive.ranges import Ranges
from symgd.derive.rules import Link
from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import ONE, ZERO, Array, Node, node, substitute, variable, walk
from symgd.formula.positions import Indices
from symgd.teach.judging.faults import faults
from symgd.teach.judging.slips import Finding
from symgd.teach.matrices.answers import Answers, Reading
from symgd.teach.matrices.assumed import is_square
from symgd.teach.matrices.indices import NAMED, inlined, leaves, length_of
from symgd.teach.matrices.mendings import braced, mendings
from symgd.teach.matrices.slopes import By, Network, Rules, links, only
from symgd.teach.matrices.solution import Solution, in_layers
from symgd.teach.matrices.trials import Trial, trials
from symgd.teach.working.textbook import terms

_MOST_TRIES = 90  # of each kind
_MOST_READ = 30_000  # characters, in all the mended answers


class Multiple(NamedTuple):
    number: Fraction
    above: str = ""  # a size that it is multiplied by
    below: str = ""  # and one that it is divided by


class Diagnosis:
    """The mistakes that fit one wrong answer. Floats will do, since the verdict is in."""

    def __init__(
        self, solution: Solution, answers: Answers, reading: Reading, tried: list[Trial]
    ) -> None:
        self.solution, self.answers, self.reading, self.trials = (
            solution,
            answers,
            reading,
            tried[:2],
        )
        self.lesson, self.network, self.target = solution.lesson, solution.network, answers.target
        self.truth = self.network.slope(self.target)

    def findings(self) -> list[Finding]:
        """One for each name, likeliest first. A search ends those after it."""
        searches = [self._mended]
        if (array := self.reading.array) and not array.row and self._gives(self.truth):
            return []  # It goes wrong only further out, or by less than floats can tell.
        if array:
            searches = [self._overall, self._mended, self._assumed, self._by_term, self._by_rule]
            searches.append(self._in_brackets)
        found: dict[str, Finding] = {}
        for search in searches:
            with suppress(SymgdError):
                for finding in search():
                    found.setdefault(finding.name, finding)
            if found.keys() - {"constant-factor", "wrong-variable"}:
                break
        return sorted(found.values(), key=lambda finding: finding.name == "wrong-variable")

    def _values(self, array: Array, trial: Trial) -> Any:
        return trial.rough(trial.elements(array))[:, :6]

    def _same(self, a: Array, b: Array, tried: list[Trial] | None = None) -> bool:
        return all(
            trial.elements(a).shape == trial.elements(b).shape
            and _close(self._values(a, trial), self._values(b, trial))
            for trial in tried or self.trials
        )

    def _gives(self, wrong: Array, tried: list[Trial] | None = None) -> bool:
        return bool(self.reading.array and self._same(self.reading.array, wrong, tried))

    def _overall(self) -> Iterator[Finding]:
        """What is true of the whole answer."""
        if self._gives(self.truth._replace(axes=self.truth.axes[::-1])):
            says = (
                "It is the transpose of the derivative. A gradient has the shape of its variable."
            )
            yield Finding("transposed", says)
        elif factor := self._multiples([self.truth.node]):
            yield from self._scaled(factor[0], "")
        for name in self.lesson.letters if len(self.target) == 1 else ():
            if name != self.target[0].name and self._gives(self.network.slope((By(name),))):
                if name in self.network.after([self.target[0].name]):
                    says = f"That is the slope in {name}. The chain rule has further to go."
                    yield Finding("chain-rule", says)
                else:
                    yield Finding(
                        "wrong-variable", f"That is the derivative with respect to {name}."
                    )
        if len(self.target) == 2 and self._gives(self.network.slope(self.target[:1])):
            yield Finding("wrong-order", "That is the first derivative, and the second is wanted.")

    def _multiples(self, parts: list[Node]) -> list[Multiple] | None:
        """The answer as a multiple of each part: a number, and perhaps a size or its inverse."""
        assert self.reading.array
        found = []
        for trial in self.trials:
            if trial.elements(self.reading.array).shape != trial.elements(self.truth).shape:
                return None
            yours = self._values(self.reading.array, trial).ravel()
            basis = [self._values(Array(part, self.truth.axes), trial).ravel() for part in parts]
            table = np.transpose(basis)
            if not (np.isfinite(table).all() and np.isfinite(yours).all()):
                return None
            weights, _, rank, _ = np.linalg.lstsq(table, yours)
            if rank < len(parts) or not _close(table @ weights, yours):
                return None
            found.append(weights)
        named = [self._named([*column]) for column in np.transpose(found)]
        return None if None in named else [each for each in named if each]

    def _named(self, weights: list[float]) -> Multiple | None:
        """Where the sizes are fixed, only one that the derivative has is taken for a factor."""
        sizes = self._sizes if len(weights) == 1 else self.lesson.size_names
        options = []
        for above, below in product(["", *sizes], repeat=2):
            pairs = zip(weights, self.trials, strict=True)
            rest = [w * t.sizes.get(below, 1) / t.sizes.get(above, 1) for w, t in pairs]
            number = Fraction(rest[0]).limit_denominator(1000)
            if np.allclose(rest, float(number), 1e-7, 1e-7):
                options.append(Multiple(number, above, below))
        return min(options, key=lambda each: abs(each.number) not in (0, 1), default=None)

    @property
    def _sizes(self) -> list[str]:
        tidied = walk([self.solution.tidied(self.target).node], skip=Indices())
        means = [str(length_of(each.args[1])) for each in tidied if each.op == "mean"]
        return [each.value for each in tidied if each.op == "size"] + means

    def _scaled(self, factor: Multiple, where: str) -> Iterator[Finding]:
        number, above, below = factor
        if above and below:
            yield Finding("wrong-size", f"It has {below} where it should have {above}{where}.")
        elif above in self._sizes:
            yield Finding("missing-mean", f"The factor 1/{above} is missing{where}.")
        elif below:
            yield Finding("extra-mean", f"There is a factor 1/{below} too many{where}.")
        elif above:
            yield Finding("constant-factor", f"There is a factor {above} too many{where}.")
        if number == -1:
            yield Finding("sign", f"The sign is wrong{where}.")
        elif number not in (0, 1):
            tells = f"Yours is {number} times the derivative." * (not (above or below or where))
            yield Finding("constant-factor", f"A constant factor is wrong{where}.", tells=tells)

    def _by_term(self) -> Iterator[Finding]:
        tidied = self.solution.tidied(self.target)
        parts = [term if sign > 0 else node("neg", term) for sign, term in terms(tidied.node)]
        found = self._multiples(parts) if 1 < len(parts) < 9 else None
        for part, factor in zip(parts, found or (), strict=False):
            if not factor.number:
                tells = f"It is {self.solution.writer.brief(Array(part, tidied.axes))}."
                yield Finding("missing-term", "Part of the derivative is missing.", tells=tells)
            else:
                yield from self._scaled(factor, " in one term")
        for each in walk([tidied.node]):
            if each.op == "sum" and each.args[0].op == "mul":
                apart = mul(*(node("sum", u, each.args[1]) for u in each.args[0].args))
                if self._gives(tidied._replace(node=substitute(tidied.node, {each: apart}))):
                    yield Finding("split-sum", "A sum of products is not the product of the sums.")

    def _in_brackets(self) -> Iterator[Finding]:
        tidied = self.solution.tidied(self.target)
        for each in walk([tidied.node])[-_MOST_TRIES:]:
            for finding, slip in _in_bracket(each):
                if self._gives(tidied._replace(node=substitute(tidied.node, {each: slip}))):
                    yield finding

    def _assumed(self) -> Iterator[Finding]:
        """What is right only for some arrays."""
        for name in self.trials[0].free:
            shape, assumed = self.lesson.shape(name), self.lesson.assumed
            kinds = ["symmetric"] * is_square(shape)
            kinds += ["shares"] * (
                bool(shape) and any(e.op == "exp" for e in walk([self.network.whole]))
            )
            for kind in (
                kinds if name not in (by.name for by in self.target) or is_square(shape) else ()
            ):
                narrower = assumed._replace(kinds=(*assumed.kinds, (name, kind)))
                tried = [*islice(trials(self.lesson, self.network, narrower), 1)]
                if tried and self._gives(self.truth, tried):
                    if kind == "symmetric":
                        says = f"It is right only if {name} is symmetric, which is not given."
                        yield Finding("assumed-symmetric", says)
                    else:
                        whole = f"each row of {name}" if shape[1:] else name
                        says = f"It is right only if {whole} adds up to 1, which is not given."
                        yield Finding("assumed-one-hot", says)

    def _by_rule(self) -> Iterator[Finding]:
        if len(self.target) > 1:
            return
        network, brief = self.network, self.solution.writer.brief
        for finding, rules in islice(self._slips(), _MOST_TRIES):
            faulty = Network(network.root, network.layers, network.shapes, network.origin, rules)
            root, axes, _ = faulty.slope(self.target)
            marks = {mark: faulty.definitions[mark] for mark in reversed(faulty.marks.values())}
            if self._gives(Array(inlined(root, marks), axes)):
                parts = (
                    zip(("whole", "u", "v"), (finding.site, *finding.site.args), strict=False)
                    if finding.site
                    else ()
                )
                texts = {
                    k: brief(Array(e, e.indices)) for k, e in parts if f"{{{k}}}" in finding.says
                }
                yield Finding(finding.name, braced(finding.says.format(**texts)))
                return
        layered = Solution(in_layers(self.lesson, self.target))
        for name, layer in layered.network.layers.items():
            slope = layered.network.slope((By(name),))
            slope = slope._replace(node=inlined(slope.node, layered.network.definitions))
            if name not in network.layers and self._gives(slope):
                inner = brief(layer._replace(node=inlined(layer.node, layered.network.layers)))
                yield Finding(
                    "chain-rule", f"The inner derivative, that of {braced(inner)}, is missing."
                )

    def _slips(self) -> Iterator[tuple[Finding, Rules]]:
        """The rules, each with one fault at one place."""
        names = {self.target[0].name, *self.network.after([self.target[0].name])}
        marks = {*self.network.marks.values()}
        for each in walk([self.network.whole]):
            moving = [arg for arg in dict.fromkeys(each.args) if names.intersection(leaves(arg))]
            if not moving or each.op in NAMED or marks.intersection(leaves(each)):
                continue
            u, *others = moving
            if each.op in ("mul", "div") and others:
                rule = "product-rule" if each.op == "mul" else "quotient-rule"
                for lost in moving:
                    says = "In {whole}, both parts change, and only one was differentiated."
                    yield Finding(rule, says, each), _with(each, lost, ZERO)
            elif each.op == "mul":
                other = "{v}" if u is each.args[0] else "{u}"
                says = f"The factor {other} is missing: it is the inner derivative of {{whole}}."
                kind = "chain-rule" if leaves(*({*each.args} - {u})) else "constant-factor"
                says = says if kind == "chain-rule" else f"In {{whole}}, the factor {other} stays."
                yield Finding(kind, says, each), _with(each, u, ONE)
            elif each.op == "pow" and not others or (each.op in FUNCTIONS and not others):
                says = "The slope of {whole} is missing from the chain."
                yield Finding("chain-rule", says, each), _with(each, u, ONE)
                for fault in (
                    faults(each, only(u), variable("")) if each.op not in ("max", "min") else ()
                ):
                    if not fault.rare:
                        yield Finding(fault.name, fault.says, each), _with(each, u, fault.result)
            elif each.op in ("add", "sub"):
                for arg in moving:
                    own = "{u}" if arg is each.args[0] else "{v}"
                    slope = node("neg", ONE) if arg is each.args[0] or each.op == "add" else ONE
                    says = f"The derivative of {own} has the wrong sign."
                    yield Finding("sign", says, each), _with(each, arg, slope)
                    says = f"The derivative of {own} is missing."
                    yield Finding("missing-term", says, each), _with(each, arg, ZERO)

    def _mended(self) -> Iterator[Finding]:
        """What one change to its text would put right."""
        typed = self.reading.typed
        tries = min(_MOST_TRIES, _MOST_READ // len(typed.text))
        for finding, mended in islice(mendings(self.answers, typed), tries):
            with suppress(SymgdError):
                array = self.answers.read(mended)
                if (
                    not array.row
                    and not self.answers.strangers(array)
                    and self._same(array, self.truth)
                ):
                    yield finding
                    return


def _close(a: Any, b: Any) -> bool:
    with np.errstate(all="ignore"):
        room = 1e-9 * np.nanmax(abs(np.append(b, 1e-3)))
        return bool(np.isfinite(b).any() and np.allclose(a, b, 1e-7, room, equal_nan=True))


def _in_bracket(each: Node) -> Iterator[tuple[Finding, Node]]:
    """A sum of two terms, with one of them lost or of the wrong sign."""
    if each.op in ("add", "sub") and leaves(each):
        u, v = each.args[0], each.args[1] if each.op == "add" else node("neg", each.args[1])
        for kept, other in ((u, v), (v, u)):
            yield Finding("missing-term", "A term is missing from a bracket."), kept
            yield (
                Finding("sign", "A term in a bracket has the wrong sign."),
                node("sub", kept, other),
            )


def _with(site: Node, operand: Node, slope: Node) -> Rules:
    def rules(each: Node, ranges: Ranges) -> list[Link]:
        found = links(each, ranges)
        return [
            e._replace(slope=slope) if (each, e.operand) == (site, operand) else e for e in found
        ]

    return rules
