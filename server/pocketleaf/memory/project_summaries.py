"""A summary tells when a project last changed, how much its agents remember, and how much of that waits."""

from dataclasses import dataclass

from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.model import Kind, Project


@dataclass(frozen=True)
class ProjectSummary:
    project: Project
    changed: float
    memories: int
    # Files that wait for review.
    waiting: int

    @property
    def position(self) -> cursors.Key:
        return self.changed, self.project.id


def summaries(access: Access, only: Project | None = None) -> list[ProjectSummary]:
    """Return a summary of each project, hidden ones too, with the one that changed last first."""
    changes = {each: time for each, time in access.projects.last_changes().items() if only in (None, each)}
    memories, waiting = access.projects.counts([Kind.MEMORY], changes), queue.count_by_project(access)
    found = (ProjectSummary(each, time, memories[each], waiting[each]) for each, time in changes.items())
    return sorted(found, key=lambda each: each.position, reverse=True)
