"""Seeded families of problems whose answers are known without symgd.

Run this file for a census of fresh ones:  python tests/confirm/families.py COUNT [FIRST_SEED]
"""

import re
import sys
import time
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import scipy.integrate
import scipy.optimize

import symgd

U = r"\bu\b"
METHODS = ("gd", "lbfgs", "newton")


class Problem(NamedTuple):
    formula: str
    start: Any
    is_minimum: Any  # of a result
    options: dict = {}
    solvable: bool = True
    reason: str = ""  # how it must fail, where that is known


def linear(coefficients, offset=0.0):
    return (
        "("
        + " + ".join(f"{c!r}*x{k}" for k, c in enumerate(map(float, coefficients)))
        + f" + {float(offset)!r})"
    )


def at_level(least, height):
    return lambda result: result.fun <= least + 1e-7 * height


def box_of(rng, units):
    """Half the time, bounds that cut off about half the variables."""
    low = np.where(rng.random(len(units)) < 0.6, -rng.random(len(units)) * units, -np.inf)
    low = low if rng.random() < 0.5 else np.full(len(units), -np.inf)
    bounds = {f"x{k}": (side, None) for k, side in enumerate(low) if side > -np.inf}
    return low, {"bounds": bounds}


def scales(rng, count):
    """The units of the variables, and of f."""
    return 10.0 ** (rng.integers(-3, 4) + rng.uniform(-1, 1, count)), 10.0 ** rng.integers(-6, 7)


def quadratic(rng):
    """Least squares, often short of full rank, against SciPy's bounded solver."""
    count = rng.integers(1, 7)
    units, height = scales(rng, count)
    a = rng.normal(size=(rng.integers(1, 2 * count + 1), count)).round(2) + 0.005
    b, (low, options) = rng.normal(size=len(a)), box_of(rng, units)
    least = 2 * scipy.optimize.lsq_linear(a, b, (low / units, np.inf), "bvls", tol=1e-14).cost
    squares = " + ".join(f"{linear(row / units, -y)}^2" for row, y in zip(a, b, strict=True))
    return Problem(
        f"{height}*({squares})",
        rng.normal(size=count) * units,
        at_level(height * least, height),
        options,
    )


def polyhedral(rng):
    """L1, quantile, hinge and minimax problems, against a linear programme."""
    count = rng.integers(1, 7)
    units, height = scales(rng, count)
    rows = rng.integers(count + 1, 4 * count + 2)
    a, b = rng.normal(size=(rows, count)), rng.normal(size=rows)
    low, options = box_of(rng, units)
    parts = [linear(row / units, -y) for row, y in zip(a, b, strict=True)]
    kind = rng.choice(["l1", "quantile", "hinge", "minimax"])
    up, down = {"quantile": (0.3, 0.7), "hinge": (1.0, 0.0)}.get(kind, (1.0, 1.0))
    text = {
        "l1": " + ".join(f"abs{r}" for r in parts),
        "quantile": " + ".join(f"max(0.3*{r}, -0.7*{r})" for r in parts),
        "hinge": " + ".join(f"max(0, {r})" for r in parts),
        "minimax": f"max({', '.join(f'abs{r}' for r in parts)})",
    }[kind]
    slack = np.ones((rows, 1)) if kind == "minimax" else np.eye(rows)
    least = scipy.optimize.linprog(
        np.r_[np.zeros(count), np.ones(slack.shape[1])],
        np.block([[up * a, -slack], [-down * a, -slack]]),
        np.r_[up * b, -down * b],
        bounds=[*((side, None) for side in low / units), *[(None, None)] * slack.shape[1]],
    ).fun
    return Problem(
        f"{height}*({text})",
        rng.normal(size=count) * units,
        at_level(height * least, height),
        options,
    )


def lasso(rng):
    """Squares and sizes, against coordinate descent, which is exact for them."""
    count = rng.integers(2, 9)
    units, height = scales(rng, count)
    a, b = rng.normal(size=(2 * count, count)), rng.normal(size=2 * count)
    weight, w = rng.uniform(0.5, 6), np.zeros(count)
    for k in list(range(count)) * 2000:
        pull = a[:, k] @ (b - a @ w + a[:, k] * w[k])
        w[k] = np.sign(pull) * max(abs(pull) - weight / 2, 0) / (a[:, k] @ a[:, k])
    squares = " + ".join(f"{linear(row / units, -y)}^2" for row, y in zip(a, b, strict=True))
    sizes = " + ".join(f"{weight / unit}*abs(x{k})" for k, unit in enumerate(units))

    def is_minimum(result):
        return np.allclose(result.x / units, w, atol=1e-6) and ((result.x == 0) == (w == 0)).all()

    return Problem(f"{height}*({squares} + {sizes})", rng.normal(size=count) * units, is_minimum)


