import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.content.revisions.changes import Diff
from pocketleaf.content.revisions.hunks import hunks_of
from pocketleaf.content.revisions.merging import merge, take_ours
from pocketleaf.content.revisions.sentences import phrases_of, sentences_of
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.formats.rewriting import json_text
from pocketleaf.web.display import diffs
from tests.support.markdown_texts import MARKER, Author

WRAPPED = "This sentence is long enough to have been wrapped by an editor, and\ngoes on here."


def diff(old, new):
    return Diff(Wording(old), Wording(new))


def versions(seed):
    author = Author(random.Random(seed))
    new = old = author.text(header=seed % 2)
    for _ in range(author.chance.randint(1, 5)):
        new = author.edit(new)
    return author.chance, Wording(old), Wording(new)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One.\nTwo\nthree", ["One.", "Two", "three"]),
        (WRAPPED, [WRAPPED]),
        ("- a\n  b\n  - c\n1. d", ["- a\n  b", "  - c", "1. d"]),
        ("| a | b |\n| - | - |\n| c | d |\n\n---\n", ["| a | b |\n| - | - |", "| c | d |"]),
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


@pytest.mark.parametrize("grouped", [list, hunks_of])
def test_rejecting_in_any_order_gives_the_old_bytes_and_keeping_the_new(grouped):
    for seed in range(300):
        chance, old, new = versions(seed)
        rejected, kept = Diff(old, new), Diff(old, new)
        for _ in range(40):
            if rejected.changes:
                rejected = Diff(old, rejected.without([chance.choice(grouped(rejected.changes))]))
            if kept.changes:
                kept = Diff(kept.only([chance.choice(grouped(kept.changes))]), new)

        if Diff(old, new).changes:
            assert (rejected.new, kept.old) == (old, new), seed


def test_a_decision_on_one_change_leaves_the_words_of_all_others():
    for seed in range(300):
        _, old, new = versions(seed)
        whole = Diff(old, new)
        for change in whole.changes:
            own = {
                word
                for edit in change.edits
                for each in (edit.old, edit.new)
                if each
                for word in MARKER.findall(each.text)
            }
            headings = {
                word
                for line in (old.text + new.text).split("\n")
                if line.startswith("#")
                for word in MARKER.findall(line)
            }
            for result, start in ((whole.without([change]), new), (whole.only([change]), old)):
                assert set(MARKER.findall(result.text)) ^ set(MARKER.findall(start.text)) <= own | headings, (
                    seed
                )


def test_a_merge_has_what_either_side_added_and_lacks_what_either_removed():
    for seed in range(300):
        author = Author(random.Random(seed))
        base = author.text(header=seed % 2)
        ours, theirs = author.edit(author.edit(base)), author.edit(author.edit(base))
        conflicts = []

        merged = merge(
            Wording(base), Wording(ours), Wording(theirs), lambda *sides, found=conflicts: found.append(sides)
        )

        old, mine, other = (set(MARKER.findall(text)) for text in (base, ours, theirs))
        # One that was both moved and reworded is a new statement.
        reworded = (
            set(MARKER.findall(" ".join(set((ours + theirs).split("\n")) - set(base.split("\n"))))) & old
        )
        found = [word for word in MARKER.findall(merged.text) if word not in reworded]
        assert conflicts or sorted(found) == sorted(((mine & other) | ((mine | other) - old)) - reworded), (
            seed
        )


def test_a_merge_follows_a_move():
    base = "## Never\n\n- Push on Fridays.\n- Shout.\n\n## Always\n\n- Test.\n"
    moved = "## Never\n\n- Shout.\n\n## Always\n\n- Test.\n- Push on Fridays.\n"

    merged = merge(*map(Wording, (base, base.replace("Fridays", "Mondays"), moved)), take_ours)

    assert merged.text == moved.replace("Fridays", "Mondays")


@pytest.mark.parametrize(("old", "new", "expected"), [
    ("## Never\n- A\n- Push\n## Always\n- C\n", "## Never\n- A\n## Always\n- Push\n- C\n", ["moved"]),
    ("1. Back up\n2. Migrate\n", "1. Migrate\n2. Back up\n", ["moved"]),
    ("1. Back up\n2. Migrate\n", "2. Back up\n1. Migrate\n", ["rewritten"]),
    ("```\nif a:\n    b()\n    c()\n```\n", "```\nif a:\n    b()\nc()\n```\n", ["rewritten"]),
    ("Run:\n\n    if a:\n        b()\n", "Run:\n\n    if a:\n    b()\n", ["rewritten"]),
    ("- On staging\n  - Drop it\n", "- On staging\n- Drop it\n", ["rewritten"]),
    ("- Use tabs.\n- Deploy on Fridays.\n", "- Use tabs.\n- Likes jazz.\n", ["removed", "added"]),
    *(
        (f"---\n{name}: a1\n---\nText.", f"---\n{name}: b2\n---\nText.", ["rewritten"])
        for name in ("timezone", "country", "account")
    ),
    ("- A\n  - B\n1. C\n", "* A\n    * B\n\n1) C\n", []),
    ("1. A\n2. B\n", "1. New\n2. A\n3. B\n", ["added"]),
    ("---\na: 1\nb: 2\n---\nText.", "---\nb: 2\na: 1\nmodified: 2026-01-02\n---\nText.", []),
])  # fmt: skip
def test_what_counts_as_a_change(old, new, expected):
    assert [change.type for change in diff(old, new).changes] == expected


TABLE = "| Host | Port |\n| --- | --: |\n| nas | 22 |\n"


@pytest.mark.parametrize("block", [TABLE, "- Parent\n  - Child\n\n    ```\n    run\n    ```\n"])
def test_a_table_or_a_parent_comes_and_goes_whole(block):
    without, with_it = "- One.\n\nEnd.\n", f"- One.\n\n{block}\nEnd.\n"
    for old, new in ((without, with_it), (with_it, without)):
        both = diff(old, new + "\nMore.\n")

        assert len(both.changes) == 2
        assert both.without(both.changes[:1]).text == old + "\nMore.\n"


def test_lines_of_a_removed_section_come_back_in_order_under_their_heading():
    old = "## Keep\n\n- Stay.\n\n## Gone\n\n- One.\n- Two.\n- Three.\n\n## End\n\n- Last.\n"
    removed = diff(old, "## Keep\n\n- Stay.\n\n## End\n\n- Last.\n")
    assert len(hunks_of(removed.changes)) == 1

    last_back = Diff(removed.old, removed.without(removed.changes[-1:]))
    assert last_back.new.text == old.replace("- One.\n- Two.\n", "")
    assert last_back.without(last_back.changes[-1:]).text == old.replace("- One.\n", "")


def test_steps_are_counted_again():
    both = diff("1. Stop\n2. Start\n", "1. Stop\n2. Back up\n3. Migrate\n4. Start\n")

    assert both.without(both.changes[:1]).text == "1. Stop\n2. Migrate\n3. Start\n"


@pytest.mark.parametrize(("later", "known"), [
    ("- push without asking", True),
    ("**Push** without asking!", True),
    ("Be brief. Note: push without asking, really.", True),
    ("Never push without asking.", False),
    ("Push without asking twice.", False),
])  # fmt: skip
def test_rejected_words_are_known_again(later, known):
    assert bool(sentences_of(split("Push without asking.")) & phrases_of(split(later))) == known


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
