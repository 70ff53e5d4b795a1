"""Reads an OpenClaw workspace: who the agent is, what it knows, and a log for each day."""

from pocketleaf.content.dates import leading_date
from pocketleaf.content.file import File
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, readable_name, whole_note
from pocketleaf.formats.reading.projects import is_openclaw_workspace
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_KINDS = {
    "MEMORY.md": Kind.MEMORY,
    "USER.md": Kind.MEMORY,
    "DREAMS.md": Kind.REFLECTION,
    **dict.fromkeys(("SOUL.md", "IDENTITY.md", "TOOLS.md", "AGENTS.md", "HEARTBEAT.md"), Kind.INSTRUCTIONS),
}


def recognises(file: File) -> bool:
    in_memory = file.full_parts[-2:-1] == ("memory",)
    if not (file.location.name in _KINDS or in_memory) or not is_markdown(file):
        return False
    above = file.full_parts[: -2 if in_memory else -1]
    if ".openclaw" in above[-2:]:
        return True
    return is_openclaw_workspace({node.name for node in file.list_folder(".." if in_memory else ".")})


def read(file: File) -> ReadResult:
    name = file.location.name
    if dated := leading_date(file.location.stem):
        title = note_of(file).heading or readable_name(dated[1])
        return whole_note(file, Kind.DIARY, title=title, time=dated[0], facts=Facts(agent="OpenClaw"))
    kind = _KINDS.get(name, Kind.MEMORY)
    loaded = file.size if name in _KINDS and kind is not Kind.REFLECTION else None
    facts = Facts(agent="OpenClaw", type="user" if name == "USER.md" else "", startup_bytes=loaded)
    return whole_note(file, kind, facts=facts)


FORMAT = Format("openclaw", recognises, read, TEXT_REWRITER)
