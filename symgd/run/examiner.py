"""The test for a minimum, brought to bear on any problem, whatever rule its own module has."""

import inspect
from dataclasses import replace
from typing import Any

from symgd.emit.load import from_source, source_of
from symgd.emit.module import module
from symgd.emit.options import plan
from symgd.emit.seal import FORMAT, unseal
from symgd.run.problem import Array, Problem


def examiner(problem: Problem) -> Problem:
    """The same problem, edits included, for `lbfgs` with the auto rule and a second to spend."""
    bounds, maximize = problem.plan.bounds, problem.plan.maximize
    options: dict[str, Any] = {"method": "lbfgs", "stop": "auto or time=1", "backend": "numpy"}
    chosen = plan(**options, bounds=bounds, maximize=maximize, inline=True)
    made = from_source(module(problem.derived, chosen))
    seal = unseal(source_of(problem.module))
    if seal and seal.edited:
        sign = -1 if maximize else 1

        def evaluate(x: Array, *_: Any) -> tuple[float, Array]:
            return sign * float(problem.objective(x)), sign * problem.gradient(x)

        vars(made).update(evaluate=evaluate, slope_alone=lambda x, *_: sign * problem.gradient(x))
        theirs = problem.module.gradient
        if seal.format == FORMAT and getattr(theirs, "__wrapped__", None) is inspect.unwrap(theirs):
            vars(made).update(objective=problem.module.objective, gradient=theirs)
    return replace(problem, module=made, plan=chosen, settings={})


def survey(judge: Problem, x: Array, start: Array) -> tuple[str, Array, float]:
    """How a run would end from x, where, and how far from there the minimum may be."""
    made = judge.module
    given = {"x": x, "start": start, "nfev": 0}
    given["box"] = judge.box(len(x))
    if hasattr(made, "PARAMS"):
        given["params"] = tuple(map(made.np.float64, made.constants(judge.inputs.get("params"))))
    if judge.formula.columns:
        given["data"] = made.columns(judge.inputs["data"])
    ending, point, distance, _ = made.survey(
        *map(given.get, inspect.signature(made.survey).parameters)
    )
    return ending, point, distance
