"""What was asked: a formula with its constraints, as smooth pieces, and a region."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy

from symgd.emit.options import Box, check_box
from symgd.errors import SymgdError
from symgd.extrema.pieces import cut
from symgd.extrema.precise import DIGITS, Expr, Place, value
from symgd.formula.constants import value_of
from symgd.formula.graph import Formula, Node, fold, node, number, substitute, variable, walk
from symgd.read import canonical, read
from symgd.read.declared import check_names, listed_constraints, within_assumptions
from symgd.teach.arithmetic.evaluate import NoValue, exactly
from symgd.teach.working.conditions import read_constant

MOST_VARIABLES = 12
MOST_OPERATIONS = 2000
DEEPEST = 40
REACH = 10.0  # of the default region, each way
_JUMPS = ("where", "sign", "atan2", "acot")
REAL_ROOTS = "Odd roots of negative numbers are taken as real, as in a textbook."


def read_exercise(
    source: Any, constraints: Any, bounds: Any, variables: Any, params: Mapping[str, Node]
) -> Formula:
    listed = [*listed_constraints(constraints)]
    rough = {name: value_of(it) for name, it in params.items()}
    formula = read(source, variables=variables, params=rough, constraints=listed)
    if bounds:
        listed += _as_constraints(bounds, formula.variables)
        formula = read(source, variables=variables, params=rough, constraints=listed)
    roots = [formula.root, *formula.constraints]
    if any(each.op in ("sum", "mean", "element", "cell", "size") for each in walk(roots)):
        raise SymgdError(
            "critical takes plain variables, not vectors or sums. Write the terms out, or list "
            "minima with `symgd run --starts 200`."
        )
    if not formula.variables:
        raise SymgdError("The formula has no variable.")

    def measure(each: Node, args: list[tuple[int, int]]) -> tuple[int, int]:
        flat = each.op in ("add", "sub", "mul") and each.args[0].op == each.op
        depths = (depth + (k > 0 or not flat) for k, (_, depth) in enumerate(args))
        return 1 + sum(size for size, _ in args), max(depths, default=0)

    size, depth = map(max, zip(*fold(roots, measure).values(), strict=True))
    if len(formula.variables) > MOST_VARIABLES or size > MOST_OPERATIONS or depth > DEEPEST:
        raise SymgdError(
            f"critical takes up to {MOST_VARIABLES} variables and {MOST_OPERATIONS:,} operations, "
            f"nested {DEEPEST} deep. For more, list minima with `symgd run --starts 200`."
        )
    return formula


def _as_constraints(bounds: Any, variables: Sequence[str]) -> list[str]:
    """With each side as it was given, since 2*pi has no float."""
    try:
        rough: Any = {name: [*map(_rough, sides)] for name, sides in bounds.items()}
    except (AttributeError, TypeError):
        raise SymgdError('bounds go by name, such as {"x": (0, 1)}.') from None
    box = check_box(rough)
    check_names("--bounds", map(canonical, box), variables)
    return [
        f"{name} {sign} {side}"
        for name, sides in bounds.items()
        for sign, side, end in zip((">=", "<="), sides, box[str(name)], strict=True)
        if end is not None
    ]


def _rough(side: Any) -> float | None:
    try:
        return None if side is None else float(side)
    except ValueError:
        return value_of(read_constant(side, "--bounds"))


def digits_for(formula: Formula, params: Mapping[str, Node]) -> int:
    """Enough to tell apart what the longest numbers can bring close."""
    parts = walk([formula.root, *formula.constraints, *params.values()])
    numbers = [each.value for each in parts if each.op == "number"]
    longest = max((max(abs(n.numerator), n.denominator) for n in numbers), default=1)
    return max(DIGITS, min(9 * int(math.log10(longest)), 3000))


class Exercise:
    def __init__(self, formula: Formula, params: Mapping[str, Node], region: Box | None) -> None:
        self.formula, self.params = formula, params
        self.variables = [sympy.Symbol(name, real=True) for name in formula.variables]
        exact = {node("param", value=name): it for name, it in params.items()}
        typed = [substitute(each, exact) for each in (formula.root, *formula.constraints)]
        self.root, *self.relations = map(_with_real_roots, typed)
        changed = [self.root, *self.relations] != typed
        self.hints = (*formula.hints, *[REAL_ROOTS] * changed)
        self.jumps = any(each.op in _JUMPS for each in walk(typed))
        known = dict(zip(map(variable, formula.variables), self.variables, strict=True))
        self.pieces = cut(self.root, self.relations, known)
        if not self.pieces and not formula.constraints:
            raise SymgdError("The formula is not a real number anywhere.")
        given = {canonical(name): it for name, it in check_box(region or {}, "region").items()}
        check_names("--region", given, formula.variables)
        for name, (low, high) in given.items():
            if low is not None and low == high:
                raise SymgdError(f"--region: {name} needs a low side below its high side.")
        self.region = within_assumptions(formula, given)
        sides = [_closed(*self.region.get(name, (None, None))) for name in formula.variables]
        self.low, self.high = np.array(sides).T  # of the box that is searched

    def place(self, x: Iterable[Expr]) -> Place:
        return dict(zip(self.variables, map(value, x), strict=True))

    def is_wanted(self, x: Sequence[float]) -> bool:
        """Is it within the sides that were given?"""
        return all(
            side is None or way * (it - side) >= -1e-12 * abs(side)
            for name, it in zip(self.formula.variables, x, strict=True)
            for way, side in zip((1, -1), self.region.get(name, (None, None)), strict=True)
        )


def _closed(low: float | None, high: float | None) -> tuple[float, float]:
    if low is None:
        low = -REACH if high is None or high > -REACH / 2 else 2 * high - REACH
    if high is None:
        high = REACH if low < REACH / 2 else 2 * low + REACH
    return low, high


def _with_real_roots(root: Node) -> Node:
    """u^(2/3) as a calculus course means it, which is defined for negative u too."""

    def rebuilt(each: Node, args: list[Node]) -> Node:
        made = node(each.op, *args, value=each.value)
        if each.op != "pow" or math.isnan(value_of(args[1])):
            return made
        if not any(part.op == "div" for part in walk(args[1:])):
            return made
        try:
            [power] = exactly(args[1:], {})
        except NoValue:
            return made
        if power.denominator == 1 or power.denominator % 2 == 0:
            return made
        size = node("pow", node("abs", args[0]), number(power))
        return node("mul", node("sign", args[0]), size) if power.numerator % 2 else size

    return fold([root], rebuilt)[root]
