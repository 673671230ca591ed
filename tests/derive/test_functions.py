"""Functions that numpy lacks, against mpmath: value, slope and curvature, in every form."""

from functools import cache

import mpmath as mp
import numpy as np
import pytest

import symgd


def log_cdf(u):
    return mp.log(mp.ncdf(u))


# A formula: the same in mpmath, and where to compare them.
CASES = {
    "acot(x)": (mp.acot, [-1e9, -3, -1e-9, 1e-9, 0.7, 1e9]),
    "asech(x)": (mp.asech, [0.01, 0.3, 0.99]),
    "acsch(x)": (mp.acsch, [-1e9, -0.5, 1e-9, 4]),
    "sinc(x)": (mp.sinc, [0, 1e-200, -1e-8, 1e-3, 0.2499, 0.2501, -2, 100]),
    "normpdf(x, 1, 2)": (lambda u: mp.npdf(u, 1, 2), [-30, 0, 2.5]),
    "log(normpdf(x, 1, 2))": (lambda u: mp.log(mp.npdf(u, 1, 2)), [-1e5, 0, 400]),
    "log(normpdf(x) + 3normpdf(x, 1))": (
        lambda u: mp.log(mp.npdf(u) + 3 * mp.npdf(u, 1)),
        [-50, 0.3, 60],
    ),
    "erfc(x)": (mp.erfc, [-8, -0.5, 0, 0.7, 25]),
    "normcdf(x, 1, 2)": (lambda u: mp.ncdf(u, 1, 2), [-70, -3, 1, 2.5, 60]),
    "1 - normcdf(x)": (lambda u: mp.ncdf(-u), [-3, 30]),
    "log(normcdf(x))": (log_cdf, [-1e8, -101, -99, -40, -5.1, -4.9, 0, 2, 9, 30]),
    "log(1 - normcdf(x))": (lambda u: log_cdf(-u), [-9, 0.3, 40]),
    "log(erfc(x))": (lambda u: mp.log(mp.erfc(u)), [-3, 0.3, 40]),
    "log(2normpdf(x)*normcdf(3x))": (
        lambda u: mp.log(2 * mp.npdf(u)) + log_cdf(3 * u),
        [-40, 1, 40],
    ),
    "log(normcdf(x + 1) - normcdf(x))": (lambda u: mp.log(mp.ncdf(u + 1) - mp.ncdf(u)), [-40, 0.3]),
    "invmills(x)": (lambda u: mp.npdf(u) / mp.ncdf(u), [-6, 0, 20]),
    "lgamma(x)": (
        lambda u: mp.log(abs(mp.gamma(u))),
        [-30.3, -0.5, -1e-9, 1e-9, 0.7, 1.5, 9, 1e12],
    ),
    "gamma(x)": (mp.gamma, [-3.3, -0.5, 0.01, 0.7, 5, 12.3]),
    "log(gamma(x))": (lambda u: mp.log(mp.gamma(u)), [-1.5, 0.7, 1e4]),
    "digamma(x)": (mp.digamma, [-2.3, 0.01, 7]),
    "polygamma(3, x)": (lambda u: mp.psi(3, u), [-2.3, 0.01, 7]),
    "softmax([x, 2x, 1])[0]": (lambda u: 1 / (1 + mp.exp(u) + mp.exp(1 - u)), [-20, 0.3, 500]),
    "log(softmax([x, 2x, 1])[0]) + x^2": (
        lambda u: u**2 - mp.log(1 + mp.exp(u) + mp.exp(1 - u)),
        [-900, 0.3, 900],
    ),
}


@cache
def expected(formula, u):
    with mp.workdps(50 if "gamma" in formula else 450):
        return [float(each) for each in mp.diffs(CASES[formula][0], mp.mpf(u), 2)]


def assert_close(got, want):
    np.testing.assert_allclose(got, want, rtol=1e-11, atol=1e-300)


@pytest.mark.parametrize("formula", CASES)
def test_a_module(formula):
    module, points = symgd.build(formula, hessian=True), CASES[formula][1]
    want = np.array([expected(formula, u) for u in points])
    batch = np.array(points, float)[:, None]
    assert_close(module.objective(batch), want[:, 0])
    assert_close(module.gradient(batch)[:, 0], want[:, 1])
    for u, row in zip(points, want, strict=True):
        assert_close([module.objective([u]), *module.gradient([u]), *module.hessian([u])[0]], row)


