"""Which names are vectors."""

from symgd.read.ambiguity import is_whole
from symgd.read.names import natural
from symgd.read.source import Piece, Source, listing
from symgd.read.vocabulary import REDUCERS

_SETTLED = "?"  # among a term's names: a column or a slice, beside which bare names are scalars
_MOST = 12


def inner(piece: Piece) -> Piece:
    while piece.kind == "group" or (piece.kind == "call" and piece.value == "array"):
        piece = piece.args[0]
    return piece


def is_listed_softmax(piece: Piece) -> bool:
    softmax = piece.kind == "call" and piece.value == "softmax"
    return softmax and inner(piece.args[0]).kind == "list"


def whole_terms(piece: Piece) -> list[Piece]:
    """The arguments of a call that run over whole vectors, as in sum(x^2) and dot(x, y)."""
    if piece.kind != "call" or (piece.value not in REDUCERS and piece.value != "len"):
        return []
    if piece.value not in ("dot", "norm") and len(piece.args) > 1:
        return []
    terms = piece.args[: 1 + (piece.value == "dot")]
    return [term for term in terms if inner(term).kind not in ("each", "list")]


def find_vectors(
    source: Source,
    pieces: list[Piece],
    root: Piece,
    steps: dict[Piece, Piece],
    fixed: set[str],
    marked: set[str],
    sized: bool,
) -> set[str]:
    """`steps` maps each use of a step to its tree. `fixed` names are never vectors, `marked`
    ones were declared as x[], and `sized` says that n is used as a length."""
    items = [p for p in pieces if p.kind == "item" and p.value.kind == "name"]
    items = [item for item in items if item.value.value not in fixed]
    terms = [term for piece in pieces if piece.kind == "call" for term in whole_terms(piece)]
    if not (marked or terms or any(p.kind in ("each", "slice") for p in pieces)):
        return set()
    vectors = marked | {item.value.value for item in items if not is_whole(inner(item.args[0]))}
    subscripted = {item.value.value for item in items}
    if terms and not marked:
        fixed = fixed | (_outside(root, steps) - subscripted) | {"n"}
        vectors |= _inferred(source, pieces, terms, steps, fixed, vectors | subscripted)
    return vectors | subscripted if vectors or sized else set()


def _outside(root: Piece, steps: dict[Piece, Piece]) -> set[str]:
    """The names that stand outside every whole-vector sum, and so are scalars."""
    names, seen, stack = set(), {root}, [root]
    while stack:
        piece = stack.pop()
        if piece.kind == "name":
            names.add(piece.value)
        if not whole_terms(piece):
            new = {steps[piece]} if piece in steps else set(piece.args)
            stack += new - seen
            seen |= new
    return names


def _inferred(
    source: Source,
    pieces: list[Piece],
    terms: list[Piece],
    steps: dict[Piece, Piece],
    fixed: set[str],
    sure: set[str],
) -> set[str]:
    """A name that is alone in a whole-vector sum is a vector. Any other in one is unclear."""
    empty: frozenset[str] = frozenset()
    names: dict[Piece, frozenset[str]] = {}
    for piece in pieces:
        if piece in steps:
            found = names[steps[piece]]
        elif piece.kind in ("column", "slice"):
            found = frozenset([_SETTLED])
        elif piece.kind == "name":
            found = empty if piece.value in fixed else frozenset([piece.value])
        elif whole_terms(piece.args[0] if piece.kind == "pick" else piece) and (
            piece.value != "softmax"  # which is itself a vector
        ):
            found = empty
        else:
            found = empty.union(*(names.get(arg, empty) for arg in piece.args))
        names[piece] = frozenset(sorted(found)[:_MOST]) if len(found) > _MOST else found
    open_terms = [term for term in terms if _SETTLED not in names[term]]
    vectors = {name for term in open_terms if len(names[term]) == 1 for name in names[term]}
    scalars = {name for term in terms if _SETTLED in names[term] for name in names[term]}
    for term in open_terms:
        unclear = names[term] - vectors - sure - scalars
        if unclear:
            first, *others = sorted(names[term], key=lambda n: (n in unclear, n != "x", natural(n)))
            source.refuse(
                f"it is unclear which of {listing([first, *others])} are vectors. Mark each "
                f'vector with [], as in --vars "{",".join([first + "[]", *others])}" or the header '
                f"f({', '.join([first + '[]', *others])}) = ... For columns, give --data.",
                term,
            )
    return vectors | {name for term in open_terms for name in names[term] & sure}
