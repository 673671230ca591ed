"""The way through.

text --read--> Formula --derive--> Derivatives --emit--> source --load or save--> module
"""

import gc
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from symgd.derive.derivatives import Derivatives
from symgd.emit.layout import Layout, open_sizes, place_of, sizes_of, with_sizes
from symgd.emit.load import from_source, portable
from symgd.emit.module import module
from symgd.emit.options import Plan, check_box, plan
from symgd.emit.render import fill
from symgd.emit.seal import seal
from symgd.emit.start import default_starts, narrowed
from symgd.emit.store import save
from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.formula.shapes import declaration
from symgd.formula.text import reading
from symgd.read import canonical, read
from symgd.read.declared import within_assumptions

DEFAULT_OUTPUT = Path("generated", "objective.py")
MOST_WRITTEN = 100  # A param of more numbers, or from a file, is not written into a module.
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
    params: Mapping[str, Any] | None = None,
    constraints: Any = None,
    data: Any = None,
    matrix: Mapping[str, Any] | None = None,
    size: int | Mapping[str, int] | None = None,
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
    given: dict[str, Any] = {"variables": variables, "columns": headers}
    matrices: dict[str, tuple[str, ...]] = {}
    if data is not None:
        from symgd.table import load
        from symgd.table.arrays import matrices_of

        words = re.findall(r"\w+", f"{formula} {constraints or ''} {matrix or ''}")
        table = load(data, words, decimal, sheet)
        matrices = matrices_of(table, matrix or {})
        given["columns"] = [*table.headers, *matrices]
        given["widths"] = table.widths(words) | {name: len(each) for name, each in matrices.items()}
    elif matrix:
        raise SymgdError("--matrix takes columns of a table, so it needs --data.")
    given["constraints"] = () if constraints is None else constraints
    loaded, notes = from_files(params, decimal)
    parsed = read(formula, params={**params, **loaded} if loaded and params else params, **given)
    for name in matrices.keys() - parsed.columns.values():
        raise SymgdError(
            f"The matrix {name} is not in the formula. Check its spelling, or drop it."
        )
    matrices = {name: matrices[h] for name, h in parsed.columns.items() if h in matrices}
    parsed = with_sizes(replace(parsed, matrices=matrices, hints=(*parsed.hints, *notes)), size)
    if isinstance(bounds := options.get("bounds"), Mapping):
        labels = None
        if parsed.labels and data is not None and not {*bounds} <= {*parsed.variables}:
            from symgd.table.arrays import gather, labels_of

            labels = labels_of(parsed, gather(table, parsed, drop_missing=True)[0])
        options["bounds"] = {place_of(parsed, str(k), labels): each for k, each in bounds.items()}
    if parsed.assumed:
        options["bounds"] = within_assumptions(parsed, check_box(options.get("bounds", {})))
    chosen = plan(0 if parsed.vectors else len(parsed.variables), **options)
    derived = Derivatives(parsed)
    unwritten = {*map(canonical, loaded)}
    written = {
        name: array.tolist() if array.size <= MOST_WRITTEN and name not in unwritten else None
        for name, array in parsed.arrays.items()
    }
    recipe = _recipe(derived, chosen, options, sizes_of(parsed, size))
    source = module(derived, chosen, recipe["formula"], written)
    source += _main(derived, chosen, source, written, size) if script else ""
    return Made(derived, chosen, seal(source, recipe))


def from_files(params: Any, decimal: str | None) -> tuple[dict[str, Any], list[str]]:
    """The params that are given as paths, and what else their files hold."""
    loaded, notes = {}, []
    for name, value in params.items() if isinstance(params, Mapping) else ():
        if isinstance(value, PathLike) or (
            isinstance(value, str) and Path(value).suffix[1:2].isalpha()
        ):
            from symgd.table.arrays import read_array

            loaded[name], more = read_array(value, decimal)
            notes += [f"Left out: {note}" for note in more]
    return loaded, notes


def build(formula: Any, **options: Any) -> ModuleType:
    """The generated module, in memory. `formula` is text or a sympy expression.

    The options are those of `symgd generate`, such as method="adam", lr=0.1, stop="step=1e-6",
    max_iter=5000, variables="x,y", params={"a": 1}, bounds={"x": (0, 1)} and maximize=True.
    """
    options.setdefault("inline", not options.get("plain"))
    made = make(formula, **options)
    return _with_arrays(portable(from_source(made.source)), made.derived.formula)


def _with_arrays(made: ModuleType, formula: Formula) -> ModuleType:
    """A module in memory keeps the arrays that it was built with, as its defaults."""
    if formula.arrays:
        made.PARAMS.update(formula.arrays)
    return made


def generate(
    formula: Any, output: str | PathLike[str] = DEFAULT_OUTPUT, force: bool = False, **options: Any
) -> Path:
    """Write the module that `build` would give, and return its path.

    A file already there is replaced only if symgd wrote it and it is unedited, or if forced.
    """
    save(Path(output), make(formula, script=True, **options).source, force)
    return Path(output)


def _main(
    derived: Derivatives, chosen: Plan, source: str, written: Mapping[str, Any], size: Any
) -> str:
    """The lines that run the module from the default start, if it has one."""
    formula, start = derived.formula, None
    missing = [name for name, array in written.items() if array is None]
    if not (formula.columns or missing):
        # Finding a start is not worth compiling for.
        if chosen.backend == "numba":
            quick = plan(stop="auto" if formula.constraints else "none", backend="numpy")
            source = module(derived, quick, written=written)
        made, layout = from_source(source), Layout.of(formula)
        given = sizes_of(formula, size).get(layout.open or "")
        for count in [given] if given else SIZES[: None if layout.open else 1]:
            with suppress(ValueError):  # A position is out of range.
                box = narrowed(made, layout.corners(chosen.bounds, layout.length(count)), {})
                start = next(default_starts(derived, box, made, {}), None)
                break
    listed = start if start is None else start.tolist()
    return fill("main.py.jinja", formula=formula, start=listed, missing=missing)


def _recipe(
    derived: Derivatives, chosen: Plan, options: Mapping[str, Any], sizes: Mapping[str, int]
) -> dict[str, Any]:
    """The formula and the options that were given, in a plain form that makes this module again."""
    formula = derived.formula
    wide = [name for name in formula.columns if formula.shapes[name][1:]]
    plain = {
        "variables": formula.declarations(),
        "params": {name: value for name, value in formula.params.items() if name not in sizes},
        "size": {n: v for n, v in sizes.items() if n in (*formula.params, *open_sizes(formula))},
        "columns": dict(formula.columns),
        "shapes": [declaration(name, formula.shapes[name]) for name in (*formula.arrays, *wide)],
        "matrix": dict(formula.matrices),
        "bounds": chosen.bounds,
        "maximize": chosen.maximize,
    }
    given = {
        keyword: chosen.settings.get(keyword, value if isinstance(value, str) else bool(value))
        for keyword, value in sorted(options.items(), key=lambda item: item[0])
        if keyword not in plain
    }
    return {"formula": reading(formula)} | {k: v for k, v in plain.items() if v} | given
