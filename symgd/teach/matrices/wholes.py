"""A graph of elements as a textbook's products of whole arrays.

Beside the operations of formula/whole.py there are these:

    eye, ones, zeros        a length, or for zeros one for each axis
    diag, trace             an array
    inner, outer            two vectors
    norm, logsumexp, softmax    an array        the axis, or None for all
    Σ                       term, start, stop, step     the letter of an index that is kept
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from symgd.derive.algebra import exact
from symgd.formula.graph import ONE, TWO, ZERO, Array, Node, extent, fold, node, number, walk
from symgd.formula.products import factored
from symgd.formula.shapes import Length, Shape
from symgd.formula.whole import Form, Irregular, Wholes, broadcast
from symgd.teach.matrices.indices import length_of
from symgd.teach.matrices.style import Style
from symgd.teach.matrices.tidy import is_delta
from symgd.teach.working.textbook import terms

_RANKS = {"eye": 2, "diag": 2, "outer": 2, "transpose": 2, "spread": 2, "ones": 1, "diagonal": 1}
_RANKS |= {"inner": 0, "trace": 0}
_ALONG = ("total", "average", "norm", "logsumexp")
_PLAIN = ("array", "take", "transpose", "matmul")
_FACTORS = ("mul", "div", "neg")
_DOWN = ":, None"

Sides = tuple[list[Node], list[Node]]  # the factors above the line, and those below


class Factors(NamedTuple):
    negative: bool
    above: list[Node]
    below: list[Node]


def taken_apart(root: Node) -> Factors:
    negative, sides, pending = False, (list[Node](), list[Node]()), [(root, False)]
    while pending:
        each, divides = pending.pop()
        if each.op == "neg":
            negative = not negative
            pending.append((each.args[0], divides))
        elif each.op in ("mul", "div"):
            pending += [(each.args[1], divides != (each.op == "div")), (each.args[0], divides)]
        elif each is not ONE:
            sides[divides].append(each)
    return Factors(negative, *sides)


def product(above: Iterable[Node], below: Sequence[Node] = ()) -> Node:
    top = reduce(lambda a, b: node("mul", a, b), [*above] or [ONE])
    return node("div", top, product(below)) if below else top


class _Forms(Wholes):
    def parts(self, each: Node) -> Sequence[Node]:
        return () if each.op == "ones" or _is_identity(each) else super().parts(each)

    def made(self, each: Node, parts: list[Form]) -> Form:
        if each.op == "ones" or _is_identity(each):
            if not (length := length_of(each.indices[0])):
                raise Irregular
            return Form(node("ones" if each.op == "ones" else "eye", extent(length)), each.indices)
        if each.op != "share":
            return super().made(each, parts)
        (raised, axes), (_, rest) = parts
        along = [k for k, index in enumerate(axes) if index not in rest]
        if len(along) != 1 or raised.op != "exp":
            return broadcast("div", parts)
        return Form(node("softmax", *raised.args, value=along[0] if rest else None), axes)


def _filling(term: Node, axes: Sequence[Node]) -> Node:
    """Times a vector of ones along each axis that it does not vary with."""
    return product([term, *(node("ones", index) for index in axes if index not in term.indices)])


def _is_identity(each: Node) -> bool:
    return is_delta(each) and each.args[1] is ONE


class Products:
    """Arranges products as they are written by hand, with as few transposes as will do."""

    def __init__(
        self, shapes: Mapping[str, Shape], style: Style, symmetric: Container[str]
    ) -> None:
        self.shapes, self.style, self.symmetric = shapes, style, symmetric
        self._ranks: dict[Node, int] = {}
        self._pushes: dict[Node, Node] = {}

    def whole(self, array: Array) -> Node:
        """Raises Irregular if it cannot be written without indices."""
        root, axes, _ = array
        if root is ZERO and axes:
            return node("zeros", *(extent(length_of(index) or Length("")) for index in axes))
        parts = terms(root) if any(map(is_delta, walk([root]))) else [(1, root)]
        root = reduce(
            lambda a, b: (1, node("add" if b[0] > 0 else "sub", a[1], b[1])),
            ((sign, _filling(term, axes)) for sign, term in parts),
        )[1]
        forms = _Forms(self.shapes)
        made = forms.array(factored([root])[root], axes)
        ops = {each.op for each in walk([made])}
        if ops & {"einsum", "positions", "count", "arange"} or any(
            f.axes[2:] for f in forms.forms.values()
        ):
            raise Irregular
        self._ranks |= {f.array: len(f.axes) for f in forms.forms.values() if f.array.op == "take"}
        return self._finished(fold([made], lambda old, args: self._arranged(old, *args))[made])

    def rank(self, root: Node) -> int:
        ranks = self._ranks
        for each in walk([root], skip=ranks):
            inner = [ranks[arg] for arg in each.args]
            if each.op == "array":
                ranks[each] = len(self.shapes[each.value])
            elif each.op == "zeros":
                ranks[each] = len(inner)
            elif each.op == "matmul":
                ranks[each] = sum(inner) - 2
            elif each.op in _ALONG:
                ranks[each] = int(each.value is not None)
            else:
                ranks[each] = _RANKS.get(each.op, max(inner, default=0))
        return ranks[root]

    def _arranged(self, old: Node, *args: Node) -> Node:
        args = args if old.op in _FACTORS else (*map(self._finished, args),)
        each, first = node(old.op, *args, value=old.value), (*args, ONE)[0]
        match each.op:
            case "float":
                return first
            case "transpose":
                return self._turned(first)
            case "matmul":
                return self._matmul(*args)
            case "total" if each.value is None:
                return self._total(first) or each
            case "log" if first.op == "total" and first.args[0].op == "exp":
                return node("logsumexp", *first.args[0].args, value=first.value)
            case "sqrt" | "pow" if size := _norm(first):
                power = exact(args[1]) if args[1:] else exact(node("div", ONE, TWO))
                if power.op == "number" and (self.style.norms or power.value.denominator == 2):
                    return (
                        size if 2 * power.value == 1 else node("pow", size, number(2 * power.value))
                    )
        return each

    def _finished(self, each: Node) -> Node:
        return self._broadcast(each) if each.op in _FACTORS and self.rank(each) == 2 else each

    def _total(self, term: Node) -> Node | None:
        if term.op == "diagonal":
            return node("trace", *term.args)
        if term.op == "pow" and term.args[1] is TWO:
            (u, _), style = term.args, self.style
            if style.norms:
                return node("pow", node("norm", u), TWO)
            return self._matmul(u, u) if style.algebra and self.rank(u) == 1 else None
        if self.style.traces and term.op == "mul" and [*map(self.rank, term.args)] == [2, 2]:
            a, b = term.args
            both = (self._matmul(self._turned(a), b), self._matmul(a, self._turned(b)))
            return node("trace", min(both, key=_turns))
        return None

    def _matmul(self, left: Node, right: Node) -> Node:
        if self.rank(left) == self.rank(right) == 1:
            return self._inner(left, right)
        if self.rank(left) == 1:
            return self._matmul(self._turned(right), left)
        if right.op == "matmul":
            return self._matmul(self._matmul(left, right.args[0]), right.args[1])
        if left.op == "matmul" and left.args[1].op == "diag" and self._is_function(right):
            before, (scales,) = left.args[0], left.args[1].args
            scaled = node("mul", node("spread", scales, value=_DOWN), right)
            return self._matmul(before, self._broadcast(scaled))
        return node("matmul", self._upright(left), self._upright(right))

    def _is_function(self, each: Node) -> bool:
        """Whether it is a matrix that is worked out element by element."""
        return self.rank(each) == 2 and each.op not in (*_PLAIN, "diag", "eye", "outer")

    def _upright(self, each: Node) -> Node:
        """tanh(X@W)^T, and not tanh(W^T@X^T)."""
        if not self._is_function(each) or not _turns(each):
            return each
        return min(node("transpose", self._pushed(each)), each, key=_turns)

    def _inner(self, u: Node, v: Node) -> Node:
        """x^T A y, whichever product was taken first."""
        if not self.style.algebra or any(e.op in ("mul", "div") for e in (u, v)):
            return node("total", node("mul", u, v))
        options = [node("inner", *sorted((u, v), key=lambda each: each.op == "take"))]
        for a, b in ((u, v), (v, u)):
            if a.op == "matmul":
                matrix, vector = a.args
                options += [node("inner", vector, self._matmul(self._turned(matrix), b))]
                options += [node("inner", b, a)]
        return min(options, key=lambda each: (_turns(each), each.args[0].op == "matmul"))

    def _broadcast(self, whole: Node) -> Node:
        """A product in which vectors may scale the rows or the columns of a matrix."""
        negative, *sides = taken_apart(whole)
        kinds: dict[int | str, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
        for divides, side in enumerate(sides):
            for each in side:
                minus, *inner = taken_apart(each.args[0] if each.op == "spread" else each)
                negative ^= minus
                for below, parts in enumerate(inner):
                    for part in parts:
                        kinds[self.rank(part) and self._kind(each)][divides ^ below].append(part)
        (top, bottom), down, across = kinds[0], kinds[_DOWN], kinds[1]
        over, under = self._scaled(*kinds[2], down, across)
        made = product(top + over, bottom + under)
        return node("neg", made) if negative else made

    def _scaled(self, above: list[Node], below: list[Node], down: Sides, across: Sides) -> Sides:
        """Matrices, with a factor for each row and one for each column."""
        u, v = product(*down), product(*across)
        if u is ONE and v is ONE:
            return above, below
        if above and not below and all(each.op in ("eye", "diag") for each in above):
            own = [each.args[0] for each in above if each.op == "diag"]
            return [node("diag", product(own + down[0] + across[0], down[1] + across[1]))], []
        if len(above) == 1 and not below and above[0].op == "matmul" and u is ONE:
            left, right = above[0].args
            if self._is_function(right):
                return [self._matmul(left, self._broadcast(node("mul", right, v)))], []
        if u is not ONE and v is not ONE:
            return [node("outer", u, v), *above], below
        if len(above) == 1 and not below and above[0].op in _PLAIN and u.op not in _ALONG:
            pair = [node("diag", v if u is ONE else u), *above]
            return [self._matmul(*pair[:: -1 if u is ONE else 1])], []
        if u is ONE:
            return above + [node("spread", e, value="None, :") for e in across[0]], below + across[
                1
            ]
        rows = ([node("spread", product(side), value=_DOWN)] * bool(side) for side in down)
        return above + next(rows), below + next(rows)

    def _kind(self, factor: Node) -> int | str:
        if factor.op == "spread":
            return _DOWN if factor.value == _DOWN else 1
        return self.rank(factor)

    def _turned(self, matrix: Node) -> Node:
        if matrix.op == "array" and matrix.value in self.symmetric:
            return matrix
        return min(self._pushed(matrix), node("transpose", matrix), key=_turns)

    def _pushed(self, each: Node) -> Node:
        if each not in self._pushes:
            self._pushes[each] = self._push(each)
        return self._pushes[each]

    def _push(self, each: Node) -> Node:
        """The transpose, taken of its parts."""
        args = each.args
        if self.rank(each) < 2:
            return node("spread", each, value=_DOWN) if self.rank(each) else each
        match each.op:
            case "transpose":
                return args[0]
            case "spread":
                return args[0] if each.value == _DOWN else self._push(args[0])
            case "eye" | "diag":
                return each
            case "array" | "take":
                return node("transpose", each)
            case "outer":
                return node("outer", *args[::-1])
            case "matmul":
                return self._matmul(*map(self._turned, args[::-1]))
        value = 1 - each.value if each.op == "softmax" and each.value is not None else each.value
        turned = (self._turned(a) if self._kind(a) == 2 else self._push(a) for a in args)
        made = self._arranged(node(each.op, value=value), *turned)
        return self._finished(made)


def _norm(total: Node) -> Node | None:
    """Its square root, if it is a sum of squares."""
    if total.op == "pow" and total.args[0].op == "norm" and total.args[1] is TWO:
        return total.args[0]
    if total.op == "inner" and total.args[0] is total.args[1]:
        return node("norm", total.args[0])
    if total.op == "total" and total.args[0].op == "pow" and total.args[0].args[1] is TWO:
        return node("norm", total.args[0].args[0], value=total.value)
    return None


def _turns(root: Node) -> int:
    """How many transposes it has, and vectors that are stood on end."""
    return sum(e.op == "transpose" or (e.op, e.value) == ("spread", _DOWN) for e in walk([root]))
