"""The solution to a question: each derivative, and the working that leads to it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from symgd.formula.graph import ONE, Node, node, substitute, variable, walk
from symgd.teach.arithmetic.words import length
from symgd.teach.working.closed import Closed
from symgd.teach.working.exercise import Curve, Equation, Exercise, Target
from symgd.teach.working.forms import summed
from symgd.teach.working.layout import Entry, Layout
from symgd.teach.working.lowest import exact_form, lowest
from symgd.teach.working.steps import Line, worked
from symgd.teach.working.textbook import over, total


def solve(exercise: Exercise, targets: Sequence[Target], steps: bool = False) -> "Solution":
    kind = {Equation: _Implicit, Curve: _Parametric}.get(type(exercise), Solution)
    if kind is Solution and len(exercise.outputs) == 1 and not targets[0].kind:
        kind = _Stepped
    solution = kind(exercise, steps)
    solution.start(targets)
    for target in targets:
        solution.find(target)
    return solution


class Solution:
    """For functions of independent variables."""

    def __init__(self, exercise: Exercise, steps: bool) -> None:
        self.exercise, self.steps, self.layout = exercise, steps, Layout(exercise)
        self.entries: list[Entry] = []
        self.graphs = {Target(name): graph for name, graph in exercise.outputs.items()}
        self.definitions: dict[Node, Node] = {}  # the named parts of an enormous closed form

    def start(self, targets: Sequence[Target]) -> None:
        """Write the question out."""
        self.entries += [Entry(name, [Line(graph)]) for name, graph in self.graphs.items()]

    def find(self, target: Target) -> Node:
        """The derivative, after those that lead to it."""
        name, by, kind = target
        if kind:
            return self._combined(target)
        for order in range(1, len(by) + 1):
            if (stage := Target(name, by[:order])) not in self.graphs:
                lines = self.derive(stage, self.graphs[Target(name, by[: order - 1])])
                self.graphs[stage] = lines[-1].expression
                if self.steps or order == len(by) or len(by) <= 6:
                    self._write(stage, lines)
        return self.graphs[target]

    def _write(self, left: Target | Node, lines: list[Line]) -> None:
        plain, kept = self.layout.plain, lines[:1]
        for line in lines[1:] if self.steps else ():
            if plain(line.expression) != plain(kept[-1].expression):
                kept.append(line)
        self.entries.append(Entry(left, kept if self.steps else [Line(lines[-1].expression)]))

    def derive(self, target: Target, source: Node) -> list[Line]:
        """The derivative of `source` by the target's last variable. The last line is the result."""
        return [*self._worked(source, target.by[-1]), self._result(target)]

    def _worked(
        self, source: Node, x: str, moving: Mapping[Node, Node] | None = None
    ) -> list[Line]:
        return worked(source, x, {variable(x): ONE, **(moving or {})}) if self.steps else []

    def _result(self, target: Target) -> Line:
        exercise = self.exercise
        together = type(exercise) is not Exercise
        return Line(lowest(exercise.tidied(target), exercise.tidier, together), "tidied")

    def _combined(self, target: Target) -> Node:
        exercise = self.exercise
        slopes = [self.find(Target(name, (x,))) for name in target.functions for x in target.by]
        first = Line(exercise.truth(target), "the determinant of these")
        if target.kind == "directional":
            norm = exact_form(exercise.length) or exercise.length
            units = [exact_form(over(u, norm)) or over(u, norm) for u in exercise.direction]
            products = (node("mul", *pair) for pair in zip(slopes, units, strict=True))
            says = f"the gradient times the unit vector ({', '.join(['{}'] * len(units))})"
            first = Line(total((1, each) for each in products), says, tuple(units))
        result = lowest(exercise.tidier.tidy(first.expression), exercise.tidier)
        self.graphs[target] = result
        self._write(target, [first, Line(result, "tidied")])
        return result


