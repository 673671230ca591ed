"""The notation that a formula was typed in, which its derivatives keep to."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symgd.formula.graph import ELEMENTS, Formula, Node, walk
from symgd.teach.matrices.indices import size_of

_BINDERS = r"(?:\\sum|[Σ∑])(?:\\limits)?\s*_\s*[{(]?\s*([^\W\d_])|\bfor\s+(\w+)"


class Style(NamedTuple):
    numpy: bool = False  # X.T, and not X^T
    algebra: bool = False  # u^T@v, and not sum(u*v)
    norms: bool = False
    traces: bool = False
    sigma: str = ""  # its sign for a sum over an index, if that is not `for`
    limits: bool = True  # its sums say where they start and stop
    letters: tuple[str, ...] = ()  # its own indices
    along: Mapping[str, list[str]] = {}  # those that run along each size
    whole: Sequence[str] = ()  # the layers that have none of them


def standard_subscripts(typed: str) -> str:
    """With x_i for x^{(i)}, x_{i,j} for x_j^{(i)}, and a letter under a bare Σ."""
    below, above = r"_(?:\{(\w)\}|(\w))", r"(?:\^\{\(([i-k])\)\}|\^\(\(([i-k])\)\)|⁽(ⁱ)⁾)"

    def lowered(found: re.Match[str]) -> str:
        letters = [each.replace("ⁱ", "i") for each in found.groups() if each]
        order = letters[::-1] if found[0][0] == "_" else letters
        return f"_{{{','.join(order)}}}"

    typed = re.sub(r"(?<![A-Za-z\\_])[Ss]um(?=_(?:[{(]|[i-k]\b))", "Σ", typed)
    typed = re.sub(f"(?:{below})?{above}(?:{below})?", lowered, typed)
    free = [
        i
        for i in re.findall(r"_\{?([i-k])\b", typed.replace("ᵢ", "_i "))
        if i not in bound_letters(typed)
    ]
    bare = r"(\\sum|[Σ∑])(?!\s*(?:_|\\limits|[ᵢⱼₖ]|[a-z]{2}))"
    return re.sub(bare, rf"\1_{{{free[0]}}} ", typed) if free else typed


def with_rows(typed: str) -> str:
    """With x[i, :] for each x_i that is a factor of an inner product, as in w^T x_i."""
    turned = r"(?:\^\{?(?:T|\\top)\}?|ᵀ)"
    element = r"(?:\\(?:mathbf|bm|boldsymbol)\{)?([A-Za-z])\}?_(?:\{([i-k])\}|([i-k]))"
    pattern = rf"(?:{turned}|\\cdot|·|@)\s*{element}|{element}\s*(?:{turned}|\\cdot|·|@)"
    rows = {found[1] or found[4] for found in re.finditer(pattern, typed)}
    return re.sub(element, lambda f: f" {f[1]}[{f[2] or f[3]}, :]" if f[1] in rows else f[0], typed)


def bound_letters(typed: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(a or b for a, b in re.findall(_BINDERS, typed)))


def style_of(typed: str, formula: Formula) -> Style:
    def has(pattern: str) -> bool:
        return bool(re.search(pattern, typed))

    sigma, letters = re.search(r"\\sum|[Σ∑]", typed), bound_letters(typed)
    layers = {name: layer.node for name, layer in formula.layers.items()}
    along: dict[str, list[str]] = {}
    for letter in letters:
        for size in _sizes(letter, [formula.root, *layers.values()], formula):
            along.setdefault(size, []).append(letter)
    return Style(
        numpy=has(r"\.T\b") or "T" in (*formula.variables, *formula.params, *layers),
        algebra=has(r"\^\W*(?:T|top|intercal|math\w+\{T)|[ᵀ⊤']|\.T\b|\bdot\b"),
        norms=has(r"norm\b|\|\||‖|\\\||Vert"),
        traces=has(r"(?i)\btr(?:ace)?\b"),
        sigma=sigma[0] if sigma else "",
        limits=not sigma or has(r"_\s*[{(]\s*\w\s*="),
        letters=letters,
        along=along,
        whole=[n for n, e in layers.items() if not any(_sizes(i, [e], formula) for i in letters)],
    )


def _sizes(letter: str, roots: list[Node], formula: Formula) -> set[str]:
    """Those that an index of this name runs along."""
    found = set()
    for each in walk(roots):
        if each.op == "index" and each.value == letter:
            found.add(size_of(each))
        if each.op in ELEMENTS:
            for place, length in zip(each.args, formula.shapes[each.value], strict=True):
                found |= {length.size for index in place.indices if index.value == letter}
    return found
