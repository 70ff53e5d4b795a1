import re

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from pocketleaf.model import Kind
from pocketleaf.web.routes import ROUTES


@pytest.fixture(scope="module")
def description(memory_server):
    with memory_server.stranger() as stranger:
        return stranger.get(stranger.get("/.well-known/agent.json").json()["openapi"]).json()


def operations(description):
    paths = description["paths"]
    return {(method.upper(), path) for path in paths for method in paths[path] if method != "parameters"}


def test_openapi_is_valid_and_has_exactly_the_routes(description):
    routed = {
        (method, re.sub(r":\w+}", "}", route.path).rstrip("/"))
        for route in ROUTES
        for method in [route.method]
        if route.path.startswith("/api/")
    }

    validate(description)
    assert operations(description) == routed, "Describe each route in web/api/openapi.yaml."
    assert description["components"]["schemas"]["Kind"]["enum"] == list(Kind)


def test_every_reply_matches_its_schema(description, memory_server):
    registry, called = Registry().with_resource("api", DRAFT202012.create_resource(description)), set()

    def call(method, template, target="", **options):
        path = f"/api/v1/{template}"
        reply = memory_server.client.request(method, re.sub(r"{\w+}", str(target), path), **options)
        described = description["paths"][path][method.lower()]["responses"][str(reply.status_code)]
        place = f"#/paths/{path.replace('/', '~1')}/{method.lower()}/responses/{reply.status_code}"
        schema = {"$ref": f"api{described.get('$ref', place)}/content/application~1json/schema"}
        Draft202012Validator(schema, registry=registry).validate(reply.json())
        called.add((method, path))
        return reply.json()

    for path in ("openapi.json", "status", "recent", "projects", "conversations", "files"):
        call("GET", path)
    call("POST", "sync")
    call("GET", "search", params={"q": "quinces"})
    entry = call("POST", "remember", json={"text": "Sundials need levelling.", "kind": "skill"})["id"]
    assert call("GET", "recall", params={"query": "sundials"})["items"]
    assert call("POST", "recall", json={"query": "sundials"})["items"]
    assert call("POST", "hook", json={"prompt": "level the sundials"})
    assert call("GET", "entries/{id}", entry)["trust"] == "unconfirmed"
    call("GET", "entries/{id}/around", entry)
    assert call("POST", "entries/{id}/cues", entry, json={"when": ["what time is it"]})["when"]
    call("POST", "entries/{id}/outcome", entry, json={"success": True})
    quotes = [{"conversation": "s", "text": "Turn0 on grafting"}]
    proposal = call("POST", "proposals", json={"text": "Graft in March.", "quotes": quotes})["id"]
    call("GET", "entries/{id}", proposal)
    assert call("GET", "review")["items"]
    assert call("GET", "review", params={"by": "file"})["items"]
    call("POST", "decisions/{number}/undo", call("POST", "review/keep")["decision"])
    call("POST", "entries/{id}/keep", entry)
    call("POST", "entries/{id}/correct", entry, json={"text": "Sundials need a level base."})
    call("POST", "entries/{id}/forget", entry)
    call("POST", "entries/{id}/forget", proposal)
    call("GET", "archive")
    call("POST", "erase", json={"text": "Turn0 on grafting"})
    call("PUT", "files/{location}", "notes/described.md", content=b"x", headers={"If-None-Match": "*"})
    call("GET", "files/{location}", "notes")
    call("POST", "trash/{id}/restore", call("DELETE", "files/{location}", "notes/described.md")["trash"])
    call("POST", "move", json={"from": "notes/described.md", "to": "notes/moved.md"})

    # Only a server that was read-only before has decisions to write.
    called.add(("POST", "/api/v1/review/write"))
    called.add(("DELETE", "/api/v1/archive/{location}"))
    # Links and uploads have tests of their own.
    assert called == {each for each in operations(description) if not re.search("/link|/uploads", each[1])}


def test_the_agent_card_names_the_tools_and_nothing_private(memory_server):
    with memory_server.stranger() as stranger:
        reply = stranger.get("/.well-known/agent.json")

    assert reply.json()["mcp"]["url"] == f"{memory_server.url}/mcp"
    assert len(reply.json()["tools"]) == 9
    assert "shelf" not in reply.text
