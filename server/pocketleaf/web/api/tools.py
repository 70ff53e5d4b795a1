"""This module offers the agents' tools and the hook as JSON.

A handler imports the tools when it is called, so that neither the server's start nor the hook loads pydantic.
"""

from collections.abc import Sequence
from functools import partial

from anyio import from_thread
from starlette.responses import JSONResponse, Response

from pocketleaf.agents import hook, replies
from pocketleaf.agents.callers import Caller, conversation_id
from pocketleaf.agents.events import Agent, read_event
from pocketleaf.memory.recall import listings
from pocketleaf.memory.recall.budget import Dispute
from pocketleaf.memory.recall.remembering import RememberResult
from pocketleaf.memory.recall.weights import Weight, WeightLookup
from pocketleaf.model import Entry
from pocketleaf.web.api import items
from pocketleaf.web.display.times import local
from pocketleaf.web.visit import Visit

# A prompt may hold a pasted file.
MAX_BODY = 4 * 1024 * 1024


def recall(visit: Visit) -> Response:
    from pocketleaf.agents import calls, tools

    body = visit.json() if visit.request.method == "POST" else {"query": visit.query.get("q"), **visit.query}
    found = calls.recall(Caller(visit.access), tools.Recall.read(body))
    memories = (
        _memory_item(visit, each.entry, each.weight)
        | {"text": each.text, "score": round(each.score, 4), "conflicts": _conflicts(visit, each.disputes)}
        for each in found.memories
    )
    context = replies.format_recall(found) if found.memories else ""
    more = {"left_out": found.left_out, "complete": found.complete, "context": context}
    return JSONResponse(items.page(memories) | more)


def remember(visit: Visit) -> Response:
    from pocketleaf.agents import calls, tools

    tool = tools.RememberInConversation.read(visit.json())
    result = calls.remember(Caller(visit.access, conversation_id(visit.access, tool.conversation)), tool)
    item = _memory_item(visit, result.entry, result.weight)
    item |= {"effect": result.effect, "message": replies.format_remembered(result)}
    item |= {"conflicts": _conflicts(visit, result.conflicts)}
    return JSONResponse(item, 201 if result.effect is RememberResult.SAVED else 200)


def report_outcome(visit: Visit) -> Response:
    from pocketleaf.agents import calls, tools

    tool = tools.ReportOutcome.read(visit.json() | {"id": visit.params["id"]})
    return JSONResponse(_memory_item(visit, *calls.report_outcome(Caller(visit.access), tool)))


def add_cues(visit: Visit) -> Response:
    from pocketleaf.agents import calls, tools

    entry = calls.add_cues(
        Caller(visit.access), tools.AddCues.read(visit.json() | {"id": visit.params["id"]})
    )
    return JSONResponse(_memory_item(visit, entry, WeightLookup(visit.access, [entry]).of(entry)))


def list_around(visit: Visit) -> Response:
    rows = listings.around(visit.access, visit.params["id"])
    shown = (items.item(row.entry, visit.urls, visit.now) | {"snippet": row.snippet} for row in rows)
    return JSONResponse(items.page(shown))


def answer_hook(visit: Visit) -> Response:
    has_given_up = partial(from_thread.run, visit.request.is_disconnected)
    event = read_event(visit.json(), visit.choice("agent", Agent))
    return JSONResponse(hook.answer_event(visit.access, event, visit.site.conversations, has_given_up))


def _conflicts(visit: Visit, disputes: Sequence[Dispute]) -> list[items.Json]:
    return [
        items.item(pair.theirs.entry, visit.urls, visit.now)
        | {"text": pair.theirs.sentence, "difference": pair.sort, "newer": not pair.is_ours_newer}
        for pair in (each.pair for each in disputes)
    ]


def _memory_item(visit: Visit, entry: Entry, weight: Weight) -> items.Json:
    return items.item(listings.with_masked_snippet(entry), visit.urls, visit.now) | {
        "trust": weight.trust,
        "origin": weight.origin,
        "project": entry.project_name or None,
        "confirmed": local(weight.confirmed, visit.now).isoformat(),
        "conversations": weight.conversations,
        "outcomes": weight.record.tally.total,
        "successes": weight.record.tally.successes,
        "status": weight.record.stage,
        "when": entry.facts.when,
        "before": entry.facts.before,
    }
