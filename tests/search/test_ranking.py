from datetime import datetime, timedelta

import pytest

from pocketleaf.model import Kind
from tests.support.index import NOW, note

FILLER = "Some words that say nothing much. " * 20


def test_entries_with_all_words_come_first(index):
    index.add(
        note("one.md", "boiler " * 9), note("both.md", f"boiler {FILLER} service"), note("no.md", "tap")
    )

    assert index.paths("boiler service") == ["both.md", "one.md"]


def test_question_is_ranked_by_its_rare_words(index):
    index.add(*(note(f"{number}.md", "we keep the spare things in the house") for number in range(9)))
    index.add(note("rare.md", "The stopcock is under the sink."))

    assert index.paths("where in the house do we keep the stopcock?")[0] == "rare.md"


def test_words_close_together_outrank_words_far_apart(index):
    index.add(note("far.md", f"garden {FILLER} gate"), note("near.md", f"{FILLER} gate to a garden"))

    assert index.paths("garden gate") == ["near.md", "far.md"]


@pytest.mark.parametrize(
    "typed", ["moving-plan.md", "moving plan", "Moving_Plan", "Off to Calgary", "home/moving-plan.md"]
)
def test_name_or_title_puts_the_file_first(index, typed):
    index.add(
        note("home/moving-plan.md", FILLER, title="Off to Calgary"),
        note("moving-plan-draft.md", "home/moving-plan.md, the moving plan: off to Calgary. " * 5),
    )

    assert index.paths(typed)[0] == "home/moving-plan.md"


def test_recency_breaks_ties_and_buries_nothing(index):
    old = NOW - timedelta(3000)
    index.add(
        note("old.md", "tulip bulbs here", time=old),
        note("new.md", "tulip bulbs here", time=NOW),
        note("best.md", "tulip tulip here", time=old),
    )

    assert index.paths("tulip") == ["best.md", "new.md", "old.md"]
    assert index.paths("tulip", newest=True)[0] == "new.md"


@pytest.mark.parametrize("when", ["in July 2025", "on 7 July", "on 2025-07-07", "in summer 2025"])
def test_date_in_a_question_favours_entries_from_then(index, when):
    index.add(
        *(note(f"{month}.md", "We cooked soup.", time=datetime(2025, month, 7)) for month in (2, 7, 11))
    )

    assert index.paths(f"what did we cook {when}?")[0] == "7.md"


def test_question_about_a_day_alone_finds_that_day(index):
    index.add(note("a.md", "Rain.", time=NOW - timedelta(1)), note("b.md", "Sun.", time=NOW - timedelta(9)))

    assert index.paths("what did I do yesterday?") == ["a.md"]


def test_question_keeps_real_words_and_corrects_typos(index):
    index.add(note("a.md", "We gather for the fundraiser with grandma."))

    assert not index.search("what did father give to grandpa?").corrected
    assert index.search("when is the funraiser held?").query.text == "when is the fundraiser held?"


def test_question_drops_quotes_that_nothing_matches(index):
    index.add(note("a.md", "I read a book about the four seasons."))

    results = index.search('when did I read "Four Long Seasons"?')

    assert (results.total, results.corrected) == (1, True)
    assert index.paths('"four long seasons"') == []


def test_only_the_best_part_of_a_file_is_shown(index):
    texts = ["a ferry", "the night ferry to Hull", "a bus"]
    index.add(*(note("chat.jsonl", text, key=text, part=True, kind=Kind.TRANSCRIPT) for text in texts))

    results = index.search("night ferry")

    assert [hit.entry.key for hit in results.hits] == [texts[1]]
    assert results.kinds == {Kind.TRANSCRIPT: 1}


def test_pages_neither_repeat_nor_skip(index):
    index.add(*(note(f"{number}.md", f"red {'and ' * (number % 7)} green") for number in range(90)))

    paged = [path for start in range(0, 90, 15) for path in index.paths("red green", offset=start, limit=15)]

    assert paged == index.paths("red green", limit=90)
    assert len(set(paged)) == 90
