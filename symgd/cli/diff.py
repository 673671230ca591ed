"""`symgd diff`."""

import sys
from typing import Annotated

import typer

from symgd.cli.common import (
    FormulaArgument,
    JsonFlag,
    ParamOption,
    VarsOption,
    formula_text,
    parse_pairs,
    print_json,
)

AskOption = Annotated[
    str | None,
    typer.Option(metavar="f''", help="Which derivative: f'', f_xy, dy/dx, d^4y/dx^4, jacobian."),
]
AssumeOption = Annotated[
    list[str] | None,
    typer.Option(metavar='"V > 0, A symmetric"', help="What the question says of its letters."),
]
DirectionOption = Annotated[
    str | None, typer.Option(metavar="3,4", help="Ask for the slope along this vector.")
]


def diff(
    formula: FormulaArgument,
    wrt: Annotated[
        str | None, typer.Option(metavar="x", help="Differentiate by these variables only.")
    ] = None,
    ask: AskOption = None,
    steps: Annotated[bool, typer.Option("--steps", help="Work it out rule by rule.")] = False,
    hessian: Annotated[bool, typer.Option("--hessian", help="Add second derivatives.")] = False,
    at: Annotated[
        list[str] | None, typer.Option(metavar="x=1,y=2", help="Give the values at a point.")
    ] = None,
    direction: DirectionOption = None,
    assume: AssumeOption = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    variables: VarsOption = None,
    param: ParamOption = None,
    json: JsonFlag = False,
) -> None:
    """Print derivatives as a textbook writes them.

    Example:  symgd diff "x^2 * sin(3x)" --steps
    """
    from symgd import teach

    gradient = teach.diff(
        formula_text(formula),
        wrt,
        ask=ask,
        at=",".join(at) if at else None,
        direction=direction,
        assume=assume,
        variables=variables,
        params=parse_pairs(param, "--param", "a=1.5"),
        hessian=hessian,
        steps=steps,
    )
    if json:
        print_json(gradient.report())
        return
    print(gradient.latex() if latex else gradient)
    for hint in gradient.formula.hints:
        print(f"Hint: {hint}", file=sys.stderr)
