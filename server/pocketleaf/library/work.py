"""`Work` sums up a stretch of time in one project: its commits, conversations, files and memories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, nextafter

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.catalog.timeline import ChangeFilter, EntryName
from pocketleaf.conversation_facts import ActivePeriod, Ending, Sourced
from pocketleaf.library import conversations
from pocketleaf.library.access import Access
from pocketleaf.library.conversations import Conversation
from pocketleaf.model import Entry, Kind, Location, Project, Subfolder

# In seconds. A longer pause ends a stretch of work, and one that goes on is cut into days.
PAUSE, LONGEST = 12 * 3600, 24 * 3600
MEMORY_KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.SKILL, Kind.REFLECTION)
FILE_KINDS = tuple(kind for kind in Kind if kind not in (*MEMORY_KINDS, Kind.TRANSCRIPT))
MAX_LISTED = 100
SAMPLE_SIZE = 6
MAX_COUNTED_FILES = 999


@dataclass(frozen=True)
class WorkCommit:
    hash: str
    subject: str
    time: float
    # Where an agent made it, if one did.
    conversation: Conversation | None = None
    message: Sourced | None = None


@dataclass(frozen=True)
class Work:
    project: Project
    oldest: float
    newest: float
    # What its conversations did before this time is another stretch's.
    since: float | None
    # Each list has the newest first. A conversation's digest holds only what happened in this stretch.
    conversations: list[Conversation]
    commits: list[WorkCommit]
    memory_names: list[EntryName]
    # Those entries, if they are few enough to have rows of their own: see `in_full`.
    memories: list[Entry]
    file_sample: list[Entry]
    # Those in the sources, counted until they are over the limit, and with them those that only a
    # conversation tells of.
    files_here: int
    files: int

    @property
    def changed(self) -> float:
        return self.newest

    @property
    def id(self) -> str:
        return self.project.id

    @property
    def is_empty(self) -> bool:
        return not (self.conversations or self.commits or self.memory_names or self.files)

    @property
    def waiting(self) -> list[Conversation]:
        return [each for each in self.conversations if each.digest.ending is Ending.WAITING]

    @property
    def failed(self) -> Conversation | None:
        """Return the conversation that ran the tests last, if they failed."""
        runs = [(run, each) for each in self.conversations if (run := each.digest.last_test)]
        last = max(runs, key=lambda pair: pair[0].time or 0, default=None)
        return last[1] if last and last[0].failed else None


class ProjectWork:
    """This finds the work in one project, among the changes that `selection` chooses."""

    def __init__(self, access: Access, project: Project, selection: ChangeFilter) -> None:
        self._access = access
        self._project = project
        self._selection = replace(selection, clues=project.clues)
        self._floor = -inf if selection.oldest is None else selection.oldest
        self._ceiling = inf if selection.newest is None else selection.newest
        self._repositories = [
            folder
            for folder in project.repositories
            if Kind.FILE in (selection.kinds or Kind) and not _is_muted(selection.muted, folder)
        ]

    def stretches(self, latest: float) -> Iterator[Work]:
        """Yield the stretches, newest first, from the one that holds `latest` or comes before it."""
        start = end = inf
        while (newest := self.edge(-inf, latest, newest=True)) is not None:
            if start - newest > PAUSE:
                end = newest
                while (later := self.edge(end, end + PAUSE, newest=True) or end) > end:
                    end = later
            # Days are counted back from the end, so that each page of a list cuts them alike.
            end -= LONGEST * ((end - newest) // LONGEST)
            if end > newest:
                newest = self.edge(newest, end, newest=True) or newest
            start, floor = newest, nextafter(end - LONGEST, inf)
            while (earlier := self.edge(max(start - PAUSE, floor), start, newest=False) or start) < start:
                start = earlier
            yield self.stretch(start, newest)
            latest = nextafter(start, -inf)

    def stretch(self, oldest: float, newest: float) -> Work:
        """Return the work whose files last changed in a span, with what its conversations did before."""
        changed = self._entries([Kind.TRANSCRIPT], oldest, newest, MAX_LISTED)
        found = conversations.with_subagents(self._access, changed)
        return self._work(
            oldest, newest, [_during(each, _resumed(each, oldest, self._floor), inf) for each in found]
        )

    def during(self, start: float, end: float) -> Work:
        """Return the work of a day or a week, with what conversations did then, however they went on."""
        last = nextafter(end, -inf)
        entry_filter = EntryFilter([Kind.TRANSCRIPT], self._project.clues)
        active = (
            entry
            for entry in self._access.catalog.calendar.during(entry_filter, start, end)
            if not _is_muted(self._selection.muted, entry.location)
            and self._access.original(entry.location) == entry.location
            and (_periods(entry, start, last) or not entry.facts.conversation.periods)
        )
        found = [_during(each, start, last) for each in conversations.with_subagents(self._access, active)]
        work = self._work(start, last, found)
        times = [min(period.end, last) for each in found for period in each.digest.periods]
        return replace(work, newest=max([self.edge(start, last, newest=True) or start, *times]))

    def edge(self, start: float, end: float, *, newest: bool) -> float | None:
        """Return the time of the first or the last change or commit in a span."""
        catalog, start, end = self._access.catalog, max(start, self._floor), min(end, self._ceiling)
        times = (
            catalog.timeline.edge(replace(self._selection, oldest=start, newest=end), newest=newest),
            catalog.commits.edge(self._repositories, start, end, newest=newest),
        )
        return (max if newest else min)((time for time in times if time is not None), default=None)

    def in_full(self, work: Work, last: float) -> Work:
        """Give work that goes on up to `last` its memories and its exact count, which a card does without."""
        memories = self._entries(MEMORY_KINDS, work.oldest, last, MAX_LISTED)
        return replace(work, memories=memories, files_here=self._count_files(work.oldest, last, -1))

    def _count_files(self, oldest: float, newest: float, limit: int) -> int:
        files = self._narrowed(FILE_KINDS, oldest, newest)
        return self._access.catalog.timeline.count_files(files, limit) if files.kinds else 0

    def _work(self, oldest: float, newest: float, found: list[Conversation]) -> Work:
        here = self._count_files(oldest, newest, MAX_COUNTED_FILES + 1)
        learned = self._narrowed(MEMORY_KINDS, oldest, newest)
        names = self._access.catalog.timeline.names(learned, MAX_LISTED) if learned.kinds else []
        edited = {file.path for each in found for file in each.digest.files if not file.is_memory}
        return Work(
            self._project,
            oldest,
            newest,
            self._selection.oldest,
            found,
            self._commits(oldest, newest, found),
            names,
            self._entries(MEMORY_KINDS, oldest, newest, SAMPLE_SIZE) if 0 < len(names) < SAMPLE_SIZE else [],
            self._entries(FILE_KINDS, oldest, newest, SAMPLE_SIZE) if here else [],
            here,
            max(here, len(edited)),
        )

    def _commits(self, oldest: float, newest: float, found: Sequence[Conversation]) -> list[WorkCommit]:
        """Join the repository's commits to the conversations'. A rebased one is known by its subject."""
        made = [
            WorkCommit(commit.hash, commit.subject, commit.time or newest, each, commit)
            for each in found
            for commit in each.digest.commits
        ]
        hashes, subjects = {each.hash[:7] for each in made}, {each.subject for each in made}
        others = (
            WorkCommit(each.id, each.subject, each.time)
            for each in self._access.catalog.commits.between(self._repositories, oldest, newest)
            if each.id[:7] not in hashes and each.subject not in subjects
        )
        return sorted([*made, *others], key=lambda commit: -commit.time)

    def _entries(self, kinds: Sequence[Kind], oldest: float, newest: float, limit: int) -> list[Entry]:
        narrowed = self._narrowed(kinds, oldest, newest)
        return self._access.catalog.timeline.entries(narrowed, None, limit) if narrowed.kinds else []

    def _narrowed(self, kinds: Sequence[Kind], oldest: float, newest: float) -> ChangeFilter:
        wanted = [kind for kind in kinds if kind in (self._selection.kinds or kinds)]
        nested = self._access.nested_sources
        return replace(self._selection, kinds=wanted, oldest=oldest, newest=newest, nested=nested)


def _is_muted(muted: Sequence[Subfolder], location: Location) -> bool:
    return any(folder.holds(location) for folder in muted)


def _periods(entry: Entry, start: float, end: float) -> tuple[ActivePeriod, ...]:
    return tuple(each for each in entry.facts.conversation.periods if each.end >= start and each.start <= end)


def _resumed(conversation: Conversation, oldest: float, floor: float) -> float:
    """Return when a conversation was taken up for the stretch that starts at `oldest`, after `floor`."""
    start = inf
    for period in reversed(conversation.digest.periods):
        if start < inf and period.end < max(min(start, oldest) - PAUSE, floor):
            break
        start = period.start
    return start if start < inf else -inf


def _during(conversation: Conversation, start: float, end: float) -> Conversation:
    """Narrow a digest to a span. How it ended counts only if that is in the span too."""

    def is_in(fact: Sourced | None) -> bool:
        return fact is not None and (fact.time is None or start <= fact.time <= end)

    digest, ended = conversation.digest, conversations.last_active(conversation.entry) <= end
    narrowed = replace(
        digest,
        periods=_periods(conversation.entry, start, end),
        commits=tuple(filter(is_in, digest.commits)),
        files=tuple(filter(is_in, digest.files)),
        last_test=digest.last_test if is_in(digest.last_test) else None,
        ending=digest.ending if ended else Ending.FINISHED,
        outcome=digest.outcome if ended else None,
    )
    return replace(conversation, digest=narrowed)
