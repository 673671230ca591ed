"""What `diff` gives: derivatives as a textbook writes them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Node
from symgd.formula.latex import aligned, numeral, symbol
from symgd.formula.text import text
from symgd.read import canonical
from symgd.teach.working.exercise import Equation, Exercise, Target
from symgd.teach.working.solution import solve
from symgd.teach.working.textbook import names_in
from symgd.teach.working.values import Evaluator, Value

_MOST_IN_HESSIAN = 200
_MIDPOINT = "This point is on a kink. Where the slope jumps, this is its midpoint."
_EDGE = "This point is on a kink, a jump or an edge of the domain."


class Gradient(Sequence[Any]):
    """A sympy expression for each derivative that was asked for, typeset in a notebook.

    Where a closed form would be enormous, they are written in the symbols that `steps` defines.
    """

    def __init__(self, exercise: Exercise, hessian: bool, steps: bool) -> None:
        self.exercise, self.formula, self.variables = exercise, exercise.formula, exercise.variables
        if (hessian or exercise.ask) and len(self.variables) > _MOST_IN_HESSIAN:
            raise SymgdError(
                f"a Hessian is written out for at most {_MOST_IN_HESSIAN} variables. "
                "Choose some with --wrt."
            )
        self.symbols: dict[str, Any] = {}
        self.targets = exercise.targets()
        self._second = exercise.second_derivatives() if hessian else []
        self.solution = solve(exercise, [*self.targets, *self._second], steps)
        self.graphs = self.solution.graphs
        self._values = self._evaluated() if exercise.point else {}

    def _evaluated(self) -> dict[Target, Value]:
        exercise = self.exercise
        if missing := [name for name in self.formula.variables if name not in exercise.point]:
            raise SymgdError(f"give a value for {', '.join(missing[:12])}, as in {missing[0]}=1.")
        evaluator = Evaluator(exercise, self.solution.definitions)
        heights = [] if isinstance(exercise, Equation) else map(Target, exercise.outputs)
        wanted = [*heights, *self.targets, *self._second]
        return {target: evaluator.value(target, self.graphs[target]) for target in wanted}

    def _sympy(self, graph: Node) -> Any:
        import sympy

        from symgd.derive.symbolic import to_sympy

        return to_sympy(graph, {n: self.symbols.get(n, sympy.Symbol(n)) for n in names_in([graph])})

    @cached_property
    def _expressions(self) -> list[Any]:
        return [self._sympy(self.graphs[target]) for target in self.targets]

    @property
    def values(self) -> list[float | None]:
        """The value of each at the point, or None where there is none."""
        if not self._values:
            raise SymgdError("Ask for values with diff(formula, at=...).")
        return [_float(self._values[target]) for target in self.targets]

    @property
    def steps(self) -> list[tuple[Any, Any]]:
        """Each symbol with its definition, which uses only those before it."""
        definitions = self.solution.definitions.items()
        return [(self._sympy(name), self._sympy(body)) for name, body in definitions]

    @cached_property
    def hessian(self) -> Any:
        """The second derivatives, as a sympy matrix."""
        import sympy

        if not self._second:
            raise SymgdError("Ask for second derivatives with diff(formula, hessian=True).")
        return sympy.Matrix(self._square({t: self._sympy(self.graphs[t]) for t in self._second}))

    def _square(self, found: dict[Target, Any]) -> list[list[Any]]:
        entries = {target.by: found[target] for target in self._second}
        names = self.variables
        return [[entries.get((x, y), entries.get((y, x))) for y in names] for x in names]

    def __len__(self) -> int:
        return len(self.targets)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._expressions)

    def __getitem__(self, key: Any) -> Any:
        """By position, by the variable's name, or by a label such as df/dx."""
        if not isinstance(key, str):
            return self._expressions[key]
        pairs = list(zip(self.targets, self, strict=True))
        named = {t.label: e for t, e in pairs} | {t.by[0]: e for t, e in pairs if len(t.by) == 1}
        return named[key if key in named else canonical(key)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gradient | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        shown = self.solution.layout.text(self.solution.entries)
        if not self._values:
            return shown
        rows = [f"At {', '.join(f'{n} = {text(x)}' for n, x in self._point.items())}:"]
        for target, value in self._values.items():
            exact = f"= {text(value.exact)} " if value.exact and self._tells(value) else ""
            rows.append(
                f"  {target.label} {exact}{'≈' if value.is_rounded else '='} {value.rounded}"
            )
        return "\n".join([shown, "", *rows, *self._caveats])

    def latex(self) -> str:
        layout = self.solution.layout
        shown = layout.latex(self.solution.entries)
        if not self._values:
            return shown
        place = r",\; ".join(f"{symbol(n)} = {layout.typeset(x)}" for n, x in self._point.items())
        rows = [rf"\text{{At }} & {place}"]
        for target, value in self._values.items():
            label = layout.latex_label(target) if target.by else symbol(target.name)
            exact = (
                f"= {layout.typeset(value.exact)} " if value.exact and self._tells(value) else ""
            )
            digits = r"\text{undefined}" if value.number is None else numeral(value.rounded)
            rows.append(f"{label} &{exact}" + (r"\approx " if value.is_rounded else "= ") + digits)
        return f"{shown}\n\n{aligned(rows)}" + "".join(f"\n% {c}" for c in self._caveats)

    def rows(self) -> list[tuple[str, str, str]]:
        """The LaTeX of each line's label, value and rule, for laying out in another way."""
        layout = self.solution.layout
        return [
            (
                layout.latex_label(left) * (not k),
                layout.typeset(line.expression, layout.label(left)),
                layout.latex_note(line),
            )
            for left, lines in self.solution.entries
            for k, line in enumerate(lines)
        ]

    def _repr_latex_(self) -> str:
        return "\n\n".join(f"$$\n{block}\n$$" for block in self.latex().split("\n\n"))

    @property
    def _point(self) -> dict[str, Node]:
        return {**self.exercise.values, **self.exercise.point}

    @property
    def _caveats(self) -> list[str]:
        kinks = [value for value in self._values.values() if value.kink]
        return [_MIDPOINT if any(value.midpoint for value in kinks) else _EDGE] if kinks else []

    def _tells(self, value: Value) -> bool:
        """Does the closed form say more than the digits?"""
        return value.is_rounded or ("." in value.rounded and not self.solution.layout.decimals)

    def report(self) -> dict[str, Any]:
        """The keys of `--json`."""
        solution, layout = self.solution, self.solution.layout

        def arranged(found: dict[Target, Any]) -> dict[str, Any]:
            listed = [found[target] for target in self.targets]
            report = {"gradient": listed, "derivatives": {t.label: found[t] for t in self.targets}}
            if len({target.name for target in self.targets}) > 1:
                rows = groupby(self.targets, lambda target: target.name)
                report["jacobian"] = [[found[target] for target in row] for _, row in rows]
            return report | ({"hessian": self._square(found)} if self._second else {})

        report = {
            "formula": self.exercise.reading(),
            "variables": self.variables,
            "hints": self.formula.hints,
            **arranged({t: text(self.graphs[t]) for t in (*self.targets, *self._second)}),
            "definitions": {name.value: text(body) for name, body in solution.definitions.items()},
            "latex": self.latex(),
        }
        if solution.steps:
            report["steps"] = {
                layout.label(left): [
                    {"expression": layout.plain(line.expression), "rule": layout.note(line) or None}
                    for line in lines
                ]
                for left, lines in solution.entries
                if lines[-1].rule
            }
        if self._values:
            numbers = {target: _float(value) for target, value in self._values.items()}
            report["at"] = {
                "point": {name: text(x) for name, x in self._point.items()},
                "value": numbers.get(Target(self.exercise.name)),
                **arranged(numbers),
                "exact": [
                    v.exact and text(v.exact) for v in map(self._values.__getitem__, self.targets)
                ],
                "kink": bool(self._caveats),
            }
        return report


def _float(value: Value) -> float | None:
    return None if value.number is None else float(value.number)
