"""`symgd diff`."""

import re
import sys
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symgd.cli.common import (
    FormulaArgument,
    JsonFlag,
    ParamOption,
    VarsOption,
    formula_text,
    parse_pairs,
    parse_values,
    print_json,
)
from symgd.cli.showing import describe_formula
from symgd.errors import SymgdError

if TYPE_CHECKING:
    from symgd.formula.graph import Node
    from symgd.teach.working.gradient import Gradient

KINK = "This point is on a kink or an edge. Where the slope jumps, this is its midpoint."


def diff(
    formula: FormulaArgument,
    wrt: Annotated[
        str | None, typer.Option(metavar="x", help="Differentiate by these variables only.")
    ] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Work it out rule by rule.")] = False,
    hessian: Annotated[bool, typer.Option("--hessian", help="Add second derivatives.")] = False,
    at: Annotated[
        list[str] | None, typer.Option(metavar="x=1,y=2", help="Give the values at a point.")
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    variables: VarsOption = None,
    param: ParamOption = None,
    json: JsonFlag = False,
) -> None:
    """Print the gradient as a textbook writes it.

    Example:  symgd diff "x^2 * sin(3x)" --steps
    """
    from symgd import teach

    gradient = teach.diff(
        formula_text(formula),
        wrt,
        variables=variables,
        params=parse_values(param, "--param"),
        hessian=hessian,
        steps=steps,
    )
    point = _point(at, gradient) if at else None
    if json:
        print_json(_report(gradient, hessian, point))
        return
    values = f"\n\n{_values(gradient, point, latex)}" if point else ""
    print(f"{gradient.latex() if latex else gradient}{values}")
    for hint in gradient.formula.hints:
        print(f"Hint: {hint}", file=sys.stderr)


def _point(at: list[str], gradient: "Gradient") -> "dict[str, Node]":
    from symgd.teach.working.values import read_point

    written, names = ",".join(at).strip(), gradient.formula.variables
    if bracketed := re.fullmatch(r"[(\[](.*[,=].*)[)\]]", written):
        written = bracketed[1] if _is_balanced(bracketed[1]) else written
    if "=" in written:
        return read_point(parse_pairs([written], "--at", "x=1"), gradient)
    if len(numbers := written.split(",")) != len(names):
        raise SymgdError(f"--at: give one value for each of {', '.join(names[:12])}.")
    return read_point(dict(zip(names, numbers, strict=True)), gradient)


def _is_balanced(written: str) -> bool:
    """(1,2) is a point in brackets, and (1)/2,1/(3) is not."""
    return min(accumulate((c == "(") - (c == ")") for c in written)) >= 0


def _values(gradient: "Gradient", point: "dict[str, Node]", latex: bool) -> str:
    from symgd.formula.latex import aligned, numeral, symbol
    from symgd.formula.text import text
    from symgd.teach.working.values import values_at

    working = gradient.working
    values, kinked = values_at(gradient, point)
    rows = []
    for by, value in values.items():
        exact, rounded, precise = value.exact, value.rounded, value.is_rounded
        if latex:
            label = working.latex_label(working.name, by) if by else working.name
            rounded = r"\text{undefined}" if value.number is None else numeral(rounded)
            last = rf"\approx {rounded}" if precise else f"= {rounded}"
            rows.append(f"{label} &" + (f"= {working.typeset(exact)} " if exact else "") + last)
        else:
            label = working.label(working.name, by) if by else working.name
            last = f"≈ {rounded}" if precise else f"= {rounded}"
            rows.append(f"  {label} " + (f"= {text(exact)} " if exact else "") + last)
    if latex:
        place = r",\; ".join(f"{symbol(name)} = {working.typeset(x)}" for name, x in point.items())
        return aligned([rf"\text{{At }} & {place}", *rows]) + f"\n% {KINK}" * kinked
    place = ", ".join(f"{name} = {text(x)}" for name, x in point.items())
    return "\n".join([f"At {place}:", *rows, *[KINK] * kinked])


def _report(gradient: "Gradient", hessian: bool, point: "dict[str, Node] | None") -> dict[str, Any]:
    from symgd.formula.text import text

    working, names = gradient.working, gradient.variables

    def arranged(found: dict[Any, Any]) -> dict[str, Any]:
        report: dict[str, Any] = {"gradient": [found[x,] for x in names]}
        if hessian:
            report["hessian"] = [
                [found.get((x, y), found.get((y, x))) for y in names] for x in names
            ]
        return report

    report = describe_formula(gradient.formula) | {
        "variables": names,
        **arranged({by: text(graph) for by, graph in gradient.graphs.items()}),
        "definitions": {name.value: text(body) for name, body in gradient.definitions.items()},
        "latex": gradient.latex(),
    }
    if working.steps:
        report["steps"] = {
            working.label(name, by): [
                {"expression": working.plain(line.expression), "rule": working.note(line) or None}
                for line in lines
            ]
            for name, by, lines in working.entries
            if len(lines) > 1
        }
    if point:
        from symgd.teach.working.values import values_at

        values, kinked = values_at(gradient, point)
        numbers = {by: None if v.number is None else float(v.number) for by, v in values.items()}
        report["at"] = {
            "point": {name: text(x) for name, x in point.items()},
            "value": numbers[()],
            **arranged(numbers),
            "kink": kinked,
        }
    return report
