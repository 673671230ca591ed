"""One answer's mark, whatever the cells hold."""

import re
from functools import lru_cache
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.teach.judging.verdict import MOST_OPERATIONS, judged
from symgd.teach.working.given import read_answer, read_question
from symgd.teach.working.textbook import names_in

VERDICTS = ("correct", "wrong", "undecided", "unreadable")
LONGEST_ANSWER = 5000  # characters


class Mark(NamedTuple):
    verdict: str
    mistake: str
    feedback: str


@lru_cache(256)
def _asked(formula: str, wrt: str) -> tuple[Formula, list[str]] | Mark:
    try:
        return read_question(formula, wrt, None, None, MOST_OPERATIONS)
    except SymgdError as error:
        return Mark("unreadable", "", f"The question cannot be read. {_one_line(error)}")


def question_fault(formula: str, wrt: str) -> str | None:
    asked = _asked(formula, wrt)
    return asked.feedback if isinstance(asked, Mark) else None


@lru_cache(4096)
def mark_answer(formula: str, wrt: str, answer: str, hint: bool = False) -> Mark:
    asked = _asked(formula, wrt)
    if isinstance(asked, Mark):
        return asked
    if not answer:
        return Mark("unreadable", "", "No answer was given.")
    if len(answer) > LONGEST_ANSWER:
        return Mark("unreadable", "", f"The answer is longer than {LONGEST_ANSWER:,} characters.")
    try:
        verdict = judged(*asked, answer, hint)
    except SymgdError as error:
        return Mark("unreadable", "", _one_line(error))
    except (ArithmeticError, MemoryError, RecursionError):
        return Mark("undecided", "", "It cannot be judged: it is too large to work out.")
    if "unknown-name" in verdict.mistakes:
        names = names_in(read_answer(answer, *asked, MOST_OPERATIONS))
        if not set(names) & {*asked[0].variables, *asked[1]}:  # Words, such as "no idea".
            return Mark(
                "unreadable", "", verdict.explanations[verdict.mistakes.index("unknown-name")]
            )
    return Mark(verdict.verdict, "".join(verdict.mistakes[:1]), verdict.feedback)


def _one_line(error: SymgdError) -> str:
    """The message without the lines that point at the place, which a cell cannot line up."""
    lines = str(error).splitlines()
    pointers = [k for k, line in enumerate(lines) if re.fullmatch(r"\s*\^+\s*", line)]
    kept = [line for k, line in enumerate(lines) if k not in pointers and k + 1 not in pointers]
    said = " ".join(" ".join(kept).split())
    return said if re.match(r"\w{1,2}\b", said) else said[:1].upper() + said[1:]
