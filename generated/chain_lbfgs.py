# Written by symgd 0.1.0 (format 2, checksum 6b104a4931738ff0).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in range(n - 1))", "variables": ["x[]"], "method": "lbfgs", "stop": "gradient=1e-8"}
"""Minimise f(x[]) = sum(100*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in range(n - 1)) by
L-BFGS (Nocedal, 1980).
"""

import functools
import math
from inspect import isbuiltin, signature
from types import SimpleNamespace

import numpy as np

VARIABLES = ("x",)


def on_points(formula):
    """Let a formula take a list of numbers, or an array with a point along its last axis."""
    def at(point):
        point = np.asarray(point, float)
        layout(point.shape[-1] if point.ndim else 0)
        with np.errstate(all="ignore"):
            if point.ndim > 1:
                found = np.apply_along_axis(formula, -1, point)
            else:
                found = np.asarray(formula(point), float)[()]
        return found
    return functools.wraps(formula)(at)


@on_points
def objective(point):
    n = len(point)
    x = point
    t1 = x[1:] - x[:n - 1]*x[:n - 1]
    t2 = 1 - x[:n - 1]
    return (100*(t1*t1) + t2*t2).sum()


@on_points
def gradient(point):
    n = len(point)
    x = point
    grad = np.zeros(len(point))
    t1 = x[1:] - x[:n - 1]*x[:n - 1]
    grad[1:] += 200*t1
    grad[:n - 1] += -400*t1*x[:n - 1] - 2*(1 - x[:n - 1])
    return grad


def shapes(length):
    """Of each array, where a point has this length."""
    n = length
    return {"x": (n,)}


def quiet(function):
    """Without numpy's warnings, since a run expects to meet overflow."""
    @functools.wraps(function)
    def quietly(*args, **named):
        with np.errstate(all="ignore"):
            return function(*args, **named)
    return quietly


ENDINGS = {
    "gradient": "The gradient rule was met: gradient norm {gradient_now:.3g} (tolerance "
    "{gradient_tol:g}).",
    "max-iter": "Out of iterations ({max_iter}). It ended with gradient norm {gradient_now:.3g} "
    "(tolerance {gradient_tol:g}). Raise max_iter.",
    "undefined start": "f is not a finite real number at the start. Start somewhere else.",
    "unbounded": "f falls without limit. Check the formula's signs, or set bounds.",
    "stalled": "No step improves f, and the rule is not met. It ended with gradient norm "
    "{gradient_now:.3g} (tolerance {gradient_tol:g}). Loosen it, or start elsewhere.",
    "callback": "The callback raised StopIteration.",
}
FAR = 1e100  # A run that gets this far has run away. Its squares are still in range.
DEEP = -1e250  # So has one that falls this low.
TINY = 1e-300  # About the least that can be divided by.
ROUNDING = 1e-15  # The share of a value that a few operations may lose.
FIRST_STEP = 0.01  # as a share of the start's size
ENOUGH = 1e-4  # of the fall that the slope promises (Armijo's condition)
LEVELLED = 0.9  # A search goes on while the slope is still this share of what it was (Wolfe's).
SURPRISE = 0.05  # Steps grow until f strays from a parabola by this share of its change.
GROWTH = 8.0  # The most that a step may outgrow the last one, lest it leap over a hill.
bare_objective, bare_gradient = objective.__wrapped__, gradient.__wrapped__  # These check nothing.


def evaluate(x):
    """What is minimised, and its gradient."""
    return float(bare_objective(x)), bare_gradient(x)


def norm(v):
    """The Euclidean length, even where its square is out of range."""
    square = v.dot(v)
    if TINY < square < math.inf or square != square:
        return math.sqrt(square)
    largest = float(np.abs(v).max())
    return largest*norm(v/largest) if 0.0 < largest < math.inf else largest


def room_for(pairs, length):
    shape = pairs, length
    return np.zeros(shape), np.zeros(shape), np.zeros(pairs), np.zeros((pairs, pairs)), 0


