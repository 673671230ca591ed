"""Is the end of a descent a minimum that pins down every parameter?"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from ..choices import BOUNDED, KINKS, Array, Evaluate
from ..confirm.curvature import STEADY, newton_step
from ..confirm.descent import KICK, PROBE
from ..confirm.survey import Survey
from .given import CONVEX, GROUPED, LIKELIHOOD, NONLINEAR
from .marquardt import FAINT, confined, finish, lengths_of, rounding_of
from .problem import BLOCK, NEGLIGIBLE, Problem

SHORT = 1e-5  # A shift of the curve by this share of the residuals does not show.
AUDIBLE = 1e3  # One of this many times their rounding keeps three digits.
WIDER = 4  # Each probe is this many times the last,
WIDEST = 1e-2  # until it shifts the curve by this share of itself.
INVOLVED = 1e-7  # Rounding cannot give a parameter this share of a direction that is lost.
AMPLE = 0.5  # of the curvature JᵀJ. A sample must also hold this share of its due of the cost.
ROUGH = 0.1  # An ample curvature may change by this much from one probe to a wider one.
RETRIES = 10  # from a better point near an end that is no minimum


def examine(problem: Problem, ends: Any, k: int = 0) -> Any:
    """Which parameters end k leaves undetermined, and whether the rest lie at a clear minimum."""
    p, R, size = ends.p[k], ends.R[k], ends.size[k]
    end = SimpleNamespace(p=p, cost=ends.cost[k], push=R[:, -1] @ R[:, :-1], cut=ends.cut)
    lengths, whole = lengths_of(R)
    end.least = least = AUDIBLE * rounding_of(p, lengths, size) + FAINT
    end.short, end.unit, end.idle = SHORT * whole + least, whole + KICK * size, lengths < FAINT
    loose = ~end.idle & problem.free(p, R) if BOUNDED else ~end.idle
    if NONLINEAR:  # On a plateau, a move that does not show already halves or doubles the slope.
        for j in np.flatnonzero(loose & (end.short > KICK * abs(p) * lengths)):
            moved, _, _ = problem.linearise(p + np.eye(len(p))[[j]] * end.short / lengths[j], [j])
            end.idle[j] = not 0.5 < lengths_of(moved)[0].item() / lengths[j] < 2
        loose &= ~end.idle
    inverse = np.where(loose, 1 / lengths, 0.0)
    u, s, vt = np.linalg.svd(R[:, :-1] * inverse, full_matrices=False)
    seen = s > 10 * NEGLIGIBLE * s[0]
    parts, steps = u.T[seen] @ R[:, -1], vt[seen] / s[seen, None]
    end.loose, end.tangled = loose, loose & (np.linalg.norm(vt[~seen], axis=0) > INVOLVED)
    # A step along a row of `root` shifts the curve by 1, and rootᵀroot is the inverse of JᵀJ.
    end.root, end.wanted = steps * inverse, np.abs(parts @ steps)
    probe, end.axes = 2 * np.linalg.norm(parts) + least, end.root
    if CONVEX:
        end.clear = end.cost < np.inf and (probe < end.short or not end.cut)
    else:
        if BOUNDED:  # A bound vouches only for a parameter that presses on it firmly.
            slack = ~loose & ~end.idle & (abs(end.push) < probe * lengths)
            slack &= problem.low < problem.high
            end.axes = np.vstack([end.root, np.diag(1 / lengths)[slack]])
        # Wide probes see past the noise of a model that loses digits. They would blur a kink too.
        end.clear, widest = False, 2 * end.short + (0 if KINKS or end.cut else WIDEST * size)
        while not end.clear and probe <= widest and end.cost < np.inf:
            end.clear, probe = not len(end.axes) or is_in_bowl(problem, end, probe), WIDER * probe
    return end


def is_pinned(end: Any) -> bool:
    return bool(end.clear and not (end.idle | end.tangled).any())


def framed(problem: Problem, end: Any, unit: float) -> Evaluate:
    """Half the cost, and its slope. x is 1 at the end, and 1 more shifts the curve by `unit`."""

    def evaluate(x: Array) -> tuple[float, Array]:
        cost, push = problem.pull(end.p + unit * (x - 1) @ end.axes)
        return cost / unit / unit / 2, end.axes @ push / (-unit if cost < np.inf else np.nan)

    return evaluate


def is_in_bowl(problem: Problem, end: Any, probe: float) -> bool:
    """Does the bottom of a clear bowl lie within the probe? If so, the end may move to it."""
    x, g = np.ones(len(end.axes)), end.axes @ end.push / -probe
    times = len(problem.y) / BLOCK
    if not (LIKELIHOOD or GROUPED) and times > 4:  # The slope is known. A sample shows the rest.
        rows = np.random.default_rng(0).integers(len(problem.y), size=BLOCK)
        some = framed(problem.rows(rows), end, probe)
        if 2 * some(x)[0] * probe**2 * times >= AMPLE * end.cost and is_ample(some, x, times):
            return True
    every = framed(problem, end, probe)
    step, way = newton_step(lambda to: every(to)[1], x, g, x, -np.inf * x, np.inf * x)
    bottom = end.p + probe * step @ end.axes
    if way >= 0 and (not BOUNDED or np.array_equal(bottom, confined(problem, bottom))):
        end.p = bottom
    return way >= 0 or is_ample(every, x, 1)


def is_ample(evaluate: Evaluate, x: Array, times: float) -> bool:
    """Is the curvature far from undoing JᵀJ, which is 1 here? Then a rough measure will do."""
    near, far = (
        np.array([evaluate(x + d)[1] - evaluate(x - d)[1] for d in np.diag(k * x)]) * times / 2 / k
        for k in (1, np.e)
    )
    return bool(np.linalg.norm(near - far) < ROUGH and np.linalg.eigvalsh(near)[0] > AMPLE)


def abridged(problem: Problem, end: Any, every: Evaluate) -> Evaluate:
    """`every`, but quicker near the end. Few rows have a kink there. The rest make a quadratic."""
    x, reach = np.ones(len(end.axes)), 4 * KICK * len(end.axes)
    moves = np.vstack([0 * x, np.diag(reach * x), np.diag(-reach * x)])
    jumps = []
    for block in problem.blocks():
        [(a, _, _)] = block.tables(end.p + end.unit * moves @ end.axes, range(len(end.p)))
        turns = a[1 : 1 + len(x), :-1] + a[1 + len(x) :, :-1] - 2 * a[0, :-1]
        jumps.append(np.abs(end.axes @ turns).reshape(-1, len(block.y)).sum(axis=0))
    jump = np.concatenate(jumps)
    rows = np.flatnonzero(jump > STEADY * jump.max())
    if not 0 < len(rows) < len(jump) / 2:
        return every
    few = framed(problem.rows(rows), end, end.unit)
    slopes = np.array([every(x + move)[1] - few(x + move)[1] for move in moves])
    height, bend = every(x)[0] - few(x)[0], (slopes[1 : 1 + len(x)] - slopes[1 + len(x) :]) / reach
    bend = (bend + bend.T) / 4

    def evaluate(to: Array) -> tuple[float, Array]:
        if np.abs(move := to - x).sum() > reach:
            return every(to)
        f, g = few(to)
        return f + height + (slopes[0] + bend @ move / 2) @ move, g + slopes[0] + bend @ move

    return evaluate


def go_on(problem: Problem, end: Any, max_iter: int) -> Any:
    """Leave an end that is in no clear bowl, such as a maximum, for any better one nearby."""
    for _ in range(RETRIES):
        if end.clear or end.cost == np.inf or (end.cut and not KINKS):
            break
        x = np.ones(len(end.axes))
        kicks = KICK * np.sin(np.outer((1, -1), np.arange(1, len(x) + 1) ** 2))
        if KINKS:  # At a kink, a survey needs axes along it. Its slope jumps along the rest.
            cost, box = framed(problem, end, end.unit), (-np.inf * x, np.inf * x)
            near = np.array([cost(x + PROBE * d)[1] for d in [*np.diag(x), *np.diag(-x)]])
            end.axes = np.linalg.svd(np.nan_to_num(near - near[0]))[2][::-1] @ end.axes
            cost = abridged(problem, end, cost) if len(problem.y) > 4 * BLOCK else cost
            found, point, _ = Survey(cost, x, x, *box, cost, fences=lambda _: 0.0).locate(x)
            kicks = np.array([point - 1] if found == "auto" else [point - 1, *kicks])
        starts = confined(problem, end.p + end.unit * kicks @ end.axes)
        again = min((finish(problem, p, max_iter) for p in starts), key=lambda each: each.cost[0])
        if not again.cost[0] < end.cost - end.short**2:
            if KINKS:
                end.clear = found == "auto"
            break
        end = examine(problem, again)
    return end
