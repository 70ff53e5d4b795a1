"""This page is the Recent tab."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from starlette.responses import HTMLResponse, Response

from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.library import cursors, feed, freshness, muting
from pocketleaf.library.feed import Burst, FeedFilter, Row
from pocketleaf.library.work import Work
from pocketleaf.library.writing import link_offers
from pocketleaf.memory.conflicts import pairs
from pocketleaf.memory.review.queue import diff_summaries
from pocketleaf.model import Entry, Kind
from pocketleaf.web.display.times import day_name, local
from pocketleaf.web.display.work import WorkCard, work_cards
from pocketleaf.web.visit import Visit

# The page sets this when the person opens something, so that Back does not count as a new look at the feed.
_AWAY_COOKIE = "pocketleaf_away"
DAY = 24 * 3600
EVENING = 18
AGENT_KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.REFLECTION, Kind.SKILL, Kind.TRANSCRIPT)


@dataclass(frozen=True)
class FeedRow:
    change: Row
    card: WorkCard | None
    # These mark the first row of a day, the first that is new to the person, and the first that is not.
    day: str | None
    since: str | None
    first_seen: bool
    diff_summary: DiffSummary | None

    @property
    def is_burst(self) -> bool:
        return isinstance(self.change, Burst)


def show_feed(visit: Visit) -> Response:
    scope, stamp = _feed_filter(visit), freshness.stamp(visit.access)
    newest = feed.newest_change(visit.access, scope)
    is_prefetch = "pocketleaf-saving" in visit.request.headers
    is_narrowed = scope.sources or scope.kinds or scope.project
    is_back = _AWAY_COOKIE in visit.request.cookies and not is_prefetch
    shows_newest = newest and not (is_prefetch or is_back or visit.cursor or is_narrowed)
    seen = feed.seen_before(visit.access, newest if shows_newest else None)
    page = feed.folded(visit.access, scope, visit.cursor, visit.rows, seen)
    rows = list(_rows(visit, page.items, seen))
    if visit.wants_fragment:
        return visit.render("recent/rows.html", rows=rows, next=page.next)
    response = visit.render(
        "recent/feed.html",
        may_have_link_offers=link_offers.may_have_offers(visit.access),
        rows=rows,
        next=page.next,
        newest=newest,
        scope=scope,
        projects=visit.access.projects.listed(),
        muted=muting.muted(visit.access),
        stamp=stamp,
        conflicts=pairs.count_to_settle(visit.access),
        has_agents=feed.has_kinds(visit.access, AGENT_KINDS),
    )
    if is_back:
        visit.set_cookie(response, _AWAY_COOKIE, "")
    return response


def show_burst(visit: Visit) -> Response:
    """List the changes that one row of the feed stands for."""
    shown = _feed_filter(visit)
    folder = visit.access.readable.locate(visit.query.get("folder", ""))
    area = visit.query.get("area", "")
    scope = FeedFilter(
        [folder.source], shown.kinds, area, visit.number("oldest"), visit.number("newest"), mutes=True
    )
    page = feed.recent(visit.access, scope, visit.cursor, visit.rows)
    rows = list(_rows(visit, page.items, 0))
    template = "recent/rows.html" if visit.wants_fragment else "recent/burst.html"
    return visit.render(template, rows=rows, next=page.next, folder=folder)


def show_news(visit: Visit) -> Response:
    """Tell an open feed, which asks every few seconds, how far indexing is and how much has changed."""
    scope, since = _feed_filter(visit), visit.number("since") or 0.0
    count = feed.count_since(visit.access, scope, since)
    return visit.render("recent/news.html", count=count, most=feed.MAX_NEWS, newest=since)


def show_stale(visit: Visit) -> Response:
    """Tell an open list, which asks every few seconds, whether to load itself anew."""
    is_stale = freshness.is_stale(visit.access, visit.query.get("stamp", ""))
    return HTMLResponse("<i data-stale></i>") if is_stale else Response(status_code=204)


def mute(visit: Visit) -> Response:
    muting.set_muted(visit.access, visit.location, is_muted=visit.form.get("muted") == "true")
    return visit.redirect(visit.urls.within_app(visit.form.get("back", "")))


def _feed_filter(visit: Visit) -> FeedFilter:
    kinds = AGENT_KINDS if "agents" in visit.query else visit.choices("kind", Kind)
    return FeedFilter(visit.values("source"), kinds, project=visit.project)


def _rows(visit: Visit, changes: Sequence[Row], seen: float) -> Iterator[FeedRow]:
    """Yield the rows. A cursor holds the time of the row above, so a later page goes on with that day."""
    above = key[0] if (key := cursors.decode(visit.cursor)) else None
    summaries = diff_summaries(visit.access, [each for each in changes if isinstance(each, Entry)])
    cards = iter(work_cards(visit, [each for each in changes if isinstance(each, Work)]))
    # What is new since a look in the last day stands under one heading, as a night has two dates.
    night = seen if visit.now.timestamp() - seen < DAY else math.inf
    for change in changes:
        day, is_new = day_name(change.changed, visit.now), change.changed > night
        new_day = not is_new and (above is None or above > night or day_name(above, visit.now) != day)
        yield FeedRow(
            change,
            next(cards) if isinstance(change, Work) else None,
            day if new_day else None,
            _since(seen, visit.now) if is_new and above is None else None,
            above is not None and above > seen >= change.changed,
            summaries.get(change.id),
        )
        above = change.changed


def _since(seen: float, now: datetime) -> str:
    then = local(seen, now)
    if then.date() == now.date():
        return f"Since {then.hour}:{then:%M}"
    return "Since last night" if then.hour >= EVENING else "Since yesterday"
