"""Named steps: what each use of one stands for."""

from collections import Counter
from itertools import chain, count

from symgd.read.parser import Parser
from symgd.read.scope import bound
from symgd.read.source import Piece, clip
from symgd.read.statements import Step
from symgd.read.words import Words

MAX_EXPANDED = 500_000  # tokens, once each use of a step with arguments is written out


class Steps:
    def __init__(
        self, steps: list[Step], lines: list[list[Piece]], words: Words, parser: Parser
    ) -> None:
        self.words, self.parser, self.source = words, parser, parser.source
        self.trees: dict[str, Piece] = {}  # of the steps without arguments, so far
        self._names = {step.name.value for step in steps}
        self._unused: dict[Piece | Step, Piece] = {}
        self._sizes: dict[Step, int] = {}
        self._expanded = 0
        words.functions = {step.name.value: None for step in steps if step.parameters}
        self._lines = Counter(  # a name: the number of lines that hold it
            name for line in lines if words.functions for name in {t.value for t in line}
        )

    def define(self, step: Step, line: list[Piece]) -> None:
        name = step.name.value
        if step.parameters:
            step.tokens = self.words.sort_body(line, step.parameters)
            self._own_indices(step, line)
            self._sizes[step] = min(len(line) + self._use(step.tokens), MAX_EXPANDED + 1)
            self.words.functions[name], self._unused[step] = step, step.name
        else:
            self.trees[name] = tree = self.parse(line)
            self._unused[tree] = step.name

    def parse(self, line: list[Piece]) -> Piece:
        parser, tokens = self.parser, self.words.sort(line)
        begin = len(parser.pieces)
        self._expanded += self._use(tokens)
        if self._expanded > MAX_EXPANDED:
            cause = (
                f"written out, the steps with arguments pass the limit of {MAX_EXPANDED:,} terms."
            )
            self.source.refuse(cause, line[0])
        tree = parser.parse(tokens)
        for piece in parser.pieces[begin:] if self._names else ():
            if piece.kind == "name" and piece.value in self._names:
                parser.uses[piece] = self._tree(piece)
            elif piece.kind == "item" and (
                piece.value.value in self._names or piece.value in parser.uses
            ):
                meant = parser.uses.get(piece.value) or self._tree(piece.value)
                parser.uses[piece.value] = meant
                piece.kind, piece.args = "pick", (piece.value, *piece.args)
                parser.pieces.insert(parser.pieces.index(piece, begin), piece.value)
        return tree

    def check_used(self) -> None:
        """A step that nothing uses is more likely an equation than a spare part."""
        for name in self._unused.values():
            self.source.refuse(
                f"the step {clip(name.value)} is never used. A formula or a model is one "
                "expression, and not a system of equations. Use the step, or remove it.",
                name,
            )

    def _own_indices(self, step: Step, line: list[Piece]) -> None:
        """Rename the indices that a step binds, where an argument might bring the same ones."""
        scope = self.words.scope
        for index in sorted(bound(line)):
            if self._lines[index] > 1 or index in step.parameters:
                names = chain("jkpqr", (f"{index}{k}" for k in count(len(scope.indices))))
                own = next(name for name in names if name not in scope.taken)
                scope.taken.add(own)
                scope.indices.add(own)
                step.tokens = [
                    t.beside("name", own) if (t.kind, t.value) == ("name", index) else t
                    for t in step.tokens
                ]

    def _tree(self, use: Piece) -> Piece:
        cause = f"{clip(use.value)} is used before its step defines it."
        tree = self.trees.get(use.value) or self.source.refuse(cause, use)
        self._unused.pop(tree, None)
        return tree

    def _use(self, tokens: list[Piece]) -> int:
        """Note the steps with arguments that these tokens call. Gives their size in all."""
        called = [t.value for t in tokens if isinstance(t.value, Step)] if self._sizes else []
        for step in called:
            self._unused.pop(step, None)
        return sum(self._sizes[step] for step in called)
