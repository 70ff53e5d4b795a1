"""The formats that are written in Markdown make their entries with these functions."""

import re
from functools import lru_cache
from typing import Any

from pocketleaf.content.dates import is_ambiguous, why_undated
from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.note import MARKDOWN_SUFFIXES, MAX_TITLE_LENGTH, Note, plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.content.vault import is_logseq
from pocketleaf.content.vault_note import VaultNote, shown_text
from pocketleaf.facts import NO_FACTS, Facts
from pocketleaf.formats.fields import flatten, with_common_names, with_fields
from pocketleaf.formats.format import Notice, ReadResult
from pocketleaf.formats.plain import cut_notice, read_rest
from pocketleaf.formats.reading.links import links_in
from pocketleaf.formats.reading.masking import mask_entry
from pocketleaf.model import Kind

_SHOWN_ELSEWHERE = ("title", "name", "description", "summary", "tags", "tag", "date", "created", "node_type")
_AGENT_FOLDERS = frozenset({".claude", ".codex", ".gemini", ".openclaw", "memory", "memories"})
# Several formats look at a file before one takes it.
_parse = lru_cache(maxsize=1)(Note.parse)


def is_markdown(file: File) -> bool:
    return file.location.suffix in MARKDOWN_SUFFIXES and file.text is not None


def in_agents_folder(file: File) -> bool:
    """Return whether the file lies where agents write, so that it may quote a key whatever its format."""
    return not _AGENT_FOLDERS.isdisjoint(file.full_parts[-4:-1])


def note_of(file: File) -> Note:
    return _parse(file.text or "")


def whole_note(
    file: File, kind: Kind, *, facts: Facts | None = None, without: str = "", **known: Any
) -> ReadResult:
    """Yield the file as one entry. What the format does not give comes from the note itself.

    `without` is a section whose statements are entries of their own.
    """
    text = (file.text or "").replace(without, "")
    note = _parse(text)
    given = facts or NO_FACTS
    by_person = kind is Kind.NOTE or (kind is Kind.DIARY and not given.agent and not in_agents_folder(file))
    # A secret has to be masked before a snippet cuts it in two.
    shown = VaultNote.of(
        note if by_person else _parse(mask(text)), file.location, file.vault if by_person else None
    )
    fields = {
        "title": shown.title,
        "time": note.time,
        # Agents read all of a memory, so nothing is left out of one.
        "text": shown_text(text, file.vault) if by_person else text,
        "snippet": shown.snippet if by_person else shown.note.snippet,
        "tags": shown.tags if by_person else note.tags,
        "links": links_in(text, with_tags=is_logseq(file.vault)),
        "names": shown.names,
        "facts": given if by_person else with_fields(given, header_fields(note) | given.by_name),
    }
    entry = file.entry(kind=kind, **fields | {name: value for name, value in known.items() if value})
    yield entry if by_person else mask_entry(entry)
    if not (known.get("time") or fields["time"]) and is_ambiguous(note.written_date):
        yield Notice(why_undated(note.written_date, note.day_order, "it has the file's time"))
    if kind in (Kind.NOTE, Kind.DIARY, Kind.DECISION):
        yield from read_rest(file, kind, masked=not by_person)
    elif file.text_is_partial:
        # Review sees no further, so the rest could be neither confirmed nor forgotten.
        yield cut_notice(MAX_TEXT_BYTES)


def header_fields(note: Note) -> dict[str, Any]:
    """Return the header's fields under their common names, without those that the entry has elsewhere."""
    return with_common_names(flatten(note.header), *_SHOWN_ELSEWHERE)


def title_and_rest(markdown: str) -> tuple[str, str]:
    """Return the first sentence of a text that has no title, and a snippet of what follows."""
    first, _, rest = mask(markdown[:4000]).strip().partition("\n")
    sentence, *more = re.split(r"(?<=\w{3}[.!?]) +(?=[A-Z])", plain_words(first), maxsplit=1)
    title = one_line(sentence, MAX_TITLE_LENGTH)
    following = more if title == sentence else ["…" + sentence[len(title) - 1 :].lstrip(), *more]
    return title, one_line(" ".join([*following, plain_words(rest)]))


def readable_name(name: str) -> str:
    """Turn `deploy_routine` or `activeContext` into a title. A name with spaces is one already."""
    if " " in name:
        return name
    words = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda letter: f" {letter[0].lower()}", name)
    words = re.sub(r"[_-]+", " ", words).strip()
    return words[:1].upper() + words[1:]
