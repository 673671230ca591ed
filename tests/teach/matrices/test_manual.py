"""What docs/matrices.md shows is what the commands give."""

import re
import shlex
from pathlib import Path

import pytest

import symgd

MANUAL = (Path(__file__).parents[3] / "docs" / "matrices.md").read_text(encoding="utf-8")


def rows(cells):
    return re.findall(r"(?m)^\|" + r" `([^`]*)` \|" * cells + "$", MANUAL)


@pytest.mark.parametrize(("command", "shown"), re.findall(r"(?s)\$ symgd (.*?)\n(.*?)```", MANUAL))
def test_sessions(cli, command, shown):
    assert cli(*shlex.split(command)).out == shown


@pytest.mark.parametrize(("formula", "wrt", "gradient"), rows(3))
def test_gradients(formula, wrt, gradient):
    assert symgd.diff(formula, wrt) == [gradient]


@pytest.mark.parametrize(("name", "formula", "wrt", "answer"), rows(4))
def test_mistakes(name, formula, wrt, answer):
    assert symgd.check(formula, answer, wrt).mistakes[0] == name
