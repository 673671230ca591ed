# Written by symgd 0.1.0 (format 1, checksum 1007a4dfe1b2345b).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "mean(softplus(-y*(w*x + b)))", "variables": ["b", "w"], "columns": {"y": "y", "x": "x"}, "batch_size": 32, "lr": 0.01, "max_iter": 2000, "method": "adam", "stop": "none"}
"""Minimise a formula by Adam (Kingma and Ba, 2015).

    f(b, w) = mean(softplus(-y*(w*x + b)))

Call minimize(start, data={...}); its result has x, fun, jac, nit, nfev, success, reason and message.
The formula is in `objective` and `gradient`, and the method in `descend`.
"""

import inspect
import math
from types import SimpleNamespace

import numpy as np

VARIABLES = ("b", "w")
COLUMNS = {"y": "y", "x": "x"}  # By name here, each header in the data.


@np.errstate(all="ignore")
def objective(point, data=None):
    """f at a point, or at each of an array of points."""
    point = coordinates(point)
    if point.ndim > 1:
        return np.apply_along_axis(objective, -1, point, data)
    b, w = point
    y, x = columns(data)
    rows = len(y)
    return softplus(-y*(w*x + b)).sum()/np.float64(rows)


@np.errstate(all="ignore")
def gradient(point, data=None):
    """The exact gradient of f, in the shape of `point`."""
    point = coordinates(point)
    if point.ndim > 1:
        return np.apply_along_axis(gradient, -1, point, data)
    b, w = point
    y, x = columns(data)
    rows = len(y)
    grad = np.zeros(np.shape(point))
    t1 = sigmoid(-y*(w*x + b))/np.float64(rows)*y
    grad[0] = -t1.sum()
    grad[1] = -(t1 @ x)
    return grad


def coordinates(point):
    """A point, or an array of points, as floats."""
    point = np.asarray(point, float)
    if point.shape[-1:] != (2,):
        raise ValueError(f"A point has 2 values, one for each variable, not shape {point.shape}.")
    return point


def columns(data):
    """The columns in order, from a mapping such as a dict or a DataFrame."""
    try:
        keys = [header if header in data else name for name, header in COLUMNS.items()]
        found = (np.ma.filled(data[key], np.nan) for key in keys)
        found = tuple(each.astype(float, "C", "same_kind", copy=False) for each in found)
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"data must map each of {[*COLUMNS.values()]} to an array of numbers.") from None
    if any(column.shape != (len(found[0]),) for column in found) or not len(found[0]):
        raise ValueError("The columns of data must have the same length, of at least 1.")
    return found


@np.errstate(all="ignore")
def evaluate(point, data):
    """f and its gradient together, for the loop."""
    b, w = np.array(point)
    y, x = data
    rows = len(y)
    t1 = -y*(w*x + b)
    t2 = np.float64(rows)
    t3 = sigmoid(t1)/t2*y
    return float(softplus(t1).sum()/t2), (float(-t3.sum()), float(-(t3 @ x)))


@np.errstate(all="ignore")
def estimate(point, data, batch):
    """The gradient, estimated from the rows in `batch`."""
    b, w = np.array(point)
    y, x = data[0][batch], data[1][batch]
    rows = len(y)
    t1 = len(data[0])/np.float64(rows)
    t2 = sigmoid(-y*(w*x + b))/(t1*np.float64(rows))*y
    return (float(-(t1*t2.sum())), float(-(t1*(t2 @ x))))


def sigmoid(u):
    return 1/(1 + np.exp(-u))


def softplus(u):
    """log(1 + exp(u)), without overflow."""
    return np.maximum(u, 0.0) + np.log1p(np.exp(-np.abs(u)))


def begin(start, data):
    """The state of a run, before any step."""
    x0, x1 = start
    f, (g0, g1) = evaluate((x0, x1), data)
    m0 = m1 = 0.0
    v0 = v1 = 0.0
    mean_share = 0.0
    square_share = 0.0
    return (x0, x1), f, (g0, g1), (m0, m1), (v0, v1), mean_share, square_share


