"""A model's text into graphs, by way of the reader. In them a column is a `param`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.fitting.families import FAMILIES, signature
from symgd.fitting.statements import NAME, Statement, family_in, outermost, statements
from symgd.formula.graph import Formula, Node, fold, node, walk
from symgd.read import MAX_CHARACTERS, Model, read_model
from symgd.read.names import identifier

# The reader wants a column and an unknown in each model, so these are joined to what has neither.
SPARE_COLUMN, SPARE_UNKNOWN = "spare_column_of_fit", "spare_unknown_of_fit"


class Equation(NamedTuple):
    left: Node | None
    family: str | None
    arguments: tuple[Node, ...]  # of the family, or else the right side alone


class Reading(NamedTuple):
    equations: list[Equation]
    formula: Formula  # for its variables, params, columns, steps and hints
    groups: Mapping[str, str]  # for each parameter that is written a[batch], that column's header


def leaves(roots: Iterable[Node], op: str) -> list[str]:
    return [each.value for each in walk(roots) if each.op == op]


def read_equations(text: str, headers: Sequence[str], params: Mapping[str, float]) -> Reading:
    """The model. Its x may be the column X, where nothing else in it could be a column."""
    try:
        return _read(text, headers, params)
    except SymgdError as error:
        words = set(re.findall(r"[^\W\d]\w*", str(text)))

        def respelled(header: str) -> str:
            letter = re.split(r"\W", header)[0]
            other = len(letter) == 1 and letter not in words and letter.swapcase() in words
            return letter.swapcase() + header[1:] if other else header

        originals = {respelled(header): header for header in headers}
        with suppress(SymgdError):
            equations, formula, groups = _read(text, [*map(respelled, headers)], params)
            used = leaves((part for each in equations for part in each.arguments), "param")
            if len(formula.columns.keys() & used) == 1:
                columns = {name: originals[header] for name, header in formula.columns.items()}
                groups = {name: originals[header] for name, header in groups.items()}
                return Reading(equations, replace(formula, columns=columns), groups)
        raise for_fit(error, str(text)) from None


def read_parts(
    parts: Sequence[str], headers: Sequence[str], params: Mapping[str, float], steps: str = ""
) -> tuple[list[Node], Model]:
    """Several formulas of one row, which share their steps and their names."""
    calls = "".join(f"atan2(({part}\n), " if "#" in part else f"atan2(({part}), " for part in parts)
    whole = f"{steps}{calls}{SPARE_COLUMN}*{SPARE_UNKNOWN}{')' * len(parts)}"
    try:
        model = _as_params(whole, [*headers, SPARE_COLUMN], params)
    except SymgdError as error:
        cause = _cause(error)
        for part in parts:  # The reader's words are clearest about one part as it was typed.
            for text in (part.strip(), f"({part.strip()})"):
                if (own := _refusal(steps + text, headers)) and _cause(own) == cause:
                    raise own from None
        raise SymgdError(cause) from None
    formula, roots, rest = model.right, [], model.right.root
    for _ in parts:
        root, rest = rest.args
        roots.append(root)
    variables = tuple(name for name in formula.variables if name != SPARE_UNKNOWN)
    columns = {name: header for name, header in formula.columns.items() if name != SPARE_COLUMN}
    return roots, replace(model, right=replace(formula, variables=variables, columns=columns))


def read_beside(
    text: str, headers: Sequence[str], columns: Mapping[str, str]
) -> tuple[Node, Formula]:
    """A formula in an option. Where the model's x is the column X, so is this one's."""
    words = re.findall(r"\w+", text)
    letters = {h: name for name, h in columns.items() if name in words and name.swapcase() == h[0]}
    originals = {letters[h] + h[1:] if h in letters else h: h for h in headers}
    [root], model = read_parts([text], [*originals], {})
    formula = model.right
    return root, replace(formula, columns={n: originals[h] for n, h in formula.columns.items()})


def header_for(name: str, headers: Sequence[str]) -> list[str]:
    """The headers that a name may mean, perhaps without their unit or in another letter case."""
    wanted = name.strip("`\"'")
    loose = identifier(wanted).casefold()

    def answers(header: str) -> bool:
        labels = header, re.split(r"[(\[,/]", header)[0]
        return loose in (identifier(label).casefold() for label in labels)

    exact = [header for header in headers if wanted in (header, getattr(header, "alias", None))]
    return [*dict.fromkeys(exact or filter(answers, headers))]


def _cause(error: SymgdError) -> str:
    """The first line of a refusal, without its place."""
    return re.sub(rf"^(Line \d+, c|C)olumn \d+: |, {SPARE_COLUMN}", "", str(error).splitlines()[0])


def _refusal(text: str, headers: Sequence[str]) -> SymgdError | None:
    try:
        read_model(text, headers)
    except SymgdError as error:
        return error
    return None


def _as_params(text: str, headers: Sequence[str], params: Mapping[str, float]) -> Model:
    """To the derivative of one row, a column is a constant. numpy then does all rows at once."""

    def rebuilt(old: Node, args: list[Node]) -> Node:
        return (
            node("param", value=old.value)
            if old.op == "cell"
            else node(old.op, *args, value=old.value)
        )

    model = read_model(text, headers, params)
    formula = model.right
    new = fold([formula.root, *formula.steps, *filter(None, [model.left])], rebuilt)
    steps = {new[step]: name for step, name in formula.steps.items()}
    right = replace(formula, root=new[formula.root], steps=steps)
    return Model(model.left and new[model.left], right, model.groups)


def _read(text: str, headers: Sequence[str], params: Mapping[str, float]) -> Reading:
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        read_model(text, headers)  # It refuses.
    parts = statements(text)
    found = [each for k, each in enumerate(parts) if _is_equation(each, parts[k + 1 :], headers)]
    families = [family_in(each) for each in found]
    if len(found) < 2 and not any(families):
        model = _as_params(text, headers, params)
        return Reading([Equation(model.left, None, (model.right.root,))], model.right, model.groups)
    if any(families) and not all(families):
        raise SymgdError("write every equation with a family, as in y ~ normal(a*x, s), or none.")
    if not all(each.left.strip() for each in found):
        raise SymgdError("say which column each equation predicts, as in y = a*x.")
    sides = [[e.left, *(f[1] if f else [e.right])] for e, f in zip(found, families, strict=True)]
    steps = "".join(
        f"{each}\n;" if "#" in each.right else f"{each}; " for each in parts if each not in found
    )
    roots, model = read_parts([part for side in sides for part in side], headers, params, steps)
    equations: list[Equation] = []
    rest, formula = iter(roots), model.right
    for statement, side, family in zip(found, sides, families, strict=True):
        left, *arguments = (next(rest) for _ in side)
        typed = statement.left.strip()
        if leaves([left], "variable") or not formula.columns.keys() & leaves([left], "param"):
            known = ", ".join(headers[:20])
            raise SymgdError(f"a left side is made of columns, unlike {typed}. They are: {known}.")
        if found[1:] and not leaves(arguments, "variable"):
            cause = f"{typed} is a column, and its equation has no parameter to fit."
            raise SymgdError(f"{cause} If this is a step, rename it.")
        if any(left is each.left for each in equations):
            raise SymgdError(
                f"two equations predict {typed}. Fit each by itself, or rename a step."
            )
        equations.append(Equation(left, family and family[0], tuple(arguments)))
    if not formula.variables:
        raise SymgdError("has no variable")
    return Reading(equations, formula, model.groups)


def _is_equation(each: Statement, later: Sequence[Statement], headers: Sequence[str]) -> bool:
    """A statement before the last is a step, unless its left side is made of columns."""
    name = each.left.strip()
    if not later or each.sign != "=":
        return not later or each.sign == "~"
    if re.fullmatch(NAME, name):
        if name in headers:
            return True
        uses = any(name in re.findall(NAME, other.right) for other in later)
        if uses or not header_for(name, headers):
            return False
    with suppress(SymgdError):
        return read_model(f"{name} = {SPARE_UNKNOWN}*({name})", headers).left is not None
    return False


def for_fit(error: SymgdError, text: str = "") -> SymgdError:
    """The reader's refusal without its advice to declare variables, which a model cannot do."""
    if "has no variable" in str(error):
        return SymgdError(
            "the model has no parameter to fit: every name in it is a column or is fixed. "
            "Write a letter for each unknown, as in y = a*x + b."
        )
    advice = r"declare it (\(--vars.*\) or rename it|with --vars)"
    words = re.sub(advice, "give it another name", str(error))
    if re.search(r"[=!]=\s*\"", text):
        words += "\nA model takes labels as in a[batch], and --where chooses rows by them."
    call = re.search(r"~\s*(\w+)\s*\(_*\)\s*$", outermost(text[-10_000:]))
    if call and call[1].lower() not in FAMILIES:
        words += f"\nThe families are {', '.join(map(signature, FAMILIES))}."
    return SymgdError(words)
