# Written by symgd 0.1.0 (format 2, checksum d52da8a890713e54).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "mean(softplus(-y*(w*x + b)))", "variables": ["b", "w"], "columns": {"y": "y", "x": "x"}, "batch_size": 32, "lr": 0.01, "max_iter": 2000, "method": "adam", "stop": "none"}
"""Minimise f(b, w) = mean(softplus(-y*(w*x + b))) by Adam (Kingma and Ba, 2015)."""

import functools
import math
from inspect import isbuiltin, signature
from types import SimpleNamespace

import numpy as np

VARIABLES = ("b", "w")
COLUMNS = {"y": "y", "x": "x"}  # By name here, each header in the data.


def on_points(formula):
    """Let a formula take a list of numbers, or an array with a point along its last axis."""
    def at(point, data=None):
        point = np.asarray(point, float)
        if point.shape[-1:] != (len(VARIABLES),):
            raise ValueError(f"A point lists a value for each of {VARIABLES}, unlike {point}.")
        data = columns(data)
        with np.errstate(all="ignore"):
            if point.ndim > 1:
                found = np.apply_along_axis(formula, -1, point, data)
            else:
                found = np.asarray(formula(point, data), float)[()]
        return found
    return functools.wraps(formula)(at)


@on_points
def objective(point, data):
    y, x = data
    rows = len(y)
    b, w = point
    return softplus(-y*(w*x + b)).sum()/rows


@on_points
def gradient(point, data, batch=slice(None)):
    y = data[0][batch]
    x = data[1][batch]
    all_rows = len(data[0])
    rows = len(y)
    b, w = point
    grad = np.zeros(len(point))
    t1 = np.float64(all_rows)/np.float64(rows)
    t2 = sigmoid(-y*(w*x + b))/(t1*rows)
    grad[0] = -(t1*(t2 @ y))
    grad[1] = -(t1*(t2*y @ x))
    return grad


def quiet(function):
    """Without numpy's warnings, since a run expects to meet overflow."""
    @functools.wraps(function)
    def quietly(*args, **named):
        with np.errstate(all="ignore"):
            return function(*args, **named)
    return quietly


def sigmoid(u):
    return 1/(1 + np.exp(-u))


def softplus(u):
    """log(1 + exp(u)), without overflow."""
    return np.maximum(u, 0.0) + np.log1p(np.exp(-np.abs(u)))


ENDINGS = {
    "none": "All {max_iter} iterations were run, as asked.",
    "undefined start": "f is not a finite real number at the start. Start somewhere else.",
    "diverged": "The next step overflows. Lower lr, or check that f has a minimum.",
    "callback": "The callback raised StopIteration.",
}
STRETCH = 4096  # The most iterations that the loop runs unwatched.
bare_objective, bare_gradient = objective.__wrapped__, gradient.__wrapped__  # These check nothing.


def begin(x, data):
    x0, x1 = x
    f, g = (
        float(bare_objective(np.array((x0, x1)), data)),
        bare_gradient(np.array((x0, x1)), data).tolist(),
    )
    m0 = m1 = 0.0
    v0 = v1 = 0.0
    m_share, v_share = 0.0, 0.0
    return (x0, x1), f, g, (m0, m1), (v0, v1), m_share, v_share


def descend(state, nit, last, order, lr, beta1, beta2, eps, batch_size, data):
    """Iterate from `nit` up to `last`, unless the run ends sooner.

    m <- beta1*m + (1 - beta1)*g
    v <- beta2*v + (1 - beta2)*g^2
    x <- x - lr*(m/(1 - beta1^k))/(sqrt(v/(1 - beta2^k)) + eps),  at iteration k
    """
    (x0, x1), f, (g0, g1), (m0, m1), (v0, v1), m_share, v_share = state
    ended = ""
    for nit in range(nit + 1, last + 1):
        first = (nit - 1) % math.ceil(len(order)/batch_size)*batch_size
        batch = order[first:first + batch_size]
        g0, g1 = bare_gradient(np.array((x0, x1)), data, batch=batch).tolist()
        m_share = beta1*m_share + (1.0 - beta1)  # 1 - beta1^k
        v_share = beta2*v_share + (1.0 - beta2)
        m0, m1 = beta1*m0 + (1.0 - beta1)*g0, beta1*m1 + (1.0 - beta1)*g1
        v0, v1 = beta2*v0 + (1.0 - beta2)*g0*g0, beta2*v1 + (1.0 - beta2)*g1*g1
        step0 = lr/m_share*m0/(math.sqrt(v0/v_share) + eps)
        step1 = lr/m_share*m1/(math.sqrt(v1/v_share) + eps)
        x0, x1 = x0 - step0, x1 - step1
    f, (g0, g1) = (
        float(bare_objective(np.array((x0, x1)), data)),
        bare_gradient(np.array((x0, x1)), data).tolist(),
    )
    return ((x0, x1), f, (g0, g1), (m0, m1), (v0, v1), m_share, v_share), nit, ended


