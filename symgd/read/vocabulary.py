"""Every function that can be typed, in terms of the operations that a graph holds."""

from collections.abc import Callable
from functools import partial, reduce

from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, ONE, TWO, ZERO, Node, node, number
from symgd.read.names import word_set

E, PI = node("constant", value="e"), node("constant", value="pi")
MAX_ORDER = 20  # of polygamma
CONDITIONS = frozenset({*COMPARISONS, "and", "or", "not"})
INNER = "⟨⟩"  # The inner product has no name that can be typed.
REDUCERS = word_set(f"sum mean norm dot outer sumsq logsumexp softmax log_softmax {INNER}")
ON_ARRAYS = word_set("len trace diag transpose")
FILLED = word_set("ones zeros eye arange")
_OF_ARRAYS = REDUCERS | ON_ARRAYS | FILLED
MANY = 10**9

add, sub, mul, div, neg = (partial(node, op) for op in ("add", "sub", "mul", "div", "neg"))


def power(base: Node, exponent: Node) -> Node:
    return node("exp", exponent) if base is E else node("pow", base, exponent)


def chain(op: str, *args: Node) -> Node:
    return reduce(partial(node, op), args)


def _log(u: Node, base: Node = E) -> Node:
    if base.op == "number" and base.value in (2, 10):
        return node(f"log{base.value}", u)
    return node("log", u) if base is E else div(node("log", u), node("log", base))


def _root(u: Node, degree: Node) -> Node:
    whole = degree.value if degree.op == "number" else 0
    if whole in (2, 3):
        return node("sqrt" if whole == 2 else "cbrt", u)
    if whole % 2 == 1:
        return mul(node("sign", u), power(node("abs", u), div(ONE, degree)))
    return power(u, div(ONE, degree))


def _heaviside(u: Node, middle: Node | None = None) -> Node:
    rest = node("where", node("lt", u, ZERO), ZERO, middle or div(ONE, TWO))
    return node("where", node("gt", u, ZERO), ONE, rest)


def _standard(u: Node, mean: Node = ZERO, spread: Node = ONE) -> Node:
    centred = u if mean is ZERO else sub(u, mean)
    return centred if spread is ONE else div(centred, spread)


def _normpdf(u: Node, mean: Node = ZERO, spread: Node = ONE) -> Node:
    density = node("normpdf", _standard(u, mean, spread))
    return density if spread is ONE else div(density, spread)


def _polygamma(order: Node, u: Node) -> Node:
    if order not in map(number, range(MAX_ORDER + 1)):
        raise SymgdError(f"The order of polygamma is a whole number from 0 to {MAX_ORDER}.")
    return node("polygamma", order, u)


# A name: the fewest and the most arguments, and the graph that it stands for.
SUGAR: dict[str, tuple[int, int, Callable[..., Node]]] = {
    "pow": (2, 2, power),
    "square": (1, 1, lambda u: power(u, TWO)),
    "exp2": (1, 1, lambda u: power(TWO, u)),
    "nthroot": (2, 2, _root),
    "ln": (1, 1, _log),
    "log": (1, 2, _log),
    "min": (2, MANY, partial(chain, "min")),
    "max": (2, MANY, partial(chain, "max")),
    "hypot": (2, MANY, partial(chain, "hypot")),
    "clip": (3, 3, lambda u, low, high: node("min", node("max", u, low), high)),
    "sech": (1, 1, lambda u: div(ONE, node("cosh", u))),
    "csch": (1, 1, lambda u: div(ONE, node("sinh", u))),
    "coth": (1, 1, lambda u: div(ONE, node("tanh", u))),
    "asec": (1, 1, lambda u: node("acos", div(ONE, u))),
    "acsc": (1, 1, lambda u: node("asin", div(ONE, u))),
    "asech": (1, 1, lambda u: node("acosh", div(ONE, u))),
    "acsch": (1, 1, lambda u: node("asinh", div(ONE, u))),
    "acoth": (1, 1, lambda u: node("atanh", div(ONE, u))),
    "sinc_pi": (1, 1, lambda u: node("sinc", mul(PI, u))),
    "normpdf": (1, 3, _normpdf),
    "normcdf": (1, 3, lambda *args: node("normcdf", _standard(*args))),
    "polygamma": (2, 2, _polygamma),
    "trigamma": (1, 1, partial(node, "polygamma", ONE)),
    "factorial": (1, 1, lambda u: node("gamma", add(u, ONE))),
    "logit": (1, 1, lambda u: _log(div(u, sub(ONE, u)))),
    "logaddexp": (2, 2, lambda u, v: _log(add(node("exp", u), node("exp", v)))),
    "heaviside": (1, 2, _heaviside),
    "radians": (1, 1, lambda u: div(mul(u, PI), number(180))),
    "degrees": (1, 1, lambda u: div(mul(u, number(180)), PI)),
    "reciprocal": (1, 1, partial(div, ONE)),
    "negative": (1, 1, neg),
    "add": (2, 2, add),
    "subtract": (2, 2, sub),
    "multiply": (2, 2, mul),
    "divide": (2, 2, div),
    "product": (2, MANY, partial(chain, "mul")),
    "array": (1, 1, lambda u: u),
    "where": (3, 3, partial(node, "where")),
    "logical_and": (2, MANY, partial(chain, "and")),
    "logical_or": (2, MANY, partial(chain, "or")),
    "logical_not": (1, 1, partial(node, "not")),
}

