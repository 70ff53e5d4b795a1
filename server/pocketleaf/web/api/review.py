"""These routes list the review queue and take decisions."""

from collections.abc import Iterable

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
from pocketleaf.web.display.diffs import plain
from pocketleaf.web.visit import Visit

SETTLE_SECONDS = 2.0


def list_changes(visit: Visit) -> Response:
    queue_filter = _queue_filter(visit)
    page = queue.page(visit.access, queue_filter, visit.cursor, visit.limit)
    listed = items.page((_change_item(visit, item) for item in page.items), page.next)
    return JSONResponse(listed | {"total": queue.count(visit.access, queue_filter)})


def keep(visit: Visit) -> Response:
    return _report(visit, decide.keep(visit.access, visit.params["id"], visit.query.get("version")))


def forget(visit: Visit) -> Response:
    return _report(visit, decide.forget(visit.access, visit.params["id"], visit.query.get("version")))


def correct(visit: Visit) -> Response:
    body = visit.json()
    text, summary = body.get("text"), body.get("summary")
    if not isinstance(text, str) or not isinstance(summary, str | None):
        raise BadInput('Send the right words as {"text": "…"}.')
    correction, version = Correction(text, summary), visit.query.get("version")
    return _report(visit, decide.correct(visit.access, visit.params["id"], correction, version))


def keep_all(visit: Visit) -> Response:
    return _report(visit, decide.keep_all(visit.access, _queue_filter(visit)))


def undo(visit: Visit) -> Response:
    entries = undo_decision(visit.access, visit.params["number"])
    wait_until_idle(visit.access, SETTLE_SECONDS)
    return JSONResponse({"entries": entries})


def get_change(visit: Visit, wanted: str) -> Response:
    found = _change_item(visit, queue.item(visit.access, wanted))
    return JSONResponse(found | {"text": found["after"] or found["before"]})


def review_fields(visit: Visit, entry: str) -> Json:
    status = review_statuses(visit.access, [entry])[entry]
    return {
        "review": status.verdict,
        "waiting": status.waiting,
        "version": decide.version_of(visit.access, entry),
    }


def _queue_filter(visit: Visit) -> queue.QueueFilter:
    return queue.QueueFilter(visit.values("source"), visit.choices("kind", Kind))


def _text(statements: Iterable[Statement | None]) -> str:
    return "".join((each.gap or "\n") + each.text for each in statements if each).strip("\n")


def _report(visit: Visit, decision: Decision) -> Response:
    """Report a decision once search has caught up with it, unless that takes long."""
    wait_until_idle(visit.access, SETTLE_SECONDS)
    summary = decision.summary
    note = f" The original is unchanged: {summary.unwritten}." if summary.unwritten else ""
    return JSONResponse(
        {"decision": decision.id, "message": f"{summary.action}.{note}", "original_unchanged": bool(note)}
    )


def _change_item(visit: Visit, item: QueueItem) -> Json:
    edits = item.change.edits
    statements = [edit.statement for edit in edits if not edit.statement.is_label] or [edits[-1].statement]
    summarised = statements[:20] if item.change.whole else statements[-1:]
    return items.item(item.entry, visit.urls, visit.now) | {
        "id": item.id,
        "entry": item.entry.id,
        "change": item.change.type,
        "whole": item.change.whole,
        "snippet": one_line(" ".join(map(plain, summarised))),
        "before": _text(edit.old for edit in edits),
        "after": _text(edit.new for edit in edits),
        "index_lines": [line.change.edits[-1].statement.text for line in item.linked_lines],
        "version": Target(item.tracked, item).version,
        "url": visit.urls.to("/review", change=item.id),
    }
