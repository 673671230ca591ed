"""Elements and slices: x[i], A[i, j], x[1:], A[:, 0], u[group] and v[:, None]."""

from collections.abc import Sequence

from symgd.formula.graph import ZERO, Node, extent, node, number
from symgd.formula.shapes import Length
from symgd.read import ambiguity
from symgd.read.arrays import Value
from symgd.read.loops import Mismatch, Unreadable, axes, estimate, shifted, slot
from symgd.read.lower import Lowering
from symgd.read.names import canonical
from symgd.read.source import Piece, clip
from symgd.read.vectors import inner


def item(lowering: Lowering, piece: Piece) -> Value:
    """A name with a subscript. Unless it is an array, x[1] is the variable x1."""
    stem, where, source = piece.value, piece.args[0], lowering.source
    name = stem.value
    if name in lowering.shapes:
        lowering.note(stem.kind, name, piece)
        return subscripted(lowering, lowering.whole(name), piece.args, name)
    if all(ambiguity.is_whole(inner(each)) for each in piece.args):
        numbers = (str(inner(each).value.value) for each in piece.args)
        return lowering.named(piece, canonical("_".join([name, *numbers])))
    if where.kind == "neg" and ambiguity.is_whole(where.args[0]):
        raise Unreadable("a position cannot be negative. Number the variable from 0.")
    source.refuse(
        f"{clip(name)} is no known function or vector, so its subscript is a whole number. "
        "An index belongs in sum(... for i in range(n)), and a product needs *.",
        where,
        f"{name}*({source.quote(inner(where))})",
        span=(piece, piece),
    )


def subscripted(lowering: Lowering, whole: Value, places: Sequence[Piece], name: str = "") -> Value:
    """As in numpy. Positions that are themselves vectors run along one axis together."""
    count = sum(place.kind != "None" for place in places)
    if count > len(whole.shape):
        positions = f"{count} position{'s' * (count > 1)}"
        raise Mismatch(f"this is {lowering.arrays.describe(whole)}, so it cannot take {positions}.")
    old = iter(whole.shape)
    shape: list[Length | None] = []
    found: list[tuple[Node, int | None]] = []  # each position, and the new axis that it runs along
    picking = None
    for place in places:
        if place.kind == "None":
            shape.append(None)
            continue
        length = lowering.sizes(next(old) or Length("", 1))
        if place.kind == "slice":
            position, part = _slice(lowering, place, length)
            found.append((position, len(shape)))
            shape.append(part)
            continue
        position, many, _ = _place(lowering, place, length, name)
        if many and picking is None:
            picking, shape = len(shape), [*shape, *many]
        elif many:
            lowering.arrays.elementwise(
                position, [Value(ZERO, many), Value(ZERO, (shape[picking or 0],))]
            )
        strided = position if length.step == 1 else node("mul", number(length.step), position)
        found.append((strided, picking if many else None))
    for rest in old:
        found.append((slot(-1), len(shape)))
        shape.append(rest)
    put = lowering.loops.put
    moved = [p if k is None else put(p, {slot(-1): slot(k - len(shape))}) for p, k in found]
    return Value(put(whole.node, dict(zip(axes(len(moved)), moved, strict=True))), tuple(shape))


def _place(lowering: Lowering, where: Piece, length: Length, name: str) -> Value:
    source, given = lowering.source, lowering.value(where)
    if where.value == "[":
        cause = "Mathematica counts from 1, but positions count from 0 here. Use single brackets."
        source.refuse(cause, where)
    if len(given.shape) > 1:
        source.refuse("a position is one whole number, or a vector of them.", where)
    if given.node.op == "cell" and len(given.node.args) == 1:
        column = given.node.value
        if length.size and length != Length(length.size):
            raise Unreadable(f"{column} picks from a whole axis, and not from a slice.")
        if not lowering.sizes.join(lowering.labels.setdefault(column, length), length):
            raise Mismatch(f"{column} picks from arrays of different lengths.")
        return given._replace(node=node("label", *given.node.args, value=column))
    if given.node.op == "entry":
        return given
    position = lowering.position(where, many=True)
    if (back := estimate(position)) < 0:
        cause = "a position cannot be negative: nothing wraps around."
        size = lowering.sizes.name(length) or f"len({name})"
        source.refuse(
            cause, where, *[f"{'n' if name in lowering.unknown else size}{back:.0f}"] * bool(name)
        )
    return given._replace(node=lowering.counted(position))


def _slice(lowering: Lowering, piece: Piece, length: Length) -> tuple[Node, Length]:
    parts = [None if p.kind == "absent" else lowering.position(p) for p in piece.args]
    first, last, stride = [*parts, None][:3]
    step = estimate(stride) if stride else 1
    if step == 1 and not first and not last:
        return slot(-1), length
    if length.step != 1:
        raise Unreadable("take a slice with a step in one go, as in x[2::2].")
    size = extent(length)
    if step == -1 and not first and not last:
        return node("sub", shifted(size, -1), slot(-1)), length

    def limit(given: Node) -> Length:
        b, one, far = (estimate(given, at) for at in (0, 1, 1001))
        if not (abs(b) < 2**53 and one - b in (0, 1) and far - b == 1001 * (one - b)):
            raise Unreadable("a slice has fixed ends, as in x[1:-1]. Otherwise use an index.")
        if one > b:
            return lowering.length_of(given)
        return length._replace(offset=length.offset + int(b)) if b < 0 else Length("", int(b))

    start, stop = limit(first or ZERO), limit(last) if last else length
    if not 0 < step < 2**53 or start.size not in ("", stop.size):
        raise Unreadable("a slice runs forward by a fixed step, or is x[::-1].")
    part = Length("" if start.size else stop.size, stop.offset - start.offset, int(step))
    if start.size:
        return node("add", extent(start), slot(-1)), part
    return shifted(slot(-1), start.offset), part
