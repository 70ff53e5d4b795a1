import pytest

from pocketleaf.model import Kind
from tests.support.index import note

FILLER = "Nothing of note happens in this line.\n" * 40


def shown(index, text, query, **known):
    index.add(note("a.md", text, **known))
    snippet = index.search(query).hits[0].snippet
    marked = snippet.text
    for start, end in reversed(snippet.spans):
        marked = f"{marked[:start]}«{marked[start:end]}»{marked[end:]}"
    return marked


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("Crème BRÛLÉE today", "creme brulee", "«Crème» «BRÛLÉE» today"),
        ("cre\u0300me ﬁne", "creme fine", "«cre\u0300me» «ﬁne»"),
        ("call reloadTimelines now", "timelines", "call reload«Timelines» now"),
        ("東京に住んでいます", "東京", "«東京»に住んでいます"),
        ("## A **bold** [plan](https://x.org/a)", "plan", "A bold «plan»"),
        ("- [ ] see [[rome|the trip]] `soon`", "trip", "see the «trip» soon"),
        ("# a\n\n## Bags\nTake\n- a van\n- rope\n\nDone.", "van", "Bags · Take · a «van» · rope · Done."),
        ("night, then the night train", '"night train"', "night, then the «night train»"),
        ("---\nname: van\ntopic: van\nabout: a van\n---\nBook the van.", "van", "Book the «van»."),
    ],
)
def test_snippet_keeps_the_letters_and_drops_the_markup(index, text, query, expected):
    assert shown(index, text, query) == expected


def test_snippet_does_not_repeat_the_title(index):
    assert shown(index, "# The van\n\nBook it.", "van", title="The van") == "Book it."
    assert shown(index, "# The van\n\nBook the van.", "van", title="The van") == "Book the «van»."


def test_code_keeps_its_symbols(index):
    assert shown(index, "def run(*args, **kw):", "args", kind=Kind.FILE) == "def run(*«args», **kw):"


def test_snippet_is_the_best_passage(index):
    text = f"A van.\n{FILLER}Book the van for Friday.\n{FILLER}Friday again."

    assert "«van» for «Friday»" in shown(index, text, "van friday")[:80]
