"""Reads an agent's skill, which is a `SKILL.md` in a folder of its own."""

from pocketleaf.content.file import File
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, whole_note
from pocketleaf.formats.reading.projects import folder_above, in_project
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_AGENTS = {".claude": "Claude Code", ".codex": "Codex", ".gemini": "Gemini CLI", ".openclaw": "OpenClaw"}


def recognises(file: File) -> bool:
    return file.location.name.lower() == "skill.md" and is_markdown(file)


def read(file: File) -> ReadResult:
    note = note_of(file)
    name = note.field("name") or "".join(file.full_parts[-2:-1])
    # Until a skill is used, the agent knows only its name and description.
    listed = note.field("disable-model-invocation").lower() != "true"
    facts = Facts(
        agent=next((_AGENTS[folder] for folder in reversed(file.full_parts) if folder in _AGENTS), ""),
        startup_bytes=len((name + (note.field("description") or note.snippet)).encode()) if listed else None,
    )
    facts = in_project(facts, folder_above(file, ".agents", *_AGENTS))
    return whole_note(file, Kind.SKILL, title=name, facts=facts)


FORMAT = Format("skill", recognises, read, TEXT_REWRITER, version=3)
