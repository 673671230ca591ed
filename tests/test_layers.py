"""Imports run one way through the stages."""

import ast
import graphlib
from pathlib import Path

import symgd.templates

import symgd

ORDER = """errors version wording disk formula table read derive emit driver teach run show pictures
extrema fitting web cli""".split()  # noqa: SIM905
PACKAGE = Path(symgd.__file__).parent
TEMPLATES = Path(symgd.templates.__file__).parent


def imported(path, package):
    """By any form of import, at the top of the file or inside a function."""
    for each in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(each, ast.Import | ast.ImportFrom):
            assert not getattr(each, "level", 0), f"{path} has a relative import"
            prefix = f"{each.module}." if isinstance(each, ast.ImportFrom) else ""
            names = (prefix + alias.name for alias in each.names)
            inside = (name.removeprefix(package) for name in names if name.startswith(package))
            yield from (name.split(".")[0] for name in inside)


def test_each_stage_imports_only_from_those_before_it():
    files = [
        path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or "__" not in path.stem
    ]
    stages = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in files}
    assert set(stages.values()) == set(ORDER)
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path, stage in stages.items()
        for other in imported(path, "symgd.")
        if ORDER.index(other) > ORDER.index(stage)
    ]
    assert not backwards


def test_each_part_of_teach_imports_only_from_those_before_it():
    parts = "arithmetic working typed judging iterates matrices kinds marking".split()  # noqa: SIM905
    for place, part in enumerate(parts):
        for path in (PACKAGE / "teach" / part).glob("*.py"):
            assert set(imported(path, "symgd.teach.")) <= set(parts[: place + 1]), path


def import_graph():
    """For each module, those of the project that it names, even under TYPE_CHECKING."""
    paths = {}
    for root, folder in ("symgd", PACKAGE), ("symgd.templates", TEMPLATES):
        for path in folder.rglob("*.py"):
            parts = (root, *path.relative_to(folder).with_suffix("").parts)
            paths[".".join(parts)] = path
    modules = {name.removesuffix(".__init__") for name in paths}

    def needs(name):
        for each in ast.walk(ast.parse(paths[name].read_text(encoding="utf-8"))):
            if isinstance(each, ast.Import):
                yield from (alias.name for alias in each.names)
            elif isinstance(each, ast.ImportFrom):
                base = ".".join([*name.split(".")[: -each.level], *filter(None, [each.module])])
                inner = (f"{base}.{alias.name}" for alias in each.names)
                yield from (module if module in modules else base for module in inner)

    return {name.removesuffix(".__init__"): modules.intersection(needs(name)) for name in paths}


def test_no_imports_run_in_a_circle():
    graph = import_graph()
    assert "symgd.templates.formula" in graph["symgd.templates.loop"]
    assert "symgd.run.minima" in graph["symgd.cli.run"]
    graphlib.TopologicalSorter(graph).prepare()  # Its error names the circle.


def test_the_templates_import_nothing_else_of_the_project():
    for name, needs in import_graph().items():
        if name.startswith("symgd.templates"):
            assert all(each.startswith("symgd.templates") for each in needs), name
