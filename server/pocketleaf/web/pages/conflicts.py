"""This handler settles two memories that disagree, or a proposal and a memory."""

from dataclasses import replace
from enum import StrEnum

from starlette.responses import Response

from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts import pairs, settling
from pocketleaf.memory.learning import decisions, proposals
from pocketleaf.memory.review.decide import Decision
from pocketleaf.web.pages import review
from pocketleaf.web.visit import Visit


class Choice(StrEnum):
    BOTH = "both"
    MERGE = "merge"
    REPLACE = "replace"
    # The other memory replaces this one.
    REVERSE = "reverse"


def settle(visit: Visit) -> Response:
    wanted, form = visit.params["id"], visit.form
    visit.access.grant.require_review()
    if form.get("choice") not in tuple(Choice):
        raise BadInput(f"choice has to be one of: {', '.join(Choice)}.")
    try:
        decision = _settle(
            visit.access, wanted, form.get("version", ""), Choice(form["choice"]), form.get("text", "")
        )
    except (BadInput, Conflict) as error:
        return review.render_next(visit, wanted, error)
    return review.redirect_back(visit, decision)


def _settle(access: Access, wanted: str, version: str, choice: Choice, text: str) -> Decision:
    if proposal := proposals.find(access, wanted):
        found = decisions.neighbours(access, proposal)
    elif entry := access.catalog.entries.load([wanted]).get(wanted):
        found = pairs.neighbours(access, [entry])
    else:
        raise NotFound("There is no memory with this id. It may have been forgotten.")
    if not (pair := next((each for each in found if each.version == version), None)):
        raise Conflict("One of the two has changed since it was shown, or it is settled. Nothing was done.")
    if choice is Choice.BOTH:
        return settling.both_hold(access, pair)
    if proposal and choice is Choice.REVERSE:
        return decisions.reject(access, wanted)
    if proposal:
        edited = replace(proposal.suggestion, text=text) if choice is Choice.MERGE else None
        return decisions.keep(access, wanted, edited=edited, instead_of=pair.theirs)
    if choice is Choice.MERGE:
        return settling.merge(access, pair, text)
    return settling.replace(access, pair if choice is Choice.REPLACE else pair.turned())
