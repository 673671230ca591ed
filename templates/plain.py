"""The minimiser for a slide: one numpy loop, from the same methods and rules."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from . import formula
from .choices import BOUNDED, MAXIMIZE, SCHEDULED
from .inputs import sides
from .loop import met, open_tally, prepare, schedule, tally, update

ENDLESS = False  # No rule is ever met.


def minimize(start: Any, *, params: Any = None, data: Any = None, **keywords: Any) -> Any:
    lr, max_iter = keywords["lr"], keywords["max_iter"]
    settings = {name: value for name, value in keywords.items() if name != "lr"}
    inputs = params, data
    low, high = sides(None, len(start), *inputs)
    x = np.array(start, float).clip(low, high) if BOUNDED else np.array(start, float)
    f = -formula.objective(x, *inputs) if MAXIMIZE else formula.objective(x, *inputs)
    g = -formula.gradient(x, *inputs) if MAXIMIZE else formula.gradient(x, *inputs)
    kept = prepare(**locals())
    tallies = open_tally(**locals())
    success = ENDLESS
    for nit in range(1, max_iter + 1):
        previous = f  # noqa: F841
        if SCHEDULED:
            rate = schedule(k=nit - 1, **locals(), **settings)
        step, *kept = update(*kept, x=x, g=g, nit=nit, lr=rate if SCHEDULED else lr, **settings)
        if BOUNDED:
            x, step = np.clip(x - step, low, high), np.clip(step, x - high, x - low)
        else:
            x = x - step
        f = -formula.objective(x, *inputs) if MAXIMIZE else formula.objective(x, *inputs)
        g = -formula.gradient(x, *inputs) if MAXIMIZE else formula.gradient(x, *inputs)
        tallies = tally(*tallies, **locals())
        if met(*tallies, **locals(), **settings):
            success = True
            break
    fun = formula.objective(x, *inputs)
    return SimpleNamespace(x=x, fun=fun, nit=nit, success=success and bool(np.isfinite(fun)))
