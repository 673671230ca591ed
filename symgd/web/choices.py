"""Explore's form as the options of symgd, and as the command that does the same."""

import re
import shlex
from dataclasses import dataclass
from typing import Any

from symgd.derive.penalty import is_penalised
from symgd.emit.layout import open_sizes
from symgd.emit.options import METHODS, RULES, SEARCHES_OF, choose, plan
from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.web.form import Form, Refusal, blaming, number, whole

Start = dict[str, float] | list[float] | None

MOST_RUNS = 16
MOST_SIZE = 1000
MOST_ITERATIONS = 10**6
SIZE = 10  # of a vector, unless the form says


def takes(method: str, **options: Any) -> bool:
    try:
        return bool(plan(method=method, **options))
    except SymgdError:
        return False


def unused(form: Form, formula: Formula) -> list[str]:
    """The fields of no use to any chosen method. They keep their text, for when they are again."""
    methods, search = _items(form.get("method", "gd")), form.get("search")
    free = not is_penalised(formula)  # Under constraints, a method chooses its steps and its end.
    searches = {each: search if search in SEARCHES_OF.get(each, ()) else None for each in methods}
    usable = {
        "lr": free and any(takes(each, lr=0.1, line_search=searches[each]) for each in methods),
        "search": any(each in SEARCHES_OF for each in methods),
        "stop": free and any(takes(each, stop="step=1") for each in methods),
    }
    return [name for name in usable if not usable[name]]


@dataclass
class Choices:
    text: str
    methods: list[str]
    rates: list[float | None]
    size: Any  # by name, or None
    start: dict[str, float]  # of the variables and elements for which one is given
    region: dict[str, tuple[float, float]]
    options: dict[str, Any]  # the other keywords of `symgd.build`

    def command(self, start: Start) -> str:
        rates = ["auto" if rate is None else _written(rate) for rate in self.rates]
        several = len(self.methods) > 1 or len(rates) > 1
        bounds = self.options.get("bounds", {})
        flags = {
            "start": _listed(start),
            "size": _listed(self.size),
            "method": ",".join(self.methods) * (self.methods != ["gd"] or several),
            "lr": ",".join(rates) * (rates != ["auto"]),
            **self.options,
            "bounds": ",".join(f"{n}={':'.join(map(_written, s))}" for n, s in bounds.items()),
        }
        words = ["symgd", "compare" if several else "run", self.text]
        for name, value in flags.items():
            if value:
                flag = "subject-to" if name == "constraints" else name.replace("_", "-")
                words += [f"--{flag}", *[str(value)] * (value is not True)]
        return " ".join(map(_quoted, words))


def read_choices(form: Form, formula: Formula) -> Choices:
    form = {name: form[name] for name in form.keys() - set(unused(form, formula))}
    with blaming("method"):
        methods = [choose("method", each, METHODS) for each in _items(form.get("method", "gd"))]
    rates = [None if each == "auto" else number(each, "lr") for each in _items(form.get("lr", ""))]
    if any(rate is not None and rate <= 0 for rate in rates):
        mend = " A comma parts two rates, so write 0.5 for a half." * (len(rates) > 1)
        raise Refusal(f"A rate must be more than 0.{mend}", "lr")
    if (count := len(methods) * len(rates or [None])) > MOST_RUNS:
        raise Refusal(f"That makes {count} runs. The page draws up to {MOST_RUNS}.", "lr")
    # The map may have set the start and the window of an array's elements.
    places = (field.partition(".")[2] for field in form if "[" in field)
    elements = [place for place in places if place.partition("[")[0] in formula.vectors]
    names = dict.fromkeys([*formula.variables, *elements])
    size = whole(form.get("size", str(SIZE)), "size", MOST_SIZE) if formula.vectors else 0

    def given(name: str) -> float | None:
        return number(form[name], name) if name in form else None

    def sides(low: str, high: str) -> dict[str, Any]:
        pairs = {x: (given(f"{low}.{x}"), given(f"{high}.{x}")) for x in names}
        for x, (least, most) in pairs.items():
            if least is not None and most is not None and least > most:
                raise Refusal(f"No {x} is at least {least:g} and at most {most:g}.", f"{high}.{x}")
        return {x: pair for x, pair in pairs.items() if pair != (None, None)}

    stop = form.get("stop")
    with blaming("stop"):
        if stop and RULES[stop := choose("stop", stop, RULES)].keyword:
            stop += "=" + _written(number(form.get("tolerance", ""), "tolerance"))
    options = {
        "line_search": form.get("search"),
        "stop": stop,
        "max_iter": "most" in form and whole(form["most"], "most", MOST_ITERATIONS),
        "maximize": "maximize" in form,
        "bounds": sides("low", "high"),
        "constraints": form.get("subject"),
    }
    return Choices(
        form["f"],
        list(dict.fromkeys(methods)) or ["gd"],
        rates,
        dict.fromkeys(open_sizes(formula), size) or None,
        {x: value for x in names if (value := given(f"start.{x}")) is not None},
        sides("from", "to"),
        {keyword: value for keyword, value in options.items() if value},
    )


def _items(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,;]", text) if item.strip()]


def _listed(values: Start) -> str:
    if isinstance(values, dict):
        return ",".join(f"{name}={_written(x)}" for name, x in values.items())
    return ",".join(map(_written, values or ()))


def _written(value: float | None) -> str:
    return "" if value is None else repr(float(value)).removesuffix(".0")


def _quoted(word: str) -> str:
    """In double quotes where that is safe, since Windows knows no others."""
    if re.fullmatch(r"[\w.,:=+-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'
