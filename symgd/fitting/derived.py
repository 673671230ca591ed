"""The quantities that --derive asks for, as graphs."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from symgd.errors import SymgdError
from symgd.fitting.equations import header_for, leaves
from symgd.fitting.statements import NAME, listed, without_picks
from symgd.formula.graph import Node, node, substitute, variable, walk
from symgd.read import canonical, read_expressions

_QUOTES = "\"'`"


def with_fixed(root: Node, fixed: Mapping[str, float]) -> Node:
    return substitute(root, {variable(name): node("param", value=name) for name in fixed})


def read_derived(
    given: Any, parameters: Sequence[str], groups: Mapping[str, str], fixed: Mapping[str, float]
) -> dict[str, Node]:
    """Each quantity as a graph of the parameters, or of single labels' values such as a[A]."""
    found: dict[str, Node] = {}
    picks: dict[str, Node] = {}

    def plain(name: str, label: str) -> str | None:
        if (name := canonical(name)) not in groups:
            return None
        if header_for(label, [groups[name]]):
            return name
        picks[stand_in := f"label{len(picks)}_of_{name}"] = variable(
            f"{name}[{label.strip(_QUOTES)}]"
        )
        return stand_in

    texts = [f"{n} = {t}" for n, t in given.items()] if isinstance(given, Mapping) else given
    for text in listed(texts):
        named = re.fullmatch(rf"(?s)({NAME})\s*=(?!=)(.*)", text)
        name, body = (canonical(named[1]), named[2].strip()) if named else (text, text)
        if named and name in (*parameters, *fixed, *found):
            raise SymgdError(f"--derive: {name} is taken. Give this quantity another name.")
        try:
            body = without_picks(body, plain)
            known = [*parameters, *fixed, *picks, *filter(str.isidentifier, found)]
            root, *more = read_expressions(body, known)
        except SymgdError as error:
            raise SymgdError(f"--derive: {error}") from None
        root = substitute(root, {variable(n): made for n, made in (picks | found).items()})
        used = leaves([root := with_fixed(root, fixed)], "variable")
        is_made = used or leaves([root], "param")
        stray = [each for each in used if each not in parameters and "[" not in each]
        if stray or more or not is_made or any(e.op in ("element", "index") for e in walk([root])):
            what = f"{stray[0]} is not a parameter" if stray else f"{text} is no formula of them"
            raise SymgdError(f"--derive: the parameters are {', '.join(parameters)}, and {what}.")
        if len({groups[each] for each in used if each in groups}) > 1:
            raise SymgdError(
                f"--derive: {name} mixes the labels of two columns. Pick one, as a[A]."
            )
        found[name] = root
    return found
