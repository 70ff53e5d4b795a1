"""The owner sees how each source stands, and adds, changes and removes servers."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

from pocketleaf.backends import open_source
from pocketleaf.backends.backend import SourceForm
from pocketleaf.backends.parsing import FORMS, LOGIN_KEYS, check_name, parse_form
from pocketleaf.catalog import CatalogView
from pocketleaf.catalog.sources import SourceState
from pocketleaf.errors import BadInput, Refused
from pocketleaf.library.core import Library
from pocketleaf.model import SourceName, SourceSet
from pocketleaf.ocr.store import OcrStore
from pocketleaf.settings import SourceSettings, urls
from pocketleaf.state.sources import SourceRecord
from pocketleaf.storage.source import Source


@dataclass(frozen=True)
class KeyChange:
    pinned: str
    offered: str


@dataclass(frozen=True)
class SourceOverview:
    state: SourceState
    is_scanning: bool
    address: str
    writable: bool
    added: bool
    key_change: KeyChange | None
    # Whether another folder had this name, and the owner has yet to say whether the two are the same.
    has_predecessor: bool
    # What removing it would end.
    members: int
    share_links: int


@dataclass(frozen=True)
class Login:
    """This describes an added source's login, without its secrets."""

    form: SourceForm
    username: str


@dataclass(frozen=True)
class ConnectionTest:
    """This is what a server said to a login that worked."""

    name: str
    # Some of what its root holds; None where that is known only after a fetch.
    names: list[str] | None
    host_key: str | None


class SourceManager:
    """Adds, tries and removes sources. `Access.source_manager` hands it to the owner alone."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._records = library.state.sources

    def overview(self) -> list[SourceOverview]:
        """Describe every source, also one whose files the owner has hidden from themselves."""
        sources, records = self._library.sources, self._records.all()
        states = CatalogView(self._library.catalog.file, SourceSet(sources)).progress.sources()
        return [
            SourceOverview(
                state,
                self._library.supervisor.is_scanning(state),
                source.settings.address,
                source.settings.writable,
                source.settings.added,
                None if state.online else _key_change(source),
                self._has_predecessor(records[state.name.id]),
                *self._records.dependants(state.name),
            )
            for state in states
            if (source := sources.get(state.name))
        ]

    def find(self, name: str) -> Source:
        sources = self._library.sources
        return sources[SourceSet(sources).named(name)]

    def scan(self, name: str | None) -> None:
        self._library.supervisor.scan([self.find(name).name] if name else list(self._library.sources))

    def confirm_empty(self, source: Source) -> None:
        """Have the next scan take an empty root for what it is, and drop the source's entries."""
        self._library.catalog.sources.confirm_empty(source.name)
        self.scan(source.name)

    def settle_identity(self, name: SourceName, *, same: bool) -> None:
        """Record whether a source is the one that had its name. If so, it gets all that that one had."""
        with self._library.locks.hold("sources"):
            if same and self._has_predecessor(record := self._records.all()[name.id]):
                self._records.merge_into_predecessor(record)
                self._library.use_sources(self._library.settings.sources)
            else:
                self._records.drop_predecessor(name)

    def rename(self, source: SourceName, name: str) -> None:
        """Give a source another name, which holds until its name in the configuration changes."""
        check_name(name)
        with self._library.locks.hold("sources"):
            self._require_free(name, source)
            self._records.set_label(source, name)
            self._library.use_sources(self._library.settings.sources)

    def remove(self, source: Source) -> None:
        """Forget the source's login and its entries. Nothing on its server is touched."""
        _require_added(source, "Remove it")
        with self._library.locks.hold("sources"):
            self._records.remove(source.name)
            self._library.use_sources(
                [each for each in self._library.settings.sources if each.name != source.name]
            )
            OcrStore(self._library.settings.ocr_dir).forget_source(source.name.id)

    def login_of(self, source: Source) -> Login:
        _require_added(source, "Change its login")
        scheme = urls.scheme_of(source.settings.url)
        form = next(each for each in FORMS.values() if scheme in each.schemes.values())
        return Login(form, source.settings.username or "")

    def change_login(self, source: Source, login: Mapping[str, str]) -> None:
        """Replace the whole login, if the server takes the new one. The address, and so all else, stays."""
        _require_added(source, "Change its login")
        library, name = self._library, source.settings.given_name or source.name
        fields = {
            key: text for key, text in dict(self._records.added())[name].items() if key not in LOGIN_KEYS
        }
        # A login that was written into the address would otherwise stay in use.
        fields["url"] = source.settings.url
        fields |= {key: text for key, text in login.items() if key in LOGIN_KEYS and text}
        settings = parse_form(name, fields)
        self._test(settings)
        with library.locks.hold("sources"):
            self._records.set_fields(name, fields)
            library.use_sources(
                [settings if each.name == source.name else each for each in library.settings.sources]
            )

    def accept_key(self, source: Source, fingerprint: str) -> None:
        _accept_key(source, fingerprint)
        source.store.forget_failure()
        self._library.supervisor.scan([source.name])

    def try_out(self, name: str, fields: Mapping[str, str]) -> ConnectionTest:
        """Raise `Offline`, saying why, unless the server lets this login list the folder."""
        return self._test(self._new(name, fields))

    def _test(self, settings: SourceSettings) -> ConnectionTest:
        source = open_source(settings, self._library.settings)
        with closing(source.store):
            source.store.check()
            names = None if source.store.copy_dir else sorted(node.name for node in source.list(""))
        key = pin.key if (pin := source.store.host_key_pin) else None
        return ConnectionTest(settings.name, names, key.fingerprint if key else None)

    def add(self, name: str, fields: Mapping[str, str]) -> str:
        """Add a source, which need not be reachable now, and return the name that it got."""
        library = self._library
        with library.locks.hold("sources"):
            settings = self._new(name, fields)
            self._records.add(settings.name, fields)
            library.use_sources([*library.settings.sources, settings])
        return settings.name

    def key_change_of_new(self, name: str, fields: Mapping[str, str]) -> KeyChange | None:
        return _key_change(open_source(self._new(name, fields), self._library.settings))

    def accept_key_of_new(self, name: str, fields: Mapping[str, str], fingerprint: str) -> None:
        _accept_key(open_source(self._new(name, fields), self._library.settings), fingerprint)

    def _new(self, name: str, fields: Mapping[str, str]) -> SourceSettings:
        settings = parse_form(name, fields)
        self._require_free(settings.name)
        return settings

    def _require_free(self, name: str, but: SourceName | None = None) -> None:
        if any(
            name in (each.name, each.given_name) and each.name != but
            for each in self._library.settings.sources
        ):
            raise BadInput(f"There is already a source called {name}. Give this one another name.")

    def _has_predecessor(self, record: SourceRecord) -> bool:
        """Tell whether the source may be an earlier one. One that is served again clearly is not."""
        return bool(record.predecessor) and all(
            name.id != record.predecessor for name in self._library.sources
        )


def _require_added(source: Source, action: str) -> None:
    if not source.settings.added:
        raise Refused(f"{source.name} comes from the command line or the config file. {action} there.")


def _accept_key(source: Source, fingerprint: str) -> None:
    if not (pin := source.store.host_key_pin):
        raise BadInput(f"{source.name} has no pinned host key.")
    pin.accept(fingerprint)


def _key_change(source: Source) -> KeyChange | None:
    if (pin := source.store.host_key_pin) and (pinned := pin.key) and (offered := pin.offered):
        return KeyChange(pinned.fingerprint, offered.fingerprint)
    return None
