"""Derivatives and their working, laid out as plain text or as LaTeX."""

from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from symgd.formula.graph import ONE, Node, fold, node, number, walk
from symgd.formula.latex import aligned, latex, symbol
from symgd.formula.text import text
from symgd.teach.arithmetic.words import length
from symgd.teach.working.breaks import WIDEST, broken, visible
from symgd.teach.working.exercise import Exercise, Target
from symgd.teach.working.steps import Line

_WIDEST = 64  # past this, a line no longer sets the column of the notes


class Entry(NamedTuple):
    """A function, a derivative or an expression, and a chain of things that equal it."""

    left: Target | Node
    lines: list[Line]


class Layout:
    """`named` has the user's steps, and `marks` the names that stand for derivatives."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        plain = type(exercise) is Exercise
        self.arguments = exercise.formula.variables if plain else ()
        self.d = r"\partial" if len(self.arguments or exercise.variables) > 1 else "d"
        self.named: dict[Node, str] = {}
        self.marks: dict[Node, Target] = {}

    def label(self, left: Target | Node) -> str:
        if isinstance(left, Node):
            return self.plain(left)
        if left.kind == "determinant":
            return f"det J = {left.label}"
        if left.by or not 0 < len(self.arguments) <= 8:
            return left.label
        return f"{left.name}({', '.join(self.arguments)})"

    def latex_label(self, left: Target | Node) -> str:
        if isinstance(left, Node):
            return self.typeset(left)
        name, by, kind = left
        if kind == "directional":
            return rf"D_{{u}} {symbol(name)}"
        if kind:
            top, bottom = (", ".join(map(symbol, names)) for names in (left.functions, by))
            return rf"\frac{{\partial({top})}}{{\partial({bottom})}}"
        if not by:
            own = 0 < len(self.arguments) <= 8
            return symbol(name) + f"({', '.join(map(symbol, self.arguments))})" * own
        below = (f"{self.d} {symbol(x)}{_raised(len(list(run)))}" for x, run in groupby(by))
        joined = r" \, ".join(below)
        return rf"\frac{{{self.d}{_raised(len(by))} {symbol(name)}}}{{{joined}}}"

    def _exact(self, root: Node) -> Node:
        """With halves as fractions, unless the formula itself is written in decimals."""

        def rebuild(each: Node, args: list[Node]) -> Node:
            if each.op == "number" and each.value.denominator > 1:
                top, bottom = map(Fraction, each.value.as_integer_ratio())
                return node("div", number(top), number(bottom))
            return node(each.op, *args, value=each.value)

        return root if self.decimals else fold([root], rebuild)[root]

    @cached_property
    def decimals(self) -> bool:
        nodes = walk([self.exercise.formula.root])
        return any(each.op == "number" and each.value.denominator > 1 for each in nodes)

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
        for step in filter(self.marks.__contains__, walk([root])):
            label = self.latex_label(self.marks[step])
            squared = any(each.op == "pow" and each.args[0] is step for each in walk([root]))
            names[step] = rf"\left({label}\right)" if squared else label
        return latex(self._exact(root), names, self.d)

    def note(self, line: Line) -> str:
        return line.rule.format(*map(self.plain, line.parts))

    def text(self, entries: list[Entry]) -> str:
        blocks, spaced = [], False
        for left, lines in entries:
            label = self.label(left)
            rows = [f"{label} = {self.plain(lines[0].expression, label)}"]
            rows += [f"{' ' * len(label)} = {self.plain(line.expression)}" for line in lines[1:]]
            column = max((len(row) for row in rows if len(row) <= _WIDEST), default=0)
            notes = [f"   # {self.note(line)}" if line.rule else "" for line in lines]
            rows = [(r.ljust(column) + n).rstrip() for r, n in zip(rows, notes, strict=True)]
            gap, spaced = spaced or any(notes), any(notes)
            blocks.append("\n" * gap + "\n".join(rows))
        return "\n".join(blocks)

    def latex_note(self, line: Line) -> str:
        parts = (rf"}} {self.typeset(part)} \text{{" for part in line.parts)
        words = line.rule.replace("_", r"\_").format(*parts)
        return rf"\text{{{words}}}".removesuffix(r" \text{}") if words else ""

    def latex(self, entries: list[Entry]) -> str:
        """The notes stand in a column or, if that would be too wide, each under its line."""
        written = [
            (
                self.latex_label(left) * (not k),
                self._rows(line.expression, self.label(left)),
                self.latex_note(line),
            )
            for left, lines in entries
            for k, line in enumerate(lines)
        ]
        widest = max(visible(row) for _, parts, _ in written for row in parts)
        beside = widest + max(visible(note) for *_, note in written) <= 1.25 * WIDEST
        rows = []
        for label, (first, *more), note in written:
            rows += [f"{label} &= {first}".strip(), *(rf"&\quad {row}" for row in more)]
            if note and beside:
                rows[-1] += f" && {note}"
            elif note:
                rows.append(rf"&\qquad {note}")
        return aligned(rows)

    def _rows(self, root: Node, own: str) -> list[str]:
        """A fraction cannot be broken, so a long numerator is taken out of it."""
        written = self.typeset(root, own)
        if visible(written) <= WIDEST:
            return [written]

        def opened(each: Node, args: list[Node]) -> Node:
            if (
                each.op == "div"
                and length(args[0]) < 2000
                and visible(self.typeset(args[0])) > WIDEST - 10
            ):
                return node("mul", node("div", ONE, args[1]), args[0])
            return node(each.op, *args, value=each.value)

        return broken(self.typeset(fold([root], opened)[root], own))


def _raised(count: int) -> str:
    return f"^{{{count}}}" if count > 1 else ""
