"""Give every array its shape, from what was declared and given, and from how it is used."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from symgd.formula.graph import ONE, node, walk
from symgd.formula.shapes import COLUMN, Length, Shape, declaration
from symgd.read.loops import Unreadable, estimate, slot
from symgd.read.lower import Lowering
from symgd.read.reductions import limits_of
from symgd.read.sizes import Sizes
from symgd.read.source import Piece, ShapeError, listing


@dataclass
class Given:
    """What is known of the names before the formula is read."""

    declared: dict[str, Shape] = field(default_factory=dict)  # of variables, params and columns
    arrays: Mapping[str, Any] = field(default_factory=dict)  # params; one may be None if declared
    widths: Mapping[str, int | None] = field(default_factory=dict)  # of the data's matrices
    identity: bool = False  # An I that is not declared is the identity matrix.
    origin: int = 0  # With 1, positions count from 1, whatever the sums do.

    def ranks(self) -> dict[str, int]:
        params = {
            n: len(self.declared[n] if a is None else a.shape) for n, a in self.arrays.items()
        }
        return params | dict.fromkeys(self.widths, 2)

    def size_names(self) -> set[str]:
        return {each.size for shape in self.declared.values() for each in shape} - {""}

    def shapes(
        self, sizes: Sizes, columns: Collection[str], ranks: Mapping[str, int]
    ) -> dict[str, Shape]:
        """Of the params, the columns, and the variables that have these ranks."""
        found = {n: sizes.own(n, a.shape) for n, a in self.arrays.items() if a is not None}
        for name in columns:
            found[name] = COLUMN + sizes.own(
                name, [self.widths[name]] if name in self.widths else []
            )
        for name, shape in ((name, shape) for name, shape in self.declared.items() if shape):
            own = found.setdefault(name, shape)
            told = sizes.describe(own)
            if len(own) != len(shape) or not all(map(sizes.join, own, shape)):
                known = ((each.size, sizes.value(Length(each.size))) for each in shape if each.size)
                values = ", ".join(f"{n} = {v}" for n, v in dict(known).items() if v is not None)
                raise ShapeError(
                    f"{name} is declared as {declaration(name, shape)}"
                    f"{f', where {values}' * bool(values)}, but it is {told}."
                )
        return {n: sizes.own(n, [None] * r) for n, r in ranks.items() if n not in found} | found


def tie_ranges(lowering: Lowering) -> None:
    """An index that runs through a whole size gives that size to the axes that it subscripts.

    A size that is still the length of nothing then goes to the axes that are partly run through.
    """
    sizes, partly = lowering.sizes, []
    for clause, subscripts in lowering.ranges.items():
        start, stop, step = limits_of(lowering, clause)
        names = {each.value for each in walk([start, stop]) if each.op == "size"}
        count = None
        with suppress(Unreadable):
            count = lowering.length_of(node("sub", stop, start))
        whole = count and count.size and not count.offset and step is ONE
        for position, length in subscripts:
            first = estimate(position, at={clause.value: estimate(start)})
            plain = whole and position is slot(clause.value) and first in (0, 1)
            if count and plain and not sizes.join(length, count):
                _check_clash(lowering, length, count, clause)
            partly += [(length, Length(name)) for name in names]
    for length, size in sorted(partly, key=lambda pair: not sizes.is_open(pair[0])):
        if not _is_tied(lowering, size) or (sizes.is_open(length) and not sizes.is_given(size)):
            sizes.join(Length(sizes(length).size), size)


def _check_clash(lowering: Lowering, length: Length, count: Length, piece: Piece) -> None:
    sizes = lowering.sizes
    have, need = sizes.value(length), sizes.value(count)
    if have is not None and need is not None and not (sizes.name(length) and need <= have):
        cause = (
            f"this index runs through {need} positions, but an axis that it subscripts has {have}."
        )
        lowering.source.refuse(f"the shapes do not match: {cause}", piece, shapes=True)


def _is_tied(lowering: Lowering, size: Length) -> bool:
    """Whether it is the length of any array."""
    sizes, shapes = lowering.sizes, lowering.shapes.values()
    return not sizes(size).size or any(sizes(e).size == sizes(size).size for s in shapes for e in s)


def settle(lowering: Lowering, taken: set[str], uses: Mapping[str, Piece]) -> None:
    """Name the sizes. `uses` has the first use of each size that the formula mentions."""
    sizes, shapes = lowering.sizes, lowering.shapes
    tie_ranges(lowering)
    picked = {sizes(length).size for length in lowering.labels.values()}
    plain = [name for name in lowering.unknown if sizes(shapes[name][0]).size not in picked]
    sizes.christen(shapes, plain, taken)
    lowering.loops.taken |= {sizes(each).size for shape in shapes.values() for each in shape}
    for name, use in uses.items():
        if _is_tied(lowering, Length(name)):
            continue
        lengths = {sizes(each).size for shape in shapes.values() for each in shape} - {""}
        if name != "n" or len(lengths) != 1 or not sizes.join(Length(lengths.pop()), Length("n")):
            marked = [declaration(each, tuple(map(sizes, shapes[each]))) for each in shapes]
            lowering.source.refuse(
                f"{name} is used as a size, but it is unclear of what. Use len(...), or name "
                f"the sizes in a header or --vars. The arrays are {listing(marked)}.",
                use,
            )


def check_counts(lowering: Lowering, sizes: Mapping[str, Piece], known: Collection[str]) -> None:
    """Beside a matrix, /n and /m mean a size, but nothing says which."""
    shapes, source = lowering.shapes.values(), lowering.source
    if len({lowering.sizes(each) for shape in shapes if shape[1:] for each in shape}) < 2:
        return
    for name, use in (lowering.first_use | {**sizes}).items():
        divides = name in ("m", "n", "N") and re.search(
            rf"(?:/\s*\(?|\}}\{{)\s*(?:2\s*\*?\s*)?{name}\b", source.text
        )
        if name not in known and (name in sizes or divides):
            source.refuse(
                f"{name} may be any of the sizes. Use mean or len, or name the sizes in a header "
                f"such as f(X[{name},d], w[d]) = ... For an unknown, list it in --vars.",
                use,
            )


def check_numbered(lowering: Lowering, pieces: list[Piece]) -> None:
    """In X@w + w0, the w0 is more likely an intercept than the first element of w."""
    if any(shape[1:] for shape in lowering.shapes.values()):
        indexed = {piece.value.value for piece in pieces if piece.kind == "item"}
        for name, use in (pair for pair in lowering.numbered.items() if pair[0] not in indexed):
            element = f"{name}[{use.value.removeprefix(name).replace('_', ', ')}]"
            cause = f"{use.value} may be an element of {name}, or an unknown of its own. For that, "
            lowering.source.refuse(cause + "rename it, or list it in --vars.", use, element)


def check_unknowns(lowering: Lowering, declared: Collection[str], headers: list[str]) -> None:
    """Refuse a variable that was surely meant to be data, or may be meant as an array."""
    source, sizes = lowering.source, lowering.sizes
    for name, use in lowering.first_use.items():
        shape = lowering.shapes.get(name, ())
        pattern = rf"(?i){re.escape(name)}[ _]?[0-9]+"
        alike = [
            header
            for header in headers
            if name.lower() in header.lower() and re.fullmatch(pattern, header)
        ]
        rows = any(sizes(each).size == "rows" for each in shape)
        unused = not lowering.shapes.keys() & {*alike}
        if (name not in declared or (rows and len(shape) > 1 and alike[1:])) and (
            (rows and len(shape) > 1) or (alike[1:] and unused and (shape or name[0].isupper()))
        ):
            columns = f"{alike[0]}:{alike[-1]}" if alike[1:] else "FIRST:LAST"
            source.refuse(
                f"{name} is no column, so it would be an unknown. For a matrix of columns, give "
                f"--matrix {name}={columns}. For an unknown, rename it or list it in --vars.",
                use,
            )
