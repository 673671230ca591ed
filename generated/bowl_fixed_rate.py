# Written by symgd 0.1.0 (format 2, checksum b5428e21f0af82c3).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "x0^2 + x1^2", "variables": ["x0", "x1"], "lr": 0.03, "max_iter": 5000, "stop": "step=1e-6"}
"""Minimise f(x0, x1) = x0^2 + x1^2 by gradient descent at a fixed rate."""

import functools
import math
from inspect import isbuiltin, signature
from types import SimpleNamespace

import numpy as np

VARIABLES = ("x0", "x1")


def on_points(formula):
    """Let a formula take a list of numbers, or an array with a point along its last axis."""
    def at(point):
        point = np.asarray(point, float)
        if point.shape[-1:] != (len(VARIABLES),):
            raise ValueError(f"A point lists a value for each of {VARIABLES}, unlike {point}.")
        with np.errstate(all="ignore"):
            found, zero = formula(point.T), np.zeros(point.T.shape[1:])[()]
        return (np.array([p + zero for p in found]) if type(found) is tuple else found + zero).T
    return functools.wraps(formula)(at)


@on_points
def objective(point):
    x0, x1 = point
    return x0**2 + x1**2


@on_points
def gradient(point):
    x0, x1 = point
    return 2*x0, 2*x1


ENDINGS = {
    "step": "The step rule was met: last step {step_now:.3g} (tolerance {step_tol:g}).",
    "max-iter": "Out of iterations ({max_iter}). It ended with last step {step_now:.3g} (tolerance "
    "{step_tol:g}). Raise max_iter, or change lr.",
    "undefined start": "f is not a finite real number at the start. Start somewhere else.",
    "diverged": "The next step overflows. Lower lr, or check that f has a minimum.",
    "callback": "The callback raised StopIteration.",
}
STRETCH = 4096  # The most iterations that the loop runs unwatched.
bare_objective, bare_gradient = objective.__wrapped__, gradient.__wrapped__  # These check nothing.


def descend(state, nit, last, lr, step_tol):
    """Iterate from `nit` up to `last`, unless the run ends sooner:  x <- x - lr*g"""
    (x0, x1), f, (g0, g1) = state
    ended = ""
    for nit in range(nit + 1, last + 1):
        step0, step1 = lr*g0, lr*g1
        x0, x1 = x0 - step0, x1 - step1
        g0, g1 = bare_gradient((x0, x1))
        if -step_tol < step0 < step_tol and math.hypot(step0, step1) < step_tol:
            ended = "step"
            break
    f = float(objective((x0, x1)))
    step_now = math.hypot(step0, step1)
    return ((x0, x1), f, (g0, g1)), nit, ended, step_now


def minimize(start, *, lr=0.03, step_tol=1e-06, max_iter=5000, trace=False, callback=None):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    if not (0 < lr < math.inf and 0 < step_tol < math.inf):
        raise ValueError(f"lr and step_tol must be positive and finite, not {lr} and {step_tol}.")
    if not (1 <= max_iter < math.inf and max_iter % 1 == 0):
        raise ValueError(f"max_iter must be a whole number, at least 1, not {max_iter}.")
    lr, step_tol, max_iter = float(lr), float(step_tol), int(max_iter)
    x = np.array([*map(start.get, VARIABLES)] if isinstance(start, dict) else start, float, ndmin=1)
    if x.shape != (len(VARIABLES),) or not all(map(math.isfinite, x.tolist())):
        raise ValueError(f"start must be a finite number for each of {VARIABLES}, not {start}.")
    state = x.tolist(), float(objective(x)), gradient(x).tolist()
    nit, path, stride = 0, [state], STRETCH
    asks = callback is None or isbuiltin(callback) or [*signature(callback).parameters]
    ended, step_now = "" if math.isfinite(state[1]) else "undefined start", math.nan
    while not ended:  # The loop runs in stretches, so that it need not check who is watching.
        stretch = 1 if trace else STRETCH if callback is None else getattr(callback, "every", 1)
        last = min(nit + stretch, nit + stride, max_iter)
        ahead, reached, ended, step_now = descend(state, nit, last, lr, step_tol)
        if not all(map(math.isfinite, (*ahead[0], ahead[1]))):
            stride = (reached - nit)//2  # Go back, and close in on where it went wrong.
            ended = "" if stride else "diverged"
            continue
        state, nit = ahead, reached
        path += [state] if trace else []
        try:
            if asks == ["intermediate_result"]:
                callback(intermediate_result=Result(x=np.array(state[0]), fun=state[1], nit=nit))
            elif callback is not None:
                callback(np.array(state[0]))
        except StopIteration:
            ended = "callback"
        ended = ended or ("max-iter" if nit == max_iter else "")
    trace = Result(**dict(zip(("x", "fun", "jac"), map(np.array, zip(*path))))) if trace else None
    return Result(
        x=np.array(state[0]), point=dict(zip(VARIABLES, state[0])), fun=state[1],
        jac=np.array(state[2]), nit=nit, nfev=nit + 1, success=ended in ["step"],
        reason=ended.split()[0], trace=trace,
        message=ENDINGS[ended].format(step_now=step_now, step_tol=step_tol, max_iter=max_iter),
    )


class Result(dict):  # Its entries are attributes too, as in SciPy.
    def __init__(self, **fields):
        super().__init__(fields)
        self.__dict__ = fields

    def __repr__(self):
        return "\n".join(f"{name:>8}: {value}" for name, value in self.items())

    def __reduce__(self):  # Unpickling then needs only the standard library.
        return SimpleNamespace, (), dict(self)


def minimize_many(starts, *, executor=None, **options):
    """`minimize` from each row of `starts`, here or on a concurrent.futures executor."""
    starts = np.array(starts if len(starts) else [], float, ndmin=2)
    each = functools.partial(executor.map, chunksize=math.isqrt(len(starts))) if executor else map
    runs = [vars(result) for result in each(functools.partial(minimize, **options), starts)]
    return Result(**{name: np.array([run[name] for run in runs]) for name in runs[0]})


if __name__ == "__main__":
    print(minimize([0.55, -0.92]))
