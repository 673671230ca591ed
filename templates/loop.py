"""The one loop.

A method or a rule is a file of functions. Each takes first what it keeps from one iteration to the
next, and then any of the loop's variables and settings by name. The generator copies the chosen
ones into the loop.
"""

import math
from typing import Any

import numpy as np

from . import formula, schedules
from .choices import (
    ALONE,
    AT_START,
    AUTO,
    BATCHES,
    BOUNDED,
    COMPILED,
    EARLY,
    FENCED,
    FLOATS,
    GRID,
    IDLES,
    INLINE,
    NEEDS_VALUE,
    ON_FLOATS,
    QUASI,
    RISES,
    RULE,
    SCHEDULED,
    SEARCHES,
    WAVY,
    Inputs,
    State,
    Vector,
    by_name,
)
from .formula import HOT, evaluate, slope_at
from .limits import DEEP, FAR
from .methods import adaptive, gd
from .stops import step as step_rule
from .vectors import norm

STUCK = "stalled"  # How a run ends that has no direction to take.
DESCENDS = True  # The method follows the gradient.

prepare, update, search = by_name(lambda: ()), by_name(gd.update), by_name(adaptive.search)
schedule, next_batch = by_name(schedules.cosine), by_name(schedules.next_batch)
resume = suspend = by_name(lambda: ())
open_tally, tally = by_name(lambda: ()), by_name(lambda: ())
met = met_at_start = by_name(step_rule.met)
measure = by_name(step_rule.measure)


def begin(x: Vector, inputs: Inputs) -> State:
    f, g = evaluate(x, *inputs)
    kept = prepare(**locals())
    tallies = open_tally(**locals())
    return x, f, g, kept, tallies


def descend(
    state: State,
    nit: int,
    last: int,
    nfev: int,
    settled: float,
    elapsed: float,
    order: Any,
    lr: float,
    settings: dict[str, Any],
    box: tuple[Vector, Vector],
    inputs: Inputs,
) -> tuple[Any, ...]:
    """Iterate from `nit` up to `last`, unless the run ends sooner."""
    x: Vector
    f: float
    g: Vector
    low: Vector
    high: Vector
    x, f, g, kept, tallies = state
    low, high = box
    ended = ""
    if COMPILED and FLOATS:
        kept = resume(*kept, **locals(), **settings)
    if FENCED:
        home = formula.side(x, *inputs)  # noqa: F841
    if EARLY:
        step = np.zeros_like(x)
        previous, moved = f, math.inf
    if AT_START and nit == 0 and met_at_start(*tallies, **locals(), **settings):
        last, ended = 0, RULE
    for nit in range(nit + 1, last + 1):  # noqa: B020
        previous = f  # noqa: F841
        if SEARCHES:
            if BOUNDED:
                free = ((x > low) | (g < 0.0)) & ((x < high) | (g > 0.0))
                pull = np.where(free, g, 0.0)  # The gradient, less what only presses on a bound.
            steepness = norm(pull if BOUNDED else g)
            if (
                WAVY and DESCENDS and not (RISES or QUASI) and not steepness < math.inf
            ):  # There is no direction to take.
                moved, ended = 0.0, STUCK
                break
            trial, value, slope, step, moved, nfev, *kept = search(
                *kept, push=pull if BOUNDED else g, **locals(), **settings
            )
            x, f, g = trial, value, slope
            if not (RISES or GRID) and (f < DEEP or moved > FAR):
                ended = "unbounded"
                break
        else:
            if BATCHES:
                batch = next_batch(**locals(), **settings)
                g = slope_at(x, *inputs, batch=batch)
            if SCHEDULED:
                rate = schedule(k=nit - 1, **locals(), **settings)
            step, *kept = update(
                *kept, x=x, g=g, nit=nit, lr=rate if SCHEDULED else lr, inputs=inputs, **settings
            )
            if BOUNDED:
                trial = np.clip(x - step, low, high)
                step = x - trial
                x = trial
            else:
                x = x - step
            moved = norm(step)
            if NEEDS_VALUE:
                f, g = evaluate(x, *inputs)
                if not math.isfinite(f):
                    break
            elif not BATCHES:
                g = slope_at(x, *inputs, batch=None)
        tallies = tally(*tallies, **locals())
        if met(*tallies, **locals(), **settings):
            ended = RULE
            break
        if SEARCHES and not (IDLES or ALONE or GRID) and moved == 0.0:
            ended = "stalled"
            break
    if ON_FLOATS and not (HOT or INLINE):
        f = float(formula.objective(x, *inputs))
    elif not (SEARCHES or NEEDS_VALUE):
        f, g = evaluate(x, *inputs)
    if COMPILED and FLOATS:
        kept = suspend(*kept)
    measures = measure(*tallies, **locals())
    if SEARCHES and not (IDLES or GRID or AUTO):
        nit -= moved == 0.0  # Staying put is no update.
    return (x, f, g, kept, tallies), nit, ended, nfev, measures
