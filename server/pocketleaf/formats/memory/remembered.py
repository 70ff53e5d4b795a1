"""Reads what an agent saved with Pocketleaf's `remember`, one Markdown file for each thing."""

from dataclasses import replace

from pocketleaf.content.file import File
from pocketleaf.content.folder_paths import is_absolute
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, title_and_rest, whole_note
from pocketleaf.formats.reading.projects import in_project
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Entry, Kind

KINDS = (Kind.MEMORY, Kind.DIARY, Kind.REFLECTION, Kind.DECISION, Kind.SKILL)


def recognises(file: File) -> bool:
    return is_markdown(file) and bool(note_of(file).field("remembered_by"))


def read(file: File) -> ReadResult:
    note = note_of(file)
    kind = next((kind for kind in KINDS if kind == note.field("kind").lower()), Kind.MEMORY)
    title, snippet = (note.heading, "") if note.heading else title_and_rest(note.body)
    owner = Facts(agent=note.field("remembered_by"))
    if note.field("project") and is_absolute(folder := note.field("folder")):
        owner = replace(owner, project_folder=in_project(owner, folder).project_folder)
    for item in whole_note(file, kind, title=title, facts=owner):
        if isinstance(item, Entry):
            # The header's `kind` would otherwise count as a type of memory too.
            facts = replace(item.facts, type="") if item.facts.type == kind else item.facts
            item = replace(item, facts=facts, snippet=item.snippet if note.heading else snippet)
        yield item


FORMAT = Format("remembered", recognises, read, TEXT_REWRITER, version=3)
