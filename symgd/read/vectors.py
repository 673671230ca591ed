"""What a syntax tree says of its arrays."""

from symgd.read.source import Piece
from symgd.read.vocabulary import INNER, ON_ARRAYS, REDUCERS

PRODUCTS = ("dot", "outer", INNER)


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
        if piece.value not in (*PRODUCTS, "norm") and len(terms) > 1:
            return []
        terms = terms[: 1 + (piece.value in PRODUCTS)]
    listed = ("each", "list")
    return [t for t in terms if inner(t).kind not in listed and not is_listed_softmax(inner(t))]
