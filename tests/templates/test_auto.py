"""The default rule: success at a local minimum of any kind, and nowhere else."""

import json
from math import e, log, sqrt

import numpy as np
import pytest

import symgd

# The formula, the start, and the least value.
MINIMA = [
    ("|x-1|+|y|", [5, 3], 0),
    ("10*|x-y|+|x+y-2|", [5, -3], 0),
    ("10*|x-y|+(x+y-2)^2", [0, 0], 0),
    ("max(|x|,|y|,|z-1|)", [3, 3, 2], 0),
    ("10*|y-x^2|+(1-x)^2", [-1.2, 1], 0),
    ("sqrt(x^2+y^2)", [3, 4], 0),
    ("sqrt(x^2+y^2)+0.5x", [3, 4], 0),
    ("hypot(x-1,y)+hypot(x+1,y)+3*hypot(x,y-1)", [3, 4], 2 * sqrt(2)),
    ("relu(x)^2", [3], 0),
    ("relu(x)", [3], 0),
    ("relu(1-x)+relu(x-2)+y^2", [-3, 1], 0),
    ("-|x|+x^2", [0], -0.25),
    ("(x+y-1)^2", [3, 4], 0),
    ("x^2+2x*y+y^2", [3, 4], 0),
    ("(x^2+y^2-1)^2", [3, 4], 0),
    ("(x^2+y^2-1)^2", [0, 0], 0),
    ("(x*y-1)^2", [3, 4], 0),
    ("(x/y-1)^2", [3, 4], 0),
    ("x^2+0*y", [1, 1], 0),
    ("x^2*y^2", [1, 2], 0),
    ("x^4", [1], 0),
    ("x^4+y^6", [1, 2], 0),
    ("1+(x-2)^4", [0], 1),
    ("x^10", [1.5], 0),
    ("x^2-2x+1", [5], 0),
    ("1e20+(x-3)^2", [0], 1e20),
    ("(x-1)^2+1e-30*(y-5)^2", [0, 0], 0),
    ("1e-200*(x-3)^2", [0], 0),
    ("(x-1e-12)^2", [0], 0),
    ("(1e9*x-1)^2+(y/1e9-1)^2", [0, 0], 0),
    ("cosh(x)", [700], 1),
    ("sqrt(1+x^2)", [1000000.0], 1),
    ("x*log(x)", [3], -1 / e),
    ("x-sqrt(x)", [0], -0.25),
    ("log(1e-20+x^2)", [1], log(1e-20)),
    ("-exp(-x^2)", [5], -1),
    ("x^x", [2], e ** (-1 / e)),
    ("x^1.5+(y-1)^2", [2, 0], 0),
    ("cos(x)+cos(y)", [0, 0], -2),
    ("x^2*y^2*z^2", [1, 2, 3], 0),
    ("(x*y-z)^2+(x+y+z-3)^2", [1, 2, 5], 0),
    ("(sin(x)-y)^2", [1, 2], 0),
    ("sin(x+y)", [0, 0], -1),
    ("x^2+y^2+z^2+2x*y+2y*z+2x*z-2x-2y-2z", [5, 1, 7], -1),
    ("(x-y)^4+(x+y-2)^2", [5, 1], 0),
    ("(x^2+y^2)^2", [1, 2], 0),
    ("|x|+|y|+|x+y-1|", [3, -4], 1),
    ("|x-1|+|x-2|+|x-7|+|x-9|", [30], 13),
    ("where(|x|<1,x^2/2,|x|-1/2)+(y-x)^2", [9, 2], 0),
    ("1/x+x", [5], 2),
    ("x^2+1/x^2+y^4", [5, 1], 2),
    ("log(cosh(x-3))+y^4/(1+y^2)", [50, 1], 0),
    ("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", [0, 0], 0),
    ("(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2", [1, 1], 0),
    ("exp(x) - 2x", [-1e12], 2 - 2 * log(2)),
    ("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", [1e10, 1e10], 0),
    ("sqrt(1 + (x - 1)^2)", [1e12], 1),
    ("x - log(x)", [1e12], 1),
    ("|x - 1|", [1e10], 0),
    ("sum(1e-18/x^2 - 2e-9/x)", [0.6, 0.7], -2),
    ("|x| + |y| + 1/(9 + x)", [1, 0.5], 1 / 9),
    ("log(1e-30 + x^2 + y^2)", [1, 0.5], log(1e-30)),
    ("(x + y - 1e6)^2", [0, 0], 0),
    ("sum(|x[i] - i| for i in range(n))/1000", np.zeros(40), 0),
    ("sum(|x - 1|)/10", np.linspace(-2, 3, 10), 0),
    ("sum((x - 1)^4)", np.linspace(-2, 3, 20), 0),
    ("sum((x^2 - 1)^2)", np.zeros(30), 0),
    ("sum(x + 1/x)", np.linspace(2, 9, 10), 20),
    ("sum(x*log(x))", np.ones(20), -20 / e),
    ("(sum(x) - 1)^2", np.zeros(10), 0),
    ("norm(x)", np.ones(10), 0),
    ("sum(x^2) - 2*x[3]^2 + x[3]^4", np.arange(50) != 3, -0.25),
]
# No minimum can be reached from these starts.
NO_MINIMUM = [
    ("|x|-|y|", [1, 0]),
    ("min(x,0)", [0]),
    ("x^3", [1]),
    ("x^3+y^2", [1, 1]),
    ("x^3-3x*y^2", [0, 0]),
    ("x*y*z", [0, 0, 0]),
    ("(y-x^2)*(y-2x^2)", [0, 0]),
    ("1+(y-x^2)*(y-2x^2)", [0, 0]),
    ("x^4+y^4-2.1x^2*y^2", [0, 0]),
    ("x^2*y", [0, 0]),
    ("x*y", [0, 0]),
    ("-x^4", [0]),
    ("5+x^5", [0]),
    ("x^2+y^3", [1, 0]),
    ("x^2-y^4", [1, 0]),
    ("100+x^2-y^6", [1, 0]),
    ("x", [0]),
    ("1/x", [1]),
    ("1/x", [-1]),
    ("log(x)", [1]),
    ("log(|x-1|)", [3]),
    ("-1/x^2", [1]),
    ("log(x^2+y^2)", [1, 2]),
    ("log(x)+y^2", [1, 2]),
    ("-log(x)", [1]),
    ("atan(x)", [1]),
    ("tanh(x)", [1]),
    ("sigmoid(x)", [0]),
    ("1+exp(-x)", [0]),
    ("exp(-x)+y^2", [0, 1]),
    ("exp(x+y)+(x-y)^2", [0, 1]),
    ("x/sqrt(1+x^2)", [0]),
    ("sqrt(x^2+1)-x", [0]),
    ("exp(-x^2)", [1]),
    ("exp(-x^2-y^2)", [0, 0]),
    ("1/(1+x^2)", [1]),
    ("softplus(x)", [1]),
    ("-exp(x)", [0]),
    ("-sqrt(x)", [1]),
    ("floor(x)", [0.5]),
    ("x^2+(x*y-1)^2", [1, 1]),
    ("x*exp(-x)", [2]),
    ("erf(x)", [0]),
    ("|y|+exp(-x)", [0, 1]),
    ("softplus(-a-b)+softplus(-a+2b)+softplus(a-5b)", [0, 0]),
    ("tan(x)", [0]),
    ("x+sin(x)", [0]),
    ("3x+y^2", [0, 1]),
    ("1/log(x)", [3]),
    ("x/(1+|x|)", [1]),
    ("1-1/(1+exp(-x))", [1]),
    ("x^2/(1+x^2)*(-1)", [1]),
    ("(x+1)/x", [1]),
    ("(x - y)^2 + exp(-x - y)", [0, 1]),
    ("softplus(-x - y) + (x - y)^2", [1, 2]),
    ("(y - x^2)^2 + exp(-x)", [0, 0]),
    ("cosh(x) - sinh(x)", [0]),
    ("log(x^2 + y^2)", [2, 0]),
    ("log(|x| + |y|)", [-1.5, 0]),
    ("sum(x^3)", np.zeros(10)),
    ("sum(exp(-x))", np.zeros(10)),
]
METHODS = ["gd", "lbfgs", "newton"]


