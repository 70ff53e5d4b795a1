"""Where a person is signed in."""

from pocketleaf.errors import NotFound
from pocketleaf.library.access import Access
from pocketleaf.state.credentials import Session


def signed_in(access: Access) -> list[Session]:
    """The one used last comes first."""
    return access.library.state.credentials.sessions(access.account)


def sign_out(access: Access, session_id: str) -> None:
    if not access.library.state.credentials.end_session(access.account, session_id):
        raise NotFound("That device is signed out already.")
