"""A change that affects everyone who sees a source takes the right to write there."""

import pytest

from tests.support.files import write
from tests.support.household import add_person, join
from tests.support.tools import Agent

MEMORIES = ".claude/projects/-srv-garden/memory"


@pytest.fixture
def household(serve, tmp_path):
    write(tmp_path, f"owners/{MEMORIES}/hedge.md", "The hedge trimmer hangs in the shed.")
    write(
        tmp_path,
        "owners/skills/pruning/SKILL.md",
        "---\nname: pruning\ndescription: Prune the quince\n---\nCut.",
    )
    write(tmp_path, "members/readme.txt", "Mine.")
    server = serve(tmp_path / "owners", tmp_path / "members", "--writable")
    with server.stranger() as member:
        yield (
            Agent(server),
            join(server, add_person(server, "member", owners="read", members="write"), member),
        )


def test_a_reader_cannot_supersede(household, tmp_path):
    owner, member = household
    [memory] = owner.recall("hedge trimmer")

    refused = member.post(
        "/api/v1/remember", json={"text": "It is in the attic.", "supersedes": memory["id"]}
    )

    assert refused.status_code == 403
    assert [item["id"] for item in owner.recall("hedge trimmer")] == [memory["id"]]
    assert not (tmp_path / "members/remembered").exists()


def test_a_reader_cannot_lift_a_supersession(household):
    owner, member = household
    [memory] = owner.recall("hedge trimmer")
    owner.remember("The hedge trimmer was sold.", supersedes=memory["id"])

    assert member.post(f"/recall/{memory['id']}/again").status_code == 403
    assert owner.texts("hedge trimmer") == ["The hedge trimmer was sold."]


def test_a_reader_cannot_report_outcomes(household):
    owner, member = household
    [skill] = owner.recall("prune quince")
    owner.report(skill["id"], *[True] * 5)

    replies = [
        member.post(f"/api/v1/entries/{skill['id']}/outcome", json={"success": False}) for _ in range(5)
    ]

    assert {reply.status_code for reply in replies} == {403}
    assert [(item["status"], item["outcomes"]) for item in owner.recall("prune quince")] == [("active", 5)]


def test_a_reader_adds_no_trust_by_repeating(household):
    owner, member = household

    for conversation in "abc":
        said = {"text": "The hedge trimmer hangs in the shed.", "conversation": conversation}
        assert member.post("/api/v1/remember", json=said).is_success

    assert [item["trust"] for item in owner.recall("hedge trimmer")] == ["unconfirmed"]