@pytest.mark.parametrize(("formula", "start", "least"), MINIMA)
def test_success_at_a_minimum(formula, start, least):
    for method in METHODS:
        result = symgd.build(formula, method=method).minimize(start)
        assert result.success, (method, result)
        assert result.fun == pytest.approx(least, abs=1e-6), method


@pytest.mark.parametrize(("formula", "start"), NO_MINIMUM)
def test_no_success_elsewhere(formula, start):
    for method in METHODS:
        result = symgd.build(formula, method=method).minimize(start)
        assert not result.success, (method, result)
        assert np.isfinite([*result.x, result.fun]).all()


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("x^3", "unbounded"),
        ("log(x)", "unbounded"),
        ("-log(x)", "unbounded"),
        ("exp(-x)", "flat"),
        ("1/x", "flat"),
        ("atan(x)", "flat"),
        ("floor(x)", "unbounded"),
        ("log(-x)", "undefined"),
    ],
)
def test_the_reason_says_why_not(formula, reason):
    assert symgd.build(formula).minimize([1]).reason == reason


@pytest.mark.parametrize("units", [1e-200, 1e-12, 1, 1e12, 1e200])
def test_the_units_of_f_do_not_matter(units):
    result = symgd.build(f"{units}*((1 - x)^2 + 100*(y - x^2)^2)").minimize([-1.2, 1])
    assert result.success
    np.testing.assert_allclose(result.x, [1, 1], rtol=1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("formula", "bounds", "start", "end"),
    [
        ("sqrt(x) + (y - 1)^2", {"x": (0, None)}, [4, 3], [0, 1]),
        ("x - sqrt(x)", {"x": (0, 4)}, [0], [0.25]),
        ("x*log(x)", {"x": (0, 4)}, [4], [1 / e]),
        ("-cos(x)", {"x": (np.pi, 4)}, [0], [4]),
        ("-x*y", {"x": (0, 1), "y": (0, 2)}, [0, 0], [1, 2]),
        ("exp(-x) + y", {"x": (0, 30), "y": (1, None)}, [0, 5], [30, 1]),
        ("|x - y| + x/2", {"y": (1, 3)}, [5, 3], [1, 1]),
        ("x^2 + y^2", {"x": (1, 1), "y": (2, 2)}, [0, 0], [1, 2]),
        ("sum((x[i] - i)^2 for i in range(n))", {"x": (1, 2.5)}, [2] * 4, [1, 1, 2, 2.5]),
    ],
)
def test_minima_at_and_near_bounds(formula, bounds, start, end, method):
    result = symgd.build(formula, bounds=bounds, method=method).minimize(start)
    assert result.success, result
    np.testing.assert_allclose(result.x, end, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("formula", "start", "least"),
    [  # Crescent, DEM and Mifflin 1, from the usual test set of nonsmooth problems.
        ("max(x^2 + (y - 1)^2 + y - 1, -x^2 - (y - 1)^2 + y + 1)", [-1.5, 2], 0),
        ("max(5x + y, -5x + y, x^2 + y^2 + 4y)", [1, 1], -3),
        ("-x + 20*max(x^2 + y^2 - 1, 0)", [0.8, 0.6], -1),
    ],
)
def test_f_is_accurate_at_a_kink(formula, start, least, method):
    result = symgd.build(formula, method=method).minimize(start)
    assert result.success
    assert result.fun == pytest.approx(least, abs=1e-9)


