"""Writing an array in the formula's own notation. Nothing is written that does not read back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, count, product
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.formula.graph import (
    ELEMENTS,
    ONE,
    REDUCTIONS,
    Array,
    Node,
    extent,
    node,
    substitute,
    walk,
)
from symgd.formula.whole import Irregular
from symgd.read.loops import shifted
from symgd.teach.arithmetic.words import length
from symgd.teach.matrices.answers import Answers
from symgd.teach.matrices.elements import TooMany
from symgd.teach.matrices.indices import length_of, plain, put, rebuilt, size_of
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.slopes import By
from symgd.teach.matrices.spelling import Text
from symgd.teach.matrices.tidy import as_share
from symgd.teach.matrices.trials import Trial, trials
from symgd.teach.matrices.wholes import Products, taken_apart
from symgd.teach.matrices.wholes import product as chained

Keeps = Callable[[Node], bool]  # whether an index stays in sight


class Written(NamedTuple):
    whole: Node  # as in wholes.py
    letters: tuple[str, ...] = ()  # one for each axis, if it is written as an element


class Writer:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.origin = lesson, lesson.formula.origin
        self.products = Products(lesson.network.shapes, lesson.style, lesson.assumed.symmetric)
        self.text = Text(self.products)
        self._own = lesson.style.along
        self._whole = {lesson.network.layers[name] for name in lesson.style.whole}
        self._taken = {*lesson.network.shapes, *lesson.network.names, *lesson.size_names}

    def forms(self, array: Array, letters: Sequence[str] = ()) -> Iterator[Written]:
        """With the indices that the formula has, then with none, and then with all."""
        choices: list[Keeps] = [lambda i: size_of(i) in self._own, lambda _: False, lambda _: True]
        for keeps in choices[array in self._whole :]:
            with suppress(Irregular, RecursionError):
                yield self._written(array, keeps, letters)

    def write(
        self, array: Array, truth: Array | None = None, letters: Sequence[str] = ()
    ) -> Written:
        """The first form that reads back as `truth`, which is the array before it was tidied."""
        labels = [True] if letters else [False, True]  # Alone, 2 does not say that it is a vector.
        for tidied, labelled in product(dict.fromkeys([array, truth or array]), labels):
            for written in self.forms(tidied, letters):
                if self._reads_back(written, truth or array, labelled):
                    return written
        raise SymgdError("the derivative cannot be written down in this notation.")

    def brief(self, array: Array) -> str:
        """For a sentence, and not checked."""
        written = next(self.forms(array), None) if length(array.node) < 2000 else None
        return self.text(written.whole) if written else "a long expression"

    def _written(self, array: Array, keeps: Keeps, letters: Sequence[str]) -> Written:
        root, axes = rebuilt(rebuilt(array.node, as_share), _with_constants_outside), array.axes
        if letters or any(map(keeps, axes)):
            letters = letters or self._letters(array)
            root = put(root, {a: node("size", value=i) for a, i in zip(axes, letters, strict=True)})
            axes = ()
        root = rebuilt(self._kept(root, keeps, [*letters]), self._as_typed)
        return Written(self.products.whole(Array(root, axes)), tuple(letters))

    def _letters(self, array: Array) -> list[str]:
        """The formula's own, unless its sums need them. Rows come first in the alphabet."""
        summed = {size_of(e.args[1]) for e in walk([array.node]) if e.op in REDUCTIONS}
        used: list[str] = []
        for index in array.axes:
            used.append(self._letter(index, used))
        if used == sorted(used) and summed.isdisjoint(map(size_of, array.axes)):
            return used
        used = [*self.lesson.style.letters[:1], "i"]
        for _ in array.axes:
            used.append(self._letter(None, used))
        return used[-len(array.axes) :]

    def _letter(self, index: Node | None, used: Sequence[str]) -> str:
        own = self._own.get(size_of(index), []) if index else []
        others = {*self.lesson.style.letters} if index else set()
        spare = (i for i in "ijklpqrstuv" if i not in others)
        letters = chain(own, spare, (f"i{k}" for k in count(2)))
        return next(i for i in letters if i not in used and i not in self._taken)

    def _kept(self, root: Node, keeps: Keeps, used: list[str]) -> Node:
        """With a Σ for each sum that keeps its index, which then stands still like a size."""
        made: dict[Node, Node] = {}
        for each in reversed(walk([root])):
            if each.op in REDUCTIONS and keeps(each.args[1]) and each in walk([root], skip=made):
                term, index = each.args
                letter = self._letter(index, used)
                term = self._kept(
                    put(term, {index: node("size", value=letter)}), keeps, [*used, letter]
                )
                made[each] = node("Σ", term, *index.args, value=letter)
                if each.op == "mean":
                    span = length_of(index)
                    terms = extent(span) if span else node("Σ", ONE, *index.args, value=letter)
                    made[each] = node("div", made[each], terms)
        return substitute(root, made)

    def _as_typed(self, each: Node) -> Node:
        """With each position that is in sight counted from the formula's origin."""
        if each.op not in ELEMENTS:
            return each
        places = (p if p.indices else plain(shifted(p, self.origin)) for p in each.args)
        return node(each.op, *places, value=each.value)

    @cached_property
    def _trial(self) -> Trial | None:
        with suppress(TooMany):
            return next(trials(replace(self.lesson, point={}), self.lesson.network), None)
        return None

    def _reads_back(self, written: Written, truth: Array, labelled: bool) -> bool:
        shape = tuple(filter(None, map(length_of, truth.axes)))
        answers = Answers(self.lesson, (By("", written.letters * labelled),), shape=shape)
        try:
            array = answers.readings(self.text(written.whole), strict=True)[0].array
            if not array or answers.strangers(array) or len(array.axes) != len(shape) or array.row:
                return False
            if not (trial := self._trial):
                return True
            yours, right = trial.elements(array), trial.elements(truth)
        except SymgdError as error:
            return isinstance(error, TooMany)
        return yours.shape == right.shape and not trial.witness(yours, right)


def _with_constants_outside(each: Node) -> Node:
    """The reader takes 2*u^T v as the product of 2*u and v, which is a sum with the 2 inside."""
    if each.op != "sum" or each.args[0].op != "mul":
        return each
    negative, *sides = taken_apart(each.args[0])
    fixed = [[factor for factor in side if not factor.indices] for side in sides]
    if not any(fixed):
        return each
    total = node("sum", chained(*([e for e in side if e.indices] for side in sides)), each.args[1])
    made = chained([*fixed[0], total], fixed[1])
    return node("neg", made) if negative else made
