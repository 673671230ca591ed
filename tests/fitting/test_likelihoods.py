"""Families, against statsmodels, SciPy and closed forms."""

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats
from statsmodels.tools.numdiff import approx_hess3

import symgd
from symgd.fitting.result import loaded

RANDOM = np.random.default_rng(1)
X, Z = RANDOM.uniform(0, 3, 120), RANDOM.normal(size=120)
TRIALS, DESIGN = RANDOM.integers(0, 9, 120), np.c_[np.ones(120), X, Z]
ETA = DESIGN @ [-0.8, 0.7, 0.3]
DATA = {
    **{"x": X, "z": Z, "m": TRIALS, "dy": 0.1 + X},
    "count": RANDOM.poisson(np.exp(ETA)),
    "hit": RANDOM.binomial(1, special.expit(ETA)),
    "hits": RANDOM.binomial(TRIALS, special.expit(ETA)),
    "burst": RANDOM.negative_binomial(2, 2 / (2 + np.exp(ETA + 2))),
    "life": RANDOM.weibull(1.7, 120) * np.exp(ETA + 9),
    "y": 5 * np.exp(-X) + RANDOM.standard_t(3, 120) / 10,
}
LINE, links = "a + b*x + c*z", sm.families.links


def agrees(result, values, errors, loglik):
    assert result.success, result.message
    assert [*result.params.values()] == pytest.approx(values, rel=1e-5)
    assert [*result.stderr.values()] == pytest.approx(errors, rel=1e-5)
    assert result.loglik == pytest.approx(loglik, rel=1e-9)
    assert result.aic == pytest.approx(2 * len(values) - 2 * loglik)
    assert result.bic == pytest.approx(np.log(result.rows) * len(values) - 2 * loglik)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "family", "options"),
    [
        (f"count ~ poisson(exp({LINE}))", sm.families.Poisson(), {}),
        (f"count ~ Poisson(mean = dy*exp({LINE}))", sm.families.Poisson(), {"exposure": 0.1 + X}),
        (f"hit ~ bernoulli(sigmoid({LINE}))", sm.families.Binomial(), {}),
        (f"u = {LINE}; hit ~ bernoulli(exp(u)/(1 + exp(u)))", sm.families.Binomial(), {}),
        (f"hit ~ bernoulli(normcdf({LINE}))", sm.families.Binomial(links.Probit()), {}),
        (f"hit ~ bernoulli(1 - exp(-exp({LINE})))", sm.families.Binomial(links.CLogLog()), {}),
    ],
)
def test_generalised_linear_models_agree_with_statsmodels(model, family, options):
    result = symgd.fit(model, DATA)
    glm = sm.GLM(DATA[result.response], DESIGN, family, **options)
    theirs = glm.fit(tol=1e-14)
    errors = np.diag(np.linalg.inv(-glm.hessian(theirs.params, observed=True))) ** 0.5
    agrees(result, theirs.params, errors, theirs.llf)
    assert result.residuals == pytest.approx(theirs.resid_pearson, rel=1e-5)


