"""Print graphs that hold sums over indices.

As arrays, a plain sum is slices and whole-array operations. A nested sum takes its outer index in
blocks, and lists every pair of indices in a block. For numba every sum is a loop, and sums that
share an index share the loop.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symgd.emit.code import ATOM, PRODUCT, SIGN, SUM, Form, Printer, Text
from symgd.emit.names import Names
from symgd.emit.positions import Linear, linear, named, run
from symgd.formula.graph import REDUCTIONS, Node, fold, nest, outer, walk


class Scatter(NamedTuple):
    """Add `amount` to the array `target` at the position of `element`, throughout its loop."""

    target: str
    element: Node
    amount: Node


class LoopPrinter(Printer):
    def __init__(
        self,
        outputs: Sequence[Node],
        scatters: Sequence[Scatter],
        names: Mapping[Node, str],
        arrays: Mapping[str, str],
        form: Form,
        steps: Mapping[Node, str],
        book: Names,
    ) -> None:
        roots = [*outputs, *(scatter.amount for scatter in scatters)]
        super().__init__(roots, names, form, steps, book)
        self.vectors = arrays
        everything = walk([*roots, *(scatter.element for scatter in scatters)])
        self.nested = {nest(each)[-1] for each in everything if each.op == "index" and outer(each)}
        self.levels: dict[Node, int] = fold(
            roots, lambda each, below: max(below, default=0) + (each.op in REDUCTIONS)
        )
        self.indices: dict[Node, str] = {}
        self.owners: dict[Node, str] = {}
        self.spare: dict[str, list[str]] = defaultdict(list)
        self.block(None, outputs, scatters)

    def is_loop(self, index: Node) -> bool:
        """Does this index get a `for` statement?"""
        return self.form == "numba" or index in self.nested

    def block(
        self, scope: Node | None, wanted: Sequence[Node], scatters: Sequence[Scatter]
    ) -> None:
        """Print the loops directly inside `scope`, each after those it needs, then the scatters."""
        jobs: dict[tuple[int, Node], list[Node | Scatter]] = defaultdict(list)
        for each in walk([*wanted, *(scatter.amount for scatter in scatters)], skip=self):
            if each.op in REDUCTIONS and each.loop is scope and self.is_loop(each.args[1]):
                jobs[self.levels[each], each.args[1]].append(each)
        here = []
        for scatter in scatters:
            inner = [index for index in nest(scatter.element.loop) if outer(index) is scope]
            if inner and self.is_loop(inner[0]):
                jobs[self.levels[scatter.amount] + 1, inner[0]].append(scatter)
            else:
                here.append(scatter)
        for level, index in sorted(jobs, key=lambda job: job[0]):
            for group in self.fused(jobs[level, index]):
                self.loop(index, group)
        for scatter in here:
            self.scatter(*scatter)

    def fused(self, jobs: list[Node | Scatter]) -> list[list[Node | Scatter]]:
        """One loop for all, unless the terms are so cheap that separate loops, which the compiler
        can vectorise, are quicker."""
        scatters = [job for job in jobs if isinstance(job, Scatter)]
        order = walk([scatter.amount for scatter in scatters], skip=self)
        cheap = len(order) < 40 and all(
            e.op in ("add", "sub", "mul", "neg", "number") for e in order
        )
        if self.form != "numba" or not cheap or len(scatters) > 4:
            return [jobs]
        sums: list[Node | Scatter] = [job for job in jobs if not isinstance(job, Scatter)]
        return [sums] * bool(sums) + [[job] for job in jobs if isinstance(job, Scatter)]

    def loop(self, index: Node, jobs: list[Node | Scatter]) -> None:
        sums = [job for job in jobs if isinstance(job, Node)]
        scatters = [job for job in jobs if isinstance(job, Scatter)]
        terms = [each.args[0] for each in sums]
        roots = [*terms, *(scatter.amount for scatter in scatters)]
        inside = [each for each in walk(roots, skip=self) if index in nest(each.loop)]
        for each in (*roots, *(arg for user in inside for arg in user.args)):
            if index not in nest(each.loop) and each.op != "index":
                self.text(each)
                if each.args and each not in self.values:
                    self.name(each)
        totals = [self.book.temporary() for _ in sums]
        for each, total in zip(sums, totals, strict=True):
            zero = "0.0" if self.form == "numba" else "np.float64(0)"
            self.line(f"{total} = {zero if each.op == 'sum' else '-np.inf'}")
        before = len(self.known), dict(self.indices)
        spare = self.spare[index.value]
        name = self.indices[index] = spare.pop() if spare else self.book.claim(index.value)
        counts = f"range({self.limits(index)})"
        if self.form != "numba":
            counts = self.call("blocks", counts, self.width(index, roots, scatters)).code
        self.line(f"for {name} in {counts}:")
        self.indent += "    "
        self.block(index, terms, scatters)
        for each, total in zip(sums, totals, strict=True):
            term = self.text(each.args[0])
            part = term.code if self.form == "numba" else self.reduced(each, term).code
            self.line(
                f"{total} += {part}" if each.op == "sum" else f"{total} = max({total}, {part})"
            )
        self.indent = self.indent[4:]
        while len(self.known) > before[0]:
            self.known.popitem()
        self.indices = before[1]
        spare.append(name)
        self.known.update(zip(sums, map(Text, totals), strict=True))

    def width(self, index: Node, roots: list[Node], scatters: list[Scatter]) -> str:
        """About how many inner terms there are for each value of `index`."""
        order = walk([*roots, *(scatter.element for scatter in scatters)])
        inner = [e for e in order if e.op == "index" and index in nest(e)[1:]]
        sizes = [e.value for e in walk(a for i in inner for a in i.args[:2]) if e.op == "size"]
        depth = max((len(nest(each)) for each in inner), default=1) - 1
        return "*".join([sizes[0] if sizes else "16"] * depth) or "1"

    def scatter(self, target: str, element: Node, amount: Node) -> None:
        text = self.lifted(self.text(amount), amount.loop, element.loop)
        place = self.subscript(element)
        if place.startswith("in_range("):
            self.line(f"np.add.at({target}, {place}, {text.code})")
        else:
            self.line(f"{target}{f'[{place}]' * (place != ':')} += {text.code}")

    def subscript(self, element: Node) -> str:
        position, size = element.args[0], "n" if element.op == "element" else "rows"
        span = run(position)  # Such positions are checked once, before any arithmetic.
        if span and position.loop and not self.is_loop(position.loop):
            start, stop, step = map(str, span)
            return f"{start * (start != '0')}:{stop * (stop != size)}{f':{step}' * (step != '1')}"
        text = str(self.integer(position, position.loop))
        if self.form == "numba" or not position.loop:
            return text if span else self.call("checked", text, size).code
        if self.counter(position.loop) not in text:
            text += f" + 0*{self.counter(position.loop)}"
        return self.call("in_range", text, size).code

    def integer(self, position: Node, loop: Node | None) -> Linear:
        def spelled(index: Node) -> Linear:
            return named(self.lifted(Text(self.counter(index)), index, loop).code)

        return linear(position, spelled)

    def limits(self, index: Node) -> str:
        """The arguments of its `range`."""
        start, stop, step = (str(self.integer(arg, outer(index))) for arg in index.args[:3])
        return f"{start}, {stop}, {step}" if step != "1" else f"{start}, {stop}".removeprefix("0, ")

    def counter(self, index: Node) -> str:
        """The name of an index: a whole number in numba, and otherwise an array of them."""
        if index not in self.indices:
            name = self.book.claim(index.value)
            if around := outer(index):
                limits = ", ".join(str(self.integer(arg, around)) for arg in index.args[:3])
                self.owners[index] = self.book.claim(f"of_{name}")
                every = self.call("pairs", self.counter(around), limits)
                self.line(f"{name}, {self.owners[index]} = {every.code}")
            else:
                self.line(f"{name} = np.arange({self.limits(index)})")
            self.indices[index] = name
        return self.indices[index]

    def lifted(self, text: Text, source: Node | None, target: Node | None) -> Text:
        """An array over an outer index, repeated for each value of an inner one."""
        if self.form == "numba" or source is None:
            return text
        indices = nest(target)
        for index in reversed(indices[: indices.index(source)]):
            self.counter(index)
            text = Text(f"{text.within(ATOM)}[{self.owners[index]}]")
        return text

    def leaf(self, each: Node) -> Text:
        if each.op == "index":
            name = self.counter(each)
            return Text(f"float({name})") if self.form == "numba" else Text(f"{name}.astype(float)")
        if each.op == "size":
            return Text(f"np.float64({each.value})")
        place = self.subscript(each)
        return Text(self.vectors[each.value] + f"[{place}]" * (place != ":"))

    def operands(self, each: Node) -> list[Text]:
        return [self.lifted(self.text(arg), arg.loop, each.loop) for arg in each.args]

    def operation(self, each: Node) -> Text:
        if each.op in REDUCTIONS:
            return self.reduced(each, self.text(each.args[0]))
        return super().operation(each)

    def reduced(self, each: Node, text: Text) -> Text:
        """The sum, or the largest, of an array of terms."""
        term, index = each.args
        if around := outer(index):
            name, size = self.counter(index), f"len({self.counter(around)})"
            terms = self.lifted(text, term.loop, index).code
            terms = terms if term.loop else f"np.full(len({name}), {terms}, float)"
            function = "np.bincount" if each.op == "sum" else "peaks"
            return self.call(function, self.owners[index], terms, size)
        if each.op == "largest":
            return Text(f"{text.within(ATOM)}.max(initial=-np.inf)")
        if term.loop is not index:
            counts = self.indices[index] if index in self.nested else f"range({self.limits(index)})"
            count = (
                "rows"
                if counts == "range(rows)"
                else "n"
                if counts == "range(n)"
                else f"len({counts})"
            )
            count = f"np.float64({count})"
            return (
                Text(count) if text.code == "1" else Text(f"{count}*{text.within(SIGN)}", PRODUCT)
            )
        product = term.op == "mul" and all(arg.loop is index for arg in term.args)
        if product and not text.code.isidentifier():
            a, b = self.operands(term)
            return Text(f"{a.within(PRODUCT)} @ {b.within(SIGN)}", SUM)
        return Text(f"{text.within(ATOM)}.sum()")
