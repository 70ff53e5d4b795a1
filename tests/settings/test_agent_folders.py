import pytest

from pocketleaf.backends import open_source
from pocketleaf.cli.config import load_settings
from pocketleaf.errors import NotFound
from tests.support.files import write

TAKEN = [
    *(".claude/CLAUDE.md", ".claude/skills/prune/SKILL.md", ".claude/projects/-p/memory/MEMORY.md"),
    *(".claude/projects/-p/s.jsonl", ".claude/projects/-p/s/subagents/agent-1.jsonl"),
    *(".codex/AGENTS.md", ".codex/sessions/2026/03/14/rollout-1.jsonl", ".gemini/tmp/p/chats/session-1.json"),
    *(".openclaw/workspace/memory/2026-03-14.md", ".claude-mem/claude-mem.db", ".mem0/history.db"),
]
LEFT = [
    *(".claude/.credentials.json", ".claude/settings.json", ".claude/history.jsonl", ".claude/new/keys.txt"),
    *(".claude/skills/prune/config.json", ".claude/projects/-p/s/tool-results/1.txt", ".codex/auth.json"),
    *(
        ".codex/config.toml",
        ".gemini/oauth_creds.json",
        ".gemini/tmp/p/logs.json",
        ".claude-mem/settings.json",
    ),
    *(".openclaw/workspace/keys.json", ".mem0/config.json"),
]


def agent_settings(home, *arguments, **variables):
    flags = {"agents": True, "writable": True, "data_dir": str(home / "data")}
    return load_settings(flags, arguments, {"HOME": str(home), **variables})


def files_in(source, folder=""):
    for node in source.list(folder):
        yield from (
            files_in(source, f"{folder}/{node.name}".lstrip("/"))
            if node.is_folder
            else [f"{folder}/{node.name}"]
        )


def test_only_memory_instructions_skills_and_transcripts_are_seen(tmp_path):
    for path in TAKEN + LEFT:
        write(tmp_path, path, "x")
    (tmp_path / ".claude/linked.md").symlink_to("history.jsonl")
    settings = agent_settings(tmp_path)
    sources = {source.url: open_source(source, settings) for source in settings.sources}

    seen = {f"{url}/{path.lstrip('/')}" for url, source in sources.items() for path in files_in(source)}
    assert seen == {str(tmp_path / path) for path in TAKEN}
    assert all(
        pattern.endswith((".md", ".mdc")) for each in settings.sources for pattern in each.only_writable
    )
    for path in (str(tmp_path / path) for path in [*LEFT, ".claude/linked.md"]):
        (url,) = (url for url in sources if path.startswith(f"{url}/"))
        with pytest.raises(NotFound):
            sources[url].open(path.removeprefix(f"{url}/"))


def test_a_moved_folder_is_found_and_a_taken_name_is_avoided(tmp_path):
    write(tmp_path, "moved/CLAUDE.md")
    write(tmp_path, "claude/note.md")
    settings = agent_settings(tmp_path, str(tmp_path / "claude"), CLAUDE_CONFIG_DIR=str(tmp_path / "moved"))
    assert [(source.name, source.agent) for source in settings.sources] == [
        ("claude", ""),
        ("claude-agent", "Claude Code"),
    ]
