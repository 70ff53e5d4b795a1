"""The queue: one change at a time, and all of them as a list. And what was decided."""

from contextlib import suppress

from starlette.responses import Response

from pocketleaf.errors import Conflict, NotFound
from pocketleaf.memory.review import history, queue
from pocketleaf.memory.review.decide import Correction, Target, find_target
from pocketleaf.web.review.cards import card_of
from pocketleaf.web.visit import Visit

DECISIONS_SHOWN = 50
_MINE = queue.QueueFilter(decidable=True)


def show_change(visit: Visit) -> Response:
    return change_page(visit, visit.query.get("change", ""))


def change_page(visit: Visit, wanted: str, problem: str = "", draft: Correction | None = None) -> Response:
    """In place of a change that no longer waits comes the next of its entry, or the first of all."""
    waiting = queue.ids(visit.access, _MINE)
    akin = [each for each in waiting if queue.entry_of(each) == queue.entry_of(wanted)]
    # A correction that came too late is shown with what its entry says now.
    candidates = (
        [wanted] * bool(draft or wanted in waiting) + akin[:1] + [queue.entry_of(wanted)] * bool(draft)
    )
    shown: Target | None = None
    for candidate in (*candidates, *waiting[:3]):
        with suppress(Conflict, NotFound):
            shown = shown or find_target(visit.access, candidate)
    position = waiting.index(shown.id) if shown and shown.id in waiting else None
    of_entry = [each for each in waiting if shown and queue.entry_of(each) == shown.tracked.id]
    return visit.render(
        "review/change.html",
        of_entry=of_entry,
        all_of_entry=queue.fingerprint(
            sorted(queue.ids(visit.access, queue.QueueFilter(entry=shown.tracked.id)))
        )
        if shown
        else "",
        status_code=409 if problem else 200,
        card=shown and card_of(visit, shown),
        waiting=waiting,
        position=position,
        following=waiting[(position + 1) % len(waiting)]
        if position is not None and len(waiting) > 1
        else None,
        everything=queue.fingerprint(sorted(waiting)),
        problem=problem,
        draft=draft,
    )


def show_queue(visit: Visit) -> Response:
    page = queue.page(visit.access, _MINE, visit.cursor, visit.rows)
    if visit.wants_fragment:
        return visit.render("review/rows.html", page=page)
    waiting = queue.ids(visit.access, _MINE)
    return visit.render(
        "review/queue.html", page=page, waiting=waiting, everything=queue.fingerprint(sorted(waiting))
    )


def show_decisions(visit: Visit) -> Response:
    return visit.render(
        "review/decisions.html",
        decisions=queue.decisions(visit.access, DECISIONS_SHOWN),
        amended=queue.amended(visit.access, DECISIONS_SHOWN),
        deleted=history.deleted_files(visit.access, DECISIONS_SHOWN),
    )
