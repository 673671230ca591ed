"""From a formula's traits and a plan to the choices that the templates ask about."""

import math
from typing import NamedTuple

from symgd.derive.penalty import as_bound, gap_of
from symgd.derive.traits import Traits
from symgd.emit.options import RULES, Plan
from symgd.emit.render import fill
from symgd.formula.graph import ZERO, Formula, walk

MOST_FLOATS = 40  # Past this many variables, arrays are quicker than floats.
MOST_FLOAT_MOVES = 32  # The same for a point's neighbours.
MOST_FLOAT_ROWS = 20  # The same for a Hessian.
MOST_PAIRED = 8  # The same for the history of lbfgs.
MOST_TWICE = 20_000  # Past this many nodes, a second copy of the formula takes too long to build.
MOST_DENSE = 120  # Past this many variables, the survey may have to use conjugate gradients.


class Choices(NamedTuple):
    """All that a solver's code depends on. No number that a user gives is among it."""

    flags: tuple[str, ...]  # the templates' constants that are true
    count: int  # type: ignore[assignment]  # of the floats in a vector, or 0 for arrays
    pulls: int  # the same for a vector with an entry for each constraint
    method: str
    schedule: str
    clauses: tuple[tuple[str, tuple[str, ...]], ...]  # each ending, and the rules that lead to it
    keywords: tuple[str, ...]
    checks: str  # the source of `check_settings`