def penalty(rng):
    """The nearest point of a plane or a sphere, by an exact penalty of any steepness."""
    count = rng.integers(2, 6)
    goal, normal = rng.normal(size=(2, count))
    steep = 10.0 ** rng.integers(2, 9)
    if rng.random() < 0.6:
        pull = np.clip((1 - normal @ goal) / (normal @ normal), -steep / 2, steep / 2)
        gap, best = linear(normal, -1), goal + pull * normal
    else:
        gap, best = (
            f"({' + '.join(f'x{k}^2' for k in range(count))} - 1)",
            goal / np.linalg.norm(goal),
        )
    squares = " + ".join(f"(x{k} - {c})^2" for k, c in enumerate(goal))
    return Problem(
        f"{squares} + {steep}*abs{gap}",
        rng.normal(size=count),
        lambda r: np.allclose(r.x, best, atol=1e-6),
    )


def one_variable(rng):
    """A slope with chosen roots, some repeated. A minimum is where its sign goes from - to +."""
    roots = np.sort(rng.choice(np.arange(-6, 7), rng.integers(1, 4), replace=False)) / 2
    orders, (unit,), height = rng.integers(1, 4, len(roots)), *scales(rng, 1)
    slope = rng.choice([1, 1, -1]) * np.polynomial.Polynomial.fromroots(roots.repeat(orders))
    centre = rng.choice(roots)  # Written about one root, so that it is exact there.
    terms = slope(np.polynomial.Polynomial([centre, 1])).integ().coef
    text = " + ".join(f"{c}*(x0/{unit} - {centre})^{k}" for k, c in enumerate(terms) if c)
    minima = [root for root in roots if slope(root - 0.1) < 0 < slope(root + 0.1)]
    start = rng.choice(roots) if rng.random() < 0.3 else rng.uniform(-3.5, 3.5)
    return Problem(
        f"{height}*({text})",
        [start * unit],
        lambda result: any(abs(result.x[0] / unit - root) < 0.01 for root in minima),
        solvable=slope(-9) < 0 < slope(9),
    )


def endless(rng):
    """A bowl in all directions but one, along which f has no minimum."""
    count = rng.integers(1, 5)
    axes = np.linalg.qr(rng.normal(size=(count, count)))[0] if rng.random() < 0.6 else np.eye(count)
    units, height = scales(rng, count)
    u, *others = (linear(axis / units) for axis in axes)
    shape = rng.choice(
        [
            "exp(-u)",
            "u^3",
            "atan(u)",
            "1/(1 + u^2)",
            "softplus(u)",
            "tanh(u)",
            "exp(-u^2)",
            "u^5",
            "u/sqrt(1 + u^2)",
        ]
    )
    walls = "".join(
        f" + {rng.choice(['v^2', 'v^2', 'cosh(v)', 'abs(v)']).replace('v', v)}" for v in others
    )
    text = f"{height}*({rng.choice([0, 1, 100])} + {re.sub(U, u, shape)}{walls})"
    start = rng.normal(size=count) * units * (rng.random() < 0.8)
    return Problem(text, start, lambda result: False, solvable=False)


def wavy(rng):
    """Waves and wells on a bowl, against the end of the gradient flow."""
    count = rng.integers(1, 3)
    rates, phases = rng.normal(0, 1.5, (4, count)), rng.uniform(0, 6, 4)
    sizes, bowl = rng.uniform(0.3, 1.5, 4), rng.uniform(0.02, 0.3)
    terms = (f"{a}*sin{linear(k, p)}" for a, k, p in zip(sizes, rates, phases, strict=True))
    text = " + ".join([*terms, *(f"{bowl}*x{k}^2" for k in range(count))])
    start = rng.uniform(-4, 4, count)

    def downhill(_, x):
        return -(sizes * np.cos(rates @ x + phases)) @ rates - 2 * bowl * x

    end = scipy.integrate.solve_ivp(downhill, (0, 1e5), start, "LSODA", rtol=1e-8, atol=1e-10).y[
        :, -1
    ]
    return Problem(text, start, lambda result: np.allclose(result.x, end, atol=1e-4))


KNOWN = (quadratic, polyhedral, lasso, penalty, one_variable, endless)


def outcome(problem, method):
    """ "right", "false success", "needless failure", or how the reason is wrong."""
    result = symgd.build(problem.formula, method=method, **problem.options).minimize(problem.start)
    if result.success:
        return "right" if problem.is_minimum(result) else "false success"
    if problem.reason not in ("", result.reason):
        return f"{result.reason}, not {problem.reason}"
    return "needless failure" if problem.solvable else "right"


def census(families, methods=METHODS):
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1000
    for family in [f for f in families if f.__name__ in sys.argv or not sys.argv[3:]]:
        counts, slowest, misses = Counter(), (0.0, 0), []
        for seed in range(first, first + count):
            problem = family(np.random.default_rng(seed))
            for method in methods:
                began = time.perf_counter()
                found = outcome(problem, method)
                slowest = max(slowest, (round(time.perf_counter() - began, 2), seed))
                found = f"{method} left the basin" if family is wavy and "false" in found else found
                counts[found] += 1
                misses += [f"{seed} {method}: {found}"] * (found != "right" and family is not wavy)
        print(
            f"{family.__name__}: {dict(counts)}; slowest {slowest[0]} s (seed {slowest[1]})",
            *misses[:12],
            sep="\n  ",
            flush=True,
        )


if __name__ == "__main__":
    census((*KNOWN, wavy))
