"""Search, the feed and single entries, as an agent may have them: short, and without secrets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Rebuilding
from pocketleaf.library import feed, files, search
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.gathering import KINDS, is_recalled
from pocketleaf.memory.recall.merit import Merit, Merits, Trust, merits_of
from pocketleaf.memory.recall.superseding import Lapse, lapses
from pocketleaf.model import Entry, Kind, Page

PAGE_LENGTH = 6000
EACH_WAY = 5
_SNIPPET_LENGTH = 160


@dataclass(frozen=True)
class Row:
    entry: Entry
    snippet: str
    # Only for what can be recalled.
    trust: Trust | None


@dataclass(frozen=True)
class Reading:
    entry: Entry
    text: str
    page: int
    pages: int
    merit: Merit | None
    lapse: Lapse | None


def found(
    access: Access, text: str, sources: Sequence[str], kinds: Sequence[Kind], cursor: str | None, limit: int
) -> tuple[Page[Row], bool]:
    """And whether everything is indexed."""
    result = search.search(
        access, search.Request(text, datetime.now().astimezone(), sources, kinds), cursor, limit
    )
    if not result.index_ready:
        raise Rebuilding("The search index is being built. Try again in a moment.")
    snippets = {hit.entry.id: hit.snippet.text for hit in result.results.hits}
    return Page(
        _rows(access, [hit.entry for hit in result.results.hits], snippets), result.next
    ), result.complete


def recent(
    access: Access, sources: Sequence[str], kinds: Sequence[Kind], cursor: str | None, limit: int
) -> Page[Row]:
    page = feed.recent(access, feed.Scope(sources, kinds), cursor, limit)
    return Page(_rows(access, page.items, {}), page.next)


def around(access: Access, wanted: str) -> list[Row]:
    """For a stretch of a conversation or a page, its neighbours in that file."""
    entry, recollection = files.entry(access, wanted), access.catalog.recollection
    if entry.part and entry.id in (ids := [part.id for part in recollection.parts(entry)]):
        place = ids.index(entry.id)
        near = ids[max(place - EACH_WAY, 0) : place + EACH_WAY + 1]
        heads = access.catalog.entries.heads(near)
        return _rows(access, [heads[one] for one in near if one in heads], {})
    kinds = {entry.kind, Kind.NOTE, Kind.TRANSCRIPT, *KINDS}
    return _rows(access, recollection.around(entry, list(kinds), EACH_WAY), {})


def read(access: Access, wanted: str, page: int) -> Reading:
    entry = files.entry(access, wanted)
    # Masked as a whole, as a page's end could cut a secret in two.
    pages = _paged(mask(_whole_text(access, entry)))
    if page > len(pages):
        raise BadInput(f"page: this entry ends on page {len(pages)}.")
    merit = Merits(access, [entry]).of(entry) if is_recalled(entry) else None
    return Reading(entry, pages[page - 1], page, len(pages), merit, lapses(access, [entry]).get(entry.id))


def masked_head(entry: Entry, found: str = "") -> Entry:
    """A person's own files are indexed as they are, so a snippet may hold a part of a secret."""
    looked_at = entry.full_text if found else entry.full_text[: PAGE_LENGTH * 2]
    if (masked := mask(looked_at)) == looked_at:
        return replace(entry, snippet=found or entry.snippet)
    return replace(entry, title=mask(entry.title), snippet=one_line(masked))


def _whole_text(access: Access, entry: Entry) -> str:
    ids = [] if entry.key else [part.id for part in access.catalog.recollection.parts(entry)]
    parts = access.catalog.entries.load(ids)
    return "\n\n".join(parts[one].text for one in ids if one in parts) or entry.full_text


def _paged(text: str) -> list[str]:
    pages, start = [], 0
    while len(text) - start > PAGE_LENGTH:
        end = text.rfind("\n", start + PAGE_LENGTH // 2, start + PAGE_LENGTH) + 1 or start + PAGE_LENGTH
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]


def _rows(access: Access, entries: Sequence[Entry], snippets: dict[str, str]) -> list[Row]:
    lapsed = lapses(access, entries)
    loaded = access.catalog.entries.load([entry.id for entry in entries if entry.id not in lapsed])
    merits = merits_of(access, list(filter(is_recalled, loaded.values())))
    trust = {entry: merit.trust for entry, merit in merits.items()}
    heads = (masked_head(loaded[head.id], snippets.get(head.id, "")) for head in entries if head.id in loaded)
    return [Row(head, one_line(head.snippet, _SNIPPET_LENGTH), trust.get(head.id)) for head in heads]
