# Written by symgd 0.1.0 (format 1, checksum 64dd6b21ae22f0c2).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in range(n - 1))", "variables": ["x[]"], "method": "lbfgs", "stop": "gradient=1e-8"}
"""Minimise a formula by L-BFGS (Nocedal, 1980).

    f(x[]) = sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in range(n - 1))

Call minimize(start); its result has x, fun, jac, nit, nfev, success, reason and message.
The formula is in `objective` and `gradient`, and the method in `descend`.
"""

import inspect
import math
from types import SimpleNamespace

import numpy as np

VARIABLES = ("x",)
VECTORS = ("x",)  # Each takes n places in a point.


@np.errstate(all="ignore")
def objective(point):
    """f at a point, or at each of an array of points."""
    point = coordinates(point)
    if point.ndim > 1:
        return np.apply_along_axis(objective, -1, point)
    n = len(point)
    x = point
    t1 = x[1:] - x[:n - 1]*x[:n - 1]
    t2 = 1 - x[:n - 1]
    return (100*(t1*t1) + t2*t2).sum()


@np.errstate(all="ignore")
def gradient(point):
    """The exact gradient of f, in the shape of `point`."""
    point = coordinates(point)
    if point.ndim > 1:
        return np.apply_along_axis(gradient, -1, point)
    n = len(point)
    x = point
    grad = np.zeros(np.shape(point))
    t1 = x[1:] - x[:n - 1]*x[:n - 1]
    grad[1:] += 200*t1
    grad[:n - 1] += -400*t1*x[:n - 1] - 2*(1 - x[:n - 1])
    return grad


def coordinates(point):
    """A point, or an array of points, as floats."""
    point = np.asarray(point, float)
    n = point.shape[-1] if point.ndim else 0
    if n < 1:
        raise ValueError(f"A point has length n, not shape {point.shape}.")
    return point


@np.errstate(all="ignore")
def evaluate(point):
    """f and its gradient together, for the loop."""
    n = len(point)
    x = point
    grad = np.zeros(len(point))
    t1 = x[1:] - x[:n - 1]*x[:n - 1]
    grad[1:] += 200*t1
    t2 = 1 - x[:n - 1]
    grad[:n - 1] += -400*t1*x[:n - 1] - 2*t2
    return float((100*(t1*t1) + t2*t2).sum()), grad


def norm(v):
    """The Euclidean length, even where its square is out of range."""
    square = v @ v
    if 1e-280 < square < 1e280:
        return math.sqrt(square)
    largest = np.abs(v).max()
    return largest*np.linalg.norm(v/largest) if 0 < largest < np.inf else largest


def begin(start):
    """The state of a run, before any step."""
    x = start
    f, g = evaluate(x)
    rate = 0.0
    history = []
    return x, f, g, rate, history


