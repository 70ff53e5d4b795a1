"""These routes take proposals, and give them the shape of a change that waits for review."""

from starlette.responses import JSONResponse, Response

from pocketleaf.agents import replies
from pocketleaf.agents.callers import Caller
from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.memory.learning import decisions
from pocketleaf.memory.learning.proposals import Effect
from pocketleaf.memory.learning.tables import Proposal
from pocketleaf.model import entry_id
from pocketleaf.web.api.items import Json
from pocketleaf.web.display.times import local
from pocketleaf.web.visit import Visit


def propose(visit: Visit) -> Response:
    from pocketleaf.agents import calls, tools

    outcome = calls.propose(Caller(visit.access), tools.Propose.read(visit.json()))
    said = {"effect": outcome.effect, "message": replies.format_proposed(outcome)}
    is_new = outcome.effect in (Effect.PROPOSED, Effect.REPEATED)
    return JSONResponse(item(visit, outcome.proposal) | said, 201 if is_new else 200)


def item(visit: Visit, proposal: Proposal) -> Json:
    suggestion, changed = proposal.suggestion, local(proposal.changed, visit.now).isoformat()
    replaced = decisions.replaced_by(visit.access, suggestion) if suggestion.replaces else []
    quotes = [
        {
            "conversation": entry_id(each.location),
            "text": each.text,
            "url": visit.urls.page(each.location, show=each.offset),
        }
        for each in proposal.quotes
    ]
    return {
        "id": proposal.id,
        "source": proposal.location.source,
        "path": proposal.location.path,
        "title": suggestion.title,
        "kind": suggestion.kind,
        "time": changed,
        "changed": changed,
        "snippet": one_line(suggestion.text),
        "tags": [],
        "url": visit.urls.to("/review", change=proposal.id),
        "entry": proposal.id,
        "change": ChangeType.REWRITTEN if replaced else ChangeType.ADDED,
        "changes": 1,
        "whole": True,
        "before": mask("\n\n".join(each.text for each in replaced)),
        "after": suggestion.text,
        "text": suggestion.text,
        "index_lines": [],
        "version": decisions.version_of(visit.access, proposal),
        "project": suggestion.project_name or None,
        "quotes": quotes,
        "proposal": {
            "status": proposal.status,
            "origin": proposal.origin,
            "conversations": proposal.conversations,
            "when": suggestion.when,
            "before": suggestion.before,
            "replaces": suggestion.replaces,
            "repeats": suggestion.repeats or None,
        },
    }
