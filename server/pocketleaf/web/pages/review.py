"""These pages show the review queue and take decisions. Each decision leads to a page that offers Undo."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.responses import Response

from pocketleaf.content.revisions.alignment import align
from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.library.access import Access
from pocketleaf.library.computers.waiting import waiting_files
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.health import fixes
from pocketleaf.memory.learning import decisions, proposals
from pocketleaf.memory.learning.tables import Proposal, Proposals
from pocketleaf.memory.review import decide, history, queue
from pocketleaf.memory.review.decide import MAX_CORRECTION_LENGTH, Correction, Decision
from pocketleaf.memory.review.queue import WaitingFile
from pocketleaf.web.display import diffs
from pocketleaf.web.errors import render_form
from pocketleaf.web.pages.conflict_cards import cards_for_file, nearest_cards
from pocketleaf.web.pages.proposal_cards import proposal_card
from pocketleaf.web.pages.review_cards import entry_card, file_card
from pocketleaf.web.visit import Visit

DECISIONS_SHOWN = 50
# A character takes up to twelve bytes in a form.
MAX_BODY = 12 * MAX_CORRECTION_LENGTH


def show_file(visit: Visit) -> Response:
    return render_next(visit, visit.query.get("change", ""))


def show_queue(visit: Visit) -> Response:
    scope = _scope(visit)
    page = queue.file_page(visit.access, scope, visit.cursor, visit.rows)
    if visit.wants_fragment:
        return visit.render("review/rows.html", page=page)
    waiting, proposed = queue.files(visit.access, scope), proposals.waiting(visit.access, visit.project)
    return visit.render("review/queue.html", page=page, **_queue_data(visit, waiting, proposed))


def show_decisions(visit: Visit) -> Response:
    return visit.render(
        "review/decisions.html",
        decisions=queue.decisions(visit.access, DECISIONS_SHOWN),
        unwritten=[
            each
            for each in queue.unwritten(visit.access, DECISIONS_SHOWN, decidable=True)
            if each.review.is_unwritten
        ],
        to_write=len(queue.writable_now(visit.access)),
        waiting=waiting_files(visit.access),
        shares=Proposals(visit.access.grant).shares(),
        deleted=history.deleted_files(visit.access, DECISIONS_SHOWN),
    )


def show_passed(visit: Visit) -> Response:
    rules, entries = queue.passed(visit.access, DECISIONS_SHOWN)
    return visit.render("review/passed.html", rules=rules, entries=entries)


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


def write_out(visit: Visit) -> Response:
    return redirect_back(visit, decide.write_out(visit.access))


def let_pass(visit: Visit) -> Response:
    return _decide(
        visit, lambda access, wanted, _: decide.let_pass(access, wanted, by_type="type" in visit.form)
    )


def review_again(visit: Visit) -> Response:
    location = visit.access.readable.locate(visit.form.get("location", ""))
    decide.review_again(visit.access, location, visit.form.get("type", ""))
    return redirect_back(visit, None)


def keep_all(visit: Visit) -> Response:
    try:
        decision = decide.keep_all(visit.access, _scope(visit), visit.form.get("version"), unread=True)
    except Conflict as error:
        return render_next(visit, "", error)
    return redirect_back(visit, decision)


def show_fix(visit: Visit) -> Response:
    findings = visit.query.get("findings", "")
    fix, changes = fixes.preview(visit.access, visit.now, findings.split())
    shown = [
        (each, diffs.folded_rows(align(each.before.statements, each.after.statements))) for each in changes
    ]
    return visit.render("review/fix.html", fix=fix, findings=findings, changes=shown)


def fix(visit: Visit) -> Response:
    return redirect_back(visit, fixes.apply(visit.access, visit.now, visit.form.get("findings", "").split()))


def undo(visit: Visit) -> Response:
    decisions.undo(visit.access, visit.params["number"])
    return redirect_back(visit, None)


def redirect_back(visit: Visit, decision: Decision | None) -> Response:
    """Redirect to the form's `back`, with Undo on offer. An undo returns to the page in `asked`."""
    address = urlsplit(visit.urls.within_app(visit.form.get("back") or visit.urls.to("/review")))
    # The queue is up to date at once. Other pages read the catalog, which takes a moment to follow.
    if address.path != visit.urls.to("/review"):
        wait_until_idle(visit.access, only_index=bool(decision and decision.summary.is_in_catalog))
    options = [(name, value) for name, value in parse_qsl(address.query) if name not in ("done", "asked")]
    if decision:
        options.append(("done", str(decision.id)))
        if "asked" in visit.form:
            options.append(("asked", visit.form["asked"]))
    return visit.redirect(address.path + (f"?{urlencode(options)}" if options else ""))


