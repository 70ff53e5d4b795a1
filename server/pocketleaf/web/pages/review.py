"""These pages show the review queue and take decisions. Each decision leads to a page that offers Undo."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.responses import Response

from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.library.access import Access
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.health import fixes
from pocketleaf.memory.review import decide, history, queue
from pocketleaf.memory.review.decide import MAX_CORRECTION_LENGTH, Correction, Decision, Target
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.web.errors import render_form
from pocketleaf.web.pages.review_cards import card_of
from pocketleaf.web.visit import Visit

DECISIONS_SHOWN = 50
_DECIDABLE = queue.QueueFilter(decidable=True)
# A character takes up to twelve bytes in a form.
MAX_BODY = 12 * MAX_CORRECTION_LENGTH


def show_change(visit: Visit) -> Response:
    return _render_change(visit, visit.query.get("change", ""))


def show_queue(visit: Visit) -> Response:
    page = queue.page(visit.access, _DECIDABLE, visit.cursor, visit.rows)
    if visit.wants_fragment:
        return visit.render("review/rows.html", page=page)
    waiting = queue.ids(visit.access, _DECIDABLE)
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


def keep(visit: Visit) -> Response:
    return _decide(visit, decide.keep)


def forget(visit: Visit) -> Response:
    return _decide(visit, decide.forget)


def correct(visit: Visit) -> Response:
    if "text" not in visit.form:
        raise BadInput("The form has no text.")
    draft = Correction(visit.form["text"], visit.form.get("summary"))
    return _decide(
        visit, lambda access, wanted, version: decide.correct(access, wanted, draft, version), draft
    )


def withdraw(visit: Visit) -> Response:
    return redirect_back(visit, decide.withdraw(visit.access, visit.params["id"]))


def keep_all(visit: Visit) -> Response:
    scope = queue.QueueFilter(entry=visit.form.get("entry"), decidable=True)
    try:
        return redirect_back(visit, decide.keep_all(visit.access, scope, visit.form.get("version")))
    except Conflict as error:
        return _render_change(visit, scope.entry or "", error)


def fix(visit: Visit) -> Response:
    return redirect_back(visit, fixes.apply(visit.access, visit.now, visit.form.get("findings", "").split()))


def undo(visit: Visit) -> Response:
    undo_decision(visit.access, visit.params["number"])
    return redirect_back(visit, None)


def redirect_back(visit: Visit, decision: Decision | None) -> Response:
    """Redirect to the form's `back`, with Undo on offer. An undo returns to the page in `asked`."""
    address = urlsplit(visit.urls.within_app(visit.form.get("back") or visit.urls.to("/review")))
    # The queue is up to date at once. Other pages read the catalog, which takes a moment to follow.
    if address.path != visit.urls.to("/review"):
        wait_until_idle(visit.access)
    options = [(name, value) for name, value in parse_qsl(address.query) if name not in ("done", "asked")]
    if decision:
        options.append(("done", str(decision.id)))
        if "asked" in visit.form:
            options.append(("asked", visit.form["asked"]))
    return visit.redirect(address.path + (f"?{urlencode(options)}" if options else ""))


def _render_change(
    visit: Visit, wanted: str, error: Exception | None = None, draft: Correction | None = None
) -> Response:
    waiting = queue.ids(visit.access, _DECIDABLE)
    shown = _find_change(visit, wanted, waiting, has_draft=draft is not None)
    position = waiting.index(shown.id) if shown and shown.id in waiting else None
    following = waiting[(position + 1) % len(waiting)] if position is not None and len(waiting) > 1 else None
    all_of_entry = queue.ids(visit.access, queue.QueueFilter(entry=shown.tracked.id)) if shown else []
    return render_form(
        visit,
        "review/change.html",
        error,
        draft=draft,
        card=shown and card_of(visit, shown),
        waiting=waiting,
        everything=queue.fingerprint(sorted(waiting)),
        of_entry=[each for each in waiting if shown and queue.entry_of(each) == shown.tracked.id],
        all_of_entry=queue.fingerprint(sorted(all_of_entry)),
        position=position,
        following=following,
    )


def _find_change(visit: Visit, wanted: str, waiting: list[str], *, has_draft: bool) -> Target | None:
    """Return the wanted change. If it no longer waits, return the next of its entry, or the first of all."""
    entry = queue.entry_of(wanted)
    candidates = [each for each in waiting if queue.entry_of(each) == entry][:1]
    if has_draft or wanted in waiting:
        candidates.insert(0, wanted)
    if has_draft:
        candidates.append(entry)  # A correction that came too late is shown with what its entry says now.
    for candidate in (*candidates, *waiting[:3]):
        with suppress(Conflict, NotFound):
            return decide.find_target(visit.access, candidate)
    return None


def _decide(
    visit: Visit, act: Callable[[Access, str, str | None], Decision], draft: Correction | None = None
) -> Response:
    wanted = visit.params["id"]
    try:
        return redirect_back(visit, act(visit.access, wanted, visit.form.get("version")))
    except Conflict as error:
        return _render_change(visit, wanted, error, draft)
