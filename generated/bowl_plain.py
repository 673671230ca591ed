# Written by symgd 0.1.0 (format 2, checksum 1e9192290dd69c27).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "x0^2 + x1^2", "variables": ["x0", "x1"], "lr": 0.03, "plain": true, "stop": "step=1e-6"}
"""Minimise f(x0, x1) = x0^2 + x1^2 by gradient descent at a fixed rate."""

from types import SimpleNamespace

import numpy as np


def objective(point):
    x0, x1 = point
    return x0**2 + x1**2


def gradient(point):
    x0, x1 = point
    return np.array([2*x0, 2*x1])


def minimize(start, *, lr=0.03, step_tol=1e-06, max_iter=100000):
    x = np.array(start, float)
    g = gradient(x)
    success = False
    for nit in range(1, max_iter + 1):
        step = lr*g
        x = x - step
        g = gradient(x)
        if np.linalg.norm(step) < step_tol:
            success = True
            break
    fun = objective(x)
    return SimpleNamespace(x=x, fun=fun, nit=nit, success=success and bool(np.isfinite(fun)))


if __name__ == "__main__":
    print(minimize([0.55, -0.92]))
