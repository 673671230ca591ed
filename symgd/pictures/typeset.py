"""A formula as LaTeX, for the title of a picture."""

from symgd.formula.graph import ELEMENTS, Formula, Node, walk
from symgd.formula.latex import latex, symbol
from symgd.formula.text import reading

LONGEST = 400  # characters of a formula that is still typeset
_INDEXED = (*ELEMENTS, "index", "size")


def equations(formula: Formula, name: str = "") -> list[str]:
    """Its named steps, f and its constraints. None at all for one that is long, or has sums."""
    nodes = walk([formula.root, *formula.constraints])
    if len(reading(formula)) > LONGEST or any(each.op in _INDEXED for each in nodes):
        return []
    names = {each: symbol(each.value) for each in nodes if each.op == "param"}
    lines = []
    for step in nodes:
        if step in formula.steps and step.args and step is not formula.root:
            lines.append(_defined(symbol(formula.steps[step]), step, names))
            names[step] = symbol(formula.steps[step])
    taken = {*formula.variables, *formula.params, *formula.steps.values()}
    name = name or next((letter for letter in "fgFh" if letter not in taken), "objective")
    header = f"({', '.join(map(symbol, formula.variables))})" * (len(formula.variables) <= 8)
    lines.append(_defined(symbol(name) + header, formula.root, names))
    for place, constraint in enumerate(formula.constraints):
        lines.append(r"\text{subject to }" * (not place) + latex(constraint, names))
    return lines


def _defined(name: str, root: Node, names: dict[Node, str]) -> str:
    return f"{name} = {latex(root, names)}"