def times_estimate(history, rate, d):
    """H*d, by the two-loop recursion in its compact form (Byrd, Nocedal and Schnabel, 1994)."""
    steps, turns, bends, inverse, count = history
    if not count:
        return rate*d
    weights = inverse.dot(steps.dot(d))  # On small arrays, `dot` takes half the time of `@`.
    d = rate*(d - weights.dot(turns))
    return d + (bends*weights - turns.dot(d)).dot(inverse).dot(steps)


def remember(history, s, y, bend, memory):
    steps, turns, bends, inverse, count = history
    if count == len(bends) < memory:  # Rows of zeros do nothing, until they are filled.
        steps, turns, bends, inverse, _ = room_for(min(memory, 2*count + 10), len(s))
        steps[:count], turns[:count], bends[:count], inverse[:count, :count] = history[:4]
    k = count % memory
    steps[k], turns[k], bends[k], inverse[k] = s, y, bend, 0.0
    inverse[:, k] = inverse.dot(steps.dot(turns[k])/-bend)
    inverse[k, k] = 1.0/bend
    return steps, turns, bends, inverse, count + 1


def begin(x):
    f, g = evaluate(x)
    history = room_for(0, len(x))
    rate, reach = 0.0, FIRST_STEP*max(norm(x), 1.0)
    return x, f, g, rate, history, reach


def descend(state, nit, last, nfev, memory, gradient_tol):
    """Iterate from `nit` up to `last`, unless the run ends sooner.

    x <- x - t*H*g,  where H estimates the inverse Hessian
    from the last few steps s and changes y in the gradient
    """
    x, f, g, rate, history, reach = state
    ended = ""
    step = np.zeros_like(x)
    moved = math.inf
    if nit == 0 and norm(g) < gradient_tol:
        last, ended = 0, "gradient"
    for nit in range(nit + 1, last + 1):
        if not rate:
            rate = min(FIRST_STEP*max(norm(x), 1.0)/(norm(g) or 1.0), 1.0/TINY)
        d = -g
        d = times_estimate(history, rate, d)
        # Wolfe's search: find a t at which f is enough lower, and falls less steeply.
        length = norm(d)
        t, short, long = reach/length if length > reach else 1.0, 0.0, math.inf
        while True:
            trial = x + t*d
            step = trial - x
            value, slope = evaluate(trial)
            moved, nfev = norm(step), nfev + 1
            fall, end = g @ step, slope @ step
            if not short and not 0.0 < moved < math.inf:
                trial = x
                value, slope = f, g
                step = np.zeros_like(x)
                moved = 0.0
                break
            bumpy = False
            if moved*GROWTH > reach:  # If f strays far from a parabola, a hill may lie between.
                stray = abs(value - f - (fall + end)/2.0) - ROUNDING*abs(f)
                leeway = SURPRISE*(abs(fall) + abs(end))
                bumpy = stray > leeway + (abs(end - fall)/2.0 if end > fall else leeway)
                reach = moved*(1 + (leeway/stray)**0.5 if 0 < leeway < stray*GROWTH**2 else GROWTH)
            if not -math.inf < value <= f + ENOUGH*fall + ROUNDING*abs(f) or (bumpy and t > short):
                long = t
                if short:
                    t = short if short + TINY > LEVELLED*long else (short + long)/2.0
                else:  # Go to the lowest point of a parabola, but from a tenth to half of the way.
                    excess = value - f - fall
                    t *= min(max(-0.5*fall/excess, 0.1), 0.5) if 0.0 < excess < math.inf else 0.1
            elif not end < LEVELLED*fall or t + TINY > LEVELLED*long or moved > FAR or value < DEEP:
                break
            else:
                short = t
                t = min(t*min(4.0, reach/moved), (t + long)/2.0)
        y = slope - g
        bend, turn = step @ y, norm(y)
        if TINY + ROUNDING*moved*turn < bend < math.inf and turn:
            history = remember(history, step, y, bend, memory)
            rate = bend/turn/turn
        x, f, g = trial, value, slope
        if f < DEEP or moved > FAR:
            ended = "unbounded"
            break
        if norm(g) < gradient_tol:
            ended = "gradient"
            break
        if moved == 0.0:
            ended = "stalled"
            break
    gradient_now = norm(g)
    nit -= moved == 0.0  # Staying put is no update.
    return (x, f, g, rate, history, reach), nit, ended, nfev, gradient_now


