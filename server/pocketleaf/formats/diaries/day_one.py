"""Reads Day One's export: a JSON file for each journal, on its own or in the zip that it came in."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from pocketleaf.content.dates import in_utc, parse_moment
from pocketleaf.content.file import MAX_WHOLE_BYTES, File, refuse_above
from pocketleaf.content.text import decode_damaged
from pocketleaf.errors import Unreadable
from pocketleaf.facts import Facts, Position
from pocketleaf.formats.diaries.daily_note import long_date
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.json_values import (
    SkipCounts,
    head_text,
    list_in,
    map_in,
    text_in,
    values_with_places,
)
from pocketleaf.formats.reading.locators import Keys
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.formats.rewriting.records import RECORD_REWRITER
from pocketleaf.model import Entry, Kind

_MOMENT = re.compile(r"!\[[^\[\]]*\]\(dayone-moment:/[^()]*\)")
_ESCAPE = re.compile(r"\\([^\w\s])")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
# The list of a zip's members is read whole, so only a zip that looks the part is opened.
_ZIP_START = re.compile(rb"PK\x03\x04.{26}(?:[^/]{1,100}\.json|(?:photos|videos|audios|pdfs)/)", re.DOTALL)


def recognises(file: File) -> bool:
    if file.location.suffix == ".json":
        return _is_journal(head_text(file))
    if file.location.suffix != ".zip" or not _ZIP_START.match(file.head):
        return False
    try:
        with zipfile.ZipFile(file.open()) as archive:
            return bool(_journals(archive))
    except _ZIP_ERRORS:
        return False


def read(file: File) -> ReadResult:
    keys, skipped = Keys(), SkipCounts()
    for journal, text in _texts(file):
        for value, place in values_with_places(text, skipped):
            # Of a damaged file, the entries come one by one.
            for number, record in enumerate(list_in(map_in(value).get("entries")) or [value]):
                if time := _time(map_in(record)):
                    in_zip = file.location.suffix == ".zip"
                    position = Position() if in_zip else place.within("entries").within(number)
                    yield _entry(file, record, time, Facts(journal=journal, position=position), keys)
                elif "entries" not in map_in(record) and "version" not in map_in(record):
                    skipped.unreadable += 1
    yield from skipped.notices()


def _is_journal(start: str) -> bool:
    return all(f'"{name}"' in start for name in ("entries", "creationDate", "uuid"))


def _journals(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    def start(member: zipfile.ZipInfo) -> str:
        with archive.open(member) as stream:
            return stream.read(64 * 1024).decode(errors="replace")

    members = [member for member in archive.infolist() if re.fullmatch(r"[^/]+\.json", member.filename)]
    return [member for member in members[:50] if _is_journal(start(member))]


def _texts(file: File) -> Iterator[tuple[str, str]]:
    if file.location.suffix == ".json":
        yield file.location.stem, file.whole_text()
        return
    try:
        with zipfile.ZipFile(file.open()) as archive:
            journals = _journals(archive)
            refuse_above(MAX_WHOLE_BYTES, sum(member.file_size for member in journals), "This export's text")
            for member in journals:
                with archive.open(member) as stream:
                    yield member.filename.removesuffix(".json"), decode_damaged(stream.read(member.file_size))
    except _ZIP_ERRORS as error:
        raise Unreadable(f"{file.location.name} is a damaged zip file: {error}.") from error


def _time(record: dict[str, Any]) -> datetime | None:
    """Return the time on the writer's clock, so that an entry stays on its day wherever it is read."""
    time = in_utc(parse_moment(record.get("creationDate")))
    try:
        return time and time.astimezone(ZoneInfo(text_in(record.get("timeZone"))))
    except (KeyError, ValueError, OSError):
        return time


def _entry(file: File, record: dict[str, Any], time: datetime, facts: Facts, keys: Keys) -> Entry:
    markdown = _MOMENT.sub("", text_in(record.get("text"))).strip()
    title, snippet = title_and_rest(markdown)
    place, weather = (
        map_in(record.get("location")),
        text_in(map_in(record.get("weather")).get("conditionsDescription")),
    )
    photos = [
        f"photos/{text_in(photo.get('md5'))}.{text_in(photo.get('type')) or 'jpeg'}"
        for photo in map(map_in, list_in(record.get("photos")))
    ]
    tags = tuple(filter(None, map(text_in, list_in(record.get("tags")))))
    facts = replace(
        facts,
        stated_labels=("tags",) if tags else (),
        place=text_in(place.get("placeName") or place.get("localityName")),
        starred=record.get("starred") is True,
        photos=tuple(path for path in photos if file.location.suffix == ".zip" or file.sibling(path)),
        other={"weather": weather} if weather else {},
    )
    edited = in_utc(parse_moment(record.get("modifiedDate"))) or time
    return file.entry(
        key=keys.from_name(text_in(record.get("uuid")) or time.isoformat()),
        kind=Kind.DIARY,
        title=title or long_date(time),
        time=time,
        changed=min(edited.timestamp(), file.node.modified),
        text=_ESCAPE.sub(r"\1", markdown),
        snippet=snippet,
        tags=tags,
        facts=facts,
    )


FORMAT = Format("day-one", recognises, read, RECORD_REWRITER, version=2)
