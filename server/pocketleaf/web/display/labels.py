"""What a row calls a thing, and where it says that it is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pocketleaf.model import Entry, Kind, Location


@dataclass(frozen=True)
class Label:
    name: str
    plural: str
    icon: str
    # A colour's class.
    tone: str = "leaf"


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
PHOTO = Label("Photo", "Photos", "picture")
_TYPES = {
    PHOTO: "jpg jpeg heic heif",
    Label("Image", "Images", "picture"): "png gif webp avif bmp ico svg tif tiff",
    Label("Video", "Videos", "play"): "mp4 m4v mov webm mkv avi ogv",
    Label("Audio", "Audio", "sound"): "mp3 m4a m4b aac flac wav ogg oga opus",
    Label("PDF", "PDFs", "note"): "pdf",
    Label("Document", "Documents", "note"): "docx doc odt odp pptx rtf epub html htm eml",
    Label("Text", "Texts", "note"): "txt log rst",
    Label("Table", "Tables", "table"): "csv tsv xlsx xls ods sqlite sqlite3 db",
    Label("Data", "Data", "code"): "json jsonl ndjson yaml yml toml xml ini",
    Label("Archive", "Archives", "box"): "zip tar gz tgz bz2 xz 7z rar",
    Label("Code", "Code", "code"): "py js mjs ts tsx jsx go rs c h cpp hpp java kt swift rb php sh sql css "
    "lua cs ipynb diff patch",
}
_BY_SUFFIX = {f".{suffix}": label for label, suffixes in _TYPES.items() for suffix in suffixes.split()}
MAX_PLACE_PARTS = 3


def label_of(kind: Kind, location: Location | None = None) -> Label:
    by_type = _BY_SUFFIX.get(location.suffix) if location and kind == Kind.FILE else None
    return by_type or KINDS[kind]


def label_of_all(entries: Iterable[Entry]) -> Label:
    first, *others = {label_of(entry.kind, entry.location) for entry in entries}
    return Label("Files", "Files", "stack") if others else replace(first, name=first.plural)


def owner_of(entry: Entry) -> str:
    """Whose it is: its project and agent, else where it lies."""
    named = [entry.facts.get(name) for name in ("project", "agent", "journal")]
    return " · ".join(map(str, filter(None, named))) or place(
        entry.location if entry.key else entry.location.parent
    )


def origin_of(entry: Entry) -> str:
    """For a row whose heading already says whose it is."""
    named = [
        entry.facts.get(name) for name in ("type", "topic", "origin") if entry.facts.get(name) != entry.kind
    ]
    where = "remembered" if "remembered_by" in entry.facts else entry.location.name
    return " · ".join(map(str, filter(None, named))) or entry.facts.get("namespace") or where


def place(folder: Location) -> str:
    """The source and the nearest folders; the middle of a long path says the least."""
    parts = [folder.source, *folder.parts]
    return " / ".join(parts if len(parts) <= MAX_PLACE_PARTS else [parts[0], "…", *parts[-2:]])
