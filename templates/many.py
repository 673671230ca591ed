"""`minimize_many`. With numba, threads share the starts, since compiled code holds no lock."""

import functools
import math
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from .abreast import FEWEST, HAS_PARAMS, KEYS, MEASURED, descend_together
from .choices import (
    ALONE,
    AUTO,
    BOUNDED,
    COMPILED,
    ENDINGS,
    HAS_ARRAYS,
    LEAPS,
    OUT_OF_ITERATIONS,
    RANKS,
    SEARCHES,
    SUCCESSES,
    VARIABLES,
    Array,
    Vector,
)
from .confirm.curvature import distance_in_bowl
from .confirm.judge import FIRST_LOOK, MARGIN
from .formula import packed
from .inputs import by_variable, columns, constants, sides
from .loop import begin, descend
from .minimize import check_settings, minimize, quoted, signed
from .result import Result
from .stops.auto import is_auto

SWIFT = False  # Most runs need only the loop, which is compiled or takes many at once.
ABREAST = False  # It takes many at once.
COASTS = False  # It is compiled, and `coast`, which is derived from it, takes many most of the way.
HERD = 12_000  # The arrays of this many runs stay in the processor's cache.

coast: Any = None


def minimize_many(starts: Any, *, executor: Any = None, **options: Any) -> Result:
    """`minimize` from each row of `starts`, here or on a concurrent.futures executor."""
    starts = np.array(starts if len(starts) else [], float, ndmin=2)
    if HAS_PARAMS:
        starts, numbers = paired(starts, options.pop("params", None))
    if (
        SWIFT
        and not (executor or options.get("trace") or options.get("callback") is not None)
        and (COMPILED or len(starts) >= 2 * FEWEST)
    ):
        run = functools.partial(minimize_with if HAS_PARAMS else minimize, **options)
        return minimize_all(starts, numbers, run, **options)
    if COMPILED and not executor:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            if HAS_PARAMS:
                options["params"] = numbers
            return minimize_many(starts, executor=pool, **options)
    each = functools.partial(executor.map, chunksize=math.isqrt(len(starts))) if executor else map
    runs = [
        vars(result)
        for result in each(
            functools.partial(minimize_with if HAS_PARAMS else minimize, **options), starts, numbers
        )
    ]
    return Result(**{name: np.array([run[name] for run in runs]) for name in runs[0]})


