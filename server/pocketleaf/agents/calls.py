"""This module carries out the tools."""

from collections.abc import Mapping
from typing import Any

from pocketleaf.agents import replies
from pocketleaf.agents.callers import Caller
from pocketleaf.agents.tools import (
    TOOLS,
    AddCues,
    NextConversation,
    Propose,
    Read,
    Recall,
    Recent,
    Remember,
    ReportOutcome,
    Search,
)
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.memory.learning import excerpts, proposals
from pocketleaf.memory.recall import cues, listings, outcomes, remembering, selection
from pocketleaf.memory.recall.budget import BYTES_PER_TOKEN, Recalled
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.recall.log import Occasion, RecallLog, RecallRecord
from pocketleaf.memory.recall.weights import Weight, WeightLookup
from pocketleaf.model import Entry, Page


def call(caller: Caller, name: str, arguments: Mapping[str, Any]) -> str:
    """Carry out the tool of this name, and return the reply that an agent reads."""
    if name not in TOOLS:
        raise NotFound(f"There is no tool called {name}. There are: {', '.join(TOOLS)}.")
    match tool := TOOLS[name].read(arguments):
        case Recall():
            return replies.format_recall(recall(caller, tool))
        case Remember():
            return replies.format_remembered(remember(caller, tool))
        case AddCues():
            return _add_or_list(caller, tool)
        case NextConversation():
            return _next_conversation(caller, tool)
        case Propose():
            return replies.format_proposed(propose(caller, tool))
        case ReportOutcome():
            return replies.format_outcome(*report_outcome(caller, tool))
        case Search() | Recent():
            return _list_entries(caller, tool)
        case Read(around=True):
            return replies.format_list(Page(listings.around(caller.access, tool.id)))
        case Read():
            return replies.format_entry(listings.read(caller.access, tool.id, tool.page))
    raise NotImplementedError(name)


def recall(caller: Caller, tool: Recall) -> Recalled:
    only = RecallFilter.named(caller.access, tool.project, [tool.kind] if tool.kind else [], tool.namespace)
    request = selection.RecallRequest(tool.query, only, tool.budget, tool.limit)
    found = selection.with_completeness(caller.access, selection.recall(caller.access, request))
    if records := [RecallRecord(each.entry.id, Occasion.ASKED, each.digests) for each in found.memories]:
        RecallLog(caller.access.grant).add(records, caller.name)
    return found


def remember(caller: Caller, tool: Remember) -> remembering.Remembered:
    fields = tool.model_dump(exclude={"conversation"})
    memory = remembering.NewMemory(by=caller.name, conversation=caller.conversation, **fields)
    return remembering.remember(caller.access, memory)


def report_outcome(caller: Caller, tool: ReportOutcome) -> tuple[Entry, Weight]:
    entry = outcomes.report(caller.access, tool.id, tool.success, tool.note, tool.context, caller.name)
    return entry, WeightLookup(caller.access, [entry]).of(entry)


def add_cues(caller: Caller, tool: AddCues) -> Entry:
    return cues.add(caller.access, tool.id, tool.when, tool.before, caller.name)


def propose(caller: Caller, tool: Propose) -> proposals.Outcome:
    quotes = [proposals.QuoteRef(each.conversation, each.text) for each in tool.quotes]
    draft = proposals.Draft(quotes=quotes, origin=caller.name, **tool.model_dump(exclude={"quotes"}))
    return proposals.propose(caller.access, draft)


def _next_conversation(caller: Caller, tool: NextConversation) -> str:
    access = caller.access
    access.grant.require_write()
    project = access.projects.find(tool.project).clues if tool.project else None
    # The rest of the budget is for the related memories and the proposals.
    characters = int(tool.budget * BYTES_PER_TOKEN * 0.75)
    with access.locks.hold("reflections"):
        found = excerpts.pending(access, characters=characters, project=project, reader=caller.name)
        for excerpt in found:
            excerpts.mark_reflected(access, excerpt, caller.name)
    left = excerpts.count_pending(access, project)
    return (
        replies.format_excerpt(found[0], proposals.waiting(access), left)
        if found
        else replies.NOTHING_TO_REFLECT_ON
    )


def _add_or_list(caller: Caller, tool: AddCues) -> str:
    if tool.id:
        return f"The cues are added. id={add_cues(caller, tool).id}"
    if tool.when or tool.before:
        raise BadInput("id is missing. Name the memory that these cues are for.")
    return replies.format_without_cues(*cues.without_cues(caller.access, tool.project, tool.limit))


def _list_entries(caller: Caller, tool: Search | Recent) -> str:
    sources, kinds = [tool.source] if tool.source else [], [tool.kind] if tool.kind else []
    if isinstance(tool, Search):
        page, found = listings.found(caller.access, tool.query, sources, kinds, tool.cursor, tool.limit)
        return replies.format_list(page, complete=found.complete, cut=bool(found.partly_searched))
    return replies.format_list(listings.recent(caller.access, sources, kinds, tool.cursor, tool.limit))
