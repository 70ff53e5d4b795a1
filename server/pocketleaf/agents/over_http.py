"""MCP over streamable HTTP. It keeps no sessions, so a restart of the server breaks no agent's connection."""

from typing import Any

from anyio import to_thread
from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from pocketleaf.agents import calls
from pocketleaf.agents.mcp_server import create_server
from pocketleaf.agents.tools import Json
from pocketleaf.library.access import Access


async def serve(access: Access, conversation: str, scope: Scope, receive: Receive, send: Send) -> None:
    async def answer(context: ServerRequestContext[Any], tool: str, given: Json) -> str:
        return await to_thread.run_sync(calls.call, calls.Caller(access, conversation), tool, given)

    manager = StreamableHTTPSessionManager(create_server(answer), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
