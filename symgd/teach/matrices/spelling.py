"""Whole arrays as text that reads back, or as LaTeX.

The printers of formula/ do the arithmetic. What they do not know goes to them ready written,
as the name of a variable.
"""

import re
from collections.abc import Callable

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import ONE, ZERO, Node, node, variable, walk
from symgd.formula.latex import latex, symbol
from symgd.formula.text import text
from symgd.teach.matrices.indices import plain
from symgd.teach.matrices.wholes import Products, product, taken_apart

_PRODUCTS = ("matmul", "inner", "outer")
_CALLS = {"total": "sum", "average": "mean", "diagonal": "diag"}
_CALLS |= {op: op for op in ("norm", "logsumexp", "softmax", "diag", "trace")}
_LOOSE = ("add", "sub", "mul", "div", "neg")


class Text:
    def __init__(self, products: Products) -> None:
        self.rank, self.style, self.shapes = products.rank, products.style, products.shapes
        self.made: dict[Node, Node] = {}

    def __call__(self, root: Node) -> str:
        for each in walk([root], skip=self.made):
            self.made[each] = self.shown(each)
        return self.render(self.made[root])

    def render(self, shown: Node) -> str:
        return text(shown)

    def shown(self, each: Node) -> Node:
        op, args = each.op, each.args
        if op in ("mul", "div", "neg"):
            return self.product(each)
        if op in _PRODUCTS:
            return self.chain([], each)
        if op == "transpose":
            return self.turned(self.closed(args[0]))
        if op == "pow":
            return self.power(*args)
        if op in ("add", "sub") and self.is_open(args[0]) and args[1].op != "Σ":
            return node(op, self.closed(args[0]), self.made[args[1]])
        written = self.written(each)
        return (
            variable(written)
            if written
            else node(op, *map(self.made.__getitem__, args), value=each.value)
        )

    def written(self, each: Node) -> str:
        op, args, style = each.op, each.args, self.style
        if op in _CALLS:
            return (
                f"{_CALLS[op]}({self(args[0])}{f', axis={each.value}' * (each.value is not None)})"
            )
        if op in ("eye", "ones", "zeros"):
            bare = op == "eye" and not style.numpy and "I" not in self.shapes
            return "I" if bare else f"{op}({', '.join(map(self, args))})"
        if op == "take" and style.sigma and args[0].value.isalpha() and ":" not in each.value:
            places = _subscript(each.value)
            return f"{args[0].value}_{places if len(places) == 1 else f'{{{places}}}'}"
        if op == "spread":
            return f"{self.render(self.atom(args[0]))}[{each.value}]"
        if op != "Σ":
            return ""
        term, start, stop, step = args
        if self.is_open(each):
            body = self.atom(term) if term.op in ("add", "sub", "neg") else self.made[term]
            first, last = (self.render(self.limit(e)) for e in (start, node("sub", stop, ONE)))
            limits = f"_{{{each.value}={first}}}^{{{last}}}"
            if not style.limits and start is ZERO and stop.op == "size":
                limits = f"_{each.value}" if len(each.value) == 1 else limits
            return f"{self.sigma}{limits} {self.render(body)}"
        given = [start, stop, step] if step is not ONE else [start, stop][start is ZERO :]
        return f"sum({self(term)} for {each.value} in range({', '.join(map(self, given))}))"

    @property
    def sigma(self) -> str:
        return self.style.sigma

    def limit(self, each: Node) -> Node:
        self(each := plain(each))
        return self.made[each]

    def is_open(self, each: Node) -> bool:
        """Whether it is a sum that would take in the next factor."""
        return each.op == "Σ" and bool(self.sigma) and each.args[3] is ONE

    def bracketed(self, shown: Node) -> Node:
        return variable(f"({self.render(shown)})")

    def closed(self, each: Node) -> Node:
        """As it stands beside another operator."""
        opens = self.is_open(each)
        return self.bracketed(self.made[each]) if opens else self.made[each]

    def atom(self, each: Node) -> Node:
        loose = each.op in (*_LOOSE, *_PRODUCTS, "pow") or self.is_open(each)
        return self.bracketed(self.made[each]) if loose else self.made[each]

    def power(self, base: Node, exponent: Node) -> Node:
        return node("pow", self.closed(base), self.closed(exponent))

    def turned(self, shown: Node) -> Node:
        return node("transpose", shown) if self.style.numpy else node("pow", shown, variable("T"))

    def row(self, vector: Node) -> Node:
        return self.turned(self.closed(vector))

    def operand(self, each: Node) -> Node:
        return self.atom(each) if each.op in (*_LOOSE, "Σ") else self.made[each]

    def matmul(self, left: Node, right: Node) -> Node:
        return node("matmul", left, right)

    def operands(self, each: Node) -> list[Node]:
        """The factors of a matrix product, from the left."""
        if each.op == "outer" and self.is_call():
            return [variable(f"outer({', '.join(map(self, each.args))})")]
        if each.op not in _PRODUCTS:
            return [self.operand(each)]
        left, right = each.args
        if each.op == "inner":
            return [self.row(left), *self.operands(right)]
        if each.op == "outer":
            return [
                self.atom(left) if left.op in _PRODUCTS else self.operand(left),
                self.row(right),
            ]
        return [*self.operands(left), self.operand(right)]

    def is_call(self) -> bool:
        return self.style.numpy

    def chain(self, scalars: list[Node], each: Node) -> Node:
        first, *rest = self.operands(each)
        shown = product([*scalars, first])
        for operand in rest:
            shown = self.matmul(shown, operand)
        return shown

    def product(self, each: Node) -> Node:
        """Numbers come first, and a matrix product is bracketed unless it stands alone."""
        negative, above, below = taken_apart(each)
        above.sort(key=lambda e: (e.op == "Σ", self.rank(e) > 0))
        alone = sum(self.rank(e) > 0 for e in above + below) == 1
        last = above[-1] if above else ONE
        trails = (last.op in _PRODUCTS and (self.rank(last) > 0) == alone) or self.is_open(last)
        trails = trails and (alone or not self.rank(each))
        top, bottom = self.factors(above[: -1 if trails else None]), self.factors(below, True)
        if trails and bottom and not any(map(self.rank, below)) and self.leads(last):
            top, bottom = [self.fraction(product(top, bottom))], []
        if not trails or (bottom and self.is_open(last)):
            top += [self.closed(last)] * trails
        elif last.op in _PRODUCTS:
            top = [self.chain(top, last)]
        else:
            top.append(self.made[last])
        shown = product(top, bottom)
        return node("neg", shown) if negative else shown

    def factors(self, parts: list[Node], below: bool = False) -> list[Node]:
        return [self.atom(e) if e.op in (*_PRODUCTS, "Σ") else self.made[e] for e in parts]

    def leads(self, last: Node) -> bool:
        """Whether a fraction goes in front of this factor, and not under it."""
        return self.is_open(last)

    def fraction(self, shown: Node) -> Node:
        return self.bracketed(shown)


