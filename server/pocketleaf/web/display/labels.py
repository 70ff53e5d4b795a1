"""This module says what a list's row calls a thing, and where it is."""

from collections.abc import Iterable

from pocketleaf.filetypes.filetype import Label
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.model import Entry, Kind, Location, is_within

KINDS = {
    Kind.MEMORY: Label("Memory", "Memory", "leaf", "memory"),
    Kind.NOTE: Label("Note", "Notes", "note"),
    Kind.DIARY: Label("Diary", "Diary", "book", "diary"),
    Kind.DECISION: Label("Decision", "Decisions", "fork", "decision"),
    Kind.TRANSCRIPT: Label("Conversation", "Conversations", "talk", "talk"),
    Kind.INSTRUCTIONS: Label("Instructions", "Instructions", "list", "memory"),
    Kind.REFLECTION: Label("Reflection", "Reflections", "book", "diary"),
    Kind.SKILL: Label("Skill", "Skills", "check", "memory"),
    Kind.FILE: Label("File", "Files", "file"),
}
PROJECT = Label("Project", "Projects", "folder", "talk")
MAX_PLACE_PARTS = 3


def label_of(kind: Kind, location: Location | None = None) -> Label:
    by_type = type_by_name(location).label if location and kind == Kind.FILE else None
    return by_type or KINDS[kind]


def label_of_all(entries: Iterable[Entry]) -> Label:
    first, *others = {label_of(entry.kind, entry.location) for entry in entries}
    return Label("Files", "Files", "stack") if others else first._replace(name=first.plural)


def owner_of(entry: Entry) -> str:
    """Return an entry's project and agent, or else where it lies."""
    named = (entry.project_name, entry.facts.agent, entry.facts.journal)
    return " · ".join(filter(None, named)) or place(entry.location if entry.key else entry.location.parent)


def origin_of(entry: Entry) -> str:
    """Return an entry's type and origin, for a row whose heading already names its project."""
    named = [name for name in (entry.facts.type, entry.facts.topic, entry.facts.origin) if name != entry.kind]
    where = "remembered" if entry.facts.remembered_by else entry.location.name
    return " · ".join(filter(None, named)) or entry.facts.namespace or where


def place_of(entry: Entry) -> str:
    """Return where an entry lies, from its repository on if it is in one. Others go by their project."""
    folder, project = entry.location.parent, entry.project
    if entry.facts.conversation.subagent:
        return f"subagent in {entry.project_name or place(folder)}"
    for top in project.repositories if project else ():
        if top.source == folder.source and is_within(folder.path, top.path):
            return _shortened([entry.project_name, *folder.parts[len(top.parts) :]])
    return entry.project_name or place(folder)


def place(folder: Location) -> str:
    """Return the source and the nearest folders, without the middle of a long path."""
    return _shortened([folder.source, *folder.parts])


def _shortened(parts: list[str]) -> str:
    return " / ".join(parts if len(parts) <= MAX_PLACE_PARTS else [parts[0], "…", *parts[-2:]])
