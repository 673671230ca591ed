# Written by symgd 0.1.0 (format 2, checksum 80730c8392762afb).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "(1 - x)^2 + 100*(y - x^2)^2", "variables": ["x", "y"]}
"""Minimise f(x, y) = (1 - x)^2 + 100*(y - x^2)^2 by gradient descent with Barzilai and Borwein's
rate.
"""

import functools
import math
from inspect import isbuiltin, signature
from types import SimpleNamespace

import numpy as np

VARIABLES = ("x", "y")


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
    x, y = point
    return (1 - x)**2 + 100*(y - x**2)**2


@on_points
def gradient(point):
    x, y = point
    t1 = y - x**2
    return -2*(1 - x) - 400*t1*x, 200*t1


ENDINGS = {
    "auto": "The auto rule confirmed a local minimum: within about {distance:.2g}.",
    "max-iter": "Out of iterations ({max_iter}). Raise max_iter, or try lbfgs.",
    "undefined start": "f is not a finite real number at the start. Start somewhere else.",
    "unbounded": "f falls without limit. Check the formula's signs, or set bounds.",
    "flat": "f flattens out with no minimum in sight. Set bounds, or start elsewhere.",
    "stalled": "The steps died away where no minimum can be confirmed. Start elsewhere.",
    "callback": "The callback raised StopIteration.",
}
FAR = 1e100  # A run that gets this far has run away. Its squares are still in range.
DEEP = -1e250  # So has one that falls this low.
TINY = 1e-300  # About the least that can be divided by.
ROUNDING = 1e-15  # The share of a value that a few operations may lose.
FIRST_STEP = 0.01  # as a share of the start's size
ENOUGH = 1e-4  # of the fall that the slope promises (Armijo's condition)
SURPRISE = 0.05  # Steps grow until f strays from a parabola by this share of its change.
GROWTH = 8.0  # The most that a step may outgrow the last one, lest it leap over a hill.
MARGIN = 100  # The tolerance over the steps, for a look.
FIRST_LOOK = 1000  # A run is surveyed at this length, and each time it doubles.
MOST_LOOKS = 100  # A run that stops this often short of a minimum has stalled.
SLIGHT = 1e-4  # No variable counts as smaller than this share of the largest, or of 1.
STEADY = 0.01  # The curvature holds if it changes by less than this share.
KICK = 1e-3  # of a variable's size: far enough to feel the shape of a flat bottom
PROBE = 1e-7  # near enough to measure the curvature, yet not lost in rounding
FINE = 1e-11  # too short to matter
SPENT = 0.01  # What is left of a slope that has levelled, or of a kick that is undone.
SHRINKS = 0.9  # What is less than this share of the last is shrinking.
RUN = 3  # A descent fades while more than this many falls in a row shrink, but not their steps.
ROUNDS = 100  # Newton's steps in one descent
bare_objective, bare_gradient = objective.__wrapped__, gradient.__wrapped__  # These check nothing.


def evaluate(x):
    """What is minimised, and its gradient."""
    try:
        return bare_objective(x), bare_gradient(x)
    except (ArithmeticError, ValueError):  # Floats raise where numpy gives inf or NaN.
        return float(objective(x)), gradient(x).tolist()


def begin(x):
    x0, x1 = x
    f, g = evaluate((x0, x1))
    rate, recent = 0.0, (f, f, f, f, f, f, f, f, f, f)
    last_short, reach = math.inf, FIRST_STEP*max(math.hypot(x0, x1), 1.0)
    travelled = math.hypot(x0, x1)
    return (x0, x1), f, g, rate, recent, last_short, reach, travelled


