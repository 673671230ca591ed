"""Each command in the lesson runs, and prints the lines shown under it. `...` is any text."""

import re
import shlex
from pathlib import Path

import pytest

LESSON = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```console\n\$ symgd (.*?)\n(.*?)```", LESSON, re.DOTALL)


def test_no_command_is_missed():
    assert len(BLOCKS) == LESSON.count("$ symgd") > 0


@pytest.mark.parametrize(("command", "shown"), BLOCKS, ids=range(len(BLOCKS)))
def test_command(cli, command, shown):
    words = shlex.split(command)
    outcome = cli(*words)
    assert outcome.status == 0, outcome.err
    printed = [" ".join(line.split()) for line in outcome.out.splitlines()]
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        assert any(re.fullmatch(pattern, each) for each in printed), f"{line}\n{outcome.out}"
    if "--plot" in words:
        assert Path(words[words.index("--plot") + 1]).stat().st_size > 1000
