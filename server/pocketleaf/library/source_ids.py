"""This module decides which known source each configured one is, so that rights follow the folder."""

import logging
import os
from collections.abc import Container
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import sha256
from itertools import product
from pathlib import Path

from pocketleaf.backends import open_source
from pocketleaf.content.text import clean
from pocketleaf.errors import PocketleafError
from pocketleaf.library.data_dir import prepare
from pocketleaf.settings.server import Settings
from pocketleaf.settings.sources import SourceSettings
from pocketleaf.state import State
from pocketleaf.state.sources import SourceRecord, SourceRecords
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.storage.sample import holds_sample
from pocketleaf.storage.source import Source

log = logging.getLogger(__name__)


def with_ids(settings: Settings, records: SourceRecords, settled: Container[str] = ()) -> Settings:
    """Return the settings with each source's id filled in, and record the names and addresses.

    A source is the one that was last seen at its address. Failing that, it is the one that had its name, if
    it holds the same files. Otherwise it is new, and nobody but the owner has a right on it. The sources
    whose ids are `settled` are not looked at again.
    """
    settings = _renamed(settings, {each.name: each.given_name or each.name for each in settings.sources})
    sources = _Matching(settings, records).identify(settled)
    known, taken, labels = records.all(), {source.name for source in sources}, dict[str, str]()
    for source in sources:
        label = known[source.id].label
        labels[source.name] = label if label and label not in taken else source.name
        taken.add(labels[source.name])
    return _renamed(replace(settings, sources=tuple(replace(s, given_name=s.name) for s in sources)), labels)


def needs_check(source: Source, record: SourceRecord, *, online: bool) -> bool:
    """Tell whether a source may yet prove to be an earlier one, or its path now leads to another folder."""
    if not source.store.local_root:
        return record.unchecked and online  # Logins that are refused again and again get an address banned.
    with suppress(PocketleafError):
        return bool(record.predecessor) or source.settings.root != source.store.identity()
    return False


def was_served(source: SourceSettings, data_dir: Path) -> bool:
    """Tell whether a data directory knows a source at this address."""
    if not os.path.exists(data_dir / "state.db"):
        return False
    prepare(data_dir)
    state = State(data_dir)
    with closing(state.database):
        return any(_is_at(record, source) for record in state.sources.all().values())


