from datetime import UTC, datetime

import pytest

from pocketleaf.facts import MaskedSecret
from pocketleaf.model import Link
from pocketleaf.serialization import to_json
from tests.support.files import write
from tests.support.formats import API_KEY, read, topic

MEMORY = ".claude/projects/-home-u-parent-my-app/memory"
NYGARD = (
    "# 4. Use one queue\n\nDate: 2025-06-01\n\n## Status\n\n{}\n\n## Context\n\nTwo.\n\n## Decision\n\nOne.\n"
)
SESSION = (
    "# Session Diary Entry\n\n**Date**: 2026-02-03\n**Time**: 14:30:00\n**Session ID**: s-9\n"
    "**Project**: /home/u/garden\n\n## Task Summary\nFixed the pump timer. It ran twice.\n"
)
CASES = [
    (f"{MEMORY}/feedback_tests.md", topic("Real database", "No mocks."), "memory", "Real database"),
    (f"{MEMORY}/debugging.md", "Restart the pump first.\n", "memory", "Debugging"),
    ("anywhere/a.md", topic("deploy_routine", "Fridays.", "project"), "memory", "Deploy routine"),
    ("copy/MEMORY.md", "- [A](a.md) — gist\n", "memory", "MEMORY.md"),
    (".openclaw/workspace/USER.md", "# About you\n\nUp early.\n", "memory", "About you"),
    (".openclaw/workspace/SOUL.md", "# Soul\n\nBe brief.\n", "instructions", "Soul"),
    (".openclaw/workspace/DREAMS.md", "# Dreams\n\nPumps.\n", "reflection", "Dreams"),
    (".openclaw/workspace/memory/2026-02-15-pump.md", "It leaked.\n", "diary", "Pump"),
    ("app/memory-bank/techContext.md", "Python.\n", "memory", "Tech context"),
    ("app/memory-bank/decisionLog.md", "# Decision Log\n\nOne queue.\n", "decision", "Decision Log"),
    ("app/.serena/memories/code_style.md", "Short lines.\n", "memory", "Code style"),
    ("tea.md", "---\ntitle: Tea\ntype: note\npermalink: tea\n---\n- [method] 80 °C\n", "memory", "Tea"),
    ("app/CLAUDE.md", "Use tabs.\n", "instructions", "CLAUDE.md"),
    ("app/AGENTS.md", "# House rules\n", "instructions", "House rules"),
    ("app/.cursorrules", "Use tabs.\n", "instructions", ".cursorrules"),
    ("app/.cursor/rules/py.mdc", "---\nglobs: *.py\n---\n# Python\n", "instructions", "Python"),
    ("app/.claude/rules/api/errors.md", "# Errors\n", "instructions", "Errors"),
    ("skills/prune/SKILL.md", "Cuts roses back.\n", "skill", "prune"),
    ("x/2026-02-03-session-1.md", SESSION, "diary", "Fixed the pump timer."),
    ("x/2026-02-reflection-1.md", "# Patterns\n\n**Generated**: 2026-02-28\n", "reflection", "Patterns"),
    ("docs/adr/0004-queue.md", NYGARD.format("Accepted"), "decision", "Use one queue"),
    ("elsewhere/queue.md", NYGARD.format("Accepted"), "decision", "Use one queue"),
    ("docs/adr/template.md", NYGARD.format("Accepted"), "note", "4. Use one queue"),
    ("blog/2026-01-05-hello.md", "---\nlayout: post\npermalink: /hello\n---\n# Hello\n", "note", "Hello"),
    ("CHANGELOG.md", "# Changes\n\n## 2026-01-02\n\nA\n\n## 2026-01-01\n\nB\n", "note", "Changes"),
    ("todo.md", "- [x] buy twine\n- [ ] see [[Shed]]\n", "note", "todo"),
    ("journals/2026_03_14.md", "-\n", "note", "Saturday 14 March 2026"),
]


@pytest.mark.parametrize(("path", "text", "kind", "title"), CASES, ids=[case[0] for case in CASES])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16"])
def test_kind_and_title_however_the_file_was_saved(root, path, text, kind, title, saved):
    content = text if saved == "utf-8" else text.replace("\n", "\r\n").encode(saved)
    entry = read(root, path, content).entry
    assert (entry.kind, entry.title) == (kind, title)


def test_a_source_may_be_the_memory_folder_itself(tmp_path):
    root = tmp_path / MEMORY
    assert read(root, "pump.md", "Restart it.\n").entry.kind == "memory"


