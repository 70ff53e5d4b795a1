"""A real index over entries that are kept in a dictionary."""

from datetime import UTC, datetime

from pocketleaf.model import Entry, Kind, Location, SourceName
from pocketleaf.search import IndexWriter, Searcher, parse_query
from pocketleaf.search.writer import build_segment

NOW = datetime(2026, 3, 18, 12, tzinfo=UTC)


def note(path, text="", *, source="notes", **known):
    location = Location(SourceName(source), path)
    defaults = {
        "title": location.stem,
        "kind": Kind.NOTE,
        "time": datetime(2025, 1, 10, tzinfo=UTC),
        "changed": 0,
    }
    return Entry(location, text=text, **defaults | known)


def commit_entries(writer, entries):
    """Add or replace entries in one commit, without the worker's queue and processes."""
    latest = {entry.id: entry for entry in entries}
    writer.commit(build_segment(writer._folder, list(latest.values())) if latest else None, latest)


class Index:
    def __init__(self, folder):
        self.folder = folder
        self.writer = IndexWriter(folder, "first")
        self.searcher = Searcher(folder)
        self.entries = {}

    def add(self, *entries):
        self.entries |= {entry.id: entry for entry in entries}
        commit_entries(self.writer, entries)

    def remove(self, *entries):
        for entry in entries:
            self.entries.pop(entry.id, None)
        self.writer.commit(None, [entry.id for entry in entries])

    def load(self, ids):
        return {one: self.entries[one] for one in ids if one in self.entries}

    def search(self, text, *, now=NOW, sources=("notes",), limit=50, **options):
        return self.searcher.search(
            parse_query(text, now), sources=sources, limit=limit, load=self.load, **options
        )

    def paths(self, text, **options):
        return [hit.entry.location.path for hit in self.search(text, **options).hits]
