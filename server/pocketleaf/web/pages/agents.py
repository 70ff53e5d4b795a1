"""These pages make an agent's token, try a recall, and lift a supersession."""

from starlette.responses import Response

from pocketleaf.agents import hook, replies
from pocketleaf.agents.client_setup import setup_steps
from pocketleaf.content.note import plain_words
from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.memory.recall import obsolete, outcomes, selection
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.recall.remembering import destination
from pocketleaf.state.grant import Limits
from pocketleaf.web.display.text import describe_limits
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import Visit


def show_tokens(visit: Visit, error: Exception | None = None) -> Response:
    tokens = [(token, describe_limits(token.limits)) for token in visit.access.tokens().all()]
    where = destination(visit.access)
    return render_form(visit, "recall/connect.html", error, tokens=tokens, destination=where)


def make_token(visit: Visit) -> Response:
    chosen = tuple(name for name in visit.access.readable if f"source:{name}" in visit.form)
    if not chosen:
        return show_tokens(visit, BadInput("Choose at least one source."))
    limits = Limits(chosen, write=visit.form.get("right") == "write", review=False)
    try:
        secret = visit.access.tokens().issue(visit.form.get("name", ""), limits)
    except BadInput as error:
        return show_tokens(visit, error)
    setups = setup_steps(visit.public_origin + visit.urls.base, secret)
    return visit.render("recall/token.html", secret=secret, rights=describe_limits(limits), setups=setups)


def revoke_token(visit: Visit) -> Response:
    visit.access.tokens().revoke(visit.params["id"])
    return visit.redirect(visit.urls.to("/connect", revoked=1))


def try_recall(visit: Visit) -> Response:
    """Show what an agent would get for a prompt. Nothing is recorded, as no agent was given it."""
    prompt, project = visit.query.get("q", "").strip(), visit.query.get("project", "").strip()
    request = hook.prompt_request(prompt, project)
    if visit.query.get("as") == "tool":
        request = selection.RecallRequest(prompt, RecallFilter(project=project))
    found = selection.recall(visit.access, request) if prompt else None
    return visit.render(
        "recall/trial_results.html" if visit.wants_fragment else "recall/trial.html",
        found=found,
        plain_words=plain_words,
        exact=replies.format_recall(found) if found else "",
        accuracies=outcomes.accuracies(visit.access),
    )


def recall_again(visit: Visit) -> Response:
    entry = files.entry(visit.access, visit.params["id"])
    obsolete.lift(visit.access, entry)
    return visit.redirect(visit.urls.entry(entry))
