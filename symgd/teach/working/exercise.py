"""A question as a teacher sets it: a function, an equation or a curve, and what is asked of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import combinations_with_replacement, groupby, permutations
from typing import NamedTuple, Self

from symgd.derive.algebra import mul, neg, power
from symgd.errors import SymgdError
from symgd.formula.graph import ONE, TWO, ZERO, Formula, Node, node, substitute, variable, walk
from symgd.formula.text import reading, text
from symgd.teach.working.conditions import Assumptions
from symgd.teach.working.notation import Label
from symgd.teach.working.textbook import derivative, derivatives, over, total
from symgd.teach.working.tidy import Tidier

MOST_OPERATIONS = 5000  # in a formula or an answer that is judged, and in each derivative of one
_SELDOM_CONSTANT = {"r", "s", "t", "u", "v", "theta"}


class Target(NamedTuple):
    """One thing to find."""

    name: str  # of the function, or of those in a determinant, with commas between
    by: tuple[str, ...] = ()
    kind: str = ""  # "directional" or "determinant", which go by all of `by` at once

    @property
    def unordered(self) -> "Target":
        return self if self.kind else self._replace(by=tuple(sorted(self.by)))

    @property
    def functions(self) -> list[str]:
        return self.name.split(",")

    @property
    def label(self) -> str:
        if self.kind == "directional":
            return f"D_u {self.name}"
        if self.kind:
            return f"d({self.name})/d({','.join(self.by)})"
        if not self.by:
            return self.name
        below = " ".join(f"d{x}{_raised(len(list(run)))}" for x, run in groupby(self.by))
        return f"d{_raised(len(self.by))}{self.name}/{below}"


def _raised(count: int) -> str:
    return f"^{count}" if count > 1 else ""


@dataclass(frozen=True, eq=False)
class Exercise:
    """One function or several, of variables that are independent."""

    formula: Formula  # its root holds every part of the question
    outputs: Mapping[str, Node]  # each function, by name
    wrt: tuple[str, ...] = ()  # the variables that were chosen, if any
    ask: Label | None = None
    values: Mapping[str, Node] = field(default_factory=dict)  # of the params
    point: Mapping[str, Node] = field(default_factory=dict)
    direction: tuple[Node, ...] = ()
    assumed: Assumptions = Assumptions()

    @property
    def name(self) -> str:
        """The function that a question is about, unless it says."""
        return next(iter(self.outputs))

    @property
    def variables(self) -> tuple[str, ...]:
        """What a gradient goes by."""
        return self.wrt or self.formula.variables

    @cached_property
    def letters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.formula.variables, *self.wrt, *self.values]))

    @cached_property
    def tidier(self) -> Tidier:
        return Tidier(self.formula.root)

    def seeds(self, name: str, x: str) -> dict[Node, Node]:
        """How fast each variable moves with x, in a derivative of the function of this name."""
        return {variable(x): ONE}

    def slope(self, graph: Node, name: str, x: str) -> Node:
        return derivatives(walk([graph]), self.seeds(name, x)).get(graph, ZERO)

    @cached_property
    def _stages(self) -> dict[Target, Node]:
        return {Target(name): graph for name, graph in self.outputs.items()}

    def tidied(self, target: Target) -> Node:
        if target not in self._stages:
            graph = self.tidier.tidy(self.truth(target))
            if len(walk([graph])) > MOST_OPERATIONS:
                raise SymgdError(f"{target.label} has more than {MOST_OPERATIONS:,} operations.")
            self._stages[target] = graph
        return self._stages[target]

    def truth(self, target: Target) -> Node:
        """The derivative as the rules give it, from the tidied one before it."""
        name, by, kind = target
        if kind == "directional":
            return over(self.along(target), self.length)
        if kind == "determinant":
            return _determinant(self.jacobian(target))
        graph = self.outputs[name]
        for k in range(1, len(by)):  # In order, so that a high order needs no deep recursion.
            graph = self.tidied(Target(name, by[:k]))
        return self.slope(graph, name, by[-1]) if by else graph

    def jacobian(self, target: Target) -> list[list[Node]]:
        return [[self.tidied(Target(n, (x,))) for x in target.by] for n in target.functions]

    def along(self, target: Target) -> Node:
        """The gradient times the direction, whatever its length."""
        pairs = zip(target.by, self.direction, strict=True)
        return total((1, mul(self.tidied(Target(target.name, (x,))), u)) for x, u in pairs)

    @property
    def length(self) -> Node:
        return node("sqrt", total((1, power(u, TWO)) for u in self.direction))

    def targets(self, label: Label | None = None) -> list[Target]:
        """What a label stands for. Without one, what the question asks."""
        label = label or self.ask or Label(kind="directional" if self.direction else "")
        names = self._names(label)
        variables = self._variables_of(names[0], label)
        if label.kind == "directional":
            if len(self.direction) != len(variables):
                raise SymgdError(f"the direction needs a number for each of {_listed(variables)}.")
            return [Target(name, variables, label.kind) for name in names]
        if label.kind == "determinant":
            grid = label.grid or (self.ask and variables != label.at and self.ask.grid)
            return [self._determinant(*grid or (tuple(self.outputs), variables))]
        if label.grid:
            whole = self._determinant(*label.grid)
            return [Target(name, (x,)) for name in whole.functions for x in whole.by]
        by = label.by
        if "" in by and (x := self._prime(variables)):
            by = (x,) * len(by)
        if label.kind == "hessian" or by == ("", ""):
            return [Target(name, (x, y)) for name in names for x in variables for y in variables]
        if by in ((), ("",)):
            return [Target(name, (x,)) for name in names for x in variables]
        for x in by:
            if x not in self._independent(names[0]):
                lacking = (
                    f"there is no {x} to differentiate by" if x else "a prime names no variable"
                )
                raise SymgdError(f"{lacking}. The variables are {_listed(variables)}.")
        return [Target(name, by) for name in names]

    def _determinant(self, rows: tuple[str, ...], columns: tuple[str, ...]) -> Target:
        if not 1 < len(set(columns)) == len(columns) == len(self.outputs) <= 5:
            raise SymgdError("a determinant needs two to five functions of as many variables.")
        if sorted(rows) != sorted(self.outputs) or not set(columns) <= set(self.letters):
            raise SymgdError(
                f"a determinant has the functions {_listed([*self.outputs])} above the line, "
                f"and variables among {_listed(self.letters)} below it."
            )
        return Target(",".join(rows), columns, "determinant")

    @property
    def usual(self) -> list[Target]:
        """What one formula is taken for: in a*x^2 + b, the letters but x look like constants."""
        x = self._prime(self.variables)
        others = set(self.variables) - {x}
        if (
            self.ask
            or self.direction
            or len(self.outputs) > 1
            or not x
            or others & _SELDOM_CONSTANT
        ):
            return self.targets()
        return [Target(self.name, (x,))]

    def second_derivatives(self) -> list[Target]:
        pairs = combinations_with_replacement(self.variables, 2)
        return [Target(self.name, pair) for pair in pairs]

    def _names(self, label: Label) -> list[str]:
        if label.name in self.outputs:
            return [label.name]
        if label.name in self.letters and not label.kind:
            raise SymgdError(f"{label.name} is a variable of the function, and not its name.")
        return list(self.outputs)

    def _independent(self, name: str) -> Sequence[str]:
        return self.letters

    def _variables_of(self, name: str, label: Label) -> tuple[str, ...]:
        """In f'(x) and ∇f(w, b), the arguments say."""
        if label.kind not in ("", "directional") and sorted(label.at) == sorted(self.variables):
            return label.at
        said = "" in label.by and label.at and set(label.at) <= set(self._independent(name))
        return label.at if said else self.variables

    def _prime(self, variables: Sequence[str]) -> str:
        """What a prime goes by: in a*x^2 that is x, and in x*y it is not known."""
        usual = [x for x in variables if x in ("x", "y", "z")] or {"t"}.intersection(variables)
        for choice in (variables, () if self.wrt else usual):
            if len(choice) == 1:
                return next(iter(choice))
        return ""

    def with_values(self, graph: Node, keep: Sequence[str] = ()) -> Node:
        """With each param, but for those to keep, replaced by its value."""
        values = {variable(name): x for name, x in self.values.items() if name not in keep}
        return substitute(graph, values) if values else graph

    def filled(self, keep: Sequence[str]) -> Self:
        """The same question, in the numbers of its params."""
        if not self.values:
            return self
        return replace(
            self,
            formula=replace(self.formula, root=self.with_values(self.formula.root, keep)),
            outputs={name: self.with_values(graph, keep) for name, graph in self.outputs.items()},
            direction=tuple(map(self.with_values, self.direction)),
        )

    def reading(self) -> str:
        """The question as it was read."""
        if len(self.outputs) == 1:
            return reading(self.formula)
        return "; ".join(f"{name} = {text(graph)}" for name, graph in self.outputs.items())


