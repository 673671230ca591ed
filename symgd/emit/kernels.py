"""The generated functions that hold the formula itself."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from symgd.derive.algebra import mul, neg
from symgd.derive.derivatives import Derivatives, tangent
from symgd.emit.code import WIDTH, Code, Form, Printer, multiply_out
from symgd.emit.loops import LoopPrinter, Scatter
from symgd.emit.names import Names, identifiers
from symgd.emit.positions import Linear, named, run
from symgd.errors import SymgdError
from symgd.formula.graph import REDUCTIONS, ROW, ROWS, ZERO, Node, fold, node, walk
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
OWN_IN_SUMS = ("n", "rows", "batch", "in_range", "checked", "blocks", "pairs", "peaks")
ALL_ROWS = node("param", value="rows'")  # In a batch, ROWS counts only the rows of the batch.


class Body(NamedTuple):
    lines: list[str]
    raises: bool = False
    calls: frozenset[str] = frozenset()


class Kernels:
    def __init__(self, derived: Derivatives, maximize: bool, batches: bool, plain: bool) -> None:
        self.derived, self.formula = derived, derived.formula
        self.maximize, self.batches, self.plain = maximize, batches, plain
        formula = self.formula
        self.own = OWN + OWN_IN_SUMS * derived.has_sums
        wishes = [*formula.variables, *formula.params, *formula.columns]
        wishes += [f"{name}_{part}" for name in formula.vectors for part in ("grad", "along")]
        self.names = identifiers(wishes, self.own)

    def objective(self, form: Form) -> Body:
        code = self._print([self.derived.value], {}, form)
        return self._body(code, code.results[0])

    def gradient(self, form: Form, as_tuple: bool) -> Body:
        code = self._slopes(
            [], self._estimate if self.batches else self.derived.gradient, form, as_tuple
        )
        slopes = f"np.array({_joined(code.results, '[]')})" if self.plain else _joined(code.results)
        return self._body(code, slopes if as_tuple else "grad", self.batches)

    def descent(self, form: Form, as_tuple: bool, value: bool) -> Body:
        """The gradient of what is minimised, after its value if that is asked for."""
        batch = self.batches and not value
        slopes = self._estimate if batch else self.derived.gradient
        slopes = {leaf: self._signed(slope) for leaf, slope in slopes.items()}
        code = self._slopes([self._signed(self.derived.value)] * value, slopes, form, as_tuple)
        results = [f"float({each})" if form == "arrays" else each for each in code.results]
        slope = _joined(results[value:], "()") if as_tuple else "grad"
        point = "point.tolist()" if form == "floats" and not as_tuple else "point"
        return self._body(code, f"{results[0]}, {slope}" if value else slope, batch, point)

    def in_loop(self, form: Form, value: bool, taken: Iterable[str]) -> Code:
        """As `descent`, in the names of the loop: x0, x1, ... and the parameters p0, p1, ..."""
        names = {leaf: f"x{place}" for place, leaf in enumerate(self.derived.scalars)}
        names |= {node("param", value=p): f"p{k}" for k, p in enumerate(self.formula.params)}
        slopes = [self.derived.gradient.get(leaf, ZERO) for leaf in self.derived.scalars]
        outputs = multiply_out([*map(self._signed, [self.derived.value] * value + slopes)])
        return Printer(outputs, names, form, {}, Names(taken)).code(outputs)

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

    def positions(self) -> Body | None:
        """The checks of the runs of positions that only a call can make."""
        runs: dict[str, None] = {}
        for each in walk([self.derived.value]) if self.derived.has_sums else ():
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
                limits = f"{start}, {stop}" + f", {step}" * (step != 1)
                runs[f"covers({text(each)!r}, range({limits}), {size})"] = None
        sizes = {"n": self._length("length"), "rows": "len(data[0])"}
        lines = _needed([([name], value) for name, value in sizes.items()], [*runs])
        return Body(lines, calls=frozenset(["covers"])) if runs else None

    def _length(self, whole: str) -> str:
        """n, from the length of a point."""
        total, count = named(whole) + Linear(-len(self.derived.scalars)), len(self.formula.vectors)
        return str(total) if count == 1 else f"({total})//{count}"

    @cached_property
    def _places(self) -> dict[str, str]:
        """Where each variable lies in a point."""
        places, start = {}, Linear()
        for name in self.formula.variables:
            stop = start + (named("n") if name in self.formula.vectors else Linear(1))
            places[name] = f"{start}:{stop}" if name in self.formula.vectors else str(start)
            start = stop
        return places

    def _body(self, code: Code, result: str, batch: bool = False, point: str = "point") -> Body:
        """The code, after lines that name the variables, the parameters and the columns."""
        formula, names, alone = self.formula, self.names, len(self.formula.variables) == 1
        head = [([names[name] for name in formula.variables], f"*{point}")]
        if formula.vectors:
            head = [(["n"], self._length("len(point)"))]
            head += [
                ([names[v]], "point" + f"[{at}]" * (not alone)) for v, at in self._places.items()
            ]
        if self.plain and self.derived.has_sums:
            head.insert(0, (["point"], "np.asarray(point, float)"))
        head.append(
            (
                [names[name] for name in formula.params],
                "*constants(params)" if self.plain else "*params",
            )
        )
        columns = [names[name] for name in formula.columns]
        head += (
            [([c], f"data[{k}][batch]") for k, c in enumerate(columns)]
            if batch
            else [(columns, "*columns(data)" if self.plain else "*data")]
        )
        head += [(["rows"], f"len({column})") for column in columns[:1]]
        head.append((["grad"] * result.endswith("grad"), "np.zeros(len(point))"))
        for array in () if alone else ("grad", "along"):
            head += [
                ([names[f"{v}_{array}"]], f"{array}[{self._places[v]}]") for v in formula.vectors
            ]
        lines = [*code.lines, *f"return {result}".split("\n")]
        if self.derived.has_sums:
            return Body(_needed(head, lines), code.raises, code.calls)
        head_lines = [line for pair in head if pair[0] for line in _assignment(*pair)]
        return Body(head_lines + lines, code.raises, code.calls)

    @cached_property
    def _estimate(self) -> dict[Node, Node]:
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
        return {leaf: weighed[slope] for leaf, slope in self.derived.gradient.items()}

    def _signed(self, each: Node) -> Node:
        return neg(each) if self.maximize else each

    def _slopes(
        self, outputs: list[Node], slopes: Mapping[Node, Node], form: Form, as_tuple: bool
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
            code.lines.append(f"grad[{self._places[leaf.value]}] = {result}")
        return code._replace(results=code.results[: len(outputs)])

    def _print(self, outputs: list[Node], elements: dict[Node, Node], form: Form) -> Code:
        formula, steps = self.formula, self.derived.steps
        names = {node("param", value=name): self.names[name] for name in formula.params}
        names[ALL_ROWS] = "len(data[0])"
        for leaf in self.derived.scalars:
            names[leaf] = self.names[leaf.value]
            names[tangent(leaf)] = f"along[{self._places[leaf.value]}]"
        book, scalar = Names([*self.own, *self.names.values()]), form in ("floats", "numba")
        if scalar or self.derived.has_sums:
            quick = multiply_out([*outputs, *elements.values(), *steps], lambda e: scalar or e.loop)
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


def _joined(parts: Sequence[str], brackets: str = "") -> str:
    """A tuple or a list, with a line for each part if it is long."""
    left, right = tuple(brackets or "()")
    if sum(map(len, parts)) + 2 * len(parts) > WIDTH:
        return "\n".join([left, *(f"    {part}," for part in parts), right])
    inner = ", ".join(parts) + "," * (len(parts) == 1 and left == "(")
    return left + inner + right if brackets or len(parts) == 1 else inner


def _assignment(names: list[str], value: str) -> list[str]:
    """A value with a star is unpacked."""
    return f"{_joined(names) if value[0] == '*' else names[0]} = {value.lstrip('*')}".split("\n")


def _needed(head: list[tuple[list[str], str]], lines: list[str]) -> list[str]:
    """The lines, after those assignments of `head` that they need."""

    def names_in(code: str) -> set[str]:
        return {each.id for each in ast.walk(ast.parse(code)) if isinstance(each, ast.Name)}

    used = names_in("\n".join(lines))
    for names, value in reversed(head):
        if used.intersection(names):
            lines, used = _assignment(names, value) + lines, used | names_in(value)
    return lines
