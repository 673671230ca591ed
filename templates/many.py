"""`minimize_many`. With numba, threads share the starts, since compiled code holds no lock."""

import functools
import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from .choices import (
    ALONE,
    AUTO,
    BOUNDED,
    COMPILED,
    ENDINGS,
    LEAPS,
    OUT_OF_ITERATIONS,
    SEARCHES,
    SUCCESSES,
    VARIABLES,
    Array,
    Inputs,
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

SWIFT = False  # Most runs need nothing but compiled code.
MEASURED = 1  # The count of numbers that a message may quote.
KEYS = tuple(ENDINGS)


def minimize_many(starts: Any, *, executor: Any = None, **options: Any) -> Result:
    """`minimize` from each row of `starts`, here or on a concurrent.futures executor."""
    starts = np.array(starts if len(starts) else [], float, ndmin=2)
    if SWIFT and not (executor or options.get("trace") or options.get("callback") is not None):
        minimize(
            starts[np.isfinite(starts).all(axis=1).argmin()], **options
        )  # This refuses what is bad.
        return minimize_all(starts, functools.partial(minimize, **options), **options)
    if COMPILED and not executor:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return minimize_many(starts, executor=pool, **options)
    each = functools.partial(executor.map, chunksize=math.isqrt(len(starts))) if executor else map
    runs = [vars(result) for result in each(functools.partial(minimize, **options), starts)]
    return Result(**{name: np.array([run[name] for run in runs]) for name in runs[0]})


class Results(Result):
    """Wording ten thousand messages takes longer than their runs, so that waits until asked for."""

    __slots__ = ("later",)
    later: dict[str, Any]

    def __missing__(self, name: str) -> Any:
        self[name] = vars(self)[name] = np.array(self.later[name]())
        return self[name]

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self.later else super().__getattribute__(name)

    def __reduce__(self) -> Any:
        return Result(**self | {name: self[name] for name in self.later}).__reduce__()


def descend_each(
    starts: Array,
    found: tuple[Array, ...],
    last: int,
    auto_tol: float,
    lr: float,
    settings: Any,
    box: Any,
    inputs: Inputs,
) -> None:
    """Run the loop once from each start. The ending -1 marks a run that needs more than that."""
    start: Vector
    points, values, gradients, counts, measured = found
    elapsed, order, settled = 0.0, None, auto_tol / MARGIN
    for row, start in enumerate(starts):
        state, nfev = begin(1.0 * start, inputs), 1
        counts[row] = 0, 0, -1
        if not math.isfinite(state[1]):
            continue
        state, nit, ended, nfev, measures = descend(
            state, 0, last, nfev, settled, elapsed, order, lr, settings, box, inputs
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
    run: Any,
    *,
    bounds: Any = None,
    params: Any = None,
    data: Any = None,
    trace: bool = False,
    callback: Any = None,
    **keywords: Any,
) -> Result:
    keywords = check_settings(**keywords)
    lr, max_iter = keywords["lr"], keywords["max_iter"]
    settings = {name: value for name, value in keywords.items() if name != "lr"}
    params = constants(params)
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
        descend_each(starts[rows], found, last, keywords["auto_tol"], lr, settings, box, inputs)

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
    again = {row: run(starts[row]) for row in np.flatnonzero(ending < 0).tolist()}
    for row, one in again.items():
        for name, column in results.items():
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
