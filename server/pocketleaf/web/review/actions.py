"""The forms that decide. Each leads back to a page that offers Undo."""

from collections.abc import Callable
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.responses import Response

from pocketleaf.errors import BadInput, Conflict
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.health import fixes
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import MAX_CORRECTION_LENGTH, Correction, Decision
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.web.review.screens import change_page
from pocketleaf.web.visit import Visit

# A character takes up to twelve bytes in a form.
MAX_FORM_BYTES = 12 * MAX_CORRECTION_LENGTH


def keep(visit: Visit) -> Response:
    return _decide(visit, lambda wanted, version: decide.keep(visit.access, wanted, version))


def forget(visit: Visit) -> Response:
    return _decide(visit, lambda wanted, version: decide.forget(visit.access, wanted, version))


def correct(visit: Visit) -> Response:
    if "text" not in visit.form:
        raise BadInput("The form has no text.")
    words = Correction(visit.form["text"], visit.form.get("summary"))
    return _decide(visit, lambda wanted, version: decide.correct(visit.access, wanted, words, version), words)


def withdraw(visit: Visit) -> Response:
    return back(visit, decide.withdraw(visit.access, visit.request.path_params["id"]))


def keep_all(visit: Visit) -> Response:
    scope = queue.QueueFilter(entry=visit.form.get("entry"), decidable=True)
    try:
        return back(visit, decide.keep_all(visit.access, scope, visit.form.get("version")))
    except Conflict as error:
        return change_page(visit, scope.entry or "", str(error))


def fix(visit: Visit) -> Response:
    return back(visit, fixes.apply(visit.access, visit.now, visit.form.get("findings", "").split()))


def undo(visit: Visit) -> Response:
    undo_decision(visit.access, visit.request.path_params["number"])
    return back(visit, None)


def back(visit: Visit, decision: Decision | None) -> Response:
    """`asked` is the page that asked, to which an undo returns."""
    address = urlsplit(visit.urls.within_app(visit.form.get("back") or visit.urls.to("/review")))
    # The queue is up to date at once. Other pages read the catalog, which takes a moment to follow.
    if address.path != visit.urls.to("/review"):
        wait_until_idle(visit.access)
    options = [(name, value) for name, value in parse_qsl(address.query) if name not in ("done", "asked")]
    if decision:
        options += [
            ("done", str(decision.id)),
            *([("asked", visit.form["asked"])] if "asked" in visit.form else []),
        ]
    return visit.redirect(address.path + (f"?{urlencode(options)}" if options else ""))


def _decide(
    visit: Visit, act: Callable[[str, str | None], Decision], draft: Correction | None = None
) -> Response:
    wanted = visit.request.path_params["id"]
    try:
        return back(visit, act(wanted, visit.form.get("version")))
    except Conflict as error:
        return change_page(visit, wanted, str(error), draft)
