"""This module slows down the guessing of passwords."""

import ipaddress
import math
import threading
import time
from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

from pocketleaf.errors import TooManyAttempts

WINDOW_SECONDS = 300
PER_CLIENT = 5
# Addresses are cheap, so there is a limit on all of them together too.
PER_TARGET = 50


class _Attempt(NamedTuple):
    started: float
    client: str
    target: Hashable


class Attempts:
    """An attempt counts from its start, so that many at once can't slip past the limit."""

    def __init__(self) -> None:
        self._recent: deque[_Attempt] = deque()
        self._lock = threading.Lock()

    def begin(self, address: str, target: Hashable) -> None:
        client = _client(address)
        with self._lock:
            now = time.monotonic()
            while self._recent and self._recent[0].started < now - WINDOW_SECONDS:
                self._recent.popleft()
            for counted, limit in (
                ([attempt for attempt in self._recent if attempt.client == client], PER_CLIENT),
                ([attempt for attempt in self._recent if attempt.target == target], PER_TARGET),
            ):
                if len(counted) >= limit:
                    minutes = math.ceil((counted[0].started + WINDOW_SECONDS - now) / 60)
                    raise TooManyAttempts(f"Too many wrong passwords. Try again in {minutes} min.")
            self._recent.append(_Attempt(now, client, target))

    def forgive(self, address: str, target: Hashable) -> None:
        """Clear the attempts at this target only, so that knowing one password buys no guesses at another."""
        forgiven = (_client(address), target)
        with self._lock:
            self._recent = deque(attempt for attempt in self._recent if attempt[1:] != forgiven)


def _client(address: str) -> str:
    """Return the address, or with IPv6 its /64, as one home can pick any address in that."""
    try:
        return str(ipaddress.IPv6Network((address, 64), strict=False))
    except ValueError:
        return address
