import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, serious_findings, touch_problems
from tests.support.files import write
from tests.support.reflecting import CORRECTION, RULE, TALK
from tests.support.servers.language_model import proposing, scripted_model
from tests.support.tools import Agent
from tests.support.transcripts import write_conversation


@pytest.fixture
def model():
    with scripted_model() as scripted:
        yield scripted


def test_a_correction_reaches_the_next_conversation_through_a_model_server(device, serve, root, model):
    write_conversation(root, "one", *TALK, age=0)
    model.replies["ProposalsReply"] = proposing(RULE, CORRECTION, when=["add a dependency"])
    server = serve(root, "--writable", *model.flags)
    agent, page = Agent(server), device(server, PHONE)

    def hook(session):
        event = {"prompt": "Please add a dependency on zod", "cwd": "/home/u/api", "session_id": session}
        return agent.post("hook", hook_event_name="UserPromptSubmit", **event).raise_for_status().text

    page.goto("model")
    expect(page.get_by_text("Text goes to")).to_contain_text(model.url.removeprefix("http://"))
    page.get_by_role("button", name="Reflect now").click()
    expect(page.get_by_text("1 proposed.")).to_be_visible()
    expect(page.get_by_text("Reflecting.")).to_be_hidden()
    assert touch_problems(page) + serious_findings(page) == []
    assert RULE not in hook("before")

    page.get_by_role("link", name="1 to review").click()
    expect(page.get_by_text(CORRECTION).first).to_be_visible()
    page.get_by_role("button", name="Keep").first.click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()

    server.sync()
    assert RULE in hook("next")


@pytest.mark.parametrize("script", [True, False])
def test_a_question_is_answered_with_a_link_to_its_passage(device, serve, root, model, script):
    write(root, "house.md", "# House\n\nThe boiler is serviced every October.")
    claim = {"passage": 1, "quote": "serviced every October", "sentence": "In October, each year."}
    model.replies["AnswerReply"] = {"claims": [claim]}
    page = device(serve(root, *model.flags), PHONE, java_script_enabled=script)

    page.goto("search?q=When is the boiler serviced?")
    page.get_by_role("button", name="Ask scripted").click()
    expect(page.get_by_text("Written by scripted")).to_be_visible()
    assert not script or touch_problems(page) + serious_findings(page) == []
    page.get_by_role("link", name="In October, each year.").click()

    expect(page.locator("#match")).to_contain_text("serviced")
