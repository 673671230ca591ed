"""The lines that `diff` shows for arrays: the results alone, or with their working."""

from collections.abc import Sequence
from itertools import groupby

from symgd.formula.graph import Node, node
from symgd.formula.latex import symbol
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.slopes import By, Target
from symgd.teach.matrices.solution import Solution, Step, distinct
from symgd.teach.matrices.spelling import Latex
from symgd.teach.matrices.writer import Written
from symgd.teach.working.layout import Entry, Layout
from symgd.teach.working.steps import Line


class Page(Layout):
    """A label is a node whose value is its text and its LaTeX."""

    def __init__(self, solution: Solution) -> None:
        self.solution, self.lesson, self.network = solution, solution.lesson, solution.network
        self._layers = {mark: name for name, mark in self.network.marks.items()}
        marks = {mark: _latex_label(self.lesson, (By(z),)) for mark, z in self._layers.items()}
        self._text, self._latex = solution.writer.text, Latex(solution.writer.products, marks)

    def plain(self, root: Node, own: str = "") -> str:
        return str(root.value[0]) if root.op == "label" else self._text(root)

    def typeset(self, root: Node, own: str = "") -> str:
        return str(root.value[1]) if root.op == "label" else self._latex(root)

    def left(self, what: Target | str, letters: tuple[str, ...] = ()) -> Node:
        """The label of a derivative or of a name, with subscripts if it is for one element."""
        lesson = self.lesson
        if not isinstance(what, str):
            target = _lettered(lesson, what, letters)
            return node("label", value=(lesson.label(target), _latex_label(lesson, target)))
        by, layer = By(what, letters), self._layers.get(what)
        typeset = _latex_label(lesson, (By(layer, letters),)) if layer else _latex_name(by)
        return node("label", value=(lesson.subscripted(by), typeset))

    def _entries(self, what: Target | str, *steps: Step) -> list[Entry]:
        """With a new label wherever the subscripts change."""
        return [
            Entry(self.left(what, letters), [Line(step.written.whole, step.rule) for step in run])
            for letters, run in groupby(steps, lambda step: step.written.letters)
        ]

    def results(self, targets: Sequence[Target]) -> list[Entry]:
        named: list[tuple[Target | str, Written]] = [*self.solution.definitions(targets).items()]
        named += [(target, self.solution.answer(target)) for target in targets]
        return [entry for what, written in named for entry in self._entries(what, Step(written))]

    def back(self, targets: Sequence[Target]) -> list[str]:
        """The layers whose slopes lead to these derivatives, from the last."""
        return self.network.after(by.name for target in targets for by in target)[::-1]

    def working(self, targets: Sequence[Target], typed: Solution) -> list[Entry]:
        """Forward through the layers, and then back. `typed` has only the user's own."""
        solution, name, entries = self.solution, self.lesson.name, list[Entry]()
        invented = bool(self.network.layers) and not typed.network.layers
        if invented:
            entries += self._entries(name, Step(typed.writer.write(typed.forward[name])))
        for each, array in solution.forward.items():
            rule = ("in those names" if each == name else "an inner function") * invented
            entries += self._entries(each, Step(solution.writer.write(array), rule))
        for layer in self.back(targets):
            first, *rest = solution.working((By(layer),), put_in=True)
            first = first._replace(rule=f"{self.lesson.label((By(layer),))}: {first.rule}")
            entries += self._entries(self.network.marks[layer], first, *rest)
        for target in targets:
            steps = solution.working(target, put_in=not invented) if len(target) == 1 else []
            if invented or not steps:
                rule = "put everything in" if steps else "differentiate again"
                steps = distinct([*steps, Step(typed.answer(target), rule)], solution.writer)
            entries += self._entries(target, *steps)
        return entries


def _latex_name(by: By) -> str:
    name, places = symbol(by.name), [symbol(str(place)) for place in by.places]
    below = ("" if all(place.isalpha() for place in places) else ",").join(places)
    return f"{f'({name})' if '_' in name else name}_{{{below}}}" if places else name


def _latex_label(lesson: Lesson, target: Target) -> str:
    runs = ((_latex_name(by), len([*run])) for by, run in groupby(target))
    below = r" \, ".join(rf"\partial {name}{'^{2}' * (k > 1)}" for name, k in runs)
    if len(target) == 2 and all(lesson.shape(by.name) and not by.places for by in target):
        below = r" \, ".join(rf"\partial {_latex_name(by)}" for by in target) + r"^{\top}"
    return rf"\frac{{\partial{'^{2}' * (len(target) > 1)} {symbol(lesson.name)}}}{{{below}}}"


def _lettered(lesson: Lesson, target: Target, letters: Sequence[str]) -> Target:
    if not letters or any(by.places for by in target):
        return target
    spare = iter(letters)
    return tuple(By(by.name, tuple(next(spare) for _ in lesson.shape(by.name))) for by in target)
