"""Run several methods, rates and stopping rules from one start."""

import itertools
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from symgd.emit.module import module
from symgd.errors import SymgdError
from symgd.load import from_source
from symgd.options import LINE_SEARCHES, RULES, plan
from symgd.run.problem import Array, Problem, open_problem
from symgd.run.starts import start_point
from symgd.run.verdict import curvatures, judge, stable_rate

MOST_ENTRIES = 200
LINE_UP = ("gd", "momentum", "adam", "lbfgs")  # when nothing is chosen
_SHARED = ("variables", "params", "data", "bounds", "maximize")
_DECIDING = ("lr", "line_search", "schedule", "batch_size")  # These let other options apply.


@dataclass
class Entry:
    """One finished run."""

    problem: Problem
    start: Array
    result: Any
    seconds: float = math.nan
    verdict: str = ""
    distance: float = math.nan  # from the best point

    @property
    def method(self) -> str:
        return "gd" if self.problem.plan.name in LINE_SEARCHES else self.problem.plan.name

    @property
    def lr(self) -> float | None:
        return self.problem.plan.settings.get("lr")

    @property
    def stop(self) -> str:
        settings = self.problem.plan.settings

        def written(rule: str) -> str:
            keyword = RULES[rule].keyword
            return f"{rule}={settings[keyword]:.12g}".replace("e-0", "e-") if keyword else rule

        return " or ".join(" and ".join(map(written, each)) for each in self.problem.plan.clauses)

    @property
    def escaped(self) -> bool:
        return self.result.reason in ("diverged", "unbounded")


class Best(NamedTuple):
    x: Array
    fun: float
    confirmed: bool  # as a local minimum (or, when maximising, maximum)


class Rates(NamedTuple):
    """What the curvature at the minimum says of fixed rates."""

    shape: str  # curved, kink, flat, bounds (which hold every variable) or unknown
    stable: Mapping[str, float] = {}  # by method: rates below this are stable
    best: float | None = None  # for gd
    curvatures: tuple[float, float] | None = None  # the least and the greatest


@dataclass(repr=False)
class Comparison:
    """Prints as a table, in a notebook too. `rows` holds the same as numbers."""

    entries: list[Entry]
    start: Array
    best: Best | None
    rates: Rates

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One dict an entry, as pandas.DataFrame takes them."""
        own = ("method", "lr", "stop", "seconds", "distance", "verdict")
        found = ("nit", "nfev", "x", "fun", "success", "reason", "message")
        return [
            {name: getattr(entry, name) for name in own}
            | {name: getattr(entry.result, name) for name in found}
            for entry in self.entries
        ]

    def __repr__(self) -> str:
        from symgd.show.comparison import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from symgd.show.comparison import as_html

        return as_html(self)


def compare(
    formula: Any,
    *,
    method: str | Iterable[str] | None = None,
    lr: float | Iterable[float | None] | None = None,
    stop: str | Iterable[str] | None = None,
    start: Any = None,
    size: int | None = None,
    drop_missing: bool = False,
    **options: Any,
) -> Comparison:
    """Run every combination of `method`, `lr` and `stop`, each one value or a list, from `start`.

    The other options are those of `build`. Each applies to the methods that can use it.
    None among the rates leaves the rate to the method.
    """
    options = {keyword: value for keyword, value in options.items() if value is not None}
    shared = {keyword: options.pop(keyword) for keyword in _SHARED if keyword in options}
    stored = isinstance(formula, Path | ModuleType) or str(formula).endswith(".py")
    lists = [_listed(method), _listed(lr), _listed(stop)]
    if method is None and lists == [[None]] * 3 and not stored:
        lists[0] = list(LINE_UP)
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
    entries = [_timed(problem, point) for problem in problems]
    best = best_point(entries)
    for entry in entries:
        entry.verdict = judge(entry.problem, entry.result, point).kind
        if best and not entry.escaped and math.isfinite(entry.result.fun):
            entry.distance = float(length(entry.result.x - best.x))
    return Comparison(entries, point, best, _rates(entries, best))


@np.errstate(all="ignore")
def length(vectors: Array) -> Any:
    """The Euclidean norm along the last axis, whose squares may be out of range."""
    size = np.abs(vectors).max(axis=-1, keepdims=True).clip(1e-300, 1e300)
    return size[..., 0] * np.linalg.norm(vectors / size, axis=-1)


def _listed(given: Any) -> list[Any]:
    return list(given) or [None] if np.iterable(given) and not isinstance(given, str) else [given]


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
    for choice in choices:
        problem = open_problem(formula, drop_missing, **shared, **choice)
        if "data" in shared:
            shared = shared | {"data": problem.inputs["data"]}
        for earlier in problems:
            rate = {"lr": problem.plan.settings["lr"]} if "lr" in problem.plan.settings else {}
            if problem.plan == replace(earlier.plan, settings=earlier.plan.settings | rate):
                problem = replace(earlier, plan=problem.plan, settings=earlier.settings | rate)
                break
        if all(problem.plan != earlier.plan for earlier in problems):
            problems.append(problem)
    return problems


def _timed(problem: Problem, start: Array) -> Entry:
    """A quick run is repeated, and its least time kept."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.03:
        began = time.perf_counter()
        result = problem.minimize(start)
        times.append(time.perf_counter() - began)
    return Entry(problem, start, result, min(times))


