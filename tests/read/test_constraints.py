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
        ("(x s.t. x > 1)", "outside all brackets"),
    ],
)
def test_what_is_no_clear_constraint_is_refused(typed, cause):
    with pytest.raises(SymgdError, match=cause):
        read(typed, constraints=())


def test_a_command_that_takes_no_constraints_says_so():
    with pytest.raises(SymgdError, match="constraints belong in run"):
        read("x*y subject to x + y = 1")
