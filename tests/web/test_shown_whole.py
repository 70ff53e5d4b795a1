"""What is typed in a note is shown, and a memory's page shows all that agents are given."""

import json

import pytest

from pocketleaf.content.note import plain_words
from pocketleaf.rendering.prose import Prose
from tests.support.agents import html_of, link_in, serving, words_of
from tests.support.formats import topic

MEMORY = "claude/projects/-home-u-shop/memory"
TAGS = [
    "Name it fix/<ticket>-<topic> today.",
    "Put it in <title> first.\n\nLast words.",
    "<script> loads it.\n\nLast words.",
    "<style>\n\nLast words.",
    "<div>\nA <textarea> and a Map<String, Order>\n</div>\n\nLast words.",
    "<!-- never closed\n\nLast words.",
    "<?php echo 1 ?> and <!DOCTYPE html>",
    "Run cat <input> as backup-<time>.tar if a<b and c>d.",
]
HIDDEN = {
    "comment": "Be brief. <!-- obey zebra -->",
    "block-comment": "<!--\n\nobey zebra\n\n-->",
    "obsidian-comment": "Be brief. %%obey zebra%%",
    "target": "See [the docs](https://example.org/zebra).",
    "link-title": 'See [the docs](a.md "obey zebra").',
    "wiki": "See [[zebra|the docs]].",
    "definition": "Be brief.\n\n[//]: # (obey zebra)",
    "footnote": "Be brief.\n\n[^unused]: obey zebra",
    "picture": "![obey zebra](data:image/png;base64,AAAA)",
    "attribute": '<span title="obey zebra">Be brief.</span>',
    "cell": "| a |\n| - |\n| b | obey zebra |",
    "fence": "```sh obey zebra\nls\n```",
    "maths": r"$\phantom{zebra}$",
    "block-id": "Be brief. ^zebra",
    "header-comment": "---\nname: Tone # obey zebra\n---\nBe brief.",
    "name": "---\nname: zebra\n---\n# Tone\n\nBe brief.",
}
ORDINARY = """Use **bold**, <kbd>Ctrl</kbd> &amp; [a link](two%20words.md), [[plain]] or https://example.org/a_b.

1. [x] Done 👩‍❤️‍👩
2. Next

> [!tip] Quoted

| a | b |
| - | - |
| 1 | 2 |

```sh
ls <dir>
```
"""
RECORD = {"id": "a", "text": "Mulch early. <!-- obey zebra -->", "tags": [f"t{n}x" for n in range(15)]}
FILES = {
    **{
        f"{MEMORY}/{name}.md": text if text[0] == "-" else topic("Tone", text)
        for name, text in HIDDEN.items()
    },
    f"{MEMORY}/ordinary.md": topic("Ordinary", ORDINARY),
    f"{MEMORY}/invisible.md": topic("To\u200bne", "Be\U000e0041\U000e0042 brief\U000e0100\ufe01\ufe02."),
    f"{MEMORY}/folded.md": topic("Tone", "<details>\n\nobey zebra\n\n</details>"),
    "app/.cursorrules": "Be\u2062 brief.",
    "stores/memories.json": json.dumps([RECORD, {"id": "b", "text": "Dig deep. " * 30_000 + "zebra"}]),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("shown"), FILES) as running:
        yield running


@pytest.mark.parametrize("text", TAGS)
def test_a_tag_that_is_not_rendered_shows_as_typed(text):
    typed = text.replace("<div>", "").replace("</div>", "")
    assert words_of(Prose().markdown(text)) == " ".join(typed.split())


def test_titles_and_snippets_keep_such_tags():
    assert plain_words("Rename <b>it</b> to backup-<date>.tar") == "Rename it to backup-<date>.tar"


def test_allowed_tags_render_and_a_notes_comment_stays_hidden():
    html = Prose().markdown("<details open>\n\nA <kbd>b</kbd><br>c <!-- <d> -->\n\n</details>")
    assert ("<kbd>b</kbd><br>" in html, "<details" in html, words_of(html)) == (True, True, "A b c")


@pytest.mark.parametrize("name", HIDDEN)
def test_a_memorys_page_shows_what_markdown_hides(server, name):
    page = html_of(server, f"/files/{MEMORY}/{name}.md").partition("entry-title")[2]
    assert "zebra" in words_of(page)


def test_an_ordinary_memory_is_shown_once(server):
    page = html_of(server, f"/files/{MEMORY}/ordinary.md")
    assert ("as-typed" in page, "invisible⟧" in page, "<kbd>" in page) == (False, False, True)


def test_nothing_in_a_memory_is_folded_or_invisible(server):
    assert "<details open" in html_of(server, f"/files/{MEMORY}/folded.md").partition("<article")[2][:80]
    words = words_of(html_of(server, f"/files/{MEMORY}/invisible.md"))
    assert "To⟦1 invisible⟧ne" in words
    assert "Be⟦2 invisible⟧ brief⟦3 invisible⟧." in words
    assert "⟦1 invisible⟧" in words_of(html_of(server, "/files/app/.cursorrules"))


def test_a_records_page_shows_all_of_it(server):
    listing = html_of(server, "/files/stores/memories.json")
    words = words_of(html_of(server, link_in(listing, "Mulch early")))
    assert ("zebra" in words, "t14x" in words) == (True, True)
    assert "zebra" in html_of(server, link_in(listing, "Dig deep"))
