"""What every format that is written in Markdown starts from."""

import re
from functools import lru_cache
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.content.note import MARKDOWN_SUFFIXES, MAX_TITLE_LENGTH, Note, plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.facts import Facts
from pocketleaf.formats.fields import flattened, with_common_names, with_fields
from pocketleaf.formats.format import ReadResult
from pocketleaf.formats.plain import PARTIAL
from pocketleaf.formats.reading.links import links_in
from pocketleaf.formats.reading.masking import masked
from pocketleaf.model import Kind

_SHOWN_ELSEWHERE = ("title", "name", "description", "summary", "tags", "tag", "date", "created", "node_type")
_AGENT_FOLDERS = frozenset({".claude", ".codex", ".gemini", ".openclaw", "memory", "memories"})
# Several formats look at a file before one takes it.
_parse = lru_cache(maxsize=1)(Note.parse)


def is_markdown(file: File) -> bool:
    return file.location.suffix in MARKDOWN_SUFFIXES and file.text is not None


def in_agents_folder(file: File) -> bool:
    """What lies there was written by an agent, whatever its format, and may quote a key."""
    return not _AGENT_FOLDERS.isdisjoint(file.full_parts[-4:-1])


def note_of(file: File) -> Note:
    return _parse(file.text or "")


def whole_note(file: File, kind: Kind, *, facts: Facts | None = None, **known: Any) -> ReadResult:
    """The file as one entry. What a format does not say comes from the note itself."""
    note = note_of(file)
    given = facts or Facts()
    by_person = kind is Kind.NOTE or (kind is Kind.DIARY and not given.agent and not in_agents_folder(file))
    # A secret has to be masked before a snippet cuts it in two.
    shown = note if by_person else _parse(mask(file.text or ""))
    fields = {
        "title": shown.title or file.location.stem,
        "time": note.time,
        "text": file.text,
        "snippet": shown.snippet,
        "tags": note.tags,
        "links": links_in(file.text or ""),
        "facts": given if by_person else with_fields(given, header_fields(note) | given.by_name),
    }
    entry = file.entry(kind=kind, **fields | {name: value for name, value in known.items() if value})
    yield entry if by_person else masked(entry)
    if file.text_is_partial:
        yield PARTIAL


def header_fields(note: Note) -> dict[str, Any]:
    """Return the header's fields under their common names, without those that the entry has elsewhere."""
    return with_common_names(flattened(note.header), *_SHOWN_ELSEWHERE)


def title_and_rest(markdown: str) -> tuple[str, str]:
    """For text that has no title: its first sentence, and a snippet of what follows."""
    first, _, rest = mask(markdown[:4000]).strip().partition("\n")
    sentence, *more = re.split(r"(?<=\w{3}[.!?]) +(?=[A-Z])", plain_words(first), maxsplit=1)
    title = one_line(sentence, MAX_TITLE_LENGTH)
    following = more if title == sentence else ["…" + sentence[len(title) - 1 :].lstrip(), *more]
    return title, one_line(" ".join([*following, plain_words(rest)]))


def readable_name(name: str) -> str:
    """`deploy_routine` and `activeContext` as a title. A name with spaces is one already."""
    if " " in name:
        return name
    words = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda letter: f" {letter[0].lower()}", name)
    words = re.sub(r"[_-]+", " ", words).strip()
    return words[:1].upper() + words[1:]
