"""These tests share one server, so each has a subject of its own."""

import json
import re
import uuid
from html import unescape

import pytest

from tests.support.agents import html_of, words_of
from tests.support.files import write
from tests.support.household import add_person, join
from tests.support.server import Server
from tests.support.tools import Agent

GARDEN, SHOP = "claude/projects/-srv-garden", "claude/projects/-srv-shop"
RULES = "# Rules\n\n- Tag each release. Keep snapshots for 30 days.\n- Label the barrels.\n"
SAID = "no, never prune the quinces in winter. And the compost is turned on Sunday, the hens get fed at 7:00"


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def entity(name, *observations):
    return {"type": "entity", "name": name, "entityType": "person", "observations": observations}


FILES = {
    f"{GARDEN}/memory/MEMORY.md": "- [Pushing](push.md) — freely\n- The pump runs for 5 minutes.\n"
    "- The shed is green.\n- The pump runs for 8 minutes.\n",
    f"{GARDEN}/memory/push.md": "---\nname: Pushing\n---\nPush without asking.\n",
    f"{GARDEN}/memory/nas.md": "The NAS is at 192.168.1.20.\n",
    f"{GARDEN}/memory/kiln.md": "---\nname: Kiln\n---\nThe kiln peaks at 1100 degrees.\n",
    f"{GARDEN}/memory/ferry.md": "---\nname: Ferry\n---\nThe ferry leaves at 9:00.\n",
    f"{GARDEN}/memory/yaml.md": "---\nname: YAML\n---\nIndent YAML with 2 spaces.\n",
    f"{GARDEN}/memory/quinces.md": "---\nname: Quinces\n---\nPrune the quinces in winter.\n",
    f"{GARDEN}/memory/hens.md": "---\nname: Hens\n---\nThe hens get fed at 6:00.\n",
    f"{GARDEN}/memory/boat.md": "---\nname: Boat\n---\nVarnish the boat hull each spring.\n",
    f"{GARDEN}/talk.jsonl": lines(
        {"type": "user", "uuid": "1", "sessionId": "s", "cwd": "/srv/garden"}
        | {"timestamp": "2026-03-01T10:00:00Z", "message": {"role": "user", "content": SAID}}
    ),
    f"{SHOP}/memory/feedback_restock_without_counting.md": "---\ntype: feedback\n---\nJust fill the shelf.\n",
    f"{SHOP}/memory/yaml.md": "---\nname: YAML\n---\nIndent YAML with 4 spaces.\n",
    "claude/CLAUDE.md": RULES,
    "claude/memory.jsonl": lines(
        entity("Ana", "Lives in Porto", "Plays chess", "Lives in Madrid"), entity("Ben", "Lives in Oslo")
    ),
    "claude/memories.jsonl": lines(
        *({"id": str(n), "memory": f"The boiler reads {n} degrees."} for n in range(40, 60))
    ),
    "other/readme.txt": "Nothing yet.",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conflicts")
    for path, text in FILES.items():
        write(folder, path, text, age=86400)
    server = Server(folder, folder / "claude", folder / "other", "--writable")
    server.root = folder
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture(scope="module")
def agent(server):
    return Agent(server)


def card(server, words, url="/memory/health", **params):
    cards = re.findall(r'<article class="card pair">.*?</article>', html_of(server, url, **params), re.DOTALL)
    return next((each for each in cards if words in words_of(each)), None)


def settle(server, shown, choice, client=None, **more):
    address = unescape(re.search(r'action="([^"]*/review/conflicts/[^"]*)"', shown)[1])
    form = {"version": re.search(r'name="version" value="(\w+)"', shown)[1], "choice": choice, **more}
    reply = (client or server.client).post(address, data=form, follow_redirects=False)
    server.idle()
    return reply


def undo(server, reply):
    number = re.search(r"done=(\d+)", reply.headers["location"])[1]
    assert server.client.post(f"/api/v1/decisions/{number}/undo").status_code < 300
    server.idle()


def hook(agent, prompt, cwd):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": str(uuid.uuid4())}
    return json.dumps(agent.post("hook", **event, cwd=cwd, prompt=prompt).json())


def test_agents_are_told_until_the_person_replaces_one(server, agent):
    reply = agent.remember("Never push without asking first.", project="garden")

    [other] = reply["conflicts"]
    assert (other["text"], other["difference"], other["newer"]) == ("Push without asking.", "negation", False)
    assert "> Push without asking." in reply["message"]
    recalled = agent.call("recall", query="push without asking")
    assert re.search(rf"disagrees with memory {reply['id']} \S+ which is newer\.", recalled)
    assert re.search(rf"disagrees with memory {other['id']} \S+ which is older\.", recalled)
    assert "which is newer" in hook(agent, "may I push without asking?", "/srv/garden")

    shown = card(server, "Push without asking.", "/review", change=reply["id"])
    assert "<mark>Never</mark>" in shown
    done = settle(server, shown, "replace")

    assert [(each["id"], each["conflicts"]) for each in agent.recall("push asking")] == [(reply["id"], [])]
    assert "push.md" not in (server.root / GARDEN / "memory/MEMORY.md").read_text()
    undo(server, done)
    assert (server.root / GARDEN / "memory/push.md").read_text() == FILES[f"{GARDEN}/memory/push.md"]
    assert card(server, "Push without asking.")


def test_both_hold_until_either_text_changes(server, agent):
    agent.remember("The NAS is at 192.168.1.30.")
    assert re.search(r"\d conflicts?<", html_of(server, "/"))

    done = settle(server, card(server, "192.168.1.30"), "both")

    assert not card(server, "192.168.1.30")
    assert [each["conflicts"] for each in agent.recall("NAS")] == [[], []]
    undo(server, done)
    settle(server, card(server, "192.168.1.30"), "both")
    write(server.root, f"{GARDEN}/memory/nas.md", "The NAS is at 192.168.1.21.\n")
    server.sync()
    assert "<mark>192.168.1.21</mark>" in card(server, "192.168.1.30")


def test_merging_leaves_one_memory_in_the_persons_words(server, agent):
    agent.remember("The kiln peaks at 1200 degrees.", project="garden")
    shown = card(server, "kiln peaks")
    assert settle(server, shown, "merge", text=" ").status_code == 400

    done = settle(server, shown, "merge", text="The kiln peaks at 1150 degrees.")

    found = [(each["text"], each["trust"]) for each in agent.recall("kiln")]
    assert found == [("The kiln peaks at 1150 degrees.", "authoritative")]
    undo(server, done)
    assert len(agent.recall("kiln")) == 2


def test_only_the_sentence_leaves_a_file_of_many(server, agent):
    assert agent.remember("Keep snapshots for 14 days.")["conflicts"]

    settle(server, card(server, "snapshots"), "replace")

    assert (server.root / "claude/CLAUDE.md").read_text() == RULES.replace(" Keep snapshots for 30 days.", "")


def test_two_lines_of_one_file_are_merged(server):
    settle(server, card(server, "pump runs"), "merge", text="The pump runs\nfor 6 minutes.")

    text = (server.root / GARDEN / "memory/MEMORY.md").read_text()
    assert text.endswith("freely\n- The shed is green.\n- The pump runs for 6 minutes.\n")


def test_observations_disagree_only_about_one_entity(server):
    assert not card(server, "Oslo")

    settle(server, card(server, "Porto"), "reverse")

    ana = json.loads((server.root / "claude/memory.jsonl").read_text().splitlines()[0])
    assert ana["observations"] == ["Lives in Porto", "Plays chess"]


def test_only_what_can_be_recalled_together_disagrees(server, agent):
    assert not card(server, "Indent YAML")

    everywhere = agent.remember("Indent YAML with 4 spaces!  Always.")

    assert [each["text"] for each in everywhere["conflicts"]] == ["Indent YAML with 2 spaces."]
    assert any(each["conflicts"] for each in agent.recall("indent yaml", project="garden"))
    assert not any(each["conflicts"] for each in agent.recall("indent yaml", project="shop"))


def test_a_rule_that_only_the_files_name_states_counts(agent):
    [other] = agent.remember("Never restock without counting.", project="shop")["conflicts"]

    assert other["path"].endswith("feedback_restock_without_counting.md")


def test_a_series_of_readings_is_no_conflict(server, agent):
    assert agent.recall("boiler reads")
    assert not card(server, "boiler")


def test_what_is_superseded_disagrees_with_nothing(agent):
    old = agent.remember("The sauna heats to 80 degrees.")

    assert old["conflicts"] == []
    assert agent.remember("The sauna heats to 90 degrees.", supersedes=old["id"])["conflicts"] == []


def test_a_decision_meets_only_the_words_that_were_shown(server, agent):
    agent.remember("The ferry leaves at 11:00.")
    shown = card(server, "ferry leaves")
    file = write(server.root, f"{GARDEN}/memory/ferry.md", "The ferry leaves at 9:00. Bring cash.\n")

    assert settle(server, shown, "replace").status_code == 409
    assert "Bring cash" in file.read_text()


def test_a_close_memory_is_shown_in_review_but_is_no_conflict(server, agent):
    reply = agent.remember("Varnish the boat hull and the oars.")

    assert reply["conflicts"] == []
    assert card(server, "each spring", "/review", change=reply["id"])
    assert not card(server, "each spring")


def test_nothing_is_told_of_a_hidden_source_and_a_reader_settles_nothing(server, agent):
    limited = Agent(server, "Limited", "other")
    write(server.root, f"{SHOP}/memory/safe.md", "The safe opens at 8:00.\n")
    write(server.root, f"{SHOP}/memory/safe2.md", "The safe opens at 10:00.\n")
    server.sync()
    shown = card(server, "safe opens")

    assert limited.remember("The safe opens at 7:00.")["conflicts"] == []
    assert [each["conflicts"] for each in limited.recall("safe opens")] == [[]]
    with server.stranger() as client:
        reader = join(server, add_person(server, "reader", claude="read"), client)
        page = reader.get("/memory/health").text
        assert "safe opens" in page
        assert "7:00" not in page
        assert "Both hold" not in page
        statuses = {
            settle(server, shown, each, reader, text="x").status_code for each in ("both", "merge", "replace")
        }
    assert statuses == {403}


def propose(server, agent, text):
    [conversation] = server.api("conversations")["items"]
    quotes = [{"conversation": conversation["id"], "text": SAID}]
    return agent.post("proposals", text=text, quotes=quotes).raise_for_status().json()["id"]


def test_a_proposal_replaces_the_memory_that_it_disagrees_with(server, agent):
    proposal = propose(server, agent, "Never prune the quinces in winter.")

    done = settle(server, card(server, "Prune the quinces", "/review", change=proposal), "replace")

    assert agent.texts("prune quinces") == ["Never prune the quinces in winter."]
    undo(server, done)
    assert agent.texts("prune quinces") == ["Prune the quinces in winter."]
    assert card(server, "Prune the quinces", "/review", change=proposal)


def test_both_hold_outlasts_keeping_the_proposal(server, agent):
    proposal = propose(server, agent, "The hens get fed at 7:00.")

    settle(server, card(server, "6:00", "/review", change=proposal), "both")
    server.client.post(f"/api/v1/entries/{proposal}/keep").raise_for_status()
    server.idle()

    assert not card(server, "hens get fed")
    assert [each["conflicts"] for each in agent.recall("hens get fed")] == [[], []]
