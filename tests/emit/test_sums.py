"""Vector and data formulas against plain Python loops, differentiated by complex steps."""

import ast
import cmath
import tracemalloc

import numpy as np
import pytest

import symgd
from symgd.driver import make

ROSENBROCK = "sum(100*(x[i+1] - x[i]**2)**2 + (1 - x[i])**2 for i in range(n - 1))"
FORMULAS = [
    ROSENBROCK,
    "sum((x[2*i] - x[2*i+1]**3)**2 for i in range(n//2))",
    "sum(x[i]*x[i+1] for i in range(0, n - 1, 3)) + x[0]*x[n-1] + x[2]**4",
    "sum(i*x[i]**2 + x[i]/(i + 1)**2 for i in range(n))/n",
    "sum(x[i]*x[n-1-i]**2 for i in range(n))",
    "sum(x[i]*x[i-1]*i for i in range(n - 1, 0, -2))",
    "exp(sum(x[i] for i in range(n))/n)*sum(sin(x[i]) for i in range(1, n))",
    "sum((x[i] - sum(x[j] for j in range(n))/n)**4 for i in range(n))",
    "sum(x[0]**2 for i in range(n)) + sum(x[i]*x[0] for i in range(n))",
    "sum((x[i] - x[j])**2*(i - j) for i in range(n) for j in range(i))",
    "sum(sin(x[i])*x[j]*x[0] for i in range(n) for j in range(n))",
    "sum(sum(x[j] for j in range(i + 1))**2 for i in range(n))",
    "sum(sum(x[i+j]*x[i] for j in range(3))**2 for i in range(n - 2))",
    "sum(sum(x[i] for j in range(i, n, 2))**2 for i in range(n))",
    "sum(x[i]*x[j]*x[k]**2 for i in range(n) for j in range(i) for k in range(j, i))",
    "sum(log(sum(exp(x[i]*x[j]) for j in range(n))) for i in range(n))",
    "sum(x[i*i]**3 for i in range(3))",
    "sum((exp(x[i])/sum(exp(x[j]) for j in range(n)))**2 for i in range(n))",
]


def reference(formula, point):
    def f(x):
        return eval(formula, {**vars(cmath), "x": x, "n": len(x)})

    return f(point).real, [f(point + 1e-30j * row).imag / 1e-30 for row in np.eye(len(point))]


@pytest.mark.parametrize("formula", FORMULAS)
def test_value_gradient_and_hessian_at_several_lengths(formula):
    module = symgd.build(formula, hessian=True)
    for n in (5, 8):
        point = np.random.default_rng(n).uniform(-1, 1, n)
        value, slope = reference(formula, point)
        assert module.objective(point) == pytest.approx(value, rel=1e-12)
        np.testing.assert_allclose(
            module.gradient([point, point])[1], slope, rtol=1e-10, atol=1e-13
        )
        np.testing.assert_allclose(module.evaluate(point)[1], slope, rtol=1e-10, atol=1e-13)
        steps = 1e-6 * np.eye(n)
        second = (module.gradient(point + steps) - module.gradient(point - steps)) / 2e-6
        np.testing.assert_allclose(module.hessian(point), second, rtol=1e-6, atol=1e-6)


def test_numba_loops_agree():
    formula = " + ".join(FORMULAS)
    point = np.random.default_rng(0).uniform(-1, 1, 7)
    value, slope = reference(formula, point)
    got = symgd.build(formula, backend="numba").evaluate(point)
    np.testing.assert_allclose([got[0], *got[1]], [value, *slope], rtol=1e-11)


def test_a_plain_sum_has_no_python_loop():
    functions = {
        each.name: each
        for each in ast.parse(make(ROSENBROCK).source).body
        if isinstance(each, ast.FunctionDef)
    }
    for name in ("objective", "gradient", "evaluate"):
        assert not any(
            isinstance(each, ast.For | ast.comprehension) for each in ast.walk(functions[name])
        )


def test_a_length_that_is_not_used_is_not_named():
    assert "n = len(point)" not in make("sum(x^2)", hessian=True).source


def test_vectors_beside_scalars():
    module = symgd.build(
        "sum((x - b*w)^2) + sum((w - 1)^2) + (b - 3)^2", variables="x[],b,w[]", method="lbfgs"
    )
    np.testing.assert_allclose(module.minimize(np.zeros(7)).x, [3, 3, 3, 3, 1, 1, 1])
    with pytest.raises(ValueError, match="length 6 does not fit"):
        module.objective(np.zeros(6))


def test_a_branch_inside_a_sum():
    module = symgd.build("sum(where(x[i] > 0, sqrt(x[i])*x[0], x[i]^2) for i in range(1, n))")
    assert module.gradient([3, 4, -1]).tolist() == [2, 0.75, -2]


