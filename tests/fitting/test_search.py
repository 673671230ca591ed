"""With no start, exact data must give back the parameters that made them, in any units."""

import numpy as np
import pytest

import symgd

# For x from 0 to 1. The models divide x by X and y by Y, in a way that the search cannot see.
CASES = [
    ("a*exp(-x/t) + c", {"a": "3*Y", "t": "0.2*X", "c": "-Y"}),
    ("a*exp(-(x - m)**2/(2*s**2)) + c", {"a": "-2*Y", "m": "0.7*X", "s": "0.02*X", "c": "9*Y"}),
    ("a/(1 + ((x - m)/w)**2) + b*x", {"a": "Y", "m": "0.3*X", "w": "0.04*X", "b": "2*Y/X"}),
    ("a*sin(w*x + f) + c", {"a": "2*Y", "w": "150/X", "f": "-2.5", "c": "Y"}),
    ("a*sin(w*x)**2", {"a": "Y", "w": "27/X"}),
    ("a*exp(-k*x)*cos(2*pi*x/t + f)", {"a": "Y", "k": "3/X", "t": "0.09*X", "f": "1"}),
    ("a/(1 + exp(b - k*x))", {"a": "5*Y", "b": "24", "k": "40/X"}),
    ("a*x**n/(k**n + x**n)", {"a": "Y", "n": "3.5", "k": "0.2*X"}),
    ("a/(1 + (k/x)**n)", {"a": "Y", "n": "1.5", "k": "0.2*X"}),
    ("(a + b*x)/(1 + c*x + d*x**2)", {"a": "Y", "b": "7*Y/X", "c": "-4/X", "d": "12/X**2"}),
    ("a*log(x - m) + c", {"a": "Y", "m": "-0.03*X", "c": "2*Y"}),
    ("a*abs(x - m) + c", {"a": "Y/X", "m": "0.377*X", "c": "Y"}),
]


def made(model, true, x):
    with np.errstate(divide="ignore"):
        return {"x": x, "y": eval(model, {**vars(np), **true, "x": x})}


@pytest.mark.parametrize(("X", "Y"), [(1, 1), (3e-7, 2e9), (5e5, 1e-12)])
@pytest.mark.parametrize(("model", "sizes"), CASES)
def test_exact_data(model, sizes, X, Y):
    true = {name: eval(size, {"X": X, "Y": Y}) for name, size in sizes.items()}
    result = symgd.fit(f"y = {model}", made(model, true, X * np.linspace(0, 1, 120)))
    assert result.success and result.params == pytest.approx(true, rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("model", "true"),
    [
        ("a*b**(x - 2000)", {"a": 5, "b": 1.07}),
        ("a/(1 + exp(b - k*x))", {"a": 5, "b": 802, "k": 0.4}),
        ("a*exp(k*x)", {"a": 1e-85, "k": 0.1}),
    ],
)
def test_x_far_from_zero(model, true):
    result = symgd.fit(f"y = {model}", made(model, true, np.arange(1990.0, 2025)))
    assert result.success and result.params == pytest.approx(true, rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("model", "true"),
    [
        ("a*exp(-(x - m)**2/s**2) + c", {"a": 5, "m": 617.3, "s": 0.04, "c": 1}),
        ("a*sin(w*x + f)", {"a": 1, "w": 70, "f": 1}),
    ],
)
def test_a_long_table_with_detail_that_a_sample_misses(model, true):
    data = made(model, true, np.linspace(0, 1000, 60_000))
    data["y"] += np.random.default_rng(0).normal(0, 0.1, 60_000)
    result = symgd.fit(f"y = {model}", data)
    assert result.success and result.params == pytest.approx(true, rel=0.06)


def test_two_inputs():
    u, v = np.random.default_rng(0).uniform(1, 9, (2, 50))
    result = symgd.fit("z = a*u^b*v^c", {"u": u * 1e4, "v": v, "z": 3 * (u * 1e4) ** 0.3 * v**0.7})
    assert result.params == pytest.approx({"a": 3, "b": 0.3, "c": 0.7})
