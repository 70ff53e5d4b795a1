import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pocketleaf.search import filters, ranking
from pocketleaf.search.analyzer import TOKEN, analyze, fold
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.highlighting import Highlighter
from pocketleaf.search.query import parse_query
from pocketleaf.search.snapshot import IndexSnapshot
from tests.search import reference
from tests.support.index import NOW, Index, note

WORDS = [
    "plan",
    "plans",
    "planning",
    "planet",
    "run",
    "ran",
    "running",
    "runner",
    "study",
    "studies",
    "configuration",
    "configurations",
    "configurable",
    "getUser",
    "get_user",
    "user",
    "users",
    "config.yaml",
    "yaml",
    "C++",
    "c",
    "café",
    "cafe",
    "東京",
    "京都",
    "@sam",
    "sam",
    "the",
    "42",
]
words = st.sampled_from(WORDS)
entries = st.builds(
    lambda folder, number, text, source: note(
        f"{folder}n{number}.md", " ".join(text), source=source, time=NOW
    ),
    st.sampled_from(["", "plans/", "user/config/"]),
    st.integers(0, 5),
    st.lists(words, max_size=25),
    st.sampled_from(["notes", "notes", "other"]),
)
steps = st.one_of(
    st.tuples(st.just("add"), st.lists(entries, min_size=1, max_size=6)),
    st.tuples(st.just("remove"), st.lists(st.integers(0, 50), max_size=4)),
    st.tuples(st.just("tidy"), st.none()),
)
pieces = st.one_of(words, words.map(lambda word: f"-{word}"), st.builds('"{} {}"'.format, words, words))
queries = st.builds(
    lambda some, last, cut: " ".join([*some, last[:cut]]) if cut else " ".join([*some, last, ""]),
    st.lists(pieces, max_size=3),
    words,
    st.sampled_from([0, 2, 4, 9, 20]),
)


def scores_of(snapshot, query):
    scorer = Bm25Scorer(snapshot, ["notes"])
    if not scorer.count:
        return {}
    found = ranking.score_matches(scorer, query, filters.query_mask(scorer, query))
    return dict(zip(snapshot.ids(found.docs), found.scores.tolist(), strict=True))


@settings(max_examples=60)
@given(st.lists(steps, min_size=4, max_size=12), st.lists(queries, min_size=3, max_size=3))
def test_scores_agree_with_the_reference_through_edits_deletions_and_merges(history, asked):
    recency = 1 + ranking.RECENCY * ranking.RECENCY_DAYS / (ranking.RECENCY_DAYS + 0.5)
    with tempfile.TemporaryDirectory() as folder:
        index, snapshot = Index(Path(folder, "index")), None
        for action, chosen in history:
            known = list(index.entries.values())
            if action == "add":
                index.add(*chosen)
            elif action == "tidy":
                index.writer.merge_once()
            elif known:
                index.remove(*(known[number % len(known)] for number in chosen))
            snapshot = IndexSnapshot(index.folder, snapshot)
            visible = [entry for entry in index.entries.values() if entry.location.source == "notes"]
            for query in (parse_query(text, NOW) for text in asked):
                expected = {key: score * recency for key, score in reference.search(visible, query).items()}
                assert scores_of(snapshot, query) == pytest.approx(expected, rel=1e-4), query.text


@settings(max_examples=30)
@given(st.lists(entries, min_size=8, max_size=20), st.lists(queries, min_size=3, max_size=3))
def test_results_do_not_depend_on_how_the_index_came_about(added, asked):
    with tempfile.TemporaryDirectory() as folder:
        piecemeal, at_once = Index(Path(folder, "a")), Index(Path(folder, "b"))
        for entry in added:
            piecemeal.add(entry)
        at_once.add(*reversed(piecemeal.entries.values()))

        for text in asked:
            one, other = (index.search(text, with_facets=True) for index in (piecemeal, at_once))
            assert (one.hits, one.facets) == (other.hits, other.facets)


syntax = st.sampled_from(
    [*'"-#:*/ \0', "kind:", "after:", "path:", "tag:", "ext:", "2026-", "may ", "31 ", *WORDS]
)


@settings(max_examples=200)
@given(st.lists(syntax | st.text(max_size=5), max_size=10).map("".join))
def test_anything_typed_is_a_query(tmp_path_factory, text):
    index = Index(tmp_path_factory.getbasetemp() / "anything")
    index.add(note("a.md", " ".join(WORDS)), note("b.md", text))

    for hit in index.search(text, with_facets=True).hits:
        assert all(0 <= start < end <= len(hit.snippet.text) for start, end in hit.snippet.spans)


@given(st.text(min_size=1, max_size=30))
def test_every_word_of_a_text_is_marked_in_it(text):
    for chunk in TOKEN.findall(text):
        for word in analyze(chunk).words:
            if fold(word.text) == word.text and (query := parse_query(f"{word.text} ", NOW)).clauses:
                assert Highlighter(query)(text), word
