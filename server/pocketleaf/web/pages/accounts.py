"""These pages show a person's own devices and password, and let the owner manage everyone's accounts."""

from collections.abc import Callable

from starlette.responses import Response

from pocketleaf.errors import BadInput, Refused, TooManyAttempts
from pocketleaf.library.household.sign_in import WrongPassword
from pocketleaf.state.accounts import Account
from pocketleaf.state.credentials import digest
from pocketleaf.state.rights import Right
from pocketleaf.web.errors import render_form
from pocketleaf.web.pages.sign_in import start_session
from pocketleaf.web.visit import Visit


def show_account(visit: Visit, error: Exception | None = None) -> Response:
    own = visit.access.own_account()
    return render_form(
        visit,
        "account/account.html",
        error,
        devices=own.devices(),
        this_device=digest(visit.session),
        by_proxy=visit.proxy_account(),
        tokens=len(visit.access.tokens().all()),
        wrong=error and ("current" if isinstance(error, WrongPassword | TooManyAttempts) else "password"),
        has_password=own.has_password(),
        password_is_a_setting=own.password_is_a_setting,
    )


def sign_out_device(visit: Visit) -> Response:
    visit.access.own_account().sign_out_device(visit.form.get("device", ""))
    return visit.redirect(visit.urls.to("/account"))


def change_password(visit: Visit) -> Response:
    current, new = visit.form.get("current", ""), visit.form.get("password", "")
    try:
        session = visit.access.own_account().change_password(current, new, visit.client)
    except (BadInput, TooManyAttempts) as error:
        return show_account(visit, error)
    return start_session(visit, session, visit.urls.to("/account", changed=1))


def show_people(visit: Visit, error: Exception | None = None) -> Response:
    return render_form(visit, "people/list.html", error, people=visit.access.people().everyone())


def add_person(visit: Visit) -> Response:
    try:
        return _to_person(visit, visit.access.people().add(visit.form.get("name", "")))
    except BadInput as error:
        return show_people(visit, error)


def show_person(visit: Visit, error: Exception | None = None) -> Response:
    people = visit.access.people()
    person = people.describe(_account(visit))
    return render_form(visit, "people/person.html", error, person=person, sources=people.sources())


def _saving_first(then: Callable[[Visit, Account], Response]) -> Callable[[Visit], Response]:
    """Make a handler save the person's name and rights, as every button on their page sends those too."""

    def handle(visit: Visit) -> Response:
        people, account, form = visit.access.people(), _account(visit), visit.form
        chosen = {name: form[key] for name, _ in people.sources() if (key := f"right:{name}") in form}
        if not set(chosen.values()) <= set(Right):
            raise BadInput(f"A right has to be one of: {', '.join(Right)}.")
        try:
            people.rename(account, form.get("name", account.name))
        except BadInput as error:
            return show_person(visit, error)
        people.give(account, {name: Right(right) for name, right in chosen.items()})
        return then(visit, _account(visit))

    return handle


@_saving_first
def save_person(visit: Visit, account: Account) -> Response:
    return _to_person(visit, account, saved=1)


@_saving_first
def invite_person(visit: Visit, account: Account) -> Response:
    if account.is_owner:
        # Whoever finds the owner's device unlocked could otherwise skip the current password.
        raise Refused("Change your own password under Account, or with `pocketleaf user password owner`.")
    link = visit.device_link(f"/setup/{visit.access.people().invite(account)}")
    return visit.render("people/invitation.html", account=account, link=link)


@_saving_first
def sign_out_person(visit: Visit, account: Account) -> Response:
    visit.access.people().sign_out(account, tokens_too="tokens" in visit.form)
    return _to_person(visit, account, signed_out=1)


def remove_person(visit: Visit) -> Response:
    visit.access.people().remove(_account(visit))
    return visit.redirect(visit.urls.to("/people"))


def _account(visit: Visit) -> Account:
    return visit.access.people().find(visit.params["id"])


def _to_person(visit: Visit, account: Account, **options: object) -> Response:
    return visit.redirect(visit.urls.to(f"/people/{account.id}", **options))
