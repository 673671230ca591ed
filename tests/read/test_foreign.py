import numpy as np
import pytest

import symgd
from symgd import SymgdError
from symgd.read import read


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("x^2 + 1d-3*x", "Fortran"),
        ("2.0d0*x", "Fortran"),
        ("0.5f*x", "in C"),
        ("0x10*x", "hexadecimal"),
        ("x + 1j*x^2", "complex"),
        ("exp(2i*x)", "complex"),
        ("sum(1j*x[j] for j in range(n))", "complex"),
        ("x.^2.^3", "MATLAB"),
        ("@(x) 2^x^2", "MATLAB"),
        ("x.*2^-x^2", "MATLAB"),
        ("x.^2 + eps", "MATLAB"),
        ("sum(x.^2) + x(end)", "MATLAB"),
        ("EXP(-$A$1^2)", "spreadsheet"),
        ("EXP(-A1^2)", "spreadsheet"),
        ("$B2^A1^2", "spreadsheet"),
        ("log(A$1)", "spreadsheet"),
        ("=ACOT(A1)", "spreadsheet"),
        ("Sin[x Degree]", "Mathematica"),
        ("Exp[I x]", "Mathematica"),
        ("Total[x^2] + x[[1]]", "Mathematica"),
        ("log(e, x)", "base"),
        ("log(1/2, x)", "base"),
        ("log(b, x)", "base"),
        ("sp.sinc(x)", "SciPy"),
        ("np.mean(u, 0)", "axis"),
        ("sum(x.^2, 2)", "axis"),
        ("logsumexp(x, -1)", "axis"),
        ("np.max(x, 0)", "axis"),
        ("torch.min(x, 1)", "axis"),
        (r"\sum_i x_{2i}", "position"),
        ("np.array([x, y])[0]", "list"),
        (r"\phi + \varphi", "both be phi"),
        (r"\epsilon_1 \varepsilon_1", "both be epsilon1"),
        ("ϑ + θ", "both be theta"),
        ("𝜙 + 𝜑", "both be phi"),
        (r"\mathbf{x} + x", "both be x"),
    ],
)
def test_what_another_language_reads_differently_is_refused(typed, cause):
    with pytest.raises(SymgdError, match=cause):
        read(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "2d - 3*x",
        "2d-3",
        "0x1 + x10",
        "x.^2.*y.^3",
        "x # 1d-3*x",
        "2j + j",
        "2f + 2J",
        "2.*x^2^y",
        "sum(2i*x[i] for i in range(n))",
        "EXP(-x^2)",
        "-A1^2",
        "$-A1^2$",
        "RSS(A1) = log(A1)",
        "log(x, b)",
        "max(x, 0)",
        "torch.max(x, y)",
        "SUM(x, 1)",
        "(x + 1)[x - 1]",
        r"\varphi^2",
        r"\|\vec x\| + x_{n-1}",
        r"\varpi",
    ],
)
def test_their_neighbours_are_read(typed):
    assert read(typed).variables


@pytest.mark.parametrize("typed", ["np.sinc(x)", "scipy.special.sinc(x)", "@(x) sinc(x)"])
def test_the_sinc_of_numpy_and_matlab_is_normalised(typed):
    assert symgd.build(typed).objective([0.3]) == pytest.approx(np.sinc(0.3))


@pytest.mark.parametrize(
    "typed",
    [
        "xy = 1 + x^2*y",
        "sinx = x/2",
        "pi = x^2",
        "pow(x, y) = x + y",
        "ab = a + b",
        "x_1 = x[1]^2 + x[2]",
        "u = y^2; y = u + x",
        "x = 2y; y = 3 - x",
        "xy = 1; x^2 + y^2",
        "f = x^2; g = y^2",
        "u = x; u = y; u^2",
        "g(u) = u^2; x",
    ],
)
def test_no_side_or_equation_is_dropped(typed, refusal):
    assert "equation" in refusal(typed)


@pytest.mark.parametrize("label", ["y", "cost", "loss", "f(t)"])
def test_a_label_is_no_equation(label):
    assert read(f"{label} = t^2").root is read("t^2").root


@pytest.mark.parametrize("typed", ["sum(u^2 for u in 3)", r"sum(u*v for u, v in zip(x, \sum))"])
def test_only_a_name_can_be_looped_over(typed):
    with pytest.raises(SymgdError):
        read(typed)