def test_a_topic_keeps_its_fields(root):
    text = topic("Deploys", "Fridays.", "project", originSessionId="s-7", modified="2026-05-01T10:00:00Z")
    entry = read(root, f"{MEMORY}/deploys.md", text).entry
    assert (entry.facts.type, entry.facts.session, entry.snippet) == ("project", "s-7", "Fridays.")
    assert entry.time == datetime(2026, 5, 1, 10, tzinfo=UTC)


def test_a_header_that_is_not_yaml_still_counts(root):
    text = "---\nname: Plan: phase two\ndescription: Why: later\ntype: project\n---\nBody\n"
    assert read(root, "plan.md", text).entry.title == "Plan: phase two"


def test_memory_notes_the_encoded_folder_of_its_project(root):
    facts = read(root, f"{MEMORY}/a.md", topic("A", "B")).entry.facts
    assert facts.project_folder == "-home-u-parent-my-app"


@pytest.mark.parametrize("beside", [["IDENTITY.md"], ["SOUL.md", "README.md"], ["IDENTITY.md", "CLAUDE.md"]])
def test_repository_s_rules_are_not_openclaw_s(root, beside):
    for name in beside:
        write(root, f"shop/{name}", "# Who")
    facts = read(root, "shop/AGENTS.md", "- Use pnpm.").entry.facts
    own = read(root, f"shop/{beside[0]}", "# Who").entry

    assert (facts.agent, facts.project) == (own.facts.agent, own.facts.project) == ("", "shop")
    assert own.kind == "instructions"


@pytest.mark.parametrize("name", ["MEMORY.md", "ports.md"])
@pytest.mark.parametrize(("noted", "project"), [("/home/u/shop\n", "shop"), (None, "shop-1")])
def test_gemini_s_memory_is_its_own_and_its_project_s(root, name, noted, project):
    if noted:
        write(root, ".gemini/tmp/shop-1/.project_root", noted)
    facts = read(root, f".gemini/tmp/shop-1/memory/{name}", "- The port is 81.").entry.facts
    assert (facts.agent, facts.project) == ("Gemini CLI", project)


@pytest.mark.parametrize(
    ("lines", "width", "stop"), [(221, 20, 201), (200, 20, None), (100, 299, 84), (80, 299, None)]
)
def test_where_the_agent_stops_reading_its_index(root, lines, width, stop):
    size = read(root, f"{MEMORY}/MEMORY.md", f"{'x' * width}\n" * lines).entry.facts.index_size
    assert (size.lines, size.first_unread_line) == (lines, stop)


def test_an_index_table_lends_its_keywords(root):
    table = "| File | Trigger keywords |\n| --- | --- |\n| `docs/pumps.md` | irrigation, drip line |\n"
    assert read(root, "CLAUDE.md", table).entry.links == (
        Link("docs/pumps.md", keywords=("irrigation", "drip line")),
    )


def test_geminis_added_memories_are_entries_that_know_their_lines(root):
    text = (
        "# Rules\n\nBe brief.\n\n## Gemini Added Memories\n- Likes tea.\n- Owns a shed,\n  painted green.\n"
    )
    whole, tea, shed = read(root, "GEMINI.md", text).entries
    assert (whole.kind, tea.kind, tea.title) == ("instructions", "memory", "Likes tea.")
    assert (tea.facts.position.lines, shed.facts.position.lines) == ((6, 6), (7, 8))
    assert read(root, "GEMINI.md", text.replace("- Likes tea.\n", "")).entries[1].id == shed.id


@pytest.mark.parametrize(
    ("status", "facts"),
    [
        ("Accepted", {"status": "accepted"}),
        ("Superceded by [9. New](0009-new.md)", {"status": "superseded", "superseded_by": ["0009-new.md"]}),
        (
            "Accepted\n\nSupercedes [2. Old](0002-old.md)",
            {"status": "accepted", "supersedes": ["0002-old.md"]},
        ),
        ("Partly superseded by ADR-0012", {"status": "partly superseded", "superseded_by": [12]}),
    ],
)
def test_a_decisions_status(root, status, facts):
    entry = read(root, "adr/0004-queue.md", NYGARD.format(status)).entry
    assert facts.items() <= to_json(entry.facts.by_name).items()
    assert entry.time == datetime(2025, 6, 1)


def test_a_status_in_a_code_block_is_an_example(root):
    text = "# Add a field\n\n## Context and Problem Statement\n\n```\nstatus: rejected\n```\n"
    assert not read(root, "decisions/0008-field.md", text).entry.facts.status


def test_a_secret_in_a_memory_is_masked_and_noted(root):
    entry = read(root, f"{MEMORY}/api.md", f"# API\n\nThe key is {API_KEY}\n").entry
    assert API_KEY not in repr(entry)
    assert entry.facts.secrets == (MaskedSecret(3, "an API key"),)
