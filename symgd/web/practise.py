"""Practise's jobs: reading a question and an answer, judging the answer, and the solution."""

from typing import Any

from symgd import teach
from symgd.errors import SymgdError
from symgd.pictures import maths
from symgd.teach.judging.verdict import MOST_OPERATIONS
from symgd.teach.working.given import read_answer, read_question
from symgd.web.form import Form, Refusal, blaming


def reading(form: Form) -> dict[str, Any]:
    if "f" not in form:
        raise Refusal("Type a formula to differentiate, such as sin(x^2).", "f")
    with blaming("f"):
        formula, wrt = read_question(form["f"], None, None, None, MOST_OPERATIONS)
    found = {"question": maths.as_read(formula), "asked": ", ".join(wrt), "answer": []}
    try:
        with blaming("answer"):
            parts = (
                read_answer(form["answer"], formula, wrt, MOST_OPERATIONS)
                if "answer" in form
                else []
            )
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
