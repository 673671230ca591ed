"""Gather from the templates just the definitions that some roots need, specialised and printed."""

import ast
import builtins
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from symgd.emit.passes.fold import fold
from symgd.emit.passes.inline import inline
from symgd.emit.passes.printer import source
from symgd.emit.passes.prune import prune
from symgd.emit.passes.spread import Groups, spread
from symgd.emit.passes.syntax import (
    altered,
    declares,
    expression,
    fresh,
    load,
    names,
    parameters,
    parse,
    refuse,
    renamed,
    rewrite,
    statements,
    variables,
    without_docstring,
)
from symgd.emit.passes.vectors import Types
from symgd.emit.passes.wire import Wiring, wire


class Template(NamedTuple):
    about: str  # its docstring
    definitions: dict[str, Any]
    imports: dict[str, str]  # for each name, the line that imports it from outside the templates


class Definition(NamedTuple):
    name: str
    file: str
    text: str
    imports: list[str]


@cache
def template(file: str) -> Template:
    """A file such as "methods/adam". What it takes from other templates goes by its bare name."""
    text = files("symgd.templates").joinpath(f"{file}.py").read_text(encoding="utf-8")
    return template_of(text, f"templates/{file}.py")


def template_of(text: str, file: str) -> Template:
    body = parse(text, file)
    definitions, imports, siblings = {}, {}, set()

    def bare(node: Any) -> Any:
        is_sibling = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in siblings
        return load(node.attr) if is_sibling else node

    for each in body:
        match each:
            case ast.Import([alias]):
                imports[alias.asname or alias.name] = ast.unparse(each)
            case ast.ImportFrom(str(module), aliases, 0):
                imports |= {alias.name: f"from {module} import {alias.name}" for alias in aliases}
            case ast.ImportFrom(None, aliases):
                siblings |= {alias.name for alias in aliases}
            case (
                ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.Assign([ast.Name(name)])
                | ast.AnnAssign(ast.Name(name))
            ):
                definitions[name] = rewrite(each, bare) if siblings else each
    return Template(ast.get_docstring(ast.Module(body, [])) or "", definitions, imports)


