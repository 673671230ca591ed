"""A sympy expression into the graph."""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy

from symgd.errors import SymgdError
from symgd.formula.graph import ONE, Formula, Node, node, number, variable, walk
from symgd.formula.shapes import Shape
from symgd.formula.text import text
from symgd.read import declared
from symgd.read.names import identifier, natural
from symgd.read.source import clip
from symgd.read.vocabulary import CONDITIONS, PI, REDUCERS, E, chain, function, power, signature

_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


def sympy_formula(
    expression: Any, names: dict[str, Shape], params: dict[str, float], columns: Sequence[str]
) -> Formula:
    if columns or any(names.values()):
        raise SymgdError("A formula with vectors or data must be text, such as 'sum(x^2)'.")
    converter = _Converter(params)
    root = converter.number(expression)
    leaves = walk([root])
    found = sorted((each.value for each in leaves if each.op == "variable"), key=natural)
    for name in found if names else ():
        if name not in names:
            raise SymgdError(declared.undeclared(name, names))
    declared.check_use(params, {each.value for each in leaves if each.op == "param"}, found)
    return Formula(root, tuple(names or found), params=params, assumed=converter.assumed())


def sympy_texts(parts: Sequence[Any], params: dict[str, float]) -> tuple[list[Any], dict[str, str]]:
    """A formula and its constraints as text, and what their symbols were declared to be."""
    converter = _Converter(params)

    def written(each: Any) -> str:
        if isinstance(each, sympy.core.relational.Relational):
            return f"{written(each.lhs)} {each.rel_op} {written(each.rhs)}"
        if isinstance(each, sympy.And):
            return ", ".join(map(written, each.args))
        if isinstance(each, sympy.logic.boolalg.BooleanAtom):
            raise SymgdError(f"sympy reduced a constraint to {each}. Give it as text.")
        return text(converter.number(each))

    texts = [written(each) if declared.is_sympy(each) else each for each in parts]
    return texts, converter.assumed()


def _assumed(symbol: Any, value: float | None) -> str:
    """What a variable's symbol was declared to be. sympy may have simplified on that promise."""
    if symbol.is_extended_real is False:
        raise SymgdError(f"The symbol {clip(str(symbol))} is not real, and every name here is.")
    if value is None:
        sign = ">= 0" if symbol.is_nonnegative else "<= 0" if symbol.is_nonpositive else ""
        return "whole" if symbol.is_integer else sign
    if sympy.failing_assumptions(sympy.Rational(value), **symbol.assumptions0):
        raise SymgdError(
            f"The param {clip(str(symbol))} = {value:g} breaks the assumptions of its symbol."
        )
    return ""


def sympy_nodes(expression: Any) -> list[Node]:
    listed = isinstance(expression, sympy.MatrixBase | sympy.Tuple | sympy.NDimArray)
    return list(map(_Converter({}).number, expression if listed else [expression]))


