"""The examples in the manual run, and print what it shows."""

import re
import shlex
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "fitting.md").read_text(encoding="utf-8")


def test_each_example_gives_what_the_manual_shows(cli):
    Path("assay.csv").write_text(re.search(r"(?s)```csv\n(.*?)```", MANUAL)[1])
    examples = re.findall(r"(?s)```sh\nsymgd (.*?)\n```\s*```text\n(.*?)```", MANUAL)
    assert len(examples) == 6
    for command, shown in examples:
        done = cli(*shlex.split(command))
        assert done.status == 0 and {*shown.splitlines()} <= {*done.out.splitlines()}, command
    band, many = {}, {}
    for code, scope in zip(
        re.findall(r"(?s)```python\n(.*?)```", MANUAL), (band, many), strict=False
    ):
        exec(code, scope)
    assert (band["low"] < band["high"]).all() and many["many"].success.all()
