"""What a model's graph says about its parameters: which are linear, and how large the rest are.

A term matters only if it is about as large as those it is added to, and a function bends only
where its argument is about 1. Each such balance that holds one unknown gives a way to guess it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Literal, NamedTuple

from symgd.derive.algebra import add, div, exact, mul, neg
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, ONE, TWO, ZERO, Node, fold, node, walk

OBSERVED = node("param", value="the observed side")
MISS = node("param", value="a residual")
_POWERS = {"sqrt": Fraction(1, 2), "cbrt": Fraction(1, 3), "abs": Fraction(1)}
_SCALE_FREE = {*_POWERS, "relu", "sign", "hypot", "min", "max"}
_KINKS = {"abs", "min", "max", "relu", "sign", "floor", "ceil", *COMPARISONS}
_WAVES = ("sin", "cos", "tan")


class Guess(NamedTuple):
    """How to draw a parameter.

    size        parameter^power is about as large as top/bottom
    width       the same, where they hold a distance from a centre, of which it may be a small part
    near        parameter is about equal to top, in some row of the data
    frequency   parameter^power is a frequency at which the data swing with top, over bottom
    growth      log(parameter)^power is about as large as top/bottom
    """

    parameter: Node
    kind: Literal["size", "width", "near", "frequency", "growth"]
    top: Node = ONE
    bottom: Node = ONE
    power: Fraction = Fraction(1)


def linear_parameters(root: Node, parameters: Sequence[Node]) -> list[Node]:
    """As many parameters as can be found in which, all together, the model is linear."""
    holds = _leaves(root)
    clashes: defaultdict[Node, set[Node]] = defaultdict(set)
    for each in walk([root]):
        sets = [holds[arg].intersection(parameters) for arg in each.args]
        if each.op == "mul":
            for one, other in (sets, sets[::-1]):
                for parameter in one:
                    clashes[parameter] |= other
        elif each.op not in ("add", "sub", "neg"):
            bent = sets[1:] if each.op == "div" else sets[:1] if each.op == "where" else sets
            for parameter in frozenset[Node]().union(*bent):
                clashes[parameter].add(parameter)
    able = {parameter for parameter in parameters if parameter not in clashes[parameter]}
    chosen: set[Node] = set()
    for parameter in sorted(parameters, key=lambda each: len(clashes[each] & able)):
        if parameter in able and not clashes[parameter] & chosen:
            chosen.add(parameter)
    return [parameter for parameter in parameters if parameter in chosen]


def is_linear(root: Node, parameters: Sequence[Node]) -> bool:
    return len(linear_parameters(root, parameters)) == len(parameters)


def has_kinks(root: Node) -> bool:
    """May the slope along some parameter jump?"""
    holds = _leaves(root)
    turns = (each for each in walk([root]) if each.op in _KINKS)
    return any(leaf.op == "variable" for each in turns for leaf in holds[each])


def phases(root: Node) -> set[Node]:
    """The leaves that are added to the argument of a wave."""
    terms = (term for each in walk([root]) if each.op in _WAVES for term in terms_of(each.args[0]))
    return {term.args[0] if term.op == "neg" else term for term in terms}


def guesses(
    sizes: Sequence[tuple[Node, Node]], wanted: Sequence[Sequence[Node]], columns: Sequence[Node]
) -> list[Guess]:
    """A guess for each wanted parameter, in an order in which each needs only those before it.

    `sizes` holds each formula with about how large it is. Each list in `wanted` precedes the next.
    """
    planner = _Planner(sizes, {*columns, OBSERVED, MISS})
    plan: list[Guess] = []
    while pending := next(
        filter(None, ([p for p in some if p in planner.unknown] for some in wanted)), []
    ):
        options = (guess for guess in planner.options() if guess and guess.parameter in pending)
        guess = next(options, Guess(pending[0], "size"))
        centres = {each.parameter for each in plan if each.kind == "near"}
        distance = guess.top if guess.power > 0 else guess.bottom
        if guess.kind == "size" and planner.varies(distance) and centres & planner.leaves(distance):
            guess = guess._replace(kind="width")
        plan.append(guess)
        planner.unknown.remove(guess.parameter)
    return plan


def _leaves(root: Node) -> dict[Node, frozenset[Node]]:
    def gather(each: Node, below: list[frozenset[Node]]) -> frozenset[Node]:
        return frozenset([each] if each.op in ("variable", "param") else ()).union(*below)

    return fold([root], gather)


def terms_of(each: Node) -> list[Node]:
    """The terms of a sum, each with its sign."""
    terms: list[Node] = []
    pending = [(each, False)]
    while pending and len(terms) < 1000:
        part, negated = pending.pop()
        if part.op in ("add", "sub"):
            pending += [(part.args[1], negated != (part.op == "sub")), (part.args[0], negated)]
        else:
            terms.append(node("neg", part) if negated else part)
    return terms


class _Planner:
    def __init__(self, sizes: Sequence[tuple[Node, Node]], columns: set[Node]) -> None:
        self.sizes, self.columns = sizes, columns
        self.holds: dict[Node, frozenset[Node]] = {}
        order = walk(root for root, _ in sizes)
        self.unknown = {
            leaf for root, _ in sizes for leaf in self.leaves(root) if leaf.op == "variable"
        }
        self.sums: list[list[Node]] = []
        self.arguments: list[tuple[str, Node]] = []
        inner = {arg for each in order if each.op in ("add", "sub") for arg in each.args}
        for each in order:
            if each.op in ("add", "sub") and each not in inner:
                self.sums.append(terms_of(each))
            elif each.op in (*COMPARISONS, "min", "max", "hypot", "atan2"):
                self.sums.append(terms_of(node("sub", *each.args)))
            elif each.op == "pow" or (each.op in FUNCTIONS and each.op not in _SCALE_FREE):
                self.arguments += [(each.op, term) for term in terms_of(each.args[-1])]
        self.powers = [each.args for each in order if each.op == "pow"]
        # The square or the size of a wave repeats twice as often.
        folded = [e.args[0] for e in order if e.op == "abs" or (e.op == "pow" and e.args[1] is TWO)]
        self.doubled = {t for each in folded if each.op in _WAVES for t in terms_of(each.args[0])}

    def leaves(self, each: Node) -> frozenset[Node]:
        if each not in self.holds:
            self.holds |= _leaves(each)
        return self.holds[each]

    def known(self, each: Node) -> bool:
        return not self.leaves(each) & self.unknown

    def varies(self, each: Node) -> bool:
        return bool(self.leaves(each) & self.columns)

    def options(self) -> Iterator[Guess | None]:
        """Every guess that can be made now, the surest kinds first."""
        for base, exponent in self.powers:
            if not self.varies(exponent):
                yield from (self.balance(term, ONE) for term in terms_of(exponent))
            elif base in self.unknown and self.known(exponent):
                yield Guess(base, "growth", bottom=exponent)
        for terms in self.sums:
            rest = [term for term in terms if self.known(term)]
            for term in terms:
                if any(map(self.varies, rest)) and not self.varies(term):
                    yield self.place(term, reduce(add, rest))
        for op, term in self.arguments:
            if self.varies(term) and op != "log":
                yield (self.wave(term) if op in _WAVES else None) or self.balance(term, ONE)
        for terms in self.sums:
            for other in filter(self.known, terms[:20]):
                yield from (self.balance(term, other) for term in terms)
        yield from (self.balance(term, ONE) for _, term in self.arguments)
        for root, size in self.sizes:
            yield self.balance(root, size)
            yield from (self.balance(term, size) for term in terms_of(root))

    def factor(self, term: Node) -> tuple[Node, Fraction, Node, Node] | None:
        """A term as roughly parameter^power * top/bottom, where top and bottom are known.

        Of a sum on the way down, only the first unknown term is followed.
        """
        power, sides = Fraction(1), [ONE, ONE]
        while term not in self.unknown:
            unknown = [k for k, arg in enumerate(term.args) if not self.known(arg)]
            if not unknown:
                return None
            if term.op in ("mul", "div") and len(unknown) == 1:
                other = term.args[1 - unknown[0]]
                below = (term.op == "div" and unknown == [0]) != (power < 0)
                if abs(power) != 1:
                    other = node("pow", other, node("number", value=abs(power)))
                sides[below] = mul(sides[below], other)
                power *= -1 if term.op == "div" and unknown == [1] else 1
            elif term.op == "pow" and unknown == [0]:
                exponent = exact(term.args[1])
                if exponent.op == "number" and 0.01 < abs(exponent.value) < 100:
                    power *= exponent.value
                else:
                    return None
            elif term.op == "neg":
                sides[0] = neg(sides[0])
            elif term.op in _POWERS:
                power *= _POWERS[term.op]
            elif term.op not in ("add", "sub"):
                return None
            term = term.args[unknown[0]]
        return term, power, sides[0], sides[1]

    def balance(self, term: Node, other: Node) -> Guess | None:
        """The guess that makes `term` about as large as `other`."""
        if found := self.factor(term):
            parameter, power, top, bottom = found
            return Guess(parameter, "size", mul(other, bottom), top, power)
        # With an exponent that is no plain number, as in K^n + x^n, balance the base.
        while term.op == "neg":
            term = term.args[0]
        if term.op == "pow" and self.known(term.args[1]) and not self.known(term.args[0]):
            found = self.factor(term.args[0])
            if found:
                root = other if other is ONE else node("abs", other)
                root = root if other is ONE else node("pow", root, div(ONE, term.args[1]))
                return Guess(found[0], "size", mul(root, found[3]), found[2], found[1])
        return None

    def place(self, term: Node, rest: Node) -> Guess | None:
        """The guess that lets `term` cancel `rest` in some row, as the centre of a peak does."""
        found = self.factor(term)
        if not found or found[1] != 1:
            return None
        parameter, _, top, bottom = found
        return Guess(parameter, "near", neg(div(mul(rest, bottom), top)))

    def wave(self, term: Node) -> Guess | None:
        """The guess for an angle that is a product of one parameter, constants and the data."""
        if not (found := self.factor(term)):
            return None
        parameter, power, top, bottom = found
        steady = TWO if term in self.doubled else ONE
        varying, pending = ONE, [(top, mul), (bottom, div)]
        while pending:
            each, apply = pending.pop()
            if not self.varies(each):
                steady = apply(steady, each)
            elif each.op in ("mul", "div", "neg"):
                flipped = div if apply is mul else mul
                second = flipped if each.op == "div" else apply
                pending += zip(each.args, (apply, second), strict=False)
            else:
                varying = apply(varying, reduce(add, filter(self.varies, terms_of(each)), ZERO))
        if any(leaf.op == "variable" for leaf in self.leaves(varying)):
            return None
        return Guess(parameter, "frequency", varying, steady, power)