_MORE_ARGUMENTS = frozenset(SUGAR) & frozenset(FUNCTIONS)  # than their rows have

_ALIASES = {
    "pow": "power float_power",
    "abs": "fabs absolute realabs",
    "sign": "sgn signum",
    "ceil": "ceiling",
    "min": "minimum",
    "max": "maximum",
    "clip": "clamp",
    "csc": "cosec",
    "csch": "cosech",
    "tan": "tg",
    "cot": "cotan ctg",
    "cbrt": "cuberoot",
    "nthroot": "surd",
    "normpdf": "dnorm",
    "normcdf": "pnorm ndtr normsdist",
    "normlogcdf": "log_ndtr",
    "lgamma": "gammaln loggamma",
    "sigmoid": "logistic expit logisticsigmoid",
    "relu": "ramp",
    "where": "if ifelse",
    "logical_and": "and",
    "logical_or": "or",
    "logical_not": "not",
    "mean": "average",
    "sum": "total fsum",
    "dot": "inner vdot sumproduct matmul",
    "trace": "tr",
    "eye": "identity",
    "log_softmax": "logsoftmax",
    "len": "length numel",
    "array": "asarray",
    "radians": "deg2rad",
    "degrees": "rad2deg",
    "atan2": "arctan2",
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "sec", "csc")},
    **{
        f"a{name}": f"arc{name} ar{name}"
        for name in ("sinh", "cosh", "tanh", "sech", "csch", "coth")
    },
    "acot": "arccot arcctg arccotan",
    "atan": "arctan arctg",
}
ALIASES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}

# These are functions only before a bracket, so they can also name a variable.
_WORDS = word_set(
    "square radians degrees reciprocal negative array logistic ramp absolute ceiling tg logit "
    "not logical_not sinc_pi dnorm pnorm gamma factorial"
)

_MISSING = {
    "Write the angle in radians, as in sin(radians(x)).": "sind cosd tand secd cscd cotd",
    "Write degrees(asin(x)) or the like.": "asind acosd atand atan2d",
    "Write sin(pi*x) or cos(pi*x).": "sinpi cospi",
    "For a remainder, write a - b*floor(a/b).": "mod rem fmod remainder",
    "Use floor or ceil.": "round rint trunc fix int",
    "Write a product of positive terms as exp(sum(log(x))).": "prod",
    "Write it with mean, as in mean((x - mean(x))^2).": "var std stdev",
    "Write log(x, b).": "logb logn",
    "Matrices have products and traces, but no inverse or determinant.": "inv pinv det logdet",
    "": "erfi erfcx erfinv erfcinv expi expint expm exp1 expn logm sqrtm sinm cosm sinint cosint "
    "norminv normppf softmin softsign argmin argmax cumsum nansum nanmean "
    "nanmin nanmax amin amax median sort",
}
# Functions of other programs, which are no slips of the pen for those here: what to say of each.
ELSEWHERE = {word: mend for mend, words in _MISSING.items() for word in words.split()}


def no_extreme(name: str, many: str) -> str:
    """What to say of max or min over a vector, which a constraint does better."""
    aim, sign = ("lower the largest", ">=") if name == "max" else ("raise the least", "<=")
    return (
        f"{name} takes at least 2 arguments. To {aim} of many values, write a new variable t in "
        f"its place, and add: subject to t {sign} {many}"
    )


def function(word: str) -> str | None:
    """The function that a word names, in any letter case."""
    name = word if word in FUNCTIONS else ALIASES.get(word.lower(), word.lower())
    return name if name in FUNCTIONS or name in SUGAR or name in _OF_ARRAYS else None


def signature(name: str) -> tuple[int, int, Callable[..., Node]]:
    if name not in FUNCTIONS or name in _MORE_ARGUMENTS:
        return SUGAR[name]
    return (FUNCTIONS[name].arity, FUNCTIONS[name].arity, partial(node, name))


def needs_no_brackets(word: str) -> bool:
    """Whether a word is a function that may be applied as in `sin x`."""
    name = function(word)
    if name is None or name in _OF_ARRAYS or word.lower() in _WORDS:
        return False
    return signature(name)[0] == 1
