# Written by symgd 0.1.0 (format 1, checksum 9a025977ab9a0d25).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "x0^2 + x1^2", "variables": ["x0", "x1"], "lr": 0.03, "max_iter": 5000, "stop": "step=1e-6"}
"""Minimise a formula by gradient descent at a fixed rate.

    f(x0, x1) = x0^2 + x1^2

Call minimize(start); its result has x, fun, jac, nit, nfev, success, reason and message.
The formula is in `objective` and `gradient`, and the method in `descend`.
"""

import inspect
import math
from types import SimpleNamespace

import numpy as np

VARIABLES = ("x0", "x1")


@np.errstate(all="ignore")
def objective(point):
    """f at a point, or at each of an array of points."""
    x0, x1 = coordinates(point)
    return x0**2 + x1**2


@np.errstate(all="ignore")
def gradient(point):
    """The exact gradient of f, in the shape of `point`."""
    x0, x1 = coordinates(point)
    grad = np.zeros(np.shape(point))
    grad[..., 0] = 2*x0
    grad[..., 1] = 2*x1
    return grad


def coordinates(point):
    """The variables one by one. They lie along the last axis."""
    point = np.asarray(point, float)
    if point.shape[-1:] != (2,):
        raise ValueError(f"A point has 2 values, one for each variable, not shape {point.shape}.")
    return point.T if point.ndim < 3 else np.moveaxis(point, -1, 0)


def evaluate(point):
    """f and its gradient in plain floats, which are quicker than arrays for one point."""
    x0, x1 = point
    return x0*x0 + x1*x1, (2.0*x0, 2.0*x1)


def begin(start):
    """The state of a run, before any step."""
    x0, x1 = start
    f, (g0, g1) = evaluate((x0, x1))
    return (x0, x1), f, (g0, g1)


def descend(state, nit, last, lr, step_tol):
    """Iterate from `nit` up to `last`, unless the run ends sooner.

    x <- x - lr*g
    """
    (x0, x1), f, (g0, g1) = state
    ended = ""
    for nit in range(nit + 1, last + 1):
        step0, step1 = lr*g0, lr*g1
        x0, x1 = x0 - step0, x1 - step1
        g0 = 2.0*x0
        g1 = 2.0*x1
        if -step_tol < step0 < step_tol and math.hypot(step0, step1) < step_tol:
            ended = "step"
            break
    f, (g0, g1) = evaluate((x0, x1))
    return ((x0, x1), f, (g0, g1)), nit, ended, (math.hypot(step0, step1),)


ENDINGS = {
    "step": "The step rule was met: last step {0:.3g} (tolerance {step_tol:g}).",
    "max-iter": "Out of iterations ({max_iter}). It ended with last step {:.3g} (tolerance "
    "{step_tol:g}). Raise max_iter, or change lr.",
    "start": "f is not a finite real number at the start. Start somewhere else.",
    "diverged": "The next step overflows. Lower lr, or check that f has a minimum.",
    "callback": "The callback raised StopIteration.",
}
REASONS = {"start": "undefined"}
SUCCESSES = ["step"]


class Result(SimpleNamespace):
    def __getitem__(self, name):
        return getattr(self, name)

    def __repr__(self):
        return "\n".join(f"{name:>8}: {value}" for name, value in vars(self).items())

    def __reduce__(self):  # Unpickling then needs only the standard library.
        return SimpleNamespace, (), vars(self)


def watcher(path, callback):
    """A function that records an iterate and shows it to the callback. It returns True to stop."""
    try:
        wants_result = "intermediate_result" in inspect.signature(callback).parameters
    except (TypeError, ValueError):
        wants_result = False

    def watch(state, nit):
        if path:
            path.append(state[:3])
        try:
            if wants_result:
                callback(intermediate_result=Result(x=np.array(state[0]), fun=state[1], nit=nit))
            elif callback:
                callback(np.array(state[0]))
        except StopIteration:
            return True

    return watch


def minimize(start, *, lr=0.03, step_tol=1e-06, max_iter=5000, trace=False, callback=None):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    x = np.array(start, float, ndmin=1)
    if x.shape != (2,) or not all(map(math.isfinite, x.tolist())):
        raise ValueError(f"start must be 2 finite numbers, one for each variable, not {x}.")
    if not 0 < lr < math.inf:
        raise ValueError(f"lr must be positive and finite, not {lr}.")
    if not 0 < step_tol < math.inf:
        raise ValueError(f"step_tol must be positive and finite, not {step_tol}.")
    if not 1 <= max_iter < math.inf or max_iter % 1:
        raise ValueError(f"max_iter must be a whole number, at least 1, not {max_iter}.")
    max_iter = int(max_iter)
    settings = (float(lr), float(step_tol))
    state, nit, measures, stride = begin(tuple(x.tolist())), 0, (), 4096
    path = [state[:3]] if trace else None
    watch = (trace or callback) and watcher(path, callback)
    ended = "" if math.isfinite(state[1]) else "start"
    while not ended:
        # The loop runs in stretches, so that it need not check whether anyone is watching.
        stretch = 1 if trace else getattr(callback, "every", 1) if callback else stride
        last = min(nit + min(stretch, stride), max_iter)
        ahead, reached, ended, measures = descend(state, nit, last, *settings)
        if not (math.isfinite(ahead[1]) and all(map(math.isfinite, ahead[0]))):
            stride = (reached - nit)//2  # Go back, and close in on where it went wrong.
            ended = "" if stride else "diverged"
            continue
        if reached > nit and watch and watch(ahead, reached):
            ended = "callback"
        state, nit = ahead, reached
        if not ended and nit == max_iter:
            ended = "max-iter"
    if trace:
        x, f, g = map(np.array, zip(*path, strict=True))
        path = Result(x=x, fun=f, jac=g)
    x, f, g = state[:3]
    message = ENDINGS[ended].format(*measures, max_iter=max_iter, step_tol=step_tol)
    return Result(
        x=np.array(x), fun=float(f), jac=np.array(g), nit=nit, nfev=nit + 1,
        success=ended in SUCCESSES, reason=REASONS.get(ended, ended), message=message, trace=path,
    )


SOURCE = __spec__ and __spec__.loader.get_source(__spec__.name)  # As it was when imported.


def minimize_many(starts, *, executor=None, **options):
    """`minimize` from each row of `starts`, here or on a concurrent.futures executor."""
    starts = np.array(starts, float, order="C")
    if starts.ndim != 2 or not len(starts) or not np.isfinite(starts).all():
        raise ValueError("starts must have a row for each start, and hold only finite numbers.")
    if executor:  # Each worker is sent the text of this file, so it needs only numpy.
        job = "exec(source, globals()) or minimize_many(part, **options)"
        given = {"source": SOURCE, "options": options}
        parts = np.array_split(starts, min(len(starts), 64))
        futures = [executor.submit(eval, job, {**given, "part": part}) for part in parts]
        results, join = [future.result() for future in futures], np.concatenate
    else:
        results, join = [minimize(start, **options) for start in starts], np.array
    fields = {name: [getattr(each, name) for each in results] for name in vars(results[0])}
    traces = fields.pop("trace")
    traces = (sum(traces, []) if executor else traces) if options.get("trace") else None
    return Result(**{name: join(rows) for name, rows in fields.items()}, trace=traces)
