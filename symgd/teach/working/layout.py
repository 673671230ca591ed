"""Derivatives and their working, laid out as plain text or as LaTeX."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from symgd.formula.graph import Formula, Node, fold, node, number, variable, walk
from symgd.formula.latex import aligned, latex, symbol
from symgd.formula.text import text
from symgd.teach.working.closed import Closed
from symgd.teach.working.steps import Line, worked

_WIDEST = 64  # past this, a line no longer sets the column of the notes


class Entry(NamedTuple):
    """A function, or its derivative by some variables, and a chain of things that equal it."""

    name: str
    by: tuple[str, ...]
    lines: list[Line]


class Working:
    def __init__(
        self, formula: Formula, closed: Closed, graphs: Mapping[tuple[str, ...], Node], steps: bool
    ) -> None:
        self.formula, self.closed, self.steps = formula, closed, steps
        letters = {*formula.variables, *formula.params, *formula.steps.values()}
        self.name = next((name for name in "fgFh" if name not in letters), "objective")
        self.partial = len(formula.variables) > 1
        self.named: dict[Node, str] = {}  # the user's steps, inside closed forms
        self.entries: list[Entry] = []
        if not closed.steps and not steps:
            for step, name in formula.steps.items():
                if step.args and step is not formula.root:
                    self.named |= {step: name, closed.tidier.tidy(step): name}
            self.named = {step: name for step, name in self.named.items() if step.args}
            used = set(walk([formula.root]))
            for step, name in formula.steps.items():
                if step in self.named and step in used:
                    self.entries.append(Entry(name, (), [Line(step)]))
        self._listed: set[Node] = set()
        self._add(self.name, (), closed.root)
        for by, graph in graphs.items():
            self._add(self.name, by, graph, graphs.get(by[:-1], closed.root))

    def _add(self, name: str, by: tuple[str, ...], graph: Node, source: Node | None = None) -> None:
        closed = self.closed
        for step, body in closed.needed([graph]).items() if closed.steps else ():
            if step not in self._listed:
                self._listed.add(step)
                _, over, parent = closed.origins.get(step, ("", (), None))
                self.entries.append(Entry(step.value, (), self._lines(body, parent, over)))
        self.entries.append(Entry(name, by, self._lines(graph, source, by)))

    def _lines(self, graph: Node, source: Node | None, by: tuple[str, ...]) -> list[Line]:
        """`graph`, with its working if it is the derivative of `source`."""
        if not (self.steps and source):
            return [Line(graph)]
        lines = worked(source, by[-1], self.closed.slopes[by[-1]])
        if self.plain(lines[-1].expression) != self.plain(graph):
            lines.append(Line(graph, "tidied"))
        return lines

    def label(self, name: str, by: tuple[str, ...]) -> str:
        if not by:
            own = name == self.name and len(self.formula.variables) <= 8
            return f"{name}({', '.join(self.formula.variables)})" if own else name
        if len(by) == 1:
            return f"d{name}/d{by[0]}"
        return f"d^2{name}/d{by[0]}" + ("^2" if by[0] == by[1] else f" d{by[1]}")

    def latex_label(self, name: str, by: tuple[str, ...]) -> str:
        if not by:
            own = name == self.name and len(self.formula.variables) <= 8
            return symbol(name) + f"({', '.join(map(symbol, self.formula.variables))})" * own
        d = self._d
        below = [f"{d} {symbol(x)}" for x in by]
        if len(by) == 1:
            return rf"\frac{{{d} {symbol(name)}}}{{{below[0]}}}"
        both = below[0] + "^{2}" if by[0] == by[1] else r" \, ".join(below)
        return rf"\frac{{{d}^{{2}} {symbol(name)}}}{{{both}}}"

    @property
    def _d(self) -> str:
        return r"\partial" if self.partial else "d"

    def _exact(self, root: Node) -> Node:
        """With halves as fractions, unless the formula itself is written in decimals."""

        def rebuild(each: Node, args: list[Node]) -> Node:
            if each.op == "number" and each.value.denominator > 1:
                top, bottom = map(Fraction, each.value.as_integer_ratio())
                return node("div", number(top), number(bottom))
            return node(each.op, *args, value=each.value)

        return root if self.closed.tidier.decimals else fold([root], rebuild)[root]

    def plain(self, root: Node, own: str = "") -> str:
        """One expression as text. `own` is the name of the step that it defines, if any."""
        root = self._exact(root)
        names = dict(self.named)
        for each in walk([root]):
            if each.op == "d":
                names[each] = f"d/d{each.value}[{text(each.args[0])}]"
        return names[root] if names.get(root, own) != own else text(root, names)

    def typeset(self, root: Node, own: str = "") -> str:
        names = {step: symbol(name) for step, name in self.named.items() if name != own}
        for step in filter(self.closed.origins.__contains__, walk([root])):
            names[step] = self.latex_label(*self.closed.origins[step][:2])
        return latex(self._exact(root), names, self._d)

    def note(self, line: Line) -> str:
        if line.inner:
            return f"{line.rule}, and chain rule with inner function {self.plain(line.inner)}"
        return line.rule

    def text(self) -> str:
        blocks = []
        for name, by, lines in self.entries:
            label = self.label(name, by)
            rows = [f"{label} = {self.plain(lines[0].expression, name)}"]
            rows += [f"{' ' * len(label)} = {self.plain(line.expression)}" for line in lines[1:]]
            column = max((len(row) for row in rows if len(row) <= _WIDEST), default=0)
            notes = [f"   # {self.note(line)}" if line.rule else "" for line in lines]
            rows = [(r.ljust(column) + n).rstrip() for r, n in zip(rows, notes, strict=True)]
            blocks.append("\n" * (len(rows) > 1) + "\n".join(rows))
        return "\n".join(blocks)

    def latex(self) -> str:
        rows = []
        for name, by, lines in self.entries:
            label = self.latex_label(*self.closed.origins.get(variable(name), (name, by))[:2])
            for line in lines:
                note = line.rule.replace("_", r"\_")
                note = rf" && \text{{{note}}}" if note else ""
                if line.inner:
                    inner = self.typeset(line.inner)
                    note = rf"{note[:-1]}, and chain rule with inner function }} {inner}"
                rows.append(f"{label} &= {self.typeset(line.expression, name)}{note}".strip())
                label = ""
        return aligned(rows)
