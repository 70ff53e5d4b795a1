"""Sends a message to a browser's push service. Only the child process of `delivery.py` imports this."""

import json
import re
from urllib.parse import urlsplit

import requests
from py_vapid import Vapid
from pywebpush import WebPushException, webpush

from pocketleaf.notifications.delivery import UNANSWERED, Delivery, Message, PushKeys, Result, Status

TIMEOUT_SECONDS = 15
# How long the service keeps a message for a phone that is off.
TTL_SECONDS = 12 * 3600

# Apple refuses a contact at a name that does not exist on the internet.
_PUBLIC_NAME = re.compile(r"(?:[\w-]+\.)+(?!(?:local|localhost|invalid|internal|lan|test|arpa)$)[a-z]{2,}")
_NO_CONTACT = "mailto:pocketleaf@example.com"


def send(delivery: Delivery, keys: PushKeys) -> Result:
    site = urlsplit(delivery.message.url).hostname or ""
    with requests.Session() as session:
        session.max_redirects = 0
        try:
            webpush(
                {"endpoint": delivery.address, "keys": {"p256dh": keys.p256dh, "auth": keys.auth}},
                _payload(delivery.message),
                Vapid.from_raw(keys.server.encode()),
                {"sub": f"https://{site}" if _PUBLIC_NAME.fullmatch(site) else _NO_CONTACT},
                timeout=TIMEOUT_SECONDS,
                ttl=TTL_SECONDS,
                requests_session=session,
            )
        except WebPushException as error:
            if error.response is None:
                raise
            if error.response.status_code in (404, 410):
                return Result(
                    Status.GONE, "The browser's subscription has ended. Turn notifications on again."
                )
            return Result(
                Status.FAILED, f"The push service answered with error {error.response.status_code}."
            )
        except requests.ReadTimeout:
            return UNANSWERED
        except requests.RequestException:
            return Result(Status.FAILED, "The push service could not be reached.")
    return Result(Status.SENT)


def _payload(message: Message) -> bytes:
    """Return a declarative message, which Safari shows by itself and the service worker shows elsewhere."""
    # iOS 18.4 reads the badge inside the notification, and later versions beside it.
    shown = {
        "title": message.title,
        "body": message.body,
        "navigate": message.url,
        "app_badge": str(message.badge),
    }
    payload = {"web_push": 8030, "notification": shown, "app_badge": message.badge}
    return json.dumps(payload, ensure_ascii=False).encode(errors="replace")
