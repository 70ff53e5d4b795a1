"""This module describes the server to programs. It needs no sign-in, so it says nothing about the library."""

from functools import cache
from importlib import resources
from importlib.metadata import version

import yaml
from starlette.responses import JSONResponse, Response

from pocketleaf.web.api.items import Json
from pocketleaf.web.visit import PublicVisit


def send_health(visit: PublicVisit) -> Response:
    return JSONResponse({"ok": True})


def send_openapi(visit: PublicVisit) -> Response:
    return JSONResponse(_openapi() | {"servers": [{"url": visit.urls.base or "/"}]})


def send_agent_card(visit: PublicVisit) -> Response:
    from pocketleaf.agents.tools import INSTRUCTIONS, TOOLS

    address = visit.public_origin + visit.urls.base
    return JSONResponse(
        {
            "name": "Pocketleaf",
            "description": INSTRUCTIONS,
            "version": version("pocketleaf"),
            "url": address,
            "authentication": {"schemes": [] if visit.site.settings.no_auth else ["bearer"]},
            "mcp": {"url": f"{address}/mcp", "transport": "streamable-http"},
            "openapi": f"{address}/api/v1/openapi.json",
            "tools": [
                {"name": name, "description": tool.description(), "inputSchema": tool.input_schema()}
                for name, tool in TOOLS.items()
            ],
        }
    )


@cache
def _openapi() -> Json:
    text = resources.files(__package__).joinpath("openapi.yaml").read_text(encoding="utf-8")
    description: Json = yaml.safe_load(text)
    description["info"]["version"] = version("pocketleaf")
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            if method != "parameters":
                operation["responses"]["default"] = {"$ref": "#/components/responses/Error"}
            if "x-tool" in operation:
                operation.update(_describe_tool(operation["x-tool"], path, method))
    return description


def _describe_tool(name: str, path: str, method: str) -> Json:
    """Return a tool's summary and its parameters, without those that the path holds."""
    from pocketleaf.agents.tools import TOOLS, RememberInConversation

    schema = (RememberInConversation if name == "remember" else TOOLS[name]).input_schema()
    properties = {key: each for key, each in schema["properties"].items() if f"{{{key}}}" not in path}
    required = [key for key in schema["required"] if key in properties]
    if method == "get":
        parameters = [
            {"name": key, "in": "query", "required": key in required, "schema": each}
            for key, each in properties.items()
        ]
        return {"summary": TOOLS[name].description(), "parameters": parameters}
    content = {"application/json": {"schema": schema | {"properties": properties, "required": required}}}
    return {"summary": TOOLS[name].description(), "requestBody": {"required": True, "content": content}}
