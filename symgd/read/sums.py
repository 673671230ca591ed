"""The grammar of a sum over an index, in Python's spelling and in LaTeX's."""

import re

from symgd.read.parser import Parser, Rule
from symgd.read.source import Piece, Source, clip
from symgd.read.spellings import CHOICE, SUM
from symgd.read.tokens import CLOSERS

_NAMES = r"\w+(?: , \w+)*"
_CLAUSE = rf"({_NAMES}) in (?:(range)|(zip|enumerate) \( ({_NAMES}) \)|(\w+)(?!\w| [\[(]))"
_LIMITS = r"(?: \? [^{}]+)? \}(?: \^ (?:\{ [^{}]+ \}|\S+))?"
_SEVERAL = rf"_ \{{ ([i-l]{{2,4}}|[a-z](?: , [a-z])+){_LIMITS}"
_FOR_ALL = r"(?:(?:all|each|every) )?([a-z](?: , [a-z](?= ,| if|$))*)(?= ,| if| for|$)"


def clauses(parser: Parser, term: Piece) -> Rule:
    """`for i in range(...)` or just `for i`, any number of times, each perhaps with an `if`."""
    found = []
    how = "write a sum as sum(x[i]^2 for i in range(n))."
    while start := parser.take("for"):
        name = parser.expect("name", how)
        if parser.take("in"):
            for kind in ("range", "("):
                parser.expect(kind, how)
            parser.positions += 1
            limits = yield parser.items(")")
            parser.positions -= 1
            if len(limits.args) > 3:
                parser.source.refuse("range takes a start, a stop and a step at most.", limits)
            found.append(parser.make("range", name.value, start, limits, limits.args))
        else:
            parser.counting.add("n")
            found.append(parser.make("through", name.value, start, name, ()))
        while start := parser.take("if"):
            condition = yield parser.expression(CHOICE)
            found.append(parser.make("filter", None, start, condition, (condition,)))
    return parser.make("each", None, term, found[-1], [term, *found])


def sigma(parser: Parser, token: Piece) -> Rule:
    """Σ_{i=a}^{b}, or Σ_i over every element. Its term ends at the next + or -."""
    how = r"write a sum as \sum_{i=0}^{n-1} x_i^2, or sum(x[i]^2 for i in range(n))."
    parser.expect("_", how)
    braced = parser.take("{") or parser.take("(")
    name = parser.expect("name", how)
    limits: list[Piece] = []
    parser.positions += 1
    if braced and parser.take("eq"):
        limits += (yield parser.items(CLOSERS[braced.kind])).args[:2]
        parser.expect("^", how)
        limits.append((yield parser.atom()))
        if len(limits) != 2:
            parser.source.refuse(how, token)
    elif braced:
        parser.expect(CLOSERS[braced.kind], how)
    parser.positions -= 1
    if not limits:
        parser.counting.add("n")
    clause = parser.make("through", name.value, token, name, limits)
    term = yield parser.expression(SUM)
    each = parser.make("each", None, token, term, [term, clause])
    return parser.make("call", "sum", token, term, [each])


def one_by_one(line: list[Piece]) -> list[Piece]:
    """Give each index its own Σ or `for`, in Σ_{i,j}, Σ_{ij}, Σ_{i,j=1}^n and `for all i, j`."""
    done: list[Piece] = []
    end = 0
    for k, token in enumerate(line):
        if k < end:
            continue
        begins = token.kind == "Σ" or token.value == "for"
        words = " ".join(map(_word, line[k + 1 : k + 40])) if begins else ""
        if found := re.match(_SEVERAL if token.kind == "Σ" else _FOR_ALL, words):
            end = k + 1 + len(found[0].split())
            limits = line[k + 3 + len(found[1].split()) : end]
            for name in re.findall(r"\w", found[1]):
                index = line[k + 1].beside("name", name)
                parts = [token, *line[k + 1 : k + 3], index, *limits]
                done += [t.beside(t.kind, t.value) for t in (parts if limits else (token, index))]
        else:
            done.append(token)
    return done


def index_elements(source: Source, line: list[Piece]) -> list[Piece]:
    """Respell `for u in x`, `for u, v in zip(x, y)` and `for i, u in enumerate(x)` with a range."""
    meanings: dict[str, tuple[str, str] | None] = {}  # a name: its vector and index, if it has them
    ranges: dict[int, tuple[int, list[Piece]]] = {}  # where a clause starts: its end, its tokens
    for k in (k for k, token in enumerate(line) if token.value == "for"):
        words = [_word(token) for token in line[k + 1 : k + 40]]
        found = re.match(_CLAUSE, " ".join(words))
        if not found or line[k + 1].kind != "name":
            continue
        names, vectors = found[1].split(" , "), (found[4] or found[5] or "").split(" , ")
        index = names[0]
        listed = [None] * (found[2] is not None or found[3] == "enumerate")
        meant = [*listed, *((vector, index) for vector in vectors if vector)]
        if len(meant) != len(names):
            source.refuse("the names and the vectors of this 'for' differ in number.", line[k])
        for name, meaning in zip(names, meant, strict=True):
            if meanings.setdefault(name, meaning) != meaning:
                source.refuse(f"{clip(name)} runs over different things. Rename one.", line[k + 1])
        if not found[2]:
            end = k + 1 + len(found[0].split())
            spelled = f"for {index} in range ( len ( {vectors[0]} ) )"
            ranges[k] = end, _respelled(line[end - 1], spelled)
    done: list[Piece] = []
    end = 0
    for k, token in enumerate(line if ranges else ()):
        if k in ranges:
            end, tokens = ranges[k]
            done += tokens
        elif k >= end:
            meaning = meanings.get(token.value) if token.kind == "name" else None
            done += _respelled(token, "{} [ {} ]".format(*meaning)) if meaning else [token]
    return done or line


def _word(token: Piece) -> str:
    """A name as itself, and anything else as a mark that cannot pass for a name."""
    return str(token.value) if token.kind == "name" else re.sub(r"[^\W_]+", "?", token.kind)


def _respelled(at: Piece, text: str) -> list[Piece]:
    return [at.beside(w) if w in "()[]" else at.beside("name", w) for w in text.split()]
