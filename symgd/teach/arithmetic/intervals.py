"""High-precision numbers that carry their rounding error, so that noise is never a difference."""

import operator
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, partial
from typing import Any

import mpmath
from mpmath import libmp
from mpmath.libmp import fone, fzero, mpf_cmp

from symgd.derive.ranges import GAMMAS
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, Node, variable
from symgd.teach.arithmetic.evaluate import Inexact, NoValue, Undefined, evaluate

Interval = tuple[Any, Any]  # the least and the greatest it can be, as raw mpmath numbers

NOTHING: Interval = (fzero, fzero)
BITS = 192
TOO_LARGE = "its numbers are too large to work with."
_LARGEST_ARGUMENT = 1000  # in bits: the cost of exp and sin grows with it
_LARGEST_EXPONENT = 2**62
_MONOTONE = ("exp", "log", "tanh", "atan", "erf", "erfc")
_BASIC = {op: getattr(libmp, f"mpi_{op}") for op in ("add", "sub", "mul", "div", "neg", "abs")}


def size(value: Interval) -> float:
    """About log2 of its largest magnitude."""
    return float(max((end[2] + end[3] for end in value if end[1]), default="-inf"))


def width(value: Interval) -> float:
    """About log2 of its uncertainty."""
    return size((libmp.mpf_sub(value[1], value[0], 20), fzero))


def holds_zero(value: Interval) -> bool:
    return bool((value[0][0] or value[0] == fzero) and not (value[1][0]))


def apart(a: Interval, b: Interval) -> bool:
    return bool(mpf_cmp(a[1], b[0]) < 0 or mpf_cmp(b[1], a[0]) < 0)


def middle(value: Interval) -> Any:
    """The value as an mpmath number, which is 0 if it may be."""
    total = fzero if holds_zero(value) else libmp.mpf_add(*value, 4 * BITS)
    return mpmath.mp.make_mpf(libmp.mpf_shift(total, -1))


