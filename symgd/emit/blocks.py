"""Arrange sums over indices as operations on whole arrays.

Terms that would fill an array far larger than any of the formula's own, or no rectangle at all,
are worked out for a block of their first index at a time.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symgd.derive.cones import CONES, parts_of
from symgd.formula.graph import ELEMENTS, ONE, REDUCTIONS, ROW, ZERO, Node, node, number, walk
from symgd.formula.positions import limits, linear, named
from symgd.formula.products import operands
from symgd.formula.shapes import Shape
from symgd.formula.whole import Form, Irregular, Wholes, aligned, broadcast

_LOWEST = node("neg", node("div", ONE, ZERO))


class Scatter(NamedTuple):
    """Add `amount` to the array `target` at the position of `element`, for all its indices."""

    target: str
    element: Node
    amount: Node


class Line(NamedTuple):
    """A statement, with {0}, {1}, ... for its arrays."""

    text: str
    arrays: tuple[Node, ...]


class Loop(NamedTuple):
    counter: Node
    over: Node
    width: str  # about how many terms there are for each value of the index
    before: list[Line]
    inside: list[Line]


class _Padded(Wholes):
    """An index whose range varies runs through its longest range, with a mask."""

    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        super().__init__(shapes)
        self.counters: dict[Node, Form] = {}
        self.masks: dict[Node, Form] = {}

    def parts(self, each: Node) -> Sequence[Node]:
        if each.op in CONES:
            return [part.node for part in parts_of(each)]
        padded = each.op == "sum" and _is_ragged(each.args[1])
        return each.args[:1] if padded else super().parts(each)

    def made(self, each: Node, parts: list[Form]) -> Form:
        if each.op == "direction":
            inner = parts[-1].axes if each.args[1:] else ()
            axes = tuple(dict.fromkeys((*parts[0].axes, *inner)))
            return Form(node(each.op, parts[0].array, value=each.value), axes)
        if each.op not in CONES or not any(each.value):
            return super().made(each, parts)
        inners = [part.inner for part in parts_of(each)]
        parts = [self.masked(part, inner) for part, inner in zip(parts, inners, strict=True)]
        if not each.indices:
            if any(map(_is_ragged, (index for inner in inners for index in inner))):
                raise Irregular
            return Form(node(each.op, *(part.array for part in parts)))
        outer = tuple(dict.fromkeys(a for part in parts for a in part.axes if a in each.indices))
        rows = (aligned(part, outer + inner) for part, inner in zip(parts, inners, strict=True))
        return Form(node(each.op, *rows, value=-1), outer)

    def counter(self, index: Node) -> Form:
        if index not in self.counters and _is_ragged(index):
            first, last, stride = index.args
            start, step = self.integer(first), linear(stride).constant
            span = node("sub", last, first)
            if step != 1:  # Round the quotient up.
                span = node("div", node("add", span, number(step - step // abs(step))), stride)
            count = self.masked(self.integer(span), index.indices[:-1])
            places = Form(node("padded", count.array), (index,))
            self.masks[index] = broadcast("gt", [count, places])
            text = str(named("{0}") + named("{1}") * step)
            shifted = broadcast("positions", [start, places], (text, ""))
            self.counters[index] = places if (index.args[0], step) == (ZERO, 1) else shifted
        return self.counters.get(index) or super().counter(index)

    def masked(self, form: Form, indices: Sequence[Node], otherwise: Node = ZERO) -> Form:
        for index in filter(_is_ragged, indices):
            self.counter(index)
            op = "within" if form.array.op in ("positions", "within") else "where"
            form = broadcast(op, [self.masks[index], form, Form(otherwise)])
        return form

    def guarded(self, positions: Form) -> Form:
        return self.masked(positions, positions.axes) if positions.axes[1:] else positions

    def reduced(self, op: str, parts: list[Form], index: Node) -> Form:
        if not _is_ragged(index):
            return super().reduced(op, parts, index)
        array, axes = self.masked(parts[0], [index], ZERO if op == "sum" else _LOWEST)
        made = node("total" if op == "sum" else "most", array, value=axes.index(index))
        return Form(made, tuple(each for each in axes if each is not index))


class _Block(_Padded):
    """The forms for one block of an index."""

    def __init__(self, outside: _Padded, index: Node, counter: Node) -> None:
        super().__init__(outside.shapes)
        self.outside, self.index, self.upright = outside, index, outside.upright
        self.counters[index] = Form(counter, (index,))

    def parts(self, each: Node) -> Sequence[Node]:
        return super().parts(each) if self.index in each.indices else ()

    def made(self, each: Node, parts: list[Form]) -> Form:
        if each.op == "direction" and self.index in {*each.indices} - {*each.args[0].indices}:
            raise Irregular
        return super().made(each, parts) if self.index in each.indices else self.outside.form(each)

    def is_sliced(self, index: Node) -> bool:
        return index is not self.index

    def count(self, index: Node) -> Node:
        if index is self.index:
            return node("count", self.counters[index].array, value="")
        return super().count(index)


def _is_ragged(each: Node) -> bool:
    return any(index.indices[1:] for index in each.indices)


def _is_square(each: Node, ranges: set[tuple[Node, ...]]) -> bool:
    return each.indices[0].args == each.indices[1].args and each.indices[0].args in ranges


def _spans(each: Node) -> frozenset[tuple[int, tuple[Node, ...]]]:
    """The ranges of its indices, whatever their names and order."""
    ranges = [index.args for index in each.indices]
    return frozenset((ranges[:k].count(limits), limits) for k, limits in enumerate(ranges))


class Program:
    """The outputs and the scatters as whole arrays, after any loops that they need."""

    def __init__(
        self,
        outputs: Sequence[Node],
        scatters: Sequence[Scatter],
        shapes: Mapping[str, Shape],
        axes: Sequence[tuple[Node, ...]],
    ) -> None:
        self.wholes = _Padded(shapes)
        self.loops: list[Loop] = []
        roots = [*outputs, *(each for s in scatters for each in (s.element, s.amount))]
        order = walk(roots)
        self._roomy = self._room(order)
        cones = [each for each in order if each.op in CONES]
        self._inner = {index for each in cones for part in parts_of(each) for index in part.inner}
        if any(
            self._is_wide(e) for cone in cones if not cone.indices for e in self.wholes.parts(cone)
        ):
            raise Irregular
        self._levels: dict[Node, int] = {}
        self._jobs: dict[tuple[int, Node], list[Node | Scatter]] = defaultdict(list)
        for each in (each for each in order if each.op in ELEMENTS):
            self.wholes.upright.add(tuple(index for place in each.args for index in place.indices))
        blocked = [scatter for scatter in scatters if self._is_wide(scatter.element)]
        plain = [scatter for scatter in scatters if scatter not in blocked]
        self._level([*outputs, *(scatter.amount for scatter in plain)], None)
        for scatter in blocked:
            index = self._first(scatter.element.indices)
            self._jobs[self._level([scatter.amount], index) + 1, index].append(scatter)
        for level, index in sorted(self._jobs, key=lambda job: job[0]):
            self._loop(index, self._jobs[level, index])
        self.outputs = [*map(self.wholes.array, outputs, axes or [()] * len(outputs))]
        self.lines = [_scattered(self.wholes, scatter) for scatter in plain]

    @staticmethod
    def _room(order: list[Node]) -> set[object]:
        """The sizes of the matrices that the formula takes, or makes as products of others."""
        roomy: set[object] = set()
        given = (each for each in order if each.op in ("cell", "entry") and each.args[1:])
        tall = {ROW.args, *(each.args[0].args for each in given)}  # X@X.T may be vast.
        for each in (each for each in order if len(each.indices) == 2 and not _is_ragged(each)):
            if each.op in ELEMENTS and all(len(place.indices) == 1 for place in each.args):
                roomy |= {_spans(each)} if len(each.args) == 2 else set()
            elif each.op == "sum" and not _is_square(each, tall):
                sides = operands(*each.args)
                if len(sides) == 2 and all(_spans(side) in roomy for side in sides):
                    roomy.add(_spans(each))
        return roomy

    def _is_wide(self, each: Node) -> bool:
        return len(each.indices) > 1 and _spans(each) not in self._roomy

    def _is_job(self, each: Node) -> bool:
        if each.op == "magnitude" and not self._is_wide(each):
            return any(_is_ragged(e) or self._is_wide(e) for e in self.wholes.parts(each))
        if each.op not in REDUCTIONS or self._is_wide(each):
            return False
        return _is_ragged(each.args[1]) or any(map(self._is_wide, self.wholes.parts(each)))

    def _level(self, roots: Sequence[Node], block: Node | None) -> int:
        """How many loops must run before these can be worked out, in a block of this index."""
        deepest, seen, pending = 0, {*roots}, [*roots]
        while pending:
            each = pending.pop()
            if self._is_job(each) and block not in each.indices:
                deepest = max(deepest, self._planned(each))
            else:
                below = self.wholes.parts(each) if each.op in CONES else each.args
                fresh = [arg for arg in below if arg not in seen]
                seen.update(fresh)
                pending += fresh
        return deepest

    def _planned(self, job: Node) -> int:
        if job not in self._levels:
            if job.op == "magnitude":
                terms, block = self.wholes.parts(job), self._first(job.indices)
            else:
                terms, index = job.args[:1], job.args[1]
                block = self._first((*index.indices[:-1], *terms[0].indices, index))
            level = self._levels[job] = self._level(terms, block) + 1
            self._jobs[level, block].append(job)
        return self._levels[job]

    def _first(self, indices: Sequence[Node]) -> Node:
        """The vector of a norm stays whole, if another index will do."""
        return _first([index for index in indices if index not in self._inner] or indices)

    def _loop(self, index: Node, jobs: list[Node | Scatter]) -> None:
        counter = node("block", value=(len(self.loops), index.value))
        block, before, inside, held = (
            _Block(self.wholes, index, counter),
            [],
            [],
            dict[Node, Form](),
        )
        for job in jobs:
            if isinstance(job, Scatter):
                inside.append(_scattered(block, job))
                continue
            axes = tuple(sorted(job.indices, key=lambda each: each is not index))
            total = node("held", value=(len(self.loops), len(held)))
            held[job] = Form(total, axes)
            shape = ", ".join(_count(each) for each in axes)
            start = "-np.inf" if job.op == "largest" else "0.0"
            made = f"np.full({shape if len(axes) == 1 else f'({shape})'}, {start})"
            before.append(Line(f"{{0}} = {made if axes else f'np.float64({start})'}", (total,)))
            if index in axes:
                place = linear(index, lambda _: named("{2}")) + linear(index.args[0]) * -1
                step = linear(index.args[2]).constant
                text = f"{{0}}[{place if step == 1 else f'({place})//{step}'}] = {{1}}"
                inside.append(Line(text, (total, block.array(job, axes), counter)))
            else:
                part = block.reduced(job.op, [*map(block.form, self.wholes.parts(job))], index)
                text = "{0} += {1}" if job.op == "sum" else "{0} = np.fmax({0}, {1})"
                inside.append(Line(text, (total, aligned(part, axes))))
        self.wholes.forms |= held
        widths = [_width(each, index) for each in (*block.forms, *block.masks)]
        widest: list[str] = max([[], *widths], key=len)
        self.loops.append(Loop(counter, index, "*".join(widest) or "1", before, inside))


def _first(indices: Sequence[Node]) -> Node:
    """The index to take in blocks: one that others depend on, or else the likeliest to be long."""
    for index in (index for index in indices if index.indices[1:]):
        return index.indices[0]
    return min(indices, key=lambda i: (i.args != ROW.args, i.args[1].op == "number", i.value))


def _count(index: Node) -> str:
    text = limits(index)
    return text if text.isalnum() else f"len(range({text}))"


def _width(each: Node, block: Node) -> list[str]:
    def about(index: Node) -> str:
        if not _is_ragged(index):
            return _count(index)
        return next((e.value for e in walk(index.args) if e.op == "size"), "16")

    return [about(index) for index in each.indices if index is not block]


def _scattered(wholes: _Padded, scatter: Scatter) -> Line:
    target, element, amount = scatter
    text, positions, axes = wholes.subscript(element)
    wholes.upright.add(axes)
    form = wholes.masked(wholes.form(amount), element.indices)
    for index in (index for index in form.axes if index not in axes):
        rest = tuple(each for each in form.axes if each is not index)
        form = Form(node("total", form.array, value=form.axes.index(index)), rest)
    added = aligned(form, axes)
    if positions and form.axes == axes[-1:] != axes:  # np.add.at fails to broadcast a vector.
        added = node("spread", added, value="None, :")
    arrays, last = (*positions, added), f"{{{len(positions)}}}"
    if not positions:
        return Line(f"{target}{f'[{text}]' * bool(text)} += {last}", arrays)
    place = text if text == "{0}" else f"np.s_[{text}]"
    return Line(f"np.add.at({target}, {place}, {last})", arrays)
