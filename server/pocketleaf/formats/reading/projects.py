"""Works out which project a file belongs to."""

import re
from collections.abc import Sequence
from pathlib import Path

from pocketleaf.content.file import File
from pocketleaf.errors import Refused
from pocketleaf.formats.reading.json_values import DECODER

_WORKING_FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\\x00-\x1f]|\\["\\/]|\\u[0-9a-fA-F]{4})*")')
_HOME_IN_SLUG = re.compile(r"(?:[A-Za-z]-)?-(?:(?:home|Users)-[^-]+|root)-+")
_TRANSCRIPT_FOLDERS = {".claude": "projects", ".codex": "sessions", ".gemini": "tmp"}
_TRANSCRIPTS_TRIED = 3


def project_at(folders: Sequence[str]) -> str:
    """Return the name of the last of these folders, or nothing if that is a home folder."""
    path = tuple(folders)
    is_home = path in (Path.home().parts[1:], ("root",)) or path[-2:-1] in (("home",), ("Users",))
    return "" if is_home or not path else path[-1]


def project_above(file: File, *markers: str) -> str:
    """Return the project that holds the innermost folder with one of these names."""
    depths = [depth for depth, name in enumerate(file.full_parts[:-1]) if name in markers]
    if not depths:
        return ""
    # An agent keeps its transcripts only in its own folder, wherever that was copied to.
    if transcripts := _TRANSCRIPT_FOLDERS.get(file.full_parts[depths[-1]]):
        inside = file.list_folder("../" * (len(file.full_parts) - depths[-1] - 2))
        if any(node.name == transcripts for node in inside):
            return ""
    return project_at(file.full_parts[: depths[-1]])


def project_of_path(path: str, slug: str = "") -> str:
    """Return a working folder's name, or that of the folder above which Claude Code's slug stands for."""
    parts = re.split(r"[/\\]", path.rstrip("/\\"))
    for length in range(len(parts), 0, -1) if slug else ():
        if re.sub(r"[^A-Za-z0-9]", "-", "/".join(parts[:length])) == slug:
            return parts[length - 1]
    return parts[-1]


def claude_slug(file: File) -> tuple[str, int]:
    """Return the name of the folder in `projects/` that holds the file, and how many folders up it is."""
    folders = file.full_parts[:-1]
    for up, name in enumerate(reversed(folders)):
        if re.match(r"(?:[A-Za-z]-)?-", name) and (up <= 2 or "projects" in folders):
            return name, up
    return "", 0


def claude_project(file: File) -> str:
    """Return the project's name from a transcript beside the file, as a slug's dashes can't be decoded."""
    slug, up = claude_slug(file)
    if not slug:
        return project_above(file, ".claude")
    folder = "../" * up
    transcripts = [node for node in file.list_folder(folder) if node.name.endswith(".jsonl")]
    for node in sorted(transcripts, key=lambda node: -node.modified)[:_TRANSCRIPTS_TRIED]:
        transcript = file.sibling(folder + node.name)
        try:
            found = transcript and _WORKING_FOLDER.search(transcript.head)
        except Refused:
            continue
        if found:
            return project_of_path(DECODER.decode(found[1].decode(errors="replace")), slug)
    return _HOME_IN_SLUG.sub("", slug, count=1).strip("-")