def best_point(entries: Sequence[Entry]) -> Best | None:
    """The minimum that the best entry was heading for, or failing that the best end."""
    problem = entries[0].problem
    sign = -1 if problem.plan.maximize else 1
    ends = [each.result for each in entries if math.isfinite(each.result.fun) and not each.escaped]
    ends.sort(key=lambda result: sign * result.fun)
    sure = bool(ends and ends[0].success and math.isfinite(getattr(ends[0], "distance", math.nan)))
    if sure and len(ends[0].x) > 10_000:  # Confirming it again would take long, and add little.
        return Best(ends[0].x, ends[0].fun, True)
    finish = plan(
        method="lbfgs", stop="auto or time=1", bounds=problem.plan.bounds, maximize=sign < 0
    )
    finisher = Problem(
        from_source(module(problem.derived, finish)), problem.derived, finish, problem.inputs
    )
    for point in [*(end.x for end in ends[:3]), entries[0].start]:
        result = finisher.minimize(point)
        if result.success:
            return _rounded(problem, result.x, entries[0].start)
        if sure or result.reason == "time":
            break
    return Best(ends[0].x, ends[0].fun, sure) if ends else None


def _rounded(problem: Problem, x: Array, start: Array) -> Best:
    """A minimum at 0 or 1 is given as that, and not as 4e-47, where f is no worse there."""
    sizes = np.maximum(np.abs(x), np.abs(start)).clip(1e-200, 1e200)
    scale = 10.0 ** (7 - np.floor(np.log10(sizes)))
    short = ((x * scale).round() / scale + 0.0).clip(*problem.box(len(x)))
    before, after = (float(problem.objective(point)) for point in (x, short))
    better = after >= before if problem.plan.maximize else after <= before
    return Best(short, after, True) if better else Best(x, before, True)


def _rates(entries: Sequence[Entry], best: Best | None) -> Rates:
    if not best or not best.confirmed:
        return Rates("unknown")
    problem = entries[0].problem
    if (shape := _shape(problem, best.x, entries[0].start)) != "curved":
        return Rates(shape)
    least, most = curvatures(problem, best.x)
    if not most > 0:
        return Rates("unknown")
    others = {each.method: each.problem for each in entries if each.method != "gd"}
    limits = {name: stable_rate(each, best.x) for name, each in others.items()}
    stable = {"gd": 2 / most} | {name: limit for name, limit in limits.items() if limit}
    return Rates(
        "curved", stable, 2 / (least + most) if least > 1e-9 * most else None, (least, most)
    )


@np.errstate(all="ignore")
def _shape(problem: Problem, x: Array, start: Array) -> str:
    """In a bowl, the slope doubles with the distance. At a kink it stays; if flat, it outgrows."""
    low, high = problem.box(len(x))
    along = 1e-6 * (np.abs(x) + np.abs(x - start) + (x == start) * (x == 0))
    free = (x - 4 * along >= low) & (x + 4 * along <= high)
    if not free.any():
        return "bounds"
    along *= free * np.random.default_rng(0).uniform(1, 2, len(x))
    near, far = (
        length((problem.gradient(x + h) - problem.gradient(x - h)) * free)
        for h in (along, 2 * along)
    )
    if not np.isfinite(near + far):
        return "unknown"
    return "kink" if far < 1.8 * near else "curved" if far < 2.2 * near else "flat"
