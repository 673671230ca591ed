"""The solver for one set of choices: which templates, what their constants are, and what form."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from symgd.emit.choices import Choices
from symgd.emit.link import Linker, Template, template, template_of
from symgd.emit.options import RULES
from symgd.emit.passes.abreast import OneByOneError, abreast
from symgd.emit.passes.cholesky import cholesky
from symgd.emit.passes.floats import floats, short_norms
from symgd.emit.passes.fold import fold
from symgd.emit.passes.fuse import fuse
from symgd.emit.passes.inline import inline
from symgd.emit.passes.lanes import lanes
from symgd.emit.passes.printer import WIDTH
from symgd.emit.passes.syntax import altered, expression, load, names, renamed, rewrite, store
from symgd.emit.passes.unbind import SUFFIX, unbind
from symgd.emit.passes.vectors import Types, needs_lowering
from symgd.emit.passes.wire import Wiring, returned

BEFORE = ("inputs", "formula", "limits", "vectors", "schedules", "searches", "stops/auto")
AFTER = ("matrices", "loop", "minimize", "result", "abreast", "many")
CONFIRM = tuple(
    f"confirm/{name}"
    for name in ("judge", "curvature", "sparse", "descent", "survey", "swift", "corners", "cones")
)
CONSTRAIN = tuple(
    f"constraints/{name}"
    for name in (
        *("limits", "scales", "pulls", "newton", "evidence"),
        *("bands", "tangents", "interior", "crossing", "penalty"),
    )
)
PENALISED = {name: load(f"penalised_{name}") for name in ("objective", "gradient", "hessian")}
SLOTS = (
    "prepare",
    "resume",
    "suspend",
    "update",
    "search",
    "open_tally",
    "tally",
    "met",
    "measure",
)
# Copied into their callers, as are all the functions of the method, the rules and the searches.
INLINED = (
    *("as_typed", "slope_as_typed", "slope_at", "curvature_at", "packed", "arrayed", "listed"),
    *("gathered", "starting_point", "signed", "is_finite", "is_auto", "judge", "mishap"),
    *("inside", "movable", "columns_of", "stacked", "along", "is_unsure", "check_settings"),
    *("surveyor", "per_constraint", "handed", "joined", "gaps_of", "unpenalised"),
)
LOWERED = ("evaluate", "begin", "descend", "descend_each")
UNBOUND = ("settle", "slide", "noise", "onto_bounds")
# These too, where the test runs on floats.
DIRECTLY = (
    *("distance_in_bowl", "step_in_floats", "step_along", "part_way"),
    *("spans_at", "height_at", "change_over", "is_within", "slope_left"),
    *(name + SUFFIX for name in UNBOUND),
)
# Those have copies of these, which others call on arrays.
TWO_WAYS = ("newton_step", "still_held", "floors", "mirrored", "tilted")
# What the layout defines.
LAID_OUT = (
    *("VARIABLES", "PARAMS", "COLUMNS", "BOUNDS", "EDGES", "ENDINGS", "check_positions"),
    *("RANKS", "MATRICES", "LABELS", "shapes"),
    *("CONSTRAINTS", "gaps_at", "simple_bounds", "copied_gaps", "copied_f"),
    *(name.id for name in PENALISED.values()),
    *(
        "objective",
        "gradient",
        "hessian",
        "side",
        "bare_objective",
        "bare_gradient",
        "bare_hessian",
    ),
)


def helpers(calls: Sequence[str], compiled: Sequence[str]) -> dict[str, Any]:
    """The definitions of those functions that a printed formula calls and numpy does not have."""
    linker = Linker([template("functions"), template("sums")])
    roots = ([name for name in names if name in linker.table] for names in (calls, compiled))
    return {"definitions": linker.link(*roots)}


def solver(choices: Choices) -> dict[str, Any]:
    """Its definitions, and the words of its method and rules."""
    if "ABREAST" in choices.flags:
        with suppress(OneByOneError):
            return _solver(choices)
        flags = tuple(name for name in choices.flags if name not in ("ABREAST", "SWIFT"))
        choices = choices._replace(flags=flags)
    return _solver(choices)


def _solver(choices: Choices) -> dict[str, Any]:
    flags, own = {*choices.flags}, _own(f"methods/{choices.method}")
    used = dict.fromkeys(rule for _, rules in choices.clauses for rule in rules if rule != "none")
    rules = {rule: _own(f"stops/{rule.replace('-', '_')}") for rule in used}
    if "auto" in rules and "AUTO" not in flags:  # The method has its own end.
        rules["auto"] = own._replace(about="")
    wiring = _wiring(choices, own, rules)
    parts = [template("schedules"), template("searches"), own, *rules.values()]
    inlined = {n for each in parts for n, d in each.definitions.items() if hasattr(d, "returns")}
    inlined |= {*INLINED}
    inlined |= {"by_variable"} if "HAS_VECTORS" not in flags and "SWIFT" not in flags else set()
    copied = {"evaluate", "slope_at"} if "INLINE" in flags else set()
    copied |= {"curvature_at"} if "FLOATS" in flags else set()
    if not flags & {"HOT", "MAXIMIZE", "INLINE", "COMPILED"}:
        inlined.add("evaluate")

    def lower(name: str, tree: Any, types: Types) -> Any:
        if name in ("begin_abreast", "descend_abreast"):
            return abreast(linker.lowered(name.removesuffix("_abreast")))
        if name == "coast":
            return lanes(linker.lowered("descend"))
        if name == "down_bowl" and choices.count:
            return cholesky(tree, choices.count)
        if name == "descend":
            tree = _explained(tree, own.about.partition("\n\n")[2], "MAXIMIZE" in flags)
        if name in DIRECTLY and "DIRECT" in flags:
            for part in TWO_WAYS:
                if part in names(tree):
                    tree = inline(tree, {part: linker.specialised(part)}.get)
        if choices.pulls and tree.file.endswith("pulls.py") and isinstance(tree, ast.FunctionDef):
            return floats(tree, choices.pulls, types)
        if choices.count and (name in LOWERED or (name in DIRECTLY and "DIRECT" in flags)):
            return floats(tree, choices.count, types, "COMPILED" in flags)
        if name == "descend" and "COMPILED" in flags and "SEARCHES" not in flags:
            return fuse(tree, types)
        if "PLAIN" in flags:
            return fold(tree, {"norm": expression("np.linalg.norm")})
        return short_norms(tree) if choices.count else tree

    groups = _groups(choices, wiring)
    vectors = any(needs_lowering(p) for s in ("prepare", "open_tally") for p, _ in wiring.parts[s])
    inlined |= set() if vectors or flags & {"COMPILED", "LEAPS"} else {"begin"}
    inlined |= {"floors"} if {"RISES", "LEAPS", "ALONE"} <= flags else set()
    keeps = groups["kept"] or groups["tallies"]
    last = ["plain"] if "PLAIN" in flags else []
    files = [
        *map(template, BEFORE),
        own,
        *rules.values(),
        *map(template, (*AFTER, *CONFIRM, *last)),
    ]
    files += [template_of(choices.checks, "templates/settings.py.jinja"), template("choices")]
    files = [*map(_penalised, files)] if "PENALISED" in flags else files
    files += [_grounded()] * ("DIRECT" in flags)
    files += map(template, CONSTRAIN if "CONSTRAINED" in flags else ())
    linker = Linker(
        files,
        _constants(choices, files) | {"STATELESS": not (keeps or "COMPILED" in flags)},
        groups,
        wiring,
        inlined - copied,
        {*LAID_OUT, *copied},
        lower,
    )
    if "PLAIN" in flags:
        roots = [
            "minimize",
            *["constants"] * ("HAS_PARAMS" in flags),
            *["columns"] * ("HAS_DATA" in flags),
        ]
    else:
        roots = ["on_points", "minimize", "minimize_many", *["using"] * ("BORROWS" in flags)]
        roots += ["constraints"] * ("CONSTRAINED" in flags)
        roots += ["on_one_point", "gaps_on_arrays", "f_on_arrays"] * ("PENALISED" in flags)
    compiled = [
        "begin",
        "descend",
        *["step_along" if "PENALISED" in flags else "distance_in_bowl"] * ("DIRECT" in flags),
        *["settle_on_ground", "noise_on_ground"] * ("DIRECT" in flags),
        *["arrive", "spans_at", "height_at"] * ({"DIRECT", "LISTED"} <= flags),
        *["descend_each"] * ("SWIFT" in flags),
    ]
    met = [part for _, part in _found([rules["auto"]], "met")] if "auto" in rules else []
    return {
        "definitions": linker.link(roots, compiled if "COMPILED" in flags else ()),
        "title": own.about.partition("\n")[0],
        "reports": {
            r: each.about.replace("{measure", "{" + _measure(r)) for r, each in rules.items()
        },
        "met": "".join(ast.get_docstring(part) or "" for part in met),
    }


def _penalised(found: Template) -> Template:
    """Under constraints, the loop and the survey reach the formula with its penalty."""
    definitions = {
        name: renamed(each, PENALISED)
        if each.file.endswith(("formula.py", "judge.py")) and isinstance(each, ast.FunctionDef)
        else each
        for name, each in found.definitions.items()
    }
    return found._replace(definitions=definitions)


@cache
def _grounded() -> Template:
    """The methods of the survey's descent, as functions."""
    swift, descent = template("confirm/swift"), template("confirm/descent").definitions["Descent"]
    made = (unbind(name, descent, swift.definitions["attributes"]) for name in UNBOUND)
    return swift._replace(definitions={each.name: each for each in made})


