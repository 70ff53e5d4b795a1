"""This is the one list of the files that `--agents` shows and that a linked computer sends.

Each folder names what may be seen in it, so settings and keys never are. It is part of `/link.py`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Container, Mapping
from pathlib import Path
from typing import NamedTuple

from pocketleaf.settings.allow_list import SECRET_NAME, AllowList


class AgentFolder(NamedTuple):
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
    # Where the folder lies within the one that the variable names.
    below_variable: str = ""

    def locate(self, home: Path, environment: Mapping[str, str]) -> Path:
        moved = environment.get(self.variable)
        folder = Path(moved, self.below_variable) if moved else home / self.below_home
        return Path(os.path.expanduser(folder)).absolute()


_SKILLS = "skills/**/*.md"
# Its history, and its vector store if that is kept here.
_MEM0_FILES = (
    *("history.db", "vector_store.db", "chroma.sqlite3", "*/chroma.sqlite3"),
    *("*/collection/mem0/storage.sqlite", "qdrant*/collection/*/storage.sqlite"),
)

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
        ("AGENTS.md", "AGENTS.override.md", _SKILLS, "memories/**/*.md", "memories_v2/**/*.md"),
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
        "GEMINI_CLI_HOME",
        ".gemini",
    ),
    AgentFolder("OpenClaw", "openclaw", ".openclaw/workspace", ("*.md", "memory/**/*.md", _SKILLS)),
    AgentFolder("Serena", "serena", ".serena", ("memories/**/*.md",)),
    AgentFolder("Basic Memory", "basic-memory", "basic-memory", ("**/*.md",)),
    AgentFolder("claude-mem", "claude-mem", ".claude-mem", (), ("claude-mem.db", "claude-mem.db-wal")),
    AgentFolder(
        "mem0",
        "mem0",
        ".mem0",
        (),
        tuple(f"{name}{ending}" for name in _MEM0_FILES for ending in ("", "-wal", "-journal")),
        "MEM0_DIR",
    ),
    AgentFolder("Cursor", "cursor", ".cursor", ("rules/**/*.mdc", "rules/**/*.md", _SKILLS)),
    AgentFolder("Shared skills", "agents", ".agents", ("AGENTS.md", _SKILLS)),
)

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
# What a linked computer sends of each project that its conversations name.
PROJECT_FOLDER = AgentFolder(
    "",
    "project",
    "",
    (
        *(f"{above}{name}" for above in ("", "*/", "*/*/") for name in _INSTRUCTIONS),
        *(f".{agent}/{_SKILLS}" for agent in ("agents", "claude", "codex", "cursor", "gemini")),
        *(f".{agent}/rules/**/*.md" for agent in ("claude", "cursor", "roo", "windsurf")),
        *(".cursor/rules/**/*.mdc", ".clinerules/**/*.md"),
        *(".github/copilot-instructions.md", ".github/instructions/**/*.md"),
        *(".claude/agent-memory*/**/*.md", ".serena/memories/**/*.md", "memory-bank/**/*.md"),
    ),
    (
        *(".cursorrules", ".clinerules", ".windsurfrules"),
        *(
            f"{above}{name}/**/*.md"
            for above in ("", "doc*/", "doc*/architecture/", "architecture/")
            for name in ("adr", "adrs", ".adr", "decisions", "*decision[-_]records")
        ),
    ),
)
# A linked computer's paths start at its home folder, and those of a project elsewhere start with this.
OUTSIDE_HOME = "(outside home)"
_PLAIN_NAME = re.compile(r"(?!\.\.?\Z)[^\\\x00-\x1f\ud800-\udfff\U0010ff80-\U0010ffff]{1,255}")


def is_linked_path(path: str, projects: Container[str], *, to_write: bool = False) -> bool:
    """Tell whether a computer with these projects may send a file, or have it written. Both ends ask."""
    names = path.split("/")
    if any(not _PLAIN_NAME.fullmatch(name) or SECRET_NAME.fullmatch(name) for name in names):
        return False
    for depth in range(1, len(names)):
        top, inside = "/".join(names[:depth]), "/".join(names[depth:])
        folders = [each for each in AGENT_FOLDERS if each.below_home == top]
        for folder in folders or ([PROJECT_FOLDER] if top in projects else []):
            patterns = folder.writable if to_write else (*folder.writable, *folder.read_only)
            if patterns and AllowList(patterns).allows(inside, folder=False):
                return True
        if folders:
            break
    return False
