import pytest

from symgd.read import MAX_CHARACTERS, MAX_NESTING, read


@pytest.mark.parametrize(
    ("typed", "column", "readings"),
    [
        ("1/2x", 4, ["(1/2)*x", "1/(2*x)"]),
        ("y + 1/(x+1)(x+2)", 12, ["y + (1/(x+1))*(x+2)", "y + 1/((x+1)*(x+2))"]),
        ("e^2x", 4, ["exp(2*x)", "exp(2)*x"]),
        ("x^2n", 4, ["x^(2*n)", "x^2*n"]),
        ("a^2x", 4, ["a^(2*x)", "a^2*x"]),
        ("x^2x", 4, ["x^(2*x)", "x^2*x"]),
        ("x/2 y", 5, ["(x/2)*y", "x/(2*y)"]),
        ("e^x(1+x)", 4, ["exp(x*(1+x))", "exp(x)*(1+x)"]),
        ("2e-x", 2, ["2*e - x", "2*e^-x"]),
        ("0,5*x", 2, ["0.5*x"]),
        ("1,000*x", 2, ["1.000*x", "1000*x"]),
        ("sqrt(0,5*x)", 7, ["sqrt(0.5*x)"]),
        ("2 3x", 3, ["2*3x", "2 + 3x", "23x"]),
        ("(x+1)2", 6, ["(x+1)*2", "(x+1) + 2", "(x+1)^2"]),
        ("2 x 10^3 y", 3, ["2 * 10^3 y", "2 x* 10^3 y"]),
        ("2½x", 2, ["2*½x", "(2 + ½)x"]),
        ("x(1) + x(2)", 2, ["x[1] + x[2]", "x*1 + x*2"]),
        ("x^{(1)}", 3, ["x_{1}", "x^{1}"]),
        ("sin x/2", 6, ["sin(x/2)", "sin(x)/2"]),
        ("sin x y", 7, ["sin(x*y)", "sin(x)*y"]),
        ("√2x", 3, ["√(2*x)", "√(2)*x"]),
        ("x + y + 1/xy", 12, ["x + y + (1/x)*y", "x + y + 1/(x*y)"]),
        ("asinx", 1, ["asin(x)", "a*sin(x)"]),
        ("log2x", 1, ["log2(x)", "log(2*x)"]),
        ("sincx + c", 1, ["sinc(x) + c", "sin(c*x) + c"]),
        ("Φ(x)", 1, ["normcdf(x)"]),
        ("sign1*x", 1, ["sign(1)*x"]),
        ("sin2(x)", 1, ["sin^2(x)"]),
        ("logp", 1, ["log(p)"]),
        ("3xy + ax", 7, ["3xy + a*x"]),
        ("sinx + bcosx", 8, ["sinx + b*cos(x)"]),
        ("xx + x", 1, ["x*x + x"]),
        ("signal*a + l", 1, ["sign(a*l)*a + l"]),
        ("cost + t", 1, ["cos(t) + t"]),
        ("ae^-x", 1, ["a*e^-x"]),
        ("x^2 + 2ax", 8, ["x^2 + 2a*x"]),
        ("e^{-kt}", 5, ["e^{-k*t}"]),
        ("2³√x", 3, ["2³*√x", "2*nthroot(x, 3)"]),
        ("k1k2", 1, ["k1*k2"]),
        ("$ax^2$", 2, ["$a*x^2$"]),
        ("a(x - 1)^2", 1, ["a*(x - 1)^2"]),
        ("a[1 - x]", 3, ["a*(1 - x)"]),
        ("sqr(x)", 1, ["sqrt(x)"]),
        ("tahn(x)", 1, ["tan(x)", "tanh(x)"]),
        ("lg(x)", 1, ["log10(x)", "log2(x)"]),
        ("In(x)", 1, ["ln(x)"]),
        ("\u0445^2 + x", 1, ["x^2 + x"]),
        ("log(2, x)", 1, ["(log(x)/log(2))", "(log(2)/log(x))"]),
        ("=LOG(A1)", 2, ["=LOG10(A1)", "=LN(A1)"]),
        ("=-A1^2", 2, ["=(-A1)^2", "=-(A1^2)"]),
        ("=ATAN2(A1,B1)", 2, ["=arctan2(B1, A1)", "=arctan2(A1, B1)"]),
        ("E^x + Sin[x]", 1, ["e^x + Sin[x]", "E0^x + Sin[x]"]),
        ("(x > 0)*x", 1, ["where(x > 0, 1, 0)*x"]),
        ("where(x, 1, 2)", 7, ["where(x > 0, 1, 2)"]),
        ("x // 2", 3, ["x / 2"]),
        ("x = cos(x)", 3, ["(x - (cos(x)))^2"]),
    ],
)
def test_readings_are_ready_to_paste(typed, column, readings, refusal):
    cause, line, caret, _, *offered = refusal(typed).split("\n")
    assert cause.startswith(f"Column {column}: ")
    assert (line, caret) == ("  " + typed, " " * (column + 1) + "^")
    assert [each.strip() for each in offered[: len(readings)]] == readings
    assert len({read(each).root for each in readings}) == len(readings)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" # nothing", "empty"),
        ("3 + pi", "no variable"),
        ("(x + (y)", "Column 1: this ( is never closed"),
        ("x)", "closes no bracket"),
        ("(x]", "does not match"),
        ("x +", "ends where"),
        ("|x|y|z|", "pair in two ways"),
        ("|x", "closing |"),
        ("x % 2", "floor"),
        ("x!", "factorial"),
        ("x, y", "list"),
        ("x; y", "only the last part"),
        ("x^2 + y^2 = 1", "equation"),
        ("g(x)", "unknown function g"),
        ("print(7) + x", "unknown function print"),
        ("__import__('os')", "starts with a letter"),
        ("x.real", "dot"),
        ("sqrt(x, y)", "takes 1 argument, not 2"),
        ("sin + x", "needs an argument"),
        ("np.clip(x, a_min=0, a_max=1)", "no names"),
        ("minimize x^2", "word"),
        (r"\min_x x^2", "only the function"),
        ("clip(x, 0, inf)", "finite"),
        ("sin(30°)x", "radians"),
        ("d/dx(x^2)", "derivative"),
        (r"\frac{dy}{dx}", "derivative"),
        ("T + x^T x", "transpose"),
        ("x1 + ... + x9", "dots"),
        ("2\theta", "raw string"),
        ("x\x00", "U+0000"),
        ("1e400*x", "range of float64"),
        ("1e-999999999*x", "range of float64"),
        ("0." + "3" * 5000 + "*x", "digits"),
        (b"x^2", "is text"),
    ],
    ids=lambda each: repr(each[:20]),
)
def test_cause_is_named(typed, cause, refusal):
    assert cause in refusal(typed)


