"""Run several methods, rates and stopping rules from one start."""

import itertools
import math
import time
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from symgd.emit.options import plan
from symgd.errors import SymgdError
from symgd.read.constraints import is_constrained
from symgd.run.entry import Entry
from symgd.run.problem import Array, Problem, open_problem
from symgd.run.starts import start_point
from symgd.run.verdict import judge

MOST_ENTRIES = 200
LINE_UP = ("gd", "momentum", "adam", "lbfgs")  # when nothing is chosen
SELF_STEPPING = ("gd", "lbfgs", "newton")  # the same under constraints
_SHARED = (
    "variables",
    "params",
    "data",
    "matrix",
    "decimal",
    "sheet",
    "bounds",
    "maximize",
    "constraints",
)
_DECIDING = ("lr", "line_search", "schedule", "batch_size")  # These let other options apply.


def run_all(
    formula: Any,
    method: Any,
    lr: Any,
    stop: Any,
    start: Any,
    size: int | None,
    drop_missing: bool,
    options: dict[str, Any],
    repeats: int = 5,
) -> list[Entry]:
    """An entry for each combination of `method`, `lr` and `stop`, each one value or a list."""
    options = {keyword: value for keyword, value in options.items() if value is not None}
    shared = {keyword: options.pop(keyword) for keyword in _SHARED if keyword in options}
    shared |= {} if size is None else {"size": size}
    stored = isinstance(formula, Path | ModuleType) or str(formula).endswith(".py")
    rates = [None if rate == "auto" else rate for rate in _listed(lr)]
    lists = [_listed(method), rates, _listed(stop)]
    if method is None and lists == [[None]] * 3 and not stored:
        lists[0] = list(
            SELF_STEPPING if "constraints" in shared or is_constrained(formula) else LINE_UP
        )
    if (count := math.prod(map(len, lists))) > MOST_ENTRIES:
        raise SymgdError(f"that makes {count:,} combinations. Keep to {MOST_ENTRIES}.")
    choices = [
        {k: v for k, v in zip(("method", "lr", "stop"), each, strict=True) if v is not None}
        | options
        for each in itertools.product(*lists)
    ]
    problems = _problems(formula, choices if stored else _usable(choices), shared, drop_missing)
    walker = next((each for each in problems if each.plan.name != "grid"), problems[0])
    point = start_point(walker, start, size)
    for problem in problems:  # Refuse what cannot run, and compile, before any is timed.
        replace(problem, settings=problem.settings | {"max_iter": 1}).minimize(point)
    return [_timed(problem, point, repeats) for problem in problems]


def _listed(given: Any) -> list[Any]:
    """One value or several, which in a text may be joined by commas."""
    if isinstance(given, str):
        return [item.strip() for item in given.split(",")]
    if np.iterable(given):
        return [item for each in given for item in _listed(each)] or [None]
    return [given]


def _usable(choices: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each choice less the options that its method refuses. One that all refuse is an error."""
    refusals: dict[str, list[SymgdError]] = {}
    accepted, usable = set(), []
    for choice in choices:
        kept = {"method": choice.get("method", "gd")}
        plan(**kept)
        for keyword in [*(k for k in _DECIDING if k in choice), *choice]:
            option = f"{keyword}={choice[keyword]!r}"
            try:
                plan(**kept | {keyword: choice[keyword]})
            except SymgdError as error:
                refusals.setdefault(option, []).append(error)
            else:
                kept[keyword] = choice[keyword]
                accepted.add(option)
        usable.append(kept)
    for option, errors in refusals.items():
        if option not in accepted:  # A bad value matters more than a method with no use for it.
            raise min(errors, key=lambda error: "no use" in str(error))
    return usable


def _problems(
    formula: Any, choices: list[dict[str, Any]], shared: dict[str, Any], drop_missing: bool
) -> list[Problem]:
    """One for each distinct plan. Data is read once, and rates share one module."""
    problems: list[Problem] = []
    made: dict[str, Problem] = {}  # by all of a choice but the size of its rate
    for choice in choices:
        kind = repr(choice | {"lr": "lr" in choice})
        if kind not in made:
            made[kind] = open_problem(formula, drop_missing, **shared, **choice)
        problem = made[kind]
        if "lr" in choice:
            rate = {"lr": plan(lr=choice["lr"]).settings["lr"]}
            own = replace(problem.plan, settings=problem.plan.settings | rate)
            problem = replace(problem, plan=own, settings=problem.settings | rate)
        if "data" in shared:
            read = problem.inputs["data"]  # By name too, since x may stand for col1.
            named = {name: read[header] for name, header in problem.formula.columns.items()}
            shared = shared | {"data": named | read, "sheet": None}
        if all(problem.plan != earlier.plan for earlier in problems):
            problems.append(problem)
    return problems


def _timed(problem: Problem, start: Array, repeats: int) -> Entry:
    """A quick run is repeated, and its least time kept."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 0.03:
        began = time.perf_counter()
        result = problem.minimize(start)
        times.append(time.perf_counter() - began)
    return Entry(problem, start, result, min(times), judge(problem, result, start).kind)
