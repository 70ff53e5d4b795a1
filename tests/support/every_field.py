"""Requests that put one value into each query, form and JSON field that a route's code reads.

The fields are found in the source, so a new one is tried without anyone thinking of it.
"""

import inspect
import re
import sys
from functools import cache
from pathlib import Path

import pocketleaf
from pocketleaf.agents.tools import TOOLS
from pocketleaf.web.routes import ROUTES
from tests.support.every_route import MEMBERS, MINE, Json, tool

_READ = re.compile(
    r"""(?:query|form|options|body|fields)(?:\.get|\.getlist)?[(\[]"([\w-]+)"
    | \.(?:values|choices?|whole_number|number)\("(\w+)"
    | "(\w+)"\ (?:not\ )?in\ [\w.]*(?:query|form|options)""",
    re.VERBOSE,
)
# Routes that show a file hand their query to its type's view.
_VIEWS = [
    *Path(pocketleaf.__file__).parent.glob("filetypes/*.py"),
    *Path(pocketleaf.__file__).parent.glob("rendering/*.py"),
]
# Every route can read these, and none of them names anything. `done` takes only the number of a decision.
_PAGING = {"rows", "limit", "cursor"}
_OWN_FILES = {"rendition": "family/own.png", "zip": "family", "select": "family", "places": "family"}


def _fields_in(text):
    return {"".join(groups) for groups in _READ.findall(text)}


@cache
def _fields_of(module):
    """Those that the module reads, and the modules of the web package that it imports."""
    text = inspect.getsource(module)
    found = _fields_in(text)
    if "ViewRequest(" in text:
        found.update(*(_fields_in(path.read_text()) for path in _VIEWS))
    for value in vars(module).values():
        other = value if inspect.ismodule(value) else sys.modules.get(getattr(value, "__module__", None))
        if (
            other not in (None, module)
            and other.__name__.startswith("pocketleaf.web.")
            and not other.__name__.startswith(f"{module.__name__}.")
        ):
            found |= _fields_of(other)
    return found


def fields_of(route, value):
    passed_over = _PAGING if value == "{decision}" else {*_PAGING, "done"}
    return sorted(_fields_of(inspect.getmodule(route.handler)) - passed_over)


def guest_requests(link, value):
    """`link` shares a folder that holds `own.png` and `garden.md`."""
    for route in ROUTES:
        if route.path.startswith("/s/") and route.method == "GET":
            path = "own.png" if "rendition" in route.path else "" if "zip" in route.path else "garden.md"
            address = route.path.replace("/s/{secret}", link).replace("{path:any}", path)
            yield from (("GET", f"{address}?{field}={value}") for field in fields_of(route, value))


def member_requests(own_entry, value):
    """Each aims at something that the asker may have, so that only the field can be at fault."""
    for route in ROUTES:
        name = f"{route.method} {re.sub(r':[a-z]+}', '}', route.path)}"
        if name not in MEMBERS or name in (
            "POST /sign-out",
            "POST /account/sign-out-everywhere",
            "POST /mcp",
        ):
            continue
        address = route.path.replace("{location:any}", _OWN_FILES.get(route.path.split("/")[1], MINE))
        address = re.sub(r"{\w+:int}", "0", address).replace("{id}", own_entry)
        usual = next((request[1] for request in MEMBERS[name] if isinstance(request, tuple)), {})
        usual = usual if isinstance(usual, dict) else {}
        known = {key: text for key, text in usual.items() if "{" not in f"{key}{text}"}
        parameters = (
            [name for each in TOOLS.values() for name in each.model_fields] if isinstance(usual, Json) else []
        )
        for field in {*fields_of(route, value), *usual, *parameters}:
            if route.method == "GET":
                yield "GET", f"{address}?{field}={value}"
            else:
                yield route.method, f"{address}?{field}={value}", type(usual)(known | {field: value})
    for name, each in TOOLS.items():
        usual = {"query": "hedge", "text": "Cut the hedge.", "id": own_entry, "success": True}
        yield from (("POST", *tool(name, **usual | {field: value})) for field in each.model_fields)