def descend(state, nit, last, nfev, settled):
    """Iterate from `nit` up to `last`, unless the run ends sooner:  x <- x - rate*g"""
    (x0, x1), f, (g0, g1), rate, recent, last_short, reach, travelled = state
    ended = ""
    for nit in range(nit + 1, last + 1):
        steepness = math.hypot(g0, g1)
        if not steepness < math.inf:  # There is no direction to take.
            moved, ended = 0.0, "auto"
            break
        rate = min(rate if rate > 0.0 else math.inf, reach/(steepness + TINY*reach))
        while True:  # Shorten the step until f is below its recent values.
            trial0, trial1 = x0 - rate*g0, x1 - rate*g1
            step0, step1 = trial0 - x0, trial1 - x1
            value, (slope0, slope1) = evaluate((trial0, trial1))
            moved, nfev = math.hypot(step0, step1), nfev + 1
            fall, end = g0*step0 + g1*step1, slope0*step0 + slope1*step1
            bumpy = False
            if moved*GROWTH > reach:  # If f strays far from a parabola, a hill may lie between.
                stray = abs(value - f - (fall + end)/2.0) - ROUNDING*abs(f)
                leeway = SURPRISE*(abs(fall) + abs(end))
                bumpy = stray > leeway + (abs(end - fall)/2.0 if end > fall else leeway)
                reach = moved*(1 + (leeway/stray)**0.5 if 0 < leeway < stray*GROWTH**2 else GROWTH)
            if (-math.inf < value <= max(recent) + ENOUGH*fall and not bumpy) or not rate > 0.0:
                break
            rate /= 4.0
        recent = (value,) + recent[:-1]
        y0, y1 = slope0 - g0, slope1 - g1
        bend, turn = step0*y0 + step1*y1, math.hypot(y0, y1)
        if 0.0 < bend < math.inf and turn:
            # Both are 1/curvature along the step. Where they differ much, the smaller is safer.
            long, short = moved/bend*moved, bend/turn/turn
            rate, last_short = min(short, last_short) if short < long/2.0 else long, short
        elif moved:  # f does not curve upwards here, so try a step up to four times as long.
            rate *= 4.0*steepness/(steepness + turn)
        (x0, x1), f, (g0, g1) = (trial0, trial1), value, (slope0, slope1)
        if f < DEEP or moved > FAR:
            ended = "unbounded"
            break
        travelled += moved
        if moved <= settled*travelled:
            ended = "auto"
            break
    return ((x0, x1), f, (g0, g1), rate, recent, last_short, reach, travelled), nit, ended, nfev


def minimize(start, *, auto_tol=1e-08, max_iter=100000, trace=False, callback=None):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    if not 0 < auto_tol < 1:
        raise ValueError(f"auto_tol must be above 0 and below 1, not {auto_tol}.")
    if not (1 <= max_iter < math.inf and max_iter % 1 == 0):
        raise ValueError(f"max_iter must be a whole number, at least 1, not {max_iter}.")
    auto_tol, max_iter = float(auto_tol), int(max_iter)
    x = np.array([*map(start.get, VARIABLES)] if isinstance(start, dict) else start, float, ndmin=1)
    if x.shape != (len(VARIABLES),) or not all(map(math.isfinite, x.tolist())):
        raise ValueError(f"start must be a finite number for each of {VARIABLES}, not {start}.")
    x = x.tolist()
    state = begin(x)
    nit, nfev, path, settled, looks = 0, 1, [state], auto_tol/MARGIN, 0
    asks = callback is None or isbuiltin(callback) or [*signature(callback).parameters]
    ended, distance = "" if math.isfinite(state[1]) else "undefined start", math.nan
    while not ended:  # The loop runs in stretches, so that it need not check who is watching.
        stretch = 1 if trace else max_iter if callback is None else getattr(callback, "every", 1)
        last = min(nit + stretch, max_iter, FIRST_LOOK*2**looks)
        state, nit, ended, nfev = descend(state, nit, last, nfev, settled)
        if (ended == "auto" or ended == "unbounded") or (not ended and nit == FIRST_LOOK*2**looks):
            ended, point, distance, nfev = survey(np.array(state[0]), x, nfev)
            state, looks = begin(point.tolist()), looks + 1
            ended = ended or ("stalled" if looks > MOST_LOOKS else "")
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
        jac=np.array(state[2]), nit=nit, nfev=nfev, success=ended in ["auto"],
        reason=ended.split()[0], trace=trace, distance=distance,
        message=ENDINGS[ended].format(distance=distance, auto_tol=auto_tol, max_iter=max_iter),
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


def survey(x, start, nfev):
    """What a close look around the last point finds."""
    around = Survey(evaluate, x, np.array(start))
    with np.errstate(all="ignore"):
        return *around.examine(x), nfev + around.nfev


def floors(x, start):
    """What is added to each variable to give its size: the way that it came, up to 1."""
    way = np.minimum(np.abs(x - start), 1.0)
    most = min(np.max(np.abs(x) + way) or 1.0, 1.0)
    return np.where(np.abs(x) + way > 0.0, np.maximum(way, SLIGHT*most), most)


