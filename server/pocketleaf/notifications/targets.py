"""These functions add, try and remove the places to which a person's notifications go."""

import base64
import time
from dataclasses import replace
from urllib.parse import urlsplit

from pocketleaf.errors import BadInput, NotFound
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.proposals import count_to_review
from pocketleaf.notifications import guard
from pocketleaf.notifications.delivery import Delivery, Message, PushKeys, Result, Status, deliver
from pocketleaf.notifications.events import situation_of
from pocketleaf.notifications.tables import Progress, Target, Targets
from pocketleaf.notifications.wording import Wording

MAX_TARGETS = 10
MAX_ADDRESS_LENGTH = 2000

_WELCOME = Wording("Notifications are on", "Pocketleaf will tell you here.", "/notifications")
_TEST = Wording("This is a test", "Messages from Pocketleaf arrive here.", "/notifications")


def all_of(access: Access) -> list[Target]:
    return Targets(access.grant).all()


def public_key(access: Access) -> str:
    return Targets(access.grant).server_key().public


def add(access: Access, target: Target, session: str = "") -> None:
    """Send a first message, and keep the target only if that arrives. It hears of nothing earlier."""
    _check(access, target)
    table = Targets(access.grant)
    with access.locks.hold(f"notifications {access.account.id}"):
        if sum(each.address != target.address for each in table.all()) >= MAX_TARGETS:
            raise BadInput(f"Notifications can go to at most {MAX_TARGETS} places. Remove one first.")
        result = send(access, target, _WELCOME)
        if result.status is not Status.SENT:
            raise BadInput(result.problem)
        now = time.time()
        progress = Progress(dict.fromkeys(situation_of(access, now).to_review, now), last_morning=now)
        table.add(replace(target, label=target.label or result.service, progress=progress), session)


def send_test(access: Access, number: int) -> None:
    target = _find(access, number)
    with access.locks.hold(f"notifications {access.account.id}"):
        result = send(access, target, _TEST)
    if result.status is Status.GONE:
        remove(access, number)
    if result.status is not Status.SENT:
        raise BadInput(result.problem)
    with access.locks.hold(f"notification target {number}"):
        target = _find(access, number)
        Targets(access.grant).record(target, replace(target.progress, failures=0, problem=""))


def remove(access: Access, number: int) -> None:
    Targets(access.grant).remove(_find(access, number))


def send(access: Access, target: Target, wording: Wording) -> Result:
    settings, keys = access.settings, None
    site = target.site
    if target.keys:
        keys = PushKeys(target.keys.p256dh, target.keys.auth, Targets(access.grant).server_key().private)
    elif settings.public_origin:
        site = settings.public_origin + settings.base_path
    message = Message(wording.title, wording.body, site + wording.path, count_to_review(access))
    return deliver(Delivery(message, target.address, keys, None if access.manages else guard.is_public))


def _find(access: Access, number: int) -> Target:
    for target in all_of(access):
        if target.id == number:
            return target
    raise NotFound("Notifications no longer go there.")


def _check(access: Access, target: Target) -> None:
    address = target.address
    if not 0 < len(address) <= MAX_ADDRESS_LENGTH or not address.isprintable():
        raise BadInput(f"An address has to be one line of at most {MAX_ADDRESS_LENGTH:,} characters.")
    if not target.keys:
        return
    try:
        parts = urlsplit(address)
        lengths = [
            len(base64.urlsafe_b64decode(f"{key}==")) for key in (target.keys.p256dh, target.keys.auth)
        ]
    except ValueError:
        raise BadInput("This is not a push subscription.") from None
    if lengths != [65, 16]:
        raise BadInput("A push subscription needs its two keys, p256dh and auth.")
    if parts.scheme not in (("https", "http") if access.manages else ("https",)) or not parts.hostname:
        raise BadInput("A push subscription's address has to start with https://.")
