"""The changes to an answer's text that undo the usual mistakes with arrays.

They work on the text, since an answer whose shapes do not go together has no graph.
"""

from collections.abc import Iterator
from itertools import product

from symgd.errors import SymgdError
from symgd.read.source import Piece
from symgd.teach.judging.slips import Finding
from symgd.teach.matrices.answers import Answers, Typed

_MIXED = "Matrix products and products of each element are mixed up."
_ORDER = "Matrix products do not commute: two factors are in the wrong order."


def mendings(answers: Answers, typed: Typed) -> Iterator[tuple[Finding, Typed]]:
    """The answer with each one change that undoes a usual mistake."""
    body, total = typed.body, Finding("missing-sum", "A sum is missing.")
    for k, (letter, length) in enumerate(typed.loose):
        summed = Typed("", f"({body})", ((letter, length),), typed.origin).text
        rest = typed.loose[:k] + typed.loose[k + 1 :]
        says = f"The sum over {letter} is missing."
        yield total._replace(says=says), typed._replace(body=f"sum({summed})", loose=rest)
    if "⊙" in body:
        yield Finding("wrong-product", _MIXED), typed._replace(body=body.replace("⊙(", "@("))
    for axis in ("", ", axis=0", ", axis=1"):
        yield total, typed._replace(body=f"sum({body}{axis})")
        says = "It needs a mean: both the sum and the division are missing."
        yield total._replace(says=says), typed._replace(body=f"mean({body}{axis})")
    yield from _in_products(answers, typed)


def _in_products(answers: Answers, typed: Typed) -> Iterator[tuple[Finding, Typed]]:
    try:
        answers.read(typed, reader := answers.reader(typed))
    except SymgdError:
        if not hasattr(reader, "parser"):
            return
    text, quote = reader.source.text, reader.source.quote
    end = len(text) - len(typed.text) + len(typed.steps + typed.body)

    def turn(piece: Piece) -> str:
        return f"transpose({quote(piece)})"

    def changed(*edits: tuple[Piece, str]) -> Typed:
        written = text[:end]
        for piece, new in sorted(edits, key=lambda edit: -edit[0].start):
            written = f"{written[: piece.start]} {new} {written[piece.end :]}"
        return typed._replace(steps="", body=written)

    pieces = [piece for piece in reader.parser.pieces if piece.end <= end]
    products = [p for p in pieces if len(p.args) == 2 and (p.kind == "mul" or p.value == "dot")]
    turned = {piece.args[0]: piece for piece in pieces if piece.kind == "transpose"}
    for piece in pieces:
        is_array = piece.kind == "group" or (
            piece.kind == "name" and answers.scope.shapes.get(piece.value)
        )
        if piece in turned:
            says = f"{braced(quote(piece))} should not be transposed."
            yield Finding("extra-transpose", says), changed((turned[piece], f"({quote(piece)})"))
        elif is_array or (piece.kind == "name" and piece in reader.parser.uses):
            tells = f"It belongs on {quote(piece)}."
            yield (
                Finding("missing-transpose", "A transpose is missing.", tells=tells),
                changed((piece, turn(piece))),
            )
    swaps = []
    for piece in products:
        left, right = piece.args
        while left.kind == "neg":
            left = left.args[0]
        swaps += [(first, right) for first in [left] + [*left.args[1:]] * (left in products)]
    for a, b in swaps:
        yield Finding("factor-order", _ORDER), changed((a, f"({quote(b)})"), (b, f"({quote(a)})"))
    for piece, (before, sign) in product(products, [("", "@"), ("", "*"), ("transpose", "@")]):
        if not (before and piece.kind == "call"):
            written = f"({before}({quote(piece.args[0])}){sign}({quote(piece.args[1])}))"
            yield Finding("wrong-product", _MIXED), changed((piece, written))
    says = "Two factors are in the wrong order, and a transpose is misplaced."
    for a, b in swaps:
        yield Finding("factor-order", says), changed((a, turn(b)), (b, f"({quote(a)})"))
        yield Finding("factor-order", says), changed((a, f"({quote(b)})"), (b, turn(a)))


def braced(written: str) -> str:
    """Fit for a Finding, which takes braces as places to fill."""
    return written.replace("{", "{{").replace("}", "}}")