class _Matching:
    """This gives each known source to at most one of the configured ones."""

    def __init__(self, settings: Settings, records: SourceRecords) -> None:
        self._settings = settings
        self._records = records
        self._unclaimed = records.all()

    def identify(self, settled: Container[str]) -> list[SourceSettings]:
        sources = self._settings.sources
        done = {source.name: source for source in sources if source.id in settled}
        for source in done.values():
            del self._unclaimed[source.id]
        at_address = self._by_address([source for source in sources if source.name not in done])
        # A known address goes first, as the record that it turns down may be another source's.
        for source in sorted(sources, key=lambda source: source.name not in at_address):
            if source.name in done:
                continue
            record = at_address.get(source.name)
            root = self._root_of(source)
            record = self._recheck(source, record, root) if record else self._by_name(source)
            # An empty mount point proves nothing, so the folder that was there before still counts.
            if record.root not in ("", root) and not (root and self._holds(source, record)):
                root = record.root
            done[source.name] = replace(source, id=record.name.id, root=root)
            record = self._records.all()[record.name.id]
            if not _is_named(record, source) or record.address != _address(source):
                self._records.assign(done[source.name].source_name, _address(source))
        return [done[source.name] for source in sources]

    def _by_address(self, sources: list[SourceSettings]) -> dict[str, SourceRecord]:
        found: dict[str, SourceRecord] = {}
        for same_name, source, record in product((True, False), sources, list(self._unclaimed.values())):
            free = source.name not in found and record.name.id in self._unclaimed
            if free and _is_at(record, source) and (_is_named(record, source) or not same_name):
                found[source.name] = self._claim(record)
        return found

    def _by_name(self, source: SourceSettings) -> SourceRecord:
        namesake = next((each for each in self._unclaimed.values() if _is_named(each, source)), None)
        if not namesake:
            return self._create(source)
        # An address that never answered may have been mistyped, on the way from the predecessor's to this.
        if namesake.unchecked and namesake.predecessor in self._unclaimed:
            return self._recheck(source, self._claim(namesake), "")
        same = not namesake.address or self._holds(source, namesake)
        if same:
            return self._claim(namesake)
        log.warning(
            "%s is at a new address and %s, so its members, tokens and share links wait. "
            "See the Sources screen.",
            source.name,
            "can't be read yet" if same is None else "holds other files",
        )
        return self._create(source, namesake, unchecked=same is None)

    def _recheck(self, source: SourceSettings, record: SourceRecord, root: str) -> SourceRecord:
        """Return the record of the source at a known address, unless its files show that it is another."""
        replaced = self._was_replaced(source, record, root)
        predecessor = self._unclaimed.get(record.predecessor or "")
        if replaced or not (record.sample or predecessor):
            earlier = [each for each in self._unclaimed.values() if each.address == record.address]
            earlier.sort(key=lambda each: each.name != source.name)
            if back := next((each for each in earlier if self._holds(source, each)), None):
                self._unclaimed[record.name.id] = record
                return self._claim(back)
        if replaced:
            log.warning("%s holds other files now, so its members, tokens and share links wait.", source.name)
            self._unclaimed[record.name.id] = record
            return self._create(source, record)
        # Files that are being copied back arrive one by one, so an earlier difference is not final.
        same = self._holds(source, predecessor) if predecessor else False
        if predecessor and same:
            self._records.merge_into_predecessor(record)
            return self._claim(self._records.all()[predecessor.name.id])
        if record.unchecked and same is not None:
            self._records.mark_checked(record.name)
        return record

    def _was_replaced(self, source: SourceSettings, record: SourceRecord, root: str) -> bool:
        """Tell whether an address has other files, besides another name or another disk behind it."""
        if not record.sample or (_is_named(record, source) and (not root or record.root in ("", root))):
            return False
        same = self._holds(source, record)
        if same is None:  # Its files may have moved to wherever its name points now.
            others = (each for each in self._settings.sources if each is not source)
            return any(_is_named(record, each) and self._holds(each, record) for each in others)
        return not same

    def _claim(self, record: SourceRecord) -> SourceRecord:
        del self._unclaimed[record.name.id]
        return record

    def _create(
        self, source: SourceSettings, predecessor: SourceRecord | None = None, *, unchecked: bool = False
    ) -> SourceRecord:
        earlier = predecessor.name.id if predecessor else None
        name = self._records.create(source.name, earlier, unchecked=unchecked)
        return self._records.all()[name.id]

    def _root_of(self, source: SourceSettings) -> str:
        # A mount that hangs must not hold up the start. It is checked again once it answers.
        with suppress(PocketleafError, TimeoutError):
            return run_in_background(self._open(source).store.identity).result(1)
        return ""

    def _holds(self, source: SourceSettings, record: SourceRecord) -> bool | None:
        """Compare the source with the record's sample. Return None if the source can't be read now."""

        def compare() -> bool | None:
            opened = self._open(source)
            with closing(opened.store):
                return holds_sample(opened, record.sample)

        try:
            return bool(record.sample) and run_in_background(compare).result(2 * source.timeout)
        except (PocketleafError, TimeoutError):
            return None

    def _open(self, source: SourceSettings) -> Source:
        return open_source(replace(source, root=""), self._settings)


def _is_at(record: SourceRecord, source: SourceSettings) -> bool:
    # Older records hold only the first part of an address.
    return bool(record.address and _address(source).startswith(record.address))


def _is_named(record: SourceRecord, source: SourceSettings) -> bool:
    return record.name == source.name and not record.retired


def _renamed(settings: Settings, names: dict[str, str]) -> Settings:
    sources = tuple(replace(source, name=names[source.name]) for source in settings.sources)
    remember_in = settings.remember_in and names.get(settings.remember_in, settings.remember_in)
    return replace(settings, sources=sources, remember_in=remember_in)


def _address(source: SourceSettings) -> str:
    parts = (source.url, ascii(source.root_keys))
    return "/".join(sha256(clean(part).encode()).hexdigest() for part in parts)
