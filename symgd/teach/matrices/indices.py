"""Moving the indices of a graph, and naming them so that equal sums are one node.

Sums bind the names #1, #2, ..., from the inside out. The axes of a whole array are @0 and @1.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count

from symgd.formula.graph import (
    ELEMENTS,
    ONE,
    REDUCTIONS,
    ZERO,
    Array,
    Node,
    extent,
    fold,
    node,
    number,
    walk,
)
from symgd.formula.positions import Linear, linear, named
from symgd.formula.shapes import Length
from symgd.read.loops import Loops, shifted
from symgd.teach.working.textbook import total

NAMED = ("variable", "param", *ELEMENTS)


def put(root: Node, positions: Mapping[Node, Node]) -> Node:
    """With other positions for some free indices. No sum in `root` may bind their names."""
    return Loops(()).put(root, positions)


def rebuilt(root: Node, change: Callable[[Node], Node]) -> Node:
    """With each node changed, after its arguments."""
    return fold([root], lambda old, args: change(node(old.op, *args, value=old.value)))[root]


def leaves(*roots: Node) -> list[str]:
    """The names of the numbers and the arrays that are used."""
    return [*dict.fromkeys(each.value for each in walk(roots) if each.op in NAMED)]


def axis(length: Length, place: int, origin: int) -> Node:
    return node("index", number(origin), shifted(extent(length), origin), ONE, value=f"@{place}")


def element(name: str, axes: Sequence[Node], origin: int) -> Node:
    places = (shifted(each, -origin) for each in axes)
    return node("element" if axes else "variable", *places, value=name)


def length_of(index: Node) -> Length | None:
    """How many values it takes, if that is a size and a whole number."""
    start, stop, step = index.args
    if index.indices[1:] or step is not ONE:
        return None
    match span := linear(node("sub", stop, start)):
        case Linear(multiples=()):
            return Length("", span.constant)
        case Linear(multiples=((size, 1),)) if size.isidentifier():
            return Length(size, span.constant)
    return None


def size_of(index: Node) -> str:
    """The size that it runs along, or "" if its limits are fixed."""
    return next((each.value for each in walk([index]) if each.op == "size"), "")


def moved(root: Node, positions: Mapping[Node, Node]) -> Node:
    """With other positions for some free indices, and with the sums named afresh."""

    def aside(each: Node) -> Node:
        return _renamed(each, f"{each.args[1].value}'") if each.op in REDUCTIONS else each

    def settled(each: Node) -> Node:
        if each.op in (*ELEMENTS, "index"):
            return node(each.op, *map(plain, each.args), value=each.value)
        if each.op not in REDUCTIONS:
            return each
        inside = [e.args[1].value for e in walk(each.args[:1]) if e.op in REDUCTIONS]
        first = 1 + max((int(name[1:]) for name in inside), default=0)
        free = {index.value for index in each.indices}
        return _renamed(each, next(f"#{k}" for k in count(first) if f"#{k}" not in free))

    return rebuilt(put(rebuilt(root, aside), positions), settled)


def _renamed(reduction: Node, name: str) -> Node:
    term, old = reduction.args
    new = node("index", *old.args, value=name)
    return node(reduction.op, put(term, {old: new}), new)


def standard(array: Array, origin: int) -> Array:
    """With the usual names, and with every index counted from the formula's origin."""

    def recounted(old: Node, name: str) -> tuple[Node, Node]:
        start, stop, step = old.args
        by = origin * (start is ZERO)
        new = node("index", shifted(start, by), shifted(stop, by), step, value=name)
        return new, shifted(new, -by)

    def change(each: Node) -> Node:
        if each.op not in REDUCTIONS:
            return each
        new, position = recounted(each.args[1], each.args[1].value)
        return node(each.op, put(each.args[0], {each.args[1]: position}), new)

    axes = {old: recounted(old, f"@{k}") for k, old in enumerate(array.axes)}
    root = moved(array.node, {old: position for old, (_, position) in axes.items()})
    return Array(moved(rebuilt(root, change), {}), tuple(new for new, _ in axes.values()))


def inlined(root: Node, definitions: Mapping[str, Array]) -> Node:
    """With what these names stand for in their place. Each may use those before it."""
    for name, (body, axes, _) in reversed([*definitions.items()]):

        def change(
            each: Node, name: str = name, body: Node = body, axes: Iterable[Node] = axes
        ) -> Node:
            if each.op not in NAMED or each.value != name:
                return each
            pairs = zip(axes, each.args, strict=True)
            return moved(body, {a: plain(node("add", place, a.args[0])) for a, place in pairs})

        root = moved(rebuilt(root, change), {}) if name in leaves(root) else root
    return root


def multiples(position: Node) -> dict[Node, int] | None:
    """The multiple of each index and size in it, and of ONE, if it holds nothing else."""
    parts = walk([position])
    if any(e.op in NAMED or (e.op == "number" and e.value.denominator > 1) for e in parts):
        return None
    known = {e.value + "#" * (e.op == "index"): e for e in parts if e.op in ("index", "size")}
    found = linear(position, lambda index: named(f"{index.value}#"))
    if any(e.op not in _LINEAR for e in parts) or not {*dict(found.multiples)} <= {*known}:
        return None
    return {known[name]: k for name, k in found.multiples} | {ONE: found.constant}


_LINEAR = ("number", "index", "size", "add", "sub", "mul", "neg")


def extreme(position: Node, highest: bool) -> dict[Node, int] | None:
    """The multiples in its highest or its lowest value, as its indices run."""
    while position.indices:
        index = position.indices[-1]
        if index.args[2] is not ONE or (found := multiples(position)) is None:
            return None
        rises = found.get(index, 0) > 0
        end = shifted(index.args[1], -1) if rises == highest else index.args[0]
        position = plain(put(position, {index: end}))
    return multiples(position)


def from_multiples(found: Mapping[Node, int]) -> Node:
    terms = sorted(found.items(), key=lambda pair: (pair[0] is ONE, pair[1] < 0))
    moving = total(
        (k, each if abs(k) == 1 else node("mul", number(abs(k)), each))
        for each, k in terms
        if k and each is not ONE
    )
    return shifted(moving, found.get(ONE, 0))


def plain(position: Node) -> Node:
    """With (i - 1) + 1 as i."""
    found = multiples(position) if position.op not in ("index", "number") else None
    return position if found is None else from_multiples(found)
