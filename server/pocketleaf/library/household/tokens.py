"""Making, listing and revoking an account's tokens."""

from pocketleaf.errors import BadInput, NotFound
from pocketleaf.library.access import Access
from pocketleaf.state.tokens import Limits, Token

MAX_NAME_LENGTH = 80


def create(access: Access, name: str, limits: Limits) -> str:
    """The secret, which can't be had again."""
    access.require_unlimited()
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise BadInput(f"A token's name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    return access.library.state.tokens.issue(access.account, name, limits)


def held(access: Access) -> list[Token]:
    access.require_unlimited()
    return access.library.state.tokens.of(access.account)


def revoke(access: Access, name_or_id: str | int) -> list[Token]:
    """A name revokes every token that has it."""
    chosen = [token for token in held(access) if name_or_id in (token.name, token.id)]
    if not chosen:
        raise NotFound(f"There is no token {name_or_id}. It may be revoked already.")
    for token in chosen:
        access.library.state.tokens.revoke(token)
    return chosen
