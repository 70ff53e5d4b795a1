import re

import pytest

from tests.support.agents import link_in, words_of
from tests.support.files import write
from tests.support.household import add_person, join
from tests.support.reflecting import choose, screen
from tests.support.server import Server
from tests.support.servers.language_model import scripted_model

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
QUESTION = "When is the boiler serviced?"
FACT = "The boiler is serviced every **October** by the plumber."


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ask")
    write(folder, "family/house.md", "Gutters and drains. " * 400 + f"\n\n{FACT} Its app takes {KEY}.\n")
    write(folder, "private/money.md", "The boiler was serviced with money from the zanzibarite fund.")
    write(folder, "closed/letter.md", "The boiler is serviced, says the okapi.")
    with scripted_model() as model:
        server = Server(folder, *(folder / name for name in ("family", "private", "closed")), *model.flags)
        try:
            choose(server.start().idle(), "family", "private")
            yield server, model
        finally:
            server.stop()


def ask(client, question=QUESTION, **options):
    return (
        client.post("/ask", params={"q": question, **options}).raise_for_status().text.partition("<main")[2]
    )


def claim(sentence, quote, passage=1):
    return {"passage": passage, "quote": quote, "sentence": sentence}


def test_each_claim_leads_to_its_passage_and_one_without_is_left_out(shared):
    server, model = shared
    claims = [
        claim("Each <b>October</b>.", "boiler is serviced every October", passage=9),
        claim("It costs 90.", "The service costs 90 pounds"),
        claim("It is red.", "the"),
    ]
    model.replies["AnswerReply"] = {"claims": claims}

    assert 'action="/ask?q=When' in server.client.get("/search", params={"q": QUESTION}).text
    assert "/ask" not in server.client.get("/search?q=boiler").text
    html = ask(server.client)

    assert "Each <b>October</b>." in words_of(html)
    assert "Left out: 2 sentences that quoted no result." in words_of(html)
    assert not re.search("costs 90|is red", html)
    assert re.search(r'id="match"[^>]*>boiler', server.client.get(link_in(html, "October")).text)
    assert FACT in (sent := model.prompts()[-1])
    assert KEY not in sent
    assert "okapi" not in sent


def test_the_model_gets_only_what_the_asker_may_read_and_the_owner_is_not_shown_the_question(shared):
    server, model = shared
    model.replies["AnswerReply"] = {"claims": []}
    with server.stranger() as member:
        join(server, add_person(server, "Sam", family="read", private="none"), member)

        assert "found no answer in the 1 best result" in ask(member)
        hidden, absent = (words_of(ask(member, source=name)) for name in ("private", "nowhere"))
        assert "There is no source called private." in hidden
        assert hidden == absent.replace("nowhere", "private")

    assert "zanzibarite" not in model.prompts()[-1]
    assert "boiler" not in screen(server)
    ask(server.client)
    assert "zanzibarite" in model.prompts()[-1]


def test_a_failure_is_shown_in_place_of_the_answer(shared):
    server, model = shared
    model.replies["AnswerReply"] = "Well, let me see"

    assert re.search("not the JSON that was asked for. Ask again", words_of(ask(server.client)))
    asked = len(model.requests)
    assert "1 to 500 characters" in ask(server.client, "why " * 200)
    assert "may read none of these sources" in ask(server.client, source="closed")
    assert "None of these results may be sent" in ask(server.client, "okapi")
    assert len(model.requests) == asked
