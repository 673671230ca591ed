import math
from pathlib import Path

import numpy as np
import pytest
import scipy.optimize

from symgd.run.watch import Watcher

BOWL = "x0**2 + x1**2"
HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"


@pytest.mark.parametrize(
    ("flags", "each"),
    [
        ("--method grid --bounds x0=-50:49 --bounds x1=-50:49 --points 100", 0),
        ("--method neighbors --lr 0.03 --start 100,100", 0.00999999999696713),
        ("--lr 0.03 --stop none --max-iter 5000 --start 100,100", 4.35780706e-133),
        ("--lr 0.03 --stop step=1e-6 --start x1=100,x0=100", 1.09676626e-05),
    ],
)
def test_the_tutorials_table(cli, flags, each):
    shown = cli("run", BOWL, *flags.split(), "--json")
    assert (shown.status, shown.json["verdict"]) == (0, "minimum")
    assert shown.json["x"] == pytest.approx([each] * 2, rel=1e-8, abs=0)
    assert shown.json["distance"] == pytest.approx(each * math.sqrt(2), rel=0.01, abs=1e-20)


@pytest.mark.parametrize(
    ("formula", "flags", "verdict", "status"),
    [
        (BOWL, "--lr 1e-9 --stop step=1e-6 --start 100,100", "not-stationary", 0),
        ("(x - 1001)^2", "--lr 1e-9 --stop step=1e-6 --start 1000", "not-stationary", 0),
        ("x^2 - y^2", "--lr 0.1 --stop step=1e-8 --start 1,0", "saddle", 0),
        ("x*y", "--lr 0.1 --stop gradient=1e-8 --start 0,0", "saddle", 0),
        ("cos(x) + cos(y)", "--lr 0.1 --stop gradient=1e-8 --start 0,0", "maximum", 0),
        ("cos(x) + cos(y)", "--maximize --start 1,1", "maximum", 0),
        ("x^2", "--maximize --lr 0.1 --stop gradient=1e-8 --start 0", "minimum", 0),
        ("x^3", "--lr 0.1 --stop gradient=1e-8 --start 0", "inconclusive", 0),
        ("x^4", "--lr 0.1 --stop gradient=1e-8 --start 0", "minimum", 0),
        ("x + y^2", "--lr 0.1 --stop step=1e-9 --bounds x=0: --start 1,1", "minimum", 0),
        (
            "|x - 1| + |y|",
            "--lr 0.1 --schedule exponential --stop step=1e-6 --start 3,3",
            "minimum",
            0,
        ),
        ("(1 - x)^2 + 100*(y - x^2)^2", "--lr 0.001 --stop step=1e-6 --start -1.2,1", "minimum", 0),
        ("sum(x^2) - 2*x[1]^2", "--lr 0.1 --stop step=1e-8 --start 1,0,1", "saddle", 0),
        ("(1 - x)^2 + 100(y - x^2)^2", "--start 300,300 --max-iter 100", "not-stationary", 1),
        (HIMMELBLAU, "--start 1000,1000 --max-iter 18", "not-stationary", 1),
        ("x - abs(y)", "--lr 0.001 --stop none --max-iter 5 --start 1,0", "not-stationary", 0),
        ("x - 1000*y^2", "--lr 1e-9 --stop none --max-iter 5 --start 1,1e-6", "not-stationary", 0),
        ("x^2 - (y + z)^2", "--lr 0.1 --stop step=1e-8 --start 1,2,-2", "saddle", 0),
        ("y^2 - x^2", "--maximize --lr 0.1 --stop step=1e-8 --start 1,0", "saddle", 0),
        ("exp(-x)", "--start 0", "inconclusive", 1),
        ("x + y", "--start 0,0", "not-stationary", 1),
        ("log(x)", "--start -1", "inconclusive", 1),
    ],
)
def test_the_verdict(cli, formula, flags, verdict, status):
    shown = cli("run", formula, *flags.split(), "--json")
    assert (shown.json["verdict"], shown.status) == (verdict, status)


@pytest.mark.parametrize("count", [20, 60])
@pytest.mark.parametrize("order", [1, 2])
def test_a_convex_formula_that_jams_on_a_kink_has_no_saddle(cli, tmp_path, order, count):
    a = np.random.default_rng(0).normal(size=(10, count))
    np.save(tmp_path / "A.npy", a)
    np.save(tmp_path / "b.npy", a[:, 3] - 2 * a[:, 9])
    flags = [f"--param={name}={tmp_path / name}.npy" for name in "Ab"]
    formula = f"norm(A@x - b, {order}) + 0.1*norm(x, 1)"
    shown = cli("run", formula, *flags, "--stop", "step=1e-9", "--json")
    assert shown.json["fun"] > 0.4 and shown.json["verdict"] == "not-stationary"


