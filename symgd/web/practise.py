"""Practise's jobs: reading a question and an answer, judging the answer, and the solution."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.text import reading
from symgd.pictures import maths
from symgd.teach.judging.verdict import Verdict
from symgd.teach.kinds import diff, examiner
from symgd.teach.marking.key import KeyQuestion, read_key
from symgd.teach.working.exercise import Equation
from symgd.web.form import Form, Refusal, blaming, whole

Key = Sequence[KeyQuestion]

_TERMS = {
    "at": " at {}",
    "direction": " along {}",
    "assume": ", given {}",
    "steps": " up to step {}",
    "method": " of the method {}",
    "start": ", starting from {}",
    "lr": ", at the rate {}",
    "momentum": ", with momentum {}",
    "line_search": ", with the line search {}",
}


def open_key(path: str | PathLike[str]) -> Key:
    """Every question is read now, so that a slip is the teacher's to see, and no student's."""
    key = read_key(path)
    for place, each in enumerate(key, 1):
        try:
            read({"question": str(place)}, key)
        except SymgdError as error:
            raise SymgdError(f"{path}, question {each.question!r}: {error}") from None
    return key


def read(form: Form, key: Key = ()) -> dict[str, Any]:
    """The question, and the answer so far."""
    return _answered(form, key, judge=False)


def check(form: Form, key: Key = ()) -> dict[str, Any]:
    return _answered(form, key, judge=True)


def solve(form: Form) -> dict[str, Any]:
    return {"steps": maths.worked(diff(_formula(form), ask=form.get("ask"), steps=True))}


def _answered(form: Form, key: Key, judge: bool) -> dict[str, Any]:
    if key:
        question = key[whole(form.get("question", "1"), "question", len(key)) - 1]
        asker = question.examiner()
    else:
        question = KeyQuestion("", _formula(form), form.get("ask", ""))
        asker = examiner(question.formula, ask=question.ask or None)
    found = {"question": _shown(asker), "asked": _task(question, asker.asked)}
    try:
        with blaming("answer"):
            if "answer" in form:
                found["answer"] = [*map(maths.expression, asker.read(form["answer"]))]
            elif judge:
                raise SymgdError("Type your answer first.")
            if judge:
                verdict = asker.judge(form["answer"], hint=True, fixed=True)
                found |= {"verdict": verdict.verdict, "feedback": _hint(verdict, question, key)}
                if not hasattr(asker, "exercise"):  # Arrays and iterates are read only now.
                    parts = verdict.parts or [verdict]
                    found["answer"] = [part.answer for part in parts if part.answer]
    except SymgdError as error:
        found["error"] = Refusal.told(error)
    return found


def _hint(verdict: Verdict, question: KeyQuestion, key: Key) -> str:
    """A hint on a higher derivative quotes the lower ones, which the key may be asking for."""
    higher = {part.label for part in verdict.parts or [verdict] if part.label.startswith("d^")}
    if not (key and higher):
        return verdict.feedback
    asked, root = question.examiner().asked, question.examiner().formula.root
    shared = sum(each.examiner().formula.root is root for each in key) > 1
    if higher <= {*asked} and (verdict.correct or not shared):
        return verdict.feedback
    return f"The question asks for {', '.join(asked)}."


def _formula(form: Form) -> str:
    if "f" not in form:
        raise Refusal("Type a formula to differentiate, such as sin(x^2).", "f")
    with blaming("f"):  # By itself, so that its errors are told from those of what is asked.
        examiner(form["f"])
    return form["f"]


def _shown(asker: Any) -> Any:
    exercise = getattr(asker, "exercise", None)
    if exercise is None:
        return (
            maths.as_read(asker.formula) if asker.shown == reading(asker.formula) else [asker.shown]
        )
    if isinstance(exercise, Equation):
        return [maths.equation(*exercise.formula.root.args)]
    if asker.shown == reading(asker.formula):
        return maths.as_read(asker.formula, exercise.name)
    return [maths.equation(name, graph) for name, graph in exercise.outputs.items()]


def _task(question: KeyQuestion, labels: list[str]) -> str:
    terms = "".join(
        words.format(text) for name, words in _TERMS.items() if (text := getattr(question, name))
    )
    return f"Find {', '.join(labels)}{terms}." + " List them in that order." * (len(labels) > 1)
