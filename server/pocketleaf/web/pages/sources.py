"""These pages show the owner how each source stands, and try, add and remove sources."""

from typing import Any

from starlette.responses import Response

from pocketleaf.backends.parsing import FORM_KEYS, FORMS, LOGIN_KEYS, SECRET_KEYS
from pocketleaf.errors import BadInput, NotFound, Offline
from pocketleaf.storage.source import Source
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import Visit

# A space at either end of these may be meant.
_AS_TYPED = ("password", "passphrase")
# Without script the form is sent back filled in, but never with a secret.
_SENT_BACK = {"name"} | FORM_KEYS - SECRET_KEYS


def show_sources(visit: Visit) -> Response:
    template = "sources/cards.html" if visit.wants_fragment else "sources/screen.html"
    manager = visit.access.computer_manager()
    computers = {each.name: each for each in manager.all() if each.source}
    return visit.render(template, sources=visit.access.source_manager().overview(), computers=computers)


def scan(visit: Visit) -> Response:
    visit.access.source_manager().scan(visit.form.get("name"))
    return _show_again(visit)


def confirm_empty(visit: Visit) -> Response:
    visit.access.source_manager().confirm_empty(_named_source(visit))
    return _show_again(visit)


def accept_key(visit: Visit) -> Response:
    visit.access.source_manager().accept_key(_named_source(visit), visit.form.get("fingerprint", ""))
    return _show_again(visit)


def remove(visit: Visit) -> Response:
    visit.access.source_manager().remove(_named_source(visit))
    return _show_again(visit)


def rename(visit: Visit) -> Response:
    visit.access.source_manager().rename(_named_source(visit).name, visit.form.get("new_name", "").strip())
    return _show_again(visit)


def identify(visit: Visit) -> Response:
    """Record whether a source at a new address is the one that had its name."""
    visit.access.source_manager().settle_identity(
        _named_source(visit).name, same=visit.form.get("same") == "yes"
    )
    return _show_again(visit)


def show_login(visit: Visit, problem: Exception | None = None) -> Response:
    source = visit.access.source_manager().find(visit.query.get("name", ""))
    login = visit.access.source_manager().login_of(source)
    return render_form(
        visit,
        "sources/login.html",
        problem,
        name=source.name,
        address=source.settings.address,
        form=login.form,
        login_keys=LOGIN_KEYS,
        typed={"username": visit.form.get("username", login.username)},
    )


def change_login(visit: Visit) -> Response:
    source = visit.access.source_manager().find(visit.query.get("name", ""))
    try:
        visit.access.source_manager().change_login(source, _typed_fields(visit))
    except (BadInput, Offline) as error:
        return show_login(visit, error)
    return visit.redirect(visit.urls.to("/sources"))


def show_new_source(visit: Visit) -> Response:
    return _render_form(visit, _form_kind(visit))


def add_source(visit: Visit) -> Response:
    manager = visit.access.source_manager()
    kind, action = _form_kind(visit), visit.form.get("action")
    name, fields = visit.form.get("name", "").strip(), _form_fields(visit, kind)
    try:
        FORMS[kind].check_url(fields["url"])
        if fingerprint := visit.form.get("fingerprint"):
            manager.accept_key_of_new(name, fields, fingerprint)
        if action != "add-anyway":
            trial = manager.try_out(name, fields)
        if action not in ("add", "add-anyway"):
            return _render_form(visit, kind, trial=trial)
        manager.add(name, fields)
    except BadInput as error:
        return _render_form(visit, kind, problem=error)
    except Offline as error:
        key_change = manager.key_change_of_new(name, fields)
        return _render_form(visit, kind, problem=error, unreachable=True, key_change=key_change)
    return visit.redirect(visit.urls.to("/sources"))


def _named_source(visit: Visit) -> Source:
    return visit.access.source_manager().find(visit.form.get("name", ""))


def _show_again(visit: Visit) -> Response:
    return show_sources(visit) if visit.wants_fragment else visit.redirect(visit.urls.to("/sources"))


def _form_kind(visit: Visit) -> str:
    if (kind := visit.query.get("kind", "sftp")) not in FORMS:
        raise NotFound("There is no such kind of source.")
    return kind


def _typed_fields(visit: Visit) -> dict[str, str]:
    return {
        name: text if name in _AS_TYPED else text.strip()
        for name, text in visit.form.items()
        if name in FORM_KEYS
    }


def _form_fields(visit: Visit, kind: str) -> dict[str, str]:
    typed = _typed_fields(visit)
    url = FORMS[kind].to_url(typed.get("url", ""))
    return {name: text for name, text in typed.items() if text} | {"url": url}


def _render_form(visit: Visit, kind: str, **outcome: Any) -> Response:
    typed = {name: visit.form.get(name, "") for name in _SENT_BACK}
    typed |= {name: "" for name in ("url", "endpoint") if "@" in typed[name]}
    context: dict[str, Any] = {"trial": None, "problem": None, "unreachable": False, "key_change": None}
    template = "sources/outcome.html" if visit.wants_fragment else "sources/new.html"
    return visit.render(template, forms=FORMS, kind=kind, typed=typed, **context | outcome)