def test_the_confidence_band_goes_through_the_link():
    result = symgd.fit(f"hit ~ bernoulli(sigmoid({LINE}))", DATA)
    theirs = sm.GLM(DATA["hit"], DESIGN, sm.families.Binomial()).fit(tol=1e-14)
    wanted = theirs.get_prediction([[1, 1, 0], [1, 9, 2]]).summary_frame().to_numpy().T[[0, 2, 3]]
    assert result.predict({"x": [1, 9], "z": [0, 2]}, "confidence") == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("model", "logs"),
    [
        (
            "hits ~ binomial(m, 1/(1 + exp(-k*(x - h))))",
            lambda h, k: stats.binom.logpmf(DATA["hits"], TRIALS, special.expit(k * (X - h))),
        ),
        (
            "burst ~ negbinomial(exp(a + b*x), s)",
            lambda a, b, s: stats.nbinom.logpmf(DATA["burst"], s, s / (s + np.exp(a + b * X))),
        ),
        (
            "count ~ poisson(a*x^b + c)",
            lambda a, b, c: stats.poisson.logpmf(DATA["count"], a * X**b + c),
        ),
        ("life ~ exponential(r)", lambda r: stats.expon.logpdf(DATA["life"], 0, 1 / r)),
        (
            "life ~ weibull(k, exp(a + b*x))",
            lambda a, b, k: stats.weibull_min.logpdf(DATA["life"], k, 0, np.exp(a + b * X)),
        ),
        (
            "life ~ gamma(k, s*exp(b*x)/k)",
            lambda b, k, s: stats.gamma.logpdf(DATA["life"], k, 0, s * np.exp(b * X) / k),
        ),
        (
            "y ~ student(nu, a*exp(-k*x), s)",
            lambda a, k, nu, s: stats.t.logpdf(DATA["y"], nu, a * np.exp(-k * X), s),
        ),
        (
            "y ~ normal(a*exp(-k*x), s*exp(g*z))",
            lambda a, g, k, s: stats.norm.logpdf(DATA["y"], a * np.exp(-k * X), s * np.exp(g * Z)),
        ),
        (
            "y ~ normal(a*exp(-k*x), dy)",
            lambda a, k: stats.norm.logpdf(DATA["y"], a * np.exp(-k * X), 0.1 + X),
        ),
        (
            "count ~ poisson(exp(a + b*x)); log(life) ~ normal(c + b*x, s)",
            lambda a, b, c, s: (
                stats.poisson.logpmf(DATA["count"], np.exp(a + b * X))
                + stats.norm.logpdf(np.log(DATA["life"]), c + b * X, s)
            ),
        ),
    ],
)
def test_each_family_agrees_with_scipy(model, logs):
    result = symgd.fit(model, DATA)
    p, errors = np.array([[*result.params.values()], [*result.stderr.values()]])

    def cost(u):
        return -logs(*p + u * errors).sum()

    best = optimize.minimize(cost, 0 * p + 0.1, method="BFGS", jac="3-point", tol=1e-8)
    assert result.success and np.abs(best.x).max() < 1e-5
    inverse = np.linalg.inv(approx_hess3(0 * p, cost, 3e-4))
    assert np.diag(inverse) ** 0.5 == pytest.approx(1, rel=1e-5)
    assert result.loglik == pytest.approx(-best.fun, rel=1e-10)


@pytest.mark.parametrize(("centre", "unit"), [(0, 1e-12), (0, 1e15), (1e9, 1), (-3, 1e-5)])
def test_units_do_not_matter(centre, unit):
    y = centre + unit * Z
    loglik = stats.norm.logpdf(y, y.mean(), y.std()).sum()
    errors = y.std() / np.sqrt([120, 240])
    agrees(symgd.fit("y ~ normal(mu, s)", {"y": y}), [y.mean(), y.std()], errors, loglik)


def test_tails_do_not_overflow():
    near, far = (
        {"x": X, "hit": DATA["hit"]},
        {"x": np.r_[X, -1e5, 1e5], "hit": np.r_[DATA["hit"], 0, 1]},
    )
    for link in ("sigmoid(a + b*x)", "normcdf(a + b*x)", "1 - exp(-exp(a + b*x))"):
        one, other = (symgd.fit(f"hit ~ bernoulli({link})", data) for data in (near, far))
        agrees(other, [*one.params.values()], [*one.stderr.values()], one.loglik)


