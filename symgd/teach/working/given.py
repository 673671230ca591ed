"""Reading a question and its answer."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

from symgd.derive.algebra import exact
from symgd.errors import SymgdError
from symgd.formula.graph import Formula, Node, fold, node, number, substitute, variable, walk
from symgd.formula.greek import GREEK_NAMES
from symgd.read import read, read_expressions
from symgd.read.declared import name_of, variables_of
from symgd.teach.working.textbook import names_in


def read_question(
    source: Any, wrt: Any, variables: Any, params: Mapping[str, float] | None, most: int
) -> tuple[Formula, list[str]]:
    """The formula, in which a param is one more letter, and what to differentiate by."""
    try:
        formula = read(source, variables=variables, params=params)
    except SymgdError:
        if variables or params or not (found := _in_one_variable(source, wrt)):
            raise
        formula = found
    nodes = walk([formula.root])
    if formula.vectors or any(each.op in ("index", "element", "size") for each in nodes):
        raise SymgdError(
            "diff, check and mark take no sums over vectors or data. "
            "Write out a few terms, as in x1^2 + x2^2 + x3^2."
        )
    if len(nodes) > most:
        raise SymgdError(f"the formula has more than {most:,} operations. Take it in parts.")
    if formula.params:
        letters = {each: variable(each.value) for each in nodes if each.op == "param"}
        steps = {substitute(step, letters): name for step, name in formula.steps.items()}
        formula = replace(formula, root=substitute(formula.root, letters), steps=steps)
    chosen = list(variables_of(wrt)) or list(formula.variables)
    for name in chosen:
        if name in formula.steps.values():
            raise SymgdError(f"{name} is a step. Differentiate by {', '.join(formula.variables)}.")
        if name not in formula.variables and name not in formula.params:
            _refuse_lookalike(name, formula)
    return formula, chosen


def _in_one_variable(source: Any, wrt: Any) -> Formula | None:
    """Naming the variable gives a meaning to a constant, and to such as sinx."""
    names = tuple(variables_of(wrt))
    with suppress(SymgdError):
        graphs = read_expressions(source, names) if len(names) == 1 else []
        if len(graphs) == 1 and "=" not in str(source) and set(names_in(graphs)) <= set(names):
            return Formula(graphs[0], names)
    return None


def _refuse_lookalike(name: str, formula: Formula) -> None:
    """A variable that the formula lacks has the derivative 0, unless it is plainly a slip."""
    if name in ("e", "pi"):
        raise SymgdError(f"{name} is a constant. To differentiate by it, declare it with --vars.")
    for other in formula.variables:
        if other.lower() == name.lower():
            raise SymgdError(f"the formula has {other}, not {name}. Letter case counts in names.")
        if name in _letters(other):
            raise _run_together(other)


def _letters(name: str) -> list[str]:
    short = 1 < len(name) < 4 and name.isalpha() and name not in GREEK_NAMES
    return list(name) if short else []


def _run_together(name: str) -> SymgdError:
    return SymgdError(
        f"in the formula, {name} is read as one name. For a product, write {'*'.join(name)}, "
        f"or begin with a header such as f({', '.join(dict.fromkeys(name))}) ="
    )


def read_answer(answer: Any, formula: Formula, wrt: Sequence[str], most: int) -> list[Node]:
    """One graph for each variable in `wrt`. The answer may use the formula's named steps."""
    known = dict.fromkeys([*formula.variables, *formula.params, *wrt, *formula.steps.values()])
    if isinstance(answer, Mapping):
        by_name = {name_of(key): part for key, part in answer.items()}
        if set(by_name) != set(wrt):
            raise SymgdError(f"the answer should have one entry for each of {', '.join(wrt[:12])}.")
        answer = [by_name[name] for name in wrt]
    listed = not isinstance(answer, str | bytes) and hasattr(answer, "__len__")
    graphs = []
    for item in answer if listed else [answer]:
        plain = isinstance(item, Real) and not hasattr(item, "free_symbols")
        graphs += read_expressions(str(item) if plain else item, known)
    if len(graphs) != len(wrt):
        if len(wrt) == 1:
            raise SymgdError(f"the answer has {len(graphs)} parts. Give one, for {wrt[0]}.")
        raise SymgdError(
            f"the gradient has {len(wrt)} parts, for {', '.join(wrt[:12])}, and the answer has "
            f"{len(graphs)}. List them all, as in [2x, 2y], or name one variable with wrt."
        )
    nodes = walk(graphs)
    if len(nodes) > most:
        raise SymgdError(f"the answer has more than {most:,} operations.")
    if any(each.op in ("index", "element", "size") for each in nodes):
        raise SymgdError("the answer has a sum over a vector, and the formula has no vector.")
    used = {*names_in(graphs), *known}
    for name in formula.variables:
        if _letters(name) and used.issuperset(name) and not set(name) <= set(formula.variables):
            raise _run_together(name)
    steps = {variable(name): step for step, name in formula.steps.items()}
    if any(each.op == "cbrt" for each in walk([formula.root])):
        graphs = [fold([graph], _with_cube_roots)[graph] for graph in graphs]
    return [substitute(graph, steps) for graph in graphs] if steps else graphs


def _with_cube_roots(each: Node, args: list[Node]) -> Node:
    """Beside cbrt(x), a textbook's x^(2/3) is real for negative x too."""
    if each.op == "pow" and (n := exact(args[1])).op == "number" and n.value.denominator == 3:
        return node("pow", node("cbrt", args[0]), number(n.value.numerator))
    return node(each.op, *args, value=each.value)
