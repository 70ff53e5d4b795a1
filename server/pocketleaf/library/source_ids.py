"""This module decides which known source each configured one is, so that rights follow the folder."""

import logging
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import sha256

from pocketleaf.backends import open_source
from pocketleaf.content.text import clean
from pocketleaf.errors import PocketleafError
from pocketleaf.settings.server import Settings
from pocketleaf.settings.sources import SourceSettings
from pocketleaf.state.sources import SourceRecord, SourceRecords
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.storage.sample import holds_sample
from pocketleaf.storage.source import Source

log = logging.getLogger(__name__)


def with_ids(settings: Settings, records: SourceRecords) -> Settings:
    """Return the settings with each source's id filled in, and record the names and addresses.

    A source is the one that was last seen at its address. Failing that, it is the one that had its name, if
    it holds the same files. Otherwise it is new, and nobody but the owner has a right on it.
    """
    settings = _renamed(
        settings, {source.name: source.given_name or source.name for source in settings.sources}
    )
    known, ids = records.all(), dict[str, str]()
    for same_name in (True, False):
        for source in settings.sources:
            for record in known.values():
                free = source.name not in ids and record.name.id not in ids.values()
                named = record.name == source.name and not record.retired
                # Older records hold only the first part of an address.
                if (
                    free
                    and record.address
                    and _address(source).startswith(record.address)
                    and (named or not same_name)
                ):
                    ids[source.name] = record.name.id
    unclaimed = {key: record for key, record in known.items() if key not in ids.values()}
    identified = []
    for source in settings.sources:
        if source.name in ids:
            source_id = _recheck(source, settings, records, known[ids[source.name]], unclaimed)
        else:
            source_id = _by_name(source, settings, records, unclaimed)
        identified.append(replace(source, id=source_id))
        records.assign(identified[-1].source_name, _address(source))
    known, taken = records.all(), {source.name for source in identified}
    labels = {source.name: known[source.id].label or source.name for source in identified}
    labels = {name: name if label in taken else label for name, label in labels.items()}
    return _renamed(
        replace(settings, sources=tuple(replace(each, given_name=each.name) for each in identified)), labels
    )


def needs_check(source: Source, record: SourceRecord) -> bool:
    """Tell whether a source has yet to be compared, or its path now leads to another disk or folder."""
    with suppress(PocketleafError):
        return record.unchecked or record.root not in ("", source.store.identity())
    return False


def _renamed(settings: Settings, names: dict[str, str]) -> Settings:
    sources = tuple(replace(source, name=names[source.name]) for source in settings.sources)
    remember_in = settings.remember_in and names.get(settings.remember_in, settings.remember_in)
    return replace(settings, sources=sources, remember_in=remember_in)


def _by_name(
    source: SourceSettings, settings: Settings, records: SourceRecords, unclaimed: dict[str, SourceRecord]
) -> str:
    namesake = next(
        (each for each in unclaimed.values() if each.name == source.name and not each.retired), None
    )
    if not namesake:
        return records.create(source.name).id
    # An address that never answered may have been mistyped, on the way from the predecessor's to this one.
    if namesake.unchecked and namesake.predecessor in unclaimed:
        return _recheck(source, settings, records, namesake, unclaimed)
    same = not namesake.address or _is_same_folder(source, settings, namesake)
    if same:
        return namesake.name.id
    log.warning(
        "%s is at a new address and %s, so its members, tokens and share links wait. See the Sources screen.",
        source.name,
        "can't be read yet" if same is None else "holds other files",
    )
    return records.create(source.name, namesake.name.id, unchecked=same is None).id


def _recheck(
    source: SourceSettings,
    settings: Settings,
    records: SourceRecords,
    record: SourceRecord,
    unclaimed: dict[str, SourceRecord],
) -> str:
    """Return the id of the source at a known address, unless its files show that it is another one."""
    replaced = _was_replaced(source, settings, record)
    if replaced or not record.sample:
        earlier = (each for each in unclaimed.values() if each.address == record.address)
        if back := next((each for each in earlier if _is_same_folder(source, settings, each)), None):
            return back.name.id
    if replaced:
        log.warning("%s holds other files now, so its members, tokens and share links wait.", source.name)
        return records.create(source.name, record.name.id).id
    if record.unchecked:
        predecessor = unclaimed.get(record.predecessor or "")
        same = _is_same_folder(source, settings, predecessor) if predecessor else False
        if predecessor and same:
            records.merge_into_predecessor(record)
            return predecessor.name.id
        if same is not None:
            records.mark_checked(record.name)
    return record.name.id


def _was_replaced(source: SourceSettings, settings: Settings, record: SourceRecord) -> bool:
    """Tell whether a local path leads to another folder with other files, as after a change of mounts."""
    with suppress(PocketleafError, TimeoutError):
        # A mount that hangs must not hold up the start. It is checked again once it answers.
        if (
            record.root
            and run_in_background(open_source(source, settings).store.identity).result(1) != record.root
        ):
            return _is_same_folder(source, settings, record) is False
    return False


def _is_same_folder(source: SourceSettings, settings: Settings, record: SourceRecord) -> bool | None:
    """Compare the source with the record's sample. Return None if the source can't be read now."""

    def compare() -> bool | None:
        opened = open_source(source, settings)
        with closing(opened.store):
            return holds_sample(opened, record.sample)

    try:
        return bool(record.sample) and run_in_background(compare).result(2 * source.timeout)
    except (PocketleafError, TimeoutError):
        return None


def _address(source: SourceSettings) -> str:
    parts = (source.url, ascii(source.root_keys))
    return "/".join(sha256(clean(part).encode()).hexdigest() for part in parts)
