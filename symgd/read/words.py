"""What each word is: a value, a column, a constant, a function, or several run together."""

import re
from difflib import get_close_matches
from typing import NoReturn

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import number
from symgd.read import foreign
from symgd.read.glued import SUBSCRIPTED, Runs
from symgd.read.names import KEYWORDS, word_set
from symgd.read.scope import Scope, is_short
from symgd.read.source import Piece, clip
from symgd.read.spellings import INFINITE
from symgd.read.statements import Step
from symgd.read.tokens import CLOSERS
from symgd.read.vocabulary import ELSEWHERE, PI, E, function, needs_no_brackets

_STARTS = frozenset({"name", "builtin", "number", "quoted", "frac", "|", *CLOSERS})
_ENDS = frozenset({"name", "column", "number", "constant", "|", "T", *CLOSERS.values()})
_CONSTANTS = {"pi": PI, "Pi": PI, "PI": PI, "e": E}
# Letters that name a function before a bracket, unless they also stand bare.
_LETTERS = {"sigma": "sigmoid", **dict.fromkeys(("gamma", "Gamma", "GAMMA"), "gamma")}
_NOT_NUMBERS = word_set("inf Inf Infinity oo nan NaN None True False TRUE FALSE")
_PROSE = word_set(
    "minimize minimise maximize maximise argmin argmax subject such mod div plus minus times "
    "over squared cubed of to the with from import solve find let"
)
_LOOKALIKES = str.maketrans("аеорсухіАВЕКМНОРСТХ", "aeopcyxiABEKMHOPCTX")
_CLIMB = " To find a maximum, add --maximize."
_END = Piece("end", None, 0, 0)


