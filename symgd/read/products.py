"""Which signs between arrays are matrix products, and the functions that make or take matrices."""

from symgd.formula.graph import ONE, ZERO, extent, node
from symgd.formula.shapes import Length
from symgd.read.arrays import Value
from symgd.read.loops import Mismatch, Unreadable, estimate, slot
from symgd.read.lower import Lowering
from symgd.read.source import Piece, clip
from symgd.read.spellings import DERIVATIVE
from symgd.read.vectors import arguments, inner
from symgd.read.vocabulary import chain


def times(lowering: Lowering, piece: Piece) -> Value:
    """`*`, `.*`, a dot, or no sign at all, where a factor is an array."""
    source, sign = lowering.source, piece.value
    left, right = map(lowering.value, piece.args)
    ranks = len(left.shape), len(right.shape)
    plain = ranks == (1, 1) and left.row == right.row
    if 0 in ranks or sign == ".*" or (plain and sign != "·") or not all(left.shape + right.shape):
        return lowering.operation(piece)
    if sign != "*" or source.matrix_star or ranks == (1, 1):
        if ranks == (1, 2) and not left.row and sign != "·":
            raise lowering.arrays.mismatch(left, right, " Transpose the vector.")
        return lowering.arrays.product(left, right)
    if ranks[0] == ranks[1]:
        return lowering.operation(piece)
    between = Piece("", None, source.text.find("*", piece.args[0].end), piece.args[1].start)
    source.refuse(
        "* between a matrix and a vector may be their product, or go element by element.",
        between,
        "@",
        ".*",
    )


def raised(lowering: Lowering, piece: Piece) -> Value:
    base = lowering.value(piece.args[0])
    if len(base.shape) == 2 and piece.value != ".^":
        inverse = lowering.number(piece.args[1]) is node("neg", ONE)
        if inverse or lowering.source.dialect == "MATLAB":
            raise Unreadable(
                "this may be a power of a matrix, or of each element. Write A@A or A.^2. "
                "There is no inverse."
            )
    return lowering.operation(piece)


def transpose(lowering: Lowering, piece: Piece) -> Value:
    value = lowering.value(piece.args[0])
    if not value.shape and piece.value == "'":
        raise Unreadable(DERIVATIVE)
    if not value.shape and piece.value == "^T" and inner(piece.args[0]).kind == "name":
        typed = clip(lowering.source.quote(piece.args[0]))
        raise Unreadable(f"{typed} is one number, so it has no transpose. For a power, declare T.")
    numpy = piece.value == ".T" and len(value.shape) == 1
    return value if numpy else lowering.arrays.transposed(value)


def product(lowering: Lowering, call: Piece) -> Value:
    """dot, @ and outer."""
    if len(call.args) != 2:
        raise Unreadable(f"write {call.value}(x, y) with two vectors.")
    lists = [inner(arg) for arg in call.args]
    if lists[0].kind == lists[1].kind == "list" and len(lists[0].args) == len(lists[1].args):
        pairs = zip(lists[0].args, lists[1].args, strict=True)
        terms = chain("add", *(node("mul", *map(lowering.number, pair)) for pair in pairs))
        return lowering.over(terms, [*lists[0].args, *lists[1].args])
    left, right = map(lowering.value, call.args)
    if not (left.shape or right.shape):
        raise Unreadable("dot takes two vectors. Declare each as x[] in --vars.")
    outer = call.value == "outer"
    if lists[1].kind == "transpose" and len(left.shape) == len(right.shape) == 1:
        # To numpy u @ v.T is a number, unless the lengths differ, when only a matrix can be meant.
        a, b = left.shape[0], right.shape[0]
        outer = outer or right.row or not (a and b and lowering.sizes.join(a, b))
    return (lowering.arrays.outer if outer else lowering.arrays.product)(left, right)


def inner_product(lowering: Lowering, call: Piece) -> Value:
    """⟨a, b⟩, of two vectors or of two matrices."""
    left, right = map(lowering.value, call.args)
    if not len(left.shape) == len(right.shape) > 0:
        raise Mismatch("an inner product takes two vectors, or two matrices.")
    terms = lowering.over(node("mul", left.node, right.node), call.args)
    return lowering.arrays.reduced("sum", terms)


def on_matrix(lowering: Lowering, call: Piece) -> Value:
    """trace, diag, transpose and len."""
    arrays, args = lowering.arrays, arguments(call)[0]
    value = lowering.value(args[0])
    if len(call.args) != 1 or not value.shape:
        if call.value == "len":
            raise Unreadable("len takes one whole vector or column.")
        raise Mismatch(f"{call.value} takes one matrix.")
    if call.value == "len":
        length = lowering.sizes(value.shape[0] or Length("", 1))
        if length.step != 1:
            raise Unreadable("len takes one whole vector or column.")
        return Value(extent(length))
    if call.value == "transpose":
        return arrays.transposed(value)
    if call.value == "diag":
        return arrays.diagonal(value)
    if len(value.shape) != 2:
        raise Mismatch(f"trace takes a square matrix, not {arrays.describe(value)}.")
    return arrays.reduced("sum", arrays.diagonal(value))


def filled(lowering: Lowering, call: Piece) -> Value:
    """ones, zeros, eye and arange, of the given lengths."""
    first = inner(call.args[0])
    args = first.args if first.kind == "list" else call.args
    shape = tuple(lowering.length_of(lowering.position(arg)) for arg in args)
    if len(shape) > 1 + (call.value in ("ones", "zeros")) or estimate(extent(shape[0]), 1e6) < 1:
        raise Unreadable(f"{call.value} takes a length, as in {call.value}(n).")
    if call.value == "eye":
        return lowering.arrays.identity(shape[0])
    return Value({"ones": ONE, "zeros": ZERO, "arange": slot(-1)}[call.value], shape)
