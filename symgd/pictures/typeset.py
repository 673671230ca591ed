"""A formula as LaTeX, for the title of a picture."""

from symgd.formula.constraints import sides
from symgd.formula.graph import ONE, Formula, Node, walk
from symgd.formula.latex import latex, symbol
from symgd.formula.text import reading

LONGEST = 400  # characters of a formula that is still typeset
_AS_TEXT = ("entry", "cell", "label", "mean")  # X@w is clearer than its sums.
_SIGNS = {"=": "=", "<=": r"\le", ">=": r"\ge"}


def equations(formula: Formula, name: str = "") -> list[str]:
    """Its named steps, f and its constraints. None at all if its text is the clearer."""
    nodes = walk([formula.root, *formula.constraints])
    arrays = any(step.indices for step in formula.steps)
    if arrays or len(reading(formula)) > LONGEST or not all(map(_is_typeset, nodes)):
        return []
    # A sum would seem to take in a factor or a power that follows it.
    followed = {each.args[0] for each in nodes if each.op in ("mul", "pow")}
    names: dict[Node, str] = {}
    lines = []
    for each in nodes:
        if each.op in ("param", "size", "index"):
            names[each] = symbol(each.value)
        elif each.op == "element":
            names[each] = f"{{{symbol(each.value)}}}_{{{latex(each.args[0], names)}}}"
        elif each.op == "sum":
            term, index = each.args
            body = _bracketed(latex(term, names), term.op in ("add", "sub", "neg"))
            names[each] = _bracketed(rf"\sum_{{{_range(index, names)}}} {body}", each in followed)
        if each in formula.steps and each.args and each is not formula.root:
            lines.append(_defined(symbol(formula.steps[each]), each, names))
            names[each] = symbol(formula.steps[each])
    taken = {*formula.variables, *formula.params, *formula.steps.values()}
    name = name or next((letter for letter in "fgFh" if letter not in taken), "objective")
    header = f"({', '.join(map(symbol, formula.variables))})" * (len(formula.variables) <= 8)
    lines.append(_defined(symbol(name) + header, formula.root, names))
    for place, (left, sign, right, indices) in enumerate(map(sides, formula.constraints)):
        relation = f"{latex(left, names)} {_SIGNS[sign]} {latex(right, names)}"
        ranges = "".join(rf"\text{{ for }} {_range(index, names)}" for index in indices)
        lines.append(r"\text{subject to }" * (not place) + relation + ranges)
    return lines


def _is_typeset(each: Node) -> bool:
    if each.op == "index":
        return each.args[2] is ONE
    return each.op not in _AS_TEXT and not (each.op == "element" and each.args[1:])


def _range(index: Node, names: dict[Node, str]) -> str:
    start, stop, _ = (latex(limit, names) for limit in index.args)
    return rf"{start} \le {names[index]} < {stop}"


def _bracketed(source: str, needed: bool) -> str:
    return rf"\left({source}\right)" if needed else source


def _defined(name: str, root: Node, names: dict[Node, str]) -> str:
    return f"{name} = {latex(root, names)}"
