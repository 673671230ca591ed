"""Mathematics as plain text, or as LaTeX."""

from collections.abc import Iterable, Sequence

import sympy

from symgd.extrema.precise import Digits, Expr, value
from symgd.formula.graph import COMPARISONS, Node, walk
from symgd.formula.latex import latex, numeral, symbol
from symgd.formula.text import text
from symgd.wording import number


class Plain:
    approx, times, pull = "≈", "*", "λ"

    def math(self, written: str) -> str:
        return written

    def name(self, name: str) -> str:
        return name

    def graph(self, root: Node) -> str:
        return text(root)

    def decimal(self, it: float, digits: int = 6) -> str:
        return number(it, digits)

    def sign(self, op: str) -> str:
        return "=" if op == "eq" else COMPARISONS[op]

    def expr(self, expr: Expr) -> str:
        if expr.is_number and expr.has(Digits):
            return self.decimal(float(value(expr)))
        short = expr.xreplace({each: each.evalf(6) for each in expr.atoms(Digits)})
        size, root = short.as_coeff_Mul(rational=True)
        if root.is_Pow and root.exp is sympy.S.Half and root.base == size.q:
            return self.over_root(size.p, size.q)
        return self.written(short)

    def over_root(self, top: int, square: int) -> str:
        return f"{top}/sqrt({square})"

    def written(self, expr: Expr) -> str:
        named = expr.xreplace({sympy.E: sympy.Symbol("e")})
        return str(named).replace("**", "^")

    def equals(self, expr: Expr) -> str:
        return f"{self.approx if expr.has(Digits) else '='} {self.expr(expr)}"

    def point(self, x: Sequence[Expr]) -> str:
        return self.expr(x[0]) if len(x) == 1 else self.bracketed(", ".join(map(self.expr, x)))

    def bracketed(self, written: str) -> str:
        return f"({written})"

    def power(self, base: str, n: object) -> str:
        return f"{base}^{n}"

    def matrix(self, rows: Iterable[Iterable[Expr]]) -> str:
        return "[" + ", ".join(f"[{', '.join(map(self.expr, row))}]" for row in rows) + "]"

    def partial(self, of: str, by: Sequence[Expr], alone: bool) -> str:
        """f_xy or, with one variable, f''."""
        if alone:
            return of + "'" * len(by) if len(by) < 4 else self.power(of, f"({len(by)})")
        names = [self.name(x.name) for x in by]
        return self.below(of, ("" if all(len(x.name) == 1 for x in by) else ",").join(names))

    def below(self, stem: str, subscript: object) -> str:
        return f"{stem}_{subscript}"


class Typeset(Plain):
    approx, times, pull = r"\approx", r" \cdot ", r"\lambda"

    def math(self, written: str) -> str:
        return f"${written}$"

    def name(self, name: str) -> str:
        return symbol(name)

    def graph(self, root: Node) -> str:
        params = {each: symbol(each.value) for each in walk([root]) if each.op == "param"}
        return latex(root, params)

    def decimal(self, it: float, digits: int = 6) -> str:
        return numeral(number(it, digits))

    def sign(self, op: str) -> str:
        return {"eq": "=", "le": r"\le", "ge": r"\ge"}.get(op) or COMPARISONS[op]

    def over_root(self, top: int, square: int) -> str:
        return "-" * (top < 0) + rf"\frac{{{abs(top)}}}{{\sqrt{{{square}}}}}"

    def written(self, expr: Expr) -> str:
        names = {x: x.name if self.pull in x.name else symbol(x.name) for x in expr.free_symbols}
        return str(sympy.latex(expr, symbol_names=names, ln_notation=True, inv_trig_style="full"))

    def bracketed(self, written: str) -> str:
        return rf"\left({written}\right)"

    def power(self, base: str, n: object) -> str:
        return f"{base}^{{{n}}}"

    def matrix(self, rows: Iterable[Iterable[Expr]]) -> str:
        body = r" \\ ".join(" & ".join(map(self.expr, row)) for row in rows)
        return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"

    def below(self, stem: str, subscript: object) -> str:
        return f"{stem}_{{{subscript}}}"
