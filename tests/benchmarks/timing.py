"""What the benchmarks share. Rivals take turns in one run, and each keeps its best time."""

import statistics
import time

import sympy

# A name, a formula, a start, and a stable fixed rate.
SMALL = [
    ("bowl", "x0**2 + x1**2", [100, 100], 0.03),
    ("Rosenbrock", "(1 - x0)**2 + 100*(x1 - x0**2)**2", [-1.2, 1], 0.001),
    ("Himmelblau", "(x0**2 + x1 - 11)**2 + (x0 + x1**2 - 7)**2", [1, 1], 0.001),
    (
        "exponentials",
        "exp(x0 + 3*x1 - 0.1) + exp(x0 - 3*x1 - 0.1) + exp(-x0 - 0.1)",
        [1, 0.5],
        0.005,
    ),
    ("waves", "sin(x0)*cos(x1) + log(1 + x2**2) + (x0 - x2)**2/10", [1, 2, 3], 0.02),
    (
        "Wood",
        "100*(x1 - x0**2)**2 + (1 - x0)**2 + 90*(x3 - x2**2)**2 + (1 - x2)**2"
        " + 10*(x1 + x3 - 2)**2 + (x1 - x3)**2/10",
        [0.5, 0.5, 0.5, 0.5],
        0.0005,
    ),
]
ROSENBROCK = "sum(100*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2 for i in range(n - 1))"


def race(*rivals, rounds=7, seconds=0.02):
    """The best time of one call for each rival. The first call of each is not timed."""
    repeats = []
    for rival in rivals:
        rival()
        repeats.append(max(1, int(seconds / once(rival))))
    best = [float("inf")] * len(rivals)
    for _ in range(rounds):
        for place, (rival, count) in enumerate(zip(rivals, repeats, strict=True)):
            best[place] = min(best[place], once(rival, count))
    return best


def once(function, count=1):
    began = time.perf_counter()
    for _ in range(count):
        function()
    return (time.perf_counter() - began) / count


def symbolic(formula, count):
    """A benchmark's own formula in sympy, with its variables."""
    names = sympy.symbols(f"x:{count}", real=True)
    return sympy.sympify(formula, {str(name): name for name in names}), names


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def row(name, ours, **others):
    """Print one comparison, and return the ratio to the fastest rival."""
    rest = "".join(f"   {k} {duration(t):>9} ({t / ours:.1f}x)" for k, t in others.items())
    print(f"  {name:36} symgd {duration(ours):>9}{rest}", flush=True)
    return min(others.values()) / ours


def summary(ratios, what="geometric mean"):
    print(f"  {what}: {statistics.geometric_mean(ratios):.1f}x, least {min(ratios):.2f}x")
