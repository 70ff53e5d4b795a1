"""The agents' tools and the prompt hook, as JSON."""

import json
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from pocketleaf.agents import calls, conversations, hook_events, wording
from pocketleaf.agents.tools import CONVERSATION, TOOLS
from pocketleaf.content.text import clean
from pocketleaf.errors import BadInput
from pocketleaf.memory.recall import listings
from pocketleaf.memory.recall.remembering import Effect
from pocketleaf.memory.recall.weights import Weight
from pocketleaf.model import Entry
from pocketleaf.web.api import items
from pocketleaf.web.api.items import Json
from pocketleaf.web.display.times import local
from pocketleaf.web.visit import Visit

# A prompt may hold a pasted file.
MAX_BODY_BYTES = 4 * 1024 * 1024


def recall_by_address(visit: Visit) -> Response:
    return _recall(visit, {"query": visit.query.get("q"), **visit.query})


async def recall(visit: Visit) -> Response:
    return await run_in_threadpool(_recall, visit, await body_object(visit))


async def remember(visit: Visit) -> Response:
    given = await body_object(visit)
    result = await run_in_threadpool(calls.remember, _caller(visit, given), TOOLS["remember"].read(given))
    return JSONResponse(
        _item(visit, result.entry, result.weight)
        | {"effect": result.effect, "message": wording.remembered(result)},
        201 if result.effect is Effect.SAVED else 200,
    )


async def report_outcome(visit: Visit) -> Response:
    given = TOOLS["report_outcome"].read(await body_object(visit) | {"id": visit.request.path_params["id"]})
    return JSONResponse(
        _item(visit, *await run_in_threadpool(calls.report_outcome, _caller(visit, {}), given))
    )


def list_around(visit: Visit) -> Response:
    rows = listings.around(visit.access, visit.request.path_params["id"])
    shown = (items.item(row.entry, visit.urls, visit.now) | {"snippet": row.snippet} for row in rows)
    return JSONResponse(items.page(shown, None))


async def answer_hook(visit: Visit) -> Response:
    addition = await run_in_threadpool(hook_events.addition, visit.access, await body_object(visit))
    # A hook that has given up adds nothing, so the next prompt may still have these memories.
    if await visit.request.is_disconnected():
        return JSONResponse({})
    return JSONResponse(await run_in_threadpool(addition.hand_over))


def _recall(visit: Visit, given: Json) -> Response:
    found = calls.recall(_caller(visit, {}), TOOLS["recall"].read(given))
    memories = (
        _item(visit, memory.entry, memory.weight) | {"text": memory.text, "score": round(memory.score, 4)}
        for memory in found.memories
    )
    context = wording.recalled(found) if found.memories else ""
    return JSONResponse(items.page(memories, None) | {"left_out": found.left_out, "context": context})


def _item(visit: Visit, entry: Entry, weight: Weight) -> Json:
    shown = listings.with_masked_snippet(entry)
    return items.item(shown, visit.urls, visit.now) | {
        "trust": weight.trust,
        "origin": weight.origin,
        "project": entry.facts.project or None,
        "confirmed": local(weight.confirmed, visit.now).isoformat(),
        "conversations": weight.conversations,
        "outcomes": weight.record.tally.total,
        "successes": weight.record.tally.successes,
        "status": weight.record.stage,
    }


def _caller(visit: Visit, given: Json) -> calls.Caller:
    name = CONVERSATION.read(given.get(CONVERSATION.name)) or ""
    return calls.Caller(visit.access, conversations.named(visit.access, name))


async def body_object(visit: Visit) -> dict[str, Any]:
    try:
        given = clean(json.loads(await visit.request.body()))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The body has to be JSON: {error}.") from None
    if not isinstance(given, dict):
        raise BadInput("The body has to be a JSON object.")
    return given
