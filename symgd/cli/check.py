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
    parse_values,
    print_json,
)
from symgd.cli.showing import describe_formula
from symgd.errors import SymgdError

if TYPE_CHECKING:
    from symgd.teach.judging.verdict import Verdict


def check(
    formula: FormulaArgument,
    answer: Annotated[
        str | None,
        typer.Argument(metavar="ANSWER", help='One derivative, or a gradient such as "[2x, 2y]".'),
    ] = None,
    wrt: Annotated[
        str | None, typer.Option(metavar="x", help="The variable that the answer is for.")
    ] = None,
    code: Annotated[
        str | None,
        typer.Option(
            metavar="FILE.py:FUNCTION",
            help="Check a gradient function. This runs the file, so give only one that you trust.",
        ),
    ] = None,
    hint: HintFlag = False,
    variables: VarsOption = None,
    param: ParamOption = None,
    json: JsonFlag = False,
) -> None:
    """Say whether a derivative is right and, if not, what went wrong.

    Example:  symgd check "sin(x^2)" "cos(x^2)"
    """
    from symgd.show.report import field, show_reading
    from symgd.teach.arithmetic.words import brief
    from symgd.teach.judging.verdict import MOST_OPERATIONS, judged
    from symgd.teach.working.given import read_answer, read_question
    from symgd.teach.working.gradient import Gradient

    if (answer is None) == (code is None):
        raise SymgdError('give one answer: a derivative such as "2x", or --code FILE.py:FUNCTION.')
    if formula == answer == "-":
        raise SymgdError("only one of the formula and the answer can come from standard input.")
    params = parse_values(param, "--param")
    given, names = read_question(formula_text(formula), wrt, variables, params, MOST_OPERATIONS)
    if answer is None:
        from symgd.teach.judging.code import load_function

        verdict, yours = judged(given, names, load_function(str(code)), hint), [code] * len(names)
    else:
        verdict = judged(given, names, answer := formula_text(answer), hint)
        yours = [brief(part, 400) for part in read_answer(answer, given, names, MOST_OPERATIONS)]
    parts = verdict.parts or [verdict]
    solved = [] if hint else [part.wrt for part in parts if part.correct is False]
    working = Gradient(given, solved, hessian=False, steps=False).working
    solutions = {
        by[0]: working.plain(lines[0].expression) for _, by, lines in working.entries if by
    }
    if working.closed.steps:
        solutions = {}
    if json:
        listed = [
            {**_fields(part), "answer": own, "derivative": solutions.get(part.wrt)}
            for part, own in zip(parts, yours, strict=True)
        ]
        print_json(describe_formula(given) | _fields(verdict) | {"parts": listed})
    else:
        show_reading(given)
        for part, own in zip(parts, yours, strict=True):
            print()
            field("Yours", f"{working.label(working.name, (part.wrt,))} = {own}")
            print(f"{part.verdict.capitalize()}. {part.reason}")
            for rank, (name, says) in enumerate(
                zip(part.mistakes[:3], part.explanations, strict=False)
            ):
                print(f"{'Or' if rank else 'Likely mistake'} ({name}): {says}")
            if part.wrt in solutions:
                print(f"The derivative is {solutions[part.wrt]}")
        if len(parts) > 1:
            right = sum(part.correct is True for part in parts)
            print(
                f"\nThe gradient is {verdict.verdict}: {right} of {len(parts)} parts are correct."
            )
    if not verdict.correct:
        raise typer.Exit(1)


def _fields(verdict: "Verdict") -> dict[str, Any]:
    point = verdict.counterexample
    return {
        "wrt": verdict.wrt,
        "verdict": verdict.verdict,
        "correct": verdict.correct,
        "proved": verdict.proved,
        "counterexample": point and {name: float(x) for name, x in point.items()},
        "mistakes": verdict.mistakes,
        "feedback": verdict.feedback,
    }