class Equation(Exercise):
    """Its formula is the left side less the right. Any of its variables may be the function."""

    @property
    def name(self) -> str:
        if self.ask and self.ask.name in self.outputs:
            return self.ask.name
        free = [name for name in self.outputs if name not in self.wrt]
        for name in ("z", "y") if len(free) > 1 else free:
            if name in free:
                return name
        raise SymgdError("say which derivative of the equation is wanted, such as dy/dx.")

    @property
    def variables(self) -> tuple[str, ...]:
        return self._variables_of(self.name, Label())

    def seeds(self, name: str, x: str) -> dict[Node, Node]:
        across, up = (derivative(self.formula.root, variable(each)) for each in (x, name))
        return {variable(x): ONE, variable(name): self.tidier.tidy(over(neg(across), up))}

    def _names(self, label: Label) -> list[str]:
        return [label.name if label.name in self.outputs else self.name]

    def _independent(self, name: str) -> Sequence[str]:
        return [x for x in self.formula.variables if x != name]

    def _variables_of(self, name: str, label: Label) -> tuple[str, ...]:
        others = self._independent(name)
        usual = [x for x in others if x in ("x", "y", "z")]
        return tuple([x for x in self.wrt if x != name] or usual or others)

    def reading(self) -> str:
        return " = ".join(map(text, self.formula.root.args))


