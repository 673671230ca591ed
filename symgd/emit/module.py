"""Lay out the minimiser's module: the printed formula, and the solver that was chosen for it."""

import textwrap
from collections.abc import Mapping
from string import Template
from typing import Any

from symgd.derive.derivatives import Derivatives
from symgd.derive.penalty import gap_of, is_penalised, penalised
from symgd.derive.traits import Traits
from symgd.emit import limits
from symgd.emit.choices import Choices, choose
from symgd.emit.code import Form
from symgd.emit.kept import linked
from symgd.emit.kernels import Body, Kernels
from symgd.emit.options import Plan
from symgd.emit.render import fill, import_lines
from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import walk
from symgd.formula.whole import Irregular

MOST_IN_LOOP = 1000  # Past this many nodes, a call costs too little to be worth avoiding.
MOST_NEWTON = 3_000
MOST_GRID = 10**9
MOST_NEIGHBORS = 2**20
# What stands for each function of arrays when the formula is run on floats.
ON_FLOATS = {row.arrays: row.floats for row in FUNCTIONS.values()} | {
    "magnitude": "math.hypot",
    "directions": "unit_vector",
    "np.pow": "math.pow",
    "np.where": "where",
    "np.logical_not": "negation",
}


def module(
    derived: Derivatives, plan: Plan, reading: str = "...", written: Mapping[str, Any] | None = None
) -> str:
    """The source, less its header.

    `reading` is the formula as text, and `written` has the defaults of the params that are arrays.
    """
    _refuse_misfits(derived, plan)
    formula, batches = derived.formula, "batch_size" in plan.settings
    kernels = own = Kernels(derived, plan.maximize, batches, plan.plain)
    if is_penalised(formula):
        kernels = Kernels(penalised(formula, plan.maximize), plan.maximize, batches, plan.plain)
    traits = Traits(kernels.derived)
    coned = kernels.with_cones(derived) if "auto_tol" in plan.settings else None
    try:
        choices = choose(traits, plan, formula, cones=bool(coned))
        bodies = _bodies(kernels, own, coned or kernels, traits, plan, choices.flags)
    except Irregular:  # A norm is added up in blocks, so no one call sees its whole vector.
        choices = choose(traits, plan, formula)
        bodies = _bodies(kernels, own, kernels, traits, plan, choices.flags)
    if plan.plain and "check_positions" in bodies:
        raise SymgdError(
            "--plain has no room to check this formula's positions against its length."
        )
    compiled = {name for name, (form, _) in bodies.items() if form == "numba"}
    shared = {call for form, body in bodies.values() if form == "shared" for call in body.calls}
    swaps = {call: ON_FLOATS[call] for call in sorted(shared)}
    more = {
        "RAISES": "gradient" in bodies and bodies["gradient"][1].raises,
        "BORROWS": swaps,
        "COVERS": "check_positions" in bodies,
    }
    choices = choices._replace(flags=(*choices.flags, *filter(more.__getitem__, more)))
    solver = linked("solver", choices)
    code = {name: text for name, _, text, _ in solver["definitions"]}
    code["minimize"] = Template(code["minimize"]).substitute(plan.settings)
    if "minimize_all" in code:
        code["minimize_all"] = Template(code["minimize_all"]).substitute(plan.settings)
    if _fits_in_loop(derived, choices):
        from symgd.emit.passes.copy_in import copy_in

        code["descend"] = copy_in(code["descend"], kernels, "COMPILED" in choices.flags)
        if "coast" not in code:
            bodies.pop("slope_at", None)
    typed = limits.as_typed(own)
    calls = {*swaps.values()}.union(*(body.calls for _, body in bodies.values()))
    calls = calls.union(*(body.calls for body in typed.values()))
    jitted = set().union(*(bodies[name][1].calls for name in compiled & bodies.keys()))
    helpers = linked("helpers", tuple(sorted(calls)), tuple(sorted(jitted)))
    definitions = [*solver["definitions"], *helpers["definitions"]]
    imports = {line for *_, lines in definitions for line in lines}
    imports |= {"import math" for call in calls if call.startswith("math.")}
    imports |= {"import numba" for _ in compiled} | {"import numpy as np"}
    header = ", ".join(formula.declarations())
    return fill(
        "plain.py.jinja" if plan.plain else "module.py.jinja",
        **{"formula": formula, "plan": plan, "traits": traits, "solver": solver, "swaps": swaps},
        flags=choices.flags,
        params={**formula.params, **dict.fromkeys(formula.arrays), **(written or {})},
        matrices=formula.matrices,
        labels={
            f"labels of {axis}": tuple(
                name for name in formula.labels if formula.labels[name] == axis
            )
            for axis in kernels.heads.counted
        },
        ranks={name: len(formula.shapes[name]) for name in (*formula.arrays, *formula.columns)},
        endings=dict(choices.clauses),
        statement=f"f({header}) = {reading}",
        imports=import_lines(imports),
        bodies={name: body.lines for name, (_, body) in bodies.items()},
        typed={name: body.lines for name, body in typed.items()},
        constraints=limits.listing(formula),
        compiled=compiled,
        code=[(name, file, code.get(name, text)) for name, file, text, _ in definitions],
    )


