"""The source of the standalone module that fits one model."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from symgd.derive.stable import stabilise
from symgd.derive.sweep import partials
from symgd.emit.code import Code, multiply_out, straight
from symgd.emit.names import identifiers
from symgd.emit.render import render
from symgd.emit.seal import seal
from symgd.fitting.recipe import LOSSES, Recipe, columns_in
from symgd.fitting.structure import Guess, guesses, linear_parameters, phases
from symgd.formula.graph import COMPARISONS, Node, node, substitute, variable, walk

_KINKS = {*COMPARISONS, "abs", "min", "max", "relu", "sign", "floor", "ceil"}
_RESERVED = ("p", "data", "draw", "observed")
_OBSERVED = node("param", value="the observed side")


def source(recipe: Recipe) -> str:
    # To the derivative of one row, a column is a constant. numpy then does all rows at once.
    cells = {
        each: node("param", value=each.value)
        for each in walk([recipe.left, recipe.right])
        if each.op == "cell"
    }
    left, right = (substitute(side, cells) for side in (recipe.left, recipe.right))
    parameters = [variable(name) for name in recipe.parameters]
    linear = linear_parameters(right, parameters)
    nonlinear = [each for each in parameters if each not in linear]
    inputs = columns_in(recipe.right)
    plan = guesses(right, nonlinear, [node("param", value=name) for name in inputs], _OBSERVED)

    steps = {substitute(step, cells): name for step, name in recipe.steps.items()}
    writer = _Writer(recipe, parameters, steps)
    stable = stabilise(right)
    slopes = writer.function(multiply_out([stable, *partials(stable, parameters)], _is_slow))
    effort = min(len(nonlinear), 6)
    options = ("sigma", "absolute_sigma", "bounds", "loss", "loss_scale")
    chosen: dict[str, Any] = {name: getattr(recipe, name) for name in options}
    text = render(
        "fit.py.jinja",
        **chosen | {"sigma": recipe.sigma and _python(recipe.sigma)},
        equation=recipe.equation,
        parameters=_python(recipe.parameters),
        linear=[parameters.index(each) for each in linear],
        linear_names=", ".join(each.value for each in linear),
        nonlinear=[parameters.index(each) for each in nonlinear],
        phases=sorted(parameters.index(each) for each in phases(right).intersection(nonlinear)),
        projects=bool(linear and nonlinear),
        kinks=bool(nonlinear) and any(each.op in _KINKS for each in walk([right])),
        columns=_python(recipe.columns),
        inputs=_python(tuple(inputs)),
        fixed=recipe.fixed and _python(recipe.fixed),
        bounds_text=_python(recipe.bounds),
        tuning=LOSSES.get(recipe.loss or ""),
        max_iter=recipe.max_iter,
        model=writer.function([stable]),
        slopes=slopes,
        slopes_by_name=list(zip(recipe.parameters, slopes.results[1:], strict=True)),
        observed=writer.function([left], unpack=False),
        transformed=left.op != "param",
        guesses=writer.guesses(plan),
        draws={guess.kind for guess in plan},
        # More nonlinear parameters make more places to look in, and each look dearer.
        guess_count=128 * min(effort, 3),
        descents=min(2 + 3 * effort, max(2, 3000 // len(parameters) ** 2)),
        few_rows=max(200, 10 * len(parameters)),
        patience=2 + effort,
        rounds=min(6 + 3 * len(nonlinear), max(2, 24_000 // len(parameters) ** 2)),
    )
    given = {name: value for name, value in {**chosen, "params": recipe.fixed}.items() if value}
    return seal(text, {"formula": recipe.equation, "fit": True, **given})


def _is_slow(power: Node) -> bool:
    return power.args[1].value not in (2, -1)


def _python(value: Any) -> str:
    """A literal, in double quotes where that needs no more escapes."""
    text = repr(dict(value) if isinstance(value, Mapping) else value)
    return text if '"' in text or "\\" in text else text.replace("'", '"')


class _Writer:
    """Writes the bodies of the functions that depend on the model."""

    def __init__(self, recipe: Recipe, parameters: list[Node], steps: Mapping[Node, str]) -> None:
        self.parameters, self.steps, self.columns = parameters, steps, recipe.columns
        given = [node("param", value=name) for name in (*recipe.columns, *recipe.fixed)]
        book = identifiers((leaf.value for leaf in (*parameters, *given)), _RESERVED)
        self.names = {leaf: book[leaf.value] for leaf in (*parameters, *given)}

    def function(self, outputs: Sequence[Node], unpack: bool = True) -> Code:
        code = straight(outputs, self.names, steps=self.steps, reserved=_RESERVED)
        names = [self.names[each] for each in self.parameters]
        head = [f"{', '.join(names)} = p" if len(names) > 1 else f"[{names[0]}] = p"] * unpack
        return Code([*head, *self._fetch(outputs), *code.lines], code.results)

    def guesses(self, plan: Sequence[Guess]) -> list[str]:
        names = self.names | {_OBSERVED: "observed"}
        used = walk(part for guess in plan for part in (guess.top, guess.bottom))
        waves: list[str] = []  # These see whole columns, and the rest only the rows drawn.
        lines = [
            f"{names[leaf]} = draw.rows({names[leaf]})"
            for leaf in walk(
                part for g in plan for part in (g.top, g.bottom)[g.kind == "frequency" :]
            )
            if leaf is _OBSERVED or (leaf.op == "param" and leaf.value in self.columns)
        ]

        def printed(each: Node, into: list[str]) -> str:
            code = straight([each], names, reserved=_RESERVED)
            into += code.lines
            return code.results[0]

        def size(each: Node) -> str:
            while each.op == "neg":
                each = each.args[0]
            if each.op == "number":
                return f"{abs(float(each.value)):.6g}"
            return f"draw.size({printed(each, lines)})"

        for guess in plan:
            name = names[guess.parameter]
            if guess.kind == "near":
                value = f"draw.near({printed(guess.top, lines)})"
            elif guess.kind == "growth":
                value = f"np.exp(draw.factor()/{size(guess.bottom)})"
            elif guess.kind == "frequency":
                waves.append(f"{name} = draw.frequency({printed(guess.top, waves)})")
                value = _solved(name, size(guess.bottom), guess.power)
            else:
                value = _solved(size(guess.top), size(guess.bottom), guess.power)
                factor = "draw.part()" if guess.kind == "width" else "draw.factor()"
                value = f"{factor}*{value}".replace("()*1/", "()/").removesuffix("*1")
            if value != name:
                lines.append(f"{name} = {value}")
        planned = {guess.parameter for guess in plan}
        values = ", ".join(names[each] if each in planned else "0.0" for each in self.parameters)
        last = f"return np.column_stack(np.broadcast_arrays({values}))"
        return [*self._fetch(used), *waves, *lines, last]

    def _fetch(self, outputs: Sequence[Node]) -> list[str]:
        leaves = (each for each in walk(outputs) if each.op == "param" and each is not _OBSERVED)
        return [f"{self.names[leaf]} = data[{_python(leaf.value)}]" for leaf in leaves]


def _solved(top: str, bottom: str, power: Fraction) -> str:
    """Code for the p of p^power = top/bottom."""
    top, bottom = (top, bottom) if power > 0 else (bottom, top)
    ratio = top if bottom == "1" else f"{top}/{bottom}"
    if abs(power) == 1 or ratio == "1":
        return ratio
    return f"np.sqrt({ratio})" if abs(power) == 2 else f"({ratio})**{float(1 / abs(power)):.6g}"
