"""What is wrong with agents' memory. A check reports only what it is sure of."""

from datetime import datetime

from pocketleaf.catalog.knowledge import Among
from pocketleaf.library.access import Access
from pocketleaf.memory.health import duplicates, indexes, secrets, stale
from pocketleaf.memory.health.finding import Finding
from pocketleaf.model import Kind

KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.SKILL, Kind.DIARY, Kind.REFLECTION, Kind.DECISION)


def findings(access: Access, now: datetime, project: str | None = None) -> list[Finding]:
    """The most urgent sort first."""
    among = Among(KINDS, project=project)
    return [
        *secrets.check(access, among),
        *indexes.overlong(access, among),
        *indexes.dead_lines(access, among),
        *indexes.unlisted_topics(access, among),
        *duplicates.check(access, among),
        *stale.check(access, among, now),
    ]
