"""Health checks find what is wrong with agents' memory. A check reports only what it is sure of."""

from datetime import datetime

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library.access import Access
from pocketleaf.memory.health import contents, duplicates, stale
from pocketleaf.memory.health.finding import Finding
from pocketleaf.model import Kind

KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.SKILL, Kind.DIARY, Kind.REFLECTION, Kind.DECISION)


def findings(access: Access, now: datetime, project: str | None = None) -> list[Finding]:
    """Run every check, with the most urgent first."""
    entry_filter = EntryFilter(KINDS, project=access.projects.clues_for(project))
    return [
        *contents.secrets(access, entry_filter),
        *contents.overlong(access, entry_filter),
        *contents.dead_lines(access, entry_filter),
        *contents.unlisted_topics(access, entry_filter),
        *duplicates.check(access, entry_filter),
        *stale.check(access, entry_filter, now),
    ]
