"""One idea has one flag, one key and one wording, whichever command meets it."""

from pathlib import Path

import pytest

import symgd

CIRCLE = "x + y subject to x^2 + y^2 = 2"  # The least f is -sqrt(2c), whose slope at c = 2 is -1/2.


def test_every_constrained_point_has_its_multipliers(cli):
    points = [
        cli("run", CIRCLE, "--json").json,
        cli("run", CIRCLE, "--starts", 5, "--json").json["minima"][0],
        cli("compare", CIRCLE, "--method", "gd,lbfgs", "--json").json["entries"][1],
        cli("critical", CIRCLE, "--json").json["points"][0],
    ]
    for each in points:
        assert each["point"] == pytest.approx({"x": -1, "y": -1})
        assert each["multipliers"] == pytest.approx([-0.5])


@pytest.mark.parametrize("box", ["q=0:1", "x=2:1"])
def test_bad_bounds_are_refused_in_the_same_words(cli, box):
    [(status, _)] = {
        (done.status, done.err)
        for done in (cli(name, "x^2", "--bounds", box) for name in ("run", "compare", "critical"))
    }
    assert status == 2


def test_an_infinite_bound_is_an_open_side(cli):
    [point] = cli("critical", "x^2", "--bounds", "x=1/3:inf", "--json").json["points"]
    assert point["exact"] == ["1/3"]


def test_a_start_may_be_given_in_parts(cli):
    start = ("--start", "x=1", "--start", "y=2", "--lr", "1/4")
    assert cli("run", "x^2 + y^2", *start, "--max-iter", 1, "--json").json["x"] == [0.5, 1]
    assert cli("check", "x^2 + y^2", "(0.5, 1)", *start).status == 0


def test_a_number_may_be_a_fraction_in_every_flag(cli):
    Path("d.csv").write_text("x,y\n1,2.1\n2,3.9\n3,6.2\n")
    done = cli("fit", "y = a*x", "d.csv", "--loss", "huber", "--loss-scale", "1/2", "--json")
    assert done.json["loss_scale"] == 0.5
    assert cli("critical", "x^2", "--time-limit", "60/2").status == 0


@pytest.mark.parametrize("words", [("diff", CIRCLE), ("check", "x*y s.t. x >= 1", "y")])
def test_a_derivative_takes_no_constraints(cli, words):
    done = cli(*words)
    assert done.status == 2 and "takes no constraints" in done.err


def test_plot_draws_every_kind_of_result(tmp_path):
    pytest.importorskip("matplotlib")
    fit = symgd.fit("y = a*x", {"x": [1, 2, 3], "y": [2.1, 3.9, 6.2]})
    for k, result in enumerate([fit, symgd.critical("x^3 - x"), symgd.compare("x^2", lr=0.1)]):
        assert symgd.plot(result, tmp_path / f"{k}.svg").axes and (tmp_path / f"{k}.svg").exists()
    with pytest.raises(symgd.SymgdError, match="takes no options"):
        symgd.plot(fit, lr=0.1)
