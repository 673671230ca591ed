"""The passes in order, from a text's statements to the graph of each side."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from symgd.errors import SymgdError
from symgd.formula.graph import ROWS, Array, Formula, Node, node, walk
from symgd.formula.shapes import Length, Shape
from symgd.read import calls, declared, foreign, products, reductions, shaping, subscripts, sums
from symgd.read.arrays import Arrays
from symgd.read.columns import Columns
from symgd.read.constraints import over_all, split
from symgd.read.loops import Loops, Unreadable, slot
from symgd.read.lower import Lowering
from symgd.read.marks import mark
from symgd.read.names import natural
from symgd.read.parser import Parser
from symgd.read.ranks import Ranks
from symgd.read.scope import Scope
from symgd.read.shaping import Given
from symgd.read.sizes import Sizes
from symgd.read.source import MAX_CHARACTERS, Piece, Source, clip
from symgd.read.statements import divide
from symgd.read.steps import Steps
from symgd.read.tidy import tidy
from symgd.read.vectors import inner, whole_terms
from symgd.read.vocabulary import FILLED, INNER, ON_ARRAYS, REDUCERS
from symgd.read.words import Words

_GRAMMAR = {"function": calls.call, "frac": calls.fraction, "Σ": sums.sigma, "for": sums.clauses}
_CALLS = {
    **dict.fromkeys(REDUCERS, reductions.reduction),
    **dict.fromkeys(("softmax", "log_softmax"), reductions.softmax),
    **dict.fromkeys(("dot", "outer"), products.product),
    **dict.fromkeys(ON_ARRAYS, products.on_matrix),
    **dict.fromkeys(FILLED, products.filled),
}
_MEANINGS = {
    **{f"{name}()": rule for name, rule in _CALLS.items()},
    f"{INNER}()": products.inner_product,
    "each": reductions.note_ranges,
    "item": subscripts.item,
    "pick": reductions.pick,
    "mul": products.times,
    "pow": products.raised,
    "transpose": products.transpose,
}


class Reader:
    def __init__(self, text: str, headers: Iterable[str] = (), constrained: bool = False) -> None:
        if not isinstance(text, str):
            raise SymgdError(f"A formula is text, such as 'x^2', not {type(text).__name__}.")
        if len(text) > MAX_CHARACTERS:
            raise SymgdError(
                f"The formula is longer than the limit of {MAX_CHARACTERS:,} characters. "
                "Shorten it with named steps, or with sum(... for i in range(n))."
            )
        self.source = Source(tidy(text))
        self.columns = Columns(self.source, headers)
        self.meanings = dict(_MEANINGS)
        tokens, self.subject_to = split(self.source)
        if not text.isascii() and len(text) == len(self.source.text):
            for token in (t for t in (*tokens, *self.subject_to) if t.kind == "*"):
                token.value = "·" if text[token.start] in "·⋅∙•" else token.value
        if self.subject_to and not constrained:
            cause = (
                "constraints belong in run, generate, compare and critical. Leave them out here."
            )
            self.source.refuse(cause, self.subject_to[0])
        self.script = divide(self.source, tokens)
        self.step_names = {step.name.value for step in self.script.steps}
        if self.source.latex:
            foreign.check_faces(self.source, self.script.lines())

    @cached_property
    def wholes(self) -> set[str]:
        """The names that stand somewhere without a number as their subscript."""
        return {
            token.value
            for line in [*self.script.lines(), self.subject_to]
            for k, token in enumerate(line)
            if token.kind == "name" and [t.kind for t in line[k + 1 : k + 3]] != ["[", "number"]
        }

    def lower(
        self,
        sides: list[list[Piece]],
        variables: dict[str, Shape],
        params: Iterable[str] = (),
        settled: bool = False,
        given: Given | None = None,
        hold: bool = False,
    ) -> list[Piece]:
        """Read the steps and then each side. Gives the tree of each side.

        With `hold`, a step is used by its name, as if it were a variable.
        """
        self.variables, self.params, self.hold = variables, [*params], hold
        self.given = given = given or Given()
        given.declared = {**given.declared, **variables}
        trees = self._parse(sides, settled or bool(variables))
        pieces, scope, uses = self.parser.pieces, self.words.scope, self.parser.uses
        used = self.columns.used
        given.widths = {used[header]: w for header, w in given.widths.items() if header in used}
        fixed = {*self.params, *given.arrays, *scope.indices, *self.steps.trees}
        self.size_names = (given.size_names() | self.parser.counting - scope.known) - fixed
        self.size_names -= {p.value.value for p in pieces if p.kind == "item"}
        measured = (term for piece in pieces for term in whole_terms(piece))
        self.size_names -= {term.value for term in measured if term.kind == "name"}
        marked = {name: len(shape) for name, shape in variables.items() if shape}
        ranks = Ranks(self.source, pieces, uses, given.ranks(), fixed | self.size_names)
        sized = "n" in self.size_names and not used
        ranks.infer(trees[-1], marked, sized)
        if ranks.found and "n" not in scope.known and "n" not in used.values():
            self.size_names.add("n")
        if not (ranks.found or used or given.arrays):
            self.size_names.clear()
        for name in ranks.doubtful() if not variables else ():
            self.source.refuse(
                f"{name.value} may be one number, or a vector for each row. "
                f"Declare it as {name.value} or {name.value}[k], in --vars or a header.",
                name,
            )
        self._lower_likeliest(ranks, trees[-1])
        lowering = self.lowering
        if lowering.shapes:
            names = (piece for piece in pieces[::-1] if piece.kind == "name")
            mentioned = {piece.value: piece for piece in names if piece.value in self.size_names}
            shaping.check_counts(lowering, mentioned, {*self.parser.counting, *scope.known})
            shaping.settle(lowering, scope.taken - {"n"} - self.size_names, mentioned)
            shaping.check_numbered(lowering, pieces)
            shaping.check_unknowns(lowering, variables, self.columns.headers)
        if given.origin or (scope.indices and reductions.counts_from_one(lowering, pieces)):
            self.source.hint(
                "origin", "The sums count from 1, so subscript 1 is read as position 0."
            )
            lowering.origin = 1
        if lowering.shapes or lowering.origin:
            lowering.run(pieces)
            self._check_n()
        self._open = bool(
            lowering.shapes or scope.indices or re.search("ones|zeros|eye|arange", self.source.text)
        )
        return trees

    def _parse(self, sides: list[list[Piece]], settled: bool) -> list[Piece]:
        source, named, given = self.source, self.script.steps, self.given
        lines = [*(step.tokens for step in named), *sides]
        if re.search("for|sum|[∀∑Σ]", source.text):
            lines = [sums.index_elements(source, sums.one_by_one(line)) for line in lines]
        declared = {*self.variables, *self.params, *given.arrays, *given.size_names()}
        if self.subject_to:
            lines[-2] = over_all(lines[-2], [*lines[:-2], lines[-1]], declared)
        known = declared | self.step_names
        lines = mark(source, lines, known, bool(given.ranks()) or any(given.declared.values()))
        scope = Scope(source, lines, known, settled, self.columns)
        ranks = {name: len(shape) for name, shape in given.declared.items()} | given.ranks()
        scope.matrices = {name for name, rank in ranks.items() if rank == 2}
        foreign.check_suffixes(scope, lines)
        self.words, self.parser = Words(scope), Parser(source, _GRAMMAR)
        self.steps = Steps(named, lines, self.words, self.parser)
        for step, line in zip(named, lines, strict=False):
            name = step.name.value
            if name in declared - given.size_names() or name in scope.indices:
                source.refuse(f"{clip(name)} already has a meaning. Rename it.", step.name)
            self.steps.define(step, line)
        trees = [self.steps.parse(line) for line in lines[len(named) :]]
        self.words.runs.check_whole()
        for name in sorted(scope.indices & declared):
            raise SymgdError(f"{clip(name)} is an index, and also declared. Rename one.")
        for name in sorted(given.size_names() & {*self.variables, *self.params} - {"n"}):
            raise SymgdError(
                f"{clip(name)} is a size. Give it with --size, or rename one of the two."
            )
        return trees

    def _lower_likeliest(self, ranks: Ranks, last: Piece) -> None:
        """With the first ranks that give the formula one value, or else the likeliest."""
        outcomes: list[Lowering | SymgdError] = []
        for guess in ranks.guesses():
            try:
                self.lowering = lowering = self._lowering(guess, strict=bool(outcomes))
                lowering.run(self.parser.pieces)
            except SymgdError as error:
                outcomes.append(error)
                continue
            if last not in lowering.made or not lowering.either_value(last).shape:
                return
            outcomes.append(lowering)
        if isinstance(outcomes[0], SymgdError):
            raise outcomes[0]
        self.lowering = outcomes[0]

    def _lowering(self, ranks: Mapping[str, int], strict: bool) -> Lowering:
        scope, sizes, columns = self.words.scope, Sizes(), self.columns.used.values()
        sizes.declare(self.size_names - ({"n"} - self.given.size_names() - self.parser.counting))
        meanings = {name: node("param", value=name) for name in self.params}
        return Lowering(
            self.source,
            self.parser.uses,
            self.meanings,
            Arrays(sizes, Loops(scope.taken), strict),
            meanings | {index: slot(index) for index in scope.indices},
            self.variables,
            self.given.shapes(sizes, columns, ranks),
            dict.fromkeys(self.given.arrays, "entry") | dict.fromkeys(columns, "cell"),
            self.size_names,
            {tree: name for name, tree in self.steps.trees.items()},
            self.hold,
            self.given.identity,
        )

    def _check_n(self) -> None:
        lowering = self.lowering
        lengths = {lowering.sizes(each).size for s in lowering.shapes.values() for each in s}
        step = self.steps.trees.get("n")
        other = step and lowering.either(step) is not node("size", value="n")
        named = (*self.variables, *self.params, *lowering.shapes)
        if "n" in lengths and (other or "n" in named):
            raise SymgdError(
                "In a formula with vectors, n is their length, which the start or --size gives. "
                "Use another name for anything else."
            )

    def closed(self, tree: Piece, rows: bool = False) -> Node:
        """The number that a tree stands for: one in all, or with `rows` one for each row."""
        lowering, at = self.lowering, tree
        value = lowering.value(tree)
        if not value.shape or (rows and value.shape == (Length("rows"),)):
            return self.array(tree).node
        while inside := [
            a for a in at.args if a in lowering.made and lowering.either_value(a).shape
        ]:
            at = inside[0] if at.kind not in ("call", "item", "pick") else at.beside("")
        self.source.refuse(
            f"{clip(self.source.quote(at))} has many values, and a formula has one. "
            "Put it inside sum(...) or mean(...).",
            at,
            shapes=True,
        )

    def array(self, tree: Piece) -> Array:
        """The number or the array that a tree stands for. It may be `... for i in range(n)`."""
        lowering, at = self.lowering, tree
        term, *clauses = inner(tree).args if inner(tree).kind == "each" else (tree,)
        try:
            made, axes, row = lowering.arrays.closed(lowering.value(term))
            for clause in reversed(clauses):
                if clause.kind == "filter":
                    raise Unreadable("the elements of an array take no 'if'. Use where.")
                limits = reductions.limits_of(lowering, clause)
                made, index = lowering.loops.bind(made, slot(clause.value), limits)
                axes = (index, *axes)
        except Unreadable as cause:
            self.source.refuse(str(cause), tree)
        if loose := {*made.indices, *(i for index in axes for i in index.indices)} - {*axes}:
            known = lowering.made
            while inside := [a for a in at.args if a in known and loose & {*known[a].indices}]:
                at = inside[0]
            typed = clip(self.source.quote(at))
            self.source.refuse(f"{typed} uses an index outside its sum. Check the brackets.", at)
        return Array(made, axes, row)

    def formula(self, root: Node, params: dict[str, float], beside: Iterable[Node] = ()) -> Formula:
        source, lowering = self.source, self.lowering
        first_use, sizes, trees = lowering.first_use, lowering.sizes, self.steps.trees
        self.steps.check_used()
        found, used = set(first_use), set()
        steps: dict[Node, str] = {}
        columns = {name: header for header, name in self.columns.used.items()}
        layers = {name: self.array(tree) for name, tree in trees.items() if lowering.is_held(tree)}
        if self.script.steps or params or self._open:
            nodes = walk([root, *beside, *(layer.node for layer in layers.values())])
            found = {each.value for each in nodes if each.op in ("variable", "element")} - {*layers}
            used = {each.value for each in nodes if each.op in ("param", "entry")}
            steps = _steps(lowering.loops.steps, {*nodes})
            cells = {each.value for each in nodes if each.op in ("cell", "label")}
            counted = not cells and ROWS in nodes
            columns = {name: columns[name] for name in columns if name in cells or counted}
            lengths = {each.value for each in nodes if each.op == "size"}
            for name, shape in lowering.shapes.items():
                if any(sizes(each).size in lengths for each in shape):
                    (found if name in lowering.unknown else used).add(name)
        for name in first_use if self.variables else ():
            if name not in self.variables:
                source.refuse(declared.undeclared(name, self.variables), first_use[name])
        declared.check_use([*params, *self.given.arrays], used, found)
        over_rows = self.columns.used and not root.indices
        if "n" in found and over_rows and re.search(r"/\s*\(?(2\s*\*?\s*)?n\b", source.text):
            source.hint("n", "n is a variable here. For the number of rows, use mean or len.")
        variables = tuple(self.variables or sorted(found, key=natural))
        self.columns.check_near(variables if not self.variables else ())
        arrays = [
            name for name in (*variables, *self.given.arrays, *columns) if name in lowering.shapes
        ]
        shapes = {name: lowering.shapes[name] for name in arrays}
        shapes |= {name: (*filter(None, lowering.value(trees[name]).shape),) for name in layers}
        return Formula(
            root,
            variables,
            tuple(name for name in variables if name in lowering.shapes),
            params,
            columns,
            steps,
            tuple(source.hints.values()),
            shapes={name: tuple(map(sizes, shape)) for name, shape in shapes.items() if shape},
            arrays=self.given.arrays,
            labels={name: sizes(length) for name, length in lowering.labels.items()},
            layers=layers,
            origin=lowering.origin,
        )


def _steps(candidates: Mapping[Node, str], present: Collection[Node]) -> dict[Node, str]:
    """One node for each named step: the first of the forms it took that is in the formula."""
    first: dict[str, Node] = {}
    for each, name in candidates.items():
        if each in present and each.args and each.op != "index":
            first.setdefault(name, each)
    return {each: name for name, each in first.items()}