@dataclass
class Linker:
    """The templates share one namespace, with the names that the layout defines."""

    templates: Sequence[Template]
    constants: Mapping[str, Any] = field(default_factory=dict)
    groups: Groups = field(default_factory=dict)
    wiring: Wiring = field(default_factory=Wiring)
    inlined: Collection[str] = ()  # functions that are copied into their callers
    external: Collection[str] = ()  # that the layout defines
    lower: Callable[[str, Any, Types], Any] = lambda name, tree, types: tree

    def __post_init__(self) -> None:
        self.table = {name: d for each in self.templates for name, d in each.definitions.items()}
        for each in self.templates:
            for name, hidden in each.definitions.items():
                self._check_alone(name, hidden, self.table[name])
        self.imports = {
            name: line for each in self.templates for name, line in each.imports.items()
        }
        self.types = {name: _type(each) for name, each in self.table.items()}
        self.types |= dict.fromkeys({*self.external} - self.types.keys())
        self.specialised = cache(self._specialised)
        self.lowered = cache(lambda name: self.lower(name, self.specialised(name), self.types))

    def link(self, roots: Iterable[str], compiled: Iterable[str] = ()) -> list[Definition]:
        """In the order of the templates. What `compiled` leads to is marked for numba."""
        marked, found = self._reached(compiled), self._reached([*compiled, *roots])
        definitions = []
        for name in filter(found.__contains__, self.table):
            tree = found[name]
            imports = [self.imports[each] for each in sorted(_globals(tree) & self.imports.keys())]
            if name in marked and isinstance(tree, ast.FunctionDef):
                tree = altered(tree, decorator_list=[load("compiled")])
            definitions.append(Definition(name, tree.file, source([tree]), imports))
        return definitions

    def _reached(self, roots: Iterable[str]) -> dict[str, Any]:
        """The definitions that the roots lead to. A class keeps only the methods that are named."""
        found: dict[str, Any] = {}
        pending = [(name, self.table[name]) for name in roots]
        named, waiting = set[str](), list[Any]()
        while pending:
            name, user = pending.pop()
            if name not in self.table:
                refuse(user, f"{name} is not defined.")
            if name not in found and name not in self.external and not declares(self.table[name]):
                tree = found[name] = self.lowered(name)
                is_class = isinstance(tree, ast.ClassDef)
                waiting += [*tree.bases, *tree.body] if is_class else [tree]
            while ready := [each for each in waiting if _is_wanted(each, named)]:
                waiting = [each for each in waiting if each not in ready]
                for each in ready:
                    named |= {
                        node.attr for node in ast.walk(each) if isinstance(node, ast.Attribute)
                    }
                    pending += [
                        (used, each)
                        for used in sorted(_globals(each) - {*self.imports, *self.external})
                    ]
        return {
            name: altered(tree, body=[each for each in tree.body if each not in waiting])
            if isinstance(tree, ast.ClassDef)
            else tree
            for name, tree in found.items()
        }

    def _check_alone(self, name: str, *both: Any) -> None:
        """A method or a rule must not define a name that another template does, unless alike."""
        for mine, other in both, both[::-1]:
            if _is_part(mine) and mine.file != other.file and ast.dump(mine) != ast.dump(other):
                refuse(mine, f"{other.file} defines {name} too. Rename it.")

    def _check_kept(self, loop: ast.FunctionDef) -> None:
        """What the parts keep becomes the loop's own, so it must clash with nothing there."""
        held = [m for name in variables(loop) for m in self.groups.get(name, [name])]
        for part, results in (pair for pairs in self.wiring.parts.values() for pair in pairs):
            for name in sorted(names(results or [])):
                if held.count(name) > 1:
                    refuse(part, f"{name} is taken by the loop, a setting or a rule. Rename it.")

    def _specialised(self, name: str) -> Any:
        def lookup(callee: str) -> Any:
            return self.specialised(callee) if callee in self.inlined else None

        def finish(node: Any) -> Any:
            return prune(inline(node, lookup)) if isinstance(node, ast.FunctionDef) else node

        tree = fold(self.table[name], self.constants)
        if "locals" in names(tree):
            self._check_kept(tree)
        if _is_part(tree) and isinstance(tree, ast.FunctionDef):
            tree = _apart(tree, self.groups)
        tree = spread(wire(tree, self.wiring), self.groups)
        if isinstance(tree, ast.ClassDef):
            bases = [getattr(base, "value", base) for base in tree.bases]  # Less their types.
            return altered(tree, bases=bases, body=[*map(finish, tree.body)])
        return finish(tree)


def _is_part(definition: Any) -> bool:
    return bool(definition.file.startswith(("templates/methods/", "templates/stops/")))


def _apart(part: ast.FunctionDef, groups: Groups) -> Any:
    """With other names for those of its own variables that only happen to be a group's."""
    opens = getattr(part, "slot", "") in ("prepare", "open_tally")  # It names what is kept.
    shared = {each.arg for each in parameters(part)} | names(part.body[-1:] * opens)
    own = (names(part, ast.Store) - shared) & groups.keys()
    return renamed(part, {name: load(fresh(name, {*names(part), *groups})) for name in own})


def _is_wanted(part: Any, named: set[str]) -> bool:
    name = getattr(part, "name", "__")
    is_method = bool(getattr(part, "col_offset", 0))
    return not is_method or name.startswith("__") or name in named


def _type(definition: Any) -> ast.expr | None:
    if isinstance(definition, ast.Assign):
        is_number = isinstance(getattr(definition.value, "operand", definition.value), ast.Constant)
        return expression("float") if is_number else None
    return getattr(definition, "returns", None)


def _globals(tree: Any) -> set[str]:
    """The names that a definition takes from its module. Types are not printed, so do not count."""
    if isinstance(tree, ast.ClassDef):
        return set().union(*map(_globals, [*tree.bases, *without_docstring(tree.body)]))
    own = {getattr(each, "name", "") for each in statements([tree])}

    def untyped(node: Any) -> Any:
        if isinstance(node, ast.arg):
            own.add(node.arg)
        typed = {"annotation", "returns"}.intersection(node._fields)
        return altered(node, **dict.fromkeys(typed))

    tree = rewrite(tree, untyped)
    used = names(tree, ast.Load) - names(tree, ast.Store) - own - vars(builtins).keys()
    return {name for name in used if name.isidentifier()}
