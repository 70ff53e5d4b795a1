import json

import pytest

from tests.support.agents import DAY, html_of, link_in, serving, titles_in, words_of
from tests.support.files import write
from tests.support.formats import API_KEY, claude, jsonl, tool, topic

WELL = "claude/projects/-home-u-parent-my-app"
ILL = "claude/projects/-home-u-shed/memory"
DECISION = "# {}\n\nDate: 2026-03-14\n\n## Status\n\n{}\n\n## Context\n\nA\n\n## Decision\n\nB\n"
RECORDS = [
    {"id": f"r{n}", "text": f"Bed {n} in the north garden is watered by hand every second evening in summer.",
     "type": "semantic", "timestamp": 1772357400 + n, "tags": ["beds"] * (n < 2)}
    for n in range(45)
]  # fmt: skip
LESSON = {
    "id": "k",
    "text": "Mulch early.",
    "type": "procedural",
    "confidence": 0.8,
    "context": {"rain_mm": 0},
}
FILES = {
    f"{WELL}/s-1.jsonl": jsonl(
        claude("user", "Remember the deploy day"),
        *tool("Write", {"file_path": "/x/memory/deploys.md", "content": "Fridays."}, "ok"),
    ),
    f"{WELL}/memory/MEMORY.md": "- [Deploys](deploys.md) — when\n- [Site](https://example.org/a.md)\n"
    "- [Spaced](two%20words.md#top)\nSee also tone.md.\n```\n[example](nothing.md)\n```\n",
    f"{WELL}/memory/deploys.md": topic("Deploys", "Deploys run on Fridays. See [[rollback]].", "project"),
    f"{WELL}/memory/rollback.md": topic("Rollback", "The password is in the vault."),
    f"{WELL}/memory/two words.md": topic("Spaced", "Deploys of the docs run on Mondays."),
    f"{WELL}/memory/tone.md": (topic("Tone", "Likes short answers.", "user"), 900 * DAY),
    f"{ILL}/MEMORY.md": "- [A](a.md)\n- [B](b.md)\n- [Old](old.md)\n- [Lost](lost.md)\n"
    + "".join(f"- note {n}\n" for n in range(5, 222)),
    f"{ILL}/a.md": topic("Tests first", "Always run the tests before committing changes to the pump code."),
    f"{ILL}/b.md": topic("Run tests", "Always run tests before you commit changes to pump code, please."),
    f"{ILL}/old.md": (topic("Staging", "It is on the old box.", "reference"), 220 * DAY),
    f"{ILL}/loose.md": topic("Loose", f"The key is {API_KEY}"),
    "parent/my-app/CLAUDE.md": "@AGENTS.md\n" + "x" * 389,
    "parent/my-app/AGENTS.md": "y" * 800,
    "parent/my-app/.claude/rules/index.md": "---\npaths: src\n---\n"
    "| File | Keywords |\n| - | - |\n| docs/p.md | irrigation |\n",
    "parent/my-app/docs/p.md": "# Pumps\n",
    "parent/my-app/docs/adr/0001-old.md": DECISION.format("Old way", "Accepted"),
    "parent/my-app/docs/adr/0002-new.md": DECISION.format("New way", "Accepted\n\nSupersedes ADR-0001"),
    "stores/memories.json": json.dumps([*RECORDS, LESSON]),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("memory"), FILES) as running:
        yield running


def test_memory_is_grouped_by_project_and_agent(server):
    words = words_of(html_of(server, "/memory"))
    assert "my-app · Claude Code · 4 memories" in words
    assert "memories.json · 46 memories" in words
    assert "221 of 200 lines" in words


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        ({"type": "user"}, {"Tone"}),
        ({"project": "my-app", "type": "feedback"}, {"Rollback", "Spaced"}),
        ({"tag": "BEDS"}, {RECORDS[0]["text"], RECORDS[1]["text"]}),
        ({"kind": "decision"}, {"Old way", "New way"}),
        ({"project": "' OR 1 --<b>"}, set()),
    ],
)
def test_filters_narrow_the_memory_tab(server, filters, titles):
    assert set(titles_in(html_of(server, "/memory", **filters))) == titles


