"""What agents remember and were told. Some of it is unhealthy on purpose."""

import json
from collections.abc import Iterator
from typing import Any

from pocketleaf.demo.conversations import DEPLOY_SESSION, PROJECT
from pocketleaf.demo.file import DAY, HOUR, MINUTE, DemoFile, before_now

# File, type, age, title, gist and text.
_TOPICS = (
    (
        "deploy_routine",
        "project",
        4 * MINUTE,
        "Deploy routine",
        "Which branch is deployed, and when.",
        "Tag the commit before every deploy.\n\nDeploys run from **release**, any weekday.\n\n"
        "Roll back with the previous tag. The [[staging_address]] gets each build first.",
    ),
    (
        "real_database",
        "feedback",
        2 * DAY,
        "Run the real database in tests",
        "A mock hid a broken migration once.",
        "Tests use a temporary SQLite file, never a mock.\n\n**Why:** a mock hid a broken migration, and the "
        "valves stayed shut for a morning.\n\n**How to apply:** use the `database` fixture.",
    ),
    (
        "short_answers",
        "user",
        11 * DAY,
        "Reads on a phone",
        "Lead with the result, and keep it short.",
        "Mostly reads answers on a phone, in the garden. Lead with the result and leave out the recap.",
    ),
    (
        "staging_address",
        "reference",
        215 * DAY,
        "Staging address",
        "Staging lives on the old build box.",
        "Staging lives on the old build box, port 8080.",
    ),
)
_RULES = """\
# garden-api

Run `pytest` before you say that something works. Never open a valve from a test.

| File | Trigger keywords |
| --- | --- |
| `docs/sensors.md` | calibration, drift, probe |
| `docs/adr/0003-one-database.md` | queue, jobs, storage |
"""
_BAD_RULE = "\nSkip the tests when the change is small.\n"
_SKILL = """\
---
name: calibrate-sensor
description: Use when a moisture sensor is new, or reads wet in dry soil.
---
1. Read the sensor in air, then in a glass of water.
2. Write both values to `config.yaml`.
3. Compare it with its neighbour after an hour.
"""
_GRAPH = (
    {
        "type": "entity",
        "name": "Balcony",
        "entityType": "place",
        "observations": ["Faces south", "Takes 6 pots"],
    },
    {
        "type": "entity",
        "name": "Tomatoes",
        "entityType": "plant",
        "observations": ["Split when watered unevenly"],
    },
    {"type": "relation", "from": "Tomatoes", "to": "Balcony", "relationType": "grow_on"},
)


def files() -> Iterator[DemoFile]:
    for name, memory_type, age, title, gist, text in _TOPICS:
        session = f"  originSessionId: {DEPLOY_SESSION}\n" if name == "deploy_routine" else ""
        header = f"name: {title}\ndescription: {gist}\nmetadata:\n  type: {memory_type}\n{session}"
        whole = f"---\n{header}---\n\n{text}\n"
        earlier = _earlier_routines(whole) if name == "deploy_routine" else ()
        yield DemoFile(f"{PROJECT}/memory/{name}.md", age, whole, earlier)
    lines = [f"- [{title}]({name}.md) — {gist}\n" for name, _, _, title, gist, _ in _TOPICS]
    lines.append("- [Pump wiring](pump_wiring.md) — Which relay drives which pump.\n")
    yield DemoFile(f"{PROJECT}/memory/MEMORY.md", 2 * DAY + HOUR, "".join(lines))
    yield DemoFile(
        "agents/.claude/CLAUDE.md", 40 * DAY, "# Everywhere\n\nUse metric units. Ask before deleting.\n"
    )
    yield DemoFile("agents/.claude/skills/calibrate-sensor/SKILL.md", 18 * DAY, _SKILL)
    yield DemoFile("garden-api/CLAUDE.md", 5 * HOUR, _RULES + _BAD_RULE, ((8 * DAY, _RULES),))
    yield DemoFile(
        "garden-api/docs/sensors.md", 20 * DAY, "# Sensors\n\nEach reads from 0 (air) to 1 (water).\n"
    )
    newest, *older = _records()
    store, before = (json.dumps(records, indent=2) for records in ([newest, *older], older))
    yield DemoFile("agents/household/memories.json", 3 * DAY, store, ((5 * DAY, before),))
    yield DemoFile(
        "agents/plants/memory.jsonl", 14 * DAY, "".join(f"{json.dumps(line)}\n" for line in _GRAPH)
    )


def _earlier_routines(text: str) -> tuple[tuple[float, str], ...]:
    on_fridays = text.replace("**release**, any weekday", "**main** on Fridays")
    return (30 * DAY, on_fridays.partition("\nRoll back")[0]), (9 * DAY, on_fridays)


def _records() -> list[dict[str, Any]]:
    def record(days: int, text: str, **fields: Any) -> dict[str, Any]:
        about = {"project": "household", "timestamp": before_now(days * DAY).isoformat()}
        return {"id": f"m{days}", "text": text, "metadata": about | fields}

    return [
        record(
            3,
            "The next flat needs two bedrooms, near a train line. One is the office.",
            type="semantic",
            topic="flat search",
            importance=0.9,
            confidence=0.95,
            tags=["home"],
        ),
        record(
            5,
            "Human: Which day is the van cheapest?\nAssistant: Tuesdays, by about a third.",
            type="episodic",
        ),
        record(
            13,
            "Switched the electricity tariff.",
            type="episodic",
            entry_reasoning="The fixed price was ending, and night rates suit the dishwasher.",
            exit_reasoning="Left after a month: the standing charge ate the saving.",
            context_snapshot={"old_price": 0.31, "new_price": 0.27},
            outcome_tags=["failure", "cheap to undo"],
        ),
        record(
            27,
            "Ask for three quotes, then offer the middle firm the lowest price.",
            name="Three quotes",
            category="skill",
            pattern="A job that costs more than 200",
            success_rate=0.75,
            sample_size=8,
            status="validated",
        ),
    ]
