"""The usual wrong answers to each kind of question, beyond one plain derivative."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement, islice

from symgd.derive.algebra import add, mul, neg, power, sub
from symgd.formula.graph import ONE, TWO, ZERO, Node, fold, node, variable, walk
from symgd.teach.judging.question import Question
from symgd.teach.judging.slips import Finding, by_rules, of_the_whole
from symgd.teach.working.exercise import Curve, Equation, Exercise, Target
from symgd.teach.working.textbook import (
    Rule,
    Slope,
    derivative,
    derivatives,
    over,
    rule,
)

Wrong = Iterator[tuple[Finding, Node]]


@lru_cache(256)
def wrong_answers(
    exercise: Exercise, target: Target, asked: Question, rare: bool
) -> list[tuple[Finding, Node]]:
    """What each common mistake gives, or each rare one."""
    if target.kind:
        return [] if rare else list(_combined(exercise, target))
    found = [] if rare or len(target.by) == 1 else list(_of_another_order(exercise, target))
    if isinstance(exercise, Equation):
        return [*found, *_implicit(exercise, target, asked, rare)]
    if isinstance(exercise, Curve) and target.by[-1] in exercise.outputs:
        return [*found, *_parametric(exercise, target, asked, rare)]
    if not rare:
        found += _transposed(exercise, target)
        found += of_the_whole(asked) if len(target.by) == 1 else ()
    found += by_rules(asked, rare)
    if not rare and 1 < len(target.by) <= 4:
        found += _carried(exercise, target, asked)
    return found


def _of_another_order(exercise: Exercise, target: Target) -> Wrong:
    name, by, _ = target
    for order in range(max(1, len(by) - 3), len(by)):
        other = Target(name, by[:order])
        yield (
            Finding("wrong-order", f"That is {other.label}. Differentiate further."),
            exercise.tidied(other),
        )
    further = Target(name, (*by, by[-1]))
    yield (
        Finding("wrong-order", f"That is {further.label}: one derivative too many."),
        exercise.truth(further),
    )
    firsts = [exercise.tidied(Target(name, (x,))) for x in by[:2]]
    if len(by) == 2:
        says = "The first derivatives were multiplied. Differentiate one of them again."
        yield Finding("wrong-order", says), mul(*firsts)
    if type(exercise) is Exercise and len(by) <= 3:
        last = Target(name, by[-1:])
        says = f"That is {last.label}. Differentiate further."
        yield Finding("wrong-order", says), exercise.tidied(last)
        for others in islice(combinations_with_replacement(exercise.letters, len(by)), 12):
            other = Target(name, others)
            if other.unordered != target.unordered:
                yield (
                    Finding("wrong-variable", f"That is {other.label}, not {target.label}."),
                    exercise.truth(other),
                )
        if len(set(by)) == len(by) == 2:
            says = "The first derivatives were added. Differentiate one of them again."
            yield Finding("wrong-order", says), add(*firsts)


def _carried(exercise: Exercise, target: Target, asked: Question) -> Wrong:
    """A slip in the first derivative, carried on; or the chain rule left out each time."""
    first = Question(exercise.outputs[target.name], target.by[0], asked.ground)
    for finding, wrong in islice(by_rules(first, False), 60):
        for x in target.by[1:]:
            wrong = derivative(wrong, variable(x))
        yield finding._replace(says=f"The first derivative is wrong. {finding.says}"), wrong
    wrong = first.formula
    for x in target.by:
        wrong = derivatives(walk([wrong]), {variable(x): ONE}, _unchained).get(wrong, ZERO)
    yield Finding("chain-rule", "The inner derivative is missing each time."), wrong


def _unchained(each: Node, d: Slope) -> Rule:
    found = rule(each, d)
    inner = found.inner
    return rule(each, lambda operand: ONE if operand is inner else d(operand)) if inner else found


def _transposed(exercise: Exercise, target: Target) -> Wrong:
    names, variables = list(exercise.outputs), exercise.variables
    if 1 < len(names) == len(variables) and len(target.by) == 1 and target.by[0] in variables:
        mirror = Target(
            names[variables.index(target.by[0])], (variables[names.index(target.name)],)
        )
        says = "Rows and columns are swapped: each row is for one function."
        yield Finding("transposed", says), exercise.truth(mirror)


def _combined(exercise: Exercise, target: Target) -> Wrong:
    if target.kind == "directional":
        along = exercise.along(target)
        yield Finding("unit-vector", "The direction has to be divided by its length."), along
        says = "The direction was divided by the square of its length."
        yield Finding("unit-vector", says), over(along, power(exercise.length, TWO))
    elif len(target.by) == 2:
        (a, b), (c, d) = exercise.jacobian(target)
        yield (
            Finding("sign", "The two products of a determinant are subtracted."),
            add(mul(a, d), mul(b, c)),
        )


def _implicit(exercise: Equation, target: Target, asked: Question, rare: bool) -> Wrong:
    y, x = target.name, target.by[-1]
    first = Target(y, (x,))
    forgot = f"{y} depends on {x}, so each term with {y} needs a factor {first.label}."
    if len(target.by) > 1:
        before = exercise.tidied(Target(y, target.by[:-1]))
        moving = ((y, exercise.tidied(first)),)
        if not rare:
            yield Finding("implicit-rule", forgot), derivative(before, variable(x))
            yield (
                Finding("implicit-rule", forgot),
                derivatives(walk([before]), {variable(x): ONE, variable(y): ONE}).get(before, ZERO),
            )
        yield from by_rules(Question(before, x, asked.ground, moving=moving), rare)
        return
    whole = exercise.formula.root
    across, up = (derivative(whole, variable(name)) for name in (x, y))
    if not rare:
        for wrong in (
            across,
            neg(across),
            add(across, up),
            *(derivative(side, variable(x)) for side in whole.args),
        ):
            yield Finding("implicit-rule", f"{forgot} Then solve for it."), wrong
        for wrong in (over(neg(up), across), over(up, across)):
            yield (
                Finding("inverted", f"It is upside down, as {Target(x, (y,)).label} would be."),
                wrong,
            )
        says = "A term kept its sign when it crossed the equals sign."
        yield Finding("sign", says), over(across, up)
    unknown = variable("the slope")
    slips = by_rules(Question(whole, x, asked.ground, moving=((y, unknown),)), rare)

    def with_slope(slope: Node) -> dict[Node, Node]:
        """For all the slips at once, since they share most of their parts."""
        return fold(
            (wrong for _, wrong in slips),
            lambda old, args: slope if old is unknown else node(old.op, *args, value=old.value),
        )

    at_0, at_1 = with_slope(ZERO), with_slope(ONE)
    for finding, wrong in slips:
        if finding.name == "chain-rule" and finding.site and finding.site.args[0] is variable(y):
            finding = Finding(
                "implicit-rule",
                f"In {{whole}}, {y} depends on {x}, so a factor {first.label} is needed.",
                finding.site,
            )
        yield finding, node("div", at_0[wrong], sub(at_0[wrong], at_1[wrong]))


def _parametric(exercise: Curve, target: Target, asked: Question, rare: bool) -> Wrong:
    y, x, t = target.name, target.by[-1], exercise.parameter
    before = exercise.tidied(Target(y, target.by[:-1]))
    top, bottom = (Question(graph, t, asked.ground) for graph in (before, exercise.outputs[x]))
    rise, run = top.truth, bottom.truth
    if not rare:
        says = f"The derivative by {t} still has to be divided by d{x}/d{t}."
        yield Finding("parametric-rule", says), rise
        yield Finding("parametric-rule", f"Divide by d{x}/d{t}; do not multiply."), mul(rise, run)
        yield (
            Finding("inverted", f"It is upside down: d{x}/d{t} goes below the line."),
            over(run, rise),
        )
        if len(target.by) == 2:
            above, below = (exercise.tidied(Target(name, (t, t))) for name in (y, x))
            says = f"Differentiate d{y}/d{x} by {t}, and divide that by d{x}/d{t}."
            for wrong in (over(above, below), over(above, power(run, TWO)), above):
                yield Finding("parametric-rule", says), wrong
    yield from ((finding, over(wrong, run)) for finding, wrong in by_rules(top, rare))
    yield from ((finding, over(rise, wrong)) for finding, wrong in by_rules(bottom, rare))
