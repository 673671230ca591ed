"""Seeded families of constrained problems whose answers are known without symgd.

Run this file for a census of fresh ones:  python tests/confirm/programmes.py COUNT [FIRST_SEED]
"""

import numpy as np
import scipy.optimize
from families import Problem, census, linear, scales


def constraint(rng, left, sign, right=0.0):
    """In units of its own."""
    unit = 10.0 ** int(rng.integers(-4, 5))
    return f"{unit}*({left}) {sign} {unit * float(right)!r}"


def at(least, height):
    return lambda result: abs(result.fun / height - least) <= 1e-7 * (1 + abs(least))


def linear_programme(rng):
    """Against HiGHS. Some are infeasible, some unbounded, and some repeat a constraint."""
    count = rng.integers(2, 6)
    units, height = scales(rng, count)
    a = rng.integers(-3, 5, (rng.integers(1, 2 * count + 2), count)) + 0.0
    a[~a.any(axis=1), 0] = 1
    b, cost = rng.integers(-1, 9, len(a)), rng.integers(-5, 3, count) - 0.5
    equal = rng.random(len(a)) < 0.15
    rows = [*range(len(a)), *rng.integers(len(a), size=rng.integers(2))]
    typed = [constraint(rng, linear(a[k] / units), "=" if equal[k] else "<=", b[k]) for k in rows]
    best = scipy.optimize.linprog(
        cost, a[~equal], b[~equal], a[equal], b[equal], options={"presolve": False}
    )
    options = {"constraints": [*typed, *(f"x{k} >= 0" for k in range(count))]}
    formula, start = f"{height}*{linear(cost / units)}", rng.normal(size=count) * units
    if best.status:
        reason = {2: "infeasible", 3: "unbounded"}.get(best.status, "")  # HiGHS may not know.
        return Problem(formula, start, lambda result: False, options, False, reason)
    return Problem(formula, start, at(best.fun, height), options)


def convex_programme(rng):
    """Built from its answer: balls and planes through it, of which some pull and some do not."""
    count = rng.integers(2, 7)
    units, height = scales(rng, count)
    best, slope, typed = rng.normal(size=count), np.zeros(count), []
    offsets = [linear(axis / units, -x) for axis, x in zip(np.eye(count), best, strict=True)]
    for _ in range(rng.integers(1, count + 3)):
        normal, kind = rng.normal(size=count), rng.choice(["=", "<=", "<=", "idle", "slack"])
        bulge = 0 if kind == "=" else rng.choice([0, 0.3, 2])
        left = linear(normal / units, -normal @ best) + "".join(
            f" + {bulge}*{u}^2" for u in offsets if bulge
        )
        typed.append(constraint(rng, left, "=" if kind == "=" else "<=", kind == "slack"))
        slope -= normal * {"=": rng.normal(), "<=": rng.uniform(0.1, 2)}.get(kind, 0)
    walls = "".join(
        f" + {rng.choice(['U^2', '5*U^2', '(cosh(U) - 1)']).replace('U', u)}" for u in offsets
    )
    formula = f"{height}*({linear(slope / units, -slope @ best)}{walls})"
    return Problem(
        formula, 2 * rng.normal(size=count) * units, at(0, height), {"constraints": typed}
    )


def on_a_sphere(rng):
    """The least eigenvalue, often from the centre or from another eigenvector."""
    count = rng.integers(2, 6)
    units, height = scales(rng, count)
    values, axes = np.sort(rng.normal(size=count)), np.linalg.qr(rng.normal(size=(count, count)))[0]
    terms = (f"{value}*{linear(axis / units)}^2" for value, axis in zip(values, axes, strict=True))
    sphere = " + ".join(f"(x{k}/{unit})^2" for k, unit in enumerate(units))
    start = rng.choice([0 * units, axes[-1], axes[1], rng.normal(size=count)]) * units
    options = {"constraints": [constraint(rng, sphere, "=", 1)]}
    return Problem(f"{height}*({' + '.join(terms)})", start, at(values[0], height), options)


def sparsest(rng):
    """Kinks and constraints together: the least sum of sizes that solves equations."""
    count = rng.integers(3, 7)
    (unit, *_), height = scales(rng, count)
    a = rng.normal(size=(rng.integers(1, count), count))
    b = rng.normal(size=len(a))
    least = scipy.optimize.linprog(np.ones(2 * count), A_eq=np.hstack([a, -a]), b_eq=b).fun
    sizes = " + ".join(f"abs(x{k}/{unit})" for k in range(count))
    typed = [constraint(rng, linear(row / unit), "=", side) for row, side in zip(a, b, strict=True)]
    start = rng.normal(size=count) * unit
    if rng.random() < 0.5:
        return Problem(f"{height}*({sizes})", start, at(least, height), {"constraints": typed})
    options = {"constraints": [*typed, constraint(rng, f"{sizes} - y/{unit}", "<=")]}
    return Problem(f"{height}*y/{unit}", [*start, 0], at(least, height), options)


