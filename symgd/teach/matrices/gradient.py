"""What `diff` gives for a formula with arrays."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement, groupby
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import Array, Node, node
from symgd.formula.latex import aligned, numeral, symbol
from symgd.read import canonical
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.slopes import By, Target
from symgd.teach.matrices.solution import Solution, Step, distinct, in_layers
from symgd.teach.matrices.spelling import Latex
from symgd.teach.matrices.values import Values, shown
from symgd.teach.matrices.writer import Written
from symgd.teach.working.layout import Entry, Layout
from symgd.teach.working.steps import Line

_KINK = "This point is on a kink, where the slope is a matter of convention."


class _Layout(Layout):
    """A label is a node whose value is its text and its LaTeX."""

    def __init__(self, solution: Solution) -> None:
        lesson, network = solution.lesson, solution.network
        marks = {mark: _latex_label(lesson, (By(z),)) for z, mark in network.marks.items()}
        self._text, self._latex = solution.writer.text, Latex(solution.writer.products, marks)

    def plain(self, root: Node, own: str = "") -> str:
        return str(root.value[0]) if root.op == "label" else self._text(root)

    def typeset(self, root: Node, own: str = "") -> str:
        return str(root.value[1]) if root.op == "label" else self._latex(root)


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


def lettered(lesson: Lesson, target: Target, written: Written) -> Target:
    """With the subscripts that it needs, if it is written as an element."""
    letters = iter(written.letters)
    if not written.letters or any(by.places for by in target):
        return target
    return tuple(By(by.name, tuple(next(letters) for _ in lesson.shape(by.name))) for by in target)


class ArrayGradient(Sequence[str]):
    """The text of each derivative that was asked for, typeset in a notebook."""

    def __init__(self, lesson: Lesson, hessian: bool, steps: bool) -> None:
        self.lesson, self.formula, self.targets = lesson, lesson.formula, lesson.targets
        self.variables = tuple(dict.fromkeys(by.name for each in self.targets for by in each))
        self.solution, self._worked = Solution(lesson), steps
        self._notes: list[str] = []
        self._square = self._blocks() if hessian else []
        self._second = [*combinations_with_replacement(self._square, 2)]
        self._all = [*dict.fromkeys([*self.targets, *self._second])]
        self._shown = self.solution
        if steps and not lesson.network.layers:
            self._shown = Solution(in_layers(lesson, [each[0] for each in self.targets]))
        try:
            self._entries = self._working() if steps else self._results()
        except SymgdError:  # An inner function that is not real everywhere cannot have a name.
            self._shown = self.solution
            self._entries = self._working() if steps else self._results()
        self._layout = _Layout(self._shown)
        self._values = self._evaluated() if lesson.point else {}

    def _blocks(self) -> list[By]:
        chosen = [By(name) for name in self.variables]
        matrices = [by.name for by in chosen if len(self.lesson.shape(by.name)) > 1]
        if len(matrices) == len(chosen):
            self.lesson.check((chosen[0], chosen[0]))
        if matrices:
            self._notes += [f"Second derivatives in {', '.join(matrices)} have no matrix form."]
        return [by for by in chosen if by.name not in matrices]

    def _entry(self, what: Target | str, steps: list[Step]) -> Entry:
        """`what` is a derivative, or a name."""
        lesson, first = self._shown.lesson, steps[0].written
        if isinstance(what, str):
            by = By(what, first.letters)
            layer = {mark: z for z, mark in lesson.network.marks.items()}.get(what)
            slope = layer and _latex_label(lesson, (By(layer, first.letters),))
            label = lesson.subscripted(by), slope or _latex_name(by)
        else:
            target = lettered(lesson, what, first)
            label = lesson.label(target), _latex_label(lesson, target)
        return Entry(node("label", value=label), [Line(e.written.whole, e.rule) for e in steps])

    def _results(self) -> list[Entry]:
        solution = self.solution
        named: list[tuple[Any, Written]] = [*solution.definitions(self._all).items()]
        named += [(target, solution.answer(target)) for target in self._all]
        return [self._entry(what, [Step(written)]) for what, written in named]

    def _working(self) -> list[Entry]:
        """Forward through the layers, and then back."""
        worked, lesson = self._shown, self.lesson
        entries = [
            self._entry(n, [Step(worked.writer.write(e))]) for n, e in worked.forward.items()
        ]
        if inner := worked is not self.solution and [*worked.network.layers]:
            typed = Step(self.solution.writer.write(self.solution.forward[lesson.name]))
            rules = ["an inner function"] * len(inner) + ["in those names"]
            pairs = zip(entries, rules, strict=True)
            entries = [e._replace(lines=[e.lines[0]._replace(rule=rule)]) for e, rule in pairs]
            entries.insert(0, self._entry(lesson.name, [typed]))
        for name in self._back:
            first, *rest = worked.working((By(name),))
            first = first._replace(rule=f"{lesson.label((By(name),))}: {first.rule}")
            entries += self._chained(worked.network.marks[name], [first, *rest])
        for target in self._all:
            final = Step(self.solution.answer(target), "differentiate again")
            steps = worked.working(target) if len(target) == 1 else [final]
            if len(target) == 1 and worked is not self.solution:
                steps = [step for step in steps if not step.rule.startswith("put in")]
                final = final._replace(rule="put everything in")
                steps = distinct([*steps, final], worked.writer)
            entries += self._chained(target, steps)
        return entries

    def _chained(self, what: Target | str, steps: list[Step]) -> list[Entry]:
        """A new label wherever the subscripts change."""
        runs = groupby(steps, lambda step: step.written.letters)
        return [self._entry(what, [*run]) for _, run in runs]

    @property
    def _back(self) -> list[str]:
        """The layers whose slopes lead to those that were asked for."""
        return self._shown.network.after(self.variables)[::-1]

    @cached_property
    def _at(self) -> Values:
        return Values(self._shown.lesson)

    def _evaluated(self) -> dict[Any, tuple[Node, Any]]:
        lesson, network = self._shown.lesson, self._shown.network
        if missing := [name for name in self.formula.variables if name not in lesson.point]:
            example = (
                "[" * len(lesson.shape(missing[0])) + "1" + ",2]" * bool(lesson.shape(missing[0]))
            )
            example += ",[3,4]]" * (len(lesson.shape(missing[0])) > 1)
            raise SymgdError(
                f"give a value for {', '.join(missing[:12])}, as in {missing[0]}={example}."
            )
        arrays: dict[Any, Array] = {**network.layers, lesson.name: Array(network.root)}
        for name in self._back if self._worked else ():
            arrays[network.marks[name]] = self._shown.tidied((By(name),))
        arrays |= {target: self.solution.tidied(target) for target in self._all}
        labels = {
            what: self._entry(what, [Step(Written(e.node))]).left for what, e in arrays.items()
        }
        found = {what: (labels[what], self._at.floats(array)) for what, array in arrays.items()}
        self._notes += [_KINK] * self._at.on_kink()
        return found  # type: ignore[return-value]

    def _text(self, target: Target) -> str:
        return self.solution.writer.text(self.solution.answer(target).whole)

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, key: Any) -> Any:
        """By position, by the variable's name, or by a label such as df/dw."""
        if not isinstance(key, str):
            return [*map(self._text, self.targets)][key]
        named = {self.lesson.label(each): each for each in self.targets}
        named |= {each[0].name: each for each in self.targets if len(each) == 1}
        return self._text(named[key if key in named else canonical(key)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ArrayGradient | list | tuple) and list(self) == list(other)

    @property
    def values(self) -> list[Any]:
        """The value of each at the point, in its own shape. NaN is where there is none."""
        if not self._values:
            raise SymgdError("Ask for values with diff(formula, at=...).")
        return [self._values[target][1][()] for target in self.targets]

    @property
    def steps(self) -> list[tuple[str, str]]:
        """Each name that the derivatives use, with its definition."""
        definitions = self.solution.definitions(self._all).items()
        name, text = self.lesson.subscripted, self.solution.writer.text
        return [(name(By(z, each.letters)), text(each.whole)) for z, each in definitions]

    @property
    def hessian(self) -> list[list[str]]:
        """A block for each pair of the variables that are vectors or single numbers."""
        if not self._square:
            raise SymgdError("Ask for second derivatives with diff(formula, hessian=True).")
        return [[self._text((a, b)) for b in self._square] for a in self._square]

    def __repr__(self) -> str:
        blocks = [self._layout.text(self._entries)]
        if self._values:
            rows = (f"  {label.value[0]} = {shown(x)}" for label, x in self._values.values())
            blocks.append("\n".join(["At the point:", *rows]))
        return "\n\n".join(blocks + self._notes)

    def latex(self) -> str:
        blocks = [self._layout.latex(self._entries)]
        if self._values:
            rows = [f"{label.value[1]} &= {_matrix(x)}" for label, x in self._values.values()]
            blocks.append(aligned(rows))
        return "\n\n".join(blocks) + "".join(f"\n% {note}" for note in self._notes)

    def rows(self) -> list[tuple[str, str, str]]:
        """The LaTeX of each line's label, value and rule, for laying out in another way."""
        layout = self._layout
        return [
            (layout.latex_label(left) * (not k), layout.typeset(e.expression), layout.latex_note(e))
            for left, lines in self._entries
            for k, e in enumerate(lines)
        ]

    def _repr_latex_(self) -> str:
        return "\n\n".join(f"$$\n{block}\n$$" for block in self.latex().split("\n\n"))

    def report(self) -> dict[str, Any]:
        """The keys of `--json`."""
        lesson, layout, solution = self.lesson, self._layout, self.solution
        labels = [lesson.label(lettered(lesson, t, solution.answer(t))) for t in self.targets]
        report = {
            "formula": solution.reading(),
            "variables": self.variables,
            "hints": self.formula.hints,
            "gradient": [*self],
            "derivatives": dict(zip(labels, self, strict=True)),
            "shapes": [[*map(str, lesson.shape_of(target))] for target in self.targets],
            **({"hessian": self.hessian} if self._square else {}),
            "definitions": dict(self.steps),
            "latex": self.latex(),
        }
        if self._worked:
            report["steps"] = {
                layout.label(left): [
                    {"expression": layout.plain(line.expression), "rule": line.rule}
                    for line in lines
                ]
                for left, lines in self._entries
                if lines[-1].rule
            }
        if self._values:
            numbers = {what: _listed(x) for what, (_, x) in self._values.items()}
            gradient = [numbers[target] for target in self.targets]
            report["at"] = at = {
                "point": {name: _listed(self._at.of(x)) for name, x in lesson.point.items()},
                "value": numbers.pop(lesson.name),
                "layers": {what: x for what, x in numbers.items() if isinstance(what, str)},
                "gradient": gradient,
                "derivatives": dict(zip(labels, gradient, strict=True)),
                "kink": _KINK in self._notes,
            }
            if square := self._square:
                blocks = (
                    [self._at.floats(solution.tidied((a, b))) for b in square] for a in square
                )
                at["hessian"] = [[*map(_listed, row)] for row in blocks]
        return report


def _listed(values: Any) -> Any:
    return np.where(np.isfinite(values), values, np.array(None)).tolist()


def _matrix(values: Any) -> str:
    def written(x: float) -> str:
        return numeral(shown(x)) if np.isfinite(x) else r"\text{undefined}"

    if not values.ndim:
        return written(values)
    rows = (" & ".join(map(written, np.ravel(row))) for row in values)
    return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"
