"""The grammar of applying a function: f(x), sin^2 x, log_2 x and \\frac."""

from symgd.formula.graph import ONE
from symgd.formula.greek import GREEK_NAMES
from symgd.read import ambiguity, foreign, spellings
from symgd.read.parser import Parser, Rule
from symgd.read.source import Piece
from symgd.read.spellings import PRODUCT
from symgd.read.statements import Step
from symgd.read.tokens import CLOSERS, LEAVES
from symgd.read.vectors import inner
from symgd.read.vocabulary import PI


def fraction(parser: Parser, token: Piece) -> Rule:
    parts = []
    for _ in range(2):
        part = yield parser.atom()
        typed = parser.source.quote(part) if part.kind in LEAVES and part.start >= token.end else ""
        if len(typed) > 1 and typed[0] != "\\":
            parser.source.refuse(r"put each part of \frac in braces.", part)
        parts.append(part)
    top, bottom = (parser.source.text[part.start : part.start + 8] for part in parts)
    if top[:3] in ("{d}", "{df", "{dy") and bottom[:2] == "{d" and bottom[2:3].isalpha():
        parser.source.refuse(spellings.DERIVATIVE, token)
    return parser.make("div", "frac", token, parts[1], parts)


def call(parser: Parser, word: Piece) -> Rule:
    waiting, source, name = parser.waiting, parser.source, word.value
    if isinstance(name, Step):
        return (yield _step(parser, word, name))
    extra: list[Piece] = []
    if name == "log" and parser.take("_"):
        extra = [(yield parser.atom())]
    elif name == "sqrt" and source.quote(word) == r"\sqrt" and waiting[-1].kind == "[":
        name, extra = "nthroot", [(yield parser.atom())]
    exponent = None
    if parser.take("^"):
        minus = parser.take("-")
        exponent = yield parser.atom()
        if _is_inverse(parser, word, minus, exponent):
            name, exponent = f"a{name}", None
    opener = waiting[-1]
    if opener.kind in ("(", "[", "{"):
        last = yield parser.items(CLOSERS[waiting.pop().kind])
        args = last.args
    else:
        last = yield _bare_argument(parser, word)
        args = [last]
    made = parser.make("call", name, word, last, [*args, *extra])
    if not extra:
        foreign.check_call(source, made, word, opener.kind == "[")
    if exponent:
        return parser.make(
            "group", "(", word, last, [parser.make("pow", None, word, last, (made, exponent))]
        )
    return made


def _step(parser: Parser, word: Piece, step: Step) -> Rule:
    """A step with arguments is read anew at each use, with the given trees in their places."""
    source, waiting = parser.source, parser.waiting
    last = yield parser.items(CLOSERS[waiting.pop().kind])
    if len(last.args) != (count := len(step.parameters)):
        takes = f"{count} argument{'s' * (count > 1)}"
        source.refuse(f"{step.name.value} takes {takes}, not {len(last.args)}.", word)
    given = dict(zip(step.parameters, last.args, strict=True))
    tokens = []
    for token in step.tokens:
        tree = given.get(token.value) if token.kind == "name" else None
        if tree and inner(tree).kind in ("name", "column") and inner(tree) not in parser.uses:
            tokens.append(token.beside(inner(tree).kind, inner(tree).value))
        elif tree:
            tokens.append(token.beside("name", f"({token.value})"))
            parser.uses[tokens[-1]] = tree
        else:
            tokens.append(token.beside(token.kind, token.value))
    waiting += [last.beside(")"), *reversed(tokens)]
    body = yield parser.items(")")
    return parser.make("group", "step", word, last, body.args)


def _is_inverse(parser: Parser, word: Piece, minus: Piece | None, exponent: Piece) -> bool:
    """Tell sin^-1 from sin^2, and refuse the powers of a function that have no agreed meaning."""
    power = exponent.args[0] if exponent.kind == "group" else exponent
    if word.value == "exp":
        parser.source.refuse("exp takes its argument in brackets: exp(x), or e^x.", word)
    if not minus and (ambiguity.is_whole(power) or power.kind == "name"):
        return False
    name, size = word.value, power.args[0] if power.kind == "neg" else power
    cause = f"put this power after the bracket, as in {name}(x)^2."
    if bool(minus) != (power.kind == "neg") and size.value is ONE:
        if name.removesuffix("h") in ("sin", "cos", "tan", "sec", "csc", "cot"):
            return True
        cause = f"{name}^-1 may be the inverse function or the reciprocal, 1/{name}(x)."
    parser.source.refuse(cause, exponent)


def _bare_argument(parser: Parser, word: Piece) -> Rule:
    """The argument in `sin 2x`: it ends at a sign or at the next function."""
    waiting, source, quote = parser.waiting, parser.source, parser.source.quote
    root = word.value in ("sqrt", "cbrt")
    if not parser.starts_factor(waiting[-1]) and waiting[-1].kind not in ("-", "|"):
        cause = f"{quote(word)} is a function, so it needs an argument: {word.value}(x)."
        source.refuse(cause + " To use it as a variable, declare it with --vars.", word)
    last = argument = yield parser.expression(PRODUCT)
    while True:
        token = waiting[-1]
        tight = token.start <= last.end
        closed = last.kind == "call" and source.text[last.end - 1] in "|)}"
        if token.kind in ("*", "/"):
            if root or closed or not tight or waiting[-2].kind == "function":
                return argument
            sign = waiting.pop().kind
        elif (
            not parser.starts_factor(token)
            or token.kind == "function"
            or closed
            or (root and not tight)
        ):
            return argument
        else:
            sign = ""
        factor = yield parser.expression(PRODUCT)
        coefficient = last.value is PI or (last.kind == "name" and last.value in GREEK_NAMES)
        simple = factor.kind in LEAVES or last.kind == "number"
        if sign or root or not simple or not (tight or coefficient):
            a, b, sign = quote(argument), quote(factor), sign or "*"
            name = source.text[word.start : argument.start].strip()
            readings = f"{name}({a}{sign}{b})", f"{name}({a}){sign}{b}"
            ambiguity.either(source, token, word, factor, *readings)
        ambiguity.check_product(source, argument, factor)
        last, argument = factor, parser.make("mul", None, argument, factor, (argument, factor))
