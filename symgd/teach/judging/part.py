"""One derivative that a question asks for, and the verdict on what is offered for it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial, reduce
from itertools import islice
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Node, node, substitute, variable
from symgd.read.source import clip
from symgd.teach.arithmetic.evaluate import NoValue, Undefined
from symgd.teach.arithmetic.intervals import apart
from symgd.teach.arithmetic.words import brief
from symgd.teach.judging import ground
from symgd.teach.judging.comparing import as_formula, as_value, mistaken
from symgd.teach.judging.misreadings import wrong_answers
from symgd.teach.judging.question import Answer, Question, question
from symgd.teach.judging.regrouping import regrouped
from symgd.teach.judging.scope import with_real_roots
from symgd.teach.judging.slips import Finding
from symgd.teach.judging.verdict import Verdict
from symgd.teach.typed.spelling import Reading
from symgd.teach.working.exercise import Curve, Equation, Exercise, Target
from symgd.teach.working.textbook import names_in
from symgd.teach.working.values import Evaluator, Value, point_of

_RANKS = {True: 0, None: 1, False: 2}
_MOST_GROUPINGS = 150
_BARE_FUNCTION = r"(?:sin|cos|tan|ln|log|sqrt|√)\s*[^\s(\[{h]"


class Part:
    def __init__(self, exercise: Exercise, target: Target) -> None:
        self.given, self.target = exercise, target
        self.exercise = exercise.filled(keep=target.by)
        self.values = {variable(n): x for n, x in exercise.values.items() if n not in target.by}
        held = point_of(exercise).items() if exercise.point or exercise.values else ()
        self.fixed = tuple((name.value, x) for name, x in held if name not in self.values)
        taken = {*exercise.values, *exercise.point}
        self.free = tuple(name for name in exercise.letters if name not in taken)

    def question(self, strangers: Iterable[str]) -> Question:
        """`strangers` are the letters that an answer has, and the formula has not."""
        names = (*self.free, *strangers)
        exercise, (name, by, _) = self.exercise, self.target
        whole = exercise.assumed.whole
        where: ground.Ground
        if isinstance(exercise, Equation) and not exercise.point:
            where = ground.locus(self._region, names, whole, exercise.formula.root, name)
        else:
            where = ground.ground(self._region, names, self.fixed, whole)
        x = exercise.parameter if isinstance(exercise, Curve) and self._truth else by[-1]
        return question(self._before, x, where, self._truth)

    @cached_property
    def _before(self) -> Node:
        """What is differentiated last."""
        _, by, kind = self.target
        return self.exercise.tidied(Target(self.target.functions[0], () if kind else by[:-1]))

    @cached_property
    def _truth(self) -> Node | None:
        """None where the rules alone give it."""
        exercise, (_, by, kind) = self.exercise, self.target
        plain = type(exercise) is Exercise or (
            isinstance(exercise, Curve) and by[-1] not in exercise.outputs
        )
        return None if plain and not kind else exercise.truth(self.target)

    @cached_property
    def _region(self) -> Node:
        """It is real where the question makes sense."""
        root = self.exercise.formula.root
        walls = (substitute(wall, self.values) for wall in self.exercise.assumed.walls())
        return reduce(partial(node, "add"), dict.fromkeys([root, self._before, *walls]))

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.exercise)

    @cached_property
    def _value(self) -> Value:
        return self._evaluator.value(self.target, self.exercise.tidied(self.target))

    def finished(self, graph: Node) -> Node:
        """An answer's graph, with the params' values and the question's kind of roots."""
        graph = substitute(graph, self.values) if self.values else graph
        return with_real_roots(graph, self.exercise.formula.root)

    def judge(
        self, typed: Any, readings: Sequence[Reading], hint: bool, measured: bool = False
    ) -> Verdict:
        """One right reading is enough. `measured` says that the answer came with a unit."""
        judged: list[tuple[Reading, Verdict]] = []
        for reading in readings:
            graph = self.finished(reading.graph)
            remote = reading.doubtful or sum(each.altered for each, _ in judged) > 1
            if judged and reading.altered and not self._is_known(graph):
                continue
            if judged and reading.altered and remote and not self._may_be_right(graph):
                continue
            judged.append((reading, self._verdict(graph, str(typed), hint, measured)))
            if judged[-1][1].correct:
                break
        reading, verdict = min(
            judged, key=lambda pair: (_RANKS[pair[1].correct], not pair[1].mistakes)
        )
        shown = brief(reading.graph, 400)
        slipped = any(v.mistakes for each, v in judged if not each.guessed)
        if verdict.correct and (reading.doubtful or (reading.altered and slipped)):
            reason = "It is wrong as it stands, but may have been meant another way"
            verdict = Verdict("", None, f"{reason}." if hint else f"{reason}: {shown} is right.")
            shown = brief(judged[0][0].graph, 400)
        elif verdict.correct is False and reading.endless and reading.guessed:
            reason = "It cannot be judged: it can be read in too many ways. Write powers with ^."
            verdict = Verdict("", None, reason)
        elif reading.guessed:
            advice = (
                "Write it so, to leave no doubt."
                if verdict.correct
                else "No other reading is right."
            )
            verdict = replace(verdict, notes=[f"It was read as {shown}. {advice}"])
        if verdict.correct is False and isinstance(typed, str):
            verdict = self._with_brackets(verdict, typed, readings, hint)
        return self._signed(verdict, shown, hint)

    def _is_known(self, graph: Node) -> bool:
        return set(names_in([graph])) <= set(self.exercise.letters)

    def _may_be_right(self, graph: Node) -> bool:
        """By its value at one point."""
        asked = self.question(())
        if not asked.inside:
            return False
        value, right = asked.inside[0].value(graph), asked.slope_at(asked.inside[0])
        return bool(right and isinstance(value, tuple) and not apart(value, right))

    def _verdict(self, graph: Node, typed: str, hint: bool, measured: bool) -> Verdict:
        exercise, names = self.exercise, names_in([graph])
        strangers = [name for name in names if name not in exercise.letters]
        if strangers and exercise.point and not self.free:  # It may be a unit.
            raise SymgdError(f"the question has nothing called {strangers[0]}. Give a number.")
        asked = self.question(strangers)
        wrong = partial(wrong_answers, exercise, self.target, asked)
        if left := [
            name for name in names if name in exercise.point and name not in exercise.values
        ]:
            says = f"It still has {left[0]} in it. Put in the point."
            return mistaken(asked.wrt, "A value is wanted.", [Finding("not-evaluated", says)], hint)
        if exercise.point and not asked.names:
            return as_value(asked, self._value, graph, typed, wrong, hint, measured)
        if exercise.point and not self._evaluator.is_smooth(self.target):
            return Verdict(asked.wrt, None, "It cannot be judged: the point is on a kink.")
        answer = Answer(graph)
        return as_formula(asked, answer, asked.judge(answer), wrong, hint)

    def _with_brackets(
        self, verdict: Verdict, typed: str, readings: Sequence[Reading], hint: bool
    ) -> Verdict:
        asked = self.question(())
        if not asked.names or not asked.inside or self.exercise.point:
            return verdict
        bare = bool(re.search(_BARE_FUNCTION, typed))
        plain = (r.graph for r in readings[:4] if not r.altered and self._is_known(r.graph))
        graphs = [substitute(graph, self.values) for graph in plain]
        for graph in islice((g for each in graphs for g in regrouped(each, bare)), _MOST_GROUPINGS):
            if self._may_be_right(graph) and asked.judge(Answer(self.finished(graph))).correct:
                says = "Brackets alone would make it right" + (
                    "." if hint else f": {brief(graph, 200)}."
                )
                return replace(
                    verdict,
                    mistakes=["brackets", *verdict.mistakes],
                    explanations=[says, *verdict.explanations],
                )
        return verdict

    def coded(self, answer: Answer, hint: bool) -> Verdict:
        asked = self.question(())
        wrong = partial(wrong_answers, self.exercise, self.target, asked)
        return self._signed(as_formula(asked, answer, asked.judge(answer), wrong, hint), "", hint)

    def denied(self, hint: bool) -> Verdict:
        """On the answer that there is no derivative at the point."""
        wrt = self.target.by[-1]
        if not self.exercise.point:
            raise SymgdError("no formula was found in the answer.")
        if self.free:
            verdict = Verdict(
                wrt, None, "It cannot be judged: that may depend on the other letters."
            )
        elif self._value.midpoint or isinstance(self._value.interval, Undefined):
            verdict = Verdict(wrt, True, "There is no derivative at that point.")
        elif isinstance(self._value.interval, NoValue):
            verdict = Verdict(wrt, None, f"It cannot be judged: {self._value.interval}")
        else:
            verdict = Verdict(wrt, False, "There is a derivative at that point.")
        return self._signed(verdict, "undefined", hint)

    def missing(self, instead: str, hint: bool) -> Verdict:
        label = self.target.label
        finding = Finding("missing-part", "Give each part that is asked for.")
        reason = f"{label} is missing."
        if instead:
            finding = Finding(
                "wrong-label", "Check which derivative is wanted, and how it is written."
            )
            point = ", ".join(f"{name} = {brief(x)}" for name, x in self.given.point.items())
            label += f" at {clip(point)}" * bool(point)
            reason = f"The answer is given as {clip(instead)}, but the question asks for {label}."
        return self._signed(mistaken(self.target.by[-1], reason, [finding], hint), "", hint)

    def _signed(self, verdict: Verdict, shown: str, hint: bool) -> Verdict:
        solve = self._solution if verdict.correct is False and not hint else None
        return replace(
            verdict,
            wrt=" ".join(self.target.by),
            label=self.target.label,
            answer=shown,
            solve=solve,
        )

    def _solution(self) -> str | None:
        from symgd.teach.working.solution import solve

        solution = solve(self.exercise, [self.target])
        graph = solution.graphs[self.target]
        if self.exercise.point and not self.free:
            value = self._value
            if value.midpoint or not value.exact:
                return "undefined" if value.midpoint else value.rounded
            graph = value.exact
        elif self.fixed:
            graph = self.exercise.tidier.tidy(self.question(()).ground.held(graph))
        return (
            None
            if solution.definitions and not self.exercise.point
            else solution.layout.plain(graph)
        )


part = lru_cache(256)(Part)
