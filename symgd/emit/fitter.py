"""The fitter for one set of choices: which templates, and what their constants are."""

from collections.abc import Sequence
from typing import Any

from symgd.emit.link import Linker, template
from symgd.emit.passes.syntax import load
from symgd.emit.solver import CONFIRM, LAID_OUT, _switches


def fitter(flags: Sequence[str], loss: str | None, calls: Sequence[str]) -> dict[str, Any]:
    """The definitions of a module that fits a model, whose printed functions make these calls."""
    parts = ("entry", "problem", "losses", "marquardt", "draws", "search", "report", "verdict")
    shared = ("functions", "formula", "inputs", "result", "limits", "vectors", *CONFIRM, "choices")
    files = [*map(template, shared), *(template(f"fit/{part}") for part in (*parts, "given"))]
    options = {"HAS_FIXED": "params", "BOUNDED": "bounds", "ROBUST": "loss_scale"}
    keywords = [name for flag, name in (options | {"NONLINEAR": "search"}).items() if flag in flags]
    absent = ["fences", *["fixed"] * ("HAS_FIXED" not in flags)]
    absent += ["project"] * ("PROJECTS" not in flags)
    renamed = {"VARIABLES": "PARAMETERS", "PARAMS": "FIXED", "LOSS": str(loss).replace("-", "_")}
    linker = Linker(
        files,
        _switches([*flags, "FEW", "FADES"], files) | {old: load(n) for old, n in renamed.items()},
        {name: [] for name in absent} | {"keywords": [*keywords, "max_iter"]},
        inlined={"packed", "inside", "confined", "weighed"},
        external={*LAID_OUT, *files[-1].definitions, "PARAMETERS", "FIXED"},
    )
    return {"definitions": linker.link(["fit", "predict", *linker.table.keys() & calls])}
