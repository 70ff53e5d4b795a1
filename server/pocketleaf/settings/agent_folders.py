"""`--agents` adds these folders. Each names what may be seen in it, so settings and keys never are."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pocketleaf.settings.sources import SourceSettings


@dataclass(frozen=True)
class AgentFolder:
    agent: str
    # The source's name.
    name: str
    below_home: str
    # Its memory, instructions and skills, which `--writable` lets a person change.
    writable: tuple[str, ...]
    # What else may be seen.
    read_only: tuple[str, ...] = ()
    # The agent's own variable that moves the folder.
    variable: str = ""


_SKILLS = "skills/**/*.md"

AGENT_FOLDERS = (
    AgentFolder(
        "Claude Code",
        "claude",
        ".claude",
        (
            *("CLAUDE.md", "CLAUDE.local.md", "rules/**/*.md", _SKILLS),
            *("memory/**/*.md", "agent-memory/**/*.md", "projects/*/memory/**/*.md"),
        ),
        ("*.md", "diary/**/*.md", "projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl"),
        "CLAUDE_CONFIG_DIR",
    ),
    AgentFolder(
        "Codex",
        "codex",
        ".codex",
        ("AGENTS.md", "AGENTS.override.md", _SKILLS, "memories/**/*.md"),
        ("*.md", "*sessions/**/rollout-*.jsonl", "*sessions/**/rollout-*.jsonl.zst"),
        "CODEX_HOME",
    ),
    AgentFolder(
        "Gemini CLI",
        "gemini",
        ".gemini",
        ("GEMINI.md", _SKILLS, "tmp/*/memory/**/*.md"),
        (
            "*.md",
            "tmp/*/chats/*.json",
            "tmp/*/chats/**/*.jsonl",
            "tmp/*/.project_root",
            "tmp/*/memory/.inbox/*/extraction.patch",
        ),
    ),
    AgentFolder("OpenClaw", "openclaw", ".openclaw/workspace", ("*.md", "memory/**/*.md", _SKILLS)),
    AgentFolder("Serena", "serena", ".serena", ("memories/**/*.md",)),
    AgentFolder("Basic Memory", "basic-memory", "basic-memory", ("**/*.md",)),
    AgentFolder("claude-mem", "claude-mem", ".claude-mem", (), ("claude-mem.db", "claude-mem.db-wal")),
    AgentFolder(
        "mem0", "mem0", ".mem0", (), ("history.db", "history.db-wal", "history.db-journal"), "MEM0_DIR"
    ),
    AgentFolder("Cursor", "cursor", ".cursor", ("rules/**/*.mdc", "rules/**/*.md", _SKILLS)),
    AgentFolder("Shared skills", "agents", ".agents", ("AGENTS.md", _SKILLS)),
)


def find_sources(
    environment: Mapping[str, str], beside: Sequence[SourceSettings], *, writable: bool = False
) -> list[SourceSettings]:
    """Return a source for each agent's folder that exists and is not a source already."""
    home = Path(environment.get("HOME") or os.path.expanduser("~"))
    names, urls = {source.name for source in beside}, {source.url for source in beside}
    sources = []
    for folder in AGENT_FOLDERS:
        path = Path(
            os.path.expanduser(environment.get(folder.variable) or home / folder.below_home)
        ).absolute()
        if path.is_dir() and str(path) not in urls:
            name = f"{folder.name}-agent" if folder.name in names else folder.name
            sources.append(
                SourceSettings(
                    name,
                    str(path),
                    writable and bool(folder.writable),
                    agent=folder.agent,
                    only=(*folder.writable, *folder.read_only),
                    only_writable=folder.writable,
                )
            )
    return sources
