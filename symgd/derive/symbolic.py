"""From a graph to a sympy expression on real symbols."""

import operator
from typing import Any

import sympy

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, fold
from symgd.read import read_expressions

_MOST_BITS = 10_000


def _power(base: Any, exponent: Any) -> Any:
    """sympy would write out every digit of 9^9^9, so such a power is left as it stands."""
    if exponent.is_Rational:
        numbers = [part for part in sympy.Mul.make_args(base) if part.is_number]
        for part in (atom for number in numbers for atom in number.atoms(sympy.Rational)):
            if (max(abs(part.p), part.q).bit_length() - 1) * abs(exponent) > _MOST_BITS:
                return sympy.UnevaluatedExpr(sympy.Pow(base, exponent, evaluate=False))
    return base**exponent


_OPERATIONS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": _power,
    "neg": operator.neg,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "where": lambda condition, a, b: sympy.Piecewise((a, condition), (b, True)),
}


def to_sympy(root: Node, known: dict[str, Any] | None = None) -> Any:
    """`known` gives expressions to stand for some of the variables."""

    def convert(each: Node, args: list[Any]) -> Any:
        if each.op == "number":
            return sympy.Rational(each.value.numerator, each.value.denominator)
        if each.op == "constant":
            return sympy.pi if each.value == "pi" else sympy.E
        if each.op in ("variable", "param"):
            return (known or {}).get(each.value, sympy.Symbol(each.value, real=True))
        if each.op in _OPERATIONS:
            return _OPERATIONS[each.op](*args)
        if each.op in FUNCTIONS and (means := FUNCTIONS[each.op].means):
            [definition] = read_expressions(means, known=("u", "v"))
            return to_sympy(definition, dict(zip("uv", args, strict=False)))
        named = each.op in FUNCTIONS and each.op not in ("min", "max")
        return getattr(sympy, each.op if named else each.op.title())(*args)

    return fold([root], convert)[root]
