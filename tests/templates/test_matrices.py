"""The linear algebra of newton and lbfgs, against the textbook's dense formulas."""

import numpy as np
import pytest
from symgd.templates import matrices

import symgd
from symgd.derive.derivatives import Derivatives


def chain(count):
    return " + ".join(f"9*(x{k + 1} - x{k}^2)^2 + (1 - x{k})^2" for k in range(count - 1))


def assert_same_path(one, other, start):
    paths = [module.minimize(start, trace=True).trace.x for module in (one, other)]
    assert len(paths[0]) > 3
    np.testing.assert_allclose(*paths, 1e-7, 1e-9)


@pytest.mark.parametrize("memory", [1, 3, 10, 25, 10**9])
def test_the_compact_form_is_bfgs_on_the_last_pairs(memory):
    draw, history, pairs = np.random.default_rng(0), matrices.room_for(0, 6), []
    for _ in range(40):
        estimate, d = 0.7 * np.eye(6), draw.normal(size=6)
        for s, y in pairs[-memory:]:
            left = np.eye(6) - np.outer(s, y) / (s @ y)
            estimate = left @ estimate @ left.T + np.outer(s, s) / (s @ y)
        np.testing.assert_allclose(matrices.times_estimate(history, 0.7, d), estimate @ d, 1e-9)
        s = draw.normal(size=6) * 10.0 ** draw.integers(-6, 6)
        pairs.append((s, y := s * draw.uniform(1, 9, 6)))
        history = matrices.remember(history, s, y, s @ y, memory)


@pytest.mark.parametrize("count", [3, 12])
def test_lbfgs_takes_the_same_steps_in_floats_and_in_arrays(count):
    options = {"method": "lbfgs", "memory": 3, "stop": "none", "max_iter": 12}
    modules = [symgd.build(chain(count), backend=each, **options) for each in ("auto", "numpy")]
    assert_same_path(*modules, np.linspace(-1, 2, count))


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize("count", [1, 2, 5, 14])
def test_choleskys_step_solves_the_free_part_of_a_bowl_at_any_scale(count, backend):
    formula = " + ".join(f"x{k}^4" for k in range(count if backend == "auto" else 14))
    module = symgd.build(formula, method="newton", bounds={"x0": (0, 1)}, backend=backend)
    draw = np.random.default_rng(count)
    for damping in (0.0, 0.0, 0.3, 0.3):
        half, unit = draw.normal(size=(count, count + 2)), 10.0 ** draw.integers(-9, 9, count)
        free = np.append(True, draw.random(count - 1) < 0.7)
        hess, push = half @ half.T * np.outer(unit, unit), draw.normal(size=count) * unit * free
        scaled = (half @ half.T + np.diag(damping / unit**2))[free][:, free]
        size, wanted = np.sqrt(np.diag(scaled)), np.zeros(count)
        wanted[free] = np.linalg.solve(scaled / np.outer(size, size), (push / unit)[free] / size)
        wanted[free] /= -size * unit[free]
        np.testing.assert_allclose(module.down_bowl(hess, push, free, damping), wanted, 1e-8)


@pytest.mark.parametrize(
    "hess",
    [
        [1, 2, 2, 1],
        [1, 1, 1, 1],
        [0, 0, 0, 1],
        [-1, 0, 0, -1],
        [np.inf, 0, 0, 1],
        [1, *[np.nan] * 3],
    ],
)
def test_what_is_no_bowl_has_no_choleskys_step(hess):
    floats = symgd.build("x^4 + y^4", method="newton").down_bowl
    hess, push = np.reshape(hess, (2, 2)).astype(float), np.ones(2)
    assert np.isnan(floats(hess.tolist(), push.tolist(), 0.0)).all()
    with np.errstate(all="ignore"):
        assert np.isnan(matrices.down_bowl(hess, push, push > 0, 0.0)).all()


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (chain(4), {}),
        (f"-({chain(4)})", {"maximize": True, "bounds": {"x1": (None, 0.4)}}),
        ("a*cos(x0)*x1 + |x2|^2.5 + sqrt(x3 + 9) + (x0^2 + x1^4 + x3^2)/9", {"params": {"a": 2}}),
    ],
)
def test_newton_takes_the_same_steps_in_floats_and_by_eigenvalues(
    monkeypatch, formula, options, listed
):
    options |= {"method": "newton", "stop": "none", "max_iter": 6}
    arrays = symgd.build(formula, backend="numpy", **options)
    if not listed:
        monkeypatch.setattr(Derivatives, "hessian", None)
    floats = symgd.build(formula, **options)
    assert hasattr(floats, "down_bowl") and not hasattr(arrays, "down_bowl")
    assert_same_path(floats, arrays, [-1.2, 0.3, 2, -0.5])


def test_numba_takes_the_same_steps_on_vectors():
    pytest.importorskip("numba")
    formula = "sum(9*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2 for i in range(n - 1))"
    options = {"method": "lbfgs", "stop": "none", "max_iter": 14}
    modules = [symgd.build(formula, backend=each, **options) for each in ("numba", "numpy")]
    assert_same_path(*modules, np.linspace(-1, 2, 15))
