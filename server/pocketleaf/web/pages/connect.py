"""Connect an agent: its token, and the lines to paste."""

from starlette.responses import Response

from pocketleaf.agents.recipes import recipes
from pocketleaf.errors import BadInput
from pocketleaf.memory.recall.remembering import destination
from pocketleaf.state.grant import Limits
from pocketleaf.web import guards
from pocketleaf.web.display.rights import rights
from pocketleaf.web.visit import Visit


def show_tokens(visit: Visit, problem: str = "") -> Response:
    return visit.render(
        "recall/connect.html",
        status_code=400 if problem else 200,
        tokens=[(token, rights(token.limits)) for token in visit.access.tokens().all()],
        destination=destination(visit.access),
        problem=problem,
    )


def make_token(visit: Visit) -> Response:
    names = visit.access.readable
    chosen = tuple(name for name in names if f"source:{name}" in visit.form)
    if not chosen:
        return show_tokens(visit, "Choose at least one source.")
    limits = Limits(chosen, write=visit.form.get("right") == "write", review=False)
    try:
        secret = visit.access.tokens().issue(visit.form.get("name", ""), limits)
    except BadInput as error:
        return show_tokens(visit, str(error))
    address = guards.public_address(visit.request, visit.site.settings)
    response = visit.render(
        "recall/token.html", secret=secret, rights=rights(limits), recipes=recipes(address, secret)
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def revoke_token(visit: Visit) -> Response:
    visit.access.tokens().revoke(visit.request.path_params["id"])
    return visit.redirect(visit.urls.to("/connect", revoked=1))
