"""The way through.

text --read--> Formula --derive--> Derivatives --emit--> source --load or save--> module
"""

import gc
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from symgd.derive.derivatives import Derivatives
from symgd.emit.load import from_source, portable
from symgd.emit.module import module
from symgd.emit.options import Plan, check_box, plan
from symgd.emit.render import fill
from symgd.emit.seal import seal
from symgd.emit.start import corners, default_starts
from symgd.emit.store import save
from symgd.formula.text import reading
from symgd.read import canonical, read
from symgd.read.declared import within_assumptions

DEFAULT_OUTPUT = Path("generated", "objective.py")
SIZES = (10, 100, 1000)  # A script with vectors runs at the first of these that suits it.


class Made(NamedTuple):
    derived: Derivatives
    plan: Plan
    source: str


@contextmanager
def _without_collection() -> Iterator[None]:
    """Graphs hold no cycles worth finding, and searching for them makes the time superlinear."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collection()
def make(
    formula: Any,
    *,
    variables: str | Sequence[str] | None = None,
    params: Mapping[str, float] | None = None,
    data: Any = None,
    decimal: str | None = None,
    sheet: str | None = None,
    headers: Sequence[str] = (),
    script: bool = False,
    **options: Any,
) -> Made:
    """From a formula and options to the source of its module. Of `data`, only headers are used.

    A `script` also runs by itself, from the default start.
    """
    options = {keyword: value for keyword, value in options.items() if value is not None}
    if isinstance(bounds := options.get("bounds"), Mapping):
        options["bounds"] = {canonical(str(name)): sides for name, sides in bounds.items()}
    if data is not None:
        from symgd.table import load

        headers = load(data, re.findall(r"\w+", str(formula)), decimal, sheet).headers
    parsed = read(formula, variables=variables, params=params, columns=headers)
    if parsed.assumed:
        options["bounds"] = within_assumptions(parsed, check_box(options.get("bounds", {})))
    chosen = plan(0 if parsed.vectors else len(parsed.variables), **options)
    derived = Derivatives(parsed)
    recipe = _recipe(derived, chosen, options)
    source = module(derived, chosen, recipe["formula"])
    source += _main(derived, chosen, source) if script else ""
    return Made(derived, chosen, seal(source, recipe))


def build(formula: Any, **options: Any) -> ModuleType:
    """The generated module, in memory. `formula` is text or a sympy expression.

    The options are those of `symgd generate`, such as method="adam", lr=0.1, stop="step=1e-6",
    max_iter=5000, variables="x,y", params={"a": 1}, bounds={"x": (0, 1)} and maximize=True.
    """
    options.setdefault("inline", not options.get("plain"))
    return portable(from_source(make(formula, **options).source))


def generate(
    formula: Any, output: str | PathLike[str] = DEFAULT_OUTPUT, force: bool = False, **options: Any
) -> Path:
    """Write the module that `build` would give, and return its path.

    A file already there is replaced only if symgd wrote it and it is unedited, or if forced.
    """
    save(Path(output), make(formula, script=True, **options).source, force)
    return Path(output)


def _main(derived: Derivatives, chosen: Plan, source: str) -> str:
    """The lines that run the module from the default start, if it has one."""
    formula, start = derived.formula, None
    if not formula.columns:
        # Finding a start is not worth compiling for.
        compiles = chosen.backend == "numba"
        made = from_source(
            module(derived, plan(stop="none", backend="numpy")) if compiles else source
        )
        for size in SIZES[: None if formula.vectors else 1]:
            box = corners(
                formula, chosen.bounds, len(derived.scalars) + size * len(formula.vectors)
            )
            with suppress(ValueError):  # A position is out of range.
                start = next(default_starts(derived, box, made.objective, made.gradient), None)
                break
    return fill("main.py.jinja", formula=formula, start=start if start is None else start.tolist())


def _recipe(derived: Derivatives, chosen: Plan, options: Mapping[str, Any]) -> dict[str, Any]:
    """The formula and the options that were given, in a plain form that makes this module again."""
    formula = derived.formula
    plain = {
        "variables": [name + "[]" * (name in formula.vectors) for name in formula.variables],
        "params": dict(formula.params),
        "columns": dict(formula.columns),
        "bounds": chosen.bounds,
        "maximize": chosen.maximize,
    }
    given = {
        keyword: chosen.settings.get(keyword, value if isinstance(value, str) else bool(value))
        for keyword, value in sorted(options.items(), key=lambda item: item[0])
        if keyword not in plain
    }
    return {"formula": reading(formula)} | {k: v for k, v in plain.items() if v} | given
