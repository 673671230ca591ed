import pytest
import sympy

from symgd import SymgdError
from symgd.formula.text import reading, readings
from symgd.read import read


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("x*y subject to x + y = 10, x >= 0", ["x + y = 10", "x >= 0"]),
        ("xy s.t. x+y == 10; x, y > 0", ["x + y = 10", "x >= 0", "y >= 0"]),
        ("x*y, Such that 0 < x + y < 1 and x^2 = y", ["0 <= x + y", "x + y <= 1", "x^2 = y"]),
        ("x*y subject to 0 <= x <= 2, y <= 1", ["0 <= x", "x <= 2", "y <= 1"]),
        (
            "x*y subject to:\n x\n + y <= 3\n -x <= 2,\n and y ≥ 1.5",
            ["x + y <= 3", "-x <= 2", "y >= 1.5"],
        ),
        (r"x^2 + y^2 \quad \text{subject to} \quad x + y \geq 1", ["x + y >= 1"]),
        ("u = x + y; x*y s.t. u^2 <= 1", ["u^2 <= 1"]),
        ("x*y s.t. where(x < 0, x, y) < 1", ["where(x < 0, x, y) <= 1"]),
        (
            "sum(x^2) s.t. x[i+1] >= x[i], for i in range(n - 1), x[0] = 1",
            ["x[i + 1] >= x[i] for i in range(n - 1)", "x[0] = 1"],
        ),
        ("sum(x^2) s.t. x[i] >= i, x[0] = 1", ["x[i] >= i for i in range(n)", "x[0] = 1"]),
        ("sum(x^2) s.t. x_i >= i for all i, x[0] = 1", ["x[i] >= i for i in range(n)", "x[0] = 1"]),
        (r"\sum_{i=1}^n x_i^2 s.t. x_i \le i", ["x[i - 1] <= i for i in range(1, n + 1)"]),
        ("v_i^2 + u^2 s.t. v_i >= 1, w = z, z = u", ["v_i >= 1", "w = z", "z = u"]),
    ],
)
def test_constraints_are_read_in_order_and_read_back(typed, meant):
    formula = read(typed, constraints=())
    assert readings(formula)[1] == meant
    assert read(reading(formula), constraints=()).constraints == formula.constraints


def test_given_constraints_follow_the_typed_ones_and_may_bring_names():
    formula = read("x s.t. x >= a # low", constraints=["x <= 4 # high", "y = x"], params={"a": 1})
    assert readings(formula)[1] == ["x >= a", "x <= 4", "y = x"]
    assert formula.variables == ("x", "y")


def test_sympy_relations_are_constraints_and_keep_their_symbols_signs():
    x, y = sympy.symbols("x y", positive=True)
    formula = read(x * y, constraints=[sympy.Eq(x + y, 1), "x <= 3"])
    assert readings(formula) == ("x*y", ["x + y = 1", "x <= 3"])
    assert formula.assumed == {"x": ">= 0", "y": ">= 0"}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("x*y s.t. 0 <= x, y <= 1", "0 <= x <= 1, 0 <= y <= 1"),
        ("x s.t. x != 1", "constraints use ="),
        ("x s.t. x < 1 or x > 2", "all of them must hold"),
        ("x s.t. x + 1", "compares two sides"),
        ("x s.t. 1 < 2", "holds no variable"),
        ("x subject to", "should follow"),
        ("x_1^2 + x_2^2 s.t. x_i >= 1", "x_i is not in the formula"),
        ("x^2 + y^2 s.t. x >= 0, X + Y = 1", "X is not in the formula"),
        ("sum(x^2) s.t. x[i] <= 5, x[i] >= 1 for i in range(2)", "an index with no range"),
        ("x^2 + y^2, x + y = 1", r"y\^2 subject to x"),
        ("x^2 + y^2 where x + y = 1", r"y\^2 subject to x"),
        ("(x s.t. x > 1)", "outside all brackets"),
    ],
)
def test_what_is_no_clear_constraint_is_refused(typed, cause):
    with pytest.raises(SymgdError, match=cause):
        read(typed, constraints=())


def test_a_command_that_takes_no_constraints_says_so():
    with pytest.raises(SymgdError, match="constraints belong in run"):
        read("x*y subject to x + y = 1")


def test_declared_variables_need_no_tie():
    assert read("x s.t. y >= 1", variables="x,y", constraints=()).variables == ("x", "y")


def test_the_free_indices_of_a_matrix_run_along_its_axes():
    typed = r"\sum_{i,j} X_{ij}^2 s.t. \sum_j X_{ij} = 1, \sum_i X_{ij} <= 2, X_{ij} >= 0 ∀ i, j"
    meant = ["sum(X, axis=1) = 1", "sum(X, axis=0) <= 2", "X >= 0"]
    assert readings(read(typed, constraints=()))[1] == meant