class Latex(Text):
    """`names` has ready LaTeX for some names."""

    def __init__(self, products: Products, names: dict[str, str]) -> None:
        super().__init__(products)
        self.names = names

    def render(self, shown: Node) -> str:
        return latex(shown, {each: each.value for each in walk([shown]) if each.op == "variable"})

    def name(self, name: str) -> str:
        return self.names.get(name) or symbol(name)

    def written(self, each: Node) -> str:
        op, args = each.op, each.args
        if op in ("array", "variable", "param", "size"):
            return self.name(each.value)
        if op == "take":
            name, places = self.name(args[0].value), _subscript(each.value, symbol)
            return (
                f"{name}" if "_" not in name and "frac" not in name else rf"\left({name}\right)"
            ) + f"_{{{places}}}"
        if op in ("eye", "ones", "zeros"):
            return {"eye": "I", "ones": r"\mathbf{1}", "zeros": r"\mathbf{0}"}[op]
        if op == "where" and args[1:] == (ONE, ZERO):
            if args[0].op == "eq" and all(side.op == "size" for side in args[0].args):
                return rf"\delta_{{{' '.join(map(self, args[0].args))}}}"
            return rf"\mathbf{{1}}\left[{self(args[0])}\right]"
        if op == "spread":
            vector, ones = self.render(self.atom(args[0])), r"\mathbf{1}"
            both = (
                rf"{vector} {ones}^{{\top}}"
                if each.value[0] == ":"
                else rf"{ones} {vector}^{{\top}}"
            )
            return rf"\left({both}\right)"
        if op == "norm" and each.value is None:
            return rf"\left\|{self(args[0])}\right\|" + "_{F}" * (self.rank(args[0]) == 2)
        if op in _CALLS:
            name = rf"\operatorname{{{'tr' if op == 'trace' else _CALLS[op]}}}"
            along = rf", \text{{axis}}={each.value}" * (each.value is not None)
            return rf"{name}\left({self(args[0])}{along}\right)"
        if op == "Σ" and not self.is_open(each):
            term, start, stop, step = args
            values = ", ".join(self(plain(e)) for e in (start, node("add", start, step)))
            letter, body = symbol(each.value), self.render(self.atom(term))
            limits = rf"_{{{letter} = {values}, \ldots}}^{{{letter} < {self(stop)}}}"
            return rf"\left(\sum{limits} {body}\right)"
        return super().written(each)

    @property
    def sigma(self) -> str:
        return r"\sum"

    def bracketed(self, shown: Node) -> Node:
        return variable(rf"\left({self.render(shown)}\right)")

    def power(self, base: Node, exponent: Node) -> Node:
        if self.rank(base) < 2 or base.op in FUNCTIONS:
            return super().power(base, exponent)
        return node("pow", self.closed(base), variable(rf"\odot {self(exponent)}"))

    def turned(self, shown: Node) -> Node:
        return node("pow", shown, variable(r"\top"))

    def matmul(self, left: Node, right: Node) -> Node:
        return node("mul", left, right)

    def is_call(self) -> bool:
        return False

    def factors(self, parts: list[Node], below: bool = False) -> list[Node]:
        if below and len(parts) == 1:
            return [self.made[parts[0]]]
        shown, arrays = [], 0
        for each, own in zip(parts, super().factors(parts), strict=True):
            shown += [variable(r"\odot")] * bool(arrays and self.rank(each)) + [own]
            arrays += self.rank(each)
        return shown

    def leads(self, last: Node) -> bool:
        return True

    def fraction(self, shown: Node) -> Node:
        return shown


def _subscript(places: str, spelled: Callable[[str], str] = str) -> str:
    """ij for i, j."""
    parts = [
        re.sub(r"[^\W\d]\w*", lambda f: spelled(f[0]), p).replace(" ", "")
        for p in places.split(",")
    ]
    return ("" if all(len(part) == 1 and part.isalpha() for part in parts) else ",").join(parts)
