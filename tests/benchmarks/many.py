"""10,000 runs in one `minimize_many`.

At a fixed rate, with numpy alone, beside the same loop vectorised by hand. Then each with its own
params, beside a loop of SciPy's least_squares with a hand-written Jacobian.
"""

from importlib.util import find_spec

import numpy as np
import scipy.optimize
import sympy
from timing import SMALL, race, row, summary, symbolic

import symgd

COUNT, SAMPLE = 10_000, 200  # SciPy's time is that of a sample, scaled up.
BEACONS = np.array([[0.0, 0.0], [10.0, 0.0], [0.0, 10.0], [10.0, 10.0]])
TIMES = np.arange(6.0)


def by_hand(slopes, starts, rate, most):
    """Each run stops at a step below 1e-6, and is then taken out."""
    found, x, rows = np.empty_like(starts), starts.T.copy(), np.arange(len(starts))
    for _ in range(most):
        step = rate * np.array(slopes(*x))
        x -= step
        if (done := (step * step).sum(axis=0) < 1e-12).any():
            found[rows[done]] = x.T[done]
            x, rows = x.compress(~done, axis=1), rows[~done]
            if not len(rows):
                break
    found[rows] = x.T
    return found


def fixed_rate(name, formula, start, rate, most=1000):
    starts = start + np.random.default_rng(0).uniform(-0.2, 0.2, (COUNT, len(start)))
    f, names = symbolic(formula, len(start))
    slopes = sympy.lambdify(names, [f.diff(each) for each in names], cse=True)
    module = symgd.build(formula, lr=rate, stop="step=1e-6", max_iter=most)
    rivals = (lambda: module.minimize_many(starts).x), lambda: by_hand(slopes, starts, rate, most)
    np.testing.assert_allclose(rivals[0](), rivals[1](), rtol=1e-5, atol=1e-5)
    own, other = race(*rivals, rounds=3)
    return row(name, own, numpy=other)


def own_params(name, terms, model, jacobian, truths, start):
    """The sum of (term - its own measurement)^2, for each row of noisy measurements."""
    rows = np.array([*map(model, truths)])
    rows += np.random.default_rng(1).normal(0, 0.01, rows.shape)
    formula = " + ".join(f"({term} - m{k})^2" for k, term in enumerate(terms))
    params = {f"m{k}": column for k, column in enumerate(rows.T)}

    def loop():
        return [
            scipy.optimize.least_squares(lambda p, m=m: model(p) - m, start, jacobian).x
            for m in rows[:SAMPLE]
        ]

    ratios = {}
    for backend in ("auto", "numba")[: 1 + bool(find_spec("numba"))]:
        options = {"method": "lbfgs", "backend": backend, "variables": "u,v"}
        module = symgd.build(formula, params=dict.fromkeys(params, 0), **options)
        many = module.minimize_many(start, params=params)
        assert many.success.all()
        np.testing.assert_allclose(many.x[:SAMPLE], loop(), 1e-4)
        own, other = race(lambda m=module: m.minimize_many(start, params=params), loop, rounds=2)
        ratios[backend] = row(f"{name}, {backend}", own, SciPy=other * COUNT / SAMPLE)
    return ratios


if __name__ == "__main__":
    print(__doc__)
    summary([fixed_rate(*case) for case in SMALL])
    draw = np.random.default_rng(0)
    found = [
        own_params(
            "position",
            [f"sqrt((u - {a})^2 + (v - {b})^2)" for a, b in BEACONS],
            lambda p: np.hypot(*(p - BEACONS).T),
            lambda p: (p - BEACONS) / np.hypot(*(p - BEACONS).T)[:, None],
            draw.uniform(1, 9, (COUNT, 2)),
            [5.0, 5.0],
        ),
        own_params(
            "decay",
            [f"u*exp(-v*{t})" for t in TIMES],
            lambda p: p[0] * np.exp(-p[1] * TIMES),
            lambda p: (np.exp(-p[1] * TIMES) * [np.ones(6), -p[0] * TIMES]).T,
            draw.uniform([1, 0.2], [3, 0.8], (COUNT, 2)),
            [1.0, 1.0],
        ),
    ]
    for backend in found[0]:
        summary([each[backend] for each in found], f"own params, {backend}")
