"""Sends one message to one address, in a child process.

That keeps two large libraries out of the server, puts an end to any service that stalls, and lets the guard
hold for the whole process.
"""

import os
import resource
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from multiprocessing.connection import Connection

from pocketleaf.notifications import guard
from pocketleaf.processes import ChildProcess

DEADLINE_SECONDS = 40
MAX_MEMORY_BYTES = 1024 * 1024 * 1024

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    url: str
    # The number on the app's icon.
    badge: int


@dataclass(frozen=True)
class PushKeys:
    """PushKeys are a subscription's two keys, and the server's own."""

    p256dh: str
    auth: str
    server: str


@dataclass(frozen=True)
class Delivery:
    message: Message
    # A push subscription's endpoint if there are `keys`, and else an Apprise URL.
    address: str
    keys: PushKeys | None
    # Which IP addresses it may connect to. None, which is for the owner, also lifts all other limits.
    may_reach: Callable[[str], bool] | None


class Status(Enum):
    SENT = auto()
    # It surely did not arrive, and may be tried again.
    FAILED = auto()
    # It may have arrived, so it is not sent again.
    UNANSWERED = auto()
    # The subscription has ended.
    GONE = auto()


@dataclass(frozen=True)
class Result:
    status: Status
    problem: str = ""
    # The name of the service behind an Apprise URL.
    service: str = ""


UNANSWERED = Result(Status.UNANSWERED, "The service did not answer in time.")


def deliver(delivery: Delivery) -> Result:
    # A proxy would connect on the guard's behalf, so only the owner's messages go through one.
    wanted = (*guard.TRUST_VARIABLES, *(() if delivery.may_reach else _PROXY_VARIABLES))
    variables = {name: value for name, value in os.environ.items() if name.upper() in wanted}
    child = ChildProcess("notification", partial(_run, delivery, variables), untrusted=True)
    try:
        result: Result = child.channel.recv() if child.channel.poll(DEADLINE_SECONDS) else UNANSWERED
    except (EOFError, OSError):
        result = Result(Status.UNANSWERED, "The process that sends messages ended early.")
    finally:
        child.stop()
    return result


def _run(delivery: Delivery, variables: Mapping[str, str], channel: Connection) -> None:
    # Without this, `requests` would add the server's own passwords from ~/.netrc.
    os.environ.update(variables, NETRC=os.devnull)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    if delivery.keys:
        from pocketleaf.notifications import web_push

        send = partial(web_push.send, delivery, delivery.keys)
    else:
        from pocketleaf.notifications import apprise_url

        send = partial(apprise_url.send, delivery)
    refusals = guard.confine(delivery.may_reach) if delivery.may_reach else []
    try:
        result = send()
    except Exception as error:  # noqa: BLE001
        # Its text may hold the address, which is a secret.
        result = Result(Status.FAILED, f"The message could not be sent ({type(error).__name__}).")
    channel.send(
        Result(Status.FAILED, refusals[0]) if refusals and result.status is not Status.SENT else result
    )
