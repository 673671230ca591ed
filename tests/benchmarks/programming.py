"""Constraints on a vector, beside SLSQP with hand-written derivatives and ftol=1e-10."""

from functools import partial

import numpy as np
import scipy.optimize
from timing import duration, race, row, summary

import symgd


def linear(kind, a, b):
    """a@x - b, which is 0 or at least 0."""
    return {"type": kind, "fun": lambda x: a @ x - b, "jac": lambda x: a}


def portfolio(n, rng):
    root, gain = rng.normal(size=(n, n)), rng.uniform(0, 0.2, n)
    risk = root @ root.T / n + 0.1 * np.eye(n)
    text = "x@S@x - r@x subject to sum(x) = 1, x >= 0"
    kept = linear("eq", np.ones((1, n)), 1)
    return (
        text,
        {"S": risk, "r": gain},
        lambda x: (x @ (risk @ x - gain), 2 * risk @ x - gain),
        kept,
        0,
    )


def entropy(n, rng):
    a = np.vstack([np.ones(n), rng.normal(size=(4, n))])
    b = a @ rng.dirichlet(np.ones(n))
    text = "sum(x*log(x)) subject to A@x = b, x >= 1e-12"
    kept = linear("eq", a, b)
    return text, {"A": a, "b": b}, lambda x: (x @ np.log(x), np.log(x) + 1), kept, 1e-12


def diet(n, rng):
    a, b, cost = rng.uniform(0, 1, (n // 2, n)), rng.uniform(1, 2, n // 2), rng.uniform(1, 2, n)
    text = "c@x subject to A@x >= b, x >= 0"
    return text, {"A": a, "b": b, "c": cost}, lambda x: (cost @ x, cost), linear("ineq", a, b), 0


def isotonic(n, rng):
    y = np.linspace(0, 3, n) + rng.normal(size=n)
    text = "sum((x - y)^2) subject to x[i] <= x[i+1] for i in range(n - 1)"
    kept = linear("ineq", np.diff(np.eye(n), axis=0), 0)
    return text, {"y": y}, lambda x: ((x - y) @ (x - y), 2 * (x - y)), kept, None


def eigenvector(n, rng):
    a = rng.normal(size=(n, n))
    a += a.T
    kept = {"type": "eq", "fun": lambda x: x @ x - 1, "jac": lambda x: 2 * x}
    return "x@A@x subject to x@x = 1", {"A": a}, lambda x: (x @ a @ x, 2 * a @ x), kept, None


def compare(kind, n):
    text, params, both, kept, low = kind(n, np.random.default_rng(n))
    start = np.full(n, 1 / n)
    ours = partial(symgd.build(text, params=params).minimize, start)
    given = {"jac": True, "constraints": kept, "options": {"ftol": 1e-10, "maxiter": 1000}}
    given |= {} if low is None else {"bounds": [(low, None)] * n}
    theirs = partial(scipy.optimize.minimize, both, start, method="SLSQP", **given)
    assert ours().success
    np.testing.assert_allclose(ours().fun, theirs().fun, 1e-6)
    own, other = race(ours, theirs, rounds=3)
    return row(f"{kind.__name__}, n = {n}", own, SLSQP=other)


if __name__ == "__main__":
    print(__doc__)
    for n in (10, 50, 300):
        summary([compare(kind, n) for kind in (portfolio, entropy, diet, isotonic, eigenvector)])
    text, params, *_ = isotonic(10_001, np.random.default_rng(0))
    (alone,) = race(partial(symgd.build(text, params=params).minimize, np.zeros(10_001)), rounds=3)
    print(f"  isotonic, with 10,000 constraints: {duration(alone)}")
