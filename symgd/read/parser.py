"""Tokens into a syntax tree, by precedence climbing.

Each rule is a generator that yields the rule it would call, so nesting costs no Python stack.
`Parser.pieces` lists every branch after its arguments, so later passes are plain loops.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import Any, NoReturn

from symgd.graph import COMPARISONS, ONE
from symgd.read import ambiguity, spellings
from symgd.read.names import GREEK_NAMES
from symgd.read.source import MAX_NESTING, TOO_DEEP, Piece, Source, clip
from symgd.read.tokens import CLOSERS
from symgd.read.vocabulary import PI

Rule = Generator["Rule", Piece, Piece]

CHOICE, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER = range(1, 10)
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
_LEAVES = frozenset({"number", "name", "column", "constant"})
_BARS = ("|", "‖")
_STARTS = frozenset({*_LEAVES, *CLOSERS, *_BARS, "function", "frac", "Σ"})
_ENDS = frozenset({*_LEAVES, *CLOSERS.values()})
_WRAPS = {"|": "abs", "|(": "abs", "‖": "norm", "‖(": "norm", "⌊": "floor", "⌈": "ceil"}
_MISPLACED = {
    "'": spellings.DERIVATIVE,
    "∂": spellings.DERIVATIVE,
    "...": spellings.DOTS,
    "not": "factorials are not supported, and 'not' stands before a condition.",
    "_": "a subscript belongs straight after a name, and a name starts with a letter.",
    ":": "a colon belongs in a slice such as x[1:]. List cells one by one, and divide with /.",
    "for": "'for' belongs inside sum(...) or mean(...).",
}


class Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.pieces: list[Piece] = []
        self.counting: set[str] = set()  # the names inside positions and ranges
        self._waiting: list[Piece] = []  # the tokens to come, last first
        self._open: list[str] = [""]
        self._positions = 0

    def parse(self, tokens: list[Piece]) -> Piece:
        end = tokens[-1].end if tokens else len(self.source.text)
        self._waiting = [Piece("end", None, end, end), *reversed(tokens)]
        stack: list[Rule] = [self._items("end")]
        result: Any = None
        while stack:
            try:
                stack.append(stack[-1].send(result))
                result = None
                if len(stack) > 12 * MAX_NESTING:
                    self.source.refuse(TOO_DEEP, self._waiting[-1])
            except StopIteration as finished:
                stack.pop()
                result = finished.value
        items = result.args
        return items[0] if len(items) == 1 else self._make("list", "", items[0], items[-1], items)

    def _make(
        self, kind: str, value: Any, first: Piece, last: Piece, args: Sequence[Piece]
    ) -> Piece:
        piece = Piece(kind, value, first.start, last.end, args)
        self.pieces.append(piece)
        return piece

    def _take(self, kind: str) -> Piece | None:
        return self._waiting.pop() if self._waiting[-1].kind == kind else None

    def _expect(self, kind: str, cause: str) -> Piece:
        return self._take(kind) or self.source.refuse(cause, self._waiting[-1])

    def _unexpected(self, token: Piece, wanted: str) -> NoReturn:
        if token.kind in _MISPLACED:
            self.source.refuse(_MISPLACED[token.kind], token)
        if token.kind == "end":
            self.source.refuse(f"the formula ends where {wanted} should follow.", token)
        self.source.refuse(f"expected {wanted}, not {clip(self.source.quote(token))}", token)

    def _starts_factor(self, token: Piece) -> bool:
        return token.kind in _STARTS and not (token.kind in _BARS and token.kind == self._open[-1])

    def _expression(self, floor: int) -> Rule:
        """Read on while operators bind tighter than `floor`."""
        waiting, pieces, source = self._waiting, self.pieces, self.source
        left = waiting.pop()
        if left.kind in _LEAVES and waiting[-1].kind not in ("[", "_") and not self._positions:
            pieces.append(left)
        else:
            left = yield self._operand(left)
        while True:
            token = waiting[-1]
            if token.kind == "|" and left.kind == "group" and _is_condition(left.args[0]):
                token.kind = "or"
            infix = _INFIX.get(token.kind)
            if infix is None:
                if floor >= PRODUCT or not self._starts_factor(token):
                    return left
                right = yield self._expression(PRODUCT)
                ambiguity.check_product(source, left, right)
                left = self._make("mul", None, left, right, (left, right))
                continue
            binding, op = infix
            if binding <= floor:
                return left
            waiting.pop()
            if binding < SUM or op in ("dot", "floordiv"):
                left = yield self._rare_infix(left, token)
                continue
            right = yield self._expression(SIGN if op == "pow" else binding)
            if op == "div":
                ambiguity.check_quotient(source, left, right)
            left = Piece(op, token.kind, left.start, right.end, (left, right))
            pieces.append(left)
            if op == "pow" and source.spreadsheet:
                ambiguity.check_spreadsheet_power(source, left)

    def _rare_infix(self, left: Piece, token: Piece) -> Rule:
        binding, op = _INFIX[token.kind]
        if op == "floordiv" and not self._positions:
            cause = "// belongs only in a position or a range. Divide with /, or use floor(a/b)."
            self.source.refuse(cause, token, "/")
        right = yield self._expression(binding)
        if op == "where":
            self._expect("else", "'if' needs an 'else' here.")
            other = yield self._expression(0)
            return self._make("call", "where", left, other, (right, left, other))
        if op == "dot":
            return self._make("call", "dot", left, right, (left, right))
        made = self._make(op, None, left, right, (left, right))
        while binding == COMPARE and self._waiting[-1].kind in COMPARISONS:
            op, middle = self._waiting.pop().kind, right
            right = yield self._expression(COMPARE)
            link = self._make(op, None, middle, right, (middle, right))
            made = self._make("and", None, made, link, (made, link))
        return made

    def _operand(self, token: Piece) -> Rule:
        kind = token.kind
        if kind in _LEAVES:
            return self._leaf(token)
        if kind in CLOSERS or kind in _BARS:
            return self._bracket(token)
        if kind in ("-", "+", "not"):
            return self._prefix(token)
        rule = {"function": self._call, "frac": self._fraction, "Σ": self._sigma}.get(kind)
        return rule(token) if rule else self._unexpected(token, "a number, a name or a bracket")

    def _prefix(self, token: Piece) -> Rule:
        inner = yield self._expression(NOT if token.kind == "not" else SIGN)
        if token.kind == "+":
            inner.start = inner.start if inner.kind in _LEAVES else token.start
            return inner
        made = self._make("neg" if token.kind == "-" else "not", None, token, inner, (inner,))
        if self.source.spreadsheet:
            ambiguity.check_spreadsheet_power(self.source, made)
        return made

    def _leaf(self, token: Piece) -> Rule:
        """A number or a name, with its subscript if it has one."""
        after = self._waiting[-1]
        square = after.kind == "[" and (
            after.start <= token.end or [t.kind for t in self._waiting[-3:-1]][:1] == ["]"]
        )
        if token.kind not in ("name", "column") or not (square or after.kind == "_"):
            if self._positions and token.kind == "name":
                self.counting.add(token.value)
            self.pieces.append(token)
            return token
        self._waiting.pop()
        self._positions += 1
        if square:
            position = yield self._position()
            last = self._expect("]", "a position is one whole number, as in x[i + 1].")
        else:
            last = position = yield self._atom()
        self._positions -= 1
        return self._make("item", token, token, last, (position,))

    def _position(self) -> Rule:
        self._open.append("[")
        first = self._waiting[-1]
        parts = []
        while True:
            token = self._waiting[-1]
            absent = token.kind in (":", "]")
            parts.append(token.beside("absent") if absent else (yield self._expression(0)))
            if len(parts) == 3 or not self._take(":"):
                break
        self._open.pop()
        if len(parts) > 1:
            return self._make("slice", None, first, parts[-1], parts)
        if parts[0].kind == "absent":
            self.source.refuse(
                "a position is missing. Write x[] only in a header or --vars.", first
            )
        return parts[0]

    def _atom(self) -> Rule:
        """One token or one bracket, as LaTeX takes for an argument."""
        token = self._waiting.pop()
        if token.kind in CLOSERS:
            return (yield self._bracket(token))
        if token.kind not in _LEAVES:
            self._unexpected(token, "an argument in braces")
        if self._positions and token.kind == "name":
            self.counting.add(token.value)
        self.pieces.append(token)
        return token

    def _items(self, closer: str) -> Rule:
        """What stands between commas, as the arguments of the token that closes them."""
        self._open.append(closer)
        items, separators = [], set()
        while True:
            item = yield self._expression(0)
            items.append((yield self._loops(item)) if self._waiting[-1].kind == "for" else item)
            token = self._waiting.pop()
            if token.kind == closer:
                break
            if token.kind not in (",", ";") or closer in _BARS:
                if closer in _BARS and token.kind not in _MISPLACED:
                    self.source.refuse(f"a closing {closer} is missing. Or use abs(...).", token)
                self._unexpected(token, "an operator")
            separators.add(token.kind)
            if len(separators) > 1:
                ambiguity.refuse_list(self.source, [*items, self._waiting[-1]])
        self._open.pop()
        return Piece(closer, None, token.start, token.end, items)

    def _bracket(self, opener: Piece) -> Rule:
        closer = yield self._items(CLOSERS.get(opener.kind, opener.kind))
        items, name = closer.args, _WRAPS.get(opener.kind)
        if name is None:
            kind = "group" if len(items) == 1 else "list"
            return self._make(kind, opener.kind, opener, closer, items)
        if len(items) > 1:
            ambiguity.refuse_list(self.source, list(items))
        if opener.kind == "|":
            self._check_bars(closer)
            inner = items[0]
            if inner.kind == "call" and self.source.text.startswith("||", opener.start):
                if inner.value == "abs" and inner.end == closer.start:
                    inner.kind, name = "group", "norm"
        if name == "norm" and self._take("_"):
            items = [*items, (yield self._atom())]
        return self._make("call", name, opener, closer, items)

    def _check_bars(self, closer: Piece) -> None:
        """A closing bar could also open, if a factor follows it and the next bar could close."""
        waiting, depth = self._waiting, 0
        if waiting[-1].kind not in _STARTS or waiting[-1].kind == "|":
            return
        for k in range(len(waiting) - 1, 0, -1):
            kind = waiting[k].kind
            depth += (kind in CLOSERS) - (kind in CLOSERS.values())
            if depth < 0 or (depth == 0 and kind == "|"):
                if kind == "|" and waiting[k + 1].kind in _ENDS:
                    self.source.refuse("these bars pair in two ways. Use abs(...).", closer)
                return

    def _fraction(self, token: Piece) -> Rule:
        parts = []
        for _ in range(2):
            part = yield self._atom()
            if part.kind in _LEAVES and part.start >= token.end and part.end - part.start > 1:
                if self.source.text[part.start] != "\\":
                    self.source.refuse(r"put each part of \frac in braces.", part)
            parts.append(part)
        top, bottom = (self.source.text[part.start : part.start + 8] for part in parts)
        if top[:3] in ("{d}", "{df", "{dy") and bottom[:2] == "{d" and bottom[2:3].isalpha():
            self.source.refuse(spellings.DERIVATIVE, token)
        return self._make("div", "frac", token, parts[1], parts)

    def _call(self, word: Piece) -> Rule:
        waiting, source, name = self._waiting, self.source, word.value
        extra: list[Piece] = []
        if name == "log" and self._take("_"):
            extra = [(yield self._atom())]
        elif name == "sqrt" and source.quote(word) == r"\sqrt" and waiting[-1].kind == "[":
            name, extra = "nthroot", [(yield self._atom())]
        exponent = None
        if self._take("^"):
            minus = self._take("-")
            exponent = yield self._atom()
            self._check_function_power(word, minus, exponent)
        opener = waiting[-1]
        if opener.kind in ("(", "[", "{"):
            last = yield self._items(CLOSERS[waiting.pop().kind])
            args = last.args
        else:
            last = yield self._bare_argument(word)
            args = [last]
        call = self._make("call", name, word, last, [*args, *extra])
        if not extra:
            ambiguity.check_call(source, call, word, opener.kind == "[")
        if exponent:
            return self._make("group", "(", word, last, [self._raised(call, exponent)])
        return call

    def _raised(self, call: Piece, exponent: Piece) -> Piece:
        return self._make("pow", None, call, call, (call, exponent))

    def _check_function_power(self, word: Piece, minus: Piece | None, exponent: Piece) -> None:
        inner = exponent.args[0] if exponent.kind == "group" else exponent
        if word.value == "exp":
            self.source.refuse("exp takes its argument in brackets: exp(x), or e^x.", word)
        if not minus and (ambiguity.is_whole(inner) or inner.kind == "name"):
            return
        name, size = word.value, inner.args[0] if inner.kind == "neg" else inner
        cause = f"put this power after the bracket, as in {name}(x)^2."
        if (minus or inner.kind == "neg") and size.value is ONE:
            cause = f"{name}^-1 may be the inverse function or the reciprocal."
            readings = [f"a{name}"] * name.startswith(("sin", "cos", "tan")) + [f"1/{name}"]
            self.source.refuse(cause, word, *readings, span=(word, exponent))
        self.source.refuse(cause, exponent)

    def _bare_argument(self, word: Piece) -> Rule:
        """The argument in `sin 2x`: it ends at a sign or at the next function."""
        waiting, source, quote = self._waiting, self.source, self.source.quote
        root = word.value in ("sqrt", "cbrt")
        if not self._starts_factor(waiting[-1]) and waiting[-1].kind not in ("-", "|"):
            cause = f"{quote(word)} is a function, so it needs an argument: {word.value}(x)."
            source.refuse(cause + " To use it as a variable, declare it with --vars.", word)
        last = argument = yield self._expression(PRODUCT)
        while True:
            token = waiting[-1]
            tight = token.start <= last.end
            if token.kind in ("*", "/"):
                closed = last.kind == "call" and source.text[last.end - 1] in "|)}"
                if root or closed or not tight or waiting[-2].kind == "function":
                    return argument
                sign = waiting.pop().kind
            elif not self._starts_factor(token) or token.kind == "function" or (root and not tight):
                return argument
            elif last.kind == "call" and source.text[last.start] == "|":
                return argument
            else:
                sign = ""
            factor = yield self._expression(PRODUCT)
            coefficient = last.value is PI or (last.kind == "name" and last.value in GREEK_NAMES)
            simple = factor.kind in _LEAVES or last.kind == "number"
            if sign or root or not simple or not (tight or coefficient):
                a, b, sign = quote(argument), quote(factor), sign or "*"
                name = source.text[word.start : argument.start].strip()
                readings = f"{name}({a}{sign}{b})", f"{name}({a}){sign}{b}"
                ambiguity.either(source, token, word, factor, *readings)
            ambiguity.check_product(source, argument, factor)
            last, argument = factor, self._make("mul", None, argument, factor, (argument, factor))

    def _loops(self, term: Piece) -> Rule:
        """`for i in range(...)`, any number of times, each perhaps with an `if`."""
        clauses = []
        how = "write a sum as sum(x[i]^2 for i in range(n))."
        while start := self._take("for"):
            name = self._expect("name", how)
            for kind in ("in", "range", "("):
                self._expect(kind, how)
            self._positions += 1
            limits = yield self._items(")")
            self._positions -= 1
            if len(limits.args) > 3:
                self.source.refuse("range takes a start, a stop and a step at most.", limits)
            clauses.append(self._make("range", name.value, start, limits, limits.args))
            while start := self._take("if"):
                condition = yield self._expression(CHOICE)
                clauses.append(self._make("filter", None, start, condition, (condition,)))
        return self._make("each", None, term, clauses[-1], [term, *clauses])

    def _sigma(self, token: Piece) -> Rule:
        """Σ_{i=a}^{b}, or Σ_i over every element. Its term ends at the next + or -."""
        how = r"write a sum as \sum_{i=0}^{n-1} x_i^2, or sum(x[i]^2 for i in range(n))."
        self._expect("_", how)
        braced = self._take("{") or self._take("(")
        name, limits = self._expect("name", how), []
        self._positions += 1
        if braced and self._take("eq"):
            limits += (yield self._items(CLOSERS[braced.kind])).args[:2]
            self._expect("^", how)
            limits.append((yield self._atom()))
            if len(limits) != 2:
                self.source.refuse(how, token)
        elif braced:
            self._expect(CLOSERS[braced.kind], how)
        self._positions -= 1
        if not limits:
            self.counting.add("n")
        clause = self._make("through", name.value, token, name, limits)
        term = yield self._expression(SUM)
        each = self._make("each", None, token, term, [term, clause])
        return self._make("call", "sum", token, term, [each])


def _is_condition(piece: Piece) -> bool:
    return piece.kind in COMPARISONS or piece.kind in ("and", "or", "not")