class _Stepped(Solution):
    """For one function, of any size: its steps keep their names, and enormous parts get some."""

    def start(self, targets: Sequence[Target]) -> None:
        formula, layout = self.exercise.formula, self.layout
        self.closed = closed = Closed(formula, min(2, max(len(t.by) for t in targets)))
        if not closed.steps and not self.steps:
            for step, name in formula.steps.items():
                if step.args and step is not formula.root:
                    layout.named |= {step: name, closed.tidier.tidy(step): name}
            layout.named = {step: name for step, name in layout.named.items() if step.args}
            used = set(walk([formula.root]))
            for step, name in formula.steps.items():
                if step in layout.named and step in used:
                    self.entries.append(Entry(variable(name), [Line(step)]))
        self.graphs = dict.fromkeys(self.graphs, closed.root)
        self._define(closed.root)
        super().start(targets)

    def _define(self, graph: Node) -> None:
        closed = self.closed
        for step, body in closed.needed([graph]).items() if closed.steps else ():
            if step not in self.definitions:
                self.definitions[step] = body
                lines = []
                if step in closed.origins:
                    name, by, source = closed.origins[step]
                    self.layout.marks[step] = Target(name, by)
                    lines = self._worked(source, by[-1], closed.slopes[by[-1]])
                self._write(step, [*lines, Line(body, "tidied" * bool(lines))])

    def derive(self, target: Target, source: Node) -> list[Line]:
        x, closed = target.by[-1], self.closed
        graph = lowest(closed.partial(source, x), closed.tidier)
        self._define(graph)
        return [*self._worked(source, x, closed.slopes[x]), Line(graph, "tidied")]


class _Implicit(Solution):
    def start(self, targets: Sequence[Target]) -> None:
        left, right = self.exercise.formula.root.args
        self.entries.append(Entry(left, [Line(right)]))

    def derive(self, target: Target, source: Node) -> list[Line]:
        exercise, (name, (*earlier, x), _) = self.exercise, target
        first = Target(name, (x,))
        unknown = variable(f"{name}'" if len(exercise.variables) == 1 else f"{name}_{x}")
        self.layout.marks[unknown] = first
        moving = {variable(name): unknown}
        result = self._result(target)
        if earlier:
            lines = self._worked(source, x, moving)
            if lines and unknown in walk([lines[-1].expression]):
                put = substitute(lines[-1].expression, {unknown: self.find(first)})
                lines.append(Line(put, "with the value of {}", (unknown,)))
            return [*lines, result, Line(self._on_the_curve(result.expression), "by the equation")]
        if self.steps:
            sides = [self._worked(side, x, moving) for side in exercise.formula.root.args]
            for lines in sides:
                self._write(lines[0].expression, lines[1:])
            left, right = (exercise.tidier.tidy(lines[-1].expression) for lines in sides)
            self._write(left, [Line(right, "both sides have the same derivative")])
        return [Line(result.expression, "solved for {}", (unknown,))]

    def _on_the_curve(self, graph: Node) -> Node:
        """Where one side of the equation is a factor, the other takes its place if shorter."""
        tidier, sides = self.exercise.tidier, self.exercise.formula.root.args
        long, short = sorted(sides, key=length, reverse=True)
        [(product, scale)] = tidier.single(tidier.form(long)).items()
        atoms = [atom for atom, n in product if n == 1 and atom in tidier.inside]
        if len(product) != 1 or not atoms:
            return graph
        parts = []
        for factors, c in tidier.form(graph).items():
            n = dict(factors).get(atoms[0], 0)
            ratio = tidier.times(
                summed([(1 / Fraction(scale), tidier.form(short))]), tidier.atom(atoms[0], -1)
            )
            parts.append((1, tidier.times({factors: c}, tidier.power(ratio, n))))
        shorter = tidier.spell(summed(parts))
        return shorter if length(shorter) < length(graph) else graph


class _Parametric(Solution):
    def derive(self, target: Target, source: Node) -> list[Line]:
        exercise, x = self.exercise, target.by[-1]
        assert isinstance(exercise, Curve)
        if x not in exercise.outputs:
            return super().derive(target, source)
        t = exercise.parameter
        speed = self.find(Target(x, (t,)))
        if len(target.by) == 1:
            rise, top = self.find(Target(target.name, (t,))), f"d{target.name}/d{t}"
        else:
            rise = lowest(
                exercise.tidier.tidy(exercise.slope(source, target.name, t)), exercise.tidier
            )
            top = "that"
            if self.steps:
                first, *lines = self._worked(source, t)
                self._write(first.expression, [*lines, Line(rise, "tidied")])
        return [Line(node("div", rise, speed), f"{top} over d{x}/d{t}"), self._result(target)]
