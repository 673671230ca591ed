"""Hand-written gradient functions."""

import json
import math

import numpy as np
import pytest

import symgd

ROSENBROCK = "(1 - x)^2 + 100*(y - x^2)^2"


def rosenbrock(p):
    x, y = p
    return np.array([400 * x**3 - 400 * x * y + 2 * x - 2, 200 * (y - x**2)])


def logistic(z):
    return 1 / (1 + np.exp(-z))


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        (ROSENBROCK, rosenbrock),
        (ROSENBROCK, lambda p: rosenbrock(p).astype(np.float32)),
        ("x^2*y", lambda y, x: (2 * x * y, x * x)),
        ("x^2 + y^2 + z^2", lambda p: 2 * p),
        ("sin(x)", math.cos),
        ("sin(x)", lambda p: [np.cos(p[0])]),
        ("sigmoid(x)", lambda z: logistic(z) * (1 - logistic(z))),
        ("softplus(x)", lambda z: np.exp(z) / (1 + np.exp(z))),
        ("relu(x)", lambda x: float(x > 0)),
        ("log(exp(x) + exp(y))", lambda p: np.exp(p) / np.exp(p).sum()),
        ("(x - 100)^4", lambda x: 4 * x**3 - 1200 * x**2 + 12e4 * x - 4e6),
        ("sqrt((x - 1000)*(1001 - x))", lambda x: (1000.5 - x) / math.sqrt((x - 1e3) * (1001 - x))),
        ("atan(x) + atan(1/x)", lambda x: 1 / (1 + x * x) - 1 / (1 + 1 / x**2) / x**2),
    ],
)
def test_right_code(formula, function):
    assert symgd.check(formula, function).correct is True


@pytest.mark.parametrize(
    ("formula", "function", "mistake"),
    [
        (ROSENBROCK, lambda p: rosenbrock(p)[::-1], "wrong-variable"),
        ("x^2 + y^2", lambda p: 2 * p[::-1], "wrong-variable"),
        (ROSENBROCK, lambda p: -rosenbrock(p), "sign"),
        ("x^2", lambda x: 2.000001 * x, "constant-factor"),
        ("1e-20*x^2", lambda x: 0, "missing-term"),
        ("sin(x^2)", lambda x: np.cos(x**2), "chain-rule"),
        ("x^2 + exp(-1e4*(x - 70)^2)", lambda x: 2 * x, "missing-term"),
        ("x*log(x^2)", lambda x: 2 * math.log(x) + 2, "domain"),
        ("|x - 500|", lambda x: -1, "absolute-value"),
    ],
)
def test_wrong_code(formula, function, mistake):
    verdict = symgd.check(formula, function)
    assert verdict.correct is False
    assert mistake in verdict.mistakes[:3]


def test_the_acceptance_answers_as_code(shared_cases):
    for case in json.loads((shared_cases / "answers.json").read_text(encoding="utf-8")):
        names = symgd.diff(case["formula"]).variables
        source = compile(case["answer"].replace("^", "**"), "<answer>", "eval")

        def function(point, source=source, names=names):
            known = {**vars(np), "max": max, "sec": lambda u: 1 / np.cos(u)}
            return eval(source, known | dict(zip(names, np.atleast_1d(point), strict=True)))

        assert symgd.check(case["formula"], function, case["wrt"]).correct is case["correct"], case


def test_one_component_and_params():
    assert symgd.check(ROSENBROCK, lambda p: [rosenbrock(p)[0], 0], wrt="x")
    assert symgd.check("a*x^2", lambda x: 6 * x, params={"a": 3})


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda p: 1.0, "one number for each"), (lambda p: None, "None"), (lambda p: p[5], "Index")],
)
def test_code_that_gives_no_gradient(function, cause):
    with pytest.raises(symgd.SymgdError, match=cause):
        symgd.check(ROSENBROCK, function)


def test_from_a_file(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "print('loading')\nSCALE = 2\ndef slope(p):\n    return SCALE * p\n"
        "if __name__ == '__main__':\n    raise SystemExit\n"
    )
    assert cli("check", "x^2 + y^2", "--code", "mine.py:slope", "--json").json["correct"] is True
    assert cli("check", "x^2 + y^3", "--code", "mine.py:slope").status == 1
    assert "It has slope" in cli("check", "x^2", "--code", "mine.py:other").err
    assert cli("check", "x^2", "--code", "absent.py:slope").status == 2
    assert "runs the file" in " ".join(cli("check", "--help").out.replace("│", "").split())