def _scope(visit: Visit) -> queue.QueueFilter:
    return queue.QueueFilter(decidable=True, project=visit.project)


def _queue_data(visit: Visit, waiting: list[WaitingFile], proposed: list[Proposal]) -> dict[str, Any]:
    access = visit.access
    everywhere = queue.files(access, queue.QueueFilter(decidable=True)) if visit.project else waiting
    scopes = {each.suggestion.project for each in (proposals.waiting(access) if visit.project else proposed)}
    projects = {*queue.projects(access, everywhere)}
    projects.update(project for scope in scopes if scope for project in access.projects.matching(scope))
    return {
        "waiting": waiting,
        "proposed": proposed,
        "total": len(waiting) + len(proposed),
        "everything": queue.fingerprint(sorted(change for each in waiting for change in each.changes)),
        "projects": sorted(projects, key=lambda each: each.name),
        "project": visit.project,
        "to_write": len(queue.writable_now(access)),
    }


def render_next(
    visit: Visit, wanted: str, error: Exception | None = None, draft: Correction | None = None
) -> Response:
    """Show the wanted proposal, or the file that has the wanted change, or else the first that waits."""
    access, waiting = visit.access, queue.files(visit.access, _scope(visit))
    proposed = proposals.waiting(access, visit.project)
    tracked = None
    with suppress(NotFound):
        tracked = queue.tracked_entry(access, queue.entry_of(wanted))
    ids = [each.id for each in proposed] + [each.changes[0] for each in waiting]
    files = (each for each in waiting if tracked and each.location == tracked.entry.location)
    wanted = next((each.changes[0] for each in files), wanted)
    # A correction that came too late is shown with what its entry says now.
    is_late = wanted not in ids and draft and tracked and tracked.present
    position = ids.index(wanted) if wanted in ids else 0
    common = _queue_data(visit, waiting, proposed) | {
        "position": None if is_late else position,
        "following": ids[(position + 1) % len(ids)] if len(ids) > 1 and not is_late else None,
        "typed": visit.form.get("text") if error else None,
    }
    if position < len(proposed) and not is_late:
        shown = {"card": proposal_card(access, proposed[position]), "scopes": access.projects.listed()}
        found = decisions.neighbours(access, proposed[position])
        common["neighbours"] = nearest_cards(access, found, proposed[position].id)
        return render_form(visit, "review/proposal.html", error, draft_fits=wanted in ids, **shown, **common)
    file = queue.load_file(access, waiting[position - len(proposed)]) if waiting and not is_late else None
    card = file_card(visit, file) if file else entry_card(visit, tracked) if is_late and tracked else None
    common["neighbours"] = cards_for_file(access, file) if file else []
    # Words typed for one statement must not take the place of a whole text, or of another statement's.
    fits = card and tracked and card.target.tracked.id == tracked.id and card.target.can_be_corrected
    fits = fits and card and bool(card.target.part) == ("part" in visit.form)
    return render_form(visit, "review/file.html", error, draft=draft, draft_fits=fits, card=card, **common)


def _decide(
    visit: Visit, act: Callable[[Access, str, str | None], Decision], draft: Correction | None = None
) -> Response:
    wanted = visit.params["id"]
    try:
        return redirect_back(visit, act(visit.access, wanted, visit.form.get("version")))
    except Conflict as error:
        return render_next(visit, wanted, error, draft)
