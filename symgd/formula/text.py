"""Print a graph as formula text that reads back."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count
from types import MappingProxyType

from symgd.formula.constraints import Sides, sides
from symgd.formula.graph import (
    COMPARISONS,
    ELEMENTS,
    ONE,
    REDUCTIONS,
    ROW,
    ZERO,
    Array,
    Formula,
    Node,
    walk,
)

OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER, ATOM = range(9)
_INFIX = {
    "or": (" or ", OR),
    "and": (" and ", AND),
    **{op: (f" {sign} ", COMPARE) for op, sign in COMPARISONS.items()},
    "add": (" + ", SUM),
    "sub": (" - ", SUM),
    "mul": ("*", PRODUCT),
    "div": ("/", PRODUCT),
    "matmul": ("@", PRODUCT),
    "pow": ("^", POWER),
}
_NAMED = ("variable", "param", *ELEMENTS, "index", "array")
_ALONG = {"total": "sum", "average": "mean", "most": "max"}
_ALONG |= {name: name for name in ("norm", "logsumexp", "softmax")}
_NO_STEPS: Mapping[Node, str] = MappingProxyType({})
_DEEPEST = 4000  # well inside the reader's limit of nesting

Part = str | Node


def text(node: Node, steps: Mapping[Node, str] = _NO_STEPS) -> str:
    """The node written out, with the steps under it by name.

    A shared part is repeated at each use. `text_of_many` stays short where this would swell.
    """
    return _Printer(walk([node], skip=_Below(node, steps)), steps).write(node)


def text_of_many(
    nodes: Iterable[Node], steps: Mapping[Node, str] = _NO_STEPS
) -> tuple[list[str], list[str]]:
    """The definitions ("r = hypot(x, y)") that the nodes need, in order, and a text for each."""
    roots = list(nodes)
    order = walk(roots)
    return _Printer(order, _with_shared(order, roots, steps, ())).write_all(order, roots)


def reading(formula: Formula) -> str:
    """One line that reads back to the same root, given the same variables, params and columns."""
    body, constraints = readings(formula)
    return " subject to ".join(filter(None, [body, ", ".join(constraints)]))


def readings(formula: Formula) -> tuple[str, list[str]]:
    """The steps with the formula, and each constraint."""
    constraints = [*map(sides, formula.constraints)]
    roots = [formula.root, *(side for each in constraints for side in (each.left, each.right))]
    order, steps = walk([formula.root, *formula.constraints]), formula.steps
    axes = [(), *(each.indices for each in constraints for _ in range(2))]
    whole = in_matrices(formula, [*map(Array, roots, axes)], steps, as_read=True)
    if whole := whole if all(map(_is_whole, constraints)) else None:
        roots, steps = whole
        order, constraints = walk(roots), [each._replace(indices=()) for each in constraints]
    names = (*formula.variables, *formula.params, *formula.arrays, *formula.columns)
    steps = _with_shared(order, roots, steps, names)
    printer = _Printer(order, steps, formula)
    definitions, (body, *written) = printer.write_all(order, roots)
    indexed = {each.value for each in order if each.op == "element" and each.indices}
    if not whole and not indexed.issuperset(formula.vectors):
        body = f"f({', '.join(formula.declarations())}) = {body}"
    return "; ".join([*definitions, body]), [
        f"{left} {each.sign} {right}{''.join(map(printer.clause, each.indices))}"
        for each, left, right in zip(constraints, written[::2], written[1::2], strict=True)
    ]


def in_matrices(
    formula: Formula, arrays: Sequence[Array], steps: Mapping[Node, str], as_read: bool = False
) -> tuple[list[Node], dict[Node, str]] | None:
    """As `notation.typed`, for a formula that has matrices, labels or params that are arrays."""
    if not (formula.arrays or formula.labels or any(s[1:] for s in formula.shapes.values())):
        return None
    from symgd.formula.notation import typed

    found = typed(arrays, formula.shapes, steps, as_read)
    parts = walk(found[0] if found else ())
    ranges = (each.value for each in parts if each.op in ("take", "arange", "eye"))
    unnamed = as_read and _given_sizes(formula).keys() & re.findall(r"\w+", " ".join(ranges))
    return None if unnamed else found


def _given_sizes(formula: Formula) -> dict[str, str]:
    """How to write each size that no variable's declaration names."""
    declared = {each.size for name in formula.vectors for each in formula.shapes[name]}
    return {
        length.size: f"{name}.shape[1]" if axis else f"len({name})"
        for name in (*formula.arrays, *formula.columns)
        for axis, length in enumerate(formula.shapes.get(name, ()))
        if length.size not in declared and not length.offset
    }


