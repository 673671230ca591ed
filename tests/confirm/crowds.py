"""Seeded families with many variables, among which one direction is unlike the rest.

Run this file for a census of fresh ones:  python tests/confirm/crowds.py COUNT [FIRST_SEED]
"""

import numpy as np
import scipy.optimize
from families import Problem, at_level, census


def crowd(rng, shape):
    """A formula that is `shape` along one direction, and a bowl along all the others.

    With it come its options, its direction, and the point at which u is 0 and the bowl is lowest.
    """
    count = rng.choice([16, 50, 130, 300])
    way = np.zeros(count)
    some = rng.choice(count, rng.choice([1, 2, 2, 4, count]), replace=False)
    way[some] = rng.choice([-1, 1], len(some)) if rng.random() < 0.6 else rng.normal(size=len(some))
    way /= np.linalg.norm(way)
    centre = rng.normal(size=count) if rng.random() < 0.6 else np.ones(count)
    stiffness = 10.0 ** (rng.integers(-2, 5) + rng.choice([0, 1, 2]) * rng.random(count))
    wall = rng.choice(["v^2", "v^2", "v^2 + v^4"])
    text = f"u = a@(x - c); v = x - c - u*a; sum(k*({wall})) + {shape}"
    params = {"a": way, "c": centre, "k": stiffness}
    return text, {"params": params}, way, centre


def start_of(rng, way, centre):
    """Half the time, one from which no slope ever leads along the direction."""
    start = rng.normal(size=len(way)) * rng.choice([0, 1, 1])
    return centre + start - (way @ start) * way * (rng.random() < 0.5)


def lost_in_a_crowd(rng):
    """There is no minimum along one direction."""
    shape = rng.choice(["exp(-u)", "u^3", "-u^2", "softplus(u)", "tanh(u)", "1/(1 + u^2)"])
    text, options, way, centre = crowd(rng, f"{10.0 ** rng.integers(-3, 2)}*({shape})")
    return Problem(text, start_of(rng, way, centre), lambda result: False, options, solvable=False)


def faint_in_a_crowd(rng):
    """Along one direction the minimum is faint, far away, or beside a saddle."""
    shape, best = [("(u - 30)^2", 30), ("(u^2 - 1)^2", 1), ("(u - 2)^4", 2)][rng.integers(3)]
    text, options, way, centre = crowd(rng, f"{10.0 ** rng.integers(-6, 1)}*{shape}")

    def is_minimum(result):
        return abs(abs(way @ (result.x - centre)) - best) <= max(1e-6, 10 * result.distance) < 0.1

    return Problem(text, start_of(rng, way, centre), is_minimum, options)


def regression(rng):
    """Least squares, often short of full rank or with bounds, against SciPy's bounded solver."""
    count = rng.choice([16, 50, 130])
    a = rng.normal(size=(int(count * rng.choice([0.5, 1.5, 3])), count))
    a *= 10.0 ** (rng.choice([0, 1, 3]) * rng.random(count))
    b, low = rng.normal(size=len(a)), rng.choice([0, -np.inf])
    least = 2 * scipy.optimize.lsq_linear(a, b, (low, np.inf), "bvls", tol=1e-14).cost
    options = {"params": {"A": a, "b": b}, "bounds": {"x": (0, None)} if low == 0 else {}}
    return Problem("norm(A@x - b)^2", np.zeros(count), at_level(least, 1), options)


CROWDS = (lost_in_a_crowd, faint_in_a_crowd, regression)

if __name__ == "__main__":
    census(CROWDS, ("gd", "lbfgs"))
