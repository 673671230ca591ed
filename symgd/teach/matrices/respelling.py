"""What answers about arrays often hold, respelled for the reader of formulas."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import variable
from symgd.formula.shapes import Shape
from symgd.formula.text import text
from symgd.read import canonical
from symgd.teach.matrices.style import standard_subscripts
from symgd.teach.working.brackets import depths, outside
from symgd.teach.working.textbook import filled, slopes

_ONES = (
    r"\\(?:math(?:bf|bb)|boldsymbol|bm|vec)\s*\{?1\}?(?:_\{?\w\}?)?|[𝟙𝟏]"
    r"|(?<![\w.^/-])1(?=\^\W*[Tt]|@)|(?<=@)1(?![\d.])"
)
_PRIMED = (
    r"(?<![A-Za-z\\])(?:\\(?:operatorname|mathrm|text)\{)?\\?([A-Za-z]{3,}|σ)\}?"
    r"(?:'|′|\^\{?\\prime\}?)(?=\s*(?:\\left)?\()"
)
_INNER = r"(?:\\left)?(?:\\langle|⟨)([^⟨⟩]*?),([^⟨⟩]*?)(?:\\right)?(?:\\rangle|⟩)"
_MASK = r"(?:(?:\\math(?:bb|bf)\{[1I]\}|[𝟙𝟏]|(?<![\w.^])[1I])_?\s*)?(?:\\left)?\\?[(\[{]"
_BARRED = r"\\(?:bar|overline)\s*(?:\{(\w+)\}|(\w))|(\w)\u0304|\b(\w)_?bar\b"
_MOST_MASKS = 40


def with_steps(written: str, bodies: Mapping[str, str]) -> tuple[str, str]:
    """The steps that it needs, and itself. Some are the student's, and some slopes like σ'(z)."""
    uses = {name: words_in(body).intersection(bodies) - {name} for name, body in bodies.items()}
    needed = words_in(written).intersection(bodies) if bodies else set()
    for _ in bodies:
        needed = needed.union(*(uses[name] for name in needed))
    order = [name for name in bodies if name in needed]
    with suppress(CycleError):
        order = [*TopologicalSorter({name: sorted(uses[name]) for name in order}).static_order()]
    primed = {}

    def named(found: re.Match[str]) -> str:
        op = "sigmoid" if found[1] in ("σ", "sigma") else found[1].lower()
        if op not in FUNCTIONS or FUNCTIONS[op].arity > 1:
            return found[0]
        primed[f"{op}_slope"] = text(filled(slopes(op)[0], variable("argument")))
        return f" {op}_slope"

    parts = "".join(f"{name} = {bodies[name]}; " for name in order), written
    steps, written = (re.sub(_PRIMED, named, standard_subscripts(part)) for part in parts)
    return "".join(f"{n}(argument) = {body}; " for n, body in primed.items()) + steps, written


def words_in(written: str) -> set[str]:
    """Every name that it may hold, glued to others or not."""
    words = {*re.findall(r"[^\W\d]\w{0,60}", written)}
    spans = {w[a:b] for w in words for a in range(len(w)) for b in range(a + 1, len(w) + 1)}
    return {canonical(span) for span in spans if not span[0].isdigit()}


def mended(written: str, shapes: Mapping[str, Shape]) -> str:
    """With X.shape[0], I_n, ⟨u, v⟩, u ⊗ v, x̄, x_i for a row of X, and (z > 0) for 1 or 0."""

    def length(found: re.Match[str]) -> str:
        shape = shapes.get(canonical(found[1]), ())[int(found[2]) :]
        return f"({shape[0]})" if shape else found[0]

    def mean(found: re.Match[str]) -> str:
        name = found[found.lastindex or 1]
        return f" mean({name}) " if name in shapes else found[0]

    def outer(found: re.Match[str]) -> str:
        return f" {found[1]}^T " if len(shapes.get(found[1], ())) == 1 else found[0]

    written = re.sub(r"(?:⊗|\\otimes) ?(\w+)(?![\w^'(.])", outer, written)
    for name in (name for name, shape in shapes.items() if len(shape) == 2 and len(name) == 1):
        if name.lower() not in shapes:
            written = re.sub(rf"(?<![A-Za-z\\]){name.lower()}(?=_|\[)", name, written)
    written = re.sub(r"(\w+)\.shape\[([01])\]", length, written)
    written = re.sub(r"(?<![A-Za-z])I_(?:\{(\w+)\}|([a-z]))", r" eye(\1\2) ", written)
    written = re.sub(r"(?<![\^{])\\circ(?![a-z])", "⊙", re.sub(_BARRED, mean, written))
    written = re.sub(_INNER, r" sum((\1)⊙(\2)) ", written)
    for _ in range(_MOST_MASKS):
        written, before = _with_mask(written), written
        if written == before:
            break
    return written


def groups(written: str, opening: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each match that ends in an open bracket, and the place after its partner, last first."""
    depth = depths(written)
    for found in reversed([*re.finditer(opening, written)]):
        with suppress(ValueError):
            yield found, depth.index(depth[found.end()] - 1, found.end())


def _with_mask(written: str) -> str:
    for found, end in groups(written, _MASK) if re.search(r"[<>≤≥]|\\[lg]e", written) else ():
        inside = re.sub(r"(?:\\right)?\\?$", "", written[found.end() : end - 1])
        before = written[: found.start()]
        tests = any(outside(inside, r"[<>≤≥]|\\[lg]eq?\b"))
        called = re.search(r"(?i)(?:where|if|piecewise)\s*\(?$", before[-20:])
        if tests and not called and not any(outside(inside, r",|\bif\b")):
            return f"{before} where({inside}, 1, 0){written[end:]}"
    return written


def with_ones(written: str, shapes: Mapping[str, Shape]) -> Iterator[str]:
    """With each length that a bold 1, or the 1 of 1^T x, may have."""
    pieces = re.split(_ONES, written)
    lengths = dict.fromkeys(each for shape in shapes.values() for each in shape)
    for chosen in islice(product(lengths, repeat=len(pieces) - 1), 30 * (1 < len(pieces) < 5)):
        pairs = zip(pieces, chosen, strict=False)
        yield "".join(f"{piece} (ones({length})) " for piece, length in pairs) + pieces[-1]


def with_products_first(written: str) -> str:
    """With y ⊙ Xw as y ⊙ (Xw), as a textbook binds it."""
    for found in reversed([*re.finditer(r"⊙|∘|\\odot", written)][:_MOST_MASKS]):
        rest = written[found.end() :]
        stops = (
            each.start() for each in outside(rest, r"(?<=[^\s^])\s*[-+/,;⊙∘)\]}]|\\odot|\\right")
        )
        closed = [k - 1 for k, depth in enumerate(depths(rest)) if depth < 0]
        end = min([*islice(stops, 1), *closed[:1], len(rest)])
        written = f"{written[: found.end()]}({rest[:end]}){rest[end:]}"
    return written


def with_transposes(written: str, known: Collection[str]) -> str:
    """With XT as X^T: pasting loses the raising."""
    letters = "".join(name for name in known if len(name) == 1)
    if "T" in known or "^" in written or not letters:
        return written
    return re.sub(rf"(?<=[{letters})])T(?![^\W\d{letters}σ])", "^T ", written)


def with_axis(written: str, axis: int) -> str:
    """With an axis for each softmax that has none."""
    for found, end in groups(written, r"softmax\}?\s*\("):
        if not any(outside(written[found.end() : end - 1], ",|softmax")):
            written = f"{written[: end - 1]}, axis={axis}{written[end - 1 :]}"
    return written
