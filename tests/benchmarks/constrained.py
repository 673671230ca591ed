"""Time to solution on the Hock-Schittkowski problems, each rival at its defaults.

SLSQP gets lambdified exact derivatives. With --all, CasADi's IPOPT and the numba back end run too.
No time includes setting up, and a solver counts on a problem only if it reaches a listed minimum.
"""

import re
import sys
import tomllib
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import scipy.optimize
import sympy
from timing import race, row, summary, symbolic

import symgd


def problems():
    for name, case in tomllib.loads(Path(__file__).with_name("hock.toml").read_text()).items():
        everywhere = np.full(len(case["start"]), np.inf)
        sides = case.get("low", -everywhere), case.get("high", everywhere)
        yield case | {"name": name, "bounds": np.column_stack(sides).astype(float)}


def in_sympy(case):
    """f, the variables, and the constraints in SLSQP's two kinds: = 0 and >= 0."""
    count, kinds = len(case["start"]), defaultdict(list)
    for constraint in case["subject_to"]:
        left, sign, right = re.split(" (<=|>=|==) ", constraint)
        gap = symbolic(f"({left}) - ({right})", count)[0]
        kinds["eq" if sign == "==" else "ineq"].append(-gap if sign == "<=" else gap)
    return *symbolic(case["f"], count), kinds


def slsqp(case, f, names, kinds):
    made = partial(sympy.lambdify, [names], cse=True)
    listed = made([f, [f.diff(name) for name in names]])

    def both(x):
        value, slopes = listed(x)
        return value, np.array(slopes, float)

    constraints = [
        {"type": kind, "fun": made(gaps), "jac": made(sympy.Matrix(gaps).jacobian(names))}
        for kind, gaps in kinds.items()
    ]
    options = {"jac": True, "bounds": case["bounds"], "constraints": constraints}
    return lambda: scipy.optimize.minimize(both, case["start"], method="SLSQP", **options).x


def ipopt(case, f, names, kinds):
    import casadi

    x = casadi.SX.sym("x", len(names))
    parts = [f, *kinds["eq"], *kinds["ineq"]]
    value, *gaps = sympy.lambdify(names, parts, [casadi])(*casadi.vertsplit(x))
    quiet = {
        "print_time": False,
        "show_eval_warnings": False,
        "ipopt.print_level": 0,
        "ipopt.sb": "yes",
    }
    solver = casadi.nlpsol(
        "ipopt", "ipopt", {"x": x, "f": value, "g": casadi.vertcat(*gaps)}, quiet
    )
    low, high = case["bounds"].T
    most = [0] * len(kinds["eq"]) + [np.inf] * len(kinds["ineq"])
    return lambda: solver(x0=case["start"], lbx=low, ubx=high, lbg=0, ubg=most)["x"].full().ravel()


def compare(case, ratios, solved):
    names = [f"x{k}" for k in range(len(case["start"]))]
    box = {v: tuple(b) for v, b in zip(names, case["bounds"], strict=True) if np.isfinite(b).any()}
    given = {"constraints": case["subject_to"], "variables": names, "bounds": box}
    forms = {"gd": {}, "lbfgs": {"method": "lbfgs"}}
    forms |= {"numba": {"method": "lbfgs", "backend": "numba"}} if "--all" in sys.argv else {}
    modules = {name: symgd.build(case["f"], **given, **how) for name, how in forms.items()}
    rivals = {name: lambda m=m: m.minimize(case["start"]).x for name, m in modules.items()}
    rivals["SLSQP"] = slsqp(case, *in_sympy(case))
    rivals |= {"IPOPT": ipopt(case, *in_sympy(case))} if "--all" in sys.argv else {}

    def solves(rival, module=modules["gd"]):
        x = rival()
        pairs = zip(module.CONSTRAINTS, module.constraints(x), strict=True)
        gaps = [{"=": abs(gap), "<=": gap, ">=": -gap}[sign] for (_, sign, _), gap in pairs]
        return (
            max(gaps) < 1e-6 and np.isclose(module.objective(x), case["minima"], 1e-6, 1e-7).any()
        )

    rivals = {name: rival for name, rival in rivals.items() if solves(rival)}
    times = dict(zip(rivals, race(*rivals.values(), rounds=5, seconds=0.005), strict=True))
    solved.update(times.keys())
    ours = {name: times.pop(name) for name in forms if name in times}
    if "lbfgs" in ours and times:
        row(case["name"], ours["lbfgs"], **times)
    for form, own in ours.items():
        for name, theirs in times.items():
            ratios[f"{name} against {form}"].append(theirs / own)


if __name__ == "__main__":
    print(__doc__)
    ratios, solved, cases = defaultdict(list), Counter(), list(problems())
    with np.errstate(all="ignore"):
        for case in cases:
            compare(case, ratios, solved)
    print(f"  solved, of {len(cases)}: {dict(solved)}")
    for name, found in ratios.items():
        summary(found, f"{name}, {len(found)} problems")
