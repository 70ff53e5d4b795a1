"""These tests share one server, so each uses words that no other does."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.server import Server
from tests.support.tools import Agent

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat(timespec="seconds")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def turn(number, role, text):
    stamp = f"2026-03-01T10:{number:02}:00Z"
    message = {"role": role, "content": text}
    return {"type": role, "uuid": str(number), "sessionId": "s", "timestamp": stamp, "message": message}


HANDBOOK = [f"Chapter{n} covers topic{n}, item{n} and matter{n} at length." for n in range(150)]
HANDBOOK[90] = "Before closing up:\n- bolt the shutters\n- empty the trough"
SHELF = {
    "projects/-home-u-orchard/memory/MEMORY.md": (
        "- [Pruning](pruning.md) — shears and quinces\n- The hosepipe hangs behind the potting shed.\n"
        "- Ladders are borrowed from the vicarage.\n"
    ),
    "projects/-home-u-orchard/memory/pruning.md": "Prune the quinces in February, with bypass shears.\n",
    "orchard/CLAUDE.md": (
        f"---\ndate: {days_ago(900)}\n---\n# Rules\n\n## Cider\n\n- Sterilise demijohns with boiling water.\n"
        "- Label each barrel.\n\n"
        "| File | Trigger keywords |\n| --- | --- |\n| docs/frost.md | cold snap, fleece |\n"
        "| ../../outside.md | cold snap |\n"
    ),
    "orchard/docs/frost.md": "Light the burners below two degrees.\n",
    "orchard/docs/adr/0001-wooden-crates.md": (
        "# 1. Wooden crates\n\n## Status\n\nAccepted\n\nHarvest into wooden crates.\n"
    ),
    "orchard/docs/adr/0002-plastic-crates.md": (
        "# 2. Plastic crates\n\n## Status\n\nAccepted\n\nSupersedes [1](0001-wooden-crates.md)\n\n"
        "Harvest into plastic crates.\n"
    ),
    "memories.jsonl": lines(
        {"id": "a", "memory": "The kiln peaks at 1100 degrees.", "created_at": days_ago(100)},
        {"id": "b", "memory": "The kiln peaks at 1200 degrees.", "created_at": days_ago(0)},
        {"id": "c", "memory": "The marina gate opens with a fob.", "expires_at": days_ago(1)},
        {"id": "d", "memory": f"The telescope uploads with {KEY} as its token."},
        {"id": "g", "memory": "The ferry leaves at noon."},
        {"id": "e", "memory": "Gliders launch by winch.", "namespace": "airfield"},
        {"id": "f", "memory": "Gliders launch by hand.", "namespace": "models"},
    ),
    "projects/-home-u-lake/memory/MEMORY.md": "- [Moorings](moorings.md) — dinghy at the north jetty\n",
    "projects/-home-u-lake/memory/moorings.md": "The dinghy lies at the north jetty.\n",
    "skills/press/SKILL.md": "---\ndescription: Use when juicing windfalls\n---\nTighten the screw slowly.\n",
    "projects/-home-u-orchard/memory/wasps.md": "---\ntriggers: [picnic]\n---\nA nest is under the eaves.\n",
    "memories/handbook.md": "---\nremembered_by: A\n---\n" + "\n\n".join(HANDBOOK),
    "journal/2026-01-05.md": "Quarrelled with my cousin about the harpsichord.\n",
    "journal/2026-01-06.md": "Made up again.\n",
    "long.md": "".join(f"Line {number} of the almanac.\n" for number in range(800)) + f"token = {KEY}\n",
    "keys.md": f"The observatory uses {KEY} for uploads.\n",
    "projects/-home-u-orchard/talk.jsonl": lines(
        *(
            turn(n, ("user", "assistant")[n % 2], f"Turn{n} on grafting. " + "Scions and stock. " * 70)
            for n in range(8)
        )
    ),
}


@pytest.fixture(scope="session")
def memory_server(tmp_path_factory):
    """`shelf` is read-only; `notes` and `private` are writable."""
    folder = tmp_path_factory.mktemp("recall")
    for path, text in SHELF.items():
        (folder / "shelf" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "shelf" / path).write_text(text)
    for name in ("notes", "private"):
        (folder / name).mkdir()
        (folder / name / "plan.md").write_text(f"The {name} plan")
    (folder / "config.toml").write_text(
        'remember_in = "notes"\n[sources.shelf]\nurl = "shelf"\n[sources.private]\nurl = "private"\n'
        'writable = true\n[sources.notes]\nurl = "notes"\nwritable = true\n'
    )
    server = Server(folder, "--config", folder / "config.toml")
    server.folder, server.key = folder, KEY
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture
def agent(memory_server, request):
    """Return an agent with a name of its own, as outcomes count for an origin."""
    return Agent(memory_server, request.node.name[:80])