@pytest.mark.parametrize("backend", ["auto", "numpy", "numba"])
@pytest.mark.parametrize("formula", CASES)
def test_the_loop(formula, backend):
    if backend == "numba":
        pytest.importorskip("numba")
    module = symgd.build(formula, backend=backend, lr=1e-3, stop="none", max_iter=1)
    for u in CASES[formula][1]:
        slope = expected(formula, u)[1]
        assert_close(module.minimize([u]).x, [u - 1e-3 * slope])


@pytest.mark.parametrize("formula", CASES)
def test_diff_and_check(formula, cli):
    for u in CASES[formula][1]:
        report = cli("diff", formula, "--hessian", "--at", f"x={u}", "--json").json
        at = report["at"]
        assert_close([at["value"], *at["gradient"], *at["hessian"][0]], expected(formula, u))
    (slope,) = report["gradient"]
    answer = "".join(f"{name} = {body}; " for name, body in report["definitions"].items()) + slope
    assert symgd.check(formula, answer).correct
    assert not symgd.check(formula, f"{answer} + 0.001").correct


def test_a_normal_density_over_its_integral():
    with mp.workdps(30):
        assert_close(
            symgd.build("normpdf(x)/normcdf(x)").objective([-40]),
            float(mp.npdf(-40) / mp.ncdf(-40)),
        )


@pytest.mark.parametrize("formula", ["gamma(x)", "lgamma(x)", "digamma(x)", "log(gamma(x + 1.5))"])
def test_a_pole_or_a_negative_gamma_has_no_finite_value(formula, cli):
    module = symgd.build(formula)
    assert not np.isfinite([module.objective([-2]), *module.objective([[-2], [-2]])]).any()
    assert "not real" in cli("diff", formula, "--at", "x=-2").err


@pytest.mark.parametrize("options", [{"method": "newton"}, {"method": "lbfgs"}, {"inline": False}])
@pytest.mark.parametrize(("formula", "start"), [("gamma(x)", [3]), ("sum(lgamma(x))", [0.2, 3, 9])])
def test_the_minimum_of_gamma(formula, start, options):
    result = symgd.build(formula, **options).minimize(start)
    assert result.success
    assert result.x == pytest.approx(1.4616321449683623, rel=1e-7)


def test_fmax_is_not_confined_to_the_domain_of_one_side():
    assert symgd.build("fmax(sqrt(x), (x + 2)^2)").minimize([-1]).x == pytest.approx([-2])


@pytest.mark.parametrize(
    ("model", "curve"),
    [
        ("a*normcdf(x, b, 2)", lambda x: 3 * mp.ncdf(x, 1.5, 2)),
        ("a*normpdf(x, b, 2)", lambda x: 3 * mp.npdf(x, 1.5, 2)),
        ("a*erfc(x/b)", lambda x: 3 * mp.erfc(x / 1.5)),
        ("a*sinc(b*x)", lambda x: 3 * mp.sinc(1.5 * x)),
        ("x^(a - 1)*exp(-x/b)/gamma(a)", lambda x: x**2 * mp.exp(-x / 1.5) / 2),
        ("a*lgamma(x + b)", lambda x: 3 * mp.loggamma(x + 1.5)),
    ],
)
def test_a_fit(model, curve):
    x = np.linspace(0, 6, 25)
    result = symgd.fit(f"y = {model}", {"x": x, "y": [float(curve(each)) for each in x]})
    assert result.success
    assert [result.params["a"], abs(result.params["b"])] == pytest.approx([3, 1.5])


def test_the_softmax_of_a_vector():
    x = np.array([900.0, 901.0, -900.0])
    shares = np.array([1, np.e, 0]) / (1 + np.e)
    module = symgd.build("-log(softmax(x)[2]) + sum(i*softmax(x)[i] for i in range(n))")
    assert_close(module.objective(x), 1800 + np.log(1 + np.e) + shares[1])
    assert_close(module.gradient(x), shares - [0, 0, 1] + shares * (np.arange(3) - shares[1]))
    assert_close(symgd.build("sum(softmax(x)^2)").objective(x), shares @ shares)


@pytest.mark.parametrize("name", ["fmax", "fmin"])
@pytest.mark.parametrize("point", [(-1, 9), (4, -1), (4, 9), (9, 4)])
def test_fmax_passes_over_what_is_not_real(name, point, cli):
    formula = f"np.{name}(sqrt(x), sqrt(y))"
    with np.errstate(invalid="ignore"):
        roots = np.sqrt(point)
    value = getattr(np, name)(*roots)
    want = [value, *np.where(roots == value, 0.5 / value, 0)]
    module = symgd.build(formula)
    assert_close([module.objective(point), *module.gradient(point)], want)
    at = cli("diff", formula, "--at", ",".join(map(str, point)), "--json").json["at"]
    assert_close([at["value"], *at["gradient"]], want)
