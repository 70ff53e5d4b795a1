"""An amendment is a decision that a source does not hold. It is applied to each reading of the entry."""

from dataclasses import replace
from typing import Any

from pocketleaf.content.note import Note, plain_words
from pocketleaf.content.revisions.agent_text import AgentText, agent_text, split_tags
from pocketleaf.formats.fields import snake_case, with_fields
from pocketleaf.formats.reading.links import links_in
from pocketleaf.formats.reading.markdown import header_fields, readable_name, title_and_rest
from pocketleaf.formats.reading.projects import project_of_path
from pocketleaf.formats.reading.slugs import memory_title
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry


def apply_amendments(tracked: TrackedEntry) -> Entry | None:
    """Return the entry as the person's decisions leave it, or None if nothing is left of it."""
    entry = tracked.entry
    if tracked.review.forgotten or not tracked.present:
        return None
    if (given := tracked.given) == tracked.source:
        return entry
    if not given.has_content:
        return None
    amended = tracked.agent_text.reworded(given.masked())
    title, snippet = _heads(entry, entry.text, amended.text)
    if "title" in amended.stated:
        title = amended.title
    elif "title" in entry.facts.stated_labels:
        title, snippet = title_and_rest(amended.text)
    dropped = set(links_in(entry.text)).difference(links_in(amended.text))
    return replace(
        entry,
        title=title,
        snippet=snippet,
        text=amended.text,
        prose_fields=amended.prose_fields,
        tags=_tags(entry, amended),
        facts=replace(with_fields(entry.facts, _fields(entry, amended)), stated_labels=tuple(amended.stated)),
        links=tuple(link for link in entry.links if link not in dropped),
    )


def _tags(entry: Entry, amended: AgentText) -> tuple[str, ...]:
    before, after = Note.parse(entry.text).tags, Note.parse(amended.text).tags
    return after if entry.tags == before and "tags" not in amended.stated else split_tags(amended.tags)


def _fields(entry: Entry, amended: AgentText) -> dict[str, Any]:
    """Return the entry's fields by name, with those replaced or dropped that were read from amended words."""
    # A record's fields may repeat its text.
    old, new = entry.text.strip(), amended.text.strip()
    fields = {name: new if value == old else value for name, value in entry.facts.by_name.items()}
    before, after = _stated_fields(entry, agent_text(entry)), _stated_fields(entry, amended)
    for name in before | after:
        # The path or the format outranks a header, so a header's value may not be the one in force.
        in_force = entry.key or fields.get(name) == before.get(name)
        if in_force and before.get(name) != after.get(name):
            fields[name] = after.get(name)
    return {name: value for name, value in fields.items() if value is not None}


def _stated_fields(entry: Entry, words: AgentText) -> dict[str, Any]:
    if entry.key:
        return {
            snake_case(label): value
            for label, value in words.fields.items()
            if label not in ("title", "tags")
        }
    note = Note.parse(words.text)
    project = project_of_path(note.labels.get("project", "").strip("`"))
    return {"project": project or None, "agent": note.field("remembered_by") or None} | header_fields(note)


def _heads(entry: Entry, old: str, new: str) -> tuple[str, str]:
    """Return the title and the snippet. Whatever of them came from the text is taken from it again."""
    if entry.key and entry.title == title_and_rest(old)[0]:
        return title_and_rest(new)
    before, after = Note.parse(old), Note.parse(new)
    title = entry.title
    if entry.facts.is_topic_file:
        title = memory_title(after, entry.location.stem)
    elif (before.heading, before.field("name")) != (after.heading, after.field("name")):
        title = after.heading or readable_name(after.field("name") or entry.location.stem)
    described = "" if entry.facts.is_topic_file else after.snippet
    return title, described or plain_words(after.body)
