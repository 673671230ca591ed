"""Formulas of vectors and matrices: gradients beside autograd and jax.jit, and logistic regression
beside scikit-learn."""

import autograd
import autograd.numpy as anp
import jax
import jax.numpy as jnp
import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from timing import ROSENBROCK, race, row, summary

import symgd

jax.config.update("jax_enable_x64", True)

LOGISTIC = "mean(softplus(-y*(X@w + b))) + w@w/(2*len(y))"
TABLES = ((1000, 10), (100_000, 20), (10_000, 200))
CLASSES, HIDDEN, RANK = 5, 16, 4

VECTORS = {
    "Rosenbrock": (
        ROSENBROCK,
        lambda np, x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2),
    ),
    "Styblinski": ("sum(x^4 - 16*x^2 + 5*x)/2", lambda np, x: np.sum(x**4 - 16 * x**2 + 5 * x) / 2),
    "Rastrigin": (
        "sum(x^2 - 10*cos(2*pi*x))",
        lambda np, x: np.sum(x**2 - 10 * np.cos(2 * np.pi * x)),
    ),
}


def ridge(np, w, X, y, Y):
    return np.sum((X @ w - y) ** 2) + w @ w


def logistic(np, x, X, y, Y):
    w = x[1:]
    return np.mean(np.logaddexp(0, -y * (X @ w + x[0]))) + w @ w / (2 * len(y))


def softmax(np, x, X, y, Y):
    Z = X @ x.reshape(-1, CLASSES)
    peak = np.max(Z, axis=1)
    return np.mean(peak + np.log(np.sum(np.exp(Z - peak[:, None]), axis=1)) - np.sum(Y * Z, axis=1))


def network(np, x, X, y, Y):
    c, v, W = x[:HIDDEN], x[HIDDEN : 2 * HIDDEN], x[2 * HIDDEN :].reshape(-1, HIDDEN)
    return np.mean((np.tanh(X @ W + c) @ v - y) ** 2)


def low_rank(np, x, X, y, Y):
    U, V = x[: RANK * len(X)].reshape(-1, RANK), x[RANK * len(X) :].reshape(RANK, -1)
    return np.sum((X - U @ V) ** 2)


# A function: its formula, and the length of a point for a table of m rows and d columns.
MATRICES = {
    ridge: ("norm(X@w - y)^2 + w@w", lambda m, d: d),
    logistic: (LOGISTIC, lambda m, d: d + 1),
    softmax: ("Z = X@W; mean(logsumexp(Z, axis=1) - sum(Y*Z, axis=1))", lambda m, d: d * CLASSES),
    network: (
        "f(c[h], v[h], W[d,h]) = mean((tanh(X@W + c)@v - y)^2)",
        lambda m, d: (d + 2) * HIDDEN,
    ),
    low_rank: ("f(U[m,k], V[k,d]) = sum((X - U@V)^2)", lambda m, d: (m + d) * RANK),
}


def table(m, d):
    random = np.random.default_rng(0)
    X = random.normal(size=(m, d))
    chance = 1 / (1 + np.exp(-X @ random.normal(0, 2 / np.sqrt(d), d) - 0.3))
    y = np.where(random.random(m) < chance, 1.0, -1.0)
    return {"X": X, "y": y, "Y": np.eye(CLASSES)[random.integers(CLASSES, size=m)]}


def gradients(name, formula, function, length, data=None):
    """The ratios to autograd and to JAX."""
    module, arrays = symgd.build(formula, data=data), [*(data or {}).values()]
    given = {"data": data} if data else {}
    x = np.random.default_rng(0).uniform(-1, 1, length) / (5 if data else 1)
    traced = autograd.grad(lambda x: function(anp, x, *arrays))
    jitted = jax.jit(jax.grad(lambda *arrays: function(jnp, *arrays)))
    on_device = [*map(jnp.array, (x, *arrays))]
    rivals = (
        lambda: module.gradient(x, **given),
        lambda: traced(x),
        lambda: jitted(*on_device).block_until_ready(),
    )
    for rival in rivals[1:]:
        np.testing.assert_allclose(rivals[0](), rival(), rtol=1e-8, atol=1e-8)
    own, slow, quick = race(*rivals, rounds=5)
    row(name, own, autograd=slow, JAX=quick)
    return slow / own, quick / own


def regression(m, d, backend, stop):
    """Both stop at a gradient of 1e-8: its length here, and its largest part in scikit-learn."""
    data = table(m, d)
    module = symgd.build(LOGISTIC, data=data, method="lbfgs", stop=stop, backend=backend)
    rivals = (
        lambda: module.minimize(np.zeros(d + 1), data=data),
        lambda: LogisticRegression(tol=1e-8).fit(data["X"], data["y"]),
    )
    ours, theirs = (rival() for rival in rivals)
    assert ours.success
    np.testing.assert_allclose(ours.x, [*theirs.intercept_, *theirs.coef_[0]], atol=1e-5)
    own, other = race(*rivals)
    return row(f"{m:,} by {d}", own, sklearn=other)


if __name__ == "__main__":
    print(__doc__)
    for backend, stop in (("auto", "gradient=1e-8"), ("numba", "gradient=1e-8"), ("auto", "auto")):
        print(f"  lbfgs with --backend {backend} --stop {stop}, on one thread")
        with threadpool_limits(1):
            summary([regression(m, d, backend, stop) for m, d in TABLES])
    vectors = [
        gradients(f"{name}, n = {n:,}", *VECTORS[name], n)
        for name in VECTORS
        for n in (100, 10_000, 1_000_000)
    ]
    matrices = [
        gradients(f"{f.__name__}, {m:,} by {d}", formula, f, length(m, d), table(m, d))
        for f, (formula, length) in MATRICES.items()
        for m, d in TABLES
    ]
    for kind, found in (("vectors", vectors), ("matrices", matrices)):
        for rival, ratios in zip(("autograd", "JAX"), zip(*found, strict=True), strict=True):
            summary(ratios, f"{kind}, against {rival}")
