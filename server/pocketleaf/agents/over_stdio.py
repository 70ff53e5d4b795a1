"""MCP on standard input and output. Each call is passed on to a running server."""

import secrets
from typing import Any

import httpx2
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server

from pocketleaf.agents.mcp_server import create_server
from pocketleaf.agents.tools import Json
from pocketleaf.errors import Offline, PocketleafError

TIMEOUT_SECONDS = 60


async def serve(url: str, token: str) -> None:
    # A client starts this once for each conversation.
    headers = {"Accept": "application/json, text/event-stream", "Mcp-Session-Id": secrets.token_hex(16)}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    async with httpx2.AsyncClient(headers=headers, timeout=TIMEOUT_SECONDS, trust_env=False) as client:

        async def answer(context: ServerRequestContext[Any], tool: str, given: Json) -> str:
            params = {"name": tool, "arguments": given}
            try:
                response = await client.post(
                    f"{url}/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                )
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                cause = str(error) or type(error).__name__
                raise Offline(f"Pocketleaf does not answer at {url} ({cause}). Is it running?") from None
            return _text_of(response, url)

        server = create_server(answer)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


def _text_of(response: httpx2.Response, url: str) -> str:
    if response.status_code == httpx2.codes.UNAUTHORIZED:
        raise PocketleafError(
            "POCKETLEAF_TOKEN is not set, or was revoked. Make a token under Connect an agent."
        )
    try:
        reply = response.json()
        if error := reply.get("error"):
            raise PocketleafError(error if isinstance(error, str) else error["message"])
        text, failed = reply["result"]["content"][0]["text"], reply["result"].get("isError")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Offline(
            f"{url} answered with status {response.status_code}, and not as Pocketleaf does."
        ) from None
    if failed:
        raise PocketleafError(text)
    return str(text)
