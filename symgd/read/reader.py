"""The passes in order, from a text's statements to the graph of each side."""

import re
from collections.abc import Iterable

from symgd.errors import SymgdError
from symgd.formula.graph import ROWS, SIZE, Formula, Node, node, walk
from symgd.read import calls, declared, foreign, sums
from symgd.read.columns import Columns
from symgd.read.constraints import split
from symgd.read.loops import ROW_SLOT, Loops, Unreadable, slot
from symgd.read.lower import Lowering
from symgd.read.names import natural, unused
from symgd.read.parser import Parser
from symgd.read.reductions import counts_from_one, reduction
from symgd.read.scope import Scope
from symgd.read.source import MAX_CHARACTERS, Piece, Source, clip
from symgd.read.statements import divide
from symgd.read.steps import Steps
from symgd.read.tidy import tidy
from symgd.read.vectors import find_vectors
from symgd.read.words import Words

_RULES = {"function": calls.call, "frac": calls.fraction, "Σ": sums.sigma, "for": sums.clauses}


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
        tokens, self.subject_to = split(self.source)
        if self.subject_to and not constrained:
            cause = (
                "constraints belong in run, generate, compare and critical. Leave them out here."
            )
            self.source.refuse(cause, self.subject_to[0])
        self.script = divide(self.source, tokens)
        if self.source.latex:
            foreign.check_faces(self.source, self.script.lines())

    def lower(
        self,
        sides: list[list[Piece]],
        variables: dict[str, bool],
        params: Iterable[str] = (),
        settled: bool = False,
    ) -> list[Piece]:
        """Read the steps and then each side. Gives the tree of each side."""
        source, named = self.source, self.script.steps
        self.variables = variables
        step_names = {step.name.value for step in named}
        lines = [*(step.tokens for step in named), *sides]
        if "for" in source.text:
            lines = [sums.index_elements(source, line) for line in lines]
        known = {*variables, *params, *step_names}
        scope = Scope(source, lines, known, settled or bool(variables), self.columns)
        foreign.check_suffixes(scope, lines)
        self.words, self.parser = Words(scope), Parser(source, _RULES)
        parser, uses = self.parser, self.parser.uses
        self.steps = Steps(named, lines, self.words, parser)
        for step, line in zip(named, lines, strict=False):
            name = step.name.value
            if name in variables or name in params or name in scope.indices:
                source.refuse(f"{clip(name)} already has a meaning. Rename it.", step.name)
            self.steps.define(step, line)
        trees = [self.steps.parse(line) for line in lines[len(named) :]]
        self.words.runs.check_whole()

        fixed = {*params, *scope.indices, *step_names}
        sized = "n" in parser.counting and "n" not in known
        marked = {name for name, vector in variables.items() if vector}
        data = bool(self.columns.used)
        self.vectors = find_vectors(
            source, parser.pieces, trees[-1], uses, fixed, marked, sized and not data
        )
        meanings = {name: node("param", value=name) for name in params}
        for index in sorted(scope.indices):
            if index in meanings or index in variables:
                raise SymgdError(f"{clip(index)} is an index, and also declared. Rename one.")
            meanings[index] = slot(index)
        if self.vectors or (sized and data):
            meanings.setdefault("n", SIZE if self.vectors else ROWS)
        spare = next((name for name in "ijk" if name not in scope.taken), "")
        self.loops = Loops(spare or unused("i", scope.taken))
        self.lowering = Lowering(
            source, meanings, uses, self.vectors, variables, self.loops, reduction
        )
        self.lowering.run(parser.pieces)
        if scope.indices and counts_from_one(self.lowering, parser.pieces):
            source.hint("origin", "The sums count from 1, so subscript 1 is read as position 0.")
            self.lowering.origin = 1
            self.lowering.run(parser.pieces)
        if self.vectors:
            self._check_n(meanings)
        self._open = bool(self.vectors or data or scope.indices)
        return trees

    def _check_n(self, meanings: dict[str, Node]) -> None:
        step = self.steps.trees.get("n")
        size = self.lowering.either(step) if step else meanings["n"]
        if size is not SIZE or "n" in (*self.variables, *self.vectors, *self.columns.used.values()):
            raise SymgdError(
                "In a formula with vectors, n is their length, which the start or --size gives. "
                "Use another name for anything else."
            )

    def closed(self, tree: Piece, rows: bool = False) -> Node:
        """The number that a tree stands for: one in all, or with `rows` one for each row."""
        root = self.lowering.number(tree)
        if not self._open:
            return root
        try:
            loose = self.loops.free(root) - ({ROW_SLOT} if rows else set())
            if not loose:
                return self.loops.at_each_row(root) if rows else root
        except Unreadable as cause:
            self.source.refuse(str(cause), tree)
        at, made = tree, self.lowering.made
        while inside := [a for a in at.args if a in made and self.loops.free(made[a]) & loose]:
            at = inside[0]
        typed = clip(self.source.quote(at))
        if any(isinstance(each.value, str) for each in self.loops.free(made[at]) & loose):
            self.source.refuse(f"{typed} uses an index outside its sum. Check the brackets.", at)
        self.source.refuse(
            f"{typed} has many values, and a formula has one. Put it inside sum(...) or mean(...).",
            at,
        )

    def formula(self, root: Node, params: dict[str, float], beside: Iterable[Node] = ()) -> Formula:
        source, first_use = self.source, self.lowering.first_use
        self.steps.check_used()
        found, used = set(first_use), set()
        steps: dict[Node, str] = {}
        columns = {name: header for header, name in self.columns.used.items()}
        if self.script.steps or params or self._open:
            nodes = walk([root, *beside])
            found = {each.value for each in nodes if each.op in ("variable", "element")}
            used = {each.value for each in nodes if each.op == "param"}
            present = set(nodes)
            for name, tree in self.steps.trees.items():
                step = self.lowering.either(tree)
                step = self.loops.first_bound.get(step, step)
                if step in present and step.args and step.op != "index":
                    steps.setdefault(step, name)
            cells = {each.value for each in nodes if each.op == "cell"}
            counted = not cells and ROWS in present
            columns = {name: columns[name] for name in columns if name in cells or counted}
            if SIZE in present:
                found |= self.vectors
        for name in first_use if self.variables else ():
            if name not in self.variables:
                source.refuse(declared.undeclared(name, self.variables), first_use[name])
        declared.check_use(params, used, found)
        if (
            "n" in found
            and self.columns.used
            and re.search(r"/\s*\(?(2\s*\*?\s*)?n\b", source.text)
        ):
            source.hint("n", "n is a variable here. For the number of rows, use mean or len.")
        variables = tuple(self.variables or sorted(found, key=natural))
        return Formula(
            root,
            variables,
            tuple(name for name in variables if name in self.vectors),
            params,
            columns,
            steps,
            tuple(source.hints.values()),
        )
