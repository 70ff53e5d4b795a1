"""This module says which agent calls, and in which conversation. The model has no say in either."""

import secrets
from dataclasses import dataclass
from datetime import date
from hashlib import blake2b

from pocketleaf.library.access import Access


@dataclass(frozen=True)
class Caller:
    access: Access
    conversation: str = ""

    @property
    def name(self) -> str:
        return self.access.token.name if self.access.token else "Agent"


class McpSessions:
    """McpSessions tells the conversations of MCP clients apart.

    MCP had sessions until its 2026 revision. Since then a client only introduces itself when it starts, so a
    token's calls belong to its latest introduction. Failing both, a day is one conversation.
    """

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    def begin(self, access: Access) -> str:
        session = self._latest[_holder(access)] = secrets.token_hex(16)
        return session

    def caller(self, access: Access, session: str) -> Caller:
        return Caller(access, conversation_id(access, session or self._latest.get(_holder(access), "")))


def conversation_id(access: Access, name: str) -> str:
    """Return an id of fixed length for a conversation's name, or else for today. No two tokens share one."""
    return blake2b(f"{_holder(access)} {name or date.today()}".encode(), digest_size=12).hexdigest()


def _holder(access: Access) -> str:
    return f"{access.account.id}/{access.token.id if access.token else ''}"
