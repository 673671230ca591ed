"""Many starts spread over a region, as `run --starts` and `plot` ask for them."""

from typing import Any

from symgd.emit.options import Box
from symgd.errors import SymgdError
from symgd.run.minima import Sweep, sweep
from symgd.run.problem import Array, Problem
from symgd.run.starts import point_length, region_of, spread_starts


def check_starts(start: Any, starts: int | None, region: Any) -> None:
    """`region` is one that no picture takes as its window."""
    if starts is not None and start is not None:
        raise SymgdError("--start and --starts exclude each other. Place the starts with --region.")
    if region and starts is None:
        raise SymgdError(
            "--region places many starts, or sets a picture's window. "
            "Add --starts or --plot, or use --bounds."
        )


def sweep_region(
    problem: Problem, count: int, region: Box | None, size: int | None
) -> tuple[Sweep, tuple[Array, Array]]:
    """What the starts reached, and the lowest and highest corner of where they lay."""
    if problem.plan.name == "grid":
        raise SymgdError("grid searches the whole of the bounds, and has no use for --starts.")
    box = region_of(problem, point_length(problem, size), region)
    return sweep(problem, spread_starts(count, *box)), box
