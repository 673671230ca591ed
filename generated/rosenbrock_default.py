# Written by symgd 0.1.0 (format 1, checksum 8c818d62df3bf6aa).
# Edit it freely: symgd replaces an edited file only when forced to.
# recipe: {"formula": "(1 - x)^2 + 100*(y - x^2)^2", "variables": ["x", "y"]}
"""Minimise a formula by gradient descent with its own choice of rate (Barzilai and Borwein, 1988).

    f(x, y) = (1 - x)^2 + 100*(y - x^2)^2

Call minimize(start); its result has x, fun, jac, nit, nfev, success, reason and message.
The formula is in `objective` and `gradient`, and the method in `descend`.
The test for a minimum comes last.
"""

import inspect
import math
from types import SimpleNamespace

import numpy as np

VARIABLES = ("x", "y")


@np.errstate(all="ignore")
def objective(point):
    """f at a point, or at each of an array of points."""
    x, y = coordinates(point)
    return (1 - x)**2 + 100*(y - x**2)**2


@np.errstate(all="ignore")
def gradient(point):
    """The exact gradient of f, in the shape of `point`."""
    x, y = coordinates(point)
    grad = np.zeros(np.shape(point))
    t1 = y - x**2
    grad[..., 0] = -2*(1 - x) - 400*t1*x
    grad[..., 1] = 200*t1
    return grad


def coordinates(point):
    """The variables one by one. They lie along the last axis."""
    point = np.asarray(point, float)
    if point.shape[-1:] != (2,):
        raise ValueError(f"A point has 2 values, one for each variable, not shape {point.shape}.")
    return point.T if point.ndim < 3 else np.moveaxis(point, -1, 0)


def evaluate(point):
    """f and its gradient in plain floats, which are quicker than arrays for one point."""
    x, y = point
    t1 = 1.0 - x
    t2 = y - x*x
    return t1*t1 + 100.0*(t2*t2), (-2.0*t1 - 400.0*t2*x, 200.0*t2)


def begin(start):
    """The state of a run, before any step."""
    x0, x1 = start
    f, (g0, g1) = evaluate((x0, x1))
    rate = 0.0
    recent = (f, f, f, f, f, f, f, f, f, f)
    last_short = math.inf
    travelled = math.hypot(x0, x1)
    return (x0, x1), f, (g0, g1), rate, recent, last_short, travelled


def descend(state, nit, last, settled):
    """Iterate from `nit` up to `last`, unless the run ends sooner.

    x <- x - rate*g
    rate <- s.s/s.y,  where s is the last step and y the change it made in g
    Where s and y point different ways, the smaller rate s.y/y.y is safer.
    """
    (x0, x1), f, (g0, g1), rate, recent, last_short, travelled = state
    ended, nfev = "", 0
    moved = 1.0
    for nit in range(nit + 1, last + 1):
        steepness = math.hypot(g0, g1)
        if not steepness < math.inf:  # No direction to take.
            nit, ended = nit - 1, "auto"
            break
        if not rate:
            rate = min(0.01*max(math.hypot(x0, x1), 1.0)/steepness, 1e300) if steepness else 1.0
        while True:  # Shorten the step until f is below its recent values.
            trial0, trial1 = x0 - rate*g0, x1 - rate*g1
            step0, step1 = trial0 - x0, trial1 - x1
            moved = math.hypot(step0, step1)
            value, (slope0, slope1) = evaluate((trial0, trial1))
            nfev += 1
            fall = g0*step0 + g1*step1
            if -math.inf < value <= max(recent) + 1e-4*fall:
                break
            rate *= 0.25
        recent = (value,) + recent[:-1]
        y0, y1 = slope0 - g0, slope1 - g1
        bend, turn = step0*y0 + step1*y1, math.hypot(y0, y1)
        if 0.0 < bend < math.inf and turn:
            long, short = moved/bend*moved, bend/turn/turn
            rate = min(short, last_short) if short < 0.5*long else long
            last_short = short
        elif moved:  # f does not curve upwards here, so try a step up to four times as long.
            rate *= 4.0/(1.0 + min(turn/steepness, 1e100))
        rate = min(rate, 1e300)
        x0, x1 = trial0, trial1
        g0, g1 = slope0, slope1
        f = value
        if f < -1e250 or moved > 1e150:
            ended = "unbounded"
            break
        travelled += moved
        if moved <= settled*travelled or nit % 1000 == 0:
            ended = "auto"
            break
    if moved == 0.0:  # Staying put is no update.
        nit -= 1
    return ((x0, x1), f, (g0, g1), rate, recent, last_short, travelled), nit, ended, nfev


