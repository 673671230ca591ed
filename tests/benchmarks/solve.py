"""Time to solution with lbfgs on the published problems, each rival at its defaults.

SciPy gets a lambdified value and gradient, and the faster of BFGS and L-BFGS-B counts. With
--all, Optimistix's BFGS (jitted) and CasADi's IPOPT run too. No time includes setting up, and a
rival counts on a problem only if it reaches the published minimum.
"""

import json
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import scipy.optimize
import sympy
from timing import race, row, summary, symbolic

import symgd

CASES = Path(__file__).parents[3] / "shared" / "cases" / "problems.json"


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
    start = case["start"]
    module = symgd.build(case["formula"], method="lbfgs")
    rivals = {"symgd": lambda: module.minimize(start).x}
    rivals |= scipy_rivals(*symbolic(case["formula"], len(start)), start)
    if "--all" in sys.argv:
        compiled = symgd.build(case["formula"], method="lbfgs", backend="numba")
        rivals["numba"] = lambda: compiled.minimize(start).x
        rivals |= other_rivals(*symbolic(case["formula"], len(start)), start)
    rivals = {
        name: rival
        for name, rival in rivals.items()
        if np.isclose(module.objective(rival()), case["minima"], 1e-6, 1e-9).any()
    }
    times = dict(zip(rivals, race(*rivals.values(), rounds=5, seconds=0.005), strict=True))
    if by_scipy := [times.pop(name) for name in ("BFGS", "L-BFGS-B") if name in times]:
        times["SciPy"] = min(by_scipy)
    for name in times:
        solved[name] += 1
    ours = {name: times.pop(name) for name in ("symgd", "numba") if name in times}
    if "symgd" in ours and times:
        row(case["name"], ours["symgd"], **times)
    for form, own in ours.items():
        for name, theirs in times.items():
            ratios[f"{name} against {form}"].append(theirs / own)


if __name__ == "__main__":
    print(__doc__)
    if not CASES.is_file():
        sys.exit(f"  The problems are not at {CASES}.")
    ratios, solved, cases = defaultdict(list), defaultdict(int), json.loads(CASES.read_text())
    with np.errstate(all="ignore"):
        for case in cases:
            compare(case, ratios, solved)
    print(f"  solved, of {len(cases)}: {dict(solved)}")
    for name, found in ratios.items():
        summary(found, f"{name}, {len(found)} problems")
