"""These functions give an agent search results, the feed and single entries, shortened and masked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pocketleaf.content import text_parts
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Rebuilding
from pocketleaf.library import feed, files, search
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.candidates import KINDS, is_recalled
from pocketleaf.memory.recall.obsolete import Obsolescence, find_obsolete
from pocketleaf.memory.recall.weights import Trust, Weight, WeightLookup, weights_of
from pocketleaf.model import Entry, Kind, Page

PAGE_LENGTH = 6000
EACH_WAY = 5
_SNIPPET_LENGTH = 160


@dataclass(frozen=True)
class ListedEntry:
    entry: Entry
    snippet: str
    # Only for what can be recalled.
    trust: Trust | None


@dataclass(frozen=True)
class EntryText:
    entry: Entry
    text: str
    page: int
    pages: int
    weight: Weight | None
    obsolescence: Obsolescence | None


def found(
    access: Access, text: str, sources: Sequence[str], kinds: Sequence[Kind], cursor: str | None, limit: int
) -> tuple[Page[ListedEntry], search.SearchPage]:
    """Return a page of search results, and whether everything is indexed."""
    result = search.search(
        access, search.SearchRequest(text, datetime.now().astimezone(), sources, kinds), cursor, limit
    )
    if not result.index_ready:
        raise Rebuilding("The search index is being built. Try again in a moment.")
    snippets = {hit.entry.id: hit.snippet.text for hit in result.results.hits}
    return Page(_rows(access, [hit.entry for hit in result.results.hits], snippets), result.next), result


def recent(
    access: Access, sources: Sequence[str], kinds: Sequence[Kind], cursor: str | None, limit: int
) -> Page[ListedEntry]:
    page = feed.recent(access, feed.FeedFilter(sources, kinds), cursor, limit)
    return Page(_rows(access, page.items, {}), page.next)


def around(access: Access, wanted: str) -> list[ListedEntry]:
    """List the entries nearest in time, or for a part of a long file its neighbours in that file."""
    entry, recall_queries = files.entry(access, wanted), access.catalog.recall_queries
    if entry.part and entry.id in (ids := [part.id for part in recall_queries.parts(entry)]):
        place = ids.index(entry.id)
        near = ids[max(place - EACH_WAY, 0) : place + EACH_WAY + 1]
        heads = access.catalog.entries.heads(near)
        return _rows(access, [heads[one] for one in near if one in heads], {})
    kinds = {entry.kind, Kind.NOTE, Kind.TRANSCRIPT, *KINDS}
    return _rows(access, recall_queries.around(entry, list(kinds), EACH_WAY), {})


def read(access: Access, wanted: str, page: int) -> EntryText:
    entry = files.entry(access, wanted)
    # Masked as a whole, as a page's end could cut a secret in two.
    pages = _paged(mask(_whole_text(access, entry)))
    if page > len(pages):
        raise BadInput(f"page: this entry ends on page {len(pages)}.")
    weight = WeightLookup(access, [entry]).of(entry) if is_recalled(entry) else None
    return EntryText(
        entry, pages[page - 1], page, len(pages), weight, find_obsolete(access, [entry]).get(entry.id)
    )


def with_masked_snippet(entry: Entry, found: str = "") -> Entry:
    """Mask an entry's title and snippet, as a person's own files are indexed with their secrets."""
    looked_at = entry.full_text if found else entry.full_text[: PAGE_LENGTH * 2]
    if (masked := mask(looked_at)) == looked_at:
        return replace(entry, snippet=found or entry.snippet)
    return replace(entry, title=mask(entry.title), snippet=one_line(masked))


def _whole_text(access: Access, entry: Entry) -> str:
    heads = [] if entry.key else access.catalog.recall_queries.parts(entry)
    # The parts of a long text file are read one by one, as together they may not fit in memory.
    ids = [part.id for part in heads if not part.key.startswith(text_parts.KEY_PREFIX)]
    parts = access.catalog.entries.load(ids)
    return "\n\n".join(parts[one].text for one in ids if one in parts) or entry.full_text


def _paged(text: str) -> list[str]:
    pages, start = [], 0
    while len(text) - start > PAGE_LENGTH:
        end = text.rfind("\n", start + PAGE_LENGTH // 2, start + PAGE_LENGTH) + 1 or start + PAGE_LENGTH
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]


def _rows(access: Access, entries: Sequence[Entry], snippets: dict[str, str]) -> list[ListedEntry]:
    outdated = find_obsolete(access, entries)
    loaded = access.catalog.entries.load([entry.id for entry in entries if entry.id not in outdated])
    lookup = weights_of(access, list(filter(is_recalled, loaded.values())))
    trust = {entry: weight.trust for entry, weight in lookup.items()}
    heads = (
        with_masked_snippet(loaded[head.id], snippets.get(head.id, ""))
        for head in entries
        if head.id in loaded
    )
    return [ListedEntry(head, one_line(head.snippet, _SNIPPET_LENGTH), trust.get(head.id)) for head in heads]
