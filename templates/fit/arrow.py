"""Many groups. JᵀJ is then an arrow: a block for each group, and a border for what is common.

Each block is solved by itself, and the common parameters by what the blocks leave of the border.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np

from ..choices import Array
from .given import CONVEX, GENTLE, LIKELIHOOD
from .likelihood import NUDGE
from .marquardt import FAINT, FINISHED, HEADWAY, MEMORY, confined, finish, rounding_of
from .problem import Problem
from .verdict import AUDIBLE, SHORT, WIDER, examine, is_in_bowl

DENSE = 40  # Up to this many parameters are fitted as those of any model are.
LOST = 1e-12  # A curvature that is this small beside its fellows is only rounding.
SLIGHTEST = 1e-8  # Less damping than this counts as none.


def is_dense(problem: Problem) -> bool:
    return len(problem.names) <= DENSE


def members_of(problem: Problem) -> list[Any]:
    """The rows of each group."""
    group = problem.places[problem.local[0]]
    order = np.argsort(group, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1)


def arrow_of(problem: Problem, p: Array) -> Any:
    """The `blocks`, their `sides` in the border and its `corner`, with the slope and the cost."""
    count, own = problem.own.shape
    columns = [(j, -1) for j in problem.local] + [(problem.owners[k], k) for k in problem.common]
    rows, border = np.zeros((count, own, len(columns) + 1)), np.zeros((len(columns) - own, 1))
    cost, square = 0.0, 0.0
    for block in problem.but(columns=columns).blocks():
        [([left], [right], more, larger)] = block.pairs(p[None], range(len(columns)))
        group = np.resize(block.places[problem.local[0]] - problem.own[0, 0], left.shape[1])
        for j, k in np.ndindex(rows.shape[1:]):
            rows[:, j, k] += np.bincount(group, left[j] * right[k], count)
        border = border + np.vecdot(left[own:, None], right[own:])
        cost, square = cost + more[0], square + larger[0]
    cost = cost if np.isfinite(cost + rows.sum() + border.sum()) else np.inf
    rows, border = (
        np.nan_to_num(rows, posinf=0, neginf=0),
        np.nan_to_num(border, posinf=0, neginf=0),
    )
    arrow = SimpleNamespace(blocks=rows[..., :own], sides=rows[..., own:-1], corner=border[:, :-1])
    arrow.push, arrow.cost = gathered_point(problem, rows[..., -1], border[:, -1]), cost
    arrow.lengths = lengths_in(problem, arrow)
    arrow.whole = (len(problem.y) if LIKELIHOOD else cost) ** 0.5
    arrow.rounding = rounding_of(p, arrow.lengths, square**0.5)
    return arrow


def gathered_point(problem: Problem, own: Any, common: Any) -> Array:
    point = np.zeros((*np.shape(common)[:-1], len(problem.names)))
    point[..., problem.own], point[..., problem.common] = own, common
    return point


def lengths_in(problem: Problem, arrow: Any) -> Any:
    diagonal = gathered_point(problem, arrow.blocks.diagonal(0, 1, 2), arrow.corner.diagonal())
    return np.sqrt(np.abs(diagonal))


def axes_of(problem: Problem, arrow: Any, scales: Array, damping: float) -> Any:
    """Steps that each shift the curve by 1, at right angles: those in each group, and the common.

    The groups follow a common step as they must. `scales` is 1/D, or 0 for what may not move.
    """

    def root(matrix: Array) -> tuple[Any, Any]:
        values, vectors = np.linalg.eigh(matrix + damping * np.eye(matrix.shape[-1]))
        seen = np.abs(values) > LOST
        roots = np.sqrt(np.where(seen, np.abs(values), np.inf))
        return vectors.mT / roots[..., None], vectors.mT * ~seen[..., None]

    own, common = scales[problem.own], scales[problem.common]
    within, lost_within = root(arrow.blocks * own[:, :, None] * own[:, None])
    sides = within @ (arrow.sides * own[:, :, None] * common)
    across, lost = root(
        arrow.corner * common * common[:, None] - np.tensordot(sides, sides, ((0, 1), (0, 1)))
    )
    follows = gathered_point(problem, -(within.mT @ sides).transpose(2, 0, 1), np.eye(len(common)))
    involved = np.linalg.norm(lost @ follows, axis=0)
    involved[problem.own] += np.linalg.norm(lost_within, axis=1)
    return SimpleNamespace(
        own=within * own[:, None], root=across @ follows * scales, involved=involved * (scales > 0)
    )


def presses(problem: Problem, p: Array, push: Array, firm: Any) -> Any:
    return (p <= problem.low) & (push <= -firm) | (p >= problem.high) & (push >= firm)


def movable_scales(problem: Problem, p: Array, arrow: Any, lengths: Array, firm: Any) -> Any:
    """1/D, but 0 for a parameter that has no slope, or presses on a bound more than `firm`."""
    held = presses(problem, p, arrow.push, firm) | (problem.low == problem.high)
    return np.where((lengths > FAINT) & ~held, 1 / lengths, 0.0)


def descend_arrow(problem: Problem, p: Array, max_iter: int) -> Any:
    """As `descend`, for one set of parameters."""
    arrow, damping, recent, to_beat = arrow_of(problem, p), 0.0, np.zeros(len(p)), np.inf
    for nit in range(max_iter + 1):
        recent = np.maximum(arrow.lengths, MEMORY * recent)
        axes = axes_of(problem, arrow, movable_scales(problem, p, arrow, recent, 0.0), damping)
        within, across = (
            np.vecdot(axes.own, arrow.push[problem.own][:, None]),
            axes.root @ arrow.push,
        )
        step = across @ axes.root
        step[problem.own] += np.vecdot(axes.own.mT, within[:, None])
        foretold, noise = step @ arrow.push, 4 * arrow.rounding * (arrow.whole + arrow.rounding)
        going = damping > 0 or foretold**0.5 > FINISHED * arrow.whole + arrow.rounding
        going = going and arrow.cost < np.inf and (foretold > noise or foretold < to_beat)
        if nit == max_iter or not going:
            break
        trial = arrow_of(problem, point := confined(problem, p + step))
        gain = arrow.cost - trial.cost + noise * (foretold <= noise)
        to_beat = (
            np.inf
            if gain > 0 and (damping or foretold > noise)
            else HEADWAY * foretold * (gain > 0)
        )
        if gain > foretold / 5:
            damping = damping / 7 if damping > SLIGHTEST else 0.0
        else:
            damping = max(8 * damping, 1e4 * SLIGHTEST)
        if gain > 0:
            p, arrow = point, trial
    return SimpleNamespace(p=p[None], cost=np.array([arrow.cost]), cut=going)


def true_axes(problem: Problem, p: Array, axes: Any, nudge: float) -> Any:
    """The axes of the true curvature, from how the slope turns along these."""

    def turn(step: Array) -> tuple[Any, Any]:
        slope = (problem.pull(p - nudge * step)[1] - problem.pull(p + nudge * step)[1]) / 2 / nudge
        slope = np.nan_to_num(slope, posinf=0, neginf=0)
        return np.vecdot(axes.own, slope[problem.own][:, None]), axes.root @ slope

    zero, (count, own) = np.zeros(len(problem.common)), problem.own.shape
    blocks = np.stack(
        [turn(gathered_point(problem, d, zero))[0] for d in axes.own.swapaxes(0, 1)], 2
    )
    sides, corner = np.zeros((count, own, len(zero))), np.zeros((len(zero), len(zero)))
    for k, step in enumerate(axes.root):
        sides[..., k], corner[k] = turn(step)
    arrow = SimpleNamespace(
        blocks=(blocks + blocks.mT) / 2, sides=sides, corner=(corner + corner.T) / 2
    )
    inner = axes_of(problem, arrow, np.ones(len(p)), 0.0)
    root = inner.root[:, problem.common] @ axes.root
    root[:, problem.own] += np.einsum("sgk,gkj->sgj", inner.root[:, problem.own], axes.own)
    return SimpleNamespace(own=inner.own @ axes.own, root=root)


def examine_arrow(problem: Problem, ends: Any, max_iter: int) -> Any:
    """As `examine`: each group by itself, and then what is common, with the groups following."""
    p, none = ends.p[0].copy(), np.zeros(len(problem.names), bool)
    end = SimpleNamespace(p=p, cut=ends.cut, idle=none.copy(), loose=~none, trusted=~none)
    slots = gathered_point(problem, range(len(problem.local)), np.arange(len(problem.common)))
    slots[problem.common] += len(problem.local)
    alone = problem.but(places=slots.astype(int)[problem.places], rest=p[problem.common])
    alone.columns = [(j, -1) for j in problem.local]
    for own, rows in zip(problem.own, members_of(problem) if ends.cost[0] < np.inf else ()):
        part = alone.rows(rows).but(low=problem.low[own], high=problem.high[own])
        its = examine(part, finish(part, p[own], max_iter))
        p[own], end.idle[own], end.loose[own], end.trusted[own] = (
            its.p,
            its.idle,
            its.loose,
            its.clear,
        )
    arrow = arrow_of(problem, p)
    end.cost, end.push, end.least = arrow.cost, arrow.push, AUDIBLE * arrow.rounding + FAINT
    end.idle |= (arrow.lengths <= FAINT) & ~presses(problem, p, arrow.push, FAINT)
    end.scales = movable_scales(problem, p, arrow, arrow.lengths, end.least * arrow.lengths)
    end.loose[problem.common] = end.scales[problem.common] > 0
    end.scales *= end.loose & end.trusted
    axes = true = axes_of(problem, arrow, end.scales, 0.0)
    if not CONVEX:
        true = true_axes(
            problem, p, axes, NUDGE * arrow.whole / len(problem.y) ** 0.5 + 10 * end.least
        )
    end.tangled, seen = axes.involved > SHORT, np.count_nonzero(axes.root.any(axis=1))
    end.rank = int(seen + np.count_nonzero(axes.own.any(axis=2)) + np.count_nonzero(~end.trusted))
    end.axes, short = true.root[true.root.any(axis=1)], SHORT * arrow.whole + end.least
    probe = 2 * np.linalg.norm(end.axes @ end.push) + end.least
    clear = CONVEX and (probe < short or not end.cut) or not seen
    while (
        not (clear or CONVEX) and probe <= 2 * short and len(end.axes) == seen and end.cost < np.inf
    ):
        clear, probe = is_in_bowl(problem, end, probe), WIDER * probe
    end.wanted = 1.0 * ~end.trusted
    if not clear:
        end.wanted[problem.common] = 1.0
    end.trusted &= clear and end.cost < np.inf
    end.clear = end.trusted.all()
    end.own, end.root = roots_of(problem, true if LIKELIHOOD and not GENTLE else axes)
    return end


def roots_of(problem: Problem, axes: Any) -> tuple[Array, Array]:
    """Each parameter's part in the steps within its group, and the common steps."""
    own = np.zeros((len(problem.names), len(problem.local)))
    own[problem.own] = axes.own.mT
    return own, axes.root


def plain_roots(problem: Problem, end: Any) -> tuple[Array, Array]:
    return roots_of(problem, axes_of(problem, arrow_of(problem, end.p), end.scales, 0.0))
