"""This module answers `/mcp` by handing the request to the MCP SDK, once the asker is known."""

import json
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pocketleaf.web.visit import Visit

SESSION_HEADER = "Mcp-Session-Id"


def answer_mcp(visit: Visit) -> ASGIApp:
    # The SDK takes a second and 40 MB to load, which only a server that agents use should pay.
    from pocketleaf.agents import calls, mcp_server

    sessions, method = visit.site.mcp_sessions, _method_in(visit.body)
    new_session = sessions.begin(visit.access) if method in ("initialize", "server/discover") else ""
    caller = sessions.caller(visit.access, visit.request.headers.get(SESSION_HEADER, ""))
    unread = [{"type": "http.request", "body": visit.body}]

    async def call(name: str, arguments: dict[str, Any]) -> str:
        return await run_in_threadpool(calls.call, caller, name, arguments)

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        async def send_with_session(message: Message) -> None:
            if message["type"] == "http.response.start" and method == "initialize":
                MutableHeaders(scope=message)[SESSION_HEADER] = new_session
            await send(message)

        await mcp_server.serve_http(call, scope, receive_again, send_with_session)

    return respond


def _method_in(body: bytes) -> object:
    try:
        return json.loads(body)["method"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None  # The SDK says what is wrong with it.
