"""Reads what people tell their agents: CLAUDE.md, AGENTS.md, GEMINI.md and rules."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pocketleaf.content.file import File
from pocketleaf.content.note import Note, without_code_blocks
from pocketleaf.facts import Facts, IndexLink
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.links import links_in, numbered_links
from pocketleaf.formats.reading.locators import Keys, Lines
from pocketleaf.formats.reading.markdown import is_markdown, note_of, title_and_rest, whole_note
from pocketleaf.formats.reading.masking import mask_entry
from pocketleaf.formats.reading.projects import folder_above, in_project, path_of
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Entry, Kind, Link
from pocketleaf.settings.allow_list import with_lower_ending

# AGENTS.md is for any agent.
AGENT_BY_NAME = {
    "CLAUDE.md": "Claude Code",
    "CLAUDE.local.md": "Claude Code",
    "AGENTS.md": "",
    "AGENTS.override.md": "Codex",
    "GEMINI.md": "Gemini CLI",
    "copilot-instructions.md": "Copilot",
    ".cursorrules": "Cursor",
    ".clinerules": "Cline",
    ".windsurfrules": "Windsurf",
}
_AGENT_BY_FOLDER = {
    ".claude": "Claude Code",
    ".codex": "Codex",
    ".gemini": "Gemini CLI",
    ".cursor": "Cursor",
    ".clinerules": "Cline",
    ".roo": "Roo",
    ".windsurf": "Windsurf",
    ".github": "Copilot",
}
_RULES = re.compile(r"/(?:\.(?:claude|cursor|roo|windsurf)/rules[\w-]*|\.clinerules|\.github/instructions)/")
_IMPORT = re.compile(r"`[^`\n]*`|(?<!\S)@((?:[\w.-]+/)*[\w.-]+\.(?:md|txt|json))\b")
_BULLET = re.compile(r"^[-*] +(\S.*(?:\n(?![-*] ).*)*)", re.MULTILINE)
_MAX_FOLDERS_UP = 3
_MEMORIES = "gemini added memories"


def recognises(file: File) -> bool:
    if with_lower_ending(file.location.name) in AGENT_BY_NAME:
        return file.text is not None
    return (file.location.suffix == ".mdc" or _is_rule(file)) and is_markdown(file)


def read(file: File) -> ReadResult:
    note = note_of(file)
    text = file.text or ""
    imports = list(_imports(text))
    indexed = [(line, link.target) for line, link in numbered_links(text) if link.keywords and not link.wiki]
    owner = in_project(Facts(agent=_agent(file)), _project_folder(file))
    facts = replace(
        owner,
        startup_bytes=file.size if _always_loaded(file, note) else None,
        imports=tuple(path for _, path in imports),
        index_links=tuple(IndexLink(line, path) for line, path in sorted(imports + indexed)),
    )
    links = [
        replace(link, target=locate(file, link.target)) if link.keywords and not link.wiki else link
        for link in links_in(text)
    ]
    memories = note.section(_MEMORIES)
    yield from whole_note(
        file,
        Kind.INSTRUCTIONS,
        title=note.heading or file.location.name,
        without=memories,
        links=(*links, *(Link(path) for _, path in imports)),
        facts=facts,
    )
    yield from _gemini_memories(file, memories, owner)


def locate(file: File, path: str) -> str:
    """Return an index table's path relative to its file. It may be given from the project's top instead."""
    ways = ["../" * up + path for up in range(min(len(file.location.parts), _MAX_FOLDERS_UP))]
    return next(filter(file.sibling, ways), path) if len(ways) > 1 else path


def _is_rule(file: File) -> bool:
    return _RULES.search("/" + "/".join(file.full_parts)) is not None


def _agent(file: File) -> str:
    folders = [_AGENT_BY_FOLDER[name] for name in file.full_parts[:-1] if name in _AGENT_BY_FOLDER]
    by_name = (
        "Cursor"
        if file.location.suffix == ".mdc"
        else AGENT_BY_NAME.get(with_lower_ending(file.location.name))
    )
    return by_name or (folders[-1] if folders else "")


def _project_folder(file: File) -> str:
    if _is_rule(file) or "".join(file.full_parts[-2:-1]) in _AGENT_BY_FOLDER:
        return folder_above(file, *_AGENT_BY_FOLDER)
    return path_of(file.full_parts[: -1 - _depth_in_project(file)])


def _depth_in_project(file: File) -> int:
    """Return how many folders up the project's top is, taken to be the nearest with a `.gitignore`."""
    return next((up for up in range(len(file.location.parts)) if file.sibling("../" * up + ".gitignore")), 0)


def _always_loaded(file: File, note: Note) -> bool:
    if file.location.suffix == ".mdc":
        return note.field("alwaysapply").lower() == "true"
    if _is_rule(file):
        return not (note.header.get("paths") or note.field("applyto", "globs"))
    return "".join(file.full_parts[-2:-1]) in _AGENT_BY_FOLDER or not _depth_in_project(file)


def _imports(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(without_code_blocks(text).split("\n"), start=1):
        yield from ((number, path) for path in _IMPORT.findall(line) if path)


def _gemini_memories(file: File, section: str, owner: Facts) -> Iterator[Entry]:
    whole = file.text or ""
    keys, lines, start = Keys(), Lines(whole), whole.find(section)
    for bullet in _BULLET.finditer(section):
        text = bullet[1].strip()
        title, snippet = title_and_rest(text)
        facts = replace(owner, position=lines.position(start + bullet.start(), start + bullet.end()))
        key = keys.from_content(text)
        yield mask_entry(
            file.entry(key=key, kind=Kind.MEMORY, title=title, snippet=snippet, text=text, facts=facts)
        )


FORMAT = Format("instructions", recognises, read, TEXT_REWRITER, version=3)