@pytest.mark.parametrize(
    ("model", "y", "words"),
    [
        ("y ~ bernoulli(sigmoid(a + b*x))", X > 1, "no maximum"),
        ("y ~ bernoulli(normcdf(a + b*x))", X > 1, "no maximum"),
        ("y ~ bernoulli(sigmoid(a + b*x))", X > 9, "no maximum"),
        ("y ~ bernoulli(sigmoid(a + b*g))", DATA["hit"] | (X > 2), "no maximum"),
        ("y ~ bernoulli(sigmoid(a + b*g))", DATA["hit"] | (X < 2), "no maximum"),
        ("y ~ poisson(exp(a + b*g))", DATA["count"] * (X < 2), "no maximum"),
        ("y ~ poisson(a)", 0 * X, "maximum"),
        ("y ~ normal(a + b*x, s)", 1 + 2 * X, "no maximum"),
        ("y ~ student(nu, a, s)", X, "nu"),
        ("y ~ negbinomial(a, k)", TRIALS // 3 + 1, "maximum"),
        ("y ~ gamma(k, s)", 0 * X + 2, "maximum"),
        ("y ~ poisson(exp(a + b + c*x))", DATA["count"], "cannot separate a and b"),
    ],
)
def test_without_a_maximum_there_is_no_success(model, y, words):
    result = symgd.fit(model, {"x": X, "g": X > 2, "y": y})
    assert not result.success and words in result.message


def test_a_maximum_may_lie_on_a_bound():
    result = symgd.fit(
        "y ~ poisson(a + b*x)", {"x": X, "y": DATA["count"] * (X > 1)}, bounds={"a": (0, None)}
    )
    b = DATA["count"][X > 1].sum() / X.sum()
    assert result.success and result.params == pytest.approx({"a": 0, "b": b})
    assert result.stderr["b"] == pytest.approx((b / X.sum()) ** 0.5)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("y ~ poisson(a)", lambda a: stats.poisson(a)),
        ("y ~ binomial(40, a)", lambda a: stats.binom(40, a)),
        ("y ~ negbinomial(a, k)", lambda a, k: stats.nbinom(k, k / (k + a))),
        ("y ~ gamma(k, s)", lambda k, s: stats.gamma(k, 0, s)),
        ("y ~ student(3, a, s)", lambda a, s: stats.t(3, a, s)),
    ],
)
def test_with_many_rows_the_prediction_band_is_the_family_s_own(model, family):
    y = np.minimum(1 + np.random.default_rng(0).negative_binomial(3, 0.3, 30_000), 40)
    result = symgd.fit(model, {"y": y})
    band = result.predict({}, "prediction", level=0.9)
    assert band[1:] == pytest.approx(family(**result.params).interval(0.9), rel=1e-3)


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("x ~ poisson(a)", {}, r"row 1 \(x = 1.53.*whole number"),
        ("count ~ bernoulli(a)", {}, r"row \d+ .*count must be 0 or 1"),
        ("count ~ gamma(a, b)", {}, r"count = 0\).*must be positive"),
        ("count ~ binomial(m, a)", {}, "from 0 to the trials"),
        ("y ~ normal(a, z)", {}, r"z = -.*needs sd > 0"),
        ("hits ~ binomial(k, a)", {}, "trials of binomial must be a column"),
        ("y ~ normal(a)", {}, r"normal\(mean, sd\)"),
        ("y ~ lognormal(a, s)", {}, "The families are"),
        ("y ~ a*x + normal(0, s)", {}, "the whole right side"),
        ("y ~ normal(a +, s)", {}, r"a \+"),
        ("q ~ poisson(a)", {}, "left side is made of columns"),
        ("y ~ normal(a, s); z = a*x", {}, "every equation"),
        ("y ~ normal(a, s)", {"sigma": "dy"}, "takes no --sigma"),
        ("count ~ poisson(a*z)", {}, "no likelihood"),
    ],
)
def test_refusals(model, options, words):
    with pytest.raises(symgd.SymgdError, match=words):
        symgd.fit(model, DATA, **options)


DOSES = {"x": np.arange(1.0, 13), "y": [0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1]}


@pytest.mark.parametrize("p", ["1/(1 + (c/x)^h)", "exp(-k/x)", "(1 + tanh(a + b*x))/2"])
def test_the_band_of_a_probability_stays_within_0_and_1(p):
    result = symgd.fit(f"y ~ bernoulli({p})", DOSES)
    value, low, high = result.predict({"x": np.linspace(0.5, 40, 50)}, "confidence")
    assert ((low >= 0) & (low < value) & (value < high) & (high <= 1)).all()


