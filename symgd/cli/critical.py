"""`symgd critical`."""

from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.common import (
    BoundsOption,
    ForceFlag,
    FormulaArgument,
    JsonFlag,
    SubjectToOption,
    VarsOption,
    flag_number,
    formula_text,
    parse_box,
    parse_pairs,
    print_json,
)
from symgd.cli.showing import describe_formula, wrote
from symgd.wording import LABEL_WIDTH


def critical(
    formula: FormulaArgument,
    subject_to: SubjectToOption = None,
    bounds: BoundsOption = None,
    region: Annotated[
        list[str] | None,
        typer.Option(metavar="x=0:7", help="List only the points here. A search covers -10:10."),
    ] = None,
    time_limit: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", parser=flag_number, help="For solving exactly. Then it searches."
        ),
    ] = 10.0,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the points: .png, .svg or .pdf.")
    ] = None,
    variables: VarsOption = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="a=1", help="A constant, such as 1/3. Repeatable.")
    ] = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Find and classify every critical point, with Lagrange multipliers if there are constraints.

    Example:  symgd critical "x^3 + y^3 - 3xy"
    """
    from symgd import extrema

    if plot:
        from symgd.pictures.extra import check_picture

        check_picture(plot, [], force)
    result = extrema.critical(
        formula_text(formula),
        constraints=subject_to,
        bounds=parse_box(bounds, exact=True),
        variables=variables,
        params=parse_pairs(param, "--param", "a=1.5"),
        region=parse_box(region, "--region"),
        time_limit=time_limit,
    )
    if plot:
        result.plot(plot, force)
    exercise = result.found.exercise
    if json:
        report = describe_formula(exercise.formula) | {"hints": exercise.hints, **result}
        print_json(report | ({"latex": result.latex()} if latex else {}))
    elif latex:
        print(result.latex())
    else:
        for label, lines in result.fields():
            for k, line in enumerate(lines):
                typer.echo(typer.style(("" if k else label).ljust(LABEL_WIDTH), bold=True) + line)
    if plot:
        wrote(plot, json or latex)
