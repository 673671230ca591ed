"""A module of each released format still runs. Never regenerate the files in stored/."""

import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "stored",
    sorted(Path(__file__).with_name("stored").glob("format*.txt")),
    ids=lambda path: path.stem,
)
def test_a_stored_module_runs_and_is_recognised(cli, stored):
    shutil.copy(stored, "old.py")
    report = cli("run", "old.py", "--param", "a=5", "--table", "--json").json
    assert report["x"] == pytest.approx([5, 0], abs=1e-8)
    assert report["verdict"] == "minimum"
    assert (
        cli("generate", "x^2", "-o", "old.py", "--json").json["replaced"] == "(x - a)^2 + (y + 1)^2"
    )


def test_a_newer_format_is_refused(cli):
    source = Path(__file__).with_name("stored").joinpath("format1.txt").read_text(encoding="utf-8")
    Path("new.py").write_text(source.replace("format 1,", "format 99,"), encoding="utf-8")
    assert "newer symgd" in cli("run", "new.py").err