def test_a_probit_band_follows_its_link_however_that_is_typed():
    result = symgd.fit("y ~ bernoulli((1 + erf((a + b*x)/sqrt(2)))/2)", DOSES)
    row = np.array([1, 11])
    middle, error = row @ [*result.params.values()], (row @ result.covariance @ row) ** 0.5
    ends = stats.norm.cdf(stats.norm.interval(0.95, middle, error))
    assert np.ravel(result.predict({"x": [11]}, "confidence")[1:]) == pytest.approx(ends)


def test_a_mean_has_no_upper_end_where_its_rate_may_be_0():
    band = symgd.fit("y ~ exponential(r)", {"y": [1, 2, 4]}).predict({}, "confidence")
    assert band == pytest.approx((7 / 3, 7 / 3 / (1 + stats.norm.ppf(0.975) / 3**0.5), np.inf))


def test_errors_keep_their_digits_when_the_spread_is_tiny_beside_the_mean():
    y = 1e9 + np.random.default_rng(0).normal(0, 0.01, 50)
    result = symgd.fit("y ~ normal(m, s)", {"y": y})
    assert result.stderr == pytest.approx({"m": y.std() / 50**0.5, "s": y.std() / 10}, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("family", "simpler"),
    [("negbinomial(exp(a + b*x), k)", "poisson"), ("student(nu, a + b*x, s)", "normal")],
)
def test_a_family_that_runs_into_a_simpler_one_names_it(family, simpler, seed):
    x = np.linspace(0, 2, 60)
    y = np.round(8 + 3 * x + np.random.default_rng(seed).uniform(-2, 2, 60))
    result = symgd.fit(f"y ~ {family}", {"x": x, "y": y})
    assert result.reason == "unsettled" and f"Use {simpler}" in result.message


def test_only_the_label_whose_counts_are_all_0_is_blamed():
    data = {"g": [*"uuuvvvwww"], "x": [0, 1, 2] * 3, "y": [3, 5, 9, 0, 0, 0, 6, 7, 15]}
    assert "moves a[v] to an extreme" in symgd.fit("y ~ poisson(a[g]*exp(b*x))", data).message


@pytest.mark.parametrize("large", [29.9, 30.1, 60.1, 1e4, 1e15])
def test_a_log_likelihood_keeps_its_digits_as_its_family_nears_the_limit(large):
    y, k, log, lgamma = [2, 4, 9], mpmath.mpf(large), mpmath.log, mpmath.loggamma
    counts = symgd.fit("y ~ negbinomial(m, k)", {"y": y}, params={"k": large})
    tails = symgd.fit("y ~ student(k, m, 3)", {"y": y}, params={"k": large})
    with mpmath.workdps(40):
        odds = (lgamma(v + k) - lgamma(k) - lgamma(v + 1) + v * log(5 / k) for v in y)
        wanted = sum(odds) - (3 * k + 15) * log(1 + 5 / k)
        assert counts.loglik == pytest.approx(float(wanted), rel=1e-12)
        height = lgamma((k + 1) / 2) - lgamma(k / 2) - log(9 * mpmath.pi * k) / 2
        falls = (log(1 + (v - tails.params["m"]) ** 2 / 9 / k) * (k + 1) / 2 for v in y)
        assert tails.loglik == pytest.approx(float(3 * height - sum(falls)), rel=1e-12)


@pytest.mark.parametrize("model", ["y ~ weibull(k, s)", "y ~ normal(a + b*x, s)"])
def test_one_peak_needs_no_search(model, monkeypatch):
    random = np.random.default_rng(0)
    data = {"x": random.random(100), "y": 300 * random.weibull(1.5, 100)}
    first = symgd.fit(model, data)
    monkeypatch.setattr(loaded(first.source), "explore", None)
    assert symgd.fit(model, data).success
