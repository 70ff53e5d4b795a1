"""These routes list the review queue and take decisions."""

import re
from collections.abc import Iterable
from dataclasses import replace

from starlette.responses import JSONResponse, Response

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput
from pocketleaf.library.computers.waiting import awaited
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.learning import decisions, proposals
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import Correction, Decision, Target
from pocketleaf.memory.review.queue import QueueFile, QueueItem, review_statuses
from pocketleaf.model import Kind
from pocketleaf.web.api import items
from pocketleaf.web.api.items import Json
from pocketleaf.web.api.proposals import item as proposal_item
from pocketleaf.web.display.diffs import plain
from pocketleaf.web.visit import Visit

SETTLE_SECONDS = 2.0

_AMONG_PROPOSALS = re.compile(r"p(\d{1,2})", re.ASCII)


def list_changes(visit: Visit) -> Response:
    """List the proposals, and then the changes or their files."""
    scope, cursor, limit = _queue_filter(visit), visit.cursor, visit.limit
    if visit.query.get("by", "file") != "file":
        raise BadInput("by can only be file. Leave it out to get single changes.")
    found = proposals.waiting(visit.access.only(scope.sources), scope.project, decidable=False)
    found = [each for each in found if not scope.kinds or each.suggestion.kind in scope.kinds]
    total = len(found) + (queue.count_files if "by" in visit.query else queue.count)(visit.access, scope)
    among = _AMONG_PROPOSALS.fullmatch(cursor or "p0")
    start = int(among[1]) if among else len(found)
    listed = [proposal_item(visit, each) for each in found[start : start + limit]]
    if len(listed) == limit:
        following = f"p{start + limit}" if start + limit < total else None
    elif "by" in visit.query:
        files = queue.file_page(visit.access, scope, None if among else cursor, limit - len(listed))
        listed, following = listed + [_file_item(visit, each) for each in files.items], files.next
    else:
        page = queue.page(visit.access, scope, None if among else cursor, limit - len(listed))
        listed, following = listed + [_change_item(visit, each) for each in page.items], page.next
    return JSONResponse(items.page(listed, following) | {"total": total})


def keep(visit: Visit) -> Response:
    act = decisions.keep if proposals.find(visit.access, visit.params["id"]) else decide.keep
    return _report(visit, act(visit.access, visit.params["id"], visit.query.get("version")))


def forget(visit: Visit) -> Response:
    act = decisions.reject if proposals.find(visit.access, visit.params["id"]) else decide.forget
    return _report(visit, act(visit.access, visit.params["id"], visit.query.get("version")))


def correct(visit: Visit) -> Response:
    body = visit.json()
    text, summary = body.get("text"), body.get("summary")
    if not isinstance(text, str) or not isinstance(summary, str | None):
        raise BadInput('Send the right words as {"text": "…"}.')
    correction, version = Correction(text, summary), visit.query.get("version")
    if proposal := proposals.find(visit.access, visit.params["id"]):
        edited = replace(proposal.suggestion, text=text)
        return _report(visit, decisions.keep(visit.access, proposal.id, version, edited))
    return _report(visit, decide.correct(visit.access, visit.params["id"], correction, version))


def keep_all(visit: Visit) -> Response:
    return _report(visit, decide.keep_all(visit.access, _queue_filter(visit)))


def write_out(visit: Visit) -> Response:
    return _report(visit, decide.write_out(visit.access))


def undo(visit: Visit) -> Response:
    entries = decisions.undo(visit.access, visit.params["number"])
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
    computers = awaited(visit.access, summary.sources)
    message = f"{summary.action}.{note}" + "".join(f" Waiting for {name}." for name in computers)
    return JSONResponse(
        {
            "decision": decision.id,
            "message": message,
            "original_unchanged": bool(note),
            "waiting_for": computers,
        }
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
