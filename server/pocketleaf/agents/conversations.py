"""Tells an agent's conversations apart. The client program does that; the model has no say in it."""

import secrets
from datetime import date
from hashlib import blake2b

from pocketleaf.library.access import Access


class Conversations:
    """MCP had sessions until its 2026 revision. Since then a client only introduces itself when it starts,
    so a token's calls belong to its latest introduction. Failing both, a day is one conversation.
    """

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    def begin(self, access: Access) -> str:
        session = self._latest[_holder(access)] = secrets.token_hex(16)
        return session

    def of(self, access: Access, session: str) -> str:
        return named(access, session or self._latest.get(_holder(access), ""))


def named(access: Access, name: str) -> str:
    """Of fixed length, and never the same for two tokens."""
    whole = f"{_holder(access)} {name or date.today()}"
    return blake2b(whole.encode(), digest_size=12).hexdigest()


def _holder(access: Access) -> str:
    return f"{access.account.id}/{access.token.id if access.token else ''}"