@quiet
def minimize(
    start, *, memory=10, gradient_tol=1e-08, max_iter=100000, trace=False,
    callback=None,
):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    if not (
        1 <= memory < math.inf and memory % 1 == 0 and 1 <= max_iter < math.inf
        and max_iter % 1 == 0
    ):
        raise ValueError(
            f"memory and max_iter must be a whole number, at least 1, not {memory} and {max_iter}."
        )
    if not 0 < gradient_tol < math.inf:
        raise ValueError(f"gradient_tol must be positive and finite, not {gradient_tol}.")
    memory, gradient_tol, max_iter = int(memory), float(gradient_tol), int(max_iter)
    parts = [start.get(name, np.nan) for name in VARIABLES] if isinstance(start, dict) else [start]
    x = np.concatenate([np.asarray(part, float).ravel() for part in parts])
    found = [*layout(len(x)).values()]
    if not np.isfinite(x).all() or [*map(np.shape, parts)] not in (found, [x.shape], [()]):
        raise ValueError(f"start must be finite numbers for {VARIABLES}, in the shapes {found}.")
    state = begin(x)
    nit, nfev, path = 0, 1, [state]
    asks = callback is None or isbuiltin(callback) or [*signature(callback).parameters]
    ended, gradient_now = "" if math.isfinite(state[1]) else "undefined start", math.nan
    while not ended:  # The loop runs in stretches, so that it need not check who is watching.
        stretch = 1 if trace else max_iter if callback is None else getattr(callback, "every", 1)
        last = min(nit + stretch, max_iter)
        ahead, reached, ended, nfev, gradient_now = descend(
            state, nit, last, nfev, memory, gradient_tol,
        )
        if reached == nit:
            break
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
        x=np.array(state[0]), point=by_variable(state[0]), fun=float(state[1]),
        jac=np.array(state[2]), nit=nit, nfev=nfev, success=ended in ["gradient"],
        reason=ended.split()[0], trace=trace,
        message=ENDINGS[ended].format(
            gradient_now=gradient_now, gradient_tol=gradient_tol, max_iter=max_iter,
        ),
    )


class Result(dict):  # Its entries are attributes too, as in SciPy.
    def __init__(self, **fields):
        super().__init__(fields)
        self.__dict__ = fields

    def __repr__(self):
        return "\n".join(f"{name:>8}: {value}" for name, value in self.items())

    def __reduce__(self):  # Unpickling then needs only the standard library.
        return SimpleNamespace, (), dict(self)


def layout(length):
    """The shape of each variable, once it is sure that the point and the given arrays fit."""
    wanted = shapes(length)
    found = {name: wanted[name] for name in VARIABLES}
    if sum(map(math.prod, found.values())) != length or min(sum(found.values(), (1,))) < 1:
        raise ValueError(f"A point of length {length} does not fit the shapes {found}.")
    return found


def by_variable(x):
    found = layout(len(x))
    parts = zip(found, np.split(x, np.cumsum([*map(math.prod, found.values())])[:-1]))
    return {
        name: part.reshape(found[name]) if found[name] else float(part[0]) for name, part in parts
    }


def minimize_many(starts, *, executor=None, **options):
    """`minimize` from each row of `starts`, here or on a concurrent.futures executor."""
    starts = np.array(starts if len(starts) else [], float, ndmin=2)
    each = functools.partial(executor.map, chunksize=math.isqrt(len(starts))) if executor else map
    runs = [vars(result) for result in each(functools.partial(minimize, **options), starts)]
    return Result(**{name: np.array([run[name] for run in runs]) for name in runs[0]})


if __name__ == "__main__":
    print(minimize([0.55, -0.92, -1.84, -1.93, 1.25, 1.65, 0.43, 0.92, 0.17, 1.74]))