def endless_curve(rng):
    """Along the constraint, f has no minimum."""
    units, height = scales(rng, 2)
    u, v = (linear(axis / units) for axis in np.linalg.qr(rng.normal(size=(2, 2)))[0])
    shape = rng.choice(["exp(-U)", "U^3", "atan(U)", "1/(1 + U^2)", "U^5", "U"])
    curve, sign = (
        rng.choice(["V", "V - sin(U)", "V - U^2", "V - 1/(1 + U^2)"]),
        rng.choice(["=", "<="]),
    )
    formula, left = (
        text.replace("U", u).replace("V", v) for text in (f"{shape} - ({curve})", curve)
    )
    start = rng.normal(size=2) * units * (rng.random() < 0.7)
    options = {"constraints": [constraint(rng, left, sign)]}
    return Problem(f"{height}*({formula})", start, lambda result: False, options, False)


def volume(rng):
    """The cheapest product of powers, by the weighted AM-GM inequality. At 0 it has no slope."""
    count, size = rng.integers(2, 5), 10.0 ** rng.uniform(-6, 6)
    powers = rng.integers(1, 3, count) if rng.random() < 0.7 else rng.uniform(0.2, 0.8, count)
    prices, height = 10.0 ** rng.uniform(-1, 1, count), size * powers.sum()
    product = "*".join(f"x{k}^{power}" for k, power in enumerate(powers))
    typed = constraint(
        rng, product, rng.choice(["=", ">="]), np.prod((size * powers / prices) ** powers)
    )
    options = {"constraints": [typed, *(f"x{k} >= 0" for k in range(count))]}
    start = rng.choice([np.zeros(count), np.ones(count), rng.uniform(0, 3, count)])
    return Problem(linear(prices), start, at(1, height), options)


def plateau(rng):
    """f fades in a variable that only weighs the constraint, often from a start far out."""
    unit, height = 10.0 ** rng.integers(-2, 3), 10.0 ** rng.integers(-3, 4)
    fade = rng.choice(["-tanh(U)", "exp(-U^2)", "1/(1 + exp(U))", "exp(-U)", "-atan(U)"])
    weight = rng.choice(["2 + cos(3*U)", "2 + sin(U)", "1 + U^2", "1", "2 + tanh(U)"])
    cost, left = (("x0", "x0 - 1"), ("x0^2 + x2^2", "x0 + x2 - 1"))[both := rng.integers(2)]
    formula, left = (
        text.replace("U", f"(x1/{unit})")
        for text in (f"{height}*({cost} + {fade})", f"({weight})*({left})")
    )
    start = [rng.integers(4), rng.uniform(1, 25) * unit, 0][: 2 + both]
    options = {"constraints": [constraint(rng, left, rng.choice(["=", ">="]))]}
    return Problem(formula, start, lambda result: False, options, False)


def faint_well(rng):
    """A well that is all but flat at the bounds, along a line that joins two of them."""
    units, height = scales(rng, 2)
    depth, ratio = rng.uniform(5, 80), rng.uniform(0.5, 3)
    u, v = (f"(x{k}/{unit})" for k, unit in enumerate(units))
    options = {
        "constraints": [constraint(rng, f"{u} + {ratio}*{v}", "=")],
        "bounds": {"x0": (0, 10 * units[0]), "x1": (-units[1], units[1])},
    }
    formula = f"-{height}*exp(-{depth}*{v}^2 - ({u} - 3)^2/100)"
    best = 3 * ratio**2 / (100 * depth + ratio**2)
    least = -np.exp(-depth * (best / ratio) ** 2 - (best - 3) ** 2 / 100)
    return Problem(formula, rng.uniform((0, -1), (10, 1)) * units, at(least, height), options)


def matrix_programme(rng):
    """Dozens of variables in uneven units, built from the answer. Some are all but linear."""
    count = int(np.exp(rng.uniform(np.log(13), np.log(90))))
    rows, units = rng.integers(2, count), 10.0 ** (rng.uniform(-1, 1, count) * rng.integers(3))
    best = rng.uniform(0.5, 2, count) * (rng.random(count) < 0.7)
    a, root = rng.normal(size=(rows, count)), rng.normal(size=(count, count))
    holds = rng.random(rows) < 0.5
    bends = (root @ root.T / count + 0.1 * np.eye(count)) * rng.choice([1, 1, 1e-3])
    slope = rng.uniform(0.1, 2, count) * (best == 0) - (rng.uniform(0.1, 2, rows) * holds) @ a
    cost = slope - rng.normal() - bends @ best
    params = {"Q": bends / np.outer(units, units), "c": cost / units, "u": 1 / units}
    params |= {"A": a / units, "b": a @ best + rng.uniform(0.1, 2, rows) * ~holds}
    typed = ["A@x <= b", f"u@x = {best.sum()}", "x >= 0"]
    answer = at(best @ bends @ best / 2 + cost @ best, 1)
    start = rng.choice([0, 1]) * rng.uniform(0, 2, count) * units
    return Problem("x@Q@x/2 + c@x", start, answer, {"constraints": typed, "params": params})


PROGRAMMES = (
    *(linear_programme, convex_programme, on_a_sphere, sparsest),
    *(endless_curve, volume, plateau, faint_well, matrix_programme),
)

if __name__ == "__main__":
    census(PROGRAMMES)
