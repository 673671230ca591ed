"""The gradient of a formula over a vector, beside autograd."""

import autograd
import autograd.numpy as anp
import numpy as np
from timing import ROSENBROCK, race, row, summary

import symgd

FORMULAS = {
    "Rosenbrock": (
        ROSENBROCK,
        lambda x: anp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2),
    ),
    "Styblinski": ("sum(x^4 - 16*x^2 + 5*x)/2", lambda x: anp.sum(x**4 - 16 * x**2 + 5 * x) / 2),
    "Rastrigin": (
        "sum(x^2 - 10*cos(2*pi*x))",
        lambda x: anp.sum(x**2 - 10 * anp.cos(2 * np.pi * x)),
    ),
}


def compare(name, n):
    formula, function = FORMULAS[name]
    ours, theirs = symgd.build(formula).gradient, autograd.grad(function)
    x = np.random.default_rng(0).uniform(-1, 1, n)
    np.testing.assert_allclose(ours(x), theirs(x), rtol=1e-9, atol=1e-9)
    own, other = race(lambda: ours(x), lambda: theirs(x))
    return row(f"{name}, n = {n:,}", own, autograd=other)


if __name__ == "__main__":
    print(__doc__)
    summary([compare(name, n) for name in FORMULAS for n in (100, 10_000, 1_000_000)])
