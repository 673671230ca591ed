import math
import operator

import pytest

from symgd import SymgdError
from symgd.read import read

OPERATIONS = {
    **vars(math),
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs")},
    **{op: getattr(operator, op) for op in ("lt", "le", "gt", "ge", "eq", "ne")},
    "div": operator.truediv,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "sinc": lambda u: math.sin(u) / u,
    "acot": lambda u: math.atan(1 / u),
    "min": min,
    "max": max,
    "sign": lambda u: (u > 0) - (u < 0),
}


def _value(each, given, indices):
    def of(arg, more=None):
        return _value(arg, given, indices | (more or {}))

    op, args = each.op, each.args
    if op == "number":
        return float(each.value)
    if op == "constant":
        return getattr(math, each.value)
    if op in ("variable", "param", "size"):
        return given[each.value]
    if op == "index":
        return indices[each]
    if op in ("element", "cell"):
        assert of(args[0]) >= 0
        return given[each.value][int(of(args[0]))]
    if op in ("sum", "mean"):
        terms = [of(args[0], {args[1]: k}) for k in range(*(int(of(a)) for a in args[1].args[:3]))]
        return sum(terms) / (len(terms) if op == "mean" else 1)
    if op == "where":
        return of(args[1] if of(args[0]) else args[2])
    return OPERATIONS[op](*map(of, args))


@pytest.fixture(scope="session")
def value():
    """The value of a small graph, by plain Python. Sizes are given as n and rows."""
    return lambda root, **given: _value(root, given, {})


@pytest.fixture(scope="session")
def refusal():
    """The message with which a text is refused."""

    def message(text, *args, reader=read, **options):
        with pytest.raises(SymgdError) as raised:
            reader(text, *args, **options)
        return str(raised.value)

    return message