def _own(file: str) -> Template:
    """A method or a rule, with names of its own for its functions, since all use the same."""
    stem, found = file.partition("/")[2], template(file)

    def apart(node: Any) -> Any:
        match node:
            case ast.FunctionDef(name) if name in SLOTS:
                return altered(node, name=f"{stem}_{name}", slot=name)
            case ast.Call(ast.Name(name)) if name in SLOTS:
                return altered(node, func=load(f"{stem}_{name}"))
        return node

    definitions = {name: rewrite(each, apart) for name, each in found.definitions.items()}
    return found._replace(definitions={getattr(d, "name", n): d for n, d in definitions.items()})


def _found(templates: list[Template], slot: str) -> list[tuple[int, ast.FunctionDef]]:
    return [
        (place, each)
        for place, found in enumerate(templates)
        for each in found.definitions.values()
        if getattr(each, "slot", "") == slot
    ]


def _measure(rule: str) -> str:
    return f"{rule.replace('-', '_')}_now"


def _wiring(choices: Choices, method: Template, rules: dict[str, Template]) -> Wiring:
    files, names = list(rules.values()), list(rules)
    schedules = template("schedules").definitions
    schedule = {"step": "stepped"}.get(choices.schedule, choices.schedule.replace("-", "_"))
    parts: dict[str, Any] = {
        "check_settings": [(template_of(choices.checks, "").definitions["check_settings"], None)],
        "schedule": [(schedules.get(schedule), None)],
        "next_batch": [(schedules["next_batch"], None)],
        "measure": [(part, store(_measure(names[k]))) for k, part in _found(files, "measure")],
    }
    parts |= {slot: [(p, None) for _, p in _found([method], slot)] for slot in ("update", "search")}
    for slots, among in (
        (("prepare", "resume", "suspend"), [method]),
        (("open_tally", "tally"), files),
    ):
        parts |= {slot: [(p, returned(p)) for _, p in _found(among, slot)] for slot in slots}
    met = {names[k]: part for k, part in _found(files, "met")}
    clauses = {end: each for end, each in choices.clauses if "none" not in each}
    tests = {end: [met[rule] for rule in each] for end, each in clauses.items()}
    early = {
        end: tests[end] for end, each in clauses.items() if all(RULES[r].at_start for r in each)
    }
    return Wiring(parts, {"met": tests, "met_at_start": early})