def test_a_large_group_comes_in_pages(server):
    first = html_of(server, link_in(html_of(server, "/memory"), "All 46"))
    titles = titles_in(first) + titles_in(html_of(server, link_in(first, "Show older")))
    assert len(titles) == len(set(titles)) == 46


def test_an_entry_shows_what_links_to_it_and_where_it_came_from(server):
    assert titles_in(html_of(server, f"/files/{WELL}/memory/rollback.md").partition("Linked from")[2]) == [
        "Deploys"
    ]
    origin = link_in(html_of(server, f"/files/{WELL}/memory/deploys.md"), "Remember the deploy day")
    assert words_of(html_of(server, origin).partition('id="match">')[2]).startswith("Fridays.")


def test_a_record_shows_its_facts_and_is_listed_in_its_file(server):
    listing = html_of(server, "/files/stores/memories.json")
    words = words_of(html_of(server, link_in(listing, "Mulch early")))
    assert "46 entries" in listing
    assert all(fact in words for fact in ("Procedural", "Confidence 80%", "Context Rain mm 0"))
    assert "is gone" in words_of(html_of(server, "/files/stores/memories.json", 404, entry="nothing"))


def test_both_decisions_show_a_supersession_that_one_names(server):
    assert "Superseded by New way" in words_of(html_of(server, "/files/parent/my-app/docs/adr/0001-old.md"))
    assert "Supersedes Old way" in words_of(html_of(server, "/files/parent/my-app/docs/adr/0002-new.md"))


def test_an_index_table_is_tappable_and_its_keywords_find_the_file(server):
    html = html_of(server, "/files/parent/my-app/.claude/rules/index.md")
    assert link_in(html.partition("<table")[2], "docs/p.md") == "/files/parent/my-app/docs/p.md"
    assert titles_in(html_of(server, "/files/parent/my-app/docs/p.md").partition("Linked from")[2]) == [
        "index.md"
    ]
    assert "my-app/docs/p.md" in server.paths("search", q="irrigation")


def test_the_page_of_an_index_marks_where_the_agent_stops(server):
    before, _, after = html_of(server, f"/files/{ILL}/MEMORY.md").partition('id="stop"')
    assert ("note 200" in before, "note 201" in after) == (True, True)


def test_a_memorys_secret_is_masked_on_its_page(server):
    assert "api03" not in html_of(server, f"/files/{ILL}/loose.md")


@pytest.mark.parametrize("project", ["my-app", "-"])
def test_healthy_memory_has_no_findings(server, project):
    assert "Nothing to fix" in html_of(server, "/memory/health", project=project)


def test_each_finding_has_its_reason_and_its_place(server):
    words = words_of(html_of(server, "/memory/health"))
    for finding in (
        "line 8 Loose It holds what looks like an API key",
        f"{ILL}/loose.md",
        "line 201 MEMORY.md The agent stops reading after 200 lines, so lines 201 to 221 are never loaded.",
        "line 4 MEMORY.md It points at lost.md, and there is no such file.",
        "Loose Neither MEMORY.md nor another note points at this file",
        "Near-duplicates · 1",
        "Staging Unchanged for 7 months",
    ):
        assert finding in words
    assert words.count(f"{ILL}/") == 6


def test_what_a_project_loads_at_each_start(server):
    index = -(-len(FILES[f"{WELL}/memory/MEMORY.md"].encode()) // 4)
    words = words_of(html_of(server, "/memory/health", project="my-app"))
    assert f"my-app Claude Code about {300 + index} tokens AGENTS.md imported 200 CLAUDE.md 100" in words


def test_an_edit_changes_neither_the_id_nor_the_age_of_its_neighbours(server):
    def records():
        return {
            item["id"]: item["changed"] for item in server.api("recent", source="stores", limit=200)["items"]
        }

    before = records()
    write(
        server.root,
        "stores/memories.json",
        json.dumps([LESSON | {"text": "Mulch early, and thick."}, *RECORDS]),
    )
    server.sync()
    after = records()
    assert after.keys() == before.keys()
    assert sum(after[entry] != before[entry] for entry in before) == 1
