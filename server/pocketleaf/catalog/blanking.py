"""Formats mask only what agents wrote. Erased words are kept out of every entry."""

from dataclasses import replace

from pocketleaf.content import erased
from pocketleaf.content.blanking import Blanker, without_erased
from pocketleaf.content.text import one_line
from pocketleaf.facts import Facts
from pocketleaf.model import Entry, Link
from pocketleaf.serialization import dumps, loads


def entry_without_erased(entry: Entry) -> Entry:
    if not (finder := erased.finder()):
        return entry
    blank = Blanker.of(finder).text
    text, snippet = blank(entry.text), blank(entry.snippet)
    # A snippet may end in the middle of the words.
    if text != entry.text and any(
        entry.text[start : start + 4] in snippet for start, _ in finder.spans(entry.text)
    ):
        snippet = one_line(text)
    return replace(
        entry,
        title=blank(entry.title),
        text=text,
        snippet=snippet,
        tags=tuple(map(blank, entry.tags)),
        names=tuple(map(blank, entry.names)),
        keywords=tuple(map(blank, entry.keywords)),
        links=tuple(
            Link(blank(each.target), each.wiki, tuple(map(blank, each.keywords))) for each in entry.links
        ),
        facts=loads(Facts, without_erased(dumps(entry.facts))),
        prose_fields={blank(label): blank(value) for label, value in entry.prose_fields.items()},
    )
