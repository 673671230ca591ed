"""The fitter for one set of choices: which templates, and what their constants are."""

from collections.abc import Sequence
from typing import Any

from symgd.emit.link import Linker, Template, template
from symgd.emit.passes.syntax import load, refuse
from symgd.emit.solver import CONFIRM, LAID_OUT, _switches

# The templates under each heading, in the order in which a module holds them.
SECTIONS = {
    "What to call": ("entry", "bands"),
    "From the data to a problem": ("posing", "labels", "problem", "likelihood", "losses"),
    "Downhill": ("solving", "marquardt"),
    "The search for a start": ("search", "draws"),
    "Groups": ("groups", "arrow"),
    "Is it a minimum?": ("verdict",),
    "The result and its errors": ("report", "errors"),
    "A quicker way from a start": ("sprint",),
    "Many curves": ("each", "batch", "sharing"),
}
PARTS = tuple(part for parts in SECTIONS.values() for part in parts)
SHARED = ("functions", "formula", "inputs", "result", "limits", "vectors", *CONFIRM, "choices")
# The names that a module has only if it has that choice.
NEEDS = {
    "fixed": "HAS_FIXED",
    "bounds": "BOUNDED",
    "walls": "BOUNDED",
    "loss_scale": "ROBUST",
    "sigma": "WEIGHTED",
    "project": "PROJECTS",
}


def fitter(
    flags: Sequence[str], loss: str | None, calls: Sequence[str], compiled: Sequence[str]
) -> dict[str, Any]:
    """The definitions of a module that fits a model, whose printed functions make these calls."""
    files = [*map(template, SHARED), *(template(f"fit/{part}") for part in (*PARTS, "given"))]
    _check_apart(files[: len(SHARED)], files[len(SHARED) :])
    options = {"HAS_FIXED": "params", "BOUNDED": "bounds", "ROBUST": "loss_scale"}
    keywords = [*(name for flag, name in options.items() if flag in flags), "search", "max_iter"]
    absent = [
        "fences",
        "prober",
        "proves",
        *(name for name, flag in NEEDS.items() if flag not in flags),
    ]
    renamed = {"VARIABLES": "PARAMETERS", "PARAMS": "FIXED", "LOSS": str(loss).replace("-", "_")}
    linker = Linker(
        files,
        _switches([*flags, "FEW", "FADES"], files) | {old: load(n) for old, n in renamed.items()},
        {name: [] for name in absent} | {"keywords": keywords},
        inlined={"packed", "inside", "confined", "weighed", "curve", "landed"},
        external={*LAID_OUT, *files[-1].definitions, "PARAMETERS", "FIXED"},
    )
    roots = ["fit", "predict", *linker.table.keys() & calls]
    roots += ["fit_many"] * ("GROUPED" not in flags) + ["fit_each"] * ("APART" in flags)
    marked = ["sprint_each", *linker.table.keys() & compiled] if "JITTED" in flags else []
    found = sorted(linker.link(roots, marked), key=lambda each: _section_of(each.file))
    titles = [*SECTIONS, "Helpers"]
    return {"definitions": found, "sections": [titles[_section_of(each.file)] for each in found]}


def _section_of(file: str) -> int:
    """The one test for a minimum stands with the verdict, and what else is shared comes last."""
    part = "verdict" if "/confirm/" in file else file.removeprefix("templates/fit/")[:-3]
    return next((k for k, parts in enumerate(SECTIONS.values()) if part in parts), len(SECTIONS))


def _check_apart(shared: list[Template], own: list[Template]) -> None:
    """All share one namespace, in which a choice would silently stand in for a number."""
    taken = {name: made for each in shared for name, made in each.definitions.items()}
    for name, made in (pair for each in own for pair in each.definitions.items()):
        if (other := taken.setdefault(name, made)) is not made:
            refuse(made, f"{other.file} defines {name} too. Rename one.")