def newton_step(slope, x, g, probe, blind=1.0):
    """Newton's step, and its length if it ends at the bottom of a clear bowl within `probe`."""
    newton, drift, known, clear = np.zeros_like(x), np.zeros_like(x), [], True
    for d in np.diag(probe):
        for s, y, bend in known:  # Conjugate directions can be solved one by one.
            d = d - (y @ d)/bend*s
        turn = slope(x + d) - g
        skew = turn + (slope(x - math.e*d) - g)/math.e  # Unevenly, so that a kink shows.
        fall, curve, error = d @ g, d @ turn, abs(d @ skew)
        for s, _, bend in known:  # What is left of those must not pass for curvature.
            error += (s @ turn)/bend*(s @ turn)
        clear = clear and error < STEADY*curve and abs(fall) < curve
        if curve > TINY:
            drift = drift + skew/curve
            known.append((d, turn, curve))
        if error < STEADY*curve:
            newton = newton - fall/max(curve, TINY)*d
        elif blind and abs(fall) > SLIGHT*(np.abs(d) @ np.abs(g)):  # It is no level valley.
            newton = newton - fall/(abs(curve) + (error >= abs(curve))*abs(fall)/blind + TINY)*d
    clear = clear and abs(drift @ newton) < STEADY and np.all(np.abs(newton) <= np.abs(probe))
    return newton, math.hypot(*newton) if clear else math.nan


class Descent:
    def __init__(self, evaluate, x, start):
        self.floor = floors(x, start)
        self.ways = np.sin(np.outer((1, 2, -1, -2), np.arange(1, len(x) + 1)**2))  # in pairs
        self.evaluate, self.start, self.nfev = evaluate, start, 0

    def size(self, x):
        return np.abs(x) + self.floor

    def sample(self, x):
        (f, g), self.nfev = self.evaluate(x.tolist()), self.nfev + 1
        return f, np.array(g)

    def settle(self, x, until, patient=False, gropes=True):
        """Newton's method, until f is below `until`. With x, f and g comes the way still to go."""
        (f, g), last, fell, crawls = self.sample(x), 0*x, math.inf, False
        pace, gain, run, faded = 0.0, math.inf, 0, math.inf  # A step that tidies up is no pace.
        for _ in range(ROUNDS):
            if f < until or math.hypot(*x) > FAR:
                return x, f, g, math.inf, faded
            size, went = self.size(x), math.hypot(*last/self.size(x))
            probe = min(max(SPENT*went, FINE), PROBE) if crawls else PROBE  # Within the steps.
            blind = max(2*went/probe, 1) if gropes else 0
            d, left = newton_step(lambda p: self.sample(p)[1], x, g, probe*size, blind)
            point, value, slope = self.slide(x, f, g, d, patient)
            step, fall = point - x, g @ (x - point)
            if math.hypot(*step) > SPENT*pace and value < f:  # Do only the falls shrink?
                run = run + 1 if math.hypot(*step) > SHRINKS*pace and fall < gain else 0
                pace, gain = math.hypot(*step), fall
            if run > RUN:
                faded = value
            idle = value >= f - ROUNDING*abs(f) and fall >= SHRINKS*fell
            wanders = idle and (step @ last <= 0 or went < PROBE/SPENT)
            if wanders or all(abs(step) <= (SPENT*PROBE if left >= 0 else FINE)*size):
                return point, value, slope, left, faded
            x, f, g, last, fell, crawls = point, value, slope, step, fall, fall > KICK*fell
        return x, f, g, math.inf, faded

    def slide(self, x, f, g, d, patient):
        """Go along d to where f stops falling."""
        span = np.abs(d/self.size(x)).max()
        best, short, t, long = (x, f, g), 0.0, 1/max(span, 1), math.inf
        while long - short > KICK*short and ROUNDING < t*span < FAR:
            point = x + t*d
            value, slope = self.sample(point)
            tilt, rise = (slope @ d)/abs(g @ d), value - best[1]
            if tilt < SPENT and (-math.inf < rise <= 0 or abs(rise) <= self.noise(x, FINE)):
                best, short = (point, value, slope), t
                if tilt > -SPENT or (value < DEEP or patient):
                    break
            else:
                long = t
            t = min(2*t, (short + long)/2)
        return best

    def noise(self, x, part):
        """How much f wavers over this part of each variable's size, or by rounding alone."""
        (f, g), steps = self.sample(x), 8*(part*self.size(x) + ROUNDING*abs(x))*self.ways
        strays = [abs(self.sample(x + step)[0] - f - g @ (x + step - x)) for step in steps]
        return 4*max([TINY, ROUNDING*abs(f)] + [stray for stray in strays if stray < math.inf])


