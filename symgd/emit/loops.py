"""Print graphs that hold sums over indices as loops, for numba.

Sums that share an index share its loop, and the rows of a matrix go outside its columns, so a table
is read once, a row at a time. What a loop does not change is worked out before it, into a small
array if it varies with another index.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from symgd.emit.blocks import Scatter
from symgd.emit.code import Printer, Text
from symgd.emit.names import Names
from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import ELEMENTS, ONE, REDUCTIONS, Node, along, extent, walk
from symgd.formula.positions import Linear, limits, linear, named, run
from symgd.formula.shapes import Shape

_QUICKER = {"log1pexp": "compiled_softplus"}
_PART = 256  # terms
_CHEAP = ("add", "sub", "mul", "neg", "number")
Indices = tuple[Node, ...]


class Job(NamedTuple):
    """For each value of the indices `loops`, put `amount` into the place of `goal`."""

    loops: Indices
    amount: Node
    goal: Node | Scatter
    place: str = ""  # as text, for a node


class LoopPrinter(Printer):
    def __init__(
        self,
        outputs: Sequence[Node],
        scatters: Sequence[Scatter],
        names: Mapping[Node, str],
        arrays: Mapping[str, str],
        shapes: Mapping[str, Shape],
        steps: Mapping[Node, str],
        book: Names,
    ) -> None:
        self.results = outputs
        roots = [*self.results, *(scatter.amount for scatter in scatters)]
        super().__init__(roots, names, "numba", steps, book)
        self.identifiers, self.shapes = arrays, shapes
        order = walk([*roots, *(scatter.element for scatter in scatters)])
        self.ranks = _ranks(order)
        self.counters: dict[object, str] = {}
        self.nested = any(each.indices[1:] for each in order)
        self.in_value = {e for e in walk(self.results[:1]) if e.op == "sum"}
        self.stored: set[Node] = set()
        self.allocations: list[str] = []
        jobs = [Job(self.ordered(s.element.indices), s.amount, s) for s in scatters]
        self.block((), jobs, self.results)
        self.lines[:0] = self.allocations

    def __contains__(self, each: object) -> bool:
        return super().__contains__(each) or (isinstance(each, Node) and _is_count(each))

    def ordered(self, indices: Sequence[Node], around: Indices = ()) -> Indices:
        """Outermost first."""
        return tuple(sorted({*indices} - {*around}, key=self.ranks.__getitem__))

    def span(self, total: Node, around: Indices) -> Indices:
        """The loops that a sum needs."""
        return self.ordered((*total.indices, total.args[1]), around)

    def earlier(self, roots: Sequence[Node], around: Indices, index: Node | None) -> Iterator[Node]:
        """What must be worked out here, before a loop over `index` that gives the roots."""
        seen, pending = {*roots}, [*roots][::-1]
        while pending:
            each = pending.pop()
            if each in self or each in self.values:
                continue
            extra = [i for i in each.indices if i not in around]
            storable = all(set(i.indices[:-1]) <= set(around) for i in extra)
            if each.op in REDUCTIONS:
                early = index not in each.indices or self.span(each, around)[0] is not index
                if early and not storable and index not in each.indices:
                    raise SymgdError(
                        "numba cannot arrange these nested sums. Use the default backend."
                    )
            else:
                early = index is not None and index not in each.indices
                early = early and not (extra and self.is_cheap([each]))
            if early and storable:
                yield each
            else:
                fresh = [arg for arg in each.args[::-1] if arg not in seen]
                seen.update(fresh)
                pending += fresh

    def is_cheap(self, roots: Sequence[Node]) -> bool:
        order = walk(roots, skip=self)
        return len(order) < 40 and all(each.op in _CHEAP for each in order)

    def job(self, goal: Node, around: Indices) -> Job:
        extra = self.ordered(goal.indices, around)
        if goal.op in REDUCTIONS and (not extra or self.span(goal, around)[-1] is not goal.args[1]):
            return Job(self.span(goal, around), goal.args[0], goal)
        return Job(extra, goal, goal)

    def block(self, around: Indices, jobs: list[Job], wanted: Sequence[Node] = ()) -> None:
        """Print the jobs, in the loops `around`, after all that they and `wanted` need."""
        groups = self.plan(around, jobs, wanted, set())
        if twice := self.repeated(around, groups):
            groups = self.plan(around, jobs, wanted, twice)
        for _, index in sorted(groups, key=lambda key: key[0]):
            for group in self.fused(groups[_, index]):
                self.run(around, index, group)

    def plan(
        self, around: Indices, jobs: list[Job], wanted: Sequence[Node], kept: set[Node]
    ) -> dict[tuple[int, Node | None], list[Job]]:
        """The jobs by level, and by their next loop. Each needs only those of lower levels."""
        groups: dict[tuple[int, Node | None], list[Job]] = defaultdict(list)
        levels: dict[Job, int] = {}
        pending = [*jobs[::-1], *(self.job(e, around) for e in self.earlier(wanted, around, None))]
        while pending:
            if (job := pending.pop()) in levels:
                continue
            index = job.loops[0] if job.loops else None
            roots = [job.amount]
            found = [*self.earlier(roots, around, index)]
            if kept:
                found += [e for e in walk(roots, skip=self) if e in kept and e is not job.goal]
            before = [self.job(each, around) for each in found]
            if missing := [each for each in before if each not in levels]:
                pending += [job, *missing[::-1]]
                continue
            # What needs no loop goes between the loops, and holds none of them back.
            level = max((levels[each] for each in before), default=0)
            levels[job] = (level + 1) | 1 if index else (level + 1) // 2 * 2
            groups[levels[job], index].append(job)
        return groups

    def repeated(
        self, around: Indices, groups: Mapping[tuple[int, Node | None], list[Job]]
    ) -> set[Node]:
        """The inner sums and calls that two loops would each work out, if a vector holds them."""
        counts: Counter[Node] = Counter()
        goals = {job.goal for jobs in groups.values() for job in jobs if job.amount is not job.goal}
        for (level, index), jobs in groups.items():
            made = {j.goal for (k, _), each in groups.items() if k < level for j in each} | goals
            inside = walk((job.amount for job in jobs), skip=_Either(self, made))
            counts.update(
                each
                for each in inside
                if (each.op in REDUCTIONS or (around and each.op in FUNCTIONS))
                and {*each.indices} == {*around, index}
            )
        return {each for each, count in counts.items() if count > 1}

    def fused(self, jobs: list[Job]) -> list[list[Job]]:
        """One loop for all, unless the terms are so cheap that separate loops, which the compiler
        can vectorise, are quicker."""
        scatters = [job for job in jobs if isinstance(job.goal, Scatter)]
        deep = any(job.loops[1:] for job in jobs)
        if deep or len(scatters) > 4 or not self.is_cheap([job.amount for job in scatters]):
            return [jobs]
        sums = [job for job in jobs if job not in scatters]
        return [sums] * bool(sums) + [[job] for job in scatters]

    def run(self, around: Indices, index: Node | None, jobs: list[Job]) -> None:
        if index is None:
            for job in jobs:
                self.finish(job)
            return
        if around and not (jobs := [job for job in jobs if not self.as_inner(job)]):
            return
        fresh = [k for k, job in enumerate(jobs) if isinstance(job.goal, Node) and not job.place]
        for k in fresh:
            jobs[k] = jobs[k]._replace(place=self.room(jobs[k], around))
        parts = {
            job.place: self.book.temporary() for job in jobs if not around and self.is_long(job)
        }
        for kept in parts.values():
            self.line(f"{kept} = 0.0")
        before = len(self.known)
        self.line(f"for {self.counter(index)} in range({limits(index, self.spelled)}):")
        self.indent += "    "
        self.block((*around, index), [job._replace(loops=job.loops[1:]) for job in jobs])
        for name, kept in parts.items():
            self.line(
                f"if {self.counter(index)} % {_PART} == {_PART - 1}:  # Parts lose fewer digits."
            )
            self.line(f"    {kept}, {name} = {kept} + {name}, 0.0")
        self.indent = self.indent[4:]
        for name, kept in parts.items():
            self.line(f"{name} += {kept}")
        while len(self.known) > before:
            self.known.popitem()
        self.known |= {
            goal: Text(jobs[k].place) for k in fresh if isinstance(goal := jobs[k].goal, Node)
        }

    def is_long(self, job: Job) -> bool:
        """Whether it is a sum in f over the rows of a matrix. Its rounding would blur a search."""
        whole = job.goal in self.in_value and job.amount is not job.goal and "[" not in job.place
        return whole and any(e.op in ("cell", "entry") and e.args[1:] for e in walk([job.amount]))

    def as_inner(self, job: Job) -> bool:
        """Print the product of a row and a vector as one call, if that is what the job is."""
        goal, term = job.goal, job.amount
        if job.place or job.loops[1:] or not isinstance(goal, Node) or term is goal:
            return False
        rows = [self.row(arg, job.loops[0]) for arg in term.args if term.op == "mul"]
        if goal.op != "sum" or not rows or not all(rows):
            return False
        self.known[goal] = self.call("inner", *rows)
        return bool(self.name(goal))

    def row(self, each: Node, index: Node) -> str:
        """The whole array that an element runs through along this index, if there is one."""
        if each.op in ELEMENTS and each.args[-1] is index:
            length = self.shapes[each.value.rstrip("'")][-1]
            if (
                index.args != along(length, "").args
                or index in each.args[0].indices
                and each.args[1:]
            ):
                return ""
            code = self.leaf(each).code
        else:
            code = self.known[each].code if each in self.stored and each in self.known else ""
        ends = {f"[{self.counter(index)}]": "", f", {self.counter(index)}]": "]"}
        return next((code.removesuffix(e) + ends[e] for e in ends if code.endswith(e)), "")

    def room(self, job: Job, around: Indices) -> str:
        """A number or an array in which a job's result is gathered."""
        goal = job.goal
        assert isinstance(goal, Node)
        name = self.book.claim(self.steps[goal]) if goal in self.steps else self.book.temporary()
        start = "-np.inf" if goal.op == "largest" else "0.0"
        extra = [index for index in job.loops if index in goal.indices]
        if not extra:
            self.line(f"{name} = {start}")
            return name
        self.stored.add(goal)
        counts = ", ".join(map(self.count, extra))
        made = f"{name} = np.empty({f'({counts})' if extra[1:] else counts})"
        if any(index.indices[1:] for index in extra):
            self.line(made)
        else:
            self.allocations.append(made)
        if job.amount is not goal:
            self.line(f"{name}[:] = {start}")
        return f"{name}[{', '.join(map(self.ordinal, extra))}]"

    def finish(self, job: Job) -> None:
        goal, amount = job.goal, self.text(job.amount).code
        if isinstance(goal, Scatter):
            self.line(f"{goal.target}[{self.subscript(goal.element)}] += {amount}")
        elif not job.place:
            self.name(goal)
        elif job.amount is goal:
            self.line(f"{job.place} = {amount}")
        elif goal.op == "sum":
            self.line(f"{job.place} += {amount}")
        else:
            self.line(f"{job.place} = max({job.place}, {amount})")

    def call(self, function: str, *args: str) -> Text:
        return super().call(_QUICKER.get(function, function), *args)

    def counter(self, index: Node) -> str:
        key = index if self.nested else index.value
        if key not in self.counters:
            self.counters[key] = self.book.claim(index.value)
        return self.counters[key]

    def spelled(self, index: Node) -> Linear:
        return named(self.counter(index))

    def count(self, index: Node) -> str:
        text = limits(index, self.spelled)
        return text if text.isalnum() and not index.indices[1:] else f"len(range({text}))"

    def ordinal(self, index: Node) -> str:
        """How many values an index has had before this one."""
        place = self.spelled(index) + linear(index.args[0], self.spelled) * -1
        return str(place) if index.args[2] is ONE else f"({place})//{linear(index.args[2]).factor}"

    def subscript(self, leaf: Node) -> str:
        places = []
        for position, length in zip(leaf.args, self.shapes[leaf.value.rstrip("'")], strict=True):
            size = str(linear(extent(length)))
            if position.op in ELEMENTS:
                text = self.leaf(position).code
                places.append(
                    text if position.op == "label" else self.call("whole", text, size).code
                )
            else:  # Runs of positions are checked once, before any arithmetic.
                text = str(linear(position, self.spelled))
                places.append(text if run(position) else self.call("checked", text, size).code)
        return ", ".join(places)

    def leaf(self, each: Node) -> Text:
        if each.op == "index":
            return Text(f"float({self.counter(each)})")
        if each.op == "size":
            return Text(f"np.float64({each.value})")
        if each.op == "sum":
            return Text(f"np.float64({self.count(each.args[1])})")
        return Text(f"{self.identifiers[each.value]}[{self.subscript(each)}]")

    def operands(self, each: Node) -> list[Text]:
        return [self.known.get(arg) or self.leaf(arg) for arg in each.args]


def _ranks(order: list[Node]) -> dict[Node, int]:
    """The order of the loops: ranges that vary, a matrix's rows before its columns, the busiest."""
    work = Counter(index for each in order for index in each.indices)
    work.update(each.args[1] for each in order if each.op in REDUCTIONS)
    above: dict[Node, set[Node]] = defaultdict(set)
    for each in (each for each in order if each.op in ELEMENTS and each.args[1:]):
        for index in each.args[1].indices:
            above[index] |= {*each.args[0].indices} - {index}
    tied = {each for index in work if index.indices[1:] for each in index.indices}
    ranks: dict[Node, int] = {}
    while work:
        ready = (index for index in work if all(each in ranks for each in index.indices[:-1]))
        first = min(
            ready, key=lambda i: (i not in tied, not above[i] <= ranks.keys(), -work[i], i.value)
        )
        ranks[first] = len(ranks)
        del work[first]
    return ranks


def _is_count(each: Node) -> bool:
    return each.op == "sum" and each.args[0] is ONE


class _Either:
    def __init__(self, printer: Printer, nodes: set[Node | Scatter]) -> None:
        self.printer, self.nodes = printer, nodes

    def __contains__(self, each: object) -> bool:
        return each in self.nodes or each in self.printer
