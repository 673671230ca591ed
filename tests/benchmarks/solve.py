"""Time to solution on the classic problems, each rival at its defaults.

SciPy gets a lambdified value and gradient, and the faster of BFGS and L-BFGS-B counts. With
--all, Optimistix's BFGS (jitted) and CasADi's IPOPT run too. No time includes setting up, and a
rival counts on a problem only if it reaches the published minimum.
"""

import sys
from collections import defaultdict
from functools import partial

import numpy as np
import scipy.optimize
import sympy
from classics import CLASSICS
from timing import race, row, summary, symbolic

import symgd

OURS = {method: {"method": method} for method in ("lbfgs", "gd", "newton")}
if "--all" in sys.argv:
    OURS["lbfgs with numba"] = {"method": "lbfgs", "backend": "numba"}


def scipy_rivals(f, names, start):
    both = sympy.lambdify([names], [f, [f.diff(name) for name in names]], cse=True)

    def solve(method):
        return scipy.optimize.minimize(both, start, jac=True, method=method).x

    return {method: partial(solve, method) for method in ("BFGS", "L-BFGS-B")}


def other_rivals(f, names, start):
    import casadi
    import jax
    import optimistix

    jax.config.update("jax_enable_x64", True)
    value = sympy.lambdify([names], f, "jax")
    solver = optimistix.BFGS(rtol=1e-8, atol=1e-8)
    jitted = jax.jit(
        lambda x: (
            optimistix.minimise(
                lambda y, _: value(y), solver, x, max_steps=10_000, throw=False
            ).value
        )
    )
    x, first = casadi.SX.sym("x", len(names)), jax.numpy.array(start)
    graph = sympy.lambdify(names, f, [{"Abs": casadi.fabs}, casadi])(*casadi.vertsplit(x))
    quiet = {
        "print_time": False,
        "show_eval_warnings": False,
        "ipopt": {"print_level": 0, "sb": "yes"},
    }
    ipopt = casadi.nlpsol("ipopt", "ipopt", {"x": x, "f": graph}, quiet)
    return {
        "Optimistix": lambda: jitted(first).block_until_ready(),
        "CasADi": lambda: ipopt(x0=start)["x"].full().ravel(),
    }


def compare(case, ratios, solved):
    modules = {name: symgd.build(case.formula, **options) for name, options in OURS.items()}
    rivals = {name: lambda m=m: m.minimize(case.start).x for name, m in modules.items()}
    problem = *symbolic(case.formula, len(case.start)), case.start
    rivals |= scipy_rivals(*problem) | (other_rivals(*problem) if "--all" in sys.argv else {})
    rivals = {
        name: rival
        for name, rival in rivals.items()
        if np.isclose(modules["gd"].objective(rival()), case.minima, 1e-6, 1e-9).any()
    }
    times = dict(zip(rivals, race(*rivals.values(), rounds=5, seconds=0.005), strict=True))
    if by_scipy := [times.pop(name) for name in ("BFGS", "L-BFGS-B") if name in times]:
        times["SciPy"] = min(by_scipy)
    for name in times:
        solved[name] += 1
    for form, own in {name: times.pop(name) for name in OURS if name in times}.items():
        if times:
            row(f"{case.name}, {form}", own, **times)
        for name, theirs in times.items():
            ratios[f"{name} against {form}"].append(theirs / own)


def compare_all(cases):
    ratios, solved = defaultdict(list), defaultdict(int)
    with np.errstate(all="ignore"):
        for case in cases:
            compare(case, ratios, solved)
    print(f"  solved, of {len(cases)}: {dict(solved)}")
    for name, found in ratios.items():
        summary(found, f"{name}, {len(found)} problems")


if __name__ == "__main__":
    print(__doc__)
    compare_all(CLASSICS)