@pytest.mark.parametrize(
    "formula", ["sum(x[i+1] for i in range(n))", "sum(x[i-1] for i in range(n))", "sum(x^2) + x[n]"]
)
def test_an_index_that_is_always_out_of_range_is_refused(formula):
    with pytest.raises(symgd.SymgdError, match="out of range"):
        symgd.build(formula)


@pytest.mark.parametrize("backend", ["auto", "numba"])
@pytest.mark.parametrize(
    "formula",
    [
        "sum(x^2) + x[5]",
        "sum(x^2) + x[n-4]",
        "sum(x[i+1]^2 for i in range(0, n, 2))",
        "sum(x[i-j-1]^2 for i in range(n) for j in range(n))",
    ],
)
def test_an_index_never_wraps_around(formula, backend):
    module = symgd.build(formula, backend=backend)
    for function in (module.objective, module.gradient, module.minimize):
        with pytest.raises(ValueError, match="out of range"):
            function([1, 2, 3])


def peak(function, point):
    tracemalloc.start()
    try:
        return function(point), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", ["gd", "lbfgs"])
def test_memory_is_linear_in_n(method):
    n = 50_000
    module = symgd.build("sum((x[i] - i/n)^2 + (x[i] - i/n)^4 for i in range(n))", method=method)
    result, memory = peak(module.minimize, np.ones(n))
    assert result.success
    np.testing.assert_allclose(result.x, np.arange(n) / n, atol=1e-7)
    assert memory < 70 * 8 * n


def test_a_double_sum_needs_no_square_of_memory():
    module = symgd.build("sum((x[i] - x[j])^2 for i in range(n) for j in range(i))")
    point = np.random.default_rng(0).normal(size=2000)
    slope, memory = peak(module.gradient, point)
    np.testing.assert_allclose(slope, 2 * (2000 * point - point.sum()))
    assert memory < 10**7


@pytest.fixture
def line():
    x = np.linspace(0, 1, 200)
    return {"x": x, "y": 2 * x + 1 + np.random.default_rng(0).normal(0, 0.1, 200)}


@pytest.mark.parametrize(
    "options", [{}, {"method": "newton"}, {"backend": "numpy"}, {"backend": "numba"}]
)
def test_least_squares_over_data(line, options):
    module = symgd.build("mean((y - (w*x + b))^2)", data=line, variables="w,b", **options)
    result = module.minimize([0, 0], data=line)
    assert result.success
    np.testing.assert_allclose(result.x, np.polyfit(line["x"], line["y"], 1), rtol=1e-7)


def test_mini_batches_refuse_an_inner_mean(line):
    with pytest.raises(symgd.SymgdError, match="inside another"):
        symgd.build("mean((y - mean(y) - w*x)^2)", data=line, lr=0.1, batch_size=1)


def test_the_module_embeds_no_data(line):
    formula = "mean((y - w*x)^2)"
    assert make(formula, data=line).source == make(formula, data={"x": [1], "y": [2]}).source


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "data must map"),
        (([1], [2]), "data must map"),
        ({"x": [1], "y": np.array(["NaT"], "datetime64[s]")}, "data must map"),
        ({"x": [1], "y": np.ma.masked_equal([-9.0], -9)}, "Column y"),
        ({"x": [1]}, "data must map"),
        ({"x": [1], "y": [1, 2]}, "same length"),
        ({"x": [1], "y": [np.nan]}, "missing"),
    ],
)
def test_bad_data_is_refused(line, data, cause):
    with pytest.raises(ValueError, match=cause):
        symgd.build("mean((y - w*x)^2)", data=line).minimize([0], data=data)


@pytest.mark.parametrize("backend", ["auto", "numpy", "numba"])
@pytest.mark.parametrize(("total", "weight"), [("mean", 1), ("sum", 200), ("1/len(y)*sum", 1)])
def test_mini_batches(line, backend, total, weight):
    options = {"lr": 0.1 / weight, "batch_size": 64, "seed": 3, "stop": "none", "max_iter": 8}
    module = symgd.build(f"{total}((y - w*x)^2)", data=line, backend=backend, **options)
    w = 0.0
    for epoch in range(2):
        order = np.random.default_rng([3, epoch]).permutation(200)
        for rows in np.split(order, [64, 128, 192]):
            x, y = line["x"][rows], line["y"][rows]
            w += 0.1 * np.mean(2 * x * (y - w * x))
    for trace in (False, True):
        result = module.minimize([0], data=line, trace=trace)
        assert result.x[0] == pytest.approx(w, rel=1e-12)
        assert result.jac == pytest.approx(module.gradient(result.x, data=line))
    assert module.minimize([0], data=line, seed=4).x[0] != pytest.approx(w, rel=1e-6)