@pytest.mark.parametrize(
    ("formula", "flags", "rate"),
    [
        ("x^2 + 10*y^2", "--lr 0.11", 0.1),
        ("x^2 + 10*y^2", "--lr 0.1", 0.1),
        ("-x^2 - 10*y^2", "--lr 0.2 --maximize", 0.1),
        ("x^2 + 10*y^2", "--lr 0.5 --method momentum", 0.19),
        ("x^4 + y^2", "--lr 1", 2 / 12),
        ("x^2 + 10*y^2", "--lr 0.001 --max-iter 5", None),
        ("|x - 0.05| + |y - 0.05|", "--lr 0.1 --max-iter 100", None),
    ],
)
def test_an_unstable_rate_is_told_the_limit(cli, formula, flags, rate):
    words = ("run", formula, "--start", "1,1", *flags.split())
    assert cli(*words, "--json").json["stable_rate"] == (rate and pytest.approx(rate, rel=1e-4))
    assert ("Advice" in cli(*words).out) == bool(rate)


@pytest.mark.parametrize(
    "formula",
    [
        "x - log(x)",
        "x - log(x - 50)",
        "-sqrt((x - 1000)*(1001 - x))",
        "x*log(x) + y*log(y) + (1 - x - y)*log(1 - x - y)",
    ],
)
def test_the_default_start_is_repeatable_and_defined(cli, formula):
    first = cli("run", formula, "--json")
    assert (first.status, first.out) == (0, cli("run", formula, "--json").out)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([BOWL, "--start", "1"], "has 1 values, but needs 2"),
        ([BOWL, "--start", "1,inf"], "finite"),
        ([BOWL, "--start", "1,b"], "'b' is not a number"),
        ([BOWL, "--start", "x0=1,z=2"], "x1, z"),
        ([BOWL, "--size", "3"], "--size"),
        (["sum(x^2)"], "--size"),
        (["sum(x^2) + x[5]", "--size", "3"], "out of range"),
        (["sqrt(-1 - x^2)"], "--start"),
        (["missing.py"], "cannot read missing.py"),
    ],
)
def test_bad_starts_are_refused(cli, words, cause):
    refused = cli("run", *words)
    assert refused.status == 2
    assert cause in refused.err


@pytest.mark.parametrize(
    "content",
    ["1\n2\n3\n", "\ufeffx\r\n1\r\n2\r\n\r\n3", "1, 2, 3", "[1 2 3]", "1;2;3", "1\t2\t3\n"],
)
def test_a_start_from_a_file(cli, content):
    Path("start.csv").write_text(content, encoding="utf-8")
    assert cli("run", "sum(x^2)", "--start", "start.csv", "--json").json["start"] == [1, 2, 3]


def test_a_start_file_that_could_be_misread_is_refused(cli):
    Path("start.csv").write_text("1,5\n2,5\n")
    assert "one number a line" in cli("run", "sum(x^2)", "--start", "start.csv").err


@pytest.mark.parametrize("content", ["1\n#N/A\n3", '1\n""\n3', "n/a\n2\n3", "\n"])
def test_no_cell_of_a_start_file_is_dropped(cli, content):
    Path("start.csv").write_text(content)
    refused = cli("run", "sum(x^2)", "--start", "start.csv")
    assert (refused.status, "start.csv" in refused.err) == (2, True)


def test_numbers_may_be_constants(cli):
    flags = ("--start", "pi/4", "--bounds", "x=-pi:1/3", "--param", "a=sqrt(4)", "--json")
    report = cli("run", "(x - a)^2", *flags).json
    assert report["start"] + report["x"] == [math.pi / 4, 1 / 3]


def test_the_default_start_keeps_divisors_positive(cli):
    assert cli("run", "x*y + 64/x + 64/y", "--json").json["x"] == pytest.approx([4, 4])


def test_a_stored_module_runs_with_new_numbers(cli):
    cli(
        "generate",
        "(x - a)^2",
        "--param",
        "a=1",
        "--lr",
        "0.25",
        "--stop",
        "step=1e-9",
        "--bounds",
        "x=:9",
        "-o",
        "m.py",
    )
    assert cli("run", "m.py", "--json").json["x"] == pytest.approx([1])
    changed = cli(
        "run",
        "m.py",
        "--param",
        "a=5",
        "--lr",
        "0.5",
        "--bounds",
        "x=:4",
        "--stop",
        "step=1",
        "--start",
        "0",
        "--json",
    ).json
    assert "a = 5" in cli("run", "m.py", "--param", "a=5").out
    assert (changed["x"], changed["nit"], changed["verdict"]) == ([4], 2, "minimum")
    for flag, value in (("--method", "adam"), ("--stop", "none"), ("--param", "b=1")):
        refused = cli("run", "m.py", flag, value)
        assert (refused.status, flag in refused.err) == (2, True)


