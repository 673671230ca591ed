"""Many starts: what is one minimum, what is a valley of them, and what is said of none."""

import numpy as np
import pytest

from symgd.run import minima
from symgd.run.many import sweep_region
from symgd.run.problem import open_problem

RING = "(x^2 + y^2 - 1)^2"


def swept(formula, count, **options):
    return sweep_region(open_problem(formula, **options), count, None, None)[0]


@pytest.mark.parametrize(
    ("formula", "options", "shapes"),
    [
        (RING, {}, "valley"),
        (f"-{RING}", {"maximize": True}, "valley"),
        ("x^2 + 2*x*y + y^2 - 2*x - 2*y + 7", {}, "valley"),
        ("(x*y)^2", {}, "valley"),
        ("abs(x - 1) + abs(x + 1) + y^2", {}, "valley"),
        ("x + 0*y", {"bounds": {"x": (0, 1)}}, "valley"),
        ("max(x^2 + y^2 - 1, 0)", {}, "plateau"),
        ("max(0, 0.3 - abs(x))", {}, "plateau plateau"),
        ("x^2*max(x - 2, 0)^2 + x^2*max(1 - x, 0)^2", {}, "plateau point"),
        ("cos(x) + cos(y)", {}, "point point point point"),
        ("x^4 + y^4", {}, "point"),
        ("x^10 + y^10 + 1", {}, "point"),
        (f"{RING} + 1e-6*x", {}, "point"),
        ("1e12*y^2 + (x^2 - 1)^2", {}, "point point"),
        ("1e8*abs(y) + (x^2 - 1)^4", {}, "point point"),
    ],
)
def test_equal_minima_are_one_only_if_minima_join_them(formula, options, shapes):
    found = swept(formula, 12, **options)
    assert sorted(each.shape for each in found.minima) == shapes.split()
    assert sum(each.count for each in found.minima) == 12


def test_the_branches_of_a_hyperbola_are_two_valleys():
    found = swept("(x*y - 1)^2", 12)
    assert [each.shape for each in found.minima] == ["valley", "valley"]
    signs = np.sign([each.result.x[0] for each in found.minima])
    np.testing.assert_array_equal(signs[found.reached], np.sign(found.results.x[:, 0]))


def test_one_start_is_enough_to_tell_a_valley():
    assert [each.shape for each in swept("(x + y - 1)^2", 1).minima] == ["valley"]


def test_of_many_ends_on_a_valley_only_a_sample_is_examined(monkeypatch):
    judged, judge = [], minima.judge
    monkeypatch.setattr(minima, "judge", lambda *given: judged.append(1) or judge(*given))
    found = swept("5 - (x + y - 1)^2", 3000, maximize=True, lr=0.1, stop="step=1e-9")
    assert [(each.shape, each.count) for each in found.minima] == [("valley", 3000)]
    assert len(judged) < 100


def test_a_valley_is_named_in_words_and_in_json(cli):
    words = ("run", RING, "--starts", "6", "--lr", "0.004", "--stop", "step=1e-9")
    assert "6 starts   a ring or valley of equal minima, through x = " in cli(*words).out
    [ring] = cli(*words, "--json").json["minima"]
    assert (ring["shape"], np.hypot(*ring["x"])) == ("valley", pytest.approx(1))


@pytest.mark.parametrize(
    ("flags", "label", "pick"), [("", "Lowest", min), ("--maximize", "Highest", max)]
)
def test_when_every_start_fails_the_best_end_is_shown(cli, flags, label, pick):
    options = {"lr": 0.01, "max_iter": 2, "maximize": bool(flags)}
    found = swept("(x - 1)^2 + y^2", 9, **options)
    words = ("run", "(x - 1)^2 + y^2", "--starts", 9, "--lr", 0.01, "--max-iter", 2, *flags.split())
    shown, report, best = cli(*words), cli(*words, "--json").json, pick(found.results.fun)
    assert shown.status == 1 and "Out of iterations" in shown.out
    assert f"{label} f = {best:.10g}, at x = " in " ".join(shown.out.split())
    assert (report["fun"], report["minima"], report["success"]) == (best, [], False)
    assert report["start"] == found.starts[found.results.fun == best][0].tolist()


def test_an_end_at_which_f_is_undefined_is_not_the_lowest(cli):
    words = ("run", "sqrt(x)", "--starts", 4, "--lr", 0.01, "--max-iter", 2)
    assert cli(*words, "--json").json["fun"] > 0
    nowhere = cli(*words, "--region", "x=-2:-1").out
    assert "Lowest" not in nowhere and "not a finite real number at the start" in nowhere