class Intervals:
    """Interval arithmetic with this many bits."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.context = mpmath.mp.clone()
        self.context.prec = bits + 10

    def leaf(self, value: Fraction | str) -> Interval:
        if isinstance(value, str):
            return self._widened([(+getattr(self.context, value))._mpf_])
        top, bottom = value.as_integer_ratio()
        if bottom == 1:
            return (libmp.from_int(top),) * 2
        low, high = (libmp.from_rational(top, bottom, self.bits, way) for way in "fc")
        return low, high

    def knows(self, op: str) -> bool:
        return op in ("expm1", "log1p")

    def apply(self, op: str, *args: Interval) -> Any:
        if op in COMPARISONS:
            return self._compare(op, *args)
        if op == "div" and holds_zero(args[1]):
            raise (Undefined if args[1] == NOTHING else Inexact)("it divides by zero.")
        if op in _BASIC:
            result = _BASIC[op](*args, self.bits)
        elif op == "pow":
            result = self._power(*args)
        elif op == "sqrt" and not args[0][0][0]:
            result = libmp.mpi_sqrt(args[0], self.bits)
        elif op in ("min", "max"):
            first = 1 if op == "max" else -1
            result = tuple(a if mpf_cmp(a, b) == first else b for a, b in zip(*args, strict=True))
        else:
            result = self._function(op, args)
        if abs(result[0][2]) > _LARGEST_EXPONENT or abs(result[1][2]) > _LARGEST_EXPONENT:
            raise Inexact(TOO_LARGE)
        return result

    def _compare(self, op: str, a: Interval, b: Interval) -> bool:
        if not (apart(a, b) or a[0] == a[1] == b[0] == b[1]):
            raise Inexact("a comparison is too close to call.")
        return bool(getattr(operator, op)(mpf_cmp(a[0], b[0]), 0))

    def _power(self, base: Interval, exponent: Interval) -> Any:
        low, high = exponent
        if size(exponent) > _LARGEST_ARGUMENT:
            raise Inexact(TOO_LARGE)
        if low == high and low[2] >= 0:
            whole = libmp.to_int(low)
            raised = self._whole_power(base, abs(whole))
            return self.apply("div", (fone, fone), raised) if whole < 0 else raised
        if base == NOTHING and not holds_zero(exponent):
            return self.apply("div", (fone, fone), base) if low[0] else base
        if base[0][0] and mpf_cmp(libmp.mpf_ceil(low), high) <= 0 or holds_zero(base):
            raise Inexact("a power is too near the edge of its domain.")
        if base[0][0]:
            raise Undefined(
                "it takes a fractional power of a negative number. "
                "For a real root, write cbrt(x) or nthroot(x, 5)."
            )
        return self.apply("exp", self.apply("mul", exponent, self.apply("log", base)))

    def _whole_power(self, base: Interval, whole: int) -> Any:
        if whole.bit_length() < 40 or base == NOTHING:
            return libmp.mpi_pow_int(base, whole, self.bits)
        growth = self.apply(
            "mul", self.leaf(Fraction(whole)), self.apply("log", self.apply("abs", base))
        )
        return self.apply("neg" if whole % 2 and base[0][0] else "abs", self.apply("exp", growth))

    def _function(self, op: str, args: tuple[Interval, ...]) -> Interval:
        """Over so short a stretch, a function lies between its values at the ends."""
        if not FUNCTIONS[op].domain and max(map(size, args)) > _LARGEST_ARGUMENT:
            raise Inexact(TOO_LARGE)
        corners: list[tuple[Any, ...]] = [()]
        for arg in args:
            corners = [(*corner, end) for corner in corners for end in dict.fromkeys(arg)]
        results = [self._real(op, corner) for corner in corners]
        if None in results:
            sure = not any(results) and not any(holds_zero(a) and a != NOTHING for a in args)
            raise (Undefined if sure else Inexact)(f"it takes {op} outside its domain.")
        if op in ("sign", "floor", "ceil"):
            return results[0], results[-1]
        span = self._widened(results)
        if FUNCTIONS[op].poles and holds_zero(span) and size(span) > 0:
            raise Inexact(f"it takes {op} too near a pole.")
        if op not in _MONOTONE and max(map(width, args)) > -self.bits / 2:
            # The stretch is not short, so the function has to be flat there.
            inside = self._real(op, tuple(libmp.mpi_mid(arg, self.bits) for arg in args))
            loose = any(width(arg) > size(arg) - 30 for arg in args)
            if (
                loose
                or not inside
                or apart(span, (inside, inside))
                or width(span) > size(span) - 30
            ):
                raise Inexact("too many digits cancel.")
        return span

    def _real(self, op: str, ends: tuple[Any, ...]) -> Any:
        args = [self.context.make_mpf(end) for end in ends]
        if op in GAMMAS and args[-1] <= 0 and self.context.isint(args[-1]):
            return None
        result = (self._polygamma if op == "polygamma" else getattr(self.context, op))(*args)
        raw = getattr(result, "_mpf_", None)
        return raw if raw and (raw[1] or raw == fzero) else None

    def _polygamma(self, order: Any, x: Any) -> Any:
        """mpmath would count up from a negative x one by one."""
        psi, floor = partial(self.context.psi, int(order)), self.context.floor(x)
        if x > 0:
            return psi(x)
        with self.context.extraprec(64):
            return psi(x - floor) - (-1) ** int(order) * (psi(floor + 1 - x) - psi(1 - x))

    def _widened(self, results: list[Any]) -> Interval:
        low = high = results[0]
        for result in results[1:]:
            low = result if mpf_cmp(result, low) < 0 else low
            high = result if mpf_cmp(result, high) > 0 else high
        slack = [libmp.mpf_shift(libmp.mpf_abs(end), -self.bits) for end in (low, high)]
        return (
            libmp.mpf_sub(low, slack[0], self.bits, "f"),
            libmp.mpf_add(high, slack[1], self.bits, "c"),
        )


intervals = cache(Intervals)


class Sample:
    """A point, with the values that have been worked out there.

    A generic point is in no special position: what holds at it holds around it.
    """

    def __init__(
        self,
        point: Mapping[str, Fraction],
        generic: bool = False,
        fixed: Mapping[Node, Node] | None = None,
    ) -> None:
        self.point = dict(point)
        self.generic = generic
        self.fixed = fixed or {}  # more variables, each in terms of the point and those before it
        self._values: dict[int, dict[Node, Any]] = {}

    def leaves(self, bits: int) -> dict[Node, Any]:
        values = {variable(name): intervals(bits).leaf(x) for name, x in self.point.items()}
        for name, graph in self.fixed.items():
            evaluate([graph], values, intervals(bits))
            values[name] = values[graph]
        return values

    def value(self, root: Node, bits: int = BITS) -> Interval | NoValue:
        values = self._values.get(bits)
        if values is None or (root not in values and len(values) > 50_000 + 30 * len(self.fixed)):
            values = self._values[bits] = self.leaves(bits)
        if root not in values:
            evaluate([root], values, intervals(bits))
        found: Interval | NoValue = values[root]
        return found


def decimal(value: Any, digits: int = 6) -> str:
    """An mpmath number or a fraction, to this many digits."""
    if isinstance(value, Fraction):
        value = middle(intervals(4 * BITS).leaf(value))
    shown = str(mpmath.nstr(value, digits, min_fixed=-5, max_fixed=max(digits, 10)))
    return shown.replace(".0e", "e").replace("e+", "e").removesuffix(".0")
