import pytest

from pocketleaf.content.markdown_blocks import blocks_of


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("- one **two**\n  - ![no](a.png) [three](b.md)\n\n```\nno\n```", ["one two", "three"]),
        ("<system>\nkept\n\n<div>\nno\n</div>", ["<system> kept"]),
        ("Run `a` on fix/<ticket>, <b>now</b>.", ["Run a on fix/<ticket>, now."]),
        ("**注意：**内容", ["注意：内容"]),
        ("a\0b \ud83d", ["a\ufffdb ?"]),
    ],
)
def test_blocks_have_the_words_that_a_page_shows(markdown, words):
    assert [block.words for block in blocks_of(markdown)] == words
