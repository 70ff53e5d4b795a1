"""The review queue and its decisions."""

from collections.abc import Iterable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import Correction, Decision, Target
from pocketleaf.memory.review.queue import QueueItem, review_statuses
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import Kind
from pocketleaf.web.api import items
from pocketleaf.web.api.items import Json
from pocketleaf.web.api.memory import body_object
from pocketleaf.web.display.diffs import plain
from pocketleaf.web.visit import Visit

SETTLE_SECONDS = 2.0


def list_changes(visit: Visit) -> Response:
    scope = _scope(visit)
    page = queue.page(visit.access, scope, visit.cursor, items.checked_limit(visit.whole_number("limit")))
    listed = items.page((change_item(visit, item) for item in page.items), page.next)
    return JSONResponse(listed | {"total": queue.count(visit.access, scope)})


def keep(visit: Visit) -> Response:
    return _decided(
        visit, decide.keep(visit.access, visit.request.path_params["id"], visit.query.get("version"))
    )


def forget(visit: Visit) -> Response:
    return _decided(
        visit, decide.forget(visit.access, visit.request.path_params["id"], visit.query.get("version"))
    )


async def correct(visit: Visit) -> Response:
    given = await body_object(visit)
    text, summary = given.get("text"), given.get("summary")
    if not isinstance(text, str) or not isinstance(summary, str | None):
        raise BadInput('Send the right words as {"text": "…"}.')
    wanted, version = visit.request.path_params["id"], visit.query.get("version")
    decision = await run_in_threadpool(
        decide.correct, visit.access, wanted, Correction(text, summary), version
    )
    return await run_in_threadpool(_decided, visit, decision)


def keep_all(visit: Visit) -> Response:
    return _decided(visit, decide.keep_all(visit.access, _scope(visit)))


def undo(visit: Visit) -> Response:
    entries = undo_decision(visit.access, visit.request.path_params["number"])
    wait_until_idle(visit.access, SETTLE_SECONDS)
    return JSONResponse({"entries": entries})


def change_item(visit: Visit, item: QueueItem) -> Json:
    edits = item.change.edits
    said = [edit.statement for edit in edits if not edit.statement.is_label] or [edits[-1].statement]
    return items.item(item.entry, visit.urls, visit.now) | {
        "id": item.id,
        "entry": item.entry.id,
        "change": item.change.type,
        "whole": item.change.whole,
        "snippet": one_line(
            " ".join(plain(each) for each in (said[:20] if item.change.whole else said[-1:]))
        ),
        "before": _text(edit.old for edit in edits),
        "after": _text(edit.new for edit in edits),
        "index_lines": [line.change.edits[-1].statement.text for line in item.linked_lines],
        "version": Target(item.tracked, item).version,
        "url": visit.urls.to("/review", change=item.id),
    }


def get_change(visit: Visit, wanted: str) -> Response:
    found = change_item(visit, queue.item(visit.access, wanted))
    return JSONResponse(found | {"text": found["after"] or found["before"]})


def standing_of(visit: Visit, entry: str) -> dict[str, Any]:
    standing = review_statuses(visit.access, [entry])[entry]
    return {
        "review": standing.verdict,
        "waiting": standing.waiting,
        "version": decide.version_of(visit.access, entry),
    }


def _scope(visit: Visit) -> queue.QueueFilter:
    return queue.QueueFilter(visit.values("source"), visit.choices("kind", Kind))


def _text(statements: Iterable[Statement | None]) -> str:
    return "".join((each.gap or "\n") + each.text for each in statements if each).strip("\n")


def _decided(visit: Visit, decision: Decision) -> Response:
    """Answers once search has followed, unless that takes long."""
    wait_until_idle(visit.access, SETTLE_SECONDS)
    summary = decision.summary
    note = f" The original is unchanged: {summary.unwritten}." if summary.unwritten else ""
    return JSONResponse(
        {"decision": decision.id, "message": f"{summary.action}.{note}", "original_unchanged": bool(note)}
    )