def _switches(flags: Sequence[str], files: list[Template]) -> dict[str, Any]:
    """Every name that a template sets to True or False."""
    return {
        name: name in flags
        for each in files
        for name, definition in each.definitions.items()
        if isinstance(getattr(getattr(definition, "value", None), "value", None), bool)
    }


def _constants(choices: Choices, files: list[Template]) -> dict[str, Any]:
    flags, endings = choices.flags, [ending for ending, _ in choices.clauses]
    measured = sum(r not in ("auto", "none") for _, rules in choices.clauses for r in rules)
    return _switches(flags, files) | {
        "SUCCESSES": expression(repr([each for each in endings if each != "time"])),
        "OUT_OF_ITERATIONS": "none" if "none" in endings else "max-iter",
        "STUCK": "auto" if "ALONE" in flags else "stalled",
        "MEASURED": measured + ("AUTO" in flags),
    }


def _groups(choices: Choices, wiring: Wiring) -> dict[str, list[str]]:
    flags, keywords = {*choices.flags}, list(choices.keywords)
    needs = {
        "HAS_PARAMS": "params numbers own",
        "HAS_DATA": "data table",
        "BOUNDED": "bounds free",
        "BOXED CONSTRAINED": "box low high",
        "BATCHES": "batch order",
        "TIMED": "elapsed",
        "CONSTRAINED": "violation multipliers bound_multipliers",
        "AUTO": "distance settled auto_tol",
        "SEARCHES AUTO": "nfev",
        "WAVY": "reach",
        "LEAPS": "looks",
        "FENCED": "home fences",
        "FADES": "slopes",
        "COSTLY": "prober",
        "MANY": "proves",
        "PENALISED": "excuses",
        "GUIDED": "guide",
        "QUIET": "quiet",
    }
    absent = [
        n for any_of, names in needs.items() if not flags & {*any_of.split()} for n in names.split()
    ]
    absent += ["faded", "patient", "gropes"] * ("RISES" in flags)
    absent += ["last_short"] * ("BOWL" in flags) + ["lr"] * ("lr" not in keywords)

    def results(slot: str) -> list[str]:
        found = (getattr(goal, "elts", [goal]) for _, goal in wiring.parts[slot])
        return [each.id for goals in found for each in goals if each.id not in absent]

    unused = {"lr", "seed", "auto_tol", *["max_iter"] * (choices.schedule != "cosine")}
    quoted = {"max_iter", "auto_tol", *(rule.keyword for rule in RULES.values())}
    return {name: [] for name in absent} | {
        "inputs": [name for name in ("params", "data") if name not in absent],
        "kept": results("prepare"),
        "tallies": results("open_tally"),
        "measures": results("measure"),
        "keywords": keywords,
        "settings": [name for name in keywords if name not in unused],
        "quoted": [
            *results("measure"),
            *["distance"] * ("AUTO" in flags),
            *["conflict"] * ("CONSTRAINED" in flags),
            *filter(quoted.__contains__, keywords),
        ],
    }


def _explained(loop: ast.FunctionDef, equations: str, maximize: bool) -> ast.FunctionDef:
    """With the method's equations in its docstring."""
    turned = "\nHere f and g have their signs turned, so that climbing is descending." * maximize
    words = f"{ast.get_docstring(loop)}\n\n{equations}{turned}\n"
    if words.count("\n") == 3 and len(words) < WIDTH - 12:
        words = words.replace(".\n\n", ":  ").strip()
    return altered(loop, body=[ast.Expr(ast.Constant(words)), *loop.body[1:]])
