"""The graphs that a module prints for one recipe. Several equations become one, by their rows."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations_with_replacement, product

from symgd.derive.algebra import neg, where
from symgd.derive.stable import stabilise, stabilise_all
from symgd.derive.sweep import partials
from symgd.fitting.families import FAMILIES
from symgd.fitting.predictors import density_of
from symgd.fitting.recipe import Recipe
from symgd.fitting.structure import (
    OBSERVED,
    guesses,
    has_kinks,
    is_linear,
    linear_parameters,
    phases,
)
from symgd.formula.graph import ZERO, Node, node, number, substitute, variable, walk

EQUATION = node("param", value="the row's equation")
MOST_QUICK = 12  # parameters in a model that is fitted by a sprint,
MOST_BENT = 600  # and operations in its second derivatives

Yields = list[tuple[Node, str]]  # what a function yields, each with a note


def stacked(parts: Sequence[Node]) -> Node:
    """In each row, the part that belongs to its equation."""

    def either(rest: Node, numbered: tuple[int, Node]) -> Node:
        return where(node("eq", EQUATION, number(numbered[0])), numbered[1], rest)

    return reduce(either, reversed([*enumerate(parts[:-1])]), parts[-1])


class Graphs:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.parameters = recipe, [*map(variable, recipe.parameters)]
        self.steps, self.left = dict(recipe.steps), stacked(recipe.lefts)
        self.demands: Yields = []
        self.limits: Yields = []
        self.predictors: dict[Node, Node] = {}
        self.likelihood: dict[str, Yields] = {}
        self.bends: list[list[int]] = []  # for each pair of parameters, a row of the sprint's table
        self.errors = stacked([*map(stabilise, recipe.errors)]) if recipe.errors else None
        if any(left.op != "param" for left in recipe.lefts):
            finite = node("eq", node("mul", ZERO, self.left), ZERO)
            self.demands.append((finite, "the left side of the model has no finite value"))
        if self.errors:
            self.demands.append((node("gt", self.errors, ZERO), "sigma is not positive"))
            finite = node("eq", node("mul", ZERO, self.errors), ZERO)
            self.demands += [(finite, "sigma is not finite")] * (self.errors.op != "param")

        typed = [part for each in recipe.equations for part in each.arguments]
        self.kinks = any(map(has_kinks, typed))
        self.is_likelihood, self.gentle = bool(recipe.equations[0].family), False
        mean, sizes = self._likelihood() if self.is_likelihood else self._squares()
        self.linear = [p for p in linear_parameters(mean, self.parameters) if p in walk([mean])]
        self.nonlinear = [each for each in self.parameters if each not in self.linear]
        grouped = [variable(name) for name in recipe.groups]
        self.own_bent = self.is_likelihood or not is_linear(mean, grouped)
        columns = [node("param", value=name) for name in recipe.inputs]
        wanted = [self.nonlinear, self.linear * self.is_likelihood]
        self.plan = guesses(sizes, wanted, columns)
        waves = {each for root in typed for each in phases(root)}
        self.angles = sorted(map(self.parameters.index, waves.intersection(self.nonlinear)))
        if not (self.is_likelihood or self.kinks or recipe.loss or recipe.groups):
            self._add_bends()

    def _squares(self) -> tuple[Node, list[tuple[Node, Node]]]:
        rights = [each.arguments[0] for each in self.recipe.equations]
        value = stacked([*map(self._stable, rights)])
        slopes = partials(value, self.parameters)
        self.model: Yields = [(value, ""), *zip(slopes, self.recipe.parameters, strict=True)]
        return stacked(rights), [(right, OBSERVED) for right in rights]

    def _likelihood(self) -> tuple[Node, list[tuple[Node, Node]]]:
        recipe = self.recipe
        for part in (part for each in recipe.equations for part in each.arguments):
            self._stable(part)
        found = [
            density_of(equation, response, self.predictors)
            for equation, response in zip(recipe.equations, recipe.responses, strict=True)
        ]
        for k, each in enumerate(found):
            self.limits += each.limits
            for test, words in each.demands:
                other = node("ne", EQUATION, number(k))
                test = substitute(test, {OBSERVED: recipe.lefts[k]})
                self.demands.append((node("or", other, test) if found[1:] else test, words))
        varying, bulk, constant, mean, spread, valid_mean = map(
            stacked, zip(*(f[:6] for f in found), strict=True)
        )
        inner, outer = [*self.predictors], [*self.predictors.values()]
        self.model = [(each, "") for each in inner]
        for root in inner:
            self.model += zip(partials(root, self.parameters), recipe.parameters, strict=True)
        scores = partials(varying, outer)
        rows = [partials(score, outer) for score in scores]
        pairs = product(range(len(outer)), repeat=2)
        self.likelihood = {
            "density": [
                *((varying, ""), (bulk, "the size of its terms")),
                *((score, "a slope") for score in scores),
                *((neg(rows[min(pair)][max(pair)]), "a curvature, downward") for pair in pairs),
            ],
            "constant_part": [(constant, "")],
            "valid_mean": [(valid_mean, "")],
            "expected": [(mean, ""), (spread, ""), *((each, "") for each in partials(mean, outer))],
        }
        light = all(FAMILIES[str(each.family)].light for each in recipe.equations)
        self.gentle = light and all(is_linear(each, self.parameters) for each in inner)
        # A parameter that is a whole argument, such as a scale, starts inside every domain.
        alone = {part for each in recipe.equations for part in each.arguments}
        self.origin = [0.5 * (each in alone) for each in self.parameters]
        whole = substitute(mean, dict(zip(outer, inner, strict=True)))
        return whole, [size for each in found for size in each.sizes]

    def _stable(self, root: Node) -> Node:
        stable = stabilise_all(root)
        self.steps |= {stable[step]: name for step, name in self.steps.items() if step in stable}
        return stable[root]

    def _add_bends(self) -> None:
        """The second derivatives that are not 0, if the model is small enough for a sprint."""
        count, names = len(self.parameters), self.recipe.parameters
        if count > MOST_QUICK or len(walk(each for each, _ in self.model)) > MOST_BENT:
            return
        rows = [partials(slope, self.parameters) for slope, _ in self.model[1:]]
        found: dict[Node, str] = {}
        places = [[0] * count for _ in names]
        for j, k in combinations_with_replacement(range(count), 2):
            if (
                bend := min(rows[j][k], rows[k][j], key=lambda each: len(walk([each])))
            ) is not ZERO:
                found.setdefault(bend, f"{names[j]}, {names[k]}")
                places[j][k] = places[k][j] = 2 + count + [*found].index(bend)
        if len(walk(found)) <= MOST_BENT:
            self.model += found.items()
            self.bends = places
