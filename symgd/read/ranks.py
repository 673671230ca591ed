"""Which names are vectors or matrices, where no declaration says.

Some terms must be arrays, as are those in sum(...) and beside @. Each piece of the tree gets a
rough rank, and the unknown names that could raise it. One that is alone in such a term is an array.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import combinations

from symgd.read.ambiguity import is_whole
from symgd.read.names import natural
from symgd.read.source import Piece, Source, listing
from symgd.read.vectors import PRODUCTS, arguments, inner, whole_terms
from symgd.read.vocabulary import FILLED

# Among a term's names: a column or a slice, and a param. Beside these, bare names are numbers.
_COLUMN, _PARAM = "?", "!"
_GIVEN = frozenset({_COLUMN, _PARAM})
_NONE: frozenset[str] = frozenset()
_MOST_NAMES, _MOST_GUESSES = 12, 5
_ROW = -1  # the rank of a transposed vector


class Ranks:
    def __init__(
        self,
        source: Source,
        pieces: list[Piece],
        steps: Mapping[Piece, Piece],
        given: Mapping[str, int],
        fixed: Collection[str],
    ) -> None:
        """`steps` maps each use of a step to its tree, and `given` has the ranks of the params and
        columns. No other `fixed` name is an array."""
        self.source, self.pieces, self.steps = source, pieces, steps
        self.given, self.fixed = given, set(fixed)
        self.found: dict[str, int] = {}
        self._guessed: list[str] = []  # factors, whose letter case suggested their rank
        self._rank: dict[Piece, int] = {}
        self._names: dict[Piece, frozenset[str]] = {}

    def infer(self, root: Piece, marked: Mapping[str, int], sized: bool) -> None:
        """If any names are `marked` with shapes, the rest are numbers unless they have an index.

        `sized` says that n is used as a length.
        """
        summed = any(whole_terms(p) or p.kind in ("each", "slice") for p in self.pieces)
        if not (summed or marked or self.given):
            return
        subscripted: dict[str, int] = {}
        for item in (p for p in self.pieces if p.kind == "item" and p.value.kind == "name"):
            if (name := item.value.value) not in self.fixed:
                rank = max(sum(arg.kind != "None" for arg in item.args), subscripted.get(name, 1))
                subscripted[name] = rank
                if name in self.found or not all(is_whole(inner(arg)) for arg in item.args):
                    self.found[name] = rank
        self.found |= marked
        if not marked:
            self.fixed.add("n")
            self._survey(settled=lambda term: inner(term).kind == "name")
            self.fixed |= self._outside(root) - subscripted.keys() - self.found.keys()
            self._survey(settled=bool)
            self._check_rest(subscripted)
        if self.found or sized:
            self.found = subscripted | self.found

    def guesses(self) -> Iterator[dict[str, int]]:
        """The likeliest ranks first, then those with matrices for vectors, or the other way."""
        unsure = self._guessed[:_MOST_GUESSES]
        for changes in range(len(unsure) + 1):
            for changed in combinations(unsure, changes):
                yield self.found | {name: 3 - self.found[name] for name in changed}

    def doubtful(self) -> Iterator[Piece]:
        """The single numbers that stand beside a matrix as a vector of biases would."""
        for piece in self.pieces if self._rank else ():
            if piece.kind in ("add", "sub") or (piece.kind, piece.value) == ("mul", ".*"):
                for name, other in (piece.args, piece.args[::-1]):
                    if self._is_open(name) and self._rank[other] == 2:
                        yield name

    def _is_open(self, piece: Piece) -> bool:
        """Whether it is a bare name that might yet be an array."""
        bare = piece.kind == "name" and piece not in self.steps
        return bare and piece.value not in self.fixed and piece.value not in self.found

    def _needs(self, piece: Piece) -> list[Piece]:
        """The arguments that must be arrays. In A x and x^T y, that is both."""
        if piece.kind != "mul":
            return whole_terms(piece)
        left, right = piece.args
        while left.kind in ("mul", "neg") and not self._rank[left]:
            left = left.args[-1]
        leads = self._rank[left] in (_ROW, 2) or left.kind == "transpose"
        starred = piece.value == "*" and (right.kind == "name" or self.source.dialect == "MATLAB")
        applied = (piece.value is None or starred) and self._names[right]
        return [*piece.args] if leads and applied else []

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

    def _survey(self, settled: Callable[[Piece], bool]) -> None:
        """Give each piece its rank and names. At a new array, go back to where it first stood."""
        first: dict[str, int] = {}
        place = 0
        while place < len(self.pieces):
            piece = self.pieces[place]
            if piece.kind == "name":
                first.setdefault(piece.value, place)
            new = (self._settle(piece, term) for term in self._needs(piece) if settled(term))
            if name := next(filter(None, new), None):
                place = first[name]
                continue
            self._rank[piece], names = self._of(piece)
            few = len(names) <= _MOST_NAMES
            self._names[piece] = names if few else frozenset(sorted(names)[:_MOST_NAMES])
            place += 1

    def _settle(self, user: Piece, term: Piece) -> str | None:
        """The name that a term shows to be an array, if any."""
        names, rank, sides = self._names[term], self._rank[term], inner(term).args
        if user.value == "norm" and inner(term).kind == "sub" and not names & _GIVEN:
            product = sides[0].kind == "mul" or sides[0].value == "dot"
            if product and rank and self._is_open(sides[1]):  # as in norm(A@x - b)
                self.found[sides[1].value] = abs(rank)
                return str(sides[1].value)
        if len(names - {_PARAM}) != 1 or _COLUMN in names or not names.isdisjoint(self.found):
            return None
        (name,) = names - {_PARAM}
        factor = user.kind != "call" or user.value in (*PRODUCTS, "trace")
        if not rank:
            unsure = factor or "axis" in arguments(user)[1]
            matrix = unsure and name[0].isupper() and user.kind != "pick"
            self.found[name] = 2 if matrix or user.value == "trace" else 1
            refused = user.value == "*" and self.source.dialect != "MATLAB"
            self._guessed += [name] * (unsure and not refused)
        elif self._is_beside_param(name, term):
            # In norm(x - b), x is like b. In sum((y - mu)^2), mu is one number.
            if factor or user.value == "norm" or name == "x" or (name[0].isupper() and rank == 2):
                self.found[name] = abs(rank)
            else:
                self.source.hint("shape", f"{name} is one number. For a vector, declare {name}[].")
        return name if name in self.found else None

    def _is_beside_param(self, name: str, term: Piece) -> bool:
        """Whether the name is added to a param, or to something made of params alone."""
        part: Piece | None = term
        while part:
            sides = [*map(inner, part.args)] if part.kind in ("add", "sub") else []
            if any(side.kind == "name" and side.value == name for side in sides):
                return any(self._names[side] == {_PARAM} for side in sides)
            onward = [self.steps[part]] if part in self.steps else part.args
            part = next((arg for arg in onward if name in self._names.get(arg, ())), None)
        return False

    def _check_rest(self, subscripted: Mapping[str, int]) -> None:
        """Beside unknown arrays alone, any other name may be an array too."""
        terms = [term for piece in self.pieces for term in self._needs(piece)]
        numbers = _NONE.union(*(self._names[t] for t in terms if self._names[t] & _GIVEN))
        for term in terms:
            names = self._names[term]
            for name in names & subscripted.keys():
                self.found.setdefault(name, subscripted[name])
            if unclear := {name for name in names if name not in self.found} - numbers:
                first, *others = sorted(names, key=lambda n: (n in unclear, n != "x", natural(n)))
                marked = [f"{first}[]", *others]
                self.source.refuse(
                    f"it is unclear which of {listing([first, *others])} are vectors. Mark each "
                    f'vector with [], as in --vars "{",".join(marked)}" or the header '
                    f"f({', '.join(marked)}) = ... For columns, give --data.",
                    term,
                )

    def _of(self, piece: Piece) -> tuple[int, frozenset[str]]:
        kind, name = piece.kind, piece.value
        if piece in self.steps:
            return self._rank[self.steps[piece]], self._names[self.steps[piece]]
        if kind == "column":
            return self.given.get(name, 1), frozenset([_COLUMN])
        if kind == "name" and name in self.given:
            return self.given[name], frozenset([_PARAM])
        if kind == "name":
            return self.found.get(name, 0), _NONE if name in self.fixed else frozenset([name])
        if kind in ("item", "pick"):
            rank = self._of_subscript(piece)
            return rank, frozenset([_COLUMN]) if rank else _NONE
        ranks = [self._rank.get(arg, 0) for arg in piece.args]
        names = _NONE.union(*(self._names.get(arg, _NONE) for arg in piece.args))
        if kind == "call" and name in FILLED:
            return 2 if name == "eye" or ranks[1:] else 1, frozenset([_PARAM])
        if kind == "transpose":
            return {2: 2, _ROW: 1}.get(ranks[0], 1 if name == ".T" else _ROW), names
        if not self._needs(piece) or name in ("softmax", "log_softmax"):
            return max(ranks, key=abs, default=0), names
        rank = _of_operation(piece, ranks[0] or 1, ranks[-1] or 1)
        return rank, frozenset(n for n in names if rank and (n in _GIVEN or n in self.found))

    def _of_subscript(self, piece: Piece) -> int:
        if piece.kind == "pick":
            whole, places = abs(self._rank[piece.args[0]]), piece.args[1:]
        else:
            name, places = piece.value.value, piece.args
            whole = self.given.get(name) or self.found.get(name, 1)
        kept = sum(p.kind in ("slice", "None") or bool(self._rank.get(p)) for p in places)
        return max(whole - sum(p.kind != "None" for p in places), 0) + kept


def _of_operation(piece: Piece, first: int, last: int) -> int:
    """The rank of a product or a reduction."""
    name = "dot" if piece.kind == "mul" else piece.value
    if name == "outer" or (name, last) == ("dot", _ROW):
        return 2
    if name == "dot":
        return _ROW if (first, last) == (_ROW, 2) else abs(first) + abs(last) - 2
    if name in ("diag", "transpose"):
        return 3 - abs(first) if name == "diag" else _ROW if first == 1 else abs(first)
    options = arguments(piece)[1]
    return abs(first) if options.get("keep") == "True" else (abs(first) - 1) * ("axis" in options)
