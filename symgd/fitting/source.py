"""The source of the standalone module that fits one model."""

from collections.abc import Mapping, Sequence
from string import Template

from symgd.derive.stable import stabilise
from symgd.derive.sweep import partials
from symgd.emit.code import Printer, multiply_out
from symgd.emit.kept import linked
from symgd.emit.names import Names, identifiers
from symgd.emit.render import fill, import_lines
from symgd.emit.seal import COPIED, seal
from symgd.fitting.equations import leaves
from symgd.fitting.families import FAMILIES
from symgd.fitting.graphs import EQUATION, Graphs, Yields
from symgd.fitting.recipe import LOSSES, Recipe
from symgd.fitting.structure import MISS, OBSERVED, Guess
from symgd.formula.graph import Node, node, variable, walk
from symgd.read.names import identifier

_DRAWS = tuple(f"draw_{kind}" for kind in ("size", "width", "near", "frequency", "growth"))
# What the printed functions are given, besides the user's names.
_RESERVED = ("random", "rows", "residuals", "observed", *_DRAWS)


def source(recipe: Recipe) -> str:
    graphs, several = Graphs(recipe), len(recipe.lefts) > 1
    picked = [*dict.fromkeys(leaves(recipe.derived.values(), "variable"))]
    book = identifiers([*recipe.parameters, *recipe.columns, *recipe.fixed], _RESERVED)
    spare = Names([*book.values(), *_RESERVED])
    book |= {name: spare.claim(identifier(name)) for name in picked if name not in book}
    names = {variable(name): book[name] for name in (*recipe.parameters, *picked)}
    names |= {node("param", value=name): book[name] for name in (*recipe.columns, *recipe.fixed)}
    names |= {OBSERVED: "observed", MISS: spare.claim("miss"), EQUATION: spare.claim("equation")}
    for k, each in enumerate(graphs.predictors.values(), 1):
        names[each] = spare.claim(f"eta{k}" if len(graphs.predictors) > 1 else "eta")
    book[names[EQUATION]] = names[EQUATION]
    inputs = recipe.inputs + [names[EQUATION]] * several

    parts = {"model": graphs.model, **graphs.likelihood}
    printers = {name: _body(each, names, graphs.steps) for name, each in parts.items()}
    printers["observed"] = _body([(graphs.left, "")], names, graphs.steps)
    printers["row_errors"] = _body([(graphs.errors, "")] if graphs.errors else [], names, {})
    printers["demands"] = _demands(graphs.demands, names, graphs.steps)
    printers["limits"] = _demands(graphs.limits, names, graphs.steps)
    printers["derive"] = _derive(recipe.derived, names)
    columns = [node("param", value=name) for name in recipe.inputs]
    printers["guesses"] = _guesses(graphs.plan, names, graphs.parameters, columns)
    calls = sorted({call for printer in printers.values() for call in printer.calls})
    flags = _flags(recipe, graphs)
    row = _row(
        graphs, names, [*map(book.__getitem__, inputs)], [*map(book.__getitem__, recipe.fixed)]
    )
    compiled = sorted(row.calls) if "JITTED" in flags else []
    code = linked("fitter", flags, recipe.loss, tuple(calls), tuple(compiled))

    keywords = vars(recipe) | {"params": None, "bounds": None, "search": True}
    sections: dict[str, list[tuple[str, str, str]]] = {}
    for title, (name, file, text, _) in zip(code["sections"], code["definitions"], strict=True):
        filled = Template(text).safe_substitute(keywords)
        sections.setdefault(title, []).append((name, file, filled))
    imports = {line for *_, lines in code["definitions"] for line in lines}
    text = fill(
        "fit.py.jinja",
        **vars(recipe) | {name: printer.lines for name, printer in printers.items()},
        **{"book": book, "inputs": inputs, "flags": flags, "picked": picked, "row": row.lines},
        **{"graphs": graphs, "effort": _effort(graphs), "copied": COPIED},
        etas=[names[each] for each in graphs.predictors.values()],
        supports=tuple(FAMILIES[e.family].support for e in recipe.equations if e.family),
        error_inputs=tuple(
            name for name in leaves(recipe.errors, "param") if name in recipe.columns
        ),
        linear=[*map(graphs.parameters.index, graphs.linear)],
        sections=sections,
        tuning=LOSSES.get(recipe.loss or ""),
        imports=import_lines(imports | {"import numba"} if "JITTED" in flags else imports),
    )
    options = ("sigma", "absolute_sigma", "bounds", "loss", "loss_scale")
    chosen = {name: getattr(recipe, name) for name in options} | {"params": recipe.fixed}
    header = {"formula": recipe.equation, "fit": True} | {k: v for k, v in chosen.items() if v}
    return seal(text, header)


def _flags(recipe: Recipe, graphs: Graphs) -> tuple[str, ...]:
    nonlinear = graphs.nonlinear or graphs.is_likelihood
    choices = {
        "NONLINEAR": nonlinear,
        "PROJECTS": graphs.linear and nonlinear,
        "HAS_PHASES": graphs.angles,
        "HAS_FIXED": recipe.fixed,
        "HAS_DEMANDS": graphs.demands,
        "HAS_LIMITS": graphs.limits,
        "HAS_DERIVED": recipe.derived,
        "WEIGHTED": recipe.errors,
        "ABSOLUTE": recipe.absolute_sigma,
        "ROBUST": recipe.loss,
        "BOUNDED": recipe.bounds or recipe.groups,
        "CONVEX": not nonlinear and recipe.loss != "cauchy",
        "KINKS": graphs.kinks,
        "LIKELIHOOD": graphs.is_likelihood,
        "GENTLE": graphs.gentle,
        "COUNTS": any(FAMILIES[e.family].support == "whole" for e in recipe.equations if e.family),
        "STACKED": recipe.lefts[1:],
        "GROUPED": recipe.groups,
        "OWN_BENT": graphs.own_bent,
        "QUICK": graphs.bends,
        "JITTED": graphs.bends and recipe.numba,
        "APART": recipe.apart,
    }
    return tuple(name for name, holds in choices.items() if holds)


