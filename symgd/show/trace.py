"""A run's iterations, as a file of them all."""

import io
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from symgd.disk.files import write_atomically
from symgd.disk.outputs import check_output
from symgd.errors import SymgdError
from symgd.run.entry import Entry
from symgd.run.problem import Problem
from symgd.show.iterations import headings
from symgd.show.track import track

MOST_NUMBERS = 2 * 10**7  # The file is then about 400 MB.
LAST_COLUMNS = ("gradient_norm", "step_length")  # These also mark a file as a trace.


def check_trace(path: Path, inputs: Iterable[Any], force: bool) -> None:
    if path.suffix.lower() != ".csv":
        raise SymgdError(f"--trace writes comma-separated values: end the name {path} with .csv.")
    check_output(path, inputs, force, _is_trace, "is not a trace that symgd wrote")


def _is_trace(file: BinaryIO) -> bool:
    return file.readline(10**9).rstrip().endswith(",".join(LAST_COLUMNS).encode())


def check_length(problem: Problem) -> None:
    """Refuse, before it begins, a run that may outgrow even a trace of k, f and the lengths."""
    if problem.plan.settings.get("max_iter", 0) > (most := MOST_NUMBERS // 4):
        raise SymgdError(
            f"--trace holds up to {most:,} iterations. Give --max-iter {most} or less."
        )


def write_trace(entry: Entry, path: Path) -> str:
    """Every iteration, in digits that read back exactly. Returns what was left out, if anything."""
    count, rows = len(entry.start), entry.result.nit + 1
    whole = rows * (3 * count + 4) <= MOST_NUMBERS
    labels = entry.problem.labels(count) if whole else []
    seen = track(entry, np.arange(rows), np.arange(len(labels)))
    table = np.column_stack(
        [seen.x, seen.fun, seen.jac, seen.step, seen.gradient_norm, seen.step_length]
    )
    content = io.BytesIO()
    content.write(",".join([*headings(labels), *LAST_COLUMNS]).encode() + b"\n")
    for k, row in zip(seen.k.tolist(), table, strict=True):
        cells = ("" if math.isnan(value) else repr(value) for value in row.tolist())
        content.write(f"{k},{','.join(cells)}\n".encode())
    write_atomically(path, content.getvalue())
    excess = f"f and the lengths only: with the points it would pass {MOST_NUMBERS:,} numbers"
    return "" if whole else excess
