import asyncio
import re
import socket
import subprocess
import sys

import pytest

from tests.support.tools import converse, ids_in, over_http, over_stdio


def test_the_tools_are_listed_with_their_required_parameters(agent, memory_server):
    async def listed():
        async with over_http(memory_server.url, agent.token) as client:
            return {tool.name: tool.input_schema["required"] for tool in (await client.list_tools()).tools}

    assert asyncio.run(listed()) == {
        "search": ["query"],
        "recent": [],
        "read": ["id"],
        "recall": ["query"],
        "remember": ["text"],
        "add_cues": [],
        "next_conversation": [],
        "propose": ["text", "quotes"],
        "report_outcome": ["id", "success"],
    }


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_each_connection_is_one_conversation(agent, memory_server, mode):
    say = ("remember", {"text": f"The {mode} bellows are leather."})

    last = [converse(over_http(memory_server.url, agent.token, mode), say, say, say)[-1] for _ in range(3)]

    assert [re.search(r"trust: (\w+)", text)[1] for text in last] == ["unconfirmed", "unconfirmed", "trusted"]


def test_search_and_recent_are_short_and_page(agent):
    first = agent.call("recent", limit=3, source="shelf")
    second = agent.call("recent", limit=3, source="shelf", cursor=first.rpartition("cursor=")[2])
    found = agent.call("search", query="almanac")

    assert len(set(ids_in(first + second))) == 6
    assert "shelf/long.md" in found
    assert len(found) < 500


def test_read_gives_every_line_once_across_its_pages(agent):
    [entry] = ids_in(agent.call("search", query="almanac"))
    pages = [agent.call("read", id=entry, page=page) for page in (1, 2, 3, 4)]

    assert re.findall(r"Line (\d+)", "".join(pages)) == [str(number) for number in range(800)]
    assert pages[0].endswith("Page 1 of 4. Next: page=2")
    assert agent.call("read", id=entry, page=5) == "error: page: this entry ends on page 4."


def test_read_around_gives_the_neighbours_in_time(agent):
    [day] = ids_in(agent.call("search", query="harpsichord"))
    text = agent.call("read", id=day, around=True)

    assert text.index("Quarrelled") < text.index("Made up again")


def test_a_conversation_is_read_whole_or_from_the_part_that_was_found(agent):
    [whole] = ids_in(agent.call("recent", kind="transcript"))
    [stretch] = ids_in(agent.call("search", query="Turn5"))
    text = agent.call("read", id=whole) + agent.call("read", id=whole, page=2)

    assert re.findall(r"Turn(\d)", text) == list("01234567")
    assert ids_in(agent.call("read", id=stretch, around=True)).index(stretch) == 2


def test_requests_without_a_token_or_from_other_sites_are_refused(memory_server):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    with memory_server.stranger() as stranger:
        assert stranger.post("/mcp", json=message).status_code == 401
    foreign = {"Origin": "http://elsewhere.example"}
    assert memory_server.client.post("/mcp", json=message, headers=foreign).status_code == 403
    assert (
        memory_server.client.post(
            "/mcp", content=b"{", headers={"Content-Type": "application/json"}
        ).status_code
        == 400
    )


def test_over_stdio_a_server_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        [text] = converse(over_stdio(url, "leaf_x"), ("recent", {}))

    assert text.startswith(f"error: Pocketleaf does not answer at {url}")


def test_the_server_starts_without_the_sdk():
    code = "import sys, pocketleaf.cli.serve; print({'mcp', 'pydantic', 'numpy'} & sys.modules.keys())"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
