"""The lines at the head of a printed function, which name its variables, inputs and sizes."""

import ast
import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from symgd.emit.code import WIDTH
from symgd.emit.layout import open_sizes
from symgd.formula.graph import Formula
from symgd.formula.positions import Linear, named
from symgd.formula.shapes import Length

Assignment = tuple[list[str], str]  # A value with a star is unpacked.
ALL_ROWS = "all_rows"  # In a batch, `rows` counts only the rows of the batch.


class Heads:
    def __init__(self, formula: Formula, names: Mapping[str, str], plain: bool) -> None:
        self.formula, self.names, self.plain = formula, names, plain
        self.alone = len(formula.variables) == 1
        self.counted = [*dict.fromkeys(formula.labels.values())]  # the axes that labels run along

    def lengths(self, name: str, batch: bool = False) -> list[Linear]:
        return [_linear(each, batch) for each in self.formula.shapes.get(name, ())]

    def places(self, batch: bool = False) -> dict[str, str]:
        """Where each variable lies in a point."""
        return self._places[batch]

    @cached_property
    def _places(self) -> list[dict[str, str]]:
        found: list[dict[str, str]] = [{}, {}]
        for batch, places in enumerate(found):
            start = Linear()
            for name in self.formula.variables:
                lengths = self.lengths(name, bool(batch))
                stop = start + math.prod(lengths, start=Linear(1))
                places[name] = f"{start}:{stop}" if lengths else str(start)
                start = stop
        return found

    def part(self, array: str, name: str, batch: bool = False) -> str:
        """A variable's part of a point, a gradient or a direction."""
        lengths = self.lengths(name, batch)
        part = array if self.alone and lengths else f"{array}[{self.places(batch)[name]}]"
        return f"{part}.reshape({', '.join(map(str, lengths))})" if lengths[1:] else part

    def inputs(self, batch: bool = False) -> list[Assignment]:
        """The params, the columns, and the sizes that they show."""
        formula, names = self.formula, self.names
        own = [name for name in (*formula.params, *formula.arrays) if name not in formula.weights]
        params = [names[name] for name in (*own, *formula.weights)]
        columns = [names[name] for name in formula.columns]
        given = {
            e.size for name in (*formula.arrays, *formula.columns) for e in formula.shapes[name]
        }
        counts = ["_" if each.size in (*given, "") else each.size for each in self.counted]
        found: list[Assignment] = [(params, "*constants(params)" if self.plain else "*params")]
        if batch:
            found += [([name], f"data[{k}][batch]") for k, name in enumerate(columns)]
            found += [([size], f"data[{k}]") for k, size in enumerate(counts, len(columns))]
            found += [([ALL_ROWS], "len(data[0])"), (["picks"], f"np.arange({ALL_ROWS})[batch]")]
        else:
            found.append((columns + counts, "*columns(data)" if self.plain else "*data"))
        sizes = {each.size for shape in formula.shapes.values() for each in shape}
        found += [([size], f"int({names[size]})") for size in formula.params if size in sizes]
        known = {""}
        for name in (*formula.columns, *formula.arrays):
            for axis, (size, offset, _) in enumerate(formula.shapes[name]):
                count = f"{names[name]}.shape[1]" if axis else f"len({names[name]})"
                found += [([size], str(named(count) + Linear(-offset)))] * (size not in known)
                known.add(size)
        return found

    def open_size(self, length: str, batch: bool = False) -> list[Assignment]:
        """The size that the length of a point gives."""
        for size in open_sizes(self.formula):
            powers = [Linear(), Linear(), Linear()]  # the factors of 1, size and size^2
            for name in self.formula.variables:
                whole = math.prod(self.lengths(name, batch), start=Linear(1))
                powers[0] += Linear(whole.constant)
                for term, factor in whole.multiples:
                    others = [each for each in term.split("*") if each != size]
                    part = named(*others) * factor if others else Linear(factor)
                    powers[term.split("*").count(size)] += part
            rest, b, a = named(length) + powers[0] * -1, powers[1], powers[2]
            if a != Linear():
                root = f"max({b * b + a * rest * 4}, 0)**0.5"
                return [([size], f"round({(named(root) + b * -1).factor}/{(a * 2).factor})")]
            return [([size], str(rest) if b == Linear(1) else f"({rest})//{b.factor}")]
        return []

    def variables(self, point: str, batch: bool) -> list[Assignment]:
        formula, names = self.formula, self.names
        if not formula.vectors:
            return [([names[name] for name in formula.variables], f"*{point}")]
        return [([names[name]], self.part("point", name, batch)) for name in formula.variables]

    def views(self, batch: bool) -> list[Assignment]:
        return [
            ([self.view(array, name)], self.part(array, name, batch))
            for array in ("grad", "along")
            for name in self.formula.vectors
            if self.view(array, name) != array
        ]

    def view(self, array: str, name: str) -> str:
        """The name of an array's part of the gradient, or of a direction."""
        whole = self.alone and len(self.formula.shapes[name]) == 1
        return array if whole else self.names[f"{name}_{array}"]


def _linear(length: Length, batch: bool) -> Linear:
    size = ALL_ROWS if batch and length.size == "rows" else length.size
    return (named(size) if size else Linear()) + Linear(length.offset)


def joined(parts: Sequence[str], brackets: str = "") -> str:
    """A tuple, a list or a dict, with a line for each part if it is long."""
    left, right = tuple(brackets or "()")
    if sum(map(len, parts)) + 2 * len(parts) > WIDTH:
        return "\n".join([left, *(f"    {part}," for part in parts), right])
    inner = ", ".join(parts) + "," * (len(parts) == 1 and left == "(")
    return left + inner + right if brackets or len(parts) == 1 else inner


def assignment(names: list[str], value: str) -> list[str]:
    return f"{joined(names) if value[0] == '*' else names[0]} = {value.lstrip('*')}".split("\n")


def needed(head: list[Assignment], lines: list[str]) -> list[str]:
    """The lines, after those assignments of `head` that they need."""

    def names_in(code: str) -> set[str]:
        return {each.id for each in ast.walk(ast.parse(code)) if isinstance(each, ast.Name)}

    used = names_in("\n".join(lines))
    for names, value in reversed(head):
        if used.intersection(names):
            lines, used = assignment(names, value) + lines, used | names_in(value.lstrip("*"))
    return lines
