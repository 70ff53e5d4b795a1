"""These pages are the Memory tab and its health report."""

from dataclasses import asdict
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from starlette.responses import Response

from pocketleaf.catalog.memory_queries import GroupKey
from pocketleaf.memory import health, overview
from pocketleaf.memory.conflicts import pairs
from pocketleaf.memory.health import fixes, startup
from pocketleaf.memory.health.stale import why_stale
from pocketleaf.memory.overview import MemoryFilters
from pocketleaf.model import Entry, Kind
from pocketleaf.web.display.badges import badges_by_entry
from pocketleaf.web.pages.conflict_cards import pair_card
from pocketleaf.web.visit import Visit

KINDS = {
    Kind.MEMORY: "Memories",
    Kind.DECISION: "Decisions",
    Kind.INSTRUCTIONS: "Instructions",
    Kind.SKILL: "Skills",
    Kind.REFLECTION: "Reflections",
}
FINDINGS_PER_PROBLEM = 50
# In an address, this asks for the entries that have no project, or no agent.
_NONE = "-"


def show_memory(visit: Visit) -> Response:
    filters = _filters(visit)

    # The page and its filter sheet both link to every group.
    @cache
    def url_of(group: GroupKey, **more: str) -> str:
        return visit.url(
            project=group.project or _NONE, agent=group.agent or _NONE, store=group.store, **more
        )

    shared: dict[str, Any] = {"filters": filters, "url_of": url_of, "kinds": KINDS}
    if visit.cursor:
        page = overview.entries(visit.access, filters, visit.cursor, visit.rows)
        template = "memory/rows.html" if visit.wants_fragment else "memory/older.html"
        return visit.render(template, page=page, paged=True, **_row_notes(visit, page.items), **shared)
    found = overview.overview(visit.access, filters, visit.rows)
    shown = [entry for group in found.groups for entry in group.page.items]
    return visit.render("memory/overview.html", overview=found, **_row_notes(visit, shown), **shared)


def show_health(visit: Visit) -> Response:
    filters = _filters(visit)
    findings = health.findings(visit.access, visit.now, filters.project)
    conflicts = pairs.unsettled(visit.access, visit.access.projects.clues_for(filters.project))
    return visit.render(
        "memory/health.html",
        conflicts=[pair_card(visit.access, each) for each in conflicts[:FINDINGS_PER_PROBLEM]],
        conflict_count=len(conflicts),
        kinds=KINDS,
        filters=MemoryFilters(project=filters.project),
        problems=[(problem, list(found)) for problem, found in groupby(findings, attrgetter("problem"))],
        most=FINDINGS_PER_PROBLEM,
        fixes={fixes.id_of(finding): fixes.fix_for(visit.access, finding) for finding in findings},
        finding_id=fixes.id_of,
        startups=startup.startups(visit.access, filters.project),
    )


def _row_notes(visit: Visit, entries: list[Entry]) -> dict[str, Any]:
    stale = {entry.id: why_stale(visit.access, entry, visit.now) for entry in entries}
    return {"trust_badges": badges_by_entry(visit.access, entries), "stale_reasons": stale}


def _filters(visit: Visit) -> MemoryFilters:
    given = {name: visit.query.get(name) or None for name in asdict(MemoryFilters()) if name != "kind"}
    kind = visit.choice("kind", Kind) or Kind.MEMORY
    return MemoryFilters(kind, **{name: "" if value == _NONE else value for name, value in given.items()})
