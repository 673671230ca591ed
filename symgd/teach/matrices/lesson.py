"""A question about arrays, and the names of what it asks for."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Array, Formula
from symgd.formula.shapes import Length, Shape, declaration
from symgd.teach.matrices.assumed import Assumed
from symgd.teach.matrices.indices import standard
from symgd.teach.matrices.slopes import By, Network, Target
from symgd.teach.matrices.style import Style

Values = dict[str, Any]  # for each name, a numpy array of exact constants, which are nodes


@dataclass(frozen=True)
class Lesson:
    formula: Formula
    name: str
    style: Style
    wrt: tuple[By, ...] = ()  # if the question says
    ask: tuple[Target, ...] = ()
    params: Values = field(default_factory=dict)
    point: Values = field(default_factory=dict)
    assumed: Assumed = Assumed()

    @cached_property
    def network(self) -> Network:
        formula, origin = self.formula, self.formula.origin
        layers = {name: standard(layer, origin) for name, layer in formula.layers.items()}
        return Network(standard(Array(formula.root), origin).node, layers, formula.shapes, origin)

    @property
    def letters(self) -> tuple[str, ...]:
        """All that may be differentiated by."""
        return *self.formula.variables, *self.params, *self.formula.layers

    @property
    def by(self) -> tuple[By, ...]:
        return self.wrt or tuple(map(By, self.formula.variables))

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.ask or tuple((by,) for by in self.by)

    @cached_property
    def size_names(self) -> list[str]:
        lengths = (length for shape in self.formula.shapes.values() for length in shape)
        return [*dict.fromkeys(length.size for length in lengths if length.size)]

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Those that the params and the point fix."""
        found: dict[str, int] = {}
        for name, given in (self.params | self.point).items():
            shape = self.shape(name)
            for length, count in zip(shape, given.shape, strict=False):
                found.setdefault(length.size, count - length.offset)
            if len(shape) != given.ndim or tuple(e.at(found) for e in shape) != given.shape:
                known = [f"{e.size} = {found[e.size]}" for e in shape if e.size and e.size in found]
                where = f", where {', '.join(known)}" * bool(known and len(shape) == given.ndim)
                told = " by ".join(map(str, given.shape)) or "one"
                raise SymgdError(
                    f"{name} is {described(shape)}{where}, but it is given {told} "
                    f"number{'s' * (given.size > 1)}."
                )
        return {size: count for size, count in found.items() if size}

    def shape(self, name: str) -> Shape:
        return self.network.shapes.get(name, ())

    def described(self, shape: Shape, row: bool = False) -> str:
        """With the sizes that are fixed as numbers."""
        known = self.sizes
        return described(
            tuple(Length("", e.at(known)) if e.size in known else e for e in shape), row
        )

    def shape_of(self, target: Target) -> Shape:
        pairs = (zip(self.shape(by.name), by.places or "ij", strict=False) for by in target)
        return tuple(length for each in pairs for length, at in each if isinstance(at, str))

    def subscripted(self, by: By) -> str:
        places = [*map(str, by.places)]
        if self.style.sigma and places and by.name.isalpha():
            below = ("" if "".join(places).isalpha() else ",").join(places)
            return f"{by.name}_{below if len(below) == 1 else f'{{{below}}}'}"
        return by.name + f"[{', '.join(places)}]" * bool(places)

    def label(self, target: Target) -> str:
        below = [f"d{self.subscripted(by)}" for by in target]
        if len(target) == 1:
            return f"d{self.name}/{below[0]}"
        gap = " " * bool(target[0].places)
        return f"d^2{self.name}/" + (f"{below[0]}^2" if below[0] == below[1] else gap.join(below))

    @property
    def header(self) -> str:
        names = self.formula.variables
        declared = (declaration(name, self.shape(name)).replace("[]", "[n]") for name in names)
        return f"{self.name}({', '.join(declared)})"

    def check(self, target: Target) -> None:
        if len(self.shape_of(target)) > 2:
            raise SymgdError(
                f"{self.label(target)} has {len(self.shape_of(target))} axes, so it is no matrix. "
                "Choose vectors or single numbers with --wrt."
            )
        letters = [place for by in target for place in by.places if isinstance(place, str)]
        if len({*letters}) < len(letters):
            raise SymgdError(f"in {self.label(target)}, give each axis a letter of its own.")
        for by in target:
            for length, place in zip(self.shape(by.name), by.places, strict=False):
                known = not length.size or length.size in self.sizes
                end = length.at(self.sizes) if known else 100
                if isinstance(place, int) and not 0 <= place - self.formula.origin < end:
                    raise SymgdError(f"{by.name} has no position {place}.")


def described(shape: Shape, row: bool = False) -> str:
    if len(shape) == 1:
        return f"a {'row' if row else 'vector'} of length {shape[0]}"
    kind = "a matrix" if len(shape) == 2 else "an array"
    return f"{kind} of {' by '.join(map(str, shape))}" if shape else "one number"
