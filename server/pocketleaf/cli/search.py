"""This module runs `pocketleaf search`. It reads the caches, so it works with or without a running server."""

import json
import sys
from argparse import Namespace
from contextlib import closing, suppress
from datetime import datetime

from pocketleaf.bootstrap import open_library
from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.cli.arguments import settings_of
from pocketleaf.content.text import clean
from pocketleaf.errors import NotFound, Rebuilding
from pocketleaf.library import search
from pocketleaf.library.access import Access
from pocketleaf.settings import Settings
from pocketleaf.web.api import items
from pocketleaf.web.urls import Urls


def run_search(given: Namespace) -> None:
    settings, now = settings_of(given), datetime.now().astimezone()
    request = search.SearchRequest(clean(" ".join(given.query)), now)
    found = _search(settings, request, items.checked_limit(given.limit))
    if not found.complete:
        print("Indexing is not finished, so some results may be missing.", file=sys.stderr)
    if given.json:
        print(json.dumps(items.search_page(found, Urls(settings.base_path), now), indent=2))
        return
    if found.results.corrected:
        print(f"Searched for: {printable(found.results.query.text)}", file=sys.stderr)
    if not found.results.hits:
        print("Nothing found." if found.complete else "Nothing so far.", file=sys.stderr)
    for hit in found.results.hits:
        title = "" if hit.entry.title == hit.entry.location.name else f"  {hit.entry.title}"
        print(printable(f"{hit.entry.location}{title}"))
        if hit.snippet.text:
            print(f"    {printable(hit.snippet.text)}")


def _search(settings: Settings, request: search.SearchRequest, limit: int) -> search.SearchPage:
    if not settings.cache_dir.is_dir():
        raise NotFound(f"Nothing is indexed in {settings.data_dir}. Run: pocketleaf index FOLDER")
    with closing(open_library(settings)) as library, suppress(CatalogDamaged):
        found = search.search(
            Access.unrestricted(library, library.catalog.sources.names()), request, None, limit
        )
        if found.index_ready:
            return found
    raise Rebuilding(f"The index in {settings.data_dir} is missing or damaged. Run: pocketleaf index FOLDER")


def printable(text: str) -> str:
    """Blank out control characters, so that a file's text can't send commands to the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
