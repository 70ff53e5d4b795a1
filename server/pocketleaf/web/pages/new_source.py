"""The form that tries and adds a server."""

from typing import Any

from starlette.responses import Response

from pocketleaf.backends.parsing import FORM_KEYS, FORMS, SECRET_KEYS
from pocketleaf.errors import BadInput, NotFound, Offline
from pocketleaf.web.visit import Visit

# A space at either end of these may be meant.
_AS_TYPED = ("password", "passphrase")
# Without script the form is sent back filled in, but never with a secret.
_SENT_BACK = {"name"} | FORM_KEYS - SECRET_KEYS


def show_form(visit: Visit) -> Response:
    return _render(visit, _kind(visit))


def submit(visit: Visit) -> Response:
    manager = visit.access.source_manager()
    kind, action = _kind(visit), visit.form.get("action")
    name, fields = visit.form.get("name", "").strip(), _fields(visit, kind)
    try:
        if fingerprint := visit.form.get("fingerprint"):
            manager.accept_key_of_new(name, fields, fingerprint)
        if action != "add-anyway":
            trial = manager.try_out(name, fields)
        if action not in ("add", "add-anyway"):
            return _render(visit, kind, trial=trial)
        manager.add(name, fields)
    except BadInput as error:
        return _render(visit, kind, problem=error)
    except Offline as error:
        key_change = manager.key_change_of_new(name, fields)
        return _render(visit, kind, problem=error, unreachable=True, key_change=key_change)
    return visit.redirect(visit.urls.to("/sources"))


def _kind(visit: Visit) -> str:
    if (kind := visit.query.get("kind", "sftp")) not in FORMS:
        raise NotFound("There is no such kind of source.")
    return kind


def _fields(visit: Visit, kind: str) -> dict[str, str]:
    typed = {
        name: text if name in _AS_TYPED else text.strip()
        for name, text in visit.form.items()
        if name in FORM_KEYS
    }
    url = FORMS[kind].to_url(typed.get("url", ""))
    return {name: text for name, text in typed.items() if text} | {"url": url}


def _render(visit: Visit, kind: str, **outcome: Any) -> Response:
    typed = {name: visit.form.get(name, "") for name in _SENT_BACK}
    typed |= {name: "" for name in ("url", "endpoint") if "@" in typed[name]}
    context: dict[str, Any] = {"trial": None, "problem": None, "unreachable": False, "key_change": None}
    template = "sources/outcome.html" if visit.wants_fragment else "sources/new.html"
    return visit.render(template, forms=FORMS, kind=kind, typed=typed, **context | outcome)