@quiet
def minimize(
    start, *, lr=0.01, beta1=0.9, beta2=0.999, eps=1e-08, batch_size=32, seed=0,
    max_iter=2000, data=None, trace=False, callback=None,
):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    if not (0 < lr < math.inf and 0 < eps < math.inf):
        raise ValueError(f"lr and eps must be positive and finite, not {lr} and {eps}.")
    if not (0 <= beta1 < 1 and 0 <= beta2 < 1):
        raise ValueError(
            f"beta1 and beta2 must be at least 0 and below 1, not {beta1} and {beta2}."
        )
    if not (
        1 <= batch_size < math.inf and batch_size % 1 == 0 and 1 <= max_iter < math.inf
        and max_iter % 1 == 0
    ):
        raise ValueError(
            f"batch_size and max_iter must be a whole number, at least 1, not {batch_size} and {max_iter}."
        )
    if not (0 <= seed < math.inf and seed % 1 == 0):
        raise ValueError(f"seed must be a whole number, at least 0, not {seed}.")
    lr, beta1, beta2, eps, batch_size, seed, max_iter = (
        float(lr), float(beta1), float(beta2), float(eps), int(
            batch_size
        ), int(seed), int(max_iter),
    )
    data = complete(columns(data))
    x = np.array([*map(start.get, VARIABLES)] if isinstance(start, dict) else start, float, ndmin=1)
    if x.shape != (len(VARIABLES),) or not all(map(math.isfinite, x.tolist())):
        raise ValueError(f"start must be a finite number for each of {VARIABLES}, not {start}.")
    order = None
    x = x.tolist()
    state = begin(x, data)
    nit, path, stride = 0, [state], STRETCH
    epoch, shuffled = math.ceil(len(data[0])/batch_size), -1
    asks = callback is None or isbuiltin(callback) or [*signature(callback).parameters]
    ended = "" if math.isfinite(state[1]) else "undefined start"
    while not ended:  # The loop runs in stretches, so that it need not check who is watching.
        stretch = 1 if trace else STRETCH if callback is None else getattr(callback, "every", 1)
        stretch = min(stretch, epoch - nit % epoch)
        if shuffled != nit//epoch:  # Each pass through the rows has its own order.
            shuffled = nit//epoch
            order = np.random.default_rng([seed, shuffled]).permutation(len(data[0]))
        last = min(nit + stretch, nit + stride, max_iter)
        ahead, reached, ended = descend(
            state, nit, last, order, lr, beta1, beta2, eps, batch_size, data,
        )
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
        ended = ended or ("none" if nit == max_iter else "")
    trace = Result(**dict(zip(("x", "fun", "jac"), map(np.array, zip(*path))))) if trace else None
    return Result(
        x=np.array(state[0]), point=dict(zip(VARIABLES, state[0])), fun=state[1],
        jac=np.array(state[2]), nit=nit, nfev=nit + 1, success=ended in ["none"],
        reason=ended.split()[0], trace=trace, message=ENDINGS[ended].format(max_iter=max_iter),
    )


class Result(dict):  # Its entries are attributes too, as in SciPy.
    def __init__(self, **fields):
        super().__init__(fields)
        self.__dict__ = fields

    def __repr__(self):
        return "\n".join(f"{name:>8}: {value}" for name, value in self.items())

    def __reduce__(self):  # Unpickling then needs only the standard library.
        return SimpleNamespace, (), dict(self)


def column_of(data, name):
    """One of COLUMNS, from a dict, a DataFrame or a structured array. A gap becomes NaN."""
    try:
        headers = getattr(getattr(data, "dtype", 0), "names", ()) or getattr(data, "columns", data)
        keys = {str(key).strip(): key for key in headers}
        column = data[keys[COLUMNS[name] if COLUMNS[name] in keys else name]]
        if np.asarray(column).dtype.kind in "cmM":  # Complex numbers, durations and dates.
            raise TypeError
        return np.asarray(np.ma.filled(np.ma.asarray(column, float), np.nan))
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"data must map {COLUMNS[name]!r} to an array of real numbers.") from None


def columns(data):
    found = tuple(np.ascontiguousarray(column_of(data, name)) for name in COLUMNS)
    if any(column.shape != (len(found[0]),) or not len(column) for column in found):
        raise ValueError("The columns of data must have the same length, of at least 1.")
    return found


def complete(data):
    for header, column in zip(COLUMNS.values(), data):
        for row in np.flatnonzero(~np.isfinite(column)):
            raise ValueError(
                f"Column {header} is missing or infinite at index {row}. Drop or fill it."
            )
    return data


def minimize_many(starts, *, executor=None, **options):
    """`minimize` from each row of `starts`, here or on a concurrent.futures executor."""
    starts = np.array(starts if len(starts) else [], float, ndmin=2)
    each = functools.partial(executor.map, chunksize=math.isqrt(len(starts))) if executor else map
    runs = [vars(result) for result in each(functools.partial(minimize, **options), starts)]
    return Result(**{name: np.array([run[name] for run in runs]) for name in runs[0]})


if __name__ == "__main__":
    raise SystemExit("This formula needs its table: call minimize(start, data=...).")
