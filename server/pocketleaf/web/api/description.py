"""What is on offer, for programs. It needs no sign-in, so it says nothing about this library."""

from functools import cache
from importlib import resources
from importlib.metadata import version

import yaml
from starlette.responses import JSONResponse, Response

from pocketleaf.agents.tools import CONVERSATION, INSTRUCTIONS, TOOLS, Json, Tool
from pocketleaf.web import guards
from pocketleaf.web.visit import PublicVisit


def send_openapi(visit: PublicVisit) -> Response:
    return JSONResponse(_openapi() | {"servers": [{"url": visit.urls.base or "/"}]})


def send_agent_card(visit: PublicVisit) -> Response:
    address = guards.public_address(visit.request, visit.site.settings)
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
                {"name": tool.name, "description": tool.description, "inputSchema": tool.schema}
                for tool in TOOLS.values()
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
                operation.update(
                    _of_tool(TOOLS[operation["x-tool"]], path, method) if "x-tool" in operation else {}
                )
    return description


def _of_tool(tool: Tool, path: str, method: str) -> Json:
    parameters = [parameter for parameter in tool.parameters if f"{{{parameter.name}}}" not in path]
    if method == "get":
        listed = [
            {"name": one.name, "in": "query", "required": one.required, "schema": one.schema}
            for one in parameters
        ]
        return {"summary": tool.description, "parameters": listed}
    body = Tool(tool.name, "", (*parameters, *[CONVERSATION] * (tool.name == "remember")))
    content = {"application/json": {"schema": body.schema}}
    return {"summary": tool.description, "requestBody": {"required": True, "content": content}}
