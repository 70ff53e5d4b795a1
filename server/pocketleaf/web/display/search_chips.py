"""The search screen's filters as chips: what each says, and where a tap on it leads."""

from collections.abc import Iterator
from dataclasses import dataclass

from pocketleaf.library.search import Results, SearchRequest
from pocketleaf.model import Kind
from pocketleaf.web.display.labels import KINDS
from pocketleaf.web.visit import Visit

_HEADINGS = {
    "after": "When",
    "before": "When",
    "source": "Source",
    "path": "Folder",
    "tag": "Tag",
    "ext": "File type",
}
_TIMES = {
    ("after", "today"): "Today",
    ("after", "7d"): "Past week",
    ("after", "30d"): "Past month",
    ("after", "1y"): "Past year",
    ("before", "1y"): "Over a year ago",
}


@dataclass(frozen=True)
class Chip:
    text: str
    url: str
    count: int = 0


def chosen(visit: Visit, asked: SearchRequest, results: Results) -> Iterator[Chip]:
    """What narrows the search now, whether it was tapped or typed. A tap takes it away."""
    if asked.newest:
        yield Chip("Newest first", visit.url(sort=None))
    for source in asked.sources:
        yield Chip(source, visit.url(source=[other for other in asked.sources if other != source]))
    for one in results.query.filters:
        if one.typed in asked.filters:
            url = visit.url(filter=[other for other in asked.filters if other != one.typed])
        else:
            url = visit.url(q=" ".join(f" {asked.text} ".replace(f" {one.typed} ", " ", 1).split()))
        yield Chip("Not " * one.negated + _wording(one.field, one.value), url)


def offered(visit: Visit, asked: SearchRequest, results: Results) -> dict[str, list[Chip]]:
    """What would narrow it further, under headings."""
    groups: dict[str, list[Chip]] = {}
    for facet in results.facets:
        url = visit.url(filter=[*asked.filters, facet.typed])
        groups.setdefault(_HEADINGS[facet.field], []).append(
            Chip(_wording(facet.field, facet.value), url, facet.count)
        )
    return groups


def _wording(field: str, value: str) -> str:
    match field:
        case "after" | "before":
            return _TIMES.get((field, value)) or f"{'Since' if field == 'after' else 'Before'} {value}"
        case "kind":
            return KINDS[Kind(value)].plural
        case "tag":
            return f"#{value}"
        case "ext":
            return f".{value}"
        case _:
            return value.strip("/").replace("/", " / ") or value