def _is_whole(constraint: Sides) -> bool:
    """Whether it needs no `for`, since its sides vary with each of its indices."""
    return {*constraint.indices} == {*constraint.left.indices, *constraint.right.indices}


class _Below:
    """The steps, other than the node being written."""

    def __init__(self, root: Node, steps: Mapping[Node, str]) -> None:
        self.root, self.steps = root, steps

    def __contains__(self, each: object) -> bool:
        return each is not self.root and each in self.steps


def _with_shared(
    order: list[Node], roots: list[Node], steps: Mapping[Node, str], names: Iterable[str]
) -> Mapping[Node, str]:
    """The steps, and new ones where the text would otherwise be far too long or too deep."""
    uses = Counter(arg for each in order for arg in each.args)
    uses.update(roots)

    def cuts(largest: float) -> tuple[list[Node], float]:
        sizes: dict[Node, float] = {}
        depths: dict[Node, int] = {}
        chosen, total = [], 0.0
        for each in order:
            size, depth = 1.0, 0
            for k, arg in enumerate(each.args):
                size += sizes[arg]
                flat = k == 0 and each.op in ("add", "sub") and arg.op in ("add", "sub")
                depth = max(depth, depths[arg] + (not flat))
            cut = depth > _DEEPEST or (size > largest and uses[each] > 1)
            if each in steps or (cut and each.op != "index"):
                chosen.append(each)
                total += size
                size, depth = 1, 0
            sizes[each], depths[each] = size, depth
        return chosen, total + sum(sizes[root] for root in roots)

    chosen, total = cuts(float("inf"))
    if total > 200 + 5 * (len(order) + len(roots)):
        chosen, _ = cuts(8)
    taken = {*names, *steps.values(), *(each.value for each in order if each.op in _NAMED)}
    stem = next(stem for k in count() for stem in ("t" + "_t" * k,) if stem not in taken)
    fresh = (name for k in count(1) if (name := f"{stem}{k}") not in taken)
    return {each: steps.get(each) or next(fresh) for each in chosen}


