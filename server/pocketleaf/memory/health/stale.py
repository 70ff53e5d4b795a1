"""This check finds memories about things that change, which nobody has touched for a long time."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library.access import Access
from pocketleaf.memory.health.finding import MAX_CHECKED, Finding, Problem
from pocketleaf.memory.review.queue import review_statuses
from pocketleaf.model import Entry, Kind

STALE_DAYS = 180
# Who someone is, what they prefer and what once happened stay true however old they are.
PERISHABLE = ("project", "reference", "active", "progress")


def check(access: Access, entry_filter: EntryFilter, now: datetime) -> Iterator[Finding]:
    memory_queries, memories = access.catalog.memory_queries, replace(entry_filter, kinds=[Kind.MEMORY])
    suspects = memory_queries.with_fact(memories, "expires", MAX_CHECKED)
    for name in PERISHABLE:
        suspects += memory_queries.entries(replace(memories, type=name), None, MAX_CHECKED)
    for entry in {entry.id: entry for entry in suspects}.values():
        if reason := why_stale(access, entry, now):
            yield Finding(Problem.STALE, entry, reason)


def why_stale(access: Access, entry: Entry, now: datetime) -> str:
    """Say why an entry is stale. Return nothing if it is not, or if the person has confirmed it lately."""
    if not (reason := _why_old(access, entry, now)):
        return ""
    standing = review_statuses(access, [entry.id])[entry.id]
    confirmed = standing.confirmed and now.timestamp() - (standing.decided or 0) < STALE_DAYS * 86400
    return "" if confirmed else reason


def _why_old(access: Access, entry: Entry, now: datetime) -> str:
    if entry.kind is not Kind.MEMORY:
        return ""
    if expires := entry.facts.expires:
        expired = expires.timestamp() < now.timestamp()
        return f"It was meant to hold until {expires.day} {expires:%B %Y}." if expired else ""
    memory_type = entry.facts.type.lower()
    if memory_type not in PERISHABLE:
        return ""
    if (days := (now.timestamp() - _last_touched(access, entry)) // 86400) < STALE_DAYS:
        return ""
    return (
        f"Unchanged for {days / 30.4:.0f} months, and a memory of the type “{memory_type}” goes out of date."
    )


def _last_touched(access: Access, entry: Entry) -> float:
    # Copying a file makes it look new, so its own word on when it was modified counts.
    if entry.facts.modified:
        return entry.time.timestamp()
    # So does moving or restoring it, though its own time stays.
    node = access.catalog.tree.node(entry.location)
    return max(entry.time.timestamp(), min(entry.changed, node.modified if node else entry.changed))
