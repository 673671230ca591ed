"""The gradient as a textbook writes it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Formula, Node
from symgd.read import canonical
from symgd.teach.working.closed import Closed
from symgd.teach.working.given import read_question
from symgd.teach.working.layout import Working
from symgd.teach.working.textbook import names_in

MOST_OPERATIONS = 100_000
_MOST_IN_HESSIAN = 200


class Gradient(Sequence[Any]):
    """A sympy expression for each of `variables`, typeset in a notebook.

    Where a closed form would be enormous, they are written in the symbols that `steps` defines.
    """

    def __init__(self, formula: Formula, wrt: list[str], hessian: bool, steps: bool) -> None:
        if hessian and len(wrt) > _MOST_IN_HESSIAN:
            raise SymgdError(
                f"a Hessian is written out for at most {_MOST_IN_HESSIAN} variables. "
                "Choose some with --wrt."
            )
        self.formula, self.variables = formula, tuple(wrt)
        self.symbols: dict[str, Any] = {}
        closed = Closed(formula, 1 + hessian)
        self.graphs: dict[tuple[str, ...], Node] = {}  # by the variables differentiated by
        for x in wrt:
            self.graphs[x,] = closed.partial(closed.root, x)
        for k, x in enumerate(wrt if hessian else ()):
            for y in wrt[k:]:
                self.graphs[x, y] = closed.partial(self.graphs[x,], y)
        self.definitions = closed.needed(list(self.graphs.values()))
        self.working = Working(formula, closed, self.graphs, steps)

    def _sympy(self, graph: Node) -> Any:
        import sympy

        from symgd.derive.symbolic import to_sympy

        return to_sympy(graph, {n: self.symbols.get(n, sympy.Symbol(n)) for n in names_in([graph])})

    @cached_property
    def _expressions(self) -> list[Any]:
        return [self._sympy(self.graphs[x,]) for x in self.variables]

    @property
    def steps(self) -> list[tuple[Any, Any]]:
        """Each symbol with its definition, which uses only those before it."""
        return [(self._sympy(name), self._sympy(body)) for name, body in self.definitions.items()]

    @cached_property
    def hessian(self) -> Any:
        """The second derivatives, as a sympy matrix."""
        import sympy

        if len(self.graphs) == len(self.variables):
            raise SymgdError("Ask for second derivatives with diff(formula, hessian=True).")
        graphs, names = self.graphs, self.variables
        return sympy.Matrix(
            [[self._sympy(graphs.get((x, y)) or graphs[y, x]) for y in names] for x in names]
        )

    def __len__(self) -> int:
        return len(self.variables)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._expressions)

    def __getitem__(self, key: Any) -> Any:
        """By position, or by the variable's name."""
        if isinstance(key, str):
            return dict(zip(self.variables, self, strict=True))[canonical(key)]
        return self._expressions[key]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gradient | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        return self.working.text()

    def latex(self) -> str:
        return self.working.latex()

    def _repr_latex_(self) -> str:
        return f"$$\n{self.latex()}\n$$"


def diff(
    formula: Any,
    wrt: Any = None,
    *,
    variables: Any = None,
    params: Mapping[str, float] | None = None,
    hessian: bool = False,
    steps: bool = False,
) -> Gradient:
    """The derivative with respect to each variable, or to those in `wrt`.

    `hessian` adds the second derivatives, and `steps` shows the working when it is displayed.
    """
    given = read_question(formula, wrt, variables, params, MOST_OPERATIONS)
    gradient = Gradient(*given, hessian, steps)
    if hasattr(formula, "free_symbols"):
        from symgd.read.declared import name_of

        gradient.symbols = {name_of(symbol): symbol for symbol in formula.free_symbols}
    return gradient
