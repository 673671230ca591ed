"""Stopping rules, on x^2 + y^2 at rate 0.03, where iterate k is 100*0.94^k."""

import math

import numpy as np
import pytest

import symgd

ROOT2 = math.sqrt(2)


def first(holds):
    return next(k for k in range(1, 5000) if holds(100 * 0.94 ** (k - 1), 100 * 0.94**k))


def run(stop, start=(100, 100), formula="x^2 + y^2", **options):
    return symgd.build(formula, stop=stop, **{"lr": 0.03, **options}).minimize(start)


STEP = first(lambda old, new: ROOT2 * (old - new) < 1e-6)
GRADIENT = first(lambda old, new: 2 * ROOT2 * new < 1e-6)
CHANGE = first(lambda old, new: 2 * (old**2 - new**2) < 1e-6)


@pytest.mark.parametrize("backend", ["auto", "numpy", "numba"])
@pytest.mark.parametrize(
    ("stop", "reason", "nit"),
    [
        ("step=1e-6", "step", STEP),
        ("gradient=1e-6 or change=1e-6", "change", CHANGE),
        ("gradient=1e-6 and step=1e-6 or time=100", "gradient", GRADIENT),
        (
            "target=1 or patience=3 or relative-step=1e-3",
            "target",
            first(lambda old, new: 2 * new**2 <= 1),
        ),
    ],
)
def test_the_rule_fires_when_the_closed_form_says(stop, reason, nit, backend):
    result = run(stop, backend=backend)
    assert (result.success, result.reason, result.nit) == (True, reason, nit)


def test_relative_rules():
    step = run("relative-step=1e-6", (103, 100), "(x - 3)^2 + y^2")
    assert step.nit == first(lambda old, new: ROOT2 * (old - new) < 1e-6 * math.hypot(3 + new, new))
    change = run("relative-change=1e-6", formula="5 + x^2 + y^2")
    assert change.nit == first(lambda old, new: 2 * (old**2 - new**2) < 1e-6 * (5 + 2 * new**2))


def test_the_message_puts_the_measure_beside_the_tolerance():
    assert "9.9e-07 (tolerance 1e-06)" in run("step=1e-6").message
    capped = run("step=1e-6", max_iter=1)
    assert (capped.success, capped.reason) == (False, "max-iter")
    assert "8.49 (tolerance 1e-06)" in capped.message


def test_patience_counts_iterations_without_a_better_value():
    result = run("patience=7", lr=1)  # It hops between two points of equal height.
    assert (result.success, result.reason, result.nit) == (True, "patience", 7)


def test_time_is_no_success():
    result = run("time=0.01", max_iter=10**12)
    assert (result.success, result.reason) == (False, "time")


def test_a_target_keeps_the_users_sign():
    result = run("target=-1", formula="-x^2 - y^2", maximize=True)
    assert result.nit == first(lambda old, new: 2 * new**2 <= 1)
    assert -1 <= result.fun < -0.8


@pytest.mark.parametrize("options", [{"lr": 0.1}, {"lr": None}])
@pytest.mark.parametrize("stop", ["gradient=1e-6", "target=0"])
def test_a_rule_that_holds_at_the_start_takes_no_step(stop, options):
    result = run(stop, (0, 0), **options)
    assert (result.success, result.nit) == (True, 0)


@pytest.mark.parametrize("method", ["gd", "lbfgs", "newton", "neighbors"])
def test_a_search_that_cannot_move(method):
    assert run("none", method=method, lr=None, max_iter=50).nit == 50
    assert run("patience=5", (1, 1), method=method, lr=None).reason == "patience"
    stuck = run("target=-1", (1, 1), method=method, lr=None)
    assert (stuck.success, stuck.reason) == (False, "stalled")


def test_the_gradient_rule_ignores_what_presses_on_a_bound():
    result = run("gradient=1e-6", bounds={"x": (1, None)})
    assert result.success
    np.testing.assert_allclose(result.x, [1, 0], atol=1e-6)


def test_auto_at_a_fixed_rate_never_leaves_the_method():
    result = symgd.build("x^2 + y^2", lr=0.03).minimize([100, 100], trace=True)
    assert result.success
    np.testing.assert_allclose(result.trace.x[:, 0], 100 * 0.94 ** np.arange(result.nit + 1))
    saddle = run("auto", (1, 0), "x^2 + y^4 - y^2")
    assert (saddle.success, saddle.reason) == (False, "stalled")
    assert run("auto", lr=1e-12, max_iter=500).reason == "max-iter"


def test_auto_joins_other_rules():
    assert run("auto or time=100", lr=None).reason == "auto"
    assert run("auto and gradient=1e-30").jac.max() < 1e-30
