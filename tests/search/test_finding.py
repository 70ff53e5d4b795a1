import pytest

from tests.support.index import note


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        (
            "reloadTimelines",
            ["timelines", "reloadTimelines", "reload_timelines", "RELOADTIMELINES", "reloadTi"],
        ),
        ("see app/config.yaml.", ["config.yaml", "config", "yaml", "config.ya", "app/config.yaml"]),
        ("at example.com", ["example.com", "example", "com"]),
        ("get_user_by_id", ["user", "get_user_by_id", "getUserById", "get_user"]),
        ("parseHTTPResponse", ["http", "response"]),
        ("on github", ["GitHub", '"on GitHub"']),
        ("crème brûlée", ["creme brulee", "CRÈME", "cre\u0300me"]),
        ("creme brulee", ["crème brûlée"]),
        ("Straße in Łódź, ﬁnal ＡＢＣ", ["strasse", "lodz", "final", "abc"]),
        ("東京に住んでいます #日記", ["東京", "#日記", "京", "住んで", '"東京に"']),
        ("iPhoneを買った", ["iphone", "買った"]),
        ("서울에서 살아요", ["서울"]),
        ("Привет, МИР. हिन्दी भाषा", ["мир", "прив", "हिन्दी"]),
        ("in docs/notes", ["docs/notes", "notes/", "(docs)", "docs:notes", "docs*", '"docs']),
        ("she was running studies", ["run ", "study ", "runs ", "ran "]),
        ("we bought Anna’s van", ["buy ", "anna ", "Anna's"]),
        ("shipped 🚀", ["🚀"]),
    ],
)
def test_text_is_found_however_it_is_typed(index, text, queries):
    index.add(note("one.md", text), note("two.md", "nothing alike"))

    for query in queries:
        results = index.search(query)
        assert [hit.entry.title for hit in results.hits] == ["one"], query
        assert not results.corrected


@pytest.mark.parametrize(("exact", "part"), [("@sam", "sam"), ("C++", "C"), ("C#", "C"), ("a_b.c", "a b c")])
def test_exact_form_outranks_its_parts(index, exact, part):
    index.add(
        note("part.md", f"{part} {part} {part}"), note("exact.md", f"a long note that names {exact} once")
    )

    assert index.paths(exact) == ["exact.md", "part.md"]


def test_title_is_found_by_a_stem(index):
    index.add(note("a.md", title="planning for exams"))

    assert index.paths("plan") == index.paths("plan ") == ["a.md"]


def test_only_an_unfinished_last_word_is_a_prefix(index):
    index.add(note("a.md", "bedrooms"))

    assert index.paths("bedr") == ["a.md"]
    assert index.paths("bedr ") == index.paths('"bedr"') == []


@pytest.mark.parametrize("typed", ["calgray", "calgery", "clgary", "callgary", "kalgary", "aclgary"])
def test_typo_is_corrected_and_told(index, typed):
    index.add(note("a.md", "A flat in Calgary"))

    results = index.search(f"flat {typed} -boat")

    assert (results.corrected, results.query.text, results.total) == (True, "flat calgary -boat", 1)


def test_quoted_words_and_nonsense_are_not_corrected(index):
    index.add(note("a.md", "A flat in Calgary"))

    assert index.paths('"calgray"') == index.paths("xqzzyv") == []


def test_other_sources_show_nowhere(index):
    index.add(note("a.md", "tulip"), note("b.md", "tulip password", source="private"))

    assert index.search("tulip").total == sum(index.search("tulip").kinds.values()) == 1
    assert not index.search("pasword").corrected
    assert index.paths("source:private") == index.paths("b.md", sources=()) == []
