"""`symgd generate`."""

import keyword
from pathlib import Path
from typing import Annotated, Any

import typer

from symgd.cli.common import ForceFlag, FormulaArgument, JsonFlag, formula_text, print_json
from symgd.cli.flags import build_options, with_build_flags
from symgd.cli.showing import describe_formula


@with_build_flags
def generate(
    formula: FormulaArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.py", help="Where to write the module.")
    ] = Path("generated", "objective.py"),
    hessian: Annotated[
        bool, typer.Option("--hessian", help="Add exact second derivatives.")
    ] = False,
    plain: Annotated[
        bool, typer.Option("--plain", help="The version for a slide: one short numpy loop.")
    ] = False,
    inline: Annotated[
        bool, typer.Option("--inline", help="Copy the formula into the loop, for speed.")
    ] = False,
    force: ForceFlag = False,
    json: JsonFlag = False,
    **flags: Any,
) -> None:
    """Write a standalone numpy module that minimises a formula.

    Example:  symgd generate "x0**2 + x1**2" --lr 0.03 --stop step=1e-6
    """
    from symgd.driver import make
    from symgd.emit.store import save
    from symgd.show.report import clipped, field, gradient_lines, show_formula

    forms: dict[str, Any] = {
        "hessian": hessian or None,
        "plain": plain or None,
        "inline": inline or None,
    }
    made = make(formula_text(formula), script=True, **forms, **build_options(flags))
    replaced = save(output, made.source, force)
    read = made.derived.formula
    line = import_line(output, made.plan.hessian)
    if json:
        print_json(
            describe_formula(read)
            | {
                "gradient": gradient_lines(made.derived),
                "path": str(output),
                "replaced": replaced,
                "import": line,
            }
        )
        return
    show_formula(read)
    field("Gradient", gradient_lines(made.derived))
    field("Wrote", f"{output}" + (f", which held {clipped(replaced)}" if replaced else ""))
    field("Use it", line)


def import_line(output: Path, hessian: bool) -> str:
    names = "gradient, " + "hessian, " * hessian + "minimize, objective"
    path = output.resolve().with_suffix("")
    parts = path.relative_to(Path.cwd()).parts if path.is_relative_to(Path.cwd()) else ("",)
    importable = [
        part.isidentifier() and not keyword.iskeyword(part) for part in (*parts, path.name)
    ]
    if all(importable):
        return f"from {'.'.join(parts)} import {names}"
    if importable[-1]:
        return f"import sys; sys.path.append({str(path.parent)!r}); from {path.name} import {names}"
    return f"import runpy; minimize = runpy.run_path({str(output)!r})['minimize']"
