"""What a constrained problem's module holds beside the formula that it minimises."""

from symgd.derive.penalty import as_bound, axes_of, gap_of, is_penalised
from symgd.emit.kernels import Body, Kernels
from symgd.emit.options import Plan
from symgd.errors import SymgdError
from symgd.formula.constraints import sides
from symgd.formula.graph import Formula
from symgd.formula.text import readings


def refuse_misfits(formula: Formula, plan: Plan) -> None:
    if formula.constraints and (plan.plain or plan.name == "grid"):
        what = "--plain" if plan.plain else "grid"
        raise SymgdError(f"{what} has no room for constraints. Give simple ones with --bounds.")
    confirms = "auto_tol" in plan.settings and {*plan.clauses} <= {("auto",), ("time",)}
    if is_penalised(formula) and not (plan.method.searches and confirms):
        raise SymgdError(
            "constraints need the auto rule and a method that chooses its own steps: gd without "
            "--lr, lbfgs or newton. Only simple bounds, such as x >= 0, suit every method."
        )


def listing(formula: Formula) -> list[tuple[str, str, float]]:
    """The rows of CONSTRAINTS."""
    texts = readings(formula)[1] if formula.constraints else []
    return [
        (text, sides(each).sign, bound.factor if (bound := as_bound(each)) else 0)
        for text, each in zip(texts, formula.constraints, strict=True)
    ]


def as_typed(kernels: Kernels) -> dict[str, Body]:
    """The constraints, and f itself where a penalty is added to it."""
    constraints, found = kernels.formula.constraints, {}
    if is_penalised(kernels.formula):
        found["objective"] = kernels.objective("arrays")
        found["gradient"] = kernels.gradient("arrays", not kernels.derived.has_sums)
    if constraints:
        gaps = [[gap_of(each)] for each in constraints]
        found["gaps_at"] = kernels.values(gaps, [*map(axes_of, constraints)])
    if bounds := [(bound, each) for each in constraints if (bound := as_bound(each))]:
        pairs = [[bound.variable, bound.limit] for bound, _ in bounds]
        found["simple_bounds"] = kernels.values(pairs, [axes_of(each) for _, each in bounds])
    return found
