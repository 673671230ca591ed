"""Which names are vectors or matrices, where no declaration says."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import combinations

from symgd.read.ambiguity import is_whole
from symgd.read.names import natural
from symgd.read.source import Piece, Source, listing
from symgd.read.vocabulary import FILLED, ON_ARRAYS, REDUCERS

_COLUMN, _PARAM = (
    "?",
    "!",
)  # among a term's names: what is given, beside which bare names are numbers
_NONE: frozenset[str] = frozenset()
_MOST = 12
_MOST_GUESSES = 5
_ROW = -1  # the rank of a transposed vector
_PRODUCTS = ("dot", "outer")


def inner(piece: Piece) -> Piece:
    while piece.kind == "group" or (piece.kind == "call" and piece.value == "array"):
        piece = piece.args[0]
    return piece


def is_listed_softmax(piece: Piece) -> bool:
    softmax = piece.kind == "call" and piece.value == "softmax"
    return softmax and inner(piece.args[0]).kind == "list"


def arguments(call: Piece) -> tuple[list[Piece], dict[str, object]]:
    """Those that are given in order, and those such as axis=1."""
    options = dict(arg.value for arg in call.args if arg.kind == "option")
    return [arg for arg in call.args if arg.kind != "option"], options


def whole_terms(piece: Piece) -> list[Piece]:
    """The arguments that must be whole arrays, as in sum(x^2), dot(x, y) and x^T."""
    if piece.kind in ("transpose", "pick"):
        terms = piece.args[:1]
    elif piece.kind != "call" or piece.value not in (*REDUCERS, *ON_ARRAYS):
        return []
    else:
        terms = arguments(piece)[0]
        if piece.value not in (*_PRODUCTS, "norm") and len(terms) > 1:
            return []
        terms = terms[: 1 + (piece.value in _PRODUCTS)]
    listed = ("each", "list")
    return [t for t in terms if inner(t).kind not in listed and not is_listed_softmax(inner(t))]


class Ranks:
    """How many axes each array has. `steps` maps each use of a step to its tree."""

    def __init__(
        self,
        source: Source,
        pieces: list[Piece],
        steps: Mapping[Piece, Piece],
        given: Mapping[str, int],
        fixed: Collection[str],
    ) -> None:
        """`given` has the ranks of the params and columns. No other `fixed` name is an array."""
        self.source, self.pieces, self.steps = source, pieces, steps
        self.given, self.fixed = given, set(fixed)
        self.found: dict[str, int] = {}
        self._guessed: list[str] = []  # factors, whose letter case suggested their rank
        self._rank: dict[Piece, int] = {}
        self._names: dict[Piece, frozenset[str]] = {}

    def infer(self, root: Piece, marked: Mapping[str, int], sized: bool, closed: bool) -> None:
        """`marked` names were declared with shapes. If `closed`, all others are single numbers.

        `sized` says that n is used as a length.
        """
        items = [p for p in self.pieces if p.kind == "item" and p.value.kind == "name"]
        subscripted = {
            item.value.value: len(item.args) + any(arg.kind == "None" for arg in item.args) * -1
            for item in items
            if item.value.value not in self.fixed
        }
        sure = {p.value.value for p in items if not all(is_whole(inner(a)) for a in p.args)}
        whole = any(whole_terms(p) or p.kind in ("each", "slice") for p in self.pieces)
        if not (whole or marked or any(self.given.get(p.value) for p in self._named())):
            return
        self.found = {name: max(rank, 1) for name, rank in subscripted.items() if name in sure}
        self.found |= marked
        if not closed:
            self.fixed.add("n")
            while self._survey(settle=lambda term: inner(term).kind == "name"):
                pass
            self.fixed |= self._outside(root) - subscripted.keys() - self.found.keys()
            self._infer(subscripted)
        if self.found or sized:
            self.found = {name: max(rank, 1) for name, rank in subscripted.items()} | self.found

    def guesses(self) -> Iterator[dict[str, int]]:
        """The likeliest ranks first, then those with matrices for vectors, or the other way."""
        unsure = self._guessed[:_MOST_GUESSES]
        for changes in range(len(unsure) + 1):
            for changed in combinations(unsure, changes):
                yield self.found | {name: 3 - self.found[name] for name in changed}

    def _named(self) -> Iterator[Piece]:
        return (piece for piece in self.pieces if piece.kind == "name")

    def _outside(self, root: Piece) -> set[str]:
        """The names that stand outside every sum and product of arrays, and so are numbers."""
        names, seen, stack = set(), {root}, [root]
        while stack:
            piece = stack.pop()
            if piece.kind == "name":
                names.add(piece.value)
            if not self._needs(piece):
                new = {self.steps[piece]} if piece in self.steps else set(piece.args)
                stack += new - seen
                seen |= new
        return names

    def _needs(self, piece: Piece) -> list[Piece]:
        """The arguments that must be arrays. In A x and x^T y, that is both."""
        if piece.kind != "mul":
            return whole_terms(piece)
        left = piece.args[0]
        while left.kind in ("mul", "neg") and not self._rank[left]:
            left = left.args[-1]
        leads = self._rank[left] in (_ROW, 2) or left.kind == "transpose"
        right = piece.args[1]
        bare = right.kind == "name" or self.source.dialect == "MATLAB" or piece.value is None
        applied = piece.value in (None, "*") and bare and self._names[right]
        return [*piece.args] if leads and applied else []

    def _infer(self, subscripted: Mapping[str, int]) -> None:
        """A name that is alone in what must be an array is one. Any other in it is unclear."""
        while self._survey(settle=bool):
            pass
        terms = [term for piece in self.pieces for term in self._needs(piece)]
        settled = [term for term in terms if self._names[term] & {_COLUMN, _PARAM}]
        numbers = _NONE.union(*(self._names[term] for term in settled))
        for term in (term for term in terms if term not in settled):
            names = self._names[term]
            if unclear := names - self.found.keys() - subscripted.keys() - numbers:
                self._unclear(term, names, unclear)
            self.found = {
                name: subscripted[name] for name in names & subscripted.keys()
            } | self.found

    def _unclear(self, term: Piece, names: Collection[str], unclear: Collection[str]) -> None:
        first, *others = sorted(names, key=lambda n: (n in unclear, n != "x", natural(n)))
        self.source.refuse(
            f"it is unclear which of {listing([first, *others])} are vectors. Mark each "
            f'vector with [], as in --vars "{",".join([first + "[]", *others])}" or the header '
            f"f({', '.join([first + '[]', *others])}) = ... For columns, give --data.",
            term,
        )

    def _survey(self, settle: Callable[[Piece], bool]) -> bool:
        """Give each piece a rank, and the names that might raise it. Stop at a new array."""
        before = len(self.found)
        for piece in self.pieces:
            for term in filter(settle, self._needs(piece)):
                self._settle(piece, term)
            if len(self.found) > before:
                return True
            rank, names = self._of(piece)
            self._rank[piece] = rank
            self._names[piece] = frozenset(sorted(names)[:_MOST]) if len(names) > _MOST else names
        return False

    def doubtful(self) -> Iterator[Piece]:
        """The single numbers that stand beside a matrix as a vector of biases would."""
        for piece in (
            piece for piece in self.pieces if piece.kind in ("add", "sub") or piece.value == ".*"
        ):
            for name, other in (piece.args, piece.args[::-1]):
                bare = (
                    name.kind == "name" and name not in self.steps and name.value not in self.fixed
                )
                if bare and (self._rank.get(name), self._rank.get(other)) == (0, 2):
                    yield name

    def _settle(self, user: Piece, term: Piece) -> None:
        names = self._names[term] - {_PARAM}
        left, right = (*inner(term).args, term, term)[:2]
        if user.value == "norm" and inner(term).kind == "sub" and right.kind == "name":
            products = (left.kind == "mul" or left.value == "dot") and self._rank[left]
            if (
                products
                and self._names[term].isdisjoint({_COLUMN, _PARAM})
                and not self._rank[right]
            ):
                self.found |= dict.fromkeys(
                    self._names[right], abs(products)
                )  # as in norm(A@x - b)
        if len(names) != 1 or names & {_COLUMN, *self.found}:
            return
        (name,) = names
        factor = user.kind != "call" or user.value in (*_PRODUCTS, "trace")
        if not self._rank[term]:
            along = user.kind == "call" and "axis" in arguments(user)[1]
            typed = user.kind == "mul" and user.value == "*" and self.source.dialect != "MATLAB"
            matrix = name[0].isupper() and (factor or along) and user.kind != "pick"
            self.found[name] = 2 if matrix or user.value == "trace" else 1
            self._guessed += [name] * ((factor or along) and not typed)
        elif _PARAM in self._names[term] and self._is_beside(name, term):
            capital = name[0].isupper() and self._rank[term] == 2
            # In norm(x - b), x is like b. In sum((y - mu)^2), mu is one number.
            if factor or user.value == "norm" or name == "x" or capital:
                self.found[name] = abs(self._rank[term])
            else:
                self.source.hint(
                    "shape", f"{name} is one number here. For a vector, declare {name}[]."
                )

    def _is_beside(self, name: str, term: Piece) -> bool:
        """Whether the name is added to a param, or to something made of params alone."""
        parts = [term]
        for part in parts:
            sides = [inner(side) for side in part.args] if part.kind in ("add", "sub") else []
            if any(side.kind == "name" and side.value == name for side in sides):
                return any(self._names[side] == {_PARAM} for side in sides)
            onward = [self.steps[part]] if part in self.steps else part.args
            parts += [arg for arg in onward if name in self._names.get(arg, ())][
                : 1 if len(parts) < 99 else 0
            ]
        return False

    def _of(self, piece: Piece) -> tuple[int, frozenset[str]]:
        kind, name = piece.kind, piece.value
        if piece in self.steps:
            return self._rank[self.steps[piece]], self._names[self.steps[piece]]
        if kind == "column":
            return self.given.get(name, 1), frozenset([_COLUMN])
        if kind == "name":
            if self.given.get(name):
                return self.given[name], frozenset([_PARAM])
            return self.found.get(name, 0), _NONE if name in self.fixed else frozenset([name])
        ranks = [self._rank.get(arg, 0) for arg in piece.args]
        names = _NONE.union(*(self._names.get(arg, _NONE) for arg in piece.args))
        if kind in ("item", "pick"):
            stem = name.value if kind == "item" else ""
            whole = (
                abs(ranks[0]) if kind == "pick" else self.given.get(stem, self.found.get(stem, 1))
            )
            positions = piece.args[kind == "pick" :]
            kept = [p for p in positions if p.kind in ("slice", "None") or self._rank.get(p)]
            rank = max(whole - sum(p.kind != "None" for p in positions), 0) + len(kept)
            return rank, frozenset([_COLUMN]) if rank else _NONE
        if kind == "call" and name in FILLED:
            return 2 if name == "eye" or len(ranks) > 1 else 1, frozenset([_PARAM])
        if kind == "transpose":
            return {2: 2, _ROW: 1}.get(ranks[0], 1 if name == ".T" else _ROW), names
        if not self._needs(piece) or name in ("softmax", "log_softmax"):
            return max(ranks, key=abs, default=0), names
        a, b = (rank or 1 for rank in (ranks[0], ranks[-1]))
        if name == "outer" or (b == _ROW and (kind == "mul" or name == "dot")):
            rank = 2
        elif kind == "mul" or name in _PRODUCTS:
            rank = _ROW if (a, b) == (_ROW, 2) else abs(a) + abs(b) - 2
        elif name in ("diag", "transpose"):
            rank = 3 - abs(a) if name == "diag" else {1: _ROW}.get(a, abs(a))
        else:
            options = arguments(piece)[1]
            rank = (
                abs(a) if options.get("keep") == "True" else abs(a) - 1 if "axis" in options else 0
            )
        return rank, names & {_COLUMN, _PARAM, *self.found} if rank else _NONE
