"""Tokens into a syntax tree, by precedence climbing.

Each rule is a generator that yields the rule it would call, so nesting costs no Python stack.
`Parser.pieces` lists every branch after its arguments, so later passes are plain loops.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, NoReturn

from symgd.formula.graph import COMPARISONS
from symgd.read import ambiguity, foreign, spellings
from symgd.read.source import MAX_NESTING, TOO_DEEP, Piece, Source, clip
from symgd.read.spellings import AND, CHOICE, COMPARE, NOT, OR, POWER, PRODUCT, SIGN, SUM
from symgd.read.tokens import CLOSERS, LEAVES
from symgd.read.vocabulary import INNER

Rule = Generator["Rule", Piece, Piece]

_INFIX = {
    "if": (CHOICE, "where"),
    "or": (OR, "or"),
    "and": (AND, "and"),
    **{op: (COMPARE, op) for op in COMPARISONS},
    "+": (SUM, "add"),
    "-": (SUM, "sub"),
    "*": (PRODUCT, "mul"),
    "/": (PRODUCT, "div"),
    "//": (PRODUCT, "floordiv"),
    "@": (PRODUCT, "dot"),
    "^": (POWER, "pow"),
}
_STOPS = {SUM: {"+", "-", ")", "end"}, PRODUCT: {"+", "-", ")", "end", "*", "/"}}
_STOPS[POWER] = _STOPS[PRODUCT]
_POSTFIX = frozenset({"T", ".", "["})
_BARS = ("|", "‖")
_STARTS = frozenset({*LEAVES, *CLOSERS, *_BARS, "function", "frac", "Σ"})
_WRAPS = {"|": "abs", "|(": "abs", "‖": "norm", "‖(": "norm", "⌊": "floor", "⌈": "ceil"}
_MISPLACED = {
    "'": spellings.DERIVATIVE,
    "∂": spellings.DERIVATIVE,
    "...": spellings.DOTS,
    "top": "a transpose is raised, as in A^\\top.",
    "not": "for x!, write factorial(x). 'not' stands before a condition.",
    "_": "a subscript belongs straight after a name, and a name starts with a letter.",
    ":": "a colon belongs in a slice such as x[1:]. List cells one by one, and divide with /.",
    "for": "'for' belongs inside sum(...) or mean(...).",
}


class Parser:
    def __init__(
        self, source: Source, rules: Mapping[str, Callable[[Parser, Piece], Rule]]
    ) -> None:
        """`rules` read what a token of each kind begins: a call, a fraction or a sum."""
        self.source, self.rules = source, rules
        self.pieces: list[Piece] = []
        self.counting: set[str] = set()  # the names inside positions and ranges
        self.uses: dict[Piece, Piece] = {}  # of a step or its argument: the tree that is meant
        self.waiting: list[Piece] = []  # the tokens to come, last first
        # The closer of each open bracket. Its value is the last | inside that might have opened.
        self._open: list[Piece] = []
        self.positions = 0

    def parse(self, tokens: list[Piece]) -> Piece:
        end = tokens[-1].end if tokens else len(self.source.text)
        self.waiting = [Piece("end", None, end, end), *reversed(tokens)]
        stack: list[Rule] = [self.items("end")]
        result: Any = None
        while stack:
            try:
                stack.append(stack[-1].send(result))
                result = None
                if len(stack) > 12 * MAX_NESTING:
                    self.source.refuse(TOO_DEEP, self.waiting[-1])
            except StopIteration as finished:
                stack.pop()
                result = finished.value
        items = result.args
        return items[0] if len(items) == 1 else self.make("list", "", items[0], items[-1], items)

    def make(
        self, kind: str, value: Any, first: Piece, last: Piece, args: Sequence[Piece]
    ) -> Piece:
        piece = Piece(kind, value, first.start, last.end, args)
        self.pieces.append(piece)
        return piece

    def take(self, kind: str) -> Piece | None:
        return self.waiting.pop() if self.waiting[-1].kind == kind else None

    def expect(self, kind: str, cause: str) -> Piece:
        return self.take(kind) or self.source.refuse(cause, self.waiting[-1])

    def _unexpected(self, token: Piece, wanted: str) -> NoReturn:
        if token.kind in _MISPLACED:
            self.source.refuse(_MISPLACED[token.kind], token)
        if token.kind == "end":
            self.source.refuse(f"the formula ends where {wanted} should follow.", token)
        self.source.refuse(f"expected {wanted}, not {clip(self.source.quote(token))}", token)

    def starts_factor(self, token: Piece) -> bool:
        return token.kind in _STARTS and not (
            token.kind in _BARS and token.kind == self._open[-1].kind
        )

    def expression(self, floor: int) -> Rule:
        """Read on while operators bind tighter than `floor`."""
        waiting, pieces, source = self.waiting, self.pieces, self.source
        left = waiting.pop()
        if left.kind in LEAVES and waiting[-1].kind not in ("[", "_") and not self.positions:
            pieces.append(left)
        else:
            left = yield self._operand(left)
        while True:
            token = waiting[-1]
            if token.kind in _POSTFIX and (token.kind != "[" or self._picks(left, token)):
                left = yield self._postfix(left, waiting.pop())
                continue
            if token.kind == "|" and left.kind == "group" and _is_condition(left.args[0]):
                token.kind = "or"
            infix = _INFIX.get(token.kind)
            if infix is None:
                if floor >= PRODUCT or not self.starts_factor(token):
                    return left
                if token.kind == "|" and self._open[-1].value:
                    cause = "these bars pair in two ways. Use abs(...)."
                    source.refuse(cause, self._open[-1].value)
                right = yield self.expression(PRODUCT)
                ambiguity.check_product(source, left, right)
                left = self.make("mul", None, left, right, (left, right))
                continue
            binding, op = infix
            if binding <= floor:
                return left
            waiting.pop()
            if binding < SUM or op in ("dot", "floordiv"):
                left = yield self._rare_infix(left, token)
                continue
            right = waiting[-1]
            if right.kind in LEAVES and waiting[-2].kind in _STOPS[binding] and not self.positions:
                pieces.append(waiting.pop())  # the commonest case, without the cost of a rule
            else:
                right = yield self.expression(SIGN if op == "pow" else binding)
            if op == "div":
                ambiguity.check_quotient(source, left, right)
            left = Piece(op, token.value or token.kind, left.start, right.end, (left, right))
            pieces.append(left)
            if op == "pow" and right.kind == "group":
                ambiguity.check_power(source, left)
            elif op == "pow" and source.dialect:
                foreign.check_power(source, left)

    def _picks(self, left: Piece, bracket: Piece) -> bool:
        """Whether a square bracket is a subscript, as in (A@x)[i], and not a factor."""
        if left.kind not in ("group", "call", "transpose", "item", "pick"):
            return False
        inside = self.source.text[bracket.start : bracket.start + 200]
        counts = re.match(
            r"\[(?:[-+*/\s\dijkn]*\]|(?:[^\]()]|\((?:[^()]|\([^()]*\))*\))*[:,])", inside
        )
        tight = left.kind not in ("group", "call") or left.value in ("softmax", "log_softmax")
        return bool(counts) or (tight and left.end >= bracket.start)

    def _postfix(self, left: Piece, token: Piece) -> Rule:
        """A transpose, a subscript, or a method such as .dot(x)."""
        if token.kind == "T":
            return self.make("transpose", token.value, left, token, (left,))
        if token.kind == "[":
            last = yield self.subscript()
            return self.make("pick", None, left, last, (left, *last.args))
        self.waiting.pop()
        last = self.take(")") or (yield self.items(")"))
        return self.make("call", token.value, left, last, (left, *last.args))

    def _rare_infix(self, left: Piece, token: Piece) -> Rule:
        binding, op = _INFIX[token.kind]
        if op == "floordiv" and not self.positions:
            cause = "// belongs only in a position or a range. Divide with /, or use floor(a/b)."
            self.source.refuse(cause, token, "/")
        right = yield self.expression(binding)
        if op == "where":
            self.expect("else", "'if' needs an 'else' here.")
            other = yield self.expression(0)
            return self.make("call", "where", left, other, (right, left, other))
        if op == "dot":
            return self.make("call", "dot", left, right, (left, right))
        made = self.make(op, None, left, right, (left, right))
        while binding == COMPARE and self.waiting[-1].kind in COMPARISONS:
            op, middle = self.waiting.pop().kind, right
            right = yield self.expression(COMPARE)
            link = self.make(op, None, middle, right, (middle, right))
            made = self.make("and", None, made, link, (made, link))
        return made

    def _operand(self, token: Piece) -> Rule:
        kind = token.kind
        if kind in LEAVES:
            return self._leaf(token)
        if kind in CLOSERS or kind in _BARS:
            return self._bracket(token)
        if kind in ("-", "+", "not"):
            return self._prefix(token)
        if kind not in _STARTS:
            self._unexpected(token, "a number, a name or a bracket")
        return self.rules[kind](self, token)

    def _prefix(self, token: Piece) -> Rule:
        inner = yield self.expression(NOT if token.kind == "not" else SIGN)
        if token.kind == "+":
            inner.start = inner.start if inner.kind in LEAVES else token.start
            return inner
        made = self.make("neg" if token.kind == "-" else "not", None, token, inner, (inner,))
        foreign.check_power(self.source, made)
        return made

    def _leaf(self, token: Piece) -> Rule:
        """A number or a name, with its subscript if it has one."""
        after = self.waiting[-1]
        square = after.kind == "[" and (after.start <= token.end or self.waiting[-3].kind == "]")
        if token.kind not in ("name", "column") or not (square or after.kind == "_"):
            if self.positions and token.kind == "name":
                self.counting.add(token.value)
            self.pieces.append(token)
            return token
        self.waiting.pop()
        if square:
            last = yield self.subscript()
            places = last.args
            while self.waiting[-1].kind == "[" and self._extends(places, last):  # as in A[i][j]
                self.waiting.pop()
                last = yield self.subscript()
                places = [*places, *last.args]
        else:
            self.positions += 1
            last = yield self.atom()
            self.positions -= 1
            places = last.args if last.kind == "list" else [last]
        return self.make("item", token, token, last, places)

    def _extends(self, places: Sequence[Piece], last: Piece) -> bool:
        single = all(place.kind not in ("slice", "None", "column") for place in places)
        return single and self.waiting[-1].start <= last.end

    def subscript(self) -> Rule:
        """What follows a [: the closing bracket, with the positions as its arguments."""
        self.positions += 1
        places = [self.take("None") or (yield self._position())]
        while self.take(","):
            places.append(self.take("None") or (yield self._position()))
        self.positions -= 1
        last = self.expect("]", "a position is one whole number, as in x[i + 1].")
        return Piece("]", None, last.start, last.end, places)

    def _position(self) -> Rule:
        self._open.append(self.waiting[-1].beside("]"))
        first = self.waiting[-1]
        parts = []
        while True:
            token = self.waiting[-1]
            absent = token.kind in (":", "]", ",")
            parts.append(token.beside("absent") if absent else (yield self.expression(0)))
            if len(parts) == 3 or not self.take(":"):
                break
        self._open.pop()
        if len(parts) > 1:
            return self.make("slice", None, first, parts[-1], parts)
        if parts[0].kind == "absent":
            self.source.refuse(
                "a position is missing. Write x[] only in a header or --vars.", first
            )
        return parts[0]

    def atom(self) -> Rule:
        """One token or one bracket, as LaTeX takes for an argument."""
        token = self.waiting.pop()
        if token.kind in CLOSERS:
            return (yield self._bracket(token))
        if token.kind not in LEAVES:
            self._unexpected(token, "an argument in braces")
        if self.positions and token.kind == "name":
            self.counting.add(token.value)
        self.pieces.append(token)
        return token

    def items(self, closer: str) -> Rule:
        """What stands between commas, as the arguments of the token that closes them."""
        self._open.append(self.waiting[-1].beside(closer))
        items, separators = [], set()
        while True:
            item = self.take("option") or (yield self.expression(0))
            if self.waiting[-1].kind == "for":
                item = yield self.rules["for"](self, item)
            items.append(item)
            token = self.waiting.pop()
            if token.kind == closer:
                break
            if token.kind not in (",", ";") or closer in _BARS:
                if closer in _BARS and token.kind not in _MISPLACED:
                    self.source.refuse(f"a closing {closer} is missing. Or use abs(...).", token)
                self._unexpected(token, "an operator")
            separators.add(token.kind)
            if len(separators) > 1:
                ambiguity.refuse_list(self.source, [*items, self.waiting[-1]])
        self._open.pop()
        return Piece(closer, None, token.start, token.end, items)

    def _bracket(self, opener: Piece) -> Rule:
        closer = yield self.items(CLOSERS.get(opener.kind, opener.kind))
        items, name = closer.args, _WRAPS.get(opener.kind)
        if opener.value == "⟨" and len(items) == 2:
            return self.make("call", INNER, opener, closer, items)
        if name is None:
            kind = "group" if len(items) == 1 else "list"
            return self.make(kind, opener.kind, opener, closer, items)
        if len(items) > 1:
            ambiguity.refuse_list(self.source, list(items))
        if opener.kind == "|":
            following = self.waiting[-1].kind
            self._open[-1].value = closer if following in _STARTS and following != "|" else None
            inner = items[0]
            doubled = self.source.text.startswith("||", opener.start) and inner.end == closer.start
            if doubled and inner.kind == "call" and inner.value == "abs":
                inner.kind, name = "group", "norm"
        if name == "norm" and self.take("_"):
            items = [*items, self.take("option") or (yield self.atom())]
        return self.make("call", name, opener, closer, items)


def _is_condition(piece: Piece) -> bool:
    return piece.kind in COMPARISONS or piece.kind in ("and", "or", "not")
