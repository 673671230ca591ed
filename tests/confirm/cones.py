"""Seeded families whose minimum may lie at the tip of a Euclidean norm.

Run this file for a census of fresh ones:  python tests/confirm/cones.py COUNT [FIRST_SEED]
"""

import numpy as np
import scipy.optimize
from families import Problem, at_level, census, linear, scales
from numpy.linalg import norm


def units(rng):
    """One unit for all the variables, and that of f."""
    (unit,), height = scales(rng, 1)
    return unit, height


def near(best, unit):
    return lambda result: np.allclose(result.x / unit, np.ravel(best), rtol=0, atol=1e-6)


def root_lasso(rng):
    """A weight so small that the equations hold, which leaves a linear programme."""
    rows, (unit, height) = rng.integers(2, 16), units(rng)
    a = rng.normal(size=(rows, count := rows + rng.integers(1, 20)))
    b = a @ (rng.normal(size=count) * (rng.random(count) < 0.2) + np.eye(count)[0])
    best = scipy.optimize.linprog(np.ones(2 * count), A_eq=np.c_[a, -a], b_eq=b)
    weight = rng.uniform(0.05, 0.95) / norm(best.eqlin.marginals)
    return Problem(
        f"{height}*(norm(A@x - b) + {weight / unit}*norm(x, 1))",
        rng.normal(size=count) * unit * rng.integers(2),
        at_level(height * weight * best.fun, height),
        {"params": {"A": a / unit, "b": b}},
    )


def group_lasso(rng):
    """In three spellings, against proximal steps on one block at a time."""
    groups, size, (unit, height) = rng.integers(2, 8), rng.integers(2, 5), units(rng)
    a = rng.normal(size=(3 * groups * size, groups * size))
    b, w = rng.normal(size=len(a)), np.zeros((groups, size))
    weight = rng.uniform(0.3, 1.1) * norm((a.T @ b).reshape(w.shape), axis=1).max()
    blocks = [(block, norm(block, 2) ** -2) for block in np.split(a, groups, axis=1)]
    for k in list(range(groups)) * 600:
        block, rate = blocks[k]
        moved = w[k] + rate * block.T @ (b - a @ w.ravel())
        w[k] = moved * max(1 - rate * weight / norm(moved), 0)
    sizes = rng.choice(
        [
            " + ".join(f"norm(x[{k * size}:{(k + 1) * size}])" for k in range(groups)),
            f"sum(sqrt(sum(x[{size}*g + j]^2 for j in range({size}))) for g in range({groups}))",
            f"sum(hypot({', '.join(f'x[{j}::{size}]' for j in range(size))}))",
        ]
    )
    return Problem(
        f"f(x[{w.size}]) = {height}*(sum((A@x - b)^2)/2 + {weight / unit}*({sizes}))",
        rng.normal(size=w.size) * unit * rng.integers(2),
        lambda r: near(w, unit)(r) and ((r.x == 0) == (w.ravel() == 0)).all(),
        {"params": {"A": a / unit, "b": b}},
    )


def median(rng):
    """One point weighs a little more, or less, than the others pull. Then it is Weiszfeld's."""
    count, size, (unit, height) = rng.integers(3, 30), rng.integers(2, 6), units(rng)
    points, weights = rng.normal(size=(count, size)), rng.uniform(0.5, 2, count)
    ways = points[1:] - points[0]
    share = rng.choice([0.5, 0.9, 1.001, 1.1, 3])
    weights[0], best = share * norm(weights[1:] / norm(ways, axis=1) @ ways), points[0]
    if share < 1:
        best = points.mean(axis=0)
        for _ in range(3000):
            pulls = weights / (norm(points - best, axis=1) + 1e-300)
            best = pulls / pulls.sum() @ points
    return Problem(
        f"f(x[{size}]) = {height}*sum(w*norm(P - x, axis=1))",
        rng.choice([rng.normal(size=size), *points[:2]]) * unit,
        at_level(height * weights @ norm(points - best, axis=1), height),
        {"params": {"P": points * unit, "w": weights / unit}},
    )


