"""Reads what Codex keeps in `memories/` and `memories_v2/`: its memory, and conversations' summaries."""

import re
from dataclasses import replace

from pocketleaf.content.dates import parse_date
from pocketleaf.content.file import File
from pocketleaf.content.note import Note, plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, readable_name, whole_note
from pocketleaf.formats.reading.projects import in_project
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_FOLDERS = ("memories", "memories_v2")
_SUMMARIES = "rollout_summaries"
# Codex reads this one at the start of every session.
_LOADED = "memory_summary.md"
# The lines above a summary, which have no `---` around them.
_FIELDS = re.compile(r"(?:\w+: .*\n)*")
_FOLDER_NAMED = re.compile(r"^(?:cwd: |applies_to: cwd=)`?([^;`\n]+)", re.MULTILINE)


def recognises(file: File) -> bool:
    folders = file.full_parts[:-1]
    top = next((up for up, name in enumerate(reversed(folders[-4:])) if name in _FOLDERS), None)
    if (top is None and folders[-1:] != (_SUMMARIES,)) or not is_markdown(file):
        return False
    if top is None or _SUMMARIES in folders[-1:] or folders[-top - 2 : -top - 1] == (".codex",):
        return True
    # `CODEX_HOME` may have any name.
    return any(file.sibling("../" * top + name) for name in (_LOADED, "raw_memories.md"))


def read(file: File) -> ReadResult:
    note, name = note_of(file), file.location.name
    # Its memory is for all projects, unless all of a file is about one folder.
    folders = {folder.strip() for folder in _FOLDER_NAMED.findall(note.body)}
    facts = in_project(Facts(agent="Codex"), folders.pop() if len(folders) == 1 else "")
    if file.full_parts[-2] == _SUMMARIES:
        return _summary(file, note, facts)
    # Codex writes these for the agent that consolidates its memory.
    kind = Kind.FILE if name in ("instructions.md", "phase2_workspace_diff.md") else Kind.MEMORY
    facts = replace(facts, startup_bytes=file.size if name == _LOADED else None)
    title = name if name == "MEMORY.md" else note.heading or readable_name(file.location.stem)
    return whole_note(file, kind, title=title, facts=facts)


def _summary(file: File, note: Note, facts: Facts) -> ReadResult:
    body = Note({}, mask(_FIELDS.sub("", note.body, count=1)))
    facts = replace(facts, session=note.labels.get("thread_id", ""), branch=note.labels.get("git_branch", ""))
    return whole_note(
        file,
        Kind.DIARY,
        title=body.heading or body.first_words,
        snippet=plain_words(body.body),
        time=parse_date(note.labels.get("updated_at", "")),
        facts=facts,
    )


FORMAT = Format("codex-memory", recognises, read, TEXT_REWRITER, version=2)
