"""A graph as LaTeX."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from symgd.formula.graph import Node, fold
from symgd.formula.greek import GREEK_NAMES
from symgd.formula.text import text

_LOGIC, _SUM, _PRODUCT, _CALL, _POWER, _ATOM = range(6)
_RELATIONS = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "eq": "=", "ne": r"\ne"}
_COMMANDS = {
    **{op: f"\\{op}" for op in ("sin", "cos", "tan", "sec", "csc", "cot", "min", "max")},
    **{f"{op}h": f"\\{op}h" for op in ("sin", "cos", "tan")},
    **{f"a{op}": f"\\arc{op}" for op in ("sin", "cos", "tan")},
    "gamma": r"\Gamma",
    "log": r"\ln",
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
}
_FENCES = {
    "abs": (r"\left|", r"\right|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor"),
    "ceil": (r"\left\lceil ", r"\right\rceil"),
    "sqrt": (r"\sqrt{", "}"),
    "cbrt": (r"\sqrt[3]{", "}"),
}
# LaTeX has no command for a Greek letter that looks like a Latin one.
_LATIN = re.compile("Alpha|Beta|Epsilon|Zeta|Eta|Iota|Kappa|Mu|Nu|[Oo]micron|Rho|Tau|Chi")


class _Piece(NamedTuple):
    source: str
    binding: int = _ATOM

    def within(self, least: int, signed: bool = True) -> str:
        loose = self.binding < least or (not signed and self.source.startswith("-"))
        return rf"\left({self.source}\right)" if loose else self.source


def symbol(name: str) -> str:
    """A name, with a Greek letter as such, and digits or what follows _ as a subscript."""
    stem, _, below = re.sub(r"^([^_]*?[^_0-9])([0-9]+)$", r"\1_\2", name).partition("_")
    subscript = f"_{{{','.join(map(symbol, below.split('_')[:20]))}}}" if below else ""
    if name.isdigit() or not name:
        return name
    if stem in GREEK_NAMES and not _LATIN.fullmatch(stem):
        return f"\\{stem}{subscript}"
    return (stem if len(stem) == 1 else rf"\mathrm{{{stem}}}") + subscript


def latex(root: Node, names: Mapping[Node, str], d: str = r"\partial") -> str:
    """`names` gives ready LaTeX for some nodes, and `d` the sign for a derivative."""

    def piece(each: Node, args: list[_Piece]) -> _Piece:
        return _Piece(names[each]) if each in names else _piece(each, args, d)

    return fold([root], piece)[root].source


def _piece(each: Node, args: list[_Piece], d: str) -> _Piece:
    u, v = (*args, _Piece(""), _Piece(""))[:2]
    match each.op:
        case "number":
            shown = numeral(text(each))
            return _Piece(shown, _ATOM if re.fullmatch(r"[\d.]+", shown) else _PRODUCT)
        case "constant":
            return _Piece(r"\pi" if each.value == "pi" else "e")
        case "variable":
            return _Piece(symbol(each.value))
        case "d":
            operator = rf"\frac{{{d}}}{{{d} {symbol(each.value)}}}"
            return _Piece(rf"{operator}\left[{u.source}\right]", _CALL)
        case "add" | "sub":
            right = v.within(_PRODUCT, signed=False)
            return _Piece(f"{u.source} {'+' if each.op == 'add' else '-'} {right}", _SUM)
        case "neg":
            return _Piece("-" + u.within(_PRODUCT, signed=False), _PRODUCT)
        case "mul":
            right = v.within(_PRODUCT, signed=False)
            dot = re.match(r"[0-9]|\\frac\{[0-9]", right)
            gap = r" \cdot " if dot else r"\," if right.startswith(r"\mathrm") else " "
            return _Piece(u.within(_PRODUCT) + gap + right, _PRODUCT)
        case "div":
            sign = "-" * (u.binding > _SUM and u.source.startswith("-"))
            return _Piece(rf"{sign}\frac{{{u.source.removeprefix(sign)}}}{{{v.source}}}", _PRODUCT)
        case "exp":
            return _Piece(f"e^{{{u.source}}}", _POWER)
        case "pow":
            return _power(each, u, v)
        case "where":
            cases = (
                rf"{v.source} & \text{{if }} {u.source} \\ {args[2].source} & \text{{otherwise}}"
            )
            return _Piece(rf"\begin{{cases}} {cases} \end{{cases}}", _LOGIC + 1)
        case "and" | "or":
            return _Piece(rf"{u.within(_SUM)} \text{{ {each.op} }} {v.within(_SUM)}", _LOGIC)
        case "not":
            return _Piece(rf"\text{{not }} {u.within(_ATOM)}", _SUM)
        case op if op in _RELATIONS:
            return _Piece(f"{u.source} {_RELATIONS[op]} {v.source}", _SUM)
        case op if op in _FENCES:
            return _Piece(u.source.join(_FENCES[op]), _POWER if op.endswith("rt") else _ATOM)
    command = _COMMANDS.get(each.op, rf"\operatorname{{{each.op}}}")
    return _Piece(rf"{command}\left({', '.join(arg.source for arg in args)}\right)", _CALL)


def aligned(rows: list[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def numeral(written: str) -> str:
    shown = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", written)
    shown = re.sub(r"e(-?\d+)", r" \\times 10^{\1}", shown)
    return re.sub(r"^(-?)1 \\times ", r"\1", shown)


def _power(each: Node, base: _Piece, exponent: _Piece) -> _Piece:
    command = _COMMANDS.get(each.args[0].op, "")
    if command and base.binding == _CALL and exponent.source.isdigit():
        return _Piece(base.source.replace(command, f"{command}^{{{exponent.source}}}", 1), _CALL)
    raised = re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", exponent.source)
    return _Piece(f"{base.within(_ATOM)}^{{{raised}}}", _POWER)
