"""A person's recent and saved searches are kept for all their devices."""

from contextlib import suppress

from pocketleaf.content.blanking import without_erased
from pocketleaf.errors import BadInput, NoSpace
from pocketleaf.library.access import Access

MAX_RECENT, MAX_SAVED, MAX_LENGTH = 8, 50, 500
_RECENT, _SAVED = "recent searches", "saved searches"


def recent(access: Access) -> list[str]:
    return _get(access, _RECENT)


def saved(access: Access) -> list[str]:
    return _get(access, _SAVED)


def note(access: Access, text: str) -> None:
    """Add a recent search in place of its own beginnings, which were searched for on the way to it."""
    text = normalise(text)
    if 0 < len(text) <= MAX_LENGTH:
        others = [one for one in recent(access) if not text.casefold().startswith(one.casefold())]
        with suppress(NoSpace):
            _set(access, _RECENT, [text, *others][:MAX_RECENT])


def clear_recent(access: Access) -> None:
    _set(access, _RECENT, [])


def save(access: Access, text: str) -> None:
    text = normalise(text)
    others = [one for one in saved(access) if one != text]
    if not 0 < len(text) <= MAX_LENGTH:
        raise BadInput(f"A saved search has 1 to {MAX_LENGTH} characters.")
    if len(others) >= MAX_SAVED:
        raise BadInput(f"There is room for {MAX_SAVED} saved searches. Remove one first.")
    _set(access, _SAVED, [text, *others])


def unsave(access: Access, text: str) -> None:
    _set(access, _SAVED, [one for one in saved(access) if one != normalise(text)])


def normalise(text: str) -> str:
    return " ".join(text.split())


def _get(access: Access, name: str) -> list[str]:
    return list(access.preferences.get(name, []))


def _set(access: Access, name: str, texts: list[str]) -> None:
    access.preferences.set(name, list(map(without_erased, texts)))