def _bodies(
    kernels: Kernels,
    own: Kernels,
    seen: Kernels,
    traits: Traits,
    plan: Plan,
    flags: tuple[str, ...],
) -> dict[str, tuple[Form, Body]]:
    """Each function that holds the formula, with the form in which it is printed.

    `kernels` print what is minimised, `seen` the same as the auto rule has to see it, and `own`
    the formula without any penalty.
    """
    sums, floats, inline = kernels.derived.has_sums, "FLOATS" in flags, "INLINE" in flags
    quick: Form = "numba" if "COMPILED" in flags else "floats" if "ON_FLOATS" in flags else "arrays"
    public: Form = "arrays" if inline else "shared" if quick == "floats" else quick
    second: Form = (
        "numba" if quick == "numba" and (plan.family == "newton" or not inline) else "arrays"
    )
    found: dict[str, tuple[Form, Body | None]] = {
        "objective": (public, seen.objective(public)),
        "gradient": (public, seen.gradient(public, floats if public == "numba" else not sums)),
        "check_positions": ("arrays", own.positions()),
        "shapes": ("arrays", own.shapes() if "SHAPED" in flags else None),
    }
    if plan.hessian:
        found["hessian"] = second, (listed := kernels.hessian(second))
        found["hessian_times"] = second, None if listed else kernels.hessian_times(second)
    if inline:
        as_tuple = floats and quick != "arrays"
        found["evaluate"] = quick, kernels.descent(quick, as_tuple, value=True)
        if not plan.method.searches and ("NEEDS_VALUE" not in flags or "BATCHES" in flags):
            found["slope_at"] = quick, kernels.descent(quick, as_tuple, value=False)
    if {"DIRECT", "LISTED"} <= {*flags}:
        found["copied_gaps"] = quick, own.floats([*map(gap_of, own.formula.constraints)], quick)
        found["copied_f"] = quick, own.descent(quick, True, value=True)
    if floats and plan.name == "newton":
        found["curvature_at"] = quick, kernels.curvature(quick)
    if "FENCED" in flags:
        found["side"] = quick, kernels.side(traits.side, quick)
    return {name: (form, body) for name, (form, body) in found.items() if body}


def _fits_in_loop(derived: Derivatives, choices: Choices) -> bool:
    small = "INLINE" in choices.flags and choices.count and not derived.has_sums
    return bool(
        small
        and "SEARCHES" not in choices.flags
        and len(walk(derived.gradient.values())) <= MOST_IN_LOOP
    )


def _refuse_misfits(derived: Derivatives, plan: Plan) -> None:
    formula, count = derived.formula, len(derived.formula.variables)
    for name in {key.partition("[")[0] for key in plan.bounds} - {*formula.variables}:
        known = textwrap.shorten(", ".join(formula.variables), 200)
        raise SymgdError(f"--bounds names {name}, but the variables are {known}.")
    for name in formula.labels.keys() & {e.value for e in walk([formula.root]) if e.op == "cell"}:
        raise SymgdError(f"{name} is used both to pick and as a number. Give each its own column.")
    limits.refuse_misfits(formula, plan)
    if "batch_size" in plan.settings and not formula.columns:
        raise SymgdError("--batch-size takes batches of rows, so it needs --data.")
    if plan.family == "newton" and count > MOST_NEWTON:
        raise SymgdError(f"newton takes {MOST_NEWTON:,} variables, not {count:,}. Use lbfgs.")
    if plan.name == "neighbors" and plan.neighbor_count(count) * count > 20 * MOST_NEIGHBORS:
        raise SymgdError(
            f"{count} variables have {_large(plan.neighbor_count(count))} neighbours "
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
