"""The tables of methods, stopping rules and settings, and the check of a user's choice of them."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

from symgd.errors import SymgdError

Box = Mapping[str, tuple[float | None, float | None]]


class Method(NamedTuple):
    """Its code is templates/methods/NAME.py."""

    settings: dict[str, float]  # with their defaults
    searches: bool = False  # it only moves to points that it has tried; otherwise the rate is fixed
    descends: bool = True  # it follows the gradient
    unrolls: bool = True  # it has a float form


class Rule(NamedTuple):
    """Its code is templates/stops/NAME.py."""

    keyword: str = ""  # the setting that holds its number
    needs_value: bool = False  # it reads f or the exact gradient at each iterate
    at_start: bool = False  # it can be met before any step
    idles: bool = False  # it counts iterations in which nothing moves


class Setting(NamedTuple):
    low: float = 0
    high: float = math.inf
    from_low: bool = False  # `low` itself is allowed
    whole: bool = False

    @property
    def kind(self) -> str:
        return "int" if self.whole else "float"

    def test(self, name: str) -> str:
        """Python that is true if the setting of this name is within these limits."""
        low, high = (str(end).replace("inf", "math.inf") for end in (self.low, self.high))
        whole = f" and {name} % 1 == 0" * self.whole
        return f"{low} {'<=' if self.from_low else '<'} {name} < {high}{whole}"

    @property
    def wording(self) -> str:
        if self.whole:
            return f"a whole number, at least {self.low}"
        if self.high < math.inf:
            return f"{'at least' if self.from_low else 'above'} {self.low} and below {self.high}"
        return "positive and finite" if self.low == 0 else "finite"


METHODS = {
    "gd": Method({"lr": 0.01}),
    "momentum": Method({"lr": 1e-3, "momentum": 0.9}),
    "nesterov": Method({"lr": 1e-3, "momentum": 0.9}),
    "adagrad": Method({"lr": 0.01, "eps": 1e-10}),
    "rmsprop": Method({"lr": 0.01, "alpha": 0.99, "eps": 1e-8}),
    "adam": Method({"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8}),
    "cg": Method({}, searches=True),
    "bfgs": Method({}, searches=True, unrolls=False),
    "lbfgs": Method({"memory": 10}, searches=True),
    "newton": Method({}, searches=True),
    "neighbors": Method({"lr": 0.01}, searches=True, descends=False),
    "grid": Method({"points": 101}, searches=True, descends=False, unrolls=False),
}
# The line searches that a method takes, with its default first. For gd with a rate, that is none.
SEARCHES_OF = {
    "gd": ("adaptive", "armijo", "exact", "none"),
    "cg": ("exact",),
    "bfgs": ("wolfe", "exact"),
    "newton": ("wolfe", "exact", "none"),
}
LINE_SEARCHES = ("adaptive", "armijo", "exact", "wolfe", "none")
# What gd becomes with each line search, and newton with none.
VARIANTS = {
    "adaptive": Method({}, searches=True),
    "armijo": Method({"lr": 1.0, "shrink": 0.5, "armijo": 1e-4}, searches=True),
    "exact": Method({}, searches=True),
    "pure_newton": Method({"lr": 1.0}, unrolls=False),
}
SCHEDULES: dict[str, dict[str, float]] = {
    "inverse-time": {"decay": 0.01},
    "exponential": {"decay": 0.999},
    "step": {"decay": 0.5, "period": 100},
    "cosine": {},
}
RULES = {
    "auto": Rule(),
    "step": Rule("step_tol"),
    "relative-step": Rule("relative_step_tol"),
    "gradient": Rule("gradient_tol", at_start=True),
    "change": Rule("change_tol", needs_value=True),
    "relative-change": Rule("relative_change_tol", needs_value=True),
    "target": Rule("target", needs_value=True, at_start=True),
    "patience": Rule("patience", needs_value=True, idles=True),
    "time": Rule("time_limit", idles=True),
    "none": Rule(idles=True),
}
# A setting that is not listed must be positive.
SETTINGS = {
    **dict.fromkeys(("momentum", "alpha", "beta1", "beta2"), Setting(0, 1, from_low=True)),
    **dict.fromkeys(("shrink", "armijo", "auto_tol"), Setting(0, 1)),
    **dict.fromkeys(
        ("max_iter", "memory", "period", "patience", "batch_size"), Setting(1, math.inf, True, True)
    ),
    "points": Setting(2, math.inf, True, True),
    "seed": Setting(0, math.inf, True, True),
    "target": Setting(-math.inf),
}
NEIGHBORHOODS = ("corners", "axes", "all")
BACKENDS = ("auto", "numpy", "numba")
MAX_ITER = 100_000
PLAIN_STOP = "gradient=1e-6"


@dataclass(frozen=True)
class Plan:
    """How to minimise, with every default filled in."""

    name: str  # of the method's template
    method: Method
    settings: dict[str, float]  # the keywords of `minimize`
    clauses: tuple[tuple[str, ...], ...]  # stop when all the rules of any one clause are met
    schedule: str | None
    neighborhood: str
    bounds: Box
    maximize: bool
    backend: str
    hessian: bool
    inline: bool = False
    plain: bool = False
    family: str = ""  # the method as the user names it
    line_search: str = ""  # where that has a choice of them

    @property
    def title(self) -> str:
        """The method, with its line search unless that is the usual one."""
        usual = self.name == "gd" or self.line_search in SEARCHES_OF.get(self.family, ("",))[:1]
        return self.family if usual else f"{self.family} ({self.line_search})"

    @property
    def rules(self) -> list[str]:
        return [rule for clause in self.clauses for rule in clause]

    @property
    def is_counted(self) -> bool:
        """Is a number of iterations all that was asked for?"""
        return self.rules == ["auto"] and self.settings["max_iter"] < MAX_ITER

    def neighbor_count(self, count: int) -> int:
        return int({"corners": 2**count, "axes": 2 * count, "all": 3**count - 1}[self.neighborhood])

    def limits(self, keyword: str) -> Setting:
        if keyword == "decay" and self.schedule != "inverse-time":
            return Setting(0, 1)
        return SETTINGS.get(keyword, Setting())


def plan(
    count: int = 0,
    /,
    *,
    method: str = "gd",
    stop: str | None = None,
    max_iter: int = MAX_ITER,
    line_search: str | None = None,
    schedule: str | None = None,
    neighborhood: str | None = None,
    bounds: Box | None = None,
    maximize: bool = False,
    backend: str = "auto",
    hessian: bool = False,
    inline: bool = False,
    plain: bool = False,
    **numbers: float,
) -> Plan:
    """Check the options against each other.

    `count` is the number of variables, if fixed. `numbers` are the method's settings, such as `lr`.
    """
    if isinstance(maximize, str):
        raise SymgdError(f"maximize is True or False, not {maximize!r}.")
    family, stop = choose("method", method, METHODS), stop or (PLAIN_STOP if plain else "auto")
    search = _line_search(family, line_search, "lr" in numbers or plain)
    name = search if family == "gd" and search != "none" else family
    name = "pure_newton" if (family, search) == ("newton", "none") else name
    row = (METHODS | VARIANTS)[name]
    title = f"{family} with the {search} line search" if line_search and row.searches else family
    title = "gd without a fixed rate (--lr)" if name == "adaptive" else title
    defaults = dict(row.settings)
    if name == "lbfgs" and 0 < count < 100:  # Steps beyond twice the dimension add only work.
        defaults["memory"] = min(max(2 * count, 5), 20)
    if schedule and row.searches:
        raise SymgdError(f"{title} has no use for {flag('schedule')}. Leave it out.")
    if schedule:
        defaults |= SCHEDULES[schedule := choose("schedule", schedule, SCHEDULES)]
        title += f" with the {schedule} schedule"
    if "batch_size" in numbers and not row.searches and family != "newton":
        defaults |= {"batch_size": 1, "seed": 0}
    if neighborhood and name != "neighbors":
        raise SymgdError(f"{title} has no use for {flag('neighborhood')}. Leave it out.")
    for keyword in numbers.keys() - defaults.keys():
        if keyword not in NUMBERS:
            raise SymgdError(f"there is no option {keyword!r}.{_suggestion(keyword, OPTIONS)}")
        takes = ", ".join(map(flag, defaults)) or "no such setting"
        raise SymgdError(f"{title} has no use for {flag(keyword)}; it takes {takes}.")
    clauses, tolerances = read_stop(stop)
    if name == "grid" and clauses != (("auto",),):
        raise SymgdError(f"grid ends when the grid does, and has no use for {flag('stop')}.")
    if row.descends and any("auto" in clause for clause in clauses):
        tolerances["auto_tol"] = 1e-8
    chosen = Plan(
        name,
        row,
        defaults | numbers | tolerances | {"max_iter": max_iter},
        clauses,
        schedule,
        choose("neighborhood", neighborhood or "corners", NEIGHBORHOODS),
        check_box(bounds or {}),
        bool(maximize),
        choose("backend", "numpy" if plain and backend == "auto" else backend, BACKENDS),
        bool(hessian) or family == "newton",
        bool(inline),
        bool(plain),
        family,
        search,
    )
    if name == "pure_newton" and chosen.bounds:
        raise SymgdError("newton's full step knows nothing of bounds. Give it a line search.")
    if plain:
        _refuse_unless_plain(chosen, title)
    for keyword, value in chosen.settings.items():
        chosen.settings[keyword] = _checked(keyword, value, chosen.limits(keyword))
    return chosen


def _line_search(family: str, asked: str | None, has_rate: bool) -> str:
    choices = SEARCHES_OF.get(family, ())
    if not asked:
        return "none" if family == "gd" and has_rate else next(iter(choices), "")
    if (search := choose("line_search", asked, LINE_SEARCHES)) not in choices:
        takers = ", ".join(name for name in SEARCHES_OF if search in SEARCHES_OF[name])
        mend = f"It takes {', '.join(choices)}." if choices else "Leave it out."
        raise SymgdError(f"--line-search {search} is for {takers}, not {family}. {mend}")
    if (family, search) == ("gd", "none") and not has_rate:
        raise SymgdError("gd with no line search needs a fixed rate, such as --lr 0.1.")
    return search


def _refuse_unless_plain(chosen: Plan, title: str) -> None:
    misfits = {
        title: chosen.method.searches or chosen.family == "newton",
        "--stop auto": "auto" in chosen.rules,
        "--stop time": "time" in chosen.rules,
        "--batch-size": "batch_size" in chosen.settings,
        "--backend numba": chosen.backend == "numba",
        "--hessian": chosen.hessian,
        "--inline": chosen.inline,
    }
    for what in filter(misfits.__getitem__, misfits):
        raise SymgdError(f"--plain is one short loop at a fixed rate, with no room for {what}.")


NUMBERS = {
    keyword
    for settings in (
        *(row.settings for row in (METHODS | VARIANTS).values()),
        *SCHEDULES.values(),
    )
    for keyword in settings
} | {"batch_size", "seed"}
OPTIONS = {*NUMBERS, *(plan.__kwdefaults__ or ()), "variables", "params", "data"}


def flag(keyword: str) -> str:
    """How the command line spells an option, and Python too where that differs."""
    for name, rule in RULES.items():
        if rule.keyword == keyword:
            return f"the number of the {name} rule (--stop {name}=...)"
    return f"--{keyword.replace('_', '-')}" + (f" ({keyword})" if "_" in keyword else "")


def choose(keyword: str, given: object, choices: Collection[str]) -> str:
    word = str(given).strip().lower().replace("_", "-")
    if word not in choices:
        raise SymgdError(
            f"{flag(keyword)} cannot be {given!r}.{_suggestion(word, choices)} "
            f"The choices are {', '.join(choices)}."
        )
    return word


def _suggestion(word: str, choices: Collection[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(word, choices, 1))


def _checked(keyword: str, value: Any, limits: Setting) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    inside = limits.low < number < limits.high or (limits.from_low and number == limits.low)
    if limits.whole and number > 1e18:
        raise SymgdError(f"{flag(keyword)} can be at most 1e18, not {number:g}.")
    if not inside or (limits.whole and number % 1):
        raise SymgdError(f"{flag(keyword)} must be {limits.wording}, not {value}.")
    return int(number) if limits.whole else number


def read_stop(text: str) -> tuple[tuple[tuple[str, ...], ...], dict[str, Any]]:
    """ "step=1e-6 or time=2" as its clauses and its numbers. `and` binds tighter than `or`."""
    clauses: list[tuple[str, ...]] = []
    numbers: dict[str, Any] = {}
    if re.search(r"[()]", str(text)):
        raise SymgdError("--stop takes no brackets: `and` binds tighter than `or`.")
    for clause in re.split(r"\bor\b", str(text).lower()):
        names: list[str] = []
        for item in re.split(r"\band\b", clause):
            word, equals, number = (part.strip() for part in item.partition("="))
            name = choose("stop", word, RULES)
            keyword = RULES[name].keyword
            if bool(keyword) != bool(equals):
                example = f"{name}={'50' if name in ('patience', 'time') else '1e-6'}"
                raise SymgdError(
                    f"--stop: write the {name} rule as {example if keyword else name}."
                )
            if name in names or any(name in other for other in clauses):
                raise SymgdError(f"--stop names the {name} rule twice. Keep one.")
            names.append(name)
            if keyword:
                numbers[keyword] = number
        if "none" in names and len(names) > 1:
            raise SymgdError("--stop: `none` is never met, so it cannot be joined with `and`.")
        clauses.append(tuple(names))
    return tuple(clauses), numbers


def check_box(box: Box, keyword: str = "bounds") -> dict[str, tuple[float | None, float | None]]:
    """Sides as floats, with None for an open one."""
    if not isinstance(box, Mapping):
        raise SymgdError(f'{keyword} go by name, such as {{"x": (0, 1)}}.')
    checked = {}
    for name, sides in box.items():
        try:
            low, high = (
                end if side is None else float(side)
                for side, end in zip(sides, (-math.inf, math.inf), strict=True)
            )
        except (TypeError, ValueError):
            raise SymgdError(f"{flag(keyword)}: {name} needs a low and a high side.") from None
        if not low <= high or low == math.inf or high == -math.inf:
            raise SymgdError(f"{flag(keyword)}: no {name} lies from {low:g} up to {high:g}.")
        checked[str(name)] = (low if low > -math.inf else None, high if high < math.inf else None)
    return checked
