"""A generated module together with what it needs to run: its settings, parameters and data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symgd.derive.derivatives import Derivatives
from symgd.driver import make
from symgd.emit.load import from_file, from_source, source_of
from symgd.emit.options import Plan, flag, plan
from symgd.emit.seal import unseal
from symgd.emit.start import corners, spread
from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.read import canonical, read

Array = NDArray[np.float64]


@dataclass
class Problem:
    module: ModuleType
    derived: Derivatives
    plan: Plan
    inputs: dict[str, Any] = field(default_factory=dict)  # params and data, for every function
    settings: dict[str, Any] = field(default_factory=dict)  # for `minimize` alone
    dropped: int = 0  # rows of data left out for a missing value
    left_out: Sequence[str] = ()  # what else of the data's file was not read

    @property
    def formula(self) -> Formula:
        return self.derived.formula

    def objective(self, points: ArrayLike) -> Any:
        return self.module.objective(points, **self.inputs)

    def gradient(self, points: ArrayLike) -> Any:
        return self.module.gradient(points, **self.inputs)

    def minimize(self, start: ArrayLike, **keywords: Any) -> Any:
        return self._call(self.module.minimize, start, keywords)

    def minimize_many(self, starts: ArrayLike, **keywords: Any) -> Any:
        return self._call(self.module.minimize_many, starts, keywords)

    def _call(self, function: Any, start: ArrayLike, keywords: dict[str, Any]) -> Any:
        try:
            return function(start, **self.inputs, **self.settings, **keywords)
        except ValueError as error:  # A standalone module cannot raise a SymgdError.
            raise SymgdError(str(error)) from None

    def spread(self, values: list[float], length: int) -> Array:
        """One value for each variable, as a point of this length."""
        return spread(self.formula, values, length)

    def box(self, length: int) -> tuple[Array, Array]:
        """The lowest and highest point that the bounds allow."""
        return corners(self.formula, self.plan.bounds, length)

    def by_name(self, x: Array) -> dict[str, Any]:
        """Each variable's part of a point."""
        owners, formula = (
            self.spread(list(range(len(self.formula.variables))), len(x)),
            self.formula,
        )
        parts = np.split(x, np.flatnonzero(np.diff(owners)) + 1)
        return {
            v: p if v in formula.vectors else p[0]
            for v, p in zip(formula.variables, parts, strict=True)
        }

    def labels(self, length: int) -> list[str]:
        """The name of each place in a point."""
        formula = self.formula
        n = (length - len(self.derived.scalars)) // max(len(formula.vectors), 1)
        return [
            label
            for name in formula.variables
            for label in ([f"{name}[{i}]" for i in range(n)] if name in formula.vectors else [name])
        ]


def open_problem(target: Any, drop_missing: bool = False, **options: Any) -> Problem:
    """`target` is a formula, a generated module, or its path. Options are those of `build`."""
    options = {keyword: value for keyword, value in options.items() if value is not None}
    if isinstance(target, Path) or (isinstance(target, str) and target.endswith(".py")):
        target = from_file(Path(target))
    data, how = None, {key: options.pop(key, None) for key in ("decimal", "sheet")}
    if "data" in options:
        from symgd.table import load

        words = getattr(target, "COLUMNS", {}).values() or re.findall(r"\w+", str(target))
        data = load(options.pop("data"), expect=words, **how)
    if isinstance(target, ModuleType):
        problem = _stored(target, options)
    else:
        made = make(target, headers=data.headers if data else (), inline=True, **options)
        problem = Problem(from_source(made.source), made.derived, made.plan)
    columns = problem.formula.columns
    if bool(columns) != bool(data):
        needs = f"needs --data with the columns {', '.join(columns.values())}"
        raise SymgdError(f"this module {needs if columns else 'has no use for --data'}.")
    if data:
        problem.inputs["data"], problem.dropped = data.numbers(list(columns.values()), drop_missing)
        problem.left_out = data.left_out
    return problem


def _stored(module: ModuleType, options: dict[str, Any]) -> Problem:
    """A module that was written earlier. Only the numbers in it can change."""
    found = unseal(source_of(module))
    if found is None:
        raise SymgdError(f"{module.__name__} was not written by symgd.")
    recipe = dict(found.recipe)
    if recipe.get("fit"):
        raise SymgdError("this module fits a curve. Import it and call its fit(data).")
    if recipe.get("plain"):
        raise SymgdError(
            "a --plain module makes no report. Run it with python, or run its formula."
        )
    columns = recipe.pop("columns", {})
    formula = read(
        recipe.pop("formula"),
        variables=recipe.pop("variables"),
        params=recipe.pop("params", None),
        columns=list(columns),
    )
    edited = ("The module has been edited, so what is run may differ from this formula.",)
    formula = replace(formula, columns=columns, hints=formula.hints + edited * found.edited)
    inputs = {}
    if params := {canonical(name): value for name, value in options.pop("params", {}).items()}:
        for name in params.keys() - formula.params.keys():
            raise SymgdError(f"this module has no parameter {name}. Generate it with --param.")
        inputs["params"] = params
        formula = replace(formula, params={**formula.params, **params})
    if bounds := {canonical(name): sides for name, sides in options.pop("bounds", {}).items()}:
        options["bounds"] = recipe.get("bounds", {}) | bounds
    if "variables" in options:
        raise SymgdError("--vars cannot change a module. Generate it again with that option.")
    before, after = plan(**recipe), plan(**recipe | options)
    fixed = {
        "method": before.name == after.name,
        "stop": before.clauses == after.clauses,
        "bounds": bool(before.bounds) == bool(after.bounds),
        "batch_size": before.settings.keys() >= after.settings.keys() & {"batch_size"},
    } | {
        name: getattr(before, name) == getattr(after, name)
        for name in ("schedule", "neighborhood", "maximize", "backend")
    }
    for name in (name for name, same in fixed.items() if not same):
        name = name if name in options else "lr" if "lr" in options else "line_search"
        raise SymgdError(f"{flag(name)} needs other code than this module has. Generate it again.")
    settings: dict[str, Any] = {
        keyword: value
        for keyword, value in after.settings.items()
        if keyword in options or value != before.settings[keyword]
    }
    if bounds:
        settings["bounds"] = after.bounds
    return Problem(module, Derivatives(formula), after, inputs, settings)
