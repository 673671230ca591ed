"""Which signs between arrays are matrix products, and the functions that make or take matrices."""

from functools import reduce

from symgd.formula.graph import ONE, ZERO, extent, node
from symgd.formula.shapes import Length
from symgd.read.arrays import Value
from symgd.read.loops import Mismatch, Unreadable, estimate, slot
from symgd.read.lower import Lowering
from symgd.read.names import level
from symgd.read.reductions import limits_of
from symgd.read.source import Piece, clip
from symgd.read.spellings import DERIVATIVE
from symgd.read.vectors import PRODUCTS, arguments, inner
from symgd.read.vocabulary import chain

_POWERS = range(2, 7)  # of a matrix, that are multiplied out
_LINEAR = ("transpose", "neg", "add", "sub")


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
        lowering.factors += piece.args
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
        exponent = lowering.number(piece.args[1])
        count = exponent.value if exponent.op == "number" else 0
        if (
            lowering.source.matrix_power
            and count in _POWERS
            and _is_square(lowering, base)
            and _is_plain_matrix(lowering, piece.args[0])
        ):
            return reduce(lowering.arrays.product, [base] * int(count))
        inverse = exponent is node("neg", ONE)
        if inverse or lowering.source.dialect == "MATLAB":
            raise Unreadable(
                "this may be a power of a matrix, or of each element. Write A@A or A.^2. "
                "There is no inverse."
            )
    return lowering.operation(piece)


def _is_square(lowering: Lowering, value: Value) -> bool:
    return len(value.shape) == 2 and len({e and lowering.sizes(e) for e in value.shape}) == 1


def check_powers(lowering: Lowering, declared: bool) -> None:
    """In trace(X^2) and A^2@x, a textbook means the power of the matrix, and numpy does not.

    Unless its shape is `declared`, any matrix may be square.
    """
    source, waiting, seen = lowering.source, [*lowering.factors], set()
    while waiting:
        piece = inner(waiting.pop())
        if piece in seen or piece not in lowering.made:
            continue
        seen.add(piece)
        if len((value := lowering.either_value(piece)).shape) != 2:
            continue
        scales = any(not lowering.either_value(e).shape for e in piece.args if e in lowering.made)
        if piece in lowering.steps:
            waiting.append(lowering.steps[piece])
        elif piece.kind in _LINEAR or (piece.kind in ("mul", "div") and scales):
            waiting += piece.args[: 1 if piece.kind == "div" else 2]
        elif (
            piece.kind == "pow"
            and piece.value != ".^"
            and _is_plain_matrix(lowering, piece.args[0])
        ):
            base, exponent = map(source.quote, piece.args)
            count = int(digit) if (digit := level(exponent)) in ("2", "3", "4") else 0
            readings = [f"({sign.join([base] * count)})" for sign in "@⊙" if count]
            if _is_square(lowering, value) and "**" not in source.quote(piece):
                cause = "this may be a power of a square matrix, or of each element."
                mend = " For each element, write **." * (not count)
                source.refuse(cause + mend, piece, *readings)
            if _is_square(lowering, value) or not declared:
                typed = clip(source.quote(piece))
                source.hint("power", f"{typed} raises each element. For a matrix's power, use @.")


def _is_plain_matrix(lowering: Lowering, base: Piece) -> bool:
    """tanh(Z)^2 goes by elements, and diag(v)^2 is the same either way."""
    applied = inner(base).kind == "call" and inner(base).value not in (*PRODUCTS, "transpose")
    return len(lowering.value(base).shape) == 2 and not applied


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
    lowering.factors += call.args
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
    if call.value == "diag" and len(call.args) == 1 and inner(args[0]).kind == "each":
        return arrays.diagonal(_listed(lowering, inner(args[0])))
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
    lowering.factors += args
    return arrays.reduced("sum", arrays.diagonal(value))


def _listed(lowering: Lowering, each: Piece) -> Value:
    """The vector that has a term for each value of an index."""
    term, clause, *others = each.args
    start, stop, step = limits_of(lowering, clause)
    if others or step is not ONE or lowering.value(term).shape:
        raise Unreadable("diag takes a vector, or one number for each i in a range.")
    made = lowering.loops.put(
        lowering.number(term), {slot(clause.value): node("add", slot(-1), start)}
    )
    return Value(made, (lowering.length_of(node("sub", stop, start)),))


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
