"""Names run together, as in xy, sinx and xe^x. They are cut where textbooks agree."""

import re
from collections.abc import Callable
from typing import NoReturn

from symgd.formula.graph import number
from symgd.read.names import canonical, word_set
from symgd.read.scope import Scope, is_short
from symgd.read.source import Piece
from symgd.read.spellings import DERIVATIVE
from symgd.read.vocabulary import ELSEWHERE, needs_no_brackets

_FACTOR = r"[A-Za-z]_(?:[0-9]+|[a-z])"
SUBSCRIPTED = re.compile(rf"(?:{_FACTOR}){{2,9}}|(?:[A-Za-z]_[0-9]+){{1,9}}[A-Za-z]")
_LONGEST = 24
_APPLIED = ("(", "^", "|", "{", "name", "number")  # what may follow a function
_USUAL = r"theta|phi|alpha|[xyz][0-9]*"  # variables, even where they stand nowhere else
_TWOFOLD = r"(log|exp)(2|10)|(sin|erf)(c)|(a)((?:sin|cos|tan|sec|csc|cot)h?)"
# English words that only look like a function and its argument.
_ENGLISH = word_set(
    "cost cots cote expo expr logs logo secs sect sine sing sink sins tang tank tans signs floors "
    "lng"
)


class Runs:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.source = scope, scope.source
        self._guessed = False  # whether a run was cut without a declaration to say so
        self._whole: dict[str, Piece] = {}  # the short runs that were not

    def split(self, token: Piece, waiting: list[Piece]) -> list[Piece]:
        """The tokens that a new name stands for, or none if it stays whole."""
        name, scope, source = token.value, self.scope, self.source
        if len(name) > _LONGEST or is_short(name):
            return []
        typed = source.quote(token)
        if SUBSCRIPTED.fullmatch(typed) and canonical(typed) == name:
            return _tokens(token, re.findall(rf"{_FACTOR}|[A-Za-z]", typed))
        if product := self._with_matrix(name):
            scope.values.update(product)
            return _tokens(token, product)
        after = waiting[-1].kind if waiting else ""
        raised = after == "^" and len(waiting) > 1 and waiting[-2].kind != "number"
        sure = _parts(name, after, scope.declares)
        parts = sure or _parts(name, after, scope.has_value) or self._suspect(token, after, raised)
        if after == "(" and (name in ELSEWHERE or _is_other_function(parts)):
            return []
        if not parts:
            if len(name) < 4 and name.isalpha():
                self._whole.setdefault(name, token)
            if name == "ex" or (name[1:] == "x" and after == "^") or self._is_near(name, 2):
                source.hint("glued", f"{name} is one name. For a product, write {'*'.join(name)}.")
            return []
        if "_" not in typed and (other := self._other_cut(parts)):
            self._refuse(token, after, parts, other)
        if not (sure and scope.settled):
            if parts[0] == "d" and source.text.endswith(("d/", "d}{", "frac{"), 0, token.start):
                source.refuse(DERIVATIVE, token)
            if not self.agreed(name, parts, raised):
                self._refuse(token, after, parts)
            source.hint("cut", f"{name} is read as {_spelled(parts)}, not as one name.")
            self._guessed = True
            scope.values.update(parts)
        return _tokens(token, parts)

    def _with_matrix(self, name: str) -> list[str]:
        """Ax is a product where A is a matrix."""
        for first in sorted(self.scope.matrices, key=len, reverse=True):
            rest = name.removeprefix(first)
            if rest != name and rest[:1].isalpha():
                if is_short(rest) or self.scope.has_value(rest):
                    return [first, rest]
                if parts := self._with_matrix(rest):
                    return [first, *parts]
        return []

    def is_product(self, token: Piece) -> bool:
        """Whether a name that labels something would be cut, if it stood in the formula."""
        name = token.value
        if len(name) > _LONGEST or is_short(name):
            return False
        parts = _parts(name, "", self.scope.has_value) or self._suspect(token, "", False)
        return bool(parts) and self.agreed(name, parts, False)

    def check_whole(self) -> None:
        """Whoever writes xy for x*y may write ax for a*x."""
        for name, token in self._whole.items() if self._guessed else ():
            if self._is_near(name, 3):
                self._refuse(token, "", list(name))

    def agreed(self, name: str, parts: list[str], raised: bool) -> bool:
        """Whether any textbook would read a name as these parts."""
        scope = self.scope
        letters = [p for p in parts if not (_is_function(p) or p.isdigit() or p in ("e", "pi"))]
        applied = any(map(_is_function, parts))
        unusual = [letter for letter in letters if not re.fullmatch(_USUAL, letter)]
        wordlike = len(set(unusual)) > 1 if applied else len(set(parts)) < len(parts)
        if name in _ENGLISH or wordlike or not scope.indices.isdisjoint(letters):
            return False
        if parts[-1].isdigit() and parts[-2] not in ("ln", "sqrt"):
            return False  # sign1 is a numbered name.
        unknown = scope.columns.headers and not all(map(scope.columns.has, letters))
        if unknown and "*" in self.source.text and not applied and not raised:
            return False  # In a*(x - xc)^2 + c, xc is one more unknown.
        if unusual and parts[-1] == "e" and not raised:
            return False
        return all(is_short(letter) and scope.has_value(letter) for letter in unusual)

    def _is_near(self, name: str, longest: int) -> bool:
        """Whether all the letters of a short name but one are values."""
        short = len(name) <= longest and name.isalpha()
        return short and sum(map(self.scope.has_value, name)) >= len(name) - 1

    def _other_cut(self, parts: list[str]) -> list[str]:
        """asinx may be a*sin(x), log2x may be log(2*x), and sincx may be sin(c*x)."""
        scope = self.scope
        for k, part in enumerate(parts[:-1]):
            found = _is_function(part) and re.fullmatch(_TWOFOLD, part)
            cut = [each for each in found.groups() if each] if found else []
            absent = scope.settled and any(c in ("a", "c") and not scope.has_value(c) for c in cut)
            if cut and not absent:
                return [*parts[:k], *cut, *parts[k + 1 :]]
        return []

    def _refuse(self, token: Piece, after: str, *cuts: list[str]) -> NoReturn:
        readings = list(map(_spelled, cuts))
        tied = self.source.text.endswith(("/", "^", "**"), 0, token.start) and after != "^"
        self.source.refuse(
            f"{token.value} may be one name or several run together. If it is one, declare it "
            "(--vars, or a header such as f(x, y) = ...) or rename it.",
            token,
            *(f"({each})" for each in readings if tied),
            *readings,
        )

    def _suspect(self, token: Piece, after: str, raised: bool) -> list[str]:
        """The parts of a name like sinx, x1x2 or ae^x, though they stand nowhere else."""
        name, scope, source = token.value, self.scope, self.source
        if re.fullmatch("[xyz]{2,3}" + "e?" * raised, name) and len(set(name)) == len(name):
            return list(name)
        if pair := re.fullmatch(r"([A-Za-z])([A-Za-z][0-9]*)", name):
            forgotten = scope.columns.has(pair[2]) and pair[2] not in scope.written
            typeset = source.latex and source.text.startswith(name[:2], token.start)
            scaled = source.text[token.start - 1 : token.start].isdigit()
            familiar = any(map(scope.has_value, name))
            if forgotten or typeset or (pair[2] == "e" and raised) or (familiar and scaled):
                return list(pair.groups())
        if re.fullmatch(r"(?:[a-z][0-9]+){2,}|pi[rtxyz]", name):
            return re.findall(r"pi|[a-z][0-9]*", name)
        if name in _ENGLISH:
            return []
        for start in (0, 1):
            parts = _applied(re.sub(r"^log_(?=[0-9])", "log", name[start:]), after)
            if parts and (not start or name[0] in "xyz" or re.fullmatch(_USUAL, parts[-1])):
                return [*name[:start], *parts]
        return []


