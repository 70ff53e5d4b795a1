"""This module estimates the tokens that an agent reads at the start of every session in a project."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library.access import Access
from pocketleaf.memory.health.finding import MAX_CHECKED
from pocketleaf.model import Entry, Kind, Location, entry_id

# The usual rule of thumb for English and code.
BYTES_PER_TOKEN = 4
# Claude Code follows so many imports in a row.
MAX_IMPORT_DEPTH = 4


@dataclass(frozen=True)
class LoadedFile:
    location: Location
    size: int
    # True for a file that every project gets.
    shared: bool = False
    imported: bool = False

    @property
    def tokens(self) -> int:
        return -(-self.size // BYTES_PER_TOKEN)


@dataclass(frozen=True)
class StartupContext:
    # Empty for what holds in any project, and for any agent that reads AGENTS.md.
    project: str
    agent: str
    files: list[LoadedFile]
    # Of these, only the names and descriptions.
    skills: list[LoadedFile]
    # The linked computer on which it does so, if it is one.
    computer: str = ""

    @property
    def tokens(self) -> int:
        return sum(each.tokens for each in (*self.files, *self.skills))


def startups(access: Access, project: str | None = None) -> list[StartupContext]:
    """Return what each agent loads in each project, the largest first."""
    entry_filter = EntryFilter((Kind.MEMORY, Kind.INSTRUCTIONS, Kind.SKILL, Kind.DECISION))
    owned: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in access.catalog.memory_queries.with_fact(entry_filter, "startup_bytes", MAX_CHECKED):
        source = access.source(entry.location.source)
        owned[entry.project_name, entry.facts.agent, source.name if source.settings.computer else ""].append(
            entry
        )
    found = []
    wanted = {each.name for each in access.projects.matching(project)} if project else {project}
    for (name, agent, computer), own in owned.items():
        # A skill that lies just anywhere is loaded by nobody.
        if wanted.isdisjoint((None, name)) or not (
            agent or any(entry.kind is not Kind.SKILL for entry in own)
        ):
            continue
        entries = [*own, *(owned.get(("", agent, computer), ()) if name and agent else ())]
        files: dict[Location, LoadedFile] = {}
        skills = []
        for entry in entries:
            loaded = LoadedFile(entry.location, entry.facts.startup_bytes or 0, shared=entry not in own)
            if entry.kind is Kind.SKILL:
                skills.append(loaded)
            else:
                files |= {each.location: each for each in (loaded, *_imports(access, entry, set(files)))}
        found.append(
            StartupContext(name, agent, sorted(files.values(), key=lambda each: -each.size), skills, computer)
        )
    return sorted(found, key=lambda startup: -startup.tokens)


def _imports(
    access: Access, entry: Entry, seen: set[Location], depth: int = MAX_IMPORT_DEPTH
) -> Iterator[LoadedFile]:
    seen.add(entry.location)
    for path in entry.facts.imports if depth else ():
        location = entry.location.resolve(path)
        if location and location not in seen and (node := access.catalog.tree.node(location)):
            seen.add(location)
            yield LoadedFile(location, node.size, imported=True)
            for imported in access.catalog.entries.heads([entry_id(location)]).values():
                yield from _imports(access, imported, seen, depth - 1)
