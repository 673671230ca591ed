"""`run --errors`: the errors of a likelihood that the user typed."""

from pathlib import Path

import numpy as np
import pytest

import symgd

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 2, 60)
DATA = {"x": X, "y": RANDOM.poisson(np.exp(1 + X)), "t": RANDOM.gamma(2, 3000, 60)}


@pytest.fixture
def errors(cli):
    np.savetxt(
        Path("d.csv"), np.transpose([*DATA.values()]), "%.17g", ",", header="x,y,t", comments=""
    )
    return lambda *words: cli("run", *words, "--data", "d.csv", "--errors")


@pytest.mark.parametrize(
    ("words", "model"),
    [
        (["sum(exp(a + b*x) - y*(a + b*x))"], "y ~ poisson(exp(a + b*x))"),
        (
            ["sum(y*(a + b*x) - exp(a + b*x))", "--maximize", "--starts", 3],
            "y ~ poisson(exp(a + b*x))",
        ),
        (["sum(lgamma(k) + k*log(s) - k*log(t) + t/s)", "--start", "2,2000"], "t ~ gamma(k, s)"),
    ],
)
def test_they_are_those_of_the_family(errors, words, model):
    report, result = errors(*words, "--json").json, symgd.fit(model, DATA)
    assert report["stderr"] == pytest.approx(result.stderr, rel=1e-5)
    assert np.array(report["covariance"]) == pytest.approx(result.covariance, rel=1e-4)


def test_those_of_a_vector_have_its_shape(errors):
    report = errors("sum((y - w[0] - w[1]*x)^2)/2", "--vars", "w[]", "--size", 2, "--json").json
    design = np.c_[X**0, X]
    wanted = np.diag(np.linalg.inv(design.T @ design)) ** 0.5
    assert report["stderr"]["w"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        (["sum((y - a - b*x)^2)/2", "--bounds", "b=:0"], {"a": 60**-0.5, "b": None}),
        (["sum((y - a - b)^2 + (x - c)^2)/2"], {"a": None, "b": None, "c": 60**-0.5}),
        (["sum(abs(t - a)) + abs(t[0] - a)"], {"a": None}),
        (["sum(y*exp(a))"], {"a": None}),
    ],
)
def test_an_error_that_would_mean_nothing_is_not_given(errors, words, wanted):
    assert errors(*words, "--json").json["stderr"] == pytest.approx(wanted)
    assert "none" in errors(*words).out


@pytest.mark.parametrize("formula", ["mean(exp(a) - y*a)", "-mean(y*a - exp(a))/2 + a^2"])
def test_a_mean_over_the_rows_is_refused(errors, formula):
    done = errors(formula)
    assert done.status == 2 and "Write sum" in done.err
