"""The lists of statements and edits that review once stored become the texts that it stores now."""

import random
import zlib
from importlib import import_module

from pocketleaf.content.revisions.changes import Diff
from pocketleaf.content.revisions.sentences import sentences_of
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.state.migrate import migrations
from tests.support.markdown_texts import Author

[MIGRATION] = (
    import_module(f"pocketleaf.state.migrations.{file.name.removesuffix('.py')}")
    for file in migrations().values()
    if "wanted_texts" in file.name
)


def stored(statement):
    """A table's row of dashes was no part of a statement then."""
    text = statement.text.partition("\n")[0] if statement.is_table_head else statement.text
    return {"shape": statement.shape, "text": text, "gap": statement.gap}


def test_an_accepted_text_has_the_changes_that_it_had():
    for seed in range(300):
        author = Author(random.Random(seed))
        old = author.text(header=seed % 2).replace("type:", "metadata:\n  modified: 2026-01-02\n  type:")
        new = author.edit(author.edit(old))

        review = MIGRATION._review({"accepted": list(map(stored, split(old)))}, {"text": new, "fields": {}})

        accepted = Wording(**review["accepted"])
        assert Diff(accepted, Wording(old)).changes == [], seed
        assert ("modified" in accepted.text, accepted.text.count("\n| ---")) == (
            "modified" in old,
            old.count("\n| ---"),
        )


def test_edits_that_a_file_did_not_get_are_made():
    text = "---\nname: Gate\n---\n\n- Is red.\n- Squeaks a lot.\n- Has a latch.\n\nOil it.\n"
    _, red, squeaks, latch, _ = map(stored, split(text))
    edits = [
        {"old": red, "new": red | {"text": "- Is blue."}},
        {"old": squeaks, "new": None},
        {"old": None, "new": latch | {"text": "- Locks."}, "anchors": [1, zlib.crc32(b"Has a latch.")]},
    ]

    review = MIGRATION._review({"amendments": edits}, {"text": text, "fields": {}})

    assert (
        review["wanted"]["text"]
        == "---\nname: Gate\n---\n\n- Is blue.\n- Has a latch.\n- Locks.\n\nOil it.\n"
    )
    assert set(review["rejected"]) == sentences_of(split("- Is red.\n- Squeaks a lot."))