ENDINGS = {
    "auto": "The auto rule confirmed a local minimum: estimated distance {distance:.2g} (relative "
    "tolerance {auto_tol:g}).",
    "max-iter": "Out of iterations ({max_iter}). Raise max_iter, or try lbfgs.",
    "start": "f is not a finite real number at the start. Start somewhere else.",
    "unbounded": "f falls without limit. Check the formula's signs, or set bounds.",
    "flat": "f flattens out with no minimum in sight. Set bounds, or start elsewhere.",
    "stalled": "The steps died away where no minimum can be confirmed: perhaps in a very narrow "
    "valley. Set bounds, or start elsewhere.",
    "callback": "The callback raised StopIteration.",
}
REASONS = {"start": "undefined"}
SUCCESSES = ["auto"]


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


def minimize(start, *, auto_tol=1e-08, max_iter=100000, trace=False, callback=None):
    """Run from `start`. `trace` keeps every iterate, and `callback` sees each, as in SciPy."""
    x = np.array(start, float, ndmin=1)
    if x.shape != (2,) or not all(map(math.isfinite, x.tolist())):
        raise ValueError(f"start must be 2 finite numbers, one for each variable, not {x}.")
    if not 0 < auto_tol < 1:
        raise ValueError(f"auto_tol must be above 0 and below 1, not {auto_tol}.")
    if not 1 <= max_iter < math.inf or max_iter % 1:
        raise ValueError(f"max_iter must be a whole number, at least 1, not {max_iter}.")
    max_iter = int(max_iter)
    state, nit, stride = begin(tuple(x.tolist())), 0, 4096
    nfev = 1
    start, settled, distance = x, auto_tol/1000, math.nan
    origin = state[0]
    first = surveyed = state[1]
    moves, leap = 0, 0.0
    path = [state[:3]] if trace else None
    watch = (trace or callback) and watcher(path, callback)
    ended = "" if math.isfinite(state[1]) else "start"
    while not ended:
        # The loop runs in stretches, so that it need not check whether anyone is watching.
        stretch = 1 if trace else getattr(callback, "every", 1) if callback else stride
        last = min(nit + stretch, max_iter)
        ahead, reached, ended, spent = descend(state, nit, last, settled)
        nfev += spent
        if reached > nit and watch and watch(ahead, reached):
            ended = "callback"
        state, nit = ahead, reached
        if ended == "auto":
            distance = distance_in_bowl(state[:3], origin, auto_tol)
            nfev += 4
        if ended == "auto" and distance == math.inf:
            survey = Survey(np.array(state[0]), start, auto_tol)
            verdict, x = survey.verdict()
            falling, surveyed = survey.f < surveyed - 1e-12*abs(surveyed), survey.f
            if verdict == "auto" and nit % 1000 == 0 and falling and not survey.trusted:
                verdict = ""  # Only a routine look: the descent is still going.
            if not verdict:
                leap = max(leap, np.abs(x - survey.x).max())
            elif leap and min(leap, survey.width)*200 > np.abs(x).max() > 10*(np.abs(start).max() + 1):
                verdict = "flat"  # Led far down a valley, which goes on while f levels off.
            distance = survey.distance if verdict == "auto" else math.nan
            ended, nfev = verdict, nfev + survey.nfev
            if not ended and (moves := moves + 1) > 1000:
                ended = "stalled"
            elif not ended and nit < max_iter:  # Go on from the lower point that it found.
                state, nit = begin(tuple(x.tolist())), nit + 1
                ended = "callback" if watch and watch(state, nit) else ""
        if ended == "unbounded":  # x ran away. Did f go with it?
            fading = math.hypot(*state[2])*math.hypot(*state[0]) < 1e-4*(first - state[1])
            ended = "flat" if fading and math.hypot(*state[0]) > 1e100 > first - state[1] else ended
        if not ended and nit == max_iter:
            ended = "max-iter"
    if trace:
        x, f, g = map(np.array, zip(*path, strict=True))
        path = Result(x=x, fun=f, jac=g)
    x, f, g = state[:3]
    message = ENDINGS[ended].format(max_iter=max_iter, distance=distance, auto_tol=auto_tol)
    return Result(
        x=np.array(x), fun=float(f), jac=np.array(g), nit=nit, nfev=nfev,
        success=ended in SUCCESSES, reason=REASONS.get(ended, ended), message=message, trace=path,
        distance=distance,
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


AXES = tuple(map(tuple, np.eye(2).tolist()))


def distance_in_bowl(state, start, precision):
    """How far x is from the bottom of a clear bowl. It is inf unless that is within the tolerance.

    Each axis is made conjugate to those before, so that Newton's step is a sum of one part each.
    """
    (x0, x1), _, (g0, g1) = state
    origin0, origin1 = start
    way0, way1 = abs(x0 - origin0), abs(x1 - origin1)
    way0, way1 = way0 if way0 < 1.0 else 1.0, way1 if way1 < 1.0 else 1.0
    tol0, tol1 = precision*(abs(x0) + way0), precision*(abs(x1) + way1)
    least = 1e-4*min(math.hypot(tol0, tol1), precision)
    tol0, tol1 = tol0 if tol0 > least else least, tol1 if tol1 > least else least
    newton0 = newton1 = 0.0
    known = []
    for (move0, move1) in AXES:
        d0, d1 = move0*tol0, move1*tol1
        explained = 0.0
        for (s0, s1), (y0, y1), bend in known:
            weight = (y0*d0 + y1*d1)/bend
            d0, d1 = d0 - weight*s0, d1 - weight*s1
            explained += weight*weight*bend
        ahead0, ahead1 = x0 + d0, x1 + d1
        behind0, behind1 = x0 - 2.3*d0, x1 - 2.3*d1  # Unevenly, so that kinks and rounding show.
        _, (slope0, slope1) = evaluate((ahead0, ahead1))
        turn0, turn1 = slope0 - g0, slope1 - g1
        _, (slope0, slope1) = evaluate((behind0, behind1))
        slope0, slope1 = g0 - slope0, g1 - slope1
        curve, leak = d0*turn0 + d1*turn1, 0.0
        for (s0, s1), _, bend in known:
            leak += abs((s0*turn0 + s1*turn1)/bend*(s0*turn0 + s1*turn1))
        if not abs(curve - (d0*slope0 + d1*slope1)/2.3) + leak + 1e-9*explained < 0.01*curve:
            return math.inf
        known.append(((d0, d1), (turn0, turn1), curve))
        weight = (g0*d0 + g1*d1)/curve
        newton0, newton1 = newton0 - weight*d0, newton1 - weight*d1
    return math.hypot(newton0, newton1) if (abs(newton0) <= tol0 and abs(newton1) <= tol1) else math.inf


class Survey:
    """The auto rule: call x a minimum only if a look around it finds no lower point.

    Where the curvature cannot decide (a saddle, a valley, a flat bottom), the survey searches
    along lines, and then rolls downhill from a few points nearby.
    """

    def __init__(self, x, start, precision):
        self.x, self.way, self.nfev = x, x - start, 0
        self.width = 0.0  # How far f stays level around x.
        self.straight = True  # Where a valley bends, losing its floor looks like a rise.
        scale = np.abs(x) + np.minimum(np.abs(self.way), 1.0)
        self.scale = np.maximum(scale, 1e-4*min(scale.max(), 1) if scale.max() > 1e-280 else 1)
        self.tol = precision*self.scale
        self.f, self.g = self.sample(x)

    def sample(self, point):
        self.nfev += 1
        value, slope = evaluate(tuple(point.tolist()))
        return value, np.array(slope)

    @np.errstate(all="ignore")
    def verdict(self):
        """How the run ends ("auto" at a minimum) and x; or "" and a lower point to go on from."""
        x = self.x
        self.newton, self.bends, self.axes, self.trusted = self.curvature(x, self.g, self.tol)
        self.distance = math.sqrt(self.newton @ self.newton)
        if self.trusted and all(np.abs(self.newton) <= self.tol):
            return "auto", x
        if np.abs(self.way).max() > 1e100 > np.abs(x - self.way).max() or self.f < -1e250:
            return "unbounded", x
        self.random = np.random.default_rng(0)
        self.noise, self.jitter = self.rounding(x)
        almost = self.trusted and all(np.abs(self.newton) < 1e-4*self.scale)
        if almost and -math.inf < self.sample(x + self.newton)[0] <= self.f + self.noise:
            return "", x + self.newton
        lines = [self.way, self.newton, *self.axes]
        bends = [1.0, 1.0, *self.bends]
        ends = [self.follow(sign*d, bend) for d, bend in zip(lines, bends) for sign in (1, -1)]
        values, points, rises = zip(*ends)
        if self.is_worth(points[np.argmin(values)], min(values)):
            return "", points[np.argmin(values)]
        kicks = self.random.uniform(-0.01, 0.01, (2, len(x)))*self.scale
        for kick in (*kicks, *-kicks):
            if (lower := self.tumble(kick)) is not None:
                return "", lower
        if self.only_seems_level(np.reshape(rises, (-1, 2))):
            return "flat", x
        self.width = np.fmax.reduce(rises)
        self.distance = min(max((r for r in rises if r < math.inf), default=0.0), self.distance)
        return "auto", x

    def curvature(self, x, g, tol):
        """Newton's step, the Hessian's eigenvalues and axes, and whether those are clearly positive."""
        ahead = (np.array([self.sample(point)[1] for point in x + np.diag(tol)]) - g)*tol
        behind = (g - np.array([self.sample(point)[1] for point in x - 2.3*np.diag(tol)]))*tol/2.3
        hess = (ahead + behind)/2
        hess = np.where(np.isfinite(hess), hess, 0.0)
        unit = np.sqrt(np.abs(np.diag(hess)))  # In these units, each variable has curvature 1.
        if unit.min() < 1e-150:
            unit[unit < 1e-150] = max(np.sqrt(np.abs(hess).max()), 1e-150)
        bends, axes = np.linalg.eigh(hess/unit/unit[:, None])
        error = ((ahead - behind.T)/unit/unit[:, None]).ravel()
        axes = axes.T*(tol/unit)
        newton = (axes @ g/-np.maximum(np.abs(bends), 1e-12)) @ axes
        return newton, bends, axes, bends[0] > 5*math.sqrt(error @ error) + 1e-11

    def rounding(self, point):
        """How much f and the gradient waver, well within the tolerance."""
        value, slope = self.sample(point)
        noise, jitter = 1e-15*abs(value), []
        for _ in range(4):
            nudge = self.random.uniform(-1, 1, len(point))*(1e-3*self.tol + 1e-14*np.abs(point))
            near, tilt = self.sample(point + nudge)
            noise = max(noise, 4*abs(near - value))
            jitter.append(tilt - slope)
        return noise, np.array(jitter)

    def follow(self, d, bend):
        """Go ever farther along d: the lowest f below x's (or inf), its point, and where f rose."""
        d, far = d/np.abs(d/self.tol).max(), 1e3*(1 + np.abs(self.x).max())
        value = lowest = self.f
        best, falling, sure = self.x, True, False
        while 0 < (reach := np.abs(d).max()) < far:
            point = self.x + d
            value, slope = self.sample(point)
            if abs(bend) < 1e-5 and value > lowest + self.noise:  # A valley: keep to its floor.
                point, value, slope = self.floor_near(point, value, slope, reach/2)
                d = point - self.x if np.abs(point - self.x).max() > reach/2 else d
            if not math.isfinite(value):
                break
            # The slope can show a fall that is too small to show in f.
            falling = falling and slope @ d < -4*np.abs(self.jitter @ d).max()
            if value < lowest - self.noise or (falling and value <= lowest + self.noise):
                lowest, best, sure = value, point, falling
            elif value > lowest + self.noise and not slope @ d <= 0 and (
                reach < 1e-6*far or value > lowest + self.rounding(point)[0]
            ):
                break
            d = d*(8 if abs(value - self.f) <= self.noise and not falling else 4)
        rise = math.inf if reach >= far else reach if lowest < value < math.inf else math.nan
        return lowest if sure or self.is_lower(best, lowest) else math.inf, best, rise

    def floor_near(self, point, value, slope, limit):
        """Newton's steps across a valley, but not along it."""
        off = point
        for _ in range(8):
            _, bends, axes, _ = self.curvature(point, slope, self.tol + 1e-8*np.abs(point - self.x))
            fix = np.where(bends[1:] > 1e-10, axes[1:] @ slope/-bends[1:], 0) @ axes[1:]
            height, tilt = self.sample(point + fix)
            if not (height < value and np.abs(fix).max() < limit):
                break
            point, value, slope = point + fix, height, tilt
            if value <= self.f + self.noise:
                self.straight &= np.abs(point - off).max() < 1e-3*limit
                break
        return point, value, slope

    def is_worth(self, point, value):
        """Is a lower point worth the move? Not if both x and f would barely change."""
        if value == math.inf or (np.abs(point - self.x) <= self.tol/2).all():
            return False
        far = np.abs(point - self.x).max() > 10*(self.tol/self.scale).max()*min(self.scale.max(), 1)
        return far or self.f - value > 1e-17*abs(self.sample(self.x - self.way)[0] - self.f)

    def is_lower(self, point, value):
        return -math.inf < value < self.f - self.noise and value + self.rounding(point)[0] < self.f

    def tumble(self, kick):
        """Roll downhill from x + kick. This finds the narrow and curved ways off a saddle."""
        point = self.x + kick
        slope, rate = self.sample(point)[1], math.inf
        for _ in range(25):
            step = -min(rate, 0.3*np.abs(kick).max()/np.abs(slope).max())*slope
            if not 1 < np.abs(step/self.tol).max() < math.inf:
                break
            point, (value, tilt) = point + step, self.sample(point + step)
            if self.is_lower(point, value) and self.is_worth(point, value):
                return point
            slope, rate = tilt, abs(step @ step/(step @ (tilt - slope)))
        return None

    def only_seems_level(self, rises):
        """Is f still falling, by less than floats can show? `rises` has both ends of each line."""
        level, size = rises == np.inf, 1 + np.abs(self.x).max()
        # A smooth f that rises one way cannot be truly level the other way.
        lopsided = (level & (rises[:, ::-1] < 10*size)).any() and self.straight
        onward = not rises[0, 0] < np.inf  # Level along the way it came, for ever or until overflow.
        lopsided |= onward and self.sample(self.x - self.way)[0] > self.f + self.noise
        try:
            with np.errstate(under="raise", over="raise"):
                gradient.__wrapped__(self.x)
        except FloatingPointError:  # The slope is out of range, not 0.
            return level.any()
        return lopsided
