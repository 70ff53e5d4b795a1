"""The owner's screens for the household."""

from starlette.responses import Response

from pocketleaf.errors import BadInput, Refused
from pocketleaf.state.accounts import Account
from pocketleaf.state.rights import Right
from pocketleaf.web.household.handover import Handover
from pocketleaf.web.visit import Visit


def show_people(visit: Visit, problem: str | None = None) -> Response:
    return visit.render(
        "people/everyone.html",
        status_code=400 if problem else 200,
        people=visit.access.people().everyone(),
        problem=problem,
    )


def add_person(visit: Visit) -> Response:
    try:
        return _to_person(visit, visit.access.people().add(visit.form.get("name", "")))
    except BadInput as error:
        return show_people(visit, str(error))


def show_person(visit: Visit, problem: str | None = None) -> Response:
    return visit.render(
        "people/person.html",
        status_code=400 if problem else 200,
        person=visit.access.people().describe(_account(visit)),
        sources=visit.access.people().sources(),
        problem=problem,
    )


def save_person(visit: Visit) -> Response:
    account = _account(visit)
    chosen = {
        name: visit.form[key]
        for name, _ in visit.access.people().sources()
        if (key := f"right:{name}") in visit.form
    }
    if not set(chosen.values()) <= set(Right):
        raise BadInput(f"A right has to be one of: {', '.join(Right)}.")
    visit.access.people().give(account, {name: Right(right) for name, right in chosen.items()})
    try:
        visit.access.people().rename(account, visit.form.get("name", account.name))
    except BadInput as error:
        return show_person(visit, str(error))
    return _to_person(visit, account, done="saved")


def invite_person(visit: Visit) -> Response:
    account = _account(visit)
    if account.is_owner:
        # It would let whoever finds the owner's device unlocked past the current password.
        raise Refused("Change your own password under Account, or with `pocketleaf user password owner`.")
    link = Handover.of(visit, f"/setup/{visit.access.people().invite(account)}")
    return visit.render("people/invitation.html", account=account, link=link)


def sign_out_person(visit: Visit) -> Response:
    account = _account(visit)
    visit.access.people().sign_out(account)
    return _to_person(visit, account, done="signed-out")


def remove_person(visit: Visit) -> Response:
    visit.access.people().remove(_account(visit))
    return visit.redirect(visit.urls.to("/people"))


def _account(visit: Visit) -> Account:
    return visit.access.people().find(visit.request.path_params["id"])


def _to_person(visit: Visit, account: Account, **options: object) -> Response:
    return visit.redirect(visit.urls.to(f"/people/{account.id}", **options))
