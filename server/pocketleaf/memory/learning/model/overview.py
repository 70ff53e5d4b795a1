"""This is what the owner is told of the model's work, on its screen and by `pocketleaf reflect`."""

from dataclasses import dataclass

from pocketleaf.library.access import Access
from pocketleaf.memory.learning import excerpts
from pocketleaf.memory.learning.model import calls, diary, sources
from pocketleaf.memory.learning.model.tables import Call, Calls, Job, Progress, ProgressTable, Tasks
from pocketleaf.model import Entry, SourceName, SourceSet

LISTED_OF_EACH_JOB = 8
JOB_NAMES = {
    Job.CONVERSATION: "Conversation",
    Job.DIARY: "Diary",
    Job.WEEK: "Week",
    Job.CUES: "Cues",
    Job.PAIR: "Conflict",
    Job.QUESTION: "Question",
}


@dataclass(frozen=True)
class LoggedCall:
    call: Call
    job: str
    # None if it is gone, or the call was about no one entry.
    entry: Entry | None


@dataclass(frozen=True)
class Overview:
    progress: Progress
    chosen: SourceSet
    tokens_today: int
    # Conversations with messages that nobody has reflected on.
    unread: int
    set_aside: int
    # Where diary entries go, and the chosen sources whose conversations get none.
    diary_sources: list[SourceName]
    without_diary: list[SourceName]
    calls: list[LoggedCall]


def overview(access: Access) -> Overview:
    sendable = sources.readable_by_model(access)
    places = {name: diary.source_for(access, name) for name in sendable.readable}
    return Overview(
        ProgressTable(access.grant).get(),
        sendable.readable,
        calls.tokens_today(access),
        excerpts.count_pending(sendable),
        len(Tasks(access.grant).set_aside()),
        list(dict.fromkeys(filter(None, places.values()))),
        [name for name, place in places.items() if not place],
        latest_calls(access, LISTED_OF_EACH_JOB),
    )


def latest_calls(access: Access, each_job: int) -> list[LoggedCall]:
    access.require_owner()
    found = Calls(access.grant).latest(each_job)
    entries = access.catalog.entries.heads([each.entry for each in found])
    return [LoggedCall(each, JOB_NAMES[Job(each.job)], entries.get(each.entry)) for each in found]
