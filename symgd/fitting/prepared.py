"""A recipe with its module, kept from one call to the next."""

import pickle
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any, NamedTuple

from symgd.fitting.recipe import Options, Recipe, by_name, read_recipe
from symgd.fitting.result import loaded
from symgd.fitting.source import source

MOST_KEPT = 64
NOT_COMPILED = (
    "Nothing is compiled: numba serves least squares with a smooth model of at most 12 "
    "parameters, and no groups or robust loss."
)

_kept: dict[Any, "Prepared"] = {}


class Prepared(NamedTuple):
    recipe: Recipe
    module: ModuleType
    facts: dict[str, Any]  # that every result of it has

    def start(self, start: Any) -> Any:
        """Under the parameters' own names."""
        recipe = self.recipe
        if (
            not hasattr(start, "keys")
            or type(start) is dict
            and start.keys() <= {*recipe.parameters}
        ):
            return start
        given: Mapping[str, Any] = dict(start)
        return by_name(
            given, recipe.parameters, recipe.groups, recipe.fixed, recipe.columns, "--start"
        )


def known(model: Any, headers: Iterable[Any], options: Options) -> Prepared | None:
    """What `prepare` gave for these before, if anything."""
    return _kept.get(_key(model, headers, options))


def _key(model: Any, headers: Iterable[Any], options: Options) -> Any:
    """None where they cannot be told apart exactly."""
    try:
        hash(key := (model, *headers, options))
    except TypeError:  # Some option is a dict or a list.
        with suppress(Exception):
            return pickle.dumps((model, *headers, options))
        return None
    return key


def prepare(model: str, headers: Sequence[str], options: Options) -> Prepared:
    aliased = any(type(header) is not str for header in headers)  # as in a table with no header
    key = None if aliased else _key(model, headers, options)
    if found := _kept.get(key):
        return found
    recipe = read_recipe(model, headers, options)
    module = loaded(text := source(recipe))
    facts = {
        "source": text,
        "model": recipe.equation,
        "response": ", ".join(recipe.responses),
        "responses": recipe.responses,
        "families": tuple(each.family for each in recipe.equations if each.family),
        "columns": dict(recipe.columns),
        "labelled": dict(recipe.groups),
        "inputs": recipe.inputs,
        "fixed": {**recipe.fixed, **recipe.pinned},
        "hints": recipe.hints + (NOT_COMPILED,) * (recipe.numba and "numba" not in vars(module)),
        **{name: getattr(recipe, name) for name in ("sigma", "absolute_sigma", "loss")},
    }
    found = Prepared(recipe, module, facts)
    if len(_kept) >= MOST_KEPT:
        _kept.clear()
    if key:
        _kept[key] = found
    return found
