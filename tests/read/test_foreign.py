import pytest

from symgd import SymgdError
from symgd.read import read


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("x^2 + 1d-3*x", "Fortran"), ("0x10*x", "hexadecimal"), ("x.^2.^3", "MATLAB")],
)
def test_what_another_language_reads_differently_is_refused(typed, cause):
    with pytest.raises(SymgdError, match=cause):
        read(typed)


@pytest.mark.parametrize("typed", ["2d - 3*x", "2d-3", "0x1 + x10", "x.^2.*y.^3", "x # 1d-3*x"])
def test_their_neighbours_are_read(typed):
    assert read(typed).variables


@pytest.mark.parametrize("typed", ["sum(u^2 for u in 3)", r"sum(u*v for u, v in zip(x, \sum))"])
def test_only_a_name_can_be_looped_over(typed):
    with pytest.raises(SymgdError):
        read(typed)
