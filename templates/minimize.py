"""`minimize`: check the input, run the loop in stretches, confirm the minimum, and report."""

import math
import time
from collections.abc import Callable
from inspect import isbuiltin, signature
from typing import Any

import numpy as np

from .choices import (
    ALONE,
    AT_START,
    AUTO,
    BATCHES,
    BOUNDED,
    COMPILED,
    CONSTRAINED,
    ENDINGS,
    FLOATS,
    GRID,
    HAS_ARRAYS,
    INLINE,
    LEAPS,
    MAXIMIZE,
    OUT_OF_ITERATIONS,
    PENALISED,
    POLES,
    RESTRICTED,
    SEARCHES,
    SIMPLE,
    SUCCESSES,
    SUMS,
    TIMED,
    VARIABLES,
    State,
)
from .confirm.judge import FIRST_LOOK, MARGIN, judge
from .constraints.limits import Limits
from .constraints.penalty import ROUND, Penalty
from .formula import HOT, check_positions, evaluate, packed
from .inputs import COVERS, by_variable, columns, complete, constants, quiet, sides, starting_point
from .limits import FAR
from .loop import begin, descend
from .methods.grid import first_corner
from .result import Result

STRETCH = 4096  # The most iterations that the loop runs unwatched.
CLOCK = 32  # The clock is read each time the run has grown by this part.

STATELESS = False  # The method and the rules keep nothing between iterations.

check_settings: Callable[..., Any] = dict
quoted: dict[str, Any] = {}  # the settings and measures that messages name


