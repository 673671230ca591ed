"""A run's iterations, as a table to read."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from symgd.emit.options import Plan
from symgd.formula.latex import symbol
from symgd.run.entry import Entry, length
from symgd.show.sheet import Cell, Sheet
from symgd.show.track import track
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.iterates.rules import Ground, Kept, Rule, has_direction

MOST_ROWS = 31
MOST_IN_FULL = 4  # With more variables than this, the gradient and the step are given as lengths.
MOST_SHOWN = 6
MOST_SIZED = 12  # variables, for the column of step sizes


def thinned(nit: int) -> list[int]:
    """The first iterations, the last, and round numbers between."""
    if nit < MOST_ROWS:
        return list(range(nit + 1))
    rounds = [digit * 10**power for power in range(1, 19) for digit in (1, 2, 5)]
    stride = next(each for each in rounds if 10 * each >= nit)
    early = [each for each in rounds if each < stride]
    return sorted({*range(10), *early, *range(stride, nit, stride), nit - 1, nit})


def has_sizes(plan: Plan) -> bool:
    """Does the step size change from one iteration to the next?"""
    varies = plan.method.searches or (plan.name == "gd" and plan.schedule)
    return has_direction(plan) and bool(varies)


def headings(labels: list[str], in_full: bool = True, sized: bool = False) -> list[str]:
    """k, the point, f, the gradient and the step. A variable may be called k or f itself."""
    k, f = (
        next(n for n in (name + "_" * i for i in range(99)) if n not in labels) for name in "kf"
    )
    parts = [*(f"df/d{x}" for x in labels), *(f"step {x}" for x in labels)]
    return [
        k,
        *labels,
        f,
        *(parts if in_full else ["|gradient|", "|step|"]),
        *["step size"] * sized,
    ]


def typeset_headings(labels: list[str], in_full: bool = True, sized: bool = False) -> list[str]:
    names = [symbol(label.replace("[", "_").rstrip("]")) for label in labels]
    d = r"\partial " if len(labels) > 1 else "d"
    parts = [*(f"{d}f/{d}{x}" for x in names), *(rf"\Delta {x}" for x in names)]
    lengths = [r"\|\nabla f\|", r"\|\mathrm{step}\|"]
    return ["k", *names, "f", *(parts if in_full else lengths), *[r"\mathrm{step\ size}"] * sized]


def _sizes(entry: Entry, shown: list[int]) -> list[Cell]:
    """Each step as a multiple of the method's direction. None where it is no multiple."""
    problem, count = entry.problem, len(entry.start)
    rule = Rule(problem.plan, Ground.of(problem.module, problem.inputs))
    remembers = problem.plan.family in ("cg", "bfgs")
    seen = track(entry, range(entry.result.nit) if remembers else shown, range(count))
    sizes: dict[int, Cell] = {}
    kept: Kept = ()
    for k, x, slope, step in zip(seen.k.tolist(), seen.x, seen.jac, seen.step, strict=True):
        with suppress(NoValue), np.errstate(all="ignore"):
            d, kept = rule.direction(kept, x, rule.sign * slope)
            size = float(step @ d / (d @ d))
            if size > 0 and length(step - size * d) <= 1e-6 * length(step) + 1e-15 * length(x):
                sizes[k] = size
    return [sizes.get(k) for k in shown]


def sheet(entry: Entry, typeset: bool = False) -> Sheet:
    count, nit = len(entry.start), entry.result.nit
    in_full = count <= MOST_IN_FULL
    labels = entry.problem.labels(count)[:MOST_SHOWN]
    seen = track(entry, thinned(nit), range(len(labels)))
    slopes, steps = (seen.jac, seen.step) if in_full else (seen.gradient_norm, seen.step_length)
    numbers = np.column_stack([seen.x, seen.fun, slopes, steps]).tolist()
    rows: list[list[Cell]] = [[k, *row] for k, row in zip(seen.k.tolist(), numbers, strict=True)]
    untaken = count if in_full else 1
    rows[-1][-untaken:] = [None] * untaken
    plan, is_free = entry.problem.plan, not entry.problem.formula.constraints
    if sized := has_sizes(plan) and is_free and count <= MOST_SIZED:
        rows = [
            [*row, size] for row, size in zip(rows, _sizes(entry, seen.k.tolist()), strict=True)
        ]
    notes = []
    if len(rows) <= nit:
        notes.append(f"{len(rows)} of {nit + 1:,} rows")
    if len(labels) < count:
        notes.append(f"{len(labels)} of {count:,} variables")
    note = f"Showing {' and '.join(notes)}; --trace FILE.csv writes more." if notes else ""
    if plan.name == "grid":
        note = (
            f"From the lowest corner, the best point after each block of the grid. {note}".strip()
        )
    typeset_columns = typeset_headings(labels, in_full, sized) if typeset else []
    return Sheet(headings(labels, in_full, sized), rows, note, typeset_columns)


def up_to(steps: Sheet, nit: int) -> Sheet:
    """Without the steps that a run of `nit` iterations did not take."""
    if nit >= len(steps.rows):
        return steps
    count = sum(heading.startswith("step ") for heading in steps.columns)
    last = [*steps.rows[nit][:-count], *[None] * count]
    return replace(steps, rows=[*steps.rows[:nit], last], note="")
