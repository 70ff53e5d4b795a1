from datetime import datetime

import pytest

from pocketleaf.facts import Facts
from pocketleaf.formats.fields import with_fields
from pocketleaf.memory.recall.outcomes import OutcomeHistory
from pocketleaf.memory.recall.tables import Outcome
from pocketleaf.model import Entry, Kind, Location, SourceName
from tests.support.tools import Agent


@pytest.mark.parametrize(
    ("history", "facts", "stage"),
    [
        ("++++", {}, "candidate"),
        ("++++-", {}, "active"),
        ("+++--", {}, "candidate"),
        ("------", {}, "candidate"),
        ("+++--+", {}, "active"),
        ("++++---", {}, "retired"),
        ("++++---+", {}, "active"),
        ("", {"success_rate": 0.75, "sample_size": 8}, "active"),
        ("--", {"success_rate": "75", "sample_size": 8}, "retired"),
        ("", {"success_rate": "often", "sample_size": 8}, "candidate"),
    ],
)
def test_a_skills_stage_follows_its_outcomes(history, facts, stage):
    skill = Entry(
        Location(SourceName("notes"), "SKILL.md"),
        "Skill",
        Kind.SKILL,
        datetime.now(),
        0,
        facts=with_fields(Facts(), facts),
    )

    assert OutcomeHistory.of(skill, [Outcome(sign == "+", "", "", "", 0) for sign in history]).stage == stage


def test_a_retired_skill_is_not_recalled(agent):
    skill = agent.remember("To unjam the loom, slacken the warp.", kind="skill")["id"]

    assert agent.report(skill, True, True, True, True, False)["status"] == "active"
    assert "active skill" in agent.call("recall", query="loom")
    assert agent.report(skill, False, False, note="It tore.", context={"yarn": "silk"})["status"] == "retired"
    assert agent.texts("loom") == []


def test_an_origins_accuracy_weighs_on_its_other_entries(memory_server):
    careful, careless = Agent(memory_server, "Careful"), Agent(memory_server, "Careless")
    careful.remember("Indigo fades in sunlight.")
    careless.remember("Indigo fades in moonlight.")
    careful.report(careful.remember("Madder gives red.")["id"], True, True)
    careful.report(careless.remember("Woad gives green.")["id"], False, False)

    assert [item["origin"] for item in careful.recall("indigo")] == ["Careful", "Careless"]
    assert "Helped 0 of 2 times" in memory_server.client.get("/recall").text
