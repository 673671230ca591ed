"""What is imported is declared, and advice on installing never names a registry's package."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SOURCES = [*(ROOT / "symgd").rglob("*.py"), *(ROOT / "templates").rglob("*.py")]


def plain(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported(path):
    for each in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(each, ast.Import):
            yield from (alias.name.split(".")[0] for alias in each.names)
        elif isinstance(each, ast.ImportFrom) and not each.level:
            yield each.module.split(".")[0]


def test_every_imported_package_is_declared():
    extras = PROJECT["project"]["optional-dependencies"]
    for_users = (extras[name] for name in extras.keys() - {"test", "lint", "bench"})
    declared = {plain(each) for group in for_users for each in group}
    declared |= {plain(each) for each in PROJECT["project"]["dependencies"]}
    modules = {name for path in SOURCES for name in imported(path)}
    homes = packages_distributions()
    for module in modules - sys.stdlib_module_names - {"symgd", "templates"}:
        assert declared & {plain(home) for home in homes.get(module, [module])}, module


def test_advice_on_installing_gives_a_path():
    for path in [*SOURCES, *ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        text = path.read_text(encoding="utf-8")
        assert not re.search(r"symgd\[|pip install( -\S+)* \W?symgd", text), path


def test_a_wheel_holds_every_package():
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in SOURCES}
    packages = {re.sub("^templates", "symgd.templates", folder) for folder in folders}
    assert packages == {*PROJECT["tool"]["setuptools"]["packages"]}
