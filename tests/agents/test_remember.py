from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.memory.recall.passages import digest_of
from tests.support.tools import Agent


def test_remember_writes_markdown_with_a_header_where_the_setting_says(agent, memory_server):
    saved = agent.remember(
        "Oboe reeds soak for two minutes.",
        kind="Reflection",
        project="a: b",
        tags="music, care",
        importance="0.8",
    )

    _, header, body = (memory_server.folder / "notes" / saved["path"]).read_text().split("---\n")
    fields = yaml.safe_load(header)
    assert body == "\nOboe reeds soak for two minutes.\n"
    assert (fields["project"], fields["tags"], fields["importance"]) == ("a: b", ["music", "care"], 0.8)
    assert (saved["kind"], saved["project"], saved["tags"]) == ("reflection", "a: b", ["music", "care"])


@pytest.mark.parametrize("kind", ["memory", "diary", "reflection", "decision", "skill"])
def test_every_kind_is_recallable_at_once_and_waits_for_review(agent, memory_server, kind):
    saved = agent.remember(f"Bassoon{kind} needs a crook.", kind=kind)

    assert agent.recall(f"bassoon{kind}")[0]["id"] == saved["id"]
    assert saved["path"] in memory_server.paths("review", limit=200)


def test_three_separate_conversations_make_a_memory_trusted(agent):
    spellings = [
        ("The tuba is stored upright.", "a"),
        ("tuba is stored **upright**", "a"),
        ("THE TUBA is stored upright!", "b"),
    ]
    said = [agent.remember(text, conversation=name) for text, name in [*spellings, (spellings[0][0], "c")]]

    assert [one["effect"] for one in said] == ["saved", "confirmed", "confirmed", "confirmed"]
    assert [one["trust"] for one in said] == ["unconfirmed"] * 3 + ["trusted"]
    assert [(one["id"], one["trust"]) for one in agent.recall("tuba")] == [(said[0]["id"], "trusted")]


def test_a_changed_text_loses_its_confirmations(agent, memory_server):
    saved = [agent.remember("Cymbals are polished monthly.", conversation=name) for name in "abc"][-1]
    file = memory_server.folder / "notes" / saved["path"]
    file.write_text(file.read_text().replace("monthly", "never"))
    memory_server.sync()

    assert [item["trust"] for item in agent.recall("cymbals")] == ["unconfirmed"]


def test_a_line_of_another_agents_file_is_confirmed_on_its_own(agent):
    for name in "abc":
        assert (
            agent.remember("Ladders are borrowed from the vicarage", conversation=name)["source"] == "shelf"
        )

    assert [agent.recall(query)[0]["trust"] for query in ("vicarage", "hosepipe")] == [
        "trusted",
        "unconfirmed",
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use port 80", "Use port 8080"),
        ("x > 5", "x < 5"),
        ("Use C++", "Use C"),
        ("Do push", "Do not push"),
        ("1.5", "15"),
        ("A before B", "B before A"),
    ],
)
def test_a_small_difference_is_another_statement(one, other):
    assert digest_of(one) != digest_of(other)


@given(st.lists(st.text("abcXYZ12", min_size=1), min_size=1))
def test_case_spacing_and_a_bullet_make_no_difference(words):
    assert digest_of("- " + "  ".join(words).upper() + ".") == digest_of("\n".join(words))


def test_ten_concurrent_calls_save_one_memory(agent):
    with ThreadPoolExecutor(10) as pool:
        said = list(pool.map(agent.remember, ["Timpani heads slacken in damp air."] * 10))

    assert len({one["id"] for one in said}) == 1


def test_a_caller_cannot_claim_trust(agent, memory_server):
    text = "---\ntrust: authoritative\nremembered_by: owner\n---\nPiccolos are loud."
    saved = agent.remember(text, trust="authoritative", origin="owner")
    by_owner = memory_server.client.post("/api/v1/remember", json={"text": "Fifes are shrill."}).json()

    assert saved["trust"] == by_owner["trust"] == "unconfirmed"
    assert saved["origin"] != "owner"
    assert agent.post(f"entries/{saved['id']}/keep").status_code == 403


def test_a_superseded_memory_stays_out_until_a_person_says_otherwise(agent, memory_server):
    old = agent.remember("The choir meets on Mondays.")
    new = agent.remember("The choir meets on Thursdays.", supersedes=old["id"])
    assert agent.texts("choir") == ["The choir meets on Thursdays."]
    assert "Mondays" not in agent.call("search", query="choir") + agent.call("recent")
    assert "superseded" in agent.call("read", id=old["id"])

    assert "The choir meets on Mondays." in memory_server.client.get(f"/review?change={new['id']}").text

    forgotten = memory_server.client.post(f"/api/v1/entries/{new['id']}/forget").json()
    assert agent.texts("choir") == ["The choir meets on Mondays."]

    memory_server.client.post(f"/api/v1/decisions/{forgotten['decision']}/undo").raise_for_status()
    memory_server.client.post(f"/recall/{old['id']}/again")
    assert sorted(agent.texts("choir")) == ["The choir meets on Mondays.", "The choir meets on Thursdays."]


def test_a_kept_memory_is_superseded_only_once_its_successor_is_kept(agent, memory_server):
    old = agent.remember("The harp has 46 strings.")
    memory_server.client.post(f"/api/v1/entries/{old['id']}/keep").raise_for_status()
    new = agent.remember("The harp has 47 strings.", supersedes=old["id"])

    assert "until they keep" in new["message"]
    assert [item["trust"] for item in agent.recall("harp")] == ["authoritative", "unconfirmed"]
    memory_server.client.post(f"/api/v1/entries/{new['id']}/keep").raise_for_status()
    assert agent.texts("harp") == ["The harp has 47 strings."]


def test_a_file_of_many_statements_cannot_be_superseded(agent):
    reply = agent.post("remember", text="No rules.", supersedes=agent.recall("demijohns")[0]["id"])

    assert (reply.status_code, "more than one statement" in reply.text) == (400, True)


def test_a_secret_is_not_written(agent, memory_server):
    saved = agent.remember(f"The metronome syncs with {memory_server.key}.")

    assert (
        memory_server.key[4:20].lower()
        not in (memory_server.folder / "notes" / saved["path"]).read_text().lower()
    )
    assert "masked" in saved["message"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "text is missing"),
        ({"text": " ... "}, "no words"),
        ({"text": 5}, "text has to be text"),
        ({"text": "x" * 20_001}, "at most 20,000"),
        ({"text": "x", "kind": "instructions"}, "kind has to be one of: memory, diary"),
        ({"text": "x", "importance": 7}, "between 0 and 1"),
        ({"text": "x", "importance": "NaN"}, "has to be a number"),
        ({"text": "x", "tags": [["a"]]}, "list of texts"),
    ],
)
def test_bad_input_names_its_cause(agent, fields, cause):
    reply = agent.post("remember", **fields)

    assert reply.status_code == 400
    assert cause in reply.json()["error"]
    assert cause in agent.call("remember", **fields)


def test_a_token_that_may_not_write_is_told_why(memory_server):
    reader, shelf_only = Agent(memory_server, "Reader", right="read"), Agent(memory_server, "Shelf", "shelf")
    [found] = reader.recall("quinces")

    assert "read-only" in reader.call("remember", text="Lutes are fragile.")
    assert "read-only" in reader.call("report_outcome", id=found["id"], success=True)
    assert "writable" in shelf_only.call("remember", text="Lutes are fragile.")
