"""The exercises and answers in sheet.txt."""

import re
from pathlib import Path

import pytest

import symgd


def cases():
    for line in Path(__file__).with_name("sheet.txt").read_text(encoding="utf-8").splitlines():
        text, *more = line[2:].split(" :: ")
        if line.startswith("?"):
            formula, setting = text, dict(each.split("=", 1) for each in more)
        elif line[:1] in ("+", "-", "!", "~"):
            case = formula, setting, text.replace("¶", "\n"), line[0], more
            yield pytest.param(*case, id=f"{formula} {line}")


@pytest.mark.parametrize(("formula", "setting", "answer", "sign", "mistakes"), list(cases()))
def test_an_answer(formula, setting, answer, sign, mistakes):
    try:
        verdict = symgd.check(formula, answer, **setting)
    except symgd.SymgdError as error:
        assert sign == "!", error
        said = str(error)
    else:
        assert {True: "+", False: "-", None: "~"}[verdict.correct] == sign, verdict
        assert set(mistakes) <= set(verdict.mistakes[:2]), verdict
        said = verdict.feedback
    assert not re.search(r"--\w|Python|range\(|\{\}", said)
