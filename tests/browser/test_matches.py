"""A hit opens at the words of its snippet, and the arrows reach every other match, however long the file."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import documents
from tests.support.browser import DESKTOP, PHONE, button
from tests.support.files import write
from tests.support.laptops import turn

FILLER = "Nothing of note happens on this line, and so it goes on for a while longer.\n\n"
CURRENT = "#pane :is(mark, rect).current"


def three(word):
    """The second is the one that `word beside` finds best."""
    return f"{word} first.", f"{word} beside second.", f"{word} third."


def spread(word, between):
    return between + between.join(f"{text}\n\n" for text in three(word))


def fill(root):
    write(
        root,
        "long.md",
        "==Own== highlight.\n\n" + spread("quince", FILLER * 3500) + "## Late heading\n\nEnd.\n",
    )
    write(
        root,
        "links.md",
        "[[long#Late heading]] and [[lease.pdf#page=17]]\n\n==Own== medlar, ==own== medlar.\n",
    )
    write(root, "steps.md", f"Bramble once.\n\n{FILLER * 60}5. Pick the sorrel bramble\n6. Boil it down\n")
    write(root, "short.md", spread("privet", FILLER * 60))
    write(root, "app.log", spread("sloe", FILLER * 600))
    rows = dict(zip((5, 15_000, 19_990), three("damson"), strict=True))
    write(root, "rows.csv", "n,text\n" + "".join(f"{n},{rows.get(n, 'plain')}\n" for n in range(20_000)))
    pages = dict(zip((2, 17, 30), three("rowan"), strict=True))
    write(root, "lease.pdf", documents.pdf(*("Filler\n" * 23 + pages.get(n, "") for n in range(1, 31))))
    names = [f"{folder}/{name}txt" for folder, name in zip(("a", "b/deep", "c"), three("hazel"), strict=True)]
    write(
        root,
        "all.zip",
        documents.zipped(dict.fromkeys([*(f"b/deep/a{n}" for n in range(150)), *names], b"x")),
    )
    first, second, third = three("elder")
    write(
        root,
        "book.xlsx",
        documents.xlsx(One=[["Text"], [first]], Two=[["Text"], [second]], Three=[["Text"], [third]]),
    )
    write(root, "novel.epub", documents.epub(*(f"<p>{text}</p>" for text in three("linden"))))
    cells = [
        {"cell_type": "markdown", "source": text} for each in three("maple") for text in (*["x"] * 150, each)
    ]
    write(root, "lab.ipynb", json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}))
    said = (text for each in three("walnut") for text in (*[FILLER * 8] * 150, each))
    write(root, "projects/-x/talk.jsonl", "".join(turn(text, "/x") for text in said))


def words_at(match):
    return match.evaluate("(match) => match.dataset.words ?? match.parentElement.textContent")


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        *(
            (word, PHONE)
            for word in ("quince", "sloe", "damson", "hazel", "elder", "linden", "maple", "walnut")
        ),
        *(("rowan", kind) for kind in (PHONE, DESKTOP)),
    ],
)
def test_a_hit_opens_at_its_snippet_and_the_arrows_go_round_all_matches(served, device, word, kind):
    page = device(served, kind)
    page.goto(f"search?q={word}+beside")
    page.locator("#results .card").first.click()
    current = page.locator(CURRENT)

    for step, expected in (
        (None, "second"),
        ("Next", "third"),
        ("Next", "first"),
        ("Previous", "third"),
        ("Previous", "second"),
    ):
        if step:
            current.evaluate("(match) => match.classList.add('left')")
            button(page, f"{step} match").click()
        expect(page.locator(f"{CURRENT}:not(.left)")).to_be_in_viewport()
        assert expected in words_at(current)
        page.evaluate("document.querySelector('.left')?.classList.remove('left')")

    page.go_back()
    expect(page.locator("#results .card").first).to_be_visible()


@pytest.mark.parametrize(
    ("word", "late", "kind"),
    [("rowan", "viewer.css", DESKTOP), ("privet", "matches.js", DESKTOP), ("privet", "matches.js", PHONE)],
)
def test_a_hit_opens_at_its_snippet_when_a_stylesheet_or_script_is_late(served, device, word, late, kind):
    page, held = device(served, kind), []
    page.route(f"**/{late}", lambda route: held.append(route))
    page.goto(f"search?q={word}+beside")
    page.locator("#results .card").first.click()
    expect(page.locator("#match")).to_be_attached()
    # It is long enough for the place to be saved, if the page has scrolled.
    page.wait_for_timeout(500)
    held[0].continue_()

    page.wait_for_function(f"() => performance.getEntries().some(({{ name }}) => name.endsWith('{late}'))")
    page.wait_for_timeout(200)
    expect(page.locator(CURRENT)).to_be_in_viewport(timeout=5000)
    assert "second" in words_at(page.locator(CURRENT))


def test_the_numbers_of_a_list_do_not_mislead_a_hit(served, device):
    page = device(served)
    page.goto("files/notes/steps.md?q=bramble&near=bramble+6.+Boil#match")

    expect(page.locator(".matches output")).to_have_text("2 of 2")


def test_a_notes_own_highlights_are_not_counted(served, device):
    page = device(served)
    page.goto("files/notes/links.md?q=medlar#match")

    expect(page.locator(".matches output")).to_have_text("1 of 2")


def test_links_and_the_outline_reach_late_headings_and_pages(served, device):
    page = device(served)
    for name, target in (("Late heading", "#h-late-heading"), ("page=17", "[data-page='17']")):
        page.goto("files/notes/links.md")
        page.locator(".prose a", has_text=name).click()
        expect(page.locator(target)).to_be_in_viewport()

    write(served.root, "outlined.md", f"# Top\n\n{FILLER * 4000}## *Far* down\n\n```\n# No heading\n```\n")
    page.goto("files/notes/outlined.md")
    button(page, "Outline").click()
    expect(page.locator("#outline a")).to_have_text(["Top", "Far down"])
    page.locator("#outline a").last.click()
    expect(page.locator("#h-far-down")).to_be_in_viewport()
