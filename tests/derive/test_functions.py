"""Functions that numpy lacks, against mpmath: value, slope and curvature, in every form."""

import mpmath as mp
import numpy as np
import pytest

import symgd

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
    "softmax([x, 2x, 1])[0]": (lambda u: 1 / (1 + mp.exp(u) + mp.exp(1 - u)), [-20, 0.3, 500]),
    "log(softmax([x, 2x, 1])[0]) + x^2": (
        lambda u: u**2 - mp.log(1 + mp.exp(u) + mp.exp(1 - u)),
        [-900, 0.3, 900],
    ),
}


def expected(formula, u):
    with mp.workdps(450):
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


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize("formula", CASES)
def test_the_loop(formula, backend):
    pytest.importorskip(backend)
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
