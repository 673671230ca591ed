"""What follows "subject to": relations, each perhaps elementwise or for a range of indices."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.constraints import sides
from symgd.formula.graph import ZERO, Node, node, walk
from symgd.read.arrays import Value
from symgd.read.loops import Unreadable
from symgd.read.lower import Lowering
from symgd.read.reductions import limits_of
from symgd.read.scope import bound
from symgd.read.source import Piece, Source, clip, listing
from symgd.read.tokens import CLOSERS, tokenize
from symgd.read.vectors import inner

_WORDS = r"(?:subject(?:ed)?[ \\~]+to|such[ \\~]+that|s\.[ \\,]*(?:t\.|(?-i:t)))(?![\w.])"
_SUBJECT_TO = rf"(?i)\\(?:text\w*|mathrm|mbox)\{{\s*{_WORDS}[\s:]*\}}|(?<![\w.]){_WORDS}:?"
_KINDS = {"define": "eq", "break": ",", "line": ","}
_RELATIONS = {"eq": "eq", "le": "le", "lt": "le", "ge": "ge", "gt": "ge"}
_JOINS = frozenset({",", "+", "-", "*", "/", "^", "and", *_RELATIONS})


def joined(parts: Sequence[Any]) -> Any:
    """A formula and further constraints as one text."""
    if len(parts) == 1:
        return parts[0]
    for part in (part for part in parts if not isinstance(part, str) or not part.strip()):
        cause = f"A formula or a constraint is text, such as 'x <= 1', not {part!r:.60}."
        raise SymgdError(cause + " In sympy, write Eq(a, b) for a == b." * (part is False))
    gap = "\n" if any("#" in part or "\n" in part for part in parts) else " "
    return f"{parts[0]}{gap}subject to {f'{gap}; '.lstrip(' ').join(parts[1:])}"


def is_constrained(text: object) -> bool:
    return isinstance(text, str) and bool(re.search(_SUBJECT_TO, text))


def split(source: Source) -> tuple[list[Piece], list[Piece]]:
    """The tokens of the formula, and those of its constraints as one list with commas."""
    lowered = source.bare.lower()
    hinted = any(word in lowered for word in ("subject", "such", "s."))
    marks = [*re.finditer(_SUBJECT_TO, source.bare)] if hinted else []
    if not marks:
        return tokenize(source), []
    text = source.text
    for mark in marks:
        text = text[: mark.start()] + ";".ljust(len(mark[0])) + text[mark.end() :]
    tokens = tokenize(source, text)
    cut = next(k for k, token in enumerate(tokens) if token.start >= marks[0].start())
    if tokens[cut].kind != "break":
        source.refuse("constraints follow the whole formula, outside all brackets.", tokens[cut])
    listed = _with_commas(tokens[cut:])
    if not listed:
        source.refuse("a constraint such as x + y = 1 should follow.", tokens[cut])
    return tokens[: cut - (tokens[cut - 1].kind == ",")], listed


def _with_commas(tokens: list[Piece]) -> list[Piece]:
    """A line ends a constraint, unless it plainly goes on."""
    kinds = [_KINDS.get(token.kind, token.kind) for token in tokens]
    listed: list[Piece] = []
    for k, (token, kind) in enumerate(zip(tokens, kinds, strict=True)):
        last = listed[-1].kind if listed else ","
        if token.kind == "line" and (last in _JOINS or _is_unfinished(listed, kinds[k + 1 :][:1])):
            continue
        if kind == "," == last or (last == "," and token.value == "and"):
            continue
        if last == "," and token.value == "for" and listed:
            listed.pop()
        listed.append(token if kind == token.kind else token.beside(kind))
    return listed[:-1] if listed and listed[-1].kind == "," else listed


def _is_unfinished(listed: list[Piece], following: list[str]) -> bool:
    """Whether the next line starts with an operator that no constraint could start with."""
    if following not in (["+"], ["-"]):
        return bool(_JOINS.intersection(following))
    last = next((t.kind for t in reversed(listed) if t.kind in (",", *_RELATIONS)), ",")
    return last == ","


def over_all(line: list[Piece], others: list[list[Piece]], declared: set[str]) -> list[Piece]:
    """Add `for i` to each constraint, such as x[i] >= 0, whose index nothing gives a range."""
    formula = [token for tokens in others for token in tokens]
    letters = bound(formula) | {*"ijk"} - {token.value for token in formula} - declared
    parts: list[list[Piece]] = [[]]
    depth = 0
    for token in line:
        depth += (token.kind in CLOSERS) - (token.kind in CLOSERS.values())
        if token.value in ("in", "if") and not depth:  # That range may be meant for them all.
            letters -= {each.value for each in parts[-1]}
        if token.kind == "," and not depth:
            parts.append([])
        parts[-1].append(token)
    for part in (part for part in parts if any(token.kind in _RELATIONS for token in part)):
        words = " ".join(str(t.value if t.kind == "name" else t.kind) for t in part)
        below = "".join(re.findall(r"(?<=[\[,_{] )[a-z](?= [\],}])|(?<=_ )[a-z]\b", words))
        glued = {*"".join(re.findall(r"(?<=\w_)[a-z_]{1,3}\b", words))} & bound(formula)
        for name in sorted(({*below} | glued) & letters - bound(part)):
            part += [part[-1].beside("name", "for"), part[-1].beside("name", name)]
    return [token for part in parts for token in part]


def check_tied(lowering: Lowering, root: Node, constraints: Sequence[Node]) -> None:
    """Constraints that nothing ties to f are most likely about a name that was mistyped."""
    tied, loose = _unknowns(root), [*map(_unknowns, constraints)]
    while joining := [names for names in loose if names & tied]:
        tied, loose = tied.union(*joining), [names for names in loose if not names & tied]
    for name in sorted(loose[0]) if loose and tied else ():
        lowering.source.refuse(
            f"{clip(name)} is not in the formula, and no constraint ties it to "
            f"{listing(sorted(tied))}. Check its spelling or, if it is meant, list it in --vars.",
            lowering.first_use[name],
        )


def _unknowns(root: Node) -> set[str]:
    return {each.value for each in walk([root]) if each.op in ("variable", "element")}


def constraints_of(lowering: Lowering, tree: Piece) -> list[Node]:
    """In the order typed. A chain gives one for each of its links."""
    found = []
    for piece, relation, clauses in _relations(lowering, tree, ()):
        try:
            found.append(_closed(lowering, relation, clauses))
        except Unreadable as cause:
            lowering.source.refuse(str(cause), piece)
        if not _unknowns(found[-1]):
            lowering.source.refuse("this constraint holds no variable.", piece)
    return found


def _relations(
    lowering: Lowering, tree: Piece, clauses: Sequence[Piece]
) -> Iterator[tuple[Piece, Value, Sequence[Piece]]]:
    source, pending = lowering.source, [tree]
    sharing: list[Piece] = []  # as x does in "x, y >= 0"
    last = None
    while pending:
        piece = inner(pending.pop())
        if piece.kind in ("list", "and"):
            pending += piece.args[::-1]
        elif piece.kind == "each":
            yield from _relations(lowering, piece.args[0], [*clauses, *piece.args[1:]])
        elif piece.kind in ("name", "item"):
            sharing.append(piece)
        elif relation := _RELATIONS.get(piece.kind):
            left, right = piece.args
            if sharing and left.kind not in ("name", "item"):
                break
            if last and _may_enclose(lowering, last, piece):
                both = f"{source.quote(last)} {source.text[left.end : right.end].strip()}"
                both += f", {source.text[last.start : last.args[1].start]}{source.quote(piece)}"
                apart = f"{source.quote(piece)}, {source.quote(last)}"
                cause = "this may bound each variable on both sides, or on one."
                source.refuse(cause, left, both, apart, span=(last, piece))
            for side in (*sharing, left):
                made = node(relation, *map(lowering.number, (side, right)))
                try:
                    yield piece, lowering.over(made, (side, right)), clauses
                except Unreadable as cause:
                    source.refuse(str(cause), side)
            sharing, last = [], piece
        elif piece.kind in ("ne", "or", "not"):
            source.refuse("constraints use =, <= and >=, and all of them must hold.", piece)
        else:
            sharing = [piece]
            break
    for piece in sharing:
        whole = re.search("(?i)integer|binary|whole", source.quote(piece))
        limit = " No variable can be made a whole number." * bool(whole)
        source.refuse(f"a constraint compares two sides, as in x + y <= 1.{limit}", piece)


def _may_enclose(lowering: Lowering, first: Piece, second: Piece) -> bool:
    """As in 0 <= x, y <= 1."""
    names = [inner(side).kind in ("name", "item") for side in (*first.args, *second.args)]
    ways = {_RELATIONS[first.kind], _RELATIONS[second.kind]}
    if names != [False, True, True, False] or ways not in ({"le"}, {"ge"}):
        return False
    if lowering.number(first.args[1]) is lowering.number(second.args[0]):
        return False
    source = lowering.source
    ends = map(lowering.number, (first.args[0], second.args[1]))
    beside = source.text[first.end : second.start].strip() == ","
    alone = not re.search(r"[<>≤≥]=?\s*\Z|\\[lg]eq?\s*\Z", source.text[: first.start][-12:])
    return beside and alone and not any(map(_unknowns, ends))


def _closed(lowering: Lowering, whole: Value, clauses: Sequence[Piece]) -> Node:
    """Inside a sum for each index. Where a filter fails, both sides are 0."""
    loops, relation = lowering.loops, whole.node
    for clause in (clause for clause in clauses if clause.kind == "filter"):
        test = lowering.condition(clause.args[0])
        relation = node(relation.op, *(node("where", test, side, ZERO) for side in relation.args))
    if whole.shape:
        relation = lowering.arrays.reduced("sum", whole._replace(node=relation)).node
    for clause in (clause for clause in reversed(clauses) if clause.kind != "filter"):
        relation = loops.over_range("sum", relation, clause.value, limits_of(lowering, clause))
    if any(index.indices[1:] for index in sides(relation).indices):
        raise Unreadable("one range depends on another. Run both over all, and add: if j < i")
    if relation.indices:
        raise Unreadable("this uses an index with no range. Add one, such as for i in range(n).")
    return relation
