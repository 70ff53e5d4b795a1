"""The agents' tools, through the official MCP client or the JSON API."""

import asyncio
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from html import unescape

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def connect_page(server, name, *sources, right="write"):
    """What the Connect an agent screen shows once it has made a token."""
    chosen = sources or [source["name"] for source in server.api("status")["sources"]]
    form = {"name": name, "right": right} | {f"source:{source}": "on" for source in chosen}
    return server.client.post("/connect", data=form).text


def make_token(server, name, *sources, right="write"):
    return re.search(r"leaf_[\w-]{32}", connect_page(server, name, *sources, right=right))[0]


def paste_for(server, agent):
    """The line that connects an agent, with a new token."""
    return unescape(re.search(rf"<pre>([^<]* {agent})</pre>", connect_page(server, agent))[1])


@asynccontextmanager
async def over_http(url, token, mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def over_stdio(url, token):
    arguments = ["-m", "pocketleaf", "mcp", "--url", url]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, env={"POCKETLEAF_TOKEN": token})
    )


async def answer(client, tool, **given):
    """A failure's text starts with `error: `."""
    result = await client.call_tool(tool, given)
    return "error: " * bool(result.is_error) + result.content[0].text


def converse(connection, *calls):
    """One conversation. Each call is a tool's name and its arguments."""

    async def talk():
        async with connection as client:
            return [await answer(client, tool, **given) for tool, given in calls]

    # Playwright keeps an event loop running in the test's own thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, talk()).result()


def ids_in(text):
    return re.findall(r"\bid=([0-9a-f]{20})", text)


class Agent:
    """A program with a token."""

    def __init__(self, server, name="Test agent", *sources, right="write"):
        self.server = server
        self.token = make_token(server, name, *sources, right=right)

    def post(self, path, **body):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.server.client.post(f"/api/v1/{path}", json=body, headers=headers)

    def remember(self, text, **more):
        return self.post("remember", text=text, **more).raise_for_status().json()

    def recall(self, query, **more):
        return self.post("recall", query=query, **more).raise_for_status().json()["items"]

    def texts(self, query, **more):
        return [item["text"] for item in self.recall(query, **more)]

    def report(self, entry, *successes, **more):
        replies = [self.post(f"entries/{entry}/outcome", success=one, **more) for one in successes]
        return replies[-1].raise_for_status().json()

    def call(self, tool, **given):
        """An MCP tool, without the client's start-up."""
        message = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool, "arguments": given},
        }
        headers = {"Authorization": f"Bearer {self.token}", "Accept": "application/json"}
        result = (
            self.server.client.post("/mcp", json=message, headers=headers).raise_for_status().json()["result"]
        )
        return "error: " * bool(result.get("isError")) + result["content"][0]["text"]
