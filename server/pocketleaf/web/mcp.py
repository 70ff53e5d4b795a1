"""`/mcp`: checks who is asking, then hands the request to the MCP SDK."""

import json
from importlib import import_module

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from pocketleaf.web.visit import Visit

SESSION_HEADER = "Mcp-Session-Id"


async def answer_mcp(visit: Visit) -> Response:
    body, conversations = await visit.request.body(), visit.site.conversations
    method = _method_in(body)
    begun = conversations.begin(visit.access) if method in ("initialize", "server/discover") else ""
    conversation = conversations.of(visit.access, visit.request.headers.get(SESSION_HEADER, ""))
    return _Handover(visit, body, conversation, begun if method == "initialize" else "")


class _Handover(Response):
    def __init__(self, visit: Visit, body: bytes, conversation: str, new_session: str) -> None:
        super().__init__()
        self._access, self._conversation, self._new_session = visit.access, conversation, new_session
        self._unread = [{"type": "http.request", "body": body}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return self._unread.pop() if self._unread else await receive()

        async def send_with_session(message: Message) -> None:
            if message["type"] == "http.response.start" and self._new_session:
                MutableHeaders(scope=message)[SESSION_HEADER] = self._new_session
            await send(message)

        # The SDK takes a second and 40 MB to load, which only a server that agents use should pay.
        over_http = await run_in_threadpool(import_module, "pocketleaf.agents.over_http")
        await over_http.serve(self._access, self._conversation, scope, receive_again, send_with_session)


def _method_in(body: bytes) -> object:
    try:
        return json.loads(body)["method"]
    except (ValueError, TypeError, KeyError, RecursionError):
        # The SDK says what is wrong with it.
        return None