class Curve(Exercise):
    """x and y, as functions of one parameter."""

    @property
    def name(self) -> str:
        return "y"

    @property
    def parameter(self) -> str:
        return self.formula.variables[0]

    @property
    def variables(self) -> tuple[str, ...]:
        return self.wrt or ("x",)

    @cached_property
    def letters(self) -> tuple[str, ...]:
        return (*self.formula.variables, *self.values)

    def seeds(self, name: str, x: str) -> dict[Node, Node]:
        if x not in self.outputs:
            return {variable(x): ONE}
        return {variable(self.parameter): over(ONE, self.tidied(Target(x, (self.parameter,))))}

    def _names(self, label: Label) -> list[str]:
        if label.kind in ("gradient", "jacobian"):
            return list(self.outputs)
        return [label.name if label.name in self.outputs else "y"]

    def _independent(self, name: str) -> Sequence[str]:
        return [*self.letters, *(other for other in self.outputs if other != name)]

    def _variables_of(self, name: str, label: Label) -> tuple[str, ...]:
        if name != "y" or label.at == (self.parameter,):
            return (self.parameter,)
        return self.variables


def _determinant(rows: list[list[Node]]) -> Node:
    products = []
    for columns in permutations(range(len(rows))):
        swaps = sum(a > b for k, a in enumerate(columns) for b in columns[k + 1 :])
        factors = (row[k] for row, k in zip(rows, columns, strict=True))
        products.append((-1 if swaps % 2 else 1, reduce(mul, factors)))
    return total(products)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12])
