"""`root_at` tells from a folder's listing whether it is the top of a repository or of a vault."""

import re
from functools import partial

from pocketleaf.catalog.projects import Root
from pocketleaf.content.folder_paths import is_home
from pocketleaf.content.vault import logseq_graph, obsidian_vault
from pocketleaf.errors import NotFound, Refused, Unreadable
from pocketleaf.formats.instructions import AGENT_BY_NAME
from pocketleaf.formats.reading.projects import is_openclaw_workspace, path_of
from pocketleaf.model import Location
from pocketleaf.storage.source import Listing, Source

# What is cloned into an agent's own folder, such as a skill, holds for every project.
_AGENTS_OWN = re.compile(r"/\.(?:agents|claude|codex|cursor|gemini|github)(?:/(?!worktrees/)|\Z)")
_README = re.compile(r"readme(?:\.\w+)?|licen[cs]e(?:\.\w+)?|\.gitignore", re.IGNORECASE)


def root_at(source: Source, folder: Location, listing: Listing) -> Root | None:
    path, names = path_of(source.full_parts(folder.parts)), {node.name for node in listing}
    if source.settings.agent or (path and is_home(path)) or _AGENTS_OWN.search(path):
        return None
    is_logseq_graph = "logseq" in names and not names.isdisjoint(("pages", "journals"))
    is_workspace = is_openclaw_workspace(names) or path.split("/")[-2:-1] == [".openclaw"]
    if is_logseq_graph or ".obsidian" in names:
        read = obsidian_vault if ".obsidian" in names else logseq_graph
        name = path.rpartition("/")[2] or folder.name
        return Root(path, is_vault=True, vault=read(folder.path, name, partial(_text, source, folder)))
    if is_workspace:
        return Root(path, is_vault=True)
    git = source.store.git_folder(folder.path, listing.git)
    has_instructions = not names.isdisjoint(AGENT_BY_NAME)
    if git or has_instructions:
        return Root(path, git, has_instructions, any(map(_README.fullmatch, names)))
    return None


def _text(source: Source, folder: Location, path: str) -> str:
    try:
        return source.open(folder.child(path).path).text or ""
    except (NotFound, Refused, Unreadable):
        return ""
