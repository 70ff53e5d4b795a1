"""Reads Claude Code's auto memory: `MEMORY.md`, which is an index, and a file for each topic."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate, islice

from pocketleaf.content import front_matter
from pocketleaf.content.dates import parse_date
from pocketleaf.content.file import File
from pocketleaf.content.note import plain_words, without_code_blocks
from pocketleaf.content.secrets import mask
from pocketleaf.facts import Facts, IndexLink, IndexSize
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.links import numbered_links
from pocketleaf.formats.reading.markdown import is_markdown, note_of, whole_note
from pocketleaf.formats.reading.projects import claude_slug, folder_above, gemini_folder, in_project
from pocketleaf.formats.reading.slugs import memory_title
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

INDEX = "MEMORY.md"
INDEX_NAMES = (INDEX, "MEMORY.MD")
# The agent reads its index up to whichever of these comes first.
MAX_INDEX_LINES = 200
MAX_INDEX_BYTES = 25_000

_CLAUDE = "Claude Code"
_AGENTS = {".claude": _CLAUDE, ".gemini": "Gemini CLI"}
# A comment on lines of its own, with the empty lines after it. One that is never closed has no group.
_COMMENT = re.compile(r"^ {0,3}<!--.*?(?:(-->[ \t]*(?:\n+|\Z))|-->|\Z)", re.DOTALL | re.MULTILINE)
_TYPES = ("user", "feedback", "project", "reference")


def recognises(file: File) -> bool:
    if not is_markdown(file):
        return False
    if file.location.name in INDEX_NAMES or _in_memory_folder(file) or gemini_folder(file):
        return True
    note = note_of(file)
    if note.field("type").lower() in _TYPES and note.field("name") and note.field("description"):
        return True
    # A topic without a header, in a folder that was copied elsewhere.
    in_folder = "memory" in "".join(file.full_parts[-2:-1]).lower() or len(file.location.parts) == 1
    names = INDEX_NAMES if in_folder and file.location.name != "README.md" else ()
    index = next(filter(None, map(file.sibling, names)), None)
    return index is not None and f"]({file.location.name})" in (index.text or "")


def read(file: File) -> ReadResult:
    note = note_of(file)
    facts = _owner(file)
    if file.location.name in INDEX_NAMES:
        return whole_note(file, Kind.MEMORY, title=note.heading or INDEX, facts=_index_facts(file, facts))
    memory_type = note.field("type").lower()
    return whole_note(
        file,
        Kind.MEMORY,
        title=memory_title(note, file.location.stem),
        # What the agent believes. The description only says what that is about.
        snippet=plain_words(mask(note.body)),
        time=parse_date(note.field("modified")),
        facts=replace(facts, type=memory_type, is_topic_file=True),
    )


def _owner(file: File) -> Facts:
    """Return the agent and the project. Gemini CLI keeps a MEMORY.md of this form too."""
    if folder := gemini_folder(file):
        return in_project(Facts(agent="Gemini CLI"), folder)
    if slug := claude_slug(file)[0]:
        return in_project(Facts(agent=_CLAUDE), slug)
    own = next((name for name in reversed(file.full_parts) if name in _AGENTS), ".claude")
    return in_project(Facts(agent=_AGENTS[own]), folder_above(file, own))


def _in_memory_folder(file: File) -> bool:
    folders = file.full_parts[:-1]
    slug, up = claude_slug(file)
    if slug and up:
        return folders[-up] == "memory"
    return not {"agent-memory", "agent-memory-local"}.isdisjoint(folders[-2:-1])


def _index_facts(file: File, facts: Facts) -> Facts:
    text = file.text or ""
    lines = _loaded_lines(text) if facts.agent == _CLAUDE else dict(enumerate(text.rstrip().split("\n")))
    lengths = [len(line.encode()) + 1 for line in lines.values()]
    size, count = None, len(lines)
    if facts.agent == _CLAUDE:
        count = min(bisect_right(list(accumulate(lengths)), MAX_INDEX_BYTES), MAX_INDEX_LINES)
        stop = next(islice(lines, count, None), None)
        size = IndexSize(len(lines), sum(lengths), stop, max(lines, default=0), count < MAX_INDEX_LINES)
    links = tuple(IndexLink(line, link.target) for line, link in numbered_links(text) if not link.wiki)
    return replace(
        facts, type="index", startup_bytes=sum(lengths[:count]), index_size=size, index_links=links
    )


def _loaded_lines(text: str) -> dict[int, str]:
    """Return the lines that Claude Code counts, by their numbers. The editor's script counts them alike."""
    hidden = [(0, front_matter.header_length(text))]
    hidden += [match.span() for match in _COMMENT.finditer(without_code_blocks(text)) if match[1]]
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    skipped = {
        n for start, end in hidden for n in range(bisect_left(starts, start), bisect_left(starts, end))
    }
    lines = [(n + 1, line) for n, line in enumerate(text.split("\n")) if n not in skipped]
    filled = [at for at, (_, line) in enumerate(lines) if line.strip()]
    return dict(lines[filled[0] : filled[-1] + 1]) if filled else {}


FORMAT = Format("claude-memory", recognises, read, TEXT_REWRITER, version=3)
