"""This module carries out the tools."""

from collections.abc import Mapping
from typing import Any

from pocketleaf.agents import replies
from pocketleaf.agents.callers import Caller
from pocketleaf.agents.tools import TOOLS, Read, Recall, Recent, Remember, ReportOutcome, Search
from pocketleaf.errors import NotFound
from pocketleaf.memory.recall import listings, outcomes, remembering, selection
from pocketleaf.memory.recall.candidates import RecallFilter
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
        case ReportOutcome():
            return replies.format_outcome(*report_outcome(caller, tool))
        case Search() | Recent():
            return _list_entries(caller, tool)
        case Read(around=True):
            return replies.format_list(Page(listings.around(caller.access, tool.id)))
        case Read():
            return replies.format_entry(listings.read(caller.access, tool.id, tool.page))
    raise NotImplementedError(name)


def recall(caller: Caller, tool: Recall) -> selection.Recalled:
    only = RecallFilter([tool.kind] if tool.kind else [], tool.project, tool.namespace)
    request = selection.RecallRequest(tool.query, only, tool.budget, tool.limit)
    found = selection.recall(caller.access, request)
    selection.log_recall(caller.access, found, caller.name)
    return found


def remember(caller: Caller, tool: Remember) -> remembering.Remembered:
    fields = tool.model_dump(exclude={"conversation"})
    memory = remembering.NewMemory(by=caller.name, conversation=caller.conversation, **fields)
    return remembering.remember(caller.access, memory)


def report_outcome(caller: Caller, tool: ReportOutcome) -> tuple[Entry, Weight]:
    entry = outcomes.report(caller.access, tool.id, tool.success, tool.note, tool.context, caller.name)
    return entry, WeightLookup(caller.access, [entry]).of(entry)


def _list_entries(caller: Caller, tool: Search | Recent) -> str:
    sources, kinds = [tool.source] if tool.source else [], [tool.kind] if tool.kind else []
    if isinstance(tool, Search):
        page, found = listings.found(caller.access, tool.query, sources, kinds, tool.cursor, tool.limit)
        return replies.format_list(page, complete=found.complete, cut=bool(found.partly_searched))
    return replies.format_list(listings.recent(caller.access, sources, kinds, tool.cursor, tool.limit))
