"""Lists the public surface of the running code, one line for each name that a program may rely on."""

import contextlib
import io
import re

from pocketleaf.cli import main
from pocketleaf.web.routes import ROUTES
from tests.release.stored import MEMORY, bearer
from tests.support.server import command


def surface(server, folder, token):
    """`server` serves a release's data, which this changes."""
    return {
        *commands(),
        *settings(folder),
        *routes(),
        *description(server),
        *tools(server, token),
        *replies(server, token),
    }


def commands(*words):
    if words == ("hook",):
        usage = command("hook", "--help").stdout
    else:
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
            main([*words, "--help"])
        usage = printed.getvalue()
    name = " ".join(["pocketleaf", *words])
    yield f"command {name}"
    yield from (f"flag {name} {flag}" for flag in re.findall(r"\[(--[\w-]+)", usage))
    for word in re.findall(r"^    ([a-z][a-z-]*) ", usage, re.MULTILINE):
        yield from commands(*words, word)


def settings(folder):
    """The refusal of an unknown key lists the known ones."""
    for kind, text in {"setting": "x = 1", "source setting": '[sources.a]\nurl = "a"\nx = 1'}.items():
        (folder / "unknown.toml").write_text(text)
        refusal = command("doctor", "--config", folder / "unknown.toml").stderr
        known = refusal.partition("Known settings: ")[2].strip().rstrip(".")
        yield from (f"{kind} {name}" for name in known.split(", "))


def routes():
    return (f"route {route.method} {re.sub(r'{[^}]*}', '{}', route.path)}" for route in ROUTES)


def description(server):
    openapi = server.api("openapi.json")

    def resolved(part):
        while "$ref" in part:
            *_, section, name = part["$ref"].split("/")
            part = openapi["components"][section][name]
        return part

    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            if method == "parameters":
                continue
            name = f"{method.upper()} {path}"
            for parameter in map(resolved, operation.get("parameters", ())):
                yield f"parameter {name} {parameter['name']}"
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            yield from _inputs(f"body {name}", resolved(body.get("schema", {})))


def tools(server, token):
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    reply = server.client.post("/mcp", json=listing, headers=bearer(token) | {"Accept": "application/json"})
    for tool in reply.json()["result"]["tools"]:
        yield from _inputs(f"tool {tool['name']}", tool["inputSchema"])


def replies(server, token):
    found = []

    def ask(name, address=None, **options):
        method, path = name.split()
        headers = bearer(token) | options.pop("headers", {})
        reply = server.client.request(method, address or path, headers=headers, **options)
        assert reply.is_success or name.endswith("missing"), f"{name}: {reply.text}"
        found.extend(_fields(f"field {name} ", reply.json()))
        return reply.json()

    for path in ("/healthz", "/api/v1/status", "/api/v1/recent", "/api/v1/files", "/api/v1/missing"):
        ask(f"GET {path}")
    ask("GET /.well-known/agent.json")
    ask("GET /api/v1/search", params={"q": "hedge"})
    ask("GET /api/v1/files/{}", "/api/v1/files/notes")
    changes = [item["id"] for item in ask("GET /api/v1/review")["items"]]
    ask("GET /api/v1/entries/{change}", f"/api/v1/entries/{changes[0]}")
    entry = ask("POST /api/v1/recall", json={"query": "hedge trimmer"})["items"][0]["id"]
    ask("GET /api/v1/recall", params={"q": "hedge trimmer"})
    ask("POST /api/v1/hook", json={"prompt": "Where is the hedge trimmer?", "session_id": "one"})
    ask("GET /api/v1/entries/{}", f"/api/v1/entries/{entry}")
    ask("GET /api/v1/entries/{}/around", f"/api/v1/entries/{entry}/around")
    ask("POST /api/v1/entries/{}/outcome", f"/api/v1/entries/{entry}/outcome", json={"success": True})
    new = ask("POST /api/v1/remember", json={"text": "The pond freezes in January."})["id"]
    ask("POST /api/v1/entries/{}/keep", f"/api/v1/entries/{new}/keep")
    ask(
        "POST /api/v1/entries/{}/correct",
        f"/api/v1/entries/{new}/correct",
        json={"text": "It never freezes."},
    )
    decision = ask("POST /api/v1/entries/{}/forget", f"/api/v1/entries/{new}/forget")["decision"]
    ask("POST /api/v1/decisions/{}/undo", f"/api/v1/decisions/{decision}/undo")
    ask("POST /api/v1/review/keep")
    file = f"/api/v1/files/notes/{MEMORY}/new.txt"
    ask("PUT /api/v1/files/{}", file, content=b"New.", headers={"If-None-Match": "*"})
    trashed = ask("DELETE /api/v1/files/{}", file)["trash"]
    ask("POST /api/v1/trash/{}/restore", f"/api/v1/trash/{trashed}/restore")
    ask("POST /api/v1/sync")
    return found


def _inputs(prefix, schema):
    """A parameter that stops being optional breaks its callers as surely as one that goes."""
    for name, about in schema.get("properties", {}).items():
        yield f"{prefix} {name}: {about.get('type')}"
        yield from (f"{prefix} {name} = {choice}" for choice in about.get("enum", ()))
        if name not in schema.get("required", ()):
            yield f"{prefix} {name} is optional"


def _fields(prefix, value):
    if isinstance(value, list):
        for item in value:
            yield from _fields(prefix, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            # A name with a leading underscore was never documented.
            if not name.startswith("_"):
                yield prefix + name
            # A schema's own words are not fields of the reply.
            if name != "inputSchema":
                yield from _fields(f"{prefix}{name}.", item)
