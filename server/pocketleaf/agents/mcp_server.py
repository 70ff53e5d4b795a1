"""This module offers the tools as an MCP server, for HTTP and for standard input and output."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from pocketleaf.agents.tools import INSTRUCTIONS, REFLECT, REFLECT_DESCRIPTION, TOOLS
from pocketleaf.content.text import clean
from pocketleaf.errors import PocketleafError

# Takes a tool's name and its arguments, and returns the reply.
CallTool = Callable[[str, dict[str, Any]], Awaitable[str]]


def create_server(call: CallTool) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description(),
                    input_schema=tool.input_schema(),
                    annotations=types.ToolAnnotations(
                        read_only_hint=not tool.writes, destructive_hint=False, open_world_hint=False
                    ),
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            text, failed = await call(clean(params.name), clean(params.arguments or {})), False
        except PocketleafError as error:
            # It is sent as a result, so that the model sees what to do differently.
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def list_prompts(context: ServerRequestContext[Any], params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[types.Prompt(name="reflect", description=REFLECT_DESCRIPTION)]
        )

    async def get_prompt(
        context: ServerRequestContext[Any], params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if params.name != "reflect":
            raise MCPError(types.INVALID_PARAMS, "The only prompt is called reflect.")
        message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=REFLECT))
        return types.GetPromptResult(description=REFLECT_DESCRIPTION, messages=[message])

    server: Server[Any] = Server(
        "pocketleaf",
        version=version("pocketleaf"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    # Its only middleware reports to OpenTelemetry.
    server.middleware.clear()
    return server


async def serve_http(call: CallTool, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer one HTTP request. No session is kept, so a restart of the server breaks no connection."""
    manager = StreamableHTTPSessionManager(create_server(call), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
