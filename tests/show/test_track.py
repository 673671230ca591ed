import tracemalloc

import numpy as np
import pytest

from symgd.run.entry import Entry
from symgd.run.problem import open_problem
from symgd.show.track import track

ROSENBROCK = "(1 - x)^2 + 100*(y - x^2)^2"
DATA = {"t": [1, 2, 3, 4, 5], "h": [2, 4, 7, 8, 9]}


def finished(formula, start, **options):
    problem, start = open_problem(formula, **options), np.array(start, float)
    return Entry(problem, start, problem.minimize(start))


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (ROSENBROCK, {}),
        (ROSENBROCK, {"method": "lbfgs", "bounds": {"x": (-1, 0.5)}}),
        (ROSENBROCK, {"method": "adam", "schedule": "cosine", "max_iter": 300}),
        (ROSENBROCK, {"method": "neighbors"}),
        (f"-({ROSENBROCK})", {"method": "newton", "maximize": True}),
        ("x^2 + y^2", {"lr": 1.5}),
        ("x^2 + sqrt(y)", {"lr": 0.1}),
        ("(x + 1.2)^2 - (y - 1)^2 + (y - 1)^4", {}),
        ("mean((h - a*t - b)^2)", {"data": DATA, "lr": 0.01, "batch_size": 2, "max_iter": 99}),
    ],
)
def test_chosen_iterates_are_those_of_the_modules_own_trace(formula, options):
    entry = finished(formula, [-1.2, 1], **options)
    whole = entry.problem.minimize(entry.start, trace=True).trace
    wanted = [0, 1, 2, 5, 17, 18, 40, 250, 10**6]
    seen, nit = track(entry, wanted, [0, 1]), entry.result.nit
    assert seen.k.tolist() == [*(k for k in wanted if k < nit), nit]
    assert seen.x.tolist() == whole.x[seen.k].tolist()
    assert seen.fun == pytest.approx(whole.fun[seen.k], rel=1e-12, abs=1e-20)
    assert seen.jac == pytest.approx(whole.jac[seen.k], rel=1e-9, abs=1e-12)
    assert seen.step[:-1].tolist() == np.diff(whole.x, axis=0)[seen.k[:-1]].tolist()
    assert np.isnan(seen.step[-1]).all()


def test_a_run_that_the_clock_ended_is_followed_to_the_same_iteration():
    entry = finished("x", [0], lr=1, stop="time=0.002", max_iter=10**9)
    seen = track(entry, range(entry.result.nit), [0])
    assert (-seen.x[:, 0]).tolist() == list(range(entry.result.nit + 1))


def test_memory_does_not_grow_with_the_iterations():
    entry = finished("sum(x^2)", np.ones(50_000), lr=0.01, stop="none", max_iter=300)
    tracemalloc.start()
    seen = track(entry, range(300), [7])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 50_000 * 300
    assert seen.gradient_norm == pytest.approx(2 * 50_000**0.5 * 0.98**seen.k)