def descend(state, nit, last, memory, gradient_tol):
    """Iterate from `nit` up to `last`, unless the run ends sooner.

    x <- x - t*H*g,  where H estimates the inverse Hessian
    from the last few steps s and changes y in the gradient
    """
    x, f, g, rate, history = state
    ended, nfev = "", 0
    moved = 1.0
    if nit == 0 and norm(g) < gradient_tol:
        last, ended = 0, "gradient"
    for nit in range(nit + 1, last + 1):
        if not rate:
            steepness = norm(g)
            rate = min(0.01*max(norm(x), 1.0)/steepness, 1e300) if steepness else 1.0
        d = -g
        weights = []
        for s, y, rho in history[::-1]:
            weight = rho*(s @ d)
            d = d - weight*y
            weights.append(weight)
        d = rate*d
        for s, y, rho in history:
            weight = weights.pop() - rho*(y @ d)
            d = d + weight*s
        # Wolfe search: find a t at which f is enough lower, and falls less steeply.
        t, short, long = 1.0, 0.0, math.inf
        while True:
            trial = x + t*d
            step = trial - x
            moved = norm(step)
            value, slope = evaluate(trial)
            nfev += 1
            fall = g @ step
            if not 0.0 < moved < math.inf and not short:
                trial = x
                slope = g
                step = np.zeros_like(x)
                value, moved = f, 0.0
                break
            if not -math.inf < value <= f + 1e-4*fall + 1e-15*abs(f):
                long = t
                if short:
                    t = short if short > 0.9*long else (short + long)/2.0
                else:  # The lowest point of a parabola through what is known.
                    excess = value - f - fall
                    t *= min(max(-0.5*fall/excess, 0.1), 0.5) if 0.0 < excess < math.inf else 0.1
            elif not slope @ step < 0.9*fall or t > 0.9*long or moved > 1e150 or value < -1e250:
                break
            else:
                short = t
                t = min(4.0*t, (t + long)/2.0)
        y = slope - g
        bend, turn = step @ y, norm(y)
        if 1e-300 + 1e-14*moved*turn < bend < math.inf and turn:
            history = (history + [(step, y, 1.0/bend)])[-memory:]
            rate = bend/turn/turn
        x = trial
        g = slope
        f = value
        if f < -1e250 or moved > 1e150:
            ended = "unbounded"
            break
        if norm(g) < gradient_tol:
            ended = "gradient"
            break
        if moved == 0.0:
            ended = "stalled"
            break
    if moved == 0.0:  # Staying put is no update.
        nit -= 1
    return (x, f, g, rate, history), nit, ended, nfev, (norm(g),)


ENDINGS = {
    "gradient": "The gradient rule was met: gradient norm {0:.3g} (tolerance {gradient_tol:g}).",
    "max-iter": "Out of iterations ({max_iter}). It ended with gradient norm {:.3g} (tolerance "
    "{gradient_tol:g}). Raise max_iter.",
    "start": "f is not a finite real number at the start. Start somewhere else.",
    "unbounded": "f falls without limit. Check the formula's signs, or set bounds.",
    "stalled": "No step improves f, and the rule is not met. It ended with gradient norm {:.3g} "
    "(tolerance {gradient_tol:g}). Loosen it, or start elsewhere.",
    "callback": "The callback raised StopIteration.",
}
REASONS = {"start": "undefined"}
SUCCESSES = ["gradient"]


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


@np.errstate(all="ignore")
def minimize(start, *, memory=10, gradient_tol=1e-08, max_iter=100000, trace=False, callback=None):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    x = np.array(start, float, ndmin=1)
    if x.ndim > 1 or not np.isfinite(coordinates(x)).all():
        raise ValueError("start must be one list of finite numbers.")
    if not 1 <= memory < math.inf or memory % 1:
        raise ValueError(f"memory must be a whole number, at least 1, not {memory}.")
    if not 0 < gradient_tol < math.inf:
        raise ValueError(f"gradient_tol must be positive and finite, not {gradient_tol}.")
    if not 1 <= max_iter < math.inf or max_iter % 1:
        raise ValueError(f"max_iter must be a whole number, at least 1, not {max_iter}.")
    memory, max_iter = int(memory), int(max_iter)
    settings = (memory, float(gradient_tol))
    state, nit, measures, stride = begin(x), 0, (), 4096
    nfev = 1
    path = [state[:3]] if trace else None
    watch = (trace or callback) and watcher(path, callback)
    ended = "" if math.isfinite(state[1]) else "start"
    while not ended:
        # The loop runs in stretches, so that it need not check whether anyone is watching.
        stretch = 1 if trace else getattr(callback, "every", 1) if callback else stride
        last = min(nit + stretch, max_iter)
        ahead, reached, ended, spent, measures = descend(state, nit, last, *settings)
        nfev += spent
        if reached > nit and watch and watch(ahead, reached):
            ended = "callback"
        state, nit = ahead, reached
        if not ended and nit == max_iter:
            ended = "max-iter"
    if trace:
        x, f, g = map(np.array, zip(*path, strict=True))
        path = Result(x=x, fun=f, jac=g)
    x, f, g = state[:3]
    message = ENDINGS[ended].format(*measures, max_iter=max_iter, gradient_tol=gradient_tol)
    return Result(
        x=np.array(x), fun=float(f), jac=np.array(g), nit=nit, nfev=nfev,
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
