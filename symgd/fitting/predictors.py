"""An equation with a family, as graphs in its predictors.

A predictor is what an argument holds inside its link: a + b*x in poisson(exp(a + b*x)). Slopes
along it stay exact far out in the tails, and its own slopes are all that the parameters add.
"""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from symgd.derive.algebra import add, neg, where
from symgd.derive.ranges import Ranges
from symgd.derive.stable import NAN, stabilise
from symgd.errors import SymgdError
from symgd.fitting.equations import Equation, leaves
from symgd.fitting.families import FAMILIES
from symgd.fitting.structure import MISS, OBSERVED, terms_of
from symgd.formula.graph import ONE, ZERO, Node, fold, node, substitute, variable
from symgd.read import read_condition, read_expressions

_LINKS = ("exp", "expm1", "sigmoid", "normcdf", "softplus", "erf", "erfc", "tanh", "atan")
_SCALINGS = ("add", "sub", "mul", "div", "neg")


class Density(NamedTuple):
    varying: Node  # the log-density less its constant part, and NaN outside the family's domain
    bulk: Node  # the sizes of its terms, which tell its rounding
    constant: Node
    mean: Node
    spread: Node
    valid_mean: Node  # with each argument brought into its domain
    demands: list[tuple[Node, str]]  # conditions on the data, with words for those that fail
    limits: list[tuple[Node, str]]  # the same for where the family has become a simpler one
    sizes: list[tuple[Node, Node]]  # each argument in the parameters, and about how large it is


def density_of(equation: Equation, response: str, predictors: dict[Node, Node]) -> Density:
    """`predictors` gains a variable for each new one."""
    name = str(equation.family)
    family, linked = FAMILIES[name], {}
    given = {variable("y"): OBSERVED, variable("miss"): MISS}
    sizes = []
    for argument, root, size in zip(
        family.arguments, equation.arguments, family.sizes, strict=True
    ):
        if leaves([root], "variable"):
            if not size:
                raise SymgdError(f"the {argument} of {name} must be a column or a number.")
            sizes.append((root, _read(size, given)))
            inner = _predictor(root := stabilise(root))
            stand_in = predictors.setdefault(inner, variable(f"predictor {len(predictors)}"))
            root = substitute(root, {inner: stand_in})
        linked[variable(argument)] = root
    given |= linked

    demands, domain, valid = [], [], dict(given)
    for argument, rule in family.arguments.items():
        root = linked[variable(argument)]
        if rule and not leaves([root], "variable"):
            demands.append(
                (substitute(read_condition(rule), given), f"{name} needs {_plain(rule)}")
            )
        elif rule and not _keeps_to(root, rule):
            domain.append(substitute(read_condition(rule), given))
            clipped = f"min(max({argument}, 0), 1)" if "<= 1" in rule else f"max({argument}, 0)"
            valid[variable(argument)] = _read(clipped, given)
    if family.allows:
        words = f"{response} must be {family.words} for {name}"
        demands.append((substitute(read_condition(family.allows), given), words))

    terms = [_safe(substitute(term, given)) for term in terms_of(_read(family.log_density, {}))]
    varying = [term for term in terms if leaves([term], "variable")]
    inside = reduce(lambda a, b: node("and", a, b), domain) if domain else None
    return Density(
        varying=where(inside, reduce(add, varying), NAN),
        bulk=reduce(add, (node("abs", t.args[0] if t.op == "neg" else t) for t in varying)),
        constant=reduce(add, (term for term in terms if term not in varying), ZERO),
        mean=stabilise(_read(family.mean, given)),
        spread=_safe(_read(family.spread, given)),
        valid_mean=stabilise(_read(family.mean, valid)),
        demands=demands,
        limits=[(substitute(read_condition(test), given), words) for test, words in family.limits],
        sizes=sizes,
    )


def _read(text: str, given: Mapping[Node, Node]) -> Node:
    names = {name for family in FAMILIES.values() for name in family.arguments}
    return substitute(read_expressions(text, ["y", "miss", *names])[0], given)


def _plain(rule: str) -> str:
    return "a whole number of trials" if "floor" in rule else rule


def _keeps_to(root: Node, rule: str) -> bool:
    """Does the link keep this argument in its domain, as exp does?"""
    found = Ranges()[root]
    return found.low >= 0 and (found.high <= 1 or "<= 1" not in rule)


def _predictor(root: Node) -> Node:
    """What is inside the last of the links, through which all the parameters act."""
    inner = root
    while len(open_ := {arg for arg in root.args if leaves([arg], "variable")}) == 1:
        if root.op not in (*_LINKS, *_SCALINGS) or (root.op == "mul" and len({*root.args}) == 1):
            break
        inner, root = (open_.copy().pop() if root.op in _LINKS else inner), open_.pop()
    return inner


def _safe(root: Node) -> Node:
    """Stabilised, and with nothing lost in 1 - (1 - u) or 1 - exp(u)."""

    def complement(old: Node, args: list[Node]) -> Node:
        twice = (
            old.op == "sub" and args[0] is ONE and args[1].op == "sub" and args[1].args[0] is ONE
        )
        return args[1].args[1] if twice else node(old.op, *args, value=old.value)

    def near_one(old: Node, args: list[Node]) -> Node:
        close = old.op == "sub" and args[0] is ONE and args[1].op == "exp"
        return neg(node("expm1", *args[1].args)) if close else node(old.op, *args, value=old.value)

    for change in (complement, near_one):
        root = fold([root], change)[root]
    return stabilise(root)
