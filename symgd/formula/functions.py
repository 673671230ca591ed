"""The functions that a formula may use, one row each. Texts speak of the arguments u and v."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Function:
    arrays: str  # the numpy function, or a helper in templates/functions.py; "" uses `means`
    floats: str  # the same for one float
    arity: int = 1
    means: str = ""  # a definition, where sympy and mpmath have no real function of this name
    computed: str = ""  # what stands in for it in code, where `means` would lose digits
    slopes: tuple[str, ...] = ()  # the partial derivatives, where sympy's lose accuracy or range
    domain: str = ""  # where it is real, if not everywhere
    kinks: bool = False  # its slope jumps, or is infinite, somewhere
    poles: bool = False  # it is infinite at a finite argument
    sign: str = ""  # "+" if never negative, "u" if it has the sign of u
    limit: float = math.inf  # its size never exceeds this


def _row(name: str, numpy: str = "", **facts: object) -> Function:
    return Function(f"np.{numpy or name}", f"math.{name}", **facts)  # type: ignore[arg-type]


# Taylor's series. Near 0, the derivatives of sin(u)/u cancel.
_SINC = "1 - u^2/6*(1 - u^2/20*(1 - u^2/42*(1 - u^2/72*(1 - u^2/110*(1 - u^2/156)))))"
# The series for u + invmills(u) far to the left, where that sum cancels.
_MILLS = "-(1 - (2 - (10 - 74/u^2)/u^2)/u^2)/u"

FUNCTIONS = {
    "sin": _row("sin", limit=1),
    "cos": _row("cos", limit=1),
    "tan": _row("tan", poles=True),
    "sec": Function("", "", means="1/cos(u)", poles=True),
    "csc": Function("", "", means="1/sin(u)", poles=True),
    "cot": Function("", "", means="1/tan(u)", poles=True),
    "asin": _row(
        "asin", "arcsin", slopes=("1/sqrt((1 - u)*(1 + u))",), domain="-1 <= u <= 1", kinks=True
    ),
    "acos": _row(
        "acos", "arccos", slopes=("-1/sqrt((1 - u)*(1 + u))",), domain="-1 <= u <= 1", kinks=True
    ),
    "atan": _row("atan", "arctan", slopes=("1/hypot(1, u)/hypot(1, u)",), sign="u"),
    "acot": Function(
        "",
        "",
        means="where(u < 0, -atan2(1, -u), atan2(1, u))",
        slopes=("-1/(1 + u^2)",),
        kinks=True,
    ),
    "atan2": _row(
        "atan2",
        "arctan2",
        arity=2,
        slopes=("v/hypot(u, v)/hypot(u, v)", "-u/hypot(u, v)/hypot(u, v)"),
        kinks=True,
    ),
    "sinh": _row("sinh", sign="u"),
    "cosh": _row("cosh", sign="+"),
    "tanh": _row("tanh", slopes=("(1/cosh(u))^2",), sign="u", limit=1),
    "asinh": _row("asinh", "arcsinh", slopes=("1/hypot(1, u)",), sign="u"),
    "acosh": _row(
        "acosh", "arccosh", slopes=("1/sqrt(u - 1)/sqrt(u + 1)",), domain="u >= 1", kinks=True
    ),
    "atanh": _row(
        "atanh", "arctanh", slopes=("1/((1 - u)*(1 + u))",), domain="-1 < u < 1", poles=True
    ),
    "exp": _row("exp", sign="+"),
    "expm1": _row("expm1", means="exp(u) - 1", sign="u"),
    "log": _row("log", domain="u > 0", poles=True),
    "log2": _row("log2", means="log(u)/log(2)", domain="u > 0", poles=True),
    "log10": _row("log10", means="log(u)/log(10)", domain="u > 0", poles=True),
    "log1p": _row("log1p", means="log(1 + u)", domain="u > -1", poles=True, sign="u"),
    "sqrt": _row("sqrt", domain="u >= 0", kinks=True, sign="+"),
    "cbrt": _row(
        "cbrt", means="sign(u)*abs(u)^(1/3)", slopes=("1/(3*cbrt(u)^2)",), kinks=True, sign="u"
    ),
    "hypot": _row("hypot", arity=2, means="sqrt(u^2 + v^2)", kinks=True, sign="+"),
    "abs": Function("np.abs", "abs", kinks=True, sign="+"),
    "sign": Function("np.sign", "sign", slopes=("0",), kinks=True, sign="u"),
    "floor": Function("np.floor", "floor", slopes=("0",), kinks=True, sign="u"),
    "ceil": Function("np.ceil", "ceil", slopes=("0",), kinks=True, sign="u"),
    "min": Function("np.minimum", "min", arity=2, kinks=True),
    "max": Function("np.maximum", "max", arity=2, kinks=True),
    "fmin": Function("", "", 2, means="where(u != u, v, where(v != v, u, min(u, v)))", kinks=True),
    "fmax": Function("", "", 2, means="where(u != u, v, where(v != v, u, max(u, v)))", kinks=True),
    "relu": Function("", "", means="max(u, 0)", kinks=True, sign="+"),
    "erf": Function("erf", "math.erf", sign="u", limit=1),
    "erfc": Function("erfc", "math.erfc", sign="+", limit=2),
    "normcdf": Function(
        "normcdf", "ndtr", means="erfc(-u/sqrt(2))/2", slopes=("normpdf(u)",), sign="+", limit=1
    ),
    "normlogcdf": Function(
        "normlogcdf", "log_ndtr", means="log(normcdf(u))", slopes=("invmills(u)",)
    ),
    "invmills": Function(
        "invmills",
        "pdf_over_cdf",
        means="normpdf(u)/normcdf(u)",
        slopes=(f"-invmills(u)*where(u < -100, {_MILLS}, u + invmills(u))",),
        sign="+",
    ),
    "gamma": Function("gamma_function", "math.gamma", slopes=("gamma(u)*digamma(u)",), poles=True),
    "lgamma": Function(
        "lgamma", "math.lgamma", means="log(abs(gamma(u)))", slopes=("digamma(u)",), poles=True
    ),
    "digamma": Function("", "", means="polygamma(0, u)", slopes=("polygamma(1, u)",), poles=True),
    "polygamma": Function("polygamma", "psi_n", 2, poles=True),  # u is a whole number
    "normpdf": Function(
        "", "", means="exp(-u^2/2)/sqrt(2*pi)", slopes=("-u*normpdf(u)",), sign="+", limit=1
    ),
    "sinc": Function(
        "",
        "",
        means="where(u == 0, 1, sin(u)/u)",
        computed=f"where(abs(u) < 1/4, {_SINC}, sin(u)/u)",
        slopes=("where(u == 0, -u/3, (cos(u) - sinc(u))/u)",),
        limit=1,
    ),
    "sigmoid": Function(
        "sigmoid",
        "expit",
        means="1/(1 + exp(-u))",
        slopes=("sigmoid(u)*sigmoid(-u)",),
        sign="+",
        limit=1,
    ),
    "softplus": Function(
        "softplus", "log1pexp", means="log(1 + exp(u))", slopes=("sigmoid(u)",), sign="+"
    ),
    "logcosh": Function("logcosh", "lncosh", means="log(cosh(u))", slopes=("tanh(u)",), sign="+"),
}
