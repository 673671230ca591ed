"""`symgd check`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from symgd.cli.common import (
    FormulaArgument,
    HintFlag,
    JsonFlag,
    ParamOption,
    VarsOption,
    formula_text,
    parse_pairs,
    print_json,
)
from symgd.cli.diff import AskOption, AssumeOption, DirectionOption
from symgd.cli.iterates import descent_options, with_descent_flags
from symgd.errors import SymgdError

if TYPE_CHECKING:
    from symgd.teach.judging.verdict import Verdict

StrictFlag = Annotated[
    bool, typer.Option("--strict", help="Refuse an ambiguous answer, as a formula would be.")
]


@with_descent_flags
def check(
    formula: FormulaArgument,
    answer: Annotated[
        str | None,
        typer.Argument(metavar="ANSWER", help='One derivative, or a gradient such as "[2x, 2y]".'),
    ] = None,
    wrt: Annotated[
        str | None, typer.Option(metavar="x", help="The variable that the answer is for.")
    ] = None,
    ask: AskOption = None,
    at: Annotated[
        list[str] | None, typer.Option(metavar="1,2", help="The answer is the value at this point.")
    ] = None,
    direction: DirectionOption = None,
    assume: AssumeOption = None,
    code: Annotated[
        str | None,
        typer.Option(
            metavar="FILE.py:FUNCTION",
            help="Check a gradient function. This runs the file, so give only one that you trust.",
        ),
    ] = None,
    hint: HintFlag = False,
    strict: StrictFlag = False,
    variables: VarsOption = None,
    param: ParamOption = None,
    json: JsonFlag = False,
    **descent: Any,
) -> None:
    """Say whether a derivative, or a descent worked by hand, is right and, if not, what went wrong.

    Example:  symgd check "sin(x^2)" "cos(x^2)"
    """
    from symgd.show.report import field
    from symgd.teach.kinds import examiner

    if (answer is None) == (code is None):
        raise SymgdError('give one answer: a derivative such as "2x", or --code FILE.py:FUNCTION.')
    if formula == answer == "-":
        raise SymgdError("only one of the formula and the answer can come from standard input.")
    asked = examiner(
        formula_text(formula),
        wrt,
        ask=ask,
        at=",".join(at) if at else None,
        direction=direction,
        assume=assume,
        variables=variables,
        **descent_options(descent, param) or {"params": parse_pairs(param, "--param", "a=1.5")},
    )
    if answer is None:
        from symgd.teach.judging.code import load_function

    verdict = asked.judge(
        load_function(str(code)) if answer is None else formula_text(answer), hint, strict
    )
    parts = verdict.parts or [verdict]
    if json:
        listed = [
            {**_fields(part), "answer": code or part.answer, "derivative": part.derivative}
            for part in parts
        ]
        about = {
            "formula": asked.shown,
            "variables": asked.formula.variables,
            "hints": asked.formula.hints,
        }
        print_json(about | _fields(verdict) | {"parts": listed})
    else:
        field("Formula", asked.shown)
        for each in asked.formula.hints:
            field("Hint", each, "yellow")
        for part in parts:
            print()
            if code or part.answer:
                field("Yours", f"{part.label} = {code or part.answer}")
            _show(part)
        if len(verdict.parts) > 1:
            right = sum(part.correct is True for part in parts)
            print(
                f"\nThe answer is {verdict.verdict}: {right} of {len(parts)} parts are correct.",
                *verdict.notes,
                sep="\n",
            )
    if not verdict.correct:
        raise typer.Exit(1)


def _show(part: "Verdict") -> None:
    print(f"{part.verdict.capitalize()}. {part.reason}")
    for rank, (name, says) in enumerate(zip(part.mistakes[:3], part.explanations, strict=False)):
        print(f"{'Or' if rank else 'Likely mistake'} ({name}): {says}")
    for note in part.notes:
        print(note)
    if solution := part.derivative:
        print(f"The derivative is {solution}")


def _fields(verdict: "Verdict") -> dict[str, Any]:
    point = verdict.counterexample
    return {
        "wrt": verdict.wrt,
        "label": verdict.label,
        "verdict": verdict.verdict,
        "correct": verdict.correct,
        "proved": verdict.proved,
        "counterexample": point and {name: float(x) for name, x in point.items()},
        "mistakes": verdict.mistakes,
        "notes": verdict.notes,
        "feedback": verdict.feedback,
    }