def paired(starts: Array, params: Any) -> tuple[Array, list[Any]]:
    """A start and params for each run. A list of params, or a value, may have a row for each."""
    rows = params if isinstance(params, list) else [params]
    if hasattr(params, "items"):
        axes = {
            name: np.ndim(value) - RANKS.get(name, 0) if HAS_ARRAYS else np.ndim(value)
            for name, value in params.items()
        }
        varied = {name: np.asarray(params[name], float) for name in axes if axes[name] > 0}
        if max(axes.values(), default=0) > 1 or len(set(map(len, varied.values()))) > 1:
            raise ValueError(
                f"{', '.join(varied)} may have one extra axis, with a row for each run."
            )
        if varied:
            rows = [{**params, **dict(zip(varied, row))} for row in zip(*varied.values())]
    if not rows or 1 != len(rows) != len(starts) != 1:
        raise ValueError(f"There are {len(starts)} starts, but params for {len(rows)}.")
    starts = starts.repeat(len(rows), axis=0) if len(starts) == 1 else starts
    return starts, [*map(constants, rows)] * (len(starts) // len(rows))


def minimize_with(start: Array, params: Any, **options: Any) -> Any:
    return minimize(start, params=params, **options)


class Results(Result):
    """Wording ten thousand messages takes longer than their runs, so that waits until asked for."""

    __slots__ = ("later",)
    later: dict[str, Any]
    keys, values, items = Mapping.keys, Mapping.values, Mapping.items  # type: ignore[assignment]
    get, __contains__ = Mapping.get, Mapping.__contains__  # type: ignore[assignment]

    def __iter__(self) -> Any:
        return iter(vars(self) | self.later)

    def __len__(self) -> int:
        return len(vars(self) | self.later)

    def __missing__(self, name: str) -> Any:
        self[name] = vars(self)[name] = np.array(self.later[name]())
        return self[name]

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self.later else super().__getattribute__(name)


def descend_each(
    starts: Array,
    found: tuple[Array, ...],
    last: int,
    auto_tol: float,
    lr: float,
    settings: Any,
    box: Any,
    numbers: Any,
    data: Any,
) -> None:
    """Run the loop once from each start. The ending -1 marks a run that needs more than that."""
    start: Vector
    points, values, gradients, counts, measured = found
    elapsed, order, settled, nfev = 0.0, None, auto_tol / MARGIN, 1
    if COASTS:
        ahead = coast(starts, last, nfev, settled, elapsed, order, lr, settings, box, numbers)
    for row, start in enumerate(starts):
        if HAS_PARAMS:
            params = numbers[row % len(numbers)]
        inputs = params, data
        state, nfev = begin(1.0 * start, inputs), 1
        counts[row] = 0, 0, -1
        if not math.isfinite(state[1]):
            continue
        resumed, nit = ahead[row] if COASTS else (state, 0)
        state, nit, ended, nfev, measures = descend(
            resumed, nit, last, nfev, settled, elapsed, order, lr, settings, box, inputs
        )
        distance = math.nan
        if AUTO and is_auto(ended):
            distance = distance_in_bowl(state[0], state[2], 1.0 * start, auto_tol, box, inputs)
            nfev += 2 * len(VARIABLES)
        points[row], values[row], gradients[row] = state[:3]
        if MEASURED:
            measured[row] = (measures, distance)
        unsure = (AUTO and is_auto(ended) and math.isnan(distance)) or (
            LEAPS and ended in ("", "unbounded")
        )
        if math.isfinite(values[row] + points[row].sum()) and not unsure:
            counts[row] = (
                nit,
                nfev if SEARCHES else nit + nfev if AUTO else nit + 1,
                KEYS.index(ended or OUT_OF_ITERATIONS),
            )


def minimize_all(
    starts: Array,
    numbers: Any,
    run: Any,
    *,
    bounds: Any = None,
    data: Any = None,
    trace: bool = False,
    callback: Any = None,
    **keywords: Any,
) -> Result:
    def alone(row: Any) -> Any:
        return run(starts[row], numbers[row]) if HAS_PARAMS else run(starts[row])

    alone(np.isfinite(starts).all(axis=1).argmin())  # This refuses what is bad.
    keywords = check_settings(**keywords)
    lr, max_iter = keywords["lr"], keywords["max_iter"]
    settings = {name: value for name, value in keywords.items() if name != "lr"}
    if HAS_PARAMS:
        params, shared = numbers[0], numbers.count(numbers[0]) == len(numbers)
    data = columns(data)
    inputs = params, data
    low, high = sides(bounds if BOUNDED else None, starts.shape[1], *inputs)
    box = packed(low), packed(high)
    starts = np.ascontiguousarray(starts.clip(low, high) if BOUNDED else starts)
    x, f, g = np.empty_like(starts), np.empty(len(starts)), np.empty_like(starts)
    counts, measured = np.empty((len(starts), 3), int), np.empty((len(starts), MEASURED))
    last = min(max_iter, FIRST_LOOK) if LEAPS and ALONE else max_iter

    def run_part(rows: slice) -> None:
        found = tuple(array[rows] for array in (x, f, g, counts, measured))
        if HAS_PARAMS:
            own = (params,) if shared else np.array(numbers[rows])
        if ABREAST:
            with np.errstate(all="ignore"):
                descend_together(
                    starts[rows], found, last, keywords["auto_tol"], lr, settings, box, own
                )
        else:
            descend_each(
                starts[rows], found, last, keywords["auto_tol"], lr, settings, box, own, data
            )

    if ABREAST:
        size = math.ceil(len(starts) / math.ceil(len(starts) / HERD))
        for first in range(0, len(starts), size):
            run_part(slice(first, first + size))
    else:
        size = math.ceil(len(starts) / (4 * (os.cpu_count() or 1)))  # A few parts for each core.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(run_part, (slice(k, k + size) for k in range(0, len(starts), size))))
    nit, spent, ending = counts.T
    distance = measured[:, -1]
    results = Results(
        x=x,
        fun=signed(f),
        jac=signed(g),
        nit=nit,
        nfev=spent,
        success=np.isin(KEYS, SUCCESSES)[ending],
        reason=np.array([key.split()[0] for key in KEYS])[ending],
        trace=np.full(len(x), None),
        distance=distance,
    )
    again = {row: alone(row) for row in np.flatnonzero(ending < 0).tolist()}
    for row, one in again.items():
        for name, column in vars(results).items():
            column[row] = one[name]

    def message(row: int) -> Any:
        if MEASURED:
            (measures, distance) = measured[row]  # noqa: RUF059
        return (
            again[row]["message"] if row in again else ENDINGS[KEYS[ending[row]]].format(**quoted)
        )

    results.later = {
        "message": lambda: [*map(message, range(len(x)))],
        "point": lambda: [by_variable(row, *inputs) for row in x],
    }
    return results
