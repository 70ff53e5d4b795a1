"""Sends a message to an Apprise URL. Only the child process of `delivery.py` imports this."""

import logging
import sys
from logging.handlers import BufferingHandler

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat

from pocketleaf.notifications.delivery import UNANSWERED, Delivery, Result, Status
from pocketleaf.notifications.guard import ON_THE_SERVER

_NOT_VALID = "Apprise does not know this address. It has to look like ntfys://ntfy.sh/TOPIC."
_MAX_PROBLEM_LENGTH = 200


def send(delivery: Delivery) -> Result:
    # Without images, no service is made to fetch one from Apprise's own site.
    asset = AppriseAsset(app_id="Pocketleaf", app_desc="Pocketleaf", app_url="", async_mode=False)
    asset.image_url_mask = asset.image_url_logo = ""
    log = BufferingHandler(capacity=10_000)
    logging.getLogger("apprise").addHandler(log)
    logging.getLogger("apprise").setLevel(logging.DEBUG)
    if (service := Apprise.instantiate(delivery.address, asset)) is None:
        return Result(Status.FAILED, _NOT_VALID)
    name, message = str(service.service_name), delivery.message
    if delivery.may_reach and not _speaks_http_or_mail(service):
        return Result(Status.FAILED, ON_THE_SERVER)
    body = f"{message.body}\n{message.url}".strip()
    if getattr(service, "click", "") is None:
        # ntfy opens this link when its notification is tapped.
        vars(service)["click"], body = message.url, message.body or message.title
    services = Apprise(asset=asset)
    services.add(service)
    if services.notify(body, message.title, body_format=NotifyFormat.TEXT):
        return Result(Status.SENT, service=name)
    if any("Read timed out" in record.getMessage() for record in log.buffer):
        return UNANSWERED
    warnings = (record.getMessage() for record in log.buffer if record.levelno >= logging.WARNING)
    return Result(
        Status.FAILED, f"{name} did not take the message. {next(warnings, '')[:_MAX_PROBLEM_LENGTH]}".strip()
    )


def _speaks_http_or_mail(service: NotifyBase) -> bool:
    """Tell these from services such as D-Bus or syslog, which act on the server or get round the guard."""
    modules = [each.__module__ for each in type(service).__mro__]
    own = (
        vars(sys.modules[name])
        for name in modules
        if name.startswith("apprise.plugins.") and name != NotifyBase.__module__
    )
    return any("requests" in names or "smtplib" in names for names in own)