class _Printer:
    def __init__(
        self, order: list[Node], steps: Mapping[Node, str], formula: Formula | None = None
    ) -> None:
        """With a formula, the text gives the very same graph, and not only the same value."""
        self.steps, self.exact = steps, formula is not None
        self.taken = {each.value for each in order if each.op in _NAMED}
        columns = [each.value for each in order if each.op in ("cell", "label")]
        if formula:
            self.taken.update(formula.variables, formula.params, formula.columns, steps.values())
            self.taken.update(formula.arrays)
            columns += formula.columns
        if columns and formula:
            self.taken.add("e")
        self.sizes = {"rows": f"len({columns[0]})"} if columns else {}
        self.sizes = _given_sizes(formula) | self.sizes if formula else self.sizes
        self.bare = not any(_needs_row(each) for each in order)

    def write_all(self, order: list[Node], roots: list[Node]) -> tuple[list[str], list[str]]:
        steps = self.steps
        definitions = [f"{steps[each]} = {self.write(each)}" for each in order if each in steps]
        return definitions, [steps.get(root) or self.write(root) for root in roots]

    def write(self, root: Node) -> str:
        written: list[str] = []
        stack = self._parts(root)[::-1]
        while stack:
            part = stack.pop()
            if isinstance(part, str):
                written.append(part)
            elif part in self.steps:
                written.append(self.steps[part])
            else:
                stack += self._parts(part)[::-1]
        return "".join(written)

    def clause(self, index: Node) -> str:
        return "".join(p if isinstance(p, str) else self.write(p) for p in self._range(index))

    def _binding(self, each: Node) -> int:
        if each in self.steps:
            return ATOM
        if each.op == "number":
            return PRODUCT if "/" in self._number(each) else SIGN if each.value < 0 else ATOM
        if each.op == "neg":
            return PRODUCT if self._spreads(each) else SIGN
        return _INFIX[each.op][1] if each.op in _INFIX else NOT if each.op == "not" else ATOM

    def _spreads(self, minus: Node) -> bool:
        """Whether -(a*b) may be written -a*b, which reads as (-a)*b."""
        inner = minus.args[0]
        if self.exact or inner.op == "neg":
            return False
        return self._binding(inner) == PRODUCT and not self._signed(inner)

    def _signed(self, each: Node) -> bool:
        """Whether its text starts with a minus."""
        while each.op in ("mul", "div", "matmul") and each not in self.steps:
            each = each.args[0]
        negative = each.op == "neg" or (each.op == "number" and each.value < 0)
        return negative and each not in self.steps

    def _wrap(self, each: Node, least: int, after_sign: bool = False) -> list[Part]:
        loose = self._binding(each) < least or (after_sign and self._signed(each))
        return ["(", each, ")"] if loose else [each]

    def _parts(self, each: Node) -> list[Part]:
        op, args = each.op, each.args
        if op in _INFIX:
            sign, binding = _INFIX[op]
            left = self._wrap(args[0], binding + (binding in (POWER, COMPARE)))
            return [*left, sign, *self._wrap(args[1], binding + 1, binding >= SUM)]
        if op == "number":
            return [self._number(each)]
        if op == "neg":
            return ["-", *self._wrap(args[0], PRODUCT if self._spreads(each) else POWER)]
        if op == "not":
            return ["not ", *self._wrap(args[0], ATOM)]
        if op == "constant":
            return ["np." * (each.value in self.taken) + each.value]
        if op == "size":
            return [self.sizes.get(each.value, each.value)]
        if op in ELEMENTS:
            bare = args == (ROW,) and self.bare
            return [each.value] if bare else [each.value, "[", *_commas(args), "]"]
        if op in _NAMED:
            return [each.value]
        if op in _ALONG:
            return [
                _ALONG[op],
                "(",
                args[0],
                f", axis={each.value})" if each.value is not None else ")",
            ]
        if op in ("transpose", "spread"):
            return [*self._wrap(args[0], ATOM), f"[{each.value}]" if each.value else ".T"]
        if op == "take":
            return [args[0], "[", each.value.format(*map(self.write, args[1:])), "]"]
        if op == "diagonal":
            return ["diag(", args[0], ")"]
        if op in ("arange", "eye"):
            return [f"{op}({each.value})"]
        if op in REDUCTIONS:
            return [op, "(", args[0], *self._range(args[1]), ")"]
        return ["math." * (op == "gamma" and op in self.taken), op, "(", *_commas(args), ")"]

    def _range(self, index: Node) -> list[Part]:
        if index is ROW and self.bare:
            return []
        start, stop, step = index.args[:3]
        limits = [start, stop, step] if step is not ONE else [start, stop][start is ZERO :]
        return [f" for {index.value} in range(", *_commas(limits), ")"]

    def _number(self, each: Node) -> str:
        written = _decimal(each.value)
        if written and len(written) > 25 and not self.exact and abs(each.value) < 1e308:
            nearest = float(each.value)
            written = repr(nearest) if nearest == each.value else written
        return written or f"{Decimal(each.value.numerator)}/{Decimal(each.value.denominator)}"


def _needs_row(each: Node) -> bool:
    """Whether this node cannot be written with bare columns."""
    if each.op in REDUCTIONS:
        return each.args[0] is ROW or (each.args[1] is ROW and ROW not in each.args[0].indices)
    return ROW in each.args and (each.op not in ("cell", "label", "index") or len(each.args) > 1)


def _commas(nodes: Sequence[Node]) -> list[Part]:
    return [part for each in nodes for part in (", ", each)][1:]


def _decimal(value: Fraction) -> str | None:
    """The exact digits of a fraction, if they end."""
    if value.denominator == 1 and abs(value.numerator) < 10**7:
        return str(value.numerator)
    places = value.denominator.bit_length()
    scaled, rest = divmod(abs(value.numerator) * 10**places, value.denominator)
    if rest:
        return None
    padded = str(Decimal(scaled))
    digits = padded.rstrip("0")
    point = len(padded) - places  # digits before the decimal point
    if point > len(digits) + 6 or point < -3:
        body = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{point - 1}"
    elif point <= 0:
        body = "0." + "0" * -point + digits
    else:
        body = f"{digits[:point].ljust(point, '0')}.{digits[point:]}".rstrip(".")
    return "-" * (value < 0) + body
