"""These routes list the review queue and take decisions."""

from collections.abc import Iterable

from starlette.responses import JSONResponse, Response

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import Correction, Decision, Target
from pocketleaf.memory.review.queue import QueueFile, QueueItem, review_statuses
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import Kind
from pocketleaf.web.api import items
from pocketleaf.web.api.items import Json
from pocketleaf.web.display.diffs import plain
from pocketleaf.web.visit import Visit

SETTLE_SECONDS = 2.0


def list_changes(visit: Visit) -> Response:
    queue_filter = _queue_filter(visit)
    if visit.query.get("by", "file") != "file":
        raise BadInput("by can only be file. Leave it out to get single changes.")
    if "by" in visit.query:
        files = queue.file_page(visit.access, queue_filter, visit.cursor, visit.limit)
        listed = items.page((_file_item(visit, each) for each in files.items), files.next)
        return JSONResponse(listed | {"total": queue.count_files(visit.access, queue_filter)})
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


def write_out(visit: Visit) -> Response:
    return _report(visit, decide.write_out(visit.access))


def undo(visit: Visit) -> Response:
    entries = undo_decision(visit.access, visit.params["number"])
    wait_until_idle(visit.access, SETTLE_SECONDS)
    return JSONResponse({"entries": entries})


def get_change(visit: Visit, wanted: str) -> Response:
    waiting = queue.items_of(visit.access, wanted)
    found = _change_item(visit, waiting[0]) if len(waiting) == 1 else _file_item(visit, QueueFile(waiting))
    return JSONResponse(found | {"text": found["after"] or found["before"]})


def review_fields(visit: Visit, entry: str) -> Json:
    status = review_statuses(visit.access, [entry])[entry]
    return {
        "review": status.verdict,
        "waiting": status.waiting,
        "version": decide.version_of(visit.access, entry),
    }


def _queue_filter(visit: Visit) -> queue.QueueFilter:
    return queue.QueueFilter(visit.values("source"), visit.choices("kind", Kind), project=visit.project)


def _text(statements: Iterable[Statement | None]) -> str:
    return mask("".join((each.gap or "\n") + each.text for each in statements if each).strip("\n"))


def _in_words(statement: Statement) -> str:
    return f"{statement.name.capitalize()}: {plain(statement)}" if statement.name else plain(statement)


def _report(visit: Visit, decision: Decision) -> Response:
    """Report a decision once search has caught up with it, unless that takes long."""
    summary = decision.summary
    wait_until_idle(visit.access, SETTLE_SECONDS, only_index=summary.is_in_catalog)
    note = f" The original is unchanged: {summary.unwritten}." if summary.unwritten else ""
    return JSONResponse(
        {"decision": decision.id, "message": f"{summary.action}.{note}", "original_unchanged": bool(note)}
    )


def _file_item(visit: Visit, file: QueueFile) -> Json:
    changes = [_change_item(visit, item) for item in file.items]
    types = {each["change"] for each in changes}
    return changes[0] | {
        "id": file.id,
        "title": file.title,
        "changes": len(changes),
        "change": types.pop() if len(types) == 1 else ChangeType.REWRITTEN,
        "whole": len(changes) == 1 and changes[0]["whole"],
        "moved": None,
        "withheld": any(each["withheld"] for each in changes),
        **{side: "\n".join(filter(None, (each[side] for each in changes))) for side in ("before", "after")},
        "index_lines": [line for each in changes for line in each["index_lines"]],
        "version": Target(file.id, file.items[0].tracked, file.items).version,
    }


def _change_item(visit: Visit, item: QueueItem) -> Json:
    change, edits = item.change, item.change.edits
    statements = [edit.statement for edit in edits if not edit.statement.is_label] or [edits[-1].statement]
    summarised = statements[:20] if change.whole else [change.main.statement]
    is_move = change.type is ChangeType.MOVED
    return items.item(item.entry, visit.urls, visit.now) | {
        "id": item.id,
        "entry": item.entry.id,
        "change": ChangeType.REWRITTEN if is_move else change.type,
        "moved": {"from": change.former_heading, "to": change.heading} if is_move else None,
        "whole": change.whole,
        "withheld": item.tracked.is_withheld(change),
        "snippet": one_line(" ".join(map(_in_words, summarised))),
        "before": _text(edit.old for edit in edits),
        "after": _text(edit.new for edit in edits),
        "index_lines": [line.change.main.statement.text for line in item.linked_lines],
        "version": Target(item.id, item.tracked, [item]).version,
        "url": visit.urls.to("/review", change=item.id),
    }
