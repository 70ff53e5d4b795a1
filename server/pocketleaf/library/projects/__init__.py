"""Projects are worked out for each asker from the sources that they may read, and from their own choices."""

import threading
from collections import Counter
from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from pocketleaf.catalog.projects import Clue, ProjectQueries
from pocketleaf.content.folder_paths import below_home, encode
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.library.projects.choices import ProjectChoices
from pocketleaf.library.projects.directory import Directory
from pocketleaf.library.projects.folders import KnownFolders
from pocketleaf.model import Entry, Kind, Project, SourceName, fold_path
from pocketleaf.serialization import from_json, to_json
from pocketleaf.state.grant import Grant
from pocketleaf.state.personal import Preferences

MAX_NAME_LENGTH = 80
_MAX_PATH_LENGTH = 1000
_CACHED_DIRECTORIES = 16

_directories: dict[Hashable, Directory] = {}
_cache_lock, _choices_lock = threading.Lock(), threading.Lock()


class Projects:
    """These are one asker's projects, as they were at the first question. `tops` are the sources' paths."""

    def __init__(self, queries: ProjectQueries, grant: Grant, tops: Mapping[SourceName, str]) -> None:
        self._queries = queries
        self._grant = grant
        self._preferences = Preferences(grant)
        self._tops = tops
        self._loaded: Directory | None = None
        self._last_changes: dict[Project, float] | None = None

    def of(self, entry: Entry) -> Project | None:
        """Return an entry's project. An entry of no project holds in all of them."""
        if entry.project:
            return entry.project
        return self._directory.of_clue(Clue.of(entry, self._directory.folders.root_above(entry.location)))

    def of_stored_clue(self, clue: str) -> Project | None:
        if clue not in self._directory.by_stored_clue:
            # The worker has read the entry since.
            self._loaded = None
        return self._directory.by_stored_clue.get(clue)

    def of_ids(self, ids: Collection[str]) -> dict[str, Project | None]:
        """Return the project of each entry that the catalog has, without loading the entries."""
        clues = self._queries.clues_of(ids)
        return {entry: self.of_stored_clue(clue) if clue else None for entry, clue in clues.items()}

    def name_of(self, entry: Entry) -> str:
        return project.name if (project := self.of(entry)) else ""

    def at(self, working_folder: str) -> Project | None:
        """Return the project that an agent works in, which may stand anywhere below its folder."""
        return next(iter(self._directory.at(working_folder[:_MAX_PATH_LENGTH])), None)

    def holds_at(self, entry: Entry, working_folder: str) -> bool:
        project = self.of(entry)
        return not project or project in self._directory.at(working_folder[:_MAX_PATH_LENGTH])

    def clues_at(self, working_folder: str) -> tuple[str, ...]:
        """Return the clues of all entries that hold in a folder, those of no project among them."""
        here = self._directory.at(working_folder[:_MAX_PATH_LENGTH])
        return (*(clue for project in here for clue in project.clues), *self.clues_without_project)

    def matching(self, text: str) -> list[Project]:
        """Return the projects that an id, a name or a path may mean."""
        return self._directory.matching(text[:_MAX_PATH_LENGTH])

    def find(self, text: str) -> Project:
        """Return the one project that an id, a name or a path means."""
        found = self.matching(text)
        if not found:
            raise NotFound(f"There is no project called {text[:MAX_NAME_LENGTH]}.")
        if len(found) > 1:
            choices = ", ".join(f"{each.name} (id {each.id})" for each in found)
            raise BadInput(f"{len(found)} projects are called {text}. Name one of them: {choices}.")
        return found[0]

    def all(self) -> list[Project]:
        return self._directory.projects

    def last_changes(self) -> dict[Project, float]:
        """Return each project's last change, newest first. A vault counts once agents have worked in it."""
        if self._last_changes is not None:
            return self._last_changes
        changes, commits = (
            self._queries.last_changes(self._directory.by_stored_clue),
            self._queries.last_commits(),
        )
        vaults = [project for project in self.all() if project.is_vault]
        worked_in = self.counts([Kind.TRANSCRIPT, Kind.MEMORY], vaults) if vaults else {}
        times = {
            project: max(
                [
                    0.0,
                    *(changes.get(clue, 0.0) for clue in project.clues),
                    *(commits.get(each, 0.0) for each in project.repositories),
                ]
            )
            for project in self.all()
            if not project.is_vault or project in worked_in
        }
        self._last_changes = dict(sorted(times.items(), key=lambda item: (-item[1], item[0].id)))
        return self._last_changes

    def counts(self, kinds: Sequence[Kind], projects: Iterable[Project]) -> Counter[Project]:
        """Count these projects' entries of these kinds, indexes aside."""
        owners = {clue: project for project in projects for clue in project.clues}
        counts: Counter[Project] = Counter()
        for clue, count in self._queries.counts(kinds, owners).items():
            counts[owners[clue]] += count
        return counts

    def listed(self) -> list[Project]:
        """Return the projects that are not hidden, with the one that changed last first."""
        return [project for project in self.last_changes() if not project.hidden]

    def clues_for(self, text: str | None) -> tuple[str, ...] | None:
        """Return the clues of all that a name may mean. The empty name means no project, and None any."""
        if not text:
            return None if text is None else self.clues_without_project
        return tuple(clue for project in self.matching(text) for clue in project.clues)

    def clues_outside(self, projects: Container[Project | None]) -> list[str]:
        """Return the clues of all entries that are in none of these projects."""
        return ["", *(clue for clue, each in self._directory.by_stored_clue.items() if each not in projects)]

    def entry_ids(self, clues: Collection[str]) -> list[str]:
        return self._queries.entry_ids(clues)

    @property
    def clues_without_project(self) -> tuple[str, ...]:
        return self._directory.clues_without_project

    def rename(self, project: Project, name: str) -> None:
        """Give a project another name, or with the empty one that of its folder again."""
        name = " ".join(name.split())
        if len(name) > MAX_NAME_LENGTH or not name.isprintable() or not set('/\\"').isdisjoint(name):
            raise BadInput(
                f"A project's name has at most {MAX_NAME_LENGTH} characters, and no slash or quote."
            )
        if any(fold_path(other.name) == fold_path(name) and other != project for other in self.all()):
            raise BadInput(
                f"There is already a project called {name}. Merge the two, or choose another name."
            )
        with _choices_lock:
            choices = self._choices()
            earlier = (each for each in choices.names.get(project.id, ()) if each != name)
            self._save(replace(choices, names={**choices.names, project.id: (*earlier, name)}))

    def merge(self, project: Project, into: Project) -> None:
        if project == into:
            raise BadInput("A project can't be merged into itself. Choose another one.")
        with _choices_lock:
            choices = self._choices()
            self._save(replace(choices, merged={**choices.merged, project.id: into.id}))

    def separate(self, project: Project) -> None:
        """Undo every merge into a project."""
        with _choices_lock:
            choices = self._choices()
            merged = {one: into for one, into in choices.merged.items() if one not in project.ids}
            self._save(replace(choices, merged=merged))

    def hide(self, project: Project, *, hidden: bool) -> None:
        with _choices_lock:
            choices = self._choices()
            others = tuple(one for one in choices.hidden if one not in project.ids)
            self._save(replace(choices, hidden=(*others, project.id) if hidden else others))

    def _choices(self) -> ProjectChoices:
        return from_json(ProjectChoices, self._preferences.get("projects", {}))

    def _save(self, choices: ProjectChoices) -> None:
        self._grant.require_unlimited()
        self._preferences.set("projects", to_json(choices))
        self._loaded = None

    @property
    def _directory(self) -> Directory:
        self._loaded = self._loaded or self._load()
        return self._loaded

    def _load(self) -> Directory:
        choices, readable = self._choices(), self._grant.readable
        sources = tuple((name.id, str(name), self._tops.get(name)) for name in readable)
        key = (self._queries.version(), sources, repr(choices))
        # The version misses an entry that is the first with its clue only outside an excluded folder.
        if not readable.excluded and (cached := _directories.get(key)):
            return cached
        directory = Directory(
            KnownFolders(self._queries.roots(), self._decode), self._queries.clues(), choices
        )
        if not readable.excluded:
            with _cache_lock:
                if len(_directories) >= _CACHED_DIRECTORIES:
                    del _directories[next(iter(_directories))]
                _directories[key] = directory
        return directory

    def _decode(self, encoded: str) -> Iterator[str]:
        """Yield the paths of the sources' folders that have this encoded name, here or in another home."""
        for source, top in self._tops.items():
            starts = {(encode(top), encoded)}
            if (known := below_home(top)) and (given := below_home(encoded)) and not known.user:
                starts.add((encode(f"/{known.path}".rstrip("/")), f"-{given.path}"))
            for start, name in starts:
                if name == start:
                    yield top
                elif name.startswith(f"{start}-"):
                    found = self._queries.folders_encoded_as(source, name[len(start) + 1 :])
                    yield from (f"{top}/{path}" for path in found)
