"""These checks find secrets, and indexes that are too long or disagree with the files that they name."""

from collections.abc import Iterator

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.facts import IndexSize
from pocketleaf.formats.memory.claude_code import INDEX, INDEX_NAMES, MAX_INDEX_BYTES, MAX_INDEX_LINES
from pocketleaf.library.access import Access
from pocketleaf.memory.health.finding import MAX_CHECKED, Finding, Problem
from pocketleaf.model import Entry, Kind, Location, entry_id
from pocketleaf.settings.agent_folders import is_linked_path


def overlong(access: Access, entry_filter: EntryFilter) -> Iterator[Finding]:
    for index in access.catalog.memory_queries.with_fact(entry_filter, "index_size", MAX_CHECKED):
        if (size := index.facts.index_size) and (stop := size.first_unread_line):
            yield Finding(Problem.OVERLONG, index, unread_part(size), stop)


def unread_part(size: IndexSize) -> str:
    stop, last = size.first_unread_line, size.last_line
    limit = f"about {MAX_INDEX_BYTES // 1000} KB" if size.stops_at_bytes else f"{MAX_INDEX_LINES} lines"
    unread = f"line {stop} is" if stop == last else f"lines {stop} to {last} are"
    return f"The agent stops reading after {limit}, so {unread} never loaded."


def dead_lines(access: Access, entry_filter: EntryFilter) -> Iterator[Finding]:
    for index in access.catalog.memory_queries.with_fact(entry_filter, "index_links", MAX_CHECKED):
        named = [
            (link.line, link.path) for link in index.facts.index_links if link.path.lower().endswith(".md")
        ]
        missing = [(line, path) for line, path in named if _is_missing(access, index, path)]
        # Instructions none of whose files are here were copied without their project.
        if index.kind is Kind.MEMORY or len(missing) < len(named):
            for line, path in missing:
                yield Finding(
                    Problem.DEAD_LINE,
                    index,
                    f"It points at {path}, and there is no such file.",
                    line,
                    path=path,
                )


def unlisted_topics(access: Access, entry_filter: EntryFilter) -> Iterator[Finding]:
    texts: dict[Location, str | None] = {}
    for topic in access.catalog.memory_queries.with_fact(entry_filter, "is_topic_file", MAX_CHECKED):
        folder = topic.location.parent
        if folder not in texts:
            texts[folder] = _index_text(access, folder)
        text = texts[folder]
        if text is None or _mentions(text, topic.location.name) or access.catalog.links.to(topic.location):
            continue
        reason = f"Neither {INDEX} nor another note points at this file, so the agent is unlikely to open it."
        yield Finding(Problem.UNLISTED, topic, reason)


def _is_missing(access: Access, index: Entry, path: str) -> bool:
    """Tell whether a named file is surely missing. Outside what is scanned, that can't be known."""
    tree, source = access.catalog.tree, access.source(index.location.source)
    target = None if path.startswith(("/", "~", "$")) else index.location.resolve(path)
    if not target or tree.node(target) or not source.may_hold(target.path):
        return False
    # A linked computer sends only a few of a project's files.
    if source.settings.computer and not is_linked_path(target.path, projects=()):
        return False
    # Instructions name their files from the project's top, or by name alone.
    if index.kind is not Kind.MEMORY and tree.named(target.source, target.name):
        return False
    folder = target.parent
    while folder.path and not tree.node(folder):
        folder = folder.parent
    return tree.size(folder) is not None


def _index_text(access: Access, folder: Location) -> str | None:
    """Return the text of the index in this folder or the one above, if one has been read."""
    for wanted in (entry_id(place.child(name)) for place in (folder, folder.parent) for name in INDEX_NAMES):
        index = access.catalog.entries.load([wanted]).get(wanted)
        if index and index.facts.index_size:
            return index.text
    return None


def _mentions(text: str, name: str) -> bool:
    """Tell whether a text names the file, as in "see deploys.md", even without a link."""
    return any(
        not before[-1:].isalnum() and before[-1:] not in ("_", "-") for before in text.split(name)[:-1]
    )


def secrets(access: Access, entry_filter: EntryFilter) -> Iterator[Finding]:
    for entry in access.catalog.memory_queries.with_fact(entry_filter, "secrets", MAX_CHECKED):
        for secret in dict.fromkeys(entry.facts.secrets):
            reason = f"It holds what looks like {secret.what}, which goes to the model whenever this is read."
            yield Finding(Problem.SECRET, entry, reason, None if entry.key else secret.line)