def variation(rng):
    """Isotropic total variation, against accelerated projections on its dual, which bound it."""
    size, (unit, height), weight = rng.integers(3, 8), units(rng), rng.uniform(0.05, 0.5)
    image = np.outer(*(np.arange(size) >= rng.integers(size, size=(2, 1))))
    image = image + 0.1 * rng.normal(size=(size, size))
    step, most = np.diff(np.eye(size), axis=0), np.eye(size)[:-1]
    slopes = np.stack([np.kron(step, most), np.kron(most, step)])
    dual = ahead = np.zeros(slopes.shape[:2])
    for k in range(20_000):
        moved = ahead + slopes @ (image.ravel() - np.tensordot(ahead, slopes)) / 8
        was, dual = dual, moved / np.maximum(norm(moved, axis=0) / weight, 1)
        ahead = dual + k / (k + 3) * (dual - was)
    least = (norm(image) ** 2 - norm(image.ravel() - np.tensordot(dual, slopes)) ** 2) / 2
    sizes = "sum(hypot(U[1:, :-1] - U[:-1, :-1], U[:-1, 1:] - U[:-1, :-1]))"
    return Problem(
        f"f(U[{size},{size}]) = {height}*(sum((U/{unit} - Y)^2)/2 + {weight / unit}*{sizes})",
        image.ravel() * unit * rng.integers(2),
        at_level(height * least, height),
        {"params": {"Y": image}},
    )


def exact_penalty(rng):
    """The nearest point of a flat, with any steepness that is enough."""
    count = rng.integers(3, 7)
    sizes, height = scales(rng, count)
    a, goal = rng.normal(size=(rng.integers(2, count), count)), rng.normal(size=count)
    b = rng.normal(size=len(a))
    pulls = np.linalg.solve(a @ a.T, b - a @ goal)
    steep = 2 * norm(pulls) * rng.choice([1.01, 2, 100, 1e4, 1e6])
    gaps = [linear(row / sizes, -y) for row, y in zip(a, b, strict=True)]
    gap = rng.choice([f"hypot({', '.join(gaps)})", f"sqrt({'^2 + '.join(gaps)}^2)"])
    squares = " + ".join(f"(x{k}/{sizes[k]} - {c})^2" for k, c in enumerate(goal))
    return Problem(
        f"{height}*({squares} + {steep}*{gap})",
        rng.normal(size=count) * sizes,
        near(goal + pulls @ a, sizes),
    )


def hidden_peak(rng):
    """At 0, one cone that points down is hidden among others, in all but a narrow fan."""
    count, (unit, height) = rng.integers(2, 6), units(rng)
    axes = np.linalg.qr(rng.normal(size=(count, count)))[0]
    steep, excess = np.r_[1, rng.uniform(2, 30, count - 1)], 10 ** rng.uniform(-2, -0.5)
    up, down = [
        ("norm(k*u)", "norm(u)"),
        ("sum(abs(k*u))", "norm(u)"),
        ("norm(k*u)", "abs(u[0])"),
    ][rng.integers(3)]
    return Problem(
        f"u = Q@x; {height}*({up} - c*{down} + sum(u^2))",
        rng.normal(size=count) * unit * rng.choice([0, 1e-3, 1]),
        at_level(-height * excess**2 / 4, height),
        {"params": {"Q": axes / unit, "k": steep, "c": 1 + excess}},
    )


def endless_ridge(rng):
    """Along the line where a norm is 0, f has no minimum."""
    count, (unit, height) = rng.integers(3, 6), units(rng)
    u, *others = (linear(row / unit) for row in np.linalg.qr(rng.normal(size=(count, count)))[0])
    shape = rng.choice(["exp(-u)", "u^3", "atan(u)", "1/(1 + u^2)", "softplus(u)", "-u^2", "u/1e3"])
    return Problem(
        f"u = {u}; {height}*({rng.choice([0, 1, 100])} + {shape} + hypot({', '.join(others)}))",
        rng.normal(size=count) * unit * (rng.random() < 0.8),
        lambda result: False,
        solvable=False,
    )


CONES = (root_lasso, group_lasso, median, variation, exact_penalty, hidden_peak, endless_ridge)

if __name__ == "__main__":
    census(CONES)
