"""Reading what a question gives: a function, an equation, a curve or several functions."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Formula, Node, substitute, variable, walk
from symgd.formula.greek import GREEK_NAMES
from symgd.formula.text import text
from symgd.read import canonical, read, read_expressions
from symgd.read.constraints import is_constrained
from symgd.read.declared import variables_of
from symgd.read.vocabulary import function
from symgd.teach.working.brackets import split, unwrapped
from symgd.teach.working.exercise import Curve, Equation, Exercise
from symgd.teach.working.textbook import names_in, total

_EQUALS = r"(?<![<>=!])(?::=|==?)(?![>=])"
_HEADER = r"\s*(\\?[^\W\d][\w{}]*)\s*(?:(?:\\left)?\(([^()=]*?)(?:\\right)?\))?\s*"
_ALSO_NAMES = ("total", "length", "power", "gamma")  # of functions, which a header may take
_PARAMETERS = ("t", "theta", "s", "u", "phi")  # of a curve, likeliest first


def read_shape(
    source: Any, wrt: Any, variables: Any, params: dict[str, float], most: int
) -> Exercise:
    """A function, an equation, a curve or several functions, by how the question is written."""
    chosen = tuple(variables_of(wrt))

    def formula_of(written: Any, by: Any = chosen) -> Formula:
        return read_question(written, by, variables, params, most)[0]

    source = _as_text(source)
    plain = re.sub(r"#.*|\$|\\[()\[\]]", "", source) if isinstance(source, str) else ""
    if is_constrained(plain):
        raise SymgdError(
            "a derivative takes no constraints. For Lagrange multipliers, use `symgd critical`."
        )
    statements = [each for each in split(plain, r"[;\n]|,(?=[^,=]*=)") if each.strip()]
    sides = [split(each, _EQUALS) for each in statements] or [[""]]
    heads = [_head(each[0]) if len(each) == 2 else None for each in sides]
    *steps, last = statements or [""]
    head, body = heads[-1], sides[-1][-1]
    if len(heads) > 1 and all(heads) and _are_apart(heads, sides):
        named = {each[0]: side[1] for each, side in zip(heads, sides, strict=True) if each}
        return _system(named, head, chosen, formula_of, bool(variables))
    if (
        not steps
        and unwrapped(body) != body.strip()
        and len(parts := split(unwrapped(body), "[,;]")) > 1
    ):
        stem = head[0] if head else "f"
        named = {f"{stem}{k}": part for k, part in enumerate(parts, 1)}
        return _system(named, head, chosen, formula_of, bool(variables))
    if len(sides[-1]) == 2 and sides[-1][0].strip() and _is_equation(head, sides[-1], variables):
        formula = formula_of("; ".join([*steps, "({})-({})".format(*sides[-1])]))
        if len(formula.variables) < 2:
            raise SymgdError("an equation needs two variables, as in x^2 + y^2 = 25.")
        return Equation(formula, each_itself(formula), chosen)
    formula = formula_of(source)
    taken = {*formula.variables, *formula.params, *formula.steps.values()}
    names = (*(head or ())[:1], "f", "g", "F", "h", "objective")
    return Exercise(formula, {next(n for n in names if n not in taken): formula.root}, chosen)


def _as_text(source: Any) -> Any:
    """A sympy equation or matrix, or a list of formulas, as it would be typed."""

    def written(part: Any) -> Any:
        return part if isinstance(part, str) else text(read_expressions(part)[0])

    if getattr(source, "is_Equality", False):
        return f"{written(source.lhs)} == {written(source.rhs)}"
    if isinstance(source, list | tuple) or getattr(source, "is_Matrix", False):
        return f"[{', '.join(map(written, source))}]"
    return source


def _head(written: str) -> tuple[str, str] | None:
    """The name and arguments of `f(x, y)`, or a bare name."""
    found = re.fullmatch(_HEADER, written)
    if not found or re.search(r"[-+*/^]|(?<![\w{\[])\d", found[2] or ""):
        return None
    name = canonical(found[1])
    applied = found[2] is not None and function(name) and name.lower() not in _ALSO_NAMES
    return None if applied else (name, found[2] or "")


def uses(name: str, written: str) -> bool:
    if written.isascii() and name[0] not in written:
        return False
    with suppress(SymgdError):
        return name in names_in(read_expressions(written, [name, *{*"xyz"} - {name}]))
    return bool(re.search(rf"(?<![^\W\d]){re.escape(name)}\b", written))


def _are_apart(heads: list[Any], sides: list[list[str]]) -> bool:
    """Are these several functions, and not the steps to one?"""
    names = [name for name, _ in heads]
    if sorted(names) == ["x", "y"]:
        return True
    if any(arguments != heads[0][1] for _, arguments in heads):
        return False
    later = [" ".join(side[1] for side in sides[k + 1 :]) for k in range(len(sides) - 1)]
    return len(names) <= 9 and not any(
        re.search(rf"(?<![^\W\d]){re.escape(name)}\b", rest) or any(uses(name, s[1]) for s in sides)
        for name, rest in zip(names, later, strict=False)
    )


def _is_equation(head: tuple[str, str] | None, sides: list[str], variables: Any) -> bool:
    """Or does the left side only name the function?"""
    if re.search(r"'|\w\[\w*_|\[\]|\b(?:def|if|lambda)\b", sides[0]):
        return False
    if not head:
        return True
    name, arguments = head
    if arguments:
        return name in "xy" and name in re.findall(r"\w+", sides[1])
    run = len(name) > 1 and (set(name) <= set("xyz") or re.fullmatch(r"(sin|cos|tan|ln)\w+", name))
    return bool(run) or uses(name, sides[1]) or (name == "x" and uses("y", sides[1]))


def _system(
    parts: dict[str, str], head: Any, chosen: tuple[str, ...], formula_of: Any, declared: bool
) -> Exercise:
    """The parts are read as one sum, so that they share their variables and params."""
    header = f"f({head[1]}) = " if head and head[1] and set(parts) != {"x", "y"} else ""
    by = [name for name in chosen if name not in parts]
    formula = formula_of(header + "+".join(f"({part})" for part in parts.values()), by)
    graphs, rest = [], formula.root
    for _ in range(len(parts) - 1):
        rest, graph = rest.args
        graphs.append(graph)
    outputs: dict[str, Node] = {}
    for name, graph in zip(parts, [rest, *reversed(graphs)], strict=True):
        outputs[name] = substitute(graph, {variable(n): g for n, g in outputs.items()})
    if circular := set(names_in(outputs.values())) & set(outputs):
        raise SymgdError(f"{min(circular)} is used before it is defined.")
    variables = tuple(name for name in formula.variables if name not in outputs)
    if not (declared or header):
        variables = _radius_first(variables, outputs)
    root = total((1, graph) for graph in outputs.values())
    formula = replace(formula, root=root, variables=variables)
    moving = set(variables) & {*_PARAMETERS, "r", "v", "rho"}
    one = len(variables) == 1 or len(moving) == 1 or (head and head[1].strip() in variables)
    if set(outputs) == {"x", "y"} and one:
        return Curve(parameter_first(formula), outputs, chosen)
    return Exercise(formula, outputs, chosen)


def _radius_first(variables: tuple[str, ...], outputs: Mapping[str, Node]) -> tuple[str, ...]:
    """Polar coordinates go as in a textbook: the radius, and then the angle that all depend on."""
    if not ({"r", "rho"} & {*variables} and {"theta", "phi"} & {*variables}):
        return variables
    used = [name for graph in outputs.values() for name in names_in([graph])]
    return tuple(sorted(variables, key=lambda x: (x not in ("r", "rho"), -used.count(x))))


def in_order_of(point: Iterable[str], variables: tuple[str, ...], source: Any) -> tuple[str, ...]:
    """A point such as w=1, b=0 orders the variables, unless their names or a header do."""
    stems = {name.rstrip("0123456789") for name in variables}
    headed = re.search(r"\w\s*\([^()=]*,[^()=]*\)\s*:?=", str(source))
    settled = headed or len(stems) == 1 or stems <= {"x", "y", "z"}
    named = tuple(name for name in point if name in variables)
    return variables if settled or len(named) < len(variables) else named


def parameter_among(variables: tuple[str, ...]) -> list[str]:
    return [name for name in _PARAMETERS if name in variables][:1]


def each_itself(formula: Formula) -> dict[str, Node]:
    return {name: variable(name) for name in formula.variables}


def parameter_first(formula: Formula) -> Formula:
    """With a curve's parameter as the first variable."""
    variables = dict.fromkeys([*parameter_among(formula.variables), *formula.variables])
    return replace(formula, variables=tuple(variables))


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
            "with vectors, matrices or sums, give one formula, and not an equation or a list."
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
    """Naming the variable, as f(x) = 7 does, gives a meaning to a constant, and to such as sinx."""
    names = tuple(variables_of(wrt))
    with suppress(SymgdError):
        sides = split(source, _EQUALS) if isinstance(source, str) else [source]
        if len(sides) == 2 and (head := _head(sides[0])):
            names, sides = tuple(variables_of(head[1])) or names or ("x",), sides[1:]
        graphs = read_expressions(sides[0], names) if names and len(sides) == 1 else []
        if len(graphs) == 1 and set(names_in(graphs)) <= set(names):
            return Formula(graphs[0], names)
    return None


def _refuse_lookalike(name: str, formula: Formula) -> None:
    """A variable that the formula lacks has the derivative 0, unless it is plainly a slip."""
    if name in ("e", "pi"):
        raise SymgdError(f"{name} is a constant. To differentiate by it, declare it with --vars.")
    for other in formula.variables:
        if other.lower() == name.lower():
            raise SymgdError(f"the formula has {other}, not {name}. Letter case counts in names.")
        if name in run_of_letters(other):
            raise run_together(other)


def run_of_letters(name: str) -> list[str]:
    short = 1 < len(name) < 4 and name.isalpha() and name not in GREEK_NAMES
    return list(name) if short else []


def run_together(name: str) -> SymgdError:
    return SymgdError(
        f"in the formula, {name} is read as one name. For a product, write {'*'.join(name)}, "
        f"or begin with a header such as f({', '.join(dict.fromkeys(name))}) ="
    )
