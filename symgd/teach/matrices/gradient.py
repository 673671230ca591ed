"""What `diff` gives for a formula with arrays."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import Array
from symgd.formula.latex import aligned, numeral
from symgd.read import canonical
from symgd.read.source import listing
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.page import Page
from symgd.teach.matrices.slopes import By, Target
from symgd.teach.matrices.solution import Solution, in_layers
from symgd.teach.matrices.values import Values, shown
from symgd.teach.working.layout import Entry

_KINK = "This point is on a kink, where the slope is a matter of convention."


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
        self._page, self._entries = self._laid_out()
        self._values = self._evaluated() if lesson.point else {}

    def _blocks(self) -> list[By]:
        chosen = [By(name) for name in self.variables]
        matrices = [by.name for by in chosen if len(self.lesson.shape(by.name)) > 1]
        if len(matrices) == len(chosen):
            self.lesson.check((chosen[0], chosen[0]))
        if matrices:
            self._notes += [f"Second derivatives in {', '.join(matrices)} have no matrix form."]
        return [by for by in chosen if by.name not in matrices]

    def _laid_out(self) -> tuple[Page, list[Entry]]:
        if self._worked and not self.lesson.network.layers:
            with suppress(SymgdError):  # An inner function may have no form as an array.
                page = Page(Solution(in_layers(self.lesson, [each[0] for each in self.targets])))
                return page, page.working(self._all, self.solution)
        page = Page(self.solution)
        return page, page.working(self._all, self.solution) if self._worked else page.results(
            self._all
        )

    @cached_property
    def _at(self) -> Values:
        return Values(self._page.lesson)

    def _evaluated(self) -> dict[Target | str, Any]:
        """Of the layers, the formula and the derivatives."""
        page, lesson = self._page, self.lesson
        if missing := [name for name in self.formula.variables if name not in lesson.point]:
            example = ("1", "[1,2]", "[[1,2],[3,4]]")[len(lesson.shape(missing[0]))]
            raise SymgdError(f"give a value for {listing(missing)}, as in {missing[0]}={example}.")
        arrays: dict[Target | str, Array] = {lesson.name: Array(page.network.root)}
        for name in page.back(self._all) if self._worked else ():
            arrays[page.network.marks[name]] = page.solution.tidied((By(name),))
        arrays |= {target: self.solution.tidied(target) for target in self._all}
        self._notes += [_KINK] * self._at.on_kink()
        found: dict[Target | str, Any] = {z: self._at.layer(z) for z in page.network.layers}
        return found | {what: self._at.floats(array) for what, array in arrays.items()}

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
        return [self._values[target][()] for target in self.targets]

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
        page = self._page
        blocks = [page.text(self._entries)]
        if self._values:
            rows = (f"  {page.label(page.left(e))} = {shown(x)}" for e, x in self._values.items())
            blocks.append("\n".join(["At the point:", *rows]))
        return "\n\n".join(blocks + self._notes)

    def latex(self) -> str:
        page = self._page
        blocks = [page.latex(self._entries)]
        if self._values:
            rows = [
                f"{page.typeset(page.left(e))} &= {_matrix(x)}" for e, x in self._values.items()
            ]
            blocks.append(aligned(rows))
        return "\n\n".join(blocks) + "".join(f"\n% {note}" for note in self._notes)

    def rows(self) -> list[tuple[str, str, str]]:
        """The LaTeX of each line's label, value and rule, for laying out in another way."""
        layout = self._page
        return [
            (layout.latex_label(left) * (not k), layout.typeset(e.expression), layout.latex_note(e))
            for left, lines in self._entries
            for k, e in enumerate(lines)
        ]

    def _repr_latex_(self) -> str:
        return "\n\n".join(f"$$\n{block}\n$$" for block in self.latex().split("\n\n"))

    def report(self) -> dict[str, Any]:
        """The keys of `--json`."""
        lesson, layout, solution = self.lesson, self._page, self.solution
        labels = [layout.label(layout.left(t, solution.answer(t).letters)) for t in self.targets]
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
            numbers = {what: _listed(x) for what, x in self._values.items()}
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
