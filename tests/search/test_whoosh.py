"""Whoosh's own searcher opens the index, and finds what Pocketleaf's searcher finds."""

import random
from datetime import UTC, datetime

import pytest
from whoosh.filedb.filestore import FileStorage
from whoosh.query import And, Or, Phrase, Prefix, Term, Wildcard

from pocketleaf.search import stem, toc
from pocketleaf.search.codec import INDEX_NAME
from tests.support.index import note

WORDS = "plan plans planning planet plant run ran running runner night train user users cafe yaml 42".split()  # noqa: SIM905
# How a word may be written in a text, besides plainly.
SPELLINGS = [*WORDS, *WORDS, "Café", "getUser", "night-train", "config.yaml", "PLAN", "@user"]
FIELDS = ("text", "title", "path")
SOURCES, FOLDERS, ENDINGS, TAGS = (
    ("notes", "work", "hidden"),
    ("", "plans/", "night/train/"),
    ("md", "txt"),
    ("a", "a/b", "ab"),
)


def random_entry(chance):
    path = (
        f"{chance.choice(FOLDERS)}{chance.choice(WORDS[:4])} {chance.randrange(3)}.{chance.choice(ENDINGS)}"
    )
    text = " ".join(chance.choices(SPELLINGS, k=chance.randrange(12)))
    tags = tuple(chance.sample(TAGS, chance.randrange(2)))
    return note(path, text, source=chance.choice(SOURCES), tags=tags, time=datetime(2025, 1, 1, tzinfo=UTC))


def word(typed):
    forms = [form for form in WORDS if stem(form) == stem(typed)]
    return Or([Term(field, form) for field in FIELDS for form in forms])


def phrase(words):
    return Or([Phrase(field, words) for field in FIELDS])


def label_filter(chance):
    source, ending, tag = (chance.choice(values) for values in (SOURCES, ENDINGS, TAGS))
    part = chance.choice(("plans/", "train", "work/night"))
    return chance.choice(
        [
            (f"source:{source}", Term("label", f"source:{source}")),
            (f"ext:{ending}", Term("label", f"ext:{ending}")),
            (f"#{tag}", Or([Term("label", f"tag:{tag}"), Prefix("label", f"tag:{tag}/")])),
            (f"path:{part}", Wildcard("label", f"path:*{part}*")),
        ]
    )


def random_query(chance, sources):
    """Return a query as a person types it, as Whoosh's objects, and the objects that it excludes."""
    typed, required, excluded, any_of = (
        [],
        [Or([Term("label", f"source:{name}") for name in sources])],
        [],
        [],
    )
    if chance.random() < 0.5:
        text, query = label_filter(chance)
        negated = chance.random() < 0.3
        typed.append(f"-{text}" if negated else text)
        (excluded if negated else required).append(query)
    if chance.random() < 0.3:
        unwanted = chance.choices(WORDS[:-1], k=chance.choice((1, 2)))
        typed.append(f'-"{" ".join(unwanted)}"')
        excluded.append(word(unwanted[0]) if len(unwanted) == 1 else phrase(unwanted))
    if chance.random() < 0.3:
        wanted = chance.choice([["night", "train"], chance.choices(WORDS, k=2)])
        typed.append(f'"{" ".join(wanted)}"')
        required.append(phrase(wanted))
        any_of += map(word, wanted)
    for one in chance.sample(WORDS, chance.randrange(0 if typed else 1, 3)):
        typed.append(one)
        any_of.append(word(one))
    # Only a last word without a space after it may be unfinished.
    prefix = chance.choice(WORDS)[: chance.randrange(2, 6)] if chance.random() < 0.3 else ""
    if prefix:
        any_of += [word(prefix), *(Prefix(field, prefix) for field in FIELDS)]
    query = And([*required, Or(any_of)] if any_of else required)
    return " ".join([*typed, prefix]), query, excluded


@pytest.mark.parametrize("seed", range(12))
def test_whoosh_finds_the_same_entries_through_edits_deletions_and_merges(index, seed):
    chance, compared, found_some, with_deletions = random.Random(seed), 0, 0, 0
    for step in range(8):
        index.add(*(random_entry(chance) for _ in range(15)))
        index.remove(*chance.sample(list(index.entries.values()), 3))
        if step == 5:
            index.writer.merge_once()
        segments = toc.read(index.folder)[1]
        with_deletions += len(segments) > 1 and any(segment.has_deletions() for segment in segments)

        with FileStorage(str(index.folder)).open_index(INDEX_NAME).searcher() as whoosh:
            assert {fields["id"] for fields in whoosh.all_stored_fields()} == index.entries.keys()
            for _ in range(25):
                sources = chance.choice([SOURCES[:1], SOURCES[:2]])
                typed, query, excluded = random_query(chance, sources)
                ours = index.search(typed, sources=sources, limit=1000)
                # Whoosh is not asked to correct a word that these sources lack.
                if not ours.corrected:
                    # Whoosh's `AndNot` can let its first match through, with Whoosh's own codec too.
                    mask = Or(excluded) if excluded else None
                    theirs = {hit["id"] for hit in whoosh.search(query, mask=mask, limit=None)}
                    assert {hit.entry.id for hit in ours.hits} == theirs, typed
                    compared += 1
                    found_some += bool(theirs)

    assert compared > 150
    assert found_some > 100
    assert with_deletions >= 3