def choose(traits: Traits, plan: Plan, formula: Formula, cones: bool = False) -> Choices:
    """`traits` are those of what is minimised, which for constraints includes their penalty."""
    derived, rules, constrained = traits.derived, plan.rules, bool(formula.constraints)
    typed = [formula.root, *map(gap_of, formula.constraints)]
    degree, *gaps = (traits.degrees.get(each, 0) for each in typed)
    bounds = [*map(as_bound, formula.constraints)]
    simple, penalised, indexed = (
        any(bounds),
        not all(bounds),
        any(c.op == "sum" for c in formula.constraints),
    )
    bounded = bool(plan.bounds) or simple
    compiled, searches, auto = (
        plan.backend == "numba",
        plan.method.searches,
        "auto_tol" in plan.settings,
    )
    count = 0 if formula.vectors else len(formula.variables)
    floats = plan.backend != "numpy" and plan.method.unrolls and 0 < count <= MOST_FLOATS
    if plan.name == "neighbors" and not compiled and plan.neighbor_count(count) > MOST_FLOAT_MOVES:
        floats = False
    listed = penalised and plan.backend != "numpy" and not indexed and len(bounds) <= MOST_FLOATS
    on_floats = plan.backend == "auto" and not derived.has_sums
    # Corners are confirmed on the formula in numpy, so compiled code needs a copy of its own.
    corners = traits.corners or cones
    inline = plan.inline or (compiled and auto and corners)
    inline &= compiled or (
        plan.backend == "auto" and len(walk(derived.gradient.values())) <= MOST_TWICE
    )
    if plan.name == "newton":  # Its floats need a copy of the Hessian.
        floats &= inline and on_floats and count <= MOST_FLOAT_ROWS
    bowl = (
        not (bounded or constrained)
        and (auto or plan.name == "adaptive")
        and traits.is_clear_bowl(plan.maximize)
    )
    # Armijo's steps never die away once rounding blurs f, so it needs the survey even in a bowl.
    clear = auto and bowl and not (plan.inline or compiled or plan.name == "armijo")
    batches, edges = "batch_size" in plan.settings, auto and bool(traits.edges)
    at_start = any(all(RULES[rule].at_start for rule in clause) for clause in plan.clauses)
    needs_value = not searches and (
        any(RULES[rule].needs_value for rule in rules)
        or (derived.restricted and not batches)
        or (batches and (derived.restricted or "gradient" in rules))
    )
    wide = any(formula.shapes[name][1:] for name in formula.columns)
    lean = floats and "time" not in rules and not (batches or constrained or formula.arrays or wide)
    abreast = lean and inline and on_floats and not searches
    compact = plan.name == "lbfgs" and not (floats and (compiled or count <= MOST_PAIRED))
    facts = {
        "HAS_VECTORS": formula.vectors,
        "CONSTRAINED": constrained,
        "SIMPLE": simple,
        "PENALISED": penalised,
        "POLYNOMIAL": penalised and max(degree, *gaps) < math.inf,
        "POWERS": penalised and traits.fades_slowly(typed),
        "QUADRATIC": penalised and degree <= 2 and max(gaps) <= 1,
        "GUIDED": penalised and not (floats or corners or 0 < count <= 12),
        "INDEXED": indexed,
        "LISTED": listed,
        "HAS_PARAMS": formula.params or formula.arrays or constrained,
        "HAS_ARRAYS": formula.arrays,
        "WIDE": wide,
        "STACKS": formula.matrices,
        "LABELLED": formula.labels,
        "SHAPED": formula.vectors or formula.arrays or wide,
        "PINNED": any("[" in name for name in plan.bounds),
        "HAS_DATA": formula.columns,
        "SUMS": derived.has_sums or (compiled and not inline),
        "RESTRICTED": derived.restricted,
        "POLES": derived.has_poles,
        "FENCED": (auto or searches) and plan.method.descends and traits.side is not ZERO,
        "KINKS": derived.kinks,
        "CORNERS": corners,
        "CONES": cones,
        "FADES": traits.degree == math.inf,
        "HAS_EDGES": edges,
        "WAVY": traits.degree > 2,
        "RISES": bowl or (auto or searches) and not penalised and traits.rises(plan.maximize),
        "BOWL": bowl,
        "CLEAR": clear,
        "BOUNDED": bounded,
        "BOXED": bounded or edges,
        "MAXIMIZE": plan.maximize,
        "SEARCHES": searches,
        "DESCENDS": plan.method.descends,
        "QUASI": plan.name == "lbfgs",
        "PAIRED": plan.name == "lbfgs" and not compact,
        "SUPERLINEAR": plan.name in ("bfgs", "lbfgs", "newton"),
        "EXACT": plan.line_search == "exact",
        "GRID": plan.name == "grid",
        "AXES_ONLY": plan.neighborhood == "axes",
        "DIAGONALS_ONLY": plan.neighborhood == "corners",
        "SCHEDULED": plan.schedule,
        "BATCHES": batches,
        "TIMED": "time" in rules,
        "AUTO": auto,
        "LEAPS": auto and searches and not clear,
        "ALONE": ("auto",) in plan.clauses,
        "ENDLESS": "none" in rules,
        "IDLES": any(RULES[rule].idles for rule in rules),
        "AT_START": at_start,
        "EARLY": at_start or (searches and not {"auto", "none"} >= {*rules}),
        "NEEDS_VALUE": needs_value,
        "PLAIN": plan.plain,
        "INLINE": inline,
        "FLOATS": floats,
        "ON_FLOATS": on_floats,
        "HOT": searches or needs_value or auto or plan.maximize,
        "COMPILED": compiled,
        "SWIFT": (compiled and lean) or abreast,
        "COASTS": compiled and lean and not (searches or derived.has_sums or formula.columns),
        "ABREAST": abreast,
        "DIRECT": auto and floats and (inline or compiled),
        "FEW": 0 < count <= MOST_FLOATS,
        "SEVERAL": not 0 < count <= 12,
        "COSTLY": derived.has_sums and not (compiled and (floats or inline)),
        "MANY": not 0 < count <= MOST_DENSE,
        "QUIET": constrained or compact or not (floats and (on_floats or compiled)),
    }
    return Choices(
        tuple(name for name, holds in facts.items() if holds),
        count * floats,
        len(formula.constraints) * listed,
        plan.name,
        plan.schedule or "",
        tuple((_ending(clause), clause) for clause in plan.clauses),
        tuple(plan.settings),
        _checks(plan),
    )


def _ending(clause: tuple[str, ...]) -> str:
    """Its first word is the result's `reason`."""
    return " and ".join(sorted(clause, key=lambda rule: (rule != "auto", rule == "time")))


def _checks(plan: Plan) -> str:
    alike: dict[object, list[str]] = {}
    for name in plan.settings:
        alike.setdefault(plan.limits(name), []).append(name)
    return fill("settings.py.jinja", alike=alike, names=[*plan.settings], plan=plan)
