"""A cursor is an opaque place in a list. It names the last row seen, so changes above it shift nothing."""

import base64
import json
import math
from collections.abc import Callable, Sequence

from pocketleaf.errors import BadInput
from pocketleaf.model import Page, T

Key = tuple[float, str]


def encode(key: Key) -> str:
    return base64.urlsafe_b64encode(json.dumps(key, ensure_ascii=False).encode()).decode().rstrip("=")


def decode(cursor: str | None) -> Key | None:
    if not cursor:
        return None
    try:
        number, text = json.loads(base64.urlsafe_b64decode(cursor + "=="))
        if isinstance(number, int | float) and math.isfinite(number):
            return float(number), text.encode().decode()
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        pass
    raise BadInput("cursor is not one that this list gave. Pass the value of `next` as it is.")


def page(rows: Sequence[T], limit: int, key: Callable[[T], Key]) -> Page[T]:
    """Cut a page from `rows`, which holds one more than `limit` if there is a next page."""
    return Page(list(rows[:limit]), encode(key(rows[limit - 1])) if len(rows) > limit else None)
