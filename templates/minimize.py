"""`minimize`: check the input, run the loop in stretches, confirm the minimum, and report."""

import math
import time
from collections.abc import Callable
from inspect import isbuiltin, signature, unwrap
from typing import Any

import numpy as np

from . import formula
from .choices import (
    ALONE,
    AT_START,
    AUTO,
    BATCHES,
    BOUNDED,
    CLEAR,
    COMPILED,
    CORNERS,
    DIRECT,
    EDGES,
    ENDINGS,
    FLOATS,
    GRID,
    HAS_EDGES,
    KINKS,
    MAXIMIZE,
    OUT_OF_ITERATIONS,
    POLES,
    RESTRICTED,
    SEARCHES,
    SUCCESSES,
    SUMS,
    TIMED,
    VARIABLES,
    Array,
    Inputs,
    State,
)
from .confirm.corners import Rounded, locate_at_corners
from .confirm.curvature import distance_in_bowl, floors, newton_step
from .confirm.survey import Survey
from .formula import check_positions, evaluate, packed
from .inputs import COVERS, by_variable, columns, complete, constants, quiet, sides, starting_point
from .limits import FAR
from .loop import begin, descend
from .result import Result
from .stops.auto import is_auto
from .vectors import norm

STRETCH = 4096  # The most iterations that the loop runs unwatched.
FIRST_LOOK = 1000  # A run this long is surveyed, and again each time it doubles, in case it crawls.
MOST_LOOKS = 100  # A run that stops this often short of a minimum has stalled.
MARGIN = 100  # The steps must be this many times shorter than the tolerance, for a first look.
HOPELESS = 1e-40  # Steps this much shorter than the way travelled will not get there.
MOST_GRID = 10**9
LEAPS = False  # The method moves to the points that the survey finds.
quoted: dict[str, Any] = {}  # the settings that messages name
CLOCK = 32  # The clock is read each time the run has grown by this part.

