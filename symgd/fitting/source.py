"""The source of the standalone module that fits one model."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from string import Template

from symgd.derive.stable import stabilise_all
from symgd.derive.sweep import partials
from symgd.emit.code import Printer, multiply_out
from symgd.emit.kept import linked
from symgd.emit.names import Names, identifiers
from symgd.emit.render import fill, import_lines
from symgd.emit.seal import seal
from symgd.fitting.recipe import LOSSES, Recipe, columns_in
from symgd.fitting.structure import OBSERVED, Guess, guesses, has_kinks, linear_parameters, phases
from symgd.formula.graph import Node, node, substitute, variable, walk

_RESERVED = ("random", "rows", "residuals", "observed")  # what the printed `guesses` is given
_DRAWS = tuple(f"draw_{kind}" for kind in ("size", "width", "near", "frequency", "growth"))


@lru_cache(maxsize=64)
def source(recipe: Recipe) -> str:
    # To the derivative of one row, a column is a constant. numpy then does all rows at once.
    given = {name: node("param", value=name) for name in (*recipe.columns, *recipe.fixed)}
    cells = {e: given[e.value] for e in walk([recipe.left, recipe.right]) if e.op == "cell"}
    left, right = (substitute(side, cells) for side in (recipe.left, recipe.right))
    parameters, inputs = [*map(variable, recipe.parameters)], columns_in(recipe.right)
    linear, columns = linear_parameters(right, parameters), [given[name] for name in inputs]
    nonlinear = [each for each in parameters if each not in linear]
    plan = guesses(right, nonlinear, columns)
    angles = sorted(map(parameters.index, phases(right).intersection(nonlinear)))

    book = identifiers([*recipe.parameters, *given], (*_RESERVED, *_DRAWS))
    names = {leaf: book[leaf.value] for leaf in (*parameters, *given.values())}
    stable = stabilise_all(right)
    steps = {substitute(step, cells): name for step, name in recipe.steps.items()}
    steps |= {stable[step]: name for step, name in steps.items() if step in stable}
    model = multiply_out([stable[right], *partials(stable[right], parameters)], _is_slow)
    printers = {
        "model": _body(model, names, steps, "yield", ["", *recipe.parameters]),
        "observed": _body([left], names, steps, "return", [""]),
        "guesses": _guesses(plan, names | {OBSERVED: "observed"}, parameters, columns),
    }
    choices = {
        "NONLINEAR": nonlinear,
        "PROJECTS": linear and nonlinear,
        "HAS_PHASES": angles,
        "HAS_FIXED": recipe.fixed,
        "TRANSFORMED": left.op != "param",
        "WEIGHTED": recipe.sigma,
        "ABSOLUTE": recipe.absolute_sigma,
        "ROBUST": recipe.loss,
        "BOUNDED": recipe.bounds,
        "CONVEX": not nonlinear and recipe.loss != "cauchy",
        "KINKS": has_kinks(right),
    }
    flags = tuple(name for name, holds in choices.items() if holds)
    calls = sorted({call for printer in printers.values() for call in printer.calls})
    code = linked("fitter", flags, recipe.loss, tuple(calls))["definitions"]
    keywords = vars(recipe) | {"params": None, "bounds": None, "search": True}
    text = fill(
        "fit.py.jinja",
        **vars(recipe) | {name: printer.lines for name, printer in printers.items()},
        **{"book": book, "inputs": inputs, "angles": angles, "effort": _effort(recipe, len(plan))},
        linear=[*map(parameters.index, linear)],
        tuning=LOSSES.get(recipe.loss or ""),
        imports=import_lines({line for *_, lines in code for line in lines}),
        code=[(name, file, Template(t).safe_substitute(keywords)) for name, file, t, _ in code],
    )
    options = ("sigma", "absolute_sigma", "bounds", "loss", "loss_scale")
    chosen = {name: getattr(recipe, name) for name in options} | {"params": recipe.fixed}
    header = {"formula": recipe.equation, "fit": True} | {k: v for k, v in chosen.items() if v}
    return seal(text, header)


def _is_slow(power: Node) -> bool:
    return power.args[1].value not in (2, -1)


def _effort(recipe: Recipe, nonlinear: int) -> dict[str, int] | None:
    """More nonlinear parameters make more places to look in, and more of any make a look dearer."""
    effort, count = min(nonlinear, 6), len(recipe.parameters)
    search = {
        "guesses": 128 * min(effort, 3),
        "descents": min(2 + 3 * effort, max(2, 3000 // count**2)),
        "rows": max(200, 10 * count),
        "patience": 2 + effort,
        "rounds": min(6 + 3 * nonlinear, max(2, 24_000 // count**2)),
    }
    return search if nonlinear else None


def _body(
    parts: list[Node],
    names: dict[Node, str],
    steps: Mapping[Node, str],
    word: str,
    notes: list[str],
) -> Printer:
    printer = Printer(parts, names, "arrays", steps, Names(names.values()))
    for part, note in zip(parts, notes, strict=True):
        printer.line(f"{word} {printer.text(part).code}" + f"  # {note}" * bool(note))
    return printer


def _guesses(
    plan: Sequence[Guess], names: dict[Node, str], parameters: list[Node], columns: list[Node]
) -> Printer:
    book = Names([*names.values(), *_RESERVED, *_DRAWS])
    whole = Printer([guess.top for guess in plan], names, "arrays", {}, book)
    axes = {guess: book.claim("axis") for guess in plan if guess.kind == "frequency"}
    for guess, axis in axes.items():  # These see every row, and the rest only those drawn.
        whole.line(f"{axis} = {whole.text(guess.top).code}")
    parts = [part for guess in plan for part in (guess.top, guess.bottom)[guess in axes :]]
    printer = Printer(parts, names, "arrays", {}, book)
    drawn = (names[leaf] for leaf in walk(parts) if leaf in (*columns, OBSERVED))
    printer.lines += [*whole.lines, *(f"{name} = {name}[rows]" for name in drawn)]
    printer.calls |= whole.calls | {f"draw_{guess.kind}" for guess in plan}
    for guess in plan:
        top = f"residuals, {axes[guess]}" if guess in axes else printer.text(guess.top).code
        rest = f", {printer.text(guess.bottom).code}, {guess.power}" * (guess.kind != "near")
        printer.line(f"{names[guess.parameter]} = draw_{guess.kind}(random, {top}{rest})")
    planned = {guess.parameter: names[guess.parameter] for guess in plan}
    printer.line(f"return [{', '.join(planned.get(each, '0.0') for each in parameters)}]")
    return printer