def _parts(name: str, after: str, is_value: Callable[[str], bool]) -> list[str]:
    """Cut a name into values and functions, the longest first."""
    size = len(name)
    tails: dict[int, list[str]] = {size: []}
    for start in reversed(range(size)):
        for end in range(size, start, -1):
            part = name[start:end]
            if end not in tails or end - start == size:
                continue
            last = end == size
            if (
                is_value(part)
                or (part == "e" and last and after == "^")
                or (part.isdigit() and part.isascii() and needs_no_brackets(name[:start]))
                or (_is_function(part) and (not last or after in _APPLIED))
            ):
                tails[start] = [part, *tails[end]]
                break
    return tails.get(0, [])


def _is_function(part: str) -> bool:
    return part.islower() and needs_no_brackets(part)


def _is_other_function(parts: list[str]) -> bool:
    """Before a bracket, erfi is a function that is not known here, and not erf(i)."""
    return (
        bool(parts)
        and _is_function(parts[0])
        and not re.fullmatch(_USUAL, parts[-1])
        and not _is_function(parts[-1])
    )


def _applied(name: str, after: str) -> list[str]:
    """The parts of sinx, cos2t or sinxcosy."""
    for cut in range(len(name), 1, -1):
        if not _is_function(name[:cut]):
            continue
        if cut == len(name):
            return [name] if after in _APPLIED else []
        argument = re.match(r"([0-9]*)(theta|phi|alpha|[xyz]{2}$|[a-zXYZ][0-9]*)", name[cut:])
        if argument:
            rest = name[cut + argument.end() :]
            others = _applied(rest, after)
            letters = list(argument[2]) if re.fullmatch("[xyz]+", argument[2]) else [argument[2]]
            if others or not rest:
                return [name[:cut], *filter(None, [argument[1]]), *letters, *others]
    return []


def _tokens(token: Piece, parts: list[str]) -> list[Piece]:
    exact = sum(map(len, parts)) == token.end - token.start
    tokens, start = [], token.start
    for part in parts:
        span = (start, start + len(part)) if exact else (token.start, token.end)
        if part.isdigit():
            tokens.append(Piece("number", number(int(part)), *span))
        else:
            tokens.append(Piece("name", canonical(part), *span))
        start += len(part)
    return tokens


def _spelled(parts: list[str]) -> str:
    factors: list[str] = []
    for part in reversed(parts):
        if needs_no_brackets(part) and factors:
            plain = next((k for k, f in enumerate(factors) if k and "(" in f), len(factors))
            factors[:plain] = [f"{part}({'*'.join(factors[:plain])})"]
        else:
            factors.insert(0, part)
    return "*".join(factors)
