"""The tools as an MCP server, whichever way it is reached."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from pocketleaf.agents.tools import INSTRUCTIONS, TOOLS, Json
from pocketleaf.content.text import clean
from pocketleaf.errors import PocketleafError

Answer = Callable[[ServerRequestContext[Any], str, Json], Awaitable[str]]


def create_server(answer: Answer) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=types.ToolAnnotations(
                        read_only_hint=not tool.writes, destructive_hint=False, open_world_hint=False
                    ),
                )
                for tool in TOOLS.values()
            ]
        )

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            text, failed = await answer(context, clean(params.name), clean(params.arguments or {})), False
        except PocketleafError as error:
            # As a result, so that the model sees what to do differently.
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    server: Server[Any] = Server(
        "pocketleaf",
        version=version("pocketleaf"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # Its only middleware reports to OpenTelemetry.
    server.middleware.clear()
    return server
