"""A generated module together with what it needs to run: its settings, parameters and data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symgd.derive.derivatives import Derivatives
from symgd.driver import from_files, make
from symgd.emit.layout import Layout, place_of, sizes_of, with_sizes
from symgd.emit.load import from_file, from_source, source_of
from symgd.emit.options import Plan, flag, plan
from symgd.emit.seal import unseal
from symgd.emit.start import narrowed
from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.read import canonical, read
from symgd.read.declared import params_of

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
    size: int | Mapping[str, int] | None = None  # as it was given for this run
    usual: Mapping[str, int] = field(default_factory=dict)  # and when the module was generated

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

    @cached_property
    def layout(self) -> Layout:
        formula, data = self.formula, self.inputs.get("data", {})
        columns = {name: data[header] for name, header in formula.columns.items()}
        widths = {name: array.shape[-1] for name, array in columns.items()}
        labels = None
        if formula.labels:
            from symgd.table.arrays import labels_of

            labels = labels_of(formula, data)
        return Layout.of(formula, len(next(iter(columns.values()), ())), widths, labels)

    def spread(self, values: list[float], length: int) -> Array:
        """One value for each variable, as a point of this length."""
        return self.layout.spread(values, length)

    def given_box(self, length: int) -> tuple[Array, Array]:
        """The lowest and highest point that the bounds allow."""
        return self.layout.corners(self.plan.bounds, length)

    def box(self, length: int) -> tuple[Array, Array]:
        """The same, with the constraints that are simple bounds."""
        return narrowed(self.module, self.given_box(length), self.inputs)

    def constraints(self, points: ArrayLike) -> list[Any]:
        """Each one's left side less its right."""
        return [*self.module.constraints(points, **self.inputs)] if self.formula.constraints else []

    def held(self, result: Any) -> dict[str, Any]:
        """What constraints add to a report. A run that was interrupted has None for each."""
        names = (
            ("violation", "multipliers", "bound_multipliers") if self.formula.constraints else ()
        )
        return {name: getattr(result, name, None) for name in names}

    def by_name(self, x: Array) -> dict[str, Any]:
        """Each variable's part of a point."""
        return self.layout.by_name(x)

    def labels(self, length: int) -> list[str]:
        """The name of each place in a point."""
        return self.layout.labels(length)


def open_problem(target: Any, drop_missing: bool = False, **options: Any) -> Problem:
    """`target` is a formula, a generated module, or its path. Options are those of `build`."""
    options = {keyword: value for keyword, value in options.items() if value is not None}
    if isinstance(target, Path) or (isinstance(target, str) and target.endswith(".py")):
        target = from_file(Path(target))
    data, decimal, sheet = None, options.pop("decimal", None), options.pop("sheet", None)
    if "data" in options:
        from symgd.table import load

        words = [*getattr(target, "COLUMNS", {}).values()] or re.findall(
            r"\w+", f"{target} {options.get('constraints')}"
        )
        words += re.findall(r"\w+", str(getattr(target, "MATRICES", options.get("matrix", ""))))
        data = load(options.pop("data"), words, decimal, sheet)
        data.widths(words)
    if isinstance(target, ModuleType):
        problem = _stored(target, options, decimal)
    else:
        made = make(target, data=data, decimal=decimal, inline=True, **options)
        problem = Problem(
            from_source(made.source), made.derived, made.plan, size=options.get("size")
        )
    formula = problem.formula
    columns = formula.columns
    if bool(columns) != bool(data):
        needs = f"needs --data with the columns {', '.join(columns.values())}"
        raise SymgdError(f"this module {needs if columns else 'has no use for --data'}.")
    if formula.arrays:
        problem.inputs["params"] = {**problem.inputs.get("params", {}), **formula.arrays}
    if data:
        from symgd.table.arrays import gather

        problem.inputs["data"], problem.dropped = gather(data, formula, drop_missing)
        problem.left_out = data.left_out
    return problem


def _stored(module: ModuleType, options: dict[str, Any], decimal: str | None) -> Problem:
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
        shapes=recipe.pop("shapes", ()),
        constraints=(),
    )
    edited = ("The module has been edited, so what is run may differ from this formula.",)
    formula = replace(
        with_sizes(formula, usual := recipe.pop("size", None)),
        columns=columns,
        matrices=recipe.pop("matrix", {}),
        hints=formula.hints + edited * found.edited,
    )
    size = options.pop("size", None)
    formula, inputs = _with_params(formula, module, options.pop("params", {}), size, decimal)
    if bounds := {place_of(formula, k): sides for k, sides in options.pop("bounds", {}).items()}:
        options["bounds"] = recipe.get("bounds", {}) | bounds
    for keyword, name in (
        ("variables", "--vars"),
        ("matrix", "--matrix"),
        ("constraints", "--subject-to"),
    ):
        if keyword in options:
            raise SymgdError(f"{name} cannot change a module. Generate it again with that option.")
    before, after = plan(**recipe), plan(**recipe | options)
    fixed = {
        "method": (before.name, before.line_search) == (after.name, after.line_search),
        "stop": before.clauses == after.clauses,
        "bounds": bool(before.bounds) == bool(after.bounds)
        and ("[" in "".join(before.bounds)) >= ("[" in "".join(after.bounds)),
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
    usual = {name: value for name, value in (usual or {}).items() if name not in formula.params}
    return Problem(module, Derivatives(formula), after, inputs, settings, size=size, usual=usual)


def _with_params(
    formula: Formula, module: ModuleType, given: dict[str, Any], size: Any, decimal: str | None
) -> tuple[Formula, dict[str, Any]]:
    """The formula with the values that a stored module is to be run with, and its inputs."""
    loaded, notes = from_files(given, decimal)
    params = {canonical(name): value for name, value in (given | loaded).items()}
    for name in params.keys() - {*formula.params, *formula.arrays}:
        raise SymgdError(f"this module has no parameter {name}. Generate it with --param.")
    if isinstance(size, Mapping):
        params |= {n: v for n, v in sizes_of(formula, size).items() if n in formula.params}
    defaults = {name: module.PARAMS[name] for name in formula.arrays}
    for name in (name for name in defaults if defaults[name] is None and name not in params):
        raise SymgdError(f"this module needs the array {name}. Give it with --param {name}=FILE.")
    numbers, arrays = params_of(defaults | params, ())
    for name in (
        name for name in params if np.ndim(arrays.get(name, 0)) != len(formula.shapes.get(name, ()))
    ):
        kind = ("one number", "a vector", "a matrix")[len(formula.shapes.get(name, ()))]
        raise SymgdError(f"this module needs {name} to be {kind}.")
    formula = replace(
        formula, params={**formula.params, **numbers}, arrays=arrays, hints=(*formula.hints, *notes)
    )
    return formula, {"params": numbers} if numbers else {}
