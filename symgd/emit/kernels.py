"""The bodies of the generated functions that hold the formula itself."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from symgd.derive.algebra import mul, neg
from symgd.derive.derivatives import Derivatives, tangent
from symgd.emit.code import Code, Form, Printer, multiply_out
from symgd.emit.loops import LoopPrinter, Scatter
from symgd.emit.names import Names, identifiers
from symgd.emit.positions import Linear, named, run
from symgd.errors import SymgdError
from symgd.formula.graph import REDUCTIONS, ROW, ROWS, ZERO, Node, fold, node, walk
from symgd.formula.text import text

# The names that these functions use themselves, beside those of any printed formula.
OWN = (
    "point",
    "grad",
    "hess",
    "along",
    "params",
    "data",
    "coordinates",
    "constants",
    "PARAMS",
    "objective",
    "gradient",
    "hessian",
    "hessian_times",
    "ArithmeticError",
    "ValueError",
)
OWN_IN_SUMS = ("n", "rows", "columns", "batch", "inside", "checked", "blocks", "pairs", "peaks")
ALL_ROWS = node("param", value="rows'")  # In a batch, ROWS counts only the rows of the batch.


class Kernels:
    def __init__(self, derived: Derivatives, maximize: bool) -> None:
        self.derived, self.formula, self.maximize = derived, derived.formula, maximize
        formula = self.formula
        self.own = OWN + OWN_IN_SUMS * derived.has_sums
        wishes = [*formula.variables, *formula.params, *formula.columns]
        wishes += [f"{name}_{part}" for name in formula.vectors for part in ("grad", "along")]
        self.names = identifiers(wishes, self.own)

    def listed(self, names: Sequence[str] | Mapping[str, object]) -> str:
        """The identifiers, as the left side of an assignment."""
        return ", ".join(self.names[name] for name in names) + "," * (len(names) == 1)

    @cached_property
    def places(self) -> dict[str, str]:
        """Where each variable lies in a point."""
        places, start = {}, Linear()
        for name in self.formula.variables:
            stop = start + (named("n") if name in self.formula.vectors else Linear(1))
            places[name] = f"{start}:{stop}" if name in self.formula.vectors else str(start)
            start = stop
        return places

    @cached_property
    def length(self) -> str:
        """n, from the length of a point."""
        total = named("len(point)") + Linear(-len(self.derived.scalars))
        count = len(self.formula.vectors)
        return str(total) if count == 1 else f"({total})//{count}"

    @cached_property
    def coverage(self) -> list[tuple[str, str, str]]:
        """The runs of positions that only a call can check: (what, its range, the length)."""
        runs: dict[tuple[str, str, str], None] = {}
        for each in walk([self.derived.value]):
            span = run(each.args[0]) if each.op in ("element", "cell") else None
            if span is None:
                continue
            (start, stop, step), size = span, "n" if each.op == "element" else "rows"
            beyond = stop + named(size) * -1
            if (not start.multiples and start.constant < 0) or (
                not beyond.multiples and beyond.constant >= step
            ):
                raise SymgdError(
                    f"{text(each)} is out of range: positions run from 0 to {size} - 1, and never "
                    "wrap around. Narrow the range of the sum."
                )
            fits = not beyond.multiples and -1 <= beyond.constant <= 0 and not start.multiples
            if not fits and (str(start), str(stop)) not in (("0", "1"), (f"{size} - 1", size)):
                runs[text(each), f"range({start}, {stop}{f', {step}' * (step != 1)})", size] = None
        return list(runs)

    def objective(self) -> Code:
        return self._print([self.derived.value], {}, "arrays")

    def gradient(self) -> Code:
        """It fills `grad`. Where f is not real everywhere, f is the one result."""
        value = [self.derived.value] * self.derived.restricted
        return self._fill(value, self.derived.gradient, "arrays")

    def descent(self, form: Form, value: bool = True, as_tuple: bool = False) -> Code:
        """What is minimised, if asked for, and its gradient: in `grad`, or as results."""
        outputs = [self._signed(self.derived.value)] * value
        slopes = {leaf: self._signed(slope) for leaf, slope in self.derived.gradient.items()}
        if not as_tuple:
            return self._fill(outputs, slopes, form)
        return self._print(
            [*outputs, *(slopes.get(v, ZERO) for v in self.derived.scalars)], {}, form
        )

    def inline(self, form: Form, value: bool) -> Code:
        """As `descent`, in the names of the loop: x0, x1, ... and the parameters p0, p1, ..."""
        names = {leaf: f"x{place}" for place, leaf in enumerate(self.derived.scalars)}
        names |= {node("param", value=p): f"p{k}" for k, p in enumerate(self.formula.params)}
        slopes = [self.derived.gradient.get(leaf, ZERO) for leaf in self.derived.scalars]
        outputs = multiply_out([*map(self._signed, [self.derived.value] * value + slopes)])
        return Printer(outputs, names, form, {}, Names()).code(outputs)

    def estimate(self, form: Form, as_tuple: bool) -> Code:
        """The gradient from a batch of rows. Sums are weighted up, so that it is unbiased."""

        sums = [each for each in walk([self.derived.value]) if each.op == "sum"]
        if any(
            each.op in REDUCTIONS and ROW in each.args for each in walk(s.args[0] for s in sums)
        ):
            raise SymgdError(
                "--batch-size cannot estimate a sum over the rows inside another sum. "
                "Give that inner value with --param."
            )

        def weigh(old: Node, args: list[Node]) -> Node:
            if old.op == "cell" and old.args[0] is not ROW:
                raise SymgdError("--batch-size shuffles the rows, so columns cannot take an index.")
            if old is ROW or old is ROWS:
                return ROW if old is ROW else ALL_ROWS
            new = node(old.op, *args, value=old.value)
            return (
                mul(node("div", ALL_ROWS, ROWS), new) if old.op == "sum" and args[1] is ROW else new
            )

        weighed = fold(self.derived.gradient.values(), weigh)
        slopes = {
            leaf: self._signed(weighed[slope]) for leaf, slope in self.derived.gradient.items()
        }
        if not as_tuple:
            return self._fill([], slopes, form)
        return self._print([slopes.get(leaf, ZERO) for leaf in self.derived.scalars], {}, form)

    def side(self, form: Form) -> Code:
        return self._print([self.derived.side], {}, form)

    def hessian(self, form: Form) -> Code | None:
        """It fills `hess`, where the entries are short enough to list."""
        entries = self.derived.hessian
        if entries is None:
            return None
        value = [self.derived.value] * self.derived.restricted
        code = self._print([*entries.values(), *value], {}, form)
        batch = "..., " * (form == "arrays" and not self.derived.has_sums)
        for (row, column), result in zip(entries, code.results, strict=False):
            mirror = f"hess[{batch}{column}, {row}] = " * (row != column)
            code.lines.append(f"hess[{batch}{row}, {column}] = {mirror}{result}")
        return code._replace(results=code.results[len(entries) :])

    def hessian_times(self, form: Form) -> Code:
        """It fills `grad` with the Hessian times the direction `along`."""
        return self._fill([], self.derived.hessian_product, form, single=True)

    def _signed(self, each: Node) -> Node:
        return neg(each) if self.maximize else each

    def _fill(
        self, outputs: list[Node], slopes: dict[Node, Node], form: Form, single: bool = False
    ) -> Code:
        scalars = [leaf for leaf in self.derived.scalars if leaf in slopes]
        elements = {leaf: slope for leaf, slope in slopes.items() if leaf.op == "element"}
        code = self._print([*outputs, *map(slopes.__getitem__, scalars)], elements, form)
        batch = "..., " * (form == "arrays" and not self.derived.has_sums and not single)
        for leaf, result in zip(scalars, code.results[len(outputs) :], strict=True):
            code.lines.append(f"grad[{batch}{self.places[leaf.value]}] = {result}")
        return code._replace(results=code.results[: len(outputs)])

    def _print(self, outputs: list[Node], elements: dict[Node, Node], form: Form) -> Code:
        formula, steps = self.formula, self.derived.steps
        names = {node("param", value=name): self.names[name] for name in formula.params}
        names[ALL_ROWS] = "len(data[0])"
        for leaf in self.derived.scalars:
            names[leaf] = self.names[leaf.value]
            names[tangent(leaf)] = f"along[{self.places[leaf.value]}]"
        book = Names([*self.own, *self.names.values()])
        if form != "arrays" or self.derived.has_sums:
            quick = multiply_out(
                [*outputs, *elements.values(), *steps],
                lambda each: form != "arrays" or each.loop,
            )
            outputs, rest = quick[: len(outputs)], quick[len(outputs) :]
            steps = dict(zip(rest[len(elements) :], steps.values(), strict=True))
            elements = dict(zip(elements, rest, strict=False))
        if not self.derived.has_sums:
            return Printer(outputs, names, form, steps, book).code(outputs)
        alone = len(formula.variables) == 1
        arrays = {name: self.names[name] for name in (*formula.vectors, *formula.columns)}
        arrays |= {f"{v}'": "along" if alone else self.names[f"{v}_along"] for v in formula.vectors}
        scatters = [
            Scatter("grad" if alone else self.names[f"{leaf.value}_grad"], leaf, slope)
            for leaf, slope in elements.items()
        ]
        return LoopPrinter(outputs, scatters, names, arrays, form, steps, book).code(outputs)
