"""One answer's mark, whatever the cells hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.teach.judging.comparing import FEWEST_DIGITS
from symgd.teach.marking.key import KeyQuestion

VERDICTS = ("correct", "wrong", "undecided", "unreadable")
FOR_THE_TEACHER = ("undecided", "unreadable")
LONGEST_ANSWER = 5000  # characters
_DATE = r"\d{4}-\d\d-\d\d(?: [\d:]+)?|\d\d?-[A-Z][a-z]{2}"


class Mark(NamedTuple):
    verdict: str
    mistake: str
    feedback: str


class Task(NamedTuple):
    question: KeyQuestion
    answer: str
    is_number: bool = False  # A workbook stored it as one, and so dropped any zeros at its end.


def question_fault(question: KeyQuestion) -> str | None:
    try:
        question.examiner()
    except SymgdError as error:
        return f"The question cannot be read. {one_line(error)}"
    return None


def mark_answer(task: Task, hint: bool = False, strict: bool = False) -> Mark:
    question, answer, is_number = task
    if cause := question_fault(question) or _fault(answer):
        return Mark("unreadable", "", cause)
    try:
        verdict = question.check(answer, hint, strict)
        full = _with_zeros(answer) if is_number and verdict.correct is False else ""
        if full and (other := question.check(full, hint, strict)):
            note = f"It was read as {full}: a workbook drops the zeros at a number's end."
            verdict = replace(other, notes=[*other.notes, note])
    except SymgdError as error:
        return Mark("unreadable", "", one_line(error))
    except (ArithmeticError, MemoryError, RecursionError):
        return Mark("undecided", "", "It cannot be judged: it is too large to work out.")
    return Mark(verdict.verdict, "".join(verdict.mistakes[:1]), verdict.feedback)


def _with_zeros(number: str) -> str:
    """0.54 as 0.540, if it has too few digits for a rounded value."""
    full = f"{float(number):#.{FEWEST_DIGITS}g}".removesuffix(".")
    return full if float(full) == float(number) and full != number else ""


def _fault(answer: str) -> str | None:
    if not answer:
        return "No answer was given."
    if len(answer) > LONGEST_ANSWER:
        return f"The answer is longer than {LONGEST_ANSWER:,} characters."
    if re.fullmatch(rf"{_DATE}|#[A-Z/0]+[?!]?", answer):
        return f"A spreadsheet seems to have changed the answer into {answer}"
    return None


def tally(marks: Sequence[Mark], verdicts: Sequence[str]) -> dict[str, Any]:
    """How many got each verdict, and the mistakes from the commonest."""
    return {
        "answers": len(marks),
        **{word: sum(mark.verdict == word for mark in marks) for word in verdicts},
        "mistakes": dict(Counter(mark.mistake for mark in marks if mark.mistake).most_common()),
    }


def to_review(line: int, question: str, task: Task, mark: Mark) -> dict[str, Any]:
    said = {"verdict": mark.verdict, "feedback": mark.feedback}
    return {"row": line, "question": question, "answer": task.answer, **said}


def one_line(error: SymgdError) -> str:
    """The message without the lines that point at the place, which a cell cannot line up."""
    lines = str(error).splitlines()
    pointers = [k for k, line in enumerate(lines) if re.fullmatch(r"\s*\^+\s*", line)]
    kept = [line for k, line in enumerate(lines) if k not in pointers and k + 1 not in pointers]
    said = " ".join(" ".join(kept).split())
    return said[:1].upper() + said[1:] if re.match(r"the |[a-z]{4,} [a-z]{2}", said) else said
