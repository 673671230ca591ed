"""The generated functions that hold the formula itself."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from symgd.derive.algebra import neg
from symgd.derive.cones import CONES
from symgd.derive.derivatives import Derivatives, tangent
from symgd.derive.stable import stabilise
from symgd.emit.batches import PICKS, estimate
from symgd.emit.code import Code, Form, Printer, multiply_out
from symgd.emit.heads import ALL_ROWS, Heads, assignment, joined, needed
from symgd.emit.names import RESERVED, Names, identifiers
from symgd.errors import SymgdError
from symgd.formula.graph import (
    ELEMENTS,
    ZERO,
    Node,
    extent,
    node,
    walk,
)
from symgd.formula.positions import Linear, linear, run
from symgd.formula.products import factored
from symgd.formula.shapes import COLUMN
from symgd.formula.text import text

# The names that these functions use themselves, beside those of any printed formula.
OWN: tuple[str, ...] = (
    "point",
    "grad",
    "hess",
    "along",
    "params",
    "data",
    "objective",
    "gradient",
    "hessian_times",
)
OWN += ("constants", "columns", "ArithmeticError", "ValueError", "tuple")
OWN += ("penalised_objective", "penalised_gradient", "gaps_on_arrays", "f_on_arrays")
OWN_IN_SUMS: tuple[str, ...] = ("rows", ALL_ROWS, "batch", "picks", "length", "round")
OWN_IN_SUMS += (
    "in_range",
    "checked",
    "picked",
    "whole",
    "blocks",
    "covers",
    "inner",
    "compiled_softplus",
)


class Body(NamedTuple):
    lines: list[str]
    raises: bool = False
    calls: frozenset[str] = frozenset()


class Kernels:
    def __init__(
        self,
        derived: Derivatives,
        maximize: bool,
        batches: bool,
        plain: bool,
        calls: tuple[str, ...] = (),
    ) -> None:
        self.derived, self.formula = derived, derived.formula
        self.maximize, self.batches, self.plain = maximize, batches, plain
        formula = self.formula
        sizes = {each.size for shape in formula.shapes.values() for each in shape} - {"", "rows"}
        for size in sorted(sizes & {*RESERVED, *OWN, *OWN_IN_SUMS}):
            raise SymgdError(f"a module has its own use for the name {size}. Rename that size.")
        self.own = OWN + calls + (*OWN_IN_SUMS, *sorted(sizes)) * derived.has_sums
        wishes = [*formula.variables, *formula.params, *formula.arrays, *formula.columns]
        wishes += [f"{name}_{part}" for name in formula.vectors for part in ("grad", "along")]
        self.names = identifiers(wishes, self.own)
        self.heads = Heads(formula, self.names, plain)

    def with_cones(self, typed: Derivatives) -> "Kernels | None":
        """For an objective and a gradient in which the auto rule can round the norms of `typed`."""
        coned = None if self.batches else self.derived.coned(typed.stable_kinks)
        if coned is None or {*CONES} & {e.size for s in self.formula.shapes.values() for e in s}:
            return None
        return Kernels(coned, self.maximize, self.batches, self.plain, CONES)

    def objective(self, form: Form) -> Body:
        code = self._print([self.derived.value], {}, form)
        return self._body(code, code.results[0])

    def gradient(self, form: Form, as_tuple: bool) -> Body:
        code = self._slopes(
            [],
            self._estimate if self.batches else self.derived.gradient,
            form,
            as_tuple,
            self.batches,
        )
        slopes = f"np.array({joined(code.results, '[]')})" if self.plain else joined(code.results)
        return self._body(code, slopes if as_tuple else "grad", self.batches)

    def descent(self, form: Form, as_tuple: bool, value: bool) -> Body:
        """The gradient of what is minimised, after its value if that is asked for."""
        batch = self.batches and not value
        slopes = self._estimate if batch else self.derived.gradient
        slopes = {leaf: self._signed(slope) for leaf, slope in slopes.items()}
        code = self._slopes(
            [self._signed(self.derived.value)] * value, slopes, form, as_tuple, batch
        )
        results = [f"float({each})" if form == "arrays" else each for each in code.results]
        slope = joined(results[value:], "()") if as_tuple else "grad"
        point = "point.tolist()" if form == "floats" and not as_tuple else "point"
        return self._body(code, f"{results[0]}, {slope}" if value else slope, batch, point)

    def in_loop(self, form: Form, value: bool, taken: Iterable[str]) -> Code:
        """As `descent`, in the names of the loop: x0, x1, ... and the parameters p0, p1, ..."""
        names = {leaf: f"x{place}" for place, leaf in enumerate(self.derived.scalars)}
        names |= {node("param", value=p): f"p{k}" for k, p in enumerate(self.formula.params)}
        slopes = [self.derived.gradient.get(leaf, ZERO) for leaf in self.derived.scalars]
        outputs = multiply_out([*map(self._signed, [self.derived.value] * value + slopes)])
        return Printer(outputs, names, form, {}, Names(taken)).code(outputs)

    def values(self, rows: Sequence[Sequence[Node]], axes: Sequence[tuple[Node, ...]]) -> Body:
        """A list, with a value or a pair for each row. Those of one row lie along the same axes."""
        outputs, width = [stabilise(each) for row in rows for each in row], len(rows[0])
        code = self._print(outputs, {}, "arrays", [each for each in axes for _ in range(width)])
        listed = [joined(code.results[k : k + width], "()") for k in range(0, len(outputs), width)]
        return self._body(code, joined(listed if width > 1 else code.results, "[]"))

    def floats(self, outputs: Sequence[Node], form: Form) -> Body:
        """A tuple of them."""
        code = self._print([*map(stabilise, outputs)], {}, form)
        results = [each if form == "floats" else f"float({each})" for each in code.results]
        return self._body(code, joined(results, "()"))

    def side(self, count: Node, form: Form) -> Body:
        code = self._print([count], {}, form)
        return self._body(code, code.results[0])

    def hessian(self, form: Form) -> Body | None:
        """Unless its entries are too long to list."""
        entries = self.derived.hessian
        if entries is None:
            return None
        code = self._print([*entries.values()], {}, form)
        each = ", *np.shape(point)[1:]" * (form != "numba" and not self.derived.has_sums)
        code.lines.append(f"hess = np.zeros((len(point), len(point){each}))")
        for (row, column), result in zip(entries, code.results, strict=True):
            mirror = f"hess[{column}, {row}] = " * (row != column)
            code.lines.append(f"hess[{row}, {column}] = {mirror}{result}")
        return self._body(code, "hess")

    def hessian_times(self, form: Form) -> Body:
        """The Hessian times the direction `along`."""
        return self._body(self._slopes([], self.derived.hessian_product, form, False), "grad")

    def curvature(self, form: Form) -> Body:
        """The Hessian of what is minimised, as rows of floats."""
        entries, places = self.derived.hessian, range(len(self.derived.scalars))
        if entries is None:
            product = {leaf: self._signed(e) for leaf, e in self.derived.hessian_product.items()}
            code = self._slopes([], product, form, True)
            lines = [*code.lines, *f"hess.append({joined(code.results, '()')})".split("\n")]
            head = ["hess = []", "for along in np.eye(len(point)).tolist():"]
            return self._body(code._replace(lines=head + [f"    {e}" for e in lines]), "hess")
        code = self._print([*map(self._signed, entries.values())], {}, form)
        code.lines.append(f"hess = [{', '.join(f'[0.0]*{len(places)}' for _ in places)}]")
        for (row, column), result in zip(entries, code.results, strict=True):
            mirror = f"hess[{column}][{row}] = " * (row != column)
            code.lines.append(f"hess[{row}][{column}] = {mirror}{result}")
        return self._body(code, "hess")

    def shapes(self) -> Body:
        """The shape of each variable, and that which each given array must have."""
        formula, heads = self.formula, self.heads
        shapes = [
            f'"{name}": {joined([*map(str, heads.lengths(name))], "()")}'
            for name in dict.fromkeys([*formula.variables, *formula.shapes])
        ]
        shapes += [f'"labels of {each}": ({each},)' for each in heads.counted]
        return self._sized(f"return {joined(shapes, '{}')}".split("\n"))

    def positions(self) -> Body | None:
        """The checks of the runs of positions that only a call can make."""
        runs: dict[str, None] = {}
        for each in (
            walk([self.derived.value, *self.formula.constraints]) if self.derived.has_sums else ()
        ):
            axes = self.formula.shapes[each.value] if each.op in ELEMENTS else ()
            for position, length in zip(each.args, axes, strict=False):
                if span := run(position):
                    runs |= dict.fromkeys(_covers(each, *span, linear(extent(length))))
        return self._sized([*runs])._replace(calls=frozenset(["covers"])) if runs else None

    def _sized(self, lines: list[str]) -> Body:
        return Body(needed([*self.heads.inputs(), *self.heads.open_size("length")], lines))

    def _body(self, code: Code, result: str, batch: bool = False, point: str = "point") -> Body:
        """The code, after lines that name the variables, the parameters and the columns."""
        heads, lines = self.heads, [*code.lines, *f"return {result}".split("\n")]
        variables, inputs = heads.variables(point, batch), heads.inputs(batch)
        grad = [(["grad"], "np.zeros(len(point))")] * result.endswith("grad")
        if not self.derived.has_sums:
            pairs = (pair for pair in (*variables, *inputs, *grad) if pair[0])
            lines = [*(line for pair in pairs for line in assignment(*pair)), *lines]
        else:
            head = [(["point"], "np.asarray(point, float)")] * self.plain
            head += [*inputs, *heads.open_size("len(point)", batch), *variables, *grad]
            lines = needed(head + heads.views(batch), lines)
        return Body(lines, code.raises, code.calls)

    @cached_property
    def _estimate(self) -> dict[Node, Node]:
        return estimate(self.derived)

    def _signed(self, each: Node) -> Node:
        return neg(each) if self.maximize else each

    def _slopes(
        self,
        outputs: list[Node],
        slopes: Mapping[Node, Node],
        form: Form,
        as_tuple: bool,
        batch: bool = False,
    ) -> Code:
        """The slopes follow the outputs as results, or else fill `grad`."""
        if as_tuple:
            return self._print(
                [*outputs, *(slopes.get(v, ZERO) for v in self.derived.scalars)], {}, form
            )
        scalars = [leaf for leaf in self.derived.scalars if leaf in slopes]
        elements = {leaf: slope for leaf, slope in slopes.items() if leaf.op == "element"}
        code = self._print([*outputs, *map(slopes.__getitem__, scalars)], elements, form)
        for leaf, result in zip(scalars, code.results[len(outputs) :], strict=True):
            code.lines.append(f"{self.heads.part('grad', leaf.value, batch)} = {result}")
        return code._replace(results=code.results[: len(outputs)])

    def _print(
        self,
        outputs: list[Node],
        elements: dict[Node, Node],
        form: Form,
        axes: Sequence[tuple[Node, ...]] = (),
    ) -> Code:
        formula, steps, heads = self.formula, self.derived.steps, self.heads
        names = {node("param", value=name): self.names[name] for name in formula.params}
        for leaf in self.derived.scalars:
            names[leaf] = self.names[leaf.value]
            names[tangent(leaf)] = heads.part("along", leaf.value)
        book, scalar = Names([*self.own, *self.names.values()]), form in ("floats", "numba")
        if scalar or self.derived.has_sums:
            roots = [*outputs, *elements.values(), *steps]
            quick = multiply_out(roots, lambda each: scalar or each.indices)
            quick = [*map(factored(quick).__getitem__, quick)] if self.derived.has_sums else quick
            outputs, rest = quick[: len(outputs)], quick[len(outputs) :]
            steps = dict(zip(rest[len(elements) :], steps.values(), strict=True))
            elements = dict(zip(elements, rest, strict=False))
        if not self.derived.has_sums:
            return Printer(outputs, names, form, steps, book).code(outputs)
        from symgd.emit.blocks import Scatter
        from symgd.emit.loops import LoopPrinter
        from symgd.emit.slices import SlicePrinter

        arrays = {name: self.names[name] for name in formula.shapes} | {PICKS: "picks"}
        arrays |= {f"{name}'": heads.view("along", name) for name in formula.vectors}
        scatters = [Scatter(heads.view("grad", e.value), e, slope) for e, slope in elements.items()]
        shapes = {**formula.shapes, "picks": COLUMN} if self.batches else formula.shapes
        given = outputs, scatters, names, arrays, shapes, steps, book
        printer = LoopPrinter(*given) if form == "numba" else SlicePrinter(*given, axes)
        return printer.code(printer.results)


def _covers(leaf: Node, start: Linear, stop: Linear, step: int, size: Linear) -> list[str]:
    """The check that a run of positions needs, if any."""
    beyond = stop + size * -1
    if (not start.multiples and start.constant < 0) or (
        not beyond.multiples and beyond.constant >= step
    ):
        raise SymgdError(
            f"{text(leaf)} is out of range: positions run from 0 to {size + Linear(-1)}, and never "
            "wrap around. Narrow the range of the sum."
        )
    fits = not beyond.multiples and -1 <= beyond.constant <= 0 and not start.multiples
    if fits or (start, stop) in ((Linear(0), Linear(1)), (size + Linear(-1), size)):
        return []
    return [f"covers({text(leaf)!r}, range({start}, {stop}{f', {step}' * (step != 1)}), {size})"]