@quiet
def minimize(
    start: Any = None if GRID else ...,
    *,
    bounds: Any = None,
    params: Any = None,
    data: Any = None,
    trace: Any = False,
    callback: Any = None,
    **keywords: Any,
) -> Result:
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    if GRID:
        start = np.zeros(len(VARIABLES)) if start is None else start
    keywords = check_settings(**keywords)
    lr, max_iter = keywords["lr"], keywords["max_iter"]
    settings = {name: value for name, value in keywords.items() if name != "lr"}
    params = (
        constants(params) if COMPILED or HAS_ARRAYS or not SUMS else np.array(constants(params))
    )
    data = complete(columns(data))
    inputs = params, data
    x = starting_point(start, *inputs)
    elapsed, order = 0.0, None
    if COVERS:
        check_positions(len(x), *inputs)
    low, high = sides(bounds if BOUNDED else None, len(x), *inputs)
    if CONSTRAINED:
        held: Any = (Penalty if PENALISED else Limits)(x, low, high, params, data)
    box = packed(low), packed(high)
    if GRID:
        x = first_corner(low, high, keywords["points"])
    elif BOUNDED:
        x = x.clip(low, high)
    if PENALISED:
        held.open(x, keywords["auto_tol"])
        params, due = held.params(), ROUND
    state: State
    if STATELESS:
        state = packed(x), *evaluate(packed(x) if HOT or INLINE else x, *inputs)
    else:
        x = packed(x)
        state = begin(x, inputs)
    nit, nfev, path, stride, settled, looks = (
        0,
        0 if GRID else 1,
        [state],
        STRETCH,
        held.settled if PENALISED else keywords["auto_tol"] / MARGIN,
        0,
    )
    if TIMED:
        began = time.perf_counter()
    if BATCHES:
        epoch, shuffled = math.ceil(len(data[0]) / keywords["batch_size"]), -1
    asks = callback is None or isbuiltin(callback) or [*signature(callback).parameters]
    ended, distance, measures = (
        "" if GRID or math.isfinite(state[1]) else "undefined start",
        math.nan,
        math.nan,
    )
    if SIMPLE and held.clash:
        ended = "infeasible"
    while not ended:  # The loop runs in stretches, so that it need not check who is watching.
        stretch = (
            1
            if trace
            else (max_iter if SEARCHES and not COMPILED else STRETCH)
            if callback is None
            else getattr(callback, "every", 1)
        )
        if TIMED:
            stretch, elapsed = min(stretch, 1 + nit // CLOCK), time.perf_counter() - began
        if BATCHES:
            stretch = min(stretch, epoch - nit % epoch)
            if shuffled != nit // epoch:  # Each pass through the rows has its own order.
                shuffled, seed = nit // epoch, keywords["seed"]
                order = np.random.default_rng([seed, shuffled]).permutation(len(data[0]))
        if not SEARCHES:
            last = min(nit + stretch, nit + stride, max_iter)
        elif PENALISED:
            last = min(nit + stretch, max_iter, due)
        elif LEAPS and ALONE:
            last = min(nit + stretch, max_iter, FIRST_LOOK * 2**looks)
        else:
            last = min(nit + stretch, max_iter)
        if SEARCHES and AUTO:
            state, nit, ended, nfev, measures = descend(
                state, nit, last, nfev, settled, elapsed, order, lr, settings, box, inputs
            )
        else:
            ahead, reached, ended, nfev, measures = descend(
                state, nit, last, nfev, settled, elapsed, order, lr, settings, box, inputs
            )
            if not SEARCHES and not is_finite(ahead):
                stride = (reached - nit) // 2  # Go back, and close in on where it went wrong.
                ended = "" if stride else mishap(state, ahead)
                continue
            if (SEARCHES or AT_START) and reached == nit:
                break
            state, nit = ahead, reached
        if PENALISED:
            if ended in ("auto", "unbounded") or (not ended and nit == due):
                ended, point, distance = held.enforce(state[0], state[2], ended)
                params, settled, due = held.params(), held.settled, nit + ROUND
                if point is state[0]:  # What the method has learnt still holds.
                    state = point, *evaluate(point, *inputs), *state[3:]
                else:
                    state = begin(point, inputs)
        elif AUTO:
            state, ended, distance, nfev, settled, looks = judge(
                state,
                ended,
                distance,
                nfev,
                settled,
                looks,
                nit,
                x,
                keywords["auto_tol"],
                box,
                inputs,
            )
        path += [state] if trace else []
        try:
            if asks == ["intermediate_result"]:
                callback(
                    intermediate_result=Result(
                        x=np.array(state[0]),
                        fun=signed((held.bare(state) if PENALISED else state)[1]),
                        nit=nit,
                    )
                )
            elif callback is not None:
                callback(np.array(state[0]))
        except StopIteration:
            ended = "callback"
        ended = ended or (OUT_OF_ITERATIONS if nit == max_iter else "")
    if CONSTRAINED:
        violation, multipliers, bound_multipliers, conflict = held.report(
            np.array(state[0]),
            np.array(state[2]),
            held.pulls if PENALISED else 0 * held.factors,
            ended,
        )
    else:
        violation, multipliers, bound_multipliers = None, None, None
    if PENALISED:
        state, nfev, params = held.bare(state), nfev + held.nfev, held.fixed
        path = [*map(held.bare, path if trace else ())]
    if GRID and not math.isfinite(state[1]):
        ended = "undefined everywhere"
    trace = Result(**dict(zip(("x", "fun", "jac"), columns_of(path)))) if trace else None
    return Result(
        x=np.array(state[0]),
        point=by_variable(state[0], *inputs),
        fun=signed(state[1] if FLOATS else float(state[1])),
        jac=signed(np.array(state[2])),
        nit=nit,
        nfev=nfev if SEARCHES else nit + nfev if AUTO else nit + 1,
        success=ended in SUCCESSES,
        reason=ended.split()[0],
        trace=trace,
        distance=distance,
        violation=violation,
        multipliers=multipliers,
        bound_multipliers=bound_multipliers,
        message=ENDINGS[ended].format(**quoted),
    )


def is_finite(state: State) -> Any:
    if FLOATS:
        return all(map(math.isfinite, (*state[0], state[1])))
    return math.isfinite(state[1]) and np.isfinite(state[0]).all()


def mishap(state: State, ahead: State) -> str:
    """Why a fixed step led to no number."""
    if not (RESTRICTED or POLES):
        return "diverged"
    return "undefined step" if max(*np.abs(ahead[0]), abs(state[1])) < FAR else "diverged"


def columns_of(path: list[State]) -> Any:
    if MAXIMIZE:
        return (sign * np.array(column) for sign, column in zip((1, -1, -1), zip(*path)))
    return map(np.array, zip(*path))


def signed(value: Any) -> Any:
    """Back in the formula's own sign."""
    return -value if MAXIMIZE else value