def _is_slow(power: Node) -> bool:
    return power.args[1].value not in (2, -1)


def _effort(graphs: Graphs) -> dict[str, int] | None:
    """More nonlinear parameters make more places to look in, and more of any make a look dearer."""
    nonlinear = 1 if graphs.gentle else max(len(graphs.nonlinear), graphs.is_likelihood)
    effort, count = min(nonlinear, 6), len(graphs.parameters)
    search = {
        "guesses": 128 * min(effort, 3),
        "descents": min(2 + 3 * effort, max(2, 3000 // count**2)),
        "rows": max(200, 10 * count),
        "patience": 2 + effort,
        "rounds": min(6 + 3 * nonlinear, max(2, 24_000 // count**2)),
    }
    return search if nonlinear else None


def _printer(
    roots: Sequence[Node], names: dict[Node, str], steps: Mapping[Node, str]
) -> tuple[Printer, list[Node]]:
    parts = multiply_out(roots, _is_slow)
    return Printer(parts, names, "arrays", steps, Names([*names.values(), *_RESERVED])), parts


def _body(yields: Yields, names: dict[Node, str], steps: Mapping[Node, str]) -> Printer:
    """It returns one value, or yields each of several when it is asked for."""
    printer, parts = _printer([root for root, _ in yields], names, steps)
    for part, (_, note) in zip(parts, yields, strict=True):
        word = "yield" if yields[1:] else "return"
        printer.line(f"{word} {printer.text(part).code}" + f"  # {note}" * bool(note))
    return printer


def _demands(demands: Yields, names: dict[Node, str], steps: Mapping[Node, str]) -> Printer:
    printer, parts = _printer([test for test, _ in demands], names, steps)
    for part, (_, words) in zip(parts, demands, strict=True):
        printer.line(f"yield {printer.text(part).code}, {words!r}")
    return printer


def _derive(derived: Mapping[str, Node], names: dict[Node, str]) -> Printer:
    rows = {}
    for name, root in derived.items():
        used = leaves([root := stabilise(root)], "variable")
        rows[name] = root, dict(zip(used, partials(root, [*map(variable, used)]), strict=True))
    roots = [each for root, slopes in rows.values() for each in (root, *slopes.values())]
    printer = Printer(roots, names, "arrays", {}, Names(names.values()))
    for name, (root, slopes) in rows.items():
        along = ", ".join(f"{each!r}: {printer.text(slope).code}" for each, slope in slopes.items())
        printer.line(f"yield {name!r}, {printer.text(root).code}, {{{along}}}")
    return printer


def _row(graphs: Graphs, names: dict[Node, str], inputs: list[str], fixed: list[str]) -> Printer:
    """For numba: all that the model yields, at one row. The first line names its arguments."""
    book = Names(names.values())
    parts = multiply_out([root for root, _ in graphs.model if graphs.recipe.numba])
    printer = Printer(parts, names, "numba", graphs.steps, book)
    p, data, i, held = map(book.claim, ("p", "data", "i", "fixed"))
    printer.line(", ".join([p, data, i, held][: 3 + bool(fixed)]))
    printer.lines += [f"{names[each]} = {p}[{k}]" for k, each in enumerate(graphs.parameters)]
    printer.lines += [f"{name} = {data}[{k}, {i}]" for k, name in enumerate(inputs)]
    printer.lines += [f"{name} = {held}[{k}]" for k, name in enumerate(fixed)]
    texts = [printer.text(part).code for part in parts]
    printer.lines += ["return (", *(f"    {text}," for text in texts), ")"]
    return printer


def _guesses(
    plan: Sequence[Guess], names: dict[Node, str], parameters: list[Node], columns: list[Node]
) -> Printer:
    book = Names([*names.values(), *_RESERVED])
    whole = Printer([guess.top for guess in plan], names, "arrays", {}, book)
    axes = {guess: book.claim("axis") for guess in plan if guess.kind == "frequency"}
    for guess, axis in axes.items():  # These see every row, and the rest only those drawn.
        whole.line(f"{axis} = {whole.text(guess.top).code}")
    parts = [part for guess in plan for part in (guess.top, guess.bottom)[guess in axes :]]
    printer = Printer(parts, names, "arrays", {}, book)
    drawn = (names[leaf] for leaf in walk(parts) if leaf in (*columns, OBSERVED))
    printer.lines += [*whole.lines, *(f"{name} = {name}[rows]" for name in drawn)]
    printer.lines += [f"{names[MISS]} = residuals[rows]"] * (MISS in walk(parts))
    printer.calls |= whole.calls | {f"draw_{guess.kind}" for guess in plan}
    for guess in plan:
        top = f"residuals, {axes[guess]}" if guess in axes else printer.text(guess.top).code
        rest = f", {printer.text(guess.bottom).code}, {guess.power}" * (guess.kind != "near")
        printer.line(f"{names[guess.parameter]} = draw_{guess.kind}(random, {top}{rest})")
    planned = {guess.parameter: names[guess.parameter] for guess in plan}
    printer.line(f"return [{', '.join(planned.get(each, '0.0') for each in parameters)}]")
    return printer
