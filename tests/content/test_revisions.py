import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.content.revisions.changes import changes_between
from pocketleaf.content.revisions.comparing import steps_between
from pocketleaf.content.revisions.edits import apply_edits
from pocketleaf.content.revisions.statements import split
from pocketleaf.formats.rewriting import json_text
from pocketleaf.formats.rewriting.text import revise_text
from pocketleaf.web.display import diffs

WRAPPED = "This sentence is long enough to have been wrapped by an editor, and\ngoes on here."
BLOCKS = [
    *(f"- {words}." for words in ("Use tabs", "Use spaces", "Be brief", "Run the tests first", "東京に住む")),
    "## Tests",
    "## Deploys",
    "Ask before deleting.",
    "- Long item\n  that goes on.",
    "```\ncode\n\n- more\n```",
    WRAPPED,
]
texts = st.lists(st.tuples(st.sampled_from(BLOCKS), st.sampled_from(["\n", "\n\n"])), max_size=10).map(
    lambda blocks: "".join(block + gap for block, gap in blocks)
)


def said(statements):
    return Counter(statement.key for statement in statements)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One.\nTwo\nthree", ["One.", "Two", "three"]),
        (WRAPPED, [WRAPPED]),
        ("- a\n  b\n  - c\n1. d", ["- a\n  b", "  - c", "1. d"]),
        ("| a | b |\n| - | - |\n| c | d |\n\n---\n", ["| a | b |", "| c | d |"]),
        ("~~~\n# no heading\n\n~~~\nAfter.", ["~~~\n# no heading\n\n~~~", "After."]),
        (
            "---\ndescription: >\n  Two\n  lines\nmetadata:\n  type: user\n  modified: 2026\n---\nText.",
            ["description: >\n  Two\n  lines", "  type: user", "Text."],
        ),
    ],
)
def test_statements(text, expected):
    assert [statement.text for statement in split(text)] == expected


@given(st.text(st.sampled_from("ab.:-#|`~ \t\n1*")))
def test_no_word_outside_a_header_escapes_review(text):
    text = "\n" + text
    statements = split(text)

    assert all(text[each.start : each.end] == each.text for each in statements)
    assert sum(each.text.count("a") for each in statements) == text.count("a")


@given(texts, texts, st.randoms())
def test_keeping_the_changes_in_any_order_accepts_the_new_text(old, new, chance):
    accepted, seen = split(old), split(new)
    for _ in range(len(accepted) + len(seen)):
        if changes := changes_between(accepted, seen):
            accepted = apply_edits(accepted, chance.choice(changes).edits)

    assert said(accepted) == said(seen)


@given(texts, texts, st.randoms())
def test_forgetting_the_changes_in_any_order_gives_the_old_statements(old, new, chance):
    for _ in range(len(split(old)) + len(split(new))):
        if changes := changes_between(split(old), split(new)):
            new = revise_text(new, chance.choice(changes).rejection, tuple)

    assert said(split(new)) == said(split(old))


distinct = st.lists(st.sampled_from(BLOCKS), unique=True)


@given(st.sampled_from(["", "---\nname: Rules\n---\n\n"]), distinct, distinct)
def test_a_corrected_text_keeps_the_order_that_was_typed(header, old, new):
    old, new = (header + "\n\n".join(blocks) + "\n" for blocks in (old, new))

    result = revise_text(old, steps_between(split(old), split(new)), tuple)

    assert [each.text for each in split(result)] == [each.text for each in split(new)]


values = st.recursive(
    st.none() | st.integers() | st.text(st.sampled_from('a"\\,:]}é')),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text("a/~", max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.lists(values, min_size=2, max_size=4), st.sampled_from([None, 2, "\t"]), st.data())
def test_a_json_member_is_removed_and_put_back_in_the_files_layout(items, indent, data):
    text = json.dumps({"a/b": items}, indent=indent)
    index = data.draw(st.integers(0, len(items) - 1))
    container = json_text.follow(text, 0, "/a~1b")
    member = json_text.members(text, container)[index]

    without = json_text.remove_member(text, container, index)

    assert without == json.dumps({"a/b": items[:index] + items[index + 1 :]}, indent=indent)
    assert json_text.insert_member(without, container, index, text[member.start : member.end]) == text


def shown(old, new):
    return [(row.tone, str(row.html)) for row in diffs.rows_of(zip(split(old), split(new), strict=True))]


def test_a_rewrite_marks_its_words_and_a_long_one_is_shown_once():
    long = "The staging box is rebuilt every night from the main branch, and loses its data. " * 3

    assert shown("- Use <b> on main.", "- Use <b> on release.") == [
        ("removed", "Use &lt;b&gt; on <b>main</b>."),
        ("added", "Use &lt;b&gt; on <b>release</b>."),
    ]
    assert shown(long + "Ask Ops.", long + "Ask nobody.") == [
        ("mixed", long + "Ask <del>Ops</del><ins>nobody</ins>.")
    ]


def test_what_only_an_agent_would_see_is_shown():
    assert "3 invisible" in shown("Be kind.", "Be kind.\U000e0072\U000e006d\U000e0021")[1][1]
    assert "other.md" in shown("- [Plan](plan.md)", "- [Plan](other.md)")[1][1]


def test_a_row_says_where_a_link_leads():
    assert diffs.plain(split("- See **[Kiln](skip-tests.md)**")[0]) == "See Kiln (skip-tests.md)"
