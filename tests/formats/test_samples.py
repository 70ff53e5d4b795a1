"""Real files from other projects, where they are at hand."""

import re
import shutil

import pytest

from tests.support.files import shared
from tests.support.formats import read

# The end of a path; then the first entry's kind, title and day (None if undated), and the number of entries.
SAMPLES = [
    ("0003-provide-own-madr-tools.md", "decision", "Write Own MADR Tooling", None, 1),
    ("0004-dns-*.md", "decision", "DNS definitions for hosts and services", "2017-07-14", 1),
    ("AGENTS.md", "instructions", "Agent instructions", None, 1),
    ("TASK-003-*.md", "memory", "TASK-003-move-canonical-commands", None, 1),
    ("chroma.sqlite3", "memory", "The greenhouse sensor", "2026-03-01", 5),
    ("CLAUDE.md", "instructions", "CLAUDE.md", None, 1),
    ("vite-plus.md", "instructions", "Using Vite+", None, 1),
    ("feedback_changelog.md", "memory", "Changelog", None, 1),
    ("agent-*.jsonl", "transcript", "Search the repo", "2025-12-16", 1),
    ("1af7fc5e-*.jsonl", "transcript", "/init", "2025-09-03", 1),
    ("ses_stage0_small.jsonl", "transcript", "Stage0 small fixture", "2025-12-16", 1),
    ("2025-01-15-session-1.md", "diary", "User wanted to implement", "2025-01-15", 1),
    ("2025-01-reflection-1.md", "reflection", "Reflection", "2025-01-20", 1),
    ("rollout-item-*.jsonl", "transcript", "[trimmed", "2026-08-03", 1),
    ("rollout-2026-01-*.jsonl", "transcript", "Hello Codex", "2026-01-05", 1),
    ("rollout-2026-03-*.jsonl", "transcript", "list files here", "2026-03-13", 1),
    ("meta.mdc", "instructions", "Cursor Rules", None, 1),
    ("MyJournal.json", "diary", "test text", "2018-04-21", 1),
    ("session-*.json", "transcript", "What files", "2026-03-01", 1),
    ("session-*.jsonl", "transcript", "Say hello", "2026-04-29", 1),
    ("GEMINI.md", "instructions", "GEMINI.md", None, 13),
    ("journal.txt", "diary", "Made-up entry", "2026-03-01", 3),
    ("2021_02_20.md", "diary", "Feb 20th, 2021", "2021-02-20", 1),
    ("memory.jsonl", "memory", "Alice Smith", None, 3),
    ("activeContext.md", "memory", "Active Context", "2025-08-02", 1),
    ("2023-09-12.md", "diary", "Tuesday 12 September", "2023-09-12", 1),
    ("SOUL.md", "instructions", "SOUL.md", None, 1),
    ("2026-02-15.md", "diary", "", "2026-02-15", 1),
    ("task_completion.md", "memory", "Task Completion", None, 1),
    ("SKILL.md", "skill", "i18n", None, 1),
]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    originals, root = shared("samples"), tmp_path_factory.mktemp("samples")
    for original in filter(lambda path: path.is_file(), originals.rglob("*")):
        copy = root / str(original.relative_to(originals)).replace("dot-", ".").removesuffix(".sample")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    return root


@pytest.mark.parametrize(("name", "kind", "title", "day", "count"), SAMPLES, ids=[row[0] for row in SAMPLES])
def test_a_sample(samples, name, kind, title, day, count):
    (path,) = samples.rglob(name)
    result = read(samples, str(path.relative_to(samples)))
    first = result.entries[0]
    assert (first.kind, first.title[: len(title)], len(result.entries)) == (kind, title, count)
    assert day in (None, f"{first.time:%F}")
    assert result.notices == []


def test_every_entry_opens_and_is_found_by_its_words(samples, serve):
    server = serve(samples)
    for item in server.api("recent", limit=200)["items"]:
        assert server.client.get(item["url"]).status_code == 200, item["url"]
        if words := re.findall(r"\b[a-z]{4,}\b", item["snippet"] or item["title"])[:4]:
            assert item["path"] in server.paths("search", q=" ".join(words), limit=200), words
