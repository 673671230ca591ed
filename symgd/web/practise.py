"""Practise's jobs: reading a question and an answer, judging the answer, and the solution."""

from typing import Any

from symgd import teach
from symgd.errors import SymgdError
from symgd.formula.text import reading as formula_reading
from symgd.pictures import maths
from symgd.teach.kinds import examiner
from symgd.web.form import Form, Refusal, blaming


def reading(form: Form) -> dict[str, Any]:
    if "f" not in form:
        raise Refusal("Type a formula to differentiate, such as sin(x^2).", "f")
    with blaming("f"):
        asked = examiner(form["f"])
        names = ", ".join(asked.exercise.variables)
    plain = asked.shown == formula_reading(asked.formula)
    question = maths.as_read(asked.formula) if plain else [asked.shown]
    found = {"question": question, "asked": names, "answer": []}
    try:
        with blaming("answer"):
            parts = asked.read(form["answer"]) if "answer" in form else []
    except SymgdError as error:
        return found | {"error": Refusal.told(error)}
    return found | {"answer": [maths.expression(part) for part in parts]}


def check(form: Form) -> dict[str, Any]:
    found = reading(form)
    if "error" in found or not found["answer"]:
        return found
    verdict = teach.check(form["f"], form["answer"], hint=True)
    return found | {"verdict": verdict.verdict, "feedback": verdict.feedback}


def solution(form: Form) -> dict[str, Any]:
    return {"steps": maths.worked(teach.diff(form.get("f", ""), steps=True))}
