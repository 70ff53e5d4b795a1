"""An entry as the person's decisions leave it, where those could not be written to its source."""

from dataclasses import replace
from functools import reduce
from itertools import groupby

from pocketleaf.content.note import Note, plain_words
from pocketleaf.content.revisions.edits import Edit, edited, stripped
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.secrets import mask
from pocketleaf.formats.fields import with_fields
from pocketleaf.formats.reading.links import links_in
from pocketleaf.formats.reading.markdown import readable_name, title_and_rest
from pocketleaf.model import Entry
from pocketleaf.state.review.tracked import Tracked


def amended_text(tracked: Tracked) -> str:
    text = tracked.text
    # A forgotten entry has a removal for each of its statements.
    for are_removals, run in groupby(tracked.review.amendments, lambda edit: edit.new is None):
        edits = list(run)
        text = stripped(text, edits) if are_removals else reduce(_amended, edits, text)
    return text


def _amended(text: str, edit: Edit) -> str:
    statements = split(text)
    if not edit.old and any(each.key == edit.statement.key for each in statements):
        return text
    return edited(text, edit, statements) or text


def as_decided(tracked: Tracked) -> Entry | None:
    """None if nothing is left of it."""
    entry = tracked.entry
    if tracked.review.forgotten or not tracked.present:
        return None
    if (text := amended_text(tracked)) == tracked.text:
        return entry
    if not text.strip():
        return None
    text = mask(text)
    title, snippet = _heads(entry, tracked.text, text)
    # A record's facts may repeat its words.
    old, new = tracked.text.strip(), text.strip()
    fields = {name: new if value == old else value for name, value in entry.facts.by_name.items()}
    dropped = set(links_in(tracked.text)).difference(links_in(text))
    return replace(
        entry,
        title=title,
        snippet=snippet,
        text=text,
        facts=with_fields(entry.facts, fields),
        links=tuple(link for link in entry.links if link not in dropped),
    )


def _heads(entry: Entry, old: str, new: str) -> tuple[str, str]:
    """The title and the snippet. Whatever of them was taken from the text is taken from it again."""
    if entry.key and entry.title == title_and_rest(old)[0]:
        return title_and_rest(new)
    before, after = Note.parse(old), Note.parse(new)
    title = entry.title
    if (before.title, before.field("name")) != (after.title, after.field("name")):
        title = after.title or readable_name(after.field("name") or entry.location.stem)
    described = "" if entry.facts.is_topic_file else after.snippet
    return title, described or plain_words(after.body)
