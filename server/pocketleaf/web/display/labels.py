"""This module says what a list's row calls a thing, and where it is."""

from collections.abc import Iterable

from pocketleaf.filetypes.filetype import RAW_PHOTO, Label
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.model import Entry, Kind, Location, SourceName, is_within
from pocketleaf.storage.sync_conflicts import is_conflict_copy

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
_CONFLICT_COPY = Label("Conflict copy", "Conflict copies", "copy", "decision")
MAX_PLACE_PARTS = 3


def label_of(kind: Kind, location: Location | None = None) -> Label:
    if location and is_conflict_copy(location.name):
        return _CONFLICT_COPY
    by_type = type_by_name(location).label if location and kind == Kind.FILE else None
    return by_type or KINDS[kind]


def companion_label(name: str) -> str:
    """Return what a file of a photo's tile is to the photo: "RAW", "Live", or else its ending."""
    location = Location(SourceName(""), name)
    label = type_by_name(location).label or KINDS[Kind.FILE]
    return "RAW" if label == RAW_PHOTO else "Live" if label.icon == "play" else location.suffix[1:].upper()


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
