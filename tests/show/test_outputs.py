from pathlib import Path

import pytest

from symgd.pictures import extra


def refused(outcome, cause):
    return (outcome.status, outcome.out) == (2, "") and cause in outcome.err


@pytest.mark.parametrize("name", ["d.csv", "link.csv"])
def test_an_input_is_never_replaced(cli, name):
    Path("d.csv").write_text("t\n1\n2\n")
    Path("link.csv").symlink_to("d.csv")
    for words in (["mean((t - w)^2)", "--data", "d.csv"], ["x^2 + y^2", "--start", "d.csv"]):
        assert refused(cli("run", *words, "--trace", name, "--force"), "is an input")
    assert Path("d.csv").read_text() == "t\n1\n2\n"


@pytest.mark.parametrize("suffix", ["csv", "png", "svg", "pdf", "gif", "html"])
def test_only_an_earlier_output_is_replaced_unasked(cli, suffix):
    path = Path(f"mine.{suffix}")
    path.write_text("my own work")
    words = ("run", "x^2", "--start", "0", "--trace" if suffix == "csv" else "--plot", path)
    assert refused(cli(*words), "--force")
    assert path.read_text() == "my own work"
    assert cli(*words, "--force").status == 0
    assert cli(*words).status == 0


def test_a_page_that_only_embeds_a_picture_is_kept(cli):
    cli("run", "x^2", "--start", "0", "--plot", "a.svg")
    Path("notes.html").write_text("<h1>My notes</h1>" + Path("a.svg").read_text())
    assert refused(cli("run", "x^2", "--plot", "notes.html"), "--force")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "--plot", "a.jpg"], ".png"),
        (["run", "--trace", "a.py"], ".csv"),
        (["compare", "--plot", "folder.png"], "not a file"),
        (["run", "--trace", "file/t.csv"], "not a folder"),
        (["run", "--starts", "5", "--plot", "a.gif"], ".pdf"),
        (["run", "--starts", "5", "--table"], "one run"),
    ],
)
def test_a_bad_path_is_refused_before_the_formula_is_read(cli, words, cause):
    Path("folder.png").mkdir()
    Path("file").touch()
    assert refused(cli(*words, "x +* 2"), cause)


@pytest.mark.parametrize("words", [("run", "--plot", "a.html"), ("compare", "--plot", "a.png")])
def test_a_missing_extra_gives_the_install_command_first(cli, monkeypatch, words):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    assert refused(cli(*words, "x +* 2"), 'pip install ".[plot]"')


def test_a_trace_that_may_be_too_long_is_refused_before_the_run(cli):
    outcome = cli("run", "x^2", "--stop", "none", "--max-iter", 10**12, "--trace", "t.csv")
    assert refused(outcome, "--max-iter 5000000")
