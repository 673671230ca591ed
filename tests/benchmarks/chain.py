"""lbfgs on Rosenbrock's function of a vector, from 1.2, beside L-BFGS-B at its defaults.

SciPy gets a hand-written value and gradient. It stops near f = 1e-9, and symgd below 1e-20.
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
import scipy.optimize
from timing import ROSENBROCK, race, row, summary

import symgd


def by_hand(x):
    bend, gap, g = x[1:] - x[:-1] ** 2, 1 - x[:-1], np.zeros_like(x)
    g[:-1] = -400 * bend * x[:-1] - 2 * gap
    g[1:] += 200 * bend
    return 100 * (bend @ bend) + gap @ gap, g


def compare(backend, n):
    module, start = symgd.build(ROSENBROCK, method="lbfgs", backend=backend), np.full(n, 1.2)
    ours = partial(module.minimize, start)
    theirs = partial(scipy.optimize.minimize, by_hand, start, jac=True, method="L-BFGS-B")
    for found in ours(), theirs():
        np.testing.assert_allclose(found.x, 1, atol=1e-3)
    own, other = race(ours, theirs, rounds=5)
    return row(f"n = {n:,}, {backend}", own, SciPy=other)


if __name__ == "__main__":
    print(__doc__)
    for backend in ("auto", "numba")[: 1 + bool(find_spec("numba"))]:
        summary([compare(backend, n) for n in (100, 1000, 100_000)])
