"""pyproject.toml declares every library that the source imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


def normalized(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_modules():
    for file in (CHECKOUT / "server").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_every_imported_library_is_declared():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = (each for extra in project["optional-dependencies"].values() for each in extra)
    declared = set(map(normalized, [*project["dependencies"], *extras]))
    packages = {module.partition(".")[0] for module in imported_modules()}
    libraries = packages - sys.stdlib_module_names - {"pocketleaf", "_typeshed"}
    distributions = packages_distributions()

    assert "whoosh" in libraries
    assert [name for name in libraries if declared.isdisjoint(map(normalized, distributions[name]))] == []
