"""This page is the Recent tab."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from starlette.responses import Response

from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.library import cursors, feed
from pocketleaf.library.feed import Burst, FeedFilter
from pocketleaf.memory.review.queue import diff_summaries
from pocketleaf.model import Entry, Kind
from pocketleaf.web.display.times import day_name
from pocketleaf.web.visit import Visit

AGENT_KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.REFLECTION, Kind.SKILL, Kind.TRANSCRIPT)


@dataclass(frozen=True)
class FeedRow:
    change: Entry | Burst
    # These mark the first row of a day, and the first row that was seen before.
    day: str | None
    first_seen: bool
    diff_summary: DiffSummary | None

    @property
    def is_burst(self) -> bool:
        return isinstance(self.change, Burst)


def show_feed(visit: Visit) -> Response:
    scope = _feed_filter(visit)
    page = feed.folded(visit.access, scope, visit.cursor, visit.rows)
    newest = page.items[0].changed if page.items else 0.0
    is_prefetch = "pocketleaf-saving" in visit.request.headers
    shows_newest = page.items and not (is_prefetch or visit.cursor or scope.sources or scope.kinds)
    seen = feed.seen_before(visit.access, newest if shows_newest else None)
    rows = list(_rows(visit, page.items, seen))
    if visit.wants_fragment:
        return visit.render("recent/rows.html", rows=rows, next=page.next)
    return visit.render(
        "recent/feed.html",
        rows=rows,
        next=page.next,
        newest=newest,
        scope=scope,
        has_agents=feed.has_kinds(visit.access, AGENT_KINDS),
    )


def show_burst(visit: Visit) -> Response:
    """List the changes that one row of the feed stands for."""
    shown = _feed_filter(visit)
    folder = visit.access.readable.locate(visit.query.get("folder", ""))
    area = visit.query.get("area", "")
    scope = FeedFilter([folder.source], shown.kinds, area, visit.number("oldest"), visit.number("newest"))
    page = feed.recent(visit.access, scope, visit.cursor, visit.rows)
    rows = list(_rows(visit, page.items, 0))
    template = "recent/rows.html" if visit.wants_fragment else "recent/burst.html"
    return visit.render(template, rows=rows, next=page.next, folder=folder)


def show_news(visit: Visit) -> Response:
    """Tell an open feed, which asks every few seconds, how far indexing is and how much has changed."""
    scope, since = _feed_filter(visit), visit.number("since") or 0.0
    count = feed.count_since(visit.access, scope, since)
    return visit.render("recent/news.html", count=count, most=feed.MAX_NEWS, newest=since)


def _feed_filter(visit: Visit) -> FeedFilter:
    kinds = AGENT_KINDS if "agents" in visit.query else visit.choices("kind", Kind)
    return FeedFilter(visit.values("source"), kinds)


def _rows(visit: Visit, changes: Sequence[Entry | Burst], seen: float) -> Iterator[FeedRow]:
    """Yield the rows. A cursor holds the time of the row above, so a later page goes on with that day."""
    above = key[0] if (key := cursors.decode(visit.cursor)) else None
    summaries = diff_summaries(visit.access, [each for each in changes if isinstance(each, Entry)])
    for change in changes:
        day = day_name(change.changed, visit.now)
        new_day = above is None or day_name(above, visit.now) != day
        first_seen = above is not None and above > seen >= change.changed
        yield FeedRow(change, day if new_day else None, first_seen, summaries.get(change.id))
        above = change.changed
