"""This module builds the API's JSON items, which `pocketleaf search --json` prints too."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from pocketleaf.errors import BadInput
from pocketleaf.library.folders import FolderItem
from pocketleaf.library.search import SearchPage
from pocketleaf.model import Entry, Kind
from pocketleaf.web.display.times import local
from pocketleaf.web.urls import Urls

Json = dict[str, Any]
DEFAULT_LIMIT = 50
MAX_LIMIT = 200


def checked_limit(limit: int | None) -> int:
    if limit is not None and not 1 <= limit <= MAX_LIMIT:
        raise BadInput(f"limit has to be between 1 and {MAX_LIMIT}. Follow `next` for more.")
    return limit or DEFAULT_LIMIT


def page(items: Iterable[Json], following: str | None = None) -> Json:
    return {"items": list(items), "next": following}


def item(entry: Entry, urls: Urls, now: datetime) -> Json:
    return {
        "id": entry.id,
        "source": entry.location.source,
        "path": entry.location.path,
        "title": entry.title,
        "kind": entry.kind,
        "time": (entry.time if entry.time.tzinfo else local(entry.time, now)).isoformat(),
        "changed": local(entry.changed, now).isoformat(),
        "snippet": entry.snippet,
        "tags": entry.tags,
        "url": urls.entry(entry),
    }


def child_item(child: FolderItem, urls: Urls, now: datetime) -> Json:
    node = child.node
    entry = child.entry or Entry(child.location, node.name, Kind.FILE, node.time, node.time.timestamp())
    folder = {"kind": "folder", "url": urls.folder(child.location)} if node.is_folder else {}
    return item(entry, urls, now) | {"name": node.name, "size": node.size} | folder


def search_page(found: SearchPage, urls: Urls, now: datetime) -> Json:
    hits = (item(hit.entry, urls, now) | {"snippet": hit.snippet.text} for hit in found.results.hits)
    return page(hits, found.next) | {
        "total": found.results.total,
        "searched": found.results.query.text,
        "complete": found.complete,
        "partly_searched": [str(location) for location in found.partly_searched],
    }
