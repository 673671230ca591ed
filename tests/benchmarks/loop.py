"""A warm fixed-rate run, beside the same loop in numpy around sympy.lambdify."""

import numpy as np
import sympy
from timing import SMALL, race, row, summary, symbolic

import symgd


def compare(name, formula, start, rate):
    f, names = symbolic(formula, len(start))
    slope = sympy.lambdify(names, [f.diff(name) for name in names], cse=True)

    def by_hand():
        x = np.array(start, float)
        for _ in range(5000):
            step = rate * np.array(slope(*x))
            x = x - step
            if np.linalg.norm(step) < 1e-6:
                break
        return x

    module = symgd.build(formula, lr=rate, stop="step=1e-6", max_iter=5000)
    np.testing.assert_allclose(module.minimize(start).x, by_hand(), rtol=1e-6, atol=1e-9)
    written = symgd.build(formula, inline=False, lr=rate, stop="step=1e-6", max_iter=5000)
    ours, once, theirs = race(
        lambda: module.minimize(start), lambda: written.minimize(start), by_hand
    )
    return row(name, ours, lambdify=theirs), row("  as written", once, lambdify=theirs)


if __name__ == "__main__":
    print(__doc__)
    inline, written = zip(*(compare(*case) for case in SMALL), strict=True)
    summary(inline, "inline")
    summary(written, "as written")
    for n in (20, 100):
        terms = (f"100*(x{i + 1} - x{i}**2)**2 + (1 - x{i})**2" for i in range(n - 1))
        compare(f"Rosenbrock, {n} variables", " + ".join(terms), [0.5] * n, 0.0005)
