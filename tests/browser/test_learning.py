import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_findings, touch_problems
from tests.support.tools import Agent, converse, over_http
from tests.support.transcripts import write_conversation

CORRECTION = "no, don't push yet, I want to read it first"


@pytest.fixture
def server(serve, root):
    talk = ("Fix the valve", "Fixed. The hub restarts at midnight. Pushing now.", CORRECTION, "Sorry.")
    write_conversation(root, "one", *talk)
    return serve(root, "--writable")


def hook(agent, prompt):
    event = {
        "session_id": "next",
        "cwd": "/home/u/api",
        "hook_event_name": "UserPromptSubmit",
        "prompt": prompt,
    }
    return agent.post("hook", **event).text


def test_a_correction_is_proposed_through_mcp_kept_and_given_in_the_next_conversation(device, screen, server):
    agent = Agent(server, "Claude Code")
    [given] = converse(over_http(server.url, agent.token), ("next_conversation", {}))
    assert CORRECTION in given
    quote = {"conversation": re.search(r"conversation=(\w+)", given)[1], "text": CORRECTION}
    proposal = {"text": "Ask before pushing to the remote.", "quotes": [quote], "when": ["ship it"]}
    converse(over_http(server.url, agent.token), ("propose", proposal))
    assert "Ask before" not in hook(agent, "ok, ship it")

    page = device(server, screen)
    page.goto("")
    page.get_by_role("link", name="1 file to review").click()
    expect(page.get_by_role("heading", name="Ask before pushing to the remote")).to_be_visible()
    expect(page.get_by_role("link", name=CORRECTION)).to_be_visible()
    assert touch_problems(page) + serious_findings(page) == []
    page.get_by_role("button", name="Keep", exact=True).click()
    expect(page.get_by_text("All caught up")).to_be_visible()
    server.sync()
    assert "Ask before pushing to the remote" in hook(agent, "ok, ship it")


def test_a_selection_in_a_conversation_is_remembered(device, screen, server, root):
    page = device(server, screen)
    page.goto(f"files/{root.name}/projects/-home-u-api/one.jsonl?start=0")
    message = page.locator(".message.prose").first
    message.locator("p").evaluate("(p) => getSelection().setBaseAndExtent(p.firstChild, 7, p.firstChild, 36)")
    expect(message).to_have_class(re.compile("selected"))
    message.get_by_role("link", name="Remember this").click()
    expect(page.get_by_label("What it should say")).to_have_value("The hub restarts at midnight.")
    expect(page.get_by_label("It holds in").locator("option:checked")).to_have_text("api")
    assert touch_problems(page) + serious_findings(page) == []
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    server.sync()
    assert "The hub restarts at midnight." in hook(Agent(server), "when does the hub restart")
