"""This screen lets a person choose where notifications go, what they tell, and when."""

import re
from dataclasses import replace
from hashlib import sha256

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.notifications import targets
from pocketleaf.notifications.schedule import Schedule, Topic, save_schedule, schedule_of
from pocketleaf.notifications.tables import SubscriptionKeys, Target
from pocketleaf.state.credentials import digest
from pocketleaf.web.display.text import device_name
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import Visit

GAPS = {5: "5 min", 30: "30 min", 120: "2 hours"}


def show_settings(visit: Visit, error: Exception | None = None) -> Response:
    listed = targets.all_of(visit.access)
    return render_form(
        visit,
        "account/notifications.html",
        error,
        # By this digest a browser knows its own subscription, whose address stays off the page.
        targets=[(each, sha256(each.address.encode()).hexdigest() if each.keys else "") for each in listed],
        schedule=schedule_of(visit.access),
        public_key=targets.public_key(visit.access),
        gaps=GAPS,
    )


def save_settings(visit: Visit) -> Response:
    form = visit.form
    try:
        gap = next((minutes for minutes in GAPS if str(minutes) == form.get("gap")), None)
        if not gap:
            raise BadInput(f"The time between messages has to be one of: {', '.join(GAPS.values())}.")
        schedule = Schedule(
            topics=tuple(topic for topic in Topic if topic in form),
            gap_minutes=gap,
            quiet="quiet" in form,
            quiet_from=_time_of_day(visit, "quiet_from"),
            quiet_until=_time_of_day(visit, "quiet_until"),
            morning="morning" in form,
            morning_at=_time_of_day(visit, "morning_at"),
            details="details" in form,
            zone=_zone(visit) or schedule_of(visit.access).zone,
        )
    except BadInput as error:
        return show_settings(visit, error)
    save_schedule(visit.access, schedule)
    return _back(visit, "saved")


def subscribe(visit: Visit) -> Response:
    form = visit.form
    keys = SubscriptionKeys(form.get("p256dh", ""), form.get("auth", ""))
    # A notification can only open the address at which its app was installed.
    site = visit.browser_origin + visit.urls.base
    _add(visit, Target(form.get("endpoint", ""), keys, device_name(visit.client.user_agent), site))
    return JSONResponse({"ok": True})


def add_url(visit: Visit) -> Response:
    try:
        _add(
            visit, Target(visit.form.get("url", "").strip(), None, "", visit.public_origin + visit.urls.base)
        )
    except BadInput as error:
        return show_settings(visit, error)
    return _back(visit, "added")


def send_test(visit: Visit) -> Response:
    try:
        targets.send_test(visit.access, visit.params["id"])
    except BadInput as error:
        return show_settings(visit, error)
    return _back(visit, "sent")


def remove(visit: Visit) -> Response:
    targets.remove(visit.access, visit.params["id"])
    return _back(visit, "removed")


def open_entry(visit: Visit) -> Response:
    """Lead from a notification's link, which holds only an id, to the entry's page."""
    return visit.redirect(visit.urls.entry(files.entry(visit.access, visit.params["id"])))


def _add(visit: Visit, target: Target) -> None:
    targets.add(visit.access, target, digest(visit.session))
    if not (schedule := schedule_of(visit.access)).zone:
        save_schedule(visit.access, replace(schedule, zone=_zone(visit)))


def _zone(visit: Visit) -> str:
    return getattr(visit.now.tzinfo, "key", "")


def _time_of_day(visit: Visit, name: str) -> str:
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", visit.form.get(name, "").strip())):
        raise BadInput("A time of day has to look like 07:30.")
    return f"{int(found[1]):02}:{found[2]}"


def _back(visit: Visit, outcome: str) -> Response:
    return visit.redirect(visit.urls.to("/notifications", outcome=outcome))
