from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pocketleaf.model import Kind
from pocketleaf.search.periods import parse_period
from tests.support.index import NOW, note

BOTH = ("notes", "Work")


@pytest.fixture
def library(index):
    index.add(
        note("trips/rome.md", "book the night train", tags=("Travel/Italy",), time=NOW - timedelta(1)),
        note("My Stuff/list.txt", "train at night #travel", tags=("to do",), time=NOW - timedelta(20)),
        note("model.tar.gz", "train the model", source="Work", kind=Kind.FILE, time=NOW),
        note("memory.md", "likes trains", source="Work", kind=Kind.MEMORY, tags=("travel",)),
    )
    return index


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ('"night train"', "rome"),
        ("“night train”", "rome"),
        ("train -night", "model memory"),
        ('train -"night train"', "list model memory"),
        ("train kind:memories", "memory"),
        ("train KIND:file kind:memory", "model memory"),
        ("train -kind:note", "model memory"),
        ("source:work", "model memory"),
        ("train path:trips/", "rome"),
        ('path:"my stuff"', "list"),
        ("ext:.TXT", "list"),
        ("ext:tar.gz", "model"),
        ("#travel", "rome list memory"),
        ("tag:travel/italy", "rome"),
        ('tag:"to do"', "list"),
        ("train after:yesterday", "rome model"),
        ("train before:today after:2026-03", "rome"),
        ("before:2026", "memory"),
        ("after:30d -after:7d", "list"),
        ("kind:model", "model"),
        ("after:rome", "rome"),
    ],
)
def test_syntax(library, typed, names):
    hits = library.search(typed, sources=BOTH).hits

    assert {hit.entry.location.name.partition(".")[0] for hit in hits} == set(names.split())


def test_each_facet_tells_how_many_results_its_filter_leaves(library):
    facets = library.search("train ", sources=BOTH, with_facets=True).facets

    assert {facet.field for facet in facets} == {"after", "before", "source", "path", "tag", "ext"}
    for facet in facets:
        assert library.search(f"train {facet.typed}", sources=BOTH).total == facet.count


def test_tags_and_facets_come_from_readable_sources_only(library):
    assert [(tag.value, tag.count) for tag in library.searcher.tags(["Work"], 9)] == [("travel", 1)]
    assert "txt" not in {
        one.value for one in library.search("train", sources=["Work"], with_facets=True).facets
    }


def test_days_are_the_readers(index):
    index.add(note("late.md", "x", time=datetime(2026, 3, 17, 20, tzinfo=UTC)))

    assert index.paths("after:today") == []
    assert index.paths("after:today", now=NOW.astimezone(ZoneInfo("Asia/Tokyo"))) == ["late.md"]


@pytest.mark.parametrize(
    ("text", "first", "days"),
    [
        ("2025-02", "2025-02-01", 28),
        ("2025/7/4", "2025-07-04", 1),
        ("4th of July", "2025-07-04", 1),
        ("Sept 3, 2024", "2024-09-03", 1),
        ("last-week", "2026-03-09", 7),
        ("monday", "2026-03-16", 1),
        ("2 months ago", "2026-01-01", 31),
        ("winter 2024", "2024-12-01", 90),
    ],
)
def test_periods(text, first, days):
    period = parse_period(text, NOW.date())

    assert (period.first, (period.end - period.first).days) == (date.fromisoformat(first), days)


@pytest.mark.parametrize("text", ["2025-02-31", "2025-13", "soon", ""])
def test_what_is_no_period(text):
    assert parse_period(text, NOW.date()) is None
