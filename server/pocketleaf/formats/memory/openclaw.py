"""Reads an OpenClaw workspace: who the agent is, what it knows, and a log for each day."""

from dataclasses import replace

from pocketleaf.content.dates import leading_date
from pocketleaf.content.file import File
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, readable_name, whole_note
from pocketleaf.formats.reading.projects import in_project, is_openclaw_workspace, path_of
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind
from pocketleaf.settings.allow_list import with_lower_ending

_SIGNS = ("SOUL.md", "IDENTITY.md")
_KINDS = {
    "MEMORY.md": Kind.MEMORY,
    "USER.md": Kind.MEMORY,
    "DREAMS.md": Kind.REFLECTION,
    **dict.fromkeys(("SOUL.md", "IDENTITY.md", "TOOLS.md", "AGENTS.md", "HEARTBEAT.md"), Kind.INSTRUCTIONS),
}


def recognises(file: File) -> bool:
    name, up = with_lower_ending(file.location.name), "../" * _in_memory(file)
    if not (name in _KINDS or up) or not is_markdown(file):
        return False
    if ".openclaw" not in file.full_parts and not any(file.sibling(up + each) for each in _SIGNS):
        return False
    return name != "AGENTS.md" or _in_workspace(file)


def read(file: File) -> ReadResult:
    """Read the file as OpenClaw's. In a repository that only borrows these names, it is that project's."""
    name, is_own = with_lower_ending(file.location.name), _in_workspace(file)
    owner = Facts(agent="OpenClaw") if is_own else in_project(Facts(), path_of(_top(file)))
    if dated := leading_date(file.location.stem):
        title = note_of(file).heading or readable_name(dated[1])
        return whole_note(file, Kind.DIARY, title=title, time=dated[0], facts=owner)
    kind = _KINDS.get(name, Kind.MEMORY)
    loaded = file.size if is_own and name in _KINDS and kind is not Kind.REFLECTION else None
    facts = replace(owner, type="user" if name == "USER.md" else "", startup_bytes=loaded)
    return whole_note(file, kind, facts=facts)


def _in_memory(file: File) -> bool:
    return file.full_parts[-2:-1] == ("memory",)


def _top(file: File) -> tuple[str, ...]:
    return file.full_parts[: -1 - _in_memory(file)]


def _in_workspace(file: File) -> bool:
    if ".openclaw" in _top(file)[-2:]:
        return True
    return is_openclaw_workspace({node.name for node in file.list_folder("../" * _in_memory(file))})


FORMAT = Format("openclaw", recognises, read, TEXT_REWRITER, version=3)