class Survey(Descent):
    def examine(self, given):
        """A minimum lies in a clear bowl, or else every kick away from it is undone or level."""
        x, f, g, distance, faded = self.settle(given, DEEP)
        if f < DEEP or math.hypot(*x) > FAR:  # x ran away. Did f go with it?
            fall = SLIGHT*(self.sample(self.start)[0] - f)
            levels = abs(g @ x) < fall < math.sqrt(FAR)
            return ("flat", given, math.nan) if levels else ("unbounded", x, math.nan)
        if distance >= 0:
            return ("auto", x, distance) if distance < math.inf else ("", x, math.nan)
        if math.hypot(*x - given) > FINE*math.hypot(*self.size(given)):
            self.floor = np.minimum(self.floor, floors(x, self.start))
        level = []  # the directions in which f stays so
        long = []  # those in which it goes on, even if no kick fell that way
        climbs = []  # points along them at which it climbs
        uneven = 0.0  # how far from level it is
        noise, distance, ended, is_point = self.noise(x, FINE), 0.0, "auto", True  # No valley.
        for kick in KICK*self.size(x)*self.ways:
            rise = abs(self.sample(x + kick)[0] - f)
            end, value = self.settle(x + kick, f - noise - rise)[:2]
            if not all(abs(end - x) <= SPENT*abs(kick)):
                if value < f - self.noise(x, 0) - self.noise(end, 0):
                    return "", end, math.nan
                if not abs(value - f) <= noise + PROBE*rise:
                    ended = "stalled"
                else:
                    level.append(end - x)
                    uneven = max(uneven, abs(value - f))
            for step in ((way := end - x), -way):  # Go out the flattest way, while f is level.
                while kick[0] > 0 and 0 < math.hypot(*step/self.size(x)) < 1/KICK:  # once a pair
                    end, value = self.settle(x + step, f + noise)[:2]
                    if value < f - noise and value < f - noise - self.noise(end, FINE):
                        return "", end, math.nan
                    is_point &= value > f + noise or math.hypot(*end - x) < self.floor.max()/2
                    out = x + step
                    step = (end - x)/SPENT*(value <= f + noise and (end - x - step/2) @ step > 0)
                    climbs += [out]*(not step.any())
                    long += [step]*(math.hypot(*step/self.size(x)) > 1)
            distance = max(distance, is_point*math.hypot(*way), PROBE*math.hypot(*self.size(x)))
        if (level or long) and ended == "auto":
            if self.is_blurred(x, f, max(uneven, noise)):
                return "stalled", x, math.nan
            ended = self.arrival(x, f, noise, level or long, climbs, bool(long))
        return ended, x, distance if ended == "auto" else math.nan

    def arrival(self, x, f, noise, valley, climbs, is_long):
        """A valley may only seem level. Then a descent into it fades, and never arrives."""
        way, fall = x - self.start, self.sample(self.start)[0] - f
        points, near = [], SPENT*min(math.hypot(*self.floor), math.hypot(*self.start) or 1)
        while math.hypot(*(way := way/3)) > near:
            points.append(self.start + 2*way)
        passed = [self.sample(point)[1] for point in points]
        felt = any(not abs(g @ d) <= PROBE*(abs(g) @ abs(d)) for g in passed for d in valley)
        until = f + min(noise, self.noise(self.start, FINE))  # The way may be clearer than its end.
        points = points if felt or climbs else points[-1:]  # Steep sides may have hidden it.
        points += [self.foot(x, up, f + noise/PROBE) for up in climbs if is_long]
        for point in points:  # The feet show a fade that was over before the start.
            for blindly in (False, True):  # Beside a kink or on a ridge, no curvature leads.
                end, value, _, left, lowest = self.settle(point, until, True, blindly)
                if (
                    left < math.inf
                    or (not is_long and math.hypot(*end - x) <= SPENT*math.hypot(*self.start - x))
                ):
                    break  # It came to a clear bowl, or however slowly to the same point.
                if KICK*(lowest - f) <= abs(value - f) + noise <= KICK*fall + 2*noise:
                    return "flat"  # It faded almost as far as it got, and it got to this valley.
                if value <= f + noise:
                    break
        return "auto"

    def foot(self, x, wall, height):
        """Where f passes this height, on the line from x through a wall."""
        short, t, long = 0.0, 1.0, 1/KICK
        while long - short > PROBE*max(t, KICK):
            point = x + t*(wall - x)
            short, long = (t, long) if self.sample(point)[0] < height else (short, t)
            t = min(2*t, (short + long)/2)
        return point

    def is_blurred(self, x, f, blur):
        """Far out, the probes may be too coarse to tell a level valley from a sloping one."""
        fall = self.sample(self.start)[0] - f
        return (
            math.hypot(*x - self.start) > math.hypot(*self.start) and blur > PROBE*fall
            + FINE*abs(f)
        )


if __name__ == "__main__":
    print(minimize([0.55, -0.92]))
