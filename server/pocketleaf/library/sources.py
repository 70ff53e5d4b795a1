"""Looking after the sources: how each stands, and adding, trying and removing servers."""

import threading
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

from pocketleaf.backends import open_source
from pocketleaf.backends.parsing import parse_form
from pocketleaf.catalog.sources import SourceState
from pocketleaf.errors import BadInput, Refused
from pocketleaf.library import status
from pocketleaf.library.access import Access
from pocketleaf.settings import SourceSettings
from pocketleaf.storage.source import Source

_ONE_CHANGE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class KeyChange:
    pinned: str
    offered: str


@dataclass(frozen=True)
class Overview:
    settings: SourceSettings
    state: SourceState
    scanning: bool
    key_change: KeyChange | None


@dataclass(frozen=True)
class Trial:
    """What a server said to a login that worked."""

    name: str
    # Some of what its root holds; None where that is known only after a fetch.
    names: list[str] | None
    host_key: str | None


def overview(access: Access) -> list[Overview]:
    access.require_owner()
    library = access.library
    sources, tickets = library.sources, library.supervisor.tickets
    return [
        Overview(
            source.settings,
            state,
            scanning=state.ticket != tickets.get(state.name),
            key_change=None if state.online else _key_change(source),
        )
        for state in status.status(access).sources
        if (source := sources.get(state.name))
    ]


def try_out(access: Access, name: str, fields: Mapping[str, str]) -> Trial:
    """Raises `Offline`, saying why, unless the server lets this login list the folder."""
    settings = _new(access, name, fields)
    source = open_source(settings, access.library.settings)
    with closing(source.store):
        source.store.check()
        names = None if source.store.copy_dir else sorted(node.name for node in source.list(""))
    key = pin.key if (pin := source.store.host_key_pin) else None
    return Trial(settings.name, names, key.fingerprint if key else None)


def add(access: Access, name: str, fields: Mapping[str, str]) -> str:
    """Gives the name that the source got. It need not be reachable now."""
    library = access.library
    with _ONE_CHANGE_AT_A_TIME:
        settings = _new(access, name, fields)
        library.state.added_sources.add(settings.name, fields)
        library.use_sources([*library.settings.sources, settings])
    return settings.name


def remove(access: Access, name: str) -> None:
    """Forgets the login and the entries. Nothing on the server is touched."""
    access.require_owner()
    library = access.library
    with _ONE_CHANGE_AT_A_TIME:
        if not access.source(name).settings.added:
            raise Refused(f"{name} comes from the command line or the config file. Remove it there.")
        library.state.added_sources.remove(name)
        library.state.rights.forget_source(name)
        library.state.shares.forget_source(name)
        library.use_sources([source for source in library.settings.sources if source.name != name])


def key_change_of_new(access: Access, name: str, fields: Mapping[str, str]) -> KeyChange | None:
    return _key_change(open_source(_new(access, name, fields), access.library.settings))


def accept_key_of_new(access: Access, name: str, fields: Mapping[str, str], fingerprint: str) -> None:
    _accept_key(open_source(_new(access, name, fields), access.library.settings), fingerprint)


def accept_key(access: Access, name: str, fingerprint: str) -> None:
    access.require_owner()
    source = access.source(name)
    _accept_key(source, fingerprint)
    source.store.forget_failure()
    status.scan_now(access, [name])


def _accept_key(source: Source, fingerprint: str) -> None:
    if not (pin := source.store.host_key_pin):
        raise BadInput(f"{source.name} has no pinned host key.")
    pin.accept(fingerprint)


def _new(access: Access, name: str, fields: Mapping[str, str]) -> SourceSettings:
    access.require_owner()
    settings = parse_form(name, fields)
    if settings.name in access.library.sources:
        raise BadInput(f"There is already a source called {settings.name}. Give this one another name.")
    return settings


def _key_change(source: Source) -> KeyChange | None:
    if (pin := source.store.host_key_pin) and (pinned := pin.key) and (offered := pin.offered):
        return KeyChange(pinned.fingerprint, offered.fingerprint)
    return None
