"""Each threshold of the auto rule has a problem that goes wrong when it moves a hundredfold."""

import math

import numpy as np
import pytest
from families import Problem, endless, one_variable, penalty, wavy
from symgd.templates.confirm import sparse

import symgd

UP, DOWN = 100, 0.01


def lowest(formula, start, least):
    return Problem(formula, start, lambda result: abs(result.fun - least) < 1e-6)


def hopeless(formula, start):
    return Problem(formula, start, lambda result: False, solvable=False)


def drawn(family, seed):
    return family(np.random.default_rng(seed))


FADING = hopeless("exp(x + y) + (x - y)^2", [0, 1])
FUNNEL = hopeless("log(x^2 + y^2)", [2, 0])
# The threshold, its moves, the method and the problem.
WITNESSES = [
    ("SLIGHT", [UP], "gd", lowest("(x - 1)^4 + (1e6*y)^3 - 3e6*y", [0, 1.1e-6], -2)),
    ("SLIGHT", [DOWN], "lbfgs", lowest("(x - 1)^2 + (y + 30)^2 + (y - 30)^2", [0, 1e-12], 1800)),
    ("STEADY", [UP], "lbfgs", hopeless("x^3", [1])),
    ("STEADY", [DOWN], "lbfgs", drawn(penalty, 9)),
    ("KICK", [UP, DOWN], "gd", drawn(one_variable, 6)),
    ("PROBE", [UP, DOWN], "gd", drawn(one_variable, 6)),
    ("FINE", [UP], "lbfgs", drawn(endless, 4)),
    ("FINE", [DOWN], "lbfgs", drawn(endless, 225)),
    ("SPENT", [UP], "lbfgs", hopeless("(x - 1)^2 + (x + y - 1)^5", [1, 0])),
    ("SPENT", [DOWN], "gd", lowest("(x - 1)^4 + (1e5*y)^3 - 3e5*y", [0, 1e-5], -2)),
    ("SHRINKS", [UP], "gd", FADING),
    ("SHRINKS", [DOWN], "gd", lowest("(x*y - z)^2 + (x + y + z - 3)^2", [1, 2, 5], 0)),
    ("ROUNDS", [DOWN], "gd", lowest("sum((x - 1)^4)", np.linspace(-2, 3, 200), 0)),
    ("RUN", [UP], "gd", FADING),
    ("RUN", [DOWN], "gd", lowest("relu(x)^2", [3], 0)),
    ("LOOKS", [UP], "lbfgs", FUNNEL),
    ("ABRUPT", [UP], "gd", lowest("log(1e-30 + x^2 + y^2)", [1, 0.5], math.log(1e-30))),
    ("ABRUPT", [DOWN], "gd", lowest("sqrt(x^2 + x*y + y^2)", [3, 4], 0)),
    ("UPDATES", [DOWN], "gd", lowest("10*|x - y| + |x + y - 2|", [5, -3], 0)),
    ("SETBACKS", [DOWN], "gd", drawn(endless, 12)),
    ("SOFTNESS", [UP], "lbfgs", drawn(endless, 4)),
    ("SOFTNESS", [DOWN], "lbfgs", drawn(penalty, 9)),
    ("MARGIN", [UP], "lbfgs", hopeless("log(|x| + |y|)", [1, 2])),
    ("MARGIN", [DOWN], "gd", hopeless("exp(-x) + y^2", [0, 1])),
    ("FIRST_LOOK", [UP], "gd", hopeless("1/x", [1])),
    ("MOST_LOOKS", [UP], "gd", hopeless("where(x + y > 1, x^2 + 2y^2, 100)", [3, 3])),
    ("SURPRISE", [UP], "lbfgs", drawn(wavy, 3)),
    ("SURPRISE", [DOWN], "lbfgs", drawn(wavy, 2)),
    ("GROWTH", [DOWN], "gd", drawn(wavy, 14)),
    ("FIRST_STEP", [UP], "lbfgs", drawn(wavy, 2)),
]


def is_right(module, problem, budget):
    """Whether the run ends as it should within `budget` evaluations, and how many it took."""
    evaluate, spent = module.evaluate, iter(range(budget))

    def counted(point):
        if next(spent, None) is None:
            raise TimeoutError
        return evaluate(point)

    module.evaluate = counted
    try:
        result = module.minimize(problem.start)
    except TimeoutError:
        return False, budget
    finally:
        module.evaluate = evaluate
    right = problem.is_minimum(result) if result.success else not problem.solvable
    return right and result.nfev <= budget, result.nfev


@pytest.mark.parametrize(
    ("name", "moves", "method", "problem"), WITNESSES, ids=[each[0] for each in WITNESSES]
)
def test_a_moved_threshold_gives_a_wrong_end_or_thrice_the_work(name, moves, method, problem):
    module = symgd.build(problem.formula, method=method, **problem.options)
    right, work = is_right(module, problem, 10_000)
    assert right
    value = getattr(module, name)
    for move in moves:
        setattr(module, name, type(value)(np.multiply(value, move).tolist()))
        assert not is_right(module, problem, 3 * work)[0], move


@pytest.mark.parametrize(
    ("name", "move", "solved"), [("SOLVED", 1, True), ("SOLVED", UP, False), ("WORK", DOWN, False)]
)
def test_conjugate_gradients_solve_a_long_chain(name, move, solved, monkeypatch):
    def slope(x):
        return -np.diff(x, 2, prepend=0, append=1)

    monkeypatch.setattr(sparse, name, getattr(sparse, name) * move)
    x = np.zeros(3000)
    step, _ = sparse.newton_step_of_many(slope, x, slope(x), x + 1e-7, x - 9, x + 9, 1)
    assert (np.linalg.norm(slope(step)) < 1.1e-3) == solved


@pytest.mark.parametrize(("move", "seen"), [(1, True), (UP, False)])
def test_a_saddle_shows_though_the_random_slope_all_but_misses_it(move, seen, monkeypatch):
    x, drawn = np.zeros(200), sparse.mixtures(200)[0]
    way = np.eye(200)[0] - (drawn[0] - 1e-3) * drawn / (drawn @ drawn)
    way /= np.linalg.norm(way)
    monkeypatch.setattr(sparse, "UNSEEN", sparse.UNSEEN * move)
    _, left = sparse.newton_step_of_many(
        lambda p: p - 2 * (way @ p) * way, x, x, x + 1e-7, x - 9, x + 9, 1
    )
    assert math.isnan(left) == seen


@pytest.mark.parametrize(("move", "solved"), [(1, True), (UP, False)])
def test_variables_far_stiffer_than_the_rest_cost_few_probes(move, solved, monkeypatch):
    x, curves = np.zeros(1000), np.r_[np.ones(600), np.geomspace(300, 3000, 400)]
    probed = []
    monkeypatch.setattr(sparse, "ALIKE", sparse.ALIKE * move)
    sparse.newton_step_of_many(
        lambda p: probed.append(p) or curves * p, x, x, x + 1e-7, x - 9, x + 9, 1
    )
    assert (len(probed) < 30) == solved, len(probed)


@pytest.mark.parametrize(("move", "on_time"), [(1, True), (UP, False), (DOWN, False)])
def test_a_fixed_rate_gives_up_on_a_saddle_once_its_steps_are_hopeless(move, on_time):
    module = symgd.build("x^2 - y^2", lr=0.25)  # Each step halves x.
    module.HOPELESS *= move
    result = module.minimize([1, 0])
    assert result.reason == "stalled"
    assert (1e-41 < result.x[0] < 1e-39) == on_time
