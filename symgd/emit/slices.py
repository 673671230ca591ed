"""Print graphs that hold sums over indices, as slices and operations on whole arrays."""

from collections.abc import Mapping, Sequence

from symgd.emit.blocks import Line, Loop, Program, Scatter
from symgd.emit.code import ATOM, PRODUCT, SIGN, SUM, Printer, Text
from symgd.emit.names import Names
from symgd.formula.graph import Node, fold, node
from symgd.formula.positions import limits
from symgd.formula.shapes import Shape


class SlicePrinter(Printer):
    def __init__(
        self,
        outputs: Sequence[Node],
        scatters: Sequence[Scatter],
        names: Mapping[Node, str],
        arrays: Mapping[str, str],
        shapes: Mapping[str, Shape],
        steps: Mapping[Node, str],
        book: Names,
        axes: Sequence[tuple[Node, ...]] = (),
    ) -> None:
        """Each output is one number, unless it has `axes`."""
        program = Program(outputs, scatters, shapes, axes)
        self.results, forms = program.outputs, program.wholes.forms
        steps = {forms[each].array: name for each, name in steps.items() if each in forms}
        lines = [*(line for loop in program.loops for line in loop.inside), *program.lines]
        roots = [*self.results, *(array for line in lines for array in line.arrays)]
        names = {**names, **{node("array", value=name): code for name, code in arrays.items()}}
        super().__init__(roots, names, "arrays", steps, book)
        matrices = {form.array for form in forms.values() if len(form.axes) == 2}
        self.pairs = {e for e in matrices if e.op == "mul" and matrices.issuperset(e.args)}
        for loop in program.loops:
            self.loop(loop)
        for line in program.lines:
            self.write(line)

    def __contains__(self, each: object) -> bool:
        return each in self.known or (isinstance(each, Node) and each.op == "size")

    def write(self, line: Line) -> None:
        self.line(line.text.format(*(self.text(array).code for array in line.arrays)))

    def loop(self, loop: Loop) -> None:
        roots = [array for line in loop.inside for array in line.arrays]
        for line in loop.before:
            self.known[line.arrays[0]] = Text(self.book.temporary())
        inside = fold(roots, lambda each, below: each is loop.counter or any(below))
        for each in (*roots, *(arg for user in inside if inside[user] for arg in user.args)):
            if not inside[each] and each not in self:
                self.text(each)
                if each.args and each not in self.values:
                    self.name(each)
        for line in loop.before:
            self.write(line)
        name = self.book.claim(loop.over.value)
        self.known[loop.counter] = Text(name)
        blocks = self.call("blocks", f"range({limits(loop.over)})", loop.width)
        self.line(f"for {name} in {blocks.code}:")
        self.indent += "    "
        for line in loop.inside:
            self.write(line)
        self.indent = self.indent[4:]
        self.book.taken.remove(name)

    def name(self, each: Node) -> str:
        """A view of a named array is as short and as quick as a name."""
        text = self.known.get(each) or self.leaf(each)
        view = each.op in ("transpose", "spread") or (each.op == "take" and not each.args[1:])
        if view and each not in self.steps and self.known[each.args[0]].code.isidentifier():
            return text.code
        return super().name(each)

    def leaf(self, each: Node) -> Text:
        return Text(f"np.float64({each.value})")

    def operands(self, each: Node) -> list[Text]:
        """A size stays a whole number, where it only scales what numpy has worked out."""
        args = [self.known.get(arg) or self.leaf(arg) for arg in each.args]
        for k in range(2 * (each.op in ("mul", "div"))):
            size, other = each.args[k], each.args[1 - k]
            if size.op == "size" and other.op != "size" and other not in self.values:
                args[k] = Text(size.value)
        if each.op in ("add", "sub"):  # A product needs no brackets here.
            return [
                a._replace(rank=max(a.rank, PRODUCT)) if e.op == "matmul" else a
                for a, e in zip(args, each.args, strict=True)
            ]
        return args

    def operation(self, each: Node) -> Text:
        args, value = self.operands(each), each.value
        first = args[0].within(ATOM) if args else ""
        match each.op:
            case "arange":
                return Text(f"np.arange({value})")
            case "count":
                return Text(f"np.float64(len({first or f'range({value})'}))")
            case "float":
                return Text(f"{first}.astype(float)")
            case "padded":
                return Text(f"np.arange(np.max({args[0].code}))")
            case "within":
                return Text(f"{args[1].within(PRODUCT)}*{first}", PRODUCT)
            case "positions":
                return self.positions(args, *value)
            case "take":
                return Text(f"{first}[{value.format(*(arg.code for arg in args[1:]))}]")
            case "spread":
                return Text(f"{first}[{value}]")
            case "transpose":
                return Text(f"{first}.transpose{value}" if value else f"{first}.T")
            case "diagonal":
                return Text(f"{first}.diagonal()")
            case "matmul":
                return Text(f"{args[0].within(PRODUCT)} @ {args[1].within(SIGN)}", SUM)
            case "einsum":
                return self.call("np.einsum", f'"{value}"', *(arg.code for arg in args))
            case "total" if each.args[0] in self.pairs and not first.isidentifier():
                sides = [side.code for side in self.operands(each.args[0])]
                if value is None:
                    return self.call("np.vdot", *sides)
                return self.call("np.einsum", f'"ij,ij->{"ji"[value]}"', *sides)
            case "total":
                return Text(f"{first}.sum({f'axis={value}' * (value is not None)})")
            case "most":
                return Text(
                    f"{first}.max({f'axis={value}, ' * (value is not None)}initial=-np.inf)"
                )
        return super().operation(each)

    def positions(self, args: list[Text], text: str, length: str) -> Text:
        if length:
            return self.call("in_range" if text else "picked", args[0].code, length)
        if text == "{0}":
            return args[0]
        return Text(
            text.format(*(arg.within(ATOM) for arg in args)), ATOM if text.isalnum() else SUM
        )
