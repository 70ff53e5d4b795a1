"""This module runs `pocketleaf mcp`, which passes MCP calls on standard input to a running server."""

import asyncio
import os
import secrets
from argparse import Namespace
from typing import Any

import httpx2
from mcp.server.stdio import stdio_server

from pocketleaf.agents.mcp_server import create_server
from pocketleaf.cli.hook import DEFAULT_URL
from pocketleaf.errors import BadInput, Offline, PocketleafError

TIMEOUT_SECONDS = 60


def run_mcp(given: Namespace) -> None:
    url = given.url or os.environ.get("POCKETLEAF_URL") or DEFAULT_URL
    token = os.environ.get("POCKETLEAF_TOKEN", "").strip()
    if not url.startswith(("http://", "https://")):
        raise BadInput(f"--url has to be the server's address, such as {DEFAULT_URL}.")
    if not (token.isascii() and token.isprintable()):
        raise BadInput("POCKETLEAF_TOKEN is not a token. Paste it again.")
    asyncio.run(_serve(url.rstrip("/").removesuffix("/mcp"), token))


async def _serve(url: str, token: str) -> None:
    # A client starts this once for each conversation.
    headers = {"Accept": "application/json, text/event-stream", "Mcp-Session-Id": secrets.token_hex(16)}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    async with httpx2.AsyncClient(headers=headers, timeout=TIMEOUT_SECONDS, trust_env=False) as client:

        async def call(tool: str, arguments: dict[str, Any]) -> str:
            params = {"name": tool, "arguments": arguments}
            try:
                response = await client.post(
                    f"{url}/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                )
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                cause = str(error) or type(error).__name__
                raise Offline(f"Pocketleaf does not answer at {url} ({cause}). Is it running?") from None
            return _read_reply(response, url)

        server = create_server(call)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


def _read_reply(response: httpx2.Response, url: str) -> str:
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