class _Converter:
    """Keyed by id, since hashing or comparing a deep expression recurses."""

    def __init__(self, params: dict[str, float]) -> None:
        self.params = params
        self.made: dict[int, Node] = {}
        self.kept: list[Any] = []
        self.symbols: dict[str, Any] = {}

    def assumed(self) -> dict[str, str]:
        found = {name: _assumed(s, self.params.get(name)) for name, s in self.symbols.items()}
        return {name: each for name, each in found.items() if each}

    def number(self, expression: Any) -> Node:
        stack = [(expression, _operands(expression), False)]
        while stack:
            each, operands, ready = stack.pop()
            if ready:
                self.kept.append(each)
                self.made[id(each)] = self._convert(each, [self.made[id(a)] for a in operands])
            elif id(each) not in self.made:
                stack.append((each, operands, True))
                stack += [(operand, _operands(operand), False) for operand in operands]
        root = self.made[id(expression)]
        if root.op in CONDITIONS:
            raise SymgdError("This is an equation or a condition, not a function to minimise.")
        return root

    def _convert(self, each: Any, args: list[Node]) -> Node:
        kind = type(each).__name__
        if isinstance(each, sympy.Symbol | sympy.Indexed):
            return self._symbol(each)
        if isinstance(each, sympy.Rational | sympy.Float):
            return _literal(each)
        if each is sympy.pi or each is sympy.E:
            return PI if each is sympy.pi else E
        if isinstance(each, sympy.NumberSymbol):
            return _literal(sympy.Float(float(each)))
        if isinstance(each, sympy.Piecewise):
            return _piecewise(args)
        if isinstance(each, sympy.core.relational.Relational):
            return node(_RELATIONS[each.rel_op], *args)
        if kind in ("And", "Or", "Not") and all(arg.op in CONDITIONS for arg in args):
            return node("not", *args) if kind == "Not" else chain(kind.lower(), *args)
        if kind == "UnevaluatedExpr":
            return args[0]
        if kind == "Pow":
            return _power(*args)
        if kind in ("Add", "Mul"):
            return _sum(*args) if kind == "Add" else _product(*args)
        name = function(kind)
        defined = not isinstance(each, sympy.core.function.AppliedUndef)
        if name and defined and name not in (*REDUCERS, "len", "product", "array"):
            fewest, most, build = signature(name)
            if fewest <= len(args) <= most and not name.startswith("logical_"):
                return build(*args)
        mend = (
            " Call .doit() first." if kind in ("Sum", "Product", "Derivative", "Integral") else ""
        )
        raise SymgdError(f"sympy's {clip(kind)} is not supported in a formula.{mend}")

    def _symbol(self, each: Any) -> Node:
        if isinstance(each, sympy.Indexed) and not all(
            index.is_Integer and index >= 0 for index in each.indices
        ):
            raise SymgdError(f"{clip(str(each))} needs a whole number from 0 as its subscript.")
        name = identifier(each.name)
        if self.symbols.setdefault(name, each) != each:
            raise SymgdError(f"Two different symbols would both be {clip(name)}. Rename one.")
        return node("param", value=name) if name in self.params else variable(name)


def _operands(each: Any) -> list[Any]:
    if isinstance(each, sympy.Piecewise):
        return [part for pair in each.args for part in pair.args if part is not sympy.true]
    opaque = sympy.Indexed | sympy.Sum | sympy.Product | sympy.Derivative | sympy.Integral
    plain = isinstance(each, sympy.Basic) and not isinstance(each, opaque | sympy.MatrixBase)
    return list(each.args) if plain else []


def _literal(each: Any) -> Node:
    huge = each.is_Float and abs(each._mpf_[2] + each._mpf_[3]) > 1100
    # A Float stands for the shortest decimal that is the same float64: 0.1, as it was typed.
    typed = (
        repr(float(each))
        if each.is_Float and not huge and 0 < abs(float(each)) < math.inf
        else each
    )
    exact = sympy.Rational(1 if huge else typed)
    top, bottom = abs(int(exact.p)), int(exact.q)
    parts = [Fraction(top, bottom)] if each.is_Float else [Fraction(top), Fraction(bottom)]
    if huge or any(part > sys.float_info.max or 0 < part < 5e-324 for part in parts):
        raise SymgdError("A number in the expression is beyond the range of float64. Rescale it.")
    size = chain("div", *map(number, parts if bottom > 1 else parts[:1]))
    return node("neg", size) if exact.p < 0 else size


def _piecewise(args: list[Node]) -> Node:
    """Where no condition holds, the value is NaN, as in sympy."""
    result = args.pop() if len(args) % 2 else node("sqrt", node("neg", ONE))
    while args:
        condition, value = args.pop(), args.pop()
        if condition.op not in CONDITIONS:
            raise SymgdError("Each condition of a Piecewise must be a comparison, such as x > 0.")
        result = node("where", condition, value, result)
    return result


def _sum(*terms: Node) -> Node:
    total, *rest = sorted(terms, key=lambda term: term.op == "neg")
    for term in rest:
        total = node("sub", total, term.args[0]) if term.op == "neg" else node("add", total, term)
    return total


def _product(*factors: Node) -> Node:
    """Sympy holds x/y as x*y^-1, which would overflow sooner."""
    above, below, negative = [], [], False
    for factor in factors:
        if factor.op == "neg":
            factor, negative = factor.args[0], not negative
        top, *bottom = factor.args if factor.op == "div" else [factor]
        above += [top] * (top is not ONE)
        below += bottom
    product = chain("div", chain("mul", *above or [ONE]), *below)
    return node("neg", product) if negative else product


def _power(base: Node, exponent: Node) -> Node:
    half = node("div", ONE, number(2))
    if exponent.op == "neg" and exponent.args[0] in (ONE, half):
        return node("div", ONE, base if exponent.args[0] is ONE else node("sqrt", base))
    return node("sqrt", base) if exponent is half else power(base, exponent)
