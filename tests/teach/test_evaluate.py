import random
from fractions import Fraction

import mpmath
import pytest
import sympy

from symgd.derive.symbolic import to_sympy
from symgd.formula.functions import FUNCTIONS, Function
from symgd.formula.graph import node, number, variable
from symgd.read import read, read_expressions
from symgd.teach.arithmetic.evaluate import Inexact, NoValue, Undefined, exactly
from symgd.teach.arithmetic.intervals import Sample, apart, intervals
from symgd.teach.judging.ground import Ground
from symgd.teach.judging.question import Answer, Question


def at(written, x):
    return exactly([read(written).root], {"x": Fraction(x)})[0]


@pytest.mark.parametrize(
    ("written", "x", "value"),
    [
        ("0.1*x^3 - 1/x", "3/2", "-79/240"),
        ("sqrt(x) + x^(-3/2)", "4/9", "97/24"),
        ("cbrt(x) + hypot(x, 6)", "-8", "8"),
        ("exp(x) + cos(x) + sigmoid(x) + log(1 + x)", "0", "5/2"),
        ("floor(x) + relu(x) + |x| + sign(x)", "-5/2", "-3/2"),
        ("where(x > 0 and log(x) > 1, log(x), x)", "-1", "-1"),
    ],
)
def test_exact_values(written, x, value):
    assert at(written, x) == Fraction(value)


@pytest.mark.parametrize("written", ["sqrt(x)", "sin(x)", "pi*x", "log(x)", "x^9^9", "x^(1/3)"])
def test_what_no_fraction_holds(written):
    with pytest.raises(Inexact):
        at(written, 2)


@pytest.mark.parametrize("written", ["1/(x + 2)", "sqrt(x)^2", "0*log(x)", "asin(x)", "x^0.5"])
def test_what_is_not_real(written):
    with pytest.raises(Undefined):
        at(written, -2)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_intervals_hold_the_true_value(op):
    draw = random.Random(op)
    for _ in range(6):
        args = [number(Fraction(draw.randint(-300, 300), 97)) for _ in range(FUNCTIONS[op].arity)]
        if op == "polygamma":
            args[0] = number(draw.randint(0, 3))
        value, true = Sample({}).value(node(op, *args)), to_sympy(node(op, *args)).n(90)
        if not true.is_real:
            assert isinstance(value, Undefined)
            continue
        with mpmath.workdps(90):
            low, high = map(mpmath.mpf, value)
            assert low <= mpmath.mpf(true) <= high <= low + 1e-50


@pytest.mark.parametrize("written", ["tan(atan(1e161))", "1/(1 - tanh(1000))", "sin(exp(500))"])
def test_lost_digits_give_no_value(written):
    assert isinstance(Sample({}).value(read_expressions(written)[0]), NoValue)


def test_cancellation_widens_the_interval():
    value = Sample({}).value(read_expressions("(1e100 + 1/3) - 1e100")[0])
    assert not apart(value, intervals(192).leaf(Fraction(1, 3)))


def test_a_new_row_needs_nothing_more(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "erfc", Function("erfc", "math.erfc"))
    monkeypatch.setitem(FUNCTIONS, "softsign", Function("", "", means="u/(1 + abs(u))"))
    x = variable("x")
    formula = node("add", node("erfc", x), node("softsign", x))
    asked = Question(formula, "x", Ground(formula, ("x",)))
    right, wrong = read_expressions(
        "[1/(1 + |x|)^2 - 2exp(-x^2)/sqrt(pi), 1/(1 + x)^2 - 2exp(-x^2)/sqrt(pi)]"
    )
    assert asked.judge(Answer(right)).correct is True
    assert asked.judge(Answer(wrong)).correct is False
    assert to_sympy(node("erfc", x)).func is sympy.erfc
