"""A run's iterations, as a table to read."""

from dataclasses import replace

import numpy as np

from symgd.formula.latex import symbol
from symgd.run.entry import Entry
from symgd.show.sheet import Cell, Sheet
from symgd.show.track import track

MOST_ROWS = 31
MOST_IN_FULL = 4  # With more variables than this, the gradient and the step are given as lengths.
MOST_SHOWN = 6


def thinned(nit: int) -> list[int]:
    """The first iterations, the last, and round numbers between."""
    if nit < MOST_ROWS:
        return list(range(nit + 1))
    rounds = [digit * 10**power for power in range(1, 19) for digit in (1, 2, 5)]
    stride = next(each for each in rounds if 10 * each >= nit)
    early = [each for each in rounds if each < stride]
    return sorted({*range(10), *early, *range(stride, nit, stride), nit - 1, nit})


def headings(labels: list[str], in_full: bool = True) -> list[str]:
    """k, the point, f, the gradient and the step. A variable may be called k or f itself."""
    k, f = (
        next(n for n in (name + "_" * i for i in range(99)) if n not in labels) for name in "kf"
    )
    if not in_full:
        return [k, *labels, f, "|gradient|", "|step|"]
    return [k, *labels, f, *(f"df/d{x}" for x in labels), *(f"step {x}" for x in labels)]


def typeset_headings(labels: list[str], in_full: bool = True) -> list[str]:
    names = [symbol(label.replace("[", "_").rstrip("]")) for label in labels]
    if not in_full:
        return ["k", *names, "f", r"\|\nabla f\|", r"\|\mathrm{step}\|"]
    d = r"\partial " if len(labels) > 1 else "d"
    return ["k", *names, "f", *(f"{d}f/{d}{x}" for x in names), *(rf"\Delta {x}" for x in names)]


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
    notes = []
    if len(rows) <= nit:
        notes.append(f"{len(rows)} of {nit + 1:,} rows")
    if len(labels) < count:
        notes.append(f"{len(labels)} of {count:,} variables")
    note = f"Showing {' and '.join(notes)}; --trace FILE.csv writes more." if notes else ""
    if entry.problem.plan.name == "grid":
        note = (
            f"From the lowest corner, the best point after each block of the grid. {note}".strip()
        )
    typeset_columns = typeset_headings(labels, in_full) if typeset else []
    return Sheet(headings(labels, in_full), rows, note, typeset_columns)


def up_to(steps: Sheet, nit: int) -> Sheet:
    """Without the steps that a run of `nit` iterations did not take."""
    if nit >= len(steps.rows):
        return steps
    count = (len(steps.columns) - 2) // 3
    last = [*steps.rows[nit][:-count], *[None] * count]
    return replace(steps, rows=[*steps.rows[:nit], last], note="")
