"""The variables and params that the caller gives."""

import math
import re
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.formula.shapes import VECTOR, Length, Shape
from symgd.read.names import canonical, identifier, is_name
from symgd.read.source import clip, listing
from symgd.wording import few

Sides = tuple[float | None, float | None]


def is_sympy(given: object) -> bool:
    """Told without importing sympy, and without walking the expression."""
    return hasattr(type(given), "free_symbols")


def name_of(given: Any) -> str:
    """The canonical name for a text, or for a sympy symbol of any name."""
    if is_sympy(given):
        return identifier(str(getattr(given, "name", given)))
    name = canonical(given) if isinstance(given, str) else ""
    if not is_name(name):
        raise SymgdError(
            f"{clip(repr(given))} is not a name. A name starts with a letter, as in x, x1 or rate."
        )
    return name


def declaration_of(text: str, whole: Container[str] = ()) -> tuple[str, Shape] | None:
    """The name and the shape in b, x[] or W[d, k]. x[1] is x1, unless x is among those `whole`."""
    name, bracket, inside = (part.strip() for part in text.partition("["))
    if not bracket or inside == "]":
        return name, VECTOR if bracket else ()
    axes = "".join(inside.split()).removesuffix("]").replace("][", ",").split(",")
    found = [re.fullmatch(r"([0-9]{1,9})|([^\W\d]\w*)([-+][0-9]{1,9})?", each) for each in axes]
    shape = tuple(Length(canonical(f[2] or ""), int(f[1] or f[3] or 0)) for f in found if f)
    if len(shape) != len(axes) or len(shape) > 2 or not inside.endswith("]"):
        return None
    if not any(each.size for each in shape) and canonical(name) not in whole:
        return canonical("_".join([name, *map(str, shape)])), ()
    return (name, shape) if all(each.size or each.offset for each in shape) else None


def variables_of(given: Any, whole: Container[str] = ()) -> dict[str, Shape]:
    """Each name in order, with its shape if it has one."""
    if given is None:
        return {}
    if isinstance(given, str):
        given = re.findall(r"(?:\{[^{}]*\}|\[[^\[\]]*\]|[^,;\s])+", given)
    elif isinstance(given, set | frozenset):
        raise SymgdError("A set of variables has no order. Give a list, such as ['x', 'y'].")
    names: dict[str, Shape] = {}
    for each in given if isinstance(given, Iterable) else [given]:
        found = declaration_of(each, whole) if isinstance(each, str) else (each, ())
        if found is None:
            raise SymgdError(f"{clip(each)} has no shape such as x[], w[d], w[3] or W[d,k].")
        name = name_of(found[0])
        if name in names:
            raise SymgdError(f"The variable {clip(name)} is listed twice. List it once.")
        names[name] = found[1]
    return names


def check_names(flag: str, places: Iterable[str], variables: Sequence[str]) -> None:
    """Each place is a variable, or an element of one."""
    for name in (place.partition("[")[0] for place in places):
        if name not in variables:
            raise SymgdError(f"{flag} names {name}, but the variables are {few(variables)}.")


def params_of(
    given: Mapping[Any, Any] | None, variables: Collection[str]
) -> tuple[dict[str, float], dict[str, Any]]:
    """Those that are single numbers, and those that are vectors or matrices."""
    if given is not None and not isinstance(given, Mapping):
        raise SymgdError("params maps names to numbers, as in params={'a': 1}.")
    params: dict[str, float] = {}
    arrays = {}
    for each, value in (given or {}).items():
        name = name_of(each)
        if name in params or name in arrays or name in variables:
            kind = "both a variable and a param" if name in variables else "given twice as a param"
            raise SymgdError(f"{clip(name)} is {kind}. Keep one.")
        if isinstance(value, list | tuple | range) or getattr(value, "shape", None):
            arrays[name] = _array(name, value)
            continue
        try:
            params[name] = float(value)
        except (TypeError, ValueError, OverflowError):
            params[name] = math.nan
        if not math.isfinite(params[name]):
            raise SymgdError(f"The param {clip(name)} must be one finite real number.")
    return params, arrays


def _array(name: str, value: Any) -> Any:
    import numpy as np

    with suppress(TypeError, ValueError, OverflowError):
        if not np.iscomplexobj(value) and not np.ma.is_masked(value):
            array = np.asarray(value, float)
            if array.ndim <= 2 and array.size and np.isfinite(array).all():
                return array
    raise SymgdError(
        f"The param {clip(name)} must be a vector or a matrix of finite real numbers, "
        "with as many in each row."
    )


def within_assumptions(formula: Formula, bounds: Mapping[str, Sides]) -> dict[str, Sides]:
    """The bounds, narrowed to the signs that the formula's symbols were declared to have."""
    narrowed = dict(bounds)
    for name, assumed in formula.assumed.items():
        low, high = bounds.get(name, (None, None))
        if assumed == "whole":
            raise SymgdError(
                f"The symbol {clip(name)} is declared an integer, but variables take any real "
                "value. Declare it real, or give it a value with params."
            )
        low, high = (
            (max(low or 0.0, 0.0), high) if assumed == ">= 0" else (low, min(high or 0.0, 0.0))
        )
        if low is not None and high is not None and low > high:
            raise SymgdError(f"The bounds of {clip(name)} rule out its symbol's sign, {assumed}.")
        narrowed[name] = low, high
    return narrowed


def undeclared(name: str, variables: Collection[str]) -> str:
    name = clip(name)
    return (
        f"{name} is not among the variables ({listing(list(variables))}). "
        f"Add it to them, or give it a value with --param {name}=1."
    )


def check_use(params: Collection[str], used: Collection[str], variables: Collection[str]) -> None:
    """Refuse a param that the formula lacks, and a formula that has no variable."""
    for name in params:
        if name not in used:
            raise SymgdError(
                f"The param {clip(name)} is not in the formula. Check its spelling, or drop it."
            )
    if not variables:
        raise SymgdError(
            "The formula has no variable to change. Type one such as x^2 + y^2; "
            "pi and e are constants unless --vars declares them."
        )


def listed_constraints(given: Any) -> list[Any]:
    """One constraint, or several, or None."""
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        return [*given]
    return [] if given is None else [given]
