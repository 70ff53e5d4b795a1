"""These pages make an agent's token, show the lines that connect it, and tell when its first call arrives."""

from starlette.responses import PlainTextResponse, Response

from pocketleaf.agents.client_setup import setup_steps
from pocketleaf.agents.scripts import connect_script
from pocketleaf.errors import BadInput
from pocketleaf.memory.recall.remembering import destination
from pocketleaf.state.grant import Limits
from pocketleaf.web.display.text import describe_access
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import PublicVisit, Visit


def show_tokens(visit: Visit, error: Exception | None = None) -> Response:
    tokens = [(token, describe_access(visit.access.of_token(token))) for token in visit.access.tokens().all()]
    where = destination(visit.access)
    return render_form(visit, "recall/connect.html", error, tokens=tokens, destination=where)


def make_token(visit: Visit) -> Response:
    chosen = tuple(name for name in visit.access.readable if f"source:{name}" in visit.form)
    if not chosen:
        return show_tokens(visit, BadInput("Choose at least one source."))
    limits = Limits(chosen, write=visit.form.get("right") == "write", review=False)
    tokens = visit.access.tokens()
    try:
        secret = tokens.issue(visit.form.get("name", ""), limits)
    except BadInput as error:
        return show_tokens(visit, error)
    token = tokens.all()[0]
    setups = setup_steps(visit.public_origin + visit.urls.base, secret)
    return visit.render(
        "recall/token.html",
        secret=secret,
        token=token,
        rights=describe_access(visit.access.of_token(token)),
        setups=setups,
    )


def show_first_call(visit: Visit) -> Response:
    token = next((each for each in visit.access.tokens().all() if each.id == visit.params["id"]), None)
    if token and not token.used:
        return Response(status_code=204)
    return visit.render("recall/first_call.html", token=token)


def send_setup_script(visit: PublicVisit) -> Response:
    return PlainTextResponse(connect_script())


def revoke_token(visit: Visit) -> Response:
    visit.access.tokens().revoke(visit.params["id"])
    return visit.redirect(visit.urls.to("/connect", revoked=1))