class Words:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.source, self.columns = scope, scope.source, scope.columns
        self.runs = Runs(scope)
        self.functions: dict[str, Step | None] = {}  # the steps with arguments, once defined
        self._plain: set[str] = set()  # names already found to be ordinary

    def sort(self, line: list[Piece]) -> list[Piece]:
        """The same tokens, with each word given its kind."""
        done: list[Piece] = []
        waiting = line[::-1]
        while waiting:
            token = waiting.pop()
            if token.kind == "name":
                if token.value in self._plain and waiting and waiting[-1].kind not in _STARTS:
                    done.append(token)
                else:
                    self._word(token, done, waiting)
            elif token.kind == "builtin":
                if not self._builtin(token, done, waiting):
                    self._unknown_function(token, self.source.quote(token))
            elif token.kind == "quoted":
                done.append(self._column(token, self.columns.header(token) or ""))
            else:
                done.append(token)
        return done

    def sort_body(self, line: list[Piece], parameters: tuple[str, ...]) -> list[Piece]:
        """The same for a step, whose parameters hide any other meaning of their names."""
        if not self.functions.keys().isdisjoint(parameters):
            self.source.refuse("an argument of this step has the name of a step.", line[0])
        own = set(parameters) - self.scope.known
        self.scope.known |= own
        done = self.sort(line)
        self.scope.known -= own
        return done

    def _column(self, token: Piece, header: str) -> Piece:
        return token.beside(
            "column", self.columns.name(header, token, self.scope.written, self.scope.known)
        )

    def _word(self, token: Piece, done: list[Piece], waiting: list[Piece]) -> None:
        name, after = token.value, waiting[-1] if waiting else _END
        called = after.kind in ("(", "[") and name not in _LETTERS and function(name)
        if name.lower() in KEYWORDS and name not in self.scope.known:
            infix = bool(done) and done[-1].kind in _ENDS
            if (name in KEYWORDS and (infix or name == "not")) or (infix and name.isupper()):
                done.append(token.beside(name.lower()))
                return
        if name == "range" and done and done[-1].kind == "in":
            done.append(token.beside("range"))
        elif name in self.functions:
            done.append(token.beside("function", self._step(token, after)))
        elif name in _LETTERS and len(waiting) > 1 and self._is_applied(token, after, waiting[-2]):
            done.append(token.beside("function", _LETTERS[name]))
        elif called and (after.kind == "(" or not self._declared(name)):
            self._builtin(token, done, waiting)
        elif name in self.scope.known:
            self._value(token, done, waiting)
        elif name == "e" and self.columns.headers:
            self._check_e(token, after)
            self._builtin(token, done, waiting)
        elif header := self.columns.header(token):
            self._value(self._column(token, header), done, waiting)
        elif name in _LETTERS or not self._builtin(token, done, waiting):
            parts = self._subscripted(token) or self.runs.split(token, waiting)
            if parts:
                waiting += parts[::-1]
                return
            self._check_new(token, done, after)
            self._value(token, done, waiting)

    def _step(self, token: Piece, after: Piece) -> Step:
        name = clip(token.value)
        if after.kind not in ("(", "["):
            self.source.refuse(f"{name} needs its arguments in brackets.", token)
        cause = f"{name} is used before its step defines it."
        return self.functions[token.value] or self.source.refuse(cause, token)

    def _is_applied(self, token: Piece, after: Piece, inside: Piece) -> bool:
        name, typed = token.value, self.source.quote(token)
        if typed == "Gamma" and after.kind == "[" and not self._declared(name):
            return not self.scope.indices and inside.kind != "number"
        if after.kind != "(" or typed in ("γ", r"\gamma"):  # The function is Γ.
            return False
        spaced = name == "sigma" and token.end < after.start
        if name in self.scope.values or self._declared(name) or spaced:
            self.source.hint(name, f"{name} is a variable here, so it multiplies its bracket.")
            return False
        return True

    def _declared(self, name: str) -> bool:
        return name in self.scope.known or bool(self.columns.candidates(name))

    def _subscripted(self, token: Piece) -> list[Piece]:
        """x_i is x[i] where i is an index, and A_{ij} is A[i, j]."""
        stem, _, index = token.value.rpartition("_")
        below, indices = token.value.partition("_")[2], self.scope.indices
        places = [index]
        if len(below) > 1 and indices & set(below) and set(below) <= {*indices, *"_0123456789"}:
            stem, places = token.value.partition("_")[0], [*below.replace("_", "")]
            if len(places) > 2 or (places[0].isdigit() and "_" not in below):
                self.source.refuse("write these positions as in x[2*i] or A[i, j].", token)
        elif index not in indices or not stem or SUBSCRIPTED.fullmatch(token.value):
            return []
        self.scope.values.add(stem)
        first = token.beside("name", stem)
        if self.source.text.startswith(stem, token.start):
            first.end = token.start + len(stem)
        parts = [
            token.beside("number", number(int(place)))
            if place.isdigit()
            else token.beside("name", place)
            for place in places
        ]
        if len(parts) > 1:
            parts = [token.beside("{"), parts[0], token.beside(","), parts[1], token.beside("}")]
        return [first, token.beside("_"), *parts]

    def _builtin(self, token: Piece, done: list[Piece], waiting: list[Piece]) -> bool:
        """Take a word as a constant or a function, if it is one here."""
        word, after = token.value, waiting[-1] if waiting else _END
        if word in _CONSTANTS or (word == "E" and token.kind == "builtin"):
            if [t.kind for t in waiting[-2:]] == [")", "("]:
                token.end = waiting[-2].end
                del waiting[-2:]
            done.append(token.beside("constant", _CONSTANTS.get(word, E)))
            return True
        name = function(word)
        if token.kind == "builtin" and self.source.quote(token).startswith(("\\min_", "\\max_")):
            self.source.refuse("type only the function to minimise, or use --maximize.", token)
        noun = word in ("floor", "ceil", "sign") and after.kind not in _STARTS
        if name and (after.kind in ("(", "[", "{") or (needs_no_brackets(word) and not noun)):
            done.append(token.beside("function", name))
            return True
        if word.startswith("log") and (after.kind in _STARTS or token.kind == "builtin"):
            base = re.fullmatch(r"log(?:([0-9]{1,9})|_([A-Za-z]))", word)
            if base and base[1] not in ("0", "1"):
                done += [token.beside("function", "log"), token.beside("_"), token.beside("{")]
                waiting.append(token.beside("}"))
                if base[1]:
                    done.append(token.beside("number", number(int(base[1]))))
                else:
                    waiting.append(token.beside("name", base[2]))
                    self.scope.taken.add(base[2])
                return True
        if name and (after.kind in _STARTS or after.kind == "_" or token.kind == "builtin"):
            mend = " Type only the formula." * (name in ("min", "max")) + _CLIMB * (name == "max")
            self.source.refuse(f"{word} needs its arguments in brackets.{mend}", token)
        return False

    def _check_e(self, token: Piece, after: Piece) -> None:
        if self.columns.has("e") or (self.columns.candidates("e") and after.kind != "^"):
            header = self.columns.candidates("e")[0][1]
            self.source.refuse("e may be a column or Euler's number.", token, f"`{header}`", "np.e")
        if after.kind != "^":
            self.source.refuse(
                "with data, e may be an unknown to find or Euler's number.", token, "e0", "exp(1)"
            )

    def _check_new(self, token: Piece, done: list[Piece], after: Piece) -> None:
        """Refuse a word that was surely not meant as a new variable."""
        name, source = token.value, self.source
        beside = after.kind in _STARTS - {"|"} or (bool(done) and done[-1].kind in _ENDS - {"|"})
        if name in _NOT_NUMBERS:
            source.refuse(f"{name} is not a number here: {INFINITE}", token)
        if name in KEYWORDS:
            source.refuse(f"'{name}' is out of place here.", token)
        if name.lower() in _PROSE and beside:
            climbs = _CLIMB * ("max" in name.lower())
            source.refuse(f"'{name}' is a word. Type only the formula, in symbols.{climbs}", token)
        if name == "In" and after.kind in _STARTS:
            source.refuse("In starts with a capital I; the logarithm has a small L.", token, "ln")
        if not name.isascii() and (latin := name.translate(_LOOKALIKES)).isascii():
            source.refuse(
                f"{name} has a Cyrillic letter that looks like a Latin one.", token, latin
            )
        foreign.check_name(source, token)
        if name == "E" and after.kind == "^":
            source.hint("E", "E is a variable here. Euler's number is e.")
        if name.lower() not in _PROSE and name != "E" and not name.endswith("e"):
            self._plain.add(name)

    def _value(self, token: Piece, done: list[Piece], waiting: list[Piece]) -> None:
        """A value before a bracket multiplies it, unless it looks like a call or an element."""
        done.append(token)
        if not waiting or waiting[-1].kind != "(":
            return
        name, typed = token.value, self.source.quote(token)
        inside = waiting[-2:-6:-1]
        kinds = [piece.kind for piece in inside]
        counted = kinds[:2] == ["number", ")"] and inside[0].value.value.denominator == 1
        indexed = inside[0].value in self.scope.indices and name not in self.scope.indices
        factor = name in self.scope.values or name in self.scope.known or token.kind == "column"
        if (factor or is_short(name)) and (counted or (indexed and kinds[1:2] == [")"])):
            self._element_or_product(token, waiting[-1], inside[1])
        if factor and self.source.dialect == "MATLAB" and token.end == waiting[-1].start:
            cause = (
                "in MATLAB, this takes an element. Write x[0] for the first, or * for a product."
            )
            self.source.refuse(cause, waiting[-1])
        usual = name.rstrip("0123456789") in ("x", "y", "z") or (
            token.end < waiting[-1].start and name[0] not in "fghFGH"
        )
        plain = is_short(name) and name.lower() != "gamma" and kinds[1:2] != [")"]
        if not factor and not (usual and plain):
            self._unknown_function(token, typed)

    def _element_or_product(self, token: Piece, opener: Piece, closer: Piece) -> NoReturn:
        """Offer to mend every such use of the name at once."""
        source, typed = self.source, self.source.quote(token)
        whole = Piece("", None, 0, len(source.text))
        span = (whole, whole) if len(source.text) < 150 else (token, closer)
        pattern = rf"(?<![A-Za-z])({re.escape(typed)})\s*\(\s*(\w+)\s*\)"
        readings = [re.sub(pattern, new, source.quote(*span)) for new in (r"\1[\2]", r"\1*\2")]
        cause = f"{source.quote(token, closer)} may be an element or a product."
        source.refuse(cause, opener, *readings, span=span)

    def _unknown_function(self, token: Piece, typed: str) -> NoReturn:
        if token.value in _NOT_NUMBERS:
            self.source.refuse(INFINITE, token)
        names = sorted({*FUNCTIONS, "pow", "where", "sum", "mean", "norm", "dot"})
        word = token.value.lower()
        if word.startswith(("min_", "max_")) and not token.start:
            self.source.refuse(f"type only the formula.{_CLIMB * ('max' in word)}", token)
        if ELSEWHERE.get(word):
            self.source.refuse(f"unknown function {typed}. {ELSEWHERE[word]}", token)
        readings = (
            [] if word in ELSEWHERE else get_close_matches(word[:30], [*names, "ln"], 2, 0.75)
        )
        readings = {"lg": ["log10", "log2"], "Phi": ["normcdf"]}.get(token.value, readings)
        if squared := re.fullmatch(r"((?:sin|cos|tan|sec|csc|cot)h?)([2-9])", word):
            readings = ["^".join(squared.groups())]
        if token.kind != "builtin" and is_short(token.value):
            readings.append(f"{typed}*")
        self.source.refuse(
            f"unknown function {clip(typed)}. Define it in a step, as in g(u) = u^2; g(x), or "
            f"write * for a product. The functions are: {' '.join(names)}.",
            token,
            *readings,
        )
