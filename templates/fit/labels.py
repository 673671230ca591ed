"""Parameters that have a value for each label in a column, as a[batch] has."""

from typing import Any

import numpy as np

from ..choices import BOUNDS, VARIABLES
from .given import DERIVED_FROM, GROUPS, HAS_DERIVED, RESPONSES, STACKED
from .problem import Problem

MOST_COMMON = 200  # parameters, besides those of the column that has the most


def labels_of(data: Any, header: str) -> tuple[list[str], Any]:
    """A column's labels in the order in which they first come, and which is each row's."""
    try:
        headers = getattr(getattr(data, "dtype", 0), "names", ()) or getattr(data, "columns", data)
        column = np.asarray(data[{str(key).strip(): key for key in headers}[header]])
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"data must map {header!r} to a label for each row.") from None
    codes: dict[str, int] = {}
    if column.dtype.kind == "M":
        column = np.where(np.isnat(column), "", np.datetime_as_string(column, "auto"))
    cells = (column.astype(str) if column.dtype.kind in "Sm" else column).ravel().tolist()
    places = {cell: codes.setdefault(label_of(cell), len(codes)) for cell in dict.fromkeys(cells)}
    found = [*map(places.get, cells)]
    if "" in codes:
        raise ValueError(f"{header} has no label at index {found.index(codes[''])}.")
    return [*codes], np.reshape(np.array(found, int), column.shape)


def label_of(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell + 0.0).removesuffix(".0") if cell == cell else ""
    return "" if cell is None or repr(cell) == "<NA>" else str(cell).strip()


def add_groups(problem: Problem, data: Any, bounds: Any) -> None:
    """Lay out all the parameters. Those of the column with the most are the groups' own."""
    found = {header: labels_of(data, header) for header in GROUPS.values()}
    problem.labels = {name: found[header][0] for name, header in GROUPS.items()}
    sizes = [len(problem.labels.get(name, [name])) for name in VARIABLES]
    problem.firsts = firsts = np.cumsum([0, *sizes[:-1]])
    problem.names = [
        name if label is None else f"{name}[{label}]"
        for name in VARIABLES
        for label in problem.labels.get(name, [None])
    ]
    problem.places = firsts[:, None] + np.zeros(len(problem.y), int)
    for name, header in GROUPS.items():
        codes = np.tile(found[header][1], len(RESPONSES)) if STACKED else found[header][1]
        if codes.shape != problem.y.shape:
            raise ValueError("The columns of data must have the same length.")
        problem.places[VARIABLES.index(name)] += codes
    problem.owners, problem.rest = np.repeat(range(len(sizes)), sizes), np.empty(0)
    problem.columns = [(j, k) for k, j in enumerate(problem.owners)]
    main = max(found, key=lambda header: len(found[header][0]) * [*GROUPS.values()].count(header))
    problem.local = [j for j, name in enumerate(VARIABLES) if GROUPS.get(name) == main]
    problem.own = firsts[problem.local] + np.arange(len(found[main][0]))[:, None]
    problem.common = np.delete(np.arange(sum(sizes)), problem.own.ravel())
    if len(problem.common) > MOST_COMMON:
        raise ValueError(f"besides those of {main}, there may be {MOST_COMMON} parameters at most.")
    box = by_label(problem, {**BOUNDS, **(bounds or {})})
    pairs = np.array([box.get(name, (None, None)) for name in problem.names], float)
    problem.low, problem.high = np.where(np.isnan(pairs), (-np.inf, np.inf), pairs).T.copy()
    if (problem.low > problem.high).any():
        raise ValueError("bounds must map parameters to (low, high), low first.")
    if HAS_DERIVED:
        by_label(problem, dict.fromkeys(DERIVED_FROM))


def by_label(problem: Problem, values: Any) -> dict[str, Any]:
    """A value that is given for a holds for a[A], a[B] and the rest, unless they have their own."""
    for name in values.keys() - problem.names - set(VARIABLES):
        raise ValueError(f"{name} is not among the parameters, {', '.join(problem.names[:20])}.")
    owners = (VARIABLES[j] for j in problem.owners)
    named = ((name, name if name in values else each) for name, each in zip(problem.names, owners))
    return {name: values[key] for name, key in named if key in values}


def start_by_label(problem: Problem, start: Any) -> Any:
    """The start for each label. One that is held at a value starts there."""
    if np.ndim(start) == 1 and len(start) == len(VARIABLES) and not hasattr(start, "keys"):
        start = dict(zip(VARIABLES, start))
    if start is not None and not hasattr(start, "keys"):
        return start
    held = {problem.names[k]: problem.low[k] for k in np.flatnonzero(problem.low == problem.high)}
    return by_label(problem, dict({} if start is None else start)) | held


def places_of(data: Any, names: Any) -> list[Any]:
    """For each parameter of the model, where among these names each row of data finds its value."""
    at, places = {name: k for k, name in enumerate(names)}, []
    for name in VARIABLES:
        labels, codes = labels_of(data, GROUPS[name]) if name in GROUPS else ([], 0)
        wanted = [f"{name}[{label}]" for label in labels] if name in GROUPS else [name]
        for each in (each for each in wanted if each not in at):
            raise ValueError(f"there is no fitted value for {each}.")
        places.append(np.array([at[each] for each in wanted], int)[codes])
    return places