def descend(state, nit, last, order, lr, beta1, beta2, eps, batch_size, data):
    """Iterate from `nit` up to `last`, unless the run ends sooner.

    m <- beta1*m + (1 - beta1)*g
    v <- beta2*v + (1 - beta2)*g^2
    x <- x - lr*(m/(1 - beta1^k))/(sqrt(v/(1 - beta2^k)) + eps),  at iteration k
    """
    (x0, x1), f, (g0, g1), (m0, m1), (v0, v1), mean_share, square_share = state
    ended = ""
    for nit in range(nit + 1, last + 1):
        first = (nit - 1) % -(-len(order)//batch_size)*batch_size
        g0, g1 = estimate((x0, x1), data, order[first:first + batch_size])
        mean_share = beta1*mean_share + (1.0 - beta1)  # 1 - beta1^k
        square_share = beta2*square_share + (1.0 - beta2)
        m0, m1 = beta1*m0 + (1.0 - beta1)*g0, beta1*m1 + (1.0 - beta1)*g1
        v0, v1 = beta2*v0 + (1.0 - beta2)*g0*g0, beta2*v1 + (1.0 - beta2)*g1*g1
        step0 = lr/mean_share*m0/(math.sqrt(v0/square_share) + eps)
        step1 = lr/mean_share*m1/(math.sqrt(v1/square_share) + eps)
        x0, x1 = x0 - step0, x1 - step1
    f, (g0, g1) = evaluate((x0, x1), data)
    return ((x0, x1), f, (g0, g1), (m0, m1), (v0, v1), mean_share, square_share), nit, ended


ENDINGS = {
    "none": "All {max_iter} iterations were run, as asked.",
    "start": "f is not a finite real number at the start. Start somewhere else.",
    "diverged": "The next step overflows. Lower lr, or check that f has a minimum.",
    "callback": "The callback raised StopIteration.",
}
REASONS = {"start": "undefined"}
SUCCESSES = ["none"]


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


def minimize(start, *, lr=0.01, beta1=0.9, beta2=0.999, eps=1e-08, batch_size=32, seed=0,
             max_iter=2000, data=None, trace=False, callback=None):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    x = np.array(start, float, ndmin=1)
    if x.shape != (2,) or not all(map(math.isfinite, x.tolist())):
        raise ValueError(f"start must be 2 finite numbers, one for each variable, not {x}.")
    if not 0 < lr < math.inf:
        raise ValueError(f"lr must be positive and finite, not {lr}.")
    if not 0 <= beta1 < 1:
        raise ValueError(f"beta1 must be at least 0 and below 1, not {beta1}.")
    if not 0 <= beta2 < 1:
        raise ValueError(f"beta2 must be at least 0 and below 1, not {beta2}.")
    if not 0 < eps < math.inf:
        raise ValueError(f"eps must be positive and finite, not {eps}.")
    if not 1 <= batch_size < math.inf or batch_size % 1:
        raise ValueError(f"batch_size must be a whole number, at least 1, not {batch_size}.")
    if not 0 <= seed < math.inf or seed % 1:
        raise ValueError(f"seed must be a whole number, at least 0, not {seed}.")
    if not 1 <= max_iter < math.inf or max_iter % 1:
        raise ValueError(f"max_iter must be a whole number, at least 1, not {max_iter}.")
    batch_size, seed, max_iter = int(batch_size), int(seed), int(max_iter)
    data = columns(data)
    for header, column in zip(COLUMNS.values(), data):
        for row in np.flatnonzero(~np.isfinite(column)):
            raise ValueError(f"Column {header} is missing or infinite at index {row}. Drop or fill it.")
    settings = (float(lr), float(beta1), float(beta2), float(eps), batch_size, data)
    state, nit, stride = begin(tuple(x.tolist()), data), 0, 4096
    epoch, shuffled = -(-len(data[0])//batch_size), -1
    path = [state[:3]] if trace else None
    watch = (trace or callback) and watcher(path, callback)
    ended = "" if math.isfinite(state[1]) else "start"
    while not ended:
        # The loop runs in stretches, so that it need not check whether anyone is watching.
        stretch = 1 if trace else getattr(callback, "every", 1) if callback else stride
        stretch = min(stretch, epoch - nit % epoch)
        if shuffled != nit//epoch:  # Each pass through the rows has its own order.
            shuffled = nit//epoch
            order = np.random.default_rng([seed, shuffled]).permutation(len(data[0]))
        last = min(nit + min(stretch, stride), max_iter)
        ahead, reached, ended = descend(state, nit, last, order, *settings)
        if not (math.isfinite(ahead[1]) and all(map(math.isfinite, ahead[0]))):
            stride = (reached - nit)//2  # Go back, and close in on where it went wrong.
            ended = "" if stride else "diverged"
            continue
        if reached > nit and watch and watch(ahead, reached):
            ended = "callback"
        state, nit = ahead, reached
        if not ended and nit == max_iter:
            ended = "none"
    if trace:
        x, f, g = map(np.array, zip(*path, strict=True))
        path = Result(x=x, fun=f, jac=g)
    x, f, g = state[:3]
    message = ENDINGS[ended].format(max_iter=max_iter)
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
