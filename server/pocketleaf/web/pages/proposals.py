"""These pages decide on proposals, and save what a person picks from a conversation."""

from dataclasses import replace

from starlette.responses import Response

from pocketleaf.errors import BadInput, Conflict, NotFound, Refused
from pocketleaf.memory.learning import decisions, messages, proposals
from pocketleaf.memory.learning.tables import KINDS, Suggestion
from pocketleaf.model import Kind
from pocketleaf.web.errors import render_form
from pocketleaf.web.pages import review
from pocketleaf.web.visit import Visit


def keep(visit: Visit) -> Response:
    """Keep a proposal, in the form's words if it has any."""
    wanted = visit.params["id"]
    if not (proposal := proposals.find(visit.access, wanted)):
        raise NotFound("There is no proposal with this id.")
    edited = _from_form(visit, proposal.suggestion) if "text" in visit.form else None
    try:
        decision = decisions.keep(visit.access, wanted, visit.form.get("version"), edited)
    except (BadInput, Conflict) as error:
        return review.render_next(visit, wanted, error)
    return review.redirect_back(visit, decision)


def reject(visit: Visit) -> Response:
    wanted = visit.params["id"]
    try:
        decision = decisions.reject(visit.access, wanted, visit.form.get("version"))
    except Conflict as error:
        return review.render_next(visit, wanted, error)
    return review.redirect_back(visit, decision)


def show_remember(visit: Visit, error: Exception | None = None) -> Response:
    conversation = messages.find_conversation(visit.access, visit.params["id"])
    offset = visit.whole_number("at") or 0
    text = visit.query.get("text") or messages.text_at(visit.access, conversation, offset)
    return render_form(
        visit,
        "learning/remember.html",
        error,
        conversation=conversation,
        offset=offset,
        suggestion=Suggestion(text).within(conversation.project),
        scopes=visit.access.projects.listed(),
    )


def remember(visit: Visit) -> Response:
    conversation = messages.find_conversation(visit.access, visit.params["id"])
    try:
        decision = decisions.remember(visit.access, _from_form(visit, Suggestion("")), conversation)
    except (BadInput, Conflict, Refused) as error:
        return show_remember(visit, error)
    back = visit.urls.page(conversation.location, show=visit.whole_number("at") or 0, done=decision.id)
    return visit.redirect(f"{back}#match")


def _from_form(visit: Visit, suggestion: Suggestion) -> Suggestion:
    form = visit.form
    if form.get("kind", suggestion.kind) not in KINDS:
        raise BadInput(f"kind has to be one of: {', '.join(KINDS)}.")
    if form.get("project", suggestion.project) != suggestion.project:
        project = visit.access.projects.find(form["project"]) if form["project"] else None
        suggestion = suggestion.within(project)
    return replace(
        suggestion,
        text=form.get("text", ""),
        kind=Kind(form.get("kind", suggestion.kind)),
        when=tuple(form.get("when", "").splitlines()),
        before=tuple(form.get("before", "").splitlines()),
    )
