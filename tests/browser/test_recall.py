import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, serious_findings, touch_problems
from tests.support.server import Server
from tests.support.tools import Agent, converse, ids_in, over_http, over_stdio


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loop")
    (folder / "notes").mkdir()
    (folder / "notes/plan.md").write_text("A plan")
    server = Server(folder, folder / "notes", "--writable")
    try:
        yield server.start().idle()
    finally:
        server.stop()


def decided(page):
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.wait_for_load_state()


def sound(page):
    return touch_problems(page) + serious_findings(page) == []


@pytest.mark.parametrize("connect", [over_http, over_stdio])
def test_an_agent_recalls_what_the_person_corrected_until_it_is_forgotten(device, serve, root, connect):
    # Words that were rejected can't be remembered again, so each run has its own server.
    server = serve(root, "--writable")
    page = device(server, PHONE)
    page.goto("connect")
    page.get_by_label("Name").fill("Laptop")
    page.get_by_role("button", name="Make a token").click()
    token = re.search(r"leaf_[\w-]+", page.locator("pre").first.inner_text())[0]
    remember = ("remember", {"text": "Deploys run on Fridays."})
    recall = ("recall", {"query": "When do deploys run?"})

    saved, first = converse(connect(server.url, token), remember, recall)
    assert ids_in(first) == ids_in(saved)
    assert "trust: unconfirmed | origin: Laptop" in first

    page.goto("review")
    expect(page.get_by_text("Deploys run on Fridays.").first).to_be_visible()
    page.locator("[data-key=e]").click()
    page.locator("#correction-text").fill("Deploys run on any weekday.")
    page.get_by_role("button", name="Save").click()
    decided(page)

    corrected, insisted = converse(connect(server.url, token), recall, remember)
    assert "> Deploys run on any weekday." in corrected
    assert "trust: authoritative" in corrected
    assert "Friday" not in corrected
    assert insisted.startswith("Not saved: the user has corrected")

    page.goto(server.api(f"entries/{ids_in(saved)[0]}")["url"])
    expect(page.get_by_text("Confirmed by you").first).to_be_visible()
    page.locator("[data-key=f]").click()
    decided(page)

    assert converse(connect(server.url, token), recall) == ["No memory fits."]


def test_a_token_is_made_copied_seen_in_use_and_revoked(device, server):
    page = device(server, PHONE, permissions=["clipboard-read", "clipboard-write"])
    page.goto("connect")
    page.get_by_label("Name").fill("My Cursor")
    page.get_by_label("Read", exact=True).check()
    page.get_by_role("button", name="Make a token").click()
    page.wait_for_load_state()
    assert sound(page)
    page.locator("details[open]").get_by_role("button", name="Copy").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.endswith(f"{server.url} cursor")
    expect(page.get_by_text("Waiting for the agent's first call")).to_be_visible()

    token = re.search(r"leaf_[\w-]+", copied)[0]
    with server.stranger(headers={"Authorization": f"Bearer {token}"}) as cursor:
        assert cursor.post("/api/v1/remember", json={"text": "No."}).status_code == 403
        expect(page.get_by_text("The first call has arrived.")).to_be_visible()
        page.get_by_role("link", name="Done").click()
        expect(page.locator(".token", has_text="My Cursor")).to_contain_text("Last used")
        assert sound(page)
        page.get_by_role("button", name="Revoke My Cursor").click()
        page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("The token is revoked.")).to_be_visible()
        assert cursor.get("/api/v1/status").status_code == 401


def test_a_trial_leads_to_why_an_entry_ranks_as_it_does(device, server):
    agent = Agent(server, "Gardener")
    skill = agent.remember("Flush the <b>drip</b> lines in spring.", kind="skill")["id"]
    agent.report(skill, True, True, True, True, False, note="Bed <two> stayed dry.")
    agent.recall("drip lines")
    page = device(server, PHONE, color_scheme="dark")

    page.goto("recall")
    page.get_by_label("Prompt").fill("bake bread")
    expect(page.get_by_text("No memory fits")).to_be_visible()
    page.get_by_label("Prompt").fill("flush the drip lines")
    expect(page.locator("#recalled .card")).to_contain_text("Helped 4 of 5")
    expect(page.locator(".row", has_text="Gardener")).to_contain_text("80%")
    assert sound(page)

    page.locator("#recalled .card").click()
    page.get_by_text("How agents recall this").click()
    for text in (
        "Gardener: helped 4 of 5 times",
        "Bed <two> stayed dry.",
        "Recalled 1 time in",
        "Asked for by Gardener",
    ):
        expect(page.locator(".ranking")).to_contain_text(text)
    assert sound(page)


def test_cues_are_changed_on_the_entrys_page(device, server):
    saved = Agent(server).remember("Ask before emptying the compost.", when=["clear the heap"])
    page = device(server, PHONE)

    page.goto(saved["url"])
    expect(page.locator(".facts.details")).to_contain_text("clear the heap")
    page.get_by_text("Change the cues").click()
    assert sound(page)
    page.get_by_label("Stop first").check()
    page.get_by_label("Before commands and files").fill("compost empty")
    page.get_by_role("button", name="Save the cues").click()

    expect(page.locator("#cues dl")).to_contain_text("Stop first compost empty")
    expect(page.get_by_text("Stop first is not in force until you keep these words.")).to_be_visible()


def test_a_conversation_lists_what_it_was_given_to_be_judged(device, demo):
    page = device(demo, PHONE)
    page.goto("files/agents/.claude/projects/-home-demo-garden-api/demo-valves.jsonl")
    page.get_by_text("Was reminded of 2 things").click()
    assert sound(page)

    page.get_by_role("button", name="Wrong here").click()
    expect(page.get_by_text("It no longer comes for such calls.")).to_be_visible()
    page.get_by_role("button", name="Wrong here", pressed=True).click()
    expect(page.get_by_role("button", name="Wrong here", pressed=False)).to_be_visible()
