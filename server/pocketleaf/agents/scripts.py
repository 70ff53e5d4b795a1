"""`/connect.py` and `/link.py` run on other computers. Each is joined from modules of this package.

Those modules use only Python 3.9's standard library and names that they import from each other. No two have
the same top-level name. Neither script holds a secret.
"""

import re
from functools import cache
from importlib import resources

_INSTALLER = ("agents/hooked_events", "agents/installer")
# The hook comes first, so that a prompt waits for none of the imports of the rest.
_LINK = (
    *("link/__init__", "cli/hook", "link/hook", *_INSTALLER),
    *("settings/allow_list", "settings/agent_folders", "settings/cleanup"),
    *("link/config", "link/projects", "link/files", "link/connection", "link/uploads", "link/writes"),
    *("link/exchange", "link/service", "link/command"),
)
_FUTURE = "from __future__ import annotations\n"
_DOCSTRING = re.compile(r'\A"""(.*?)"""\n', re.DOTALL)
_ONLY_IN_PACKAGE = re.compile(
    r"^from (?:__future__|pocketleaf\S*) import (?:\([^)]*\)|.*)\n"
    r'|^if __name__ == "__main__":\n    run_hook\(sys.argv\[1:\]\)\n',
    re.MULTILINE,
)


@cache
def connect_script() -> str:
    return f"{_FUTURE}\n{''.join(map(_section, _INSTALLER))}connect_one({_source('cli/hook')!r})\n"


@cache
def link_script() -> str:
    return f"{_source(_LINK[0])}\n{_FUTURE}\n{''.join(map(_section, _LINK[1:])).rstrip()}\n"


def _section(module: str) -> str:
    """Return a module's code, with its docstring as the heading."""

    def heading(docstring: re.Match[str]) -> str:
        return "".join(f"# {line}".rstrip() + "\n" for line in ("=" * 108, *docstring[1].strip().split("\n")))

    code = _DOCSTRING.sub(heading, _ONLY_IN_PACKAGE.sub("", _source(module)))
    return re.sub(r"\n{4,}", "\n\n\n", code).strip() + "\n\n\n"


def _source(module: str) -> str:
    return resources.files("pocketleaf").joinpath(f"{module}.py").read_text(encoding="utf-8")