def test_a_fitting_module_is_not_run(cli):
    Path("line.csv").write_text("x,y\n1,2\n2,4.1\n3,5.9\n")
    cli("fit", "y = a*x", "line.csv", "-o", "m.py")
    refused = cli("run", "m.py")
    assert (refused.status, "fit(data)" in refused.err) == (2, True)


def test_a_file_that_symgd_did_not_write_is_not_run(cli):
    Path("other.py").write_text("open('ran', 'w')")
    assert cli("run", "other.py").status == 2
    assert not Path("ran").exists()


def test_logistic_regression_from_a_file(cli):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 2))
    y = np.sign(x @ [1, -2] + rng.normal(size=200))
    np.savetxt("points.csv", np.c_[x, y], delimiter=",", header="x1,x2,y", comments="")
    formula = "mean(softplus(-y*(w1*x1 + w2*x2 + b)))"
    want = scipy.optimize.minimize(
        lambda p: np.logaddexp(0, -y * (x @ p[1:] + p[0])).mean(), [0, 0, 0], tol=1e-10
    ).x
    cli("generate", formula, "--data", "points.csv", "-o", "m.py")
    for target in (formula, "m.py"):
        assert cli("run", target, "--data", "points.csv", "--json").json["x"] == pytest.approx(
            want, abs=1e-5
        )
    assert "needs --data" in cli("run", "m.py").err
    np.savetxt(
        "points.csv", np.c_[x, np.sign(x @ [1, -2])], delimiter=",", header="x1,x2,y", comments=""
    )
    assert cli("run", formula, "--data", "points.csv", "--json").json["reason"] == "flat"


@pytest.mark.parametrize(
    "flags", ["", "--lr 0.005 --stop step=1e-7", "--lr 0.005 --stop step=1e-7 --backend numba"]
)
def test_many_starts_find_himmelblaus_four_minima(cli, flags):
    minima = cli("run", HIMMELBLAU, "--starts", "200", *flags.split(), "--json").json["minima"]
    published = [[-3.779310, -3.283186], [-2.805118, 3.131312], [3, 2], [3.584428, -1.848126]]
    np.testing.assert_allclose(sorted(each["x"] for each in minima), published, atol=1e-5)
    assert sum(each["count"] for each in minima) == 200


def test_minima_come_best_first_and_stay_in_the_region(cli):
    report = cli("run", "(x^2 - 1)^2 - x/4", "--starts", "20", "--region", "x=-2:2", "--json").json
    assert [round(each["x"][0]) for each in report["minima"]] == [1, -1]
    assert report["x"] == report["minima"][0]["x"]
    wide = cli("run", "(x^2 - 1)^2 - x/4", "--starts", "20", "--region", "x=-5000:5000", "--json")
    assert len(wide.json["minima"]) == 2


def test_ctrl_c_reports_the_best_point_so_far(cli, monkeypatch):
    watch = Watcher.__call__

    def interrupt(self, intermediate_result):
        watch(self, intermediate_result)
        if intermediate_result.nit > 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Watcher, "__call__", interrupt)
    shown = cli("run", "x^2", "--lr", "0.25", "--start", "8", "--json")
    assert (shown.status, shown.json["reason"]) == (1, "interrupted")
    assert shown.json["x"] == [8 / 2 ** shown.json["nit"]]


def test_an_unlucky_default_start_is_not_the_last_word(cli):
    report = cli("run", "x^3 - 6*x^2 + 9*x + 1", "--json").json
    assert report["success"] and report["failed_starts"] > 0
    assert report["point"] == pytest.approx({"x": 3})
    assert "failed" in cli("run", "x^3 - 6*x^2 + 9*x + 1").out
    given = cli("run", "x^3 - 6*x^2 + 9*x + 1", "--start", "0", "--json").json
    assert (given["reason"], given["failed_starts"]) == ("unbounded", 0)


def test_the_advice_on_the_largest_of_many_values_works(cli):
    given = ("--param", "u=[0,1,2]", "--param", "v=[1,2,2]")
    added = cli("run", "max(abs(a + b*u - v))", *given).err.splitlines()[0].partition("add:")[2]
    found = cli("run", f"t{added}", *given, "--json").json
    assert found["point"] == pytest.approx({"a": 1.25, "b": 0.5, "t": 0.25})


def test_no_flag_is_silently_lost(cli):
    twice = cli("run", BOWL, "--stop", "step=1e-6", "--stop=time=1")
    assert twice.status == 2 and "--stop is given twice" in twice.err
    flags = ("--start", "x0=3", "--start", "x1=6", "--lr", "1/3", "--max-iter", 1, "--json")
    assert cli("run", BOWL, *flags).json["x"] == pytest.approx([1, 2])


def test_help_keeps_its_square_brackets(cli):
    assert "w[d]" in cli("run", "--help").out
