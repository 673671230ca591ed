"""Reading one typed array, in the names and sizes of its question."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.formula.graph import Array, extent, node, number, substitute, walk
from symgd.formula.shapes import Length, Shape
from symgd.read import ShapeError, canonical, read_array
from symgd.read.names import SUBSCRIPTS, level
from symgd.read.reader import Reader
from symgd.teach.matrices.indices import NAMED, axis, leaves, standard
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.question import listed
from symgd.teach.matrices.respelling import (
    groups,
    mended,
    with_axis,
    with_ones,
    with_products_first,
    with_steps,
    with_transposes,
)
from symgd.teach.matrices.slopes import Target
from symgd.teach.matrices.style import bound_letters
from symgd.teach.typed.spelling import respelled
from symgd.teach.working.brackets import outside

_FRACTION = r"(?<![\w.^)])(\d+)/(\d*[a-z](?=[ A-Z(\\Σ])|\d+|\(\w+\))"  # 1/m X^T, 1/2m Σ
_RAISED = r"\^\W*[2-6]|[²³⁴⁵⁶]"
_SUBSCRIPT = r"(\w*)\}?(?:_\{([^{}]*)\}|_([^\W_]+)|((?:\[[^\[\]]*\])+))"


class Typed(NamedTuple):
    """A text that is ready for the reader."""

    steps: str
    body: str
    loose: tuple[tuple[str, Length], ...] = ()  # each index that no sum binds
    origin: int = 0
    star: bool = False  # * is the matrix product
    power: bool = False  # ^ on a square matrix is that matrix's power

    @property
    def text(self) -> str:
        start, more = ("1, ", " + 1") if self.origin else ("", "")
        clauses = (f" for {i} in range({start}{length}{more})" for i, length in self.loose)
        return self.steps + self.body + "".join(clauses)


class Reading(NamedTuple):
    typed: Typed
    array: Array | None  # None if its shapes do not go together
    cause: str = ""  # why they do not
    guess: str = ""  # how it was taken, if it might be taken otherwise


class Answers:
    """`definitions` are the names that the student has brought in."""

    def __init__(
        self,
        lesson: Lesson,
        target: Target,
        definitions: Mapping[str, str] | None = None,
        shape: Shape | None = None,
    ) -> None:
        mark = lesson.network.marks.get(target[0].name)
        self.definitions = {name: e for name, e in (definitions or {}).items() if name != mark}
        self.lesson, self.target = lesson, target
        self.shape = lesson.shape_of(target) if shape is None else shape
        network, formula = lesson.network, lesson.formula
        layers = [*network.layers]
        later = layers[layers.index(target[0].name) + 1 :] if target[0].name in layers else layers
        self.marks = [network.marks[name] for name in later]
        own = (f"d{by.name}" for by in target if by.name)  # These are no products with a size d.
        variables = dict.fromkeys([*formula.variables, *network.marks.values(), *own])
        self.scope = replace(formula, variables=(*variables,), shapes=network.shapes)
        self.known = (*lesson.letters, *self.marks, *lesson.size_names, *self.definitions)

    def readings(self, written: str, strict: bool = False) -> list[Reading]:
        """Likeliest first. Raises SymgdError if there is none."""
        if self.shape and isinstance(items := listed(written), list) and self._is_literal(items):
            return [Reading(Typed("", written), self._literal(items))]
        found, refusal = list[Reading](), None
        for typed, guess in self._with_powers(self._spellings(written, strict), strict):
            if not guess and any(e.array and not self.strangers(e.array) for e in found):
                continue
            try:
                found.append(Reading(typed, self.read(typed), guess=guess))
            except ShapeError as error:
                found = [each for each in found if each.array or guess]
                found.append(Reading(typed, None, str(error), guess))
            except SymgdError as error:
                refusal = refusal or error
        if not found:
            raise refusal or SymgdError("No formula was found in the answer.")
        return sorted(found, key=lambda each: bool(each.array and self.strangers(each.array)))

    def strangers(self, array: Array) -> list[str]:
        return [name for name in leaves(array.node) if name not in self.known]

    def reader(self, typed: Typed) -> Reader:
        reader = Reader(typed.text)
        reader.source.matrix_star |= typed.star
        reader.source.matrix_power = typed.power
        return reader

    def read(self, typed: Typed, reader: Reader | None = None) -> Array:
        root, axes, row = read_array(reader or self.reader(typed), self.scope, typed.origin)
        for each in walk([root]):
            shape = self.scope.shapes.get(each.value, ()) if each.op in NAMED else ()
            if each.op in NAMED and each.value in self.known and len(each.args) != len(shape):
                raise ShapeError(f"{each.value} is {self.lesson.described(shape)}.")
        sizes = {each for each in walk([root, *axes]) if each.op == "size"}
        if unsaid := [size for size in sizes if size.value not in self.lesson.size_names]:  # of I
            if not self.shape or not re.search(r"(?<![A-Za-z]{2})I", typed.text):
                raise SymgdError(f"{unsaid[0].value} is not one of the sizes.")
            sized = dict.fromkeys(unsaid, extent(self.shape[0]))
            root, axes = substitute(root, sized), tuple(substitute(a, sized) for a in axes)
        if not axes and any(isinstance(p, str) for by in self.target for p in by.places):
            axes = tuple(axis(n, k, 0) for k, n in enumerate(self.shape))  # All are the same.
        return standard(Array(root, axes), self.lesson.formula.origin)._replace(row=row)

    def _with_powers(
        self, spellings: Iterator[tuple[Typed, str]], strict: bool
    ) -> Iterator[tuple[Typed, str]]:
        """Each, and then with A^2 as A@A, where that makes a difference."""
        for typed, guess in spellings:
            yield typed, guess
            raised = typed._replace(power=True)
            array = re.search(_RAISED, typed.text) and self._array(raised)
            if array and array != self._array(typed):
                if strict:
                    raise SymgdError("a power of a square matrix is ambiguous. Use @ or ⊙.")
                yield raised, f"{guess} The power was read as a product of matrices.".strip()

    def _array(self, typed: Typed) -> Array | None:
        with suppress(SymgdError):
            return self.read(typed)
        return None

    def _spellings(self, written: str, strict: bool) -> Iterator[tuple[Typed, str]]:
        """As it stands, then as it was surely meant, and then guesses, each with a note."""
        parts, shapes = with_steps(written, self.definitions), self.scope.shapes
        yield (plain := self._typed(*parts)), ""
        raised = (with_transposes(each, self.known) for each in parts)
        steps, body = (mended(respelled(e, (*self.known, *"TIi")), shapes) for e in raised)
        if (typed := self._typed(steps, body)) != plain:
            yield typed, ""
        for ones in (self._typed(steps, each) for each in with_ones(body, shapes)):
            if not self._refusal(ones):
                yield ones, "1 was read as a vector of ones."
        refusal, bound = self._refusal(typed), bound_letters(body)
        if "outside its sum" in refusal and len(self.shape) == len(bound) == 1:
            yield typed._replace(loose=((bound[0], self.shape[0]),)), ""
        if strict:
            return
        if "is ambiguous" in refusal:
            apart = re.sub(_FRACTION, r"(\1/(\2)) ", body)
            yield self._typed(steps, apart), "The fraction in front was read as a factor."
        for k in (1, 0) if "softmax runs" in refusal else ():
            yield self._typed(with_axis(steps, k), with_axis(body, k)), f"softmax took axis={k}."
        if refusal and (tight := with_products_first(body)) != body:
            yield self._typed(steps, tight), "Matrix products were taken before ⊙."
        if refusal and "*" in typed.text:  # Between equal shapes, it goes element by element.
            if re.search(r"@|\.T\b|\bdot\b|matmul|odot|[⊙∘]", typed.text):
                each = (re.sub(r"(?<![*.])\*(?!\*)", "⊙", part) for part in (steps, body))
                yield self._typed(*each), "* was read element by element."
            else:
                yield typed._replace(star=True), "* between arrays was read as @."
        if re.search(r"(?<![|\\])\|(?!\|)", body) and "||" not in body:
            doubled = body.replace("|", r"\|" if "\\" in body else "||")
            yield self._typed(steps, doubled), "Its bars were read as a norm."

    def _refusal(self, typed: Typed) -> str:
        try:
            self.read(typed)
        except SymgdError as error:
            return str(error)
        return ""

    def _typed(self, steps: str, body: str) -> Typed:
        whole = steps + body
        from_zero = re.search(r"range\((?!\s*1\s*,)|_\s*[{(]\s*\w\s*=\s*0", whole)
        from_one = self.scope.origin or re.search(r"_\s*[{(]\s*\w\s*=\s*1\s*[})]", whole)
        origin = int(bool(from_one and not from_zero))
        steps, body = (self._with_diagonals(each, origin) for each in (steps, body))
        return Typed(steps, body, self._loose(body), origin)

    def _with_diagonals(self, written: str, origin: int) -> str:
        """In diag(p_i), the i runs along the diagonal."""
        for found, end in groups(written, r"diag\}?\s*(?:\\left)?\("):
            head, inside = (
                written[: found.end()],
                written[found.end() : end - 1].removesuffix(r"\right"),
            )
            if len(loose := self._loose(inside)) == 1 and loose[0][0] not in bound_letters(head):
                written = (
                    head + Typed("", inside, loose, origin).text + written[len(head + inside) :]
                )
        return written

    def _loose(self, body: str) -> tuple[tuple[str, Length], ...]:
        """The indices of an answer that gives one element, as 2*x[j] does."""
        body = re.sub(f"[{SUBSCRIPTS}]+", lambda found: f"_{{{level(found[0])}}}", body)
        found: dict[str, Length | None] = {}
        for each in re.finditer(_SUBSCRIPT, body):
            stems = (canonical(each[1][k:]) for k in range(len(each[1])))
            shape = next(filter(None, map(self.scope.shapes.get, stems)), ())
            inside = (each[2] or each[3] or each[4]).replace("][", ",")
            places = [*inside] if inside.isalpha() and len(inside) < 3 else inside.split(",")
            for k, place in enumerate(places if canonical(each[0]) not in self.known else ()):
                for letter in re.findall(r"(?<![^\W\d])[a-z](?![^\W\d])", place):
                    found[letter] = found.get(letter) or (*shape[k:], None)[0]
        asked = [place for by in self.target for place in by.places if isinstance(place, str)]
        bound = bound_letters(body)
        used = [i for i in asked if i in found or re.search(rf"(?<![^\W\d]){i}\b", body)]
        if any(outside(body, r"\bfor\b")):
            return ()
        letters = sorted(i for i in found if i not in (*self.known, *bound, *asked))
        if used and len(asked) == len(self.shape):
            own = [(i, length) for i in letters if (length := found[i])]
            return *own, *zip(asked, self.shape, strict=True)
        wanted = self.shape if len(letters) == len(self.shape) else [None] * len(letters)
        pairs = [(i, n) for i, m in zip(letters, wanted, strict=True) if (n := found[i] or m)]
        turned = tuple(length for _, length in pairs[::-1]) == self.shape != self.shape[::-1]
        return tuple(pairs[:: -1 if turned else 1])

    def _is_literal(self, items: list[Any]) -> bool:
        """Square brackets around one formula only group it."""
        ones = all(not n.size or n.size in self.lesson.sizes for n in self.shape)
        ones = ones and all(n.at(self.lesson.sizes) == 1 for n in self.shape)
        return len(items) > 1 or isinstance(items[0], list) or ones

    def _literal(self, items: Any, depth: int = 0) -> Array:
        """An array whose elements are listed."""
        if not isinstance(items, list):
            array = self.read(self._typed(*with_steps(items, self.definitions)))
            if array.axes:
                raise SymgdError(f"each element in a list is one number, and {items} is not.")
            return array
        parts = [self._literal(item, depth + 1) for item in items]
        if depth > 1 or len({part.axes for part in parts}) > 1:
            raise SymgdError("the rows of a matrix are all of one length.")
        index = axis(Length("", len(items)), depth, 0)
        chosen = reduce(
            lambda rest, k: node("where", node("eq", index, number(k)), parts[k].node, rest),
            range(1, len(parts)),
            parts[0].node,
        )
        return Array(chosen, (index, *parts[0].axes))