def test_the_default_does_not_leap_over_a_well():
    assert symgd.build("1 - exp(-(x - 10)^2)").minimize([0]).x == pytest.approx([10])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bounds", [None, {"r": (0, None)}])
@pytest.mark.parametrize(
    ("formula", "best"),
    [
        ("(1.054e-34)^2/(2*9.11e-31*r^2) - 2.307e-28/r", 1.054e-34**2 / 9.11e-31 / 2.307e-28),
        ("4*1.65e-21*((3.4e-10/r)^12 - (3.4e-10/r)^6)", 3.4e-10 * 2 ** (1 / 6)),
        ("-1/sqrt(50^2 + (1e3 - 1/(1e6*r))^2)", 1e-9),
        ("r/1e-9*log(r/1e-9)", 1e-9 / e),
        ("r + 1e-14/r", 1e-7),
    ],
)
def test_a_minimum_far_smaller_than_the_start(formula, best, bounds, method):
    result = symgd.build(formula, method=method, bounds=bounds).minimize([0.6])
    assert result.success, result
    assert result.x[0] == pytest.approx(best, rel=1e-6, abs=0)


@pytest.mark.parametrize("method", METHODS)
def test_an_endless_valley_is_no_success_unless_it_is_left_for_the_true_minimum(method):
    formula = "(x + y*z - 0.032)^2 + (x + y*z^2 - 0.056)^2 + (x + y*z^3 - 0.099)^2"
    result = symgd.build(formula, method=method).minimize([1.2, -1.2, 0.98])
    assert not result.success or result.x[2] == pytest.approx(43 / 24)


def test_a_winding_valley_of_minima_is_not_taken_for_flat():
    starts = np.random.default_rng(1).uniform(0.2, 3, (40, 2))
    assert symgd.build("(sin(x) - y)^2").minimize_many(starts).success.all()


def test_rounding_never_passes_for_curvature():
    module = symgd.build("(x - y)^2 + exp(-x - y)")
    starts = np.random.default_rng(0).uniform(-3, 3, (25, 2))
    assert not module.minimize_many(starts).success.any()


def test_the_edge_of_a_domain():
    result = symgd.build("sqrt(x) + (y - 1)^2").minimize([1, 3])
    assert result.success
    np.testing.assert_allclose(result.x, [0, 1], atol=1e-6)
    walled = symgd.build("where(x + y > 1, x^2 + 2y^2, 100)").minimize([3, 3])
    assert not walled.success or walled.fun < 2 / 3 + 1e-7
    bukin = symgd.build("100*sqrt(|y - 0.01*x^2|) + 0.01*|x + 10|").minimize([-7, 1])
    assert not bukin.success or bukin.x[0] == pytest.approx(-10, abs=1e-3)
    jammed = symgd.build("sqrt(1 - x^2 - y^2) + x").minimize([0.1, 0.3])
    assert not jammed.success or jammed.fun < -0.999


@pytest.mark.parametrize(("method", "most_missed"), [("gd", 1), ("lbfgs", 0), ("newton", 1)])
def test_published_problems(shared_cases, method, most_missed):
    missed = []
    for case in json.loads((shared_cases / "problems.json").read_text()):
        result = symgd.build(case["formula"], method=method).minimize(case["start"])
        if not (result.success and np.isclose(result.fun, case["minima"], 1e-6, 1e-9).any()):
            missed.append(case["name"])
    assert len(missed) <= most_missed, missed
