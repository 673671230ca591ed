"""Lay out the minimiser's module: choose its form, and hand the templates what they print."""

import re
import textwrap
from typing import Any

from symgd.derive.derivatives import Derivatives
from symgd.emit.kernels import Kernels
from symgd.emit.options import RULES, Plan
from symgd.emit.render import render
from symgd.emit.unroll import fuse, unroll
from symgd.errors import SymgdError
from symgd.formula.graph import ZERO, walk

MOST_FLOATS = 40  # Past this many variables, arrays are quicker than floats.
MOST_INLINE = 1000  # Past this many nodes, a call costs too little to be worth avoiding.
MOST_TWICE = 20_000  # Past this many nodes, a float copy of the formula takes too long to build.
MOST_DENSE = 200  # Past this many variables, the auto rule forms no Hessian.
MOST_NEWTON = 3_000
MOST_GRID = 10**9
MOST_NEIGHBORS = 2**20


def module(derived: Derivatives, plan: Plan, reading: str = "...") -> str:
    """The source, less its header. `reading` is the formula as text."""
    _refuse_misfits(derived, plan)
    formula, numba = derived.formula, plan.backend == "numba"
    count = 0 if formula.vectors else len(formula.variables)
    floats = plan.backend != "numpy" and plan.method.unrolls and 0 < count <= MOST_FLOATS
    if plan.name == "neighbors" and not numba and neighbor_count(plan, count) > 32:
        floats = False
    size = len(walk(derived.gradient.values()))
    kernels = Kernels(derived, plan.maximize)
    header = (
        f"f({', '.join(name + '[]' * (name in formula.vectors) for name in formula.variables)})"
    )
    source = render(
        "module.py.jinja",
        **survey_context(derived, bounded=bool(plan.bounds), floats=floats),
        formula=formula,
        derived=derived,
        plan=plan,
        kernels=kernels,
        coverage=kernels.coverage,
        statement=_wrapped(f"{header} = {reading}"),
        wrapped=_wrapped,
        literal=_literal,
        numba=numba,
        fenced=plan.name in ("adaptive", "lbfgs", "newton") and derived.side is not ZERO,
        jit="@compiled\n" * numba,
        inline=floats and size <= MOST_INLINE and not derived.has_sums,
        by_numpy=plan.backend == "numpy" or size > MOST_TWICE,
        needs_value=any(RULES[rule].needs_value for rule in plan.rules),
        tolerances=[RULES[rule].keyword for rule in plan.rules if RULES[rule].keyword],
        by_name=lambda names: ", ".join(f"{name}={name}" for name in names),
        at_start=[c for c in plan.clauses if all(RULES[rule].at_start for rule in c)],
        fuse=fuse,
        unroll=lambda caller: unroll(caller(), count * floats, numba),
        most={"newton": MOST_NEWTON, "grid": MOST_GRID},
    )
    return _pruned(source) if derived.has_sums else source


def _pruned(source: str) -> str:
    """Without the lengths and views that a function of sums names, but does not use."""
    kept: list[str] = []
    used: set[str] = set()
    for line in reversed(source.split("\n")):
        named = re.fullmatch(r"    (\w+) = \(?(?:len\(|point\b|grad\[|along\[).*", line)
        if not named or named[1] in used:
            kept.append(line)
            used = set() if line.startswith("def ") else used
            used.update(re.findall(r"\w+", line))
    return "\n".join(reversed(kept))


def survey_context(derived: Derivatives, bounded: bool, floats: bool) -> dict[str, Any]:
    """What the test for a minimum must be ready for."""
    formula = derived.formula
    return {
        "bounded": bounded,
        "floats": floats,
        "count": len(formula.variables),
        "dense": not formula.vectors and len(formula.variables) <= MOST_DENSE,
        "kinks": bool(derived.kinks),
        "kinks_follow_axes": derived.kinks_follow_axes,
        "restricted": derived.restricted,
        "poles": derived.has_poles,
    }


def neighbor_count(plan: Plan, count: int) -> int:
    return int({"corners": 2**count, "axes": 2 * count, "all": 3**count - 1}[plan.neighborhood])


def _refuse_misfits(derived: Derivatives, plan: Plan) -> None:
    formula, count = derived.formula, len(derived.formula.variables)
    for name in plan.bounds.keys() - formula.variables:
        known = textwrap.shorten(", ".join(formula.variables), 200)
        whole = " A bound holds for a whole vector." * bool(formula.vectors)
        raise SymgdError(f"--bounds names {name}, but the variables are {known}.{whole}")
    if "batch_size" in plan.settings and not formula.columns:
        raise SymgdError("--batch-size takes batches of rows, so it needs --data.")
    if plan.name == "newton" and count > MOST_NEWTON:
        raise SymgdError(f"newton takes {MOST_NEWTON:,} variables, not {count:,}. Use lbfgs.")
    if plan.name in ("grid", "neighbors") and formula.vectors:
        raise SymgdError(f"{plan.name} needs a fixed number of variables, not a vector.")
    if plan.name == "neighbors" and neighbor_count(plan, count) * count > 20 * MOST_NEIGHBORS:
        raise SymgdError(
            f"{count} variables have {_large(neighbor_count(plan, count))} neighbours "
            f"({plan.neighborhood}), too many to try. Use --neighborhood axes, or --method gd."
        )
    if plan.name == "grid":
        for name in formula.variables:
            if None in plan.bounds.get(name, (None,)):
                raise SymgdError(f"grid needs both bounds of {name}, such as --bounds {name}=-5:5.")
        free = sum(low != high for low, high in plan.bounds.values())
        if (size := int(plan.settings["points"]) ** free) > MOST_GRID:
            raise SymgdError(
                f"the grid has {plan.settings['points']}^{free} = {_large(size)} points, and the "
                f"limit is {MOST_GRID:,}. Use fewer --points, or --method gd."
            )


def _large(count: int) -> str:
    from decimal import Decimal

    return f"{count:,}" if count < 10**24 else f"{Decimal(count):.3g}"


def _wrapped(line: str, indent: str = "    ") -> str:
    """A long line broken at spaces, so that it fits the page."""
    if len(line) < 96:
        return line
    lines: list[list[str]] = [[]]
    width = 0
    for word in line.split(" "):
        if width + len(word) > 90 and width:
            lines.append([])
            width = 0
        lines[-1].append(word)
        width += len(word) + 1
    return f"\n{indent}".join(map(" ".join, lines))


def _literal(value: object) -> str:
    """Python for plain data. Text stays text, whatever it holds."""
    text = repr(value)
    return text if '"' in text or "\\" in text else text.replace("'", '"')
