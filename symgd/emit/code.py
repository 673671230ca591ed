"""Print graphs as straight-line Python. What is used once is inlined; the rest gets a name.

There are four forms. `arrays` is numpy and broadcasts. `floats` is plain Python, and raises where
numpy would give inf or NaN. `shared` is numpy that also runs on floats, given another `np`.
`numba` is written for floats but, once compiled, behaves as numpy.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from symgd.emit.names import Names
from symgd.formula.constants import constant_values, literal
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, ELEMENTS, ONE, Node, fold, node, walk

Form = Literal["arrays", "floats", "shared", "numba"]
Conditions = frozenset[tuple[Node, bool]]

# How tightly an expression binds.
CHOICE, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
WIDTH = 78
LEAVES = ("variable", "param", *ELEMENTS, "index", "size")


class Text(NamedTuple):
    code: str
    rank: int = ATOM

    def within(self, rank: int) -> str:
        return self.code if self.rank >= rank else f"({self.code})"


class Code(NamedTuple):
    lines: list[str]  # statements, to run first
    results: list[str]  # an expression for each output
    raises: bool = False  # it may raise where numpy would not
    calls: frozenset[str] = frozenset()  # the functions that it calls


def straight(
    outputs: Sequence[Node],
    names: Mapping[Node, str],
    form: Form = "arrays",
    steps: Mapping[Node, str] | None = None,
    reserved: Iterable[str] = (),
) -> Code:
    """Code for `outputs`. `names` holds the identifier of each variable and parameter."""
    if form != "arrays":
        outputs = multiply_out(outputs)
    book = Names([*reserved, *names.values()])
    return Printer(outputs, names, form, steps or {}, book).code(outputs)


def multiply_out(outputs: Sequence[Node], only: Callable[[Node], object] = bool) -> list[Node]:
    """Write small whole powers as products, which are several times faster than `pow`."""

    def product(base: Node, degree: int) -> Node:
        if degree == 1:
            return base
        half = product(base, degree // 2)
        return node("mul", node("mul", half, half), base) if degree % 2 else node("mul", half, half)

    def rewrite(old: Node, args: list[Node]) -> Node:
        if old.op == "pow" and args[1].op == "number" and only(old):
            degree = args[1].value
            if degree.denominator == 1 and 1 <= abs(degree.numerator) <= 8:
                base = args[0] if degree > 0 else node("div", ONE, args[0])
                return product(base, abs(degree.numerator))
        return old if tuple(args) == old.args else node(old.op, *args, value=old.value)

    rewritten = fold(outputs, rewrite)
    return [rewritten[output] for output in outputs]


class Printer:
    def __init__(
        self,
        outputs: Sequence[Node],
        names: Mapping[Node, str],
        form: Form,
        steps: Mapping[Node, str],
        book: Names,
    ) -> None:
        self.form, self.steps, self.book = form, steps, book
        self.lines: list[str] = []
        self.indent = ""
        self.raises, self.arrays = False, form in ("arrays", "shared")
        self.calls: set[str] = set()
        self.known = {leaf: Text(name) for leaf, name in names.items()}
        self.order = walk(outputs, skip=self)
        self.values = constant_values(self.order)
        self.uses = Counter([*outputs, *(arg for each in self.order for arg in each.args)])
        self.needs = _needs(outputs, self.order) if form == "floats" else {}
        self.tests = {test for conditions in self.needs.values() for test, _ in conditions}

    def __contains__(self, each: object) -> bool:
        """Can this node be written without printing its arguments?"""
        return each in self.known or (isinstance(each, Node) and each.op in LEAVES)

    def code(self, outputs: Sequence[Node]) -> Code:
        results = [self.text(output).code for output in outputs]
        return Code(self.lines, results, self.raises, frozenset(self.calls))

    def call(self, function: str, *args: str) -> Text:
        self.calls.add(function)
        self.raises |= function.startswith("math.") or self.form == "shared"
        return Text(f"{function}({', '.join(args)})")

    def text(self, root: Node) -> Text:
        """An expression for `root`, after adding the lines that it needs."""
        for each in walk([root], skip=self):
            if each in self.values:
                self.known[each] = self._constant(each)
                continue
            text = self.known[each] = self.operation(each)
            if self.uses[each] > 1 or each in self.steps or each in self.tests:
                self.name(each)
            elif len(text.code) > WIDTH:  # Name its longest parts until it fits.
                for arg in sorted(each.args, key=self._length, reverse=True):
                    if self._length(arg) > 24 and self._length(each) > WIDTH:
                        self.name(arg)
                        self.known[each] = self.operation(each)
        return self.known.get(root) or self.leaf(root)

    def name(self, each: Node) -> str:
        """Give a printed node a name, unless it has one."""
        text = self.known.get(each) or self.leaf(each)
        if text.code.isidentifier():
            return text.code
        name = self.book.claim(self.steps[each]) if each in self.steps else self.book.temporary()
        tests = sorted(
            ("" if holds else "not ") + self.known[test].code
            for test, holds in self.needs.get(each, ())
            if test in self.known
        )
        risky = tests and any(mark in text.code for mark in ("(", "/", "**"))
        guarded = f"{text.within(OR)} if {' and '.join(tests)} else 0.0" if risky else text.code
        self.line(f"{name} = {guarded}")
        self.known[each] = Text(name)
        return name

    def line(self, statement: str) -> None:
        self.lines.append(self.indent + statement)

    def leaf(self, each: Node) -> Text:
        raise KeyError(f"{each} has no name")

    def operands(self, each: Node) -> list[Text]:
        return [self.known[arg] for arg in each.args]

    def operation(self, each: Node) -> Text:
        op, args, arrays = each.op, self.operands(each), self.arrays
        a, b = args[0], args[-1]
        match op:
            case "add" | "sub":
                sign = "+" if op == "add" else "-"
                return Text(f"{a.within(SUM)} {sign} {b.within(PRODUCT)}", SUM)
            case "mul" | "div":
                self.raises |= op == "div" and not self.values.get(each.args[1])
                sign = "*" if op == "mul" else "/"
                return Text(f"{a.within(PRODUCT)}{sign}{b.within(SIGN)}", PRODUCT)
            case "neg":
                return Text(f"-{a.within(POWER)}", SIGN)
            case "pow" if self.form == "floats":  # ** would turn complex, where this raises.
                return self.call("math.pow", a.code, b.code)
            case "pow" if self.form == "shared" and self.values.get(each.args[1], 0.5) % 1:
                return self.call("np.pow", a.code, b.code)
            case "pow":
                self.raises |= self.form == "shared"
                return Text(f"{a.within(ATOM)}**{b.within(SIGN)}", POWER)
            case "magnitude" | "directions":
                axis = [f"axis={each.value}"] * (not isinstance(each.value, tuple))
                return self.call(op, *(arg.code for arg in args), *axis)
            case "direction":
                return Text(f"{a.code}[{each.value}]")
            case "frozen":
                return a
            case "where" if arrays:
                then, otherwise = (
                    literal(self.values[arg]) if arg in self.values else text.code
                    for arg, text in zip(each.args[1:], args[1:], strict=True)
                )
                return self.call("np.where", a.code, then, otherwise)
            case "where":
                return Text(f"{args[1].within(OR)} if {a.within(OR)} else {b.code}", CHOICE)
            case "and" | "or" if arrays:
                sign, rank = ("&", AND) if op == "and" else ("|", OR)
                sides = (s.code if s.rank == rank else s.within(NOT + 2) for s in args)
                return Text(f" {sign} ".join(sides), rank)
            case "and" | "or":
                rank = AND if op == "and" else OR
                return Text(f"{a.within(rank)} {op} {b.within(rank)}", rank)
            case "not" if arrays:
                return self.call("np.logical_not", a.code)
            case "not":
                return Text(f"not {a.within(NOT)}", NOT)
            case _ if op in COMPARISONS:
                return Text(f"{a.within(SUM)} {COMPARISONS[op]} {b.within(SUM)}", COMPARE)
        row = FUNCTIONS[op]
        compiled = self.form == "numba" and row.arrays.startswith("np.")
        function = row.arrays if arrays or compiled else row.floats
        return self.call(function, *(arg.code for arg in args))

    def _length(self, each: Node) -> int:
        return len(self.known[each].code) if each in self.known else 0

    def _constant(self, each: Node) -> Text:
        """Its value or, for reading, a short spelling such as 2*np.pi where that cannot raise."""
        value, arrays = self.values[each], self.arrays
        plain = "0" if arrays and str(value) == "0.0" else literal(value, whole=arrays)
        if arrays and each.op == "constant":
            return Text(f"np.{each.value}")
        if arrays and each.args and each.op != "pow" and len(plain) > 12 and abs(value) < 1e7:
            spelled = self.operation(each)
            if len(spelled.code) < 24:
                return spelled
        return Text(plain, SIGN if plain.startswith("-") else ATOM)


def _needs(outputs: Sequence[Node], order: list[Node]) -> dict[Node, Conditions]:
    """For each node, conditions that hold wherever it is used, so that it can stay under them."""
    if not any(each.op == "where" for each in order):
        return {}
    needs: dict[Node, Conditions] = dict.fromkeys(outputs, frozenset())
    for each in reversed(order):
        for place, arg in enumerate(each.args):
            conditions = needs[each]
            if place and each.op in ("where", "and", "or") and len(conditions) < 4:
                conditions |= {(each.args[0], place == 1 and each.op != "or")}
            needs[arg] = needs.get(arg, conditions) & conditions
    return needs
