"""`diff` and `check`. Each chooses the kind of question here, and nowhere else."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from symgd.teach.matrices.routing import lesson_of
from symgd.teach.working.exercise import MOST_OPERATIONS
from symgd.teach.working.setting import read_exercise

if TYPE_CHECKING:
    from symgd.teach.judging.verdict import Verdict

_MOST_TO_WRITE = 100_000  # operations


def diff(
    formula: Any,
    wrt: Any = None,
    *,
    ask: str | None = None,
    at: Any = None,
    direction: Any = None,
    assume: Any = None,
    variables: Any = None,
    params: Mapping[str, Any] | None = None,
    hessian: bool = False,
    steps: bool = False,
) -> Any:
    """The derivative with respect to each variable, or to those in `wrt`, or the one in `ask`.

    `at` adds the values at a point, and `direction` asks for the slope along a vector.
    `hessian` adds the second derivatives, and `steps` shows the working when it is displayed.
    The result lists sympy expressions or, for a formula with arrays, texts. Those are made
    shorter by what `assume` says, such as "A symmetric".
    """
    setting = {"ask": ask, "at": at, "direction": direction, "assume": assume}
    setting |= {"variables": variables, "params": params}
    if lesson := lesson_of(formula, wrt, **setting):
        from symgd.teach.matrices.gradient import ArrayGradient

        return ArrayGradient(lesson, hessian, steps)
    from symgd.read.declared import name_of
    from symgd.teach.working.gradient import Gradient

    exercise = read_exercise(formula, wrt, **setting, most=_MOST_TO_WRITE)
    gradient = Gradient(exercise, hessian, steps)
    gradient.symbols = {name_of(each): each for each in getattr(formula, "free_symbols", ())}
    return gradient


def examiner(formula: Any, wrt: Any = None, **setting: Any) -> Any:
    """What judges the answers to one question. It takes the keywords that set one in `check`."""
    if setting.keys() - {"ask", "at", "direction", "assume", "variables", "params"}:
        from symgd.teach.iterates import examine

        return examine(formula, wrt=wrt, **setting)
    if lesson := lesson_of(formula, wrt, **setting):
        from symgd.teach.matrices.examiner import ArrayExaminer

        return ArrayExaminer(lesson)
    from symgd.teach.judging.examiner import Examiner

    return Examiner(read_exercise(formula, wrt, **setting, most=MOST_OPERATIONS))


def check(
    formula: Any,
    answer: Any,
    wrt: Any = None,
    *,
    ask: str | None = None,
    at: Any = None,
    direction: Any = None,
    assume: Any = None,
    variables: Any = None,
    params: Mapping[str, Any] | None = None,
    hint: bool = False,
    strict: bool = False,
    **descent: Any,
) -> "Verdict":
    """Is `answer` the derivative of `formula`, wherever that is real and differentiable?

    The answer is text, a sympy expression, a list of them, or a function that computes the
    gradient, which is then called. `ask` says which derivative, such as "f''". Without it the
    answer's label does, and otherwise it has a part for each variable, or for those in `wrt`.
    With `hint`, the feedback points at the mistake and keeps the solution back.
    With `strict`, an ambiguous answer is refused.
    With `start`, and the keywords of `build` that choose a method, the answer is its iterates.
    """
    setting = {"ask": ask, "at": at, "direction": direction, "assume": assume, **descent}
    judge = examiner(formula, wrt, **setting, variables=variables, params=params).judge
    verdict: Verdict = judge(answer, hint, strict)
    return verdict