@pytest.mark.parametrize("name", ["erfi", "erfcx", "sind", "expi", "besselj", "round", "logb"])
def test_a_function_that_is_missing_is_not_taken_for_another(name, refusal):
    message = refusal(f"{name}(x) + i + c + d + b")
    assert f"unknown function {name}." in message
    assert len(message.splitlines()) == 3


def test_the_place_in_a_long_line_of_several(refusal):
    cause, line, caret = refusal("u = x\n" + "u + " * 100 + "? + " + "u + " * 100).split("\n")
    assert cause.startswith("Line 2, column 401:")
    assert len(line) < 90
    assert line[len(caret) - 1] == "?"


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("x^1/2", "x^(1/2)"),
        ("e^-x/2", "e^(-x/2)"),
        ("ax^2", "a*x"),
        ("ab + a + b", "read as a*b"),
    ],
)
def test_hint(typed, hint):
    assert hint in read(typed).hints[0]


@pytest.mark.parametrize("typed", ["x^2/2", "x^3/3", "x^(1/2)", "e^(-x)/2", "lr*weight"])
def test_no_needless_hint(typed):
    assert read(typed).hints == ()


@pytest.mark.parametrize(
    ("opener", "closer"), [("(", ")"), ("sin(", ")"), ("1+x*[", "]"), ("-", "")]
)
def test_limit_of_nesting(opener, closer, refusal):
    assert read(opener * MAX_NESTING + "x" + closer * MAX_NESTING).variables == ("x",)
    assert "10,000" in refusal(opener * (MAX_NESTING + 1) + "x" + closer * (MAX_NESTING + 1))


def test_limit_of_size(refusal):
    assert read("x".ljust(MAX_CHARACTERS)).variables == ("x",)
    assert "2,000,000" in refusal("x".ljust(MAX_CHARACTERS + 1))