check_settings: Callable[..., Any] = dict  # noqa: E731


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
    x = starting_point(start)
    keywords = check_settings(**keywords)
    lr, max_iter = keywords["lr"], keywords["max_iter"]
    settings = {name: value for name, value in keywords.items() if name != "lr"}
    params = np.array(constants(params)) if SUMS and not COMPILED else constants(params)
    data = complete(columns(data))
    inputs = params, data
    elapsed, order = 0.0, None
    if COVERS:
        check_positions(len(x), data)
    low, high = sides(bounds if BOUNDED else None, len(x))
    box = packed(low), packed(high)
    if GRID:
        check_grid(low, high, keywords["points"])
        x = low
    elif BOUNDED:
        x = x.clip(low, high)
    x = packed(x)
    state = begin(x, inputs)
    nit, nfev, path, stride, distance, measures = (
        0,
        0 if GRID else 1,
        [state],
        STRETCH,
        math.nan,
        math.nan,
    )
    origin, settled, looks = x, keywords["auto_tol"] / MARGIN, 0
    if TIMED:
        began = time.perf_counter()
    if BATCHES:
        epoch, shuffled = math.ceil(len(data[0]) / keywords["batch_size"]), -1
    asks = callback is None or isbuiltin(callback) or [*signature(callback).parameters]
    ended = "" if GRID or math.isfinite(state[1]) else "undefined start"
    while not ended:  # The loop runs in stretches, so that it need not check who is watching.
        stretch = 1 if trace else STRETCH if callback is None else getattr(callback, "every", 1)
        if TIMED:
            stretch, elapsed = min(stretch, 1 + nit // CLOCK), time.perf_counter() - began
        if BATCHES:
            stretch = min(stretch, epoch - nit % epoch)
            if shuffled != nit // epoch:  # Each pass through the rows has its own order.
                shuffled = nit // epoch
                order = np.random.default_rng([keywords["seed"], shuffled]).permutation(
                    len(data[0])
                )
        if LEAPS and ALONE:
            last = min(nit + stretch, max_iter, FIRST_LOOK * 2**looks)
        else:
            last = (
                min(nit + stretch, max_iter)
                if SEARCHES
                else min(nit + stretch, nit + stride, max_iter)
            )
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
                if RESTRICTED or POLES:
                    tame = np.abs(ahead[0]).max() < FAR and abs(state[1]) < FAR
                    ended = "" if stride else "undefined step" if tame else "diverged"
                else:
                    ended = "" if stride else "diverged"
                continue
            if (SEARCHES or AT_START) and reached == nit:
                break
            state, nit = ahead, reached
        if DIRECT and is_auto(ended):
            distance = distance_in_bowl(
                state[0], state[2], origin, keywords["auto_tol"], box, inputs
            )
            nfev += 2 * len(x)
        if CLEAR and is_auto(ended):
            here = np.array(state[0])
            probe = keywords["auto_tol"] * (norm(here) + min(math.dist(here, origin), 1) or 1)
            distance = newton_step(
                downhill if MAXIMIZE else formula.gradient,
                here,
                np.array(state[2]),
                np.full(len(x), probe),
                low,
                high,
            )[1]
            nfev, settled = nfev + 2 * len(x), settled / MARGIN
            ended = ended if distance >= 0 else "" if settled > HOPELESS else "stalled"
        elif (
            AUTO
            and not CLEAR
            and (
                is_unsure(ended, distance)
                or (
                    LEAPS
                    and (
                        ended == "unbounded"
                        or (ALONE and not ended and nit == FIRST_LOOK * 2**looks)
                    )
                )
            )
        ):
            found, point, distance, nfev = survey(state, origin, nfev, low, high, inputs)
            if LEAPS and ALONE:
                ended = found
            else:
                near = is_near(state, point, origin, keywords["auto_tol"])
                ended = (
                    ended
                    if found == "auto" and near
                    else found
                    if LEAPS and found != "auto"
                    else ""
                )
                distance += math.dist(point, state[0])
            if LEAPS:
                if ALONE or not near:
                    state = begin(packed(point), inputs)
                ended, looks = ended or ("stalled" if looks == MOST_LOOKS else ""), looks + 1
            else:
                settled /= MARGIN  # Ask again when the steps are smaller still.
                ended = ended or ("" if settled > HOPELESS else "stalled")
        path.extend([state] if trace else [])
        try:
            if asks == ["intermediate_result"]:
                callback(
                    intermediate_result=Result(x=np.array(state[0]), fun=signed(state[1]), nit=nit)
                )
            elif callback is not None:
                callback(np.array(state[0]))
        except StopIteration:
            ended = "callback"
        ended = ended or (OUT_OF_ITERATIONS if nit == max_iter else "")
    if GRID and not math.isfinite(state[1]):
        ended = "undefined everywhere"
    x, f, g = state[:3]
    trace = Result(**dict(zip(("x", "fun", "jac"), columns_of(path)))) if trace else None
    return Result(
        x=np.array(x),
        point=by_variable(x),
        fun=signed(float(f)),
        jac=signed(np.array(g)),
        nit=nit,
        nfev=nfev if SEARCHES else nit + nfev if AUTO else nit + 1,
        success=ended in SUCCESSES,
        reason=ended.split()[0],
        trace=trace,
        distance=distance if CLEAR or ended in SUCCESSES else math.nan,
        message=ENDINGS[ended].format(**quoted),
    )


def is_unsure(ended: str, distance: float) -> bool:
    return is_auto(ended) and (not DIRECT or math.isnan(distance))


def is_finite(state: State) -> Any:
    if FLOATS:
        return all(map(math.isfinite, (*state[0], state[1])))
    return math.isfinite(state[1]) and np.isfinite(state[0]).all()


def downhill(point: Array) -> Any:
    return -formula.gradient(point)


def columns_of(path: list[State]) -> Any:
    if MAXIMIZE:
        return (sign * np.array(column) for sign, column in zip((1, -1, -1), zip(*path)))
    return map(np.array, zip(*path))


def signed(value: Any) -> Any:
    """Back in the formula's own sign."""
    return -value if MAXIMIZE else value


def check_grid(low: Array, high: Array, points: int) -> None:
    if not np.isfinite(high - low).all() or points ** int((low < high).sum()) > MOST_GRID:
        raise ValueError(
            f"A grid needs closed bounds and at most {MOST_GRID:,} points, not {points}^{len(low)}."
        )


def survey(
    state: State, start: Any, nfev: int, low: Array, high: Array, inputs: Inputs
) -> tuple[str, Array, float, int]:
    """What a close look around the last point finds."""
    if HAS_EDGES:
        floors, ceilings = sides(EDGES, len(start))
        low, high = np.maximum(low, floors), np.minimum(high, ceilings)
    params, data = inputs
    here, numbers = np.array(state[0]), np.array(params)
    around = Survey(
        lambda point: evaluate(point, *inputs),
        here,
        np.array(start),
        low,
        high,
        slopes=lambda point: unwrap(formula.gradient)(point, numbers, data),
        fences=lambda point: formula.side(point, *inputs),
    )
    with np.errstate(all="ignore"):
        if CORNERS:
            found, point, distance = locate_at_corners(
                around, Rounded(formula.objective, formula.gradient, numbers, data), here
            )
        else:
            found, point, distance = around.locate(here) if KINKS or POLES else around.examine(here)
    return found, point, distance, nfev + around.nfev


def is_near(state: State, point: Array, start: Any, auto_tol: float) -> bool:
    x = np.array(state[0])
    floor = floors(x, np.array(start))
    return bool(np.all(np.abs(point - x) <= auto_tol * (np.abs(x) + floor)))
